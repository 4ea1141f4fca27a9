package gogen_test

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
)

// sample is one random parameter, field or result: its spec type, and one value
// of it written in both languages.
type sample struct {
	yaml   string // its type in the spec
	cType  string // a declaration of the name %s
	cValue string
	cSame  string // whether the C expression %[1]s equals the value
	goType string
	goVal  string
}

// invention is a random API with the C plugin and Go host that exercise it.
type invention struct {
	*rand.Rand
	name            string
	decls           strings.Builder
	cTop, cCalls    strings.Builder
	goTop, goCalls  strings.Builder
	members, slots  strings.Builder
	structs, called int
}

func (v *invention) integer() sample {
	bits := []int{8, 16, 32, 64}[v.IntN(4)]
	u := v.Uint64() >> (64 - bits)
	goType, text := fmt.Sprintf("uint%d", bits), strconv.FormatUint(u, 10)
	if v.IntN(2) == 0 {
		goType, text = goType[1:], strconv.FormatInt(int64(u<<(64-bits))>>(64-bits), 10)
	}
	c := fmt.Sprintf("(%s_t)%#xull", goType, u)
	return sample{goType + "_t", goType + "_t %s", c, "%[1]s == " + c, goType, goType + "(" + text + ")"}
}

func (v *invention) number() sample {
	switch v.IntN(8) {
	case 0, 1:
		text := strconv.FormatFloat(v.NormFloat64()*1e6, 'x', -1, 64)
		return sample{"double", "double %s", text, "%[1]s == " + text, "float64", "float64(" + text + ")"}
	case 2:
		text := strconv.FormatFloat(float64(float32(v.NormFloat64())), 'x', -1, 32)
		return sample{"float", "float %s", text + "f", "%[1]s == " + text + "f", "float32", "float32(" + text + ")"}
	case 3:
		n := v.IntN(2)
		return sample{"bool as int", "int %s", strconv.Itoa(n), fmt.Sprintf("%%[1]s == %d", n), "bool", strconv.FormatBool(n == 1)}
	}
	return v.integer()
}

func (v *invention) text(most int) string {
	b := make([]byte, v.IntN(most+1))
	for i := range b {
		b[i] = byte('a' + v.IntN(26))
	}
	return strconv.Quote(string(b))
}

// simple returns a value that can be a parameter, a field or a result.
func (v *invention) simple() sample {
	if v.IntN(5) > 0 {
		return v.number()
	}
	s := v.text(300)
	if v.IntN(3) == 0 {
		return sample{"nullable string", "const char *%s", "NULL", "%[1]s == NULL", "cabi.NullString", "cabi.NullString{}"}
	}
	return sample{"string", "const char *%s", s, "strcmp(%[1]s, " + s + ") == 0", "string", s}
}

func (v *invention) field() sample {
	switch v.IntN(6) {
	case 0:
		size := 2 + v.IntN(20)
		s := v.text(size - 1)
		return sample{yaml: fmt.Sprintf("string as char[%d]", size), cValue: s, cSame: "strcmp(%[1]s, " + s + ") == 0", goVal: s}
	case 1:
		a, b := v.Int32N(30000), v.Int32N(30000)
		return sample{yaml: "int16_t[2]", cValue: fmt.Sprintf("{%d, %d}", a, b),
			cSame: fmt.Sprintf("%%[1]s[0] == %d && %%[1]s[1] == %d", a, b), goVal: fmt.Sprintf("[2]int16{%d, %d}", a, b)}
	}
	return v.simple()
}

