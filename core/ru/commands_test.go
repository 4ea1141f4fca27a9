package ru

import (
	"slices"
	"strings"
	"testing"

	"abikit/core"
)

const showContext = `
	COMMAND(show) {
		char words[256] = "";
		for (int i = 0; i < c->argc; i++) strcat(strcat(words, "|"), c->argv[i]);
		CHECK(c->argv[c->argc] == NULL && c->struct_size == sizeof *c);
		SAY("%s/%d/%d/%d [%s] %s", c->name, (int)(c->steamid64 % 10), c->slot, c->is_console, c->text, words);
	}
	static int load(void) {
		CALL(register_chat_command, ".Hello", show, NULL);
		CALL(register_chat_command_ex, "!secret", RU_CMD_HIDE, show, NULL);
		CALL(register_console_command, "hello", show, NULL);
		return !CALL(register_ru_subcommand, "sub", show, NULL);
	}`

func TestConsoleCommandSplitsOnWhiteSpaceOnlyAndStopsAtTheFirstLine(t *testing.T) {
	r := start(t, showContext)
	equal(t, "consumed", r.Console("  HELLO \t\"a b\"; c \r\nhello again"), true)
	equal(t, "an unowned line is consumed", r.Console("status") || r.Console(""), false)
	r.Frame(true)
	r.expect("a: Console/0/-1/1 [HELLO \t\"a b\"; c] |HELLO|\"a|b\";|c")
}

func TestChatCommandIsDeferredAndReportsItsHideFlag(t *testing.T) {
	r := start(t, showContext)
	equal(t, ".hello", r.Chat(-1, alice, "Alice", ".hELLo x"), ChatResult{Command: true})
	equal(t, "!secret", r.Chat(5, bob, "Bob", "!secret"), ChatResult{Command: true, Hide: true})
	equal(t, "!hello", r.Chat(5, bob, "Bob", "!hello"), ChatResult{})
	equal(t, "from id 0", r.Chat(5, 0, "Bot", ".hello"), ChatResult{})
	r.expect()
	r.Frame(true)
	r.expect("a: Alice/1/3/0 [.hELLo x] |.hELLo|x", "a: Bob/2/5/0 [!secret] |!secret")
}

func TestSameChatWithin400msCountsOnce(t *testing.T) {
	r := start(t, showContext)
	for _, gap := range []float64{0, 0.39, 0.02} {
		r.pass(gap)
		equal(t, "result", r.Chat(5, bob, "Bob", "!secret"), ChatResult{Command: true, Hide: true})
	}
	r.Chat(aliceSlot, alice, "Alice", "!secret")
	r.Frame(true)
	r.expect("a: Bob/*", "a: Bob/*", "a: Alice/*")
}

func TestARepeatedChatLineGetsTheFirstOnesAnswer(t *testing.T) {
	r := start(t, `static int load(void) { return !CALL(register_chat_command_ex, ".list", RU_CMD_HIDE, say_command, ""); }`)
	for range 2 {
		equal(t, "result", r.Chat(5, bob, "Bob", ".ru list"), ChatResult{Command: true})
	}
}

func TestRuSubcommandsRetriesAndHelp(t *testing.T) {
	r := start(t, showContext)
	r.run("RU Sub x", "ru hello y", "ru help sub", "ru nothing")
	r.expect("unknown command \"ru nothing\"; try `ru help`",
		"a: Console/0/-1/1 [RU Sub x] |RU|Sub|x", "a: Console/0/-1/1 [hello y] |hello|y", "a: Console/0/-1/1 [ru sub help] |ru|sub|help")
	r.run("ru perf reset")
	r.expect("plugin: perf counters reset")
	r.run("ru")
	r.expectAmong("ru help *", "ru sub       from a; *")
	r.run("ru list")
	r.expect("chat commands: !secret .hello", "console commands: hello", "ru subcommands: sub")
}

