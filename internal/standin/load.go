package standin

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"abikit/core"
	"abikit/core/bind"
	"abikit/core/native"
	"abikit/internal/contract"
	"abikit/internal/lists"
	"abikit/internal/spec"
	"abikit/internal/textlog"
	"abikit/sdk/go/cabi"
)

// library is a plugin that the stand-in loads itself.
type library struct {
	side       *side
	name, path string
	plugin     *core.Plugin // its latest load, if one succeeded
	needs      cabi.Version // as it last stated
}

func (lib *library) running() bool { return lib.plugin != nil && lib.plugin.Running() }

// load is what the stand-in keeps about one load of a plugin, its own or a real host's.
type load struct {
	*side
	plugin     *core.Plugin // nil if it is not known
	name, path string

	// The main thread's.
	exports   map[*contract.Call]cabi.Func
	started   cabi.Word // the result of the load entry point
	isStarted bool
	loans     []*loan

	// With mu held.
	callbacks []*kept
	ownTables map[*contract.Record]cabi.Address
	images    map[imageKey][]byte
	seen      given // the last value of each field that the plugin has shown
	memories  map[cabi.Address]*memory
}

func (s *side) newLoad(p *core.Plugin) *load {
	l := &load{
		side: s, plugin: p, name: "stand-in", exports: map[*contract.Call]cabi.Func{},
		ownTables: map[*contract.Record]cabi.Address{}, images: map[imageKey][]byte{}, seen: given{}, memories: map[cabi.Address]*memory{},
	}
	if p != nil {
		l.name = p.Name()
	}
	return l
}

func (s *side) loadOf(p *core.Plugin) *load {
	s.mu.Lock()
	l := lists.Find(s.loads, func(l *load) bool { return l.plugin == p })
	isNew := l == nil
	if isNew {
		l = s.newLoad(p)
		s.loads = append(s.loads, l)
	}
	s.mu.Unlock()
	if isNew && p.Own(l.withdraw) == 0 {
		l.withdraw()
	}
	return l
}

// withdraw forgets all that belongs to a load which has ended.
func (l *load) withdraw() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.loads = slices.DeleteFunc(l.loads, func(other *load) bool { return other == l })
	l.objects = slices.DeleteFunc(l.objects, func(o *object) bool { return o.load == l })
	l.callbacks = nil
	if !slices.ContainsFunc(l.objects, func(o *object) bool { return o.number > 0 }) {
		l.lastNumber = 0 // so a script's numbers hold again after a reload
	}
}

// running returns the loads that may be called, oldest first.
func (h *Host) running() (all []*load) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, s := range h.sides {
		all = append(all, lists.Filter(s.loads, func(l *load) bool { return l.plugin.Running() })...)
	}
	return all
}

func (l *load) self() cabi.Address {
	if l.plugin == nil {
		return 0
	}
	return l.plugin.Self
}

func (l *load) print(line string) { l.log.Print("[", l.name, "] ", line) }

func (l *load) trace(kind core.Kind, name string) {
	if l.plugin != nil {
		l.plugin.Trace(kind, name)
	}
}

// Takes reports whether a file is a plugin that the stand-in loads itself, or was when it last looked.
func (h *Host) Takes(path string) bool { return h.libraryAt(path) != nil || h.config.APIOf(path) != "" }

func (h *Host) libraryAt(path string) *library {
	return lists.Find(h.libraries, func(lib *library) bool { return lib.path == path })
}

// Refresh loads, reloads or unloads a library that the stand-in takes, to match its file.
// What becomes of the plugin is an event, and no error.
func (h *Host) Refresh(path string) error {
	lib := h.libraryAt(path)
	if lib == nil {
		s, err := h.ownSide(h.named(h.config.APIOf(path)))
		if err != nil {
			return err
		}
		lib = &library{side: s, path: path, name: strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))}
		h.libraries = append(h.libraries, lib)
	}
	if _, missing := os.Stat(path); missing == nil {
		lib.reload()
	} else {
		lib.unload()
	}
	return nil
}

