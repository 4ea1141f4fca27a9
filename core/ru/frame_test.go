package ru

import (
	"fmt"
	"testing"

	"abikit/sdk/go/ruapi"
)

const everyCallback = `
	static void line(void *user, const char *text) { SAY("line %s", text); }
	static void cvar(void *user, const char *name, const char *value) { SAY("cvar"); }
	COMMAND(prime) { CALL(post_to_game_thread, say_task, "task"); CALL(cvar_query, "x", cvar, NULL); }
	static int load(void) {
		CALL(on_frame, say_tick, "frame");
		CALL(on_tick, say_tick, "tick");
		CALL(subscribe_log_line, line, NULL);
		CALL(subscribe, RU_EVENT_ANY, say_event, "event");
		CALL(register_console_command, "cmd", say_command, "command");
		CALL(register_console_command, "prime", prime, NULL);
		return 0;
	}`

func TestFrameOrderAndTicksOnlyWhileSimulating(t *testing.T) {
	r := start(t, everyCallback)
	r.install("b", idle)
	for _, simulating := range []bool{true, false} {
		r.run("prime")
		r.take()
		offThread(func() {
			r.ConsoleOutput("x = 1")
			r.LogLine("hi\n")
			r.Event(NewEvent(ruapi.EventMatchStart))
			r.Console("cmd 1")
			r.Console("cmd 2")
			r.Console("ru plugin reload b")
		})
		r.expect()
		r.Frame(simulating)
		want := []string{"plugin: reloaded b", "a: task", "a: command: cmd 1", "a: command: cmd 2", "a: event", "a: line hi", "a: cvar"}
		if simulating {
			want = append(want, "a: tick")
		}
		r.expect(append(want, "a: frame")...)
	}
}

func TestTickInfoCountsSimulatingFramesAcrossReloads(t *testing.T) {
	r := start(t, `
		TICK(show) { SAY("%d %.1f %d %d", (int)t->frame, t->now, t->simulating, t->game_time == t->game_time ? (int)t->game_time : -1); }
		static int load(void) { return !CALL(on_frame, show, NULL); }`)
	r.pass(1.5)
	r.Frame(false)
	r.game.Time = func() float64 { return 42 }
	r.run("ru plugin reload a")
	r.expect("a: 1 0.0 1 -1", "a: 1 1.5 0 -1", "plugin: reloaded a", "a: 2 1.5 1 42")
}

func TestTaskFromLoadRunsThatFrameAndFromACallbackTheNext(t *testing.T) {
	r := start(t, `
		static void first(void *user) { SAY("first"); CALL(post_to_game_thread, say_task, "second"); }
		static int load(void) { CHECK(!CALL(post_to_game_thread, NULL, NULL)); return !CALL(post_to_game_thread, first, NULL); }`)
	r.expect("a: first")
	r.Frame(true)
	r.expect("a: second")
}

func TestHandlerRemovedMidDispatchIsSkippedAndOneAddedWaits(t *testing.T) {
	r := start(t, `
		static ru_handle first, second;
		TICK(swap) {
			CHECK(CALL(unregister, first) && CALL(unregister, second) && !CALL(unregister, second));
			CALL(on_tick, say_tick, "added");
		}
		static int load(void) {
			first = CALL(on_tick, swap, NULL);
			second = CALL(on_tick, say_tick, "removed");
			return !CALL(on_tick, say_tick, "kept");
		}`)
	r.expect("a: kept")
	r.Frame(true)
	r.expect("a: kept", "a: added")
}

func TestPluginCannotUnregisterAnothersHandle(t *testing.T) {
	r := start(t, `static int load(void) { return !CALL(on_tick, say_tick, "tick"); }`)
	r.install("b", `static int load(void) { ru_handle mine = CALL(on_frame, say_tick, ""); CHECK(!CALL(unregister, mine - 1)); return !CALL(unregister, mine); }`)
	r.run("ru plugin load b")
	r.expect("a: tick", "plugin: loaded b", "a: tick")
}

func TestFullQueuesRefuseNewCommandsAndTasksAndDropOldEventsAndLines(t *testing.T) {
	r := start(t, `
		static int n[4], first[4], last[4];
		static void got(int queue, int value) { if (!n[queue]++) first[queue] = value; last[queue] = value; }
		static void task(void *user) { got(0, (int)(intptr_t)user); }
		COMMAND(command) { got(1, atoi(c->argv[1])); }
		static void event(void *user, const ru_event *e) { got(2, e->round); }
		static void line(void *user, const char *text) { got(3, atoi(text)); }
		COMMAND(report) { for (int i = 0; i < 4; i++) SAY("%d: %d-%d", n[i], first[i], last[i]); }
		static int load(void) {
			for (intptr_t i = 1; i <= 4100; i++) CHECK(CALL(post_to_game_thread, task, (void *)i) == (i <= 4096));
			CALL(register_console_command, "cmd", command, NULL);
			CALL(register_console_command, "report", report, NULL);
			CALL(subscribe, RU_EVENT_ROUND_START, event, NULL);
			return !CALL(subscribe_log_line, line, NULL);
		}`)
	for i := int32(1); i <= 1030; i++ {
		equal(t, "consumed", r.Console(fmt.Sprint("cmd ", i)), true)
		r.Event(ruapi.Event{Type: ruapi.EventRoundStart, Round: i})
		r.Event(ruapi.Event{Type: ruapi.EventRoundEnd}) // has no listener, so takes no room
		r.LogLine(fmt.Sprint(i))
	}
	r.run()
	r.run("report")
	r.expect("plugin: warn: lost to full queues: *tasks=4", "a: 4096: 1-4096", "a: 1024: 1-1024", "a: 1024: 7-1030", "a: 1024: 7-1030")
	equal(t, "Lost", r.Lost(), Losses{Commands: 6, Events: 6, LogLines: 6, Tasks: 4})
}

