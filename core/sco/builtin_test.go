package sco_test

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"abikit/core/native"
	"abikit/core/sco"
	"abikit/core/sco/capture"
	"abikit/core/sco/manifest"
	"abikit/sdk/go/cabi"
	"abikit/sdk/go/scoapi"
)

// goPlugin is a built-in or a script.
type goPlugin struct {
	info    scoapi.PluginInfo
	load    func(*scoapi.API) error
	onClose func()
	api     *scoapi.API
}

func newGoPlugin(name string, load func(*scoapi.API) error) *goPlugin {
	return &goPlugin{info: scoapi.PluginInfo{APIMajor: 1, Name: name, Version: "2.0"}, load: load}
}

func (g *goPlugin) itself() scoapi.Lifecycle { return g }

func builtin(id string, load func(*scoapi.API) error) sco.Builtin {
	return sco.Builtin{ID: id, New: newGoPlugin(id, load).itself}
}

// observer adds a built-in to r, and starts the host. It returns the built-in's view of the table.
func (r *rig) observer() *scoapi.API {
	p := newGoPlugin("observer", nil)
	r.opts.Builtins = append(r.opts.Builtins, sco.Builtin{ID: "observer", New: p.itself})
	r.start().fresh()
	return p.api
}

func (p *goPlugin) Info() *scoapi.PluginInfo { return &p.info }
func (p *goPlugin) Unload()                  { p.api.Log(scoapi.LogInfo, "unload") }
func (p *goPlugin) Close()                   { p.onClose() }

func (p *goPlugin) Load(api *scoapi.API) error {
	p.api = api
	if p.load == nil {
		return nil
	}
	return p.load(api)
}

func onTick(listener func()) func(*scoapi.API) error {
	return func(api *scoapi.API) error {
		_, err := api.Subscribe("tick", func(string, cabi.Address) { listener() })
		return err
	}
}

func TestBuiltinsPassTheSameChecks(t *testing.T) {
	future := newGoPlugin("future", nil)
	future.info.APIMajor = 2
	r := newRig(t, puppet{id: "a", requires: "sound.cmd"}, puppet{id: "b", requires: "fails"}, puppet{id: "sound"})
	r.opts.Builtins = []sco.Builtin{
		builtin("sound", nil), builtin("sound", nil), builtin("game", nil), {ID: "empty"},
		{ID: "future", New: future.itself}, {ID: "y", New: newGoPlugin("x", nil).itself},
		builtin("fails", func(*scoapi.API) error { return errors.New("no network") }),
		builtin("declines", func(*scoapi.API) error { return scoapi.Unavailable }),
		builtin("panics", func(*scoapi.API) error { panic("boom") }),
		builtin("later", onTick(func() { panic("boom") })),
	}
	r.start().tick()
	r.states(
		"sound loaded",
		"sound refused: id 'sound' belongs to a built-in plugin",
		"game refused: built-in id 'game' must be ...",
		"empty refused: built-in 'empty' has no code",
		"future refused: built-in built for api 2.0",
		"y refused: built-in name 'x' does not match id 'y'",
		"fails refused: no network",
		"declines refused: sco_plugin_load returned UNAVAILABLE",
		"panics crashed: crashed in sco_plugin_load (panic: boom)",
		"later crashed: crashed in tick (panic: boom)",
		"a loaded",
		"b refused: requires fails: plugin 'fails' is refused (no network)",
		"sound refused: id 'sound' belongs to a built-in plugin")
	r.loggedAmong("[plugin] sound 2.0 builtin loaded")
	r.ok(r.Stop())
	r.logged("[a] unload", "release a", "[sound] unload", "release sound", "close")
}