func TestRuInChatIsForAdminsApartFromThePublicList(t *testing.T) {
	r := start(t, showContext, func(o *Options) { o.PublicForms = []string{"sub top", "help sub", "absent"} })
	for _, text := range []string{".ru sub", ".ru sub x top", ".ru plugin unload a", ".reload_config", ".ru hello", ".ru nothing", ".ru help plugin"} {
		r.says(text)
		r.expect("3> [ReadyUp] not authorized")
	}
	for _, text := range []string{".RU Sub TOP 5", ".ru help sub", ".ru", ".ru help", ".ru list"} {
		r.says(text)
	}
	const public = "3> [ReadyUp] commands: .ru help, .ru list, .ru version, .ru sub top, .ru help sub"
	r.expect("a: Alice/1/3/0 [.RU Sub TOP 5] *", "a: Alice/1/3/0 [.ru sub help] *", "all> [ReadyUp] Ready Up abikit", public, public)
	r.says(".ru version")
	r.expect("3> [ReadyUp] abikit (plugin api 1.*)")
	r.install("b", aliceIsAdmin)
	r.run("ru plugin load b")
	r.says(".ru sub x")
	r.says(".ru hello z")
	r.says(".ru plugins UNLOAD A")
	r.expect("plugin: loaded b", "a: Alice/1/3/0 [.ru sub x] |.ru|sub|x", "a: Alice/1/3/0 [.hello z] |.hello|z",
		"plugin: unloaded a", "3> [ReadyUp] plugin: unloaded a")
}

func TestObserversGetACopyFirstAndConsumeNothing(t *testing.T) {
	r := start(t, `static int load(void) {
		CALL(register_console_command, "owned", say_command, "owner");
		CALL(register_console_command_ex, "owned", RU_CMD_OBSERVE, say_command, "one");
		CALL(register_console_command_ex, "owned", RU_CMD_OBSERVE, say_command, "two");
		return !CALL(register_console_command_ex, "map", RU_CMD_OBSERVE, say_command, "three");
	}`)
	equal(t, "an observed line is consumed", r.Console("map x"), false)
	r.run("owned", "other")
	r.expect("a: three: map x", "a: one: owned", "a: two: owned", "a: owner: owned")
}

func TestMalformedReservedAndTakenNamesAreRefusedAndLogged(t *testing.T) {
	r := start(t, `
		static int filter(void *user, int slot, uint64_t id, const char *cmd, int argc, const char *const *argv) { return 0; }
		#define CHAT(name) CALL(register_chat_command, name, say_command, "")
		#define CONSOLE(name) CALL(register_console_command, name, say_command, "")
		#define SUB(name) CALL(register_ru_subcommand, name, say_command, "")
		#define FILTER(name) CALL(filter_client_command, name, filter, NULL)
		#define X16 "xxxxxxxxxxxxxxxx"
		static int load(void) {
			CHECK(CHAT(".x") && CHAT("!x") && CHAT("!ru") && CHAT(".a-xxxxxxxxxxxxx" X16));
			CHECK(!CHAT(".X") && !CHAT("x") && !CHAT(".") && !CHAT(".a b") && !CHAT("." X16 X16) && !CHAT(".RU") && !CHAT(".lang"));
			CHECK(CONSOLE("xx") && CONSOLE(X16 X16 X16));
			CHECK(!CONSOLE("XX") && !CONSOLE("x") && !CONSOLE("_x") && !CONSOLE("1x") && !CONSOLE("a-b") && !CONSOLE("ru") && !CONSOLE(X16 X16 X16 "x"));
			CHECK(SUB("xx") && SUB("sigtest") && !SUB("xx") && !SUB("plugins") && !SUB(X16 X16 "x") && !SUB("\xe2\x84\xaa"));
			CHECK(FILTER("xx") && !FILTER("xx") && !FILTER("say") && !FILTER(""));
			CHECK(!CHAT(NULL) && !CALL(register_chat_command, ".y", NULL, NULL));
			ru_handle freed = CHAT(".z");
			CHECK(CALL(unregister, freed) && CHAT(".z") > freed);
			return 0;
		}`)
	r.expectAmong(`a: warn: chat command ".X" was refused: the name is taken by a`,
		`a: warn: chat command "x" was refused: the name must be . or ! and then 1-31 of a-z0-9_-`,
		`a: warn: chat command ".RU" was refused: the name is reserved`)
	equal(t, "events", r.count(core.BadRegistration), 21)
}

