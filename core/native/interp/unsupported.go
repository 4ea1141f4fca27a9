//go:build !((linux && (amd64 || arm64)) || (windows && amd64))

package interp

import (
	"abikit/core/native"
	"abikit/sdk/go/cabi"
)

// Leaf is never reached, since no library can be opened.
func Leaf(fn cabi.Func, a, b, c cabi.Word) (integer, float cabi.Word) { panic(native.ErrUnsupported) }
