package ru

import (
	"strings"
	"testing"

	"abikit/core/ru/ruhost"
)

func TestLogLevelsAndPluginTextStaysText(t *testing.T) {
	const source = `static int load(void) {
		for (int level = 0; level < 5; level++) CALL(log, level, "100%s\r\n");
		CALL(log, RU_LOG_INFO, NULL);
		CALL(log_untagged, RU_LOG_WARN, "\x1b[2Jone\ntwo");
		return 0;
	}`
	start(t, source).expect("a: 100%s", "a: warn: 100%s", "a: error: 100%s", "a: 100%s", `warn: \x1b[2Jone\ntwo`)
	start(t, source, func(o *Options) { o.Debug = true }).expectAmong("a: [dbg] 100%s")
}

func TestChatFlagsAndPrefix(t *testing.T) {
	r := start(t, `static int load(void) {
		CHECK(CALL(chat_all, "plain", 0) && CALL(chat_all, "raw", RU_CHAT_RAW) && !CALL(chat_all, "", 0));
		CHECK(CALL(chat_to_slot, 3, "bare") && !CALL(chat_to_slot, 9, "x") && !CALL(chat_to_slot, -1, "x"));
		CHECK(CALL(set_core_setting, "chat_prefix", "<Gold><cup><gold>") && CALL(chat_to_slot_ex, 3, "now", RU_CHAT_IMPORTANT | RU_CHAT_RAW));
		CHECK(CALL(set_core_setting, "chat_prefix", NULL) && CALL(chat_to_slot_ex, 5, "back", 0));
		return 0;
	}`)
	const important = "3> \x10<cup><gold> >>> now <<<"
	r.expect("all> [ReadyUp] plain", "all> raw", "3> bare", important, important, important, "5> [ReadyUp] back")
}

func TestCoreSettingsAreValidated(t *testing.T) {
	r := start(t, `
		#define SET(key, value) CALL(set_core_setting, key, value)
		static int load(void) {
			char text[66] = "";
			memset(text, 'x', 65);
			CHECK(!SET("chat_prefix", text) && SET("chat_prefix", text + 1) && !SET("debug", "1") && !SET(NULL, "1"));
			CHECK(SET("status_http_token", "0123456789abcdef") && !SET("status_http_token", "short") && !SET("status_http_token", "0123456789 abcdef"));
			return 0;
		}`)
	equal(t, "token", r.StatusToken(), "0123456789abcdef")
}

func TestChatNameTagLastsUntilItsOwnerDropsItOrUnloads(t *testing.T) {
	r := start(t, `static int load(void) { return CALL(set_chat_name_prefix, 0, "x") || !CALL(set_chat_name_prefix, 76561198000000001, "[A]"); }`)
	r.install("b", `static int load(void) { return !CALL(set_chat_name_prefix, 76561198000000001, NULL); }`)
	r.run("ru plugin load b")
	equal(t, "tag", r.says("hi").NamePrefix, "[A]")
	r.run("ru plugin unload a")
	equal(t, "tag after the unload", r.says("hi").NamePrefix, "")
}

func TestPlayersFillOnlyWhatStructSizeCovers(t *testing.T) {
	r := newRig(t)
	r.roster[2].Name = strings.Repeat("n", 200)
	r.install("a", `static int load(void) {
		ru_player p, blank;
		memset(&p, 0x55, sizeof p);
		p.struct_size = 27;
		blank = p;
		CHECK(!CALL(get_player, 3, &p) && !memcmp(&p, &blank, sizeof p));
		p.struct_size = 28;
		CHECK(CALL(get_player, 3, &p) && p.struct_size == 28 && p.connected == 1 && p.name[0] == 0x55 && p.userid == blank.userid);
		p.struct_size = sizeof p;
		CHECK(CALL(get_player_by_steamid, 76561198000000002, &p) && p.slot == 5 && strlen(p.name) == 127 && p.userid == 5);
		CHECK(!CALL(get_player, 0, &p) && !CALL(get_player, -1, &p) && !CALL(get_player_by_steamid, 0, &p) && !CALL(get_player, 3, NULL) && p.slot == 5);
		SAY("%d %d", CALL(slot_for_steamid, 76561198000000001), CALL(slot_for_steamid, 0));
		return 0;
	}`)
	r.Frame(true)
	r.expect("a: 3 -1")
}

