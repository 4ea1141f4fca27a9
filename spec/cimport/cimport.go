// Package cimport makes a spec from C headers, with the history that their
// releases show.
//
// The spec is known to load, and generates headers that a review calls the same
// as the originals. What a spec cannot model is kept as C, with a note.
package cimport

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"sort"
	"strings"

	"abikit/spec"
	"abikit/spec/cheader"

	"gopkg.in/yaml.v3"
)

// Note tells of something in a header that the imported spec does not model.
type Note struct {
	Pos     spec.Pos
	Message string
}

func (n Note) String() string { return n.Pos.String() + ": note: " + n.Message }

const importBanner = `# Imported from C, which cannot say what its values mean. State here the thread
# rules, what may be NULL, which pointers are out, and which length goes with which buffer.
`

// Import returns the text of a spec that declares what the headers do. The spec
// is known to load. What it cannot model it keeps as C, with a note.
func Import(paths []string, grouping Grouping, opts cheader.Options) (text []byte, notes []Note, err error) {
	releases, err := readReleases(paths, grouping, opts)
	if err != nil {
		return nil, nil, err
	}
	im := new(importer)
	releases = im.number(releases)
	im.release = releases[len(releases)-1]
	if len(im.api().Decls) == 0 {
		return nil, nil, fmt.Errorf("%s declares nothing; does it need a -D?", im.api().Pos)
	}
	if err := im.describe(releases); err != nil {
		return nil, nil, err
	}
	im.unifyTargets()
	im.keepUnrepeatable()
	im.declareUnsupportedAhead()
	im.leaveToSystem()
	im.adoptVersionMacros()
	im.date(releases)
	inferStrings(im.api())
	if text, err = im.marshal(); err != nil {
		return nil, nil, err
	}
	for _, d := range im.api().Decls {
		if u, ok := d.(*spec.Unsupported); ok && !isSystem(u) {
			im.notef(u.Pos, "%s is not modelled: %s", u.Name, u.Reason)
		}
	}
	slices.SortStableFunc(im.notes, func(a, b Note) int {
		return cmp.Or(cmp.Compare(a.Pos.File, b.Pos.File), cmp.Compare(a.Pos.Line, b.Pos.Line))
	})
	return text, im.notes, nil
}

// importer turns the first target's reading of the newest release into a spec.
type importer struct {
	*release
	output spec.Output
	notes  []Note
}

func (im *importer) spec() *spec.Spec {
	return &spec.Spec{APIs: []*spec.API{im.api()}, Output: im.output}
}

func (im *importer) notef(pos spec.Pos, format string, args ...any) {
	im.notes = append(im.notes, Note{pos, fmt.Sprintf(format, args...)})
}

// describe names the API and gives it a spec's defaults.
func (im *importer) describe(releases []*release) error {
	api := im.api()
	prefix := commonPrefix(api)
	name := strings.TrimLeft(notInName.ReplaceAllString(strings.ToLower(cmp.Or(prefix, api.Name)), "_"), "_0123456789")
	defaults, err := spec.Parse(api.Pos.File, fmt.Appendf(nil, "format: %d\napi: %q\ndecls: []\n", spec.Format, cmp.Or(name, "api")))
	if err != nil {
		return err
	}
	im.output = defaults.Output
	model := defaults.APIs[0]
	if api.Header != filepath.Base(releases[0].api().Pos.File) || !headerName.MatchString(api.Header) {
		api.Header = model.Header
	}
	api.Name, api.Go, api.Prefix, api.MinorBits = model.Name, model.Go, cmp.Or(prefix, model.Prefix), cmp.Or(api.MinorBits, model.MinorBits)
	api.Doc = im.readings[0].Preambles[api.Pos.File]
	api.First, api.Released, api.Version = releases[0].version, spec.Version{}, im.version
	return nil
}

var (
	notInName  = regexp.MustCompile(`[^a-z0-9]+`)
	headerName = regexp.MustCompile(`^\w[\w.-]*\.h$`)
	firstWord  = regexp.MustCompile(`^(?:([A-Za-z][A-Za-z0-9]*)_|([A-Z]?[a-z][a-z0-9]*|[A-Z]{2,})[A-Z][a-z])`)
)

