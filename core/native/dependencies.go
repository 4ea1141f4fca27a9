package native

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"abikit/internal/lazy"
)

// The loader keeps one library under each name, and gives it to every plugin that needs
// that name. All here is guarded by loading.

// dependency is a library that a plugin needs, directly or not, and brings along.
type dependency struct {
	name, path string
	content    digest
}

type digest [sha256.Size]byte

func digestOf(path string) digest {
	data, _ := os.ReadFile(path) // The loader reports a file that cannot be read.
	return sha256.Sum256(data)
}

// loadedDependency is a library that the loader holds for some plugin.
type loadedDependency struct {
	path    string
	place   extent
	file    *File
	plugin  string // that brought it along, or ""
	content digest // of such a one, when it was loaded
}

// loadedDependencies has them by name. One may have been unloaded since.
var loadedDependencies = map[string]*loadedDependency{}

// findLoaded returns what the loader would give for name without opening a file, or nil.
func findLoaded(name string) *loadedDependency {
	handle := openLoaded(name)
	if handle == 0 {
		delete(loadedDependencies, name)
		return nil
	}
	defer closeLoaded(handle)
	path, place := locate(handle)
	if known := loadedDependencies[name]; known != nil && known.path == path && known.place == place {
		return known
	}
	file := &File{Opaque: true}
	if !isSystemFile(path) {
		if read, err := ReadFile(path); err == nil {
			file = read
		}
	}
	loadedDependencies[name] = &loadedDependency{path: path, place: place, file: file}
	return loadedDependencies[name]
}

func findFile(name string, folders []string) string {
	for _, folder := range folders {
		path := filepath.Join(folder, name)
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			return path
		}
	}
	return ""
}

// checkDependencies refuses a plugin that would get another library than the one that it
// asks for. It returns those that the plugin brings along, each after what it needs.
func (l *Library) checkDependencies() (shipped []dependency, err error) {
	seen := map[string]bool{}
	var visit func(file *File, folders []string) error
	visit = func(file *File, folders []string) error {
		for _, name := range file.Needs {
			if seen[name] || runtimeLibrary().MatchString(name) {
				continue
			}
			seen[name] = true
			d, loaded := dependency{name: name, path: findFile(name, folders)}, findLoaded(name)
			if d.path == "" {
				if err := loaded.checkAgainstSystem(name); err != nil {
					return err
				}
				continue
			}
			d.content = digestOf(d.path)
			if err := loaded.checkAgainst(d); err != nil {
				return err
			}
			if needed, err := ReadFile(d.path); err == nil { // The loader reports a damaged one.
				if err := visit(needed, append(ownFolders(needed, filepath.Dir(d.path)), folders...)); err != nil {
					return err
				}
			}
			shipped = append(shipped, d)
		}
		return nil
	}
	err = visit(l.file, ownFolders(l.file, filepath.Dir(l.copy.source)))
	return shipped, err
}

// checkAgainstSystem is for a plugin that expects the system's library.
func (loaded *loadedDependency) checkAgainstSystem(name string) error {
	if loaded == nil || loaded.plugin == "" {
		return nil
	}
	path := findFile(name, systemFolders())
	if path == "" {
		return nil // It can only have meant the other plugin's.
	}
	return loaded.checkAgainst(dependency{name, path, digestOf(path)})
}

func (loaded *loadedDependency) checkAgainst(wanted dependency) error {
	if loaded == nil || loaded.content == wanted.content || loaded.plugin == "" && digestOf(loaded.path) == wanted.content {
		return nil
	}
	return &nameClash{*loaded, wanted}
}

// nameClash is the error of a plugin that would get another library than it needs.
type nameClash struct {
	loaded loadedDependency
	wanted dependency
}

