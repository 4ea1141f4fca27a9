package ru

import (
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"abikit/core"
	"abikit/internal/testkit"
	"abikit/sdk/go/ruapi"
)

func TestOffThreadCallsAreRefusedAndLoggedOnce(t *testing.T) {
	r := start(t, `
		THREAD(worker) {
			for (int i = 0; i < 100; i++) CHECK(!CALL(chat_all, "hi", 0));
			CHECK(CALL(config_get, "k", NULL, 0) == -1 && CALL(ev_get_int, NULL, "k", 7) == 7 && CALL(entity_handle_of, &api) == 0xFFFFFFFF);
			CHECK(!strcmp(CALL(player_language, 3), "en") && !*CALL(current_map));
			return 0;
		}
		static int load(void) { join(start(worker, NULL)); return 0; }`)
	r.expectAmong("a: warn: *chat_all was called off the game thread and refused*", "a: warn: *config_get *")
	equal(t, "events", r.count(core.BadCall), 6)
}

func TestAnyThreadMembersWorkFromAWorker(t *testing.T) {
	r := start(t, `
		static int provider(void *user, uint64_t id) { return 1; }
		THREAD(worker) {
			uint64_t done, total;
			CHECK(CALL(is_admin, 1) && !CALL(debug_enabled) && !CALL(dev_mode) && *CALL(config_dir) && *CALL(data_dir));
			CHECK(CALL(license_key, NULL, 0) + CALL(license_stopped, NULL, 0) + CALL(license_player_line, NULL, 0) + CALL(selftest_summary, NULL, 0) == -4);
			CHECK(!CALL(workshop_download_progress, 1, &done, &total));
			CALL(log_untagged, RU_LOG_INFO, "worker");
			CALL(post_to_game_thread, say_task, "task");
			return 0;
		}
		static int load(void) { CALL(set_admin_provider, provider, NULL); join(start(worker, NULL)); return 0; }`)
	r.expect("worker", "a: task")
}

func TestEightThreadsPostingDuringReloadsLoseNoAcceptedTask(t *testing.T) {
	r := start(t, `
		enum { THREADS = 8 };
		static thread threads[THREADS];
		static intptr_t accepted[THREADS], ran[THREADS];
		static int stop;
		static void task(void *user) { CHECK((intptr_t)user / THREADS == ran[(intptr_t)user % THREADS]++); }
		THREAD(worker) {
			intptr_t me = (intptr_t)arg;
			do {
				if (CALL(post_to_game_thread, task, (void *)(accepted[me] * THREADS + me))) accepted[me]++;
				else nap();
				if (accepted[me] % 64 == 0) CALL(is_admin, 1), nap();
			} while (!__atomic_load_n(&stop, __ATOMIC_SEQ_CST) || !accepted[me]);
			return 0;
		}
		COMMAND(halt) { __atomic_store_n(&stop, 1, __ATOMIC_SEQ_CST); }
		COMMAND(settle) {
			for (int i = 0; i < THREADS; i++) if (!__atomic_load_n(&accepted[i], __ATOMIC_SEQ_CST)) return;
			halt(user, c);
			for (int i = 0; i < THREADS; i++) join(threads[i]);
			SAY("joined");
		}
		COMMAND(report) { SAY("%s", memcmp(accepted, ran, sizeof ran) ? "lost" : "all ran"); }
		static int load(void) {
			for (intptr_t i = 0; i < THREADS; i++) threads[i] = start(worker, (void *)i);
			return !CALL(register_console_command, "settle", settle, NULL) || !CALL(register_console_command, "report", report, NULL);
		}`)
	r.install("b", aliceIsAdmin)
	var stop atomic.Bool
	var input sync.WaitGroup
	input.Go(func() {
		for i := 0; !stop.Load(); i++ {
			r.Chat(aliceSlot, alice, "Alice", fmt.Sprint(".x ", i))
			r.Event(NewEvent(ruapi.EventRoundStart))
			r.Plugins()
			r.Completions()
			time.Sleep(time.Millisecond)
		}
	})
	for range testkit.Rounds(100) {
		r.run("ru plugin reload b")
	}
	for r.take(); len(r.take()) == 0; {
		r.run("settle")
	}
	stop.Store(true)
	input.Wait()
	r.run("report")
	r.expect("a: all ran")
	equal(t, "failures", r.Failures(), 0)
}

func TestFirstGrantWinsZeroIsNoVetoAndProvidersCannotRecurse(t *testing.T) {
	const source = `
		static int provider(void *user, uint64_t id) {
			SAY("asked, nested %d", CALL(is_admin, id));
			return id == 2 ? NAME[0] == 'b' : id == 1 ? 1 : -1;
		}
		static int replaced(void *user, uint64_t id) { return 1; }
		COMMAND(resign) { CALL(set_admin_provider, NULL, NULL); }
		static int load(void) {
			CALL(register_console_command, "resign_" NAME, resign, NULL);
			return !CALL(set_admin_provider, replaced, NULL) || !CALL(set_admin_provider, provider, NULL);
		}`
	r := newRig(t)
	r.install("a", source)
	r.install("b", source)
	r.Frame(true)
	for id, want := range []struct {
		admin bool
		asked int
	}{{false, 0}, {true, 1}, {true, 2}, {false, 2}} {
		equal(t, fmt.Sprint("IsAdmin ", id), r.IsAdmin(uint64(id)), want.admin)
		r.expect([]string{"a: asked, nested 0", "b: asked, nested 0"}[:want.asked]...)
	}
	r.run("resign_a", "ru plugin unload b")
	equal(t, "an admin without a provider", r.IsAdmin(1), false)
}

func TestUnloadWaitsForAnAdminProviderCall(t *testing.T) {
	r := start(t, `
		static int unloaded;
		static int provider(void *user, uint64_t id) {
			SAY("entered");
			while (!__atomic_load_n(&unloaded, __ATOMIC_SEQ_CST)) nap();
			for (int i = 0; i < 20; i++) nap();
			SAY("leaving");
			return 1;
		}
		static int load(void) { return !CALL(set_admin_provider, provider, NULL); }
		static void unload(void) { __atomic_store_n(&unloaded, 1, __ATOMIC_SEQ_CST); }`)
	r.take()
	answer := make(chan bool)
	go func() { answer <- r.IsAdmin(1) }()
	for len(r.take()) == 0 {
		time.Sleep(time.Millisecond)
	}
	r.run("ru plugin unload a")
	r.expect("a: leaving", "plugin: unloaded a")
	equal(t, "answer", <-answer, true)
}
