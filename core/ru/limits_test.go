package ru

import (
	"fmt"
	"testing"
)

func TestATickThatRegistersItselfAgainStopsAtTheLimit(t *testing.T) {
	r := start(t, `
		TICK(tick) { CALL(on_tick, tick, NULL); }
		COMMAND(more) {
			CHECK(!CALL(on_frame, tick, NULL) && !CALL(subscribe, RU_EVENT_ANY, say_event, "") && !CALL(subscribe_log_line, (void *)tick, NULL));
			CHECK(!CALL(subscribe_game_event, "raw", (void *)tick, NULL) && !CALL(register_chat_command, ".x", more, NULL));
			CHECK(!CALL(provide_interface, "i", 1, &api) && !CALL(set_admin_provider, (void *)tick, NULL));
			CHECK(CALL(unregister, *(ru_handle *)user) && CALL(on_frame, say_tick, "room again"));
		}
		static int load(void) {
			static ru_handle first;
			first = CALL(on_tick, tick, NULL);
			return !CALL(register_console_command, "more", more, &first);
		}`)
	for range 18 {
		r.run()
	}
	r.run("more")
	r.expect("a: warn: refused: the limit is 131072 registrations (repeats are not logged)", "a: room again")
	equal(t, "registrations", len(r.status("a").Registrations), maxRegistrations)
	equal(t, "raw event names kept", len(r.raw.feeds), 0)
}

func TestWhatAPluginMakesTheHostKeepIsBounded(t *testing.T) {
	for what, c := range map[string]struct {
		call  string // of the n'th thing, counting from 1
		limit int
		takes int
	}{
		"bytes in the stash":           {`CALL(stash_put, number(n), text(1 << 20), 1 << 20)`, maxStashSize, 63},
		"keys in the stash":            {`CALL(stash_put, number(n), "v", 1)`, maxStashKeys, maxStashKeys},
		"bytes in a stash key":         {`CALL(stash_put, text(n), "v", 1)`, maxStashKey, maxStashKey},
		"bytes in an interface's name": {`CALL(provide_interface, text(n), 1, &api)`, maxInterfaceName, maxInterfaceName},
		"bytes in a chat tag":          {`CALL(set_chat_name_prefix, 1, text(n))`, maxChatTag, maxChatTag},
		"players with a chat tag":      {`CALL(set_chat_name_prefix, n, "tag")`, maxPlayersKept, maxPlayersKept},
		"players with a language":      {`CALL(set_player_language, n, "de")`, maxPlayersKept, maxPlayersKept},
		"bytes in a command":           {`CALL(run_chat_command, 3, text(n << 10)) | CALL(server_command, text(n << 10))`, maxCommandLine, 16},
	} {
		t.Run(what, func(t *testing.T) {
			r := start(t, `
				static const char *number(int n) { static char s[16]; sprintf(s, "%d", n); return s; }
				static const char *text(int n) { static char s[1 << 20 | 1]; memset(s, 'x', n), s[n] = 0; return s; }
				static int load(void) {
					int n = 1;
					while (`+c.call+`) n++;
					SAY("took %d", n - 1);
					n = 1;
					CHECK(`+c.call+`); /* replacing needs no more room */
					return 0;
				}`)
			r.expectAmong(fmt.Sprintf("a: warn: refused: the limit is %d %s *", c.limit, what), fmt.Sprint("a: took ", c.takes))
		})
	}
}

func TestNamesOfRawEventsGoWithTheirLastListener(t *testing.T) {
	r := start(t, `static int load(void) {
		CALL(subscribe_game_event, "kept", (void *)say_task, "heard");
		api->unregister(api->self, CALL(subscribe_game_event, "kept", (void *)say_task, "never"));
		return !api->unregister(api->self, CALL(subscribe_game_event, "dropped", (void *)say_task, "never"));
	}`)
	r.GameEvent("kept", Fields{})
	r.expect("a: heard")
	equal(t, "names", len(r.raw.feeds), 1)
}

func TestAnEndlessSelfTestFails(t *testing.T) {
	r := start(t, `#include "readyup/selftest_iface.h"
		static void run(ru_selftest_add_fn add, void *ctx) { for (int i = 0; i < 9999; i++) add(ctx, "OK", "fine", ""); }
		static const ru_selftest_iface_v1 test = {sizeof test, run};
		static int load(void) { return !CALL(provide_interface, RU_SELFTEST_IFACE_PREFIX "a", 1, (void *)&test); }`)
	equal(t, "summary", summarize(r.SelfTest()).Summary, "FAIL 4097/4098")
}
