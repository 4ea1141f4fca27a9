package sdk

import (
	"fmt"
	"slices"
	"strings"

	"abikit/core"
	"abikit/internal/family"
)

// Toolchain is a family of compilers together with what they build for. Values
// combine into sets.
type Toolchain uint

// The toolchains.
const (
	GCC       Toolchain = 1 << iota // for Linux
	Clang                           // for Linux
	Apple                           // either, for macOS
	MinGW                           // either, for Windows
	ClangMSVC                       // clang with Microsoft's runtime and linker
	MSVC                            // cl and clang-cl

	ELF     = GCC | Clang
	Windows = MinGW | ClangMSVC | MSVC
)

// Language is C or C++. Values combine into sets.
type Language uint

// The languages.
const (
	C Language = 1 << iota
	CXX
)

// Stage is the place of a flag in a build.
type Stage int

// The stages.
const (
	Compile     Stage = iota
	Optimised         // the same, where the compiler optimises
	Link              // before the objects
	ReleaseLink       // the same, for a plugin that will run on other machines
	Libraries         // after the objects
)

// exportsFile stands in a flag for the path of the export list.
const exportsFile = "{exports}"

type flag struct {
	text       string
	stage      Stage
	toolchains Toolchain
	languages  Language
	why        string
}

// flags is the one definition behind CMake, pkg-config and ru build.
var flags = []flag{
	{"-fPIC", Compile, ELF | Apple, C | CXX, "A plugin is a shared library."},
	{"-pthread", Compile, ELF, C | CXX, ""},
	{"-fvisibility=hidden", Compile, ELF | Apple, C | CXX, "A symbol bound from outside would keep the library in memory."},
	{"-fvisibility-inlines-hidden", Compile, ELF | Apple, CXX, ""},
	{"-fno-gnu-unique", Compile, GCC, CXX, "One unique symbol, such as a static in a template, makes glibc keep it for good."},
	{"-fno-optimize-sibling-calls", Compile, ^MSVC, C | CXX, "A tail call leaves no frame to blame for a crash."},
	{"-fstack-clash-protection", Compile, ELF, C | CXX, "A large frame or an overrun buffer is caught where it happens."},
	{"-fstack-protector-strong", Compile, ELF, C | CXX, ""},
	{"-U_FORTIFY_SOURCE", Optimised, ELF, C | CXX, ""},
	{"-D_FORTIFY_SOURCE=2", Optimised, ELF, C | CXX, ""},
	{"-Wno-unused-command-line-argument", Compile, Clang, C | CXX, "Before version 18, clang cannot probe the stack on arm64, and says so."},
	{"/utf-8", Compile, MSVC, C | CXX, "The hosts take UTF-8 text."},
	{"/EHsc", Compile, MSVC, CXX, "An exception runs destructors."},

	{"-Wl,--version-script=" + exportsFile, Link, ELF, C | CXX, "Only the entry points are exported."},
	{"-Wl,--exclude-libs,ALL", Link, ELF, C | CXX, ""},
	{exportsFile, Link, MinGW, C | CXX, ""},
	{"-Wl,/DEF:" + exportsFile, Link, ClangMSVC, C | CXX, ""},
	{"/DEF:" + exportsFile, Link, MSVC, C | CXX, ""},
	{"-Wl,--no-undefined", Link, ELF, C | CXX, "Reaching for a symbol of the host fails now, and not on the server."},
	{"-static", Link, MinGW, C | CXX, "A host does not look in PATH for the compiler's own DLLs."},

	{"-static-libgcc", ReleaseLink, ELF, C | CXX, "A released plugin needs only glibc."},
	{"-static-libstdc++", ReleaseLink, ELF, CXX, ""},
	{"-Wl,-fini=_ZN9__gnu_cxx9__freeresEv", ReleaseLink, ELF, CXX, "Only __gnu_cxx::__freeres gives back the memory that libstdc++ sets aside at each load."},

	{"-pthread", Libraries, ELF, C | CXX, "These parts of glibc may be libraries of their own."},
	{"-ldl", Libraries, ELF, C | CXX, ""},
	{"-lm", Libraries, ELF, C | CXX, ""},
}

// Flags returns the flags of one stage that suit every toolchain in t and every
// language in l, for a plugin of that family and the SDK in dir.
func Flags(stage Stage, t Toolchain, l Language, dir string, plugins *family.Family) (words []string) {
	for _, f := range flags {
		if f.stage == stage && f.toolchains&t == t && f.languages&l == l {
			words = append(words, strings.ReplaceAll(f.text, exportsFile, dir+"/"+exportsPath(plugins, t)))
		}
	}
	return words
}

const exportsFolder = "lib/abikit"

func exportsPath(f *family.Family, t Toolchain) string {
	if t&Windows != 0 {
		return exportsFolder + "/" + f.Package + ".def"
	}
	return exportsFolder + "/" + f.Package + ".map"
}

// versionScript gives the optional exports as patterns, since a linker may insist on each plain name.
func versionScript(f *family.Family) []byte {
	names := slices.Clone(f.Exports)
	for _, name := range append(slices.Clip(f.Optional), core.CaughtExport) {
		names = append(names, "["+name[:1]+"]"+name[1:])
	}
	return fmt.Appendf(nil, "{\n  global:\n    %s;\n  local: *;\n};\n", strings.Join(names, ";\n    "))
}

func moduleDefinition(f *family.Family) []byte {
	return fmt.Appendf(nil, "EXPORTS\n  %s\n", strings.Join(f.Exports, "\n  "))
}
