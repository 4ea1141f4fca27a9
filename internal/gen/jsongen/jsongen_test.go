package jsongen

import (
	"bytes"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"pgregory.net/rapid"

	"abikit/internal/contract"
	"abikit/internal/gen/cgen"
	"abikit/internal/lists"
	"abikit/internal/owned"
	"abikit/internal/spec"
	"abikit/internal/spec/spectest"
	"abikit/internal/testkit"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func ours(t *testing.T) *spec.Spec {
	return spectest.Load(t, filepath.Join(testkit.Root(), "spec", "abi.yaml"))
}

func samples(t *testing.T) []*spec.Spec {
	all := []*spec.Spec{ours(t), spectest.Chime(t), spectest.Rack(t), spectest.Load(t, "../gogen/testdata/awkward.yaml"), spectest.Load(t, "../gogen/testdata/corners.yaml")}
	for i := range 20 {
		all = append(all, []*rapid.Generator[*spec.Spec]{spectest.APIs(), spectest.Layouts()}[i%2].Example(i))
	}
	return all
}

func emit(s *spec.Spec) map[string][]byte {
	s.Output.JSON = "."
	return must(Emit(contract.Of(s))).Files
}

func read(files map[string][]byte, api string) (d document) {
	must(0, json.Unmarshal(files[api+".json"], &d))
	return d
}

func TestOutputMeetsItsSchema(t *testing.T) {
	compiler := jsonschema.NewCompiler()
	must(0, compiler.AddResource(schemaFile, must(jsonschema.UnmarshalJSON(bytes.NewReader(must(encode(schema())))))))
	validator := must(compiler.Compile(schemaFile))
	validate := func(text []byte) error {
		return validator.Validate(must(jsonschema.UnmarshalJSON(bytes.NewReader(text))))
	}
	for _, s := range samples(t) {
		files := emit(s)
		for _, api := range s.APIs {
			if err := validate(files[api.Name+".json"]); err != nil {
				t.Errorf("%s: %v", api.Name, err)
			}
		}
	}
	if validate(bytes.Replace(emit(ours(t))["ru.json"], []byte(`"shape": "text"`), []byte(`"shape": "prose"`), 1)) == nil {
		t.Error("the schema takes a word that the format lacks")
	}
}

// A constant without its word would shift the words of all after it.
func TestEveryConstantHasItsWord(t *testing.T) {
	constants := map[string][]string{}
	for _, name := range must(filepath.Glob("../../contract/*.go")) {
		for _, d := range must(parser.ParseFile(token.NewFileSet(), name, nil, 0)).Decls {
			if d, ok := d.(*ast.GenDecl); ok && d.Tok == token.CONST {
				typ := fmt.Sprint(d.Specs[0].(*ast.ValueSpec).Type)
				for _, s := range d.Specs {
					constants[typ] = append(constants[typ], strings.ToLower(s.(*ast.ValueSpec).Names[0].Name))
				}
			}
		}
	}
	for typ, words := range map[string]reflect.Type{
		"Shape": reflect.TypeFor[shapeWord](), "Role": reflect.TypeFor[roleWord](), "Rule": reflect.TypeFor[ruleWord](),
		"Supply": reflect.TypeFor[supplyWord](), "Source": reflect.TypeFor[sourceWord](), "Kind": reflect.TypeFor[callWord](),
		"ThisFrom": reflect.TypeFor[thisFromWord](), "Ending": reflect.TypeFor[endingWord](), "AnswerKind": reflect.TypeFor[answerWord](),
	} {
		if len(constants[typ]) != len(vocabulary[words]) {
			t.Fatalf("contract.%s has %v, and the format %v", typ, constants[typ], vocabulary[words])
		}
		for i, word := range vocabulary[words] {
			if !strings.HasSuffix(constants[typ][i], strings.ReplaceAll(word, "_", "")) {
				t.Errorf("%s is written as %s", constants[typ][i], word)
			}
		}
	}
}

// A small generator of C asserts reads only the JSON, and the compiler judges them at each minor.
func TestLayoutsHoldAtEveryMinor(t *testing.T) {
	s := ours(t)
	ru := read(emit(s), "ru")
	for _, minor := range []version{"1.0", "1.2", "1.9", ru.Version} {
		at := must(spec.ParseVersion(string(minor)))
		has := func(since version) bool { return !at.Before(must(spec.ParseVersion(string(since)))) }
		source := "#include <" + ru.Header + ">\n"
		for _, r := range lists.Filter(ru.Records, func(r record) bool { return !r.Opaque && r.Naming != "none" && has(r.Since) }) {
			sizes := lists.Filter(r.Layouts["linux/amd64"].Sizes, func(s minorSize) bool { return has(s.Since) })
			source += fmt.Sprintf("_Static_assert(sizeof(%s) == %d, \"\");\n", r.Name, sizes[len(sizes)-1].Size)
			for _, m := range lists.Filter(r.Members, func(m *value) bool { return has(m.Since) }) {
				source += fmt.Sprintf("_Static_assert(offsetof(%s, %s) == %d, \"\");\n", r.Name, m.Name, m.At["linux/amd64"].Offset)
			}
		}
		if strings.Count(source, "\n") < 20 {
			t.Fatalf("%s has next to nothing:\n%s", minor, source)
		}
		dir := t.TempDir()
		must(owned.Files(must(cgen.Files(s.At(s.API("ru"), at)))).Write(dir, owned.Claim{}))
		testkit.C(t, strings.Replace(source, "<", "<"+dir+"/"+s.Output.Include+"/", 1))
	}
}

func TestAContractIsSpelledOut(t *testing.T) {
	table := lists.Find(read(emit(ours(t)), "ru").Records, func(r record) bool { return r.Name == "ru_api" })
	c := lists.Find(table.Members, func(m *value) bool { return m.Name == "config_get" }).Call
	got := fmt.Sprint(c.Ending, " ", *c.Refused.Value, each(c.Args, func(v *value) string { return string(v.Role) + ":" + v.Length }),
		each(c.Checks, func(k check) string { return string(k.Rule) + ":" + k.Of }))
	if want := "length -1 [self: input: filled:len counter:] [live_handle:self on_main_thread: not_null:key]"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	chime := read(emit(spectest.Chime(t)), "chime")
	channels := lists.Find(chime.Records, func(r record) bool { return r.Name == "chime_output" }).Members[0]
	got = fmt.Sprint(channels.Length, *channels.Elem.Extent, chime.Loading.Gates)
	if want := "channel_count{1 [{chime_process.frames enclosing}]} [{chime_entry chime_plugin_entry {version  major minor} [version init deinit get_factory]}]"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
