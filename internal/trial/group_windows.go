package trial

import (
	"errors"
	"os/exec"
	"syscall"

	"golang.org/x/sys/windows"
)

// startGroup starts child in a job, and returns the call that ends every process
// in it. The child runs no plugin code before it gets its request, so none escapes.
func startGroup(child *exec.Cmd) (killAll func(), err error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	killAll = func() {
		windows.TerminateJobObject(job, 1)
		windows.CloseHandle(job)
	}
	child.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP}
	err = child.Start()
	if err == nil {
		var joined error
		opened := child.Process.WithHandle(func(process uintptr) {
			joined = windows.AssignProcessToJobObject(job, windows.Handle(process))
		})
		err = errors.Join(opened, joined)
		if err != nil {
			child.Process.Kill()
			child.Wait()
		}
	}
	if err != nil {
		killAll()
	}
	return killAll, err
}
