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
	"fmt"
	"io"
	"os"
	"path/filepath"

	"abikit/core/sco/content"
	"abikit/core/sco/manifest"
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
	Path    string   // the plugin: a library, or the folder of a sco plugin
	Changed []string // the files below Out that were replaced or removed
}

// Plugin builds the plugin in dir.
func Plugin(ctx context.Context, dir string, options Options) (*Result, error) {
	p, err := inspect(dir, options.Name)
	if err != nil {
		return nil, err
	}
	b := &builder{project: p, options: options, files: owned.Files{}}
	if p.manifest == nil || p.manifest.Kind == manifest.Native {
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
	if b.tools, err = findToolchain(ctx, b.languages); err != nil {
		return err
	}
	switch {
	case b.manifest != nil:
		b.library = b.manifest.Entry
	case b.tools.kind&sdk.Windows != 0:
		b.library = b.name + ".dll"
	default:
		b.library = b.name + ".so"
	}
	if b.cache, err = openCache(); err != nil {
		return err
	}
	defer b.cache.close()
	if b.sdkDir, err = b.cache.sdk(b.spec); err != nil {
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
	if b.files[b.library], err = os.ReadFile(library); err != nil {
		return err
	}
	if symbols, err := os.ReadFile(debugDatabase(library)); err == nil {
		b.files[debugDatabase(b.library)] = symbols
	}
	return checkExports(b.files[b.library], b.api)
}

// installLibrary installs a bare library and the files that go beside it.
func (b *builder) installLibrary() (*Result, error) {
	b.copyIfPresent("needs.json", b.name+".needs.json")
	b.copyIfPresent(b.name+".needs.json", b.name+".needs.json")
	install := func(dir string) ([]string, error) { return b.files.Write(dir, owned.Claim{}) }
	if b.options.Scratch {
		b.copyIfPresent("readyup.cfg", "readyup.cfg")
		install = b.files.Sync
	}
	// Settings that are already in a real plugins folder are the operator's.
	if config := b.name + ".cfg"; b.options.Scratch || !exists(filepath.Join(b.options.Out, config)) {
		b.copyIfPresent(config, config)
	}
	changed, err := install(b.options.Out)
	return &Result{Path: filepath.Join(b.options.Out, b.library), Changed: changed}, err
}

func (b *builder) copyIfPresent(source, name string) {
	if data, err := os.ReadFile(filepath.Join(b.dir, source)); err == nil {
		b.files[name] = data
	}
}

// installFolder installs a plugin that has a manifest.
func (b *builder) installFolder() (*Result, error) {
	result := &Result{Path: filepath.Join(b.options.Out, b.name)}
	copies, err := b.plainFiles()
	if err != nil {
		return nil, err
	}
	if owned.SameFile(result.Path, b.dir) { // built in place, where the rest are the sources
		result.Changed, err = b.files.Write(result.Path, owned.Claim{})
		return result, err
	}
	for name, path := range copies {
		if b.files[name], err = os.ReadFile(path); err != nil {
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

// plainFiles maps the names of the files that are installed as they are to their paths.
func (b *builder) plainFiles() (map[string]string, error) {
	files := map[string]string{manifest.FileName: filepath.Join(b.dir, manifest.FileName)}
	switch b.manifest.Kind {
	case manifest.Lua:
		files[b.manifest.Entry] = filepath.Join(b.dir, b.manifest.Entry)
	case manifest.Data:
		items, err := content.Scan(b.name, b.dir)
		if err != nil {
			return nil, fmt.Errorf("%w: %s: %v", ErrFailed, b.dir, err)
		}
		for _, item := range items {
			files[item.Name] = item.Path
		}
	}
	return files, nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
