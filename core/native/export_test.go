package native

import "abikit/sdk/go/cabi"

// ImageOf returns the plugin image that holds fn, or nil.
func ImageOf(fn cabi.Func) Image {
	if b := bindingOf(fn); b != nil && !b.module.isHost() {
		return b.module
	}
	if l := libraryAt(uintptr(fn)); l != nil {
		return l
	}
	return nil
}
