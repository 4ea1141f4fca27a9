package check

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"abikit/internal/textlog"
	"abikit/internal/textwrap"
)

// Verdict sums up a report.
type Verdict string

// The verdicts.
const (
	Pass       Verdict = "pass"
	Fail       Verdict = "fail"
	StaticOnly Verdict = "static-only" // no error in its files, but it could not be run here
)

// Outcome is how a plugin did on one core.
type Outcome string

// The outcomes.
const (
	Passed   Outcome = "passed"
	Differs  Outcome = "scenario-differs" // it ran without a fault, but not as the scenario expects
	Declined Outcome = "declined"         // it chose not to load
	Gated    Outcome = "too-old"          // the core refused it, rightly
	Failed   Outcome = "failed"
)

// Reports is all that a check found. docs/check.md describes its JSON.
type Reports struct {
	Verdict Verdict   `json:"verdict"` // the worst
	Plugins []*Report `json:"plugins"`
}

// Report is what was found about one plugin.
type Report struct {
	Verdict  Verdict   `json:"verdict"`
	Plugin   Plugin    `json:"plugin"`
	Findings []Finding `json:"findings"`

	NotRun       string   `json:"not_run,omitempty"`  // why the plugin was not run, or not on every core
	Exercise     string   `json:"exercise,omitempty"` // the scenarios' names, and "default"
	Cores        []Core   `json:"cores"`              // newest first
	OldestPassed string   `json:"oldest_passed,omitempty"`
	Members      []Member `json:"members_used"`
	Unreached    []string `json:"unreached,omitempty"` // the registrations that no run set off
	Coverage     string   `json:"coverage,omitempty"`
}

// Plugin describes what was checked, as far as that is known.
type Plugin struct {
	Path      string   `json:"path"`
	Name      string   `json:"name"`
	Version   string   `json:"version,omitempty"`
	API       string   `json:"api,omitempty"`
	Declares  string   `json:"declares,omitempty"` // the oldest core that it asks for
	Kind      string   `json:"kind,omitempty"`     // native, go, lua or data
	Platform  string   `json:"platform,omitempty"`
	Glibc     string   `json:"glibc,omitempty"`
	Sanitizer string   `json:"sanitizer,omitempty"`
	Links     []string `json:"links,omitempty"`
	Requires  []string `json:"requires,omitempty"`
	Settings  []string `json:"settings,omitempty"`
	Files     int      `json:"content_files,omitempty"`

	title string // of its family
}

// Finding is one cause for concern.
type Finding struct {
	Rule
	Cause  string   `json:"cause"`
	Member string   `json:"member,omitempty"` // as table.member, if it is about one
	Cores  []string `json:"cores,omitempty"`  // where it showed, newest first; none if the files show it
	Output []string `json:"output,omitempty"` // the stack, or the last lines that the run printed

	gist string // the cause less the step, if two runs may come to it by different ways
}

// Core is one run.
type Core struct {
	Version string  `json:"version"`
	Outcome Outcome `json:"outcome"`
}

// Member is a function of the host's that a run called.
type Member struct {
	Name  string `json:"name"`
	Since string `json:"since"`
}

func (r *Report) add(rule Rule, format string, args ...any) {
	r.Findings = append(r.Findings, Finding{Rule: rule, Cause: fmt.Sprintf(format, args...)})
}

func (r *Report) has(rules ...Rule) bool { return hasRule(r.Findings, rules...) }

func (r *Report) count(severity Severity) (n int) {
	for _, f := range r.Findings {
		if f.Severity == severity {
			n++
		}
	}
	return n
}

// conclude puts the worst findings first and gives the verdict.
func (r *Report) conclude() *Report {
	rank := func(f Finding) int { return slices.Index([]Severity{Error, Warning, Note}, f.Severity) }
	slices.SortStableFunc(r.Findings, func(a, b Finding) int { return rank(a) - rank(b) })
	switch {
	case r.count(Error) > 0:
		r.Verdict = Fail
	case len(r.Cores) == 0:
		r.Verdict = StaticOnly
	default:
		r.Verdict = Pass
	}
	return r
}

// WriteJSON writes one object, which for a single plugin is its report.
func (r *Reports) WriteJSON(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if len(r.Plugins) == 1 {
		return encoder.Encode(r.Plugins[0])
	}
	return encoder.Encode(r)
}

// Print writes the reports for people. The log escapes what a plugin may have put into them.
func (r *Reports) Print(out *textlog.Log) {
	if len(r.Plugins) == 1 {
		r.Plugins[0].print(out)
		return
	}
	var others []string
	for _, report := range r.Plugins {
		report.print(out)
		out.Print()
		if report.Verdict != Pass {
			others = append(others, report.Plugin.Name)
		}
	}
	out.As(r.Verdict.tone()).Printf("%s: %d of %d plugins passed%s.",
		r.Verdict.word(), len(r.Plugins)-len(others), len(r.Plugins), prefixed("; see ", strings.Join(others, ", ")))
}

