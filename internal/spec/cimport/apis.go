package cimport

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"abikit/internal/lazy"
	"abikit/internal/spec"
	"abikit/internal/spec/cname"
	"abikit/internal/spec/specfile"
)

// assemble makes a spec with an API for each part. It is a copy, with dates of its own.
func (im *importer) assemble(parts []*part) (*spec.Spec, error) {
	prefix := commonPrefix(im.api())
	names := apiNames(parts, im.headers, prefix)
	s := new(spec.Spec)
	for i, p := range parts {
		defaults, err := specfile.Parse(p.file, fmt.Appendf(nil, "format: %d\napi: %q\ndecls: []\n", specfile.Format, names[i]))
		if err != nil {
			return nil, err
		}
		api := defaults.APIs[0]
		api.Pos, api.Doc, api.Decls = spec.Pos{File: p.file}, im.readings[0].Preambles[p.file], p.decls
		if header := im.headers[p.file]; headerPath().MatchString(header) && !im.renamed(p.file) {
			api.Header = header
		}
		conventions := im.versionMacros[p.file]
		conventions.Prefix, conventions.MinorBits = cmp.Or(prefix, api.Prefix), cmp.Or(conventions.MinorBits, api.MinorBits)
		api.Conventions = conventions
		for _, used := range p.uses {
			api.Uses = append(api.Uses, s.APIs[used.index])
		}
		im.addIncludes(api, p.outside)
		s.APIs, s.Output = append(s.APIs, api), defaults.Output
	}
	base := s.APIs[slices.Index(names, slices.MinFunc(names, func(a, b string) int { return len(a) - len(b) }))]
	for _, api := range s.APIs {
		api.Go = base.Go // its headers share C's names, so one package can hold them
	}
	s = s.Clone()
	for _, api := range s.APIs {
		stamp(api, im.history(api.Pos.File))
	}
	return s, nil
}

// apiNames names a lone header's API for the prefix of its declarations. In a
// family, sco_api.h is sco and sco_storage.h is sco.storage.
func apiNames(parts []*part, headers map[string]string, prefix string) []string {
	names, taken := make([]string, len(parts)), map[string]bool{}
	for i, p := range parts {
		stem := strings.TrimSuffix(headers[p.file], path.Ext(headers[p.file]))
		candidates := []string{path.Base(stem), stem}
		if len(parts) == 1 {
			candidates = []string{cmp.Or(prefix, path.Base(stem))}
		}
		for n := 0; names[i] == "" || taken[names[i]]; n++ {
			words := notInName().ReplaceAllString(strings.ToLower(candidates[min(n, len(candidates)-1)]), "_")
			if n >= len(candidates) {
				words += fmt.Sprint("_", n)
			}
			own := strings.Trim(strings.TrimPrefix(words+"_", prefix+"_"), "_")
			switch {
			case prefix == "" || len(parts) == 1:
				names[i] = cmp.Or(strings.TrimLeft(words, "_0123456789"), "api")
			case own == "" || own == "api":
				names[i] = prefix
			default:
				names[i] = prefix + "." + own
			}
		}
		taken[names[i]] = true
	}
	return names
}

var notInName = lazy.Regexp(`[^a-z0-9]+`)

// commonPrefix returns the word that most types and functions start with, if one does.
func commonPrefix(api *spec.API) string {
	counts, total, most := map[string]int{}, 0, 0
	for _, d := range api.Decls {
		switch d.(type) {
		case *spec.Struct, *spec.Enum, *spec.Alias, *spec.Export:
			total++
			words := cname.Words(d.Info().Name)
			if word := strings.ToLower(append(words, "")[0]); len(words) > 1 && !notInName().MatchString(word) && word[0] > '9' {
				counts[word]++
				most = max(most, counts[word])
			}
		}
	}
	for _, word := range slices.Sorted(maps.Keys(counts)) {
		if 3*counts[word] > total && counts[word] == most {
			return word
		}
	}
	return ""
}

// addIncludes gives api those of the outside headers that every target includes,
// and the others as a snippet.
func (im *importer) addIncludes(api *spec.API, outside []string) {
	api.Includes = slices.DeleteFunc(slices.Clone(im.readings[0].API.Includes), func(name string) bool {
		return !slices.Contains(outside, name) || slices.ContainsFunc(im.readings, func(r *reading) bool { return !slices.Contains(r.API.Includes, name) })
	})
	text := conditional(func(i int) (lines string) {
		for _, name := range im.readings[i].API.Includes {
			if slices.Contains(outside, name) && !slices.Contains(api.Includes, name) {
				lines += "#include <" + name + ">\n"
			}
		}
		return strings.TrimSpace(lines)
	})
	if text != "" {
		includes := &spec.Snippet{Item: spec.Item{Name: "platform_includes"}, C: text}
		api.Decls = slices.Concat([]spec.Decl{includes}, api.Decls)
	}
}
