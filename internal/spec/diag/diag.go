// Package diag collects, bounds and words the faults found in a file that people edit.
package diag

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"
	"unicode"

	"abikit/internal/spec"
)

// Diagnostic is one fault in a spec, found by loading or by the lint.
type Diagnostic struct {
	Pos     spec.Pos
	Rule    string // a lint rule's ID, or the kind of loading error
	Message string
	Why     string // the consequence, if the message leaves it unsaid
	Fix     string
}

func (d Diagnostic) String() string {
	lines := []string{fmt.Sprintf("%s: error: %s [%s]", d.Pos, shortened(d.Message), d.Rule)}
	if d.Why != "" {
		lines = append(lines, "  "+shortened(d.Why))
	}
	lines = append(lines, "  fix: "+shortened(d.Fix))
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

// shortened cuts the middle out of a message that quotes a very long input.
func shortened(text string) string {
	runes := []rune(text)
	if len(runes) <= maxLineLength {
		return text
	}
	return string(runes[:maxLineLength/2]) + "..." + string(runes[len(runes)-maxLineLength/2:])
}

// Diagnostics is the faults found in one run, in order of position.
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

// The limits of a report. Past them, more says nothing new.
const (
	maxDiagnostics = 200
	maxLineLength  = 1000 // in characters
)

// Report collects diagnostics.
type Report struct {
	Found   Diagnostics
	omitted int
}

// Errorf notes a fault. The caller completes it with [Diagnostic.Advise].
func (r *Report) Errorf(pos spec.Pos, rule, format string, args ...any) *Diagnostic {
	if r.full() {
		r.omitted++
		return new(Diagnostic)
	}
	r.Found = append(r.Found, Diagnostic{Pos: pos, Rule: rule, Message: fmt.Sprintf(format, args...)})
	return &r.Found[len(r.Found)-1]
}

// full reports whether further faults are only counted.
func (r *Report) full() bool { return len(r.Found) >= maxDiagnostics }

// Merge adds the faults of another report.
func (r *Report) Merge(other *Report) {
	room := min(len(other.Found), maxDiagnostics-len(r.Found))
	r.Found = append(r.Found, other.Found[:room]...)
	r.omitted += other.omitted + len(other.Found) - room
}

// Sorted returns the diagnostics in order of position, and last a count of those left out.
func (r *Report) Sorted() Diagnostics {
	slices.SortStableFunc(r.Found, func(a, b Diagnostic) int {
		return cmp.Or(cmp.Compare(a.Pos.File, b.Pos.File), cmp.Compare(a.Pos.Line, b.Pos.Line), cmp.Compare(a.Pos.Column, b.Pos.Column))
	})
	all := slices.Compact(r.Found)
	if r.omitted > 0 {
		all = append(all, Diagnostic{
			Pos: all[len(all)-1].Pos, Rule: "limit",
			Message: fmt.Sprintf("%d more errors are not shown", r.omitted), Fix: "mend those above, and run it again",
		})
	}
	return all
}

// Because states the consequence.
func (d *Diagnostic) Because(format string, args ...any) *Diagnostic {
	d.Why = fmt.Sprintf(format, args...)
	return d
}

// Advise states the fix.
func (d *Diagnostic) Advise(format string, args ...any) { d.Fix = fmt.Sprintf(format, args...) }

// Suggest words a fix: the known name that word may be a typo of, or otherwise.
func (r *Report) Suggest(word string, known iter.Seq[string], otherwise string) string {
	if r.full() { // each suggestion reads every name
		return otherwise
	}
	if name := Nearest(word, known); name != "" {
		return "did you mean " + name + "?"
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
