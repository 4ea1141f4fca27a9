package versions

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"abikit/internal/atomicfile"
	"abikit/internal/sourcetree"
	"abikit/internal/spec"
	"abikit/internal/spec/specfile"
)

// Undo takes back the newest release of the named APIs, or of each whose snapshot git has
// never committed: it becomes the coming minor again. Afterwards p is out of date.
func (p *Project) Undo(apis ...string) ([]Frozen, error) {
	if err := errors.Join(p.knows(apis), p.CheckSnapshots()); err != nil {
		return nil, err
	}
	inGit := sourcetree.Checkout(p.root) != ""
	if !inGit && len(apis) == 0 && len(p.Spec.APIs) > 1 {
		return nil, errors.New("outside a git checkout nothing shows which freeze was the last; name the APIs")
	}
	var undone []Frozen
	specs := map[string][]byte{}
	for _, api := range p.Spec.APIs {
		named, released := slices.Contains(apis, api.Name), p.Released(api.Name)
		if len(released) == 0 || len(apis) > 0 && !named {
			continue
		}
		newest := Frozen{releaseName(api.Name, api.Released), p.osPath(p.snapshotPath(api.Name, api.Released))}
		committed, err := isCommitted(newest.File, inGit)
		switch {
		case err != nil:
			return nil, err
		case committed && named:
			return nil, fmt.Errorf("%s is committed, so others may rely on it; make the change in the next minor", newest.Release)
		case committed:
			continue
		}
		var previous spec.Version
		if len(released) > 1 {
			previous = released[len(released)-2]
		}
		thaw := func(data []byte, api *spec.API) ([]byte, error) { return specfile.Thaw(data, api, previous) }
		if err := editSpec(specs, api, thaw); err != nil {
			return nil, err
		}
		undone = append(undone, newest)
	}
	// If this is cut short, what is left is a freeze that was cut short, which Freeze completes.
	for file, data := range specs {
		if err := atomicfile.Write(file, data, 0o644); err != nil {
			return nil, err
		}
	}
	for _, f := range undone {
		if err := os.Remove(f.File); err != nil {
			return nil, err
		}
	}
	return undone, nil
}

// isCommitted reports whether a commit on any branch holds the file as it is.
func isCommitted(file string, inGit bool) (bool, error) {
	if !inGit {
		return false, nil
	}
	git := func(args ...string) (string, error) {
		out, err := exec.Command("git", append([]string{"-C", filepath.Dir(file)}, args...)...).Output()
		if err != nil {
			return "", fmt.Errorf("cannot ask git whether %s is committed: %w", file, err)
		}
		return strings.TrimSpace(string(out)), nil
	}
	object, err := git("hash-object", filepath.Base(file))
	if err != nil {
		return false, err
	}
	changes, err := git("log", "--all", "--raw", "--no-abbrev", "--format=", "--", filepath.Base(file))
	return strings.Contains(changes, object), err
}
