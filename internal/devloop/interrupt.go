package devloop

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"syscall"
	"time"

	"abikit/core/native"
	"abikit/internal/textlog"
)

const (
	// stopPatience is how long the plugins get to unload, in case one hangs.
	stopPatience = 10 * time.Second
	// echoWindow is how soon a second signal is still the first: timeout(1) sends its
	// own to the process and again to the group.
	echoWindow = 300 * time.Millisecond
)

// interruption is a request from outside to stop: a signal, or the reader of the
// output going away. It passes output on, to notice the latter.
type interruption struct {
	output  io.Writer
	signals chan os.Signal
	done    chan struct{}
	cause   syscall.Signal // set before done is closed
	game    native.Thread
	giveUp  func()
}

// listenForInterruption is called by the server's goroutine, and lasts as long as the process.
// If the server has not stopped in good time, or is asked again, it calls giveUp and exits.
func listenForInterruption(output io.Writer, giveUp func()) *interruption {
	runtime.LockOSThread() // which the hosts are about to do
	in := &interruption{output: output, signals: make(chan os.Signal, 1), done: make(chan struct{}), game: native.CurrentThread(), giveUp: giveUp}
	signal.Notify(in.signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		signal.Notify(in.signals, syscall.SIGHUP)
	}
	// SIGPIPE may be about a plugin's own socket, so Write goes by the error instead.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	go func() {
		in.cause = (<-in.signals).(syscall.Signal)
		close(in.done)
		in.awaitImpatience()
		in.abandon("\nstopped without unloading the plugins")
		in.exit()
	}()
	return in
}

// abandon prepares for an exit with plugins still loaded, and says where they are.
func (in *interruption) abandon(why string) {
	stuck := in.game.Stuck()
	in.giveUp()
	native.RemoveCopies()
	out := textlog.New(os.Stderr, "")
	if stuck == nil {
		out.PrintText(why)
		return
	}
	out.PrintText(fmt.Sprintf("%s: a call into plugin %q has not returned", why, stuck.Plugin))
	out.PrintLines("  ", stuck.Fault.Stack)
}

// failAfter ends the process as a failure when limit has passed, unless that is zero.
func (in *interruption) failAfter(limit time.Duration) {
	if limit > 0 {
		time.AfterFunc(limit, func() {
			in.abandon(fmt.Sprintf("FAIL: timed out after %v", limit))
			os.Exit(1)
		})
	}
}

// stopAfter asks for a stop when limit has passed, unless that is zero.
func (in *interruption) stopAfter(limit time.Duration) {
	if limit > 0 {
		time.AfterFunc(limit, func() { in.request(syscall.SIGALRM) })
	}
}

func (in *interruption) request(cause syscall.Signal) {
	select {
	case in.signals <- cause:
	default: // a stop is under way
	}
}

func (in *interruption) Write(line []byte) (int, error) { return in.WriteTone(textlog.Plain, line) }

func (in *interruption) WriteTone(tone textlog.Tone, line []byte) (int, error) {
	n, err := textlog.Write(in.output, tone, line)
	if errors.Is(err, syscall.EPIPE) {
		in.request(syscall.SIGPIPE)
	}
	return n, err
}

func (in *interruption) awaitImpatience() {
	for first, deadline := time.Now(), time.After(stopPatience); ; {
		select {
		case <-deadline:
			return
		case again := <-in.signals:
			if again != syscall.SIGPIPE && time.Since(first) > echoWindow {
				return
			}
		}
	}
}

func (in *interruption) happened() bool {
	select {
	case <-in.done:
		return true
	default:
		return false
	}
}

// exit ends the process with the status that a shell gives to one that the signal killed.
func (in *interruption) exit() { os.Exit(128 + int(in.cause)) }
