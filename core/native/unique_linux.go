//go:build linux && (amd64 || arm64)

package native

import (
	"debug/elf"
	"slices"
)

// g++ marks the statics of inline functions and templates STB_GNU_UNIQUE. The
// loader binds every later library to the first that had such a symbol, so a new
// build would inherit the old one's singletons, and wait for ever on a lock or an
// initialisation that a fault had cut short. So would another plugin that uses the same name.

// uniqueNames holds the unique symbols of the plugins loaded so far. It is guarded by loading.
var uniqueNames = map[string]bool{}

// detachFromOldBuilds returns what makes the unique symbols in l's copy weak, as -fno-gnu-unique
// would have. The first library to have them is left alone, so that its author hears
// why it stays mapped, as it would in any other host.
func (l *Library) detachFromOldBuilds() (patches []patch) {
	if !slices.ContainsFunc(l.file.unique, func(s dynamicSymbol) bool { return uniqueNames[s.name] }) {
		for _, s := range l.file.unique {
			uniqueNames[s.name] = true
		}
		return nil
	}
	var dependencies []uintptr
	for _, name := range l.file.Needs {
		if handle := openLoaded(name); handle != 0 {
			defer closeLoaded(handle)
			dependencies = append(dependencies, handle)
		}
	}
	for _, s := range l.file.unique {
		// A dependency that has stayed uses the old object, and the two must agree.
		if !slices.ContainsFunc(dependencies, func(handle uintptr) bool { return lookup(handle, s.name) != 0 }) {
			patches = append(patches, patch{s.infoOffset, []byte{elf.ST_INFO(elf.STB_WEAK, s.kind)}})
		}
	}
	if l.file.Pinned == pinnedBy(l.file.unique[0]) {
		l.file.Pinned = ""
	}
	return patches
}
