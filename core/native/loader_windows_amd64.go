package native

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"unsafe"

	"golang.org/x/sys/windows"

	"abikit/internal/lazy"
	"abikit/sdk/go/cabi"
)

// Each Go library takes one of the 64 thread-local slots that its runtime can use.
const maxGoLibraries = 24

// loadPlugin takes dependencies only from the plugin's folder and from System32.
func loadPlugin(l *Library, _ []dependency) (handle, base uintptr, err error) {
	l.callLoader(func() {
		handle, err = loadQuietly(l.copy.path, windows.LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR|windows.LOAD_LIBRARY_SEARCH_SYSTEM32)
	})
	if errors.Is(err, windows.ERROR_MOD_NOT_FOUND) {
		for _, name := range l.file.Needs {
			if !isInstalled(name, filepath.Dir(l.copy.path)) {
				return 0, 0, fmt.Errorf("it needs %s, which is %s", name, notInstalled)
			}
		}
	}
	if err == nil && !l.file.Go {
		watchWorkersOf(handle)
	}
	return handle, handle, err
}

// callLoader runs a call that may enter the library's constructors or destructors.
func (l *Library) callLoader(call func()) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	currentState()
	kept := l.keepSettings(loaderSettings)
	defer l.restoreSettings(loaderSettings, &kept)
	call()
	r := request{errand: errand{fn: cabi.Func(isDebuggerPresent), floats: &l.floats}} // Any crossing ends by noting the mode and resetting it.
	r.send()
}

func isInstalled(name, dir string) bool {
	if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
		return true
	}
	handle, err := loadQuietly(name, windows.LOAD_LIBRARY_SEARCH_SYSTEM32)
	if err == nil {
		windows.FreeLibrary(windows.Handle(handle))
	}
	return err == nil
}

// loadQuietly never shows a dialog.
func loadQuietly(name string, flags uintptr) (uintptr, error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var mode uint32
	callC(kernel.setThreadErrorMode, windows.SEM_FAILCRITICALERRORS|windows.SEM_NOOPENFILEERRORBOX, uintptr(unsafe.Pointer(&mode)))
	defer callC(kernel.setThreadErrorMode, uintptr(mode), 0)
	handle, err := windows.LoadLibraryEx(name, 0, flags)
	return uintptr(handle), err
}

// unloadPlugin reports whether the library has left memory.
func unloadPlugin(l *Library, handle uintptr) bool {
	l.callLoader(func() { closeLoaded(handle) })
	return moduleAt(handle) == 0
}

// openLoaded returns a handle of the library that the loader already has under this name, or zero.
func openLoaded(name string) uintptr {
	var module windows.Handle
	if wide, err := windows.UTF16PtrFromString(name); err == nil {
		windows.GetModuleHandleEx(0, wide, &module) // Zero says it all.
	}
	return uintptr(module)
}

func closeLoaded(handle uintptr) { windows.FreeLibrary(windows.Handle(handle)) }

// locate returns the file that a library was loaded from, and where it is in memory.
func locate(handle uintptr) (path string, place extent) {
	var wide [windows.MAX_LONG_PATH]uint16
	windows.GetModuleFileName(windows.Handle(handle), &wide[0], uint32(len(wide)))
	place, _ = imageExtent(handle) // An empty one only makes the guard more cautious.
	return windows.UTF16ToString(wide[:]), place
}

// imageExtent returns the module that holds address.
func imageExtent(address uintptr) (extent, error) {
	var info windows.ModuleInfo
	err := windows.GetModuleInformation(windows.CurrentProcess(), moduleAt(address), &info, uint32(unsafe.Sizeof(info)))
	return extent{info.BaseOfDll, uintptr(info.SizeOfImage)}, os.NewSyscallError("GetModuleInformation", err)
}

// runtimeLibrary matches the C and C++ runtimes, and the parts of the system that raise exceptions.
var runtimeLibrary = lazy.Regexp(`(?i)^(kernel32|ntdll|msvcrt|ucrtbase|api-ms-win-.*|vcruntime.*|msvcp.*|libstdc\+\+-6|libgcc_s_.*|libwinpthread-1|libc\+\+|libunwind)\.dll$`)

// runtimeNeeds are the runtimes that another may bring.
var runtimeNeeds = []string{"kernelbase.dll", "libgcc_s_seh-1.dll", "libwinpthread-1.dll", "libunwind.dll", "vcruntime140.dll"}

func ownFolders(_ *File, origin string) []string { return []string{origin} }

func systemFolders() []string {
	folder, _ := windows.GetSystemDirectory() // It cannot fail.
	return []string{folder}
}

// isSystemFile reports whether a library is part of Windows. Those import what they like, and say nothing by it.
func isSystemFile(path string) bool { return strings.EqualFold(filepath.Dir(path), systemFolders()[0]) }

func copyToMemory(string, io.Reader) (*os.File, string, error) { return nil, "", errors.ErrUnsupported }

func moduleAt(address uintptr) (module windows.Handle) {
	const flags = windows.GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | windows.GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT
	windows.GetModuleHandleEx(flags, (*uint16)(pointer(address)), &module) // Zero says it all.
	return module
}

func loadSystem(name string) (uintptr, error) {
	handle, err := loadQuietly(name, windows.LOAD_LIBRARY_SEARCH_DEFAULT_DIRS)
	return handle, os.NewSyscallError(name, err)
}

func lookup(handle uintptr, name string) uintptr {
	address, _ := windows.GetProcAddress(windows.Handle(handle), name) // Zero says it all.
	return address
}

// fileAt returns the file that is mapped at pc, and its start.
func fileAt(pc uintptr) (path string, start uintptr) {
	module := moduleAt(pc)
	if module == 0 || pc == 0 {
		return "", 0
	}
	path, _ = locate(uintptr(module))
	return path, uintptr(module)
}

// takeThrown finds nothing, since each C++ runtime here keeps its exceptions in its own way.
func (*trace) takeThrown(*Library, bool) string { return "" }
