//go:build !((linux && (amd64 || arm64)) || (windows && amd64))

package native

import (
	"errors"
	"io"
	"os"
	"regexp"

	"abikit/core/native/internal/hooks"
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
	abortCode, allCategories, roomRegisters                 = 0, 0, 0
	readOnly, readWrite, readExecute                        = 0, 0, 0
)

type (
	floatMode      struct{}
	ownHandlers    struct{}
	threadLocale   struct{}
	systemSettings struct{}
)

var (
	crossingAddress uintptr
	defaultFloats   floatMode
	runtimeLibrary  func() *regexp.Regexp
	runtimeNeeds    []string
)

func (*callback) returnStruct(cabi.Returns, *cabi.Frame)          {}
func imageExtent(uintptr) (extent, error)                         { return extent{}, ErrUnsupported }
func count(*counter)                                              {}
func threadPointer() uintptr                                      { return 1 }
func thunkCode(uintptr) []byte                                    { return nil }
func jumpTarget(uintptr) uintptr                                  { return 0 }
func functionAt(uintptr) uintptr                                  { return 0 }
func callC(uintptr, ...uintptr) uintptr                           { return 0 }
func callFromHandler(uintptr) uintptr                             { return 0 }
func reserve(uintptr) (uintptr, error)                            { return 0, ErrUnsupported }
func permit(_, _ uintptr, _ int) error                            { return ErrUnsupported }
func loadPlugin(*Library, []dependency) (_, _ uintptr, err error) { return 0, 0, ErrUnsupported }
func unloadPlugin(*Library, uintptr) bool                         { return false }
func loadSystem(string) (uintptr, error)                          { return 0, ErrUnsupported }
func openLoaded(string) uintptr                                   { return 0 }
func closeLoaded(uintptr)                                         {}
func locate(uintptr) (string, extent)                             { return "", extent{} }
func ownFolders(*File, string) []string                           { return nil }
func systemFolders() []string                                     { return nil }
func isSystemFile(string) bool                                    { return false }
func copyToMemory(string, io.Reader) (*os.File, string, error)    { return nil, "", ErrUnsupported }
func lookup(uintptr, string) uintptr                              { return 0 }
func fileAt(uintptr) (string, uintptr)                            { return "", 0 }
func isGoCode(uintptr) bool                                       { return false }
func isCrossingCode(uintptr) bool                                 { return false }
func setsFloatMode([]byte) bool                                   { return false }
func (floatMode) isDefault() bool                                 { return true }
func useHostLocale() (old threadLocale)                           { return old }
func useProcessLocale() (old threadLocale)                        { return old }
func (threadLocale) restore()                                     {}
func (*Library) keepSystemSettings(settings) (s systemSettings)   { return s }
func (*Library) restoreSystemSettings(settings, *systemSettings)  {}
func (*Library) Handlers() []string                               { return nil }
func (*Library) dropHandlers()                                    {}
func (*threadState) prepare()                                     {}
func (*threadState) interrupt(*hooks.Watch)                       {}
func (*threadState) sample(*guard) (*trace, bool)                 { return nil, false }
func underDebugger() bool                                         { return false }
func (*trace) takeThrown(*Library, bool) string                   { return "" }
func takeAbortMessage() string                                    { return "" }
func codeName(uint32) string                                      { return "" }
func abortProcess()                                               { panic(ErrUnsupported) }
func watchWorkersOf(uintptr)                                      {}
