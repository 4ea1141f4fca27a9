package check

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"abikit/internal/testkit"
)

const harmless = `static int load(void) { return 0; }`

func TestDefects(t *testing.T) {
	for name, c := range map[string]struct {
		source string
		want   string
	}{
		"refuses to load": {
			`static int load(void) { return 3; }`,
			"refused: readyup_plugin_load returned 3"},
		"refuses to load again": {
			`static int load(void) { char c; return CALL(stash_get, "k", &c, 1) > 0 || !CALL(stash_put, "k", "x", 1); }`,
			"reload-failed: returned 1"},
		"crashes in a chat command": {
			`COMMAND(boom) { SEGFAULT; } static int load(void) { return !CALL(register_chat_command, ".boom", boom, 0); }`,
			`crash: while handling "/say 0 .boom"`},
		"crashes in a raw event": {
			`static void boom(void *u, const char *name, const ru_game_event *e) { SEGFAULT; }
			static int load(void) { return !CALL(subscribe_game_event, "bomb_planted", boom, 0); }`,
			`crash: while handling "/event bomb_planted`},
		"crashes in unload": {
			harmless + `static void unload(void) { SEGFAULT; }`,
			"crash: readyup_plugin_unload"},
		"crashes on its own thread": {
			`THREAD(work) { SEGFAULT; return 0; } static int load(void) { join(start(work, 0)); return 0; }`,
			"crash: outside any call from the host"},
		"calls exit": {
			`TICK(quit) { exit(0); } static int load(void) { return !CALL(on_tick, quit, 0); }`,
			"exited: it ended the process"},
		"floods the output": {
			`static int load(void) { static char text[1 << 16]; for (;;) fwrite(text, 1, sizeof text, stdout); }`,
			"output-flood: while loading"},
		"calls off the game thread": {
			`THREAD(work) { CALL(chat_all, "hi", 0); return 0; } static int load(void) { join(start(work, 0)); return 0; }`,
			"off-thread: ru_api.chat_all"},
		"calls off the game thread as admin provider": {
			`static int grant(void *u, uint64_t id) { return CALL(slot_for_steamid, id) == 0; }
			static int load(void) { return !CALL(set_admin_provider, grant, 0); }`,
			"off-thread: ru_api.slot_for_steamid"},
		"leaves a thread asleep": {
			`#ifdef _WIN32
			#define pause() Sleep(INFINITE)
			#endif
			THREAD(work) { pause(); return 0; } static int load(void) { start(work, 0); return 0; }`,
			"thread-left: still running"},
		"leaves a thread running": {
			`THREAD(work) { for (;;) nap(); } static int load(void) { start(work, 0); return 0; }`,
			"thread-left: still running"},
		"registers a malformed name": {
			`static int load(void) { CALL(register_chat_command, "no dot", say_command, 0); return 0; }`,
			`bad-registration: "no dot"`},
		"exports a helper": {
			harmless + `READYUP_PLUGIN_EXPORT int helper(void) { return 1; }`,
			"extra-export: 1 symbol besides the entry points: helper"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			expect(t, checkPath(t, readyUp(t, c.source, recent), Options{}), Fail, c.want)
		})
	}
}

func TestHangIsStopped(t *testing.T) {
	t.Parallel()
	plugin := readyUp(t, `static int load(void) { for (;;) nap(); }`)
	r, err := tryCheck(t, plugin, Options{Timeout: time.Second})
	for limit := 2 * time.Second; err != nil && limit < time.Minute; limit *= 2 { // An emulator may start slowly.
		r, err = tryCheck(t, plugin, Options{Timeout: limit})
	}
	must(t, err)
	expect(t, r, Fail, "hang: still loading")
	if len(r.Cores) != 1 {
		t.Errorf("it went on to wait on %d cores", len(r.Cores))
	}
}

func TestWarningsDoNotFail(t *testing.T) {
	t.Parallel()
	expect(t, checkPath(t, readyUp(t, `static int load(void) { CALL(chat_all, NULL, 0); return 0; }`, recent), Options{}),
		Pass, "bad-call: ru_api.chat_all")
}

