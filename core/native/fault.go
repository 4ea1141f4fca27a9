package native

import (
	"fmt"
	"os"
	"reflect"
	"runtime"
	"strings"

	"abikit/internal/lazy"
	"abikit/sdk/go/cabi"
)

// FaultKind says what went wrong.
type FaultKind uint8

// The kinds of fault.
const (
	Crash         FaultKind = iota // a signal or a Windows exception
	StackOverflow                  // the thread's stack ran out
	Exception                      // a C++ exception that nothing caught
	Terminate                      // std::terminate with nothing thrown, as for a std::thread that was not joined
	Panic                          // a Go panic in a module's handler
	BadPointer                     // the host could not use a pointer that it was given
	Abandoned                      // an interpreter's call was given up; see package interp
	Hang                           // the call has not returned yet; see [Alarm]
	Exit                           // the plugin called exit; only in an [Alarm]
	ThreadExit                     // it ended the thread that called it; only in an [Alarm]
)

// Fault is a call that did not finish.
type Fault struct {
	Kind    FaultKind
	Image   Image        // the first plugin on the faulting stack; if nil, blame the callee's owner
	Code    uint32       // the signal or exception code, if there was one
	Address cabi.Address // the memory that could not be reached, if any
	Symbol  string       // the plugin's function, or its file and offset; may be empty
	Thrown  string       // an exception's type and what(), where they can be read
	Detail  string       // what the C or C++ library had to say, such as the assertion that failed
	Value   any          // what panic was called with
	Stack   string       // for people; the plugin's own line first
}

// Cause is the short form: "SIGSEGV", "0xC0000005", "stack overflow", "panic: boom".
func (f *Fault) Cause() string {
	switch f.Kind {
	case StackOverflow:
		return "stack overflow"
	case Exception:
		return "uncaught C++ exception"
	case Terminate:
		return "std::terminate"
	case Panic:
		return fmt.Sprint("panic: ", f.Value)
	case Abandoned:
		return "abandoned"
	case Hang:
		return "no return after " + hangPatience.String()
	case Exit:
		return "exit"
	case ThreadExit:
		return "thread exit"
	case BadPointer:
		return "bad pointer passed to the host"
	}
	if name := codeName(f.Code); name != "" {
		return name
	}
	return fmt.Sprintf("0x%08X", f.Code)
}

// Error gives the cause, the address, the symbol and what was thrown. It leaves naming
// the plugin to the host.
func (f *Fault) Error() string {
	text := f.Cause()
	if f.Address != 0 && f.Kind != StackOverflow {
		text += fmt.Sprintf(" at address %#x", f.Address)
	}
	if f.Symbol != "" {
		text += " in " + f.Symbol
	}
	if f.Detail != "" {
		text += ": " + f.Detail
	}
	switch {
	case f.Thrown == "":
		return text
	case f.Kind == Exception:
		return text + ": " + f.Thrown
	}
	return text + ", after a C++ exception: " + f.Thrown // Without symbols, nothing says whether it was caught.
}

func printFault(f *Fault) {
	where := "crashed in a call between host and plugin"
	if f.Image != nil {
		where = fmt.Sprintf("crashed inside plugin %q", f.Image.Plugin())
	}
	fmt.Fprintf(os.Stderr, "%s: %v\n%s", where, f, f.Stack)
}

// builtIn matches the functions that merely carry out another's memory access.
var builtIn = lazy.Regexp(`^(runtime\.|internal/|strings\.|bytes\.|[^.]*$)`)

// panicOrigin names the function that the running panic began in.
func panicOrigin() string {
	pcs := make([]uintptr, 32)
	frames := runtime.CallersFrames(pcs[:runtime.Callers(0, pcs)])
	for panicking, more := false, true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		name := frame.Function
		if panicking && !builtIn().MatchString(name) {
			return name
		}
		panicking = panicking || name == "runtime.gopanic"
	}
	return ""
}

// wildPointer reports whether a panic came from using a pointer that C supplied.
// Go calls any access to the first page a nil dereference, which is a bug in Go
// code unless it happened in the package that reads C memory.
func wildPointer(value any, origin string) (cabi.Address, bool) {
	err, ok := value.(runtime.Error)
	if !ok {
		return 0, false
	}
	if fault, ok := err.(interface{ Addr() uintptr }); ok {
		return cabi.Address(fault.Addr()), true
	}
	inCABI := strings.HasPrefix(origin, reflect.TypeFor[cabi.Address]().PkgPath()+".")
	return 0, inCABI && strings.Contains(err.Error(), "invalid memory address")
}
