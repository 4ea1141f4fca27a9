package diff

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sort"

	"abikit/internal/spec"
)

// structReview is the comparison of one struct's members.
type structReview struct {
	*comparison
	*structPair
	at site

	steady  []match          // kept or renamed, and still in order
	changed map[*member]bool // old members whose type changed
	cause   int              // the first old position from which a finding explains any shift
	swollen bool             // a member's own growth, reported elsewhere, explains a larger size
}

const noCause = math.MaxInt

// compareStruct reports on a struct once, after the structs that it holds.
func (c *comparison) compareStruct(p *structPair, at site) {
	if p.compared {
		return
	}
	p.compared = true
	switch {
	case p.before.Opaque && !p.after.Opaque:
		c.report(typeDefined, at, "%s, which was opaque, has a definition", at.subject)
	case !p.before.Opaque && p.after.Opaque:
		c.report(typeHidden, at, "%s is now opaque", at.subject)
	}
	if p.before.Opaque || p.after.Opaque {
		return
	}
	r := &structReview{comparison: c, structPair: p, at: at, changed: map[*member]bool{}, cause: noCause}
	r.compareHeld()
	first := len(c.findings)
	r.compareLayout()
	if found := c.findings[first:]; len(found) > 0 && !p.before.Union {
		table := p.table(at.subject, c.target, r.changed)
		for i := range found {
			found[i].Layout, found[i].Cause = &table, cmp.Or(found[i].Cause, membersChanged(at.subject))
		}
	}
	r.compareStructContracts()
}

func (r *structReview) compareLayout() {
	if r.linedUp {
		r.steady = r.kept
		for _, m := range r.kept {
			r.compareKept(m)
		}
		r.compareSize(nil)
		return
	}
	gone, fresh := r.gone, r.fresh
	if (len(gone) > 0 || len(fresh) > 0) && (r.oldExtent().Unknown || r.newExtent().Unknown) {
		r.broken = true
		r.report(cannotJudge, r.at, "%s has other members (%s), and holds a type whose size is not known",
			r.at.subject, slices.Concat(gone, fresh).names())
		return
	}
	matches, gone, fresh := r.matchByPlace()
	matches = append(matches, r.kept...)
	slices.SortStableFunc(matches, func(a, b match) int {
		return cmp.Or(cmp.Compare(a.old.start, b.old.start), cmp.Compare(a.new.start, b.new.start))
	})
	steady, moved := inOrder(matches)
	r.steady = steady
	r.reportMoved(moved)
	for _, m := range r.kept {
		r.compareKept(m)
	}
	r.reportGone(gone)
	appended := r.placeFresh(fresh)
	r.reportShift()
	r.compareSize(appended)
}

func (r *structReview) oldExtent() spec.Extent { return r.old.layout.Struct(r.before).Extent }
func (r *structReview) newExtent() spec.Extent { return r.new.layout.Struct(r.after).Extent }

func (r *structReview) site(m match) site {
	switch {
	case m.old == nil:
		return r.at.within(cmp.Or(m.new.Name, "(unnamed)"), nil, &m.new.Item)
	case m.new == nil:
		return r.at.within(m.old.Name, &m.old.Item, nil)
	}
	return r.at.within(m.old.Name, &m.old.Item, &m.new.Item)
}

// breaks reports a finding that explains any shift from an old position on.
func (r *structReview) breaks(rule *Rule, at site, from int, format string, args ...any) {
	r.broken, r.cause = true, min(r.cause, from)
	r.report(rule, at, format, args...)
}

// compareHeld reviews the structs that members hold or define in place, so
// that a change to one is blamed on it and not on each holder.
func (r *structReview) compareHeld() {
	for _, m := range r.oldAll {
		held := cmp.Or(m.Type.Innermost().InPlace(), m.Type.Held())
		if p := r.pair(held); p != nil {
			at := site{api: cmp.Or(r.old.api[held], r.at.api), subject: held.Name, old: &held.Item, new: &p.after.Item}
			if held.Naming == spec.Untagged {
				at.subject = r.at.subject + "." + m.Name
			}
			r.compareStruct(p, at)
			if p.yields && m.Type.InPlace() != nil {
				r.spare = r.spare.with(span{m.start + p.newSize, m.end})
			}
		}
	}
}

