package sco

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"abikit/core/native"
	"abikit/core/sco/manifest"
	"abikit/internal/catalog"
	"abikit/sdk/go/scoapi"
)

// Errors that [Host.Reload] and [Host.Refresh] wrap. After any of them nothing has changed.
var (
	ErrUnknownPlugin   = errors.New("no such plugin")
	ErrNotReloadable   = errors.New("only native and Lua plugins reload")
	ErrRestartRequired = errors.New("restart the game to reload it")
)

// Reload replaces the code of a loaded plugin and of all that depend on it, as
// the command sco.reload does. It does not read plugin.ini again. It belongs on
// the game thread, and may be called from a callback of a plugin outside that group.
func (h *Host) Reload(id string) error {
	if err := h.checkThread(); err != nil {
		return err
	}
	err := h.reload(id)
	if err != nil {
		h.log.Printf("[plugin] reload %s: %v", id, err)
	}
	return err
}

func (h *Host) reload(id string) error {
	group, err := h.reloadGroup(id)
	if err != nil {
		return err
	}
	plugins := currentLoads(group)
	if err := h.beginChange(plugins); err != nil {
		return err
	}
	defer h.endChange(plugins)

	copies := map[*record]*native.Copy{}
	defer func() {
		for _, unused := range copies {
			unused.Discard()
		}
	}()
	for _, r := range group {
		if !h.runsLibrary(r) {
			continue
		}
		staged, err := native.Stage(r.EntryPath())
		if err != nil {
			return fmt.Errorf("cannot copy the entry of '%s': %w", r.ID, err)
		}
		copies[r] = staged
	}

	// A failed unload keeps its providers up: the plugin may still be using them.
	down := len(group)
	for down > 0 && h.unload(group[down-1]) {
		down--
	}
	for _, r := range group[down:] {
		staged := copies[r]
		delete(copies, r)
		if h.load(r, staged) {
			h.log.Printf("[plugin] reloaded %s", r.ID)
		}
	}
	return notLoaded(group)
}

// reloadGroup returns the plugin and its loaded dependents in load order, if
// all of them can be reloaded now.
func (h *Host) reloadGroup(id string) ([]*record, error) {
	target := h.byID[id]
	switch {
	case target == nil:
		return nil, fmt.Errorf("'%s': %w", id, ErrUnknownPlugin)
	case !target.hasOwnCode() && target.Manifest != nil:
		return nil, fmt.Errorf("'%s' is a %s plugin: %w", id, target.Kind(), ErrNotReloadable)
	case h.changing:
		return nil, errors.New("another reload is running, or the host is starting or stopping")
	}
	h.settleFaults()
	switch {
	case target.retained:
		return nil, target.restartRequired()
	case target.State != catalog.Loaded:
		return nil, fmt.Errorf("'%s' is not loaded: it is %s", id, target.Verdict())
	}
	group := h.recordsOf(catalog.Cascade(entriesOf(h.records),
		func(e *catalog.Entry) bool { return e == target.Entry },
		func(e *catalog.Entry) bool { return e.State == catalog.Loaded }))
	for _, r := range group {
		switch why := h.unmet(r); {
		case !r.hasOwnCode():
			return nil, fmt.Errorf("the dependent '%s' is a %s plugin, which cannot be reloaded", r.ID, r.Kind())
		case h.onStack(r.current):
			return nil, fmt.Errorf("'%s' is busy: one of its callbacks is running", r.ID)
		case why.Text != "":
			return nil, fmt.Errorf("'%s' %s", r.ID, why.Text)
		}
	}
	return group, nil
}

// settleFaults brings the states up to date with faults on other threads.
func (h *Host) settleFaults() {
	for _, p := range slices.Clone(h.running) {
		if p.ending.Load() != nil {
			h.settle(p)
		}
	}
}

func (r *record) hasOwnCode() bool { return r.Kind() == manifest.Native || r.Kind() == manifest.Lua }

func (r *record) restartRequired() error {
	return fmt.Errorf("'%s' is %s with its service table handed out; %w", r.ID, r.State, ErrRestartRequired)
}

func currentLoads(records []*record) []*Plugin {
	var plugins []*Plugin
	for _, r := range records {
		if r.State == catalog.Loaded && r.hasOwnCode() {
			plugins = append(plugins, r.current)
		}
	}
	return plugins
}

// beginChange claims the plugins for unloading, all of them or none.
func (h *Host) beginChange(plugins []*Plugin) error {
	if p := h.reserve(plugins); p != nil {
		return fmt.Errorf("'%s' provides a service in use; %w", p.id, ErrRestartRequired)
	}
	h.changing = true
	return nil
}

func (h *Host) endChange(plugins []*Plugin) {
	h.unreserve(plugins)
	h.changing = false
}

// notLoaded names the records that should be running and are not.
func notLoaded(records []*record) error {
	var failures []string
	for _, r := range records {
		if r.State.Failed() {
			failures = append(failures, fmt.Sprintf("'%s' %s", r.ID, r.Verdict()))
		}
	}
	if failures == nil {
		return nil
	}
	return errors.New(strings.Join(failures, "; "))
}

func (h *Host) addReloadCommand() {
	c := newCommand(nil, scoapi.Command{
		Name:  "sco.reload",
		Title: "Reload a plugin",
		Help:  "Unloads a plugin and those that require it, and loads them again from disk",
		Args:  []scoapi.ArgDef{{Name: "plugin", Type: scoapi.ArgString, Help: "The plugin's id"}},
	})
	c.hostFn = func(args []scoapi.Arg) (scoapi.Result, string) {
		id := args[0].S.String
		switch err := h.Reload(id); {
		case err == nil:
			return scoapi.OK, "reloaded " + id
		case errors.Is(err, ErrUnknownPlugin):
			return scoapi.NotFound, err.Error()
		case errors.Is(err, ErrNotReloadable):
			return scoapi.BadArg, err.Error()
		default:
			return scoapi.Failed, err.Error()
		}
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.addCommand(c)
}
