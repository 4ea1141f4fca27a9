//go:build linux && (amd64 || arm64)

package native

import (
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"unsafe"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"

	"abikit/internal/lazy"
	"abikit/sdk/go/cabi"
)

const (
	loadFlags     = purego.RTLD_NOW | purego.RTLD_LOCAL
	rtldNoLoad    = 4
	rtldDILinkMap = 2
)

func loadPlugin(l *Library, shipped []dependency) (handle, base uintptr, err error) {
	runtime.LockOSThread() // dlerror is the thread's.
	defer runtime.UnlockOSThread()
	if err := l.patchCopy(); err != nil {
		return 0, 0, err
	}
	if l.copy.memory != nil { // It is in no folder, so the loader would not find what lies beside the original.
		for _, d := range shipped {
			held, err := l.dlopen(d.path)
			if err != nil {
				return 0, 0, err
			}
			defer callC(libc.dlclose, held)
		}
	}
	handle, err = l.dlopen(l.copy.path)
	if err != nil {
		return 0, 0, err
	}
	return handle, linkMapOf(handle).base, nil
}

func (l *Library) dlopen(path string) (handle uintptr, err error) {
	text := Alloc(len(path) + 1)
	defer Free(text)
	copy(cabi.View[byte](text, len(path)), path)
	handle = l.callLoader(loaderAddress, uintptr(text))
	if handle == 0 {
		return 0, errors.New(cString(callC(libc.dlerror)))
	}
	return handle, nil
}

// linkMap is the start of the loader's struct link_map.
type linkMap struct{ base, path, dynamic uintptr }

func linkMapOf(handle uintptr) *linkMap {
	var address uintptr
	callC(libc.dlinfo, handle, rtldDILinkMap, uintptr(unsafe.Pointer(&address)))
	return (*linkMap)(pointer(address))
}

// locate returns the file that a library was loaded from, and where it is in memory.
func locate(handle uintptr) (path string, place extent) {
	m := linkMapOf(handle)
	place, _ = imageExtent(m.dynamic) // An empty one only makes the guard more cautious.
	return cString(m.path), place
}

// openLoaded returns a handle of the library that the loader already has under this name, or zero.
func openLoaded(name string) uintptr {
	return callC(libc.dlopen, uintptr(unsafe.Pointer(nulTerminated(name))), loadFlags|rtldNoLoad)
}

func closeLoaded(handle uintptr) { callC(libc.dlclose, handle) }

// runtimeLibrary matches the C and C++ runtimes. Their symbols have versions, so one
// serves every plugin, and their locks are not held around what can fault.
var runtimeLibrary = lazy.Regexp(`^(ld-linux.*|lib(c|m|mvec|dl|rt|pthread|gcc_s|stdc\+\+|c\+\+|c\+\+abi|unwind|asan|ubsan|tsan))\.so`)

// ownFolders returns where a library looks first for those that it needs.
func ownFolders(file *File, origin string) (folders []string) {
	for _, folder := range file.RunPath {
		folders = append(folders, strings.NewReplacer("${ORIGIN}", origin, "$ORIGIN", origin).Replace(folder))
	}
	return folders
}

// isSystemFile is for Windows, whose own libraries import what they like and say nothing by it.
func isSystemFile(string) bool { return false }

// systemFolders returns where the loader looks next, as far as that is known without its cache.
func systemFolders() []string {
	c := openLoaded("libc.so.6")
	defer closeLoaded(c)
	return append(filepath.SplitList(os.Getenv("LD_LIBRARY_PATH")), "/usr/local/lib", filepath.Dir(cString(linkMapOf(c).path)), "/usr/lib")
}

// callLoader runs a function that may enter the library's constructors or
// destructors. The loader holds its lock meanwhile, so no fault can be contained.
func (l *Library) callLoader(fn, arg uintptr) uintptr {
	r := requestOf(cabi.Func(fn), cabi.Word(arg))
	r.owner = &l.identity
	if !r.sendKeepingSettings(l, loaderSettings) {
		fault := r.fault()
		fault.Image = l
		abort(fault, libraryLocked)
	}
	return uintptr(r.intResult)
}

// unloadPlugin reports whether the library has left memory.
func unloadPlugin(l *Library, handle uintptr) bool {
	l.takeBackMemory()
	l.callLoader(libc.dlclose, handle)
	l.dropHandlers()
	again := openLoaded(l.copy.path)
	if again != 0 {
		closeLoaded(again)
	}
	return again == 0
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

// fileAt returns the file that is mapped at pc, and the start of its first mapping. It asks
// the kernel, since a report cannot wait for the loader's lock.
func fileAt(pc uintptr) (path string, start uintptr) {
	maps, _ := os.ReadFile("/proc/self/maps") // Reports do without it.
	for line := range strings.Lines(string(maps)) {
		var from, to, offset uintptr
		var skipped string
		fmt.Sscanf(line, "%x-%x %s %x", &from, &to, &skipped, &offset)
		name := ""
		if slash := strings.IndexByte(line, '/'); slash >= 0 {
			name = strings.TrimSuffix(line[slash:], "\n")
		}
		if name != path || offset == 0 {
			path, start = name, from
		}
		if from <= pc && pc < to {
			return path, start
		}
	}
	return "", 0
}

// copyToMemory makes a file that needs no room on any disk.
func copyToMemory(name string, from io.Reader) (file *os.File, path string, err error) {
	fd, err := unix.MemfdCreate(name, unix.MFD_CLOEXEC)
	if err != nil {
		return nil, "", os.NewSyscallError("memfd_create", err)
	}
	file = os.NewFile(uintptr(fd), name)
	_, err = io.Copy(file, from)
	return file, fmt.Sprintf("/proc/%d/fd/%d", os.Getpid(), fd), err // A debugger has another /proc/self.
}

// runtimeNeeds are the runtimes that another may bring, or that are there from the start.
var runtimeNeeds = []string{"linux-vdso.so.1", "libgcc_s.so.1", "libm.so.6", "libstdc++.so.6", "libc++abi.so.1", "libunwind.so.1"}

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
