package cheader

import "abikit/internal/spec"

// Every word of a header goes through these several times, and a switch is much quicker than a map.

func isTypeKeyword(word string) bool {
	switch word {
	case "void", "char", "short", "int", "long", "float", "double", "signed", "unsigned", "_Bool", "__int128", "_Complex",
		"_Float16", "_Float32", "_Float64", "_Float128", "__float128", "__fp16", "__bf16":
		return true
	}
	return false
}

func isTagKeyword(word string) bool { return word == "struct" || word == "union" || word == "enum" }

func isTypeWord(word string) bool {
	return isTypeKeyword(word) || isTagKeyword(word) || spec.Scalar(word).Known()
}

// isQualifier is true of storage classes too.
func isQualifier(word string) bool {
	switch word {
	case "const", "volatile", "_Atomic", "typedef", "extern", "static", "auto", "_Thread_local":
		return true
	}
	return false
}

func isAttributeKeyword(word string) bool {
	switch word {
	case "__attribute__", "__attribute", "__declspec", "_declspec", "_Alignas", "alignas", "__asm__", "__asm", "asm":
		return true
	}
	return false
}

func isStatementKeyword(word string) bool {
	switch word {
	case "if", "for", "while", "switch", "return", "case", "default", "else", "do", "goto", "break", "continue":
		return true
	}
	return false
}

// respelling returns standard C for a word of another dialect, or nothing if it says nothing about the ABI.
func respelling(word string) (standard string, ok bool) {
	switch word {
	case "__extension__", "restrict", "__restrict", "__restrict__", "register", "inline", "__inline", "__inline__", "__forceinline",
		"_Noreturn", "_Nonnull", "_Nullable", "_Null_unspecified",
		"__cdecl", "__stdcall", "__fastcall", "__thiscall", "_cdecl", "_stdcall", "__ptr64", "__w64":
		return "", true
	case "__const", "__const__":
		return "const", true
	case "__volatile", "__volatile__":
		return "volatile", true
	case "__complex__":
		return "_Complex", true
	case "__signed", "__signed__":
		return "signed", true
	case "__typeof", "__typeof__":
		return "typeof", true
	case "__alignof", "__alignof__", "alignof":
		return "_Alignof", true
	case "static_assert":
		return "_Static_assert", true
	case "constexpr":
		return "static const", true
	case "__thread", "thread_local":
		return "_Thread_local", true
	case "__int8":
		return "char", true
	case "__int16":
		return "short", true
	case "__int32":
		return "int", true
	case "__int64":
		return "long long", true
	case "__int128_t":
		return "__int128", true
	case "__uint128_t":
		return "unsigned __int128", true
	}
	return "", false
}