func (h *Host) ownSide(api *contract.API) (*side, error) {
	if s := lists.Find(h.sides, func(s *side) bool { return s.api == api && s.own != nil }); s != nil {
		return s, nil
	}
	own, err := bind.NewHost(bind.Config[load]{Version: h.version(api), OnEvent: h.heard, Policy: core.Policy{Frames: true}, Options: h.config.Checks})
	if err != nil {
		return nil, err
	}
	own.ClaimThread()
	s := h.newSide(api, own)
	s.own = own
	return s, nil
}

// Reload carries out /reload, for the named library or, given "", for all.
func (h *Host) Reload(name string) error { return h.each(name, (*library).reload) }

// Unload carries out /unload, as [Host.Reload] does.
func (h *Host) Unload(name string) error { return h.each(name, (*library).unload) }

func (h *Host) each(name string, do func(*library)) error {
	name = strings.TrimSpace(name)
	named := lists.Filter(h.libraries, func(lib *library) bool { return name == "" || lib.name == name })
	if named == nil {
		return errors.New("the stand-in host has no such plugin: /status lists them, and the other hosts have console commands for theirs")
	}
	for _, lib := range named {
		do(lib)
	}
	return nil
}

// Close unloads the libraries, last first.
func (h *Host) Close() {
	for _, lib := range slices.Backward(h.libraries) {
		lib.unload()
	}
	for _, s := range h.sides {
		if s.own != nil {
			s.own.ReleaseThread()
		}
	}
}

// Needs returns the version that a library asks for, or zero if it states none.
func (h *Host) Needs(name string) cabi.Version {
	return cmp.Or(lists.Find(h.libraries, func(lib *library) bool { return lib.name == name }), new(library)).needs
}

func (lib *library) reload() {
	if p, _ := lib.side.own.Reload(lib.plugin, &core.Build{Name: lib.name, Path: lib.path, Prepare: lib.prepare}); p != nil {
		lib.plugin = p
	}
}

func (lib *library) unload() {
	if lib.plugin != nil {
		lib.plugin.Unload()
	}
}

func (lib *library) prepare(p *core.Plugin) (core.Steps, error) {
	l, api := lib.side.loadOf(p), lib.side.api
	l.path = lib.path
	var entry cabi.Address
	steps := core.Steps{Exports: api.Required}
	steps.Find = func(lookup func(string) (cabi.Func, bool)) error {
		for _, c := range api.Exports {
			if l.exports[c], _ = lookup(c.Name); l.exports[c] != 0 && c != api.Info && c != api.Load && c != api.Unload {
				l.trace(core.Registered, c.Name)
			}
		}
		if api.Entry != nil {
			symbol, _ := lookup(api.Entry.Name)
			entry = cabi.Address(symbol)
		}
		return nil
	}
	var stated cell // by the load entry point
	switch {
	case api.Entry != nil:
		steps.Gate = core.Step{Export: api.Entry.Name, Call: func() error { return l.openEntry(lib, entry) }}
	case api.Info != nil && obstacle(api.Info) == "":
		steps.Gate = core.Step{Export: api.Info.Name, Call: func() error {
			result, err := l.enter(api.Info)
			return cmp.Or(err, l.admit(lib, api.Info.Gate, result, err))
		}}
	}
	steps.Load = core.Step{Export: "loading", Call: func() (err error) {
		if api.Load != nil {
			stated, err = l.start()
		}
		return err
	}}
	if api.Load != nil {
		steps.Load.Export = api.Load.Subject
		steps.Admit = func() error { return l.admit(lib, api.Load.Gate, stated, nil) }
	}
	steps.Unload = core.Step{Export: "unloading", Call: l.stop}
	return steps, lib.side.own.Issue(p, l, l)
}