func TestABuiltinProviderThatPanicsIsFaulted(t *testing.T) {
	r := newRig(t, puppet{id: "caller", load: "query inner"})
	r.opts.Builtins = []sco.Builtin{builtin("inner", func(api *scoapi.API) error {
		bridge := api.Link().Bridge
		step, err := bridge.Export(cabi.Shape{Params: 1}, 0, func(*cabi.Args) cabi.Word { panic("boom") })
		table := bridge.Alloc(8)
		cabi.Store(table, step)
		return errors.Join(err, api.ProvideService("inner", 0x10000, table))
	})}
	r.start().invoke("caller.do", "call", scoapi.Crashed, "")
	r.states("inner faulted: crashed in a service call from caller in caller.do (panic: boom)...", "caller loaded")
}

func TestAProviderThatFaultsUnderABuiltinIsBlamedOnAnyThread(t *testing.T) {
	for name, run := range map[string]func(*rig, *scoapi.API, func()){
		"game thread": func(r *rig, api *scoapi.API, call func()) { r.ok(api.RunOnGameThread(call)) },
		"goroutine": func(r *rig, api *scoapi.API, call func()) {
			done := make(chan error)
			go func() {
				call()
				_, err := api.QueryService("svc", 0x10000)
				done <- err
			}()
			if err := <-done; err != scoapi.NotFound {
				r.fatalf("the lookup was not withdrawn at once: %v", err)
			}
			r.states("observer loaded", "svc loaded")
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, puppet{id: "svc", load: "provide"})
			api := r.observer()
			table, err := api.QueryService("svc", 0x10000)
			r.ok(err)
			run(r, api, func() {
				var arena cabi.Arena
				api.Link().Call(cabi.Load[cabi.Func](table), cabi.Shape{Params: 1}, &arena, cabi.Word(arena.String("segv")))
			})
			r.tick()
			r.states("observer loaded", "svc faulted: ...")
		})
	}
}

func TestTheHostCannotBeReenteredFromACallback(t *testing.T) {
	r := newRig(t)
	var errs []error
	r.opts.Builtins = []sco.Builtin{builtin("a", onTick(func() { errs = append(errs, r.Tick(0), r.Stop(), r.Refresh()) }))}
	r.start().tick()
	if len(errs) != 3 || errs[0] != sco.ErrBusy || errs[1] != sco.ErrBusy || errs[2] != sco.ErrBusy {
		t.Errorf("got %v", errs)
	}
}

func TestTickCarriesTheTime(t *testing.T) {
	r := newRig(t)
	var name string
	var now uint32
	_, err := r.observer().Subscribe("tick", func(event string, data cabi.Address) { name, now = event, cabi.Load[uint32](data) })
	r.ok(errors.Join(err, r.Tick(4_000_000_000)))
	if name != "tick" || now != 4_000_000_000 {
		t.Errorf("heard %s at %d", name, now)
	}
}

func TestLogAndStatusLines(t *testing.T) {
	r := newRig(t)
	api := r.observer()
	api.Log(scoapi.LogWarn, "one\r\ntwo")
	api.Log(scoapi.LogError, "\x1b[2J")
	api.Log(99, strings.Repeat("x", 499)+"é")
	api.Status("a\nb" + strings.Repeat("c", 300))
	status := "observer: a b" + strings.Repeat("c", 242)
	r.logged("[observer] warning: one  two", `[observer] error: \x1b[2J`, "[observer] "+strings.Repeat("x", 499), "[status] "+status)
	if r.StatusLine() != status {
		t.Errorf("status line: %s", r.StatusLine())
	}
	r.ok(r.Stop())
}

// Whichever wins, no table is ever out for code that has been unloaded.
func TestAFirstQueryRacesAReload(t *testing.T) {
	for round := range 12 {
		r := newRig(t, puppet{id: "svc", load: "provide"})
		api := r.observer()
		var begin atomic.Bool
		got := make(chan cabi.Address)
		go func() {
			for !begin.Load() {
				runtime.Gosched()
			}
			for {
				if table, err := api.QueryService("svc", 0x10000); err == nil {
					got <- table
					return
				}
			}
		}()
		var err error
		for reloads := 0; err == nil; reloads++ {
			begin.Store(reloads >= round%3)
			err = r.Reload("svc")
		}
		if !errors.Is(err, sco.ErrRestartRequired) {
			r.fatalf("%v", err)
		}
		r.fresh()
		var arena cabi.Arena
		_, err = api.Link().Call(cabi.Load[cabi.Func](<-got), cabi.Shape{Params: 1}, &arena, cabi.Word(arena.String("say alive")))
		r.ok(err)
		r.logged("[svc] alive")
		r.ok(r.Stop())
	}
}

