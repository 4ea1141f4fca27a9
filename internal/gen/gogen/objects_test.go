package gogen_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"abikit/internal/spec"
	"abikit/internal/spec/spectest"
	"abikit/internal/testkit"
)

// testdata/objects has each ABI's plugin in C and in Go, a Go host for them all, and a C host for Chime.
func TestObjects(t *testing.T) {
	m := newModule(t)
	if err := os.CopyFS(m.dir, os.DirFS("testdata/objects")); err != nil {
		t.Fatal(err)
	}
	for _, s := range []*spec.Spec{spectest.Chime(t), spectest.Rack(t), spectest.Load(t, "testdata/objects/forge.yaml")} {
		if gaps := m.generate(s).Gaps; len(gaps) > 0 {
			t.Errorf("Go cannot express %v", gaps)
		}
	}
	build := func(compile func(testing.TB, string, ...string) string, name string, flags ...string) string {
		source, err := os.ReadFile(filepath.Join(m.dir, "c", name+".c"))
		if err != nil {
			t.Fatal(err)
		}
		return compile(t, string(source), append(flags, "-I"+filepath.Join(m.dir, "include"), "-Werror")...)
	}
	libraries := map[string]string{
		"chime": build(testkit.C, "chime"), "unwilling": build(testkit.C, "chime"), "chime2": build(testkit.C, "chime", "-DMAJOR=2"),
		"rack": build(testkit.C, "rack"), "forge": build(testkit.C, "forge"), "forge2": build(testkit.C, "forge", "-DMAJOR=2"),
		"go": testkit.GoLibrary(t, filepath.Join(m.dir, "plugin"), "-trimpath"),
	}
	for name, library := range libraries {
		libraries[name] = testkit.Install(t, library, filepath.Join(m.dir, name+testkit.Ext()))
	}
	for _, name := range []string{"chime", "go"} {
		if out, err := testkit.Command(build(testkit.CProgram, "chime_host"), libraries[name]).CombinedOutput(); err != nil {
			t.Errorf("a C host of %s: %v\n%s", name, err, out)
		}
	}

	m.write("libraries_test.go", fmt.Sprintf("package host\nfunc init() { libraries = %#v }\n", libraries))
	program := filepath.Join(m.dir, "host.exe")
	m.goTool("test", "-c", "-o", program)
	if out, err := testkit.Command(program).CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestOddObjectsCompileAndAreListed(t *testing.T) {
	m := newModule(t)
	var got []string
	for _, gap := range m.generate(spectest.Load(t, "testdata/odd_objects.yaml")).Gaps {
		got = append(got, gap.Subject+" "+gap.Effect)
	}
	m.goTool("vet", "./...")
	slices.Sort(got)
	want := []string{
		"addon_plain.meet.host is not checked",
		"homeless_begin.result is a raw address", "homeless_end.state is a raw address", "homeless_go.state is a raw address",
		"homeless_host.ask.given is not checked", "named_entry cannot be exported, so a Go plugin cannot be a library",
		"selfish_api.db_of.result is a raw address", "selfish_row_fn.query is a raw address",
	}
	if !slices.Equal(slices.Compact(got), want) {
		t.Errorf("the gaps are %q", got)
	}
}
