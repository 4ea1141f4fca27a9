package gen

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"abikit/gen/prose"
	"abikit/internal/atomicfile"
)

// Plan is what it takes to bring an output folder up to date.
type Plan struct {
	Changes []Change // by path

	dir    string
	files  map[string][]byte
	record record
}

// Change is one file that is not as the spec would have it.
type Change struct {
	Path  string // slash-separated, below the output folder
	State State
}

// State is what is wrong with a file.
type State int

// The states.
const (
	Missing  State = iota
	Outdated       // it differs from what the spec gives
	Obsolete       // the spec generated it once, and no longer does
)

func (s State) String() string { return [...]string{"missing", "outdated", "obsolete"}[s] }

// Compare holds the files that were made from specFile against the folder dir.
// It fails if one of them would replace a file that abigen did not write.
func Compare(dir, specFile string, files map[string][]byte) (*Plan, error) {
	source, err := sourceName(dir, specFile)
	if err != nil {
		return nil, err
	}
	p := &Plan{dir: dir, files: files}
	if p.record, err = readRecord(dir); err != nil {
		return nil, err
	}
	names := slices.Collect(maps.Keys(files))
	for name, from := range p.record {
		if from == source && files[name] == nil {
			names = append(names, name)
			delete(p.record, name)
		}
	}
	for name := range files {
		p.record[name] = source
	}

	slices.Sort(names)
	var errs []error
	for _, name := range names {
		errs = append(errs, p.compare(name))
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	return p, nil
}

func (p *Plan) compare(name string) error {
	want, wanted := p.files[name]
	have, err := os.ReadFile(p.path(name))
	switch {
	case errors.Is(err, fs.ErrNotExist) || err == nil && len(have) == 0:
		if wanted {
			p.Changes = append(p.Changes, Change{name, Missing})
		}
	case err != nil:
		return err
	case !wanted:
		if generated(have) { // else someone has made it their own
			p.Changes = append(p.Changes, Change{name, Obsolete})
		}
	case !generated(have):
		return fmt.Errorf("%s was not written by abigen, so nothing has been changed\n"+
			"  fix: move it away if the spec replaces it, or generate elsewhere with --out or the spec's output key", p.path(name))
	case !sameText(have, want):
		p.Changes = append(p.Changes, Change{name, Outdated})
	}
	return nil
}

func (p *Plan) path(name string) string { return filepath.Join(p.dir, filepath.FromSlash(name)) }

func generated(data []byte) bool {
	first, _, _ := bytes.Cut(data, []byte("\n"))
	return bytes.Contains(first, []byte(prose.Notice))
}

// sameText allows for a checkout that has turned line endings into CRLF.
func sameText(have, want []byte) bool {
	return bytes.Equal(have, want) || bytes.Equal(bytes.ReplaceAll(have, []byte("\r\n"), []byte("\n")), want)
}

// Apply carries out the plan. Each file is replaced in one step, and one that is
// up to date keeps its modification time.
func (p *Plan) Apply() error {
	// Removals come first, so that the record never forgets a file that is still there.
	for _, c := range p.Changes {
		if c.State == Obsolete {
			if err := p.remove(c.Path); err != nil {
				return err
			}
		}
	}
	if err := p.record.write(p.dir); err != nil {
		return err
	}
	for _, c := range p.Changes {
		if c.State != Obsolete {
			if err := atomicfile.Write(p.path(c.Path), p.files[c.Path], 0o644); err != nil {
				return err
			}
		}
	}
	return nil
}

// remove also removes the folders that this leaves empty.
func (p *Plan) remove(name string) error {
	if err := os.Remove(p.path(name)); err != nil {
		return err
	}
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if info, err := os.Lstat(p.path(dir)); err != nil || !info.IsDir() || os.Remove(p.path(dir)) != nil {
			break
		}
	}
	return nil
}
