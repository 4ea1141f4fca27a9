package cgen_test

import (
	"path/filepath"
	"slices"
	"testing"

	"abikit/internal/spec"
	"abikit/internal/spec/cheader"
	"abikit/internal/versions/diff"
)

// The derived part changes with every minor, and must not show in a review.
func TestHeadersOfSuccessiveMinorsDifferOnlyAsTheSpecDoes(t *testing.T) {
	whole := ours(t)
	var found []string
	for _, api := range whole.APIs {
		var before diff.Side
		for _, minor := range api.Minors() {
			header := filepath.Join(generate(t, whole.At(api, minor)).dir, api.Header)
			read, err := cheader.Read([]string{header}, cheader.Options{}, spec.Targets...)
			check(t, err)
			after := diff.Side{Headers: map[*spec.Target]*spec.Spec{}}
			for i, target := range spec.Targets {
				after.Headers[target] = read[i]
			}
			if minor != api.First {
				for _, f := range diff.Compare(before, after).Findings {
					if f.Rule.Verdict > diff.Additive {
						found = append(found, minor.String()+" "+f.Subject+" "+f.Rule.ID)
					}
				}
			}
			before = after
		}
	}
	if want := []string{"1.2 ru_player.userid tail-padding"}; !slices.Equal(found, want) {
		t.Errorf("the findings are %q, want %q", found, want)
	}
}
