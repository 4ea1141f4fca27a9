package cimport_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"abikit/internal/spec"
	"abikit/internal/spec/cimport"
	"abikit/internal/spec/lint"
	"abikit/internal/spec/specfile"
	"abikit/internal/spec/spectest"
)

func loadDescribing() (*spec.Spec, error) {
	s, err := specfile.Importer(cimport.Described).Load("abi.yaml")
	if err == nil {
		err = lint.Check(s).Err()
	}
	return s, err
}

func decls(s *spec.Spec) string {
	_, text, _ := strings.Cut(string(specfile.MarshalBare(s)), "decls:")
	return text
}

func TestGuessesAreTheSameAsMeaningsAndInAnImport(t *testing.T) {
	header, err := os.ReadFile("testdata/bell.h")
	if err != nil {
		t.Fatal(err)
	}
	save(t, "vendor/bell.h", strings.Replace(string(header), "const char *);", "const char *id);", 1))
	text, _, err := cimport.Starter([]string{"vendor/bell.h"}, ".", cimport.Options{})
	if err != nil {
		t.Fatal(err)
	}
	contains(t, string(text), "describes: vendor/bell.h\n",
		"label: string", "copyright: string", "tone_pitches: len=tone_count", "tone_names: strings len=tone_count", "tags: terminated strings",
		"bell_host_t:\n    members:", "bell_host_log_t:\n    extends: bell_host\n    id: BELL_EXT_LOG\n", "data: bytes len=size",
		"bell_strikes_t:\n    members:", "index: index below=size",
		"bell_plugin_t:\n    provider: plugin", "activate: {role: start,", "deactivate: {role: stop,", "destroy: {role: destroy,", "parse: {params: {plugin: this}}",
		"bell_plugin_params_t:\n    provider: plugin\n    extends: bell_plugin\n", "{plugin: this, index: index below=count, info: out}",
		"bell_plugin_factory_t:\n    provider: plugin\n    extends: bell_plugin_entry\n", "create_plugin: {role: create,",
		"init: {role: load, params: {plugin_path: path}, returns: ok}", "bell_entry: {role: entry}")
	if err := os.WriteFile("abi.yaml", text, 0o644); err != nil {
		t.Fatal(err)
	}
	described, err := loadDescribing()
	if err != nil {
		t.Fatal(err)
	}
	if imported, _, _ := importSpec(t, cimport.Guess, "vendor/bell.h"); decls(described) != decls(imported) {
		t.Errorf("the starter gives:%s\nand the import:%s", decls(described), decls(imported))
	}
}

const lampHeader = `#include <stddef.h>
typedef enum {LAMP_OFF, LAMP_ON} lamp_state;
struct lamp {
	size_t size;
	int state;
	union { const char *name; int id; };
	int (*dim)(struct lamp *, const float *, size_t);
};
struct lamp *lamp(int index);
#ifdef _WIN32
typedef void *lamp_port;
#else
typedef int lamp_port;
#endif
void lamp_watch(void (*on)(void *, const char *), void (*off)(void *, const char *), void (*end)(void *), void *user);
`

func TestMeaningsAreMerged(t *testing.T) {
	installed := t.TempDir()
	t.Setenv("CPATH", installed)
	save(t, filepath.Join(installed, "light/lamp.h"), "\ufeff"+strings.ReplaceAll(lampHeader, "\n", "\r\n"), "abi.yaml", `
api: lamp
describes: <light/lamp.h>
targets: [linux/amd64]
meanings:
  lamp: {required: true, returns: nullable}
  lamp_port: handle
  lamp_watch:
    params:
      on: {callback: lamp_fn, params: [{user: context}, {name: string}], type: lifetime=plugin}
      off: {callback: lamp_fn, type: nullable}
      user: context
  lamp_state: {values: {LAMP_ON: {doc: Lit.}}}
  struct lamp:
    members:
      state: lamp_state
      name: {type: optional string, deprecated: use id}
      dim: {params: [{me: this}, {levels: len=n max=8}, n], returns: status, thread: any}
`)
	s, err := loadDescribing()
	if err != nil {
		t.Fatal(err)
	}
	contains(t, string(specfile.Marshal(s)), "{field: size, type: size_t}", "type: lamp_state as int", "deprecated: use id, type: optional string", "doc: Lit.",
		"{me: this as struct lamp*, levels: const float* len=n max=8, n: size_t}", "returns: status as int", "{alias: lamp_port, type: int, handle: true}",
		"required: true", "{callback: lamp_fn, params: {user: context, name: string}}", "on: lamp_fn lifetime=plugin", "off: nullable lamp_fn")
	spectest.Expect(t, "a named callback is the header's", s.APIs[0].Decl("lamp_fn").Info().Foreign, false)
	spectest.Expect(t, "the Go packages", s.APIs[0].Go, spec.GoOutput{Plugin: "lampapi", Host: "lamphost"})
	if d := s.APIs[0].Described; d.Headers[0] != "light/lamp.h" || len(d.Files) > 0 {
		t.Errorf("an installed header is described as %+v", d)
	}
}