func TestDevModeReservesMoreSubcommands(t *testing.T) {
	r := start(t, `static int load(void) { CHECK(CALL(dev_mode)); return !!CALL(register_ru_subcommand, "sigtest", say_command, ""); }`,
		func(o *Options) { o.Dev = true })
	r.expect("a: warn: ru subcommand * reserved")
}

func TestClientFilterBlocksOnExactlyOne(t *testing.T) {
	r := start(t, `
		static int filter(void *user, int slot, uint64_t id, const char *cmd, int argc, const char *const *argv) {
			SAY("%d %s %d %s", slot, cmd, argc, argv[0]);
			return atoi(argv[1]);
		}
		static int load(void) { return !CALL(filter_client_command, "jointeam", filter, NULL); }`)
	equal(t, "1 blocks", r.ClientCommand(3, alice, "JoinTeam 1"), true)
	equal(t, "2 blocks", r.ClientCommand(3, 0, "jointeam 2"), false)
	equal(t, "an unfiltered command is blocked", r.ClientCommand(3, alice, "kill"), false)
	offThread(func() { equal(t, "blocked off the thread", r.ClientCommand(3, alice, "jointeam 1"), false) })
	r.expect("a: 3 jointeam 2 JoinTeam", "a: 3 jointeam 2 jointeam")
}

func TestServerCommandGoesOnUnaltered(t *testing.T) {
	r := start(t, `static int load(void) {
		CHECK(!CALL(server_command, "") && !CALL(server_command, NULL));
		return !CALL(server_command, "kickid 11 \"not listed\"; x");
	}`)
	r.expect(`game> kickid 11 "not listed"; x`)
}

func TestRunChatCommandSpeaksInAHumansName(t *testing.T) {
	r := start(t, showContext)
	r.install("b", `static int load(void) {
		CHECK(CALL(run_chat_command, 3, ".hello") && CALL(run_chat_command, 3, "plain talk") && CALL(run_chat_command, 3, " "));
		CHECK(!CALL(run_chat_command, 0, ".hello") && !CALL(run_chat_command, 9, ".hello") && !CALL(run_chat_command, 3, ""));
		return 0;
	}`)
	r.run("ru plugin load b")
	r.expect("plugin: loaded b", "a: Alice/1/3/0 [.hello] |.hello")
}

func TestBadPluginVerbOrNamePrintsUsage(t *testing.T) {
	r := start(t, idle)
	for _, line := range []string{"ru plugin frob a", "ru plugin load", "ru plugin load ../a", "ru plugin unload a b", "ru plugin perf x"} {
		r.run(line)
		r.expect("usage: ru plugin *")
	}
}

func TestCompletionsCoverHostAndPluginCommands(t *testing.T) {
	r := start(t, showContext)
	all := append(r.Completions(), r.ChatCommands()...)
	for _, want := range []string{"hello", "ru sub", "ru selftest", "ru plugin reload a", ".hello", ".lang"} {
		equal(t, "offers "+want, slices.Contains(all, want), true)
	}
}

func FuzzLine(f *testing.F) {
	for _, seed := range []string{"", "ru", " ru \t plugin  load x\r\ny", "\xff \v.", "a\u00a0b c"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		l := parseLine(firstLine(text))
		if again := parseLine(strings.Join(l.words, " ")); !slices.Equal(again.words, l.words) {
			t.Errorf("%q splits as %q and then as %q", text, l.words, again.words)
		}
		if len(l.words) > 0 && !slices.Equal(l.shift("").words, l.words[1:]) {
			t.Errorf("%q shifts to %q", text, l.shift("").words)
		}
	})
}
