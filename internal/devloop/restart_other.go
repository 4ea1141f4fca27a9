//go:build !windows

package devloop

import (
	"fmt"
	"os"
	"syscall"
)

// restart replaces the process with a new run of the same command. It returns only
// if that fails.
func restart(environment []string) error {
	program, err := os.Executable()
	if err == nil {
		err = syscall.Exec(program, os.Args, environment)
	}
	return fmt.Errorf("cannot restart: %w", err)
}
