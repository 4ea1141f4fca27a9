package diff

import (
	"cmp"
	"slices"

	"abikit/internal/spec"
)

// Verdict is how much a change hurts. A later one is worse.
type Verdict int

// The verdicts.
const (
	Same     Verdict = iota // neither the ABI nor the API changed
	Additive                // something was added compatibly
	Source                  // binaries still work together, but old source may not compile
	Unknown                 // something changed that the rules cannot judge
	Breaking                // a plugin and a host built on either side can misbehave together
)

func (v Verdict) String() string {
	return [...]string{"same", "additive", "source", "unknown", "breaking"}[v]
}

// Bump is a step between two versions. A later one is larger.
type Bump int

// The steps.
const (
	NoBump Bump = iota
	MinorBump
	MajorBump
)

func (b Bump) String() string { return [...]string{"none", "minor", "major"}[b] }

// Report is the outcome of a comparison.
type Report struct {
	Old, New string    // the sides' labels
	Steps    []Step    // one for each API compared
	Findings []Finding // the worst first, then by position

	requireBump bool
}

// Step is one API's move from a version to another. A side that states no
// version has the zero one.
type Step struct {
	API      string
	Old, New spec.Version
	Needed   Bump // what the unwaived findings call for
}

// Made returns the bump between the two versions.
func (s Step) Made() Bump {
	switch {
	case s.Old == spec.Version{} || !s.Old.Before(s.New):
		return NoBump
	case s.Old.Major < s.New.Major:
		return MajorBump
	}
	return MinorBump
}

// Finding is one cause, with all that follows from it.
type Finding struct {
	Rule     *Rule
	API      string
	Subject  string   // what a waiver names, such as "demo_player.userid"
	Also     []string // the subjects of other findings that it stands for
	Message  string
	Doc      string   // the documentation of what was added
	Old, New spec.Pos // zero on a side that lacks the subject
	Targets  []string // where it applies; nil for every target
	Waived   string   // the reason, if a waiver accepts it

	// Cause is what it has in common with other findings, worded as a heading, such
	// as "the members of struct job changed". It is empty if it stands alone.
	Cause string

	Layout           *Table // the struct in question, on a target where the finding applies
	OldText, NewText string // a macro or inline function on both sides
	Guess            string // what the verdict assumes, such as "q_spare is reserved space"

	// Condition is set if no target takes the branch in which the change lies.
	// If Define is set too, the finding is a note, and counts with that -D.
	Condition, Define string

	since spec.Version // of what was added
	alike bool         // its Cause says all that its message does
}

// Pos returns the subject's place on the new side, or else on the old.
func (f Finding) Pos() spec.Pos { return cmp.Or(f.New, f.Old) }

// Table sets a struct's old and new members side by side.
type Table struct {
	Name   string
	Target string
	Rows   []Row
}

// Row is what lies at one offset. A side with nothing there is empty.
type Row struct {
	Offset, Bit int
	Old, New    string
	Changed     bool
}

// Verdict returns the worst verdict among the findings, waived or not.
func (r *Report) Verdict() Verdict {
	worst := Same
	for _, f := range r.Findings {
		worst = max(worst, f.Rule.Verdict)
	}
	return worst
}

// Failures returns the findings that stop a release: those that are unwaived
// and either unknown or at least as bad as threshold. A new major excuses them.
func (r *Report) Failures(threshold Verdict) []Finding {
	newMajor := map[string]bool{}
	for _, s := range r.Steps {
		newMajor[s.API] = s.Made() == MajorBump
	}
	var failures []Finding
	for _, f := range r.Findings {
		stops := f.Rule.Verdict >= min(threshold, Unknown) || r.requireBump && f.Rule == bumpMissing
		if f.Waived == "" && stops && !newMajor[f.API] {
			failures = append(failures, f)
		}
	}
	return failures
}

func (r *Report) sort() {
	slices.SortStableFunc(r.Findings, func(a, b Finding) int {
		p, q := a.Pos(), b.Pos()
		return cmp.Or(
			cmp.Compare(b.Rule.Verdict, a.Rule.Verdict),
			cmp.Compare(p.File, q.File), cmp.Compare(p.Line, q.Line), cmp.Compare(p.Column, q.Column),
			cmp.Compare(a.Subject, b.Subject), cmp.Compare(a.Rule.ID, b.Rule.ID),
		)
	})
}