func (v Verdict) word() string {
	return map[Verdict]string{Pass: "PASS", Fail: "FAIL", StaticOnly: "NOT RUN"}[v]
}

func (v Verdict) tone() textlog.Tone {
	return map[Verdict]textlog.Tone{Pass: textlog.Success, Fail: textlog.Error, StaticOnly: textlog.Warning}[v]
}

var tones = map[Severity]textlog.Tone{Error: textlog.Error, Warning: textlog.Warning}

func (r *Report) print(out *textlog.Log) {
	p := r.Plugin
	out.Print(join(": ", join(" ", p.Name, p.Version), join(", ", p.description(), p.Platform, prefixed("declares ", p.Declares))))
	field := func(label, value string) {
		for _, line := range textwrap.Lines(strings.Join(strings.Fields(value), " "), 88) {
			out.Printf("  %-9s %s", label, line)
			label = ""
		}
	}
	field("links", strings.Join(p.Links, ", "))
	field("glibc", p.Glibc)
	field("sanitizer", p.Sanitizer)
	field("requires", strings.Join(p.Requires, ", "))
	field("settings", strings.Join(p.Settings, ", "))
	if p.Files > 0 {
		field("content", textwrap.Count(p.Files, "file"))
	}
	field("exercise", r.Exercise)
	for i, line := range r.coreLines() {
		field(map[bool]string{true: "cores"}[i == 0], line)
	}
	field("members", r.memberList())
	field("unreached", strings.Join(r.Unreached, ", "))
	field("not run", r.NotRun)

	for _, f := range r.Findings {
		out.Print()
		out.As(tones[f.Severity]).Printf("%s: %s [%s]", f.Severity, f.Cause, f.ID)
		if len(f.Cores) > 0 && f.Cores[0] != r.Cores[0].Version {
			out.Print("  on: ", r.span(f.Cores))
		}
		for _, line := range f.Output {
			out.Print("  | ", line)
		}
		if f.Fix != "" {
			out.Print("  fix: ", f.Fix)
		}
	}
	out.Print()
	out.As(r.Verdict.tone()).Print(r.summary())
	if r.Coverage != "" {
		out.Print(r.Coverage)
	}
}

func (p Plugin) description() string {
	return join(" ", p.title, "plugin", map[string]string{"go": "in Go", "lua": "in Lua", "data": "of data"}[p.Kind])
}

func (r *Report) summary() string {
	counts := fmt.Sprintf("%s, %s.", textwrap.Count(r.count(Error), "error"), textwrap.Count(r.count(Warning), "warning"))
	if r.Verdict == StaticOnly {
		return r.Verdict.word() + ": only its files were checked: " + counts
	}
	summary := r.Verdict.word() + ": " + counts
	if r.OldestPassed != "" {
		summary += " The oldest core that the run passed on is " + r.OldestPassed + "."
	}
	return summary
}

// coreLines gives a line to each stretch of cores with one outcome.
func (r *Report) coreLines() (lines []string) {
	words := map[Outcome]string{
		Differs:  "ran, but not as the scenario expects",
		Declined: "the plugin declined to load",
		Gated:    "too old: the core refuses the plugin, as it should",
	}
	var stretch []string
	for i, c := range r.Cores {
		stretch = append(stretch, c.Version)
		if i+1 == len(r.Cores) || r.Cores[i+1].Outcome != c.Outcome {
			lines = append(lines, r.span(stretch)+" "+cmp.Or(words[c.Outcome], string(c.Outcome)))
			stretch = nil
		}
	}
	return lines
}

// span names cores, which are newest first, as a range if none is left out between them.
func (r *Report) span(versions []string) string {
	place := func(version string) int {
		return slices.IndexFunc(r.Cores, func(c Core) bool { return c.Version == version })
	}
	newest, oldest := versions[0], versions[len(versions)-1]
	if len(versions) > 1 && place(oldest)-place(newest) == len(versions)-1 {
		return oldest + " to " + newest
	}
	return strings.Join(versions, ", ")
}

func (r *Report) memberList() string {
	var names []string
	for _, m := range r.Members {
		name := strings.TrimPrefix(m.Name, r.Plugin.API+"_api.")
		if !strings.HasSuffix(m.Since, ".0") {
			name += "@" + m.Since
		}
		names = append(names, name)
	}
	return strings.Join(names, ", ")
}

// join leaves out the parts that are empty.
func join(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}

func prefixed(prefix, text string) string {
	if text == "" {
		return ""
	}
	return prefix + text
}

// firstFew lists the first few names.
func firstFew(names []string) string {
	const shown = 5
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	return strings.Join(names, ", ")
}
