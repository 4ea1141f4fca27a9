// Package watch reports the files that have finished changing.
//
// It looks at them again and again, and asks the system for no notices. So it follows a path
// whatever becomes of the folders and links that lead there, and on any file system.
package watch

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

// restRatio is how many times longer than a look the rest after it is, at least.
const restRatio = 30

// Watcher follows files, and folders with all below them that is not hidden.
type Watcher struct {
	quiet time.Duration
	skip  func(dir string) bool
	stop  chan struct{}

	looking sync.Mutex
	roots   map[string]bool
	seen    map[string]fs.FileInfo

	mu      sync.Mutex
	touched map[string]time.Time // when each was seen to have changed
	looked  time.Time
}

// New starts to watch roots, which need not exist, and the folders below them for which skip
// is false. A file has finished changing once it is left alone for quiet: compilers and
// editors write theirs in several steps.
func New(quiet time.Duration, skip func(dir string) bool, roots ...string) *Watcher {
	w := &Watcher{
		quiet: quiet, skip: skip, stop: make(chan struct{}),
		roots: map[string]bool{}, seen: map[string]fs.FileInfo{}, touched: map[string]time.Time{},
	}
	w.Add(time.Now(), roots...)
	go w.follow()
	return w
}

// Add watches more roots. A file among them counts as changed if it was written between since and now.
func (w *Watcher) Add(since time.Time, roots ...string) {
	w.looking.Lock()
	defer w.looking.Unlock()
	now := time.Now()
	for _, root := range roots {
		if root = filepath.Clean(root); w.roots[root] {
			continue
		}
		w.roots[root] = true
		w.walk(root, func(path string, info fs.FileInfo) {
			if w.seen[path] != nil {
				return
			}
			w.seen[path] = info
			if !info.IsDir() && info.ModTime().After(since) && info.ModTime().Before(now) {
				w.touch(path)
			}
		})
	}
}

// walk follows links, but below a root not those to folders, which may lead in a circle.
func (w *Watcher) walk(path string, found func(string, fs.FileInfo)) {
	info, err := os.Stat(path)
	if err != nil {
		return
	}
	found(path, info)
	if !info.IsDir() {
		return
	}
	entries, _ := os.ReadDir(path) // What cannot be listed is as good as gone.
	for _, entry := range entries {
		switch below := filepath.Join(path, entry.Name()); {
		case strings.HasPrefix(entry.Name(), "."), entry.IsDir() && w.skip(below):
		case entry.IsDir():
			w.walk(below, found)
		default:
			if info, err := os.Stat(below); err == nil {
				found(below, info)
			}
		}
	}
}

func (w *Watcher) follow() {
	for rest := w.quiet / 2; ; {
		select {
		case <-w.stop:
			return
		case <-time.After(rest):
		}
		began := time.Now()
		w.look()
		rest = max(w.quiet/2, min(restRatio*time.Since(began), time.Second))
	}
}

func (w *Watcher) look() {
	w.looking.Lock()
	defer w.looking.Unlock()
	present := make(map[string]fs.FileInfo, len(w.seen))
	for root := range w.roots {
		w.walk(root, func(path string, info fs.FileInfo) { present[path] = info })
	}
	var changed []string
	for path := range w.seen {
		if present[path] == nil {
			changed = append(changed, path)
		}
	}
	for path, info := range present {
		if old := w.seen[path]; old == nil || differs(old, info) {
			changed = append(changed, path)
		}
	}
	w.seen = present
	w.mu.Lock()
	defer w.mu.Unlock()
	w.looked = time.Now()
	for _, path := range changed {
		w.touched[path] = w.looked
	}
}

func differs(old, now fs.FileInfo) bool {
	if old.IsDir() || now.IsDir() {
		return old.IsDir() != now.IsDir()
	}
	return old.Size() != now.Size() || !old.ModTime().Equal(now.ModTime()) || !os.SameFile(old, now)
}

func (w *Watcher) touch(path string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.touched[path] = time.Now()
}

// Settled returns, sorted and without waiting, the paths that were written, made or
// removed and have been quiet since. Files that changed together come together, yet one
// that never rests holds the others up only briefly.
func (w *Watcher) Settled() (paths []string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	overdue := false
	for path, last := range w.touched {
		if rested := w.looked.Sub(last); rested >= w.quiet {
			paths = append(paths, path)
			overdue = overdue || rested >= 2*w.quiet
		}
	}
	if len(paths) < len(w.touched) && !overdue {
		return nil
	}
	maps.DeleteFunc(w.touched, func(_ string, last time.Time) bool { return w.looked.Sub(last) >= w.quiet })
	slices.Sort(paths)
	return paths
}

// Close stops watching.
func (w *Watcher) Close() error {
	close(w.stop)
	return nil
}
