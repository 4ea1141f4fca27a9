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
	noted := Event{Kind: e.Kind, Subject: e.Text, Cause: e.Cause, Missing: e.Missing}
	noted.AtTableEnd = e.Missing.Name != "" && int(e.Fault.Address)%os.Getpagesize() == 0
	switch {
	case e.Kind == core.BadCall:
		if e.Cause == core.WrongThread && s.shuttingDown.Load() {
			return
		}
		noted.Member = e.Where
	case e.Kind == core.Fatal:
		noted.Kind = fatalKind(e.Alarm)
	case e.Plugin != s.Name:
		if e.Kind != core.Refused && e.Kind != core.Crashed {
			return
		}
		noted = Event{Kind: ProviderFailed, Subject: e.Plugin, Detail: string(e.Kind) + ": " + e.Text}
	case e.Kind == core.Loaded, e.Kind == core.Unloaded:
		s.loaded.Store(e.Kind == core.Loaded)
	case e.Kind == core.Refused:
		s.refused(e)
		return
	}
	s.Add(noted)
}

func (s *Session) refused(e core.Event) {
	switch {
	case s.Has(core.Crashed):
	case e.Cause == core.WrongVersion:
		s.Note(Gated, e.Text)
	case s.Has(ProviderFailed):
	case s.Has(core.Loaded):
		s.Note(ReloadFailed, e.Text)
	default:
		s.Add(Event{Kind: core.Refused, Subject: e.Text, Cause: e.Cause})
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
	return core.Fatal
}
