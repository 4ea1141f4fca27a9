package diff

import (
	"cmp"
	"slices"
	"strings"

	"abikit/internal/spec"
)

// calledByHost tells a plugin's table that a host reaches from one that plugins offer each other.
func calledByHost(s *spec.Struct) bool {
	return s.Extends != "" || slices.ContainsFunc(s.Fields, func(f *spec.Field) bool {
		return f.Role != spec.NoEntry || f.Func() != nil && f.Func().ParamWith(spec.This) != nil
	})
}

// implementerOf returns who defines an export. Unless the spec says, an API that is all of a
// library's is the host's, and in one that plugins export it may be either side.
func implementerOf(api *spec.API, export *spec.Export) implementer {
	ofPlugin := func(d spec.Decl) bool {
		e, _ := d.(*spec.Export)
		return isRequired(d) || e != nil && (e.Role != spec.NoEntry || e.Func.ParamWith(spec.This) != nil)
	}
	switch {
	case ofPlugin(export):
		return pluginImplements
	case slices.ContainsFunc(api.Decls, ofPlugin):
		return pluginsOnBothSides
	}
	return hostImplements
}

// compareRoles lets a role be stated for the first time, like any meaning.
func (c *comparison) compareRoles(at site, before, after spec.EntryRole) {
	if c.specs && before != spec.NoEntry && before != after {
		c.reportContract(contractChanged, false, at, "its role went from %s to %s", before, cmp.Or(after.String(), "none"))
	}
}

var requiredWords = map[bool]string{false: "optional", true: "required"}

func isRequired(d spec.Decl) bool {
	export, _ := d.(*spec.Export)
	variable, _ := d.(*spec.Variable)
	return export != nil && export.Required || variable != nil && variable.Entry
}

// isImplied reports whether d's role requires it, whatever its spec adds to that.
func isImplied(d spec.Decl) bool {
	export, ok := d.(*spec.Export)
	return ok && (export.Role != spec.NoEntry && export.Role <= spec.UnloadEntry)
}

// sameThread takes a thread whose name is gone for the new one in its place.
func (c *comparison) sameThread(at site, a, b *spec.Signature) bool {
	if a.Thread != spec.OtherThread || b.Thread != spec.OtherThread || a.ThreadName == b.ThreadName {
		return a.Thread == b.Thread
	}
	place := func(api *spec.API, name string) int {
		return slices.IndexFunc(api.Threads, func(t spec.NamedThread) bool { return t.Name == name })
	}
	p := c.pairNamed(at.api)
	return place(p.old, a.ThreadName) == place(p.new, b.ThreadName) && place(p.new, a.ThreadName) < 0 && place(p.old, b.ThreadName) < 0
}

// creatorFor returns the function that creates the object of a method. If that is in
// an API which is not under review, it returns the method.
func (s *scope) creatorFor(method *spec.Signature) *spec.Signature {
	if s.creators == nil {
		s.creators = map[spec.Decl]*spec.Signature{}
		for p := range (&spec.API{Decls: s.decls}).Parts() {
			if sig, role := p.Function(); role == spec.CreateEntry {
				s.creators[sig.Subject(role)] = sig
			}
		}
	}
	return cmp.Or(s.creators[method.Subject(spec.NoEntry)], method)
}

// namesIn returns what the parts of api can refer to.
func (s *scope) namesIn(api *spec.API) *spec.Scope {
	if s.members == nil {
		s.members = map[*spec.API]*spec.Scope{}
	}
	if s.members[api] == nil {
		s.members[api] = api.Scope()
	}
	return s.members[api]
}

// sameReferent reports whether two names lead to one member or export. If the old
// name leads nowhere now, it was renamed or removed, which is a finding of its own.
func (c *comparison) sameReferent(at site, before, after string) bool {
	if before == after || before == "" || after == "" || before == spec.LibcFree || after == spec.LibcFree {
		return before == after
	}
	names := c.new.namesIn(c.pairNamed(at.api).new)
	owner, _, _ := strings.Cut(at.subject, ".")
	resolve := func(name string) spec.Referent {
		return cmp.Or(names.Member(owner+"."+name, nil), names.Member(name, nil))
	}
	return resolve(before) == spec.Referent{} || resolve(before) == resolve(after)
}

// lengthOf spells how many elements v has, whichever way the spec says it, or returns "".
func lengthOf(v *spec.Value) spec.Product {
	if v.Terminated {
		return "terminated"
	}
	return cmp.Or(v.Product, spec.Product(v.Len))
}

