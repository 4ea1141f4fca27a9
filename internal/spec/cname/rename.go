package cname

import (
	"strings"
	"unicode"
)

// Scope hands out identifiers, each once.
type Scope map[string]bool

// NewScope returns a scope in which some names are taken.
func NewScope(taken ...string) Scope {
	s := Scope{}
	for _, name := range taken {
		s[name] = true
	}
	return s
}

// Claim takes name, with as many underscores after it as make it free.
func (s Scope) Claim(name string) string {
	for s[name] {
		name += "_"
	}
	s[name] = true
	return name
}

// First returns the first of a name's words, or "".
func First(name string) string { return append(Words(name), "")[0] }

// TrimPrefix drops an API's prefix from a name, if it is a word of its own there and
// what is left is still a name.
func TrimPrefix(name, prefix string) string {
	if rest, constant := strings.CutPrefix(name, "k"); constant && rest != "" && unicode.IsUpper(rune(rest[0])) {
		name = rest // as in kDemoReady
	}
	// "ru" is not a word of "rules" or "RULES".
	if len(name) <= len(prefix) || !strings.EqualFold(name[:len(prefix)], prefix) || len(First(name)) > len(prefix) {
		return name
	}
	if rest := strings.TrimLeft(name[len(prefix):], "_"); rest != "" && !isDigit(rest[0]) {
		return rest
	}
	return name
}

// Pascal joins a name's words, each with a capital. A name in camel case keeps its
// capitals, and so do the initialisms, which may be nil.
func Pascal(name string, initialisms Scope) string {
	out := ""
	camel := !strings.Contains(name, "_") && strings.ContainsFunc(name, unicode.IsLower)
	for word := range All(name) {
		upper := strings.ToUpper(word)
		if isDigit(word[0]) && out != "" && isDigit(out[len(out)-1]) {
			out += "_"
		}
		if initialisms[upper] {
			out += upper
		} else if camel {
			out += upper[:1] + word[1:]
		} else {
			out += upper[:1] + strings.ToLower(word[1:])
		}
	}
	if out == "" || isDigit(out[0]) {
		return "X" + out
	}
	return out
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }
