package build

import (
	"os"
	"slices"
	"strings"

	"abikit/internal/clex"
	"abikit/internal/family"
	"abikit/internal/spec"
)

// code is the tokens of a source file, which give hints about it. Go is close
// enough to C for that.
type code []clex.Token

// maxScanned bounds the search of one file: a longer one is generated data or a bundled library.
const maxScanned = 1 << 20

func readCode(path string) (code, error) {
	text, err := os.ReadFile(path)
	if err != nil || len(text) > maxScanned {
		return nil, err
	}
	return clex.Tokens(string(text)), nil
}

// has reports whether the tokens from i on are these words.
func (c code) has(i int, words ...string) bool {
	for n, word := range words {
		if clex.TextAt(c, i+n) != word {
			return false
		}
	}
	return true
}

// stringAt returns the text of the string literal at i, if it stands alone there.
func (c code) stringAt(i int) string {
	if text, ok := strings.CutPrefix(clex.TextAt(c, i), `"`); ok && slices.Contains([]string{",", "}", ";"}, clex.TextAt(c, i+1)) {
		return strings.TrimSuffix(text, `"`)
	}
	return ""
}

func (c code) mentions(name string) bool {
	return slices.ContainsFunc(c, func(t clex.Token) bool { return t.Text == name })
}

// imports reports whether some string ends in the folders of a Go package.
func (c code) imports(folders string) bool {
	return slices.ContainsFunc(c, func(t clex.Token) bool { return strings.HasSuffix(t.Text, "/"+folders+`"`) })
}

// defines reports whether a function of that name has its body here.
func (c code) defines(function string) bool {
	for i := range c {
		if !c.has(i, function, "(") {
			continue
		}
		end := slices.IndexFunc(c[i:], func(t clex.Token) bool { return t.Text == ";" || t.Text == "{" || t.Text == "}" })
		if end >= 0 && c[i+end].Text == "{" {
			return true
		}
	}
	return false
}

func (c code) isProgram() bool {
	for i, t := range c {
		if t.LineStart && c.has(i, "int", "main", "(") {
			return true
		}
	}
	return false
}

// entryPoints returns those that are defined here.
func (c code) entryPoints(families []*family.Family) (names []string) {
	for _, f := range families {
		for _, name := range f.Symbols() {
			if c.defines(name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// includedUnits returns the C and C++ files that an #include names.
func (c code) includedUnits() (names []string) {
	for i := range c {
		if name := strings.Trim(clex.TextAt(c, i+2), `"`); c.has(i, "#", "include") && languageOf(name) != 0 {
			names = append(names, name)
		}
	}
	return names
}

// ownName finds what a plugin calls itself, where that is a plain string: in the
// initialiser of its info struct, in an assignment to that, or in its Go value.
func (c code) ownName(info *spec.Struct) string {
	const field = "name"
	place := slices.IndexFunc(info.Fields, func(f *spec.Field) bool { return f.Name == field })
	for i, t := range c {
		var name string
		switch {
		case t.Text == info.Name:
			name = c.initialised(i+1, field, place)
		case strings.HasSuffix(strings.ToLower(t.Text), "info") && c.has(i+1, ".", field, "="):
			name = c.stringAt(i + 4)
		case c.has(i, ".", "Plugin", "{", "Name", ":"):
			name = c.stringAt(i + 5)
		}
		if name != "" {
			return name
		}
	}
	return ""
}

// initialised returns the string that the variable declared at i gives to a field,
// by its name or by its place.
func (c code) initialised(i int, field string, place int) string {
	for i < len(c) && (c[i].Kind == clex.Ident || c[i].Text == "=") {
		i++
	}
	if !c.has(i, "{") {
		return ""
	}
	for end := clex.Closing(c, i); i < end; i++ {
		switch {
		case c.has(i, ".", field, "="):
			return c.stringAt(i + 3)
		case c.has(i, "("):
			i = max(i, clex.Closing(c, i))
		case c.has(i, ","):
			place--
			if place == 0 && !c.has(i+1, ".") {
				return c.stringAt(i + 1)
			}
		}
	}
	return ""
}
