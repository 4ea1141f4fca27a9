package native

import (
	"debug/buildinfo"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"strings"
)

// File is what a library's file says, read without running it.
type File struct {
	Platform string // as GOOS/GOARCH
	Opaque   bool   // its symbols cannot be read, so the rest is empty

	Exports []string // sorted
	Imports []Import
	Needs   []string // the libraries it links
	RunPath []string // where an ELF library says to look for them
	Go      bool     // it carries a Go runtime
	Pinned  string   // what will keep it mapped after Close, if anything

	size            uintptr // in memory
	threadLocalSize uintptr
	setsFloatMode   bool            // its code may
	undefined       []dynamicSymbol // of an ELF library
	unique          []dynamicSymbol // likewise
}

// HasThreadDestructors reports whether the library has thread_local objects with
// destructors. It stays mapped while a thread that has used one lives.
func (f *File) HasThreadDestructors() bool {
	return slices.ContainsFunc(f.Imports, func(i Import) bool { return strings.HasPrefix(i.Name, "__cxa_thread_atexit") })
}

// Import is a symbol that a library takes from elsewhere.
type Import struct {
	Name, Library, Version string
	Weak                   bool
}

// MissingExportError names an export that a library lacks.
type MissingExportError struct{ Name string }

func (e *MissingExportError) Error() string { return "missing export " + e.Name }

var (
	errNotLibrary = errors.New("not a shared library")
	errIncomplete = errors.New("the file is incomplete or damaged")
)

// Inspect checks that path is a whole shared library for this platform, with the
// given exports. It runs none of the library's code. Errors do not repeat the path.
func Inspect(path string, exports ...string) (*File, error) {
	f, err := ReadFile(path)
	if err != nil {
		return nil, err
	}
	if here := runtime.GOOS + "/" + runtime.GOARCH; f.Platform != here {
		return nil, fmt.Errorf("built for %s, but this host is %s", f.Platform, here)
	}
	for _, name := range exports {
		if !f.Opaque && !slices.Contains(f.Exports, name) {
			return nil, &MissingExportError{name}
		}
	}
	return f, nil
}

// ReadFile is like [Inspect] for a library of any platform.
func ReadFile(path string) (*File, error) {
	file, size, err := openRegular(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return inspect(io.NewSectionReader(file, 0, size))
}

// openRegular looks before it opens, because opening a named pipe would wait.
func openRegular(path string) (file *os.File, size int64, err error) {
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() {
		return nil, 0, errors.New("not a regular file")
	}
	if err == nil {
		file, err = os.Open(path)
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, 0, pathErr.Err
	}
	return file, info.Size(), nil
}

func inspect(r *io.SectionReader) (f *File, err error) {
	defer func() {
		if cause := recover(); cause != nil { // The debug packages say that they may panic on bad input.
			f, err = nil, fmt.Errorf("%w: %v", errIncomplete, cause)
		}
	}()
	switch {
	case r.Size() == 0:
		return nil, fmt.Errorf("%w: the file is empty", errNotLibrary)
	case hasMagic(r, elfMagic):
		f, err = inspectELF(r)
	case hasMagic(r, peMagic):
		r = inMemory(r)
		f, err = inspectPE(r)
	default:
		return nil, errNotLibrary
	}
	if err != nil {
		return nil, err
	}
	slices.Sort(f.Exports)
	f.Exports = slices.Compact(f.Exports)
	if _, err := buildinfo.Read(r); err == nil {
		f.Go, f.Pinned = true, "it carries a Go runtime, which cannot be unloaded"
	}
	return f, nil
}

const (
	elfMagic = "\x7fELF"
	peMagic  = "MZ"
)

func hasMagic(r io.ReaderAt, magic string) bool {
	start := make([]byte, len(magic))
	_, err := r.ReadAt(start, 0)
	return err == nil && string(start) == magic
}

func incomplete(cause error) error {
	if errors.Is(cause, io.EOF) || errors.Is(cause, io.ErrUnexpectedEOF) {
		return errIncomplete
	}
	return fmt.Errorf("%w: %w", errIncomplete, cause)
}
