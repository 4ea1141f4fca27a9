package sdk

import (
	"bytes"
	_ "embed"
	"fmt"
	"strings"
	"text/template"

	"abikit/internal/family"
)

const cmakePath = "lib/cmake/abikit/abikit-config.cmake"

//go:embed abikit-config.cmake.tmpl
var cmakeTemplate string

// cmakeToolchains are the words that the package knows the toolchains by, in the
// order of their bits.
var cmakeToolchains = []string{"gcc", "clang", "apple", "mingw", "clang-msvc", "msvc"}

func cmakePackage(families []*family.Family) ([]byte, error) {
	data := struct {
		Include, Exports string
		Flags            []string
		Families         []*family.Family
	}{Include: Include, Exports: exportsFolder, Families: families}
	for _, f := range flags {
		if f.why != "" {
			data.Flags = append(data.Flags, "# "+f.why)
		}
		data.Flags = append(data.Flags, f.cmake()...)
	}
	var text bytes.Buffer
	err := template.Must(template.New(cmakePath).Funcs(template.FuncMap{"ownFunctions": ownFunctions}).Parse(cmakeTemplate)).Execute(&text, data)
	return text.Bytes(), err
}

// cmake returns the lines that give the flag to a target.
func (f flag) cmake() []string {
	var names []string
	for bit, name := range cmakeToolchains {
		if f.toolchains&(1<<bit) != 0 {
			names = append(names, name)
		}
	}
	command, text, language := "target_link_options", strings.ReplaceAll(f.text, exportsFile, "${exports}"), "LINK_LANGUAGE"
	switch f.stage {
	case Compile, Optimised:
		command, language = "target_compile_options", "COMPILE_LANGUAGE"
	case Libraries:
		command = "target_link_libraries"
	}
	if f.stage == Optimised || f.stage == ReleaseLink {
		text = "$<${release}:" + text + ">"
	}
	if f.languages == CXX {
		text = fmt.Sprintf("$<$<%s:CXX>:%s>", language, text)
	}
	return []string{
		fmt.Sprintf(`if(toolchain MATCHES "^(%s)$")`, strings.Join(names, "|")),
		fmt.Sprintf(`  %s(${target} PRIVATE "%s")`, command, text),
		"endif()",
	}
}
