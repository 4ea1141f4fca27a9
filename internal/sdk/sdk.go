// Package sdk makes what a C or C++ plugin author takes away: headers, export
// lists, a CMake package and pkg-config files. It also holds the one list of the
// compiler flags that keep a plugin unloadable.
//
// No file names the folder that it is in, so an SDK can be moved or committed.
package sdk

import (
	"fmt"
	"maps"
	"path"
	"strings"

	"abikit/internal/family"
	"abikit/internal/gen"
	"abikit/internal/owned"
	"abikit/internal/spec"
)

// Include is the SDK's folder of headers.
const Include = "include"

// Native are the languages of an SDK unless others are asked for.
var Native = spec.Only(spec.C, spec.CPP)

// Files returns the SDK for the APIs of s: in C with or without C++, or else in one
// other language but Go. A crate or a project starts at the top of the files.
func Files(s *spec.Spec, languages spec.Languages) (owned.Files, error) {
	relocated := *s
	relocated.Output = spec.Output{Languages: languages, Include: Include, Rust: ".", CSharp: ".", JSON: "."}
	out, err := gen.Files(&relocated)
	if err != nil {
		return nil, err
	}
	files := owned.Files(out.Files)
	if !languages.Has(spec.C) {
		return files, nil
	}
	for _, api := range s.APIs {
		if api.Described != nil {
			for name, text := range api.Described.Files {
				files[path.Join(Include, name)] = text
			}
		}
	}
	families := family.All(s)
	for _, f := range families {
		files[exportsPath(f, ELF)] = versionScript(f)
		files[exportsPath(f, Windows)] = moduleDefinition(f)
		addPkgConfig(files, f, s.API(f.Name).Version)
		own, err := Parts(f, "")
		if err != nil {
			return nil, err
		}
		maps.Copy(files, own)
	}
	files[cmakePath], err = cmakePackage(families)
	return files, err
}

// Write brings the SDK in dir up to date. It writes nothing if that would replace
// a file that is the user's.
func Write(dir string, files owned.Files) error {
	plan, err := files.Plan(dir, owned.ByDigest(dir))
	if err != nil {
		return err
	}
	if paths := plan.Paths(owned.Foreign); paths != nil {
		return fmt.Errorf("nothing was written, since these files were edited or did not come from ru sdk:\n  %s\nmove them away, or choose another folder",
			strings.Join(paths, "\n  "))
	}
	_, err = files.Sync(dir)
	return err
}
