package guess

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"abikit/internal/clex"
	"abikit/internal/spec"
	"abikit/internal/spec/cname"
)

// This file finds the macros that number a header's releases. A new major excuses
// a break, so another number must never pass for the header's own.

// release is a version, with the macros that state it.
type release struct {
	spec.Version
	major, minor, packed string
	minorBits            int

	file  string
	stem  []string // whose version it is
	ofAPI bool     // its name says API or ABI
}

func newRelease(c constant, stem []string, v spec.Version) *release {
	words := nameWords(c.Name)
	return &release{Version: v, file: c.Pos.File, stem: stem, ofAPI: slices.Contains(words, "api") || slices.Contains(words, "abi")}
}

func (r *release) applyTo(api *spec.API) {
	api.MajorMacro, api.MinorMacro, api.VersionMacro, api.MinorBits = r.major, r.minor, r.packed, r.minorBits
	api.First, api.Released, api.Version = r.Version, r.Version, r.Version
}

// project returns the word that the names of a header's family begin with.
func (r *release) project() string {
	if len(r.stem) == 0 {
		return ""
	}
	return cmp.Or(strings.TrimPrefix(r.stem[0], "lib"), r.stem[0])
}

// prefix returns how the squashed names of its own declarations begin.
func (r *release) prefix() string {
	return r.project() + strings.Join(r.stem[min(1, len(r.stem)):], "")
}

// releases returns the version of each file that states its own, in source order.
// Of several in one file, that of the API wins, and then the first.
func (h *header) releases() []*release {
	versions := map[string]constant{}
	for _, c := range h.constants {
		if c.Hint == spec.VersionHint && c.enum == nil {
			versions[c.Name] = c
		}
	}
	var found []*release
	for _, c := range h.constants {
		if c.enum != nil {
			continue
		}
		var r *release
		if c.Hint == spec.VersionHint {
			r = cmp.Or(h.fromPair(c, versions), fromPacked(c))
		} else if isNumbered(c.Name) {
			r = fromNumberedName(c)
		}
		if r == nil || requirementWords.isIn(c.Name) || !h.owns(r.stem, r.ofAPI) {
			continue
		}
		switch i := slices.IndexFunc(found, func(o *release) bool { return o.file == r.file }); {
		case i < 0:
			found = append(found, r)
		case r.outranks(found[i]):
			found[i] = r
		}
	}
	return found
}

var requirementWords = wordsOf("min minimum max maximum oldest required requires require needed needs supported compat")

func (r *release) outranks(other *release) bool {
	switch numbered := r.major+r.packed == ""; {
	case numbered != (other.major+other.packed == ""):
		return !numbered
	case numbered:
		return slices.Equal(r.stem, other.stem) && other.Before(r.Version)
	case r.ofAPI != other.ofAPI:
		return r.ofAPI
	}
	return r.major != "" && other.major == "" || len(r.stem) < len(other.stem)
}

// owns reports whether a version of this stem is about these headers, and not
// about something that they use: their types, functions or files are named so.
// The version of an API needs only one word in common with them, if they have prefixes at all.
func (h *header) owns(stem []string, ofAPI bool) bool {
	prefix := (&release{stem: stem}).prefix()
	isOwn := func(name string) bool {
		return isNamedFor(name, prefix) || ofAPI && slices.ContainsFunc(cname.Lower(name), func(w string) bool { return slices.Contains(stem, w) })
	}
	prefixed := false
	for _, d := range h.Decls {
		if !isDeclaration(d) {
			continue
		}
		name := d.Info().Name
		if isOwn(name) {
			return true
		}
		prefixed = prefixed || !ofAPI || len(cname.Words(name)) > 1
	}
	return !prefixed || isOwn(filepath.Base(h.Pos.File)) || isNamedFor(filepath.Base(filepath.Dir(h.Pos.File)), prefix)
}

func isNamedFor(name, prefix string) bool {
	return strings.HasPrefix(strings.TrimPrefix(squashed(name), "lib"), prefix)
}

var majorToMinor = strings.NewReplacer("MAJOR", "MINOR", "Major", "Minor", "major", "minor")

