package content

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"abikit/internal/lazy"
)

// Limits of a pack.
const (
	MaxFiles = 4096 // that match
	MaxDepth = 16   // of folders below scripts/; deeper ones are not read
)

// shelf is a folder of a pack that holds one kind of content.
type shelf struct {
	kind      Kind
	extension string
	depth     int
}

var shelves = map[string]shelf{
	"missions": {Mission, ".cwmission", 0},
	"rules":    {Rules, ".rules", 0},
	"scripts":  {Script, ".xml", MaxDepth},
	"lists":    {List, ".txt", 0},
	"datacore": {DataCore, ".toml", 0},
}

// Scan lists the content of the pack in dir, by name. Extensions and the five
// folders match in any letter case, as packs are mostly made on Windows; names
// spell the folder in lower case.
func Scan(id, dir string) ([]Item, error) {
	entries, err := readDir(dir, "the pack")
	if err != nil {
		return nil, err
	}
	s := scanner{id: id}
	for _, e := range entries {
		name := strings.ToLower(e.Name())
		if shelf, ok := shelves[name]; ok && isFolder(e) {
			if err := s.walk(shelf, filepath.Join(dir, e.Name()), name, shelf.depth); err != nil {
				return nil, err
			}
		}
	}
	slices.SortFunc(s.items, byName)
	for i := 1; i < len(s.items); i++ {
		if name := s.items[i].Name; name == s.items[i-1].Name {
			return nil, fmt.Errorf("%s is in two folders that differ only in letter case; keep one", name)
		}
	}
	return s.items, nil
}

type scanner struct {
	id    string
	items []Item
}

func (s *scanner) walk(shelf shelf, dir, name string, depth int) error {
	entries, err := readDir(dir, name)
	if err != nil {
		return err
	}
	for _, e := range entries {
		switch kind := shelf.kindOf(e.Name()); {
		case isFolder(e) && depth > 0:
			if err := s.walk(shelf, filepath.Join(dir, e.Name()), name+"/"+e.Name(), depth-1); err != nil {
				return err
			}
		case e.Type().IsRegular() && kind != "":
			if len(s.items) == MaxFiles {
				return fmt.Errorf("too many files: the limit is %d", MaxFiles)
			}
			s.items = append(s.items, Item{kind, s.id, name + "/" + e.Name(), filepath.Join(dir, e.Name())})
		}
	}
	return nil
}

var scomName = lazy.Regexp(`^[a-z0-9_]{1,100}\.scom$`)

// kindOf returns "" for a file that is no content.
func (s shelf) kindOf(file string) Kind {
	switch extension := filepath.Ext(file); {
	case extension != file && strings.EqualFold(extension, s.extension):
		return s.kind
	case s.kind == Mission && scomName().MatchString(file):
		return Scom
	}
	return ""
}

// isFolder is false for a symbolic link and for a Windows junction.
func isFolder(e fs.DirEntry) bool { return e.Type() == fs.ModeDir }

func readDir(dir, name string) ([]fs.DirEntry, error) {
	entries, err := os.ReadDir(dir)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", name, err)
	}
	return entries, nil
}

func byName(a, b Item) int { return strings.Compare(a.Name, b.Name) }
