package markdown

import (
	"math/rand/v2"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"abikit/internal/contract"
	"abikit/internal/gen/cgen"
	"abikit/internal/spec"
	"abikit/internal/spec/lint"
	"abikit/internal/spec/specfile"
	"abikit/internal/spec/spectest"
	"abikit/internal/testkit"
	"abikit/internal/versions/diff"
)

// The words refer to each other across a spec, so a wrong edit must be caught by the
// loader: whatever it accepts, everything after it has to cope with.
func TestWhatLoadsCanBeDescribedAndCompared(t *testing.T) {
	random, rounds, loaded := rand.New(rand.NewPCG(1, 2)), testkit.Rounds(500), 0
	for round := range rounds {
		original := "released: 1.0\n" + []string{spectest.ChimeYAML, spectest.RackYAML}[round%2]
		text := mutate(random, original)
		func() {
			defer func() {
				if r := recover(); r != nil || t.Failed() {
					was := strings.Split(original, "\n")
					edited := slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool { return slices.Contains(was, line) })
					t.Fatalf("%v, with these lines:\n%s\n%s", r, strings.Join(edited, "\n"), debug.Stack())
				}
			}()
			if s, err := specfile.Parse("demo.yaml", []byte(text)); err == nil {
				loaded++
				exercise(t, s, spectest.Parse(t, original))
			}
		}()
	}
	if loaded < rounds/10 {
		t.Errorf("only %d edits loaded", loaded)
	}
}

func exercise(t *testing.T, s, original *spec.Spec) {
	lint.Check(s)
	again := spectest.Parse(t, string(specfile.Marshal(s)))
	spectest.ExpectSameModel(t, again, s)
	released := s.At(s.APIs[0], s.APIs[0].Released)
	if _, err := specfile.Parse("1.0.yaml", specfile.MarshalBare(released)); err != nil {
		t.Fatal(err)
	}
	for _, model := range []*spec.Spec{s, released} {
		for _, emit := range []func(*contract.Set) (contract.Emitted, error){Emit, cgen.Emit} {
			if _, err := emit(contract.Of(model)); err != nil {
				t.Error(err)
			}
		}
	}
	diff.Compare(diff.Side{Spec: original}, diff.Side{Spec: s})
	if report := diff.Compare(diff.Side{Spec: s}, diff.Side{Spec: again}); len(report.Findings) > 0 {
		t.Errorf("it differs from itself: %s", report.Findings[0].Message)
	}
}

// The pieces of a spec that may take the place of another of their kind.
var pieces = []*regexp.Regexp{
	regexp.MustCompile(`(?:params: \{\w+|, [a-z_]+|type|returns): ([^,{}\[\]"\n]+)`),
	regexp.MustCompile(`(\w+=[\w.*|]+)`),
	regexp.MustCompile(`\b((?:chime|rack)_\w+)`),
	regexp.MustCompile(`\b(this as |nullable |out |inout |terminated |index as |buffer as |const )`),
	regexp.MustCompile(`(role: \w+, |nullable: true, |required: true, )`),
	regexp.MustCompile(`(?m)^(      - \{.*\n)`),
}

var entryStart = regexp.MustCompile(`- \{\w+: \w+, `)

func mutate(random *rand.Rand, text string) string {
	for range 1 + random.IntN(2) {
		kind := random.IntN(len(pieces) + 1)
		if kind == len(pieces) {
			starts := entryStart.FindAllStringIndex(text, -1)
			at := starts[random.IntN(len(starts))][1]
			text = text[:at] + "since: next, " + text[at:]
			continue
		}
		found := pieces[kind].FindAllStringSubmatchIndex(text, -1)
		to, from := found[random.IntN(len(found))], found[random.IntN(len(found))]
		old, other := text[to[2]:to[3]], text[from[2]:from[3]]
		text = text[:to[2]] + []string{other, other, "", old + other, old + " " + other}[random.IntN(5)] + text[to[3]:]
	}
	return text
}
