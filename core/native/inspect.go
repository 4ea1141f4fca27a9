package native

import (
	"bytes"
	"debug/buildinfo"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"runtime"
	"slices"
)

// File is what a library's file says, read without running it.
type File struct {
	Exports []string // sorted
	Imports []Import
	Needs   []string // the libraries it links
	Go      bool     // it carries a Go runtime
	Pinned  string   // what will keep it mapped after Close, if anything

	platform        string  // as GOOS/GOARCH
	size            uintptr // in memory
	threadLocalSize uintptr
	opaque          bool // its symbols cannot be read
	unique          []uniqueSymbol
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
	file, size, err := openRegular(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	f, err := inspect(io.NewSectionReader(file, 0, size))
	if err != nil {
		return nil, err
	}
	if here := runtime.GOOS + "/" + runtime.GOARCH; f.platform != here {
		return nil, fmt.Errorf("built for %s, but this host is %s", f.platform, here)
	}
	for _, name := range exports {
		if !f.opaque && !slices.Contains(f.Exports, name) {
			return nil, &MissingExportError{name}
		}
	}
	return f, nil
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
	return err == nil && bytes.Equal(start, []byte(magic))
}

func incomplete(cause error) error {
	if errors.Is(cause, io.EOF) || errors.Is(cause, io.ErrUnexpectedEOF) {
		return errIncomplete
	}
	return fmt.Errorf("%w: %w", errIncomplete, cause)
}
