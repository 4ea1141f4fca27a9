// Package devloop runs the simulated server for a plugin author: from a script, or
// live behind a prompt, reloading plugins as their files change.
package devloop

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"abikit/core/native"
	"abikit/core/sim"
	"abikit/internal/console"
)

// ErrFailures means that a script ran to its end, but an /expect failed or a plugin
// was refused or crashed.
var ErrFailures = errors.New("the script failed")

// Script runs the server through a script, without sleeping. If it is interrupted, it
// unloads the plugins and ends the process, since the script has neither passed nor failed.
func Script(options sim.Options, watching bool, name string, script io.Reader) error {
	interruption := listenForInterruption(os.Stdout, func() {})
	options.Output = interruption
	s, err := start(options, watching)
	if err != nil {
		return err
	}
	// A read of standard input cannot be called off, but one of this pipe can.
	lines, feed := io.Pipe()
	defer lines.Close()
	go func() {
		_, err := io.Copy(feed, script)
		feed.CloseWithError(err)
	}()
	go func() {
		<-interruption.done
		s.Quit()
		feed.Close()
	}()
	err = errors.Join(s.RunScript(name, refreshing{lines, s}), s.close())
	if interruption.happened() {
		interruption.exit()
	}
	if err != nil {
		return err
	}
	if n := s.Failures(); n > 0 {
		return fmt.Errorf("%w (failed expectations, refusals and crashes: %d)", ErrFailures, n)
	}
	return nil
}

// refreshing takes in changed files whenever more of a script arrives, as it does
// through a pipe.
type refreshing struct {
	script io.Reader
	*session
}

func (r refreshing) Read(p []byte) (int, error) {
	n, err := r.script.Read(p)
	if n > 0 {
		err = cmp.Or(r.refresh(), err)
	}
	return n, err
}

// Live runs the server in real time until it is told to stop. While watching, it
// starts the program again before the process runs out of room for Go libraries.
func Live(options sim.Options, watching bool) error {
	err := live(options, watching)
	if errors.Is(err, errRestart) {
		return restart()
	}
	return err
}

func live(options sim.Options, watching bool) (err error) {
	native.GuardTerminal()
	terminal, err := console.Open("> ")
	if err != nil {
		return err
	}
	defer terminal.Close()
	interruption := listenForInterruption(terminal, terminal.Close)
	options.Output, options.Live = interruption, true
	s, err := start(options, watching)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.close()) }()
	s.canRestart = true
	l := &loop{session: s, terminal: terminal, input: terminal.Lines()}
	if terminal.Interactive() {
		fmt.Fprintln(terminal, prefix+"/help lists the verbs, Tab completes, and Ctrl-C stops")
	}
	frames := time.NewTicker(time.Second / sim.FrameRate)
	defer frames.Stop()
	for !s.Quitting() && !l.ended {
		select {
		case <-interruption.done:
			return nil
		case <-frames.C:
		}
		if err := l.frame(); err != nil {
			return err
		}
	}
	return nil
}

type loop struct {
	*session
	terminal *console.Console

	input  <-chan string
	heard  bool // some line has come
	ended  bool
	frames int
}

func (l *loop) frame() error {
	if !l.Waiting() {
		l.takeLine()
	}
	if err := l.refresh(); err != nil {
		return err
	}
	l.Frame()
	l.frames++
	if l.terminal.Interactive() && l.frames%(sim.FrameRate/4) == 0 {
		l.terminal.Offer(l.Completions())
	}
	return nil
}

func (l *loop) takeLine() {
	select {
	case line, open := <-l.input:
		if !open {
			// A server that was given no input, or that has files to watch, runs on.
			l.input, l.ended = nil, l.terminal.Interactive() || l.heard && l.settled == nil
			return
		}
		l.heard = true
		if err := l.Do(line); err != nil {
			fmt.Fprintln(l.terminal, err)
		}
	default:
	}
}
