package cppgen_test

import (
	"path/filepath"
	"strings"
	"testing"

	"abikit/internal/spec/spectest"
	"abikit/internal/testkit"
)

func TestHostLoadsGatesAndUnloads(t *testing.T) {
	t.Parallel()
	include, dir := headers(t, spectest.Load(t, "testdata/desk.yaml")), t.TempDir()
	build := func(name, needs, result string) string {
		library := testkit.C(t, read(t, "testdata/desk.c"), "-I"+include, "-DNEEDS="+needs, "-DRESULT="+result)
		return testkit.Install(t, library, filepath.Join(dir, name+testkit.Ext()))
	}
	unhidden := func(throws string) string {
		return testkit.CXX(t, read(t, "testdata/desk_plugin.cpp"), "-I"+include, "-O0", "-fvisibility=default", "-fno-gnu-unique", "-DTHROWS="+throws)
	}
	out := run(t, read(t, "testdata/desk.cpp"), flags(t, include, "-rdynamic"),
		build("old", "0x10000", "0"), build("current", "0x10001", "0"), build("next", "0x20000", "0"), build("failing", "0x10000", "7"), testkit.C(t, "int stranger;"),
		unhidden("true"), unhidden("false"))
	if !strings.Contains(out, "crashed in old, in desk_cue_fn") {
		t.Errorf("the signal handler did not name the plugin:\n%s", out)
	}
}

func TestObjectsExtensionsBuffersAndVariants(t *testing.T) {
	testkit.Long(t)
	t.Parallel()
	include := headers(t, spectest.Chime(t), spectest.Rack(t))
	run(t, read(t, "testdata/objects.cpp"), flags(t, include),
		testkit.CXX(t, read(t, "testdata/chime_plugin.cpp"), flags(t, include)...), testkit.C(t, read(t, "testdata/rack.c"), "-I"+include))
}
