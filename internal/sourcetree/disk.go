package sourcetree

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

// The limits on a tree.
const (
	maxFile    = 128 << 20 // above what the readers of specs and headers accept
	maxEntries = 500_000   // in a search of a folder that is no git checkout

	anyDepth    = 100
	nearbyDepth = 3 // of a search where nothing marks the project's folder, which may be /tmp
)

// OnDisk returns the project around a file or a folder: its git checkout, or
// else its folder. Names are absolute if path is.
func OnDisk(path string) *Tree {
	dir := absolute(path)
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		dir = filepath.Dir(dir)
	}
	t := &Tree{store: new(disk), anchor: dir}
	if !filepath.IsAbs(path) {
		t.base = absolute(".")
	}
	if top := Checkout(dir); top != "" {
		t.setRoot(top, anyDepth)
	} else {
		t.setRoot(dir, nearbyDepth)
	}
	return t
}

func (t *Tree) setRoot(dir string, depth int) {
	switch {
	case t.holdsLibc(dir):
		depth = 0
	case filepath.Base(dir) == "include" && !isCheckout(dir) && (t.other == nil || !contains(filepath.Dir(dir), t.other.anchor)):
		dir = filepath.Dir(dir)
	}
	t.root, t.depth = dir, depth
}

// holdsLibc reports whether dir is a system's include folder, which is no project's.
func (t *Tree) holdsLibc(dir string) bool {
	return t.is(filepath.Join(dir, "stdio.h"), file) && t.is(filepath.Join(dir, "stdlib.h"), file)
}

// Checkout returns the top of the git checkout that dir is in, or "".
func Checkout(dir string) string {
	for dir = absolute(dir); !isCheckout(dir); dir = filepath.Dir(dir) {
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
	return dir
}

func isCheckout(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, ".git"))
	return err == nil
}

// absolute returns path from the top of the file system, with no link among its
// folders. A link to a file stays, since a compiler looks beside the link.
func absolute(path string) string {
	if !filepath.IsAbs(path) {
		cwd, _ := os.Getwd() // if it is gone, so is every relative path
		path = filepath.Join(resolved(cwd), path)
	}
	return resolved(filepath.Clean(path))
}

func resolved(path string) string {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		if real, err := filepath.EvalSymlinks(path); err == nil {
			return real
		}
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(resolved(parent), filepath.Base(path))
	}
	return path
}

// disk is the operating system's files.
type disk struct {
	files sync.Map // a pipe can be read only once
	stats sync.Map // each include is looked for in the same few places
}

func (d *disk) stat(path string) (string, kind) {
	known, ok := d.stats.Load(path)
	if !ok {
		known, _ = d.stats.LoadOrStore(path, sync.OnceValues(func() (string, kind) { return statOnDisk(path) }))
	}
	return known.(func() (string, kind))()
}

func statOnDisk(path string) (string, kind) {
	info, err := os.Stat(path)
	if err != nil {
		return "", nothing
	}
	if end, err := filepath.EvalSymlinks(path); err == nil {
		path = end
	}
	if info.IsDir() {
		return path, folder
	}
	return path, file
}

func (d *disk) read(path string) ([]byte, error) {
	read, _ := d.files.LoadOrStore(path, sync.OnceValues(func() ([]byte, error) {
		f, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer f.Close()
		var data bytes.Buffer
		if info, err := f.Stat(); err == nil {
			data.Grow(int(min(info.Size(), maxFile)) + bytes.MinRead)
		}
		_, err = data.ReadFrom(io.LimitReader(f, maxFile)) // an include may name a device
		return data.Bytes(), err
	}))
	return read.(func() ([]byte, error))()
}

// walk lists the files up to depth folders below root. It passes over hidden
// folders and those that skip names, and follows the links that lead elsewhere.
func walk(root string, depth int, skip func(dir string) bool, into *listing) error {
	entries, followed := 0, map[string]bool{}
	var visit func(dir string, depth int)
	visit = func(dir string, depth int) {
		children, _ := os.ReadDir(dir) // nor could a compiler read it
		entries += len(children)
		if entries > maxEntries {
			return
		}
		for _, child := range children {
			path, isDir := filepath.Join(dir, child.Name()), child.IsDir()
			if child.Type() == fs.ModeSymlink {
				end, k := statOnDisk(path)
				isDir = k == folder
				if isDir && (followed[end] || contains(root, end) || contains(end, root) || skip(end)) {
					continue
				}
				followed[end] = true
			}
			if !isDir {
				into.files = append(into.files, path)
			} else if depth > 0 && !strings.HasPrefix(child.Name(), ".") && !skip(path) {
				visit(path, depth-1)
			}
		}
	}
	visit(root, depth)
	if entries > maxEntries {
		return fmt.Errorf("%s holds more than %d files, too many to search for headers; give the project a folder of its own", root, maxEntries)
	}
	return nil
}
