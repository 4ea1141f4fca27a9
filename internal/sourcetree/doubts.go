package sourcetree

import (
	"bytes"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Doubt is a change that may have been missed: a file that an include could mean
// was not read, and differs from the other tree's.
type Doubt struct {
	File    string
	Message string
	Fix     string // empty if there is little ground for it, and no way to settle it
}

// Doubts returns the doubts that the includes so far have raised, but for those
// about a file that has been read some other way.
func (f *Finder) Doubts(read func(name string) bool) (doubts []Doubt) {
	t := f.tree
	for _, c := range f.passedOver {
		if name := t.name(c.path); !read(name) && !f.excluded(name) && t.differs(c.path) {
			folder := path.Clean(strings.TrimSuffix(t.fromWorkingFolder(c.path), path.Clean(c.name)))
			doubts = append(doubts, Doubt{
				File:    name,
				Message: fmt.Sprintf("%s includes %s, which may be %s, and that file has changed", t.Place(t.name(c.from)), c.include, t.Place(name)),
				Fix:     fmt.Sprintf("if it is meant, pass -I %s, and if not, --exclude %s", folder, t.Local(name)),
			})
		}
	}
	if len(f.unfound) == 0 {
		return doubts
	}
	all, _ := t.list() // the search for what was not found has reported any error
	for _, submodule := range slices.Sorted(maps.Keys(all.missing)) {
		name := t.name(submodule)
		if f.excluded(name) || !t.moved(submodule) {
			continue
		}
		suspect := slices.IndexFunc(f.unfound, func(i include) bool { return f.leadsInto(i, submodule) })
		i := f.unfound[max(suspect, 0)]
		d := Doubt{File: name, Message: fmt.Sprintf("%s includes %s, which may be in the submodule %s, and that has changed but is not here", t.Place(t.name(i.from)), i, name)}
		if suspect >= 0 || t.canFetchSubmodules() {
			d.Fix = fetchSubmodule + ", or else --exclude " + t.Local(name)
		}
		doubts = append(doubts, d)
	}
	return doubts
}

func (t *Tree) fromWorkingFolder(path string) string {
	return (&Tree{base: absolute(".")}).name(path)
}

// canFetchSubmodules is false for a repository with no files checked out.
func (t *Tree) canFetchSubmodules() bool {
	_, k := new(disk).stat(filepath.Join(t.root, ".gitmodules"))
	return k == file
}

// leadsInto reports whether the spelling of i, or an include folder, points at a submodule.
func (f *Finder) leadsInto(i include, submodule string) bool {
	first, _, _ := strings.Cut(i.name, "/")
	return strings.EqualFold(strings.TrimSuffix(first, ".h"), filepath.Base(submodule)) ||
		slices.ContainsFunc(slices.Concat(f.dirs, f.nearFolders(f.tree, i)), func(dir string) bool { return contains(submodule, filepath.Join(dir, i.name)) })
}

// differs reports whether the other tree has another text in the place of path, or none.
func (t *Tree) differs(path string) bool {
	text := func(t *Tree, path string) []byte {
		data, _ := t.store.read(path)
		return bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
	}
	return !t.listing.untracked[path] && !bytes.Equal(text(t, path), text(t.other, t.other.twin(path)))
}
