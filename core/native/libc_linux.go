//go:build linux && (amd64 || arm64)

package native

import (
	"errors"

	"github.com/ebitengine/purego"
)

// libc holds the functions and variables that this package uses.
var libc struct {
	dlopen, dlclose, dlerror, dlinfo, dlIteratePhdr, tlsAddress uintptr
	sigaction, exit, quickExit, abort, atExit, atFork           uintptr
	setLocale, useLocale, copyLocale                            uintptr
	opendir, readdir, closedir, atoi                            uintptr
	pthreadCreate, pthreadSelf, keyCreate, cleanupPush          uintptr
	getAttributes, getStack, destroyAttributes                  uintptr
	environ, strdup, setvbuf, closeAll                          uintptr
	streams                                                     [3]uintptr
	abortMessage                                                uintptr // may be missing
}

var libcSymbols = map[string]*uintptr{
	"gnu_get_libc_version": new(uintptr), // which musl lacks

	"calloc": (*uintptr)(&calloc), "realloc": (*uintptr)(&realloc), "free": (*uintptr)(&free),
	"dlopen": &libc.dlopen, "dlclose": &libc.dlclose, "dlerror": &libc.dlerror, "dlinfo": &libc.dlinfo,
	"dl_iterate_phdr": &libc.dlIteratePhdr, "__tls_get_addr": &libc.tlsAddress,
	"sigaction": &libc.sigaction, "exit": &libc.exit, "quick_exit": &libc.quickExit, "abort": &libc.abort,
	"__cxa_atexit": &libc.atExit, "__register_atfork": &libc.atFork,
	"setlocale": &libc.setLocale, "uselocale": &libc.useLocale, "duplocale": &libc.copyLocale,
	"opendir": &libc.opendir, "readdir64": &libc.readdir, "closedir": &libc.closedir, "atoi": &libc.atoi,
	"pthread_create": &libc.pthreadCreate, "pthread_self": &libc.pthreadSelf, "_pthread_cleanup_push": &libc.cleanupPush,
	"pthread_key_create": &libc.keyCreate, "pthread_setspecific": &setSpecific,
	"pthread_getattr_np": &libc.getAttributes, "pthread_attr_getstack": &libc.getStack, "pthread_attr_destroy": &libc.destroyAttributes,
	"environ": &libc.environ, "strdup": &libc.strdup, "setvbuf": &libc.setvbuf, "fcloseall": &libc.closeAll,
	"stdin": &libc.streams[0], "stdout": &libc.streams[1], "stderr": &libc.streams[2],
}

// unwinder holds libgcc's functions.
var unwinder struct{ backtrace, ip, regionStart, cfa, enclosingFunction uintptr }

var unwinderSymbols = map[string]*uintptr{
	"_Unwind_Backtrace": &unwinder.backtrace, "_Unwind_GetIP": &unwinder.ip, "_Unwind_GetCFA": &unwinder.cfa,
	"_Unwind_GetRegionStart": &unwinder.regionStart, "_Unwind_FindEnclosingFunction": &unwinder.enclosingFunction,
}

func findAll(handle uintptr, symbols map[string]*uintptr) (missing error) {
	for name, address := range symbols {
		var err error
		*address, err = purego.Dlsym(handle, name)
		missing = errors.Join(missing, err)
	}
	return missing
}

// callFromHandler calls a C function from a signal handler.
//
//go:nosplit
//go:norace
func callFromHandler(fn uintptr) uintptr { return callOnThisStack(fn, 0, 0, 0, 0) }

// callC calls the C library outside the guard.
//
//go:uintptrescapes
func callC(fn uintptr, args ...uintptr) uintptr {
	result, _, _ := purego.SyscallN(fn, args...)
	return result
}
