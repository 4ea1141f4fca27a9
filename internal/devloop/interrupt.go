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
	io.Writer
	signals chan os.Signal
	done    chan struct{}
	cause   syscall.Signal // set before done is closed
}

// listenForInterruption is called by the server's goroutine, and lasts as long as the process.
// If the server has not stopped in good time, or is asked again, it calls giveUp and exits.
func listenForInterruption(output io.Writer, giveUp func()) *interruption {
	in := &interruption{Writer: output, signals: make(chan os.Signal, 1), done: make(chan struct{})}
	signal.Notify(in.signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		signal.Notify(in.signals, syscall.SIGHUP)
	}
	// SIGPIPE may be about a plugin's own socket, so Write goes by the error instead.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	runtime.LockOSThread() // which the hosts are about to do
	game := native.CurrentThread()
	go func() {
		in.cause = (<-in.signals).(syscall.Signal)
		close(in.done)
		in.awaitImpatience()
		giveUp()
		native.RemoveCopies()
		message := "\nstopped without unloading the plugins"
		if stuck := game.Callee(); stuck != "" {
			message += fmt.Sprintf(": a call into plugin %q has not returned", stuck)
		}
		fmt.Fprintln(os.Stderr, message)
		in.exit()
	}()
	return in
}

func (in *interruption) Write(p []byte) (int, error) {
	n, err := in.Writer.Write(p)
	if errors.Is(err, syscall.EPIPE) {
		select {
		case in.signals <- syscall.SIGPIPE:
		default: // a stop is under way
		}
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
