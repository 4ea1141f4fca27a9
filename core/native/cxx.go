package native

import "sync"

// Plugins that link one C++ runtime share each thread's note of the exceptions that it is
// throwing and handling. Frames that a fault drops would leave theirs in it.

// exceptionState is the Itanium C++ ABI's __cxa_eh_globals.
type exceptionState struct {
	caught   uintptr
	uncaught uint32
}

// cxxRuntimes holds the __cxa_get_globals of each shared runtime. A signal handler reads it.
var cxxRuntimes struct {
	sync.Mutex
	globals [2]uintptr // GCC's and LLVM's
}

// noteCXXRuntime takes a library that will never be unloaded.
func noteCXXRuntime(handle uintptr) {
	fn := lookup(handle, "__cxa_get_globals")
	cxxRuntimes.Lock()
	defer cxxRuntimes.Unlock()
	for i, known := range cxxRuntimes.globals {
		if fn != 0 && (known == 0 || known == fn) {
			cxxRuntimes.globals[i] = fn
			changeable.Or(exceptionSetting)
			return
		}
	}
}

// clearExceptions runs on the faulting thread, and keeps the exception that it was handling for the report.
//
//go:nosplit
//go:norace
func (t *trace) clearExceptions() {
	for i := range cxxRuntimes.globals {
		if fn := cxxRuntimes.globals[i]; fn != 0 {
			state := (*exceptionState)(pointer(callFromHandler(fn)))
			if state.caught != 0 {
				t.exception = state.caught
			}
			*state = exceptionState{}
		}
	}
}

// sendKeepingExceptions is send. After a fault, it gives the frames that remain their exceptions back.
func (r *request) sendKeepingExceptions() bool {
	if changeable.Load()&exceptionSetting == 0 || topGuard() == nil {
		return r.send()
	}
	return r.sendNested()
}

//go:norace
func (r *request) sendNested() bool {
	t := currentState() // A goroutine under a guard is locked to its thread.
	var kept [len(t.exceptions)]exceptionState
	for i, fn := range cxxRuntimes.globals {
		if fn != 0 && t.exceptions[i] == 0 {
			t.exceptions[i] = callC(fn)
		}
		if t.exceptions[i] != 0 {
			kept[i] = *(*exceptionState)(pointer(t.exceptions[i]))
		}
	}
	ok := r.send()
	for i, state := range t.exceptions {
		if state != 0 && r.outcome != finished {
			*(*exceptionState)(pointer(state)) = kept[i]
		}
	}
	return ok
}
