package gentest

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"abikit/internal/testkit"
)

const cSide = `#include <stdlib.h>
#include <string.h>
#include "NAME.h"
#ifdef _WIN32
#define EXPORT __declspec(dllexport)
#else
#define EXPORT __attribute__((visibility("default")))
#endif
static int32_t failed, calls, unreleased;
static const NAME_SIDE mine;
#define EXPECT(ok) if (!(ok)) failed = __LINE__
FUNCTIONS
`

const cRelease = "static void release(void *memory) { unreleased--; free(memory); }\n"

const cPlugin = cSide + `static int32_t failed_line(void) { return calls == COUNT && !unreleased ? failed : -1; }
static const NAME_peer mine = {sizeof mine, SLOTS, failed_line};
EXPOSED
EXPORT const NAME_peer *NAME_run(const NAME_host *other) {
CALLS
return &mine;
}
`

const cHost = cSide + `static const NAME_host mine = {sizeof mine, SLOTS};
EXPORT int32_t NAME_drive(const NAME_peer *(*run)(const NAME_host *)EXPOSED) {
const NAME_peer *other = run(&mine);
if (!other || calls != COUNT || unreleased) return __LINE__;
CALLS
EXPECT(other->failed_line() == 0);
return failed;
}
`

// Plugin builds the API's plugin in C, against the headers in include. Its failed_line
// gives the line on which C saw a wrong value, or -1 unless each function was called once.
func (a *API) Plugin(t testing.TB, include string) string {
	return a.build(t, "peer", cPlugin, include)
}

// Host builds the API's host in C, as a library. It exports NAME_drive, which takes the
// address of a plugin's NAME_run and returns the line on which it saw a wrong value, or 0. With an
// Exposure, it also takes that of the entry variable, or of an array of the exports.
func (a *API) Host(t testing.TB, include string) string { return a.build(t, "host", cHost, include) }

func (a *API) build(t testing.TB, side, template, include string) string {
	t.Helper()
	names := func(prefix string) string {
		return Join(a.Functions, ", ", func(f Function) string { return prefix + f.Name })
	}
	table, linkage, slots, exposed := "table", "static ", names(""), ""
	switch {
	case a.Exposure != InTable && side == "host":
		exposed = ", const NAME_functions *table"
	case a.Reach == Plainly:
		table = "other"
	}
	switch {
	case a.Exposure == InEntry && side == "peer":
		exposed = "const NAME_functions NAME_entry = {" + slots + "};"
	case a.Exposure == InExports && side == "peer": // The header exports them.
		linkage, slots = "", names("NAME_")
	}
	functions := Join(a.Functions, "", func(f Function) string { return a.cDefinition(f, linkage) })
	calls := Join(a.Functions, "", func(f Function) string { return a.cCall(f, table) })
	if a.releases {
		functions, slots = functions+cRelease, slots+", release"
	}
	reach := reaches[a.Reach]
	functions += strings.Replace(a.withObject(reach.cDefs), "SLOTS", slots, 1)
	switch a.Reach {
	case ByHandle:
		functions = "static int stage;\n" + functions
	case ByLookup:
		slots = ""
	}
	return testkit.C(t, a.named(onSide(side, strings.NewReplacer(
		"FUNCTIONS", functions, "CALLS", a.withObject(reach.cEnter)+calls+reach.cFinish, "EXPOSED", exposed,
		"SLOTS", reach.cSlots+slots, "COUNT", strconv.Itoa(len(a.Functions)),
	).Replace(template))), "-I"+include, "-fvisibility=hidden", "-Wall", "-Wextra", "-Werror")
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

func (a *API) cDefinition(f Function, linkage string) string {
	params := a.withThis(reaches[a.Reach].thisType+" self", Join(f.Params, ", ", (*Value).cParam))
	if params == "" {
		params = "void"
	}
	lasting, name := "", f.Name
	if linkage == "" {
		name = "NAME_" + name
	}
	body := Join(f.Params, "", func(p *Value) string {
		switch {
		case p.Out:
			return fmt.Sprintf("*%s = %s;\n", p.Name, p.cValue())
		case p.Lifetime != "":
			lasting += fmt.Sprintf("static %s %s_%s;\n", p.cType(), f.Name, p.Name)
			return fmt.Sprintf("%s_%s = %[2]s;\n", f.Name, p.Name)
		}
		return "EXPECT(" + p.cSame(p.Name) + ");\n"
	})
	if a.Reach != Plainly {
		body += "EXPECT(self == " + reaches[a.Reach].cSelf + ");\n"
	}
	result := f.Result.cValue()
	switch f.Result.Kind {
	case List, Variant: // outside a function, a compound literal is static
		lasting, result = lasting+fmt.Sprintf("static %s %s_result = %s;\n", f.Result.cType(), f.Name, result), f.Name+"_result"
	case Owned:
		result = fmt.Sprintf("strcpy(malloc(sizeof %s), %[1]s)", result)
		if f.Result.FreedBy == "release" {
			body += "unreleased++;\n"
		}
	}
	return fmt.Sprintf("%s%s%s %s(%s) {\ncalls++;\n%sreturn %s;\n}\n", lasting, linkage, f.Result.cType(), name, params, body, result)
}

// cKeptChecks compares what f has kept.
func cKeptChecks(f Function) string {
	return Join(f.Params, "", func(p *Value) string {
		if p.Lifetime == "" {
			return ""
		}
		return "EXPECT(" + p.cSame(f.Name+"_"+p.Name) + ");\n"
	})
}

func (a *API) cCall(f Function, table string) string {
	var before, after string
	args := Join(f.Params, ", ", func(p *Value) string {
		if p.Lifetime != "" && p.Kind != Text {
			before += fmt.Sprintf("static const %s %s[] = {%s};\n", p.Parts[0].cType(), p.Name, Join(p.Parts, ", ", (*Value).cValue))
			return p.Name
		}
		if !p.Out {
			return p.cValue()
		}
		before, after = before+p.cType()+" "+p.Name+";\n", after+"EXPECT("+p.cSame(p.Name)+");\n"
		return "&" + p.Name
	})
	after += map[string]string{"free": "free(result);\n", "release": table + "->release(result);\n"}[f.Result.FreedBy]
	return fmt.Sprintf("{\n%s%s result = %s->%s(%s);\nEXPECT(%s);\n%s}\n", before, f.Result.cType(), table, f.Name, a.withThis("self", args), f.Result.cSame("result"), after)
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
	case Long:
		return "long"
	case ULong:
		return "unsigned long"
	case ByValue:
		return "NAME_" + v.Record
	case Inline, Counted, Span, Buffer: // an Inline is only named as one of Buffers
		return "const " + v.Parts[0].cType() + "*"
	case Buffers, List:
		return v.Parts[0].cType() + " const*"
	case Choice:
		return "const void*"
	case Variant:
		return "const NAME_head*"
	case Owned:
		return "char*"
	}
	return "const char*"
}

