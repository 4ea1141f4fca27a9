package cname

import (
	"slices"
	"strings"
)

var keywords = slices.Sorted(strings.FieldsSeq(`
	alignas alignof auto bool break case char const constexpr continue default do double else enum extern false float
	for goto if inline int long nullptr register restrict return short signed sizeof static static_assert struct switch
	thread_local true typedef typeof typeof_unqual union unsigned void volatile while
	_Alignas _Alignof _Atomic _BitInt _Bool _Complex _Generic _Imaginary _Noreturn _Static_assert _Thread_local NULL

	and and_eq asm bitand bitor catch char8_t char16_t char32_t class co_await co_return co_yield compl concept const_cast
	consteval constinit decltype delete dynamic_cast explicit export friend mutable namespace new noexcept not not_eq
	operator or or_eq private protected public reinterpret_cast requires static_cast template this throw try typeid
	typename using virtual wchar_t xor xor_eq`))

// IsKeyword reports whether name is one of C23 or C++23.
func IsKeyword(name string) bool {
	_, found := slices.BinarySearch(keywords, name)
	return found
}