// structPointer declares a size-prefixed struct and returns a pointer to one.
func (v *invention) structPointer() sample {
	v.structs++
	cName, goName := fmt.Sprintf("%s_rec%d", v.name, v.structs), fmt.Sprintf("api.Rec%d", v.structs)
	fmt.Fprintf(&v.decls, "      - struct: %s\n        members:\n          - {field: size, type: size as uint32_t}\n", cName)
	cValues, same, goValues := []string{"sizeof(" + cName + ")"}, []string{"%[1]s->size == sizeof(" + cName + ")"}, []string{}
	for i := range 1 + v.IntN(6) {
		f := v.field()
		fmt.Fprintf(&v.decls, "          - {field: f%d, type: %q}\n", i, f.yaml)
		cValues, goValues = append(cValues, f.cValue), append(goValues, fmt.Sprintf("F%d: %s", i, f.goVal))
		same = append(same, strings.ReplaceAll(f.cSame, "%[1]s", fmt.Sprintf("%%[1]s->f%d", i)))
	}
	return sample{
		"const " + cName + "*", "const " + cName + " *%s", "&(" + cName + "){" + strings.Join(cValues, ", ") + "}",
		strings.Join(same, " && "), "*" + goName, "&" + goName + "{" + strings.Join(goValues, ", ") + "}",
	}
}

// function adds one signature to the host's table and to the plugin's, and a call
// of each that checks what arrives and what comes back.
func (v *invention) function() {
	name := fmt.Sprintf("fn%d", v.called)
	v.called++
	var yaml, cParams, cArgs, cChecks, goParams, goArgs, goChecks []string
	var cOuts, cPuts, cOutChecks, goResults, goReturns []string
	for i, most := 0, v.IntN(16); len(yaml) < most; i++ {
		p := fmt.Sprintf("p%d", i)
		switch kind := v.IntN(10); {
		case kind == 0:
			s := v.number()
			yaml = append(yaml, fmt.Sprintf("%s: out %s*", p, s.yaml))
			cParams, cArgs = append(cParams, fmt.Sprintf(s.cType, "*"+p)), append(cArgs, "&"+p)
			cOuts, cPuts = append(cOuts, fmt.Sprintf(s.cType, p)+";"), append(cPuts, "*"+p+" = "+s.cValue+";")
			cOutChecks = append(cOutChecks, fmt.Sprintf(s.cSame, p))
			goResults, goReturns = append(goResults, s.goType), append(goReturns, s.goVal)
			continue
		case kind == 1:
			s := v.text(40)
			yaml = append(yaml, fmt.Sprintf("%s: bytes len=%sn", p, p), p+"n: uint32_t")
			cParams, cArgs = append(cParams, "const void *"+p, "uint32_t "+p+"n"), append(cArgs, s, strconv.Itoa(len(s)-2))
			cChecks = append(cChecks, fmt.Sprintf("%sn == %d && memcmp(%s, %s, %sn) == 0", p, len(s)-2, p, s, p))
			goParams, goArgs = append(goParams, p+" []byte"), append(goArgs, "[]byte("+s+")")
		default:
			s := v.simple()
			if kind == 2 {
				s = v.structPointer()
			}
			yaml = append(yaml, p+": "+s.yaml)
			cParams, cArgs = append(cParams, fmt.Sprintf(s.cType, p)), append(cArgs, s.cValue)
			cChecks = append(cChecks, fmt.Sprintf(s.cSame, p))
			goParams, goArgs = append(goParams, p+" "+s.goType), append(goArgs, s.goVal)
		}
		goChecks = append(goChecks, fmt.Sprintf("same(%q, %s, %s)", v.name+"."+name+"."+p, p, goArgs[len(goArgs)-1]))
	}
	r := v.simple()
	goResults, goReturns = append(goResults, r.goType), append(goReturns, r.goVal)
	list := func(items []string) string { return strings.Join(items, ", ") }
	expect := func(conditions []string) string {
		return "EXPECT(" + strings.Join(append(conditions, "1"), " && ") + ");"
	}
	fmt.Fprintf(&v.members, "          - {func: %s, params: {%s}, returns: %s}\n", name, list(yaml), r.yaml)

	if cParams == nil {
		cParams = []string{"void"}
	}
	fmt.Fprintf(&v.cTop, "static "+r.cType+" {\n%s\n%s\nreturn %s;\n}\n",
		name+"("+list(cParams)+")", expect(cChecks), strings.Join(cPuts, "\n"), r.cValue)
	fmt.Fprintf(&v.slots, ", %s", name)
	fmt.Fprintf(&v.cCalls, "{\n%s\n"+r.cType+" = host->%s(%s);\n%s\n}\n",
		strings.Join(cOuts, "\n"), "result", name, list(cArgs), expect(append(cOutChecks, fmt.Sprintf(r.cSame, "result"))))

	method := strings.ToUpper(name[:1]) + name[1:]
	fmt.Fprintf(&v.goTop, "func (host) %s(%s) (%s) {\ncalls++\n%s\nreturn %s\n}\n",
		method, list(goParams), list(goResults), strings.Join(goChecks, "\n"), list(goReturns))
	fmt.Fprintf(&v.goCalls, "same(%q, all(peer.%s(%s)), all(%s, nil))\n", v.name+"."+name, method, list(goArgs), list(goReturns))
}

