package lua_test

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"abikit/core/sco"
	"abikit/core/sco/lua"
	"abikit/core/sco/settings"
	"abikit/core/sco/storage"
	"abikit/internal/testkit"
	"abikit/internal/testkit/scotest"
	"abikit/sdk/go/cabi"
	"abikit/sdk/go/scoapi"
)

// helpers is the first line of each script.
const helpers = `function is(want, ...) local got = table.pack(...) for i = 1, got.n do got[i] = tostring(got[i]) end ` +
	`got = table.concat(got, ' ') if got:sub(1, #want) ~= want or #got > #want and want:sub(-1) ~= ' ' then error(got .. ' is not ' .. want, 2) end end ` +
	`function command(name, fn, args) assert(sco.register_command{name = name, fn = fn, args = args}) end `

func newHost(t *testing.T, opts lua.Options) *scotest.Host {
	testkit.SkipWithout(t, "liblua5.4", lua.Available() == nil)
	opts.Time = cmp.Or(opts.Time, time.Minute) // for emulators
	store := storage.New(t.TempDir(), storage.Options{TimeLimit: opts.Time})
	return scotest.New(t, sco.Options{
		Product: "testhost 1.0", Capabilities: []string{"fly"},
		Scripts: lua.New(opts), Extensions: []sco.Extension{store, settings.New(store)},
	})
}

func start(t *testing.T, source string, manifest ...string) *scotest.Host {
	t.Helper()
	h := newHost(t, lua.Options{Memory: 8 << 20}).Script("s", helpers+source, manifest...).Start()
	h.Expect("s 1 lua loaded\n")
	return h
}

// check loads a script from testdata, which checks the sco module from the inside.
func check(t *testing.T, name string, manifest ...string) {
	source, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	start(t, string(source), manifest...)
}

func TestModule(t *testing.T) {
	check(t, "core.lua", "[settings]", "b = bool", "i = int default 3", "f = float default 2", "s = string default x", "e = enum(y,z)")
}

func TestWidgetsAndPanelBuilder(t *testing.T) { check(t, "ui.lua") }

func TestAnErrorShowsItsCallsAndADisabledScriptItsReason(t *testing.T) {
	h := start(t, `
		local function inner() return nil + 1 end
		function outer() inner() end
		command('s.fail', function() outer() end)`)
	for range 3 {
		h.Invoke("s.fail")
	}
	h.Expect("[s] error: s.fail: main.lua:2: attempt to perform arithmetic on a nil value\n[s]   stack traceback:\n"+
		"[s]     main.lua:2: in upvalue 'inner'\n[s]     main.lua:3: in function 'outer'\n[s]     main.lua:4: in function <main.lua:4>\n",
		"[s] error: script disabled: 3 errors\n[status] s: script disabled: 3 errors\n")
	if got := h.Plugins()[0].String(); got != "s 1 lua loaded: script disabled: 3 errors" {
		t.Errorf("it is listed as %q", got)
	}
	h.OK(h.Reload("s"))
	if got := h.Plugins()[0].String(); got != "s 1 lua loaded" {
		t.Errorf("after a reload it is listed as %q", got)
	}
}

func TestAScriptDisabledWhileItLoadsLeavesNothing(t *testing.T) {
	h := newHost(t, lua.Options{}).
		Script("a", helpers+"command('a.x', error) for _ = 1, 3 do sco.invoke('a.x') end print('the end')").
		Script("b", "", "requires = a").Start()
	h.Expect("[a] the end", "a 1 lua refused: script disabled while loading", "b 1 lua refused: requires a")
	h.Replies("NOT_FOUND", "a.x")
}

func TestWithoutServices(t *testing.T) {
	for _, version := range []cabi.Version{{Major: 1, Minor: 0}, {Major: 1, Minor: 1}} {
		h := newHost(t, lua.Options{})
		h.Options.Extensions, h.Options.API = nil, version
		h.Script("s", helpers+`
			is('false', sco.store.available())
			is('nil unavailable sco.storage is not available on this host', sco.store.get('k'))
			is('nil unavailable sco.settings is not available on this host', sco.settings.get('k'))
			print(sco.api_major, sco.api_minor)`).Start().Expect(fmt.Sprintf("[s] 1\t%d", version.Minor), "s 1 lua loaded")
	}
}

