//go:build !(linux && (amd64 || arm64))

package native

// On Windows, a plugin usually has its C++ runtime linked in.

func noteLibstdcxx(uintptr) {}

func (*Library) watchCXXArrival() (loaded func()) { return func() {} }
