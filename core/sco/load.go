package sco

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"abikit/core"
	"abikit/core/native"
	"abikit/core/sco/manifest"
	"abikit/internal/catalog"
	"abikit/internal/textlog"
	"abikit/sdk/go/cabi"
	"abikit/sdk/go/scoapi"
)

const maxScript = 1 << 20

// removeForeignCopies deletes the reload copies that another sco host left
// behind. Package native looks after its own, which a second process may be using.
func removeForeignCopies(entries []*catalog.Entry) {
	for _, e := range entries {
		if e.State != Ready || e.Kind() != manifest.Native {
			continue
		}
		files, _ := os.ReadDir(e.Dir) // tidying is no reason to refuse a plugin
		for _, file := range files {
			if name := file.Name(); strings.HasPrefix(name, ".reload-") && name != e.Manifest.Entry && !native.IsPrivateCopy(name) {
				os.Remove(filepath.Join(e.Dir, name))
			}
		}
	}
}

// load starts a build, or else previous, which may be nil. It returns why the build does not run.
func (h *Host) load(l *listing, b, previous *core.Build) error {
	switch why := h.unmet(l.After); {
	case why.Code != "":
		h.setStateAndReport(l, Refused, why)
	case l.Kind() == manifest.Data:
		if h.index(l); l.State == Loaded {
			h.logLoaded(l)
		}
	default:
		running, err := h.runtime.Load(b, previous)
		if running != nil && err != nil {
			return fmt.Errorf("'%s': %w", l.ID, err)
		}
	}
	return l.failure()
}

// packsFirst moves the data packs that need no code to the front of a load order, so that
// every plugin finds their content while it loads.
func packsFirst(order []*listing) []*listing {
	var packs, rest []*listing
	early := map[string]bool{}
	for _, l := range order {
		if l.Kind() == manifest.Data && !slices.ContainsFunc(l.After, func(id string) bool { return !early[id] }) {
			packs, early[l.ID] = append(packs, l), true
		} else {
			rest = append(rest, l)
		}
	}
	return append(packs, rest...)
}

func (h *Host) logLoaded(l *listing) {
	m, source := l.Manifest, l.ID+"/"+l.Manifest.Entry
	how := "(data)"
	switch counter, counts := h.opts.Packs.(interface{ Count(id string) int }); {
	case m.Kind == manifest.Builtin:
		how = fmt.Sprintf("(api %v) built in", m.API)
	case m.Kind == manifest.Native:
		how = fmt.Sprintf("(api %d.%d) from %s", l.current.loaded.Info.APIMajor, l.current.loaded.Info.APIMinor, source)
	case m.Kind == manifest.Lua:
		how = "(lua) from " + source
	case counts:
		how = fmt.Sprintf("(data, %d files)", counter.Count(l.ID))
	}
	h.log.As(textlog.Routine).Printf("[plugin] loaded %s %s %s", l.ID, cmp.Or(m.Version, "?"), how)
}

// unmet is the check of a plugin's providers just before it loads.
func (h *Host) unmet(providers []string) catalog.Reason {
	for _, id := range providers {
		provider := h.byID[id]
		if provider == nil {
			return catalog.Because(catalog.ProviderRefused, "requires %s, which is gone", id)
		}
		unindexed := provider.State == Ready && provider.Kind() == manifest.Data
		if provider.State != Loaded && !unindexed {
			return catalog.Unmet(provider.Entry)
		}
	}
	return catalog.Reason{}
}

// build describes a plugin, as its manifest and script are now, to the runtime.
func (h *Host) build(l *listing) *core.Build {
	entry, b := *l.Entry, &core.Build{Name: l.ID}
	if l.Kind() == manifest.Native && h.opts.StandIns[l.ID] == nil {
		b.Path = l.EntryPath()
	}
	script := sync.OnceValues(func() ([]byte, error) { return readScript(&entry) })
	b.Prepare = func(life *core.Plugin) (core.Steps, error) {
		p := &Plugin{life: life, id: entry.ID, dir: entry.Dir, manifest: entry.Manifest, listing: h.byID[entry.ID]}
		// These can fail only for a previous build. The newer one's verdict then stands.
		if p.listing.retained {
			return core.Steps{}, p.listing.restartRequired()
		}
		if why := h.unmet(entry.After); why.Code != "" {
			return core.Steps{}, errors.New(why.Text)
		}
		h.mu.Lock()
		p.listing.Manifest, p.listing.After, p.listing.current = entry.Manifest, entry.After, p
		p.listing.loads++
		h.mu.Unlock()
		return h.steps(p, script), h.prepare(p)
	}
	return b
}

