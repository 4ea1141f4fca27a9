package build

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"abikit/core/native"
	"abikit/internal/gen/rustgen"
	"abikit/internal/lazy"
	"abikit/internal/sdk"
)

// buildC compiles the units side by side, and links them into library.
func (b *builder) buildC(ctx context.Context, library string) error {
	own, err := readFlags(absolute(b.dir))
	if err != nil {
		return err
	}
	variant, variantLink, err := b.variantFlags(ctx)
	if err != nil {
		return err
	}
	if b.tools.kind == sdk.MSVC {
		own = own.forMSVC()
	}
	objects := make([]string, len(b.units))
	var compiles errgroup.Group
	compiles.SetLimit(runtime.GOMAXPROCS(0))
	for i, unit := range b.units {
		compiles.Go(func() (err error) {
			objects[i], err = b.object(ctx, i, append(b.compileCommand(languageOf(unit), own, variant), absolute(unit)))
			return err
		})
	}
	if err := compiles.Wait(); err != nil {
		return err
	}
	b.readByLinker(slices.Concat(wordsIn("LDFLAGS"), own.link, wordsIn("LDLIBS")))
	own.link = append(own.link, variantLink...)
	return b.output.run(ctx, command(ctx, b.linkCommand(objects, library, own)))
}

// absolute spells a path for the compiler. An object can then be reused from any working
// folder, and a file's name is never read as a flag or a response file.
func absolute(path string) string {
	full, _ := filepath.Abs(path) // Without a working folder, nothing would have been found.
	return full
}

func (b *builder) flags(stage sdk.Stage, l sdk.Language) []string {
	return sdk.Flags(stage, b.tools.kind, l, b.sdkDir, b.family)
}

// cmakeStandard finds a project's wish for a C++ newer than the default.
var cmakeStandard = lazy.Regexp(`(?:CXX_STANDARD\s+|cxx_std_)(2\d)\b`)

// compileCommand puts the user's flags last, where they win, and the SDK's headers
// after any copy that the project keeps.
func (b *builder) compileCommand(l sdk.Language, own projectFlags, variant []string) []string {
	defaults, standard := []string{"-c", "-O2", "-g"}, "-std=gnu++"
	if b.tools.kind == sdk.MSVC {
		defaults, standard = []string{"/nologo", "/c", "/O2", "/Z7", "/MT"}, "/std:c++"
	}
	if l == sdk.CXX {
		defaults = append(defaults, standard+cmp.Or(captured(cmakeStandard(), b.cmake), b.family.CXX, "17"))
	}
	ours := b.flags(sdk.Compile, l)
	if !b.code.mentions(b.api.ExportMacro) { // the entry points would be hidden too; the export list still hides the rest
		ours = slices.DeleteFunc(ours, func(flag string) bool { return flag == "-fvisibility=hidden" })
	}
	users := slices.Concat(own.compile[l], wordsIn("CPPFLAGS"), wordsIn(compilerVariables[l].flags), variant)
	for _, macro := range b.family.Defines {
		if name, _, _ := strings.Cut(macro, "="); !strings.Contains(strings.Join(users, " "), name) {
			ours = append(ours, "-D"+macro)
		}
	}
	if !slices.ContainsFunc(users, rulesOutFortify) {
		ours = append(ours, b.flags(sdk.Optimised, l)...)
	}
	var includes []string
	for _, dir := range []string{b.dir, filepath.Join(b.dir, "include"), filepath.Join(b.dir, "src"), filepath.Join(b.sdkDir, sdk.Include)} {
		if exists(dir) {
			includes = append(includes, "-I"+absolute(dir))
		}
	}
	return slices.Concat(b.tools.commands[l], defaults, ours, users, includes)
}

// rulesOutFortify reports whether a user's flag would clash with _FORTIFY_SOURCE, or
// have it hide calls from a sanitizer.
func rulesOutFortify(flag string) bool {
	return flag == "-O0" || strings.Contains(flag, "_FORTIFY_SOURCE") || strings.HasPrefix(flag, "-fsanitize=")
}

