package devloop

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"abikit/internal/build"
	"abikit/internal/console"
	"abikit/internal/scratch"
	"abikit/internal/textlog"
)

// builtFolder is the variable that makes a run one of [Rerun]'s. It names the plugins folder.
const builtFolder = "ABIKIT_RERUN"

// IsRerun reports whether this process is one of the runs of [Rerun].
func IsRerun() bool { return os.Getenv(builtFolder) != "" }

// Rerun runs the script at path now and after each save, until it is interrupted. Each run is
// this same command in a new process, so it starts afresh, and its crash ends only itself.
func Rerun(o Options, path string) error {
	if _, err := build.Members(o.Paths); err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	r := newRebuilder(o, console.Painted(os.Stdout), path)
	defer r.watcher.Close()
	for _, note := range build.PassedOver(o.Paths) {
		r.log.Print(prefix, note)
	}
	endRun := func() {}
	defer func() { endRun() }()
	for changed := []string(nil); ctx.Err() == nil; changed = r.next(ctx) {
		if !r.rebuild(ctx, changed) && changed != nil && !slices.Contains(changed, absolute(path)) {
			continue
		}
		endRun()
		running, cancel := context.WithCancel(ctx)
		ended := make(chan struct{})
		endRun = func() { cancel(); <-ended }
		plugins, err := r.snapshot()
		go func() {
			defer close(ended)
			if plugins != nil {
				defer plugins.Remove()
				err = errors.Join(err, runAgain(running, plugins.Path))
			}
			if err != nil {
				r.log.As(textlog.Error).Print(prefix, err.Error())
			}
			if running.Err() == nil {
				r.log.Print(prefix, "waiting for a save; Ctrl-C stops")
			}
		}()
	}
	return nil
}

// snapshot returns a new plugins folder, or nil if a build has failed.
func (w *workspace) snapshot() (*scratch.Temp, error) {
	if w.failure() != nil {
		return nil, nil
	}
	plugins, err := scratch.ForLibraries()
	if err != nil {
		return nil, err
	}
	if _, err := w.writeTo(plugins.Path); err != nil {
		return nil, errors.Join(err, plugins.Remove())
	}
	return plugins, nil
}

func runAgain(ctx context.Context, plugins string) error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	run := exec.CommandContext(ctx, program, os.Args[1:]...)
	run.Env = append(os.Environ(), builtFolder+"="+plugins)
	run.Stdout, run.Stderr = os.Stdout, os.Stderr
	run.Cancel, run.WaitDelay = func() error { return run.Process.Signal(os.Interrupt) }, time.Second
	if err := run.Start(); err != nil && ctx.Err() == nil {
		return err
	}
	run.Wait() // It has given its own verdict.
	return nil
}
