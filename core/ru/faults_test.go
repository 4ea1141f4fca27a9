package ru

import (
	"strings"
	"testing"

	"abikit/core"
	"abikit/internal/testkit"
	"abikit/sdk/go/cabi"
	"abikit/sdk/go/ruapi"
)

const bystander = `static int load(void) { return !CALL(on_frame, say_tick, "alive"); }`

func TestEachKindOfFaultStopsOnlyItsPluginAndAFixLoads(t *testing.T) {
	for name, c := range map[string]struct{ code, cause string }{
		"segfault":       {"SEGFAULT", "* in tick"},
		"abort":          {"abort()", "* in tick"},
		"stack overflow": {"deep(0)", "stack overflow*"},
		"exception":      {"throw 1", "*exception*"},
		"wild argument":  {"CALL(log, 0, (const char *)16)", "bad pointer *"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.install("a", `
				static int deep(volatile char *above) { volatile char here[256]; here[0] = 1; return deep(here) + here[0]; }
				TICK(tick) { CALL(post_to_game_thread, say_task, TEXT_OF("task")); `+c.code+`; }
				static int load(void) { CALL(on_tick, tick, NULL); return !CALL(on_frame, say_tick, TEXT_OF("frame")); }
				static void unload(void) { SAY("unload"); }`)
			r.install("b", bystander)
			r.run()
			r.run()
			r.expect(`a: error: crashed inside plugin "a" during on_tick: `+c.cause, "plugin: stopped a; *", "b: alive", "b: alive")
			equal(t, "state", r.state("a"), Crashed)
			equal(t, "failures", r.Failures(), 1)
			equal(t, "events", r.count(core.Crashed), 1)
			r.install("a", announces)
			r.run("ru plugin reload a")
			r.expect("a: load 1.0", "plugin: reloaded a", "b: alive")
		})
	}
}

func TestFaultInEachKindOfCallbackNamesIt(t *testing.T) {
	const source = `#include "readyup/selftest_iface.h"
		static int boom() { SEGFAULT; return 1; }
		static const ru_selftest_iface_v1 test = {sizeof test, (void *)boom};
		COMMAND(go) {
			if (*c->argv[1] == 't') CALL(post_to_game_thread, (void *)boom, NULL);
			if (*c->argv[1] == 'c') CALL(cvar_query, "x", (void *)boom, NULL);
			if (*c->argv[1] == 'p') CHECK(CALL(for_each_player, (void *)boom, NULL) == 1 && !CALL(chat_all, "dead", 0));
		}
		static int load(void) {
			CALL(register_console_command, "go", go, NULL);
			CALL(register_chat_command, ".boom", (void *)boom, NULL);
			CALL(subscribe, RU_EVENT_ANY, (void *)boom, NULL);
			CALL(subscribe_game_event, "raw", (void *)boom, NULL);
			CALL(subscribe_log_line, (void *)boom, NULL);
			CALL(filter_client_command, "kill", (void *)boom, NULL);
			CALL(set_admin_provider, (void *)boom, NULL);
			return !CALL(provide_interface, RU_SELFTEST_IFACE_PREFIX "a", 1, (void *)&test);
		}
		static void unload(void) { boom(); }`
	for where, provoke := range map[string]func(*rig){
		"task":                  func(r *rig) { r.run("go task") },
		"cvar answer x":         func(r *rig) { r.run("go cvar"); r.pass(3) },
		"for_each_player":       func(r *rig) { r.run("go players") },
		"chat command .boom":    func(r *rig) { r.says(".boom") },
		"event *":               func(r *rig) { r.Event(NewEvent(ruapi.EventRoundEnd)) },
		"game event raw":        func(r *rig) { r.GameEvent("raw", Fields{}) },
		"log line":              func(r *rig) { r.LogLine("x") },
		"client filter kill":    func(r *rig) { equal(r.t, "blocked", r.ClientCommand(3, alice, "kill"), false) },
		"admin provider":        func(r *rig) { offThread(func() { equal(r.t, "admin", r.IsAdmin(alice), false) }) },
		"*selftest*":            func(r *rig) { r.run("ru selftest") },
		"readyup_plugin_unload": func(r *rig) { r.run("ru plugin unload a") },
	} {
		t.Run(where, func(t *testing.T) {
			r := start(t, source)
			provoke(r)
			r.Frame(true)
			r.expectAmong(`a: error: crashed inside plugin "a" during ` + where + ": *")
			equal(t, "state", r.state("a"), Crashed)
			equal(t, "its command is routed", r.Console("go x"), false)
		})
	}
}

