package diff

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"abikit/internal/spec"
)

// A contract may change in a plugin's favour: a new plugin that relies on the
// change asks for the new minor, and an old host refuses it. Nothing protects
// an old plugin from a change in the host's favour.

// implementer is who provides a function.
type implementer int

const (
	hostImplements implementer = iota
	pluginImplements
	pluginsOnBothSides
)

// flow is who receives a value.
type flow int

const (
	toHost flow = iota
	toPlugin
	eitherWay
)

func (who implementer) flows() (arguments, results flow) {
	switch who {
	case hostImplements:
		return toHost, toPlugin
	case pluginImplements:
		return toPlugin, toHost
	}
	return eitherWay, eitherWay
}

// compareCalls compares the contracts of two function pointers that are spelled out in place.
func (c *comparison) compareCalls(at site, before, after *spec.Type, who implementer) {
	if a, b := before.Callback(), after.Callback(); a != nil && b != nil && sharedTypedef(before, after) == "" {
		c.compareContracts(at, a, b, who, spec.UntilNextCall)
	}
}

// reportContract reports a change as relaxed if it is harmless, and else under rule.
func (c *comparison) reportContract(rule *Rule, harmless bool, at site, format string, args ...any) {
	if harmless {
		rule = contractRelaxed
	}
	c.report(rule, at, "%s: %s", at.subject, fmt.Sprintf(format, args...))
}

// compareContracts compares signatures whose types agree. What they hand back
// has the lifetime lasts, unless they state one.
func (c *comparison) compareContracts(at site, a, b *spec.Signature, who implementer, lasts spec.Lifetime) {
	if !c.specs || len(a.Params) != len(b.Params) {
		return
	}
	if !c.sameThread(at, a, b) && a.Thread != spec.ThreadUnstated && (a.Thread != spec.AnyThread || b.Thread != spec.ThreadUnstated) {
		harmless := who == hostImplements && (b.Thread == spec.AnyThread || b.Thread == spec.ThreadUnstated) || who == pluginImplements && a.Thread == spec.AnyThread
		c.reportContract(threadNarrowed, harmless, at, "the thread rule went from %s to %s", a.ThreadWord(), cmp.Or(b.ThreadWord(), "none"))
	}
	if a.AfterUnload != b.AfterUnload {
		c.reportContract(contractChanged, b.AfterUnload, at, "after_unload went from %t to %t", a.AfterUnload, b.AfterUnload)
	}
	if a.Needs == "" && b.Needs != "" {
		c.reportContract(contractChanged, false, at, "a host without %s may now refuse it", b.Needs)
	}
	c.compareRefusals(at, a, b)

	arguments, results := who.flows()
	sameParameter := func(before, after string) bool {
		a, b := a, b
		if strings.HasPrefix(before, spec.ThisPrefix) && strings.HasPrefix(after, spec.ThisPrefix) {
			a, b = c.old.creatorFor(a), c.new.creatorFor(b)
			before, after = before[len(spec.ThisPrefix):], after[len(spec.ThisPrefix):]
		}
		return slices.Index(a.Params, a.Param(before)) == slices.Index(b.Params, b.Param(after))
	}
	for i, p := range a.Params {
		at := at
		at.subject += "." + cmp.Or(p.Name, strconv.Itoa(i+1))
		before, after := &p.Value, &b.Params[i].Value
		if elem := p.Type.Pointee(); p.Dir == spec.Out && elem != nil && elem.Pointee() != nil && p.Each == "" {
			before, after = lasting(*before, lasts), lasting(*after, lasts)
		}
		c.compareValueContracts(at, before, after, arguments, sameParameter)
		c.compareCalls(at, p.Type, b.Params[i].Type, [...]implementer{pluginImplements, hostImplements, pluginsOnBothSides}[who])
	}
	c.compareValueContracts(at, lasting(a.Result, lasts), lasting(b.Result, lasts), results, sameParameter)
}

// lasting returns v, which a function hands back, with the lifetime that it has by default.
func lasting(v spec.Value, lasts spec.Lifetime) *spec.Value {
	if v.Lifetime <= spec.ForCall {
		v.Lifetime = lasts
	}
	return &v
}

// outlasts reports whether a value is sure to be there under after whenever it was under before.
func outlasts(after, before spec.Lifetime) bool {
	switch before {
	case spec.ForCall, spec.UntilReplaced:
		return after > before
	case spec.UntilCalled, spec.ForCallback:
		return after > before && after != spec.UntilReplaced && after != spec.ForObject // an object may end at any time
	}
	return after > max(before, spec.ForObject) // the next call may be frames away
}

func (c *comparison) compareRefusals(at site, a, b *spec.Signature) {
	if a.Result.Type.Underlying().Kind == spec.Void {
		return
	}
	for _, r := range []struct {
		when     string
		applies  bool
		old, new spec.Refusal
	}{
		{"a refused call", true, a.Refused, b.Refused},
		{"a call from the wrong thread", a.Thread == b.Thread && (a.Thread == spec.MainThread || a.Thread == spec.OtherThread), a.WrongThread, b.WrongThread},
		{"a call that the host cannot serve", a.Needs != "" && b.Needs != "", a.Unavailable, b.Unavailable},
	} {
		renumbered := r.old.Name != nil && r.new.Name != nil && r.old.Name.Name == r.new.Name.Name
		if before, after := refusalText(a, r.old), refusalText(b, r.new); r.applies && before != after && !renumbered {
			c.reportContract(refusalChanged, false, at, "%s returned %s, and now returns %s", r.when, before, after)
			return // the other two default to the first
		}
	}
}

