package cimport

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"abikit/internal/spec"
	"abikit/internal/spec/guess"
	"abikit/internal/spec/specfile"
)

const starterBanner = `# The header declares the API, and this file says what it means. These meanings are guesses: check
# them, and add the thread rules, what may be NULL, which pointers are out, and the other lengths.
`

// Starter returns a spec for the folder dir that describes the headers, each a path or
// <NAME>, and holds only guesses at their meanings.
func Starter(names []string, dir string, opts Options) (text []byte, notes []Note, err error) {
	h := specfile.Headers{Names: slices.Clone(names), IncludeDirs: slices.Clone(opts.IncludeDirs), Defines: opts.Defines, ReadFile: os.ReadFile}
	im, described, err := readDescribed(h)
	if err != nil {
		return nil, nil, err
	}
	bare, err := im.whole(h)
	if err != nil {
		return nil, nil, err
	}
	meant, err := guessed(bare)
	if err != nil {
		return nil, nil, err
	}
	first := described.Headers[0]
	meant.Name = apiNames([]*part{{}}, map[string]string{"": first}, "")[0]
	if folder, _, nested := strings.Cut(first, "/"); nested && len(names) > 1 {
		meant.Name = apiNames([]*part{{}}, map[string]string{"": folder}, "")[0]
	}
	meant.Prefix = cmp.Or(commonPrefix(bare), meant.Name)

	for i, header := range described.Headers {
		if described.Files[header] == nil {
			h.Names[i] = "<" + header + ">"
		}
	}
	for _, paths := range [][]string{h.Names, h.IncludeDirs} {
		for i, name := range paths {
			if !strings.HasPrefix(name, "<") && !filepath.IsAbs(name) {
				paths[i] = relative(dir, name)
			}
		}
	}
	text, err = specfile.MarshalMeanings(h, bare, meant)
	return append([]byte(starterBanner), text...), im.sortedNotes(), err
}

// relative returns the way from dir to name, with slashes.
func relative(dir, name string) string {
	from, _ := filepath.Abs(dir)
	to, _ := filepath.Abs(name)
	if way, err := filepath.Rel(from, to); err == nil {
		to = way
	}
	return path.Clean(filepath.ToSlash(to))
}

// guessed returns a copy of bare with those guesses that the loader accepts.
func guessed(bare *spec.API) (*spec.API, error) {
	api := bare.At(bare.Version)
	guess.Apply(api)
	api.Conventions, api.Version = bare.Conventions, bare.Version
	guess.Meanings(api)
	forgotten := map[spec.Decl]bool{}
	for {
		text := specfile.MarshalBare(&spec.Spec{APIs: []*spec.API{api}})
		_, err := specfile.Parse(scratchName, text)
		if err == nil || !forgetRefused(refusals(err, text, []*part{{decls: api.Decls}}), forgotten) {
			return api, err
		}
	}
}

// forgetRefused takes the guesses back from the refused declarations, and reports
// whether any still had them.
func forgetRefused(reasons map[spec.Decl]string, forgotten map[spec.Decl]bool) (some bool) {
	for d := range reasons {
		if !forgotten[d] {
			forgetMeanings(&spec.API{Decls: []spec.Decl{d}})
			forgotten[d], some = true, true
		}
	}
	return some
}
