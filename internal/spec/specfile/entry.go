package specfile

import (
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"abikit/internal/lazy"
	"abikit/internal/lists"
	"abikit/internal/spec"
	"abikit/internal/spec/diag"

	"gopkg.in/yaml.v3"
)

// source reads the nodes of one file. Its methods report what is wrong with a
// node and return a stand-in, so that one run finds every error.
type source struct {
	*diag.Report
	name string
}

func (s source) pos(n *yaml.Node) spec.Pos {
	if file, ok := fileOf(n); ok {
		return spec.Pos{File: file, Line: n.Line, Column: n.Column}
	}
	return spec.Pos{File: s.name, Line: n.Line, Column: n.Column}
}

// scalar returns a node's text as written, so 1.10 is never the number 1.1.
func (s source) scalar(n *yaml.Node, what string) (text string, ok bool) {
	if n.Kind != yaml.ScalarNode {
		s.Errorf(s.pos(n), badValue, "%s must be a single value", what).Advise("%s", quoteAdvice)
	}
	return n.Value, n.Kind == yaml.ScalarNode
}

// lookup returns the value of a mapping's key, or nil.
func lookup(n *yaml.Node, key string) *yaml.Node {
	for i := 0; n.Kind == yaml.MappingNode && i < len(n.Content); i += 2 {
		if n.Content[i].Value == key {
			return n.Content[i+1]
		}
	}
	return nil
}

// entry is a mapping whose keys have been checked against a shape.
type entry struct {
	source
	node  *yaml.Node
	shape shape
	blind bool // a key was not understood, so a missing one is no news
}

func (s source) entry(n *yaml.Node, sh shape) entry {
	e := entry{source: s, node: n, shape: sh}
	if n.Kind != yaml.MappingNode {
		s.Errorf(s.pos(n), badValue, "%s is not a mapping of keys to values", sh.phrase()).Advise("write {%s: ...}", sh.keys[0])
		e.blind = true
		return e
	}
	first := make([]*yaml.Node, len(sh.keys))
	for i := 0; i < len(n.Content); i += 2 {
		key, value := n.Content[i], n.Content[i+1]
		switch k := slices.Index(sh.keys, key.Value); {
		case k < 0:
			e.blind = true
			fix := s.Suggest(key.Value, slices.Values(sh.keys), "use "+oneOf(sh.keys))
			if isBlank(value) && n.Style == yaml.FlowStyle {
				fix = "a comma ends a value between { and }: put double quotes around the whole text"
			}
			s.Errorf(s.pos(key), badKey, "%s has no key %q", sh.phrase(), key.Value).Advise("%s", fix)
		case first[k] != nil:
			s.Errorf(s.pos(key), duplicate, "%s is already given on line %d", key.Value, first[k].Line).Advise("keep one of the two")
		default:
			first[k] = key
		}
	}
	return e
}

func (sh shape) phrase() string { return "this " + sh.name + " entry" }

// kindOf returns the first of shapes whose name is a key of n.
func kindOf(n *yaml.Node, shapes []shape) (sh shape, ok bool) {
	sh = lists.Find(shapes, func(sh shape) bool { return lookup(n, sh.name) != nil })
	return sh, sh.name != ""
}

func (s source) unknownKind(n *yaml.Node, what string, shapes []shape) {
	var kinds []string
	for _, sh := range shapes {
		kinds = append(kinds, sh.name)
	}
	fix := `start it with "KIND: NAME", where KIND is ` + oneOf(kinds)
	if n.Kind == yaml.MappingNode && len(n.Content) > 0 {
		fix = s.Suggest(n.Content[0].Value, slices.Values(kinds), fix)
	}
	s.Errorf(s.pos(n), missingKey, "this entry does not say what kind of %s it is", what).Advise("%s", fix)
}

func (e entry) get(key string) *yaml.Node { return lookup(e.node, key) }
func (e entry) has(key string) bool       { return e.get(key) != nil }

// at returns the place of a key's value, or of the entry if it lacks the key.
func (e entry) at(key string) spec.Pos {
	if n := e.get(key); n != nil {
		return e.pos(n)
	}
	return e.pos(e.node)
}

// need reports whether the entry has a key that it must have.
func (e entry) need(key, example string) bool {
	n := e.get(key)
	if n == nil && !e.blind || n != nil && isBlank(n) {
		e.Errorf(e.at(key), missingKey, "%s needs %q", e.shape.phrase(), key).Advise("write %s: %s", key, example)
	}
	return n != nil && !isBlank(n)
}

