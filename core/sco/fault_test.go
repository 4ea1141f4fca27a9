package sco_test

import (
	"strings"
	"testing"

	"abikit/core/sco"
	"abikit/internal/testkit"
	"abikit/sdk/go/cabi"
	"abikit/sdk/go/scoapi"
)

func TestAFaultInAnyCallbackStopsOnlyItsPlugin(t *testing.T) {
	for where, provoke := range map[string]func(*rig){
		"tick":        func(r *rig) { r.tell("a", "on tick segv"); r.tick() },
		"ping":        func(r *rig) { r.tell("a", "on ping segv"); r.ok(r.Raise("ping", 0)) },
		"task":        func(r *rig) { r.tell("a", "both post segv and post say never"); r.tick() },
		"a.do":        func(r *rig) { r.invoke("a.do", "segv", scoapi.Crashed, "") },
		"invoke done": func(r *rig) { r.tell("a", "both then segv and invoke b.do") },
	} {
		t.Run(where, func(t *testing.T) {
			r := newRig(t, puppet{id: "a", load: "provide; on later say never"}, puppet{id: "b", load: "on later say heard"}).start()
			provoke(r)
			r.loggedAmong(`[plugin] crashed inside plugin "a" during `+where+": ...", "release a", "[plugin] a crashed in "+where+" (...) and was disabled")
			r.states("a crashed: crashed in "+where+" (...)", "b loaded")

			r.tick()
			r.ok(r.Raise("later", 0))
			r.tell("b", "query a")
			r.tell("b", "raw a.do")
			r.invoke("a.do", "", scoapi.NotFound, "")
			r.ok(r.Stop())
			r.logged("[b] heard", "[b] query NOT_FOUND", "[b] raw NOT_FOUND empty", "[b] unload", "release b", "close")
		})
	}
}

func TestEveryKindOfFaultIsContained(t *testing.T) {
	for _, step := range []string{"segv", "strlen", "overflow", "wild"} {
		t.Run(step, func(t *testing.T) {
			r := newRig(t, puppet{id: "a", load: "on tick " + step}, puppet{id: "b", load: "on tick say tick"}).start()
			r.tick()
			r.loggedAmong("[plugin] a crashed in tick (...) and was disabled", "[b] tick")
		})
	}
}

func TestAnUncaughtExceptionIsAFault(t *testing.T) {
	r := newRig(t)
	r.library("thrower", "", r.read(testkit.CXX(t, `
		#include "sco_api.h"
		static const sco_plugin_info info = {sizeof info, 1, 0, "thrower", nullptr, nullptr};
		extern "C" SCO_EXPORT const sco_plugin_info *sco_plugin_query() { return &info; }
		extern "C" SCO_EXPORT sco_result sco_plugin_load(const sco_api *, sco_plugin *) { throw 1; }
		extern "C" SCO_EXPORT void sco_plugin_unload() {}`)))
	r.start().states("thrower crashed: crashed in sco_plugin_load (...)")
}

func TestFaultsInEntryPoints(t *testing.T) {
	r := newRig(t,
		puppet{id: "a", query: "segv"},
		puppet{id: "b", load: "on tick say never; segv"},
		puppet{id: "c", requires: "b"},
		puppet{id: "d", load: "invoke d.do segv"},
		puppet{id: "e", load: "provide", unload: "segv"},
		puppet{id: "f", load: "query e"},
		puppet{id: "g", unload: "segv"},
	).start()
	r.fresh()
	r.tick()
	r.logged()
	r.ok(r.Stop())
	r.states(
		"a crashed: crashed in sco_plugin_query (...)",
		"b crashed: crashed in sco_plugin_load (...)",
		"c refused: requires b: plugin 'b' is crashed (crashed in sco_plugin_load (...))",
		"d crashed: crashed in d.do (...)",
		"e faulted: crashed in sco_plugin_unload (...restart the game",
		"f unloaded",
		"g crashed: crashed in sco_plugin_unload (...)")
}

func TestANestedFaultAnswersCrashedAndSparesTheInvoker(t *testing.T) {
	r := newRig(t, puppet{id: "a"}, puppet{id: "b"}, puppet{id: "c"}, puppet{id: "d"}).start()
	r.tell("a", "invoke b.do invoke c.do segv")
	r.loggedAmong("[plugin] c crashed in c.do ...", "[b] done CRASHED", "[b] invoke CRASHED", "[a] done OK from b")
	r.tell("a", "raw d.do segv")
	r.loggedAmong("[plugin] d crashed in d.do ...", "[a] raw CRASHED empty")

	// A plugin that crashed further in runs on to its return, with a dead handle.
	r.tell("a", "both invoke b.do invoke a.do segv and say never")
	r.logged(`[plugin] crashed inside plugin "a"...`, "release a", "[plugin] a crashed ...", "[b] done CRASHED", "[b] invoke CRASHED")
	r.states("a crashed...", "b loaded", "c crashed...", "d crashed...")
}

