//go:build linux && (amd64 || arm64)

package native

// ShareStdout makes what plugins printf come out a line at a time, in order with
// Go's output. Go exits without flushing C's streams, so call flush before it does.
func ShareStdout() (flush func()) {
	if Start() != nil {
		return func() {}
	}
	const lineBuffered = 1 // _IOLBF
	callC(libc.setvbuf, standardStreams[1], 0, lineBuffered, 0)
	// This is exit's own flush. fflush would wait for a stream on which a stopped plugin's thread is reading.
	return func() { callC(libc.closeAll) }
}

// standardStreams are the C library's stdin, stdout and stderr.
var standardStreams [3]uintptr

// takeBackMemory ends the C library's use of what l has lent it with putenv or setvbuf, before that is unmapped.
func (l *Library) takeBackMemory() {
	const bufferField, unbuffered = 56, 2 // FILE._IO_buf_base, _IONBF
	image := extent{l.base, l.file.size}
	for entry := wordAt(libc.environ); entry != 0 && wordAt(entry) != 0; entry += pointerSize {
		if image.holds(wordAt(entry)) {
			*(*uintptr)(pointer(entry)) = callC(libc.strdup, wordAt(entry))
		}
	}
	for _, stream := range standardStreams {
		if image.holds(wordAt(stream + bufferField)) {
			callC(libc.setvbuf, stream, 0, unbuffered, 0)
		}
	}
}

// holdsStream reports whether the calling thread has locked a standard stream, as flockfile does.
//
//go:nosplit
//go:norace
func holdsStream() bool {
	const lockField, ownerField = 136, 8 // FILE._lock, and its owner
	self := callOnThisStack(libc.pthreadSelf, 0, 0, 0, 0)
	for i := range standardStreams {
		if lock := wordAt(standardStreams[i] + lockField); lock != 0 && wordAt(lock+ownerField) == self {
			return true
		}
	}
	return false
}
