package check

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"abikit/core/native"
	"abikit/internal/family"
	"abikit/internal/lazy"
	"abikit/internal/textwrap"
)

// releaseGlibc is all that Ready Up's own releases need.
const releaseGlibc = "2.31"

var hostedPlatforms = []string{"linux/amd64", "linux/arm64", "windows/amd64"}

func isHosted(platform string) bool { return slices.Contains(hostedPlatforms, platform) }

// mayExport allows the entry points of other families too, since one library may serve several.
func (c *checker) mayExport(name string) bool {
	return family.IsIncidental(name) || slices.ContainsFunc(c.project.Families, func(f *family.Family) bool { return slices.Contains(f.Symbols(), name) })
}

// examineLibrary makes the checks that need only the library's file.
func (c *checker) examineLibrary(path string, file *native.File) {
	c.library = file
	c.Plugin.Kind, c.Plugin.Platform, c.Plugin.Links = "native", file.Platform, file.Needs
	switch {
	case !isHosted(file.Platform):
		c.add(badLibrary, "it is built for %s, and hosts run on %s", file.Platform, strings.Join(hostedPlatforms, ", "))
		return
	case file.Opaque:
		c.add(unreadableSymbols, "it has no section headers, so its exports and imports were not checked")
		return
	}
	c.examineExports(file)
	c.examinePinning(file)
	if strings.HasPrefix(file.Platform, "windows/") {
		c.examineDLLImports(path, file)
	} else {
		c.examineELFImports(path, file)
		c.examineRuntimes(file)
	}
}

func (c *checker) examineExports(file *native.File) {
	extra := slices.DeleteFunc(slices.Clone(file.Exports), c.mayExport)
	for _, name := range c.family.Exports {
		if slices.Contains(file.Exports, name) {
			continue
		}
		if i := slices.IndexFunc(extra, func(export string) bool { return family.IsMangled(export, name) }); i >= 0 {
			c.add(missingExport, "it exports %s only under the C++ name %s", name, extra[i])
			extra = slices.Delete(extra, i, i+1)
		} else {
			c.add(missingExport, "it does not export %s", name)
		}
	}
	if len(extra) > 0 && !c.has(missingExport) { // Any other library has exports of its own.
		rule := extraExport
		if file.Go || c.family.StandsIn { // They are cgo's, or no spec forbids them.
			rule.Severity = Warning
		}
		c.add(rule, "it exports %s besides the entry points: %s", textwrap.Count(len(extra), "symbol"), firstFew(extra))
	}
}

func (c *checker) examinePinning(file *native.File) {
	switch {
	case file.Go:
		c.Plugin.Kind = "go"
		c.add(goRuntime, "it carries a Go runtime, whose memory and threads stay after each unload, so threads left running were not looked for")
	case file.Pinned != "":
		c.add(pinned, "it will stay in memory after an unload: %s", file.Pinned)
	case file.HasThreadDestructors():
		c.add(mayPin, "it has thread_local objects with destructors, and stays in memory while a thread that used one lives")
	}
}

// compilerDLL matches the run-time libraries that come with a compiler and not with Windows.
var compilerDLL = lazy.Regexp(`(?i)^(lib(stdc\+\+|gcc_s|winpthread|mcfgthread|c\+\+|unwind).*|ucrtbased|(vcruntime|msvcp)\d+(_\d)?d)\.dll$`)

func (c *checker) examineDLLImports(path string, file *native.File) {
	for _, need := range file.Needs {
		switch {
		case strings.EqualFold(filepath.Ext(need), ".exe"):
			c.add(hostImport, "it imports from the program %s", need)
		case compilerDLL().MatchString(need) && family.FilesIn(filepath.Dir(path), func(name string) bool { return strings.EqualFold(name, need) }) == nil:
			c.add(missingDependency, "it needs %s, which is neither part of Windows nor in its folder", need)
		}
	}
}

// runtimeLibrary matches the C and C++ runtimes. They give each symbol a version,
// so an import without one was not linked against them.
var runtimeLibrary = lazy.Regexp(`^(ld-linux.*|lib(c|m|dl|rt|pthread|resolv|util|gcc_s|stdc\+\+))\.so\.\d+$`)