// compareLinks compares what two values say of their lengths and of other parts of the spec.
func (c *comparison) compareLinks(at site, a, b *spec.Value, sameSibling func(before, after string) bool) {
	changed := func(key, before, after string) {
		c.reportContract(contractChanged, false, at, "its %s went from %s to %s", key, cmp.Or(before, "none"), cmp.Or(after, "none"))
	}
	sameFactor := func(before, after string) bool {
		far := func(name string) bool {
			return strings.Contains(name, ".") && !strings.HasPrefix(name, spec.ThisPrefix)
		}
		if far(before) || far(after) {
			return far(before) && far(after) && c.sameReferent(at, before, after)
		}
		return strings.Contains(before, ".") == strings.Contains(after, ".") && sameSibling(before, after)
	}
	if before, after := lengthOf(a), lengthOf(b); before != "" && (a.Terminated != b.Terminated || !a.Terminated && !sameProduct(before, after, sameFactor)) {
		changed("len", string(before), string(after))
	}
	if a.Each != "" && !sameProduct(a.Each, b.Each, sameFactor) {
		changed("each", string(a.Each), string(b.Each))
	}
	if a.CountedBy != "" && !c.sameReferent(at, a.CountedBy, b.CountedBy) {
		changed("below", a.CountedBy, b.CountedBy)
	}
	if a.TakenFrom != "" && !c.sameReferent(at, a.TakenFrom, b.TakenFrom) {
		changed("from", a.TakenFrom, b.TakenFrom)
	}
	if !c.sameReferent(at, a.FreedBy, b.FreedBy) { // without one, the giver keeps it
		changed("free", a.FreedBy, b.FreedBy)
	}
	if a.To != nil && a.To.String() != b.To.String() {
		c.compareChoices(at, a.To, cmp.Or(b.To, new(spec.Choice)))
	}
}

// sameProduct lets the factors come in any order.
func sameProduct(a, b spec.Product, same func(before, after string) bool) bool {
	before, x := a.Factors()
	after, y := b.Factors()
	for _, name := range before {
		i := slices.IndexFunc(after, func(other string) bool { return same(name, other) })
		if i < 0 {
			return false
		}
		after = slices.Delete(after, i, i+1)
	}
	return b != "" && x == y && len(after) == 0
}

func (c *comparison) compareChoices(at site, a, b *spec.Choice) {
	kept := 0
	for _, before := range a.Types {
		if slices.ContainsFunc(b.Types, func(after *spec.Type) bool {
			if before.Struct() != nil {
				return after.Struct() != nil && c.isSameDecl(before.Struct(), after.Struct())
			}
			return c.compareTypes(before, after).verdict() <= Source
		}) {
			kept++
		}
	}
	if kept < len(a.Types) || kept < len(b.Types) {
		c.reportContract(contractChanged, kept == len(a.Types), at, "what it points to went from %s to %s", a, cmp.Or(b.String(), "anything"))
	}
}

// compareSelectors compares what picks a struct out as an extension or a variant. A constant
// that keeps its name and changes its value is a finding of its own.
func (r *structReview) compareSelectors() {
	a, b := r.before, r.after
	if a.Extends != "" && a.Extends != b.Extends && (b.Extends == "" || r.new.declares(a.Extends) && !r.extendsTheSame()) {
		r.reportContract(contractChanged, false, r.at, "it extended %s, and now extends %s", a.Extends, cmp.Or(b.Extends, "nothing"))
	} else if a.Extends != "" {
		compareSets(r, "the id", a.IDs, b.IDs, func(id *spec.Const) string { return id.Name }, func(x, y *spec.Const) bool { return x.Name == y.Name || x.Value.Text == y.Value.Text })
	}
	if a.Conditions == nil {
		return
	}
	if len(a.Conditions) != len(b.Conditions) {
		r.reportContract(contractChanged, false, r.at, "other fields of its header select it")
		return
	}
	place := func(s *scope, variant *spec.Struct, c spec.Condition) spec.FieldLayout {
		header := variant.Header()
		return s.layout.Struct(header).Fields[slices.Index(header.Fields, header.Field(c.Field))]
	}
	for _, before := range a.Conditions {
		i := slices.IndexFunc(b.Conditions, func(after spec.Condition) bool {
			return after.Field == before.Field || b.Header().Field(before.Field) == nil && place(r.old, a, before) == place(r.new, b, after)
		})
		if i < 0 {
			r.reportContract(contractChanged, false, r.at, "%s no longer selects it", before.Field)
			continue
		}
		compareSets(r, "the "+before.Field, before.Cases, b.Conditions[i].Cases, spec.Case.String, func(x, y spec.Case) bool { return x.Int == y.Int || x.Name != "" && x.Name == y.Name })
	}
}

func (r *structReview) extendsTheSame() bool {
	names := r.new.namesIn(r.pairNamed(r.at.api).new)
	return names.Extended(r.before) == names.Extended(r.after)
}

// compareSets reports the values that no longer select a struct, and those that newly do.
func compareSets[T any](r *structReview, what string, before, after []T, name func(T) string, same func(T, T) bool) {
	for _, x := range before {
		if !slices.ContainsFunc(after, func(y T) bool { return same(x, y) }) {
			r.reportContract(contractChanged, false, r.at, "%s %s no longer selects it", what, name(x))
		}
	}
	for _, y := range after {
		if !slices.ContainsFunc(before, func(x T) bool { return same(x, y) }) {
			r.reportContract(contractChanged, true, r.at, "%s %s now selects it too", what, name(y))
		}
	}
}
