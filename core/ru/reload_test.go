package ru

import (
	"os"
	"testing"

	"abikit/sdk/go/ruapi"
)

const counter = `
	static int runs;
	COMMAND(count) { SAY(BUILD " run %d", ++runs); }
	static int load(void) {
		CALL(subscribe, RU_EVENT_MATCH_START, say_event, BUILD " event");
		return !CALL(register_console_command, "count", count, NULL);
	}
	static void unload(void) { SAY(BUILD " unload"); }`

func TestReloadIsDeferredAndRunsNewCodeWithFreshGlobals(t *testing.T) {
	r := start(t, counter)
	r.run("count")
	r.install("a", counter, `-DBUILD="2.0"`)
	r.Console("ru plugin reload a")
	r.expect("a: 1.0 run 1")
	r.run()
	r.run("count")
	r.expect("a: 1.0 unload", "plugin: reloaded a", "a: 2.0 run 1")
	equal(t, "version", r.status("a").Version, "2.0")
}

func TestNothingQueuedForTheOldBuildReachesTheNew(t *testing.T) {
	const listener = `
		static void say_line(void *user, const char *line) { SAY("%s", line); }
		static int load(void) {
			CALL(register_console_command, NAME "_cmd", say_command, TEXT_OF("command"));
			CALL(subscribe_log_line, say_line, NULL);
			return !CALL(subscribe, RU_EVENT_ANY, say_event, TEXT_OF("event"));
		}`
	r := newRig(t)
	r.install("a", listener)
	r.install("b", listener)
	r.run()
	r.Event(NewEvent(ruapi.EventMatchStart))
	r.LogLine("before")
	r.run("a_cmd", "ru plugin reload a")
	r.expect("plugin: reloaded a", "b: event", "b: before")
	r.LogLine("after")
	r.run()
	r.expect("b: after", "a: after")
}

func TestPluginThatReloadsItselfFinishesItsCallbackAndLosesItsTasks(t *testing.T) {
	r := start(t, `
		COMMAND(again) {
			CALL(server_command, "ru plugin reload a");
			CALL(post_to_game_thread, say_task, "stale task");
			SAY("still here");
		}
		static int load(void) { return !CALL(register_console_command, "again", again, NULL); }`)
	r.run("again")
	r.expect("a: still here")
	r.run()
	r.expect("plugin: reloaded a")
}

func TestAfterUnloadNothingIsRoutedOrDelivered(t *testing.T) {
	r := start(t, everyCallback)
	r.run("prime")
	r.take()
	r.ConsoleOutput("x = 1")
	r.LogLine("line")
	r.Event(NewEvent(ruapi.EventMatchStart))
	r.run("cmd", "ru plugin unload a")
	r.expect("plugin: unloaded a")
	equal(t, "its command is routed", r.Console("cmd"), false)
	equal(t, "state", r.state("a"), Unloaded)
	r.expectNoCopies()
}

func TestInsideUnloadAllWorksButPostingAndOwnInterfaces(t *testing.T) {
	r := start(t, `
		static ru_handle tick;
		static int table;
		static int provider(void *user, uint64_t id) { return 1; }
		TICK(nothing) {}
		static int load(void) {
			tick = CALL(on_tick, nothing, NULL);
			return !CALL(set_admin_provider, provider, NULL) || !CALL(provide_interface, "i", 1, &table);
		}
		static void unload(void) {
			CHECK(!CALL(post_to_game_thread, say_task, "task") && !CALL(get_interface, "i", 1));
			CHECK(CALL(unregister, tick) && CALL(on_tick, say_tick, "tick") && CALL(stash_put, "k", "v", 1) && CALL(is_admin, 1));
			CALL(chat_all, "bye", RU_CHAT_RAW);
		}`)
	r.run("ru plugin unload a")
	r.expect("all> bye", "plugin: unloaded a")
}

func TestDeadHandleDoesNothingButLog(t *testing.T) {
	r := start(t, `static int load(void) {
		const ru_api *old;
		if (CALL(stash_get, "api", &old, sizeof old) < 0) return !CALL(stash_put, "api", &api, sizeof api);
		CHECK(old != api && old->self != api->self);
		CHECK(!old->on_tick(old->self, say_tick, "tick") && !old->post_to_game_thread(old->self, say_task, "task"));
		CHECK(!old->chat_all(old->self, "chat", 0) && old->stash_get(old->self, "api", NULL, 0) == -1);
		CHECK(!*old->data_dir(old->self) && *old->config_dir(old->self));
		CHECK(!api->on_tick(NULL, say_tick, "tick") && !api->on_tick((ru_plugin *)&old, say_tick, "tick"));
		old->log(old->self, RU_LOG_INFO, "from beyond");
		return 0;
	}`)
	r.run("ru plugin reload a")
	r.expect("a: from beyond", "plugin: reloaded a")
}

