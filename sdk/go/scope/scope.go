// Package scope ties a Go plugin's goroutines, clean-up and panics to one load,
// whatever the API.
package scope

import (
	"context"
	"fmt"
	"runtime/debug"
	"strings"
	"sync"

	"abikit/sdk/go/cabi"
)

// Level is how much a log line matters.
type Level int

// The levels.
const (
	Info Level = iota
	Warning
	Error
)

// Scope lasts from a plugin's load to its unload. It is safe for concurrent use.
type Scope struct {
	log     func(Level, string)
	onPanic func(value any, stack []byte)
	link    *cabi.Link // nil until Attach
	ctx     context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup

	mu       sync.Mutex
	cleanups []func()
}

// Owner is the side of a [Scope] that belongs to the entry points.
type Owner struct{ *Scope }

// New returns a scope that writes to log. onPanic, if not nil, hears of each panic
// after it has been logged.
func New(log func(Level, string), onPanic func(value any, stack []byte)) Owner {
	s := &Scope{log: log, onPanic: onPanic}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	return Owner{s}
}

// Attach makes the scope log the panics of link's callbacks, and tell link's host of its own.
func (o Owner) Attach(link *cabi.Link) {
	o.link = link
	link.OnPanic(o.Recovered)
}

// Logf writes to the host's log, an entry for each line of the text.
func (s *Scope) Logf(format string, args ...any) { s.logf(Info, format, args...) }

// Warnf is [Scope.Logf] for a warning.
func (s *Scope) Warnf(format string, args ...any) { s.logf(Warning, format, args...) }

// Errorf is [Scope.Logf] for an error.
func (s *Scope) Errorf(format string, args ...any) { s.logf(Error, format, args...) }

func (s *Scope) logf(level Level, format string, args ...any) {
	// C would end the text at a NUL.
	text := strings.ReplaceAll(fmt.Sprintf(format, args...), "\x00", `\x00`)
	for line := range strings.Lines(text) {
		s.log(level, strings.TrimSuffix(line, "\n"))
	}
}

// Context is cancelled when the plugin starts to unload.
func (s *Scope) Context() context.Context { return s.ctx }

// Go runs work in a goroutine, unless the plugin is unloading. Unloading cancels ctx
// and waits for work to return. A panic in it is logged, whereas one under a plain
// go statement ends the host's process.
func (s *Scope) Go(work func(ctx context.Context)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ctx.Err() == nil {
		s.running.Go(func() { s.catchPanic(func() { work(s.ctx) }) })
	}
}

// OnUnload adds a function to run when the plugin unloads or its start fails. They run
// last first, once the goroutines have returned and while the host still answers.
func (s *Scope) OnUnload(cleanup func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.cleanups = append(s.cleanups, cleanup)
}

// catchPanic runs f, and logs its panic.
func (s *Scope) catchPanic(f func()) {
	Owner{s}.Try(func() error {
		f()
		return nil
	})
}

// Try returns the error of f, or logs its panic and returns that.
func (o Owner) Try(f func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			if o.link != nil {
				o.link.Caught(value)
			}
			o.Recovered(value, debug.Stack())
			err = fmt.Errorf("panic: %v", value)
		}
	}()
	return f()
}

// Start runs a plugin's start. If that fails, it logs why and closes the scope,
// for the host will not call unload.
func (o Owner) Start(start func() error) error {
	err := o.Try(start)
	if err != nil {
		o.Errorf("cannot start: %v", err)
		o.Close()
	}
	return err
}

// Recovered logs a panic and where it happened. The deferred function that recovered
// it must be the caller.
func (o Owner) Recovered(value any, stack []byte) {
	o.Errorf("%s", cabi.DescribePanic(value))
	if o.onPanic != nil {
		defer func() { recover() }() // there is nobody left to tell
		o.onPanic(value, stack)
	}
}

// Close cancels the context, waits for the goroutines and runs the clean-up.
func (o Owner) Close() {
	o.mu.Lock()
	o.cancel()
	o.mu.Unlock()
	o.running.Wait()
	for cleanup := o.pop(); cleanup != nil; cleanup = o.pop() {
		o.catchPanic(*cleanup)
	}
}

func (s *Scope) pop() *func() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.cleanups) == 0 {
		return nil
	}
	last := s.cleanups[len(s.cleanups)-1]
	s.cleanups = s.cleanups[:len(s.cleanups)-1]
	return &last
}