func providerAndCaller(t *testing.T) *rig {
	r := newRig(t,
		puppet{id: "caller", requires: "svc", load: "query svc"},
		puppet{id: "other"},
		puppet{id: "svc", load: "provide; on tick say tick; post say task"},
	).start()
	r.fresh()
	return r
}

func TestAProviderIsBlamedForItsOwnFault(t *testing.T) {
	for _, step := range []string{"segv", "strlen", "wild", "overflow"} {
		t.Run(step, func(t *testing.T) {
			r := providerAndCaller(t)
			r.invoke("caller.do", "call "+step, scoapi.Crashed, "")
			r.logged(`[plugin] crashed inside plugin "svc"...`, "[plugin] svc faulted: ...restart the game")
			r.states("caller loaded", "other loaded", "svc faulted: crashed in a service call from caller in caller.do (...restart the game")
			if line := r.StatusLine(); line != "svc faulted: restart the game" || !r.Status().RestartRequired {
				t.Errorf("status: %q, %+v", line, r.Status())
			}

			r.tick()
			r.tell("other", "query svc")
			r.invoke("caller.do", "call provide", scoapi.BadArg, "from caller")
			r.invoke("sco.reload", "svc", scoapi.Failed, "'svc' is faulted...restart the game to reload it")
			r.invoke("sco.reload", "caller", scoapi.Failed, "'caller' requires svc: plugin 'svc' is faulted (crashed in ...")
			r.logged("[other] query NOT_FOUND", "[plugin] reload svc: ...", "[plugin] reload caller: ...")

			r.tell("other", "invoke caller.do call segv")
			r.logged(`[plugin] crashed inside plugin "svc"...`, "[plugin] svc faulted again in a service call from caller in caller.do",
				"[other] done CRASHED", "[other] invoke CRASHED")
			r.ok(r.Stop())
			r.logged("[caller] unload", "release caller", "[other] unload", "release other", "close")
		})
	}
}

func TestTheOwnerKeepsTheBlameForItsOwnFault(t *testing.T) {
	r := providerAndCaller(t)
	r.invoke("caller.do", "both call and segv", scoapi.Crashed, "")
	r.states("caller crashed: ...", "other loaded", "svc loaded")
}

func TestAReleasedTableStillMakesItsProviderFaulted(t *testing.T) {
	r := providerAndCaller(t)
	r.invoke("svc.do", "both release and segv", scoapi.Crashed, "")
	r.states("caller loaded", "other loaded", "svc faulted: crashed in svc.do ...")
}

func TestAFaultOffTheGameThreadWithdrawsAtOnceAndSettlesInTheNextTick(t *testing.T) {
	r := newRig(t, puppet{id: "a", load: "provide; on tick say never; post say never"}, puppet{id: "b"}).start()
	r.fresh()
	r.tell("a", "thread wild")
	r.tell("b", "query a")
	r.logged(`[plugin] crashed inside plugin "a"...`, "[b] query NOT_FOUND")
	r.states("a loaded", "b loaded")
	r.tick()
	r.logged("release a", "[plugin] a crashed in a call off the game thread (...) and was disabled")
	r.states("a crashed: ...", "b loaded")
}

func TestEndlessInvokesEndInTooMany(t *testing.T) {
	r := newRig(t, puppet{id: "a"}).start()
	r.invoke("a.do", "echo a.do", scoapi.TooMany, "from a")
	r.tell("a", "")
}

func TestAFencedTableNamesTheMemberThatAnOlderHostLacks(t *testing.T) {
	r := newRig(t, puppet{id: "a", load: "provide"})
	r.opts.API, r.opts.Bind.Fenced = cabi.Version{Major: 1}, true
	r.start().loggedAmong("...; it used sco_api.provide_service (since 1.1) on a 1.0 host without SCO_API_HAS")
}

func TestAPanicInTheHostDuringAWithdrawalStopsTheProcess(t *testing.T) {
	output, err := testkit.InChild(t, func() {
		r := newRig(t, puppet{id: "a"}, puppet{id: "b"})
		r.opts.Extensions = []sco.Extension{extension(func(*sco.Host) (sco.Hooks, error) {
			return sco.Hooks{Release: func(*sco.Plugin) { panic("broken hook") }}, nil
		})}
		r.start().tell("a", "invoke b.do segv")
	})
	if err == nil || !strings.Contains(output, "is stopping the process: panic: broken hook") {
		t.Errorf("the process ended with %v:\n%s", err, output)
	}
}
