package standin

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"abikit/internal/gen/cgen"
	"abikit/internal/gen/gentest"
	"abikit/internal/owned"
	"abikit/internal/spec"
	"abikit/internal/spec/spectest"
	"abikit/internal/testkit"
	"abikit/sdk/go/cabi"
)

// headers writes those of s, and returns their folder.
func headers(t *testing.T, s *spec.Spec) string {
	t.Helper()
	dir := t.TempDir()
	files, err := cgen.Files(s)
	if err == nil {
		_, err = owned.Files(files).Write(dir, owned.Claim{})
	}
	if err != nil {
		t.Fatal(err)
	}
	return filepath.Join(dir, s.Output.Include)
}

// The plugins and their trials are those that the generated Go host must pass.
func TestRefusesWhatGeneratedHostsRefuse(t *testing.T) {
	random, text := rand.New(rand.NewPCG(1, 1)), "apis:\n"
	for _, name := range []string{"ash", "elm", "oak"} {
		text += gentest.Promising(name, random, 30)
	}
	s := spectest.Parse(t, text)
	include, refusals := headers(t, s), 0
	for _, api := range s.APIs {
		built, trials := gentest.Breaker(t, api, include)
		r := start(t, s, api.Name, testkit.Install(t, built, filepath.Join(t.TempDir(), "breaker"+testkit.Ext())))
		gone := r.running()[0].self()
		r.do("/reload")
		l := r.running()[0]
		table, err := l.table(l.api.Functions[0].Table)
		if err != nil {
			t.Fatal(err)
		}
		for _, c := range l.api.Functions {
			if c.Result != nil && isBool(c.Result) { // the plugin expects a yes
				r.do("/answer " + c.Subject + " true")
			}
		}
		for _, c := range trials {
			if c.How == gentest.NoExtras { // the stand-in has every part
				continue
			}
			args := cabi.Args{cabi.Word(table), cabi.Word(l.self()), cabi.Word(c.Function), cabi.Word(c.Way)}
			if c.How == gentest.Gone {
				args[1] = cabi.Word(gone)
			}
			done := make(chan int32, 1)
			try := func() {
				line, err := l.plugin.Link.Bridge.Call(l.exports[l.api.Exports[0]], cabi.Shape{Params: 4}, &args)
				if err != nil {
					t.Error(err)
				}
				done <- int32(line)
			}
			if r.log.Reset(); c.How == gentest.OffThread {
				go try()
			} else {
				try()
			}
			line := <-done
			served := strings.Contains(r.log.String(), fmt.Sprintf("_api.call%d(", c.Function))
			if line != gentest.Untried && (line != 0 || served == c.Refused) {
				t.Fatalf("%s call%d, %s: failed on line %d, having printed:\n%s", api.Name, c.Function, c.Promise, line, &r.log)
			} else if line == 0 && c.Refused {
				refusals++
			}
		}
	}
	if t.Logf("%d refusals", refusals); refusals < 300 {
		t.Error("too few calls were refused for this to prove anything")
	}
}
