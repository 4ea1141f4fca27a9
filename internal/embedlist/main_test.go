package main

import (
	"io/fs"
	"os"
	"strings"
	"testing"

	"abikit"
)

func TestTheListIsCurrent(t *testing.T) {
	want, err := source(os.DirFS("../.."))
	if err != nil {
		t.Fatal(err)
	}
	if got, _ := os.ReadFile("../../" + output); string(got) != want {
		t.Errorf("%s is out of date: run make generate", output)
	}
}

func TestNoTestIsEmbedded(t *testing.T) {
	for _, files := range []fs.FS{abikit.Source, abikit.Files} {
		fs.WalkDir(files, ".", func(name string, _ fs.DirEntry, err error) error {
			if err != nil || strings.HasSuffix(name, "_test.go") || strings.Contains(name, "testdata") {
				t.Errorf("%s is embedded (error: %v)", name, err)
			}
			return nil
		})
	}
}
