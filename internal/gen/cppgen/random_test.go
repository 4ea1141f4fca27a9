package cppgen_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"abikit/internal/gen/gentest"
	"abikit/internal/lists"
	"abikit/internal/testkit"
)

// Random signatures carry random values between C and C++, with each as the host in
// turn, and each side compares what arrives with its own literal.
func TestRandomCallsRoundTrip(t *testing.T) {
	testkit.Long(t)
	api := gentest.InventAll("alder", rand.New(rand.NewPCG(*seed, 0)), 40)
	include := headers(t, gentest.Spec(t, api))
	source := strings.NewReplacer(
		"COUNT", strconv.Itoa(len(api.Functions)),
		"METHODS", gentest.Join(api.Functions, "", cppMethod)+"void release(void *memory) override { std::free(memory); }",
		"CALLS", gentest.Join(api.Functions, "", cppCall),
	).Replace
	casting := flags(t, include, "-Wno-old-style-cast") // as the literals that C shares do
	t.Run("host", func(t *testing.T) {
		t.Parallel()
		run(t, source(inventedHost), casting, api.Plugin(t, include))
	})
	t.Run("plugin", func(t *testing.T) {
		t.Parallel()
		testkit.SkipWithout(t, "Linux", runtime.GOOS == "linux")
		api.Drive(t, include, testkit.CXX(t, source(inventedPlugin), casting...))
	})
}

const inventedHost = `#include <abikit/alder_host.hpp>
using namespace abikit::alder;
using abikit::Choice, abikit::OptionalText, abikit::Span, abikit::bytes_of;
static int calls;
struct Mine final : AlderHost {
METHODS
};
int main(int, char **argv) {
Mine mine;
Host host;
HostTable table(host, mine);
const PeerClient other = host.load(argv[1], table).instance();
EXPECT(calls == COUNT);
CALLS
EXPECT(other.failed_line() == 0);
return failures;
}
`

const inventedPlugin = `#include <abikit/alder.hpp>
using namespace abikit::alder;
using abikit::Choice, abikit::OptionalText, abikit::Span, abikit::bytes_of;
static abikit::Alder other;
static int calls;
struct Mine final : Peer {
METHODS
int32_t failed_line() override { return calls == COUNT ? failures : -1; }
};
static Mine mine;
static PeerTable table(other, mine);
EXPORT const alder_peer *alder_run(const alder_host *host) {
return other.load(host, [] {
CALLS
return table.get();
});
}
`

// visible leaves out the lengths that a span carries.
func visible(values []*gentest.Value) []*gentest.Value {
	return lists.Filter(values, func(v *gentest.Value) bool { return !v.IsLength })
}

func cppMethod(f gentest.Function) string {
	params := gentest.Join(visible(f.Params), ", ", func(p *gentest.Value) string {
		if p.Out {
			return cppType(p) + " &" + p.Name
		}
		return cppType(p) + " " + p.Name
	})
	body := gentest.Join(visible(f.Params), "", func(p *gentest.Value) string {
		if p.Out {
			return p.Name + " = " + cppValue(p) + ";\n"
		}
		return "EXPECT(" + cppSame(p, p.Name) + ");\n"
	})
	result, value := cppType(f.Result), cppValue(f.Result)
	switch f.Result.Kind {
	case gentest.Text, gentest.Owned:
		result = "std::string"
	case gentest.NullText:
		result = "std::optional<std::string>"
	case gentest.List:
		result = "std::vector<std::string>"
	case gentest.ByValue, gentest.Variant:
		result = result[len("const ") : len(result)-1]
	}
	if f.Result.FreedBy == "release" {
		result, value = "char *", "strdup("+value+")"
	}
	return fmt.Sprintf("%s %s(%s) override {\ncalls++;\n%sreturn %s;\n}\n", result, f.Name, params, body, value)
}

func cppCall(f gentest.Function) string {
	var before, after string
	args := gentest.Join(visible(f.Params), ", ", func(p *gentest.Value) string {
		if !p.Out {
			return cppValue(p)
		}
		before, after = before+cppType(p)+" "+p.Name+"{};\n", after+"EXPECT("+cppSame(p, p.Name)+");\n"
		return p.Name
	})
	return fmt.Sprintf("{\n%sconst auto result = other.%s(%s);\nEXPECT(%s);\n%s}\n", before, f.Name, args, cppSame(f.Result, "result"), after)
}

