//go:build linux && (amd64 || arm64)

package native

//lint:file-ignore U1000 The assembly reads some of these variables.

import (
	"debug/elf"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"unsafe"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"

	"abikit/sdk/go/cabi"
)

// libc holds the functions that this package calls.
var libc struct {
	dlopen, dlclose, dlerror, dlinfo, dlIteratePhdr    uintptr
	sigaction, exit, abort, tlsAddress, useLocale      uintptr
	opendir, readdir, closedir, atoi                   uintptr
	keyCreate, pthreadCreate, pthreadSelf, cleanupPush uintptr
	getAttributes, getStack, destroyAttributes         uintptr
	environ, strdup, setvbuf, quickExit                uintptr
	abortMessage                                       uintptr // a variable, which may be missing
}

// unwinder holds libgcc's functions.
var unwinder struct{ backtrace, ip, regionStart, cfa, enclosingFunction uintptr }

func startPlatform() error {
	gcc, err := loadSystem("libgcc_s.so.1")
	if err != nil {
		return fmt.Errorf("the fault guard needs libgcc: %w", err)
	}
	var missing error
	find := func(handle uintptr, name string) uintptr {
		address, err := purego.Dlsym(handle, name)
		missing = errors.Join(missing, err)
		return address
	}
	c := func(name string) uintptr { return find(purego.RTLD_DEFAULT, name) }
	c("gnu_get_libc_version")
	libc.dlopen, libc.dlclose, libc.dlerror = c("dlopen"), c("dlclose"), c("dlerror")
	libc.dlinfo, libc.dlIteratePhdr = c("dlinfo"), c("dl_iterate_phdr")
	libc.sigaction, libc.exit, libc.abort = c("sigaction"), c("exit"), c("abort")
	libc.quickExit, libc.pthreadCreate = c("quick_exit"), c("pthread_create")
	libc.tlsAddress, libc.useLocale = c("__tls_get_addr"), c("uselocale")
	libc.opendir, libc.readdir, libc.closedir, libc.atoi = c("opendir"), c("readdir64"), c("closedir"), c("atoi")
	libc.keyCreate, libc.pthreadSelf, setSpecific = c("pthread_key_create"), c("pthread_self"), c("pthread_setspecific")
	libc.cleanupPush, libc.getAttributes, libc.getStack = c("_pthread_cleanup_push"), c("pthread_getattr_np"), c("pthread_attr_getstack")
	libc.destroyAttributes = c("pthread_attr_destroy")
	libc.environ, libc.strdup, libc.setvbuf = c("environ"), c("strdup"), c("setvbuf")
	libc.abortMessage = lookup(purego.RTLD_DEFAULT, "__abort_msg")
	calloc, realloc, free = cabi.Func(c("calloc")), cabi.Func(c("realloc")), cabi.Func(c("free"))
	atFork, setLocale, copyLocale := c("__register_atfork"), c("setlocale"), c("duplocale")
	streams := [...]uintptr{c("stdin"), c("stdout"), c("stderr")}
	unwinder.backtrace, unwinder.ip = find(gcc, "_Unwind_Backtrace"), find(gcc, "_Unwind_GetIP")
	unwinder.regionStart, unwinder.cfa = find(gcc, "_Unwind_GetRegionStart"), find(gcc, "_Unwind_GetCFA")
	unwinder.enclosingFunction = find(gcc, "_Unwind_FindEnclosingFunction")
	if missing != nil {
		return fmt.Errorf("it needs glibc: %w", missing)
	}

	for _, step := range []func() error{reserveThreadSlots, reserveThunks, bindForeignThreads, watchWorkers, surveySystem} {
		if err := step(); err != nil {
			return err
		}
	}
	for i, variable := range streams {
		standardStreams[i] = wordAt(variable)
	}
	noteLocale(setLocale)
	hostLocale = callC(copyLocale, processLocale)
	installSignalHandler()
	noteHostHandlers()
	callC(atFork, 0, 0, childStarter, 0)
	watchExit()
	go explainFatalFaults()
	return nil
}

// callFromHandler calls a C function from a signal handler.
//
//go:nosplit
//go:norace
func callFromHandler(fn uintptr) uintptr { return callHere(fn, 0, 0, 0, 0) }

// callC calls the C library outside the guard.
//
//go:uintptrescapes
func callC(fn uintptr, args ...uintptr) uintptr {
	result, _, _ := purego.SyscallN(fn, args...)
	return result
}

func newKey(destructor uintptr) (key uint32, err error) {
	if code := int32(callC(libc.keyCreate, uintptr(unsafe.Pointer(&key)), destructor)); code != 0 {
		return 0, fmt.Errorf("pthread_key_create: %w", unix.Errno(code))
	}
	return key, nil
}

