package lint

import (
	"slices"
	"strings"

	"abikit/internal/lists"
	"abikit/internal/spec"
	"abikit/internal/spec/cname"
)

func unportableType(l *linter, s spec.Part) {
	if def := defined(s); def != nil {
		unportableBitfields(l, s.Path, def)
	}
	if enum, ok := s.Decl.(*spec.Enum); ok && l.onWindows() {
		unportableEnumerators(l, enum)
	}
	t := spelled(s)
	if t == nil {
		return
	}
	// An alias is checked where it is declared.
	scalar := t.Innermost().Scalar
	first := l.targets[0].Scalar(scalar)
	differs := func(t *spec.Target) bool { return t.Scalar(scalar).Size != first.Size }
	switch other := lists.Find(l.targets, differs); {
	case other != nil:
		l.flag(s.Path, s.Pos, "uses %s, which is %d bytes on %s and %d on %s", scalar, first.Size, l.targets[0], other.Scalar(scalar).Size, other).
			Advise("use a type with a fixed width, such as int64_t")
	case len(l.targets) == 1 && !l.targets[0].Windows(): // one processor, and one family of compilers
	case scalar == "long double":
		l.flag(s.Path, s.Pos, "uses long double, whose format differs between processors and compilers").Advise("use double")
	case scalar == "char" && t.Kind == spec.Basic && s.Value != nil && s.Meaning == spec.Plain && slices.Contains(l.targets, spec.LinuxARM64):
		signed := lists.Find(l.targets, func(t *spec.Target) bool { return t != spec.LinuxARM64 })
		l.flag(s.Path, s.Pos, "is a char, which is signed on %s and unsigned on %s", signed, spec.LinuxARM64).Advise("use int8_t or uint8_t")
	}
}

func (l *linter) onWindows() bool { return slices.ContainsFunc(l.targets, (*spec.Target).Windows) }

func unportableEnumerators(l *linter, enum *spec.Enum) {
	for _, v := range enum.Values {
		if v.Value != int64(int32(v.Value)) {
			l.flag(v.Name, v.Pos, "is %d, which does not fit in an int", v.Value).
				Because("MSVC cuts it down to %d, where gcc gives the enum another type", int32(v.Value)).Advise("make it a const of a fixed width")
		}
	}
}

func unportableBitfields(l *linter, path string, s *spec.Struct) {
	for _, f := range s.Fields {
		if f.Bitfield && f.Type.Enum() != nil && l.onWindows() {
			l.flag(spec.JoinPath(path, f.Name), f.Pos, "is a bitfield of an enum").
				Because("MSVC reads its top bit as a sign, and gcc does not").Advise("give it the type uint32_t")
		}
	}
	i := slices.IndexFunc(s.Fields, func(f *spec.Field) bool { return f.Bitfield })
	if i < 0 {
		return
	}
	first := l.layouts[0].Struct(s)
	other := lists.Find(l.layouts, func(layout *spec.Layout) bool {
		return layout.Struct(s).Extent != first.Extent || !slices.Equal(layout.Struct(s).Fields, first.Fields)
	})
	if other != nil {
		l.flag(path, s.Fields[i].Pos, "has bitfields, and is laid out differently on %s and %s", l.targets[0], other.Target).
			Advise("give neighbouring bitfields one type and fill it, or use an integer with flag constants")
	}
}

// systemMacros maps the everyday words that a plugin's source may find defined as
// macros to what defines them.
var systemMacros = map[string]map[string]bool{
	"gcc on Linux":  wordSet("linux unix"),
	"the C library": wordSet("errno stdin stdout stderr EOF complex noreturn"),
	"windows.h": wordSet(`near far pascal cdecl interface small hyper NEAR FAR PASCAL CALLBACK CONST VOID IN OUT OPTIONAL
		ERROR DELETE IGNORE INFINITE ABSOLUTE RELATIVE OPAQUE TRANSPARENT WIN32`),
}

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

func keyword(l *linter, s spec.Part) {
	switch s.Decl.(type) {
	case *spec.Snippet, *spec.Unsupported: // their names only label their text
		return
	}
	for definer, macros := range systemMacros {
		if macros[s.Name] && (definer != "windows.h" || l.onWindows()) {
			l.flag(s.Path, s.Pos, "has the name of a macro of %s", definer).
				Because("the preprocessor would put the macro's text in its place").Advise("rename it, for instance to %s_", s.Name)
		}
	}
	switch {
	case cname.IsKeyword(s.Name):
		l.flag(s.Path, s.Pos, "is named with a keyword of C or C++").
			Because("the header would not compile in that language").Advise("rename it, for instance to %s_", s.Name)
	case s.Value != nil && l.constants[s.Name]:
		l.flag(s.Path, s.Pos, "has the name of a constant").
			Because("the preprocessor would put the constant's value in its place").Advise("rename one of the two")
	}
}
