package cimport

import (
	"slices"
	"strings"

	"abikit/internal/spec"
	"abikit/internal/spec/specfile"
)

// targetTests are conditions that each hold on just one of spec.AllTargets.
var targetTests = map[*spec.Target]string{
	spec.WindowsMSVC:  "defined(_MSC_VER)",
	spec.WindowsAMD64: "(defined(_WIN32) && !defined(_MSC_VER))",
	spec.LinuxARM64:   "(defined(__aarch64__) && !defined(_WIN32))",
	spec.LinuxAMD64:   "(!defined(__aarch64__) && !defined(_WIN32))",
}

// key identifies a declaration across targets and releases. A macro may share
// its name with a function, and a tag with either.
type key struct {
	name  string
	macro bool
}

func (r *reading) key(d spec.Decl) key { return key{spelledName(d), r.Origins[d].Macro} }

func (r *reading) byKey() map[key]spec.Decl {
	decls := map[key]spec.Decl{}
	for _, d := range r.API.Decls {
		decls[r.key(d)] = d
	}
	return decls
}

// fingerprint is equal for declarations that a spec would write alike.
func fingerprint(d spec.Decl) string {
	if d == nil {
		return ""
	}
	return string(specfile.MarshalBare(&spec.Spec{APIs: []*spec.API{{Decls: []spec.Decl{d}}}}))
}

// unifyTargets deals with what differs between targets. A spec has one form of
// each declaration, so the others are kept as C under a test for their target.
func (im *importer) unifyTargets() {
	base := im.readings[0]
	if !slices.ContainsFunc(im.readings, func(r *reading) bool { return r != base }) {
		return
	}
	var indexes []map[key]spec.Decl
	for _, r := range im.readings {
		if r != base {
			r.adoptDeprecations(base)
		}
		indexes = append(indexes, r.byKey())
	}
	forms := func(k key) (forms []spec.Decl) {
		for _, index := range indexes {
			forms = append(forms, index[k])
		}
		return forms
	}
	text := func(keys ...key) string {
		return conditional(func(i int) string { return im.readings[i].sources(indexes[i], keys) })
	}
	defined := map[int][]key{} // a declaration's text stands for all that it defines
	for _, d := range im.api().Decls {
		if from := base.Origins[d].Declaration; from != 0 && !isOpaque(d) {
			defined[from] = append(defined[from], base.key(d))
		}
	}
	reasons := map[spec.Decl]string{}
	for _, d := range im.api().Decls {
		all := forms(base.key(d))
		if isSystem(d) || unifyScalar(all) {
			continue
		}
		if s, ok := d.(*spec.Struct); ok && slices.Contains(all, nil) { // only C under the same test can name it
			origin := base.Origins[s]
			origin.Forward = nil
			base.Origins[s] = origin
		}
		for i, other := range all {
			if other != d && fingerprint(other) != fingerprint(d) {
				reasons[d] = "it differs on " + spec.AllTargets[i].Name
			}
		}
	}
	extras := im.extras(indexes, text)
	decls := extras[key{}]
	for _, d := range im.api().Decls {
		decls = append(append(decls, d), extras[base.key(d)]...)
	}
	im.api().Decls = decls
	im.keepAsC(reasons, func(d spec.Decl) string {
		if keys := defined[base.Origins[d].Declaration]; keys != nil {
			return text(keys...)
		}
		return text(base.key(d))
	})
}

// sources returns the C that declares those of keys that index has, each part once.
func (r *reading) sources(index map[key]spec.Decl, keys []key) string {
	var parts []string
	for _, k := range keys {
		if d := index[k]; d != nil {
			if part := r.source(d); part != "" && !slices.Contains(parts, part) {
				parts = append(parts, part)
			}
		}
	}
	return strings.Join(parts, "\n")
}

func isOpaque(d spec.Decl) bool {
	s, ok := d.(*spec.Struct)
	return ok && s.Opaque
}