func (e *nameClash) Error() string {
	loaded, wanted := e.loaded, e.wanted
	switch {
	case loaded.plugin == "":
		return fmt.Sprintf("it needs %s, but the process already has a different %s, from %s; rename the library or link it statically",
			wanted.path, wanted.name, loaded.path)
	case filepath.Clean(loaded.path) == wanted.path:
		return fmt.Sprintf("it needs %s, which has changed since plugin %q loaded it; unload whatever uses the old one, or restart the host",
			wanted.path, loaded.plugin)
	}
	return fmt.Sprintf("it needs %s, but plugin %q has loaded a different %s; rename one of the libraries or link it statically",
		wanted.path, loaded.plugin, wanted.name)
}

// Blocks reports whether c can be opened only once l is closed, because it
// brings another build of a library that l alone keeps loaded.
func (l *Library) Blocks(c *Copy) bool {
	file, err := ReadFile(c.path)
	if err != nil || l.file.Pinned != "" {
		return false
	}
	loading.Lock()
	defer loading.Unlock()
	_, err = (&Library{file: file, copy: *c}).checkDependencies()
	clash, ok := errors.AsType[*nameClash](err)
	return ok && slices.Equal(usersOf(clash.wanted.name), []*Library{l})
}

func usersOf(name string) (users []*Library) {
	mappings.Lock()
	defer mappings.Unlock()
	for m := mappings.plugins.head(); m != nil; m = m.next {
		if m.size != 0 && slices.Contains(m.library.dependencies, name) {
			users = append(users, m.library)
		}
	}
	return users
}

// UnloadsDependencies reports whether closing l may unload other libraries too.
func (l *Library) UnloadsDependencies() bool { return !l.file.Go && l.dependencies != nil }

// surveyDependencies learns what the libraries that l has loaded can do to the process.
func (l *Library) surveyDependencies(shipped []dependency) {
	l.canChange = l.file.canChange()
	if !l.floats.isDefault() { // as when a constructor has opened a library built with -ffast-math
		l.canChange |= floatSetting
	}
	names := slices.Clone(l.file.Needs)
	for i := 0; i < len(names); i++ {
		name := names[i]
		if runtimeLibrary().MatchString(name) {
			adoptRuntime(name)
			continue
		}
		known := loadedDependencies[name] != nil
		loaded := findLoaded(name)
		if loaded == nil || isSystemFile(loaded.path) {
			continue
		}
		if own := slices.IndexFunc(shipped, func(d dependency) bool { return d.name == name }); own >= 0 && !known {
			loaded.plugin, loaded.content = l.plugin, shipped[own].content
		}
		handle := openLoaded(name)
		watchWorkersOf(handle)
		closeLoaded(handle)
		l.dependencies = append(l.dependencies, name)
		l.canChange |= loaded.file.canChange()
		if !loaded.file.takesLocks() {
			mappings.lockless.add(loaded.place, l)
		}
		for _, needed := range loaded.file.Needs {
			if !slices.Contains(names, needed) {
				names = append(names, needed)
			}
		}
	}
}

// lockingImport matches the functions that a library needs to make another thread wait.
var lockingImport = lazy.Regexp(`lock$|^(pthread_(mutex|rwlock|spin|cond|once)|sem_|mtx_|call_once$|syscall$|sched_yield$|__cxa_guard_acquire$)` +
	`|^(Try)?(EnterCriticalSection|AcquireSRWLock|WaitFor|WaitOnAddress|InitOnce|SwitchToThread)`)

func (f *File) takesLocks() bool {
	return f.Opaque || f.Go || slices.ContainsFunc(f.Imports, func(i Import) bool { return lockingImport().MatchString(i.Name) })
}

var adoptedRuntimes = map[string]bool{}

// adoptRuntime keeps a C or C++ runtime loaded for good, if it is loaded.
func adoptRuntime(name string) {
	name = strings.ToLower(name)
	if adoptedRuntimes[name] {
		return
	}
	handle := openLoaded(name)
	if handle == 0 {
		return
	}
	adoptedRuntimes[name] = true
	_, place := locate(handle)
	mappings.lockless.add(place, nil)
	noteCXXRuntime(handle)
	noteLibstdcxx(handle)
	watchWorkersOf(handle)
	for _, needed := range runtimeNeeds {
		adoptRuntime(needed)
	}
}
