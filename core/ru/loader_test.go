package ru

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"abikit/internal/testkit"
	"abikit/sdk/go/cabi"
	"abikit/sdk/go/ruapi"
)

const announces = `
	static int load(void) { SAY("load " BUILD); return 0; }
	static void unload(void) { SAY("unload " BUILD); }`

func TestFirstFrameLoadsInNameOrderAndCloseUnloadsInReverse(t *testing.T) {
	r := newRig(t)
	r.install("c", announces)
	r.install("a", announces)
	r.write("b"+librarySuffix(), "no library")
	testkit.Install(t, r.path("a"), filepath.Join(r.dir, "deeper", "d"+librarySuffix()))
	r.expect()
	r.Frame(true)
	r.expectAmong("a: load 1.0", "plugin: loaded a 1.0 (api 1.0) from "+r.path("a"), "plugin: failed to load b: *", "c: load 1.0")
	equal(t, "plugins met", len(r.Plugins()), 3)
	equal(t, "failures", r.Failures(), 1)
	r.Close()
	r.Frame(true)
	r.expect("c: unload 1.0", "a: unload 1.0")
}

func TestGameThreadMembersAreRefusedInSilenceAtClose(t *testing.T) {
	r := start(t, idle+`static void unload(void) { SAY("stash_put %d", CALL(stash_put, "k", "v", 1)); }`)
	r.Close()
	r.expect("a: stash_put 0")
}

func TestEnvironmentChoosesTheFolderAndSkipsTheScan(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("READYUP_PLUGINS_DIR", dir)
	t.Setenv("READYUP_PLUGINS", "0")
	r := newRig(t, func(o *Options) { o.PluginsDir = "" })
	r.dir = dir
	r.install("a", announces)
	r.Frame(true)
	r.expect()
	r.run("ru plugin load a")
	r.expect("a: load 1.0", "plugin: loaded a")
}

func TestMissingFolderIsNoError(t *testing.T) {
	r := newRig(t, func(o *Options) { o.PluginsDir += "/missing" })
	r.Frame(true)
	r.expect()
}

func TestDataDirExistsBeforeLoad(t *testing.T) {
	r := start(t, `static int load(void) {
		char path[1024];
		snprintf(path, sizeof path, "%s/file", CALL(data_dir));
		FILE *f = fopen(path, "w");
		SAY("%s", CALL(config_dir));
		return !f || fclose(f);
	}`)
	r.expect("a: " + r.dir)
	if _, err := os.Stat(filepath.Join(r.dir, "a", "file")); err != nil {
		t.Error(err)
	}
}

// bare is a plugin whose info export returns the given expression.
func bare(info string) string {
	return `#include "readyup/plugin_api.h"
		READYUP_PLUGIN_EXPORT const ru_plugin_info *readyup_plugin_info(void) { static ru_plugin_info i = {40, 0x10000, "a"}; return ` + info + `; }
		READYUP_PLUGIN_EXPORT int readyup_plugin_load(const ru_api *api, uint32_t version) { return 0; }
		READYUP_PLUGIN_EXPORT void readyup_plugin_unload(void) {}`
}

func TestEachRefusalGivesItsReasonAndLeavesNothing(t *testing.T) {
	library := func(source string) func(*rig) {
		return func(r *rig) { testkit.Install(r.t, testkit.C(r.t, source), r.path("a")) }
	}
	for name, c := range map[string]struct {
		prepare func(*rig)
		reason  string
	}{
		"folder":         {func(r *rig) { os.Mkdir(r.path("a"), 0o755) }, "* is not a regular file"},
		"no library":     {func(r *rig) { r.write("a"+librarySuffix(), "text") }, "*library*"},
		"missing export": {library(strings.Replace(bare("&i"), "plugin_unload", "other", 1)), "*readyup_plugin_unload*"},
		"NULL info":      {library(bare("NULL")), "readyup_plugin_info*NULL*"},
		"short info":     {library(bare("i.struct_size = 39, &i")), "readyup_plugin_info*struct_size*"},
		"nameless":       {library(bare("i.name = NULL, &i")), "readyup_plugin_info*name*"},
		"other major":    {library(bare("i.api_version = 0x20000, &i")), "*2.0*"},
		"higher minor":   {library(bare("i.api_version = 0x103e7, &i")), "*1.999*"},
		"other name":     {library(bare(`i.name = "b", &i`)), `it calls itself "b", which does not match *`},
		"load fails": {func(r *rig) {
			r.install("a", `static void unload(void) { SAY("unload"); }
				static int load(void) {
					CALL(on_tick, say_tick, "tick");
					CALL(post_to_game_thread, say_task, "task");
					CALL(register_console_command, "cmd", say_command, "");
					return 7;
				}`)
		}, "readyup_plugin_load returned 7"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.Frame(true)
			c.prepare(r)
			r.run("ru plugin load a")
			r.expect("plugin: load a failed: " + c.reason)
			equal(t, "state", r.state("a"), Refused)
			equal(t, "its command is routed", r.Console("cmd"), false)
			r.expectNoCopies()
			if _, err := os.Stat(filepath.Join(r.dir, "a")); err == nil {
				t.Error("its data folder was left behind")
			}
		})
	}
}

