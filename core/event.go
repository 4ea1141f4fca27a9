package core

import (
	"errors"
	"sync"

	"abikit/core/native"
	"abikit/sdk/go/cabi"
)

// Event is something that happened to a plugin. Each host's options have an OnEvent
// that hears of them, on the thread where they happen and so perhaps two at once.
// It must not load or unload a plugin.
type Event struct {
	Kind   Kind
	Plugin string // its name, if it is known
	Text   string // what happened, for people; the wording may change

	Where  string // the callback, entry point or table member concerned
	Caller string // the plugin whose callback Where is, if it called into this one
	Cause  Cause  // for Refused and BadCall
	Err    error  // for Refused and Restored

	Fault   *native.Fault // for Crashed, CrashedAgain, Hung, Fatal and HostBug
	Alarm   *native.Alarm // for Hung and Fatal
	Missing cabi.Slot     // the member that Fault was a read of, past the end of a fenced table
}

// Kind says what an [Event] is about.
type Kind string

// The life of a load. It ends in just one of Refused, Unloaded and Crashed.
const (
	Loaded   Kind = "loaded"
	Refused  Kind = "refused" // it did not load
	Unloaded Kind = "unloaded"
	Crashed  Kind = "crashed"  // it faulted and is stopped; its code stays mapped
	Restored Kind = "restored" // a new build was refused or crashed, and the previous one runs
)

// What a plugin offers, and whether that is used. Only a host that is traced tells of these.
// Where names the registration.
const (
	Registered Kind = "registered"
	Reached    Kind = "reached" // it was called or handed out
	Sought     Kind = "sought"  // the plugin looked for another's, in vain
)

// Trouble. The kinds marked "once" are not repeated for the same load and Where.
const (
	CrashedAgain    Kind = "crashed-again"    // a fault in a load that had ended; once
	LeftMapped      Kind = "left-mapped"      // its library stayed mapped after it was closed
	LeftHandler     Kind = "left-handler"     // it left a signal handler installed, which the host removed
	BadCall         Kind = "bad-call"         // a check of the spec refused a call; once
	BadRegistration Kind = "bad-registration" // it asked for a malformed, reserved or taken name
	OverLimit       Kind = "over-limit"       // it asked the host to keep too much; once
	Caught          Kind = "caught"           // its wrapper caught an exception or a panic: see CaughtExport
	ScriptError     Kind = "script-error"     // a script raised an error and did not catch it
	ScriptDisabled  Kind = "script-disabled"  // a script will not be run again
	Hung            Kind = "hung"             // a call into it is taking very long
	Fatal           Kind = "fatal"            // a fault is about to end the process
	HostBug         Kind = "host-bug"         // the host's own code panicked under a plugin's call
)

// Cause says why a load or a call was refused.
type Cause string

// Why a load is refused.
const (
	BadFile        Cause = "bad-file" // it is not there, or is no library for this platform
	MissingExport  Cause = "missing-export"
	MissingSymbol  Cause = "missing-symbol"  // it uses one that nothing defines
	MissingLibrary Cause = "missing-library" // one that it links was not found
	WrongVersion   Cause = "wrong-version"   // the version gate turned it away
	Declined       Cause = "declined"        // an entry point failed, or its result was malformed
	ProviderFailed Cause = "provider-failed" // a plugin that it requires does not run
	HostRule       Cause = "host-rule"       // such as one about its name or manifest
)

// Why a call is refused.
const (
	DeadHandle  Cause = "dead-handle" // NULL, foreign, or that of a load which has ended
	DeadObject  Cause = "dead-object" // NULL, foreign, or destroyed
	WrongThread Cause = "wrong-thread"
	BadArgument Cause = "bad-argument" // NULL, short or oversized
)

// causeOf returns what the type of err says of a refusal, or otherwise.
func causeOf(err error, otherwise Cause) Cause {
	_, gated := errors.AsType[*cabi.VersionError](err)
	_, noExport := errors.AsType[*native.MissingExportError](err)
	link, unlinked := errors.AsType[*native.LinkError](err)
	switch {
	case gated:
		return WrongVersion
	case noExport:
		return MissingExport
	case unlinked && link.MissingSymbol():
		return MissingSymbol
	case unlinked && link.MissingLibrary():
		return MissingLibrary
	}
	return otherwise
}

// Report adds an event of the host's own to the stream.
func (r *Runtime) Report(e Event) {
	if firstTime(&r.reported, e) {
		r.config.OnEvent(e)
	}
}

// Report adds an event about p to the stream.
func (p *Plugin) Report(e Event) {
	e.Plugin = p.build.Name
	if firstTime(&p.reported, e) {
		p.runtime.config.OnEvent(e)
	}
}

// Trace reports one of the kinds [Registered], [Reached] and [Sought], if the host is traced.
func (p *Plugin) Trace(kind Kind, registration string) {
	if p.runtime.config.Traced {
		p.Report(Event{Kind: kind, Where: registration, Text: string(kind) + " " + registration})
	}
}

// firstTime leaves out the repeats that a plugin's loop would flood a log with.
func firstTime(reported *sync.Map, e Event) bool {
	if e.Kind != CrashedAgain && e.Kind != BadCall && e.Kind != OverLimit {
		return true
	}
	_, repeated := reported.LoadOrStore([...]string{string(e.Kind), string(e.Cause), e.Where}, true)
	return !repeated
}
