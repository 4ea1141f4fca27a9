package devloop

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
)

// restart runs the same command again and ends as that does, since Windows cannot
// replace a process. It returns only if the command cannot start.
func restart() error {
	program, err := os.Executable()
	if err == nil {
		// Input and Ctrl-C are the new process's now.
		syscall.CancelIoEx(syscall.Handle(os.Stdin.Fd()), nil)
		signal.Reset()
		signal.Notify(make(chan os.Signal, 1), os.Interrupt)
		next := exec.Command(program, os.Args[1:]...)
		next.Stdin, next.Stdout, next.Stderr = os.Stdin, os.Stdout, os.Stderr
		err = next.Run()
		if _, exited := errors.AsType[*exec.ExitError](err); exited || err == nil {
			os.Exit(next.ProcessState.ExitCode())
		}
	}
	return fmt.Errorf("cannot restart: %w", err)
}