// commonPrefix returns the word that most types and functions start with, if one does.
func commonPrefix(api *spec.API) string {
	counts, total, most := map[string]int{}, 0, 0
	for _, d := range api.Decls {
		switch d.(type) {
		case *spec.Struct, *spec.Enum, *spec.Alias, *spec.Export:
			total++
			if m := firstWord.FindStringSubmatch(d.Info().Name); m != nil {
				word := strings.ToLower(m[1] + m[2])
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

// spelledName returns d's name as C spells it. An anonymous enum goes by its first value.
func spelledName(d spec.Decl) string {
	switch d := d.(type) {
	case *spec.Struct:
		if d.Naming == spec.TagOnly {
			return d.Keyword() + " " + d.Name
		}
	case *spec.Enum:
		switch d.Naming {
		case spec.TagOnly:
			return "enum " + d.Name
		case spec.Untagged:
			return d.Values[0].Name
		}
	}
	return d.Info().Name
}

// adoptVersionMacros leaves the version macros to the generator, so that they
// move with each freeze, and keeps what is built from them as C so that it does too.
func (im *importer) adoptVersionMacros() {
	api, origins := im.api(), im.readings[0].Origins
	generated := map[string]bool{}
	for _, name := range []*string{&api.MajorMacro, &api.MinorMacro, &api.VersionMacro} {
		if c, ok := api.Decl(*name).(*spec.Const); ok && c.Value.Kind == spec.IntLiteral && origins[c].Macro && api.MinorBits < 32 && im.stated == im.version {
			generated[*name] = true
		} else {
			*name = ""
		}
	}
	if api.VersionMacro == "" {
		api.MinorBits = 16
	}
	api.Decls = slices.DeleteFunc(api.Decls, func(d spec.Decl) bool { return generated[d.Info().Name] && origins[d].Macro })
	for grew := true; grew; {
		grew = false
		for i, d := range api.Decls {
			from, name := origins[d], d.Info().Name
			if generated[name] || !slices.ContainsFunc(from.Mentions, func(name string) bool { return generated[name] }) {
				continue
			}
			generated[name], grew = true, true
			api.Decls[i] = &spec.Snippet{Item: *d.Info(), C: from.C}
		}
	}
}

const scratchName = "the imported spec"

// marshal writes the spec. A spec is stricter than C, so a declaration that the
// loader refuses is kept as C, and the loader's message becomes the reason.
func (im *importer) marshal() ([]byte, error) {
	for {
		text := append([]byte(importBanner), spec.Marshal(im.spec())...)
		loaded, err := spec.Parse(scratchName, text)
		if err == nil {
			im.waive(spec.Lint(loaded))
			return append([]byte(importBanner), spec.Marshal(im.spec())...), nil
		}
		var faults spec.Diagnostics
		var entries struct{ Decls []yaml.Node }
		if !errors.As(err, &faults) || yaml.Unmarshal(text, &entries) != nil {
			return nil, err
		}
		reasons := map[spec.Decl]string{}
		for _, fault := range slices.Backward(faults) {
			i := sort.Search(len(entries.Decls), func(i int) bool { return entries.Decls[i].Line > fault.Pos.Line }) - 1
			if i < 0 {
				continue
			}
			switch d := im.api().Decls[i]; d.(type) {
			case *spec.Snippet, *spec.Unsupported:
			default:
				reasons[d], _, _ = strings.Cut(fault.Message, " at "+scratchName)
			}
		}
		if len(reasons) == 0 {
			return nil, fmt.Errorf("%s cannot be made into a spec that loads: %w", im.api().Pos, err)
		}
		im.keepAsC(reasons, im.readings[0].source)
	}
}

// waive accepts what lint finds, since it has shipped and generating must not
// wait for a fix that would break the ABI. Each finding still gets a note.
func (im *importer) waive(findings spec.Diagnostics) {
	api, positions := im.api(), map[string]spec.Pos{}
	for _, d := range api.Decls {
		positions[d.Info().Name] = d.Info().Pos
	}
	for s := range api.Structs() {
		for _, f := range s.Fields {
			positions[s.Name+"."+f.Name] = f.Pos
		}
	}
	waived := map[spec.Waiver]bool{}
	for _, finding := range findings {
		subject, _, _ := strings.Cut(finding.Message, " ")
		owner, _, _ := strings.Cut(subject, ".")
		if w := (spec.Waiver{Rule: finding.Rule, Subject: subject, Reason: "shipped before the import"}); !waived[w] {
			waived[w], api.Waivers = true, append(api.Waivers, w)
			im.notef(cmp.Or(positions[subject], positions[owner], api.Pos), "%s [%s, waived]", finding.Message, finding.Rule)
		}
	}
}
