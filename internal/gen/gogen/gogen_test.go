package gogen_test

import (
	"bytes"
	"flag"
	"fmt"
	"go/format"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"
	"pgregory.net/rapid"

	"abikit/internal/atomicfile"
	"abikit/internal/contract"
	"abikit/internal/gen/cgen"
	"abikit/internal/gen/gogen"
	"abikit/internal/spec"
	"abikit/internal/spec/cimport"
	"abikit/internal/spec/spectest"
	"abikit/internal/testkit"
)

var seed = flag.Uint64("seed", 1, "seed of the random specs")

// module is a Go module, named example, that reaches this checkout through replace.
type module struct {
	*testing.T
	dir string
}

func newModule(t *testing.T) module {
	m := module{t, t.TempDir()}
	read := func(name string) string {
		data, err := os.ReadFile(filepath.Join(testkit.Root(), name))
		if err != nil {
			t.Fatal(err)
		}
		return string(data)
	}
	// Under Wine the go command runs outside, where there are no drives.
	root := filepath.ToSlash(strings.TrimPrefix(testkit.Root(), "Z:"))
	m.write("go.sum", read("go.sum"))
	m.write("go.mod", strings.Replace(read("go.mod"), "module abikit", "module example", 1)+
		fmt.Sprintf("\nrequire abikit v0.0.0\nreplace abikit => %q\n", root))
	return m
}

func (m module) write(name, text string) {
	m.Helper()
	if err := atomicfile.Write(filepath.Join(m.dir, name), []byte(text), 0o644); err != nil {
		m.Fatal(err)
	}
}

// generate writes both sides of s, and returns the Go side once it is sure that gofmt
// would not change it.
func (m module) generate(s *spec.Spec) contract.Emitted {
	m.Helper()
	s.Output.Module, s.Output.Include = "example", "include"
	bindings, err := gogen.Emit(contract.Of(s))
	if err != nil {
		m.Fatal(err)
	}
	all, err := cgen.Files(s)
	if err != nil {
		m.Fatal(err)
	}
	for name, data := range bindings.Files {
		formatted, err := format.Source(data)
		if err != nil || !bytes.Equal(formatted, data) {
			m.Errorf("%s is not as gofmt has it (%v):\n%s", name, err, diff.Diff("generated", data, "gofmt", formatted))
		}
	}
	maps.Copy(all, bindings.Files)
	for name, data := range all {
		m.write(name, string(data))
	}
	return bindings
}

func (m module) goTool(verb string, args ...string) {
	m.Helper()
	// Without the module's path in it, Go's cache serves the next run.
	testkit.Go(m, m.dir, append([]string{verb, "-trimpath"}, args...)...)
}

// Specs of any shape, with bitfields, unions and packing, give bindings that pass vet.
func TestRandomSpecsCompile(t *testing.T) {
	testkit.Long(t)
	m := newModule(t)
	packages := []string{"api", "plugin", "host", "link", "table", "demo"} // most are also names of variables
	for i := range 12 {
		s := []*rapid.Generator[*spec.Spec]{spectest.APIs(), spectest.Layouts()}[i%2].Example(int(*seed)*100 + i)
		for _, api := range s.APIs {
			api.Go = spec.GoOutput{Plugin: fmt.Sprintf("s%d/%s", i, packages[i/2]), Host: fmt.Sprintf("s%d/hostapi", i)}
		}
		m.generate(s)
	}
	m.goTool("vet", "./...")
}

func TestValuesCompileWhereverTheyStand(t *testing.T) {
	m := newModule(t)
	text, err := os.ReadFile("testdata/values.yaml")
	if err != nil {
		t.Fatal(err)
	}
	for i, side := range []string{"self: value_plugin*", "provider: plugin"} {
		s := spectest.Parse(t, strings.Replace(string(text), "self: value_plugin*", side, 1))
		s.APIs[0].Go = spec.GoOutput{Plugin: fmt.Sprintf("s%d/api", i), Host: fmt.Sprintf("s%d/hostapi", i)}
		var got []string
		for _, gap := range m.generate(s).Gaps {
			got = append(got, gap.Subject)
		}
		want := "value_bits value_many.rest value_sheet.parts value_api.flags value_api.label.bits value_api.blob.result value_api.thing.result"
		if strings.Join(got, " ") != want {
			t.Errorf("with %s, the gaps are %v, want %s", side, got, want)
		}
	}
	m.goTool("vet", "./...")
}

func TestAwkwardSpec(t *testing.T) {
	m := newModule(t)
	files := m.generate(spectest.Load(t, "testdata/awkward.yaml")).Files
	m.goTool("vet", "./...")

	all := ""
	for name, data := range files {
		f, err := parser.ParseFile(token.NewFileSet(), name, data, parser.ParseComments)
		if err != nil {
			t.Fatal(err)
		}
		if f.Scope.Lookup("Injected") != nil || strings.Contains(string(data), "\n//go:generate") {
			t.Errorf("%s: a doc escaped its comment", name)
		}
		all += strings.Join(strings.Fields(strings.ReplaceAll(string(data), "//", "")), " ")
	}
	for _, want := range []string{
		`const Motto = "say \"hi\"\n"`,
		"odd_bits is left out",
		"Printf returns odd_api.printf.",
		"Go cannot implement or call it: it is variadic",
		"Range(typ, mapArg, lenArg, frame_ int32) int32",
	} {
		if !strings.Contains(all, want) {
			t.Errorf("the bindings lack %q", want)
		}
	}
}

