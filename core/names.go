package core

import "strings"

// IsName reports whether s is 1 to max bytes, each a lower-case ASCII letter,
// a digit, an underscore or one of extra.
func IsName(s string, max int, extra string) bool {
	if s == "" || len(s) > max {
		return false
	}
	for i := range len(s) {
		c := s[i]
		if (c < 'a' || c > 'z') && (c < '0' || c > '9') && c != '_' && strings.IndexByte(extra, c) < 0 {
			return false
		}
	}
	return true
}
