// Package spectest makes random valid specs for property tests.
//
// A generator writes YAML and loads it, so a test gets a model just as a
// user's file would give it. The API in it is always named demo.
package spectest

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"abikit/internal/spec"
	"abikit/internal/spec/specfile"
)

// Each runs check as a subtest on the specs that gen makes from seeds 1 to n,
// and logs the YAML of any that fails.
func Each(t *testing.T, gen *rapid.Generator[*spec.Spec], n int, check func(*testing.T, *spec.Spec)) {
	t.Helper()
	for seed := 1; seed <= n; seed++ {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			t.Cleanup(func() {
				if t.Failed() {
					t.Logf("the spec:\n%s", specfile.Marshal(gen.Example(seed)))
				}
			})
			check(t, gen.Example(seed))
		})
	}
}

// writer draws the text of one spec.
type writer struct {
	t     *rapid.T
	text  strings.Builder
	names int
}

func generator(write func(*writer)) *rapid.Generator[*spec.Spec] {
	return rapid.Custom(func(t *rapid.T) *spec.Spec {
		w := &writer{t: t}
		write(w)
		s, err := specfile.Parse("demo.yaml", []byte(w.text.String()))
		if err != nil {
			panic(fmt.Sprintf("spectest wrote an invalid spec:\n%v\n%s", err, &w.text))
		}
		return s
	})
}

func (w *writer) linef(format string, args ...any) { fmt.Fprintf(&w.text, format+"\n", args...) }

// between draws evenly, where rapid's own ranges favour their ends.
func (w *writer) between(low, high int) int {
	n := 0
	for range 12 {
		n *= 2
		if rapid.Bool().Draw(w.t, "bit") {
			n++
		}
	}
	return low + n%(high-low+1)
}

func (w *writer) oneIn(n int) bool { return w.between(1, n) == n }

func pick[T any](w *writer, choices ...T) T { return choices[w.between(0, len(choices)-1)] }

// name returns a name that the spec has not used.
func (w *writer) name(stem string) string {
	w.names++
	return fmt.Sprint(stem, w.names)
}

var (
	integers = []string{"int8_t", "uint8_t", "int16_t", "uint16_t", "int32_t", "uint32_t", "int64_t", "uint64_t", "int", "unsigned int", "size_t"}
	numbers  = append([]string{"float", "double", "double"}, integers...)
)
