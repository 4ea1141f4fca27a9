//go:build !windows

package testkit

import "os/exec"

// runTool runs a program of the build machine in dir and returns its output.
func runTool(dir string, command ...string) ([]byte, error) {
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir = dir
	return cmd.CombinedOutput()
}
