package native

import (
	"fmt"
	"slices"
	"strings"

	"abikit/sdk/go/cabi"
)

// symbol is a function's place in a library.
type symbol struct {
	name string
	extent
}

// symbolTable names addresses in a loaded library.
type symbolTable struct {
	library   *Library
	functions []symbol
}

// symbols reads the library's file, which unlike the loader knows its static functions.
func (l *Library) symbols() symbolTable { return symbolTable{l, readFunctions(l.copy.path)} }

func (s symbolTable) describe(pc uintptr) string {
	offset := pc - s.library.base
	for _, f := range s.functions {
		if f.holds(offset) {
			return f.name
		}
	}
	return fmt.Sprintf("%s+%#x", s.library.copy.original, offset)
}

// fault explains a contained crash.
func (t *trace) fault() *Fault {
	f := &Fault{Kind: t.kind, Code: t.code, Address: cabi.Address(t.address)}
	frames := t.frames[:min(t.depth, len(t.frames))]
	if t.blamed != 0 && !slices.Contains(frames, t.blamed) {
		frames = append(slices.Clip(frames), t.blamed)
	}
	var stack strings.Builder
	tables := map[*Library]symbolTable{}
	for _, pc := range frames {
		var name string
		l := libraryAt(pc)
		if l == nil {
			name = systemSymbol(pc)
		} else {
			if _, read := tables[l]; !read {
				tables[l] = l.symbols()
			}
			name = tables[l].describe(pc)
		}
		shown := demangle(name)
		fmt.Fprintf(&stack, "%#x %s\n", pc, shown)

		if l != nil && f.Image == nil {
			f.Image = l
		}
		switch {
		case t.kind != StackOverflow && isThrow(name):
			// A C++ runtime linked into the plugin is not where its author should look.
			f.Kind, f.Symbol = Exception, ""
		case l != nil && f.Symbol == "" && f.Image == Image(l):
			f.Symbol = shown
		}
	}
	f.Stack = stack.String()
	return f
}

func isThrow(symbol string) bool {
	return slices.Contains([]string{"__cxa_throw", "__cxa_rethrow", "__cxa_call_terminate", "_Unwind_RaiseException", "_Unwind_Resume"}, symbol) ||
		strings.HasPrefix(symbol, "_ZSt") && strings.Contains(symbol, "__throw_")
}

// overflowFault explains a stack overflow that left no room for a walk.
func overflowFault(pc uintptr) *Fault {
	t := trace{kind: StackOverflow, code: stackOverflowCode}
	t.visit(pc, 0, 0)
	f := t.fault()
	if uncontained {
		abort(f)
	}
	return f
}
