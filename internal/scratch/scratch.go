// Package scratch makes temporary files and folders that do not outlast a crash for long.
//
// Their maker keeps them open under a lock, which the system releases however the
// process ends. Whoever next makes one in the same folder removes those that nobody
// holds. A process ID would not do: containers that share a folder reuse them.
package scratch

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

// prefix starts every name. The dot keeps it from builds, watchers and searches for plugins.
const prefix = ".abikit-scratch-"

// Temp is a temporary file or folder.
type Temp struct {
	Path string
	held *os.File
}

// Dir makes an empty folder in parent, or in the system's temporary folder if that is "".
func Dir(parent string) (*Temp, error) {
	return create(cmp.Or(parent, os.TempDir()), os.MkdirTemp)
}

// ForLibraries makes an empty folder in the system's temporary one, if libraries can be loaded from there.
func ForLibraries() (*Temp, error) {
	if dir := os.TempDir(); forbidsCode(dir) {
		return nil, fmt.Errorf("no plugin can run from %s, which is mounted noexec: set TMPDIR to another folder", dir)
	}
	return Dir("")
}

// File makes an empty file in dir.
func File(dir string) (*Temp, error) {
	return create(dir, func(dir, prefix string) (string, error) {
		file, err := os.CreateTemp(dir, prefix)
		if err != nil {
			return "", err
		}
		return file.Name(), file.Close()
	})
}

func create(dir string, makeEmpty func(dir, prefix string) (string, error)) (*Temp, error) {
	Clear(dir)
	for {
		path, err := makeEmpty(dir, prefix)
		if err != nil {
			return nil, err
		}
		held, err := hold(path)
		switch {
		case err == nil:
			return &Temp{path, held}, nil
		case !errors.Is(err, fs.ErrNotExist): // or else another process cleared it before it was held
			os.Remove(path)
			return nil, err
		}
	}
}

// Remove deletes t and all in it, unless it has been renamed.
func (t *Temp) Remove() error {
	t.held.Close()
	return os.RemoveAll(t.Path)
}

// cleared holds the folders that this process has cleared, so that writing many
// files lists their folder once.
var cleared sync.Map

// Clear removes what ended processes left in dir.
func Clear(dir string) {
	if _, done := cleared.LoadOrStore(dir, true); done {
		return
	}
	entries, _ := os.ReadDir(dir) // Tidying is no reason to fail.
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), prefix) && (entry.IsDir() || entry.Type().IsRegular()) {
			removeUnlessHeld(filepath.Join(dir, entry.Name()))
		}
	}
}
