package spec

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"
	"unicode"
)

// Diagnostic is one fault in a spec, found by loading or by [Lint].
type Diagnostic struct {
	Pos     Pos
	Rule    string // a lint rule's ID, or the kind of loading error
	Message string
	Why     string // the consequence, if the message leaves it unsaid
	Fix     string
}

func (d Diagnostic) String() string {
	lines := []string{fmt.Sprintf("%s: error: %s [%s]", d.Pos, d.Message, d.Rule)}
	if d.Why != "" {
		lines = append(lines, "  "+d.Why)
	}
	lines = append(lines, "  fix: "+d.Fix)
	for i, line := range lines { // messages quote the input, which must not steer a terminal
		lines[i] = strings.Map(func(r rune) rune {
			if unicode.IsControl(r) {
				return unicode.ReplacementChar
			}
			return r
		}, line)
	}
	return strings.Join(lines, "\n")
}

// Diagnostics is every fault found in one run, in order of position.
type Diagnostics []Diagnostic

func (ds Diagnostics) Error() string {
	texts := make([]string, len(ds))
	for i, d := range ds {
		texts[i] = d.String()
	}
	return strings.Join(texts, "\n")
}

// Err returns ds as an error, or nil if it is empty.
func (ds Diagnostics) Err() error {
	if len(ds) == 0 {
		return nil
	}
	return ds
}

func (ds Diagnostics) sorted() Diagnostics {
	slices.SortStableFunc(ds, func(a, b Diagnostic) int {
		return cmp.Or(cmp.Compare(a.Pos.File, b.Pos.File), cmp.Compare(a.Pos.Line, b.Pos.Line), cmp.Compare(a.Pos.Column, b.Pos.Column))
	})
	return slices.Compact(ds)
}

// The kinds of loading error.
const (
	badSyntax   = "syntax"
	badKey      = "unknown-key"
	missingKey  = "missing-key"
	badValue    = "bad-value"
	badName     = "unknown-name"
	badType     = "bad-type"
	badMeaning  = "bad-meaning"
	badVersion  = "bad-version"
	duplicate   = "duplicate"
	cycle       = "cycle"
	pastLimit   = "limit"
	cannotRead  = "unreadable"
	staleWaiver = "stale-waiver"
)

// report collects diagnostics.
type report struct{ found Diagnostics }

// errorf records a fault. The caller completes it with fix or suggest.
func (r *report) errorf(pos Pos, rule, format string, args ...any) *Diagnostic {
	r.found = append(r.found, Diagnostic{Pos: pos, Rule: rule, Message: fmt.Sprintf(format, args...)})
	return &r.found[len(r.found)-1]
}

func (d *Diagnostic) because(format string, args ...any) *Diagnostic {
	d.Why = fmt.Sprintf(format, args...)
	return d
}

func (d *Diagnostic) fix(format string, args ...any) { d.Fix = fmt.Sprintf(format, args...) }

// suggest words a fix: the known name that word may be a typo of, or otherwise.
func (r *report) suggest(word string, known iter.Seq[string], otherwise string) string {
	const maxSuggestions = 100 // each one reads every name
	if len(r.found) <= maxSuggestions {
		if name := Nearest(word, known); name != "" {
			return "did you mean " + name + "?"
		}
	}
	return otherwise
}

// Nearest returns the known name that word is most likely a typo of, or "".
func Nearest(word string, known iter.Seq[string]) string {
	const longestTypo = 128
	if len(word) > longestTypo {
		return ""
	}
	best, least := "", min(len(word)/4+1, 3)
	for name := range known {
		if name == "" || max(len(name)-len(word), len(word)-len(name)) > least {
			continue
		}
		d := editDistance(strings.ToLower(word), strings.ToLower(name))
		if d < len(word) && (d < least || d == least && (best == "" || name < best)) {
			best, least = name, d
		}
	}
	return best
}

// editDistance counts insertions, deletions, changes and swaps of neighbours.
func editDistance(a, b string) int {
	older, last, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range last {
		last[j] = j
	}
	for i := range len(a) {
		row[0] = i + 1
		for j := range len(b) {
			row[j+1] = min(row[j], last[j], last[j+1]) + 1
			if a[i] == b[j] {
				row[j+1] = last[j]
			} else if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
		older, last, row = last, row, older
	}
	return last[len(b)]
}
