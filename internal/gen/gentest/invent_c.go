package gentest

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"abikit/internal/testkit"
)

const cSide = `#include <string.h>
#include "NAME.h"
#ifdef _WIN32
#define EXPORT __declspec(dllexport)
#else
#define EXPORT __attribute__((visibility("default")))
#endif
static int32_t failed, calls;
#define EXPECT(ok) if (!(ok)) failed = __LINE__
FUNCTIONS
`

const cPlugin = cSide + `static int32_t failed_line(void) { return calls == COUNT ? failed : -1; }
static const NAME_peer mine = {sizeof mine, SLOTS, failed_line};
EXPORT const NAME_peer *NAME_run(const NAME_host *other) {
CALLS
return &mine;
}
`

const cHost = cSide + `static const NAME_host mine = {sizeof mine, SLOTS};
EXPORT int32_t NAME_drive(const NAME_peer *(*run)(const NAME_host *)) {
const NAME_peer *other = run(&mine);
if (!other || calls != COUNT) return __LINE__;
CALLS
EXPECT(other->failed_line() == 0);
return failed;
}
`

// Plugin builds the API's plugin in C, against the headers in include. Its failed_line
// gives the line on which C saw a wrong value, or -1 unless each function was called once.
func (a *API) Plugin(t testing.TB, include string) string { return a.build(t, cPlugin, include) }

// Host builds the API's host in C, as a library. It exports NAME_drive, which takes the
// address of a plugin's NAME_run and returns the line on which it saw a wrong value, or 0.
func (a *API) Host(t testing.TB, include string) string { return a.build(t, cHost, include) }

func (a *API) build(t testing.TB, template, include string) string {
	t.Helper()
	return testkit.C(t, a.named(strings.NewReplacer(
		"FUNCTIONS", Join(a.Functions, "", Function.cDefinition), "CALLS", Join(a.Functions, "", Function.cCall),
		"SLOTS", Join(a.Functions, ", ", func(f Function) string { return f.Name }), "COUNT", strconv.Itoa(len(a.Functions)),
	).Replace(template)), "-I"+include, "-Wall", "-Wextra", "-Werror")
}

const cMain = `#include <dlfcn.h>
#include <stdio.h>
static void *find(const char *library, const char *name) {
    void *handle = dlopen(library, RTLD_NOW), *symbol = handle ? dlsym(handle, name) : NULL;
    if (!symbol) puts(dlerror()), fflush(stdout);
    return symbol;
}
int main(int argc, char **argv) {
    int line = argc == 5 ? ((int (*)(void *))find(argv[1], argv[2]))(find(argv[3], argv[4])) : -1;
    printf("the C host saw a wrong value on line %d\n", line);
    return line != 0;
}
`

// Drive runs the C [API.Host] against the plugin in the library at path, on Linux.
func (a *API) Drive(t testing.TB, include, path string) {
	t.Helper()
	program := testkit.CProgram(t, cMain, "-ldl")
	if out, err := testkit.Command(program, a.Host(t, include), a.Name+"_drive", path, a.Name+"_run").CombinedOutput(); err != nil {
		t.Errorf("%s: %v\n%s", a.Name, err, out)
	}
}

func (f Function) cDefinition() string {
	params := Join(f.Params, ", ", (*Value).cParam)
	if params == "" {
		params = "void"
	}
	body := Join(f.Params, "", func(p *Value) string {
		if p.Out {
			return fmt.Sprintf("*%s = %s;\n", p.Name, p.cValue())
		}
		return "EXPECT(" + p.cSame(p.Name) + ");\n"
	})
	return fmt.Sprintf("static %s %s(%s) {\ncalls++;\n%sreturn %s;\n}\n", f.Result.cType(), f.Name, params, body, f.Result.cValue())
}

func (f Function) cCall() string {
	var before, after string
	args := Join(f.Params, ", ", func(p *Value) string {
		if !p.Out {
			return p.cValue()
		}
		before, after = before+p.cType()+" "+p.Name+";\n", after+"EXPECT("+p.cSame(p.Name)+");\n"
		return "&" + p.Name
	})
	return fmt.Sprintf("{\n%s%s result = other->%s(%s);\nEXPECT(%s);\n%s}\n", before, f.Result.cType(), f.Name, args, f.Result.cSame("result"), after)
}

func (v *Value) cParam() string {
	switch {
	case v.Out:
		return v.cType() + " *" + v.Name
	case v.Kind == Bytes:
		return fmt.Sprintf("const void *%s, uint32_t %[1]sn", v.Name)
	}
	return v.cType() + " " + v.Name
}

func (v *Value) cType() string {
	switch v.Kind {
	case Int:
		return fmt.Sprintf("int%d_t", v.Bits)
	case Uint:
		return fmt.Sprintf("uint%d_t", v.Bits)
	case Float:
		return map[int]string{32: "float", 64: "double"}[v.Bits]
	case Bool:
		return "int"
	case Pointer:
		return "const NAME_" + v.Record + "*"
	}
	return "const char*"
}

// CNumber returns a number as an expression of its type, in C and in C++.
func (v *Value) CNumber() string {
	switch {
	case v.Kind == Int, v.Kind == Uint:
		return fmt.Sprintf("(%s)%sull", v.cType(), v.Number)
	case v.Bits == 32:
		return v.Number + "f"
	}
	return v.Number
}

func (v *Value) cValue() string {
	switch v.Kind {
	case Text, Chars:
		return v.Quoted()
	case NullText:
		return "NULL"
	case Bytes:
		return fmt.Sprintf("%s, %d", v.Quoted(), len(v.Text))
	case Inline:
		return "{" + Join(v.Parts, ", ", (*Value).cValue) + "}"
	case Pointer:
		return fmt.Sprintf("&(NAME_%s){sizeof(NAME_%[1]s), %s}", v.Record, Join(v.Parts, ", ", (*Value).cValue))
	}
	return v.CNumber()
}

// cSame returns the condition that the C expression at holds the value.
func (v *Value) cSame(at string) string {
	switch v.Kind {
	case Text, Chars:
		return fmt.Sprintf("strcmp(%s, %s) == 0", at, v.Quoted())
	case Bytes:
		return fmt.Sprintf("%sn == %d && memcmp(%[1]s, %[3]s, %[1]sn) == 0", at, len(v.Text), v.Quoted())
	case Inline:
		i := -1
		return Join(v.Parts, " && ", func(part *Value) string { i++; return part.cSame(fmt.Sprintf("%s[%d]", at, i)) })
	case Pointer:
		return fmt.Sprintf("%s->size == sizeof *%[1]s && ", at) + Join(v.Parts, " && ", func(f *Value) string { return f.cSame(at + "->" + f.Name) })
	}
	return at + " == " + v.cValue()
}
