package versions

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"

	"abikit/internal/lazy"
	"abikit/internal/spec"
	"abikit/internal/spec/diag"
	"abikit/internal/spec/specfile"
)

// snapshotFormat is the version of a snapshot's frame. The spec inside states its own.
const snapshotFormat = 1

// A snapshot is a spec without docs, below three lines of comment.
const snapshotHead = "# %s, as released. Written by abigen freeze: never edit it.\n# snapshot: %d\n# fingerprint: %s\n"

var snapshotFrame = lazy.Regexp(`\A# (\S+), as released\..*\n# snapshot: (\d+)\n# fingerprint: (\S+)\n`)

// Release is one frozen minor of one API.
type Release struct {
	// Spec holds API and, of the APIs that it uses, only the types that it needs.
	Spec        *spec.Spec
	API         *spec.API
	Fingerprint string // tells apart two ABIs that claim one number
}

func (r *Release) String() string { return releaseName(r.API.Name, r.API.Version) }

func releaseName(api string, v spec.Version) string { return api + "@" + v.String() }

// IsSnapshot reports whether data begins as a snapshot does.
func IsSnapshot(data []byte) bool { return snapshotFrame().Match(canonical(data)) }

// canonical undoes what a checkout or an editor does to any text file.
func canonical(data []byte) []byte {
	const blanks = " \t\r\n"
	clean := make([]byte, 0, len(data)+1)
	for line := range bytes.Lines(bytes.TrimPrefix(data, []byte("\ufeff"))) {
		clean = append(append(clean, bytes.TrimRight(line, blanks)...), '\n')
	}
	return append(bytes.TrimRight(clean, blanks), '\n')
}

func fingerprint(body []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(body)) }

// framed is what a snapshot's frame states, and the spec below it.
type framed struct {
	name, sum string
	body      []byte
}

// verify checks a snapshot's frame. Most are as they were written, and need no cleaning.
func verify(file string, data []byte) (framed, error) {
	if f, err := verifyAsItIs(file, data); err == nil {
		return f, nil
	}
	return verifyAsItIs(file, canonical(data))
}

func verifyAsItIs(file string, data []byte) (framed, error) {
	frame := snapshotFrame().FindSubmatch(data)
	if frame == nil {
		return framed{}, edited(file, 1, "its first three lines are not what abigen freeze wrote")
	}
	if format, _ := strconv.Atoi(string(frame[2])); format != snapshotFormat {
		return framed{}, fault(spec.Pos{File: file, Line: 2, Column: 1}, "snapshot-format", "use a newer abikit",
			"the snapshot has format %s, and this program reads format %d", frame[2], snapshotFormat)
	}
	f := framed{string(frame[1]), string(frame[3]), data[len(frame[0]):]}
	if fingerprint(f.body) != f.sum {
		return framed{}, edited(file, 3, "it no longer matches its fingerprint")
	}
	return f, nil
}

func fault(pos spec.Pos, rule, fix, format string, args ...any) error {
	return diag.Diagnostics{{Pos: pos, Rule: rule, Message: fmt.Sprintf(format, args...), Fix: fix}}
}

func edited(file string, line int, evidence string) error {
	return fault(spec.Pos{File: file, Line: line, Column: 1}, "snapshot-edited",
		"restore it from version control, and make the change in the spec with since: next", "the snapshot was edited: %s", evidence)
}

// ParseSnapshot reads a snapshot, and refuses one that was edited. Positions carry file.
func ParseSnapshot(file string, data []byte) (*Release, error) {
	f, err := verify(file, data)
	if err != nil {
		return nil, err
	}
	model, err := specfile.Parse(file, data)
	if err != nil {
		return nil, err
	}
	release := &Release{model, model.APIs[len(model.APIs)-1], f.sum}
	if release.String() != f.name {
		return nil, edited(file, 1, "it holds "+release.String())
	}
	return release, nil
}

// snapshot writes api as it stood at minor v, with the given waivers.
func snapshot(s *spec.Spec, api *spec.API, v spec.Version, waivers []spec.Waiver) []byte {
	model := s.At(api, v)
	frozen := model.API(api.Name)
	needed := neededBy(frozen)
	model.APIs = slices.DeleteFunc(model.APIs, func(a *spec.API) bool { return !uses(frozen, a) })
	for _, used := range model.APIs {
		used.Decls = slices.DeleteFunc(used.Decls, func(d spec.Decl) bool { return !needed[d] })
		used.Waivers = nil
	}
	frozen.Waivers, model.APIs = waivers, append(model.APIs, frozen)
	for _, a := range model.APIs {
		a.Released, a.Go = a.Version, spec.GoOutput{} // where Go code goes is no part of an ABI
	}
	model.Output = spec.Output{}
	body := canonical(specfile.MarshalBare(model))
	return append(fmt.Appendf(nil, snapshotHead, releaseName(api.Name, v), snapshotFormat, fingerprint(body)), body...)
}

// uses reports whether a includes other, directly or not.
func uses(a, other *spec.API) bool {
	return slices.ContainsFunc(a.Uses, func(u *spec.API) bool { return u == other || uses(u, other) })
}

// neededBy returns every declaration that api's own lead to.
func neededBy(api *spec.API) map[spec.Decl]bool {
	needed := map[spec.Decl]bool{}
	var visitDecl func(spec.Decl)
	mentions := api.Mentions()
	var visit func(spec.Value)
	visit = func(v spec.Value) {
		if v.Enum != nil {
			needed[v.Enum] = true
		}
		t := v.Type
		for t.Elem != nil {
			t = t.Elem
		}
		if t.Func != nil {
			visit(t.Func.Result)
			for _, p := range t.Func.Params {
				visit(p.Value)
			}
		} else if t.Decl != nil {
			visitDecl(t.Decl)
		}
	}
	visitDecl = func(d spec.Decl) {
		if needed[d] {
			return
		}
		needed[d] = true
		for _, other := range mentions[d] {
			visitDecl(other)
		}
		switch d := d.(type) {
		case *spec.Struct:
			for _, f := range d.Fields {
				visit(f.Value)
			}
		case *spec.Alias:
			visit(spec.Value{Type: d.Type})
		case *spec.Variable:
			visit(spec.Value{Type: d.Type})
		case *spec.Export:
			visit(spec.Value{Type: &spec.Type{Kind: spec.Function, Func: d.Func}})
		}
	}
	for _, d := range api.Decls {
		visitDecl(d)
	}
	return needed
}

// copyDocs gives a release the docs that the working spec has for the same names.
func copyDocs(to, from *spec.API) {
	to.Doc = from.Doc
	docs := map[string]string{}
	eachItem(from, func(path string, item *spec.Item) { docs[path] = item.Doc })
	eachItem(to, func(path string, item *spec.Item) { item.Doc = docs[path] })
}

func eachItem(api *spec.API, visit func(path string, item *spec.Item)) {
	var fields func(path string, s *spec.Struct)
	fields = func(path string, s *spec.Struct) {
		for _, f := range s.Fields {
			visit(path+"."+f.Name, &f.Item)
			if inner := f.Type.InPlace(); inner != nil {
				fields(path+"."+f.Name, inner)
			}
		}
	}
	for _, d := range api.Decls {
		visit(d.Info().Name, d.Info())
		switch d := d.(type) {
		case *spec.Struct:
			fields(d.Name, d)
		case *spec.Enum:
			for _, v := range d.Values {
				visit(v.Name, &v.Item)
			}
		}
	}
}
