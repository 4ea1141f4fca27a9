package build

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"abikit/internal/family"
	"abikit/internal/lazy"
	"abikit/internal/lists"
	"abikit/internal/sdk"
	"abikit/internal/spec"
)

// project is what a source folder says about itself.
type project struct {
	dir      string
	name     string
	family   *family.Family
	manifest *family.Source // nil for a bare library
	spec     *spec.Spec
	api      *spec.API
	sources
}

// IsSource reports whether path is the folder of one plugin that must be compiled
// before it can run. A folder that holds a built library is not, whatever lies
// beside it: that library is what its owner ships.
func IsSource(path string) bool {
	code, built := findSourcesAndPlugins(path)
	return code != nil && built == nil
}

// Outdated returns the library in the folder at path, if it is the only plugin there
// and a source beside it is newer. Otherwise it returns "".
func Outdated(path string) string {
	code, built := findSourcesAndPlugins(path)
	if len(built) != 1 || built[0].IsDir() {
		return ""
	}
	if slices.ContainsFunc(code, func(source fs.FileInfo) bool { return source.ModTime().After(built[0].ModTime()) }) {
		return filepath.Join(path, built[0].Name())
	}
	return ""
}

// findSourcesAndPlugins lists the sources at the top of a folder and in its src, and the plugins
// in it that are ready to run. It leaves errors to whatever opens the folder next.
func findSourcesAndPlugins(dir string) (code, built []fs.FileInfo) {
	isPlugin := func(name string) bool {
		return family.IsPluginLibrary(name) || family.OfFolder(filepath.Join(dir, name)) != nil
	}
	if f := family.OfFolder(dir); f != nil {
		switch manifest, err := f.ReadSource(dir); {
		case err != nil:
		case manifest.Library == "":
			return nil, nil
		default:
			isPlugin = func(name string) bool { return name == manifest.Library }
		}
	}
	top, _ := os.ReadDir(dir)
	below, _ := os.ReadDir(filepath.Join(dir, "src"))
	for i, entry := range append(top, below...) {
		name := entry.Name()
		switch info, err := entry.Info(); {
		case err != nil:
		case languageOf(name) != 0, i < len(top) && filepath.Ext(name) == ".go", i >= len(top) && filepath.Ext(name) == ".rs":
			code = append(code, info)
		case i < len(top) && isPlugin(name):
			built = append(built, info)
		}
	}
	return code, built
}

func inspect(dir, name string) (p *project, err error) {
	info, err := os.Stat(dir)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return nil, fmt.Errorf("%s is a file: name the folder that holds the plugin's sources", dir)
	}
	p = &project{dir: dir, family: family.OfFolder(dir)}
	if p.family != nil {
		if err := p.readManifest(name); err != nil || !p.isNative() {
			return p, err
		}
	}
	// The APIs of a spec that the folder is under come before those built in.
	p.spec, err = sdk.Find(family.SpecFolder(dir), "")
	if err != nil {
		return nil, err
	}
	known := slices.Concat(family.All(p.spec), family.Builtin)
	p.sources, err = findSources(dir, known)
	if err != nil {
		return nil, err
	}
	if err := p.findAPI(known); err != nil {
		return nil, err
	}
	if p.manifest == nil {
		err = p.findName(name)
	}
	return p, err
}

func (p *project) isNative() bool { return p.manifest == nil || p.manifest.Library != "" }

func (p *project) readManifest(givenName string) (err error) {
	p.manifest, err = p.family.ReadSource(p.dir)
	if errors.As(err, new(family.SourceError)) {
		return fmt.Errorf("%w: %v", ErrFailed, err)
	} else if err != nil {
		return err
	}
	p.name = p.manifest.Name
	if givenName != "" && givenName != p.name {
		return fmt.Errorf("%s is named by the id in its %s, which is %s", p.dir, p.family.Manifest, p.name)
	}
	return nil
}

func (p *project) findAPI(known []*family.Family) (err error) {
	if p.family == nil {
		// Two majors may share entry points, and the wrong one's export list would hide the rest.
		mentioned := func(f *family.Family) int { return len(lists.Filter(f.Symbols(), p.code.mentions)) }
		slices.SortStableFunc(known, func(a, b *family.Family) int { return mentioned(b) - mentioned(a) })
		p.family = cmp.Or(lists.Find(known, p.mentionsEntryOf), family.Fallback)
		if p.family.Manifest != "" {
			return fmt.Errorf("%s holds a %s plugin, which needs a %s beside its sources", p.dir, p.family.Title, p.family.Manifest)
		}
	}
	if p.spec.API(p.family.Name) == nil {
		p.spec, err = sdk.Find(family.SpecFolder(p.dir), p.family.Name)
		if err != nil {
			return err
		}
	}
	p.api = p.spec.API(p.family.Name)
	p.family = cmp.Or(family.Of(p.api), p.family)
	return nil
}

func (p *project) mentionsEntryOf(f *family.Family) bool {
	if api := p.spec.API(f.Name); p.isGo && api != nil && p.code.imports(api.Go.Plugin+"/export") {
		return true
	}
	if p.crate != nil {
		return p.crate.mentions(f.Name, f.Symbols())
	}
	return slices.ContainsFunc(f.Symbols(), p.code.mentions)
}

// cmakeName finds the name that a project gives its plugin for CMake.
var cmakeName = lazy.Regexp(`(?m)^\s*\w+_add_plugin\s*\(\s*([\w-]+)\s`)

// findName names a bare library. A folder is often named otherwise than its plugin.
func (p *project) findName(given string) error {
	dir, err := filepath.Abs(p.dir)
	if err != nil {
		return err
	}
	var own string
	if p.crate != nil && p.family.NamedByInfo {
		own = captured(infoName(), p.crate.text)
	} else if entry := p.api.Entry(spec.InfoEntry); p.family.NamedByInfo && entry != nil {
		own = p.code.ownName(entry.Func.Result.Type.Pointee().Struct())
	}
	p.name = cmp.Or(given, own, captured(cmakeName(), p.cmake), filepath.Base(dir))
	if err := p.family.CheckName(p.name); err != nil {
		return fmt.Errorf("%s: cannot name the plugin %q: %v; ru build --name gives it another", p.dir, p.name, err)
	}
	return nil
}

// captured returns the text of the group in the first match, or "".
func captured(pattern *regexp.Regexp, text []byte) string {
	if match := pattern.FindSubmatch(text); match != nil {
		return string(match[1])
	}
	return ""
}
