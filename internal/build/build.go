// Package build turns a folder of sources into a plugin that a host can load, with
// nothing but a compiler.
//
// It takes C, C++, Go and Rust, and copies Lua scripts and data packs. It only reads the
// source folder, but for cargo's lock file: headers and objects live in the user's cache. Each
// output file is replaced by rename, and only once the whole build has succeeded.
package build

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"abikit/internal/family"
	"abikit/internal/owned"
	"abikit/internal/sdk"
)

// ErrFailed means that the sources are at fault: they did not compile or link, or
// their manifest is wrong.
var ErrFailed = errors.New("the build failed")

// Options configures a build.
type Options struct {
	Variant
	// Name names a library whose sources do not show what it calls itself.
	Name string
	// Release links the compiler's runtime in, for machines that have another, and optimises Rust.
	Release bool
	// Verbose logs each command.
	Verbose bool
	// Log receives the compiler's messages. It may be nil.
	Log io.Writer
	// OnInput, if set, hears the absolute path of each of the author's files that the build
	// reads or looks for, even if it fails. It may be called from several goroutines at once.
	OnInput func(path string)
}

// Result is a plugin, as the files of a plugins folder that exists only to run it.
type Result struct {
	Path  string // of its library, or of its folder, among the files
	Files owned.Files
}

// Assemble builds the plugin in dir, and writes it nowhere.
func Assemble(ctx context.Context, dir string, options Options) (*Result, error) {
	b, err := run(ctx, dir, options)
	if err != nil {
		return nil, err
	}
	result := &Result{Path: b.library, Files: b.files}
	if b.manifest == nil {
		b.addCompanions(func(family.Use, string) bool { return true })
		return result, nil
	}
	result.Path, result.Files = b.name, owned.Files{}
	err = b.addListed()
	for name, data := range b.files {
		result.Files[b.name+"/"+name] = data
	}
	return result, err
}

// Install builds the plugin in dir into the plugins folder out, and returns its path there.
func Install(ctx context.Context, dir, out string, options Options) (path string, err error) {
	b, err := run(ctx, dir, options)
	if err != nil {
		return "", err
	}
	if b.manifest == nil {
		b.addCompanions(func(use family.Use, name string) bool {
			return use == family.Always || use == family.Default && !exists(filepath.Join(out, name))
		})
		_, err = b.files.Write(out, owned.Claim{})
		return filepath.Join(out, b.library), err
	}
	path = filepath.Join(out, b.name)
	if owned.SameFile(path, b.dir) { // built in place, where the rest are the sources
		_, err = b.files.Write(path, owned.Claim{})
	} else if err = b.addListed(); err == nil {
		_, err = b.files.Sync(path)
	}
	return path, err
}

func run(ctx context.Context, dir string, options Options) (*builder, error) {
	p, err := inspect(dir, options.Name)
	if err != nil {
		return nil, err
	}
	b := &builder{project: p, options: options, files: owned.Files{}}
	if p.isNative() {
		err = b.compile(ctx)
	}
	return b, err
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
	b.cache, err = openCache(slices.Concat(b.units, b.headers))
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
	} else if b.crate != nil {
		link = b.buildRust
	}
	library := filepath.Join(b.cache.work.Path, b.library)
	if err := link(ctx, library); err != nil {
		if own := b.differingSDK(); own != "" && errors.Is(err, ErrFailed) && b.options.Log != nil {
			fmt.Fprintf(b.options.Log, "note: the headers in %s are not those of the spec as it now is; ru sdk %[1]s renews them\n", own)
		}
		return err
	}
	if b.options.Sanitize != "" && b.units == nil && b.options.Log != nil {
		fmt.Fprintf(b.options.Log, "note: %s is not sanitized, since it is not C or C++\n", b.name)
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

// differingSDK returns the project's own SDK, if its header of the API is not the one that the spec gives.
func (b *builder) differingSDK() string {
	dir, headers := filepath.Join(b.dir, "sdk"), []string{b.api.Header}
	if b.api.Described != nil {
		headers = slices.AppendSeq(headers, maps.Keys(b.api.Described.Files))
	}
	for _, header := range headers {
		own, err := os.ReadFile(filepath.Join(dir, sdk.Include, header))
		if current, _ := os.ReadFile(filepath.Join(b.sdkDir, sdk.Include, header)); err == nil && !bytes.Equal(own, current) {
			return dir
		}
	}
	return ""
}

// addCompanions adds the files that go beside a bare library.
func (b *builder) addCompanions(wanted func(use family.Use, name string) bool) {
	for _, c := range b.family.Companions {
		from, to := c.For(b.name)
		if data, err := os.ReadFile(filepath.Join(b.dir, from)); err == nil && wanted(c.Use, to) {
			b.files[to] = data
		}
	}
}

// addListed adds a manifest, and the files that it names.
func (b *builder) addListed() (err error) {
	for name, path := range b.manifest.Files {
		b.read(path)
		b.files[name], err = os.ReadFile(path)
		if err != nil {
			return err
		}
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
