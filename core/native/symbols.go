package native

import (
	"cmp"
	"debug/dwarf"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"abikit/sdk/go/cabi"
)

// symbol is a function's place in a library.
type symbol struct {
	name string
	extent
}

// cloneSuffix is what GCC appends to the parts and specialisations of a function.
var cloneSuffix = regexp.MustCompile(`(\.(cold|localalias|(constprop|isra|part|lto_priv|cold)\.\d+))+$`)

// symbolTable names addresses in a loaded library.
type symbolTable struct {
	library   *Library
	functions []symbol
	debugInfo *dwarf.Data
}

// symbols reads the library's file, which unlike the loader knows its static functions.
func (l *Library) symbols() symbolTable {
	s := symbolTable{library: l}
	file, err := os.Open(l.copy.path)
	if err != nil {
		return s
	}
	defer file.Close()
	if hasMagic(file, peMagic) {
		s.functions = peFunctions(inMemory(file))
	} else {
		s.functions, s.debugInfo = elfFunctions(file), readDebugInfo(file)
	}
	return s
}

// describe returns the function that holds pc, or else its offset.
func (s symbolTable) describe(pc uintptr) string {
	for _, f := range s.functions {
		if f.holds(pc - s.library.base) {
			return cloneSuffix.ReplaceAllString(f.name, "")
		}
	}
	return s.offset(pc)
}

// offset is what addr2line takes.
func (s symbolTable) offset(pc uintptr) string {
	return fmt.Sprintf("%s+%#x", s.library.copy.original, pc-s.library.base)
}

// stackFrame is a line of a report.
type stackFrame struct {
	library *Library // nil outside every plugin
	name    string   // mangled
	place   string   // the source line or the offset, unless the name says all that is known
	repeats int
}

func (f stackFrame) String() string {
	text := demangle(f.name)
	if f.place != "" {
		text += " at " + f.place
	}
	if f.repeats > 0 {
		text += fmt.Sprintf(" (%d frames)", f.repeats+1)
	}
	return text
}

// stack names the frames, innermost first. It folds a recursion and leaves the gate out.
func (t *trace) stack() (frames []stackFrame) {
	pcs := t.frames[:min(t.depth, len(t.frames))]
	if t.blamed != 0 && !slices.Contains(pcs, t.blamed) {
		pcs = append(slices.Clip(pcs), t.blamed)
	}
	tables := map[*Library]symbolTable{}
	for i, pc := range pcs {
		switch l := libraryAt(pc); {
		case i > 0 && pc == pcs[i-1] && frames != nil:
			frames[len(frames)-1].repeats++
		case l != nil:
			if _, read := tables[l]; !read {
				tables[l] = l.symbols()
			}
			s := tables[l]
			frame := stackFrame{library: l, name: s.describe(pc)}
			if place := cmp.Or(sourceLine(s.debugInfo, uint64(pc-l.base)), s.offset(pc)); place != frame.name {
				frame.place = place
			}
			frames = append(frames, frame)
		case !isGoCode(pc):
			frames = append(frames, stackFrame{name: systemSymbol(pc)})
		}
	}
	return frames
}

// culprit returns the first plugin on the stack. A runaway recursion may end in any
// function that it calls, so there it is the plugin with the most frames.
func (t *trace) culprit(frames []stackFrame) (culprit *Library) {
	recursing := t.kind == StackOverflow && t.depth > len(t.frames)
	counts := map[*Library]int{}
	for _, frame := range frames {
		if l := frame.library; l != nil {
			if counts[l] += 1 + frame.repeats; culprit == nil || recursing && counts[l] > counts[culprit] {
				culprit = l
			}
		}
	}
	return culprit
}

// fault explains a contained crash.
func (t *trace) fault() *Fault {
	f := &Fault{Kind: t.kind, Code: t.code, Address: cabi.Address(t.address)}
	frames := t.stack()
	culprit := t.culprit(frames)
	for _, frame := range frames {
		f.Stack += frame.String() + "\n"
		switch {
		// A C++ runtime linked into the plugin is not where its author should look.
		case t.kind != StackOverflow && isThrow(frame.name):
			f.Kind, f.Symbol = Exception, ""
		case slices.Contains(terminators, frame.name):
			f.Symbol = ""
		case f.Symbol == "" && frame.library != nil && frame.library == culprit:
			f.Symbol = demangle(frame.name)
		}
	}
	if culprit != nil {
		f.Image, f.Thrown = culprit, t.takeThrown(culprit, f.Kind == Exception)
	}
	return f
}

var (
	terminators = []string{"_ZSt9terminatev", "__cxa_pure_virtual"}
	throwers    = []string{
		"__cxa_throw", "__cxa_rethrow", "__cxa_call_terminate", "__clang_call_terminate", "_Unwind_RaiseException", "_Unwind_Resume",
		"_ZSt17rethrow_exceptionNSt15__exception_ptr13exception_ptrE",
	}
)

func isThrow(symbol string) bool {
	return slices.Contains(throwers, symbol) || strings.HasPrefix(symbol, "_ZSt") && strings.Contains(symbol, "__throw_")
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