func (r *rig) expectNoCopies() {
	r.t.Helper()
	if hidden, _ := filepath.Glob(filepath.Join(r.dir, ".*")); len(hidden) > 0 {
		r.t.Errorf("left behind: %v", hidden)
	}
}

func TestBadNameSecondLoadAndMissingFileAreRefused(t *testing.T) {
	r := newRig(t)
	r.install("a", idle)
	r.write("Bad Name"+librarySuffix(), "")
	r.run("ru plugin load a", "ru plugin unload b", "ru plugin load c")
	r.expect("plugin: failed to load Bad Name: the name must be 1-32 of a-z0-9_-", "plugin: load a failed: already loaded",
		"plugin: unload b failed: not loaded", "plugin: load c failed: no such file: "+r.path("c"))
	equal(t, "plugins listed", len(r.Plugins()), 2)
}

// tableSizes is the size of ru_api at each minor.
var tableSizes = []int{120, 408, 464, 472, 480, 488, 512, 520, 544, 552, 560, 576, 592, 632, 640, 648, 656, 664, 672, 696, 696, 704, 720}

func TestEveryMinorRunsOnEachHostThatIsNewEnough(t *testing.T) {
	const source = `
		TICK(tick) { SAY("%u %u %u", api->api_version & 0xffff, api->struct_size, t->struct_size); }
		static int load(void) {
			for (uint32_t at = offsetof(ru_api, log); at < api->struct_size; at += 8) CHECK(*(void **)((char *)api + at));
			return !CALL(on_tick, tick, NULL);
		}`
	var libraries []string
	for minor := range tableSizes {
		libraries = append(libraries, build(t, fmt.Sprint("m", minor), source, fmt.Sprint("-DRU_API_TARGET_MINOR=", minor), fmt.Sprint("-DNEEDS=", 1<<16|minor)))
	}
	for hostMinor, size := range tableSizes {
		r := newRig(t, func(o *Options) { o.Version = cabi.Version{Major: 1, Minor: hostMinor} })
		for minor, library := range libraries {
			if hostMinor == len(tableSizes)-1 || minor == 0 || minor == hostMinor || minor == hostMinor+1 {
				testkit.Install(t, library, r.path(fmt.Sprint("m", minor)))
			}
		}
		r.Frame(true)
		for _, p := range r.Plugins() {
			equal(t, fmt.Sprintf("%s is loaded on 1.%d", p.Name, hostMinor), p.State == Loaded, p.API.Minor <= hostMinor)
		}
		tickSize := map[bool]int{true: 24, false: 32}[hostMinor < 2]
		if hostMinor >= 20 {
			tickSize = 40
		}
		r.expectAmong(fmt.Sprintf("plugin[m%d]: %[1]d %d %d", hostMinor, size, tickSize))
		r.Close()
	}
}

func TestHostCannotPresentAVersionThatItLacks(t *testing.T) {
	for _, v := range []cabi.Version{{Major: 1, Minor: 999}, {Major: 2}} {
		if _, err := New(Options{Version: v}); err == nil {
			t.Errorf("New accepted %v", v)
		}
	}
}

func TestListShowsRegistrationCounts(t *testing.T) {
	r := start(t, everyCallback)
	r.take()
	r.Console("ru plugins")
	r.expect("plugin: 1 loaded (host api "+ruapi.Version.String()+") from "+r.dir, "plugin:   a 1.0 (api 1.0) cmds=2 ticks=2 subs=2 - a fixture")
	equal(t, "last registration", r.status("a").Registrations[5], Registration{ConsoleCommand, "prime"})
}

func TestDisableIsSavedListedAndHonouredByTheScan(t *testing.T) {
	r := start(t, announces)
	r.write("plugins.json", "\uFEFF{\"note\": {\"n\": 12345678901234567890},\r\n\"disabled\": [\"z\"]}")
	r.run("ru plugin disable a", "ru plugin disable addons")
	r.expect("a: load 1.0", "a: unload 1.0", "plugin: disabled a (stays off after a restart; ru plugin enable a)", "plugin: disable addons failed: addons cannot be disabled")
	saved, _ := os.ReadFile(filepath.Join(r.dir, "plugins.json"))
	equal(t, "plugins.json", strings.Join(strings.Fields(string(saved)), ""), `{"disabled":["a","z"],"note":{"n":12345678901234567890},"version":1}`)

	next := newRig(t, func(o *Options) { o.PluginsDir = r.dir })
	next.Frame(true)
	next.run("ru plugin list", "ru plugin load a", "ru plugin unload a", "ru plugin enable a")
	next.expect(`plugin: warn: plugins.json: the key "note" means nothing*`, `plugin: warn: plugins.json disables "z", but no plugin has that name`,
		"plugin: a is disabled (plugins.json); *ru plugin enable a*", "plugin: 0 loaded *", "plugin:   disabled (plugins.json): a",
		"a: load 1.0", "plugin: loaded a", "a: unload 1.0", "plugin: unloaded a", "a: load 1.0", "plugin: enabled a")
	list, _ := readPluginsFile(r.pluginsFilePath())
	equal(t, "still disabled", fmt.Sprint(list.disabled), "[z]")
}

