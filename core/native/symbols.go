package native

import (
	"debug/dwarf"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"abikit/internal/lazy"
	"abikit/sdk/go/cabi"
)

// Nothing here calls the C library, whose locks a faulting thread may hold.

// symbol is a function's place in a library.
type symbol struct {
	name string
	extent
}

// symbolTable names addresses in a loaded file.
type symbolTable struct {
	name      string
	base      uintptr
	library   *Library // nil if the file is no plugin
	functions []symbol
	debugInfo *dwarf.Data
	debugBase uint64 // what debugInfo takes base to be
}

// readSymbols reads a file, which unlike the loader knows its static functions.
func readSymbols(path string) (s symbolTable) {
	defer func() { recover() }() // The debug packages may panic on bad input, and a report does without.
	file, err := os.Open(path)
	if err != nil {
		return s
	}
	defer file.Close()
	if hasMagic(file, peMagic) {
		return peSymbols(inMemory(file))
	}
	return elfSymbols(file)
}

// cloneSuffix is what GCC appends to the parts and specialisations of a function.
var cloneSuffix = lazy.Regexp(`(\.(cold|localalias|(constprop|isra|part|lto_priv|cold)\.\d+))+$`)

// function returns the one that holds pc, under the shortest of its names.
func (s *symbolTable) function(pc uintptr) (best symbol) {
	for _, f := range s.functions {
		if f.holds(pc-s.base) && (best.name == "" || len(f.name) < len(best.name)) {
			best = f
		}
	}
	best.name = cloneSuffix().ReplaceAllString(best.name, "")
	return best
}

// offset is what addr2line takes.
func (s *symbolTable) offset(pc uintptr) string { return fmt.Sprintf("%s+%#x", s.name, pc-s.base) }

// plainName demangles in Go: the C++ runtime would allocate, and the heap may be what broke.
func plainName(symbol string) string { return demangle.Filter(symbol) }

// namer finds the symbol tables for one report.
type namer struct {
	loading *Library // a plugin that may not have its mapping yet
	tables  map[uintptr]*symbolTable
}

func newNamer(c call) *namer {
	n := &namer{tables: map[uintptr]*symbolTable{}}
	if owner := (*identity)(pointer(c.owner)); owner != nil {
		n.loading, _ = owner.image.(*Library)
	}
	return n
}

// tableAt returns nil if pc is in no file.
func (n *namer) tableAt(pc uintptr) *symbolTable {
	var path string
	var base uintptr
	l := libraryAt(pc)
	if l != nil {
		base = l.base
	} else if path, base = fileAt(pc); path == "" {
		return nil
	} else if n.loading != nil && strings.Contains(path, n.loading.copy.name) {
		l = n.loading
	}
	if n.tables[base] == nil {
		name := filepath.Base(path)
		if l != nil {
			path, name = l.copy.path, l.copy.original
		}
		s := readSymbols(path)
		s.name, s.base, s.library = name, base, l
		n.tables[base] = &s
	}
	return n.tables[base]
}

// callback names a function that the host called, if it is a library's.
func (n *namer) callback(fn cabi.Func) string {
	s := n.tableAt(uintptr(fn))
	if s == nil || s.library == nil {
		return ""
	}
	if f := s.function(uintptr(fn)); f.name != "" {
		return plainName(f.name)
	}
	return s.offset(uintptr(fn))
}

// fortified matches what _FORTIFY_SOURCE calls in place of a function.
var fortified = lazy.Regexp(`^__(\w+)_chk$`)

// describeLocker names the function at pc as its caller's author knows it.
func (n *namer) describeLocker(pc uintptr) string {
	s := n.tableAt(pc)
	if s == nil {
		return "generated code"
	}
	if f := s.function(pc); f.name != "" {
		return plainName(fortified().ReplaceAllString(f.name, "$1")) + " of " + s.name
	}
	return s.name
}
