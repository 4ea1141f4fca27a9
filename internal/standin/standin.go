// Package standin is a host that needs no generated code: it works from a spec's
// contracts while it runs.
//
// It makes the checks that a generated host makes, prints each call, answers with
// success or what a script has set, and keeps the callbacks and objects that it is given,
// for the script to call. It hosts the plugins of an API on its own, or fills in what a
// real host lacks: see [Host.Amend].
package standin

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"abikit/core"
	"abikit/core/bind"
	"abikit/core/sim"
	"abikit/internal/contract"
	"abikit/internal/lists"
	"abikit/internal/spec"
	"abikit/internal/textlog"
	"abikit/sdk/go/cabi"
)

// Config sets up a [Host].
type Config struct {
	// Specs describe what is served. An API that several have is taken from the first.
	Specs []*spec.Spec
	// Versions are those to present, by the API's name. The default is the newest.
	Versions map[string]cabi.Version
	// APIOf names the API as whose plugin the stand-in is to load a file, or returns "".
	APIOf func(library string) string

	Checks  bind.Options
	OnEvent func(core.Event) // hears of the plugins that the stand-in loads itself
}

// Host is the stand-in. Plugins call it from any thread, but its methods belong to the
// goroutine that started it, whose thread is the main one.
type Host struct {
	config Config
	log    *textlog.Log
	hear   func(core.Event)

	// What the specs declare.
	apis          []*contract.API
	homes         map[*spec.Struct]*contract.API
	constants     map[string]spec.Literal
	answerable    []*contract.Record // the tables that the stand-in may serve
	services      []*contract.Record // those of them that are looked up by an id
	callbackTypes []*contract.Call

	sides     []*side
	libraries []*library

	entered    atomic.Pointer[load] // by the call in progress
	parts      sync.Map             // the name of the part that each native.Thread plays, but the main one
	lastHandle atomic.Int64
	failures   atomic.Int64

	mu         sync.Mutex // also guards the maps and lists of sides and loads
	answers    map[*contract.Call]*answer
	fields     given
	offered    map[*contract.Record]bool
	objects    []*object // oldest first
	lastNumber int
}

// New returns a stand-in that has loaded nothing.
func New(config Config) *Host {
	h := &Host{
		config: config, log: textlog.New(nil, ""), homes: map[*spec.Struct]*contract.API{}, constants: map[string]spec.Literal{},
		answers: map[*contract.Call]*answer{}, fields: given{}, offered: map[*contract.Record]bool{},
	}
	for _, s := range config.Specs {
		set := contract.Of(s)
		for _, api := range set.APIs {
			if h.named(api.Name) == nil {
				h.declare(set, api)
			}
		}
	}
	// An imported header brings along the tables of those that it includes, which another API may state in full.
	h.answerable = lists.Filter(h.answerable, func(r *contract.Record) bool {
		return !r.Foreign || !slices.ContainsFunc(h.answerable, func(other *contract.Record) bool { return other.Name == r.Name && !other.Foreign })
	})
	return h
}

func (h *Host) declare(set *contract.Set, api *contract.API) {
	h.apis = append(h.apis, api)
	for _, r := range api.Records {
		h.homes[r.Struct] = api
	}
	for _, r := range lists.Filter(api.Records, isTable) {
		isService := h.ids(r) != nil && (r.IsHostTable() || r.Lookups == nil)
		if isService {
			h.services = append(h.services, r)
		}
		if isService || r.IsHostTable() {
			h.answerable = append(h.answerable, r)
		}
	}
	for _, d := range api.Decls {
		switch d := d.(type) {
		case *spec.Const:
			h.constants[d.Name] = d.Value
		case *spec.Enum:
			for _, v := range d.Values {
				h.constants[v.Name] = spec.Literal{Int: v.Value}
			}
		case *spec.Alias:
			if d.Type.PlainFunc() != nil {
				h.callbackTypes = append(h.callbackTypes, set.Call(d.Callback()))
			}
		}
	}
}

func (h *Host) named(api string) *contract.API {
	return lists.Find(h.apis, func(a *contract.API) bool { return a.Name == api })
}

// version returns the version of api that the host presents.
func (h *Host) version(api *contract.API) cabi.Version {
	return cmp.Or(h.config.Versions[api.Name], cabi.Version(api.Version))
}

// Start says where the stand-in prints, and who hears of its plugins' events besides [Config.OnEvent].
func (h *Host) Start(log io.Writer, hear func(core.Event)) {
	h.log, h.hear = textlog.New(log, ""), hear
}

