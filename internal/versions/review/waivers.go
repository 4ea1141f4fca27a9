package review

import (
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"abikit/internal/spec"
	"abikit/internal/versions/diff"
)

const waiverForm = "write each waiver as - {rule: RULE, subject: NAME, reason: WHY}"

// LoadWaivers reads a YAML list of waivers as a spec writes them, with or
// without the "waivers:" key above it.
func LoadWaivers(file string) (waivers []spec.Waiver, err error) {
	f := &yamlFile{name: file, rule: "bad-waiver"}
	documents, err := f.read()
	if err != nil {
		return nil, err
	}
	for _, list := range documents {
		if list.Kind == yaml.MappingNode && len(list.Content) == 2 && list.Content[0].Value == "waivers" {
			list = list.Content[1]
		}
		waivers = append(waivers, f.waivers(list)...)
	}
	return waivers, f.faults.Err()
}

func (f *yamlFile) waivers(list *yaml.Node) (waivers []spec.Waiver) {
	if list.Kind != yaml.SequenceNode && list.Tag != "!!null" {
		f.fault(list, waiverForm, "this is not a list of waivers")
		return nil
	}
	for _, n := range list.Content {
		if w, ok := f.waiver(n); ok {
			waivers = append(waivers, w)
		}
	}
	return waivers
}

func (f *yamlFile) waiver(n *yaml.Node) (w spec.Waiver, ok bool) {
	w.Pos = f.pos(n)
	fields := map[string]*string{"rule": &w.Rule, "subject": &w.Subject, "reason": &w.Reason}
	if n.Kind == yaml.MappingNode {
		for pair := range slices.Chunk(n.Content, 2) {
			key, field := pair[0], fields[pair[0].Value]
			if field == nil || *field != "" {
				f.fault(key, waiverForm+", with quotes around a reason that has a comma", "%q is an unknown or repeated key", key.Value)
				return w, false
			}
			*field = strings.TrimSpace(pair[1].Value)
		}
	}
	for _, key := range []string{"rule", "subject", "reason"} {
		if *fields[key] == "" {
			f.fault(n, waiverForm, "the waiver has no %s", key)
			return w, false
		}
	}
	if diff.RuleByID(w.Rule) == nil {
		f.fault(n, SuggestRule(w.Rule), "there is no rule %q", w.Rule)
		return w, false
	}
	return w, true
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
func SuggestRule(id string) string { return suggest(id, RuleIDs(), "ru abi explain lists the rules") }
