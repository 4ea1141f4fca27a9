// Package family describes each family of plugins for the commands: how to recognise,
// name, install, start and exercise one.
//
// A family is the plugins of one API. Ready Up and sco have a description each, and
// any other API gets the one that its spec implies. No command knows an API by name.
package family

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"abikit/internal/lazy"
	"abikit/internal/lists"
	"abikit/internal/spec"
	"abikit/sdk/go/cabi"
)

// Family is the description of one family.
type Family struct {
	Name     string   // of the API
	Title    string   // what people call it
	Package  string   // what CMake and pkg-config call it
	Exports  []string // the entry points that every plugin has
	Optional []string // those that it may have

	// CXX is the C++ standard that its plugins are written in, if that is not 17.
	CXX string
	// Defines are the macros that its plugins expect of their build, each as NAME=VALUE.
	Defines []string

	// StandsIn says that its plugins have no host but the stand-in.
	StandsIn bool

	// Manifest is the file that makes a folder a plugin. Without one, a plugin is a library.
	Manifest string
	// ReadSource reads the manifest in a folder of sources.
	ReadSource func(dir string) (*Source, error)
	// NamedByInfo says that a library's file must have the name that its info entry point states.
	NamedByInfo bool
	// CheckName says why a name will not do for a plugin.
	CheckName func(name string) error
	// Companions are the files that are installed beside a library.
	Companions []Companion

	Host *Host

	inspect func(f *Family, path string) *Plugin
}

// Symbols returns all that a plugin may export.
func (f *Family) Symbols() []string { return slices.Concat(f.Exports, f.Optional) }

// Inspect describes a built plugin, a library or a folder, from its files.
func (f *Family) Inspect(path string) *Plugin { return f.inspect(f, path) }

// Builtin lists the families that have a host of their own.
var Builtin = []*Family{readyUp, scoFamily}

// Fallback takes a library that shows no sign of another family.
var Fallback = readyUp

// Named returns the built-in family of that API, or nil.
func Named(name string) *Family {
	return lists.Find(Builtin, func(f *Family) bool { return f.Name == name })
}

// Of returns the family of api. It returns nil if api has no exports, as a service's has not.
func Of(api *spec.API) *Family {
	f := Family{
		Name: api.Name, Title: cmp.Or(api.Title, api.Name), Package: strings.NewReplacer(".", "_", "-", "_").Replace(api.Name),
		StandsIn: true, CheckName: checkPlainName, Companions: []Companion{settingsFile}, inspect: inspectLibrary,
		Host: &Host{Stage: stageLibrary},
	}
	if builtin := Named(api.Name); builtin != nil {
		f = *builtin
	}
	f.Exports, f.Host = nil, new(*f.Host)
	if entry := api.EntryVariable(); entry != nil {
		f.Exports = []string{entry.Name}
	}
	for _, d := range api.Decls {
		switch e, isExport := d.(*spec.Export); {
		case !isExport:
		case e.Essential():
			f.Exports = append(f.Exports, e.Name)
		default:
			f.Optional = append(f.Optional, e.Name)
		}
	}
	if f.Symbols() == nil {
		return nil
	}
	f.Host.Versions = nil
	for _, v := range slices.Backward(api.Minors()) {
		f.Host.Versions = append(f.Host.Versions, cabi.Version(v))
	}
	return &f
}

// All returns the families of the APIs in s.
func All(s *spec.Spec) (families []*Family) {
	for _, api := range s.APIs {
		if f := Of(api); f != nil {
			families = append(families, f)
		}
	}
	return families
}

// OfFolder returns the family whose manifest is in dir, or nil.
func OfFolder(dir string) *Family {
	return lists.Find(Builtin, func(f *Family) bool {
		_, err := os.Stat(filepath.Join(dir, f.Manifest))
		return f.Manifest != "" && err == nil
	})
}

// IsPluginLibrary reports whether some host would take a file of that name for a plugin.
func IsPluginLibrary(file string) bool {
	return slices.ContainsFunc(Builtin, func(f *Family) bool { return f.Manifest == "" && f.Inspect(file).Overlooked == "" })
}

// Installs reports whether a file of that name may be a manifest or a companion.
func Installs(file string) bool {
	return slices.ContainsFunc(Builtin, func(f *Family) bool {
		return file == f.Manifest || slices.ContainsFunc(f.Companions, func(c Companion) bool {
			from, _ := c.For("*")
			matched, _ := filepath.Match(from, file)
			return matched
		})
	})
}

var plainName = lazy.Regexp(`^[\w-][\w.-]{0,63}$`)

func checkPlainName(name string) error {
	if !plainName().MatchString(name) {
		return errors.New("a name is 1-64 letters, digits, dots, _ and -")
	}
	return nil
}
