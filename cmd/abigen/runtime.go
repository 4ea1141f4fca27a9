package main

import (
	"path/filepath"
	"slices"
	"strings"

	"abikit/internal/gen"
	"abikit/internal/modcopy"
	"abikit/internal/spec"
)

func wantsGo(s *spec.Spec) bool {
	return s.Output.Languages.Has(spec.Go) && slices.ContainsFunc(s.APIs, func(api *spec.API) bool { return api.Go.Plugin != "" })
}

// syncRuntime runs modcopy.Provide or modcopy.Stale on the module around out, since
// Go bindings import abikit. It returns what differed, with the copy as one path.
func syncRuntime(s *spec.Spec, out string, sync func(string, modcopy.Part) ([]string, error)) ([]string, error) {
	root, err := gen.ModuleDir(out)
	if root == "" || err != nil || !wantsGo(s) {
		return nil, err
	}
	paths, err := sync(root, modcopy.Bindings)
	if err != nil {
		return nil, err
	}
	if absolute, err := filepath.Abs(out); err == nil {
		up, _ := filepath.Rel(absolute, root) // root is at or above it
		root = filepath.Join(out, up)
	}
	for i, name := range paths {
		if strings.HasPrefix(name, modcopy.Dir) {
			name = modcopy.Dir
		}
		paths[i] = filepath.Join(root, name)
	}
	return slices.Compact(paths), nil
}