func TestEachMapLoadIsAStartAndLaterEventsCarryTheMap(t *testing.T) {
	r := start(t, `
		static void event(void *user, const ru_event *e) { SAY("%u '%s' now '%s' slot %d score %d source %u", e->type, e->map, CALL(current_map), e->slot, e->team_t_score, e->source); }
		static int load(void) { CHECK(!CALL(subscribe, RU_EVENT_TYPE_COUNT_, event, NULL)); return !CALL(subscribe, RU_EVENT_ANY, event, NULL); }`)
	r.expect(`a: warn: event * was refused: there is no such type`)
	startMap := func(name string) {
		e := NewEvent(ruapi.EventMapStart)
		e.Map = name
		r.Event(e)
	}
	r.Event(NewEvent(ruapi.EventMatchStart))
	startMap("dust")
	startMap("dust")
	startMap("")
	r.Event(NewEvent(ruapi.EventRoundStart))
	r.Frame(true)
	r.expect("a: 2 '' now 'dust' slot -1 score -1 source 1", "a: 1 'dust' now 'dust' * source 1", "a: 1 'dust' *", "a: 3 'dust' now 'dust' * source 0")
}

func TestRawEventsArriveAtOnceOnTheGameThreadOnly(t *testing.T) {
	r := start(t, `
		static const ru_game_event *kept;
		static void death(void *user, const char *name, const ru_game_event *e) {
			const char *weapon = CALL(ev_get_string, e, "weapon", NULL), *none = CALL(ev_get_string, e, "none", NULL);
			SAY("%s %s '%s' %s", name, weapon, none, CALL(ev_get_string, e, "none", "def"));
			CHECK(CALL(ev_get_int, e, "damage", 0) == -27 && CALL(ev_get_int, e, "none", 9) == 9 && CALL(ev_get_int, e, NULL, 9) == 9);
			CHECK(CALL(ev_get_float, e, "range", 0) == (double)0.1f && CALL(ev_get_float, e, "none", 0.1) == 0.1);
			CHECK(CALL(ev_get_uint64, e, "xuid", 0) == UINT64_MAX);
			CHECK(CALL(ev_get_player_slot, e, "userid") == 3 && CALL(ev_get_player_slot, e, "far") == -1);
			CHECK(!CALL(ev_get_player_pawn, e, "userid"));
			CHECK(CALL(ev_get_int, kept, "damage", 5) == 5);
			kept = e;
		}
		static int load(void) { return !CALL(subscribe_game_event, "Player_Death", death, NULL); }`)
	e := Fields{"weapon": "awp", "damage": "-27", "range": "0.1", "xuid": "18446744073709551615", "userid": "3", "far": "64"}
	r.GameEvent("PLAYER_DEATH", e)
	r.GameEvent("player_death", e)
	r.GameEvent("player_hurt", e)
	offThread(func() { r.GameEvent("player_death", e) })
	r.Frame(true)
	r.expect("a: player_death awp '' def", "a: player_death awp '' def")
}

func TestHostsOwnOutputIsNoLogLine(t *testing.T) {
	r := start(t, everyCallback)
	r.take()
	r.LogLine(logPrefix + "plugin[a]: tick")
	r.Frame(false)
	r.expect("a: frame")
}

func TestSteadyFrameDoesNotAllocate(t *testing.T) {
	r := start(t, `
		static void again(void *user) { CALL(post_to_game_thread, again, NULL); }
		TICK(nothing) {}
		static int load(void) { again(NULL); CALL(on_frame, nothing, NULL); return !CALL(on_tick, nothing, NULL); }`)
	equal(t, "allocations", testing.AllocsPerRun(2000, func() { r.Frame(true) }), 0)
}

func TestFrameOffTheGameThreadPanics(t *testing.T) {
	r := start(t, idle)
	offThread(func() {
		defer func() { equal[any](t, "panic", recover(), "ru: Frame called off the game thread") }()
		equal(t, "Close failed", r.Close() != nil, true)
		r.Frame(true)
	})
}

func TestPerfCountsCallsPerPluginAndKind(t *testing.T) {
	r := start(t, everyCallback)
	for range 99 {
		r.Frame(false)
	}
	r.run("cmd")
	r.Console("ru plugin perf")
	r.expectAmong("plugin: perf over 101 frames*", "plugin:   a console command: calls=1 total=*",
		"plugin:   a on_tick: calls=2 *", "plugin:   a on_frame: calls=101 total=~*", "plugin: lost to full queues: commands=0 *")
	r.run("ru plugin perf reset")
	r.Console("ru plugin perf")
	r.expectAmong("plugin: perf counters reset", "plugin: perf over 1 frames*", "plugin:   a on_tick: calls=1 *", "plugin:   a on_frame: calls=1 *")
}

func TestSlowAndLateFramesAreLoggedAtMostEveryTenSeconds(t *testing.T) {
	r := start(t, idle)
	r.write(hostConfig, "")
	r.run("ru reload")
	r.take()
	for range 2 {
		r.pass(0.3)
		r.Frame(true)
	}
	r.expect("plugin: warn: a frame came 300 ms after the last")
	r.game.Time = func() float64 { r.pass(0.009); return 0 }
	for range 1200 {
		r.Frame(true)
	}
	r.expect("plugin: warn: a frame spent 9.0 ms in plugins*")
}
