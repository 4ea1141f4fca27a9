//go:build linux && (amd64 || arm64)

package native

import (
	"debug/elf"
	"errors"
	"os"
	"slices"

	"github.com/ebitengine/purego"
)

// g++ marks the statics of inline functions and templates STB_GNU_UNIQUE. The
// loader binds every later library to the first that had such a symbol, so a new
// build would inherit the old one's singletons, and wait for ever on a lock or an
// initialisation that a fault had cut short.

// hadUniqueSymbols holds the plugins of which such a build was loaded. It is guarded by loading.
var hadUniqueSymbols = map[string]bool{}

// detachFromOldBuilds makes the unique symbols in l's copy weak, as -fno-gnu-unique
// would have. A plugin's first build is left alone, so that its author hears why it
// stays mapped, as it would in any other host.
func (l *Library) detachFromOldBuilds() error {
	if len(l.file.unique) == 0 {
		return nil
	}
	if !hadUniqueSymbols[l.plugin] {
		hadUniqueSymbols[l.plugin] = true
		return nil
	}
	var dependencies []uintptr
	for _, name := range l.file.Needs {
		if handle, err := purego.Dlopen(name, loadFlags|rtldNoLoad); err == nil {
			defer callC(libc.dlclose, handle)
			dependencies = append(dependencies, handle)
		}
	}
	file, err := os.OpenFile(l.copy.path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	for _, s := range l.file.unique {
		// A dependency that has stayed uses the old object, and the two must agree.
		if !slices.ContainsFunc(dependencies, func(handle uintptr) bool { return lookup(handle, s.name) != 0 }) {
			_, writeErr := file.WriteAt([]byte{elf.ST_INFO(elf.STB_WEAK, s.kind)}, s.infoOffset)
			err = errors.Join(err, writeErr)
		}
	}
	if l.file.Pinned == l.file.unique[0].pins() {
		l.file.Pinned = ""
	}
	return errors.Join(err, file.Close())
}
