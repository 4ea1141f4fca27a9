package review

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"abikit/spec"
	"abikit/versions/diff"
	"gopkg.in/yaml.v3"
)

const waiverForm = "write each waiver as - {rule: RULE, subject: NAME, reason: WHY}"

// ParseWaivers reads a YAML list of waivers as a spec writes them, with or
// without the "waivers:" key above it. Positions carry file.
func ParseWaivers(file string, data []byte) ([]spec.Waiver, error) {
	var waivers []spec.Waiver
	var faults spec.Diagnostics
	for decoder := yaml.NewDecoder(bytes.NewReader(data)); ; {
		var doc yaml.Node
		if err := decoder.Decode(&doc); errors.Is(err, io.EOF) {
			return waivers, faults.Err()
		} else if err != nil {
			return nil, fmt.Errorf("%s: %w\n  fix: %s", file, err, waiverForm)
		}
		list := doc.Content[0]
		if list.Kind == yaml.MappingNode && len(list.Content) == 2 && list.Content[0].Value == "waivers" {
			list = list.Content[1]
		}
		if list.Kind != yaml.SequenceNode && list.Tag != "!!null" {
			faults = append(faults, waiverFault(file, list, waiverForm, "this is not a list of waivers"))
			continue
		}
		for _, n := range list.Content {
			if w, fault := parseWaiver(file, n); fault != nil {
				faults = append(faults, *fault)
			} else {
				waivers = append(waivers, w)
			}
		}
	}
}

func parseWaiver(file string, n *yaml.Node) (spec.Waiver, *spec.Diagnostic) {
	w := spec.Waiver{Pos: spec.Pos{File: file, Line: n.Line, Column: n.Column}}
	fail := func(at *yaml.Node, fix, format string, args ...any) (spec.Waiver, *spec.Diagnostic) {
		return w, new(waiverFault(file, at, fix, format, args...))
	}
	fields := map[string]*string{"rule": &w.Rule, "subject": &w.Subject, "reason": &w.Reason}
	for i := 0; n.Kind == yaml.MappingNode && i < len(n.Content); i += 2 {
		key := n.Content[i]
		if field := fields[key.Value]; field == nil || *field != "" {
			return fail(key, waiverForm+", with quotes around a reason that has a comma", "%q is an unknown or repeated key", key.Value)
		}
		*fields[key.Value] = strings.TrimSpace(n.Content[i+1].Value)
	}
	for _, key := range []string{"rule", "subject", "reason"} {
		if *fields[key] == "" {
			return fail(n, waiverForm, "the waiver has no %s", key)
		}
	}
	if diff.RuleByID(w.Rule) == nil {
		return fail(n, SuggestRule(w.Rule), "there is no rule %q", w.Rule)
	}
	return w, nil
}

func waiverFault(file string, at *yaml.Node, fix, format string, args ...any) spec.Diagnostic {
	pos := spec.Pos{File: file, Line: at.Line, Column: at.Column}
	return spec.Diagnostic{Pos: pos, Rule: "bad-waiver", Message: fmt.Sprintf(format, args...), Fix: fix}
}

// RuleIDs lists the ID of every rule of the diff.
func RuleIDs() []string {
	var ids []string
	for _, rule := range diff.Rules() {
		ids = append(ids, rule.ID)
	}
	return ids
}

// SuggestRule words the way out of a mistyped rule ID.
func SuggestRule(id string) string {
	if nearest := spec.Nearest(id, slices.Values(RuleIDs())); nearest != "" {
		return "did you mean " + nearest + "?"
	}
	return "ru abi explain lists the rules"
}
