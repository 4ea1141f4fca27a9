package native

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"abikit/internal/lazy"
	"abikit/internal/scratch"
)

// Copy is a hidden copy of a library, beside it, which is what gets loaded. So
// the original may be replaced or overwritten at any time, each load is a new
// image with the file's present code, and dependencies in the plugin's folder are
// still found. It stays on disk while it is loaded, for debuggers and profilers.
type Copy struct {
	// OnAlarm, if set, becomes that of the library before its constructors run.
	OnAlarm func(*Alarm)

	source   string // the original's path
	original string // its base name
	name     string
	path     string
	mirror   *scratch.Temp // holds the stand-in for a folder that cannot be written
	memory   *os.File      // holds the copy if no folder can
}

// A copy's name ends in its maker's process ID, where no search for plugins
// matches it. No name is used twice, because the loader would answer with an
// image that is still mapped under it.
var copyName = lazy.Regexp(`^\.reload-\d+-.+\.(\d+)$`)

// IsPrivateCopy reports whether path is named as a [Copy] is. A watcher should ignore it.
func IsPrivateCopy(path string) bool { return copyName().MatchString(filepath.Base(path)) }

// Stage copies a library, to be opened or discarded. It also removes the copies
// that ended processes left in that folder. Errors do not repeat the path.
func Stage(path string) (*Copy, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	return stage(path, path)
}

// Restage makes another copy of the build that l was loaded from, whatever has
// become of the original since.
func (l *Library) Restage() (*Copy, error) { return stage(l.copy.source, l.copy.path) }

// stage copies the file at from to stand in for the one at path.
func stage(path, from string) (*Copy, error) {
	original, _, err := openRegular(from)
	if err != nil {
		return nil, err
	}
	defer original.Close()

	dir := filepath.Dir(path)
	removeOrphans(dir)
	name := fmt.Sprintf(".reload-%d-%s.%d", rand.Uint64(), filepath.Base(path), os.Getpid())
	c := &Copy{source: path, original: filepath.Base(path), name: name, path: filepath.Join(dir, name)}
	var first error
	for _, write := range []func(*os.File) error{c.writeBeside, c.writeInMirror, c.writeInMemory} {
		_, err = original.Seek(0, io.SeekStart)
		if err == nil {
			err = write(original)
		}
		if err == nil {
			return c, nil
		}
		first = cmp.Or(first, err)
		c.Discard()
	}
	return nil, fmt.Errorf("cannot make a copy to load: %w", first)
}

func (c *Copy) writeBeside(original *os.File) error { return writeNew(c.path, original) }

func (c *Copy) writeInMemory(original *os.File) (err error) {
	c.memory, c.path, err = copyToMemory(c.name, original)
	return err
}

func writeNew(path string, from io.Reader) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o700)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, from)
	return errors.Join(err, file.Close())
}

// Discard removes a copy that will not be opened.
func (c *Copy) Discard() {
	c.removeFiles()
	c.unmapped()
}

// unmapped frees a copy in memory. Until then its path, which the loader remembers, must not name another.
func (c *Copy) unmapped() {
	if c.memory != nil {
		c.memory.Close()
	}
}

func (c *Copy) removeFiles() {
	if c.memory != nil {
		return
	}
	if err := os.Remove(c.path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		// Windows lets a mapped file be moved but not deleted. A later process will do that.
		removeOrphans(os.TempDir())
		os.Rename(c.path, filepath.Join(os.TempDir(), filepath.Base(c.path)))
	}
	if c.mirror != nil {
		c.mirror.Remove()
		c.mirror = nil
	}
}

// writeInMirror writes the copy in a stand-in for its folder, which has
// a link to everything in the real one. So do as many of its parents as the
// library's search path climbs to.
func (c *Copy) writeInMirror(original *os.File) (err error) {
	c.mirror, err = scratch.Dir("")
	if err != nil {
		return err
	}
	standIn, err := mirror(filepath.Dir(c.source), c.mirror.Path, searchPathClimb(original.Name()))
	if err != nil {
		return err
	}
	c.path = filepath.Join(standIn, c.name)
	return writeNew(c.path, original)
}

// searchPathClimb returns how far above its own folder a library looks for its dependencies.
func searchPathClimb(library string) (levels int) {
	if file, err := ReadFile(library); err == nil { // Open reports a damaged file.
		for _, dir := range file.RunPath {
			levels = max(levels, strings.Count(dir, "/.."))
		}
	}
	return levels
}

// mirror builds the stand-ins for dir and that many parents in root, and returns dir's.
func mirror(dir, root string, parents int) (standIn string, err error) {
	standIn = root
	if parent := filepath.Dir(dir); parents > 0 && parent != dir {
		standIn, err = mirror(parent, root, parents-1)
		if err != nil {
			return "", err
		}
		standIn = filepath.Join(standIn, filepath.Base(dir))
		os.Remove(standIn) // the parent's link to it
		if err := os.Mkdir(standIn, 0o700); err != nil {
			return "", err
		}
	}
	entries, _ := os.ReadDir(dir) // The loader names a dependency that is missing.
	for _, e := range entries {
		from, to := filepath.Join(dir, e.Name()), filepath.Join(standIn, e.Name())
		if os.Symlink(from, to) != nil && filepath.Ext(from) == ".dll" { // Links are a privilege on Windows.
			if file, err := os.Open(from); err == nil {
				writeNew(to, file)
				file.Close()
			}
		}
	}
	return standIn, nil
}

// copyFolders holds every folder in which this process may have a copy.
var copyFolders sync.Map

// beforeThisProcess allows for a file system whose times are coarse.
var beforeThisProcess = time.Now().Add(-2 * time.Second)

// removeOrphans deletes the copies that ended processes left in dir, once.
func removeOrphans(dir string) {
	if _, done := copyFolders.LoadOrStore(dir, true); !done {
		removeCopies(dir, func(pid int, made time.Time) bool {
			return !isRunning(pid) || pid == os.Getpid() && made.Before(beforeThisProcess) // In a container, every run has one ID.
		})
	}
}

// RemoveCopies deletes every copy that this process has made. It is for a process
// that must end without closing its libraries.
func RemoveCopies() {
	for dir := range copyFolders.Range {
		removeCopies(dir.(string), func(pid int, _ time.Time) bool { return pid == os.Getpid() })
	}
}

func removeCopies(dir string, unwanted func(pid int, made time.Time) bool) {
	entries, _ := os.ReadDir(dir) // Tidying is no reason to fail a load.
	for _, e := range entries {
		if match := copyName().FindStringSubmatch(e.Name()); match != nil {
			pid, _ := strconv.Atoi(match[1]) // No process has an ID that overflows.
			if info, err := e.Info(); err == nil && unwanted(pid, info.ModTime()) {
				os.RemoveAll(filepath.Join(dir, e.Name()))
			}
		}
	}
}

func isRunning(pid int) bool {
	process, err := os.FindProcess(pid)
	if err != nil {
		return false
	}
	defer process.Release()
	return !errors.Is(process.Signal(syscall.Signal(0)), os.ErrProcessDone)
}
