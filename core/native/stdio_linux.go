//go:build linux && (amd64 || arm64)

package native

import "github.com/ebitengine/purego"

// ShareStdout makes what plugins printf come out a line at a time, in order with
// Go's output. Go exits without flushing C's streams, so call flush before it does.
func ShareStdout() (flush func()) {
	if Start() != nil {
		return func() {}
	}
	const lineBuffered = 1 // _IOLBF
	stdout := *(*uintptr)(pointer(lookup(purego.RTLD_DEFAULT, "stdout")))
	callC(lookup(purego.RTLD_DEFAULT, "setvbuf"), stdout, 0, lineBuffered, 0)
	// This is exit's own flush. fflush would wait for a stream on which a stopped plugin's thread is reading.
	return func() { callC(lookup(purego.RTLD_DEFAULT, "fcloseall")) }
}