func TestForEachPlayerWalksHumansThenBotsAndCallsNest(t *testing.T) {
	r := start(t, `
		static int visit(void *stop, const ru_player *p) {
			SAY("%s slot %d team %d bot %d admin %d", p->name, p->slot, p->team, p->is_bot, CALL(is_admin, p->steamid64));
			return !stop;
		}
		static int load(void) { return CALL(for_each_player, visit, NULL) != 3 || CALL(for_each_player, visit, &api) != 1; }`)
	r.expect("a: Alice slot 3 team 3 bot 0 admin 0", "a: Bob *", "a: Bot slot -1 team 2 bot 1 admin 0", "a: Alice *")
}

func TestPanelYieldsOnlyToAnotherPluginsUnexpiredHigherPriority(t *testing.T) {
	const source = `
		COMMAND(show) { SAY("%d", CALL(center_html_to_slot_prio, 3, NAME, 0, atoi(c->argv[1]))); }
		COMMAND(all) { SAY("%d", CALL(center_html_all, NAME, 2)); }
		COMMAND(release) { CALL(center_html_release, -1); }
		static int load(void) {
			CHECK(!CALL(center_html_to_slot, 9, "x", 1) && !CALL(center_html_to_slot, 3, NULL, 1));
			CALL(register_console_command, NAME "_all", all, NULL);
			CALL(register_console_command, NAME "_release", release, NULL);
			return !CALL(register_console_command, NAME "_show", show, NULL);
		}`
	r := start(t, source)
	r.install("b", source)
	r.run("ru plugin load b")
	r.run("a_show 90", "a_show 80", "b_show 70", "b_release", "b_all", "b_show 80")
	r.expect("plugin: loaded b", "3> panel a 1s", "a: 1", "3> panel a 1s", "a: 1", "b: -1", "5> panel b 2s", "b: 1", "3> panel b 1s", "b: 1")
	for _, end := range []func(){func() { r.pass(1) }, func() { r.run("b_release") }, func() { r.run("ru plugin unload b") }} {
		r.run("b_show 90", "a_show 10")
		end()
		r.run("a_show 10")
		r.expectAmong("a: -1", "a: 1")
	}
}

const asksCvars = `
	static void answer(void *user, const char *name, const char *value) { SAY("%s=%s", name, value ? value : "NULL"); }
	COMMAND(ask) { for (int i = 1; i < c->argc; i++) if (!CALL(cvar_query, c->argv[i], answer, NULL)) SAY("refused %s", c->argv[i]); }
	static int load(void) { return !CALL(register_console_command, "ask", ask, NULL); }`

func TestCvarQueryIsAnsweredOnceInALaterFrameOrTimesOut(t *testing.T) {
	r := start(t, asksCvars)
	r.run("ask mp_Rounds mp_rounds empty nope slow a;b")
	r.ConsoleOutput("MP_ROUNDS = 24 = x\r\nmp_rounds = 25\nempty = \nslow==1\nUnknown command 'nope'!\n")
	r.expectAmong("game> mp_Rounds", "game> slow", "a: refused a;b")
	r.pass(2.9)
	r.run()
	r.expect("a: mp_Rounds=24 = x", "a: mp_rounds=24 = x", "a: empty=", "a: nope=NULL")
	r.pass(0.2)
	r.run()
	r.run()
	r.expect("a: slow=NULL")
}

