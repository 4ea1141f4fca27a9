package build

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"abikit/internal/lazy"
	"abikit/internal/sdk"
)

// toolchain is the compilers of one build.
type toolchain struct {
	kind     sdk.Toolchain
	commands map[sdk.Language][]string
	macros   []byte // what the compiler predefines, which shows its version and target
}

// compilerVariables name the compiler of each language, and its extra flags.
var compilerVariables = map[sdk.Language]struct{ command, flags string }{
	sdk.C:   {"CC", "CFLAGS"},
	sdk.CXX: {"CXX", "CXXFLAGS"},
}

// driverPairs are the usual names of the compilers, in the order of preference.
var driverPairs = []map[sdk.Language]string{
	{sdk.C: "gcc", sdk.CXX: "g++"},
	{sdk.C: "clang", sdk.CXX: "clang++"},
	{sdk.C: "cc", sdk.CXX: "c++"},
	{sdk.C: "cl", sdk.CXX: "cl"},
}

// linkLanguage is the language whose driver links, so that it adds its runtime.
func linkLanguage(languages sdk.Language) sdk.Language {
	if languages&sdk.CXX != 0 {
		return sdk.CXX
	}
	return sdk.C
}

func findToolchain(ctx context.Context, languages sdk.Language) (t *toolchain, err error) {
	t = &toolchain{commands: map[sdk.Language][]string{}}
	for _, l := range []sdk.Language{sdk.C, sdk.CXX} {
		if languages&l != 0 {
			t.commands[l], err = findCompiler(l)
			if err != nil {
				return nil, err
			}
		}
	}
	preferThreads(t.commands[sdk.CXX])
	return t, t.identify(ctx, linkLanguage(languages))
}

// preferThreads picks the MinGW that has std::mutex. Debian installs two, and its plain name is the other.
func preferThreads(command []string) {
	for i, word := range command {
		if strings.HasSuffix(word, "-mingw32-g++") {
			if _, err := exec.LookPath(word + "-posix"); err == nil {
				command[i] += "-posix"
			}
		}
	}
}

// findCompiler follows the variable of the other language if only that is set, so
// that CC alone is enough to cross-compile C++.
func findCompiler(l sdk.Language) ([]string, error) {
	variable, other := compilerVariables[l].command, (sdk.C|sdk.CXX)&^l
	command := commandIn(variable)
	if sibling := commandIn(compilerVariables[other].command); command == nil && sibling != nil {
		command = counterpart(sibling, other, l)
		if command == nil {
			return nil, fmt.Errorf("%s is set, and this plugin needs %s too", compilerVariables[other].command, variable)
		}
	}
	if command != nil {
		if _, err := exec.LookPath(command[0]); err != nil {
			return nil, fmt.Errorf("cannot run the compiler: %w; set %s to one that is installed", err, variable)
		}
		return command, nil
	}
	for _, pair := range driverPairs {
		if _, err := exec.LookPath(pair[l]); err == nil {
			return []string{pair[l]}, nil
		}
	}
	return nil, fmt.Errorf("found no compiler: install %s or %s, or set %s", driverPairs[0][l], driverPairs[1][l], variable)
}

// counterpart turns a command such as "ccache aarch64-linux-gnu-gcc-12" into the
// one for another language. It returns nil if no word names a known compiler.
func counterpart(command []string, from, to sdk.Language) []string {
	if isMSVC(command) {
		return command
	}
	for i, word := range slices.Backward(command) {
		dir, name := filepath.Split(word)
		for _, pair := range driverPairs {
			driver := regexp.MustCompile(`(^|-)` + regexp.QuoteMeta(pair[from]) + `($|[-.])`)
			if word[0] != '-' && driver.MatchString(name) {
				return slices.Replace(slices.Clone(command), i, i+1, dir+driver.ReplaceAllString(name, "${1}"+pair[to]+"${2}"))
			}
		}
	}
	return nil
}

var msvcWord = lazy.Regexp(`(?i)(^|[/\\=])(clang-)?cl(-\d+)?(\.exe)?$`)

func isMSVC(command []string) bool { return slices.ContainsFunc(command, msvcWord().MatchString) }

// identify asks the compiler what it is, since "cc" may be anything.
func (t *toolchain) identify(ctx context.Context, l sdk.Language) (err error) {
	command := t.commands[l]
	if isMSVC(command) {
		t.kind = sdk.MSVC
		return nil
	}
	language := map[sdk.Language]string{sdk.C: "c", sdk.CXX: "c++"}[l]
	words := slices.Concat(command, wordsIn(compilerVariables[l].flags), []string{"-dM", "-E", "-x", language, "-"})
	var complaint bytes.Buffer
	probe := exec.CommandContext(ctx, words[0], words[1:]...)
	probe.Stderr = &complaint
	t.macros, err = probe.Output()
	if err != nil {
		return fmt.Errorf("%s does not work as a compiler: %w\n%s", shellLine(probe.Args), err, bytes.TrimSpace(complaint.Bytes()))
	}
	switch {
	case t.defines("_MSC_VER"):
		t.kind = sdk.ClangMSVC
	case t.defines("_WIN32"):
		t.kind = sdk.MinGW
	case t.defines("__APPLE__"):
		t.kind = sdk.Apple
	case t.defines("__clang__"):
		t.kind = sdk.Clang
	case t.defines("__GNUC__"):
		t.kind = sdk.GCC
	default:
		return fmt.Errorf("%s is not gcc, clang or MSVC", shellLine(command))
	}
	return nil
}

func (t *toolchain) defines(macro string) bool {
	return bytes.Contains(t.macros, []byte("#define "+macro+" "))
}
