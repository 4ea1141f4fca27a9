// Package sourcetree gives a project's files, on disk or at a git revision, and
// finds the one that an #include means without being told the include folders.
//
// A [Tree] speaks in names: slash-separated paths that suit a report. Those of a
// revision start at the top of the repository, and those on disk at the working
// folder. Inside the package, a path is absolute and its folders are no links.
package sourcetree

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// Tree is one copy of a project. Its methods may be called at once, except for
// [Separate], which comes before any reading.
type Tree struct {
	store  store
	root   string // the project's folder
	anchor string // the folder that answers to the other tree's anchor
	depth  int    // how many folders down from root a search goes
	base   string // where names start; "" if they are absolute
	origin string // goes before a name to say which revision it is of
	other  *Tree

	listed   sync.Once
	listing  listing
	listErr  error
	working  *Tree    // a revision's working tree, if there is one
	borrowed sync.Map // the paths that a revision takes from it
}

// store holds the files of a tree.
type store interface {
	// stat follows links, and returns where they end.
	stat(path string) (end string, k kind)
	read(path string) ([]byte, error)
}

type kind int

const (
	nothing kind = iota
	file
	folder
)

// listing is everything in a project.
type listing struct {
	files     []string // sorted
	untracked map[string]bool
	missing   map[string]string // the commit of each submodule that is not at hand
}

func (t *Tree) list() (*listing, error) {
	t.listed.Do(func() {
		t.listing = listing{untracked: map[string]bool{}, missing: map[string]string{}}
		switch rev, isRevision := t.store.(*revision); {
		case isRevision:
			rev.list(&t.listing)
		case isCheckout(t.root) && hasGit():
			t.listErr = listCheckout(t.root, &t.listing)
		default:
			t.listErr = walk(t.root, t.depth, t.isForeign, &t.listing)
		}
		t.listing.files = slices.DeleteFunc(t.listing.files, t.isForeign)
		slices.Sort(t.listing.files)
	})
	return &t.listing, t.listErr
}

// IsRevision reports whether the files come from git.
func (t *Tree) IsRevision() bool { return t.origin != "" }

// Close ends the programs that the tree started.
func (t *Tree) Close() {
	if rev, ok := t.store.(*revision); ok {
		rev.close()
	}
}

// Name returns the name of the file that the user would reach by path.
func (t *Tree) Name(path string) string { return t.name(absolute(path)) }

func (t *Tree) name(path string) string {
	rel, err := filepath.Rel(t.base, path)
	if err != nil || t.origin != "" && !filepath.IsLocal(rel) {
		return filepath.ToSlash(path)
	}
	return filepath.ToSlash(rel)
}

// Path is the inverse of [Tree.Name].
func (t *Tree) Path(name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(t.base, name)
}

// Place returns a name as a report shows it, with its revision if it has one.
func (t *Tree) Place(name string) string {
	if name == "" || filepath.IsAbs(name) {
		return name
	}
	return t.origin + name
}

// Local returns a file's path from the project's folder, or "" if it lies outside.
func (t *Tree) Local(name string) string {
	rel, _ := within(t.root, t.Path(name))
	return filepath.ToSlash(rel)
}

// IsFile reports whether name is a file, or a link to one.
func (t *Tree) IsFile(name string) bool { return t.is(t.Path(name), file) }

// IsFolder reports whether name is a folder, or a link to one.
func (t *Tree) IsFolder(name string) bool { return t.is(t.Path(name), folder) }

func (t *Tree) is(path string, want kind) bool {
	_, k := t.storeOf(path).stat(path)
	return k == want
}

func (t *Tree) storeOf(path string) store {
	if _, ok := t.borrowed.Load(path); ok {
		return t.working.store
	}
	return t.store
}

// ReadFile returns the named file's contents.
func (t *Tree) ReadFile(name string) ([]byte, error) {
	path := t.Path(name)
	data, err := t.storeOf(path).read(path)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = &fs.PathError{Op: "read", Path: t.Place(name), Err: pathErr.Err}
	}
	return data, err
}

// Open makes a tree an [fs.FS] for reading whole files.
func (t *Tree) Open(name string) (fs.File, error) {
	data, err := t.ReadFile(name)
	if err != nil {
		return nil, err
	}
	return contents{bytes.NewReader(data)}, nil
}

type contents struct{ *bytes.Reader }

func (contents) Stat() (fs.FileInfo, error) { return nil, errors.ErrUnsupported }
func (contents) Close() error               { return nil }

// Files returns the names of the files in and below a folder, sorted. It leaves
// out what git ignores, unless that is all there is.
func (t *Tree) Files(name string) ([]string, error) {
	dir, _ := t.store.stat(t.Path(name))
	var paths []string
	if t.origin != "" || isCheckout(t.root) {
		all, err := t.list()
		if err != nil {
			return nil, err
		}
		for submodule := range all.missing {
			if contains(dir, submodule) && t.moved(submodule) {
				return nil, fmt.Errorf("the submodule %s is not here; %s", t.Place(t.name(submodule)), fetchSubmodule)
			}
		}
		paths = slices.DeleteFunc(slices.Clone(all.files), func(path string) bool { return !contains(dir, path) })
	}
	if len(paths) == 0 && t.origin == "" {
		var all listing
		if err := walk(dir, anyDepth, t.isForeign, &all); err != nil {
			return nil, err
		}
		paths = slices.Sorted(slices.Values(all.files))
	}
	var names []string
	for _, path := range paths {
		if rel, _ := within(dir, path); t.is(path, file) {
			names = append(names, t.name(filepath.Join(t.Path(name), rel)))
		}
	}
	return names, nil
}

const fetchSubmodule = "fetch it with git submodule update --init, and in full if the clone is shallow"

// moved reports whether the other tree may hold something else in a submodule that is missing here.
func (t *Tree) moved(submodule string) bool {
	if t.other == nil {
		return false
	}
	theirs, err := t.other.list()
	return err != nil || theirs.missing[t.other.twin(submodule)] != t.listing.missing[submodule]
}

// Search returns the names of the project's files and folders whose paths end in tail.
func (t *Tree) Search(tail string) ([]string, error) {
	all, err := t.list()
	if err != nil {
		return nil, err
	}
	var names []string
	for _, path := range all.files {
		local, _ := within(t.root, path)
		if i := strings.LastIndex("/"+filepath.ToSlash(local)+"/", "/"+tail+"/"); i >= 0 {
			names = append(names, t.name(filepath.Join(t.root, local[:i+len(tail)])))
		}
	}
	return slices.Compact(names), nil
}

// within returns path as seen from dir if it lies in it.
func within(dir, path string) (rel string, ok bool) {
	rest, ok := strings.CutPrefix(path, strings.TrimSuffix(dir, separator))
	switch {
	case ok && rest == "":
		return ".", true
	case ok && strings.HasPrefix(rest, separator):
		return filepath.Clean("." + rest), true
	}
	return "", false
}

const separator = string(filepath.Separator)

func contains(dir, path string) bool {
	_, ok := within(dir, path)
	return ok
}

func commonFolder(a, b string) string {
	for !contains(a, b) && a != filepath.Dir(a) {
		a = filepath.Dir(a)
	}
	return a
}
