package specfile

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"abikit/internal/lazy"
	"abikit/internal/lists"
	"abikit/internal/spec"
	"abikit/internal/spec/diag"

	"gopkg.in/yaml.v3"
)

// Freeze releases api.Version in data, the text of the file api.Pos.File. It
// stamps the number on each "next" and sets "released"; for a new major it also
// restamps what came from the old one. Every other byte stays as it is.
func Freeze(data []byte, api *spec.API) ([]byte, error) {
	e, node, err := newEditor(data, api)
	if err != nil {
		return nil, err
	}
	for _, n := range versionNodes(node) {
		if v, err := spec.ParseVersion(n.Value); n.Value == nextMinor || err == nil && v.Major < api.Version.Major {
			e.write(n, e.version)
		}
	}
	if n := lookup(node, "released"); n != nil {
		e.write(n, e.version)
	} else {
		e.addReleased(node)
	}
	return e.apply()
}

// Thaw undoes the [Freeze] of api.Released: what came in it says "next" again, and
// "released" goes back to previous, or goes if that is zero.
func Thaw(data []byte, api *spec.API, previous spec.Version) ([]byte, error) {
	e, node, err := newEditor(data, api)
	if err != nil {
		return nil, err
	}
	for _, n := range versionNodes(node) {
		if n.Value == api.Released.String() {
			e.write(n, nextMinor)
		}
	}
	released := lookup(node, "released")
	switch key := node.Content[slices.Index(node.Content, released)-1]; {
	case previous != spec.Version{}:
		e.write(released, previous.String())
	case lookup(node, "first") == nil && api.Described == nil && api.First != defaultFirst(previous): // only it says which major this is
		e.write(key, "first")
	default:
		e.removeReleased(e.pos(key))
	}
	return e.apply()
}

// newEditor returns an editor of data, and api's mapping in it.
func newEditor(data []byte, api *spec.API) (*editor, *yaml.Node, error) {
	file := source{new(diag.Report), api.Pos.File}
	root := parseYAML(file, data)
	if root == nil {
		return nil, nil, file.Found
	}
	candidates := []*yaml.Node{root}
	if apis := lookup(root, "apis"); apis != nil {
		candidates = apis.Content
	}
	node := lists.Find(candidates, func(n *yaml.Node) bool {
		return cmp.Or(lookup(n, "api"), n).Value == api.Name && n.Kind == yaml.MappingNode
	})
	if node == nil {
		return nil, nil, fmt.Errorf("%s does not hold the API %s", file.name, api.Name)
	}
	return &editor{source: file, data: data, version: api.Version.String()}, node, nil
}

// editor collects changes to a YAML file's text.
type editor struct {
	source
	data    []byte
	version string
	edits   []edit
}

type edit struct {
	at       spec.Pos
	old, new string
}

func (e *editor) write(n *yaml.Node, text string) {
	quote := map[yaml.Style]string{yaml.SingleQuotedStyle: `'`, yaml.DoubleQuotedStyle: `"`}[n.Style]
	e.edits = append(e.edits, edit{e.pos(n), quote + n.Value, quote + text})
}

// addReleased puts the key on the line after the API's name or, where there may
// be no such line, just before the key "api".
func (e *editor) addReleased(api *yaml.Node) {
	i := 0
	for api.Content[i].Value != "api" {
		i += 2
	}
	key, name, last := api.Content[i], api.Content[i+1], i+2 == len(api.Content)
	entry, newline, indent := "released: "+e.version, "\n", strings.Repeat(" ", key.Column-1)
	if key.Style == yaml.DoubleQuotedStyle { // the file may be JSON
		entry = fmt.Sprintf("%q: %q", "released", e.version)
	}
	if bytes.Contains(e.data, []byte("\r\n")) {
		newline = "\r\n"
	}
	switch {
	case api.Style == yaml.FlowStyle:
		e.edits = append(e.edits, edit{at: e.pos(key), new: entry + ", "})
	case last || name.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		e.edits = append(e.edits, edit{at: e.pos(key), new: entry + newline + indent})
	default:
		e.edits = append(e.edits, edit{at: spec.Pos{File: e.name, Line: name.Line + 1, Column: 1}, new: indent + entry + newline})
	}
}

var releasedEntry = lazy.Regexp(`^["']?released["']? *: *["']?[\d.]+["']?(, *)?`)

// removeReleased takes the key out, with its line if nothing else is on it.
func (e *editor) removeReleased(at spec.Pos) {
	lines := strings.SplitAfter(strings.TrimPrefix(string(e.data), "\ufeff"), "\n")
	line := []rune(lines[min(at.Line, len(lines))-1])
	old := cmp.Or(releasedEntry().FindString(string(line[min(at.Column-1, len(line)):])), "released on one line")
	if strings.TrimSpace(string(line)) == old {
		at.Column, old = 1, string(line)
	}
	e.edits = append(e.edits, edit{at: at, old: old})
}

// apply makes the edits in one pass, counting lines and columns as YAML does.
func (e *editor) apply() ([]byte, error) {
	slices.SortFunc(e.edits, func(a, b edit) int { return cmp.Or(a.at.Line-b.at.Line, a.at.Column-b.at.Column) })
	rest := bytes.TrimPrefix(e.data, []byte("\ufeff"))
	out := slices.Clone(e.data[:len(e.data)-len(rest)])
	line, column, isUTF8 := 1, 1, utf8.Valid(rest) // YAML also reads UTF-16
	for _, edit := range e.edits {
		for len(rest) > 0 && (line < edit.at.Line || column < edit.at.Column) {
			r, size := utf8.DecodeRune(rest)
			column++
			if strings.ContainsRune("\n\r\u0085\u2028\u2029", r) && !bytes.HasPrefix(rest, []byte("\r\n")) {
				line, column = line+1, 1
			}
			out, rest = append(out, rest[:size]...), rest[size:]
		}
		if !isUTF8 || !bytes.HasPrefix(rest, []byte(edit.old)) {
			e.Errorf(edit.at, badSyntax, "cannot change the version here").Advise("save the file as UTF-8, with each version as plain text beside its key")
			return nil, e.Found
		}
		out, rest, column = append(out, edit.new...), rest[len(edit.old):], column+len(edit.old)
		if strings.HasSuffix(edit.old, "\n") {
			line, column = line+1, 1
		}
	}
	return append(out, rest...), nil
}
