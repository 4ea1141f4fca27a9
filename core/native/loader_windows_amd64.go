package native

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Each Go library takes one of the 64 thread-local slots that its runtime can use.
const maxGoLibraries = 24

// loadPlugin takes dependencies only from the plugin's folder and from System32.
func loadPlugin(l *Library) (handle, base uintptr, err error) {
	handle, err = loadQuietly(l.copy.path, windows.LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR|windows.LOAD_LIBRARY_SEARCH_SYSTEM32)
	if errors.Is(err, windows.ERROR_MOD_NOT_FOUND) {
		for _, name := range l.file.Needs {
			if !isInstalled(name, filepath.Dir(l.copy.path)) {
				return 0, 0, fmt.Errorf("it needs %s, which is %s", name, notInstalled)
			}
		}
	}
	return handle, handle, err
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
func unloadPlugin(_ *Library, handle uintptr) bool {
	return windows.FreeLibrary(windows.Handle(handle)) == nil && moduleAt(handle) == 0
}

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

// systemSymbol names an address outside every plugin.
func systemSymbol(pc uintptr) string {
	module := moduleAt(pc)
	if module == 0 || pc == 0 {
		return "?"
	}
	var path [windows.MAX_PATH]uint16
	windows.GetModuleFileName(module, &path[0], uint32(len(path)))
	return fmt.Sprintf("%s+%#x", filepath.Base(windows.UTF16ToString(path[:])), pc-uintptr(module))
}

// demangle has no system function to call for GCC's names.
func demangle(name string) string { return name }

// takeThrown finds nothing, since each C++ runtime here keeps its exceptions in its own way.
func (*trace) takeThrown(*Library, bool) string { return "" }
