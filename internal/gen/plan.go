package gen

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"abikit/internal/gen/prose"
	"abikit/internal/owned"
	"abikit/internal/spec"
)

// listFile says, in the output folder, which spec generated each file there. The
// notice in a file is not proof enough to remove it: it may come from another spec,
// or be part of an SDK that was copied in.
const listFile = ".abigen"

// Plan is what it takes to bring an output folder up to date.
type Plan struct {
	*owned.Plan

	dir  string
	list []byte // the new text of listFile
}

// origin is what a file was generated from, and for which language.
type origin struct{ source, language string }

// Compare holds what was made from specFile against the folder dir. It fails if that
// would replace a file that abigen did not write. Files of the spared languages stay as they are.
func Compare(dir, specFile string, out *Output, spared spec.Languages) (*Plan, error) {
	source, err := sourceName(dir, specFile)
	if err != nil {
		return nil, err
	}
	sources, err := readList(dir)
	if err != nil {
		return nil, err
	}
	claim := owned.Claim{Owns: carriesNotice, Text: true}
	for name, from := range sources {
		if l, ok := spec.ParseLanguage(from.language); from.source == source && !(ok && spared.Has(l) || spared != 0 && from.language == "") {
			claim.Earlier = append(claim.Earlier, name)
			delete(sources, name)
		}
	}
	for name, language := range out.madeFor {
		sources[name] = origin{source, language}
	}
	plan, err := owned.Files(out.Files).Plan(dir, claim)
	if err != nil {
		return nil, err
	}
	for _, path := range plan.Paths(owned.Foreign) {
		err = errors.Join(err, fmt.Errorf("%s was not written by abigen, so nothing has been changed\n"+
			"  fix: move it away if the spec replaces it, or generate elsewhere with --out or the spec's output key", path))
	}
	return &Plan{plan, dir, formatList(sources)}, err
}

// Apply writes the list last, so that it never forgets a file that is still there.
func (p *Plan) Apply() error {
	if err := p.Plan.Apply(); err != nil {
		return err
	}
	_, err := owned.Files{listFile: p.list}.Write(p.dir, owned.Claim{Text: true})
	return err
}

func carriesNotice(_ string, text []byte) bool {
	first, _, _ := bytes.Cut(text, []byte("\n"))
	return bytes.Contains(first, []byte(prose.Notice))
}

// sourceName returns the spec's path from the output folder.
func sourceName(dir, specFile string) (string, error) {
	dir, dirErr := filepath.Abs(dir)
	specFile, specErr := filepath.Abs(specFile)
	if name, err := filepath.Rel(dir, specFile); err == nil { // there is none across Windows drives
		specFile = name
	}
	return filepath.ToSlash(specFile), errors.Join(dirErr, specErr)
}

// readList maps each generated file to its origin. It passes over what it does not
// understand, such as the marks of a merge: to forget a file is safe.
func readList(dir string) (map[string]origin, error) {
	path := filepath.Join(dir, listFile)
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if len(text) > 0 && !bytes.Contains(text, []byte(prose.Notice)) {
		return nil, fmt.Errorf("%s was not written by abigen, which lists its output under that name\n  fix: move it away", path)
	}
	sources := map[string]origin{}
	for line := range strings.Lines(string(text)) {
		if source, rest, ok := strings.Cut(strings.TrimSpace(line), "\t"); ok {
			name, language, _ := strings.Cut(rest, "\t")
			sources[name] = origin{source, language}
		}
	}
	return sources, nil
}

func formatList(sources map[string]origin) []byte {
	text := fmt.Appendf(nil, "# %s\n# What each spec generated here, so that abigen can remove what it no longer does.\n", prose.Notice)
	for _, name := range slices.Sorted(maps.Keys(sources)) {
		text = fmt.Appendf(text, "%s\n", strings.TrimSpace(sources[name].source+"\t"+name+"\t"+sources[name].language))
	}
	return text
}