// scripts is a runtime whose scripts do what their one word says.
type scripts struct{ *rig }

func (s scripts) Open(_ *sco.Host, p *sco.Plugin, source []byte, _ *native.Module) (sco.Script, error) {
	script := newGoPlugin(p.ID(), nil)
	script.onClose = func() { s.Write([]byte("close " + p.ID())) }
	switch string(source) {
	case "unreadable":
		return nil, errors.New("install Lua")
	case "raises":
		script.load = func(*scoapi.API) error { return errors.New("main.lua:3: oops") }
	case "panics":
		script.load = onTick(func() { panic("boom") })
	}
	return script, nil
}

func TestScriptsGoThroughTheirRuntime(t *testing.T) {
	r := newRig(t, puppet{id: "base"})
	r.opts.Scripts = scripts{r}
	for id, source := range map[string]string{"fine": "", "huge": strings.Repeat(" ", 1<<20+1), "panics": "panics", "raises": "raises", "unreadable": "unreadable"} {
		r.manifest(id, manifest.Lua, "main.lua", "base")
		r.write(id+"/main.lua", source)
	}
	r.start().tick()
	r.tick()
	r.states("base loaded", "fine loaded", "huge refused: entry 'main.lua' is too big...", "panics crashed...",
		"raises refused: main.lua:3: oops", "unreadable refused: install Lua")
	r.loggedAmong("release raises", "close raises", "release panics", "close panics")

	r.write("fine/main.lua", "raises")
	r.invoke("sco.reload", "base", scoapi.Failed, "'fine' refused: main.lua:3: oops")
	r.loggedAmong("[fine] unload", "release fine", "close fine", "[base] unload")
}

// packs is an index that logs, and refuses a pack with a file named "bad".
type packs struct{ *rig }

func (p packs) Remove(id string) { p.Write([]byte("remove " + id)) }

func (p packs) Add(id, dir string) error {
	if _, err := os.Stat(filepath.Join(dir, "bad")); err == nil {
		return errors.New("too many files")
	}
	return nil
}

func TestDataPacksFollowTheSameRules(t *testing.T) {
	r := newRig(t, puppet{id: "a", requires: "good"}, puppet{id: "b", requires: "big"}, puppet{id: "fails", load: "fail"})
	for id, requires := range map[string]string{"big": "", "good": "", "needy": "fails"} {
		r.manifest(id, manifest.Data, "", requires)
	}
	r.write("big/bad", "")
	r.start().states("a loaded", "b loaded", "big ready", "fails refused...", "good ready", "needy refused: requires fails...")
	r.ok(r.Stop())

	r.opts.Packs = packs{r}
	r.start().states("a loaded", "b refused: requires big...", "big refused: too many files", "fails refused...", "good loaded", "needy refused...")
	r.ok(r.Reindex())
	r.write("good/bad", "")
	if err := r.Reindex(); err == nil || err.Error() != "'good' refused: too many files" {
		t.Errorf("Reindex: %v", err)
	}
	r.ok(os.Remove(r.path("good/bad")))
	r.ok(r.Refresh("good"))
	r.fresh()
	r.ok(r.Stop())
	r.logged("[a] unload", "release a", "remove good", "close")
}

type extension func(*sco.Host) (sco.Hooks, error)

func (e extension) Open(h *sco.Host) (sco.Hooks, error) { return e(h) }

