package guess

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"unicode"

	"abikit/internal/lazy"
	"abikit/internal/spec/cname"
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
	last := ""
	for word := range cname.All(name) {
		last = cmp.Or(strings.TrimRightFunc(word, unicode.IsDigit), last)
	}
	return strings.ToLower(last[strings.LastIndexFunc(last, unicode.IsDigit)+1:])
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

// pattern returns a test for whether a text matches an expression.
func pattern(expr string) func(string) bool {
	compiled := lazy.Regexp(expr)
	return func(text string) bool { return text != "" && compiled().MatchString(text) }
}

// isProse tells a comment that describes something from a rule or a bracket of documentation.
var isProse = pattern(`[A-Za-z]{3}`)

// says returns a test for whether a comment has one of the phrases, which | divides.
// In a phrase, a space stands for anything between words. Every comment of a header
// may go through it, which a regular expression makes too slow.
func says(phrases string) func(comment string) bool {
	all := strings.Split(phrases, "|")
	var starts [32]uint32 // which letters follow which at the start of a phrase
	for _, phrase := range all {
		starts[phrase[0]%32] |= 1 << (phrase[1] % 32)
	}
	return func(comment string) bool {
		if comment == "" {
			return false
		}
		text := append(make([]byte, 0, 1024), ' ')
		for _, c := range []byte(comment) {
			if lower := c | ('a' - 'A'); 'a' <= lower && lower <= 'z' || '0' <= c && c <= '9' {
				text = append(text, lower)
			} else if text[len(text)-1] != ' ' {
				text = append(text, ' ')
			}
		}
		text = append(text, ' ')
		for ; len(text) > 1; text = text[1:] {
			if starts[text[0]%32]&(1<<(text[1]%32)) != 0 && slices.ContainsFunc(all, func(phrase string) bool { return bytes.HasPrefix(text, []byte(phrase)) }) {
				return true
			}
		}
		return false
	}
}
