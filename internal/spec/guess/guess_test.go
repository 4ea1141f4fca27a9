package guess_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"abikit/internal/spec"
	"abikit/internal/spec/cheader"
)

// read reads a header as x/x.h. Other files follow it as name and text.
func read(t *testing.T, header string, others ...string) *spec.API {
	t.Helper()
	files := fstest.MapFS{"x/x.h": {Data: []byte("#include <stddef.h>\n#include <stdint.h>\n" + header + "\n")}}
	for i := 0; i < len(others); i += 2 {
		files[others[i]] = &fstest.MapFile{Data: []byte(others[i+1])}
	}
	models, err := cheader.Read([]string{"x/x.h"}, cheader.Options{ReadFile: files.ReadFile}, spec.LinuxAMD64)
	if err != nil {
		t.Fatal(err)
	}
	return models[0].APIs[0]
}

func TestSizeField(t *testing.T) {
	for members, want := range map[string]string{
		"uint32_t struct_size; int a;":                     "struct_size",
		"unsigned long cbSize; int a;":                     "cbSize",
		"uint32_t version; size_t structSize;":             "structSize",
		"size_t size; void (*f)(void *data);":              "size",
		"uint32_t size; void *user_data;":                  "size",
		"uint32_t size; /* sizeof(s) */\nvoid *data;":      "size",
		"size_t size; void *data;":                         "",
		"uint32_t size; uint8_t tail[];":                   "",
		"uint64_t size; uint64_t alignment; int bits;":     "",
		"uint32_t size; /* not including this */\nint a;":  "",
		"int kind; uint32_t size;":                         "",
		"float size; int a;":                               "",
		"const char *name; uint32_t struct_size; int any;": "struct_size",
	} {
		s, got := read(t, "struct s {"+members+"};").Decl("s").(*spec.Struct), ""
		if f := s.SizeField(); f != nil {
			got = f.Name
		}
		if got != want || s.Grows != (want != "") {
			t.Errorf("%s: size field %q, grows %t; want %q", members, got, s.Grows, want)
		}
	}
}

func TestReserved(t *testing.T) {
	for name, want := range map[string]bool{
		"reserved": true, "_pad0": true, "dwReserved2": true, "va_reserved": true, "reserved_zero_8bits": true, "__unused": true, "padding": true,
		"reserved_flags": true, "padding_bytes": true, "tail_padding": true, "future_use": true, "__glibc_reserved": true,
		"left_padding": false,
		"pad_left":     false, "is_reserved": false, "bytes_reserved": false, "reserved_bytes_used": false, "gamepad": false,
	} {
		f := read(t, "struct s {int "+name+";};").Decl("s").(*spec.Struct).Fields[0]
		if got := f.Meaning == spec.Reserved; got != want {
			t.Errorf("%s: reserved = %t", name, got)
		}
	}
}

func TestEnumeratorRoles(t *testing.T) {
	for values, want := range map[string]string{
		"A, B, E_COUNT":                                   "..c",
		"A, E_NB, E_FORCE_32BIT = 0x7fffffff":             ".cw",
		"A, E_MAX_ENUM = 0x7FFFFFFF":                      ".w",
		"kRed, kBlue, kNumKinds":                          "..c",
		"OP_ADD, OP_MIN, OP_MAX":                          "...",
		"SEEK_TO_SET, SEEK_TO_CUR, SEEK_TO_END":           "...",
		"X_MODE_A, X_MODE_B, X_N_MODES":                   "..c",
		"OPT_FAST, OPT_SAFE, OPT_NUM_THREADS":             "...",
		"E_A, E_B, E_LAST = E_B, E_SENTINEL, E_NONE = -1": "...c.",
		"A, B, E_LAST = B":                                "...",
		"A, E_COUNT, B":                                   "...",
		"A, E_ALL = 0x7fffffff":                           "..",
		"PARAM_NAME, PARAM_SAMPLE_COUNT":                  "..",
		"PIX_FMT_RGB, PIX_FMT_GRAY, PIX_FMT_LAST":         "..c",
	} {
		got := ""
		for _, v := range read(t, "enum e {"+values+"};").Decl("e").(*spec.Enum).Values {
			got += string(".cw"[v.Role])
		}
		if got != want {
			t.Errorf("%s: roles %s, want %s", values, got, want)
		}
	}
}

func TestVersion(t *testing.T) {
	const pair = "#define X_VERSION_MAJOR 2\n#define X_VERSION_MINOR 7\n"
	for header, want := range map[string]string{
		pair: "2.7 X_VERSION_MINOR /0",
		pair + "#define X_VERSION (X_VERSION_MAJOR << 8 | X_VERSION_MINOR)":            "2.7 X_VERSION_MINOR X_VERSION/8",
		pair + "#define X_API_MAJOR 1\n#define X_API_MINOR 3":                          "1.3 X_API_MINOR /0",
		"#define MAKE(a, b) ((a) << 16 | (b) | 0UL)\n#define X_API_VERSION MAKE(2, 1)": "2.1  X_API_VERSION/16",
		"#define X_VERSION_MAJOR \"5\"\n#define X_VERSION_MINOR \"4\"":                 "5.4 X_VERSION_MINOR /0",
		"#define GL_MAJOR_VERSION 0x821B\n#define GL_MINOR_VERSION 0x821C":             "0.0  /0",
		"#include \"../dep/dep.h\"\nint mine(void);":                                   "0.0  /0",
	} {
		api := read(t, header, "dep/dep.h", strings.ReplaceAll(pair, "X_", "DEP_")+"int dep_open(void);\n")
		if got := fmt.Sprintf("%s %s %s/%d", api.Version, api.MinorMacro, api.VersionMacro, api.MinorBits); got != want {
			t.Errorf("%q: got %q, want %q", header, got, want)
		}
	}
}
