package review

import (
	"strings"
	"testing"
)

func FuzzSettings(f *testing.F) {
	f.Add("headers: [include/*.h]\ninclude: ..\\other\ndefine: [A, 'B(x)=1']\ntargets: linux\nexclude: ['**/draft', './[a-c]?.h']\n")
	f.Add("version: {major: A, minor: B, packed: C}\nrequire-bump: true\nfail-on: source\nwaivers:\n  " + oneWaiver)
	f.Add("exclude: &a [*a]\n---\n? [b]\n")
	f.Fuzz(func(t *testing.T, text string) {
		s, err := LoadSettings(write(t, text))
		if err != nil {
			if !strings.HasPrefix(err.Error(), "w.yaml:") {
				t.Errorf("the error does not name the file: %v", err)
			}
			return
		}
		if len(s.InReview()) == 0 {
			t.Error("no target is left to judge")
		}
		for _, glob := range s.Exclude {
			if excludes(glob, "draft/a.h", "draft/a.h") && !excludes(glob, "draft/a.h/b.h", "draft/a.h/b.h") {
				t.Errorf("%q excludes a folder, and not what is in it", glob)
			}
		}
	})
}
