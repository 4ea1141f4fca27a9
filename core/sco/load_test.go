package sco_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"abikit/core/sco"
	"abikit/core/sco/manifest"
	"abikit/internal/testkit"
	"abikit/sdk/go/cabi"
	"abikit/sdk/go/scoapi"
)

func TestStartAndStopKeepTheirOrder(t *testing.T) {
	r := newRig(t,
		puppet{id: "aaa", requires: "zzz.svc", load: "on game.ready say ready; on game.exit post say never"},
		puppet{id: "mmm", load: "invoke sco.reload zzz"},
		puppet{id: "zzz"},
	).start()
	r.logged(
		"prepare mmm", "[mmm] load", "[mmm] done NOT_FOUND", "[mmm] invoke NOT_FOUND",
		"prepare zzz", "[zzz] load",
		"prepare aaa", "[aaa] load", "[aaa] subscribe OK", "[aaa] subscribe OK",
		"[plugin] 3 found, 3 loaded (plugins = on)",
		"[plugin] aaa 1.0.0 native loaded", "[plugin] mmm 1.0.0 native loaded", "[plugin] zzz 1.0.0 native loaded",
		"[aaa] ready")
	r.ok(r.Stop())
	r.logged("[aaa] post OK", "[aaa] unload", "release aaa", "[zzz] unload", "release zzz", "[mmm] unload", "release mmm", "close")
	r.states("aaa unloaded", "mmm unloaded", "zzz unloaded")
	r.noCopies()
	for _, err := range []error{r.Stop(), r.Tick(0), r.Reload("aaa"), r.Refresh(), r.Raise("x", 0)} {
		if !errors.Is(err, sco.ErrStopped) {
			t.Errorf("after Stop: %v", err)
		}
	}
}

func (r *rig) copies() []string {
	found, err := filepath.Glob(r.path("*/.reload-*"))
	r.ok(err)
	return found
}

func (r *rig) noCopies() {
	r.t.Helper()
	if left := r.copies(); len(left) > 0 {
		r.fatalf("copies were left: %v", left)
	}
}

func TestPluginsAreOffByDefault(t *testing.T) {
	r := newRig(t, puppet{id: "a"})
	r.opts.Enabled = false
	r.start().logged("[plugin] 1 found, 0 loaded (plugins = off)", "[plugin] a 1.0.0 native off")
}

func TestRefusalsLeaveNothingBehind(t *testing.T) {
	r := newRig(t,
		puppet{id: "a_null", query: "fail"},
		puppet{id: "b_short", query: "size 24"},
		puppet{id: "c_major", query: "major 2"},
		puppet{id: "d_minor", query: "minor 99"},
		puppet{id: "e_name", query: "name other"},
		puppet{id: "f_nameless", query: "name"},
		puppet{id: "g_fails", load: "provide; on tick say never; post say never; fail"},
		puppet{id: "h_needs", requires: "g_fails.svc"},
		puppet{id: "i_chain", requires: "h_needs"},
		puppet{id: "l_game", requires: "game.vehicles"},
		puppet{id: "m_shelved"},
		puppet{id: "sound"},
	)
	r.library("j_junk", "", []byte("not a library"))
	r.library("k_partial", "", r.read(testkit.File(t, "testdata/puppet.c", "-DNO_UNLOAD")))
	r.write("m_shelved/disabled", "")
	r.manifest("n_script", manifest.Lua, "main.lua", "")
	r.write("n_script/main.lua", "")
	var refused int
	r.opts.OnChange = func(p sco.PluginInfo) {
		if p.State.Failed() {
			refused++
		}
	}
	r.start().states(
		"a_null refused: sco_plugin_query returned NULL",
		"b_short refused: sco_plugin_query: sco_plugin_info.size is under 32",
		"c_major refused: DLL built for api 2.0",
		"d_minor refused: DLL built for api 1.99",
		"e_name refused: DLL name 'other' does not match id 'e_name'",
		"f_nameless refused: sco_plugin_query: sco_plugin_info.name is NULL",
		"g_fails refused: sco_plugin_load returned FAILED",
		"h_needs refused: requires g_fails: plugin 'g_fails' is refused (sco_plugin_load returned FAILED)",
		"i_chain refused: requires h_needs: plugin 'h_needs' is refused (requires g_fails: ...)",
		"j_junk refused: cannot load 'j_junk.dll': ...",
		"k_partial refused: missing export sco_plugin_unload",
		"l_game refused: requires service game.vehicles: no plugin provides it",
		"m_shelved disabled",
		"n_script refused: no script runtime",
		"sound loaded")
	r.loggedAmong("[plugin] refused l_game: requires service ...", "[g_fails] load", "release g_fails",
		"[plugin] refused g_fails: sco_plugin_load returned FAILED", "[plugin] 15 found, 1 loaded (plugins = on)")
	if refused != 13 {
		t.Errorf("OnChange heard of %d refusals", refused)
	}

	r.tick()
	r.invoke("g_fails.do", "", scoapi.NotFound, "")
	r.tell("sound", "query g_fails")
	r.ok(r.Stop())
	r.logged("[sound] query NOT_FOUND", "[sound] unload", "release sound", "close")
	r.noCopies()
}

func TestAProviderRefusedWithItsTableOutIsRetained(t *testing.T) {
	r := newRig(t, puppet{id: "a", load: "on lend query b"}, puppet{id: "b", load: "provide; invoke a.do query b; fail"}).start()
	r.states("a loaded", "b refused: sco_plugin_load returned FAILED")
	r.fresh()
	r.tell("a", "call") // its code is still there
	r.invoke("sco.reload", "b", scoapi.Failed, "...restart the game to reload it")
	r.ok(r.Stop())
	r.logged("[plugin] reload b: ...", "[a] unload", "release a", "close")
}

func TestStopKeepsAProviderMappedOnceItsTableIsOut(t *testing.T) {
	r := newRig(t, puppet{id: "a", load: "provide"}, puppet{id: "b", load: "query a"}).start()
	r.ok(r.Stop())
	r.loggedAmong("[a] unload", "release a", "[plugin] a: kept mapped: its service table was handed out")
	r.states("a unloaded", "b unloaded")

	// The next host gets the new code all the same.
	r.install(puppet{id: "a", load: "say new code"})
	r.start().loggedAmong("[a] new code")
}

func TestAnOlderTable(t *testing.T) {
	r := newRig(t, puppet{id: "needs_new", query: "minor 1"}, puppet{id: "old"}, puppet{id: "says_new"})
	r.write("says_new/plugin.ini", strings.Replace(string(r.read(r.path("says_new/plugin.ini"))), "api = 1.0", "api = 1.1", 1))
	r.opts.API = cabi.Version{Major: 1}
	r.start().states("needs_new refused: DLL built for api 1.1", "old loaded", "says_new refused: built for api 1.1")
}

func TestStartFailsOnlyForTheHostsOwnFaults(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(file, nil, 0o644); err != nil {
		t.Fatal(err)
	}
	for name, opts := range map[string]sco.Options{
		"a bad capability":    {Capabilities: []string{"No Good"}},
		"an unknown version":  {API: cabi.Version{Major: 1, Minor: 99}},
		"a file for a folder": {Dir: file},
	} {
		if _, err := sco.Start(opts); err == nil {
			t.Errorf("started with %s", name)
		}
	}
}

func TestStartRemovesCopiesThatADeadRunLeft(t *testing.T) {
	r := newRig(t, puppet{id: "a"})
	r.write("a/.reload-7-a.dll.2000000000", "stale")
	r.write("a/.reload-8-a.dll", "stale")
	r.ok(r.start().Stop())
	r.noCopies()
}
