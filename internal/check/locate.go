package check

import (
	"context"
	"fmt"
	"path/filepath"

	"abikit/core/native"
	"abikit/internal/build"
	"abikit/internal/family"
	"abikit/internal/sdk"
)

// pluginFolder returns the folder of the plugin that a file stands for, being its
// manifest or one that the manifest names. It returns any other path as it is.
func pluginFolder(path string) string {
	dir, name := filepath.Dir(path), filepath.Base(path)
	f := family.OfFolder(dir)
	if f == nil || !family.IsFile(path) {
		return path
	}
	source, err := f.ReadSource(dir)
	if name == f.Manifest || err == nil && (name == source.Library || source.Files[name] != "") {
		return dir
	}
	return path
}

// built returns the plugin that a source folder builds into, and any other path as it is.
func (c *checker) built(ctx context.Context, path string) (string, error) {
	if f := family.OfFolder(path); f != nil {
		if _, err := f.ReadSource(path); err != nil {
			return path, nil // Inspecting it gives the better finding.
		}
	}
	if !build.IsSource(path) {
		return path, nil
	}
	out := filepath.Join(c.scratch, "built", filepath.Base(path))
	result, err := build.Plugin(ctx, path, build.Options{Out: out, Scratch: true, Log: c.BuildLog})
	if err != nil {
		return "", err
	}
	return result.Path, nil
}

// recognise finds the family of the built plugin at path, which the user gave as origin.
func (c *checker) recognise(path, origin string) (*family.Family, *family.Plugin, error) {
	if f := family.OfFolder(path); f != nil {
		return f, f.Inspect(path), nil
	}
	if !family.IsFile(path) {
		libraries := family.FilesIn(path, family.IsPluginLibrary)
		if len(libraries) != 1 || !family.IsFile(filepath.Join(path, scenarioFile)) {
			return nil, nil, fmt.Errorf("%s holds neither a manifest nor a plugin's sources: name one library or one plugin's folder", c.Plugin.Path)
		}
		path = libraries[0] // a project that was built in place
	}
	f, err := c.familyOfLibrary(path, origin)
	switch {
	case err != nil:
		return nil, nil, err
	case f == nil:
		f = family.Fallback
	case f.Manifest != "":
		return nil, nil, fmt.Errorf("%s is a %s plugin's library: check a folder whose %s names it as the entry", c.Plugin.Path, f.Title, f.Manifest)
	}
	return f, f.Inspect(path), nil
}

// familyOfLibrary goes by the entry points of the built-in APIs, and then of the
// project that the plugin is in. It returns nil if the library has none's.
func (c *checker) familyOfLibrary(path, origin string) (*family.Family, error) {
	file, err := native.ReadFile(path)
	switch {
	case err != nil && family.IsLibraryName(path):
		return nil, nil // The damage is a finding.
	case err != nil:
		return nil, fmt.Errorf("%s: %w", c.Plugin.Path, err)
	}
	if f := family.OfLibrary(family.Builtin, file.Exports); f != nil {
		return f, nil
	}
	if family.IsFile(origin) {
		origin = filepath.Dir(origin)
	}
	project, err := sdk.Find(origin, "")
	if err != nil {
		return nil, err
	}
	return family.OfLibrary(family.All(project), file.Exports), nil
}
