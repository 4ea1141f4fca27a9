package spec

import (
	"iter"
	"slices"
)

// Language is one that bindings are generated in.
type Language int

// The languages.
const (
	C Language = iota
	Go
	CPP
	Rust
	CSharp
	JSON // the resolved model, for other generators
)

// LanguageWords holds the word for each [Language], in a spec and on a command line.
var LanguageWords = []string{"c", "go", "cpp", "rust", "csharp", "json"}

func (l Language) String() string { return LanguageWords[l] }

// ParseLanguage returns the language that word names.
func ParseLanguage(word string) (l Language, ok bool) {
	i := slices.Index(LanguageWords, word)
	return Language(i), i >= 0
}

// Languages is a set of them.
type Languages uint

// With returns the set with more languages. C++ brings C, whose headers it includes.
func (s Languages) With(more ...Language) Languages {
	for _, l := range more {
		if s |= 1 << l; l == CPP {
			s |= 1 << C
		}
	}
	return s
}

// Has reports whether l is in the set.
func (s Languages) Has(l Language) bool { return s&(1<<l) != 0 }

// All yields the languages of the set in order.
func (s Languages) All() iter.Seq[Language] {
	return func(yield func(Language) bool) {
		for l := range Language(len(LanguageWords)) {
			if s.Has(l) && !yield(l) {
				return
			}
		}
	}
}

// Only returns the set of these languages.
func Only(languages ...Language) Languages { return Languages(0).With(languages...) }
