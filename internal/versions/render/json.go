package render

import (
	"bytes"
	"encoding/json"

	"abikit/internal/spec"
	"abikit/internal/versions/diff"
)

type jsonReport struct {
	Verdict  string        `json:"verdict"`
	OK       bool          `json:"ok"`
	Old      string        `json:"old"`
	New      string        `json:"new"`
	Targets  []string      `json:"targets"`
	APIs     []jsonStep    `json:"apis"`
	Findings []jsonFinding `json:"findings"`
}

type jsonStep struct {
	Name   string `json:"name"`
	Old    string `json:"old,omitempty"`
	New    string `json:"new,omitempty"`
	Needed string `json:"bump_needed"`
	Made   string `json:"bump_made"`
}

type jsonFinding struct {
	Rule    string   `json:"rule"`
	Verdict string   `json:"verdict"`
	API     string   `json:"api,omitempty"`
	Subject string   `json:"subject"`
	Also    []string `json:"also,omitempty"`
	Message string   `json:"message"`
	Doc     string   `json:"doc,omitempty"`
	Effect  string   `json:"effect"`
	Fix     string   `json:"fix,omitempty"`
	Targets []string `json:"targets"`
	Old     jsonPos  `json:"old,omitzero"`
	New     jsonPos  `json:"new,omitzero"`
	Waived  string   `json:"waived,omitempty"`

	Fails     bool        `json:"fails,omitempty"`
	Cause     string      `json:"cause,omitempty"`
	Guess     string      `json:"guess,omitempty"`
	Condition string      `json:"condition,omitempty"`
	Define    string      `json:"define,omitempty"`
	OldText   string      `json:"old_text,omitempty"`
	NewText   string      `json:"new_text,omitempty"`
	Layout    *jsonLayout `json:"layout,omitempty"`
}

type jsonLayout struct {
	Name   string    `json:"name"`
	Target string    `json:"target"`
	Rows   []jsonRow `json:"rows"`
}

type jsonRow struct {
	Offset  int    `json:"offset"`
	Bit     int    `json:"bit,omitempty"`
	Old     string `json:"old,omitempty"`
	New     string `json:"new,omitempty"`
	Changed bool   `json:"changed,omitempty"`
}

type jsonPos struct {
	File   string `json:"file"`
	Line   int    `json:"line,omitempty"`
	Column int    `json:"column,omitempty"`
}

func (o *outcome) json() []byte {
	o.All = true
	report := jsonReport{
		Verdict: o.Verdict().String(), OK: len(o.failures) == 0, Old: o.Old, New: o.New,
		APIs: []jsonStep{}, Findings: jsonFindings(o.Findings, o.Options), Targets: o.targetNames(),
	}
	for i, f := range o.Findings {
		report.Findings[i].Fails = o.fails(f)
		for _, t := range o.layouts(o.Findings[i : i+1]) {
			layout := &jsonLayout{Name: t.Name, Target: t.Target}
			for _, row := range t.Rows {
				layout.Rows = append(layout.Rows, jsonRow{row.Offset, row.Bit, row.Old, row.New, row.Changed})
			}
			report.Findings[i].Layout = layout
		}
	}
	number := func(v spec.Version) string {
		if v == (spec.Version{}) {
			return ""
		}
		return v.String()
	}
	for _, s := range o.Steps {
		report.APIs = append(report.APIs, jsonStep{s.API, number(s.Old), number(s.New), s.Needed.String(), s.Made().String()})
	}
	return encode(report)
}

func (o Options) targetNames() (names []string) {
	if o.Targets == nil {
		o.Targets = spec.Targets
	}
	for _, t := range o.Targets {
		names = append(names, t.Name)
	}
	return names
}

func jsonFindings(findings []diff.Finding, opts Options) []jsonFinding {
	everyTarget := opts.targetNames()
	out := make([]jsonFinding, len(findings))
	for i, f := range findings {
		if f.Targets == nil {
			f.Targets = everyTarget
		}
		out[i] = jsonFinding{
			Rule: f.Rule.ID, Verdict: f.Rule.Verdict.String(), API: f.API, Subject: f.Subject, Also: f.Also, Message: f.Message, Doc: f.Doc,
			Effect: f.Rule.Effect, Fix: f.Rule.Fix, Targets: f.Targets, Old: jsonPos(f.Old), New: jsonPos(f.New), Waived: f.Waived,
			Cause: f.Cause, Guess: f.Guess, Condition: f.Condition, Define: f.Define, OldText: f.OldText, NewText: f.NewText,
		}
	}
	return out
}

func encode[T jsonReport | []jsonEntry](value T) []byte {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	encoder.Encode(value) // strings and numbers always encode
	return b.Bytes()
}