func TestLog(t *testing.T) {
	newHost(t, lua.Options{}).Script("s", `
		print(1, nil, 2.0, setmetatable({}, {__tostring = function() return 'own' end}))
		print()
		sco.log('warn', 'a\0b\27')
		sco.log('error', 7)
		sco.status('ready')`).Start().
		Expect("[s] 1\tnil\t2.0\town\n[s] \n", `[s] warning: a\x00b\x1b`, "[s] error: 7", "[status] s: ready")
}

func TestLoadErrorRefusesAndReleases(t *testing.T) {
	h := newHost(t, lua.Options{}).
		Script("a", helpers+"command('a.x', print)\nerror('no')").
		Script("b", "print('ran')", "requires = a").
		Script("c", "\nwhile true do end").
		Script("d", "local s = 'x' while true do s = s .. s end").Start()
	h.Expect("refused a: main.lua:2: no", "refused b: requires a", "refused c: main.lua:2: ran past its step budget", "refused d: not enough memory")
	h.Replies("NOT_FOUND", "a.x")
	h.Script("a", "")
	h.OK(h.Refresh("a"))
	h.Expect("[b] ran")
}

func TestEventsAndTasks(t *testing.T) {
	h := newHost(t, lua.Options{}).Script("s", helpers+`
		local function late() print('late') end
		local function dropped() print('dropped') end
		local function first(event, now)
			print(event, now)
			sco.unsubscribe('tick', first)
			sco.unsubscribe('tick', dropped)
			sco.subscribe('tick', late)
			sco.run_on_game_thread(function() print('task') end)
		end
		sco.subscribe('tick', first)
		sco.subscribe('tick', dropped)
		sco.subscribe('tick', function() error('once') end)
		sco.subscribe('tick', function() print('last') end)
		sco.subscribe('game.ready', print)
		sco.subscribe('game.exit', print)`).Start()
	h.Expect("[s] game.ready\tnil\n")
	h.OK(h.Tick(4_000_000_000))
	h.OK(h.Tick(0))
	h.OK(h.Stop())
	const failed = "[s] error: event tick: main.lua:13: once\n[s]   stack traceback:\n" +
		"[s]     [C]: in function 'error'\n[s]     main.lua:13: in function <main.lua:13>\n[s] last\n"
	if got, want := h.Logged(), "[s] tick\t4000000000\n"+failed+"[s] task\n"+failed+"[s] late\n[s] game.exit\tnil\n"; !strings.HasPrefix(got, want) {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestThirdErrorDisablesUntilReload(t *testing.T) {
	h := start(t, `
		command('s.fail', function() error('no') end)
		command('s.odd', function() return 1 end)
		command('s.fine', function() end)
		sco.subscribe('tick', function() print('tick') end)
		sco.run_on_game_thread(function() error('task') end)
		sco.run_on_game_thread(function() print('second task') end)`)
	h.Replies("OK", "s.fine")
	h.Replies("BAD_ARG main.lua:2: no", "s.fail")
	h.Replies("BAD_ARG a command must return a string or nil", "s.odd")
	h.OK(h.Tick(1))
	h.Expect("[s] error: s.fail: main.lua:2: no", "[s] error: task: main.lua:6: task", "[status] s: script disabled: 3 errors\n")
	h.Replies("UNAVAILABLE script disabled", "s.fail")
	if got := h.Logged(); got != "" || h.Plugins()[0].State != sco.Loaded {
		t.Errorf("%v logged %q", h.Plugins(), got)
	}
	h.OK(h.Reload("s"))
	h.Replies("OK", "s.fine")
}

func TestDisabledWhileRunning(t *testing.T) {
	h := start(t, `
		command('s.fail', error)
		command('s.outer', function()
			for i = 1, 3 do sco.invoke('s.fail') end
			is('false unavailable', sco.invoke('s.fail'))
			is('false unavailable', sco.subscribe('tick', print))
			is('false unavailable', sco.run_on_game_thread(print))
			is('false unavailable', sco.register_command{name = 's.new', fn = print})
			return 'finished'
		end)`)
	h.Replies("OK finished", "s.outer")
	h.Replies("UNAVAILABLE script disabled", "s.outer")
}

func TestOverrunStopsEveryScriptOnTheStack(t *testing.T) {
	h := newHost(t, lua.Options{}).
		Script("inner", helpers+`command('inner.spin', function() while true do end end)`).
		Script("other", helpers+`command('other.ping', function() return 'pong' end)`).
		Script("outer", helpers+`command('outer.go', function() sco.invoke('other.ping') pcall(sco.invoke, 'inner.spin') print('alive') end)`).Start()
	h.Replies("CRASHED main.lua:1: ran past its step budget", "outer.go")
	h.Expect("[inner] error: script disabled: ran past its step budget", "[outer] error: script disabled: ran past its step budget")
	h.Replies("OK pong", "other.ping")
}

func TestOverrunSparesAScriptThatOnlyHappenedToBeCalled(t *testing.T) {
	h := newHost(t, lua.Options{}).
		Script("inner", helpers+`command('inner.work', function() for i = 1, 1e5 do end return 'done' end)`).
		Script("outer", helpers+`command('outer.go', function() while true do sco.invoke('inner.work') end end)`).Start()
	h.Replies("CRASHED main.lua:1: ran past its step budget", "outer.go")
	h.Expect("[inner] error: inner.work: main.lua:1: cut short, because its caller ran past", "[outer] error: script disabled")
	h.Replies("OK done", "inner.work")
}

func TestScriptDisabledWhileLoadingIsRefused(t *testing.T) {
	newHost(t, lua.Options{}).Script("s", helpers+`command('s.fail', error) for i = 1, 3 do sco.invoke('s.fail') end`).
		Start().Expect("refused s: script disabled while loading")
}

func TestSkippedEventIsLogged(t *testing.T) {
	h := newHost(t, lua.Options{})
	h.Builtin("b", func(api *scoapi.API) error {
		raise, err := scoapi.NewCommandFn(api.Link(), 0, func([]scoapi.Arg) (string, error) { return "", h.Raise("game.again", 0) })
		return cmp.Or(err, api.RegisterCommand(&scoapi.Command{Name: "b.raise", Fn: raise}))
	}).Script("s", `sco.subscribe('game.again', function() sco.invoke('b.raise') end)`).Start()
	h.Replies("OK", "b.raise")
	h.Expect("[s] warning: event game.again was skipped: scripts are nested too deeply")
}

func TestNativeFaultUnderAScript(t *testing.T) {
	h := newHost(t, lua.Options{}).Library("c", testkit.C(t, `
		#include <sco_api.h>
		static sco_result crash(const sco_arg *a, uint32_t n, void *ctx, char *reply, uint32_t size) {
			return (void)a, (void)n, (void)reply, (void)size, *(volatile sco_result *)ctx;
		}
		static const sco_plugin_info info = {sizeof info, 1, 0, "c", "1", "test"};
		SCO_EXPORT const sco_plugin_info *sco_plugin_query(void) { return &info; }
		SCO_EXPORT sco_result sco_plugin_load(const sco_api *api, sco_plugin *self) {
			return api->register_command(self, &(sco_command){.size = sizeof(sco_command), .name = "c.crash", .fn = crash});
		}
		SCO_EXPORT void sco_plugin_unload(void) {}`))
	h.Script("s", helpers+`is('false crashed ', sco.invoke('c.crash')) is('false not_found', sco.invoke('c.crash'))`).Start()
	h.Expect("c 1 native crashed", "s 1 lua loaded")
}

func TestScriptsIgnoreANativePluginsLocaleAndRounding(t *testing.T) {
	h := newHost(t, lua.Options{}).Library("c", testkit.C(t, `
		#include <fenv.h>
		#include <locale.h>
		#include <stdio.h>
		#include <sco_api.h>
		static const sco_api *host;
		static sco_plugin *me;
		static sco_result show(const sco_arg *a, uint32_t n, void *ctx, char *reply, uint32_t size) {
			host->invoke(me, "s.show", 0, 0, 0, 0);
			return (void)a, (void)n, (void)ctx, snprintf(reply, size, "%.1f", 2.5), SCO_OK;
		}
		static const sco_plugin_info info = {sizeof info, 1, 0, "c", "1", "test"};
		SCO_EXPORT const sco_plugin_info *sco_plugin_query(void) { return &info; }
		SCO_EXPORT sco_result sco_plugin_load(const sco_api *api, sco_plugin *self) {
			host = api, me = self;
			setlocale(LC_ALL, "`+testkit.CommaLocale(t)+`");
			fesetround(FE_UPWARD);
			return api->register_command(self, &(sco_command){.size = sizeof(sco_command), .name = "c.show", .fn = show});
		}
		SCO_EXPORT void sco_plugin_unload(void) {}`, "-lm"))
	h.Script("s", helpers+`
		local function show() print(2.5, tonumber('0.5'), 1 + tonumber('1e-30') == 1) end
		command('s.show', show) show()`).Start()
	h.Expect("[s] 2.5\t0.5\ttrue\n")
	h.Replies("OK 2,5", "c.show")
	h.Expect("[s] 2.5\t0.5\ttrue\n")
}

func TestReloadCascadesAndChangesSignatures(t *testing.T) {
	provider := func(kind string) string {
		return helpers + `command('base.show', tostring, {{name = 'n', type = '` + kind + `'}})`
	}
	h := newHost(t, lua.Options{}).Script("base", provider("int")).
		Script("addon", `print(sco.invoke('base.show', 1))`, "requires = base").
		Script("tool", helpers+`command('tool.reload', function() return select(2, assert(sco.invoke('sco.reload', 'base'))) end)`).Start()
	h.Expect("[addon] true\t1\n")
	h.Script("base", provider("float")).Replies("OK reloaded base", "tool.reload")
	h.Expect("[addon] true\t1.0\n")
	// The scripts that a script loads are on its budget.
	h.Script("base", "while true do end").Replies("CRASHED main.lua:1: ran past its step budget", "tool.reload")
}

func TestScriptLimit(t *testing.T) {
	h := newHost(t, lua.Options{})
	for i := range 65 {
		h.Script(fmt.Sprintf("s%02d", i), "")
	}
	h.Start().Expect("refused s64: too many scripts", "65 found, 64 loaded")
	h.OK(h.Reload("s00"))
}

func TestArgumentsReachAScript(t *testing.T) {
	h := start(t, `command('s.show', function(...) return ('%q %q %q %q'):format(...) end,
		{{name = 'i', type = 'int'}, {name = 'f', type = 'float'}, {name = 's', type = 'string'}, {name = 'b', type = 'bool'}})`)
	result, reply := h.Invoke("s.show", scoapi.Arg{I: 1<<62 + 1}, scoapi.Arg{Type: scoapi.ArgFloat, F: 1},
		scoapi.Arg{Type: scoapi.ArgString, S: cabi.Some("é")}, scoapi.Arg{Type: scoapi.ArgBool})
	if result != scoapi.OK || reply != `4611686018427387905 0x1p+0 "é" false` {
		t.Errorf("got %v %s", result, reply)
	}
}

func TestEndlessCollectionStopsOnlyItsScript(t *testing.T) {
	const weakChain = `local function build()
		local chain, links, random = setmetatable({}, {__mode = 'k'}), {}, math.random
		for i = 1, 3e4 do local j = random(i) links[i] = links[j] links[j] = {} end
		for i = 2, #links do chain[links[i - 1]] = links[i] end
		first, links = links[1], nil
		local litter = ('x'):rep(1024):rep(1024)
		while true do local _ = litter .. 'x' end
	end `
	h := newHost(t, lua.Options{Time: 200 * time.Millisecond}).
		Script("early", weakChain+`build()`).
		Script("late", helpers+weakChain+`command('late.build', function() pcall(build) end)`).
		Script("other", helpers+`command('other.ping', function() return 'pong' end)`).Start()
	h.Expect("refused early: ", "it took over 200ms")
	if result, reply := h.Invoke("late.build"); result != scoapi.Crashed || !strings.HasSuffix(reply, "it took over 200ms") {
		t.Errorf("got %v %q", result, reply)
	}
	h.Expect("[late] error: script disabled: ran past its step budget")
	h.Replies("UNAVAILABLE script disabled", "late.build")
	h.Replies("OK pong", "other.ping")
	h.OK(h.Reload("late"))
}
