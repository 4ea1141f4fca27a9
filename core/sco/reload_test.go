package sco_test

import (
	"errors"
	"os"
	"strings"
	"testing"

	"abikit/core/sco"
	"abikit/core/sco/manifest"
	"abikit/internal/testkit"
	"abikit/sdk/go/scoapi"
)

// chain is top -> mid -> base and side -> base, beside a plugin that needs none of them.
func chain(t *testing.T, changes ...puppet) *rig {
	r := newRig(t,
		puppet{id: "base", load: "provide"},
		puppet{id: "lone"},
		puppet{id: "mid", requires: "base.svc"},
		puppet{id: "side", requires: "base"},
		puppet{id: "top", requires: "mid"},
	)
	r.install(changes...)
	r.start().fresh()
	return r
}

func TestReloadCascades(t *testing.T) {
	r := chain(t)
	r.tell("top", "both post say never and on game.ready say never")
	r.fresh()
	r.install(puppet{id: "base", load: "say new code"})
	r.write("base/plugin.ini", "is not read again")
	r.invoke("sco.reload", "base", scoapi.OK, "reloaded base")
	r.tick()
	r.logged(
		"[top] unload", "release top", "[side] unload", "release side", "[mid] unload", "release mid", "[base] unload", "release base",
		"prepare base", "[base] load", "[base] new code", "[plugin] reloaded base",
		"prepare mid", "[mid] load", "[plugin] reloaded mid",
		"prepare side", "[side] load", "[plugin] reloaded side",
		"prepare top", "[top] load", "[plugin] reloaded top")

	r.ok(r.Reload("mid"))
	r.fresh()
	r.ok(r.Stop())
	r.loggedAmong("[top] unload", "[mid] unload", "[side] unload", "[base] unload", "[lone] unload")
	r.noCopies()
}

func TestReloadLeavesDependentsThatAreNotLoaded(t *testing.T) {
	r := chain(t)
	r.invoke("side.do", "segv", scoapi.Crashed, "")
	r.ok(r.Reload("base"))
	r.invoke("sco.reload", "side", scoapi.Failed, "'side' is not loaded: it is crashed: ...")
	r.states("base loaded", "lone loaded", "mid loaded", "side crashed...", "top loaded")
}

func TestRefusedReloadsChangeNothing(t *testing.T) {
	for name, c := range map[string]struct {
		attempt func(*rig)
		want    string
	}{
		"from a dependent's command": {func(r *rig) { r.tell("top", "invoke sco.reload base") }, "'top' is busy..."},
		"from further in":            {func(r *rig) { r.tell("mid", "invoke lone.do invoke sco.reload base") }, "'mid' is busy..."},
		"from a task":                {func(r *rig) { r.tell("mid", "post invoke sco.reload base"); r.tick() }, "'mid' is busy..."},
		"from a listener that has left": {func(r *rig) {
			r.tell("side", "on ping both off ping and invoke sco.reload base")
			r.ok(r.Raise("ping", 0))
		}, "'side' is busy..."},
		"with a dependent's table out": {func(r *rig) {
			r.tell("top", "provide")
			r.tell("lone", "query top")
			r.invoke("sco.reload", "base", scoapi.Failed, "...")
		}, "'top' provides a service in use; restart the game to reload it"},
		"when a copy fails": {func(r *rig) {
			r.ok(os.Remove(r.path("top/top.dll")))
			r.invoke("sco.reload", "base", scoapi.Failed, "...")
		}, "cannot copy the entry of 'top': ..."},
	} {
		t.Run(name, func(t *testing.T) {
			r := chain(t)
			before := len(r.copies())
			c.attempt(r)
			r.tell("lone", "query base")
			r.loggedAmong("[plugin] reload base: "+c.want, "[lone] query OK")
			for _, p := range r.Status().Plugins {
				if p.State != "loaded" || p.Generation != 1 {
					t.Errorf("%+v", p)
				}
			}
			if after := r.copies(); len(after) != before {
				t.Errorf("copies were left: %v", after)
			}
		})
	}
}

