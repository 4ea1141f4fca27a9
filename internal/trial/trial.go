// Package trial runs one plugin on one version of its host, in a child process, and notes what
// happened. It passes no judgement.
//
// The parent calls [Run] and the child [Serve]. The child appends each event to a
// journal as it happens, so the journal outlives any way in which the child ends.
package trial

import (
	"bytes"
	"encoding/json"
	"os"
	"sync"
	"time"

	"abikit/core"
	"abikit/sdk/go/cabi"
)

// Request describes a trial.
type Request struct {
	Spec    string       // the file of the project's spec, if there is one
	Family  string       // the name of its API
	Name    string       // of the plugin
	Version cabi.Version // for the host to present

	Plugins  string   // the folder that holds it
	Only     []string // the libraries and folders there that are to run, its own among them
	Requires []string // the plugins among those that it cannot do without
	Work     string   // a folder for this trial alone: see ConfigDir and DataDir

	Capabilities []string
	Answers      []string      // that the stand-in host is given before the plugin loads
	Scenario     *Scenario     // nil for the default exercise
	Patience     time.Duration // of /await; zero for its default
	ThreadTime   time.Duration // the real time that a plugin with threads gets after each exercise
	CountThreads bool          // look for threads that outlive the plugin
}

// Scenario is a script for the simulated game.
type Scenario struct {
	Name string
	Text []byte
}

// Mentions reports whether a word is anywhere in the script.
func (s *Scenario) Mentions(word string) bool { return bytes.Contains(s.Text, []byte(word)) }

// The places inside [Request.Work].
const (
	ConfigDir   = "config"
	DataDir     = "data"
	journalFile = "journal"
)

// Kind says what an [Event] is about. The runtime's kinds keep their meaning, with the
// runtime's text as the subject.
type Kind = core.Kind

// The kinds that a trial adds, each with its subject.
const (
	Step            Kind = "step"            // what the trial does next
	Described       Kind = "described"       // the plugin's own version; Version is the API that it asks for
	Called          Kind = "called"          // a member, added in Version
	Gated           Kind = "gated"           // the host is older than the plugin asks for
	ProviderFailed  Kind = "provider-failed" // a plugin that it requires, and what became of that
	Beside          Kind = "beside"          // the text of another plugin's crash or error; Detail is the one on trial
	ReloadFailed    Kind = "reload-failed"   // the reason
	Retained        Kind = "retained"        // why the host does not reload it
	ThreadsLeft     Kind = "threads-left"    // how many
	TimerLeft       Kind = "timer-left"      // the function that set it
	NewerField      Kind = "newer-field"     // a field that it used, added in Version
	Unmet           Kind = "unmet"           // an expectation of the scenario
	BadScenario     Kind = "bad-scenario"    // the line that is wrong
	SelfCheckFailed Kind = "self-check"      // a command or self-test, and its answer
	Unexercised     Kind = "unexercised"     // a command, and the capability that it needs
	LeftToScript    Kind = "left-to-script"  // a function, and why the stand-in host does not call it unasked
	Broken          Kind = "broken"          // why the trial itself failed
	Done            Kind = "done"
)

// The ways of ending the process that a trial tells apart from [core.Fatal].
const (
	Exited         Kind = "exited"
	Terminated     Kind = "terminated"      // std::terminate, with no exception
	ThreadOutlived Kind = "thread-outlived" // one ran its code after the unload
)

// Event is one thing that happened.
type Event struct {
	Kind    Kind
	Subject string       `json:",omitzero"`
	Detail  string       `json:",omitzero"`
	Plugin  string       `json:",omitzero"` // that the runtime's event is about
	Version cabi.Version `json:",omitzero"`
	Cause   core.Cause   `json:",omitzero"`
	Beside  Kind         `json:",omitzero"` // what happened, if Kind is Beside
	Member  string       `json:",omitzero"` // of a bad call

	Missing    cabi.Slot `json:",omitzero"` // the newer member that a fault was a read of
	AtTableEnd bool      `json:",omitzero"` // it is the first that the table lacks
}

// mostOfAKind bounds what a plugin can make the journal hold. It is above the number of
// members, and of the registrations that a host allows a plugin.
const mostOfAKind = 5000

// journal writes events from any thread, leaving out repeats.
type journal struct {
	mu     sync.Mutex
	file   *os.File
	seen   map[Event]bool
	counts map[Kind]int
}

// Add writes an event.
func (j *journal) Add(e Event) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if e.Kind != Step {
		if j.seen[e] || j.counts[e.Kind] == mostOfAKind {
			return
		}
		j.seen[e] = true
		j.counts[e.Kind]++
	}
	json.NewEncoder(j.file).Encode(e) // A journal that cannot be written lacks its Done.
}

// Note writes an event that has only a subject.
func (j *journal) Note(kind Kind, subject string) { j.Add(Event{Kind: kind, Subject: subject}) }

// Has reports whether an event of that kind has been written.
func (j *journal) Has(kind Kind) bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.counts[kind] > 0
}
