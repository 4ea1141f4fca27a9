package devloop

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
)

const (
	// supervised marks a process whose parent will start another in its place.
	supervised = "ABIKIT_SUPERVISED"
	// restartStatus is the exit status by which it asks for that.
	restartStatus = 75
)

// restart runs the same command again and ends as that does. Windows cannot replace a
// process, so the first stays to start each of the others. It returns only if one
// cannot start.
func restart(environment []string) error {
	if os.Getenv(supervised) != "" {
		os.Exit(restartStatus)
	}
	// Input and Ctrl-C are the new process's now.
	syscall.CancelIoEx(syscall.Handle(os.Stdin.Fd()), nil)
	signal.Reset()
	signal.Notify(make(chan os.Signal, 1), os.Interrupt)

	program, err := os.Executable()
	for err == nil {
		next := exec.Command(program, os.Args[1:]...)
		next.Env = append(environment, supervised+"=1")
		next.Stdin, next.Stdout, next.Stderr = os.Stdin, os.Stdout, os.Stderr
		err = next.Run()
		if _, failed := errors.AsType[*exec.ExitError](err); failed || err == nil {
			if status := next.ProcessState.ExitCode(); status != restartStatus {
				os.Exit(status)
			}
			err = nil
		}
	}
	return fmt.Errorf("cannot restart: %w", err)
}
