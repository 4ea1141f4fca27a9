package build

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"abikit/core/ru"
	"abikit/core/sco/manifest"
	"abikit/core/sco/settings"
	"abikit/internal/sdk"
	"abikit/spec"
)

// libraryAPI is the API of a plugin that has no manifest and names no other.
const libraryAPI = "ru"

// project is what a source folder says about itself.
type project struct {
	dir      string
	name     string
	manifest *manifest.Manifest // nil for a bare library
	spec     *spec.Spec
	api      *spec.API
	sources
}

// IsSource reports whether path is the folder of one plugin that must be compiled
// before it can run. A folder that holds a built library is not, whatever lies
// beside it: that library is what its owner ships.
func IsSource(path string) bool {
	code, built := glance(path)
	return code != nil && built == nil
}

// Outdated returns the library in the folder at path, if it is the only plugin there
// and a source beside it is newer. Otherwise it returns "".
func Outdated(path string) string {
	code, built := glance(path)
	if len(built) != 1 || built[0].IsDir() {
		return ""
	}
	if slices.ContainsFunc(code, func(source fs.FileInfo) bool { return source.ModTime().After(built[0].ModTime()) }) {
		return filepath.Join(path, built[0].Name())
	}
	return ""
}

// glance lists the sources at the top of a folder and in its src, and the plugins
// in it that are ready to run. It leaves errors to whatever opens the folder next.
func glance(dir string) (code, built []fs.FileInfo) {
	m, _ := manifest.Read(dir)
	if m != nil && m.Kind != manifest.Native {
		return nil, nil
	}
	top, _ := os.ReadDir(dir)
	below, _ := os.ReadDir(filepath.Join(dir, "src"))
	for i, entry := range append(top, below...) {
		name := entry.Name()
		_, isPlugin := ru.PluginName(name)
		if isPlugin = isPlugin || exists(filepath.Join(dir, name, manifest.FileName)); m != nil {
			isPlugin = name == m.Entry
		}
		switch info, err := entry.Info(); {
		case err != nil:
		case languageOf(name) != 0, i < len(top) && filepath.Ext(name) == ".go":
			code = append(code, info)
		case i < len(top) && isPlugin:
			built = append(built, info)
		}
	}
	return code, built
}

func inspect(dir, name string) (p *project, err error) {
	if info, err := os.Stat(dir); err != nil {
		return nil, err
	} else if !info.IsDir() {
		return nil, fmt.Errorf("%s is a file: name the folder that holds the plugin's sources", dir)
	}
	p = &project{dir: dir}
	if p.manifest, err = readManifest(dir); err != nil {
		return nil, err
	}
	if p.manifest != nil {
		if p.name = p.manifest.ID; name != "" && name != p.name {
			return nil, fmt.Errorf("%s is named by the id in its %s, which is %s", dir, manifest.FileName, p.name)
		}
		if p.manifest.Kind != manifest.Native {
			return p, nil
		}
	}
	if p.sources, err = findSources(dir); err != nil {
		return nil, err
	}
	if err := p.findAPI(); err != nil {
		return nil, err
	}
	if p.manifest == nil {
		err = p.findName(name)
	}
	return p, err
}

// readManifest returns nil if dir has none.
func readManifest(dir string) (*manifest.Manifest, error) {
	m, err := manifest.Read(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err == nil {
		_, err = settings.Parse(m.Settings)
	}
	if broken, ok := errors.AsType[*manifest.Error](err); ok {
		err = fmt.Errorf("%w: %s: %v", ErrFailed, filepath.Join(dir, manifest.FileName), broken)
	}
	return m, err
}

// findAPI prefers the APIs of a spec that the folder is under to those built in.
func (p *project) findAPI() (err error) {
	if p.spec, err = sdk.Find(p.dir, ""); err != nil {
		return err
	}
	name := sdk.ManifestAPI
	if p.manifest == nil {
		name = libraryAPI
		for _, api := range p.spec.APIs {
			if p.mentionsEntryOf(api) {
				name = api.Name
				break
			}
		}
		if name == sdk.ManifestAPI {
			return fmt.Errorf("%s holds a %s plugin, which needs a %s beside its sources", p.dir, name, manifest.FileName)
		}
	}
	if p.spec.API(name) == nil {
		if p.spec, err = sdk.Find(p.dir, name); err != nil {
			return err
		}
	}
	p.api = p.spec.API(name)
	return nil
}

func (p *project) mentionsEntryOf(api *spec.API) bool {
	load := api.Entry(spec.LoadEntry)
	return load != nil && (bytes.Contains(p.code, []byte(load.Name)) || p.isGo && bytes.Contains(p.code, []byte("/"+api.Go.Plugin+"/export")))
}

// ownName finds what a plugin calls itself, where that is a plain string: in the
// initialiser of its info struct, in an assignment to that, or in its Go value.
var ownName = regexp.MustCompile(`_plugin_info\s+(?:const\s+)?\w+\s*=?\s*\{[^,{}]*,[^,{}]*,\s*(?:\.name\s*=\s*)?"([^"]*)"\s*[,}]` +
	`|\b\w*[iI]nfo\.name\s*=\s*"([^"]*)"\s*;` +
	`|plugin\.Plugin\{\s*Name:\s*"([^"]*)"\s*[,}]`)

// cmakeName finds the name that a project gives its plugin for CMake.
var cmakeName = regexp.MustCompile(`(?m)^\s*\w+_add_plugin\s*\(\s*([\w-]+)\s`)

// findName names a bare library. A host refuses one whose file is not named as it
// calls itself, and a folder is often named otherwise.
func (p *project) findName(given string) error {
	dir, err := filepath.Abs(p.dir)
	if err != nil {
		return err
	}
	p.name = cmp.Or(given, captured(ownName, p.code), captured(cmakeName, p.cmake), filepath.Base(dir))
	if err := ru.CheckPluginName(p.name); err != nil {
		return fmt.Errorf("%s: cannot name the plugin %q: %v; ru build --name gives it another", p.dir, p.name, err)
	}
	return nil
}

// captured returns the text of the groups in the first match, or "".
func captured(pattern *regexp.Regexp, text []byte) string {
	match := pattern.FindSubmatch(text)
	if match == nil {
		return ""
	}
	return string(bytes.Join(match[1:], nil))
}
