package render

import (
	"cmp"
	"fmt"
	"slices"

	"abikit/internal/versions/diff"
)

// How much of a report is printed, unless [Options.All] asks for everything.
const (
	mostInSmall   = 20 // findings, notes aside; with more, a report is large and opens with a summary
	mostSummaries = 12 // lines of a summary
	mostGroups    = 30 // that a large report goes into
	mostOfGroup   = 8  // findings listed of one group of a large report
	mostAdditions = 20 // they take one line each
	mostOfCause   = 3  // its heading says the rest
	mostNotes     = 3
	mostLayouts   = 3 // of one group
)

// group is the findings of one severity that have one cause or, lacking that, one rule.
type group struct {
	severity string
	cause    string
	fails    bool
	findings []diff.Finding
	listed   []diff.Finding // those that are printed in full
}

func (o *outcome) isLarge() bool {
	notes := slices.IndexFunc(o.Findings, func(f diff.Finding) bool { return f.Rule.Verdict == diff.Same })
	return len(o.Findings) > mostInSmall && (notes < 0 || notes > mostInSmall)
}

// groups returns the groups that fail first, then by severity.
func (o *outcome) groups() []*group {
	type key struct {
		severity, cause, define string
		fails                   bool
		rule                    *diff.Rule
	}
	byCause := func(f diff.Finding) key { return key{severity(f), f.Cause, f.Define, o.fails(f), nil} }
	shared := map[key]int{}
	for _, f := range o.Findings {
		shared[byCause(f)]++
	}
	var groups []*group
	index := map[key]*group{}
	for _, f := range o.Findings {
		k := byCause(f)
		if k.cause == "" || shared[k] == 1 && f.Also == nil {
			k.cause, k.rule = "", f.Rule
		}
		if index[k] == nil {
			index[k] = &group{severity: k.severity, cause: k.cause, fails: k.fails}
			groups = append(groups, index[k])
		}
		index[k].findings = append(index[k].findings, f)
	}
	large := o.isLarge()
	slices.SortStableFunc(groups, func(a, b *group) int {
		if large {
			return cmp.Or(a.rank()-b.rank(), len(b.findings)-len(a.findings))
		}
		return a.rank() - b.rank()
	})
	for i, g := range groups {
		most := len(g.findings)
		switch {
		case o.All:
		case large && i >= mostGroups:
			most = 0
		case g.severity == "note":
			most = mostNotes
		case !large:
		case g.cause != "":
			most = mostOfCause
		case g.severity == "additive":
			most = mostAdditions
		default:
			most = mostOfGroup
		}
		g.listed = g.findings
		if len(g.findings) > most+min(most, 1) { // "and 1 more" would save nothing
			g.listed = g.findings[:most]
		}
	}
	return groups
}

func (g *group) rank() int {
	if g.fails {
		return slices.Index(severities, g.severity) - len(severities)
	}
	return slices.Index(severities, g.severity)
}

// label is the group's cause, or else its rule.
func (g *group) label() string { return cmp.Or(g.cause, g.findings[0].Rule.ID) }

func subjects(findings []diff.Finding, width int) string {
	var names []string
	for _, f := range findings {
		names = append(append(names, f.Subject), f.Also...)
	}
	return someOf(names, width)
}

// unlisted sums up the findings that are not printed in full, or returns "".
func (g *group) unlisted() string {
	rest := g.findings[len(g.listed):]
	if len(rest) == 0 {
		return ""
	}
	return fmt.Sprintf("%d more like that, which --all lists: %s", len(rest), subjects(rest, 60))
}

// advised returns one listed finding for each rule that has advice to give.
func (g *group) advised() (firsts []diff.Finding) {
	for _, f := range g.listed {
		if needsAdvice(f) && !slices.ContainsFunc(firsts, func(first diff.Finding) bool { return first.Rule == f.Rule }) {
			firsts = append(firsts, f)
		}
	}
	return firsts
}

// summarise returns the groups that get a line in a summary, and words for the others.
func summarise(groups []*group) (first []*group, rest string) {
	if len(groups) <= mostSummaries {
		return groups, ""
	}
	return groups[:mostSummaries-1], count(groups[mostSummaries-1:])
}

// count words how much a number of groups hold.
func count(groups []*group) string {
	findings, failing := 0, 0
	for _, g := range groups {
		findings += len(g.findings)
		if g.fails {
			failing += len(g.findings)
		}
	}
	text := fmt.Sprintf("%d more findings in %d groups", findings, len(groups))
	if failing > 0 {
		text += fmt.Sprintf(", of which %d fail the review", failing)
	}
	return text
}

// detailed returns the groups that a report goes into, and words for the others.
func detailed(groups []*group) (first []*group, rest string) {
	n := slices.IndexFunc(groups, func(g *group) bool { return len(g.listed) == 0 })
	if n < 0 {
		return groups, ""
	}
	return groups[:n], count(groups[n:]) + "; --all lists them"
}

// summaryLine sums a group up in about 100 characters.
func (g *group) summaryLine() string {
	const width, leastForNames = 70, 20
	label := shorten(g.label(), 120)
	if len(label) > width-leastForNames {
		return label
	}
	return label + ": " + subjects(g.findings, width-len(label))
}

func (o *outcome) decision() string {
	if len(o.failures) > 0 {
		return "The review fails."
	}
	return "The review passes."
}