func (r *structReview) compareKept(m match) {
	at := r.site(m)
	r.compareItems(at)
	difference := r.compareMembers(m)
	resized := m.old.end-m.old.start != m.new.end-m.new.start ||
		r.old.layout.Of(m.old.Type).Align != r.new.layout.Of(m.new.Type).Align
	if difference.rule != nil {
		r.changed[m.old] = true
	}
	if difference.verdict() > Source {
		if resized {
			at.cause = difference.why
			r.breaks(difference.rule, at, m.old.start, "%s: %s%s", at.subject, difference.why, r.displaced(m.old.start+1))
		} else {
			r.reportMismatch(at, difference)
		}
		return
	}
	r.reportMismatch(at, difference)
	r.compareFieldContracts(at, m)
	if held := m.new.Type.Held(); held != nil && held.Assumed && m.shift() == 0 && (m.old.Packed != m.new.Packed || m.old.Align != m.new.Align) {
		r.report(cannotJudge, at, "%s is aligned in another way, and no header that was read declares its type, %s", at.subject, held.Name)
	}
	if !resized || m.old.Bitfield {
		return
	}
	held, enum := r.pair(m.old.Type.Held()), m.old.Type.Enum()
	switch oldBits, newBits := m.old.end-m.old.start, m.new.end-m.new.start; {
	case difference.rule == typeRespelled:
	case enum != nil && enum.Naming == spec.Untagged:
		r.breaks(enumResized, at, m.old.start, "the enum of %s went from %d to %d bytes", at.subject, oldBits/8, newBits/8)
	case held != nil && held.broken, held == nil && oldBits != newBits: // its type's own finding covers this
		r.broken, r.cause = true, min(r.cause, m.old.start)
	default:
		r.swollen = r.swollen || held != nil
	}
}

// displaced words which members from an old position on lie elsewhere now.
func (r *structReview) displaced(from int) string {
	after := r.steady[sort.Search(len(r.steady), func(i int) bool { return r.steady[i].old.start >= from }):]
	if len(after) == 0 || after[0].shift() == 0 {
		return ""
	}
	return ", which moves " + list(len(after), func(i int) string { return after[i].old.Name })
}

// matchByPlace pairs the members that have no namesake by their position, and
// returns those pairs and the members that are left.
func (r *structReview) matchByPlace() (matches []match, gone, fresh members) {
	taken := r.reportRegrouped()
	for _, before := range r.gone {
		if taken[before] {
			continue
		}
		m, difference := r.successor(before, taken)
		if m.new == nil {
			gone = append(gone, before)
			continue
		}
		taken[m.new], matches = true, append(matches, m)
		switch at := r.site(m); {
		case difference.verdict() > Source:
			r.breaks(memberReplaced, at, before.start, "%s at %s is replaced by %s: %s", at.subject, before.place(), m.new.Name, difference.why)
		case r.macroStandsIn(before.Name):
			r.reportMismatch(at, difference)
		default:
			r.report(renamed, at, "%s is now named %s", at.subject, m.new.Name)
			r.compareFieldContracts(at, m)
		}
	}
	return matches, gone, slices.DeleteFunc(slices.Clone(r.fresh), func(m *member) bool { return taken[m] })
}

// successor finds the new member that lies where a lost one did.
func (r *structReview) successor(before *member, taken map[*member]bool) (best match, difference mismatch) {
	const candidates = 64 // only a union has more than one
	tried := 0
	for _, after := range r.fresh.at(before.start) {
		if taken[after] {
			continue
		}
		m := match{before, after}
		d := r.compareMembers(m)
		if d.verdict() <= Source {
			return m, d
		} else if before.union == nil && best.new == nil {
			best, difference = m, d
		}
		tried++
		if tried == candidates {
			break
		}
	}
	return best, difference
}

