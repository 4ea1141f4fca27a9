package sco

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"abikit/core/native"
	"abikit/core/sco/manifest"
	"abikit/core/sco/scohost"
	"abikit/internal/catalog"
	"abikit/sdk/go/cabi"
	"abikit/sdk/go/scoapi"
)

const maxScript = 1 << 20

// removeForeignCopies deletes the reload copies that another sco host left
// behind. Package native looks after its own, which a second process may be using.
func removeForeignCopies(entries []*catalog.Entry) {
	for _, e := range entries {
		if e.State != catalog.Ready || e.Kind() != manifest.Native {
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

// loadAll announces what discovery decided about the records, and loads those that are ready.
func (h *Host) loadAll(records []*record) {
	for _, r := range records {
		if r.State != catalog.Ready {
			h.setState(r, r.State, r.Reason)
		}
	}
	for _, r := range h.recordsOf(catalog.LoadOrder(entriesOf(records))) {
		h.load(r, nil)
	}
}

// load starts a plugin and reports whether it runs. staged, if not nil, is a
// copy of its library, which load takes over.
func (h *Host) load(r *record, staged *native.Copy) bool {
	if why := h.unmet(r); why.Code != "" {
		if staged != nil {
			staged.Discard()
		}
		h.setState(r, catalog.Refused, why)
		return false
	}
	if r.Kind() == manifest.Data {
		return h.index(r)
	}
	p := &Plugin{id: r.ID, dir: r.Dir, manifest: r.Manifest, record: r}
	h.mu.Lock()
	r.current = p
	r.loads++
	h.mu.Unlock()
	if err := h.start(p, staged); err != nil {
		code := catalog.LoadFailed
		if _, ok := errors.AsType[incompatibleError](err); ok {
			code = catalog.IncompatibleAPI
		}
		h.end(p, ending{catalog.Refused, catalog.Reason{Code: code, Text: err.Error()}})
	}
	if p.ending.Load() != nil { // also if it crashed on the way
		h.settle(p)
		return false
	}
	h.running = append(h.running, p)
	h.setState(r, catalog.Loaded, catalog.Reason{})
	return true
}

// unmet is the check of a plugin's providers just before it loads.
func (h *Host) unmet(r *record) catalog.Reason {
	for _, id := range r.After {
		provider := h.byID[id]
		unindexed := provider.State == catalog.Ready && provider.Kind() == manifest.Data
		if provider.State != catalog.Loaded && !unindexed {
			return catalog.Unmet(provider.Entry)
		}
	}
	return catalog.Reason{}
}

// start takes p as far as its load entry point. Its error is the reason to refuse p.
func (h *Host) start(p *Plugin, staged *native.Copy) (err error) {
	if err = h.prepare(p); err != nil {
		if staged != nil {
			staged.Discard()
		}
		return err
	}
	if h.runsLibrary(p.record) {
		err = h.openLibrary(p, staged)
	} else {
		err = h.openModule(p)
	}
	if err == nil {
		err = h.gate(p)
	}
	if err != nil {
		return err
	}
	if err := h.entered(p, "sco_plugin_load", p.entries.Load(h.link, h.table, scoapi.Plugin(p.self))); err != nil {
		if p.goPlugin != nil && p.goPlugin.loadError != nil {
			return p.goPlugin.loadError
		}
		return fmt.Errorf("sco_plugin_load returned %w", err)
	}
	return nil
}

func (h *Host) runsLibrary(r *record) bool {
	return r.Kind() == manifest.Native && h.opts.StandIns[r.ID] == nil
}

func (h *Host) prepare(p *Plugin) (err error) {
	if p.self, err = h.binding.Issue(p); err != nil {
		return err
	}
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

func (h *Host) openLibrary(p *Plugin, staged *native.Copy) (err error) {
	if staged == nil {
		staged, err = native.Stage(p.record.EntryPath())
	}
	var library *native.Library
	if err == nil {
		library, err = staged.Open(p.id, scoapi.RequiredExports()...)
	}
	if _, missing := errors.AsType[*native.MissingExportError](err); missing {
		return err
	} else if err != nil {
		return fmt.Errorf("cannot load '%s': %w", p.manifest.Entry, err)
	}
	h.images.Add(p, library)
	p.entries, err = scoapi.FindEntryPoints(library.Lookup)
	return err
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

// openModule gives a built-in or a script the same three C entry points that a library has.
func (h *Host) openModule(p *Plugin) error {
	module, err := h.images.NewModule(p, p.id)
	if err != nil {
		return err
	}
	if builtin := p.record.builtin; builtin != nil {
		p.goPlugin = &goPlugin{Lifecycle: builtin.New()}
	} else if standIn := h.opts.StandIns[p.id]; standIn != nil {
		p.goPlugin = &goPlugin{Lifecycle: standIn()}
	} else {
		script, err := h.openScript(p, module)
		if err != nil {
			return err
		}
		p.script, p.goPlugin = script, &goPlugin{Lifecycle: script}
	}
	p.entries, err = scoapi.ServeLifecycle(cabi.NewLink(module, h.link.Version), p.goPlugin)
	return err
}

func (h *Host) openScript(p *Plugin, module *native.Module) (Script, error) {
	if h.opts.Scripts == nil {
		return nil, errors.New("no script runtime")
	}
	file, err := os.Open(p.record.EntryPath())
	if err != nil {
		return nil, err
	}
	defer file.Close()
	source, err := io.ReadAll(io.LimitReader(file, maxScript+1))
	switch {
	case err != nil:
		return nil, err
	case len(source) > maxScript:
		return nil, fmt.Errorf("entry '%s' is too big: the limit is 1 MiB", p.manifest.Entry)
	}
	return h.opts.Scripts.Open(h, p, source, module)
}

type incompatibleError struct{ error }

// gate asks p what it is, and checks the answer.
func (h *Host) gate(p *Plugin) error {
	info, err := scohost.Gate(h.link, p.entries)
	subject := "DLL"
	if p.record.builtin != nil {
		subject = "built-in"
	}
	if tooNew, ok := errors.AsType[*cabi.VersionError](err); ok {
		return incompatibleError{fmt.Errorf("%s built for api %v", subject, tooNew.Needs)}
	}
	if err := h.entered(p, "sco_plugin_query", err); err != nil {
		return err
	}
	if info.Name != p.id {
		return fmt.Errorf("%s name %s does not match id '%s'", subject, manifest.Quote(info.Name), p.id)
	}
	if p.record.builtin != nil {
		h.mu.Lock()
		defer h.mu.Unlock()
		p.record.Manifest = &manifest.Manifest{
			ID: p.id, Name: info.Name, Version: info.Version, Author: info.Author,
			API: cabi.Version{Major: int(info.APIMajor), Minor: int(info.APIMinor)}, Kind: manifest.Builtin,
		}
	}
	return nil
}

// unload stops a loaded plugin, and reports whether it went without a fault.
func (h *Host) unload(r *record) bool {
	if r.Kind() == manifest.Data {
		h.opts.Packs.Remove(r.ID)
		h.setState(r, catalog.Unloaded, catalog.Reason{})
		return true
	}
	p := r.current
	if p.ending.Load() == nil {
		h.entered(p, "sco_plugin_unload", p.entries.Unload(h.link))
	}
	clean := h.end(p, ending{state: catalog.Unloaded})
	h.settle(p)
	return clean
}

// index hands a data pack to the content index, if the host has one.
func (h *Host) index(r *record) bool {
	if h.opts.Packs == nil {
		return false
	}
	if err := h.opts.Packs.Add(r.ID, r.Dir); err != nil {
		h.opts.Packs.Remove(r.ID)
		h.setState(r, catalog.Refused, catalog.Reason{Code: catalog.LoadFailed, Text: err.Error()})
		return false
	}
	h.setState(r, catalog.Loaded, catalog.Reason{})
	return true
}

// Reindex reads every loaded data pack again, and refuses one that no longer
// passes. It belongs on the game thread.
func (h *Host) Reindex() error {
	if err := h.checkThread(); err != nil {
		return err
	}
	var packs []*record
	for _, r := range h.records {
		if r.Kind() == manifest.Data && r.State == catalog.Loaded {
			packs = append(packs, r)
			h.index(r)
		}
	}
	return notLoaded(packs)
}
