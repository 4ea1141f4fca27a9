package family

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"abikit/core"
	"abikit/core/native"
	"abikit/internal/lists"
	"abikit/internal/spec"
	"abikit/internal/spec/specfile"
	"abikit/internal/versions"
)

// Project is the families that a command knows: those of the user's spec, and then the
// built-in ones that it does not describe.
type Project struct {
	File     string // the spec's absolute path; "" outside any project
	Families []*Family

	spec *spec.Spec
}

// Find opens the project of the first path that is in one, or else that of the working folder.
func Find(paths ...string) (*Project, error) {
	file, err := specfile.Find(SpecFolder(paths...))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return Open(file)
}

// SpecFolder returns the folder from which [Find] finds the spec.
func SpecFolder(paths ...string) string {
	for _, path := range paths {
		if IsFile(path) {
			path = filepath.Dir(path)
		}
		if _, err := specfile.Find(path); !errors.Is(err, fs.ErrNotExist) {
			return path
		}
	}
	return "."
}

// Open opens the project whose spec is file. Given "", it has only the built-in families.
func Open(file string) (*Project, error) {
	p := new(Project)
	if file != "" {
		opened, err := versions.Open(file)
		if err != nil {
			return nil, err
		}
		if p.File, err = filepath.Abs(file); err != nil {
			return nil, err
		}
		p.spec, p.Families = opened.Spec, All(opened.Spec)
	}
	p.Families = append(p.Families, lists.Filter(Builtin, func(f *Family) bool { return p.Named(f.Name) == nil })...)
	return p, nil
}

// Named returns the family of that API, or nil.
func (p *Project) Named(name string) *Family {
	return lists.Find(p.Families, func(f *Family) bool { return f.Name == name })
}

// Names returns the APIs of the families.
func (p *Project) Names() (names []string) {
	for _, f := range p.Families {
		names = append(names, f.Name)
	}
	return names
}

// OfFolder returns the family whose manifest is in dir, or nil.
func (p *Project) OfFolder(dir string) *Family {
	if f := OfFolder(dir); f != nil {
		return p.Named(f.Name)
	}
	return nil
}

// OfLibrary returns the family of the library at path, by its exports. One that is
// damaged or exports nothing gets the likeliest, which can then say what is wrong with it.
func (p *Project) OfLibrary(path string) (*Family, error) {
	likeliest := cmp.Or(lists.Find(p.Families, func(f *Family) bool { return f.StandsIn }), p.Named(Fallback.Name))
	file, err := native.ReadFile(path)
	switch {
	case err != nil && IsLibraryName(path):
		return likeliest, nil
	case err != nil:
		return nil, err
	}
	exports := lists.Filter(file.Exports, func(name string) bool { return !IsIncidental(name) })
	if f := p.ofExports(exports); f != nil || exports == nil {
		return cmp.Or(f, likeliest), nil
	}
	return nil, fmt.Errorf("it has no entry point of %s: for a plugin of another ABI, run this in the folder of the abi.yaml that describes it", strings.Join(p.Names(), " or "))
}

// ofExports prefers a family that the library is complete for, and of two majors the later.
func (p *Project) ofExports(exports []string) (best *Family) {
	most := 0
	for _, f := range p.Families {
		score := len(lists.Filter(f.Symbols(), func(name string) bool {
			return slices.ContainsFunc(exports, func(export string) bool { return export == name || IsMangled(export, name) })
		}))
		if score > 0 && !slices.ContainsFunc(f.Exports, func(name string) bool { return !slices.Contains(exports, name) }) {
			score += len(exports)
		}
		if score > most || score == most && score > 0 && f.StandsIn {
			best, most = f, score
		}
	}
	return best
}

// Earlier returns the families of the majors that f succeeds, latest first.
func (p *Project) Earlier(f *Family) (earlier []*Family) {
	if !f.StandsIn {
		return nil
	}
	for api := p.spec.API(f.Name).Succeeds; api != nil; api = api.Succeeds {
		if older := p.Named(api.Name); older != nil {
			earlier = append(earlier, older)
		}
	}
	return earlier
}

// linkerExports are what linkers export of their own accord.
var linkerExports = strings.Fields("_init _fini _edata _end __bss_start __bss_start__ __bss_end__ _bss_end__ __end__ _cgo_dummy_export")

// IsIncidental reports whether a library of any family may have that export.
func IsIncidental(export string) bool {
	return export == core.CaughtExport || slices.Contains(linkerExports, export)
}

// IsMangled reports whether symbol is the C++ name of a function.
func IsMangled(symbol, function string) bool {
	return strings.HasPrefix(symbol, fmt.Sprint("_Z", len(function), function)) || strings.HasPrefix(symbol, "?"+function+"@")
}
