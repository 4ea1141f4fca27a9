package sim

import (
	"fmt"
	"strings"
	"sync"

	"abikit/core"
	"abikit/internal/textlog"
)

// tally is what a run has come to so far. Plugins' threads add to it too.
type tally struct {
	mu       sync.Mutex
	loaded   bool // some plugin has
	met      int
	failures int
	told     map[string]bool // the plugins whose first uncaught error has been pointed out
}

func (t *tally) update(change func(*tally)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	change(t)
}

// Failures counts what has gone wrong so far: failed expectations, wrong commands in a
// script, refusals, crashes, and exceptions, panics and Lua errors that a plugin let escape.
func (s *Server) Failures() (n int) {
	s.tally.update(func(t *tally) { n = t.failures })
	return n + s.ru.Failures() + s.options.StandIn.Failures()
}

// Met counts the expectations that have held.
func (s *Server) Met() (n int) {
	s.tally.update(func(t *tally) { n = t.met })
	return n
}

// HasLoaded reports whether any plugin has loaded.
func (s *Server) HasLoaded() (loaded bool) {
	s.tally.update(func(t *tally) { loaded = t.loaded })
	return loaded
}

// hearing returns what a host tells its events to. They go on to next, which may be nil.
func (s *Server) hearing(next func(core.Event)) func(core.Event) {
	return func(e core.Event) {
		switch e.Kind {
		case core.Loaded:
			s.tally.update(func(t *tally) { t.loaded = true })
		case core.Caught, core.ScriptError:
			s.escaped(e)
		}
		if next != nil {
			next(e)
		}
	}
}

// escaped fails the run. The log has the details, perhaps for every frame, so one line does.
func (s *Server) escaped(e core.Event) {
	var told bool
	s.tally.update(func(t *tally) {
		t.failures++
		told, t.told[e.Plugin] = t.told[e.Plugin], true
	})
	if cause, _, _ := strings.Cut(e.Text, "\n"); !told {
		s.aside.As(textlog.Error).Printf("FAIL: %s did not handle an error: %s", e.Plugin, cause)
	}
}

// judge counts an expectation. If it failed, the rest says how.
func (s *Server) judge(held bool, format string, args ...any) {
	if held {
		s.tally.update(func(t *tally) { t.met++ })
		return
	}
	s.fail(s.place, fmt.Sprintf(format, args...))
	if lead := s.clock.lead(); lead > mostLead && s.clock.skipped {
		s.aside.Printf("hint: the game's clock is %.0f s ahead of the real one; if the plugin reads a clock itself, start the script with /realtime", lead)
	}
}

func (s *Server) fail(place, message string) {
	s.tally.update(func(t *tally) { t.failures++ })
	s.aside.As(textlog.Error).Print(place, "FAIL: ", message)
	if s.options.OnFailure != nil {
		s.options.OnFailure(place + message)
	}
}
