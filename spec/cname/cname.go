// Package cname splits C names into words, for those who make names in other
// languages from them and those who guess what they mean.
package cname

import "strings"

// Words splits a name at underscores and humps, and keeps the case. Digits stay
// with the letters before them. URLInfo is two words, and IDs one.
func Words(name string) []string {
	words := make([]string, 0, 4)
	is := func(i int, low, high byte) bool { return i < len(name) && low <= name[i] && name[i] <= high }
	upper := func(i int) bool { return is(i, 'A', 'Z') }
	lower := func(i int) bool { return is(i, 'a', 'z') }
	digit := func(i int) bool { return is(i, '0', '9') }
	for start := 0; start < len(name); {
		end := start
		for upper(end) || digit(end) {
			if end > start && upper(end-1) && upper(end) && lower(end+1) && lower(end+2) {
				break
			}
			end++
		}
		for lower(end) || digit(end) {
			end++
		}
		if end > start {
			words = append(words, name[start:end])
		}
		start = max(end, start+1)
	}
	return words
}

// Lower returns a name's words in lower case. A number is a word of its own,
// so reserved2 is "reserved" and "2".
func Lower(name string) []string {
	words := make([]string, 0, 6)
	for _, word := range Words(name) {
		word, start := strings.ToLower(word), 0
		for i := 1; i < len(word); i++ {
			if (word[i-1] <= '9') != (word[i] <= '9') {
				words, start = append(words, word[start:i]), i
			}
		}
		words = append(words, word[start:])
	}
	return words
}