// Frame cleans up after the plugins that have crashed on other threads.
func (h *Host) Frame() {
	for _, s := range h.sides {
		if s.own != nil {
			s.own.BeginFrame()
		}
	}
}

// Failures counts the refusals and crashes of the plugins that the stand-in loads.
func (h *Host) Failures() int { return int(h.failures.Load()) }

func (h *Host) heard(e core.Event) {
	prefix, tone := "["+cmp.Or(e.Plugin, "stand-in")+"] ", textlog.Warning
	switch e.Kind {
	case core.Loaded, core.Unloaded:
		tone = textlog.Routine
	case core.Refused, core.Crashed, core.HostBug:
		tone = textlog.Error
		h.failures.Add(1)
	case core.Caught, core.CrashedAgain, core.Fatal:
		tone = textlog.Error
	}
	switch e.Kind {
	case core.Registered, core.Reached:
	case core.Refused:
		h.log.As(tone).Print(prefix, "refused: ", e.Text)
	default:
		h.log.As(tone).PrintLines(prefix, e.Text)
	}
	if e.Fault != nil {
		stack := e.Fault.Stack
		if e.Kind != core.HostBug { // how the stand-in came to follow a bad pointer is no help
			stack, _, _ = strings.Cut(stack, "goroutine ")
		}
		h.log.PrintLines(prefix+"  ", stack)
	}
	for _, hear := range []func(core.Event){h.hear, h.config.OnEvent} {
		if hear != nil {
			hear(e)
		}
	}
}

// cutName splits the rest of a verb's line into a name and values.
func cutName(line string) (name string, values []literal, err error) {
	all, err := parseLiterals(line)
	if err != nil {
		return "", nil, err
	}
	if len(all) == 0 || all[0].kind != word {
		return "", nil, errors.New("the line must start with a name")
	}
	if strings.Contains(all[0].text, "(") {
		return "", nil, errors.New("write the arguments after the name, with no parentheses")
	}
	return all[0].text, append(values, all[1:]...), nil
}

// member is something that a script can name.
type member struct {
	name  string // in full, as table.member
	call  *contract.Call
	value *contract.Value // the field, or the argument that brings a callback
}

// pick finds the member with that name, which may leave out the table's, or the _ that starts a struct's tag.
func pick(name string, members []member, otherwise string) (member, error) {
	found := lists.Filter(members, func(m member) bool { return m.name == name })
	if found == nil {
		found = lists.Filter(members, func(m member) bool {
			_, short, _ := strings.Cut(m.name, ".")
			return short == name || m.name == "_"+name
		})
	}
	switch len(found) {
	case 1:
		return found[0], nil
	case 0:
		otherwise = name + " is " + otherwise
		if found = lists.Filter(members, func(m member) bool { return strings.Contains(strings.ToLower(m.name), strings.ToLower(name)) }); found == nil {
			return member{}, errors.New(otherwise)
		}
	default:
		otherwise = "several tables have a " + name
	}
	const shown = 6
	var close []string
	for _, m := range found[:min(len(found), shown)] {
		close = append(close, m.name)
	}
	return member{}, fmt.Errorf("%s: write %s", otherwise, strings.Join(close, " or "))
}

// Plugins lists the libraries that the stand-in loads itself.
func (h *Host) Plugins() (all []sim.StandInPlugin) {
	for _, lib := range h.libraries {
		state := "not loaded"
		if lib.running() {
			state = "loaded"
		}
		all = append(all, sim.StandInPlugin{API: lib.side.api.Name, Name: lib.name, State: state})
	}
	return all
}

// Holdings describes the callbacks and objects that a script can call, a line each.
func (h *Host) Holdings() (lines []string) {
	for _, l := range h.running() {
		for _, k := range l.keptWhere(func(*kept) bool { return true }) {
			lines = append(lines, fmt.Sprintf("%s: a callback through %s", l.name, k.name()))
		}
		h.newest(func(o *object) bool {
			if o.load == l && !o.ofHost {
				lines = append(lines, fmt.Sprintf("%s: %s", l.name, o))
			}
			return false
		})
	}
	return lines
}

// Completions returns the starts of the lines that reach a running plugin.
func (h *Host) Completions() (lines []string) {
	for _, lib := range h.libraries {
		lines = append(lines, "/reload "+lib.name, "/unload "+lib.name)
	}
	for _, m := range h.callable() {
		lines = append(lines, "/call "+m.name)
	}
	for _, r := range h.answerable {
		if slices.ContainsFunc(h.libraries, func(lib *library) bool { return lib.side.sees(r) }) {
			for _, c := range r.Functions {
				lines = append(lines, "/answer "+c.Subject)
			}
		}
	}
	return lines
}
