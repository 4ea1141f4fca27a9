package sourcetree

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"abikit/internal/spec/cheader"
)

// Finder resolves the includes of some headers of one tree.
type Finder struct {
	tree     *Tree
	dirs     []string // as -I
	homes    []string // the folders of the headers
	excluded func(name string) bool

	mu         sync.Mutex
	answers    map[include]string
	names      map[string]string // the first path that led to each file
	passedOver []candidate
	unfound    []include
}

type include struct {
	name   string
	quoted bool
	from   string // a path
}

func (i include) String() string {
	if i.quoted {
		return `"` + i.name + `"`
	}
	return "<" + i.name + ">"
}

// candidate is a file that an include may have meant, and that was not taken for it.
type candidate struct {
	include
	path string
}

// Finder returns a finder for the named headers. The include folders are paths
// as the user gave them. An excluded file is not under review, so it raises no
// doubt and both sides may read one copy.
func (t *Tree) Finder(headers, includeDirs []string, excluded func(name string) bool) *Finder {
	f := &Finder{tree: t, excluded: excluded, answers: map[include]string{}, names: map[string]string{}}
	for _, dir := range includeDirs {
		f.dirs = append(f.dirs, absolute(dir))
	}
	for _, header := range headers {
		f.homes = append(f.homes, filepath.Dir(f.remember(t.Path(header))))
	}
	f.homes = slices.Compact(f.homes)
	return f
}

// Options returns what the reader of headers needs to read through f.
func (f *Finder) Options(defines []string) cheader.Options {
	return cheader.Options{ReadFile: f.tree.ReadFile, Find: f.find, Template: f.template, Defines: defines}
}

// remember gives one path to a file that links give several, for #pragma once.
func (f *Finder) remember(path string) string {
	end, _ := f.tree.storeOf(path).stat(path)
	if f.names[end] == "" {
		f.names[end] = path
	}
	return f.names[end]
}

// Reached reports whether the named file is one of the headers, or was included.
func (f *Finder) Reached(name string) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	path := f.tree.Path(name)
	end, k := f.tree.storeOf(path).stat(path)
	return k == file && f.names[end] != ""
}

