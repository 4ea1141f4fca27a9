//go:build linux && (amd64 || arm64)

package native

import (
	"runtime"
	"strings"
	"unsafe"

	"abikit/sdk/go/cabi"
)

// The structures here are those of the Itanium C++ ABI, as libstdc++ lays them out.

// thrown is __cxa_exception, which precedes the object that was thrown.
type thrown struct {
	typeInfo uintptr // for a rethrown exception_ptr, the object
	_        [3]uintptr
	next     uintptr
	_        [5]uintptr
	class    uint64
	_        [3]uintptr
}

const (
	primaryClass   = 0x474e5543432b2b00 // "GNUCC++\0"
	dependentClass = primaryClass | 1
)

// typeInfo is std::type_info, with the fields of the kinds that have base classes.
type typeInfo struct {
	vtable, name uintptr
	base         uintptr // a single base; with several, their count is the upper half
	bases        [1]baseInfo
}

type baseInfo struct {
	typeInfo uintptr
	place    int // the offset, shifted past eight flags
}

// takeThrown returns the type and the what() of the exception that l's C++ runtime
// was handling when it aborted, or "". threw says that the stack shows a throw.
func (t *trace) takeThrown(l *Library, threw bool) string {
	if t.code != abortCode || t.lockedAt != 0 {
		return ""
	}
	// Without a throw on the stack, what a shared runtime held is beside the point.
	if threw && t.exception != 0 {
		return takeException(&t.exception)
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if t.thread != threadPointer() {
		return "" // The goroutine has moved since the call.
	}
	words := l.threadLocals()
	for i := range words {
		if text := takeException(&words[i]); text != "" {
			return text
		}
	}
	return ""
}

// threadLocals returns this thread's variables of l. A runtime that is linked in and
// stripped has no symbol left to ask, but it keeps the current exception among them.
func (l *Library) threadLocals() []uintptr {
	const rtldDITLSModID = 9
	l.mu.Lock()
	handle := l.handle
	l.mu.Unlock()
	if handle == 0 {
		return nil
	}
	var start struct{ module, offset uintptr }
	callC(libc.dlinfo, handle, rtldDITLSModID, uintptr(unsafe.Pointer(&start.module)))
	if start.module == 0 {
		return nil
	}
	block := callC(libc.tlsAddress, uintptr(unsafe.Pointer(&start)))
	return unsafe.Slice((*uintptr)(pointer(block)), l.file.threadLocalSize/pointerSize)
}

// takeException describes and unlinks the exception that top points at, if it does.
func takeException(top *uintptr) (text string) {
	if *top == 0 || *top%16 != 0 {
		return ""
	}
	defer cabi.ReturnOnWildPointer()() // Most of the words are no pointers.
	e := (*thrown)(pointer(*top))
	if e.class != primaryClass && e.class != dependentClass {
		return ""
	}
	object := *top + unsafe.Sizeof(*e)
	*top = e.next
	if e.class == dependentClass {
		object = e.typeInfo
		e = (*thrown)(pointer(object - unsafe.Sizeof(*e)))
	}
	kind := typeAt(e.typeInfo)
	text = typeName(kind.mangled())
	if exception := kind.findStandard(object); exception != 0 {
		if message := what(exception); message != "" {
			text += ": " + message
		}
	}
	return text
}

func typeAt(address uintptr) *typeInfo { return (*typeInfo)(pointer(address)) }

func typeName(mangled string) string {
	return strings.TrimPrefix(plainName("_ZTI"+mangled), "typeinfo for ")
}

// mangled drops the star that marks a type local to its file.
func (t *typeInfo) mangled() string { return strings.TrimPrefix(cString(t.name), "*") }

// findStandard returns the std::exception within an object of this type, or zero.
func (t *typeInfo) findStandard(object uintptr) uintptr {
	const virtual = 1
	if t.mangled() == "St9exception" {
		return object
	}
	switch typeAt(wordAt(t.vtable - pointerSize)).mangled() {
	case "N10__cxxabiv120__si_class_type_infoE":
		return typeAt(t.base).findStandard(object)
	case "N10__cxxabiv121__vmi_class_type_infoE":
		for _, base := range unsafe.Slice(&t.bases[0], t.base>>32) {
			offset := uintptr(base.place >> 8)
			if base.place&virtual != 0 {
				offset = wordAt(wordAt(object) + offset)
			}
			if found := typeAt(base.typeInfo).findStandard(object + offset); found != 0 {
				return found
			}
		}
	}
	return 0
}

// what calls std::exception::what, as the default terminate handler has already done.
func what(exception uintptr) string {
	const slot, longest = 2, 1000 // It follows the two destructors.
	r := requestOf(cabi.Func(wordAt(wordAt(exception)+slot*pointerSize)), cabi.Word(exception))
	if !r.send() {
		r.pending.take()
		if r.outcome == crashed {
			takeCrash() // and not explained, which could lead here again
		}
		return ""
	}
	message := cString(uintptr(r.intResult))
	return message[:min(len(message), longest)]
}
