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
	"abikit/internal/build"
	"abikit/internal/console"
	"abikit/internal/sanitizer"
	"abikit/internal/textlog"
	"abikit/internal/textwrap"
)

// Options configures a run.
type Options struct {
	// Paths are plugins, built or not, and folders of them.
	Paths []string
	// Sim is the server's, less its Path and Output.
	Sim     sim.Options
	Attach  Attach
	Variant build.Variant
	// Watch reloads plugins when their files change.
	Watch bool
	// Timeout, unless it is zero, limits the run from when the builds are done.
	Timeout time.Duration
}

// Attach completes a server's options, given the /answer lines that its input starts with.
type Attach func(o *sim.Options, answers []string) error

// ErrFailures means that a script ran to its end, but not as it should have.
var ErrFailures = errors.New("the script failed")

// Script runs the server through a script, without sleeping, and gives a verdict. If it is interrupted,
// it unloads the plugins and ends the process, since the script has neither passed nor failed.
func Script(o Options, name string, script *os.File) error {
	interruption := listenForInterruption(console.Painted(os.Stdout), func() {})
	o.Sim.Output = interruption
	lines := newInput(script, interruption.done)
	s, err := start(o, func() []string {
		interruption.failAfter(o.Timeout)
		return lines.leadingAnswers()
	})
	if err != nil {
		return orRestart(err, sanitizer.Exit)
	}
	go func() {
		<-interruption.done
		s.Quit()
	}()
	err = errors.Join(s.RunScript(name, refreshing{lines, s}), s.close())
	if interruption.happened() {
		interruption.exit()
	}
	if err != nil {
		return err
	}
	return s.verdict(textlog.New(interruption, ""), name)
}

func (s *session) verdict(out *textlog.Log, script string) error {
	switch n := s.Failures(); {
	case n > 0:
		out.As(textlog.Error).Printf("FAIL: %s: %s, and %s held", script, textwrap.Count(n, "failure"), textwrap.Count(s.Met(), "expectation"))
		return fmt.Errorf("%w (failed expectations, refusals and crashes: %d)", ErrFailures, n)
	case !s.HasLoaded():
		out.As(textlog.Error).Printf("FAIL: %s: no plugin was loaded", script)
		return fmt.Errorf("%w: %s", ErrFailures, noPlugin)
	}
	out.As(textlog.Success).Printf("PASS: %s: %s held", script, textwrap.Count(s.Met(), "expectation"))
	return nil
}

const noPlugin = "there is no plugin to run: name a library, a folder with a plugin's sources or manifest, or a folder of those"

// refreshing takes in changed files whenever more of a script arrives, as it does
// through a pipe.
type refreshing struct {
	script *input
	*session
}

func (r refreshing) Read(p []byte) (int, error) {
	if r.Quitting() && !r.script.isFile() {
		return 0, io.EOF // Its writer may be waiting for the run to end.
	}
	n, err := r.script.Read(p)
	if n > 0 {
		err = cmp.Or(r.refresh(), err)
	}
	return n, err
}

// Live runs the server in real time until it is told to stop. While watching, it
// starts the program again before the process runs out of room for Go libraries.
func Live(o Options) error { return orRestart(live(o), sanitizer.Abort) }

func live(o Options) (err error) {
	native.GuardTerminal()
	terminal, err := console.Open("> ")
	if err != nil {
		return err
	}
	defer terminal.Close()
	interruption := listenForInterruption(console.Painted(terminal), terminal.Close)
	o.Sim.Output, o.Sim.Live = interruption, true
	piped := newInput(os.Stdin, interruption.done)
	s, err := start(o, func() []string {
		interruption.stopAfter(o.Timeout)
		if terminal.Interactive() {
			return nil
		}
		return piped.leadingAnswers()
	})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.close()) }()
	s.canRestart = true
	l := &loop{session: s, terminal: terminal, mistakes: textlog.New(interruption, "").As(textlog.Mistake), input: terminal.Lines(piped)}
	if !s.HasLoaded() && s.Failures() == 0 && !o.Watch {
		s.log.As(textlog.Warning).Print(noPlugin)
	}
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
	mistakes textlog.Log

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
			l.mistakes.Print(err.Error())
		}
	default:
	}
}
