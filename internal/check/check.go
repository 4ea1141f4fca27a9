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
	"abikit/core/ru"
	"abikit/core/sco/manifest"
	"abikit/internal/build"
	"abikit/internal/check/trial"
	"abikit/internal/scratch"
)

// DefaultTimeout leaves room for one /await that fails.
const DefaultTimeout = 20 * time.Second

// scenarioFile is the script that a plugin's own folder may hold.
const scenarioFile = "scenario.txt"

// Options configures a check.
type Options struct {
	// Child is the command line of a program that calls [trial.Serve].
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

	libraryPath []string     // where the plugin's dependencies are, in the user's folders
	library     *native.File // nil for a script or a pack
	goRuntime   bool         // in the plugin or in one that it requires
	workFiles   []copying    // what each run starts from, relative to its own folder
	readsAtEdge int          // the runs that faulted on the first member past a table's end
}

// Run checks the plugin at path: a Ready Up library, a sco folder or a source
// folder. An error means that there is no verdict.
func Run(ctx context.Context, path string, options Options) (*Report, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(path)
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("%s: %w", path, cause.Err)
	}
	options.Timeout = cmp.Or(options.Timeout, DefaultTimeout)
	c := &checker{Options: options, Report: &Report{
		Plugin:   Plugin{Path: path, Name: filepath.Base(absolute)},
		Findings: []Finding{}, Cores: []Core{}, Members: []Member{},
	}}
	temp, err := scratch.Dir("")
	if err != nil {
		return nil, err
	}
	defer temp.Remove()
	c.scratch = temp.Path

	if info.IsDir() {
		err = c.checkFolder(ctx, absolute)
	} else if dir := filepath.Dir(absolute); isEntryOf(dir, info.Name()) {
		err = c.checkFolder(ctx, dir)
	} else {
		err = c.checkReadyUp(ctx, absolute)
	}
	if err != nil {
		return nil, err
	}
	return c.conclude(), nil
}

// isEntryOf reports whether a file stands for the sco plugin in dir.
func isEntryOf(dir, name string) bool {
	m, err := manifest.Read(dir)
	return name == manifest.FileName || err == nil && m.Entry == name
}

func (c *checker) checkFolder(ctx context.Context, dir string) error {
	if err := c.findScenario(dir); err != nil {
		return err
	}
	plugin, err := c.built(ctx, dir)
	switch libraries := filesIn(dir, isPluginLibrary); {
	case errors.Is(err, build.ErrFailed):
		c.add(buildFailed, "%v", err)
		c.NotRun = "there is nothing to run"
		return nil
	case err != nil:
		return err
	case isFile(plugin):
		return c.checkReadyUp(ctx, plugin)
	case isFile(filepath.Join(plugin, manifest.FileName)):
		return c.checkSco(ctx, plugin, filepath.Dir(dir))
	case len(libraries) == 1 && isFile(filepath.Join(dir, scenarioFile)): // a project that was built in place
		return c.checkReadyUp(ctx, libraries[0])
	}
	return fmt.Errorf("%s holds neither a %s nor a plugin's sources: name one library or one plugin's folder", c.Plugin.Path, manifest.FileName)
}

// built returns the plugin that a source folder builds into, and any other folder as it is.
func (c *checker) built(ctx context.Context, dir string) (path string, err error) {
	_, err = manifest.Read(dir)
	if _, malformed := errors.AsType[*manifest.Error](err); malformed || !build.IsSource(dir) {
		return dir, nil
	}
	out := filepath.Join(c.scratch, "built", filepath.Base(dir))
	result, err := build.Plugin(ctx, dir, build.Options{Out: out, Scratch: true, Log: c.BuildLog})
	if err != nil {
		return "", err
	}
	return result.Path, nil
}

func isPluginLibrary(name string) bool {
	_, ok := ru.PluginName(name)
	return ok
}

func (c *checker) findScenario(dir string) error {
	if path := filepath.Join(dir, scenarioFile); c.Scenario == nil && isFile(path) {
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

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
