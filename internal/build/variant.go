package build

import (
	"context"
	"errors"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"abikit/internal/sanitizer"
	"abikit/internal/sdk"
)

// Variant is what makes a build one for finding bugs.
type Variant struct {
	// Debug leaves the code unoptimised, so that a debugger sees every local.
	Debug bool
	// Sanitize is the value of -fsanitize for C and C++, or "".
	Sanitize string
}

// variantFlags returns the flags that the options ask for, to follow the user's own.
func (b *builder) variantFlags(ctx context.Context) (compile, link []string, err error) {
	switch {
	case b.options.Debug && b.tools.kind == sdk.MSVC:
		compile = []string{"/Od"}
	case b.options.Debug:
		compile = []string{"-O0"}
	case b.options.Sanitize != "":
		compile = []string{"-O1"} // more would remove some of the bugs
	}
	if b.options.Sanitize == "" {
		return compile, nil, nil
	}
	if b.tools.kind&sdk.ELF == 0 {
		return nil, nil, errors.New("--sanitize needs gcc or clang, building for Linux")
	}
	if b.options.Sanitize == "thread" && regexp.MustCompile(`#define __clang_major__ 1[0-4]\b`).Match(b.tools.macros) {
		return nil, nil, errors.New("--sanitize thread cannot use clang 14 or older, whose shared run-time crashes as it starts: use gcc")
	}
	link = []string{"-fsanitize=" + b.options.Sanitize}
	compile = slices.Concat(compile, link, []string{"-fno-sanitize-recover=all", "-fno-omit-frame-pointer"})
	if b.tools.kind == sdk.Clang { // It would leave the run-time for a program to bring.
		dir, err := command(ctx, append(slices.Clone(b.tools.commands[linkLanguage(b.languages)]), "-print-runtime-dir")).Output()
		if err != nil {
			return nil, nil, errors.New("--sanitize needs clang 13 or newer")
		}
		link = append(link, "-shared-libsan", "-Wl,-rpath,"+filepath.Clean(strings.TrimSpace(string(dir))))
	}
	return compile, link, nil
}

// Suits says so if a sanitizer is asked for that would check none of the plugins, which [Members] gave.
func (v Variant) Suits(plugins []string) error {
	if v.Sanitize == "" || slices.ContainsFunc(plugins, func(path string) bool {
		if !IsSource(path) {
			return slices.ContainsFunc(sanitizer.Runtimes(Library(path)), func(r string) bool { return sanitizer.Kind(r) == v.Sanitize })
		}
		p, err := inspect(path, "")
		return err != nil || p.units != nil // The build reports an error.
	}) {
		return nil
	}
	return errors.New("--sanitize needs a plugin's C or C++ sources, or a library that was built with it")
}
