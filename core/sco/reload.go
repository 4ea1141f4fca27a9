package sco

import (
	"errors"
	"fmt"
	"strings"

	"abikit/core"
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

// Reload replaces the code of a loaded plugin and of all that depend on it. If one's
// new build fails to load, its previous build is loaded again, and the error says so.
// Reload does not read plugin.ini again. It belongs on the game thread, and may be
// called from a callback of a plugin outside that group.
func (h *Host) Reload(id string) error { return h.reload(id, true) }

func (h *Host) reload(id string, fallBack bool) (err error) {
	if err := h.checkThread(); err != nil {
		return err
	}
	defer func() {
		if err != nil {
			h.log.Printf("[plugin] reload %s: %v", id, err)
		}
	}()
	group, err := h.reloadGroup(id)
	if err != nil {
		return err
	}
	plugins := currentLoads(group)
	if err := h.beginChange(plugins); err != nil {
		return err
	}
	defer h.endChange(plugins)

	var previous builds
	next := builds{}
	defer next.discard()
	for _, r := range group {
		next[r.ID] = h.build(r)
		if err := next[r.ID].Stage(); err != nil {
			return fmt.Errorf("cannot copy the entry of '%s': %w", r.ID, err)
		}
	}
	if fallBack {
		previous = keep(plugins)
		defer previous.discard()
	}

	// A failed unload keeps its providers up: the plugin may still be using them.
	down := len(group)
	for down > 0 && h.unload(group[down-1]) {
		down--
	}
	fallbacks := map[string]error{}
	for _, r := range group[down:] {
		fallbacks[r.ID] = h.load(r, next[r.ID], previous[r.ID])
		if r.State == catalog.Loaded && fallbacks[r.ID] == nil {
			h.log.Printf("[plugin] reloaded %s", r.ID)
		}
	}
	return failures(group, fallbacks)
}

// builds are by plugin id.
type builds map[string]*core.Build

// keep returns the builds that plugins are running, to fall back on.
func keep(plugins []*Plugin) builds {
	kept := builds{}
	for _, p := range plugins {
		kept[p.id] = p.life.Keep()
	}
	return kept
}

// discard drops those that were not loaded.
func (all builds) discard() {
	for _, b := range all {
		b.Discard()
	}
}

// reloadGroup returns the plugin and its loaded dependents in load order, if
// all of them can be reloaded now.
func (h *Host) reloadGroup(id string) ([]*listing, error) {
	target := h.byID[id]
	switch {
	case target == nil:
		return nil, fmt.Errorf("'%s': %w", id, ErrUnknownPlugin)
	case !target.hasOwnCode() && target.Manifest != nil:
		return nil, fmt.Errorf("'%s' is a %s plugin: %w", id, target.Kind(), ErrNotReloadable)
	case h.changing:
		return nil, errors.New("another reload is running, or the host is starting or stopping")
	}
	h.runtime.Settle()
	switch {
	case target.retained:
		return nil, target.restartRequired()
	case target.State != catalog.Loaded:
		return nil, fmt.Errorf("'%s' is not loaded: it is %s", id, target.Verdict())
	}
	group := h.listingsOf(catalog.Cascade(entriesOf(h.listings),
		func(e *catalog.Entry) bool { return e == target.Entry },
		func(e *catalog.Entry) bool { return e.State == catalog.Loaded }))
	for _, r := range group {
		switch why := h.unmet(r.After); {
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

func (r *listing) hasOwnCode() bool { return r.Kind() == manifest.Native || r.Kind() == manifest.Lua }

func (r *listing) restartRequired() error {
	return fmt.Errorf("'%s' is %s with its service table handed out; %w", r.ID, r.State, ErrRestartRequired)
}

func currentLoads(listings []*listing) []*Plugin {
	var plugins []*Plugin
	for _, r := range listings {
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

// failures names the listings that should be running and are not, and those that
// fell back on their previous builds.
func failures(listings []*listing, fallbacks map[string]error) error {
	var all []string
	for _, r := range listings {
		if r.State.Failed() {
			all = append(all, fmt.Sprintf("'%s' %s", r.ID, r.Verdict()))
		} else if err := fallbacks[r.ID]; err != nil {
			all = append(all, fmt.Sprintf("'%s': %v", r.ID, err))
		}
	}
	if all == nil {
		return nil
	}
	return errors.New(strings.Join(all, "; "))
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
		switch err := h.reload(id, false); { // the ABI promises no rollback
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
