// Package check judges whether a plugin is safe to ship: from its files, by running
// it, and by running it again on every older core.
//
// [Run] returns plain [Reports], and printing is a separate step. No plugin code
// runs in the calling process, and the plugin's own files are only read.
package check

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"abikit/core/native"
	"abikit/internal/build"
	"abikit/internal/family"
	"abikit/internal/sanitizer"
	"abikit/internal/trial"
	"abikit/sdk/go/cabi"
)

// DefaultTimeout leaves room for one /await that fails.
const DefaultTimeout = 20 * time.Second

// Options configures a check.
type Options struct {
	// Child is the command line of a program that calls [Serve].
	Child []string
	// Scenario replaces the plugins' own scenarios.
	Scenario *trial.Scenario
	// Capabilities are the sco capabilities to turn on.
	Capabilities []string
	// Timeout limits each run. Zero means DefaultTimeout.
	Timeout time.Duration
	// NoRun stops after the files.
	NoRun bool
	// Variant is how to build a source folder.
	Variant build.Variant
	// BuildLog receives the compiler's output for a source folder.
	BuildLog io.Writer
}

// checker holds the check of one plugin as it goes along.
type checker struct {
	Options
	*Report
	*workspace
	scratch  string // a temporary folder
	origin   string // the plugin's own library or folder, as an absolute path
	messages bytes.Buffer

	built
	library   *native.File // nil for a script or a pack
	group     []built      // the plugin and those that it requires; nil if it is not to run
	scenarios []*trial.Scenario
	staged

	readsAtEdge map[cabi.Version]bool // the cores where it faulted on the first member past a table's end
	sought      []string
	alone       []Finding // of the run without the other plugins that are being checked
}

// built is a plugin that is ready to run.
type built struct {
	family *family.Family
	plugin *family.Plugin
}

func newChecker(w *workspace, path, scratch string, options Options) *checker {
	origin, _ := filepath.Abs(path) // It has been found, so there is a working folder.
	options.Timeout = cmp.Or(options.Timeout, DefaultTimeout)
	return &checker{
		Options: options, workspace: w, scratch: scratch, origin: pluginFolder(origin), readsAtEdge: map[cabi.Version]bool{},
		Report: &Report{Plugin: Plugin{Path: path, Name: filepath.Base(origin)}, Findings: []Finding{}, Cores: []Core{}, Members: []Member{}},
	}
}

// Serve is the child's side of a check. It runs the plugin once, as input says.
func Serve(input io.Reader) error {
	sanitizer.Enter()
	return trial.Serve(input, family.Drive)
}

// prepare builds the plugin if it must, and examines its files.
func (c *checker) prepare(ctx context.Context) error {
	path, err := c.build(ctx, c.origin, &c.messages)
	if errors.Is(err, build.ErrFailed) {
		c.add(buildFailed, "%v", err)
		c.NotRun = "there is nothing to run"
		return nil
	} else if err != nil {
		return err
	}
	c.family, c.plugin, err = c.recognise(path)
	if err != nil {
		return err
	}
	c.examine(c.plugin)
	if c.canRun() && c.plugin.Overlooked != "" {
		c.add(refused, "%s", c.plugin.Overlooked)
		c.NotRun = "no host would load it"
	}
	return nil
}

// examine makes the checks that need only the plugin's files.
func (c *checker) examine(p *family.Plugin) {
	c.Plugin = Plugin{
		Path: c.Plugin.Path, Name: p.Name, Version: p.Version, API: c.family.Name, title: c.family.Title,
		Declares: p.Declares, Kind: p.Kind, Requires: p.Requires, Settings: p.Settings, Files: p.ContentFiles,
	}
	for _, problem := range p.BadManifest {
		c.add(badManifest, "%s", problem)
	}
	if p.BadContent != "" {
		c.add(badContent, "%s", p.BadContent)
	}
	if p.Library == "" {
		return
	}
	file, err := native.ReadFile(p.Library)
	if err != nil {
		c.add(badLibrary, "%s: %v", filepath.Base(p.Library), err)
		return
	}
	c.examineLibrary(p.Library, file)
	for _, runtime := range sanitizer.Runtimes(p.Library) {
		c.Plugin.Sanitizer = join(", ", c.Plugin.Sanitizer, sanitizer.Kind(runtime))
	}
}

// canRun reports whether the plugin is to be run, and otherwise records why not.
func (c *checker) canRun() bool {
	here := runtime.GOOS + "/" + runtime.GOARCH
	switch {
	case c.has(badManifest, badContent, badLibrary, missingExport):
		c.NotRun = "no host would load it"
	case c.NoRun:
		c.NotRun = "--no-run was given"
	case c.library != nil && c.library.Platform != here:
		c.NotRun = fmt.Sprintf("it is built for %s and this is %s; check it there to have it run", c.library.Platform, here)
	case !isHosted(here):
		c.NotRun = "plugins run only on " + strings.Join(hostedPlatforms, ", ")
	}
	return c.NotRun == ""
}
