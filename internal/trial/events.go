package trial

import (
	"bytes"
	"os"
	"slices"

	"abikit/core"
	"abikit/core/bind"
	"abikit/core/native"
	"abikit/internal/textlog"
	"abikit/sdk/go/cabi"
)

// Checks puts a page that faults behind each table, and notes which members are called
// and which registrations are reached.
func (s *Session) Checks() bind.Options {
	return bind.Options{
		Fenced: true,
		Traced: true,
		OnCall: func(member cabi.Slot, caller *core.Plugin) {
			if caller == nil || caller.Name() == s.Name {
				s.Add(Event{Kind: Called, Subject: member.Name, Version: member.Since})
			}
		},
	}
}

// Heard takes an event of the runtime, on any thread.
func (s *Session) Heard(e core.Event) {
	noted := Event{Kind: e.Kind, Subject: e.Text, Plugin: e.Plugin, Cause: e.Cause, Missing: e.Missing}
	noted.AtTableEnd = e.Missing.Name != "" && int(e.Fault.Address)%os.Getpagesize() == 0
	switch {
	case e.Kind == core.Registered, e.Kind == core.Reached, e.Kind == core.Sought:
		noted.Subject = e.Where
	case e.Kind == core.BadCall:
		if e.Plugin != "" && e.Plugin != s.Name && !slices.Contains(s.Requires, e.Plugin) {
			return
		}
		if e.Cause == core.WrongThread && s.shuttingDown.Load() {
			return
		}
		noted.Member = e.Where
	case e.Kind == core.Fatal:
		noted.Kind = fatalKind(e.Alarm)
	case e.Plugin != s.Name:
		if e.Kind == core.Crashed || e.Kind == core.Caught || e.Kind == core.ScriptError {
			s.Add(Event{Kind: Beside, Beside: e.Kind, Plugin: e.Plugin, Subject: e.Text, Detail: s.Name})
		}
		if e.Kind != core.Refused && e.Kind != core.Crashed || !slices.Contains(s.Requires, e.Plugin) {
			return
		}
		noted = Event{Kind: ProviderFailed, Subject: e.Plugin, Detail: string(e.Kind) + ": " + e.Text}
	case e.Kind == core.Loaded, e.Kind == core.Unloaded:
		s.loaded.Store(e.Kind == core.Loaded)
	case e.Kind == core.Caught:
		noted.Member = e.Where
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

// Watch notes e if the plugin ever makes the game print text. Call it from Configure.
func (s *Session) Watch(text string, e Event) { s.watched[text] = e }

// output is the game's. It leaves out what says nothing about the plugin.
type output struct{ *Session }

func (o output) Write(line []byte) (int, error) { return o.WriteTone(textlog.Plain, line) }

func (o output) WriteTone(tone textlog.Tone, line []byte) (int, error) {
	if tone == textlog.Routine {
		return len(line), nil
	}
	for text, e := range o.watched {
		if bytes.Contains(line, []byte(text)) {
			o.Add(e)
		}
	}
	return os.Stdout.Write(line)
}
