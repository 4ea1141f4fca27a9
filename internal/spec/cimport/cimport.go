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
	"slices"
	"sort"
	"strings"

	"abikit/internal/lazy"
	"abikit/internal/spec"
	"abikit/internal/spec/diag"
	"abikit/internal/spec/guess"
	"abikit/internal/spec/lint"
	"abikit/internal/spec/specfile"

	"gopkg.in/yaml.v3"
)

// Options are what a compiler would be told about the headers.
type Options struct {
	IncludeDirs []string // as -I
	Defines     []string // as -D
}

// Note tells of something in a header that the imported spec does not model.
type Note struct {
	Pos     spec.Pos
	Message string
}

func (n Note) String() string { return n.Pos.String() + ": note: " + n.Message }

const importBanner = `# Imported from C, which cannot say what its values mean. State here the thread
# rules, what may be NULL, which pointers are out, and which length goes with which buffer.
`

// Import returns the text of a spec that declares what the headers do, with an
// API for each of them and for each header of the project that they include.
func Import(paths []string, grouping Grouping, opts Options) (text []byte, notes []Note, err error) {
	releases, err := readReleases(paths, grouping, opts)
	if err != nil {
		return nil, nil, err
	}
	im := &importer{versionMacros: map[string]spec.Conventions{}, versionFiles: map[string]string{}}
	im.releases = im.number(releases)
	im.release = im.releases[len(im.releases)-1]
	im.keepExportAttributes()
	if err := im.reconcile(); err != nil {
		return nil, nil, err
	}
	im.date()
	im.adoptVersionMacros()
	guess.Meanings(im.api())
	text, err = im.marshal()
	if err != nil {
		return nil, nil, err
	}
	return text, im.sortedNotes(), nil
}

// sortedNotes returns the notes, with one for each declaration that is kept as C.
func (im *importer) sortedNotes() []Note {
	for _, d := range im.api().Decls {
		if u, ok := d.(*spec.Unsupported); ok && !isSystem(u) {
			im.notef(u.Pos, "%s is kept as C: %s", u.Name, u.Reason)
		}
	}
	slices.SortStableFunc(im.notes, func(a, b Note) int {
		return cmp.Or(cmp.Compare(a.Pos.File, b.Pos.File), cmp.Compare(a.Pos.Line, b.Pos.Line))
	})
	return im.notes
}

// importer turns the first target's reading of the newest release into a spec.
// It edits that reading as one API, and divides it among the headers last.
type importer struct {
	*release
	releases      []*release                  // oldest first
	versionMacros map[string]spec.Conventions // those left to the generator, by file
	versionFiles  map[string]string           // the file of each of them
	notes         []Note
}

// reconcile makes the targets' readings one, and keeps as C what a spec has no form for.
func (im *importer) reconcile() error {
	if len(im.api().Decls) == 0 {
		return fmt.Errorf("%s declares nothing; does it need a -D?", im.api().Pos)
	}
	im.expandLostMacros()
	im.unifyTargets()
	im.keepUnrepeatable()
	im.declareUnsupportedAhead()
	im.leaveToSystem()
	return nil
}

func (im *importer) notef(pos spec.Pos, format string, args ...any) {
	im.notes = append(im.notes, Note{pos, fmt.Sprintf(format, args...)})
}

var exportAttribute = lazy.Regexp(`dllexport|dllimport|visibility *\( *"default"`)

