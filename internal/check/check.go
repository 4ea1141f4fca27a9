// Package check judges whether a plugin is safe to ship: from its files, by running
// it, and by running it again on every older core.
//
// [Run] returns a plain [Report], and printing is a separate step. No plugin code
// runs in the calling process, and the plugin's own files are only read.
package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"abikit/core/native"
	"abikit/internal/build"
	"abikit/internal/family"
	"abikit/internal/scratch"
	"abikit/internal/trial"
)

// DefaultTimeout leaves room for one /await that fails.
const DefaultTimeout = 20 * time.Second

// scenarioFile is the script that a plugin's own folder may hold.
const scenarioFile = "scenario.txt"

// Options configures a check.
type Options struct {
	// Child is the command line of a program that calls [Serve].
	Child []string
	// Scenario replaces the plugin's own scenario, or the default exercise.
	Scenario *trial.Scenario
	// Capabilities are the sco capabilities to turn on.
	Capabilities []string
	// Timeout limits the run on each core. Zero means DefaultTimeout.
	Timeout time.Duration
	// NoRun stops after the files.
	NoRun bool
	// BuildLog receives the compiler's output for a source folder.
	BuildLog io.Writer
}

// checker holds one check as it goes along.
type checker struct {
	Options
	*Report
	scratch string // a temporary folder
	project *family.Project
	family  *family.Family

	only, requires []string
	libraryPath    []string      // where the plugin's dependencies are, in the user's folders
	library        *native.File  // nil for a script or a pack
	goRuntime      bool          // in the plugin or in one that it requires
	workFiles      []family.Copy // what each run starts from, relative to its own folder
	readsAtEdge    int           // the runs that faulted on the first member past a table's end
}

// Run checks the plugin at path: a library, a folder with a manifest, or a folder
// of sources. An error means that there is no verdict.
func Run(ctx context.Context, path string, options Options) (*Report, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	_, err = os.Stat(path)
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("%s: %w", path, cause.Err)
	}
	options.Timeout = cmp.Or(options.Timeout, DefaultTimeout)
	c := &checker{Options: options, Report: &Report{
		Plugin:   Plugin{Path: path, Name: filepath.Base(absolute)},
		Findings: []Finding{}, Cores: []Core{}, Members: []Member{},
	}}
	if c.project, err = family.Find(absolute); err != nil {
		return nil, err
	}
	temp, err := scratch.Dir("")
	if err != nil {
		return nil, err
	}
	defer temp.Remove()
	c.scratch = temp.Path

	if err := c.check(ctx, pluginFolder(absolute)); err != nil {
		return nil, err
	}
	return c.conclude(), nil
}

// Serve is the child's side of a check. It runs the plugin once, as input says.
func Serve(input io.Reader) error {
	return trial.Serve(input, family.Drive)
}

func (c *checker) check(ctx context.Context, origin string) error {
	if err := c.findScenario(origin); err != nil {
		return err
	}
	path, err := c.built(ctx, origin)
	if errors.Is(err, build.ErrFailed) {
		c.add(buildFailed, "%v", err)
		c.NotRun = "there is nothing to run"
		return nil
	} else if err != nil {
		return err
	}
	var plugin *family.Plugin
	c.family, plugin, err = c.recognise(path)
	if err != nil {
		return err
	}
	c.examine(plugin)
	if !c.canRun() {
		return nil
	}
	if plugin.Overlooked != "" {
		c.add(refused, "%s", plugin.Overlooked)
		return nil
	}
	group, err := c.gatherProviders(ctx, plugin, filepath.Dir(origin))
	if err != nil {
		return err
	}
	for _, p := range group {
		if p.NeedsHere != nil {
			c.NotRun = p.NeedsHere.Error()
			return nil
		}
		if err := c.stage(p); err != nil {
			return fmt.Errorf("cannot make a scratch copy of %s: %w", p.Name, err)
		}
	}
	return c.runOnEveryCore(ctx)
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
}

func (c *checker) findScenario(dir string) error {
	if path := filepath.Join(dir, scenarioFile); c.Scenario == nil && family.IsFile(path) {
		text, err := os.ReadFile(path)
		c.Scenario = &trial.Scenario{Name: scenarioFile, Text: text}
		return err
	}
	return nil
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