func TestUnloadableNewFileLeavesTheRunningBuild(t *testing.T) {
	r := start(t, counter)
	whole, err := os.ReadFile(r.path("a"))
	if err != nil {
		t.Fatal(err)
	}
	for _, spoil := range []func(){
		func() { r.write("a"+librarySuffix(), string(whole[:len(whole)/4])) }, // in place, as a linker writes
		func() { r.write("a"+librarySuffix(), "") },
		func() { r.install("a", counter, "-DNEEDS=0x20000") },
		func() { os.Remove(r.path("a")) },
	} {
		spoil()
		r.run("ru plugin reload a", "count")
		r.expect("plugin: reload a failed: *; the running build was kept", "a: 1.0 run *")
	}
	equal(t, "state", r.state("a"), Loaded)
}

func TestFailedLoadBringsThePreviousBuildBackWithItsStash(t *testing.T) {
	r := start(t, `
		static int load(void) {
			char left[8] = "nothing";
			CALL(stash_get, "k", left, sizeof left);
			SAY("found %s and %d", left, CALL(stash_get, "new", NULL, 0));
			return 0;
		}
		static void unload(void) { CALL(stash_put, "k", "score", 6); }`)
	r.install("a", `static int load(void) { CALL(stash_put, "k", NULL, 0); return CALL(stash_put, "new", "v", 1); }`)
	r.run("ru plugin reload a")
	r.expect("a: found nothing and -1", "a: found score and -1",
		"plugin: reload a failed: readyup_plugin_load returned 1; the previous build runs again")
	equal(t, "state", r.state("a"), Loaded)
	equal(t, "failures", r.Failures(), 1)
}

func TestWhenThePreviousBuildFailsTooBothReasonsAreListed(t *testing.T) {
	r := start(t, `static int load(void) { return CALL(stash_get, "k", NULL, 0) > 0 ? 2 : !CALL(stash_put, "k", "v", 1); }`)
	r.install("a", `static int load(void) { return 1; }`)
	r.run("ru plugin reload a")
	equal(t, "state", r.state("a"), Refused)
	equal(t, "reason", r.status("a").Reason, "readyup_plugin_load returned 1; the previous build did not load either: readyup_plugin_load returned 2")
	r.expectNoCopies()
}

func TestStashIsPrivateAndSurvivesReloadsAndFailedLoads(t *testing.T) {
	const source = `
		static char big[(1 << 20) + 1];
		static int load(void) {
			char value[4] = "---";
			int size = CALL(stash_get, "k", value, 2);
			SAY("%d %s", size, value);
			CHECK(CALL(stash_put, "k", "xyz", 3) && CALL(stash_get, "K", NULL, 0) == -1);
			CHECK(!CALL(stash_put, "", "v", 1) && !CALL(stash_put, "k", NULL, 1) && !CALL(stash_put, "big", big, sizeof big));
			CHECK(CALL(stash_put, "big", big, 1 << 20) && CALL(stash_get, "big", NULL, 0) == 1 << 20);
			CHECK(CALL(stash_put, "big", NULL, 0) && CALL(stash_get, "big", NULL, 0) == -1);
			return size < 0;
		}`
	r := newRig(t)
	r.install("a", source)
	r.install("b", source)
	r.run("ru plugin load a")
	r.expect("a: -1 ---", "plugin: failed to load a: *", "b: -1 ---", "plugin: failed to load b: *", "a: 3 xy-", "plugin: loaded a")
}

func TestInterfacesBelongToTheirPublisherAndGoWithIt(t *testing.T) {
	r := start(t, `
		static const int old = 1, current = 2;
		static int load(void) {
			CHECK(!CALL(provide_interface, "", 1, (void *)&old) && !CALL(provide_interface, "i", 1, NULL));
			CHECK(!CALL(provide_interface, "readyup.core.plugin_needs", 9, (void *)&old));
			return !CALL(provide_interface, "i", 1, (void *)&old) || !CALL(provide_interface, "i", 3, (void *)&current);
		}`)
	r.install("b", `
		COMMAND(look) {
			const int *table = CALL(get_interface, "i", 3);
			CHECK(!CALL(get_interface, "i", 4) && !CALL(get_interface, "I", 0));
			SAY("%d", table ? *table : 0);
		}
		static int load(void) { return CALL(provide_interface, "i", 9, &api) || !CALL(register_console_command, "look", look, NULL); }`)
	r.take()
	r.run("ru plugin load b")
	r.run("look")
	r.run("ru plugin unload a", "look")
	r.run("ru plugin load a", "look")
	r.expectAmong(`b: warn: interface "i" was refused: the name is taken by a`, "b: 2", "plugin: unloaded a", "b: 0", "b: 2")
}

func TestCXXPluginWithThreadsAndStaticsReloadsCleanly(t *testing.T) {
	r := start(t, `#include <stdexcept>
		#include <string>
		static std::string text = "fresh";
		static thread worker;
		THREAD(work) {
			try { throw std::runtime_error(" and caught"); } catch (const std::exception &e) { text += e.what(); }
			return 0;
		}
		static int load(void) { worker = start(work, nullptr); return 0; }
		static void unload(void) { join(worker); SAY("%s", text.c_str()); }`)
	r.run("ru plugin reload a", "ru plugin unload a")
	r.expect("a: fresh and caught", "plugin: reloaded a", "a: fresh and caught", "plugin: unloaded a")
}