// fromPair reads a major with its minor, and finds the macro that packs them.
func (h *header) fromPair(c constant, versions map[string]constant) *release {
	other, paired := versions[majorToMinor.Replace(c.Name)]
	if !paired || other.Name == c.Name {
		return nil
	}
	major, majorOK := versionNumber(c.Literal)
	minor, minorOK := versionNumber(other.Literal)
	if !majorOK || !minorOK {
		return nil
	}
	r := newRelease(c, stemOf(c.Name), spec.Version{Major: major, Minor: minor})
	r.major, r.minor = c.Name, other.Name
	corroborated := !isBareComponent(nameWords(c.Name)) || versionWords.isIn(c.Doc)
	for _, o := range h.constants {
		if o.Hint != spec.VersionHint || o.Name == r.major || o.Name == r.minor || firstWord(o.Name) != firstWord(c.Name) {
			continue
		}
		corroborated = true
		if r.packed == "" && strings.HasSuffix(o.Name, "_VERSION") {
			r.pack(o)
		}
	}
	if !corroborated {
		return nil
	}
	return r
}

func versionNumber(value spec.Literal) (int, bool) {
	if value.Kind == spec.TextLiteral { // some headers have strings
		n, err := strconv.ParseUint(value.Text, 10, 16)
		return int(n), err == nil
	}
	return int(value.Int), value.Kind == spec.IntLiteral && 0 <= value.Int && value.Int < 1<<16
}

// minorBits returns how many bits of a number hold v's minor, or 0 if it does not pack v.
func minorBits(c constant, v spec.Version) int {
	for _, bits := range []int{16, 8, 12, 10, 20, 24, 32} {
		if c.Kind == spec.IntLiteral && c.Int == int64(v.Major)<<bits|int64(v.Minor) {
			return bits
		}
	}
	return 0
}

func (r *release) pack(c constant) {
	r.minorBits = minorBits(c, r.Version)
	if r.minorBits > 0 {
		r.packed = c.Name
	}
}

// spelledNumbers returns the decimal numbers in a constant's definition, but for
// the amounts that it shifts by.
func spelledNumbers(c constant) (numbers []int) {
	tokens := clex.Tokens(c.written)
	for i, t := range tokens {
		n, err := strconv.Atoi(strings.TrimRight(t.Text, "uUlL"))
		if err == nil && (i == 0 || tokens[i-1].Text != "<<") {
			numbers = append(numbers, n)
		}
	}
	return numbers
}

// fromPacked reads MAKE_VERSION(2, 1) or ((2 << 16) | 1).
func fromPacked(c constant) *release {
	if !strings.HasSuffix(c.Name, "_VERSION") {
		return nil
	}
	numbers := spelledNumbers(c)
	if len(numbers) != 2 {
		return nil
	}
	r := newRelease(c, stemOf(c.Name), spec.Version{Major: numbers[0], Minor: numbers[1]})
	r.pack(c)
	if r.packed == "" {
		return nil
	}
	return r
}

// fromNumberedName reads an X_VERSION_1_1 whose value packs those numbers.
func fromNumberedName(c constant) *release {
	stem, numbers, _ := strings.Cut(c.Name, "_VERSION_")
	first, second, _ := strings.Cut(numbers, "_")
	major, majorErr := strconv.Atoi(first)
	minor, minorErr := strconv.Atoi(second)
	v := spec.Version{Major: major, Minor: minor}
	if majorErr != nil || minorErr != nil || minorBits(c, v) == 0 {
		return nil
	}
	return newRelease(c, stemOf(stem), v)
}

// mainRelease returns the version of the header that was named or, if that
// states none, the one that its project has for all its headers.
func (h *header) mainRelease(all []*release) *release {
	if i := slices.IndexFunc(all, func(r *release) bool { return r.file == h.Pos.File }); i >= 0 {
		return all[i]
	}
	family := slices.DeleteFunc(slices.Clone(all), func(r *release) bool { return !h.belongsTo(r.project()) })
	general := slices.DeleteFunc(slices.Clone(family), func(r *release) bool { return len(r.stem) > 1 && (len(family) > 1 || !r.ofAPI) })
	if len(general) == 0 {
		return nil
	}
	return general[max(slices.IndexFunc(general, func(r *release) bool { return r.ofAPI }), 0)]
}

// belongsTo reports whether the header that was named is part of a project: it
// is named so, or most of what it declares is. One that only includes others
// is judged by what they declare.
func (h *header) belongsTo(project string) bool {
	if isNamedFor(filepath.Base(h.Pos.File), project) {
		return true
	}
	var own, all [2]int // in that header, and in any
	for _, d := range h.Decls {
		if !isDeclaration(d) {
			continue
		}
		where := 1
		if d.Info().Pos.File == h.Pos.File {
			where = 0
		}
		all[where]++
		if isNamedFor(d.Info().Name, project) {
			own[where]++
		}
	}
	if all[0] > 0 {
		return 2*own[0] >= all[0]
	}
	return 2*own[1] >= all[1]
}
