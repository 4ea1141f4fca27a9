package ru

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

const readsConfig = `
	COMMAND(get) {
		for (int i = 1; i < c->argc; i++) {
			char value[8] = "unset";
			int length = CALL(config_get, c->argv[i], value, sizeof value);
			CHECK(CALL(config_get, c->argv[i], NULL, 0) == length);
			SAY("%d %s", length, value);
		}
	}
	static int load(void) { return !CALL(register_console_command, "get", get, NULL); }`

func TestConfigTakesTheFirstHitOfFourPlacesAndIsRereadEachFrame(t *testing.T) {
	r := start(t, readsConfig)
	r.write("a.cfg", "one = top\n[a]\none = own\ntwo = own\n[b]\nthree = b")
	r.write(hostConfig, "ruleset = valve\nfour = top\n[A]\ntwo = shared\nthree = shared and long\nempty =")
	r.run("get one two three ruleset four empty")
	r.expect("a: 3 top", "a: 3 own", "a: 15 shared ", "a: 5 valve", "a: -1 unset", "a: 0 ")
	r.write("a.cfg", "\uFEFFone = new\r\n")
	r.run("get ONE")
	r.expect("a: 3 new")
}

func TestEveryEditOfAConfigShowsInTheNextFrame(t *testing.T) {
	r := start(t, readsConfig)
	path, now := filepath.Join(r.dir, "a.cfg"), time.Now()
	// Two edits within one grain of the file's time, and then two of a file that had settled.
	for i, stamp := range []time.Time{now, now, now.Add(-time.Hour), now.Add(-time.Minute)} {
		value := string(rune('a' + i))
		r.write("a.cfg", "k = "+value)
		if err := os.Chtimes(path, stamp, stamp); err != nil {
			t.Fatal(err)
		}
		r.run("get k")
		r.run("get k")
		r.expect("a: 1 "+value, "a: 1 "+value)
	}
	if err := os.Remove(path); err != nil {
		t.Fatal(err)
	}
	r.run("get k")
	r.expect("a: -1 unset")
}

func TestIgnoredConfigLinesAreReportedOnce(t *testing.T) {
	r := start(t, readsConfig)
	r.write("a.cfg", "# a: b\r\nseconds: 10\r\nk = 1\r\n\r\nK = 2\r\n[a]\r\nk = 3")
	r.run("get k")
	r.run("get k")
	r.expect("warn: *a.cfg:2: this line is ignored: write it as key = value", `warn: *a.cfg:5: this line is ignored: "k" was set on line 3`, "a: 1 1", "a: 1 1")
	r.write("a.cfg", strings.Repeat("stray\n", 100))
	r.run("get k")
	r.expectAmong("warn: *a.cfg:10: *", "warn: *a.cfg: 90 more lines are ignored")
}

func TestUnreadableConfigIsReportedOnce(t *testing.T) {
	r := start(t, readsConfig)
	r.write("a.cfg", "\xff\xfek\x00=\x001\x00")
	r.run("get k k")
	r.expect("warn: config ignored: *a.cfg holds NUL bytes; save it as UTF-8", "a: -1 unset", "a: -1 unset")
}

func TestHostKeysAreReadAndBadOnesNamed(t *testing.T) {
	r := start(t, idle)
	r.write(hostConfig, "debug = On\ndev = maybe\nchat_prefix = ''\nperf_warn_ms = 20\nperf_gap_warn_ms = NaN\n[a]\nlanguage = de")
	r.Console("ru reload")
	r.expect("warn: *readyup.cfg: dev = maybe is ignored; it must be 1 or 0", "warn: *perf_gap_warn_ms = NaN is ignored*", "reloaded readyup.cfg")
	equal(t, "settings", *r.settings.Load(), settings{debug: true, language: "en", slowFrame: 0.02, lateFrame: 0.25})
}

var configLines = map[string]string{
	"k=v":                     "v",
	" \tK  =  a = b  \r\n":    "a = b",
	"k = first\nk = second":   "first",
	`k = " spaced "`:          " spaced ",
	`k = '"once"'`:            `"once"`,
	`k = "odd'`:               `"odd'`,
	`k = "`:                   `"`,
	`k = a\n # b // c`:        `a\n # b // c`,
	"# k = 1\n // k = 2\nk=3": "3",
	"k\nstray line\rk = v":    "v",
}

func valueOfK(text string) (string, bool) {
	value, found := parseConfig(text, func(int, string) {})[configKey{key: "k"}]
	return value, found
}

func TestConfigLines(t *testing.T) {
	for text, want := range configLines {
		got, _ := valueOfK(text)
		equal(t, text, got, want)
	}
}

func FuzzConfig(f *testing.F) {
	for text := range configLines {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		value, found := valueOfK(text)
		saved, _ := valueOfK(strings.ReplaceAll(text, "\n", " \r\n"))
		if saved != value || found && !strings.Contains(text, value) {
			t.Errorf("%q gives %q, and %q once saved with CRLF", text, value, saved)
		}
	})
}

func TestIsName(t *testing.T) {
	for name, want := range map[string]bool{"a": true, "a-_9": true, "": false, "abcde": false, "A": false, "a.b": false, "é": false} {
		if got := isName(name, 4, "-"); got != want {
			t.Errorf("isName(%q) = %v", name, got)
		}
	}
}
