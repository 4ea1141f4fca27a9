package native

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"abikit/internal/lazy"
	"abikit/sdk/go/cabi"
)

// stackFrame is a line of a report.
type stackFrame struct {
	library *Library // nil outside every plugin
	name    string   // mangled
	file    string
	place   string // the source line or the offset, unless the name says all that is known
	inlined bool
	system  bool // it is the C library's
	repeats int
}

func (f stackFrame) String() string {
	text := plainName(f.name)
	if f.place != "" {
		text += " at " + f.place
	}
	if f.repeats > 0 {
		text += fmt.Sprintf(" (%d frames)", f.repeats+1)
	}
	return text
}

// What a plugin takes from the compiler, the system and the SDK is not where its author should look.
var (
	borrowedName = lazy.Regexp(`^(_Z+N?K?(S[tabsiod]|9__gnu_cxx|10__cxxabiv1)|_+(cxa|gxx|Unwind|GCC|clang|mingw|pformat|chkstk)(_|$))` +
		`|^(_ZL?\d+)?v?(sn?|f)?(print|scan)f([A-Z]|$)`) // MinGW's headers define these.
	borrowedFile = lazy.Regexp(`^/usr/(\w+-[\w-]+/)?(include|lib|share)/|/include/(c\+\+|abikit)/|(^|/)mingw-w64-(crt|libraries)/`)
)

func (f stackFrame) isOwn() bool {
	return f.library != nil && !borrowedName().MatchString(f.name) && !borrowedFile().MatchString(f.file)
}

// stack names the frames, innermost first. It expands inlined ones, folds a recursion and leaves the crossing out.
func (t *trace) stack(names *namer) (frames []stackFrame) {
	pcs := t.frames[:min(t.depth, len(t.frames))]
	for (t.kind == Exit || t.kind == StackOverflow) && t.code == abortCode && len(pcs) > 0 && isSystemCode(pcs[0]) {
		pcs = pcs[1:] // The plugin did not call abort: the host did, in place of what it called.
	}
	if t.blamed != 0 && !slices.Contains(pcs, t.blamed) {
		pcs = append(slices.Clip(pcs), t.blamed)
	}
	for i, pc := range pcs {
		switch {
		case i > 0 && pc == pcs[i-1] && frames != nil:
			frames[len(frames)-1].repeats++
		case !isGoCode(pc) && !isCrossingCode(pc):
			frames = append(frames, framesAt(names.tableAt(pc), pc)...)
		}
	}
	return frames
}

func framesAt(s *symbolTable, pc uintptr) (frames []stackFrame) {
	if s == nil {
		return []stackFrame{{name: "?"}}
	}
	whole := stackFrame{library: s.library, name: cmp.Or(s.function(pc).name, s.offset(pc)), system: isSystemCode(pc)}
	for _, at := range sourceLines(s.debugInfo, s.debugBase+uint64(pc-s.base)) {
		frame := whole
		frame.name, frame.inlined = cmp.Or(at.inlined, whole.name), at.inlined != ""
		frame.file, frame.place = at.file, fmt.Sprintf("%s:%d", path.Base(at.file), at.line)
		frames = append(frames, frame)
	}
	if frames != nil {
		return frames
	}
	if s.library != nil && whole.name != s.offset(pc) {
		whole.place = s.offset(pc)
	}
	return []stackFrame{whole}
}

// culprit returns the first plugin on the stack. A runaway recursion may end in any
// function that it calls, so there it is the plugin with the most frames.
func (t *trace) culprit(frames []stackFrame) (culprit *Library) {
	recursing := t.kind == StackOverflow && t.depth > len(t.frames)
	counts := map[*Library]int{}
	for _, frame := range frames {
		if l := frame.library; l != nil && !frame.inlined {
			counts[l] += 1 + frame.repeats
			if culprit == nil || recursing && counts[l] > counts[culprit] {
				culprit = l
			}
		}
	}
	return culprit
}

// fault explains a contained crash.
func (t *trace) fault() *Fault { return t.explain(t.stack(newNamer(t.call))) }

func (t *trace) explain(frames []stackFrame) *Fault {
	f := &Fault{Kind: t.kind, Code: t.code, Address: cabi.Address(t.address)}
	if f.Kind == Crash && slices.ContainsFunc(frames, stackFrame.throws) {
		f.Kind = Exception
	}
	culprit := t.culprit(frames)
	if culprit != nil {
		f.Image, f.Thrown = culprit, t.takeThrown(culprit, f.Kind == Exception)
	}
	if f.Kind == Crash && t.code == abortCode && f.Thrown == "" {
		f.Kind, f.Detail = explainAbort(frames)
	}
	lead := leadingFrame(frames, culprit)
	if lead < 0 {
		lead = 0
	} else {
		f.Symbol = plainName(frames[lead].name)
	}
	f.Stack = formatStack(frames, lead)
	return f
}

func explainAbort(frames []stackFrame) (kind FaultKind, detail string) {
	switch {
	case hasFrame(frames, "__cxa_pure_virtual"):
		return Crash, "a pure virtual function was called"
	case hasFrame(frames, terminator):
		return Terminate, "nothing was thrown, as when a std::thread is destroyed without being joined"
	}
	return Crash, takeAbortMessage()
}

// leadingFrame returns the innermost frame that the culprit's author wrote, or else its innermost, or -1.
func leadingFrame(frames []stackFrame, culprit *Library) int {
	if culprit == nil {
		return -1
	}
	first := 0
	for i, frame := range frames {
		if frame.throws() {
			first = i // What lies within is the C++ runtime's, whatever it is named.
		}
	}
	if own := slices.IndexFunc(frames[first:], func(f stackFrame) bool { return f.library == culprit && f.isOwn() }); own >= 0 {
		return first + own
	}
	return slices.IndexFunc(frames, func(f stackFrame) bool { return f.library == culprit })
}

// formatStack begins with the leading frame. What that had called follows, indented, as far
// as the C library or a throw, and then its callers.
func formatStack(frames []stackFrame, lead int) string {
	var text strings.Builder
	for i, frame := range frames[lead:] {
		fmt.Fprintln(&text, frame)
		if i > 0 {
			continue
		}
		for _, inner := range slices.Backward(frames[:lead]) {
			fmt.Fprintln(&text, "  inside", inner)
			if inner.system || inner.throws() || inner.name == terminator {
				break
			}
		}
	}
	return text.String()
}

func hasFrame(frames []stackFrame, names ...string) bool {
	return slices.ContainsFunc(frames, func(f stackFrame) bool { return slices.Contains(names, f.name) })
}

const terminator = "_ZSt9terminatev"

var throwers = []string{
	"__cxa_throw", "__cxa_rethrow", "__cxa_call_terminate", "__clang_call_terminate", "_Unwind_RaiseException", "_Unwind_Resume",
	"_ZSt17rethrow_exceptionNSt15__exception_ptr13exception_ptrE",
}

func (f stackFrame) throws() bool {
	return slices.Contains(throwers, f.name) || strings.HasPrefix(f.name, "_ZSt") && strings.Contains(f.name, "__throw_")
}

// overflowFault explains a stack overflow that left no room for a walk.
func overflowFault(pc uintptr) *Fault {
	t := traceOf(pc - 1)
	t.kind, t.code = StackOverflow, stackOverflowCode
	f := t.fault()
	if uncontained {
		abort(f, containmentOff)
	}
	return f
}
