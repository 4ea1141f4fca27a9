package native

import (
	"errors"
	"unsafe"

	"golang.org/x/sys/windows"
)

var (
	threadLibrary = windows.NewLazySystemDLL("ntdll.dll")
	queryThread   = threadLibrary.NewProc("NtQueryInformationThread")
)

// countThreads leaves out the workers that Windows starts and ends as it likes.
func countThreads() (count int, err error) {
	snapshot, err := windows.CreateToolhelp32Snapshot(windows.TH32CS_SNAPTHREAD, 0)
	if err != nil {
		return 0, err
	}
	defer windows.CloseHandle(snapshot)
	entry := windows.ThreadEntry32{Size: uint32(unsafe.Sizeof(windows.ThreadEntry32{}))}
	for err = windows.Thread32First(snapshot, &entry); err == nil; err = windows.Thread32Next(snapshot, &entry) {
		if entry.OwnerProcessID == windows.GetCurrentProcessId() && !isPoolWorker(entry.ThreadID) {
			count++
		}
	}
	if errors.Is(err, windows.ERROR_NO_MORE_FILES) {
		err = nil
	}
	return count, err
}

func isPoolWorker(id uint32) bool {
	const win32StartAddress = 9 // ThreadQuerySetWin32StartAddress
	thread, err := windows.OpenThread(windows.THREAD_QUERY_INFORMATION, false, id)
	if err != nil {
		return false
	}
	defer windows.CloseHandle(thread)
	var start uintptr
	queryThread.Call(uintptr(thread), win32StartAddress, uintptr(unsafe.Pointer(&start)), unsafe.Sizeof(start), 0)
	return start != 0 && uintptr(moduleAt(start)) == threadLibrary.Handle()
}
