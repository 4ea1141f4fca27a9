package cppgen_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"abikit/internal/gen/gentest"
	"abikit/internal/testkit"
)

// Random signatures carry random values between C and C++, with each as the host in
// turn, and each side compares what arrives with its own literal.
func TestRandomCallsRoundTrip(t *testing.T) {
	api := gentest.Invent("alder", rand.New(rand.NewPCG(*seed, 0)), 60)
	include := headers(t, gentest.Spec(t, api))
	source := strings.NewReplacer(
		"COUNT", strconv.Itoa(len(api.Functions)),
		"METHODS", gentest.Join(api.Functions, "", cppMethod), "CALLS", gentest.Join(api.Functions, "", cppCall),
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
using abikit::OptionalText, abikit::Span, abikit::bytes_of;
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
using abikit::OptionalText, abikit::Span, abikit::bytes_of;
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

func cppMethod(f gentest.Function) string {
	params := gentest.Join(f.Params, ", ", func(p *gentest.Value) string {
		if p.Out {
			return cppType(p) + " &" + p.Name
		}
		return cppType(p) + " " + p.Name
	})
	body := gentest.Join(f.Params, "", func(p *gentest.Value) string {
		if p.Out {
			return p.Name + " = " + cppValue(p) + ";\n"
		}
		return "EXPECT(" + cppSame(p, p.Name) + ");\n"
	})
	result := map[gentest.Kind]string{gentest.Text: "std::string", gentest.NullText: "std::optional<std::string>"}[f.Result.Kind]
	if result == "" {
		result = cppType(f.Result)
	}
	return fmt.Sprintf("%s %s(%s) override {\ncalls++;\n%sreturn %s;\n}\n", result, f.Name, params, body, cppValue(f.Result))
}

func cppCall(f gentest.Function) string {
	var before, after string
	args := gentest.Join(f.Params, ", ", func(p *gentest.Value) string {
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
	case gentest.Pointer:
		return "const R" + v.Record[1:] + " &"
	}
	return "std::string_view"
}

func cppValue(v *gentest.Value) string {
	switch v.Kind {
	case gentest.Bool:
		return strconv.FormatBool(v.Number == "1")
	case gentest.NullText:
		return "std::nullopt"
	case gentest.Text, gentest.Chars:
		return v.Quoted()
	case gentest.Bytes:
		return "bytes_of(" + v.Quoted() + ")"
	case gentest.Inline, gentest.Pointer:
		return "{" + gentest.Join(v.Parts, ", ", cppValue) + "}"
	}
	return v.CNumber()
}

// cppSame returns the condition that the expression at holds the value.
func cppSame(v *gentest.Value, at string) string {
	switch v.Kind {
	case gentest.Bytes:
		return fmt.Sprintf("std::string_view(reinterpret_cast<const char *>(%s.data()), %[1]s.size()) == %s", at, v.Quoted())
	case gentest.Inline:
		i := -1
		return gentest.Join(v.Parts, " && ", func(part *gentest.Value) string { i++; return cppSame(part, fmt.Sprintf("%s[%d]", at, i)) })
	case gentest.Pointer:
		return gentest.Join(v.Parts, " && ", func(f *gentest.Value) string { return cppSame(f, at+"."+f.Name) })
	}
	return at + " == " + cppValue(v)
}
