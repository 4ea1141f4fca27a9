package gogen_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"abikit/internal/gen/gentest"
	"abikit/internal/testkit"
)

// Random signatures carry random values from C to Go and from Go to C, and each
// side compares what arrives with its own literal.
func TestRandomCallsRoundTrip(t *testing.T) {
	m := newModule(t)
	random := rand.New(rand.NewPCG(*seed, 0))
	var apis []*gentest.API
	for _, name := range []string{"alder", "birch", "cedar", "hazel"} {
		apis = append(apis, gentest.Invent(name, random, 30))
	}
	m.generate(gentest.Spec(t, apis...))

	imports, runs := "", ""
	for _, api := range apis {
		m.write(api.Name+"/host.go", strings.NewReplacer(
			"NAME", api.Name, "COUNT", strconv.Itoa(len(api.Functions)),
			"METHODS", gentest.Join(api.Functions, "", goMethod), "CALLS", gentest.Join(api.Functions, "", goCall),
		).Replace(inventedHost))
		plugin := api.Plugin(t, filepath.Join(m.dir, "include"))
		imports += fmt.Sprintf("import %q\n", "example/"+api.Name)
		runs += fmt.Sprintf("%s.Run(t, %q)\n", api.Name, testkit.Install(t, plugin, filepath.Join(m.dir, api.Name+testkit.Ext())))
	}
	m.write("all_test.go", "package all\nimport \"testing\"\n"+imports+"func TestAll(t *testing.T) {\n"+runs+"}\n")
	program := filepath.Join(m.dir, "all.exe") // Windows needs the suffix, and the others do not mind it.
	m.goTool("test", "-c", "-o", program)
	if out, err := testkit.Command(program).CombinedOutput(); err != nil {
		t.Fatalf("seed %d: %v\n%s", *seed, err, out)
	}
}

// sides returns what a Go method takes and what it returns.
func sides(f gentest.Function) (in, out []*gentest.Value) {
	for _, p := range f.Params {
		if p.Out {
			out = append(out, p)
		} else {
			in = append(in, p)
		}
	}
	return in, append(out, f.Result)
}

func capital(name string) string { return strings.ToUpper(name[:1]) + name[1:] }

func goMethod(f gentest.Function) string {
	in, out := sides(f)
	return fmt.Sprintf("func (host) %s(%s) (%s) {\ncalls++\n%s\nreturn %s\n}\n", capital(f.Name),
		gentest.Join(in, ", ", func(p *gentest.Value) string { return p.Name + " " + goType(p) }), gentest.Join(out, ", ", goType),
		gentest.Join(in, "\n", func(p *gentest.Value) string {
			return fmt.Sprintf("same(%q, %s, %s)", f.Name+"."+p.Name, p.Name, goValue(p))
		}), gentest.Join(out, ", ", goValue))
}

func goCall(f gentest.Function) string {
	in, out := sides(f)
	return fmt.Sprintf("same(%q, all(peer.%s(%s)), all(%s, nil))\n", f.Name, capital(f.Name), gentest.Join(in, ", ", goValue), gentest.Join(out, ", ", goValue))
}

func goType(v *gentest.Value) string {
	switch v.Kind {
	case gentest.Int:
		return fmt.Sprint("int", v.Bits)
	case gentest.Uint:
		return fmt.Sprint("uint", v.Bits)
	case gentest.Float:
		return fmt.Sprint("float", v.Bits)
	case gentest.Bool:
		return "bool"
	case gentest.NullText:
		return "cabi.NullString"
	case gentest.Bytes:
		return "[]byte"
	case gentest.Inline:
		return fmt.Sprintf("[%d]%s", len(v.Parts), goType(v.Parts[0]))
	case gentest.Pointer:
		return "*api." + capital(v.Record)
	}
	return "string"
}

func goValue(v *gentest.Value) string {
	switch v.Kind {
	case gentest.Bool:
		return strconv.FormatBool(v.Number == "1")
	case gentest.NullText:
		return "cabi.NullString{}"
	case gentest.Text, gentest.Chars, gentest.Bytes:
		return goType(v) + "(" + v.Quoted() + ")"
	case gentest.Inline:
		return goType(v) + "{" + gentest.Join(v.Parts, ", ", goValue) + "}"
	case gentest.Pointer:
		return "&api." + capital(v.Record) + "{" + gentest.Join(v.Parts, ", ", func(f *gentest.Value) string { return capital(f.Name) + ": " + goValue(f) }) + "}"
	}
	return goType(v) + "(" + v.Number + ")"
}

const inventedHost = `package NAME

import (
	"reflect"
	"testing"

	"abikit/core/bind"
	"abikit/sdk/go/cabi"
	"example/NAME/api"
	"example/NAME/hostapi"
)

type host struct{}

var (
	t     *testing.T
	calls int
	_     cabi.NullString
	_     api.Peer
)

func same(what string, got, want any) {
	if !reflect.DeepEqual(got, want) {
		t.Errorf("NAME, %s: got %#v, want %#v", what, got, want)
	}
}

func all(values ...any) []any { return values }

METHODS
func Run(test *testing.T, path string) {
	t = test
	h, err := hostapi.NewHost(bind.Config[host]{})
	same("NewHost", err, nil)
	table, err := hostapi.NewHostTable(h, host{})
	same("NewHostTable", err, nil)
	loaded, err := hostapi.Load(h, table, path, new(host))
	if err != nil {
		t.Fatal(err)
	}
	peer := loaded.Plugin
	same("calls from C", calls, COUNT)
CALLS
	same("the line on which C saw a wrong value", all(peer.FailedLine()), all(int32(0), nil))
}
`
