package ru

import (
	"errors"
	"fmt"

	"abikit/core"
	"abikit/internal/textlog"
)

// report logs an event of the runtime, and passes it on.
func (h *Host) report(e core.Event) {
	const once = " (repeats are not logged)"
	if e.Kind == core.Crashed || e.Kind == core.HostBug || e.Kind == core.Refused && !errors.Is(e.Err, errNeedsUnmet) {
		h.failures.Add(1)
	}
	if e.Missing.Name != "" {
		e.Text += " without RU_API_HAS"
	}
	switch tag := "plugin[" + e.Plugin + "]: "; e.Kind {
	case core.Crashed, core.CrashedAgain, core.Fatal:
		h.logFault(textlog.Error, tag, "error: ", e)
	case core.Hung:
		h.logFault(textlog.Warning, tag, "warn: ", e)
	case core.HostBug:
		h.logFault(textlog.Error, "plugin: ", "error: ", e)
	case core.LeftMapped, core.LeftHandler, core.BadRegistration:
		h.warn(e.Plugin, e.Text)
	case core.OverLimit:
		h.warn(e.Plugin, e.Text+once)
	case core.BadCall:
		if e.Cause == core.WrongThread {
			if h.closed.Load() { // there is no right thread any more
				return
			}
			h.warn(e.Plugin, e.Text+"; use post_to_game_thread"+once)
		}
	}
	if h.options.OnEvent != nil {
		h.options.OnEvent(e)
	}
}

func (h *Host) logFault(tone textlog.Tone, tag, level string, e core.Event) {
	h.log.As(tone).Print(tag, level, e.Text)
	h.log.PrintLines(tag+"  ", e.Fault.Stack)
}

func (h *Host) warn(plugin, text string) {
	h.log.As(textlog.Warning).Print("plugin[", plugin, "]: warn: ", text)
}

// refuse tells p's author why it did not get a registration.
func (p *Plugin) refuse(r Registration, problem string) {
	p.life.Report(core.Event{Kind: core.BadRegistration, Where: r.Kind.String(), Text: fmt.Sprintf("%s %q was refused: %s", r.Kind, r.Name, problem)})
}