// CNumber returns a number as an expression of its type, in C and in C++.
func (v *Value) CNumber() string {
	switch {
	case v.Kind == Int, v.Kind == Uint, v.Kind == Long, v.Kind == ULong:
		return fmt.Sprintf("(%s)%sull", v.cType(), v.Number)
	case v.Bits == 32:
		return v.Number + "f"
	}
	return v.Number
}

func (v *Value) cValue() string {
	switch v.Kind {
	case Text, Chars, Owned:
		return v.Quoted()
	case NullText:
		return "NULL"
	case Bytes:
		return fmt.Sprintf("%s, %d", v.Quoted(), len(v.Text))
	case Inline:
		return "{" + Join(v.Parts, ", ", (*Value).cValue) + "}"
	case Pointer:
		return fmt.Sprintf("&(NAME_%s){sizeof(NAME_%[1]s), %s}", v.Record, Join(v.Parts, ", ", (*Value).cValue))
	case ByValue:
		return "(" + v.cType() + ")" + v.cInitializer()
	case Counted, Span, Buffer, Choice:
		return v.cArray("")
	case Buffers:
		return "(" + v.Parts[0].cType() + "[]){" + Join(v.Parts, ", ", func(row *Value) string { return row.cArray("") }) + "}"
	case List:
		return v.cArray(", NULL")
	case Variant:
		return fmt.Sprintf("(const NAME_head*)&(NAME_%s){{sizeof(NAME_%[1]s), %s}, %s}", v.Record, v.Number, Join(v.Parts, ", ", (*Value).cValue))
	}
	return v.CNumber()
}

func (v *Value) cInitializer() string {
	if v.Kind == ByValue {
		return "{" + Join(v.Parts, ", ", (*Value).cInitializer) + "}"
	}
	return v.cValue()
}

func (v *Value) cArray(end string) string {
	return "(" + v.Parts[0].cType() + "[]){" + Join(v.Parts, ", ", (*Value).cValue) + end + "}"
}

// cSame returns the condition that the C expression at holds the value.
func (v *Value) cSame(at string) string {
	elements := func(array string) string {
		i := -1
		return Join(v.Parts, " && ", func(part *Value) string { i++; return part.cSame(fmt.Sprintf("%s[%d]", array, i)) })
	}
	fields := func(prefix string) string {
		return Join(v.Parts, " && ", func(f *Value) string { return f.cSame(prefix + f.Name) })
	}
	switch v.Kind {
	case Text, Chars, Owned:
		return fmt.Sprintf("strcmp(%s, %s) == 0", at, v.Quoted())
	case Bytes:
		return fmt.Sprintf("%sn == %d && memcmp(%[1]s, %[3]s, %[1]sn) == 0", at, len(v.Text), v.Quoted())
	case Inline, Counted, Span, Buffers, Buffer:
		return elements(at)
	case List:
		return fmt.Sprintf("%s && !%s[%d]", elements(at), at, len(v.Parts))
	case Choice:
		return elements("((" + v.Parts[0].cType() + " const*)" + at + ")")
	case Pointer:
		return fmt.Sprintf("%s->size == sizeof *%[1]s && ", at) + fields(at+"->")
	case ByValue:
		return fields(at + ".")
	case Variant:
		return fmt.Sprintf("%s->size == sizeof(NAME_%s) && %[1]s->tag == %[3]s && ", at, v.Record, v.Number) + fields("((const NAME_"+v.Record+"*)"+at+")->")
	}
	return at + " == " + v.cValue()
}
