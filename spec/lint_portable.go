package spec

import (
	"slices"
	"strings"
)

func unportableType(l *linter, s subject) {
	if def := s.defined(); def != nil {
		unportableBitfields(l, s.path, def)
	}
	t := s.spelled()
	if t == nil {
		return
	}
	// An alias is checked where it is declared.
	scalar := t.innermost().Scalar
	first := Targets[0].Scalar(scalar)
	differs := func(t *Target) bool { return t.Scalar(scalar).Size != first.Size }
	switch other := find(Targets, differs); {
	case other != nil:
		l.flag(s.path, s.Pos, "uses %s, which is %d bytes on %s and %d on %s", scalar, first.Size, Targets[0], other.Scalar(scalar).Size, other).
			fix("use a type with a fixed width, such as int64_t")
	case scalar == "long double":
		l.flag(s.path, s.Pos, "uses long double, whose format differs between processors and compilers").fix("use double")
	case scalar == "char" && t.Kind == Basic && s.Value != nil && s.Meaning == Plain:
		l.flag(s.path, s.Pos, "is a char, which is signed on %s and unsigned on %s", LinuxAMD64, LinuxARM64).fix("use int8_t or uint8_t")
	}
}

func unportableBitfields(l *linter, path string, s *Struct) {
	i := slices.IndexFunc(s.Fields, func(f *Field) bool { return f.Bitfield })
	if i < 0 {
		return
	}
	first := l.layouts[0].Struct(s)
	other := find(l.layouts, func(layout *Layout) bool {
		return layout.Struct(s).Extent != first.Extent || !slices.Equal(layout.Struct(s).Fields, first.Fields)
	})
	if other != nil {
		l.flag(path, s.Fields[i].Pos, "has bitfields, and is laid out differently on %s and %s", Targets[0], other.Target).
			fix("give neighbouring bitfields one type and fill it, or use an integer with flag constants")
	}
}

// keywords holds those of C23 and C++23. Go's need no rule: the generated Go
// capitalises or renames every name.
var keywords = wordSet(`
	alignas alignof auto bool break case char const constexpr continue default do double else enum extern false float
	for goto if inline int long nullptr register restrict return short signed sizeof static static_assert struct switch
	thread_local true typedef typeof typeof_unqual union unsigned void volatile while
	_Alignas _Alignof _Atomic _BitInt _Bool _Complex _Generic _Imaginary _Noreturn _Static_assert _Thread_local NULL

	and and_eq asm bitand bitor catch char8_t char16_t char32_t class co_await co_return co_yield compl concept const_cast
	consteval constinit decltype delete dynamic_cast explicit export friend mutable namespace new noexcept not not_eq
	operator or or_eq private protected public reinterpret_cast requires static_cast template this throw try typeid
	typename using virtual wchar_t xor xor_eq`)

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

func keyword(l *linter, s subject) {
	switch s.decl.(type) {
	case *Snippet, *Unsupported: // their names only label their text
		return
	}
	switch {
	case keywords[s.Name]:
		l.flag(s.path, s.Pos, "is named with a keyword of C or C++").
			because("the header would not compile in that language").fix("rename it, for instance to %s_", s.Name)
	case s.Value != nil && l.constants[s.Name]:
		l.flag(s.path, s.Pos, "has the name of a constant").
			because("the preprocessor would put the constant's value in its place").fix("rename one of the two")
	}
}
