// Package overlay lets a test build code against bindings from today's generator, which are not committed.
package overlay

import (
	"encoding/json"
	"path/filepath"
	"testing"

	"abikit/internal/atomicfile"
	"abikit/internal/gen"
	"abikit/internal/spec/specfile"
)

// Generate makes the bindings of dir/testdata/abi.yaml, and returns the flag with which
// the go command sees them in dir, and the folder of the headers. It also sees there
// each of the files of testdata.
func Generate(t testing.TB, dir string, testdata ...string) (flag, include string) {
	t.Helper()
	s, err := specfile.Load(filepath.Join(dir, "testdata", "abi.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	generated, err := gen.Files(s)
	if err != nil {
		t.Fatal(err)
	}
	out, files, overlay := t.TempDir(), generated.Files, map[string]string{}
	for name := range files {
		overlay[filepath.Join(dir, name)] = filepath.Join(out, name)
	}
	for _, name := range testdata {
		overlay[filepath.Join(dir, name)] = filepath.Join(dir, "testdata", name)
	}
	files["overlay.json"], _ = json.Marshal(struct{ Replace map[string]string }{overlay})
	for name, data := range files {
		if err := atomicfile.Write(filepath.Join(out, name), data, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return "-overlay=" + filepath.Join(out, "overlay.json"), filepath.Join(out, "include")
}