var trailingSpace = lazy.Regexp(`[ \t]+\n`)

// text returns a key's value without the space around it and at the ends of its
// lines, or otherwise.
func (e entry) text(key, otherwise string) string {
	if n := e.get(key); n != nil {
		if text, ok := e.scalar(n, key); ok {
			if strings.Contains(text, "\n") {
				text = trailingSpace().ReplaceAllString(text, "\n")
			}
			return strings.TrimSpace(text)
		}
	}
	return otherwise
}

func (e entry) list(key string) []*yaml.Node {
	n := e.get(key)
	if n == nil || isBlank(n) {
		return nil
	}
	if n.Kind != yaml.SequenceNode {
		e.Errorf(e.pos(n), badValue, "%s must be a list", key).Advise(`write [a, b], or start each entry on a new line with "- "`)
		return nil
	}
	return n.Content
}

// word returns the index in words of a key's value, or otherwise.
func word[T ~int | ~uint8](e entry, key string, words []string, otherwise T) T {
	if !e.has(key) {
		return otherwise
	}
	text := e.text(key, words[len(words)-1])
	if i := slices.Index(words, text); i >= 0 && text != "" {
		return T(i)
	}
	e.Errorf(e.at(key), badValue, "%s cannot be %q", key, text).Advise("%s", e.Suggest(text, slices.Values(words), "write "+oneOf(words)))
	return otherwise
}

func (e entry) flag(key string, otherwise bool) bool {
	text := e.text(key, strconv.FormatBool(otherwise))
	value := strings.EqualFold(text, "true")
	if !value && !strings.EqualFold(text, "false") {
		e.Errorf(e.at(key), badValue, "%s cannot be %q", key, text).Advise("write false or true")
		return otherwise
	}
	return value
}

func (e entry) number(key string, low, high, otherwise int) int {
	if !e.has(key) {
		return otherwise
	}
	text := e.text(key, strconv.Itoa(low))
	n, err := strconv.Atoi(text)
	if err != nil || n < low || n > high {
		e.Errorf(e.at(key), badValue, "%s cannot be %q", key, text).Advise("write a whole number from %d to %d", low, high)
		return otherwise
	}
	return n
}

func (e entry) powerOfTwo(key string, high int) int {
	n := e.number(key, 1, high, 0)
	if n&(n-1) != 0 {
		e.Errorf(e.at(key), badValue, "%s is %d, which is not a power of two", key, n).Advise("write a number of bytes such as 1, 2, 4 or 8")
		return 0
	}
	return n
}

// form is a rule for text that ends up in generated code or in a file name.
type form struct {
	valid     func(string) bool
	name, fix string
}

var (
	dottedWords    = lazy.Regexp(`^[A-Za-z_][\w-]*(\.[\w-]+)*$`)
	pathCharacters = lazy.Regexp(`^[\w.+~/-]+$`)

	identifierForm = form{isIdentifier, "a C identifier", "use letters, digits and _, and do not start with a digit"}
	apiNameForm    = form{
		func(name string) bool { return dottedWords().MatchString(name) },
		"a name for an API", "use words of letters, digits, _ and -, joined by dots, such as demo.audio",
	}
	pathForm = form{
		func(p string) bool { return fs.ValidPath(p) && pathCharacters().MatchString(p) },
		"a path that stays inside its folder", `use letters, digits, _ . + and -, with / between the parts, none at either end, and no ".."`,
	}
)

func isIdentifier(s string) bool {
	for i, c := range []byte(s) {
		if c != '_' && (c|0x20 < 'a' || c|0x20 > 'z') && (i == 0 || c < '0' || c > '9') {
			return false
		}
	}
	return s != ""
}

func (s source) conforming(n *yaml.Node, what string, f form) (text string, ok bool) {
	text, ok = s.scalar(n, what)
	if ok && !f.valid(text) {
		s.Errorf(s.pos(n), badValue, "%s %q is not %s", what, text, f.name).Advise("%s", f.fix)
		return text, false
	}
	return text, ok
}

// optional returns a key's value, which is empty or has form f, or otherwise.
func (e entry) optional(key string, f form, otherwise string) string {
	n := e.get(key)
	if n == nil {
		return otherwise
	}
	if n.Kind == yaml.ScalarNode && n.Value == "" {
		return ""
	}
	text, _ := e.conforming(n, key, f)
	return text
}
