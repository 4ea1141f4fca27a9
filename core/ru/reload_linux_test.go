package ru

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"abikit/core"
	"abikit/internal/testkit"
)

// mappings counts the process's mappings of files in the rig's folder.
func (r *rig) mappings() int {
	maps, err := os.ReadFile("/proc/self/maps")
	if err != nil {
		r.t.Fatal(err)
	}
	return strings.Count(string(maps), r.dir)
}

func entries(t *testing.T, dir string) int {
	all, err := os.ReadDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	return len(all)
}

func TestTenThousandReloadsLeakOnlyTheHandleAndTable(t *testing.T) {
	const bytesEach = 256
	reloads := testkit.Rounds(10_000)
	r := start(t, `
		TICK(tick) {}
		static void raw(void *user, const char *name, const ru_game_event *e) {}
		static int provider(void *user, uint64_t id) { return 0; }
		static int load(void) {
			CALL(on_tick, tick, NULL);
			CALL(subscribe, RU_EVENT_ANY, say_event, "");
			CALL(subscribe_game_event, "raw", raw, NULL);
			CALL(register_chat_command, ".x", say_command, "");
			CALL(provide_interface, "i", 1, &api);
			CALL(set_admin_provider, provider, NULL);
			return !*CALL(data_dir);
		}
		static void unload(void) { CALL(stash_put, "k", "v", 1); }`)
	mappings, descriptors, files, heap := r.mappings(), entries(t, "/proc/self/fd"), entries(t, r.dir), testkit.LiveHeap()
	for range reloads {
		r.run("ru plugin reload a")
		r.take()
	}
	equal(t, "failures", r.Failures(), 0)
	equal(t, "mappings", r.mappings(), mappings)
	equal(t, "descriptors", entries(t, "/proc/self/fd"), descriptors)
	equal(t, "files", entries(t, r.dir), files)
	if grown := (testkit.LiveHeap() - heap) / reloads; grown > bytesEach {
		t.Errorf("each reload kept %d bytes of Go heap", grown)
	}
	r.run("ru plugin unload a")
	equal(t, "mappings after the unload", r.mappings(), 0)
}

func TestLibraryThatStaysMappedIsReportedWithItsCause(t *testing.T) {
	r := newRig(t)
	r.install("a", counter, "-Wl,-z,nodelete")
	r.Frame(true)
	r.install("a", counter, `-DBUILD="2.0"`)
	r.run("ru plugin reload a")
	r.run("count")
	r.expect("a: 1.0 unload", "a: warn: the library is still mapped after the unload: *nodelete*", "plugin: reloaded a", "a: 2.0 run 1")
	equal(t, "events", r.count(core.LeftMapped), 1)
}

func TestOriginDependencyIsFoundAndReloadedWithThePlugin(t *testing.T) {
	r := newRig(t)
	dependency := func(source string) string {
		library := testkit.C(t, `__attribute__((visibility("default"))) `+source, "-Wl,-soname,libanswer.so")
		os.Remove(filepath.Join(r.dir, "lib", "libanswer.so"))
		testkit.Install(t, library, filepath.Join(r.dir, "lib", "libanswer.so"))
		return library
	}
	r.install("a", `int answer(void); static int load(void) { SAY("%d", answer()); return 0; }`,
		dependency(`int answer(void) { return 1; }`), "-Wl,-rpath,$ORIGIN/lib")
	r.Frame(true)
	dependency(`int answer(void) { return 2; }`)
	r.run("ru plugin reload a")
	r.expect("a: 1", "a: 2", "plugin: reloaded a")
}

func TestTickTimeIsClockMonotonic(t *testing.T) {
	r := start(t, `#include <time.h>
		TICK(tick) {
			struct timespec now;
			clock_gettime(CLOCK_MONOTONIC, &now);
			double age = now.tv_sec + now.tv_nsec / 1e9 - t->now;
			SAY("%d", -1e-4 < age && age < 5);
		}
		static int load(void) { return !CALL(on_tick, tick, NULL); }`, func(o *Options) { o.Clock = nil })
	r.expectAmong("a: 1")
}