// reportRegrouped finds members that were gathered into a struct or an array,
// or spread out of one, with every byte left in place.
func (r *structReview) reportRegrouped() (taken map[*member]bool) {
	taken = map[*member]bool{}
	leavesOf := func(layout *spec.Layout, all members) (leaves []leaf) {
		for _, m := range all {
			leaves = appendLeaves(leaves, layout, m.Type, m.start, m.Name)
		}
		return leaves
	}
	regrouped := func(whole *member, before, after members) bool {
		all := slices.Concat(before, after)
		if len(all) < 3 || whole.union != nil || slices.ContainsFunc(all, func(m *member) bool { return taken[m] || m.Bitfield }) ||
			!r.sameLeaves(leavesOf(r.old.layout, before), leavesOf(r.new.layout, after)) {
			return false
		}
		for _, m := range all {
			taken[m] = true
		}
		return true
	}
	for _, whole := range r.fresh {
		if parts := r.gone.in(whole.span); regrouped(whole, parts, members{whole}) {
			r.report(renamed, r.site(match{parts[0], whole}), "%s: %s are now parts of %s", r.at.subject, parts.names(), whole.Name)
		}
	}
	for _, whole := range r.gone {
		if parts := r.fresh.in(whole.span); regrouped(whole, members{whole}, parts) {
			r.report(renamed, r.site(match{whole, parts[0]}), "%s.%s is now spread over %s", r.at.subject, whole.Name, parts.names())
		}
	}
	return taken
}

// reportMoved gives one finding to a swap, and one to a block that moved together.
func (r *structReview) reportMoved(moved []match) {
	told := map[*member]bool{}
	for i, m := range moved {
		r.cause = min(r.cause, m.old.start, m.new.start)
		inBlock := i > 0 && moved[i-1].shift() == m.shift() && len(r.oldAll.in(span{moved[i-1].old.end, m.old.start})) == 0
		if told[m.old] || inBlock || m.shift() == 0 && len(moved) > 1 && told[moved[0].old] {
			continue
		}
		at, detail := r.site(m), ""
		if there := r.oldAll.at(m.new.start); len(there) == 1 && there[0] != m.old && !there[0].reserved {
			detail = ", where " + there[0].Name + " was"
			if other := r.byName[there[0].Name]; other.new != nil && other.new.start == m.old.start {
				told[there[0]] = true
			}
		}
		told[m.old] = true
		if m.shift() == 0 {
			r.breaks(memberMoved, at, m.old.start, "%s stays at %s, but the members around it have changed sides", at.subject, m.old.place())
		} else {
			r.breaks(memberMoved, at, m.old.start, "%s moved from %s to %s%s", at.subject, m.old.place(), m.new.place(), detail)
		}
	}
}

func (r *structReview) reportGone(gone members) {
	surviving := map[*span]bool{}
	for _, m := range r.steady {
		surviving[m.old.union] = true
	}
	for _, m := range gone {
		at := r.site(match{old: m})
		if m.union != nil && surviving[m.union] {
			r.report(nameRemoved, at, "union member %s is gone", at.subject)
		} else {
			r.breaks(memberRemoved, at, m.start, "%s is gone from %s%s", at.subject, m.place(), r.displaced(m.start))
		}
	}
}

// reportShift reports the first member that moved for no reason found so far.
func (r *structReview) reportShift() {
	i := slices.IndexFunc(r.steady, func(m match) bool { return m.shift() != 0 })
	if i < 0 || r.steady[i].old.start >= r.cause {
		return
	}
	m, why := r.steady[i], "the space before it has another size"
	switch before, after := r.before, r.after; {
	case before.Pack != after.Pack || m.old.Packed != m.new.Packed:
		why = "the packing has changed"
	case m.old.Align != m.new.Align:
		why = "its alignment has changed"
	}
	at, rest := r.site(m), ""
	rest = r.displaced(m.old.start + 1)
	if rest != "" {
		rest += " too"
	}
	r.breaks(memberShifted, at, m.old.start, "%s went from %s to %s because %s%s", at.subject, m.old.place(), m.new.place(), why, rest)
}

// list names the first few of n things.
func list(n int, name func(i int) string) string {
	const shown = 4
	text := ""
	for i := range n {
		switch {
		case i == 0:
			text = name(i)
		case i == n-1:
			return text + " and " + name(i)
		case i == shown:
			return fmt.Sprintf("%s and %d more", text, n-shown)
		default:
			text += ", " + name(i)
		}
	}
	return text
}