func TestExtensions(t *testing.T) {
	r := newRig(t, puppet{id: "unprepared"}, puppet{id: "user", requires: "sco.extra", load: "query sco.extra"}, puppet{id: "vetoed"})
	closing := errors.New("disk full")
	r.opts.Extensions = append(r.opts.Extensions, extension(func(h *sco.Host) (sco.Hooks, error) {
		reject := func(id, unwanted string) error {
			if id == unwanted {
				return errors.New("not this one")
			}
			return nil
		}
		table := h.Binding().Link.Bridge.Alloc(8)
		if h.Publish("user.svc", 0x10000, table) == nil {
			t.Error("the host published under a plugin's id")
		}
		return sco.Hooks{
			Vet:     func(m *manifest.Manifest) error { return reject(m.ID, "vetoed") },
			Prepare: func(p *sco.Plugin) error { return reject(p.ID(), "unprepared") },
			Release: func(p *sco.Plugin) { h.Logf("second release %s", p.ID()) },
			Close:   func() error { return closing },
		}, h.Publish("sco.extra", 0x10001, table)
	}))
	r.start().states("unprepared refused: not this one", "user loaded", "vetoed refused: plugin.ini: not this one")
	r.ok(r.Reload("user"))
	r.loggedAmong("prepare unprepared", "release unprepared", "[user] query OK", "second release user", "release user")
	if err := r.Stop(); !errors.Is(err, closing) {
		t.Errorf("Stop: %v", err)
	}
}

func TestStatusAndCaptureHoldNothingPrivate(t *testing.T) {
	r := newRig(t, puppet{id: "needy", requires: "hidden"}, puppet{id: "svc", load: "provide; say Secret; say ready"}, puppet{id: "unknown_1"})
	r.write("hidden/plugin.ini", "Secret")
	r.write("My Secret/plugin.ini", "id = other\nname = Secret\nversion = /home/Secret\napi = 1.0\nkind = data")
	r.opts.Capabilities = []string{"lamp"}
	r.opts.Capture = &capture.Buffer{AllowPluginText: true}
	r.start()
	r.ok(r.Reload("svc"))
	r.tell("unknown_1", "query svc")
	before := r.Status()
	r.invoke("svc.do", "segv", scoapi.Crashed, "")

	got, _ := json.Marshal(before)
	want := `{"product":"testhost 1.0","api":"` + scoapi.Version.String() + `","phase":"running","restart_required":false,"capabilities":{"lamp":true},"plugins":[` +
		`{"id":"unknown_2","kind":"data","manifest_valid":true,"state":"refused","reason":"id_mismatch","restart_required":false},` +
		`{"id":"unknown_3","manifest_valid":false,"state":"refused","reason":"invalid_manifest","restart_required":false},` +
		`{"id":"needy","version":"1.0.0","kind":"native","manifest_valid":true,"state":"refused","reason":"provider_refused","depends_on":["unknown_3"],"restart_required":false},` +
		`{"id":"svc","version":"1.0.0","kind":"native","manifest_valid":true,"state":"loaded","generation":2,"restart_required":false},` +
		`{"id":"unknown_1","version":"1.0.0","kind":"native","manifest_valid":true,"state":"loaded","generation":1,"restart_required":false}],` +
		`"services":[{"name":"svc","version":"1.0","owner":"svc","blocked":false,"pins_owner":true}]}`
	if string(got) != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if p := r.Status().Plugins[3]; p.State != "faulted" || p.Reason != "fault" || !p.RestartRequired {
		t.Errorf("after the fault: %+v", p)
	}

	var captured []string
	for _, e := range r.opts.Capture.Read(0, 100).Entries {
		captured = append(captured, e.Plugin+" "+e.Message)
	}
	want = "unknown_2 refused: id_mismatch, unknown_3 refused: invalid_manifest, needy refused: provider_refused, " +
		"svc ready, svc loaded, unknown_1 loaded, svc unloaded, svc ready, svc loaded, svc faulted: fault"
	if got := strings.Join(captured, ", "); got != want {
		t.Errorf("captured %s", got)
	}
}
