package sco

import (
	"errors"
	"fmt"
	"strings"

	"abikit/core"
	"abikit/internal/catalog"
	"abikit/internal/textlog"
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
			h.log.As(textlog.Error).Printf("[plugin] reload %s: %v", id, err)
		}
	}()
	group, err := h.reloadGroup(id)
	if err != nil {
		return err
	}
	c, err := h.beginChange(group, fallBack)
	if err != nil {
		return err
	}
	defer c.end()
	next := make([]*core.Build, len(group))
	for i, l := range group {
		next[i] = h.build(l)
		defer next[i].Discard()
		if err := next[i].Stage(); err != nil {
			return fmt.Errorf("cannot copy the entry of '%s': %w", l.ID, err)
		}
	}

	// A failed unload keeps its providers up: the plugin may still be using them.
	down := len(group)
	for down > 0 && h.unload(group[down-1]) {
		down--
	}
	for i, l := range group {
		if i < down {
			c.failures = append(c.failures, l.failure())
		} else {
			c.load(l, next[i])
		}
	}
	return c.failures.err()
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
	case target.State != Loaded:
		return nil, fmt.Errorf("'%s' is not loaded: it is %s", id, target.Verdict())
	}
	group := catalog.Cascade(h.listings, func(l *listing) bool { return l == target }, isLoaded)
	for _, l := range group {
		switch why := h.unmet(l.After); {
		case !l.hasOwnCode():
			return nil, fmt.Errorf("the dependent '%s' is a %s plugin, which cannot be reloaded", l.ID, l.Kind())
		case h.onStack(l.current):
			return nil, fmt.Errorf("'%s' is busy: one of its callbacks is running", l.ID)
		case why.Text != "":
			return nil, fmt.Errorf("'%s' %s", l.ID, why.Text)
		}
	}
	return group, nil
}

func isLoaded(l *listing) bool { return l.State == Loaded }

// change is the replacement of some plugins, while it is under way.
type change struct {
	*Host
	previous map[string]*core.Build // has a key for each that was running, whose value is nil if there is no falling back
	failures failures
}

// beginChange claims the running ones among outgoing, all of them or none. Either a query
// for a service came first and it fails, or no table of theirs can get out any more.
func (h *Host) beginChange(outgoing []*listing, fallBack bool) (*change, error) {
	c := &change{Host: h, previous: map[string]*core.Build{}}
	if err := h.claim(outgoing); err != nil {
		return nil, err
	}
	for _, p := range h.leaving {
		c.previous[p.id] = nil
		if fallBack {
			c.previous[p.id] = p.life.Keep()
		}
	}
	return c, nil
}

func (h *Host) claim(outgoing []*listing) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	var leaving []*Plugin
	for _, l := range outgoing {
		switch {
		case l.retained:
			return l.restartRequired()
		case l.State != Loaded || !l.hasOwnCode():
		case l.current.handedOut.Load():
			return fmt.Errorf("'%s' provides a service in use; %w", l.ID, ErrRestartRequired)
		default:
			leaving = append(leaving, l.current)
		}
	}
	h.leaving, h.changing = leaving, true
	return nil
}

func (c *change) load(l *listing, b *core.Build) {
	previous, ran := c.previous[l.ID]
	switch err := c.Host.load(l, b, previous); {
	case err != nil:
		c.failures = append(c.failures, err)
	case ran && l.State == Loaded:
		c.log.As(textlog.Routine).Printf("[plugin] reloaded %s", l.ID)
	default:
		c.log.Printf("[plugin] %v", l.Entry)
	}
}

func (c *change) end() {
	for _, unused := range c.previous {
		unused.Discard()
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.leaving, c.changing = nil, false
}

// failures are why plugins do not run their new builds. Some may be nil.
type failures []error

// err joins them in one line, as a command's reply must be.
func (all failures) err() error {
	if err := errors.Join(all...); err != nil {
		return errors.New(strings.ReplaceAll(err.Error(), "\n", "; "))
	}
	return nil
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