// keepExportAttributes gives each function that has an export attribute the last macro before it
// that spells one. It tells of the first that has no such macro.
func (im *importer) keepExportAttributes() {
	attributes, lost := map[string]string{}, (*spec.Export)(nil)
	for _, r := range im.readings {
		macro := ""
		for _, d := range r.API.Decls {
			source, name := r.source(d), d.Info().Name
			switch e, isExport := d.(*spec.Export); {
			case !exportAttribute().MatchString(source):
			case strings.HasPrefix(source, "#define "+name+" ") && !strings.Contains(source, "deprecated"):
				macro = name
			case isExport && macro != "":
				attributes[name] = macro
			case isExport:
				lost = cmp.Or(lost, e)
			}
		}
	}
	for _, r := range im.readings { // or it would differ between them
		for _, d := range r.API.Decls {
			if e, ok := d.(*spec.Export); ok {
				e.Attribute = attributes[e.Name]
			}
		}
	}
	if lost != nil && lost.Attribute == "" {
		im.notef(lost.Pos, "%s, and any function like it, loses its export attribute; put that on its definition, or make it an entry point", lost.Name)
	}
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
	for _, member := range im.family {
		macros, file := spec.Conventions{MajorMacro: member.MajorMacro, MinorMacro: member.MinorMacro, VersionMacro: member.VersionMacro}, ""
		for _, name := range []*string{&macros.MajorMacro, &macros.MinorMacro, &macros.VersionMacro} {
			c, ok := api.Decl(*name).(*spec.Const)
			if ok && c.Value.Kind == spec.IntLiteral && origins[c].Macro && member.MinorBits < 32 && cmp.Or(file, c.Pos.File) == c.Pos.File &&
				im.standsAlone(c.Pos.File) && slices.MaxFunc(im.history(c.Pos.File).versions, spec.Version.Compare) == member.Version {
				generated[*name], im.versionFiles[*name], file = true, c.Pos.File, c.Pos.File
			} else {
				*name = ""
			}
		}
		if macros.VersionMacro != "" {
			macros.MinorBits = member.MinorBits
		}
		im.versionMacros[file] = macros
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
// loader refuses loses its guesses. If that does not help it is kept as C,
// and the loader's message becomes the reason.
func (im *importer) marshal() ([]byte, error) {
	forgotten := map[spec.Decl]bool{}
	for {
		parts, moved := im.divide()
		s, err := im.assemble(parts)
		if err != nil {
			return nil, err
		}
		text := append([]byte(importBanner), specfile.Marshal(s)...)
		loaded, err := specfile.Parse(scratchName, text)
		if err == nil {
			im.noteMoves(moved)
			im.waive(s, loaded)
			return append([]byte(importBanner), specfile.Marshal(s)...), nil
		}
		if forgetRefused(refusals(err, text, parts), forgotten) {
			continue
		}
		if err := im.keepRefused(err, text, parts); err != nil {
			return nil, err
		}
	}
}

// keepRefused keeps as C the declarations that the loader's errors in text are about.
func (im *importer) keepRefused(err error, text []byte, parts []*part) error {
	reasons := refusals(err, text, parts)
	if len(reasons) == 0 {
		return fmt.Errorf("%s cannot be made into a spec that loads: %w", im.api().Pos, err)
	}
	im.keepAsC(reasons, im.readings[0].source)
	return nil
}

// refusals traces the loader's errors in text back to the parts' declarations.
func refusals(err error, text []byte, parts []*part) map[spec.Decl]string {
	type entries struct{ Decls []yaml.Node }
	var written struct {
		Decls []yaml.Node
		APIs  []entries
	}
	var faults diag.Diagnostics
	if !errors.As(err, &faults) || yaml.Unmarshal(text, &written) != nil {
		return nil
	}
	var lines []int
	var decls []spec.Decl
	for i, api := range append(written.APIs, entries{written.Decls})[:len(parts)] {
		for _, entry := range api.Decls[len(api.Decls)-len(parts[i].decls):] { // after any platform_includes
			lines = append(lines, entry.Line)
		}
		decls = append(decls, parts[i].decls...)
	}
	reasons := map[spec.Decl]string{}
	for _, fault := range slices.Backward(faults) {
		i := sort.SearchInts(lines, fault.Pos.Line+1) - 1
		if i < 0 {
			continue
		}
		switch d := decls[i]; d.(type) {
		case *spec.Snippet, *spec.Unsupported:
		default:
			reasons[d], _, _ = strings.Cut(fault.Message, " at "+scratchName)
		}
	}
	return reasons
}

// noteMoves gives one note to what each header had to hand to another.
func (im *importer) noteMoves(moved map[spec.Decl]*part) {
	var pairs [][2]string
	decls := map[[2]string][]*spec.Item{}
	for _, d := range im.api().Decls {
		if p := moved[d]; p != nil {
			pair := [2]string{d.Info().Pos.File, p.file}
			if decls[pair] == nil {
				pairs = append(pairs, pair)
			}
			decls[pair] = append(decls[pair], d.Info())
		}
	}
	for _, pair := range pairs {
		first, with := decls[pair][0], ""
		if n := len(decls[pair]); n > 1 {
			with = fmt.Sprintf(", with %d more", n-1)
		}
		im.notef(first.Pos, "%s moves to %s%s: that header needs it, and cannot include this one first", first.Name, im.headers[pair[1]], with)
	}
}

// waive accepts what lint finds in loaded, which is s written and read back. It has
// shipped, and generating must not wait for a fix that would break the ABI.
// Each finding still gets a note.
func (im *importer) waive(s, loaded *spec.Spec) {
	positions := map[string]spec.Pos{}
	for _, d := range im.api().Decls {
		positions[d.Info().Name] = d.Info().Pos
	}
	for s := range im.api().Structs() {
		for _, f := range s.Fields {
			positions[s.Name+"."+f.Name] = f.Pos
		}
	}
	for _, finding := range lint.Check(loaded) {
		api := s.APIs[sort.Search(len(loaded.APIs)-1, func(i int) bool { return loaded.APIs[i+1].Pos.Line > finding.Pos.Line })]
		subject, _, _ := strings.Cut(finding.Message, " ")
		owner, _, _ := strings.Cut(subject, ".")
		if w := (spec.Waiver{Rule: finding.Rule, Subject: subject, Reason: "shipped before the import"}); !slices.Contains(api.Waivers, w) {
			api.Waivers = append(api.Waivers, w)
			im.notef(cmp.Or(positions[subject], positions[owner], api.Pos), "%s [%s, waived]", finding.Message, finding.Rule)
		}
	}
}
