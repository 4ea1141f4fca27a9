package guess

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"abikit/internal/spec"
)

// VersionMacros name the macros that state a project's version, so that they
// need not be guessed: a major and a minor, either alone, or one that packs both.
type VersionMacros struct{ Major, Minor, Packed string }

// Family divides what was read as one API among the headers that state a version
// of their own, as a base header and its service headers do. The API of the
// header that was named comes last, and uses the others.
//
// A header with no version goes with the one whose names it shares. So does a
// header of another project: its new major is no excuse for those that include it.
// If version macros are declared, they hold for the named header's API.
func Family(model *spec.Spec, declared VersionMacros) (*spec.Spec, error) {
	whole := model.APIs[len(model.APIs)-1]
	h := &header{API: whole}
	h.listConstants(func(c *spec.Item) bool {
		return c.Hint == spec.VersionHint || strings.Contains(c.Name, "_VERSION_") || c.Name == declared.Major || c.Name == declared.Minor || c.Name == declared.Packed
	})
	all := h.releases()
	main := h.mainRelease(all)
	if declared != (VersionMacros{}) {
		var err error
		main, err = h.declaredRelease(declared)
		if err != nil {
			return nil, err
		}
	}
	others := slices.DeleteFunc(all, func(r *release) bool {
		if main == nil {
			return !h.belongsTo(r.project())
		}
		return r.file == main.file || r.file == whole.Pos.File || r.project() != main.project() || r.prefix() == main.prefix()
	})

	last := *whole
	if main != nil {
		main.applyTo(&last)
	}
	if len(others) == 0 {
		return &spec.Spec{APIs: []*spec.API{&last}}, nil
	}
	last.Decls = nil
	apis := map[*release]*spec.API{main: &last}
	for _, r := range others {
		name := filepath.Base(r.file)
		apis[r] = &spec.API{Name: strings.TrimSuffix(name, filepath.Ext(name)), Header: name, Pos: spec.Pos{File: r.file}, Hinted: true}
		r.applyTo(apis[r])
		last.Uses = append(last.Uses, apis[r])
	}
	owners := h.ownersOfFiles(main, others)
	for _, d := range whole.Decls {
		api := apis[owners[d.Info().Pos.File]]
		api.Decls = append(api.Decls, d)
	}
	return &spec.Spec{APIs: append(slices.Clone(last.Uses), &last)}, nil
}

// ownersOfFiles says which version holds for each file. For one that states none,
// it is the version with the longest prefix that its first type or function has.
func (h *header) ownersOfFiles(main *release, others []*release) map[string]*release {
	owners := map[string]*release{h.Pos.File: main}
	candidates := slices.Clone(others)
	if main != nil {
		candidates = append(candidates, main)
	}
	for _, r := range candidates {
		owners[r.file] = r
	}
	slices.SortStableFunc(candidates, func(a, b *release) int { return cmp.Compare(len(b.prefix()), len(a.prefix())) })
	base := main
	if shortest := candidates[len(candidates)-1]; len(shortest.stem) <= 1 {
		base = shortest
	}
	for _, d := range h.Decls {
		item := d.Info()
		if _, known := owners[item.Pos.File]; !known && isDeclaration(d) {
			owners[item.Pos.File] = base
			if i := slices.IndexFunc(candidates, func(r *release) bool { return strings.HasPrefix(squashed(item.Name), r.prefix()) }); i >= 0 {
				owners[item.Pos.File] = candidates[i]
			}
		}
	}
	for _, d := range h.Decls {
		if _, known := owners[d.Info().Pos.File]; !known {
			owners[d.Info().Pos.File] = base
		}
	}
	return owners
}

func (h *header) declaredRelease(declared VersionMacros) (*release, error) {
	var r *release
	for _, name := range []string{declared.Packed, declared.Major, declared.Minor} {
		if name == "" {
			continue
		}
		i := slices.IndexFunc(h.constants, func(c constant) bool { return c.Name == name })
		if i < 0 {
			return nil, fmt.Errorf("%s: the version macro %s is not defined as a constant here, or in a header that this includes", h.Pos.File, name)
		}
		c := h.constants[i]
		c.Hint = spec.VersionHint
		if r == nil {
			r = newRelease(c, stemOf(name), spec.Version{})
		}
		var ok bool
		switch name {
		case declared.Major:
			r.major = name
			r.Major, ok = versionNumber(c.Literal)
		case declared.Minor:
			r.minor = name
			r.Minor, ok = versionNumber(c.Literal)
		default:
			r.Version, ok = unpack(c)
			r.pack(c)
			ok = ok || declared.Major != ""
		}
		if !ok {
			return nil, fmt.Errorf("%s: cannot tell a version from %s; name macros that hold the major and the minor as plain numbers", c.Pos, name)
		}
	}
	return r, nil
}

// unpack reads "2.1.0", MAKE(2, 1, 0), 0x00020001 or 0x020100.
func unpack(c constant) (v spec.Version, ok bool) {
	hex, isHex := strings.CutPrefix(strings.ToLower(strings.Trim(c.written, "()uUlL")), "0x")
	switch numbers := spelledNumbers(c); {
	case c.Kind == spec.TextLiteral:
		_, err := fmt.Sscanf(strings.TrimPrefix(c.Text, "v"), "%d.%d", &v.Major, &v.Minor)
		return v, err == nil
	case isHex && len(hex) == 8 && c.Int < 1<<24:
		return spec.Version{Major: int(c.Int >> 16), Minor: int(c.Int & 0xffff)}, true
	case isHex && len(hex) == 6:
		return spec.Version{Major: int(c.Int >> 16), Minor: int(c.Int >> 8 & 0xff)}, true
	case (len(numbers) == 2 || len(numbers) == 3) && !strings.Contains(c.written, "*"):
		return spec.Version{Major: numbers[0], Minor: numbers[1]}, true
	}
	return v, false
}
