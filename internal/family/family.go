// Package family describes each family of plugins for the commands: how to recognise,
// name, install, start and exercise one.
//
// A family is the plugins of one API. Ready Up and sco have a description each, and
// any other API gets the one that its spec implies. No command knows an API by name.
package family

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"abikit/internal/lists"
	"abikit/internal/spec"
)

// Family is the description of one family.
type Family struct {
	Name    string   // of the API
	Title   string   // what people call it
	Package string   // what CMake and pkg-config call it
	Exports []string // the entry points, which a plugin exports and no more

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

	// Inspect describes a built plugin, a library or a folder, from its files.
	Inspect func(path string) *Plugin
	// Host is nil if the commands have no host for the family.
	Host *Host
}

// Builtin lists the families that have a host.
var Builtin = []*Family{readyUp, scoFamily}

// Fallback takes a library that shows no sign of another family.
var Fallback = readyUp

// Names returns the APIs of the built-in families.
func Names() (names []string) {
	for _, f := range Builtin {
		names = append(names, f.Name)
	}
	return names
}

// Named returns the built-in family of that API, or nil.
func Named(name string) *Family {
	return lists.Find(Builtin, func(f *Family) bool { return f.Name == name })
}

// Of returns the family of api. It returns nil if api has no entry points, as a service's has not.
func Of(api *spec.API) *Family {
	f := Family{
		Name: api.Name, Title: api.Name, Package: strings.NewReplacer(".", "_", "-", "_").Replace(api.Name),
		CheckName: checkPlainName, Companions: []Companion{settingsFile}, Inspect: inspectLibrary,
	}
	if builtin := Named(api.Name); builtin != nil {
		f = *builtin
	}
	f.Exports = nil
	for _, d := range api.Decls {
		if e, ok := d.(*spec.Export); ok && e.Role != spec.NoEntry {
			f.Exports = append(f.Exports, e.Name)
		}
	}
	if f.Exports == nil {
		return nil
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

// OfLibrary returns the first of the families whose entry points are all among exports, or nil.
func OfLibrary(families []*Family, exports []string) *Family {
	return lists.Find(families, func(f *Family) bool {
		return !slices.ContainsFunc(f.Exports, func(name string) bool { return !slices.Contains(exports, name) })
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

var plainName = regexp.MustCompile(`^[\w-][\w.-]{0,63}$`)

func checkPlainName(name string) error {
	if !plainName.MatchString(name) {
		return errors.New("a name is 1-64 letters, digits, dots, _ and -")
	}
	return nil
}
