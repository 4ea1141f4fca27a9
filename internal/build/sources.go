package build

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"abikit/internal/family"
	"abikit/internal/lazy"
	"abikit/internal/modcopy"
	"abikit/internal/sdk"
)

// maxSources stops a build that was pointed at a home folder or a whole repository.
const maxSources = 2000

var errNoSources = errors.New("holds no C, C++, Go or Rust source of a plugin; ru new starts one")

// sources are the files of a native plugin.
type sources struct {
	isGo      bool
	crate     *crate       // nil unless it is in Rust
	units     []string     // the C and C++ files to compile
	languages sdk.Language // of the units
	headers   []string
	code      code   // of all units or Go files
	cmake     []byte // the text of CMakeLists.txt, if there is one
}

func languageOf(path string) sdk.Language {
	switch filepath.Ext(path) {
	case ".c":
		return sdk.C
	case ".cpp", ".cc", ".cxx":
		return sdk.CXX
	}
	return 0
}

func isHeader(path string) bool {
	return slices.Contains([]string{".h", ".hpp", ".hh", ".hxx", ".inc", ".inl", ".ipp", ".tpp", ".def"}, filepath.Ext(path))
}

// Reads reports whether a change to the file at path may change a build.
func Reads(path string) bool {
	name := filepath.Base(path)
	return !strings.HasPrefix(name, ".") && (languageOf(name) != 0 || isHeader(name) || filepath.Ext(name) == ".go" || filepath.Ext(name) == ".rs" ||
		family.Installs(name) || slices.Contains([]string{flagsFile, cmakeFile, cargoFile, "go.mod", "go.sum"}, name))
}

// Skips reports whether a folder below a plugin's own holds none of its sources.
func Skips(dir string) bool {
	name := filepath.Base(dir)
	return strings.HasPrefix(name, ".") ||
		slices.Contains([]string{"build", "test", "tests", "testdata", "example", "examples", "node_modules"}, name) ||
		strings.HasSuffix(filepath.ToSlash(dir), modcopy.Dir) ||
		exists(filepath.Join(dir, "CMakeCache.txt")) || exists(filepath.Join(dir, "CACHEDIR.TAG")) || family.OfFolder(dir) != nil
}

const cmakeFile = "CMakeLists.txt"

var testName = lazy.Regexp(`^tests?[_.]|_tests?\.`)

// findSources takes every C and C++ file below dir that belongs in a library, or
// the Go package or the crate in it.
func findSources(dir string, known []*family.Family) (s sources, err error) {
	if s.crate, err = readCrate(dir); s.crate != nil {
		s.languages = sdk.C // the linker's
		return s, err
	}
	var goFiles []string
	// The separator makes the walk follow dir if it is a symbolic link.
	root := dir + string(filepath.Separator)
	err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir():
			if path != root && Skips(path) {
				return filepath.SkipDir
			}
		case strings.HasPrefix(entry.Name(), "."):
		case isHeader(path):
			s.headers = append(s.headers, path)
		case languageOf(path) != 0:
			s.units = append(s.units, path)
			if len(s.units) > maxSources {
				return fmt.Errorf("%s holds over %d sources: name the folder of one plugin", dir, maxSources)
			}
		case filepath.Ext(path) == ".go" && filepath.Dir(path) == filepath.Clean(dir):
			goFiles = append(goFiles, path)
		}
		return nil
	})
	if err != nil {
		return s, err
	}
	s.cmake, _ = os.ReadFile(filepath.Join(dir, cmakeFile)) // only hints come from it
	s.isGo = goFiles != nil
	if s.isGo {
		s.units, s.languages = nil, sdk.C // cgo's
		return s, s.readGo(goFiles)
	}
	err = s.readUnits(known)
	if err == nil && s.units == nil {
		err = fmt.Errorf("%s %w", dir, errNoSources)
	}
	return s, err
}

func (s *sources) readGo(paths []string) error {
	for _, path := range paths {
		code, err := readCode(path)
		if err != nil {
			return err
		}
		if !strings.HasSuffix(path, "_test.go") {
			s.code = append(s.code, code...)
		}
	}
	return nil
}

// readUnits drops tests, programs, and files that another unit includes.
func (s *sources) readUnits(known []*family.Family) error {
	var kept []string
	homes := map[string]string{} // the file of each entry point
	included := map[string]bool{}
	for _, path := range s.units {
		code, err := readCode(path)
		if err != nil {
			return err
		}
		// A plugin may itself be named like a test, or carry a main for one.
		entries := code.entryPoints(known)
		if entries == nil && (testName().MatchString(filepath.Base(path)) || code.isProgram()) {
			continue
		}
		for _, entry := range entries {
			if home := homes[entry]; home != "" && filepath.Dir(home) != filepath.Dir(path) {
				return fmt.Errorf("%s and %s are two plugins: name the folder of one", home, path)
			}
			homes[entry] = path
		}
		for _, name := range code.includedUnits() {
			included[filepath.Join(filepath.Dir(path), name)] = true
		}
		kept, s.code = append(kept, path), append(s.code, code...)
	}
	s.units = slices.DeleteFunc(kept, func(path string) bool { return included[path] })
	for _, path := range s.units {
		s.languages |= languageOf(path)
	}
	return nil
}
