// Package facts holds the spec and the headers against the ABIs as they were
// published. The tables in testdata were recorded from the original headers, and
// owe nothing to our code. They leave out the last three members of ru_practice_v1 and the
// last of ru_skins_v1, which are not known to have been released.
package facts

import (
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"abikit/internal/spec"
	"abikit/internal/spec/specfile"
	"abikit/internal/testkit"
)

// fact is one row. A number that does not apply is -1, and such a text is "-".
type fact struct {
	container, kind, name, typ string
	since                      spec.Version
	offset, size               int
	thread                     string
}

// owner returns the declaration that a member belongs to, and its path in that.
func (f fact) owner() (name, member string) {
	name, inner, nested := strings.Cut(f.container, ".")
	if nested {
		return name, inner + "." + f.name
	}
	return name, f.name
}

func (f fact) isMember() bool { return f.kind == "field" || f.kind == "function" }

// published is an API with what is known of it.
type published struct {
	*spec.API
	facts  []fact
	newest spec.Version // the last minor that the facts cover
}

// load returns the spec, and each API that has facts.
func load(t *testing.T) (*spec.Spec, []*published) {
	s, err := specfile.Load(filepath.Join(testkit.Root(), "spec", "abi.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	var apis []*published
	var current *published
	for _, f := range readFacts(t) {
		if strings.HasSuffix(f.container, ".h") && (current == nil || path.Base(current.Header) != f.container) {
			current = &published{}
			for _, api := range s.APIs {
				if path.Base(api.Header) == f.container {
					current.API = api
				}
			}
			if current.API == nil {
				t.Fatalf("no API has the header %s", f.container)
			}
			apis = append(apis, current)
		}
		current.facts = append(current.facts, f)
		if current.newest.Before(f.since) {
			current.newest = f.since
		}
	}
	if len(apis) != 17 {
		t.Fatalf("the facts cover %d headers, want 17", len(apis))
	}
	return s, apis
}

func readFacts(t *testing.T) (facts []fact) {
	number := func(text string) int {
		if text == "-" {
			return -1
		}
		n, err := strconv.Atoi(text)
		if err != nil {
			t.Fatal(err)
		}
		return n
	}
	for _, name := range []string{"ru_api", "ru_interfaces", "sco_api"} {
		data, err := os.ReadFile(filepath.Join("testdata", name+".tsv"))
		if err != nil {
			t.Fatal(err)
		}
		for _, line := range strings.Split(strings.TrimSpace(string(data)), "\n")[1:] {
			c := strings.Split(strings.TrimSpace(line), "\t")
			major, minor, _ := strings.Cut(c[4], ".")
			since := spec.Version{Major: number(major), Minor: number(minor)}
			facts = append(facts, fact{c[0], c[1], c[2], c[3], since, number(c[5]), number(c[6]), c[7]})
		}
	}
	return facts
}
