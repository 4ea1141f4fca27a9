package native

// ThreadSanitizer sees none of the host's locks, so it would take what a plugin hands from
// thread to thread through the host for a race. These tell it of the hand-over.
var threadSanitizer struct{ release, acquire, token uintptr }

// Release says that what this thread has done comes before all that follows an [Acquire].
// Both do nothing unless ThreadSanitizer is in the process.
func Release() {
	if s := &threadSanitizer; s.release != 0 {
		callC(s.release, s.token)
	}
}

// Acquire is the other half of [Release].
func Acquire() {
	if s := &threadSanitizer; s.acquire != 0 {
		callC(s.acquire, s.token)
	}
}
