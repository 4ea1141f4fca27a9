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
	"abikit/core/bind"
	"abikit/core/native"
	"abikit/core/sim"
	"abikit/sdk/go/cabi"
)

const (
	// idleFrames outlasts the 3 seconds after which a cvar query gives up.
	idleFrames = 4 * sim.FrameRate
	// threadGrace is how long a thread that has been joined may take to leave the count.
	threadGrace = 500 * time.Millisecond
)

// session is the child's side of a trial.
type session struct {
	Request
	journal
	server *sim.Server

	baseline     int         // the foreign threads from before any plugin
	shuttingDown atomic.Bool // the game is gone, and with it the game thread
}

// system is what differs between the families.
type system interface {
	configure(*sim.Options)
	// running records where the plugin stands, and reports whether it is loaded.
	running() bool
	// exercise uses all that the plugin has registered.
	exercise()
	reload()
	unload()
}

// Serve carries out the request that [Run] writes to input. The process is fit for
// nothing but exiting afterwards.
func Serve(input io.Reader) (err error) {
	s := &session{journal: journal{seen: map[Event]bool{}, counts: map[Kind]int{}}}
	if err := json.NewDecoder(input).Decode(&s.Request); err != nil {
		return fmt.Errorf("reading the request: %w", err)
	}
	if s.file, err = os.Create(filepath.Join(s.Work, journalFile)); err != nil {
		return err
	}
	defer native.ShareStdout()()
	var host system = readyUp{s}
	if s.Family == Sco {
		host = &scoSystem{session: s}
	}
	if err := s.run(host); err != nil {
		s.note(Broken, err.Error())
	}
	s.note(Done, "")
	return nil
}

func (s *session) run(host system) (err error) {
	options := sim.Options{
		DataDir:   filepath.Join(s.Work, DataDir),
		Output:    os.Stdout,
		Patience:  s.patience,
		OnFailure: func(message string) { s.note(Unmet, message) },
	}
	host.configure(&options)
	if s.baseline, err = native.ForeignThreads(); err != nil && s.CountThreads {
		return fmt.Errorf("cannot count threads: %w", err)
	}
	s.note(Step, "loading")
	if s.server, err = sim.Start(options); err != nil {
		return err
	}
	if host.running() {
		s.play(host)
	}
	s.note(Step, "shutting down")
	s.shuttingDown.Store(true)
	err = s.server.Close()
	s.checkThreads()
	return err
}

// play takes a loaded plugin through its life, as far as it gets.
func (s *session) play(host system) {
	if s.Scenario == nil {
		host.exercise()
	} else if err := s.server.RunScript(s.Scenario.Name, &playback{session: s, left: s.Scenario.Text}); err != nil {
		s.note(BadScenario, err.Error())
	}
	if s.idle(); s.has(Crashed) {
		return
	}
	s.note(Step, "reloading")
	if host.reload(); s.has(Crashed) || s.has(ReloadFailed) {
		return
	}
	if s.Scenario == nil {
		host.exercise()
	}
	if s.idle(); !s.has(Crashed) {
		s.note(Step, "unloading")
		host.unload()
	}
}

// patience is short once the scenario has gone astray, so that the failures that
// follow do not add up to the time limit.
func (s *session) patience() time.Duration {
	if s.has(Unmet) {
		return s.ThreadTime
	}
	return s.Patience
}

// playback hands out the scenario a line at a time, and so knows which is being played.
type playback struct {
	*session
	left  []byte
	ended int // lines
}

func (p *playback) Read(into []byte) (int, error) {
	if len(p.left) == 0 || p.has(Crashed) {
		return 0, io.EOF
	}
	p.note(Step, fmt.Sprintf("playing %s:%d", p.Scenario.Name, p.ended+1))
	n := copy(into, p.left)
	if end := bytes.IndexByte(into[:n], '\n'); end >= 0 {
		n = end + 1
		p.ended++
	}
	p.left = p.left[n:]
	return n, nil
}

// do runs a line of the default exercise. The plugin may have made it impossible,
// as by kicking the player, which is no failure.
func (s *session) do(lines ...string) {
	for _, line := range lines {
		if !s.has(Crashed) {
			s.note(Step, "handling "+strconv.Quote(line))
			s.server.Step(line)
		}
	}
}

// idle lets simulated time pass, and real time too if the plugin has threads to use it.
func (s *session) idle() {
	s.note(Step, "running frames")
	for range idleFrames {
		s.server.Frame()
	}
	if s.ownThreads() > 0 {
		for deadline := time.Now().Add(s.ThreadTime); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
			s.server.Frame()
		}
	}
}

func (s *session) ownThreads() int {
	count, _ := native.ForeignThreads() // It worked for the baseline, or does not matter.
	return count - s.baseline
}

// checkThreads belongs where no plugin is loaded.
func (s *session) checkThreads() {
	if !s.CountThreads || s.has(Crashed) || s.has(ThreadsLeft) {
		return
	}
	deadline := time.Now().Add(threadGrace)
	for left := s.ownThreads(); left > 0; left = s.ownThreads() {
		if time.Now().After(deadline) {
			s.note(ThreadsLeft, strconv.Itoa(left))
			return
		}
		time.Sleep(time.Millisecond)
	}
}

// checks puts a guard page behind the table, and records its use.
func (s *session) checks() bind.Options {
	return bind.Options{
		Fenced:  true,
		OnFence: func(f bind.Fence) { s.add(Event{Kind: Fenced, Fence: &f}) },
		OnCall: func(member cabi.Slot, _ cabi.Word) {
			s.add(Event{Kind: Called, Subject: member.Name, Version: member.Since})
		},
	}
}

// heard records the runtime's events about the plugin.
func (s *session) heard(e core.Event) {
	switch {
	case e.Kind == core.BadCall && e.Cause != core.WrongThread:
		s.add(Event{Kind: BadCall, Subject: e.Where, Detail: badCalls[e.Cause]})
	case e.Kind == core.BadCall && !s.shuttingDown.Load():
		s.note(OffThread, e.Where)
	case e.Plugin != s.Name:
	case e.Kind == core.Crashed:
		s.note(Crashed, e.Text)
	case e.Kind == core.LeftMapped:
		s.note(StillMapped, e.Text)
	case e.Kind == core.BadRegistration:
		s.note(BadRegistration, e.Text)
	}
}

var badCalls = map[core.Cause]string{
	core.DeadHandle:  "a handle that is NULL, foreign or of an unloaded plugin",
	core.BadArgument: "a NULL, short or oversized argument",
}