// examineELFImports reports the imports that no library it links provides. If one
// of those cannot be found here, it leaves the question to the loader.
func (c *checker) examineELFImports(path string, file *native.File) {
	var unresolved []string
	for _, i := range file.Imports {
		if !i.Weak && i.Version == "" {
			unresolved = append(unresolved, i.Name)
		}
	}
	needs, dirs := slices.Clone(file.Needs), slices.Concat(searchPath(path, file), systemDirs(file.Platform))
	for i := 0; i < len(needs) && len(unresolved) > 0; i++ {
		found, dependency := findLibrary(needs[i], dirs, file.Platform)
		if dependency == nil && runtimeLibrary().MatchString(needs[i]) {
			continue
		}
		if dependency == nil || dependency.Opaque {
			return
		}
		unresolved = slices.DeleteFunc(unresolved, func(name string) bool {
			_, provided := slices.BinarySearch(dependency.Exports, name)
			return provided
		})
		dirs = append(dirs, searchPath(found, dependency)...)
		for _, need := range dependency.Needs {
			if !slices.Contains(needs, need) {
				needs = append(needs, need)
			}
		}
	}
	if len(unresolved) > 0 {
		c.add(hostImport, "it expects the host process to supply %s", firstFew(unresolved))
	}
}

func findLibrary(name string, dirs []string, platform string) (path string, file *native.File) {
	for _, dir := range dirs {
		path = filepath.Join(dir, name)
		if file, err := native.ReadFile(path); err == nil && file.Platform == platform {
			return path, file
		}
	}
	return "", nil
}

func systemDirs(platform string) []string {
	triple := map[string]string{"linux/amd64": "x86_64-linux-gnu", "linux/arm64": "aarch64-linux-gnu"}[platform]
	return append(filepath.SplitList(os.Getenv("LD_LIBRARY_PATH")), "/usr/lib/"+triple, "/lib/"+triple, "/usr/lib64", "/usr/lib", "/usr/local/lib")
}

// searchPath returns the folders that the library at path names for its dependencies.
func searchPath(path string, file *native.File) (dirs []string) {
	origin := strings.NewReplacer("$ORIGIN", filepath.Dir(path), "${ORIGIN}", filepath.Dir(path))
	for _, dir := range file.RunPath {
		dirs = append(dirs, origin.Replace(dir))
	}
	return dirs
}

// ownSearchPath is the part of [searchPath] that a copy of the library would lose.
func ownSearchPath(path string, file *native.File) []string {
	return slices.DeleteFunc(searchPath(path, file), func(dir string) bool { return slices.Contains(file.RunPath, dir) })
}

func (c *checker) examineRuntimes(file *native.File) {
	glibc, symbols := newestImports(file, "GLIBC_")
	c.Plugin.Glibc = glibc
	if compareDotted(glibc, releaseGlibc) > 0 {
		c.add(newGlibc, "it needs glibc %s or newer, for %s", glibc, firstFew(symbols))
	}
	if version, _ := newestImports(file, "GLIBCXX_"); version != "" {
		c.add(sharedRuntime, "it needs the server's libstdc++, with GLIBCXX_%s or newer", version)
	}
}

// newestImports returns the highest symbol version with that prefix, and the imports that have it.
func newestImports(file *native.File, prefix string) (newest string, symbols []string) {
	for _, i := range file.Imports {
		version, ok := strings.CutPrefix(i.Version, prefix)
		switch order := compareDotted(version, newest); {
		case !ok || strings.Trim(version, "0123456789.") != "": // such as GLIBC_PRIVATE
		case order > 0:
			newest, symbols = version, []string{i.Name}
		case order == 0:
			symbols = append(symbols, i.Name)
		}
	}
	slices.Sort(symbols)
	return newest, symbols
}

// compareDotted orders versions such as 2.2.5 and 2.34.
func compareDotted(a, b string) int {
	return slices.CompareFunc(strings.Split(a, "."), strings.Split(b, "."), func(a, b string) int {
		m, _ := strconv.Atoi(a)
		n, _ := strconv.Atoi(b)
		return m - n
	})
}
