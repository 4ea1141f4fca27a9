package cpp

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"sort"
	"strings"

	"abikit/internal/clex"
	"abikit/internal/csystem"
	"abikit/internal/spec"
)

// Files finds, reads and tokenizes each file once, however many times it is
// preprocessed.
type Files struct {
	Read        func(path string) ([]byte, error)
	Find        func(name string, quoted bool, from string) (path string, err error) // optional; "" for no file of the project
	Template    func(name string) string                                             // optional: the text that a missing file is generated from, or ""
	IncludeDirs []string

	byPath    map[string]*file // nil for a path that cannot be read
	all       []*file          // by base
	size      int
	produced  int // tokens, by the last run
	defined   int // macros, by the last run
	spare     spareLists
	sums      map[clex.Offset]uint64 // of the tokens of each skipped branch
	found     map[inclusion]*file
	expanded  map[clex.Offset]expanded // by the Start of each macro
	templates map[string]string
	tallies   map[string]tally
	docs      map[[2]clex.Offset]string // each reading asks for the same again
}

type file struct {
	path     string
	text     string
	base     clex.Offset
	system   bool // it is text of our own
	tokens   []clex.Token
	comments []clex.Span
	lines    []int           // where each line starts
	guard    string          // the macro whose #ifndef encloses the whole file
	prefixes map[string]bool // the first words of the macros that it defines
}

// Error is a fault that ends preprocessing.
type Error struct {
	Pos     spec.Pos
	Message string
}

func (e *Error) Error() string { return e.Pos.String() + ": " + e.Message }

func (fs *Files) add(name, text string, system bool) (*file, error) {
	if fs.size+len(text) > MaxBytes {
		return nil, &Error{spec.Pos{File: name}, fmt.Sprintf("the header and its includes exceed the limit of %d MiB", MaxBytes>>20)}
	}
	if strings.IndexByte(text, 0) >= 0 {
		return nil, &Error{spec.Pos{File: name}, "holds NUL bytes, so it is binary or UTF-16; save the header as UTF-8"}
	}
	text = strings.TrimPrefix(text, "\uFEFF")
	if strings.Contains(text, "\r") {
		text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	}
	f := &file{path: name, text: text, base: clex.Offset(fs.size), system: system}
	fs.all, fs.size = append(fs.all, f), fs.size+len(text)+1

	lexed := clex.Lex(text, f.base, MaxTokens)
	f.tokens, f.comments = lexed.Tokens, lexed.Comments
	if lexed.Unclosed {
		return nil, &Error{fs.Pos(f.base + clex.Offset(f.comments[len(f.comments)-1].Start)), "this comment is never closed; end it with */"}
	}
	if len(f.tokens) > MaxTokens {
		return nil, &Error{spec.Pos{File: name}, fmt.Sprintf("it holds more than the limit of %d tokens", MaxTokens)}
	}
	f.guard = guardOf(f.tokens)
	fs.remember(name, f)
	return f, nil
}

func (fs *Files) remember(name string, f *file) {
	if fs.byPath == nil {
		fs.byPath, fs.sums, fs.found = map[string]*file{}, map[clex.Offset]uint64{}, map[inclusion]*file{}
		fs.docs, fs.tallies = map[[2]clex.Offset]string{}, map[string]tally{}
		fs.expanded, fs.templates = map[clex.Offset]expanded{}, map[string]string{}
	}
	fs.byPath[name] = f
}

// builtin returns text of our own as a file.
func (fs *Files) builtin(name, text string) (*file, error) {
	if f := fs.byPath[name]; f != nil {
		return f, nil
	}
	return fs.add(name, text, true)
}

// open reads a header that the user named.
func (fs *Files) open(name string) (*file, error) {
	name = path.Clean(filepath.ToSlash(name))
	if f := fs.byPath[name]; f != nil {
		return f, nil
	}
	data, err := fs.Read(name)
	if err != nil {
		return nil, err
	}
	return fs.add(name, string(data), false)
}

// inclusion is an #include in a file.
type inclusion struct {
	name string // with its quotes or brackets
	from *file
}

