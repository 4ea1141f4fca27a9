package manifest_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"abikit/core/sco/manifest"
	"abikit/sdk/go/cabi"
)

const full = `; a greeting
id = hello              ; same as the folder
name = C# Hello;there
version = 1.0.0
author = you            # optional
api = 1.1
kind = native
entry = hello.dll
requires = teleport , spawn.ship
colour = blue

[later]
id = other
not even a key

[settings] ; typed
# how fast
speed = int label "a ; b" ; walking
`

var wantFull = &manifest.Manifest{
	ID: "hello", Name: "C# Hello;there", Version: "1.0.0", Author: "you",
	API: cabi.Version{Major: 1, Minor: 1}, Kind: manifest.Native, Entry: "hello.dll",
	Requires: []string{"teleport", "spawn.ship"},
	Settings: []manifest.Line{{Number: 18, Text: `speed = int label "a ; b" ; walking`}},
	Warnings: []manifest.Error{
		{Line: 10, Problem: "the key 'colour' is ignored; the keys are id, name, version, author, api, kind, entry, requires"},
		{Line: 12, Problem: "the section '[later]' is ignored; the only one is [settings]"},
	},
}

func TestEveryWayToSaveItReadsTheSame(t *testing.T) {
	for name, text := range map[string]string{
		"clean":           full,
		"BOM":             "\ufeff" + full,
		"CRLF":            strings.ReplaceAll(full, "\n", "\r\n"),
		"no last newline": strings.TrimSpace(full),
		"stray space":     strings.ReplaceAll(full, "\n", " \u00a0\n\t"),
		"capitals":        strings.NewReplacer("requires", "Requires", "[settings]", "[ Settings ]").Replace(full),
		"largest":         full + strings.Repeat("\n", manifest.MaxSize-len(full)),
	} {
		if got, err := manifest.Parse([]byte(text)); err != nil || !reflect.DeepEqual(got, wantFull) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

const minimal = "id = a\nname = A\nversion = 1\napi = 1.0\nkind = lua\nentry = main.lua\n"

// with replaces the line of minimal that has the same key, or adds line at the end.
func with(line string) string {
	key, _, _ := strings.Cut(line, "=")
	for old := range strings.Lines(minimal) {
		if strings.HasPrefix(old, key+"=") {
			return strings.Replace(minimal, old, line+"\n", 1)
		}
	}
	return minimal + line + "\n"
}

func names(n int) string {
	list := make([]string, n)
	for i := range list {
		list[i] = fmt.Sprint("n", i)
	}
	return strings.Join(list, ",")
}

func TestLimitsAreInclusive(t *testing.T) {
	long := func(n int) string { return strings.Repeat("x", n) }
	for _, c := range []struct{ key, fits, over string }{
		{"id", long(31), long(32)},
		{"name", long(63), long(62) + "é"},
		{"author", long(63), long(64)},
		{"version", long(31), long(32)},
		{"entry", long(63), long(64)},
		{"api", "65535.00001", "65536.0"},
		{"api", "0.0", "1.000001"},
		{"requires", names(16), names(17)},
		{"requires", long(63), long(64)},
		{"requires", "", ","},
	} {
		if _, err := manifest.Parse([]byte(with(c.key + " = " + c.fits))); err != nil {
			t.Errorf("%s = %s: %v", c.key, c.fits, err)
		}
		if _, err := manifest.Parse([]byte(with(c.key + " = " + c.over))); err == nil {
			t.Errorf("%s = %s was accepted", c.key, c.over)
		}
	}
}

var broken = map[string]string{
	"":                                "missing key 'id'",
	"[plugin]\n" + minimal:            "above the first [section]",
	"id = a\nname = A\nversion = 1\n": "missing key 'api'",
	strings.TrimSuffix(minimal, "entry = main.lua\n"):                                 "missing key 'entry': add a line such as 'entry = main.lua'",
	minimal + strings.Repeat(" ", manifest.MaxSize):                                   "too big",
	strings.ReplaceAll(minimal, "\n", "\r"):                                           "line 1: a lone CR",
	"\xff\xfei\x00d\x00":                                                              "UTF-16",
	minimal + "id = a":                                                                "line 7: duplicate key 'id', first given on line 1",
	minimal + "[settings]\n[x]\n[settings]":                                           "line 9: duplicate section '[settings]'",
	strings.Replace(minimal, "lua\nentry = main.lua", "data\n[settings]\nx = int", 1): "a data pack has no settings",

	with("kind = data"):            "line 6: a data pack has no entry",
	with("kind = builtin"):         "line 5: kind 'builtin' must be native, lua or data",
	with("id = Hello"):             "line 1: id 'Hello' must be",
	with("id = a.b"):               "line 1: id 'a.b' must be",
	with("id = menu"):              "line 1: id 'menu' is reserved",
	with("name = ; none"):          "line 2: name must be 1-63 bytes",
	with("name = a\x1b[0m"):        `line 2: name "a\x1b[0m" holds a control character`,
	with("api = 1"):                "line 4: api '1' must be major.minor",
	with("api = 1.0.0"):            "line 4: api '1.0.0'",
	with("api = +1.0"):             "line 4: api '+1.0'",
	with("entry = ../a.dll"):       "line 6: entry '../a.dll' must be a bare file name",
	with("entry = .."):             "bare file name",
	with(`entry = sub\a.dll`):      "bare file name",
	with("entry = c:a.dll"):        "bare file name",
	with(`entry = "a.dll"`):        "bare file name",
	with("requires = a, b, a"):     "line 7: requires lists 'a' twice",
	with("requires = a b"):         "line 7: requires 'a b'",
	with("requires = a..b"):        "line 7: requires 'a..b'",
	with("requires = a,"):          "line 7: requires has an empty name",
	with("\ufeffrequires = other"): "line 7: the key \"\\ufeffrequires\" holds an invisible character",
	with("requires: b"):            "line 7: expected key = value, found 'requires: b'",
	with("= b"):                    "line 7: expected key = value",
	with("[settings"):              "line 7: expected a section as [name]",
}

func TestErrorsNameTheLineAndTheCause(t *testing.T) {
	for text, want := range broken {
		if _, err := manifest.Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.200q:\n got %v\nwant %s", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(full))
	for text := range broken {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		m, err := manifest.Parse(text)
		if err != nil {
			if _, ok := errors.AsType[*manifest.Error](err); !ok || strings.ContainsAny(err.Error(), "\r\n\x1b") {
				t.Fatalf("unfit error %#v", err)
			}
			return
		}
		if !manifest.ValidID(m.ID) || manifest.Reserved(m.ID) {
			t.Errorf("accepted id %q", m.ID)
		}
		if m.Kind != manifest.Data && filepath.Dir(filepath.Join("folder", m.Entry)) != "folder" {
			t.Errorf("entry %q leaves the folder", m.Entry)
		}
	})
}
