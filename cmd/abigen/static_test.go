package main

import (
	"os"
	"os/exec"
	"testing"
)

// A review must run where there is no glibc, so no package that abigen imports may use cgo.
func TestNeedsNoCLibrary(t *testing.T) {
	list := exec.Command("go", "list", "-deps", "-f", "{{if .CgoFiles}}{{.ImportPath}}{{end}}", ".")
	list.Env = append(os.Environ(), "CGO_ENABLED=1")
	if out, err := list.CombinedOutput(); err != nil || len(out) > 0 {
		t.Errorf("these packages link abigen with the C library (%v):\n%s", err, out)
	}
}
