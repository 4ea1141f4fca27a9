//go:build !((linux && (amd64 || arm64)) || (windows && amd64))

package native

import (
	"errors"

	"abikit/sdk/go/cabi"
)

// Start fails here, so nothing below it is reached.
func startPlatform() error {
	return errors.New("it needs linux/amd64, linux/arm64 or windows/amd64")
}

const (
	intRegisters, floatRegisters, spilledWords, calleeSaved = 1, 1, 0, 0
	positional                                              = false
	instructionAlign, stackOverflowCode, maxGoLibraries     = 1, 0, 0
	readOnly, readWrite, readExecute                        = 0, 0, 0
)

var gateAddress uintptr

func threadID() uintptr                             { return 0 }
func imageExtent(uintptr) (extent, error)           { return extent{}, ErrUnsupported }
func (*Watchdog) interrupt()                        {}
func threadPointer() uintptr                        { return 1 }
func thunkCode(uintptr) []byte                      { return nil }
func jumpTarget(uintptr) uintptr                    { return 0 }
func functionAt(uintptr) uintptr                    { return 0 }
func reserve(uintptr) (uintptr, error)              { return 0, ErrUnsupported }
func permit(_, _ uintptr, _ int) error              { return ErrUnsupported }
func loadPlugin(*Library) (_, _ uintptr, err error) { return 0, 0, ErrUnsupported }
func unloadPlugin(*Library, uintptr) bool           { return false }
func loadSystem(string) (uintptr, error)            { return 0, ErrUnsupported }
func lookup(uintptr, string) uintptr                { return 0 }
func systemSymbol(uintptr) string                   { return "" }
func demangle(name string) string                   { return name }
func isGoCode(uintptr) bool                         { return false }
func (*trace) takeThrown(*Library, bool) string     { return "" }
func codeName(uint32) string                        { return "" }
func abortProcess()                                 { panic(ErrUnsupported) }

// Leaf is never reached, since no library can be opened.
func Leaf(fn cabi.Func, a, b, c cabi.Word) (integer, float cabi.Word) { panic(ErrUnsupported) }
