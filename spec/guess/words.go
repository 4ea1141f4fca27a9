package guess

import (
	"slices"
	"strings"

	"abikit/spec/cname"
)

// vocabulary is a set of words in lower case.
type vocabulary map[string]bool

func wordsOf(list string) vocabulary {
	v := vocabulary{}
	for word := range strings.FieldsSeq(list) {
		v[word] = true
	}
	return v
}

func (v vocabulary) has(word string) bool       { return v[word] }
func (v vocabulary) hasAny(words []string) bool { return slices.ContainsFunc(words, v.has) }

// hasAll is true of no words too.
func (v vocabulary) hasAll(words []string) bool { return len(v.without(words)) == 0 }

func (v vocabulary) without(words []string) []string {
	return slices.DeleteFunc(slices.Clone(words), v.has)
}

// isIn reports whether a name or a comment has one of the words. Every name of a
// header goes through it, so it allocates nothing.
func (v vocabulary) isIn(text string) bool {
	var room [24]byte
	for word := range cname.All(text) {
		lower := room[:0]
		for i := 0; i < min(len(word), len(room)) && word[i] > '9'; i++ {
			lower = append(lower, word[i]|('a'-'A'))
		}
		if v[string(lower)] {
			return true
		}
	}
	return false
}

func isNumber(word string) bool { return word[0] <= '9' }

// nameWords returns a name's words in lower case, without numbers.
func nameWords(name string) []string { return slices.DeleteFunc(cname.Lower(name), isNumber) }

func isNumbered(name string) bool { return name != "" && name[len(name)-1] <= '9' }

func firstWord(name string) string { return append(nameWords(name), "")[0] }

func lastWord(name string) string {
	if words := nameWords(name); len(words) > 0 {
		return words[len(words)-1]
	}
	return ""
}

// squashed makes snake_case and camelCase equal.
func squashed(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

// stem makes a plural equal to its singular.
func stem(word string) string {
	for _, ending := range []string{"ies", "ices", "es", "s", "ex", "y", "e"} {
		if s, ok := strings.CutSuffix(word, ending); ok && len(s) > 1 {
			return s
		}
	}
	return word
}

func hasStem(words []string, word string) bool {
	return slices.ContainsFunc(words, func(w string) bool { return stem(w) == stem(word) })
}

// mentions is also true if one of the words is short for word, as ev is for events.
func mentions(words []string, word string) bool {
	return hasStem(words, word) || slices.ContainsFunc(words, func(w string) bool { return len(w) > 1 && strings.HasPrefix(word, w) })
}
