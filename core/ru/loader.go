package ru

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"abikit/core"
	"abikit/core/native"
	"abikit/internal/textlog"
	"abikit/sdk/go/cabi"
	"abikit/sdk/go/ruapi"
)

var (
	errLoaded    = errors.New("already loaded")
	errNoFile    = errors.New("no such file")
	errNotLoaded = errors.New("not loaded")
)

// available returns the built-ins and then the folder's plugins, each in byte order of name.
func (h *Host) available() ([]string, error) {
	files, err := os.ReadDir(h.options.PluginsDir)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	var names []string
	for _, file := range files {
		name, ok := PluginName(file.Name())
		if ok && !h.isBuiltin(name) && (h.options.PassOver == nil || !h.options.PassOver(filepath.Join(h.options.PluginsDir, file.Name()))) {
			names = append(names, name)
		}
	}
	slices.Sort(names) // "a-b.so" sorts before "a.so", but "a" before "a-b"
	return append(slices.Sorted(maps.Keys(h.options.Builtins)), names...), err
}

func (h *Host) isBuiltin(name string) bool {
	_, ok := h.options.Builtins[name]
	return ok
}

func (h *Host) pluginsFilePath() string { return filepath.Join(h.options.PluginsDir, "plugins.json") }

// scan loads everything that plugins.json does not disable.
func (h *Host) scan() {
	names, err := h.available()
	if err != nil {
		h.failures.Add(1)
		h.log.As(textlog.Error).Print("plugin: cannot scan the folder: ", err.Error())
	}
	list := h.readDisabled(names)
	for _, name := range names {
		if h.options.NoScan && !h.isBuiltin(name) {
			continue
		}
		if list.disables(name) {
			h.setState(&Plugin{name: name}, Disabled, "")
			h.log.Printf("plugin: %s is disabled (plugins.json); `ru plugin enable %[1]s` turns it on", name)
			continue
		}
		switch err := h.load(name); {
		case errors.Is(err, errNeedsUnmet):
			h.log.Print("plugin: skipped ", name, ": ", err.Error())
		case err != nil:
			h.log.As(textlog.Error).Print("plugin: failed to load ", name, ": ", err.Error())
		}
	}
}

func (h *Host) load(name string) error {
	if h.listings[name].plugin != nil {
		return errLoaded
	}
	return h.reload(name)
}

func (h *Host) reload(name string) error {
	var old *core.Plugin
	if p := h.listings[name].plugin; p != nil {
		old = p.life
	}
	running, err := h.runtime.Reload(old, h.build(name))
	if l, listed := h.listings[name]; listed && running == nil && old != nil {
		l.Reason = err.Error() // which tells of both builds
		h.setListing(l)
	}
	return err
}

// stoppedLoad stands for the load in what a dead handle keeps.
var stoppedLoad = new(core.Plugin)

// build describes a plugin's file, or its built-in, to the runtime.
func (h *Host) build(name string) *core.Build {
	b := &core.Build{Name: name}
	if !h.isBuiltin(name) {
		b.Path = filepath.Join(h.options.PluginsDir, FileName(name))
	}
	replaces := h.listings[name].plugin != nil
	b.Prepare = func(life *core.Plugin) (core.Steps, error) {
		p := &Plugin{name, life, &session{path: b.Path, held: map[ruapi.Handle]*holding{}}}
		p.config.path = filepath.Join(h.options.PluginConfigDir, name+".cfg")
		steps := h.steps(p, replaces)
		if err := h.examine(p); err != nil {
			return steps, err
		}
		return steps, h.runtime.Issue(life, p, &Plugin{name: name, life: stoppedLoad})
	}
	return b
}

// examine makes the checks that need none of p's code.
func (h *Host) examine(p *Plugin) error {
	if !pluginNames.valid(p.name) {
		return errors.New("the name must be " + pluginNames.form)
	}
	if h.isBuiltin(p.name) || p.life.Restored() {
		return nil
	}
	switch file, err := os.Stat(p.path); {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%w: %s", errNoFile, p.path)
	case err != nil:
		return err
	case !file.Mode().IsRegular():
		return fmt.Errorf("%s is not a regular file", p.path)
	}
	return h.checkNeeds(p.name)
}

