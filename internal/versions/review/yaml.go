package review

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"unicode"

	"gopkg.in/yaml.v3"

	"abikit/internal/spec"
	"abikit/internal/spec/diag"
	"abikit/internal/spec/specfile"
)

// yamlFile collects the faults in a file of settings or waivers.
type yamlFile struct {
	name, rule string
	faults     diag.Diagnostics
}

// read returns the documents that are not blank.
func (f *yamlFile) read() ([]*yaml.Node, error) {
	in, err := os.Open(f.name)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	data, err := io.ReadAll(io.LimitReader(in, specfile.MaxBytes+1))
	if err != nil {
		return nil, err
	}
	if len(data) > specfile.MaxBytes {
		return nil, fmt.Errorf("%s is larger than %d MiB; is it the right file?", f.name, specfile.MaxBytes>>20)
	}
	var documents []*yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(data)); ; {
		var doc yaml.Node
		switch err := decoder.Decode(&doc); {
		case errors.Is(err, io.EOF):
			return documents, nil
		case err != nil:
			return nil, specfile.SyntaxError(f.name, data, err)
		case doc.Content[0].Tag != "!!null":
			documents = append(documents, doc.Content[0])
		}
	}
}

func (f *yamlFile) pos(n *yaml.Node) spec.Pos {
	return spec.Pos{File: f.name, Line: n.Line, Column: n.Column}
}

func (f *yamlFile) fault(at *yaml.Node, fix, format string, args ...any) {
	const maxFaults = 100
	if odd := oddCharacter(at.Value); odd != "" {
		fix = "retype the " + odd + ", which a word processor or a web page left here"
	}
	if len(f.faults) < maxFaults {
		f.faults = append(f.faults, diag.Diagnostic{Pos: f.pos(at), Rule: f.rule, Message: fmt.Sprintf(format, args...), Fix: fix})
	}
}

// oddCharacter names the first character of text that only looks like a space or a quote.
func oddCharacter(text string) string {
	for _, r := range text {
		switch {
		case r <= unicode.MaxASCII:
		case unicode.IsSpace(r):
			return fmt.Sprintf("no-break space (%U)", r)
		case unicode.Is(unicode.Cf, r):
			return fmt.Sprintf("invisible character (%U)", r)
		case unicode.In(r, unicode.Pi, unicode.Pf):
			return fmt.Sprintf("curly quote (%U)", r)
		}
	}
	return ""
}

// suggest words a fix: the known name that word may be a typo of, or otherwise.
func suggest(word string, known []string, otherwise string) string {
	if nearest := diag.Nearest(strings.TrimSpace(word), slices.Values(known)); nearest != "" {
		return "did you mean " + nearest + "?"
	}
	return otherwise
}
