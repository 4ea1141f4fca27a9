package trial

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"time"

	"abikit/core"
	"abikit/core/native"
	"abikit/core/sim"
)

const (
	// idleFrames outlasts the 3 seconds after which a cvar query gives up.
	idleFrames = 4 * sim.FrameRate
	// threadGrace is how long a thread that has been joined may take to leave the count.
	threadGrace = 500 * time.Millisecond
)

// Session is the child's side of a trial.
type Session struct {
	Request
	journal
	Server *sim.Server

	watched      map[string]Event // by the text that sets each off
	baseline     int              // the foreign threads from before any plugin
	loaded       atomic.Bool
	shuttingDown atomic.Bool // the game is gone, and with it the game thread
}

// Driver is what differs between families of plugins.
type Driver interface {
	// Configure has the game load the plugin, with the session's Checks and Heard.
	Configure(*sim.Options) error
	// Describe notes what the plugin said of itself, where its files do not show that.
	Describe()
	// Exercise uses all that the plugin has registered.
	Exercise()
	Reload()
	Unload()
}

// Serve carries out the request that [Run] writes to input. The process is fit for
// nothing but exiting afterwards.
func Serve(input io.Reader, drive func(*Session) (Driver, error)) (err error) {
	s := &Session{watched: map[string]Event{}, journal: journal{seen: map[Event]bool{}, counts: map[Kind]int{}}}
	if err := json.NewDecoder(input).Decode(&s.Request); err != nil {
		return fmt.Errorf("reading the request: %w", err)
	}
	s.file, err = os.Create(filepath.Join(s.Work, journalFile))
	if err != nil {
		return err
	}
	defer native.ShareStdout()()
	if err := s.run(drive); err != nil {
		s.Note(Broken, err.Error())
	}
	s.Note(Done, "")
	return nil
}

func (s *Session) run(drive func(*Session) (Driver, error)) error {
	host, err := drive(s)
	if err != nil {
		return err
	}
	options := sim.Options{
		Path:      s.Plugins,
		Only:      s.Only,
		DataDir:   filepath.Join(s.Work, DataDir),
		Output:    output{s},
		Patience:  s.patience,
		OnFailure: func(message string) { s.Note(Unmet, message) },
	}
	if err := host.Configure(&options); err != nil {
		return err
	}
	s.baseline, err = native.ForeignThreads()
	if err != nil && s.CountThreads {
		return fmt.Errorf("cannot count threads: %w", err)
	}
	s.Note(Step, "loading")
	s.Server, err = sim.Start(options)
	if err != nil {
		return err
	}
	host.Describe()
	switch {
	case s.Has(core.Crashed), s.Has(core.Refused), s.Has(Gated):
	case s.loaded.Load():
		s.play(host)
	case s.Has(core.Loaded):
		s.Note(core.Refused, "it unloaded itself")
	case !s.Has(ProviderFailed):
		s.Note(core.Refused, "the host did not find it")
	}
	s.Note(Step, "shutting down")
	s.shuttingDown.Store(true)
	err = s.Server.Close()
	s.CheckThreads()
	if s.CountThreads && !s.Has(core.Crashed) { // The host sets timers for a Go library.
		for _, timer := range runningTimers() {
			s.Note(TimerLeft, timer)
		}
	}
	return err
}

// play takes a loaded plugin through its life, as far as it gets.
func (s *Session) play(host Driver) {
	if s.Scenario == nil {
		host.Exercise()
	} else {
		s.playScenario()
	}
	s.idle()
	if s.Has(core.Crashed) {
		return
	}
	s.Note(Step, "reloading")
	host.Reload()
	if s.Has(core.Crashed) || s.Has(ReloadFailed) {
		return
	}
	if s.Scenario == nil {
		host.Exercise()
	}
	s.idle()
	if !s.Has(core.Crashed) {
		s.Note(Step, "unloading")
		host.Unload()
	}
}

func (s *Session) playScenario() {
	if err := s.Server.RunScript(s.Scenario.Name, &playback{Session: s, left: s.Scenario.Text}); err != nil {
		s.Note(BadScenario, err.Error())
	}
}

// patience is short once the scenario has gone astray, so that the failures that
// follow do not add up to the time limit.
func (s *Session) patience() time.Duration {
	if s.Has(Unmet) {
		return s.ThreadTime
	}
	return s.Patience
}

// playback hands out the scenario a line at a time, and so knows which is being played.
type playback struct {
	*Session
	left  []byte
	ended int // lines
}

func (p *playback) Read(into []byte) (int, error) {
	if len(p.left) == 0 || p.Has(core.Crashed) {
		return 0, io.EOF
	}
	p.Note(Step, fmt.Sprintf("playing %s:%d", p.Scenario.Name, p.ended+1))
	n := copy(into, p.left)
	if end := bytes.IndexByte(into[:n], '\n'); end >= 0 {
		n = end + 1
		p.ended++
	}
	p.left = p.left[n:]
	return n, nil
}

// Do runs a line of the default exercise. The plugin may have made it impossible,
// as by kicking the player, which is no failure.
func (s *Session) Do(lines ...string) {
	for _, line := range lines {
		if !s.Has(core.Crashed) {
			s.Note(Step, "handling "+strconv.Quote(line))
			s.Server.Step(line)
		}
	}
}

// idle lets simulated time pass, and real time too if the plugin has threads to use it.
func (s *Session) idle() {
	s.Note(Step, "running frames")
	for range idleFrames {
		s.Server.Frame()
	}
	if s.ownThreads() > 0 {
		for deadline := time.Now().Add(s.ThreadTime); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
			s.Server.Frame()
		}
	}
}

func (s *Session) ownThreads() int {
	count, _ := native.ForeignThreads() // It worked for the baseline, or does not matter.
	return count - s.baseline
}

// CheckThreads belongs where no plugin is loaded.
func (s *Session) CheckThreads() {
	if !s.CountThreads || s.Has(core.Crashed) || s.Has(ThreadsLeft) {
		return
	}
	deadline := time.Now().Add(threadGrace)
	for left := s.ownThreads(); left > 0; left = s.ownThreads() {
		if time.Now().After(deadline) {
			s.Note(ThreadsLeft, strconv.Itoa(left))
			return
		}
		time.Sleep(time.Millisecond)
	}
}
