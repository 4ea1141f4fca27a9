package trial

import (
	"os"

	"abikit/core"
	"abikit/core/bind"
	"abikit/core/native"
	"abikit/sdk/go/cabi"
)

// Checks puts a page that faults behind each table, and notes which members are called.
func (s *Session) Checks() bind.Options {
	return bind.Options{
		Fenced: true,
		OnCall: func(member cabi.Slot, _ cabi.Word) {
			s.Add(Event{Kind: Called, Subject: member.Name, Version: member.Since})
		},
	}
}

// Heard takes an event of the runtime, on any thread.
func (s *Session) Heard(e core.Event) {
	switch {
	case e.Kind == core.BadCall && e.Cause != core.WrongThread:
		s.Add(Event{Kind: BadCall, Subject: e.Where, Cause: e.Cause})
	case e.Kind == core.BadCall && !s.shuttingDown.Load():
		s.Note(OffThread, e.Where)
	case e.Kind == core.Fatal:
		s.Add(faultEvent(fatalKind(e.Alarm), e))
	case e.Plugin == s.Name:
		s.heardOfPlugin(e)
	case e.Kind == core.Refused, e.Kind == core.Crashed:
		s.Add(Event{Kind: ProviderFailed, Subject: e.Plugin, Detail: string(e.Kind) + ": " + e.Text})
	}
}

func (s *Session) heardOfPlugin(e core.Event) {
	switch e.Kind {
	case core.Loaded:
		s.loaded.Store(true)
		s.Note(Loaded, "")
	case core.Unloaded:
		s.loaded.Store(false)
	case core.Refused:
		s.refused(e)
	case core.Crashed:
		s.Add(faultEvent(Crashed, e))
	case core.Hung:
		s.Add(faultEvent(Hung, e))
	case core.LeftMapped:
		s.Note(StillMapped, e.Text)
	case core.BadRegistration:
		s.Note(BadRegistration, e.Text)
	case core.ScriptError, core.ScriptDisabled:
		s.Note(ScriptError, e.Text)
	}
}

func (s *Session) refused(e core.Event) {
	switch {
	case s.Has(Crashed):
	case e.Cause == core.WrongVersion:
		s.Note(Gated, e.Text)
	case s.Has(ProviderFailed):
	case s.Has(Loaded):
		s.Note(ReloadFailed, e.Text)
	default:
		s.Add(Event{Kind: Refused, Subject: e.Text, Cause: e.Cause})
	}
}

func fatalKind(a *native.Alarm) Kind {
	switch {
	case a.Fatal == native.UsedAfterUnload:
		return ThreadOutlived
	case a.Fault.Kind == native.Terminate:
		return Terminated
	case a.Fault.Kind == native.Exit:
		return Exited
	}
	return Fatal
}

func faultEvent(kind Kind, e core.Event) Event {
	return Event{
		Kind: kind, Subject: e.Text, Detail: e.Fault.Stack, Missing: e.Missing,
		AtTableEnd: e.Missing.Name != "" && int(e.Fault.Address)%os.Getpagesize() == 0,
	}
}