func TestFaultyMeanings(t *testing.T) {
	for meanings, want := range map[string]string{
		"lamb: required":                                                         "abi.yaml:3:12: error: there is no lamb in lamp.h [unknown-name]\n  fix: did you mean lamp?",
		"lamp_port: handle":                                                      "lamp_port can have no meaning: it differs on windows/amd64-msvc [bad-meaning]\n  lamp.h:13:13 declares it",
		"lamp: {params: {i: index}}":                                             "lamp has no parameter i [unknown-name]\n  lamp.h:9:14 declares lamp",
		"lamp: {params: [a, b]}":                                                 "lamp has 1 parameters, and this list 2",
		"lamp: {params: {index: out}}":                                           "abi.yaml:3:28: error: index is int, but is described as a pointer [bad-meaning]\n  lamp.h:9:14 declares index as int\n  fix: change",
		"lamp: {returns: const char*}":                                           "is more than modifiers, a meaning and keys",
		"lamp: {returns: nulable string}":                                        "did you mean nullable?",
		"lamp: {returns: strng}":                                                 "did you mean string?",
		"lamp: {variadic: true}":                                                 "variadic would change the C of lamp",
		"lamp: {params: {index: {callback: f}}}":                                 "index is no pointer to a function",
		"lamp_watch: {params: {on: {callback: f}, end: {callback: f}}}":          "f is already the name of",
		"lamp_watch: {params: {on: {callback: [f]}}}":                            "must be a single value",
		"lamp_watch: {params: {user: this}}":                                     "put {alias: NAME, type: void*} under decls",
		"lamp: {params: {index: unit}}}\ndecls: [{alias: unit, type: void*}]\n#": "unit is void*, and so cannot stand for int",
		"lamp: requird":                                                          "did you mean required?",
		"lamp: [required]":                                                       "must map each name",
		"lamp: required, lamp: required":                                         "lamp is already given",
		"struct lamp: {state: bool}":                                             "put it under members",
		"struct lamp: {members: {name: len=count}}":                              "name has len=count, but nothing else beside it has that name",
		"struct lamp: {members: {dim: {thread: audio}}}":                         "lamp.h:7:8 declares dim",
		"struct lamp: {members: {dim: {params: [a, a, [b]]}}}":                   "must be a single value",
	} {
		save(t, "lamp.h", lampHeader, "abi.yaml", "api: lamp\ndescribes: lamp.h\nmeanings: {"+meanings+"}")
		if _, err := loadDescribing(); err == nil {
			t.Errorf("%s is accepted", meanings)
		} else {
			contains(t, err.Error(), want)
		}
	}
}

func TestFaultyDescriptions(t *testing.T) {
	for keys, want := range map[string]string{
		"describes: <no/such.h>":                                 "there is no <no/such.h> in ",
		"describes: []":                                          "no header to read",
		"describes: lamp.h\nheader: lamp.h":                      "cannot also be the one that it generates",
		"describes: lamp.h\ndefines: [1x]":                       "want NAME or NAME=VALUE",
		"describes: lamp.h\ndecls: [{opaque: lamp_state}]":       "is already the name of the enum at lamp.h:2",
		"describes: lamp.h\ndecls: [{export: f, type: lamp_fn}]": "has no typedef lamp_fn",
		"decls: []\nmeanings: {}":                                "meanings is for a spec that describes a header",
	} {
		save(t, "lamp.h", lampHeader, "abi.yaml", "api: lamp\n"+keys)
		if _, err := loadDescribing(); err == nil {
			t.Errorf("%s is accepted", keys)
		} else {
			contains(t, err.Error(), want)
		}
	}
}

func FuzzMeanings(f *testing.F) {
	for _, seed := range []string{
		"{lamp: {required: true, returns: nullable}, lamp_state: {values: {LAMP_ON: {doc: Lit.}}}}",
		"{lamp_watch: {params: {on: {callback: lamp_fn, params: [{user: context}, {name: string}], type: lifetime=plugin}, user: context}}}",
		"{struct lamp: {members: {name: optional string, dim: {params: [{me: this}, {levels: len=n max=8}, n], returns: status}}}}",
		"{lamp_watch: {params: {user: this as lamp_unit}}}\ndecls: [{alias: lamp_unit, type: void*}, {export: lamp_more, type: lamp_fn}]",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, meanings string) {
		files := fstest.MapFS{
			"lamp.h":   {Data: []byte(lampHeader)},
			"abi.yaml": {Data: []byte("api: lamp\ndescribes: lamp.h\ntargets: [linux/amd64]\nmeanings: " + meanings)},
		}
		s, err := specfile.Importer(cimport.Described).LoadFS(files, "abi.yaml")
		if err != nil {
			return
		}
		if _, err := specfile.Parse("merged.yaml", specfile.Marshal(s)); err != nil {
			t.Errorf("the merged spec does not load: %v", err)
		}
	})
}
