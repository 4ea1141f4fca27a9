package sco

import (
	"fmt"
	"strings"

	"abikit/core"
	"abikit/core/bind"
	"abikit/core/sco/capture"
	"abikit/core/sco/manifest"
	"abikit/core/sco/scohost"
	"abikit/internal/textlog"
	"abikit/sdk/go/cabi"
	"abikit/sdk/go/scoapi"
)

// How much of a plugin's text is kept, in bytes, with its prefix.
const (
	maxLogLine    = 511
	maxStatusLine = 255
)

// api implements sco_api. It keeps those methods out of Host's own.
type api struct{ *Host }

func (h *Host) buildTable() (err error) {
	h.runtime, err = scohost.NewHost(bind.Config[Plugin]{
		Version: h.opts.API,
		OnEvent: h.report,
		Policy:  core.Policy{Frames: true, SpareCallers: true},
		Options: h.opts.Bind,
	})
	if err != nil {
		return err
	}
	h.link = h.runtime.Link.CutAtNUL() // a stray NUL must not cost a plugin its event or reply
	h.table, err = scohost.NewAPITable[Plugin](h.runtime, api{h})
	return err
}

// Binding returns what the host's tables share, which an [Extension] needs to
// build a table of its own with package scohost.
func (h *Host) Binding() *bind.Host[Plugin] { return h.runtime }

func (a api) HostVersion() string { return a.opts.Product }

func (a api) Log(self *Plugin, level scoapi.LogLevel, message string) {
	tag, severity, tone := "", capture.Info, textlog.Plain
	switch level {
	case scoapi.LogWarn:
		tag, severity, tone = "warning: ", capture.Warning, textlog.Warning
	case scoapi.LogError:
		tag, severity, tone = "error: ", capture.Error, textlog.Error
	}
	a.log.As(tone).Print("[", self.id, "] ", tag, oneLine(message, maxLogLine-len("[] ")-len(self.id)-len(tag)))
	if a.opts.Capture != nil {
		a.opts.Capture.Text(self.id, severity, message)
	}
}

func (a api) Status(self *Plugin, message string) {
	line := oneLine(self.id+": "+message, maxStatusLine)
	a.statusLine.Store(new(textlog.Escape(line)))
	a.log.Print("[status] ", line)
}

// oneLine cuts text to limit, and turns its line breaks into spaces.
func oneLine(text string, limit int) string {
	return strings.ReplaceAll(strings.ReplaceAll(textlog.Clip(text, limit), "\r", " "), "\n", " ")
}

// mayRegister reports whether name is a dotted name below the plugin's id.
func (p *Plugin) mayRegister(name string) bool {
	return manifest.ValidName(name) && name != p.id && manifest.Owner(name) == p.id
}

// validCapability checks the capability that a command or raw handler names.
func validCapability(name cabi.NullString) bool {
	return !name.Valid || name.String != "" && len(name.String) <= manifest.MaxDottedName
}

// Why a registration gets SCO_BAD_ARG.
var (
	errMalformed = fmt.Errorf("%w: it is malformed, or its name is not below the plugin's id", scoapi.BadArg)
	errTaken     = fmt.Errorf("%w: it is registered already", scoapi.BadArg)
)

// reportRefusal is deferred by a member that registers something, so that it runs with no lock held.
func (p *Plugin) reportRefusal(member, name string, err *error) {
	var kind core.Kind
	switch *err {
	case errMalformed, errTaken:
		kind = core.BadRegistration
	case scoapi.TooMany:
		kind = core.OverLimit
	default:
		return
	}
	p.Report(core.Event{Kind: kind, Where: member, Text: fmt.Sprintf("%s of %s answered %v", member, manifest.Quote(name), *err)})
}

// trace tells a traced host's listener of a registration, such as the "command" called name.
func (h *Host) trace(p *Plugin, kind core.Kind, what, name string) {
	if h.opts.Bind.Traced && p != nil {
		p.life.Trace(kind, what+" "+name)
	}
}

// admit decides on a registration whose name may be taken, in a registry that
// may be full. If it passes, undo runs under h.mu when it is withdrawn or self
// ends. The caller holds h.mu until it has made its entry.
func (h *Host) admit(self *Plugin, taken, full bool, undo func()) (core.Registration, error) {
	switch {
	case h.closed.Load():
		return 0, scoapi.Unavailable
	case taken:
		return 0, errTaken
	case full:
		return 0, scoapi.TooMany
	}
	held := self.life.Own(func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		undo()
	})
	if held == 0 {
		return 0, scoapi.BadArg
	}
	return held, nil
}