func (f *Finder) find(name string, quoted bool, from string) (string, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	i := include{strings.ReplaceAll(name, `\`, "/"), quoted, f.tree.Path(from)}
	if answer, ok := f.answers[i]; ok {
		return answer, nil
	}
	m, err := f.lookUp(f.tree, i)
	if err == nil {
		m, err = f.borrow(i, m)
	}
	if err != nil {
		return "", err
	}
	if m.path == "" && m.foreign != "" && !f.excluded(f.tree.other.name(m.foreign)) {
		return "", fmt.Errorf("the only %s is the other side's %s, and a file that both sides read can show no change; "+
			"give this side its own copy, or --exclude it if it is a dependency", i, f.tree.other.name(m.foreign))
	}
	for _, path := range m.others {
		f.passedOver = append(f.passedOver, candidate{i, path})
	}
	switch {
	case m.path != "":
		f.answers[i] = f.tree.name(f.remember(m.path))
	case m.foreign != "":
		f.answers[i] = f.tree.name(m.foreign)
	case !cheader.IsSystemHeader(i.name):
		f.unfound = append(f.unfound, i)
		fallthrough
	default:
		f.answers[i] = ""
	}
	return f.answers[i], nil
}

// match is the outcome of looking for an include.
type match struct {
	path     string
	searched bool     // it lies in no folder that a compiler would plainly be given
	others   []string // what else it may be
	foreign  string   // the other tree's file, if this one has no twin of it
}

// standard lists the headers of ISO C. A project's file of such a name is
// nearly always meant to be included with its folder, or by an old compiler only.
var standard = strings.Fields("assert.h complex.h ctype.h errno.h fenv.h float.h inttypes.h iso646.h limits.h locale.h math.h setjmp.h " +
	"signal.h stdalign.h stdarg.h stdatomic.h stdbool.h stddef.h stdint.h stdio.h stdlib.h string.h threads.h time.h uchar.h wchar.h wctype.h")

// lookUp goes from where a compiler would look to where the file happens to be.
func (f *Finder) lookUp(t *Tree, i include) (m match, err error) {
	system, here := cheader.IsSystemHeader(i.name), filepath.Dir(i.from)
	try := func(name string, dirs ...string) bool {
		for _, dir := range dirs {
			path := filepath.Join(dir, name)
			end, k := t.store.stat(path)
			if k == file && t.isForeign(end) || k != file && t.isForeign(path) {
				if k == file && m.foreign == "" && !system {
					m.foreign = end
				}
				if k == file {
					path = end
				}
				path = t.twin(path)
				_, k = t.store.stat(path)
			}
			// A header that includes its own name means another, as with #include_next.
			if k == file && (path != i.from || i.quoted && dir == here) && !(system && t.holdsLibc(dir)) {
				m.path = path
				return true
			}
		}
		return false
	}
	switch {
	case filepath.IsAbs(i.name):
		try(i.name, "")
		return m, nil
	case i.quoted && try(i.name, here), try(i.name, f.dirs...):
		return m, nil
	case system && !i.quoted:
		evident, isStandard := try(i.name, f.evidentFolders(t)...), slices.Contains(standard, i.name)
		if evident && isStandard || !evident && !isStandard && try(i.name, here) {
			m.path, m.others = "", []string{m.path}
		}
		return m, nil
	}
	named := m.foreign // only what the user pointed at is worth an error
	found := try(i.name, f.nearFolders(t, i)...)
	m.foreign = named
	if found || !contains(t.root, i.from) {
		return m, nil
	}
	m.others, err = t.search(i)
	if len(m.others) > 0 && !system {
		nearness := func(path string) int { return len(commonFolder(here, path)) }
		slices.SortStableFunc(m.others, func(a, b string) int { return nearness(b) - nearness(a) })
		if len(m.others) == 1 || nearness(m.others[0]) > nearness(m.others[1]) {
			m.path, m.others, m.searched = m.others[0], m.others[1:], true
		}
	} else if _, rest, ok := strings.Cut(i.name, "/"); ok && !system && m.foreign == "" {
		// The folder in <audio/types.h> may come only with installing.
		m.searched = try(rest, append([]string{here}, f.homes...)...)
	}
	return m, err
}

// evidentFolders are those that the headers' users will give their compiler.
func (f *Finder) evidentFolders(t *Tree) []string {
	var dirs []string
	for _, home := range f.homes {
		own := []string{home}
		for dir := home; contains(t.root, dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			if filepath.Base(dir) == "include" {
				own[0] = dir
			}
			own = append(own, filepath.Join(dir, "include"))
		}
		dirs = append(dirs, own...)
	}
	return dirs
}

// nearFolders are the includer's and the headers', and those above them.
func (f *Finder) nearFolders(t *Tree, i include) []string {
	dirs := append([]string{filepath.Dir(i.from)}, f.homes...)
	loose := t.origin == "" && strings.Contains(i.name, "/") && !isCheckout(t.root)
	for _, dir := range slices.Compact(slices.Clone(dirs)) {
		for up := 0; dir != filepath.Dir(dir); up, dir = up+1, filepath.Dir(dir) {
			if contains(t.root, dir) {
				dirs = append(dirs, dir, filepath.Join(dir, "include"))
			} else if up <= nearbyDepth && loose {
				dirs = append(dirs, dir) // as for <audio/types.h> in audio/api.h
			}
		}
	}
	return dirs
}

// search returns the project's files that some -I would make i mean.
func (t *Tree) search(i include) ([]string, error) {
	all, err := t.list()
	tail := path.Clean(i.name)
	for strings.HasPrefix(tail, "../") {
		tail = tail[len("../"):]
	}
	tail = filepath.FromSlash("/" + tail)
	var found []string
	ends := map[string]bool{}
	for _, path := range all.files {
		if !strings.HasSuffix(path, tail) || path == i.from {
			continue
		}
		if end, k := t.store.stat(path); k == file && !ends[end] {
			found, ends[end] = append(found, path), true
		}
	}
	return found, err
}

// template returns the text of the project's files that a build may make the named header from.
// For a name with no folder, one that lies far from the headers may be another library's.
func (f *Finder) template(name string) (text string) {
	t := f.tree
	for _, suffix := range []string{".in", ".cmake", ".cmake.in"} {
		paths, _ := t.search(include{name: name + suffix}) // looking for the header has reported any error
		for _, path := range paths {
			if !strings.Contains(name, "/") && !slices.Contains(slices.Concat(f.homes, f.dirs), filepath.Dir(path)) {
				continue
			}
			data, err := t.store.read(path)
			if err != nil {
				return ""
			}
			text += string(data) + "\n"
		}
	}
	return text
}

// borrow lends a revision the header that a build has generated in the working
// tree. It was never committed, so its absence from the revision is no change.
func (f *Finder) borrow(i include, own match) (match, error) {
	working := f.tree.working
	if working == nil || own.path != "" && !(own.searched && working.is(own.path, file)) {
		return own, nil
	}
	m, err := f.lookUp(working, i)
	if err != nil || m.path == "" || !contains(working.root, m.path) || f.tree.is(m.path, file) && f.tree.storeOf(m.path) == f.tree.store {
		return own, err
	}
	all, err := working.list()
	if err != nil {
		return own, err
	}
	end, _ := working.store.stat(m.path)
	if _, listed := slices.BinarySearch(all.files, end); listed && !all.untracked[end] {
		return own, nil
	}
	f.tree.borrowed.Store(m.path, true)
	return match{path: m.path}, nil
}