// steps adds Ready Up's rules to the generated steps. replaces says that an older
// build comes back if this one fails.
func (h *Host) steps(p *Plugin, replaces bool) core.Steps {
	steps := p.loaded.Steps(p.life, h.table)
	load, unload := steps.Load.Call, steps.Unload.Call
	steps.Serve = func(module *native.Module) (err error) {
		p.loaded.Entries, err = ruapi.ServeLifecycle(cabi.NewLink(module, ruapi.Version), h.options.Builtins[p.name]())
		return err
	}
	steps.Vet = func() error {
		if name := p.loaded.Info.Name; name != p.name {
			return fmt.Errorf("it calls itself %q, which does not match the file name %s", name, FileName(p.name))
		}
		return nil
	}
	steps.Load.Call = func() error {
		p.serial = h.loads.Add(1)
		p.life.Own(func() { h.dropTraces(p) })
		created := !h.isBuiltin(p.name) && h.makeDataDir(p)
		found := stash{maps.Clone(h.stashes[p.name].values), h.stashes[p.name].size}
		err := load()
		if replaces && (err != nil || !p.life.Running()) {
			h.stashes[p.name] = found
		}
		if err != nil && created {
			os.Remove(h.dataDir(p)) // unless the plugin wrote something there
		}
		return err
	}
	steps.Unload.Call = func() error {
		for _, r := range p.held {
			r.leaveFeeds() // the entry point may make the game raise an event
		}
		return unload()
	}
	steps.Changed = func(e core.Event) { h.changed(p, e) }
	return steps
}

// dropTraces takes back what p has in the host beside its registrations.
func (h *Host) dropTraces(p *Plugin) {
	if h.game.Engine != nil {
		h.game.Engine.Release(p)
	}
	h.chat.dropTags(p)
	api{h}.CenterHTMLRelease(p, everyone)
	h.tasks.Purge(func(t task) bool { return t.owner == p })
	h.invocations.Purge(func(in invocation) bool { return in.owner == p })
	h.cvars.remove(func(q *cvarQuery) bool { return q.owner == p })
}

// changed brings the listing of p's name up to date with what became of p.
func (h *Host) changed(p *Plugin, e core.Event) {
	switch listed := h.listings[p.name].plugin; {
	case e.Kind == core.Loaded:
		h.setState(p, Loaded, "")
		h.log.As(textlog.Routine).Printf("plugin: loaded %s %s (api %s) from %s", p.name, p.loaded.Info.Version, p.loaded.Info.APIVersion, cmp.Or(p.path, "the host"))
	case listed != nil && listed != p: // the running build was kept
	case e.Kind == core.Unloaded:
		h.setState(p, Unloaded, "")
	case e.Kind == core.Crashed:
		h.setState(p, Crashed, e.Text)
		if listed == p {
			h.log.As(textlog.Error).Printf("plugin: stopped %s; `ru plugin load %[1]s` starts it again", p.name)
		}
	case errors.Is(e.Err, errNoFile): // a mistyped name is no plugin to list
		h.forget(p.name)
	case errors.Is(e.Err, errNeedsUnmet):
		h.setState(p, Blocked, e.Text)
	default:
		h.setState(p, Refused, e.Text)
	}
}

func (h *Host) unload(name string) error {
	p := h.listings[name].plugin
	if p == nil {
		return errNotLoaded
	}
	p.life.Unload() // a fault in it is reported, and the plugin is out all the same
	return nil
}

func (h *Host) enable(name string) error {
	if err := saveDisabled(h.pluginsFilePath(), name, false); err != nil || h.listings[name].plugin != nil {
		return err
	}
	return h.load(name)
}

func (h *Host) disable(name string) error {
	if err := saveDisabled(h.pluginsFilePath(), name, true); err != nil {
		return err
	}
	p := h.listings[name].plugin
	if p == nil {
		p = &Plugin{name: name}
	} else {
		p.life.Unload()
	}
	h.setState(p, Disabled, "")
	return nil
}