func TestWhatCannotBeReloaded(t *testing.T) {
	r := newRig(t, puppet{id: "a"})
	r.manifest("pack", manifest.Data, "", "a")
	r.opts.Packs = packs{r}
	r.opts.Builtins = []sco.Builtin{builtin("inner", nil)}
	r.start()
	r.invoke("sco.reload", "nobody", scoapi.NotFound, "...")
	r.invoke("sco.reload", "inner", scoapi.BadArg, "...")
	r.invoke("sco.reload", "pack", scoapi.BadArg, "...")
	r.invoke("sco.reload", "a", scoapi.Failed, "the dependent 'pack' is a data plugin...")
}

func TestReloadFromCallbacks(t *testing.T) {
	r := chain(t, puppet{id: "top", requires: "mid", unload: "query base; invoke sco.reload lone"})
	r.tell("lone", "on tick both invoke sco.reload base and invoke sco.reload side")
	r.tell("side", "on tick say never")
	r.fresh()
	r.tick()
	r.loggedAmong("[top] query UNAVAILABLE", "[top] done FAILED another reload is running...", "[lone] done OK reloaded base", "[lone] done OK reloaded side")

	// From a thread, a plugin may reload itself. The load that asked is gone before it could hear.
	r.tell("lone", "thread invoke sco.reload lone")
	r.tick()
	r.logged("[lone] invoke OK", "[lone] unload", "release lone", "prepare lone", "[lone] load", "[plugin] reloaded lone")
}

func TestAFailedLoadRefusesItsDependentsAndSparesOtherBranches(t *testing.T) {
	for load, verdict := range map[string]string{"fail": "refused: sco_plugin_load returned FAILED", "segv": "crashed: crashed in sco_plugin_load..."} {
		r := chain(t)
		r.install(puppet{id: "mid", load: load})
		r.invoke("sco.reload", "base", scoapi.Failed, "'mid' "+verdict+"; 'top' refused: requires mid...")
		r.states("base loaded", "lone loaded", "mid "+verdict, "side loaded", "top refused: requires mid: plugin 'mid' is "+strings.Split(verdict, ":")[0]+" (...)")
	}
}

func TestAFailedUnloadStopsBeforeItsProviders(t *testing.T) {
	r := chain(t, puppet{id: "mid", requires: "base", unload: "segv"})
	r.invoke("sco.reload", "base", scoapi.Failed, "'mid' crashed: crashed in sco_plugin_unload...")
	r.states("base loaded", "lone loaded", "mid crashed...", "side loaded", "top refused: requires mid...")
	r.tell("lone", "query base")
	r.loggedAmong("[plugin] reloaded side", "[lone] query OK")
	if n := r.Status().Plugins[0].Generation; n != 1 {
		t.Errorf("base was loaded %d times", n)
	}
}

func TestReloadsAreUnlimitedAndLeakNothing(t *testing.T) {
	r := newRig(t, puppet{id: "a", load: "provide; on tick say tick; on ping say ping; post say task"})
	r.opts.Log = nil
	r.start()
	heapAfter := func(reloads int) int {
		for range reloads {
			r.ok(r.Reload("a"))
		}
		return testkit.LiveHeap()
	}
	const reloads = 300 // the reference host stops at 256
	if before, after := heapAfter(20), heapAfter(reloads); after-before > 128*reloads {
		t.Errorf("%d reloads kept %d bytes", reloads, after-before)
	}
	r.tell("a", "")
	if n := len(r.copies()); n > 1 {
		t.Errorf("%d copies are left", n)
	}
}

func TestRefreshSurvivesEveryTypo(t *testing.T) {
	r := chain(t)
	refresh := func(wantErr bool, changed ...string) {
		t.Helper()
		if err := r.Refresh(changed...); (err != nil) != wantErr || errors.Is(err, sco.ErrRestartRequired) {
			r.fatalf("Refresh(%v): %v", changed, err)
		}
	}
	allLoaded := []string{"base loaded", "lone loaded", "mid loaded", "side loaded", "top loaded"}
	refresh(false)
	r.logged()

	for verdict, typo := range map[string]func(){
		"refused: plugin.ini...":     func() { r.write("mid/plugin.ini", "oops") },
		"refused: requires cycle...": func() { r.manifest("mid", manifest.Native, "mid.dll", "top") },
		"refused: entry...":          func() { r.ok(os.Remove(r.path("mid/mid.dll"))) },
	} {
		typo()
		refresh(true, "mid")
		r.states("base loaded", "lone loaded", "mid "+verdict, "side loaded", "top refused: requires ...")
		r.install(puppet{id: "mid", requires: "base", unload: "segv"})
		refresh(false, "mid")
		r.states(allLoaded...)
	}
	if n := r.Status().Plugins[0].Generation; n != 1 {
		t.Errorf("base was loaded %d times", n)
	}
}