func TestWellMadePluginsPass(t *testing.T) {
	for name, source := range map[string]string{
		"a worker that is joined": `
			static volatile int stop; static thread worker;
			THREAD(work) { while (!stop) CALL(post_to_game_thread, say_task, TEXT_OF("done")), nap(); return 0; }
			static int load(void) { worker = start(work, 0); return 0; }
			static void unload(void) { stop = 1; join(worker); }`,
		"a farewell that a shutdown refuses": harmless + `static void unload(void) { CALL(chat_all, "bye", 0); }`,
		"a command that kicks and quits": `
			COMMAND(end) { CALL(server_command, "kickid 0; kickid 1; quit"); }
			static int load(void) { return !CALL(register_chat_command, ".end", end, 0); }`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			expect(t, checkPath(t, readyUp(t, source, recent), Options{}), Pass)
		})
	}
}

func TestExampleOnEveryCore(t *testing.T) {
	t.Parallel()
	library := testkit.File(t, filepath.Join(testkit.Root(), "sdk", "examples", "ru", "hello", "hello.c"))
	r := checkPath(t, testkit.Install(t, library, filepath.Join(t.TempDir(), "hello"+testkit.Ext())), Options{})
	expect(t, r, Pass)
	expectText(t, r, "declares 1.0", "passed on is 1.0.", "only the paths that were exercised")
	for _, member := range []Member{{"ru_api.chat_to_slot", "1.0"}, {"ru_api.stash_put", "1.1"}} {
		if !slices.Contains(r.Members, member) {
			t.Errorf("%v is not among %v", member, r.Members)
		}
	}
}

func TestOlderCores(t *testing.T) {
	const greets = `COMMAND(hi) { if (RU_API_HAS(api, dev_mode)) SAY("dev %d", CALL(dev_mode)); }
		static int load(void) { return !CALL(register_console_command, "hi", hi, 0); }`
	for name, c := range map[string]struct {
		source  string
		options Options
		verdict Verdict
		want    string
		cores   string
	}{
		"an unguarded member": {
			source:  `static int load(void) { return CALL(dev_mode); }`,
			verdict: Fail, want: "unguarded-member: declares 1.19 but reads ru_api.dev_mode, added in 1.21", cores: "1.19 to 1.20 failed"},
		"an unguarded member on the plugin's own thread": {
			source:  `THREAD(work) { CALL(dev_mode); return 0; } static int load(void) { join(start(work, 0)); return 0; }`,
			verdict: Fail, want: "unguarded-member: ru_api.dev_mode, added in 1.21", cores: "1.19 to 1.20 failed"},
		"a plugin that declines": {
			source:  `static int load(void) { return !RU_API_HAS(api, dev_mode); }`,
			verdict: Pass, want: "declines-core: returned 1", cores: "1.19 to 1.20 the plugin declined"},
		"a scenario that needs a guarded feature": {
			source: greets, options: Options{Scenario: scenario("hi", "/await dev 0")},
			verdict: Pass, want: `scenario-differs: test.txt:2: expected "dev 0"`, cores: "1.19 to 1.20 ran, but not as"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := checkPath(t, readyUp(t, c.source, "-DNEEDS=0x10013"), c.options)
			expect(t, r, c.verdict, c.want)
			expectText(t, r, c.cores, "passed on is 1.21.")
		})
	}
}

func TestCopyOfTheTableIsOneFinding(t *testing.T) {
	t.Parallel()
	r := checkPath(t, readyUp(t, `static int load(void) {
		static volatile char copy[sizeof *api];
		for (size_t i = 0; i < sizeof copy; i++) copy[i] = ((const char *)api)[i];
		return 0;
	}`, "-DNEEDS=0x10010"), Options{})
	expect(t, r, Fail, "unguarded-member: as a copy of the whole struct does: ru_api.surface_rtti_vtable, ")
}

func TestCoreOlderThanDeclaredIsNoDefect(t *testing.T) {
	t.Parallel()
	r := checkPath(t, readyUp(t, `static int load(void) { return CALL(dev_mode); }`, recent), Options{})
	expect(t, r, Pass)
	expectText(t, r, "1.0 to 1.20 too old", "passed on is 1.21.")
	expect(t, checkPath(t, readyUp(t, harmless, "-DNEEDS=0x20000"), Options{}), Fail, "refused: even the newest core")
}