func cppType(v *gentest.Value) string {
	switch v.Kind {
	case gentest.Int:
		return fmt.Sprintf("int%d_t", v.Bits)
	case gentest.Uint:
		return fmt.Sprintf("uint%d_t", v.Bits)
	case gentest.Float:
		return map[int]string{32: "float", 64: "double"}[v.Bits]
	case gentest.Bool:
		return "bool"
	case gentest.NullText:
		return "OptionalText"
	case gentest.Bytes:
		return "Span<const std::byte>"
	case gentest.Pointer, gentest.ByValue:
		return "const " + mirror(v) + " &"
	case gentest.Long:
		return "long"
	case gentest.ULong:
		return "unsigned long"
	case gentest.Counted, gentest.Span, gentest.List, gentest.Buffers, gentest.Inline:
		return "Span<const " + element(v) + ">"
	case gentest.Buffer:
		return "const " + element(v) + " *"
	case gentest.Choice:
		return "Choice<const double, const int32_t, const char *const>"
	case gentest.Variant:
		return "const HeadVariant &"
	}
	return "std::string_view"
}

func mirror(v *gentest.Value) string { return "R" + v.Record[1:] }

func element(v *gentest.Value) string {
	switch first := v.Parts[0]; {
	case first.Record != "":
		return mirror(first)
	case first.Kind == gentest.Text && v.Kind == gentest.Choice:
		return "const char *"
	default:
		return cppType(first)
	}
}

func cppValue(v *gentest.Value) string {
	switch parts := "{" + gentest.Join(visible(v.Parts), ", ", cppValue) + "}"; v.Kind {
	case gentest.Bool:
		return strconv.FormatBool(v.Number == "1")
	case gentest.NullText:
		return "std::nullopt"
	case gentest.Text, gentest.Chars, gentest.Owned:
		return v.Quoted()
	case gentest.Bytes:
		return "bytes_of(" + v.Quoted() + ")"
	case gentest.Inline, gentest.Counted, gentest.List:
		return parts
	case gentest.Pointer, gentest.ByValue:
		return mirror(v) + parts
	case gentest.Variant:
		return mirror(v) + "{{}, " + parts[1:]
	case gentest.Buffers:
		return "{" + gentest.Join(v.Parts, ", ", func(row *gentest.Value) string { return "Span<const " + element(row) + ">(" + lasting(row) + ")" }) + "}"
	case gentest.Span:
		return cppType(v) + "(" + lasting(v) + ")"
	case gentest.Buffer, gentest.Choice:
		return lasting(v) + ".data()"
	}
	return v.CNumber()
}

// lasting returns an array of v's parts for a span to point to.
func lasting(v *gentest.Value) string {
	return fmt.Sprintf("[]() -> const auto & { static const std::vector<%s> all{%s}; return all; }()", element(v), gentest.Join(v.Parts, ", ", cppValue))
}

// cppSame returns the condition that the expression at holds the value.
func cppSame(v *gentest.Value, at string) string {
	switch v.Kind {
	case gentest.Bytes:
		return fmt.Sprintf("std::string_view(reinterpret_cast<const char *>(%s.data()), %[1]s.size()) == %s", at, v.Quoted())
	case gentest.Inline, gentest.Buffer, gentest.Counted, gentest.Span, gentest.List, gentest.Buffers:
		i, size := -1, fmt.Sprintf("%s.size() == %d && ", at, len(v.Parts))
		if v.Kind == gentest.Buffer {
			size = ""
		}
		return size + gentest.Join(v.Parts, " && ", func(part *gentest.Value) string { i++; return cppSame(part, fmt.Sprintf("%s[%d]", at, i)) })
	case gentest.Variant:
		at = "std::get<" + mirror(v) + ">(" + at + ")"
		fallthrough
	case gentest.Pointer, gentest.ByValue:
		return gentest.Join(visible(v.Parts), " && ", func(f *gentest.Value) string { return cppSame(f, at+"."+f.Name) })
	case gentest.Choice:
		if at = "*" + at + ".as<" + element(v) + ">()"; v.Parts[0].Kind == gentest.Text {
			at = "std::string_view(" + at + ")"
		}
		return cppSame(v.Parts[0], at)
	}
	return at + " == " + cppValue(v)
}
