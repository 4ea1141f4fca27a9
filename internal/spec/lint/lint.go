// Package lint finds what a spec may say today, but will break a plugin later or on another target.
package lint

import (
	"fmt"
	"slices"

	"abikit/internal/lists"
	"abikit/internal/spec"
	"abikit/internal/spec/diag"
)

// Rule finds something that loads and compiles today, but will break a
// plugin later or elsewhere.
type Rule struct {
	ID      string // never changes: waivers name it
	Summary string
	check   func(*linter, spec.Part)
}

// Rules lists every rule of [Check].
var Rules = []Rule{
	{"member-order", "A member stands before an older one, and so moved it, or an appended one lacks its since.", memberOrder},
	{"tail-padding", "An appended member does not change the struct's size, so a size test cannot detect it.", tailPadding},
	{"reserved-misfit", "A member that spends a reserved field changes the layout around it.", reservedMisfit},
	{"fixed-grew", "A member was added to a struct that is not marked as growing.", fixedGrew},
	{"growable-by-value", "A struct that may grow is held or passed by value.", growableByValue},
	{"array-stride", "An array of a struct that may grow has no stride.", arrayStride},
	{"variant-cut", "A header that has variants is held, passed or put in an array by value.", variantCut},
	{"endless-list", "A function with an index has no count, and never returns NULL.", endlessList},
	{"object-life", "An object is created and never destroyed, or a handle is used and nothing gives one.", objectLife},
	{"bare-text", "A `const char*` is neither a `string` nor has a length.", bareText},
	{"missing-out", "A parameter points to writable data, and is neither `out` nor `inout`.", missingOut},
	{"needs-typo", "A function `needs` a part whose name is nearly that of another.", needsTypo},
	{"cut-text", "A YAML comment cuts off a text, as in `doc: the #slot count`.", cutText},
	{"unportable-type", "A type or a layout is not the same on every target.", unportableType},
	{"keyword", "A name is a keyword of C or C++ or a macro of the system, or a member or parameter has a constant's name.", keyword},
}

// meaningRules find what a spec can mend in a header that it only describes.
var meaningRules = []string{"variant-cut", "endless-list", "object-life", "needs-typo", "cut-text"}

// Check holds a loaded spec against every rule, and returns what is not waived.
// A waiver of a lint rule that matches nothing is itself a finding; waivers of
// other rules are left to the diff.
func Check(s *spec.Spec) diag.Diagnostics {
	l := &linter{kinds: kindsOf(s), uses: usesOf(s)}
	for _, generation := range s.Generations() {
		l.constants = map[string]bool{}
		for _, a := range generation {
			l.lint(a)
		}
	}
	return l.Sorted()
}

type linter struct {
	diag.Report
	kinds
	uses
	constants map[string]bool

	// These belong to the API under check.
	released  spec.Version
	targets   []*spec.Target
	layouts   []*spec.Layout  // parallel to targets
	histories []*spec.History // parallel to targets
	waived    map[waiverKey]bool
	rule      string
}

type waiverKey struct{ rule, subject string }

func (l *linter) lint(a *spec.API) {
	l.released, l.histories, l.waived = a.Released, nil, map[waiverKey]bool{}
	l.targets, l.layouts = lists.Filter(spec.Targets, a.Supports), nil
	for _, t := range l.targets {
		l.layouts, l.histories = append(l.layouts, spec.NewLayout(t)), append(l.histories, a.History(t))
	}
	for _, w := range a.Waivers {
		l.waived[waiverKey{w.Rule, w.Subject}] = false
	}
	l.rule = "cut-text"
	l.flagCut(a.Name, a.Pos, a.Comment)
	foreign := false
	for s := range a.Parts() {
		if s.Decl != nil {
			foreign = s.Foreign
		}
		for _, rule := range Rules {
			if l.rule = rule.ID; !foreign || slices.Contains(meaningRules, rule.ID) {
				rule.check(l, s)
			}
		}
		if _, ok := s.Decl.(*spec.Const); ok {
			l.constants[s.Name] = true
		}
	}
	if slices.ContainsFunc(l.Found, func(d diag.Diagnostic) bool { return d.Rule == "member-order" }) {
		return // until the order is mended, a sound waiver may match nothing
	}
	for _, w := range a.Waivers {
		ours := slices.ContainsFunc(Rules, func(r Rule) bool { return r.ID == w.Rule })
		if ours && !l.waived[waiverKey{w.Rule, w.Subject}] {
			l.Errorf(w.Pos, staleWaiver, "nothing breaks %s at %s", w.Rule, w.Subject).Advise("remove the waiver, or correct its subject")
		}
	}
}

// flag records a finding about path, unless it is waived. The message follows the path.
func (l *linter) flag(path string, pos spec.Pos, format string, args ...any) *diag.Diagnostic {
	key := waiverKey{l.rule, path}
	if _, waived := l.waived[key]; waived {
		l.waived[key] = true
		return new(diag.Diagnostic)
	}
	return l.Errorf(pos, l.rule, "%s %s", path, fmt.Sprintf(format, args...))
}

// defined returns the struct or union that s defines, or nil.
func defined(s spec.Part) *spec.Struct {
	if t := spelled(s); t != nil {
		return t.Innermost().InPlace()
	}
	def, _ := s.Decl.(*spec.Struct)
	return def
}

// spelled returns the type that s has, or nil.
func spelled(s spec.Part) *spec.Type {
	switch d := s.Decl.(type) {
	case *spec.Alias:
		return d.Type
	case *spec.Variable:
		return d.Type
	}
	if s.Value == nil {
		return nil
	}
	return s.Type
}

const staleWaiver = "stale-waiver"