// threadDescriptionSize is less than that of glibc's struct pthread on both architectures.
const threadDescriptionSize = 1792

// newThreadSlot returns a key, and the offset from the thread pointer of its value, which
// is zero in every thread. glibc keeps its first 32 keys in its description of the thread;
// the Go runtime finds its slot on Android in the same way.
func newThreadSlot(destructor uintptr) (key uint32, offset uintptr, err error) {
	const marker = 0x61_62_69_6b_69_74
	key, err = newKey(destructor)
	if err != nil {
		return 0, 0, err
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	callC(setSpecific, uintptr(key), marker)
	defer callC(setSpecific, uintptr(key), 0)
	self := callC(libc.pthreadSelf)
	for address := self; address < self+threadDescriptionSize; address += pointerSize {
		if wordAt(address) == marker {
			return key, address - threadPointer(), nil
		}
	}
	return 0, 0, errors.New("no thread-local slot is left; start the host earlier")
}

// The runtime's hooks for keeping an M with a thread that C created.
var (
	//go:linkname keyCreated _cgo_pthread_key_created
	keyCreated *uintptr
	//go:linkname bindHook _cgo_bindm
	bindHook uintptr
)

// Shared with the assembly.
var (
	threadBinder, threadReleaser uintptr
	setSpecific                  uintptr
	bindingKey                   uint32
)

// bindForeignThreads makes a plugin's thread attach to the runtime once, instead
// of on every call at eighty times the cost. cgo does this on the first call of
// one of its own exports, and purego not at all.
func bindForeignThreads() (err error) {
	if *keyCreated != 0 {
		return nil
	}
	bindingKey, err = newKey(threadReleaser)
	if err != nil {
		return err
	}
	bindHook, *keyCreated = threadBinder, 1
	return nil
}

// surveySystem finds the code that takes process-wide locks.
func surveySystem() error {
	// The loader, and each part of a glibc that is split in several files or has its allocator replaced.
	for _, name := range []string{"_r_debug", "abort", "malloc", "dlopen", "pthread_create"} {
		code, err := imageExtent(lookup(purego.RTLD_DEFAULT, name))
		if err != nil {
			return err
		}
		if code.size != 0 && !code.holds(goText) && !slices.Contains(system.code, code) {
			system.code = append(system.code, code)
		}
	}

	adoptRuntime("libgcc_s.so.1")

	// This also runs the unwinder's lazy set-up, which a signal handler must not.
	callC(lookup(purego.RTLD_DEFAULT, "backtrace"), uintptr(unsafe.Pointer(new(uintptr))), 1)
	noteSystemFunctions(purego.RTLD_DEFAULT)
	return nil
}

// imageExtent returns the loaded file that holds address, if any.
func imageExtent(address uintptr) (image extent, err error) {
	// dl_iterate_phdr describes each loaded library with one of these.
	type library struct {
		base    uintptr
		name    *byte
		headers *elf.Prog64
		count   uint16
	}
	m := newModule("", printFault)
	defer m.Close()
	visit, err := m.Export(cabi.Shape{Params: 3}, 1, func(args *cabi.Args) cabi.Word {
		l := (*library)(pointer(uintptr(args[0])))
		if code := loadedExtent(l.base, unsafe.Slice(l.headers, l.count)); code.holds(address) {
			image = code
		}
		return 0
	})
	if err == nil {
		callC(libc.dlIteratePhdr, uintptr(visit), 0)
	}
	return image, err
}

func loadedExtent(base uintptr, headers []elf.Prog64) extent {
	start, end := ^uintptr(0), uintptr(0)
	for _, h := range headers {
		if elf.ProgType(h.Type) == elf.PT_LOAD {
			start, end = min(start, uintptr(h.Vaddr)), max(end, uintptr(h.Vaddr+h.Memsz))
		}
	}
	return extent{base + start, end - start}
}

// functionAt returns the start of the function that holds pc, or zero.
func functionAt(pc uintptr) uintptr {
	return callC(unwinder.enclosingFunction, pc+1) // It expects a return address.
}

const (
	readOnly    = unix.PROT_READ
	readWrite   = unix.PROT_READ | unix.PROT_WRITE
	readExecute = unix.PROT_READ | unix.PROT_EXEC
)

func reserve(size uintptr) (uintptr, error) {
	start, err := unix.MmapPtr(-1, 0, nil, size, unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS|unix.MAP_NORESERVE)
	return uintptr(start), os.NewSyscallError("mmap", err)
}

func permit(start, size uintptr, access int) error {
	return os.NewSyscallError("mprotect", unix.Mprotect(unsafe.Slice((*byte)(pointer(start)), size), access))
}
