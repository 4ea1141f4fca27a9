package guess

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"abikit/spec"
)

// recogniseVersion looks for a major and a minor macro, and a macro that packs
// them. Of several pairs it takes the first that names the API or ABI. A new
// major excuses a break, so a dependency's version must never pass for the header's.
func recogniseVersion(api *spec.API) {
	numbers := map[string]int64{}
	var candidates []*spec.Const
	for _, d := range api.Decls {
		if isVersionName(d.Info().Name) {
			d.Info().Hint = spec.VersionHint
		}
		if c, ok := d.(*spec.Const); ok && isVersionName(c.Name) && isWithin(c.Pos.File, path.Dir(api.Pos.File)) {
			if n, ok := versionNumber(c.Value); ok {
				numbers[c.Name], candidates = n, append(candidates, c)
			}
		}
	}
	rank := func(c *spec.Const) int {
		if words := nameWords(c.Name); slices.Contains(words, "api") || slices.Contains(words, "abi") {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(candidates, func(a, b *spec.Const) int { return rank(a) - rank(b) })
	for _, c := range candidates {
		minorName := strings.Replace(c.Name, "MAJOR", "MINOR", 1)
		if minor, ok := numbers[minorName]; ok && minorName != c.Name && plausible(numbers[c.Name], minor) {
			api.MajorMacro, api.MinorMacro = c.Name, minorName
			setVersion(api, spec.Version{Major: int(numbers[c.Name]), Minor: int(minor)})
			stem, _, _ := strings.Cut(c.Name, "_")
			for _, packed := range candidates {
				if strings.HasPrefix(packed.Name, stem) && recognisePacked(api, packed, api.Version) {
					break
				}
			}
			return
		}
	}
	for _, c := range candidates { // such as MAKE_VERSION(2, 1) or ((2 << 16) | 1)
		if m := packedSpelling.FindStringSubmatch(c.Value.C); m != nil && packedName.MatchString(c.Name) {
			major, _ := strconv.Atoi(m[1] + m[3])
			minor, _ := strconv.Atoi(m[2] + m[4])
			if recognisePacked(api, c, spec.Version{Major: major, Minor: minor}) {
				return
			}
		}
	}
}

var (
	packedName     = regexp.MustCompile(`_VERSION$`)
	packedSpelling = regexp.MustCompile(`^\(?\w+\((\d+)[uU]?, (\d+)[uU]?\)+$|^\(*(\d+)[uU]? << \d+\)? [|+] (\d+)[uU]?\)*$`)
)

func isVersionName(name string) bool {
	return strings.Contains(name, "VER") || strings.HasSuffix(name, "_MAJOR") || strings.HasSuffix(name, "_MINOR")
}

func isWithin(file, dir string) bool {
	rest, err := filepath.Rel(dir, file)
	return err == nil && filepath.IsLocal(rest)
}

// plausible tells a version from two keys to query one by, such as
// GL_MAJOR_VERSION and GL_MINOR_VERSION. A major may be a year.
func plausible(major, minor int64) bool {
	return major < 3000 && minor < 1<<16 && (major < 32 || minor != major+1)
}

func versionNumber(value spec.Literal) (int64, bool) {
	if value.Kind == spec.TextLiteral { // Lua's are strings
		n, err := strconv.ParseUint(value.Text, 10, 16)
		return int64(n), err == nil
	}
	return value.Int, value.Kind == spec.IntLiteral && value.Int >= 0
}

func recognisePacked(api *spec.API, c *spec.Const, v spec.Version) bool {
	if c.Name == api.MajorMacro || c.Name == api.MinorMacro || !packedName.MatchString(c.Name) {
		return false
	}
	for _, bits := range []int{16, 8, 12, 10, 20, 24, 32} {
		if c.Value.Kind == spec.IntLiteral && c.Value.Int == int64(v.Major)<<bits|int64(v.Minor) {
			api.VersionMacro, api.MinorBits = c.Name, bits
			setVersion(api, v)
			return true
		}
	}
	return false
}

func setVersion(api *spec.API, v spec.Version) { api.First, api.Released, api.Version = v, v, v }
