package specfile

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"abikit/internal/spec"

	"gopkg.in/yaml.v3"
)

// MarshalMeanings writes the spec that describes h, and has as its meanings what
// meant says beyond bare. The two have the same declarations.
func MarshalMeanings(h Headers, bare, meant *spec.API) ([]byte, error) {
	var decls [2][]*yaml.Node
	for i, api := range []*spec.API{bare, meant} {
		root, err := asYAML(api)
		if err != nil {
			return nil, err
		}
		decls[i] = lookup(root, "decls").Content
	}
	typedefs := map[spec.Decl]string{}
	for _, d := range slices.Backward(bare.Decls) {
		if alias, ok := d.(*spec.Alias); ok && alias.Type.Struct() != nil && alias.Type.Struct().Naming == spec.TagOnly {
			typedefs[alias.Type.Struct()] = alias.Name
		}
	}
	var meanings mapping
	for i, d := range bare.Decls {
		name := d.Info().Name
		if s, ok := d.(*spec.Struct); typedefs[d] != "" {
			name = typedefs[d]
		} else if ok && s.Naming == spec.TagOnly {
			name = s.Keyword() + " " + name
		}
		if meaning := difference(decls[0][i], decls[1][i]); meaning != nil && name != "" {
			meanings.add(name, meaning)
		}
	}

	root := mapping{{"format", plain(strconv.Itoa(Format))}, {"api", text(meant.Name)}}
	for i, values := range [][]string{h.Names, h.IncludeDirs, h.Defines} {
		if key := []string{"describes", "include_dirs", "defines"}[i]; len(values) == 1 {
			root.add(key, text(values[0]))
		} else if len(values) > 1 {
			root.add(key, texts(values, func(s string) string { return s }))
		}
	}
	root.text("prefix", meant.Prefix, defaultConventions(meant.Name, false).Prefix)
	var w yamlWriter
	w.mapping(root, "", "")
	w.line("meanings:")
	w.mapping(meanings, "  ", "  ")
	return w.Bytes(), nil
}

// difference returns the meaning that turns one entry into the other, or nil.
func difference(bare, meant *yaml.Node) yamlValue {
	var m mapping
	parts := func(key string, before, after map[string]*yaml.Node) {
		var changed mapping
		for _, name := range slices.SortedFunc(maps.Keys(before), func(a, b string) int { return before[a].Line - before[b].Line }) {
			if meaning := difference(before[name], after[name]); meaning != nil {
				changed.add(name, meaning)
			}
		}
		if changed != nil {
			m.add(key, changed)
		}
	}
	for i := 0; i < len(meant.Content); i += 2 {
		key, value := meant.Content[i].Value, meant.Content[i+1]
		switch before := lookup(bare, key); {
		case key == "values":
			parts(key, namedValues(bare), namedValues(meant))
		case key == "members" || value.Kind != yaml.ScalarNode && (key == "struct" || key == "union"):
			parts("members", namedMembers(bare), namedMembers(meant))
		case key == "params":
			if params := paramsDifference(paramsOf(bare), paramsOf(meant)); params != nil {
				m.add(key, params)
			}
		case slices.Contains(cKeys, key) || before != nil && before.Value == value.Value:
		case key == "type" || key == "returns":
			m.add(key, text(withoutType(value.Value, before.Value)))
		default:
			m.add(key, text(value.Value))
		}
	}
	switch {
	case m == nil:
		return nil
	case len(m) == 1 && m[0].key == "type":
		return m[0].value
	}
	return m
}

func paramsDifference(bare, meant []*yaml.Node) yamlValue {
	var byName mapping
	var inOrder list
	unnamed := false
	for i, p := range meant {
		name, before, after := p.Content[0].Value, bare[i].Content[1].Value, p.Content[1].Value
		if name == "" {
			name, unnamed = "arg"+strconv.Itoa(i+1), unnamed || before != after
		}
		if before == after {
			inOrder = append(inOrder, text(name))
		} else {
			byName.add(name, text(withoutType(after, before)))
			inOrder = append(inOrder, byName[len(byName)-1:])
		}
	}
	switch {
	case unnamed:
		return inOrder
	case byName == nil:
		return nil
	}
	return byName
}

// withoutType takes the C type out of a value's text.
func withoutType(value, typ string) string {
	padded := " " + value + " "
	if strings.Contains(padded, " as "+typ+" ") {
		typ = "as " + typ
	}
	return strings.TrimSpace(strings.Replace(padded, " "+typ+" ", " ", 1))
}
