package sdk

import (
	"fmt"
	"strings"

	"abikit/internal/family"
	"abikit/internal/owned"
	"abikit/internal/spec"
)

// A pkg-config file cannot ask which compiler reads it, so there is one for each
// set of flags. The plain one holds those that are safe for all on Linux.
var pkgConfigVariants = []struct {
	suffix, audience string
	toolchains       Toolchain
	languages        Language
}{
	{"", "gcc or clang", ELF, C | CXX},
	{"-g++", "g++", GCC, CXX},
	{"-clang++", "clang++", Clang, CXX},
	{"-mingw", "MinGW", MinGW, C | CXX},
}

const pkgConfigFormat = `# Written by ru sdk, which will not replace it once it is edited.
prefix=${pcfiledir}/../..
includedir=${prefix}/%s

Name: %s
Description: Flags for a plugin of the %s API, built with %s
Version: %s
Cflags: -I${includedir} %s
Libs: -shared -L${prefix}/%s %s
`

// byName has the linker search for an export list. pkg-config escapes a space in the
// folder after -L, and not in a path anywhere else.
var byName = strings.NewReplacer("=${prefix}/"+exportsFolder+"/", "=", "${prefix}/"+exportsFolder+"/", "-l:")

func addPkgConfig(files owned.Files, f *family.Family, version spec.Version) {
	for _, v := range pkgConfigVariants {
		words := func(stage Stage) string {
			return byName.Replace(strings.Join(Flags(stage, v.toolchains, v.languages, "${prefix}", f), " "))
		}
		name := f.Package + v.suffix
		files["lib/pkgconfig/"+name+".pc"] = fmt.Appendf(nil, pkgConfigFormat, Include, name, f.Name, v.audience, version,
			words(Compile), exportsFolder, strings.TrimSpace(words(Link)+" "+words(Libraries)))
	}
}