func TestWhatWasDueInTheFrameOfACrashIsNotDelivered(t *testing.T) {
	r := start(t, `
		static void boom(void *user) { SEGFAULT; }
		static void answer(void *user, const char *name, const char *value) { CHECK(0); }
		COMMAND(prime) {
			CALL(post_to_game_thread, boom, NULL);
			CALL(post_to_game_thread, (void *)answer, NULL);
			CALL(cvar_query, "x", answer, NULL);
		}
		static int load(void) { return !CALL(register_console_command, "prime", prime, NULL); }`)
	r.run("prime")
	r.ConsoleOutput("x = 1")
	r.run()
	r.expect("game> x", `a: error: crashed inside plugin "a" during task: *`, "plugin: stopped a; *")
}

func TestAWildSelfTestTableIsAFaultOfItsPlugin(t *testing.T) {
	r := start(t, `static int load(void) { return !CALL(provide_interface, "readyup.selftest.a", 1, (void *)16); }`)
	equal(t, "summary", summarize(r.SelfTest()).Summary, "FAIL 1/2")
	r.expect(`a: error: crashed inside plugin "a" during interface readyup.selftest.a: bad pointer*`, "plugin: stopped a; *")
}

func TestFaultInInfoOrLoadFailsTheLoad(t *testing.T) {
	r := newRig(t)
	testkit.Install(t, testkit.C(t, bare("*(ru_plugin_info *volatile *)8")), r.path("a"))
	r.install("b", `static int load(void) { CALL(on_tick, say_tick, TEXT_OF("tick")); throw 1; }`)
	r.Frame(true)
	r.expect(`a: error: crashed inside plugin "a" during readyup_plugin_info: *`, "plugin: failed to load a: crashed *",
		`b: error: crashed inside plugin "b" during readyup_plugin_load: *`, "plugin: failed to load b: crashed *")
	equal(t, "states", [2]State{r.state("a"), r.state("b")}, [2]State{Crashed, Crashed})
	equal(t, "failures", r.Failures(), 2)
}

func TestFaultBehindAnInterfaceIsItsProvidersAndThenThatOfWhoKeptThePointer(t *testing.T) {
	r := newRig(t)
	r.install("a", `
		static void broken(void) { SEGFAULT; }
		static int load(void) { return !CALL(provide_interface, "i", 1, broken); }`)
	r.install("b", `
		static void (*kept)(void);
		TICK(tick) { kept(); SAY("returned"); }
		static int load(void) { kept = CALL(get_interface, "i", 1); return !CALL(on_tick, tick, NULL); }`)
	r.run()
	r.expect(`a: error: crashed inside plugin "a" during a call from b in on_tick: *`, "plugin: stopped a; *")
	r.run()
	r.expect(`b: error: crashed inside plugin "b" during on_tick, through a pointer that it kept into a: *`, "plugin: stopped b; *")
}

func TestFaultOnAPluginsOwnThreadEndsTheProcessAndNamesIt(t *testing.T) {
	const source = `THREAD(worker) { SEGFAULT; return 0; } static int load(void) { join(start(worker, NULL)); return 0; }`
	r := newRig(t)
	r.install("a", source)
	output, err := testkit.InChild(t, func() { r.Frame(true) })
	if err == nil || !strings.Contains(output, `crashed inside plugin "a"`) {
		t.Errorf("the process ended with %v and said:\n%s", err, output)
	}
}

type panicking struct{}

func (panicking) Info() *ruapi.PluginInfo {
	return &ruapi.PluginInfo{Name: "g", Version: "1", APIVersion: ruapi.Version}
}

func (panicking) Load(api *ruapi.API, _ cabi.Version) error {
	_, err := api.OnTick(func(*ruapi.TickInfo) { panic("boom") })
	return err
}

func (panicking) Unload() {}

func TestPanicInAGoBuiltinIsAFault(t *testing.T) {
	r := start(t, bystander, func(o *Options) {
		o.Builtins = map[string]func() ruapi.Lifecycle{"g": func() ruapi.Lifecycle { return panicking{} }}
	})
	r.expect(`g: error: crashed inside plugin "g" during on_tick: panic: boom*`, "plugin: stopped g; *", "a: alive")
}

func TestFencedTableNamesTheMemberThatAnOlderHostLacks(t *testing.T) {
	r := newRig(t, func(o *Options) { o.Version, o.Checks.Fenced = cabi.Version{Major: 1, Minor: 1}, true })
	r.install("a", `static int load(void) { return !CALL(on_frame, say_tick, ""); }`)
	r.Frame(true)
	r.expectAmong("a: error: *; it used ru_api.on_frame (since 1.2) on a 1.1 host without RU_API_HAS")
}