func TestAtMost256CvarQueriesWaitAndNoneOutlivesAReload(t *testing.T) {
	r := start(t, asksCvars)
	r.run("ask" + strings.Repeat(" x", 256) + " y")
	r.expectAmong("a: refused y")
	r.ConsoleOutput("x = 1")
	r.run("ru plugin reload a")
	r.run("ask z")
	r.expect("plugin: reloaded a", "game> z")
}

func TestLanguageIsOwnChoiceThenPluginsThenTheServers(t *testing.T) {
	r := start(t, `
		COMMAND(set) { int ok = CALL(set_player_language, 76561198000000001, c->argv[1]); SAY("%d %s %s", ok, CALL(player_language, 3), CALL(player_language, -1)); }
		static int load(void) { return CALL(set_player_language, 0, "de") || !CALL(register_console_command, "set", set, NULL); }`)
	r.write(hostConfig, "language = fr\nperf_gap_warn_ms = 0")
	r.run("ru reload", "set german", "set klingon", "set PT_br", "set")
	r.expect("reloaded readyup.cfg", "a: 1 de fr", "a: 0 de fr", "a: 1 pt-BR fr", "a: 1 fr fr")
	r.says(".lang sv")
	r.run("set de")
	r.says(".lang auto")
	r.expect("3> [ReadyUp] Your language is sv.", "a: 1 sv fr", "3> [ReadyUp] Your language is de.")
}

func TestLanguageNames(t *testing.T) {
	const table = `en=english zh-CN=schinese zh-TW=tchinese fr=french de=german es=spanish es-419=latam it=italian pt-PT=portuguese
		pt-BR=brazilian pl=polish nl=dutch nb=norwegian ru=russian uk=ukrainian tr=turkish ja=japanese ko=koreana cs=czech sv=swedish
		da=danish fi=finnish hu=hungarian ro=romanian bg=bulgarian el=greek th=thai vi=vietnamese id=indonesian
		pt-PT=pt nb=no nb=NN zh-CN=zh zh-CN=Chinese ko=korean zh-TW=ZH_tw =arabic =ar =de-AT =en-US`
	for pair := range strings.FieldsSeq(table) {
		code, name, _ := strings.Cut(pair, "=")
		equal(t, name, languageCode(name), code)
		equal(t, code, languageCode(code), code)
	}
}

func TestColourTokensInTheFilesPrefix(t *testing.T) {
	r := newRig(t)
	r.write(hostConfig, `chat_prefix = <Default><White><DarkRed><LightPurple><Green><Olive><Lime><Red><Grey><Yellow><LightYellow>`+
		`<Silver><BlueGrey><Blue><LightBlue><DarkBlue><Purple><Magenta><LightRed><Gold><Orange>x`)
	r.loadSettings()
	equal(t, "prefix", r.chatPrefix(), "\x01\x01\x02\x03\x04\x05\x06\x07\x08\x09\x09\x0a\x0a\x0b\x0b\x0c\x0e\x0e\x0f\x10\x10x ")
}

type licensed struct{}

func (licensed) License() License { return License{PlayerLine: "Licensed to Cup", Key: "KEY"} }
func (licensed) Feature(name string) FeatureState {
	return map[string]FeatureState{"on": FeatureWorking, "cmdbuf": FeatureOff}[name]
}

func TestProductStateComesFromTheEmbedder(t *testing.T) {
	const source = `
		#define FEATURE(name) CALL(feature_state, name)
		static int load(void) {
			char line[9] = "";
			int length = CALL(license_player_line, line, sizeof line);
			SAY("%d '%s' %d %d", length, line, CALL(license_key, NULL, 0), CALL(license_stopped, NULL, 0));
			SAY("%d %d %d %d", FEATURE("on"), FEATURE("cmdbuf"), FEATURE("events_live"), FEATURE("other"));
			CHECK(FEATURE("loglistener") == 1 && FEATURE("chat_commands") == 1 && FEATURE("plugins") == 1);
			return 0;
		}`
	start(t, source).expect("a: -1 '' -1 -1", "a: -1 1 0 -1")
	r := start(t, source, func(o *Options) { o.Product = licensed{} })
	r.run("ru license")
	r.expect("a: 15 'Licensed' 3 -1", "a: 1 -1 0 -1", "license: Licensed to Cup")
}