func TestDamagedPluginsFileLeavesItsPluginsOffAndIsNeverOverwritten(t *testing.T) {
	a, b := build(t, "a", idle), build(t, "b", idle)
	for text, other := range map[string]State{
		"{\n\"disabled\": [\"a\",]}":            Loaded,
		`{"disabled": ["A"],}`:                  Loaded,
		`{'disabled': ['a']} // for now`:        Loaded,
		`{"disabled": "a"}`:                     Loaded,
		`{"disabled": ["a", 1]}`:                Loaded,
		`{"disabled": ["a"], "Disabled": []}`:   Loaded,
		`{"disabled": ["a"]`:                    Loaded,
		`{"disabled": ["x"], "disabled": ["y",`: Disabled,
		`{"note": [], "disabled": ["x", `:       Disabled,
		`{"version": 1, "dis`:                   Disabled,
		"\xff\xfe{\x00}\x00":                    Disabled,
	} {
		r := newRig(t)
		testkit.Install(t, a, r.path("a"))
		testkit.Install(t, b, r.path("b"))
		r.write("plugins.json", text)
		r.run("ru plugin disable b")
		r.expectAmong("plugin: *plugins.json*; * off", "plugin: disable b failed: *plugins.json*; correct or delete the file")
		equal(t, "states with "+text, [2]State{r.state("a"), r.state("b")}, [2]State{Disabled, other})
		saved, _ := os.ReadFile(r.pluginsFilePath())
		equal(t, "the file", string(saved), text)
		r.Close()
	}
}

// fewThings is a game that has only what is called "known".
type fewThings struct{}

func (fewThings) HasFunction(key string) bool { return key == "known" }
func (fewThings) HasField(name string) bool   { return name == "known" }
func (fewThings) HasEvent(name string) bool   { return name == "known" }

func TestUnmetNeedsBlockAndAreListedPublishedAndToldToAdmins(t *testing.T) {
	r := newRig(t, func(o *Options) { o.Game.Data = fewThings{} })
	r.install("a", idle)
	r.install("b", aliceIsAdmin)
	r.install("c", `#include "readyup/plugin_needs_iface.h"
		static int load(void) {
			const ru_plugin_needs_iface_v1 *needs = CALL(get_interface, RU_PLUGIN_NEEDS_IFACE_NAME, 1);
			char json[256];
			CHECK(needs->disabled_json(NULL, 0) == needs->disabled_json(json, sizeof json));
			SAY("%s", json);
			return 0;
		}`)
	r.write("a.needs.json", `{"surface": ["known", "gone"], "schema": ["x"]}`)
	r.write("b.needs.json", `{"schema_optional": ["y"], "events": ["known", "z"]}`)
	r.write("c.needs.json", `{"surface": 1}`)
	const reason = "needs are not met: the game has no function gone, field x"
	r.run("ru plugin load a")
	r.expect("plugin: skipped a: "+reason, "b: warn: may not work fully: the game has no field y, event z",
		`c: warn: its needs were not checked: *:1: "surface" must be an array of strings`,
		`c: [{"name":"a","reason":"`+reason+`"}]`, "plugin: load a failed: "+reason)
	equal(t, "failures", r.Failures(), 0)
	r.Event(ruapi.Event{Type: ruapi.EventPlayerConnect, Slot: 5, Steamid64: bob})
	r.Event(ruapi.Event{Type: ruapi.EventPlayerConnect, Slot: aliceSlot, Steamid64: alice})
	r.run("ru plugin list")
	r.expect("plugin: 2 loaded *", "plugin:   b *", "plugin:   c *", "plugin:   a blocked: "+reason, "3> [ReadyUp] Plugin a is off: "+reason)
}

func TestHostWithoutGameDataIgnoresNeeds(t *testing.T) {
	r := newRig(t)
	r.install("a", idle)
	r.write("a.needs.json", `{"surface": ["gone"]}`)
	r.Frame(true)
	equal(t, "state", r.state("a"), Loaded)
}

func FuzzJSONFiles(f *testing.F) {
	for _, seed := range []string{"", "null", "[]", `{"disabled": ["B", "a", "addons"]}`, `{"disabled": 1}`, `{"surface": ["x"],`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		list, err := parsePluginsFile("f", data)
		for _, err := range []error{err, decodeJSON("f", data, new(needs))} {
			if err != nil && !strings.HasPrefix(err.Error(), "f:") {
				t.Errorf("%q gives no place: %v", data, err)
			}
		}
		equal(t, "addons is disabled", list.disables(alwaysEnabled), false)
	})
}