func (i inclusion) bare() string { return strings.ReplaceAll(i.name[1:len(i.name)-1], `\`, "/") }

// find returns the project's file that is meant, or nil if it has none.
func (fs *Files) find(i inclusion) (f *file, err error) {
	f, seen := fs.found[i]
	if !seen {
		f, err = fs.lookFor(i.bare(), i.name[0] == '"', i.from)
		if err == nil {
			fs.found[i] = f
		}
	}
	return f, err
}

// lookFor asks Find, if there is one. Else system headers come before IncludeDirs, so
// that -I /usr/include does not pull in one platform's C library. Last come the
// folders above from, where a project's <project/other.h> is found without any -I.
func (fs *Files) lookFor(name string, quoted bool, from *file) (*file, error) {
	if fs.Find != nil {
		found, err := fs.Find(name, quoted, from.path)
		if found == "" || err != nil {
			return nil, err
		}
		return fs.open(found)
	}
	if path.IsAbs(name) || filepath.IsAbs(name) {
		return fs.search(name, nil, "")
	}
	here := path.Dir(from.path)
	if quoted {
		if f, err := fs.search(name, nil, here); f != nil || err != nil {
			return f, err
		}
	}
	if csystem.IsHeader(name) {
		return nil, nil
	}
	dirs := append(fs.IncludeDirs[:len(fs.IncludeDirs):len(fs.IncludeDirs)], here)
	if strings.Contains(name, "/") && !strings.HasPrefix(name, ".") {
		dirs = append(dirs, here+"/..", here+"/../..", here+"/../../..")
	}
	return fs.search(name, from, dirs...)
}

// search returns the first file of that name in dirs, other than except.
func (fs *Files) search(name string, except *file, dirs ...string) (*file, error) {
	for _, dir := range dirs {
		candidate := path.Join(filepath.ToSlash(dir), name)
		f, seen := fs.byPath[candidate]
		if !seen {
			data, err := fs.Read(candidate)
			if err != nil {
				fs.remember(candidate, nil)
			} else if f, err = fs.add(candidate, string(data), false); err != nil {
				return nil, err
			}
		}
		if f != nil && f != except {
			return f, nil
		}
	}
	return nil, nil
}

// guardOf returns the macro tested by an #ifndef that encloses all of tokens.
func guardOf(tokens []clex.Token) string {
	if len(tokens) < 3 || tokens[0].Text != "#" || tokens[1].Text != "ifndef" {
		return ""
	}
	end := nextBranch(tokens, 1)
	if end+2 != len(tokens) || tokens[end+1].Text != "endif" {
		return ""
	}
	return tokens[2].Text
}

func (fs *Files) locate(at clex.Offset) (f *file, offset int) {
	f = fs.all[sort.Search(len(fs.all), func(i int) bool { return fs.all[i].base > at })-1]
	return f, int(at - f.base)
}

// Pos returns the file, line and column of a location.
func (fs *Files) Pos(at clex.Offset) spec.Pos {
	f, offset := fs.locate(at)
	if f.lines == nil {
		start := 0
		f.lines = make([]int, 0, strings.Count(f.text, "\n")+1)
		for line := range strings.SplitAfterSeq(f.text, "\n") {
			f.lines, start = append(f.lines, start), start+len(line)
		}
	}
	line, _ := slices.BinarySearch(f.lines, offset+1)
	return spec.Pos{File: f.path, Line: line, Column: offset - f.lines[line-1] + 1}
}

// Written returns the tokens from first to last as the author wrote them, or
// nil unless they lie in one file with no directive among them.
func (fs *Files) Written(first, last clex.Offset) []clex.Token {
	f, _ := fs.locate(first)
	index := func(at clex.Offset) int {
		return sort.Search(len(f.tokens), func(i int) bool { return f.tokens[i].At >= at })
	}
	from, to := index(first), index(last)
	if from > to || to == len(f.tokens) || f.tokens[to].At != last {
		return nil
	}
	for _, t := range f.tokens[from:to] {
		if isDirective(t) {
			return nil
		}
	}
	return f.tokens[from : to+1]
}
