package gogen_test

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"abikit/internal/gen/gentest"
	"abikit/internal/spec/spectest"
	"abikit/internal/testkit"
)

// The host is testdata/promises/host_test.go, which also runs the fixed cases of kinds.yaml.
func TestHostKeepsTheHeadersPromises(t *testing.T) {
	m := newModule(t)
	read := func(path ...string) string {
		data, err := os.ReadFile(filepath.Join(path...))
		if err != nil {
			t.Fatal(err)
		}
		return string(data)
	}
	include := filepath.Join(m.dir, "include")
	install := func(name, library string) string {
		return strconv.Quote(testkit.Install(t, library, filepath.Join(m.dir, name+testkit.Ext())))
	}
	random := rand.New(rand.NewPCG(*seed, 1))
	text := read("testdata/promises/kinds.yaml")
	text += gentest.Promising("ash", random, 30) + gentest.PromisingAll("elm", random, 30) + gentest.PromisingAll("oak", random, 30)
	s := spectest.Parse(t, text)
	files := m.generate(s).Files
	m.write("host_test.go", read("testdata/promises/host_test.go"))
	kinds := testkit.C(t, gentest.Prelude+read("testdata/promises/kinds.c"), "-I"+include, "-O0", "-Werror")
	m.write("kinds_test.go", strings.Replace(read("testdata/promises/kinds_test.go"), `"PATH"`, install("kinds", kinds), 1))
	for _, api := range s.APIs[1:] {
		library, trials := gentest.Breaker(t, api, include)
		rows := gentest.Join(trials, "\n", func(c gentest.Trial) string {
			return fmt.Sprintf("{%d, %d, %q, %t, %d},", c.Function, c.Way, c.Promise, c.Refused, c.How)
		})
		m.write(api.Name+"_test.go", strings.NewReplacer(
			"NAME", api.Name, `"PATH"`, install(api.Name, library), "TRIALS", rows,
			"METHODS", stubs(t, api.Name, files[api.Name+"/hostapi/"+api.Name+".host.go"]),
		).Replace(read("testdata/promises/api_test.go.tmpl")))
	}
	program := filepath.Join(m.dir, "all.exe")
	m.goTool("test", "-c", "-vet=off", "-o", program)
	out, err := testkit.Command(program, "-test.v", fmt.Sprint("-calls=", testkit.Rounds(2_000_000))).CombinedOutput()
	t.Logf("%s", out)
	if err != nil {
		t.Fatalf("seed %d: %v", *seed, err)
	}
}

// stubs implements the interfaces of a host package, with methods that answer anything.
func stubs(t *testing.T, api string, source []byte) (methods string) {
	file, err := parser.ParseFile(token.NewFileSet(), "", source, 0)
	if err != nil {
		t.Fatal(err)
	}
	text := func(n ast.Node) string { return string(source[n.Pos()-1 : n.End()-1]) }
	for n := range ast.Preorder(file) {
		iface, ok := n.(*ast.InterfaceType)
		for i := 0; ok && i < len(iface.Methods.List); i++ {
			method := iface.Methods.List[i]
			var values []string
			if results := method.Type.(*ast.FuncType).Results; results != nil {
				for _, r := range results.List {
					for range max(1, len(r.Names)) {
						values = append(values, "fresh["+text(r.Type)+"]()")
					}
				}
			}
			if method.Names[0].Name != "Churn" {
				methods += fmt.Sprintf("func (%sHost) %s {\nreached++\nreturn %s\n}\n", api, strings.Replace(text(method), "*P", "*plugin", 1), strings.Join(values, ", "))
			}
		}
	}
	return methods
}