func TestRefreshBringsBackThePreviousBuildWithItsManifest(t *testing.T) {
	r := chain(t)
	r.install(puppet{id: "mid", requires: "lone", load: "fail"})
	r.install(puppet{id: "top", requires: "mid", load: "say new code"})
	if err := r.Refresh("mid", "top"); err == nil || err.Error() != "'mid': sco_plugin_load: FAILED; the previous build runs again" {
		r.fatalf("Refresh: %v", err)
	}
	r.loggedAmong("[plugin] refused mid: sco_plugin_load returned FAILED", "[mid] load", "[plugin] mid: ...runs again", "[top] new code", "[plugin] reloaded top")
	r.states("base loaded", "lone loaded", "mid loaded", "side loaded", "top loaded")
	if mid := r.Plugins()[2]; mid.After[0] != "base" || mid.Manifest.Requires[0] != "base.svc" {
		t.Errorf("mid runs with the new manifest: %+v", mid.Manifest)
	}
	r.ok(r.Stop())
	r.noCopies()
}

func TestAScriptThatFailsToLoadGivesWayToItsPreviousSource(t *testing.T) {
	r := newRig(t)
	r.opts.Scripts = scripts{r}
	r.manifest("a", manifest.Lua, "main.lua", "")
	r.write("a/main.lua", "")
	r.start().write("a/main.lua", "raises")
	for _, reload := range []func() error{func() error { return r.Reload("a") }, func() error { return r.Refresh("a") }} {
		if err := reload(); err == nil {
			t.Error("the failure was not returned")
		}
		r.states("a loaded")
	}
	r.invoke("sco.reload", "a", scoapi.Failed, "'a' refused...")
	r.states("a refused...")
}

func TestNoBuildFollowsOneThatCrashedWithItsTableOut(t *testing.T) {
	r := newRig(t, puppet{id: "a"}, puppet{id: "b"}).start()
	r.install(puppet{id: "a", load: "provide; invoke b.do query a; segv"})
	if r.Reload("a") == nil {
		t.Error("the failure was not returned")
	}
	r.states("a faulted...", "b loaded")
}

func TestRefreshFollowsTheFolder(t *testing.T) {
	r := newRig(t, puppet{id: "user", requires: "late"}).start()
	r.states("user refused: missing capability 'late'")
	r.install(puppet{id: "late"})
	r.ok(r.Refresh())
	r.states("late loaded", "user loaded")

	r.write("late/disabled", "")
	r.Refresh()
	r.states("late disabled", "user refused: requires late: ...")
	r.ok(os.Remove(r.path("late/disabled")))
	r.ok(r.Refresh())
	r.fresh()

	r.ok(os.Remove(r.path("late/plugin.ini")))
	r.Refresh("late")
	r.loggedAmong("[user] unload", "[late] unload", "[plugin] late is gone from the folder")
	r.states("user refused: missing capability 'late'")
}

func TestRefreshSaysWhenOnlyARestartWillDo(t *testing.T) {
	r := providerAndCaller(t)
	r.ok(r.Refresh("caller"))
	for _, state := range []string{"svc loaded", "svc faulted..."} {
		if err := r.Refresh("svc", "other"); !errors.Is(err, sco.ErrRestartRequired) {
			t.Errorf("%s: %v", state, err)
		}
		r.states("caller loaded", "other loaded", state)
		r.invoke("caller.do", "call segv", scoapi.Crashed, "")
	}
	r.ok(r.Stop())
	r.start().states("caller loaded", "other loaded", "svc loaded")
}
