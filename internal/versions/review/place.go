package review

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"abikit/internal/lazy"
	"abikit/internal/sourcetree"
	"abikit/internal/spec/diag"
	"abikit/internal/spec/specfile"
)

// place is where a side's files are, before any is read.
type place struct {
	label string
	tree  *sourcetree.Tree // nil for a release, which its label names
	paths []Listed         // as the user would reach them
	named bool             // by the user, so it is no use looking elsewhere
}

var releaseForm = lazy.Regexp(`^[^/\\@]+@[\d.]*$`)

const sideForms = "a side is a spec, a C header, a folder of headers, API@MAJOR.MINOR or git:REV[:PATH]"

// locate finds what arg names. It leaves the paths of git:REV to [Reviewer.imply].
func locate(arg string) (*place, error) {
	_, err := os.Stat(arg)
	switch rest, isGit := strings.CutPrefix(arg, "git:"); {
	case err == nil:
		return &place{label: arg, tree: sourcetree.OnDisk(arg), paths: []Listed{{Path: arg}}, named: true}, nil
	case isGit:
		name, file, hasPath := strings.Cut(rest, ":")
		tree, err := sourcetree.AtRevision(name)
		p := &place{label: arg, tree: tree, named: hasPath}
		if err == nil && hasPath {
			// As for git, the path starts at the top unless it begins with ./ or ../.
			if first, _, _ := strings.Cut(file, "/"); first != "." && first != ".." {
				file = tree.Path(file)
			}
			p.paths = []Listed{{Path: file}}
		}
		return p, err
	case releaseForm().MatchString(arg):
		return &place{label: arg}, nil
	case os.IsNotExist(err):
		return nil, fmt.Errorf("there is no file %s; %s", arg, sideForms)
	}
	return nil, err
}

func (p *place) close() {
	if p != nil && p.tree != nil {
		p.tree.Close()
	}
}

// imply gives paths to a side that names none: those of the other side, if they
// are in the repository, or else the project's headers, or else its spec.
func (r *Reviewer) imply(p, other *place) error {
	if p.tree == nil || p.paths != nil {
		return nil
	}
	file, err := specfile.Find(".")
	switch {
	case other.named && p.tree.Local(p.tree.Name(other.paths[0].Path)) != "" && (p.tree.IsRevision() || other.tree.IsRevision()):
		p.paths = other.paths
	case r.Headers != nil:
		p.paths = r.Headers
	case err == nil:
		p.paths = []Listed{{Path: file}}
	default:
		example := "git:REV"
		for _, side := range []*place{other, p} {
			if side.tree != nil && side.tree.IsRevision() && !side.named {
				example = side.label
			}
		}
		return fmt.Errorf("nothing says what to compare; name it, as in %s:include/api.h, or list the headers in %s", example, cmp.Or(r.File, SettingsName))
	}
	return nil
}

// isSpec reports whether the side is a spec or a snapshot.
func (p *place) isSpec() bool {
	return p.tree == nil || len(p.paths) == 1 && slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(p.paths[0].Path)))
}

// headerSet is the headers that a side stands for.
type headerSet struct {
	names    map[string]string // each one's name in its tree, by a key that its twin on the other side shares
	oneNamed bool              // the side is one header, and not a folder that holds one
}

// headers lists the side's headers. An older side may lack some of what the
// settings list, or have it in another folder.
func (p *place) headers(older bool) (headerSet, error) {
	set := headerSet{names: map[string]string{}}
	for _, listed := range p.paths {
		name := p.tree.Name(listed.Path)
		found, err := p.expand(name)
		if len(found) == 0 && err == nil && older && !p.named {
			name, err = p.formerName(name)
			if name != "" {
				found, err = p.expand(name)
			}
		}
		if err != nil {
			return set, err
		}
		if len(found) == 0 && (!older || len(p.paths) == 1) {
			return set, p.lacks(listed)
		}
		for key, name := range found {
			if len(p.paths) > 1 {
				key = path.Join(filepath.ToSlash(listed.Path), key)
			}
			set.names[key] = name
		}
		set.oneNamed = len(p.paths) == 1 && found[""] != ""
	}
	if len(set.names) == 0 {
		return set, p.lacks(p.paths[0])
	}
	return set, nil
}

// expand returns the headers that a name stands for, by their paths from it.
func (p *place) expand(name string) (map[string]string, error) {
	if p.tree.IsFile(name) {
		return map[string]string{"": name}, nil
	}
	folder, glob := name, []string{"**", "*.h"}
	if !p.tree.IsFolder(name) {
		for glob = nil; isGlob(folder) && !p.tree.IsFolder(folder); folder = path.Dir(folder) {
			glob = slices.Insert(glob, 0, path.Base(folder))
		}
	}
	if glob == nil || !p.tree.IsFolder(folder) {
		return nil, nil
	}
	files, err := p.tree.Files(folder)
	found := map[string]string{}
	for _, file := range files {
		rel, _ := filepath.Rel(p.tree.Path(folder), p.tree.Path(file))
		if strings.EqualFold(path.Ext(file), ".h") && (folder == name || matchesFrom(glob, globParts(rel))) {
			found[filepath.ToSlash(rel)] = file
		}
	}
	return found, err
}

// formerName returns the one file or folder that ends most like name, or "".
func (p *place) formerName(name string) (string, error) {
	for tail := p.tree.Local(name); tail != "" && len(p.paths) == 1; _, tail, _ = strings.Cut(tail, "/") {
		if found, err := p.tree.Search(tail); len(found) == 1 {
			return found[0], nil
		} else if len(found) > 1 || err != nil {
			return "", err
		}
	}
	return "", nil
}

// lacks is the error for a path that stands for no header.
func (p *place) lacks(listed Listed) error {
	name := p.tree.Name(listed.Path)
	problem, fix := "there is no "+p.tree.Place(name), "give its path from this file's folder"
	switch {
	case p.tree.IsFolder(name) || isGlob(name):
		problem, fix = p.tree.Place(name)+" holds no header", "name a folder with files that end in .h, or the header itself"
	case p.tree.IsRevision() && p.named:
		fix = "the path starts at the top of the repository, unless it begins with ./"
	case p.tree.IsRevision():
		fix = "say where it was then, as in " + p.label + ":PATH"
	case listed.Pos.Line == 0:
		fix = "name the new side too"
	}
	if listed.Pos.Line == 0 {
		return fmt.Errorf("%s; %s", problem, fix)
	}
	return diag.Diagnostics{{Pos: listed.Pos, Rule: "bad-setting", Message: problem, Fix: fix}}
}