func invent(name string, random *rand.Rand, functions int) *invention {
	v := &invention{Rand: random, name: name}
	for range functions {
		v.function()
	}
	return v
}

func (v *invention) expand(template string) string {
	return strings.NewReplacer(
		"NAME", v.name, "COUNT", strconv.Itoa(v.called), "DECLS", v.decls.String(), "MEMBERS", v.members.String(),
		"SLOTS", v.slots.String(), "C_TOP", v.cTop.String(), "C_CALLS", v.cCalls.String(),
		"GO_TOP", v.goTop.String(), "GO_CALLS", v.goCalls.String(),
	).Replace(template)
}

const inventedAPI = `  - api: NAME
    header: NAME.h
    go: {plugin: NAME/api, host: NAME/hostapi}
    decls:
DECLS      - table: NAME_host
        members:
          - {field: size, type: size as uint32_t}
MEMBERS      - table: NAME_peer
        provider: plugin
        members:
          - {field: size, type: size as uint32_t}
MEMBERS      - {export: NAME_run, params: {host: const NAME_host*}, returns: const NAME_peer*}
      - {export: NAME_failed_line, returns: int32_t}
`

const inventedPlugin = `#include <string.h>
#include "NAME.h"
#ifdef _WIN32
#define EXPORT __declspec(dllexport)
#else
#define EXPORT __attribute__((visibility("default")))
#endif
static int32_t failed;
#define EXPECT(ok) if (!(ok)) failed = __LINE__
C_TOP
static const NAME_peer peer = {sizeof peer SLOTS};
EXPORT const NAME_peer *NAME_run(const NAME_host *host) {
C_CALLS
return &peer;
}
EXPORT int32_t NAME_failed_line(void) { return failed; }
`

const inventedHost = `package NAME

import (
	"reflect"
	"runtime"
	"testing"

	"abikit/core/bind"
	"abikit/core/native"
	"abikit/sdk/go/cabi"
	"example/NAME/api"
	"example/NAME/hostapi"
)

type host struct{}

var (
	t     *testing.T
	calls int
	_     cabi.NullString
)

func same(what string, got, want any) {
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %#v, want %#v", what, got, want)
	}
}

func all(values ...any) []any { return values }

GO_TOP
func Run(test *testing.T, path string) {
	t = test
	runtime.LockOSThread()
	h, err := hostapi.NewHost(bind.Config[struct{}]{})
	same("NewHost", err, nil)
	table, err := hostapi.NewHostTable[struct{}](h, host{})
	same("NewHostTable", err, nil)
	library, err := native.Open("NAME", path)
	same("Open", err, nil)
	entries, _ := api.FindEntryPoints(library.Lookup)
	peer, err := entries.Run(h.Link, table.Shared())
	same("run", err, nil)
	same("calls from C", calls, COUNT)
GO_CALLS
	same("the line on which C saw a wrong value", all(entries.FailedLine(h.Link)), all(int32(0), nil))
}
`
