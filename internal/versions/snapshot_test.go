package versions

import (
	"bytes"
	"os"
	"strings"
	"testing"
)

func sample(t testing.TB) []byte {
	data, err := os.ReadFile("../../versions/ru.whitelist/1.1.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestEverySnapshotOpensAndAgreesWithTheSpec(t *testing.T) {
	p, err := Open("../../spec/abi.yaml")
	if err != nil {
		t.Fatal(err)
	}
	if err := p.Check(); err != nil {
		t.Error(err)
	}
	for _, api := range p.Spec.APIs {
		released := p.Released(api.Name)
		if len(released) == 0 {
			t.Errorf("%s has no snapshot", api.Name)
		}
		for _, v := range released {
			if _, err := p.Load(api.Name, v); err != nil {
				t.Error(err)
			}
		}
	}
}

func TestACheckoutsLineEndsAreNoEdit(t *testing.T) {
	data := bytes.TrimSpace(bytes.ReplaceAll(sample(t), []byte("\n"), []byte(" \r\n")))
	if _, err := ParseSnapshot("1.1.yaml", append([]byte("\ufeff"), data...)); err != nil {
		t.Error(err)
	}
}

func TestEditsAreRefused(t *testing.T) {
	for edit, want := range map[[2]string]string{
		{"uint64_t", "uint32_t"}:           "1.1.yaml:3:1: error: the snapshot was edited: it no longer matches its fingerprint",
		{"whitelist@1.1", "whitelist@1.2"}: "it holds ru.whitelist@1.1",
		{"# fingerprint", "#"}:             "its first three lines",
		{"snapshot: 1", "snapshot: 2"}:     "use a newer abikit",
	} {
		_, err := ParseSnapshot("1.1.yaml", bytes.Replace(sample(t), []byte(edit[0]), []byte(edit[1]), 1))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", edit, err, want)
		}
	}
}

func FuzzSnapshot(f *testing.F) {
	f.Add(sample(f))
	original, _ := ParseSnapshot("1.1.yaml", sample(f))
	f.Fuzz(func(t *testing.T, data []byte) {
		release, err := ParseSnapshot("1.1.yaml", data)
		if err == nil && (release.Fingerprint != original.Fingerprint || release.String() != original.String()) {
			t.Errorf("an edit passed as %s", release)
		}
	})
}
