package specfile

import (
	"encoding/json"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"abikit/internal/spec"
	"abikit/internal/spec/lint"
)

type schema struct {
	Ref         string `json:"$ref"`
	Description string
	Enum        []json.RawMessage
	Properties  map[string]*schema
	Definitions map[string]*schema
}

func TestSchemaMatchesLoader(t *testing.T) {
	data, err := os.ReadFile("../../../spec/abi.schema.json")
	if err != nil {
		t.Fatal(err)
	}
	var root schema
	if err := json.Unmarshal(data, &root); err != nil {
		t.Fatal(err)
	}
	property := func(definition, key string) *schema {
		p := root.Definitions[definition].Properties[key]
		if p.Description == "" && p.Ref != "" {
			return root.Definitions[strings.TrimPrefix(p.Ref, "#/definitions/")]
		}
		return p
	}

	others := []shape{rootShape, loneAPIShape, apiShape, outputShape, macrosShape, goShape, waiverShape, valueShape, outcomesShape, inPlaceShape}
	for _, sh := range slices.Concat(declShapes, memberShapes, others) {
		name := strings.ToLower(strings.ReplaceAll(sh.name, " ", "_"))
		got, want := slices.Sorted(maps.Keys(root.Definitions[name].Properties)), slices.Sorted(slices.Values(sh.keys))
		if !slices.Equal(got, want) {
			t.Errorf("%s: the schema has the keys %v, and the loader %v", name, got, want)
		}
		for _, key := range got {
			if property(name, key).Description == "" {
				t.Errorf("%s.%s has no description", name, key)
			}
		}
	}
	for path, words := range map[[2]string][]string{
		{"api", "nulls"}: nullsWords, {"table", "provider"}: spec.SideWords,
		{"enum", "naming"}: spec.NamingWords, {"struct", "naming"}: spec.NamingWords[:spec.Untagged], {"opaque", "naming"}: spec.NamingWords[:spec.TypedefOnly],
		{"enumerator", "role"}: spec.ValueRoleWords[1:], {"export", "role"}: spec.EntryRoleWords[1:], {"func", "role"}: spec.EntryRoleWords[spec.LoadEntry:],
		{"variable", "role"}: variableRoleWords[1:],
	} {
		if !slices.EqualFunc(property(path[0], path[1]).Enum, words, func(got json.RawMessage, word string) bool { return string(got) == `"`+word+`"` }) {
			t.Errorf("%v: the schema's words are not %v", path, words)
		}
	}
}

func TestManualCoversTheFormat(t *testing.T) {
	data, err := os.ReadFile("../../../docs/spec-format.md")
	if err != nil {
		t.Fatal(err)
	}
	words := slices.Concat(spec.MeaningWords[1:], modifierWords, optionWords, spec.LifetimeWords[1:])
	for _, sh := range slices.Concat(declShapes, memberShapes, []shape{rootShape, apiShape, outputShape, macrosShape, goShape, waiverShape, valueShape, outcomesShape}) {
		words = append(words, sh.keys...)
	}
	for _, rule := range lint.Rules {
		words = append(words, rule.ID+"` | "+strings.TrimSuffix(rule.Summary, "."))
	}
	for _, word := range words {
		if !strings.Contains(string(data), "`"+word) {
			t.Errorf("the manual does not explain %s", word)
		}
	}
}
