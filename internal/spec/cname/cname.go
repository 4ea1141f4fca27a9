// Package cname splits C names into words, for those who make names in other
// languages from them and those who guess what they mean.
package cname

import (
	"iter"
	"slices"
)

// Words splits a name at underscores and humps, and keeps the case. Digits stay
// with the letters before them. URLInfo is two words, and IDs one.
func Words(name string) []string { return slices.AppendSeq(make([]string, 0, 4), All(name)) }

// All yields the [Words] of a name.
func All(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for start := 0; start < len(name); {
			end := wordEnd(name, start)
			if end > start && !yield(name[start:end]) {
				return
			}
			start = max(end, start+1)
		}
	}
}

func wordEnd(name string, start int) int {
	is := func(i int, low, high byte) bool { return i < len(name) && low <= name[i] && name[i] <= high }
	end := start
	for is(end, 'A', 'Z') || is(end, '0', '9') {
		if is(end+1, 'a', 'z') && is(end+2, 'a', 'z') && end > start && is(end-1, 'A', 'Z') && is(end, 'A', 'Z') {
			break
		}
		end++
	}
	for is(end, 'a', 'z') || is(end, '0', '9') {
		end++
	}
	return end
}

// Lower returns a name's words in lower case. A number is a word of its own,
// so reserved2 is "reserved" and "2".
func Lower(name string) []string {
	words := make([]string, 0, 6)
	lower := []byte(name) // all at once, and keeping each byte's place
	for i, c := range lower {
		if 'A' <= c && c <= 'Z' {
			lower[i] += 'a' - 'A'
		}
	}
	text := string(lower)
	for start, end := 0, 0; start < len(name); start = max(end, start+1) {
		end = wordEnd(name, start)
		if end == start {
			continue
		}
		word, start := text[start:end], 0
		for i := 1; i < len(word); i++ {
			if (word[i-1] <= '9') != (word[i] <= '9') {
				words, start = append(words, word[start:i]), i
			}
		}
		words = append(words, word[start:])
	}
	return words
}