// object returns the result of the compile command, from the cache if it can.
func (b *builder) object(ctx context.Context, index int, words []string) (string, error) {
	object := filepath.Join(b.cache.work.Path, strconv.Itoa(index)+".obj")
	if b.tools.kind == sdk.MSVC { // it lists no headers, so nothing can be reused
		return object, b.output.run(ctx, command(ctx, append(words, "/Fo"+object)))
	}
	// A new header may shadow one that the last build read.
	recipe := append(slices.Clone(words), string(b.tools.macros))
	for _, header := range b.headers {
		recipe = append(recipe, absolute(header))
	}
	entry := b.cache.entry(recipe)
	if inputs := entry.freshInputs(); inputs != nil {
		b.read(inputs...)
		return entry.object, nil
	}
	rule := object + ".d"
	err := b.output.run(ctx, command(ctx, append(words, "-MD", "-MF", rule, "-MT", "object", "-o", object)))
	text, _ := os.ReadFile(rule)
	inputs := prerequisites(string(text))
	b.read(inputs...)
	if err != nil {
		for _, word := range words { // The compiler may have listed nothing, as for a missing header.
			if dir, ok := strings.CutPrefix(word, "-I"); ok {
				b.read(dir)
			}
		}
		return "", err
	}
	return entry.store(object, inputs), nil
}

func (b *builder) linkCommand(objects []string, library string, own projectFlags) []string {
	l := linkLanguage(b.languages)
	words := slices.Concat(b.tools.commands[l], wordsIn(compilerVariables[l].flags), objects)
	if b.tools.kind == sdk.MSVC {
		words = append(words, "/nologo", "/LD", "/Fe"+library, "/link", "/DEBUG", "/INCREMENTAL:NO")
	} else {
		words = append(words, "-shared", "-g", "-o", library)
	}
	words = append(words, b.flags(sdk.Link, l)...)
	if b.options.Release {
		words = append(words, b.flags(sdk.ReleaseLink, l)...)
	}
	return slices.Concat(words, wordsIn("LDFLAGS"), own.link, wordsIn("LDLIBS"), b.flags(sdk.Libraries, l))
}

// forMSVC keeps the flags that have a meaning there.
func (f projectFlags) forMSVC() projectFlags {
	out := projectFlags{compile: map[sdk.Language][]string{}}
	for l, flags := range f.compile {
		for _, flag := range flags {
			if standard, ok := strings.CutPrefix(flag, "-std="); ok {
				out.compile[l] = append(out.compile[l], "/std:"+strings.Replace(standard, "gnu", "c", 1))
			} else if strings.HasPrefix(flag, "-I") || strings.HasPrefix(flag, "-D") || strings.HasPrefix(flag, "-U") {
				out.compile[l] = append(out.compile[l], flag)
			}
		}
	}
	for _, flag := range f.link {
		if name, ok := strings.CutPrefix(flag, "-l"); ok {
			out.link = append(out.link, name+".lib")
		}
		if dir, ok := strings.CutPrefix(flag, "-L"); ok {
			out.link = append(out.link, "/LIBPATH:"+dir)
		}
	}
	return out
}

// debugDatabase is where Microsoft's linker leaves a library's debug information.
func debugDatabase(library string) string {
	return strings.TrimSuffix(library, filepath.Ext(library)) + ".pdb"
}

// checkExports does for every library what only the linkers of DLLs do themselves.
func (b *builder) checkExports(library string) error {
	file, err := native.ReadFile(library)
	if err != nil || file.Opaque {
		return nil // as for macOS, whose libraries no host reads
	}
	for _, name := range b.family.Exports {
		if !slices.Contains(file.Exports, name) && b.crate != nil {
			return fmt.Errorf("%w: the plugin does not export %s: name its type in %s::%s::export!(TYPE)", ErrFailed, name, rustgen.Crate, rustgen.Module(b.api.Name))
		} else if !slices.Contains(file.Exports, name) {
			return fmt.Errorf(`%w: the plugin does not export %s: define it with %s, and in C++ with extern "C"`,
				ErrFailed, name, cmp.Or(b.api.ExportMacro, "default visibility"))
		}
	}
	return nil
}