// extras returns the declarations that the first target lacks, each under the
// key of the last one before it that the first target has.
func (im *importer) extras(indexes []map[key]spec.Decl, text func(...key) string) map[key][]spec.Decl {
	extras, seen := map[key][]spec.Decl{}, map[key]bool{}
	for i, r := range im.readings {
		var after key
		var previous int
		carried := map[int]bool{} // by a name that the first target has too
		for k, d := range indexes[i] {
			if indexes[0][k] != nil && !isOpaque(d) {
				carried[r.Origins[d].Declaration] = true
			}
		}
		for _, d := range r.API.Decls {
			k, from := r.key(d), r.Origins[d].Declaration
			repeats := from != 0 && (from == previous || carried[from])
			previous = from
			if indexes[0][k] != nil {
				after = k
				continue
			}
			if seen[k] || repeats || isSystem(d) {
				continue
			}
			seen[k] = true
			item, reason := *d.Info(), "it exists on "+spec.AllTargets[i].Name+" but not on "+spec.AllTargets[0].Name
			item.Name = k.name
			if k.macro {
				extras[after] = append(extras[after], &spec.Snippet{Item: item, C: text(k)})
				im.notef(item.Pos, "%s is kept as C: %s", item.Name, reason)
			} else {
				extras[after] = append(extras[after], &spec.Unsupported{Item: item, Reason: reason, Tokens: text(k)})
			}
		}
	}
	return extras
}

// conditional returns C that is textOn(i) when compiled for spec.AllTargets[i].
func conditional(textOn func(i int) string) string {
	var texts []string
	tests := map[string][]*spec.Target{}
	for i, target := range spec.AllTargets {
		text := textOn(i)
		if tests[text] == nil && text != "" {
			texts = append(texts, text)
		}
		tests[text] = append(tests[text], target)
	}
	if len(tests) == 1 {
		return textOn(0)
	}
	var b strings.Builder
	for _, text := range texts {
		b.WriteString("#if " + testFor(tests[text]) + "\n" + text + "\n#endif\n")
	}
	return strings.TrimSpace(b.String())
}

// testFor returns a condition that holds on some of the targets, and not on the rest.
func testFor(targets []*spec.Target) string {
	rest := slices.DeleteFunc(slices.Clone(spec.AllTargets), func(t *spec.Target) bool { return slices.Contains(targets, t) })
	switch {
	case len(targets) == 1:
		return targetTests[targets[0]]
	case len(rest) == 1:
		return "!" + targetTests[rest[0]]
	case targets[0].Windows() != targets[1].Windows():
		return targetTests[targets[0]] + " || " + targetTests[targets[1]]
	case targets[0].Windows():
		return "defined(_WIN32)"
	}
	return "!defined(_WIN32)"
}

// unifyScalar respells a typedef that picks a type per target only to get one
// width, as headers older than <stdint.h> do. It reports whether it could.
func unifyScalar(forms []spec.Decl) bool {
	var scalars []spec.Scalar
	for _, d := range forms {
		alias, ok := d.(*spec.Alias)
		if !ok || alias.Type.Kind != spec.Basic || alias.Type.Const || alias.Type.Volatile {
			return false
		}
		scalars = append(scalars, alias.Type.Scalar)
	}
	for _, s := range append(scalars[:1:1], "int64_t", "uint64_t", "int32_t", "uint32_t", "int16_t", "uint16_t", "int8_t", "uint8_t") {
		fits := true
		for i, target := range spec.AllTargets {
			a, b := target.Scalar(s), target.Scalar(scalars[i])
			fits = fits && a.Size == b.Size && a.Signed == b.Signed && a.Float == b.Float
		}
		if fits {
			forms[0].(*spec.Alias).Type = &spec.Type{Kind: spec.Basic, Scalar: s}
			return true
		}
	}
	return false
}

// adoptDeprecations gives r those of base. Many headers mark them only for GCC, which is no difference in the ABI.
func (r *reading) adoptDeprecations(base *reading) {
	deprecated := map[string]string{}
	for part := range base.API.Parts() {
		if part.Deprecated != "" {
			deprecated[part.Path] = part.Deprecated
		}
	}
	for part := range r.API.Parts() {
		part.Deprecated = deprecated[part.Path]
	}
}
