package trial

import (
	"os/exec"
	"syscall"
)

// startGroup starts child in a session of its own, away from the terminal, and
// returns the call that ends every process in its group.
func startGroup(child *exec.Cmd) (killAll func(), err error) {
	child.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGKILL}
	return func() { syscall.Kill(-child.Process.Pid, syscall.SIGKILL) }, child.Start()
}
