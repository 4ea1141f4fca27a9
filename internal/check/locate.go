package check

import (
	"context"
	"fmt"
	"io"
	"path/filepath"

	"abikit/internal/build"
	"abikit/internal/family"
	"abikit/internal/owned"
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

// build returns the plugin that a source folder builds into, and any other path as it is.
func (c *checker) build(ctx context.Context, path string, log io.Writer) (string, error) {
	if f := family.OfFolder(path); f != nil {
		if _, err := f.ReadSource(path); err != nil {
			return path, nil // Inspecting it gives the better finding.
		}
	}
	if !build.IsSource(path) {
		return path, nil
	}
	result, err := build.Assemble(ctx, path, build.Options{Variant: c.Variant, Log: log})
	if err != nil {
		return "", err
	}
	out := filepath.Join(c.scratch, "built", filepath.Base(path))
	_, err = result.Files.Write(out, owned.Claim{})
	return filepath.Join(out, result.Path), err
}

// recognise finds the family of the built plugin at path.
func (c *checker) recognise(path string) (*family.Family, *family.Plugin, error) {
	if f := c.project.OfFolder(path); f != nil {
		return f, f.Inspect(path), nil
	}
	f, err := c.project.OfLibrary(path)
	switch {
	case err != nil:
		return nil, nil, fmt.Errorf("%s: %w", c.Plugin.Path, err)
	case f.Manifest != "":
		return nil, nil, fmt.Errorf("%s is a %s plugin's library: check a folder whose %s names it as the entry", c.Plugin.Path, f.Title, f.Manifest)
	}
	return f, f.Inspect(path), nil
}