func refusalText(sig *spec.Signature, r spec.Refusal) string {
	switch {
	case r.Computed:
		return "a computed value"
	case r.Param != nil:
		return fmt.Sprintf("argument %d", slices.Index(sig.Params, r.Param)+1)
	}
	return strconv.FormatInt(r.Int, 10)
}

// compareValueContracts compares what both sides state about one value.
// sameSibling tells whether an old and a new name stand for one neighbour.
func (c *comparison) compareValueContracts(at site, a, b *spec.Value, to flow, sameSibling func(before, after string) bool) {
	changed := func(harmless bool, format string, args ...any) {
		c.reportContract(contractChanged, harmless, at, format, args...)
	}
	if a.Null != b.Null && a.Null != spec.NullUnstated && b.Null != spec.NullUnstated {
		harmless := to == toHost && a.Null == spec.NotNull || to == toPlugin && b.Null == spec.NotNull
		c.reportContract(nullChanged, harmless, at, "went from %s to %s", a.Null, b.Null)
	}
	if before, after := max(a.Lifetime, spec.ForCall), max(b.Lifetime, spec.ForCall); before != after {
		lent := a.Dir == spec.In || a.Meaning == spec.Buffer
		pluginHolds := to == toPlugin && lent || to == toHost && !lent && a.Dir == spec.Out
		c.reportContract(lifetimeChanged, pluginHolds && outlasts(after, before), at, "the lifetime went from %s to %s", before, after)
	}
	truth := []spec.Meaning{spec.Bool, spec.OK}
	if a.Meaning != b.Meaning && a.Meaning != spec.Plain && !(slices.Contains(truth, a.Meaning) && slices.Contains(truth, b.Meaning)) {
		changed(false, "its meaning went from %s to %s", a.Meaning, cmp.Or(b.Meaning.String(), "none"))
	}
	if a.Enum != nil && b.Enum != nil && !c.isSameDecl(a.Enum, b.Enum) && a.Type.Enum() == nil {
		changed(false, "it carried %s, and now carries %s", a.Enum.Name, b.Enum.Name)
	}
	if a.Dir != b.Dir {
		changed(false, "its direction went from %s to %s", cmp.Or(a.Dir.String(), "in"), cmp.Or(b.Dir.String(), "in"))
	}
	for _, link := range [][3]string{{"stride", a.Stride, b.Stride}, {"tag", a.Tag, b.Tag}, {"id", a.KeyedBy, b.KeyedBy}} {
		if key, before, after := link[0], link[1], link[2]; before != "" && (after == "" || !sameSibling(before, after)) {
			changed(false, "its %s went from %s to %s", key, before, cmp.Or(after, "none"))
		}
	}
	c.compareLinks(at, a, b, sameSibling)
	if a.Count != b.Count && a.Count != 0 {
		changed(false, "its count went from %d to %d", a.Count, b.Count)
	}
	if a.Max != b.Max {
		raised := b.Max == 0 || a.Max != 0 && b.Max > a.Max
		changed(to == toHost && raised || to == toPlugin && !raised, "its max went from %s to %s", limitText(a.Max), limitText(b.Max))
	}
	if a.Zeroed != b.Zeroed {
		changed(false, "zeroed on failure went from %t to %t", a.Zeroed, b.Zeroed)
	}
	if a.Kept != b.Kept {
		changed(false, "kept went from %t to %t", a.Kept, b.Kept)
	}
	if a.Releases != b.Releases {
		changed(false, "releases went from %t to %t", a.Releases, b.Releases)
	}
}

func limitText(limit int) string {
	if limit == 0 {
		return "none"
	}
	return strconv.Itoa(limit)
}

func (r *structReview) compareFieldContracts(at site, m match) {
	if !r.specs {
		return
	}
	who, to := hostImplements, toPlugin
	if r.before.Provider == spec.PluginSide {
		who, to = pluginsOnBothSides, eitherWay
		if calledByHost(r.before) {
			who, to = pluginImplements, toHost
		}
	}
	if m.old.Func() == nil {
		to = eitherWay // whoever fills the struct in
	}
	r.compareRoles(at, m.old.Role, m.new.Role)
	r.compareValueContracts(at, &m.old.Value, &m.new.Value, to, func(before, after string) bool {
		return before == after || r.keptAs(before).old == nil // renamed, or in the enclosing struct
	})
	r.compareCalls(at, m.old.Type, m.new.Type, who)
	for _, tag := range m.old.When {
		if !slices.ContainsFunc(m.new.When, func(v *spec.EnumValue) bool { return v.Name == tag.Name || v.Value == tag.Value }) {
			r.reportContract(contractChanged, false, at, "%s no longer selects it", tag.Name)
		}
	}
}

func (r *structReview) compareStructContracts() {
	if !r.specs {
		return
	}
	r.compareSelectors()
	if r.before.Provider != r.after.Provider {
		r.reportContract(contractChanged, false, r.at, "the other side now provides it")
	}
	if r.before.Grows != r.after.Grows && r.before.SizeField() != nil {
		r.reportContract(contractChanged, false, r.at, "grows went from %t to %t", r.before.Grows, r.after.Grows)
	}
	if a, b := r.before.MinSize, r.after.MinSize; a != b {
		r.reportContract(contractChanged, b != 0 && b < a, r.at,
			"min_size went from %s to %s", limitText(a), limitText(b))
	}
}
