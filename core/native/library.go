package native

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"

	"abikit/sdk/go/cabi"
)

// ErrGoLimit means that the process holds as many Go libraries as it safely can.
var ErrGoLimit = errors.New("a Go library can never be unloaded, and this process holds as many as it can; restart it")

// LinkError is the error of a library that the system's loader would not load.
type LinkError struct{ text string }

func (e *LinkError) Error() string { return e.text }

// MissingSymbol reports whether the library uses a symbol that nothing defines.
func (e *LinkError) MissingSymbol() bool { return strings.Contains(e.text, "undefined symbol: ") }

// MissingLibrary reports whether it needs another library that was not found.
func (e *LinkError) MissingLibrary() bool {
	return strings.Contains(e.text, "cannot open shared object file") || strings.HasSuffix(e.text, notInstalled)
}

const notInstalled = "neither in its folder nor in System32"

var goLibraries atomic.Int64

// GoLibrariesLeft returns how many more Go libraries [Open] will load before [ErrGoLimit].
func GoLibrariesLeft() int { return max(0, maxGoLibraries-int(goLibraries.Load())) }

// loading keeps two loads from taking each other's dependencies and signal handlers for their own.
var loading sync.Mutex

// Library is a loaded shared library.
type Library struct {
	identity
	file *File
	copy Copy
	base uintptr

	dependencies []string // direct or not, without the system's runtimes
	canChange    settings // those that it or its dependencies can change
	floats       floatMode
	locale       atomic.Pointer[[]string] // in each of cLocales
	//lint:ignore U1000 It is empty on Windows.
	ownHandlers

	mu     sync.Mutex
	handle uintptr // zero once closed or abandoned
}

// Open is [Stage] and [Copy.Open] in one.
func Open(plugin, path string, exports ...string) (*Library, error) {
	if err := Start(); err != nil {
		return nil, err
	}
	c, err := Stage(path)
	if err != nil {
		return nil, err
	}
	return c.Open(plugin, exports...)
}

// Open checks the copy as [Inspect] does and loads it as the named plugin. The
// library then owns the copy; a failure discards it.
func (c *Copy) Open(plugin string, exports ...string) (*Library, error) {
	l := &Library{copy: *c, floats: defaultFloats}
	l.plugin, l.image = plugin, l
	l.OnAlarm(c.OnAlarm)
	if err := l.load(exports); err != nil {
		c.Discard()
		return nil, err
	}
	// A file without section headers shows its exports only to the loader.
	for _, name := range exports {
		if _, found := l.Lookup(name); !found {
			l.Close()
			return nil, &MissingExportError{name}
		}
	}
	return l, nil
}

func (l *Library) load(exports []string) (err error) {
	if err := Start(); err != nil {
		return err
	}
	l.file, err = Inspect(l.copy.path, exports...)
	if err != nil {
		return err
	}
	loading.Lock()
	defer loading.Unlock()
	shipped, err := l.checkDependencies()
	if err != nil {
		return err
	}
	if l.file.Go && goLibraries.Add(1) > maxGoLibraries {
		goLibraries.Add(-1)
		return ErrGoLimit
	}
	defer l.watchCXXArrival()()
	l.handle, l.base, err = loadPlugin(l, shipped)
	if err != nil {
		if l.file.Go {
			goLibraries.Add(-1)
		}
		return &LinkError{strings.ReplaceAll(strings.TrimPrefix(err.Error(), l.copy.path+": "), l.copy.path, l.copy.original)}
	}
	l.surveyDependencies(shipped)
	mappings.plugins.add(extent{l.base, l.file.size}, l)
	return nil
}

// OpenSystem loads the first of the named libraries that the system's search
// finds. It is no plugin, so it is never blamed, and it is trusted to hold no lock.
func OpenSystem(names ...string) (*Library, error) {
	if err := Start(); err != nil {
		return nil, err
	}
	var reasons []string
	for _, name := range names {
		handle, err := loadSystem(name)
		if err == nil {
			_, place := locate(handle)
			mappings.lockless.add(place, nil)
			return &Library{file: &File{}, handle: handle}, nil
		}
		reasons = append(reasons, err.Error())
	}
	return nil, fmt.Errorf("no such library: %s", strings.Join(reasons, "; "))
}

// Lookup finds an export.
func (l *Library) Lookup(name string) (cabi.Func, bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.handle == 0 {
		return 0, false
	}
	address := lookup(l.handle, name)
	return cabi.Func(address), address != 0
}

// Close unloads the library and removes its copy. If the library stays mapped,
// Close returns the likely cause, and it can still be blamed.
func (l *Library) Close() (pinned string) {
	handle := l.release()
	if handle == 0 || l.base == 0 {
		return ""
	}
	defer l.copy.removeFiles()
	if !l.file.Go {
		noteUnloading(l)
		l.dropHandlers()
		if unloadPlugin(l, handle) {
			removeMappings(l)
			l.copy.unmapped()
			return ""
		}
	}
	switch {
	case l.file.Pinned != "":
		return l.file.Pinned
	case l.file.HasThreadDestructors():
		return "a live thread has used one of its thread_local objects that has a destructor"
	}
	return "another library has opened it or is bound to one of its symbols"
}

// Abandon removes the library's copy but leaves its code mapped and open to
// blame, as a faulted plugin needs: its threads may still run.
func (l *Library) Abandon() {
	if l.release() != 0 {
		l.dropHandlers()
		l.copy.removeFiles()
	}
}

func (l *Library) release() (handle uintptr) {
	l.mu.Lock()
	defer l.mu.Unlock()
	handle, l.handle = l.handle, 0
	return handle
}
