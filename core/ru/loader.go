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
	"strings"

	"abikit/core/native"
	"abikit/core/ru/ruhost"
	"abikit/sdk/go/cabi"
	"abikit/sdk/go/ruapi"
)

// The entry points, as messages name them.
const (
	infoEntry   = "readyup_plugin_info"
	loadEntry   = "readyup_plugin_load"
	unloadEntry = "readyup_plugin_unload"
)

var (
	errLoaded    = errors.New("already loaded")
	errNoFile    = errors.New("not found")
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
		if name, ok := PluginName(file.Name()); ok && !h.isBuiltin(name) {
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
		h.log.Print("plugin: cannot scan the folder: ", err.Error())
	}
	list := h.readDisabled(names)
	for _, name := range names {
		switch {
		case h.options.NoScan && !h.isBuiltin(name):
		case list.disables(name):
			h.setState(&Plugin{name: name}, Disabled, "")
			h.log.Print("plugin: skipped ", name, ": disabled in plugins.json")
		default:
			if err := h.load(name); errors.Is(err, errNeedsUnmet) {
				h.log.Print("plugin: skipped ", name, ": ", err.Error())
			} else if err != nil {
				h.log.Print("plugin: failed to load ", name, ": ", err.Error())
			}
		}
	}
}

func (h *Host) load(name string) error {
	if h.listings[name].plugin != nil {
		return errLoaded
	}
	return h.reload(name)
}

// reload opens and examines the new code while the old still runs, so that a bad
// file costs nothing. Only a failure of the load entry point leaves the plugin out.
func (h *Host) reload(name string) error {
	p := &Plugin{name: name, session: newSession()}
	old := h.listings[name].plugin
	err := h.open(p)
	if err == nil && old != nil {
		h.stop(old, Unloaded)
		old = nil
		if hasOwnDependencies(p.path) {
			// The two builds overlapped, so those libraries never left. Let them go too.
			h.images.Close(p)
			err = h.open(p)
		}
	}
	if err == nil {
		err = h.start(p)
	}
	if err == nil {
		return nil
	}

	state := Refused
	switch {
	case p.crashed.Load():
		state = Crashed
	case errors.Is(err, errNeedsUnmet):
		state = Blocked
	default:
		h.failures.Add(1)
	}
	switch {
	case old != nil:
		err = fmt.Errorf("%w; the running build was kept", err)
	case errors.Is(err, errNoFile): // a mistyped name is no plugin to list
		h.forget(name)
	default:
		h.setState(p, state, err.Error())
	}
	h.dispose(p)
	return err
}

// systemLibraries start the names of the C and C++ runtimes, which no reload replaces.
var systemLibraries = []string{
	"ld-linux", "libc.", "libdl.", "libgcc_s", "libm.", "libpthread.", "librt.", "libstdc++",
	"api-ms-win", "kernel32.", "msvcrt.", "ucrtbase.",
}

func hasOwnDependencies(path string) bool {
	file, err := native.Inspect(path)
	return err == nil && !file.Go && slices.ContainsFunc(file.Needs, func(need string) bool {
		return !slices.ContainsFunc(systemLibraries, func(prefix string) bool { return strings.HasPrefix(lower(need), prefix) })
	})
}

// open brings p's code into the process and checks what it says of itself.
func (h *Host) open(p *Plugin) error {
	if !pluginNames.valid(p.name) {
		return errors.New("the name must be " + pluginNames.form)
	}
	if err := h.openImage(p); err != nil {
		return err
	}
	info, err := ruhost.Gate(h.link, p.entries)
	if info != nil {
		p.info = *info
	}
	if err != nil {
		return h.entryFailed(p, infoEntry, err)
	}
	if p.info.Name != p.name {
		return fmt.Errorf("it calls itself %q, which does not match the file name %s", p.info.Name, FileName(p.name))
	}
	return nil
}

