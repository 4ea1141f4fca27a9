package review

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

const globForm = `use * for any part of a name, ** for any folders, and close every [`

// CheckGlob returns an error if glob is malformed.
func CheckGlob(glob string) error {
	for _, part := range globParts(glob) {
		if _, err := path.Match(part, ""); err != nil || glob == "" {
			return fmt.Errorf("%q is not a glob", glob)
		}
	}
	return nil
}

func isGlob(text string) bool { return strings.ContainsAny(text, "*?[") }

func globParts(glob string) []string {
	return strings.FieldsFunc(glob, func(r rune) bool { return r == '/' || r == '\\' })
}

// matchesFrom reports whether glob matches the start of a path: the file, or a folder that holds it.
func matchesFrom(glob, names []string) bool {
	reached := []int{0} // how many names the parts so far can stand for, ascending
	for _, part := range glob {
		var next []int
		if part == "**" {
			for n := reached[0]; n <= len(names); n++ {
				next = append(next, n)
			}
		} else {
			for _, n := range reached {
				if n == len(names) {
					break
				}
				if ok, _ := path.Match(part, names[n]); ok {
					next = append(next, n+1)
				}
			}
		}
		reached = next
		if len(reached) == 0 {
			return false
		}
	}
	return true
}

// excludes reports whether glob matches a file, given its name in reports and its
// path from the project's folder. Unless the glob starts with / or ./ it may match
// at any depth of that path.
func excludes(glob, name, local string) bool {
	parts, names := globParts(glob), globParts(local)
	switch {
	case len(parts) == 0:
		return false
	case matchesFrom(globParts(path.Clean(glob)), globParts(name)) && (glob[0] == '/') == (name[0] == '/'):
		return true
	case glob[0] == '/' || parts[0] == ".":
		return local != "" && matchesFrom(globParts(path.Clean(glob)), names)
	case local == "":
		names = globParts(name)
	}
	if len(parts) > 1 && parts[0] == "*" { // as in */draft/*, for a folder at the top too
		parts = parts[1:]
	}
	return matchesFrom(slices.Insert(parts, 0, "**"), names)
}
