package cppgen_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"abikit/internal/gen/gentest"
	"abikit/internal/spec/spectest"
	"abikit/internal/testkit"
)

// These are the APIs and the wrong calls that the Go host answers, for the same seed.
func TestHostKeepsTheHeadersPromises(t *testing.T) {
	testkit.Long(t)
	random := rand.New(rand.NewPCG(*seed, 1))
	text := "format: 1\napis:\n"
	for _, name := range []string{"ash", "elm", "oak"} {
		text += gentest.Promising(name, random, 30)
	}
	s := spectest.Parse(t, text)
	include := headers(t, s)
	for _, api := range s.APIs {
		t.Run(api.Name, func(t *testing.T) {
			t.Parallel()
			library, trials := gentest.Breaker(t, api, include)
			source := strings.NewReplacer(
				"NAME", api.Name, "METHODS", stubs(read(t, include, "abikit", api.Name+"_host.hpp")),
				"TRIALS", gentest.Join(trials, "\n", func(c gentest.Trial) string {
					return fmt.Sprintf("{%d, %d, %q, %t, How(%d)},", c.Function, c.Way, c.Promise, c.Refused, c.How)
				}),
			).Replace(read(t, "testdata/promises.cpp"))
			t.Log(run(t, source, flags(t, include, "-Wno-unused-parameter"), library, testkit.Install(t, library, filepath.Join(t.TempDir(), "gone"+testkit.Ext()))))
		})
	}
}

var (
	pureVirtual = regexp.MustCompile(`(?s)virtual ([^~(]*?)(\w+)\(([^;]*)\) = 0;`)
	output      = regexp.MustCompile(`(?:^|,)\s*(?:std::string|Note) &(\w+)`)
)

// stubs implements the interfaces in a host's header, with methods that answer anything.
func stubs(header string) (methods string) {
	for _, m := range pureVirtual.FindAllStringSubmatch(header, -1) {
		if result, name, params := m[1], m[2], m[3]; name != "churn" {
			outputs := gentest.Join(output.FindAllStringSubmatch(params, -1), "", func(o []string) string { return "answer(" + o[1] + ");" })
			methods += fmt.Sprintf("%s %s(%s) override { reached++; %s return fresh<%[1]s>(); }\n", result, name, params, outputs)
		}
	}
	return methods
}
