package trial

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// runningTimers names the functions that set the process's timers.
func runningTimers() (setters []string) {
	for _, which := range []unix.ItimerWhich{unix.ItimerReal, unix.ItimerVirtual, unix.ItimerProf} {
		if timer, _ := unix.Getitimer(which); timer.Value != (unix.Timeval{}) {
			setters = append(setters, "alarm or setitimer")
		}
	}
	const mostTimers = 1024 // The kernel numbers a process's from zero.
	for id := range uintptr(mostTimers) {
		var timer unix.ItimerSpec
		unix.Syscall(unix.SYS_TIMER_GETTIME, id, uintptr(unsafe.Pointer(&timer)), 0) // It stays zero if there is none.
		if timer.Value != (unix.Timespec{}) {
			setters = append(setters, "timer_settime")
		}
	}
	return setters
}
