// Package lazy keeps work out of a program's start.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp compiles an expression when it is first needed. A run needs few of the
// program's, and to compile them all would add a third to its start.
func Regexp(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}
