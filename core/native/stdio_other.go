//go:build !(linux && (amd64 || arm64))

package native

// ShareStdout has nothing to do here: each DLL's C runtime flushes its own streams
// when the process ends.
func ShareStdout() (flush func()) { return func() {} }

// GuardTerminal has nothing to do here: the shell sets the console's mode afresh.
func GuardTerminal() {}