// openEntry gates a plugin by its entry variable, and makes that an object.
func (l *load) openEntry(lib *library, at cabi.Address) (err error) {
	entry := l.api.Entry
	defer l.plugin.Link.Visit(entry.Name, &err).End()
	pointer := cell{Value: pointerTo(entry.Table), at: native.Alloc(wordSize)}
	pointer.setPointer(at)
	if err := cmp.Or(l.admit(lib, entry.Gate, pointer, nil), pointer.malformed()); err != nil {
		return err
	}
	(&lesson{load: l, frame: new(group)}).learn(pointer)
	return nil
}

// admit is the version gate. c is what an entry point gave, unless that failed.
func (l *load) admit(lib *library, gate *contract.Gate, c cell, failed error) (err error) {
	if gate == nil || failed != nil || c.Value == nil {
		return nil
	}
	defer l.plugin.Link.Visit(c.label(), &err).End()
	read := func(part *contract.Value) int64 {
		if gate.Record == nil {
			return c.int()
		}
		fields := c.elem(0).open()
		if gate.In != nil {
			fields = fields.cell(gate.In).open()
		}
		return fields.cell(part).int()
	}
	host := l.version(l.api)
	lib.needs = cabi.Version{Major: host.Major}
	if gate.Packed != nil {
		lib.needs = cabi.Unpack(read(gate.Packed), l.api.MinorBits)
	}
	if gate.Major != nil {
		lib.needs.Major = int(read(gate.Major))
	}
	if gate.Minor != nil {
		lib.needs.Minor = int(read(gate.Minor))
	}
	err = host.Admit(lib.needs)
	for older := l.api.Succeeds; err != nil && older != nil; older = older.Succeeds {
		if older.Version.Major == lib.needs.Major {
			return fmt.Errorf("%w; or run it with --as %s@%s", err, older.Name, older.Version)
		}
	}
	return err
}

func (l *load) start() (cell, error) {
	c := l.api.Load
	if why := obstacle(c); why != "" {
		l.trace(core.Registered, c.Subject)
		l.log.As(textlog.Warning).Printf("[%s] %s is left for a script to /call: %s", l.name, c.Subject, why)
		return cell{}, nil
	}
	return l.enter(c)
}

// enter calls an entry point, and returns an error if its result says that it failed.
func (l *load) enter(c *contract.Call) (result cell, err error) {
	t, err := l.aim(c, nil)
	if err != nil {
		return result, err
	}
	frame, err := l.prepare(t, nil)
	if err != nil {
		return result, err
	}
	if _, err := l.run(t, frame); err != nil || c.Result == nil {
		return result, err
	}
	switch result = frame.cell(c.Result); {
	case isPointer(c.Result) && result.pointer() == 0:
		return result, core.ErrNull
	case !frame.succeeded():
		return result, cabi.StatusError(result.int())
	}
	return result, nil
}

// stop ends the objects that are left, newest first, and then calls the unload entry point.
func (l *load) stop() error {
	for {
		o := l.latest(func(o *object) bool { return !o.ofHost && (o.creation != nil || o.stops != nil) })
		if o == nil {
			break
		}
		l.end(o)
	}
	c := l.api.Unload
	if c == nil || l.api.Load != nil && !l.isStarted || obstacle(c) != "" {
		return nil
	}
	l.invoke(c, nil, nil) // nothing can be done about a failure
	return nil
}

// end stops an object and, if a call made it, destroys it.
func (l *load) end(o *object) {
	calls := slices.Clone(o.stops)
	slices.Reverse(calls)
	if o.creation != nil && o.kind.Destroy != nil {
		calls = append(calls, o.kind.Destroy)
	}
	for _, c := range calls {
		l.invoke(c, o, nil) // a plugin may lack a stop
	}
	if o.stops = nil; o.creation != nil {
		l.forget(o)
	}
}

// sees reports whether a record is declared by the side's API, or by one that it uses or that builds on it.
func (s *side) sees(r *contract.Record) bool {
	home := s.homes[r.Struct]
	return home == s.api || slices.Contains(s.api.Uses, home.API) || slices.ContainsFunc(home.Uses, func(a *spec.API) bool { return a == s.api.API })
}

func (l *load) lacks() error { return errors.New(l.name + " does not have it") }
