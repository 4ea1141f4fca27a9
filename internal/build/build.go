// Package build turns a folder of sources into a plugin that a host can load, with
// nothing but a compiler.
//
// It takes C, C++ and Go, and copies Lua scripts and data packs. It only reads the
// source folder: headers and objects live in the user's cache. Each output file is
// replaced by rename, and only once the whole build has succeeded.
package build

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"

	"abikit/internal/family"
	"abikit/internal/owned"
	"abikit/internal/sdk"
)

// ErrFailed means that the sources are at fault: they did not compile or link, or
// their manifest is wrong.
var ErrFailed = errors.New("the build failed")

// Options configures [Plugin].
type Options struct {
	// Out is the plugins folder to build into.
	Out string
	// Scratch says that Out exists only to run this plugin, so that its settings
	// follow the source folder's and nothing of an earlier build stays.
	Scratch bool
	// Name names a library whose sources do not show what it calls itself.
	Name string
	// Release links the compiler's runtime in, for machines that have another.
	Release bool
	// Verbose logs each command.
	Verbose bool
	// Log receives the compiler's messages. It may be nil.
	Log io.Writer
}

// Result describes a finished build.
type Result struct {
	Path    string   // the plugin: a library, or a folder with a manifest
	Changed []string // the files below Out that were replaced or removed
}

// Plugin builds the plugin in dir.
func Plugin(ctx context.Context, dir string, options Options) (*Result, error) {
	p, err := inspect(dir, options.Name)
	if err != nil {
		return nil, err
	}
	b := &builder{project: p, options: options, files: owned.Files{}}
	if p.isNative() {
		if err := b.compile(ctx); err != nil {
			return nil, err
		}
	}
	if p.manifest == nil {
		return b.installLibrary()
	}
	return b.installFolder()
}

// builder is one build of one project.
type builder struct {
	*project
	options Options

	cache  *cache
	sdkDir string
	tools  *toolchain
	output output

	library string      // the name of the built file
	files   owned.Files // what will be installed
}

func (b *builder) compile(ctx context.Context) (err error) {
	b.output = output{log: b.options.Log, verbose: b.options.Verbose}
	b.tools, err = findToolchain(ctx, b.languages)
	if err != nil {
		return err
	}
	switch {
	case b.manifest != nil:
		b.library = b.manifest.Library
	case b.tools.kind&sdk.Windows != 0:
		b.library = b.name + ".dll"
	default:
		b.library = b.name + ".so"
	}
	b.cache, err = openCache()
	if err != nil {
		return err
	}
	defer b.cache.close()
	b.sdkDir, err = b.cache.sdk(b.spec)
	if err != nil {
		return err
	}
	link := b.buildC
	if b.isGo {
		link = b.buildGo
	}
	library := filepath.Join(b.cache.work.Path, b.library)
	if err := link(ctx, library); err != nil {
		return err
	}
	b.files[b.library], err = os.ReadFile(library)
	if err != nil {
		return err
	}
	if symbols, err := os.ReadFile(debugDatabase(library)); err == nil {
		b.files[debugDatabase(b.library)] = symbols
	}
	return b.checkExports(library)
}

// installLibrary installs a bare library and the files that go beside it.
func (b *builder) installLibrary() (_ *Result, err error) {
	for _, c := range b.family.Companions {
		from, to := c.For(b.name)
		wanted := b.options.Scratch || c.Use == family.Always || c.Use == family.Default && !exists(filepath.Join(b.options.Out, to))
		if data, err := os.ReadFile(filepath.Join(b.dir, from)); wanted && err == nil {
			b.files[to] = data
		}
	}
	result := &Result{Path: filepath.Join(b.options.Out, b.library)}
	if b.options.Scratch {
		result.Changed, err = b.files.Sync(b.options.Out)
	} else {
		result.Changed, err = b.files.Write(b.options.Out, owned.Claim{})
	}
	return result, err
}

// installFolder installs a plugin that has a manifest.
func (b *builder) installFolder() (_ *Result, err error) {
	result := &Result{Path: filepath.Join(b.options.Out, b.name)}
	if owned.SameFile(result.Path, b.dir) { // built in place, where the rest are the sources
		result.Changed, err = b.files.Write(result.Path, owned.Claim{})
		return result, err
	}
	for name, path := range b.manifest.Files {
		b.files[name], err = os.ReadFile(path)
		if err != nil {
			return nil, err
		}
	}
	if !b.options.Scratch {
		result.Changed, err = b.files.Sync(result.Path)
		return result, err
	}
	all := owned.Files{}
	for name, data := range b.files {
		all[b.name+"/"+name] = data
	}
	result.Changed, err = all.Sync(b.options.Out)
	return result, err
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