func TestHostWithoutAGameAcceptsRegistrationsAndRefusesTheRest(t *testing.T) {
	r := start(t, `static int load(void) {
		ru_player p = {sizeof p};
		CHECK(!CALL(server_command, "x") && !CALL(chat_to_slot, 3, "x") && !CALL(get_player, 3, &p) && !CALL(center_html_all, "x", 1));
		CHECK(CALL(feature_state, "loglistener") == -1 && CALL(feature_state, "cmdbuf") == -1);
		CHECK(CALL(schema_offset, "a", "b") == -1 && !CALL(entity_by_index, 0) && CALL(entity_set_bodygroup_by_name, &p, "g", 0) == RU_BODYGROUP_UNAVAILABLE);
		return !CALL(register_chat_command, ".hello", say_command, "");
	}`, func(o *Options) { o.Game = Game{} })
	r.expect()
}

type hookingEngine struct {
	ruhost.NoEngine[Plugin]
	released []string
}

func (*hookingEngine) SchemaOffset(_ *Plugin, class, field string) int32 {
	return int32(len(class + field))
}
func (e *hookingEngine) Release(p *Plugin) { e.released = append(e.released, p.Name()) }

func TestEngineServesItsMembersAndHearsOfUnloads(t *testing.T) {
	engine := new(hookingEngine)
	r := start(t, `static int load(void) { return CALL(schema_offset, "ab", "c") != 3; }`, func(o *Options) { o.Game.Engine = engine })
	r.run("ru plugin unload a")
	equal(t, "released", strings.Join(engine.released, " "), "a")
}

func TestSelfTestRunsPublishedChecksAndKeepsASummary(t *testing.T) {
	r := start(t, `#include "readyup/selftest_iface.h"
		static void run(ru_selftest_add_fn add, void *ctx) {
			add(ctx, "OK", "fine", "");
			add(ctx, "FAIL", "store", "is \"full\"");
			add(ctx, "PEND", "later", NULL);
			add(ctx, NULL, NULL, NULL);
		}
		static const ru_selftest_iface_v1 good = {sizeof good, run}, shortened = {8, run}, empty = {sizeof empty, NULL};
		COMMAND(summary) { char json[512] = ""; CALL(selftest_summary, json, sizeof json); SAY("%s", json); }
		static int load(void) {
			CALL(provide_interface, RU_SELFTEST_IFACE_PREFIX "a", 1, (void *)&good);
			CALL(provide_interface, RU_SELFTEST_IFACE_PREFIX "old", 0, (void *)&good);
			CALL(provide_interface, RU_SELFTEST_IFACE_PREFIX "short", 1, (void *)&shortened);
			CALL(provide_interface, RU_SELFTEST_IFACE_PREFIX "empty", 1, (void *)&empty);
			return !CALL(register_console_command, "summary", summary, NULL);
		}`)
	r.run("ru selftest", "summary")
	r.expect("selftest: OK   plugin a loaded", "selftest: OK   a: fine", `selftest: FAIL a: store (is "full")`,
		"selftest: PEND a: later", "selftest: INFO a: ?", "selftest: FAIL 2/3, 1 pending",
		`a: {"pass":false,"passed":2,"total":3,"pending":1,"failures":["a: store (is \"full\")"],"summary":"FAIL 2/3, 1 pending","ran_at":*}`)
}

func FuzzCvarAnswer(f *testing.F) {
	for _, seed := range []string{"a = b", "a =", "Unknown command 'a'", "Unknown command '", " = "} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, line string) {
		if name, value, ok := parseCvarAnswer(line); ok && !(strings.Contains(line, name) && strings.Contains(line, value.String)) {
			t.Errorf("%q reads as %q and %q", line, name, value.String)
		}
	})
}
