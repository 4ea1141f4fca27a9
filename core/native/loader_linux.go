//go:build linux && (amd64 || arm64)

package native

import (
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"

	"abikit/sdk/go/cabi"
)

const (
	loadFlags     = purego.RTLD_NOW | purego.RTLD_LOCAL
	rtldNoLoad    = 4
	rtldDILinkMap = 2
)

// loading keeps two loads from taking each other's signal handlers for their own.
var loading sync.Mutex

func loadPlugin(l *Library) (handle, base uintptr, err error) {
	path := Alloc(len(l.copy.path) + 1)
	defer Free(path)
	copy(unsafe.Slice((*byte)(pointer(uintptr(path))), len(l.copy.path)), l.copy.path)

	loading.Lock()
	defer loading.Unlock()
	runtime.LockOSThread() // dlerror is the thread's.
	defer runtime.UnlockOSThread()
	if err := l.detachFromOldBuilds(); err != nil {
		return 0, 0, err
	}
	if handle = l.callLoader(loaderAddress, uintptr(path)); handle == 0 {
		return 0, 0, errors.New(cString(callC(libc.dlerror)))
	}
	var linkMap uintptr // Its first word is the base.
	callC(libc.dlinfo, handle, rtldDILinkMap, uintptr(unsafe.Pointer(&linkMap)))
	return handle, *(*uintptr)(pointer(linkMap)), nil
}

// callLoader runs a function that may enter the library's constructors or
// destructors. The loader holds its lock meanwhile, so no fault can be contained.
func (l *Library) callLoader(fn, arg uintptr) uintptr {
	result, fault := cross(cabi.Func(fn), cabi.Shape{Params: 1}, &cabi.Args{cabi.Word(arg)}, &l.plugin)
	if fault != nil {
		fault.Image = l
		abort(fault)
	}
	return uintptr(result)
}

// unloadPlugin reports whether the library has left memory.
func unloadPlugin(l *Library, handle uintptr) bool {
	l.callLoader(libc.dlclose, handle)
	again, err := purego.Dlopen(l.copy.path, loadFlags|rtldNoLoad)
	if err == nil {
		callC(libc.dlclose, again)
	}
	return err != nil
}

func loadSystem(name string) (uintptr, error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	return purego.Dlopen(name, loadFlags)
}

func lookup(handle uintptr, name string) uintptr {
	address, _ := purego.Dlsym(handle, name) // Zero says it all.
	return address
}

func cString(address uintptr) string { return unix.BytePtrToString((*byte)(pointer(address))) }

// systemSymbol names an address outside every plugin.
func systemSymbol(pc uintptr) string {
	var info struct{ file, base, name, start uintptr }
	switch {
	case int32(callC(libc.dladdr, pc, uintptr(unsafe.Pointer(&info)))) == 0:
		return "?"
	case info.name != 0:
		return cString(info.name)
	}
	return fmt.Sprintf("%s+%#x", filepath.Base(cString(info.file)), pc-info.base)
}

var demangler = sync.OnceValue(func() uintptr {
	handle, err := loadSystem("libstdc++.so.6")
	if err != nil {
		return 0
	}
	return lookup(handle, "__cxa_demangle")
})

func demangle(name string) string {
	if !strings.HasPrefix(name, "_Z") {
		return name
	}
	return demangleAny(name)
}

// demangleAny also takes a type's name, which a C function's could be mistaken for.
func demangleAny(name string) string {
	if demangler() == 0 {
		return name
	}
	plain := callC(demangler(), uintptr(unsafe.Pointer(unsafe.StringData(name+"\x00"))), 0, 0, 0)
	if plain == 0 {
		return name
	}
	defer Free(cabi.Address(plain))
	return cString(plain)
}