func TestCornersCompileAndAreListed(t *testing.T) {
	m := newModule(t)
	gaps := fmt.Sprint(m.generate(spectest.Load(t, "testdata/corners.yaml")).Gaps)
	m.goTool("vet", "./...")
	for _, want := range []string{
		"corner_pair.rest is a raw address", "corner_row.three is a raw address", "corner_packed.cells is not checked",
		"corner_peer.fill.cells is a raw address", "corner_describe admits no plugin",
	} {
		if !strings.Contains(gaps, want) {
			t.Errorf("%q is not among %s", want, gaps)
		}
	}
}

// With hostile docs, the bindings must have the same code as with harmless ones, and
// show the text as it was written.
func TestTextStaysText(t *testing.T) {
	m := newModule(t)
	generate := func(text string) (code, comments string) {
		files := m.generate(spectest.Parse(t, fmt.Sprintf(`
api: demo
decls:
  - {callback: demo_fn, params: {s: string}, doc: %[1]q}
  - {table: demo_api, members: [{func: f, params: {s: string}, doc: %[1]q}]}
  - {table: demo_peer, provider: plugin, members: [{func: f, params: {s: string}, deprecated: %[1]q}]}
  - {export: demo_load, role: load, params: {api: const demo_api*}, doc: %[1]q}`, text))).Files
		for _, name := range slices.Sorted(maps.Keys(files)) {
			for line := range strings.Lines(string(files[name])) {
				if comment, ok := strings.CutPrefix(strings.TrimSpace(line), "// "); ok {
					comments += comment + " "
				} else {
					code += line
				}
			}
		}
		return code, comments
	}
	harmless, comments := generate("harmless")
	for _, text := range []string{"a */ b /* c", "a \\\nb \\", "a ??/\nb ??)", "a\n//go:generate b", "a %s %[1]d {"} {
		code, shown := generate(text)
		if code != harmless {
			t.Errorf("%q changes the code:\n%s", text, diff.Diff("harmless", []byte(harmless), "hostile", []byte(code)))
		}
		if strings.Count(shown, strings.ReplaceAll(text, "\n", " ")) != strings.Count(comments, "harmless") {
			t.Errorf("%q is not shown as written: %s", text, shown)
		}
	}
}

// A spec cannot state an enum's underlying type, and Go must not take it for an int.
func TestEnumWithAFixedTypeIsListed(t *testing.T) {
	m := newModule(t)
	m.write("demo.h", `enum demo_mode : unsigned char { DEMO_ON = 200 };
struct demo_lamp { enum demo_mode mode; char level; };
void demo_set(enum demo_mode mode);
`)
	text, _, err := cimport.Import([]string{filepath.Join(m.dir, "demo.h")}, cimport.Guess, cimport.Options{})
	if err != nil {
		t.Fatal(err)
	}
	gaps := fmt.Sprint(m.generate(spectest.Parse(t, string(text))).Gaps)
	for _, name := range []string{"demo_mode", "demo_lamp", "demo_set"} {
		if !strings.Contains(gaps, name+" is left out") {
			t.Errorf("%s is not among %s", name, gaps)
		}
	}
}

func TestRulesOnAFieldFurtherOutAreListed(t *testing.T) {
	gaps := fmt.Sprint(newModule(t).generate(spectest.Parse(t, `api: demo
decls:
  - {enum: demo_kind, values: [{name: DEMO_TEXT}]}
  - struct: demo_value
    members:
      - {field: kind, type: demo_kind as uint32_t}
      - {field: near_by, tag: kind, union: [{field: s, type: string, when: [DEMO_TEXT]}]}
      - field: body
        struct:
          - {field: v, tag: kind, union: [{field: s, type: string, when: [DEMO_TEXT]}]}
`)).Gaps)
	if !strings.Contains(gaps, "demo_value.body.v is not checked") || strings.Contains(gaps, "near_by") {
		t.Error(gaps)
	}
}

func TestNoModule(t *testing.T) {
	s := spectest.Parse(t, "api: demo\ndecls: [{const: DEMO_ONE, value: 1}]\n")
	if _, err := gogen.Emit(contract.Of(s)); err == nil || !strings.Contains(err.Error(), "go mod init") {
		t.Errorf("got %v, want the way to name a module", err)
	}
}

func TestOddEntryPoints(t *testing.T) {
	m := newModule(t)
	files := m.generate(spectest.Load(t, "testdata/entries.yaml")).Files
	m.goTool("vet", "./...")
	for api, want := range map[string]string{"fills": "Open", "points": "Open", "lists": "Open", "gives": "Admit Open", "names": "Admit Open", "plain": "Open Load"} {
		var got []string
		for _, name := range []string{"Admit", "Open", "Load"} {
			if regexp.MustCompile(`(\nfunc |p\.Link\.Version\.)` + name + `\b`).Match(files[api+"host/"+api+".host.go"]) {
				got = append(got, name)
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s has %v, want %s", api, got, want)
		}
	}
}
