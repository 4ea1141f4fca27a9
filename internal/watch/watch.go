// Package watch reports the files below a folder that have finished changing.
package watch

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/fsnotify/fsnotify"
)

// Watcher follows a folder and the folders below it, hidden ones apart.
type Watcher struct {
	root   string
	quiet  time.Duration
	skip   func(dir string) bool
	notify *fsnotify.Watcher

	mu      sync.Mutex
	touched map[string]time.Time
	err     error
}

// New starts to watch root, and the folders below it for which skip is false. A file
// has finished changing once it is left alone for quiet: compilers and editors write
// theirs in several steps.
func New(root string, quiet time.Duration, skip func(dir string) bool) (*Watcher, error) {
	notify, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, err
	}
	w := &Watcher{root: filepath.Clean(root), quiet: quiet, skip: skip, notify: notify, touched: map[string]time.Time{}}
	if err := w.add(root, func(string) {}); err != nil {
		notify.Close()
		return nil, err
	}
	go w.follow()
	return w, nil
}

// add watches dir and the folders below it, and passes on each file in them.
func (w *Watcher) add(dir string, found func(path string)) error {
	// The separator makes the walk follow dir if it is a symbolic link.
	return filepath.WalkDir(dir+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		switch path = filepath.Clean(path); {
		case err != nil:
		case !entry.IsDir():
			found(path)
		case path != w.root && (strings.HasPrefix(entry.Name(), ".") || w.skip(path)):
			return filepath.SkipDir
		default:
			err = w.notify.Add(path)
		}
		if errors.Is(err, fs.ErrNotExist) && path != w.root {
			return nil // it went away meanwhile
		}
		return err
	})
}

func (w *Watcher) follow() {
	for {
		var err error
		select {
		case event, open := <-w.notify.Events:
			if !open {
				return
			}
			info, statErr := os.Lstat(event.Name)
			// Chmod stands for any attribute, and is all that the touch command causes.
			if event.Op != fsnotify.Chmod || statErr == nil && !info.IsDir() && time.Since(info.ModTime()).Abs() < w.quiet {
				w.touch(event.Name)
			}
			if statErr == nil && info.IsDir() && event.Has(fsnotify.Create) {
				err = w.add(event.Name, w.touch)
			}
		case err = <-w.notify.Errors:
			if errors.Is(err, fsnotify.ErrEventOverflow) {
				err = w.add(w.root, w.touch) // anything may have changed
			}
		}
		w.mu.Lock()
		w.err = errors.Join(w.err, err)
		w.mu.Unlock()
	}
}

func (w *Watcher) touch(path string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.touched[path] = time.Now()
}

// Settled returns, sorted and without waiting, the paths that were written, made or
// removed and have been quiet since, and any trouble in watching. Files that changed
// together come together, yet one that never rests holds the others up only briefly.
func (w *Watcher) Settled() (paths []string, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	overdue := false
	for path, last := range w.touched {
		if rested := time.Since(last); rested >= w.quiet {
			paths = append(paths, path)
			overdue = overdue || rested >= 2*w.quiet
		}
	}
	if len(paths) < len(w.touched) && !overdue {
		paths = nil
	}
	for _, path := range paths {
		delete(w.touched, path)
	}
	slices.Sort(paths)
	err, w.err = w.err, nil
	return paths, err
}

// Close stops watching.
func (w *Watcher) Close() error { return w.notify.Close() }
