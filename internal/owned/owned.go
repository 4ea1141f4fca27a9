// Package owned keeps a set of our files up to date in a folder that may also hold
// a user's. It serves abigen's output, the SDKs and built plugins.
//
// [Files.Plan] only reads the folder; nothing is written until [Plan.Apply].
package owned

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"abikit/internal/atomicfile"
	"abikit/internal/scratch"
)

// Files maps slash-separated paths below a folder to their contents.
type Files map[string][]byte

// Names returns the paths in order.
func (f Files) Names() []string { return slices.Sorted(maps.Keys(f)) }

// Claim tells our files from the user's. With the zero Claim, every file of the set
// is ours and no other is.
type Claim struct {
	// Earlier lists the files that the previous run wrote.
	Earlier []string
	// Owns reports whether a file, as it is now, is still ours.
	Owns func(name string, have []byte) bool
	// Text allows for a checkout that has turned line endings into CRLF.
	Text bool
}

// State is how a file differs from the set.
type State int

// The states.
const (
	Missing  State = iota
	Outdated       // it is ours, with other contents
	Foreign        // it is the user's, with other contents
	Obsolete       // it is ours, and no longer in the set
)

func (s State) String() string { return [...]string{"missing", "outdated", "foreign", "obsolete"}[s] }

// Change is one file that is not as the set would have it.
type Change struct {
	Name  string // slash-separated, below the folder
	Path  string
	State State
}

// Plan is what it takes to bring a folder up to date.
type Plan struct {
	Changes []Change // by name

	dir   string
	files Files
}

// Plan holds the set against the folder dir.
func (f Files) Plan(dir string, claim Claim) (*Plan, error) {
	p := &Plan{dir: dir, files: f}
	names := slices.Concat(f.Names(), claim.Earlier)
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if !filepath.IsLocal(name) {
			continue // Earlier comes from a file that anyone may have edited.
		}
		if err := p.compare(name, claim); err != nil {
			return nil, err
		}
	}
	return p, nil
}

func (p *Plan) compare(name string, claim Claim) error {
	want, wanted := p.files[name]
	have, err := os.ReadFile(p.path(name))
	missing := errors.Is(err, fs.ErrNotExist)
	if err != nil && !missing {
		return err
	}
	ours := claim.Owns == nil || claim.Owns(name, have)
	change := Change{Name: name, Path: p.path(name)}
	switch {
	case !wanted && (missing || !ours || p.isRenamedByCase(name)):
		return nil
	case !wanted:
		change.State = Obsolete
	case missing, len(have) == 0 && len(want) > 0:
		change.State = Missing
	case bytes.Equal(have, want), claim.Text && bytes.Equal(ToLF(have), ToLF(want)):
		return nil
	case ours:
		change.State = Outdated
	default:
		change.State = Foreign
	}
	p.Changes = append(p.Changes, change)
	return nil
}

func (p *Plan) path(name string) string { return filepath.Join(p.dir, filepath.FromSlash(name)) }

// isRenamedByCase reports whether old is a file of the set in another letter case,
// on a file system that ignores it.
func (p *Plan) isRenamedByCase(old string) bool {
	for name := range p.files {
		if strings.EqualFold(name, old) && SameFile(p.path(name), p.path(old)) {
			return true
		}
	}
	return false
}

// Paths returns those of the changes with one of the states, or of all if none is given.
func (p *Plan) Paths(states ...State) (paths []string) {
	for _, c := range p.Changes {
		if states == nil || slices.Contains(states, c.State) {
			paths = append(paths, c.Path)
		}
	}
	return paths
}

// Apply carries out the plan, replacing foreign files too: a caller that must spare
// them looks first. Each file is replaced in one step, and one that is up to date
// keeps its modification time.
func (p *Plan) Apply() error {
	for name := range p.files {
		scratch.Clear(filepath.Dir(p.path(name)))
	}
	for _, c := range p.Changes {
		var err error
		if c.State == Obsolete {
			err = p.remove(c.Name)
		} else {
			err = atomicfile.Write(c.Path, p.files[c.Name], 0o644)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// remove also removes the folders that this leaves empty.
func (p *Plan) remove(name string) error {
	if err := os.Remove(p.path(name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		info, err := os.Lstat(p.path(dir))
		if err != nil || !info.IsDir() || os.Remove(p.path(dir)) != nil {
			break
		}
	}
	return nil
}

// Write replaces the files that differ, and returns their paths.
func (f Files) Write(dir string, claim Claim) (changed []string, err error) {
	p, err := f.Plan(dir, claim)
	if err != nil {
		return nil, err
	}
	return p.Paths(), p.Apply()
}

// ToLF turns CRLF line endings into LF.
func ToLF(text []byte) []byte { return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")) }

// SameFile reports whether two paths lead to one file or folder.
func SameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