func (h *Host) openImage(p *Plugin) error {
	if newBuiltin, ok := h.options.Builtins[p.name]; ok {
		module, err := h.images.NewModule(p, p.name)
		if err == nil {
			p.entries, err = ruapi.ServeLifecycle(cabi.NewLink(module, ruapi.Version), newBuiltin())
		}
		return err
	}
	p.path = filepath.Join(h.options.PluginsDir, FileName(p.name))
	switch file, err := os.Stat(p.path); {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%s %w", p.path, errNoFile)
	case err != nil:
		return err
	case !file.Mode().IsRegular():
		return fmt.Errorf("%s is not a regular file", p.path)
	}
	if err := h.checkNeeds(p.name); err != nil {
		return err
	}
	library, err := h.images.Open(p, p.name, p.path, ruapi.RequiredExports()...)
	if err == nil {
		p.entries, err = ruapi.FindEntryPoints(library.Lookup)
	}
	return err
}

// start runs the load entry point.
func (h *Host) start(p *Plugin) (err error) {
	if !h.isBuiltin(p.name) && h.makeDataDir(p) {
		defer func() {
			if err != nil {
				os.Remove(h.dataDir(p)) // unless the plugin wrote something there
			}
		}()
	}
	if p.self, err = h.bindings.Issue(p); err != nil {
		return err
	}
	table, err := h.table.For(p.self)
	if err != nil {
		return err
	}
	p.serial = h.loads.Add(1)
	if err := p.entries.Load(h.link, table, h.link.Version); err != nil {
		return h.entryFailed(p, loadEntry, err)
	}
	if p.crashed.Load() { // in a callback of its own, which the entry point outlived
		return errors.New("crashed during " + loadEntry)
	}
	h.setState(p, Loaded, "")
	h.log.Printf("plugin: loaded %s %s (api %s) from %s", p.name, p.info.Version, p.info.APIVersion, cmp.Or(p.path, "the host"))
	return nil
}

// entryFailed deals with an entry point's error, and words it as a reason.
func (h *Host) entryFailed(p *Plugin, entry string, err error) error {
	if _, gated := errors.AsType[*cabi.VersionError](err); gated {
		return err
	}
	if status, refused := errors.AsType[cabi.StatusError](err); refused {
		return fmt.Errorf("%s returned %d", entry, int(status))
	}
	if _, faulted := errors.AsType[*native.Fault](err); !faulted {
		return fmt.Errorf("%s: %w", entry, err)
	}
	h.blame(p, entry, err)
	h.images.Abandon(p) // even if the fault was another's, p never got to join its threads
	return fmt.Errorf("crashed during %s: %w", entry, err)
}

func (h *Host) unload(name string) error {
	p := h.listings[name].plugin
	if p == nil {
		return errNotLoaded
	}
	h.stop(p, Unloaded)
	return nil
}

// stop takes a running plugin through the four steps of an unload.
func (h *Host) stop(p *Plugin, state State) {
	if p.life.BeginUnload() {
		for _, r := range p.held {
			r.leaveFeeds() // the entry point may make the game raise an event
		}
		if err := p.entries.Unload(h.link); err != nil {
			h.entryFailed(p, unloadEntry, err)
		}
	}
	if !p.crashed.Load() {
		h.setState(p, state, "")
	}
	h.dispose(p)
}

// withdraw takes back everything that p has in the host, and kills its handle.
func (h *Host) withdraw(p *Plugin) {
	if !p.life.Stop() || p.self == 0 {
		return
	}
	remains := &Plugin{name: p.name}
	remains.life.Stop()
	h.bindings.Kill(p.self, remains)
	if h.game.Engine != nil {
		h.game.Engine.Release(p)
	}
	h.chat.dropTags(p)
	api{h}.CenterHTMLRelease(p, everyone)
	h.tasks.Purge(func(t task) bool { return t.owner == p })
	h.invocations.Purge(func(in invocation) bool { return in.owner == p })
	h.cvars.remove(func(q *cvarQuery) bool { return q.owner == p })
}

// dispose ends a load that will not be called again. None of p's code is on this thread's stack.
func (h *Host) dispose(p *Plugin) {
	h.withdraw(p)
	if !p.awaitAdminCalls() {
		h.images.Abandon(p)
		h.complain(p, LeftoverImage, "the library stays mapped, because a call of its admin provider has not returned")
	}
	if p.crashed.Load() {
		h.images.Abandon(p)
		return
	}
	if cause := h.images.Close(p); cause != "" {
		h.complain(p, LeftoverImage, "the library is still mapped after the unload: "+cause)
	}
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
	if p := h.listings[name].plugin; p != nil {
		h.stop(p, Disabled)
	} else {
		h.setState(&Plugin{name: name}, Disabled, "")
	}
	return nil
}