func TestScenario(t *testing.T) {
	t.Parallel()
	plugin := readyUp(t, harmless, recent)
	expect(t, checkPath(t, plugin, Options{Scenario: scenario("/expect never")}), Fail, `scenario-failed: test.txt:1: expected "never"`)
	crashing := readyUp(t, `COMMAND(boom) { SEGFAULT; } static int load(void) { return !CALL(register_console_command, "boom", boom, 0); }`)
	expect(t, checkPath(t, crashing, Options{Scenario: scenario("\ufeff# first\r", "boom", "/expect never")}), Fail, "crash: while playing test.txt:2:")
	if _, err := tryCheck(t, plugin, Options{Scenario: scenario("", "/nonsense")}); err == nil || !strings.Contains(err.Error(), "test.txt:2: unknown verb") {
		t.Errorf("a wrong line gave %v", err)
	}
}

func contents(t *testing.T, dir string) map[string]string {
	all := map[string]string{}
	must(t, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		text, _ := os.ReadFile(path) // A folder has none.
		all[path] = string(text)
		return err
	}))
	return all
}

func TestEachRunReadsTheUsersFilesAndChangesNone(t *testing.T) {
	t.Parallel()
	plugin := readyUp(t, `
		static void show_and_spoil(const char *dir, const char *name) {
			char path[4096], text[64] = "";
			snprintf(path, sizeof path, "%s/%s", dir, name);
			FILE *f = fopen(path, "r");
			if (f) SAY("%s", fgets(text, sizeof text, f)), fclose(f);
			if ((f = fopen(path, "w"))) fputs("spoilt", f), fclose(f);
		}
		static int load(void) {
			char value[16] = "";
			CALL(config_get, "colour", value, sizeof value);
			SAY("colour %s", value);
			show_and_spoil(CALL(data_dir), "state");
			show_and_spoil(CALL(config_dir), "readyup.cfg");
			return 0;
		}`, recent)
	dir := filepath.Dir(plugin)
	write(t, filepath.Join(dir, "readyup.cfg"), "[probe]\ncolour = teal\n")
	write(t, filepath.Join(dir, "probe", "state"), "as saved")
	before := contents(t, dir)
	expect(t, checkPath(t, plugin, Options{Scenario: scenario("/expect colour teal", "/expect as saved")}), Pass)
	if after := contents(t, dir); !maps.Equal(before, after) {
		t.Errorf("the folder changed, and holds %q", slices.Sorted(maps.Keys(after)))
	}
}

func TestFilesThatNoHostWouldLoad(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "probe"+testkit.Ext())
	whole, err := os.ReadFile(readyUp(t, harmless))
	must(t, err)
	expect(t, checkPath(t, write(t, path, string(whole[:len(whole)/8])), Options{}), Fail, "bad-library: incomplete")

	testkit.Install(t, testkit.CXX(t, `
		extern "C" const void *readyup_plugin_info() { return 0; }
		int readyup_plugin_load() { return 0; }`), path)
	expect(t, checkPath(t, path, Options{}), Fail, "missing-export: only under the C++ name", "missing-export: does not export readyup_plugin_unload")

	renamed := write(t, filepath.Join(t.TempDir(), "libprobe"+testkit.Ext()), string(whole))
	expect(t, checkPath(t, renamed, Options{}), Fail, `refused: it calls itself "probe"`)
}

func TestNoRunRunsNothing(t *testing.T) {
	r := checkPath(t, readyUp(t, `static int load(void) { return 3; }`, recent), Options{NoRun: true})
	expect(t, r, StaticOnly)
	expectText(t, r, "NOT RUN")
}

func TestReportKeepsAPluginsTextHarmless(t *testing.T) {
	r := checkPath(t, readyUp(t, `static int load(void) { puts("\033[2Jcleared"); fflush(stdout); return 1; }`), Options{})
	expectText(t, r, `\x1b[2Jcleared`)
}

func TestManualListsEveryRule(t *testing.T) {
	manual, err := os.ReadFile(filepath.Join(testkit.Root(), "docs", "check.md"))
	must(t, err)
	for _, r := range rules {
		if row := "| `" + r.ID + "` | " + string(r.Severity) + " |"; !strings.Contains(string(manual), row) {
			t.Errorf("the manual has no row %s", row)
		}
	}
}