// steps adds sco's rules to the generated steps.
func (h *Host) steps(p *Plugin, script func() ([]byte, error)) core.Steps {
	steps := p.loaded.Steps(p.life, h.table)
	load := steps.Load.Call
	steps.Serve = func(module *native.Module) error { return h.serve(p, module, script) }
	steps.Vet = func() error { return h.vetInfo(p) }
	steps.Load.Call = func() error {
		err := load()
		if p.goPlugin != nil && p.goPlugin.loadError != nil && p.life.Running() {
			return p.goPlugin.loadError
		}
		return err
	}
	steps.Release = func(ending core.Event) bool { return h.release(p, ending) }
	steps.Changed = func(e core.Event) { h.changed(p, e) }
	return steps
}

func (h *Host) prepare(p *Plugin) error {
	if err := h.runtime.Issue(p.life, p, nil); err != nil {
		return err
	}
	p.life.Own(func() { h.dropWork(p) })
	for _, hooks := range h.hooks {
		if hooks.Prepare != nil {
			if err := hooks.Prepare(p); err != nil {
				return err
			}
		}
		p.prepared++
	}
	return nil
}

// goPlugin is a built-in or a script. It keeps the words of a failed Load, of
// which the C entry point can return only a number.
type goPlugin struct {
	scoapi.Lifecycle
	loadError error
}

func (g *goPlugin) Load(api *scoapi.API) error {
	err := g.Lifecycle.Load(api)
	if _, bare := err.(scoapi.Result); !bare {
		g.loadError = err
	}
	return err
}

// serve gives a built-in or a script the same three C entry points that a library has.
func (h *Host) serve(p *Plugin, module *native.Module, script func() ([]byte, error)) (err error) {
	switch standIn := h.opts.StandIns[p.id]; {
	case p.listing.builtin != nil:
		p.goPlugin = &goPlugin{Lifecycle: p.listing.builtin.New()}
	case standIn != nil:
		p.goPlugin = &goPlugin{Lifecycle: standIn()}
	case h.opts.Scripts == nil:
		return errors.New("no script runtime")
	default:
		source, err := script()
		if err != nil {
			return err
		}
		opened, err := h.opts.Scripts.Open(h, p, source, module)
		if err != nil {
			return err
		}
		p.script, p.goPlugin = opened, &goPlugin{Lifecycle: opened}
	}
	p.loaded.Entries, err = scoapi.ServeLifecycle(cabi.NewLink(module, h.link.Version), p.goPlugin)
	return err
}

func readScript(e *catalog.Entry) ([]byte, error) {
	file, err := os.Open(e.EntryPath())
	if err != nil {
		return nil, err
	}
	defer file.Close()
	source, err := io.ReadAll(io.LimitReader(file, maxScript+1))
	if len(source) > maxScript {
		return nil, fmt.Errorf("entry '%s' is too big: the limit is 1 MiB", e.Manifest.Entry)
	}
	return source, err
}

// vetInfo checks what p says of itself, which is all the manifest that a built-in has.
func (h *Host) vetInfo(p *Plugin) error {
	info := p.loaded.Info
	if info.Name != p.id {
		return fmt.Errorf("%s name %s does not match id '%s'", p.subject(), manifest.Quote(info.Name), p.id)
	}
	if p.listing.builtin != nil {
		h.mu.Lock()
		defer h.mu.Unlock()
		p.listing.Manifest = &manifest.Manifest{
			ID: p.id, Name: info.Name, Version: info.Version, Author: info.Author,
			API: cabi.Version{Major: int(info.APIMajor), Minor: int(info.APIMinor)}, Kind: manifest.Builtin,
		}
	}
	return nil
}

// unload stops a loaded plugin, and reports whether it went without a fault.
func (h *Host) unload(l *listing) bool {
	if l.Kind() != manifest.Data {
		return l.current.life.Unload() == nil
	}
	h.opts.Packs.Remove(l.ID)
	h.setStateAndReport(l, Unloaded, catalog.Reason{})
	return true
}

// index hands a data pack to the content index, if the host has one.
func (h *Host) index(l *listing) {
	if h.opts.Packs == nil {
		return
	}
	if err := h.opts.Packs.Add(l.ID, l.Dir); err != nil {
		h.opts.Packs.Remove(l.ID)
		h.setStateAndReport(l, Refused, catalog.Reason{Code: catalog.LoadFailed, Text: err.Error()})
		return
	}
	h.setStateAndReport(l, Loaded, catalog.Reason{})
}

// Reindex reads every loaded data pack again, and refuses one that no longer
// passes. It belongs on the game thread.
func (h *Host) Reindex() error {
	if err := h.checkThread(); err != nil {
		return err
	}
	var all failures
	for _, l := range h.listings {
		if l.Kind() == manifest.Data && l.State == Loaded {
			h.index(l)
			all = append(all, l.failure())
		}
	}
	return all.err()
}
