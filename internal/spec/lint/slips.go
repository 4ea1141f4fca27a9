package lint

import (
	"maps"
	"slices"
	"strings"

	"abikit/internal/spec"
	"abikit/internal/spec/diag"
)

// These rules find what loads, but is hardly what its author meant.

// uses is what the rules need to know of the whole spec.
type uses struct {
	needs    map[string]int        // how many functions need each part
	returned map[*spec.Struct]bool // a function hands out a pointer to it, so it is an object
}

func usesOf(s *spec.Spec) uses {
	u := uses{map[string]int{}, map[*spec.Struct]bool{}}
	for _, a := range s.APIs {
		for p := range a.Parts() {
			if p.Signature == nil || p.Value != &p.Signature.Result {
				continue
			}
			u.needs[p.Signature.Needs]++
			if made := p.Signature.Made(); made != nil && !made.Pointee().Const {
				u.returned[made.Pointee().Struct()] = true
			}
		}
	}
	return u
}

// isOpen reports whether p states a meaning that can still be corrected. A pointer with no
// NULL rule is as it was imported, and a release has made the rest a promise.
func (l *linter) isOpen(p spec.Part) bool {
	return p.Value != nil && !p.Nested && p.Type.Kind == spec.Pointer && p.Null != spec.NullUnstated && l.released.Before(p.Since)
}

func bareText(l *linter, p spec.Part) {
	if l.isOpen(p) && p.Meaning == spec.Plain && p.Type.Elem.Const && p.Type.Elem.Scalar == "char" && !p.Counted() {
		l.flag(p.Path, p.Pos, "is a const char* that is not said to be text").
			Because("bindings would take it for the address of one char").Advise("write string or, if it does not end with a NUL, bytes len=NAME")
	}
}

func missingOut(l *linter, p spec.Part) {
	if !l.isOpen(p) || p.Signature == nil || p.Value == &p.Signature.Result || p.Dir != spec.In || p.Releases || p.Terminated || p.Type.Callback() != nil {
		return
	}
	elem := p.Type.Elem.Underlying()
	if p.Type.Elem.Const || elem.Const || elem.Kind == spec.Void && p.Meaning != spec.Bytes {
		return
	}
	_, unknown := elem.Decl.(*spec.Unsupported)
	s := elem.Struct()
	isData := !unknown && (s == nil || !s.Opaque && !s.IsTable() && !l.returned[s])
	if isData && slices.Contains([]spec.Meaning{spec.Plain, spec.String, spec.Bytes, spec.Buffer}, p.Meaning) {
		l.flag(p.Path, p.Pos, "points to writable data, but is neither out nor inout").
			Because("bindings would not bring back what the callee writes").Advise("write out or inout before its type or, if it is only read, const")
	}
}

func needsTypo(l *linter, p spec.Part) {
	if p.Signature == nil || p.Value != &p.Signature.Result || p.Signature.Needs == "" {
		return
	}
	name := p.Signature.Needs
	likelier := slices.DeleteFunc(slices.Collect(maps.Keys(l.needs)), func(other string) bool {
		return l.needs[other] < l.needs[name] || l.needs[other] == l.needs[name] && len(other) <= len(name)
	})
	if meant := diag.Nearest(name, slices.Values(likelier)); meant != "" {
		l.flag(p.Path, p.Pos, "needs %s, which is nearly the name %s", name, meant).
			Because("each name is a part of its own, so a host that has %s would refuse this call", meant).Advise("write needs: %s", meant)
	}
}

func cutText(l *linter, p spec.Part) {
	l.flagCut(p.Path, p.Pos, p.Comment)
}

// flagCut takes a comment for the rest of the text if it does not start as a comment does.
func (l *linter) flagCut(path string, pos spec.Pos, comment string) {
	if rest := strings.TrimLeft(comment, "#"); rest != "" && rest[0] != ' ' && rest[0] != '\t' || strings.HasPrefix(rest, " of ") {
		l.flag(path, pos, "has a text that YAML cuts off at %q", comment).
			Because("a # after a space starts a comment").Advise("put double quotes around the text or, if that is a comment, a space after its #")
	}
}
