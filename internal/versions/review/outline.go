package review

import (
	"bytes"
	"maps"
	"path"
	"slices"
	"strings"

	"abikit/internal/clex"
	"abikit/internal/spec/cname"
	"abikit/internal/spec/guess"
)

// outline is what a glance at a side's headers shows, without obeying a condition.
type outline struct {
	*headerSide
	includes  map[string][]string // by key
	versioner string              // the key of the header that holds the version of them all, if one does
}

func (s *headerSide) outline() (*outline, error) {
	o, keys := &outline{headerSide: s, includes: map[string][]string{}}, map[string]string{}
	for key, name := range s.names {
		keys[name] = key
	}
	var versioners []string
	for _, key := range slices.Sorted(maps.Keys(s.names)) {
		name := s.names[key]
		data, err := s.tree.ReadFile(name)
		if err != nil {
			return nil, err
		}
		find := s.tree.Finder([]string{name}, s.settings.IncludeDirs, s.excluded).Options(nil).Find
		for line := range bytes.Lines(data) {
			if !bytes.HasPrefix(bytes.TrimLeft(line, " \t\ufeff"), []byte("#")) {
				continue
			}
			switch tokens := clex.Tokens(string(line)); {
			case len(tokens) < 3:
			case tokens[1].Text == "include":
				spelled := clex.Spell(tokens[2:])
				found, _ := find(strings.Trim(spelled, `"<>`), spelled[0] == '"', name) // reading will meet the same error
				if included, ok := keys[found]; ok && included != key {
					o.includes[key] = append(o.includes[key], included)
				}
			case tokens[1].Text == "define" && s.isVersionMacro(tokens[2].Text, name):
				versioners = append(versioners, key)
			}
		}
	}
	if len(slices.Compact(versioners)) == 1 {
		o.versioner = versioners[0]
	}
	return o, nil
}

// isVersionMacro picks the header to read with every unit, since not all headers
// include their project's version.h. Whether its version is theirs is judged later.
func (s *headerSide) isVersionMacro(macro, file string) bool {
	if declared := s.settings.Version; declared != (guess.VersionMacros{}) {
		return macro == declared.Major || macro == declared.Packed
	}
	words := cname.Lower(strings.ReplaceAll(strings.TrimSuffix(path.Base(file), ".h"), "-", "_"))
	return strings.Contains(macro, "MAJOR") && (slices.Contains(words, "version") || slices.Contains(words, "config"))
}

// tops returns the keys of the headers under review that no other of them includes.
func (o *outline) tops() []string {
	included := map[string]bool{}
	for key, includes := range o.includes {
		for _, other := range includes {
			included[other] = included[other] || !o.excluded(o.names[key])
		}
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(o.names)), func(key string) bool { return included[key] || o.excluded(o.names[key]) })
}

// reach adds to seen the header of that key, and all that it includes.
func (o *outline) reach(key string, seen map[string]bool) {
	if !seen[key] && o.names[key] != "" {
		seen[key] = true
		for _, included := range o.includes[key] {
			o.reach(included, seen)
		}
	}
}

// namesOf returns the headers to read for a unit. They take in what the unit
// includes on the other side only, which has not come or gone for that.
func (o *outline) namesOf(u unit, other *outline) []string {
	theirs := map[string]bool{}
	for _, key := range u {
		other.reach(key, theirs)
	}
	var names []string
	ours := map[string]bool{}
	for _, key := range slices.Concat(u, slices.Sorted(maps.Keys(theirs)), []string{o.versioner}) {
		if !ours[key] && o.names[key] != "" {
			names = append(names, o.names[key])
			o.reach(key, ours)
		}
	}
	return names
}

// asOne returns the headers to read if the side must be one model.
func (s *headerSide) asOne() ([]string, error) {
	if s.oneNamed {
		return []string{s.names[""]}, nil
	}
	o, err := s.outline()
	if err != nil {
		return nil, err
	}
	return o.namesOf(slices.Concat(o.tops(), slices.Sorted(maps.Keys(o.names))), o), nil
}
