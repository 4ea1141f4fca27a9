package diff

import (
	"slices"
	"sort"

	"abikit/internal/spec"
)

// placeFresh judges each new member by where it lies. It returns those that
// make the struct larger, whose fate depends on how the struct is used.
func (r *structReview) placeFresh(fresh members) (appended members) {
	shared := map[*span]bool{} // the unions that were there before
	for _, m := range r.steady {
		shared[m.new.union] = m.new.union != nil
	}
	for len(fresh) > 0 {
		// Take the new members between two old ones together.
		i := sort.Search(len(r.steady), func(i int) bool { return r.steady[i].new.start > fresh[0].start })
		gap, shiftBefore := fresh, 0
		if i > 0 {
			shiftBefore = r.steady[i-1].shift()
		}
		if i < len(r.steady) {
			gap = fresh.in(span{fresh[0].start, r.steady[i].new.start})
		}
		fresh = fresh[len(gap):]

		if i < len(r.steady) && r.steady[i].shift() > shiftBefore {
			r.reportInserted(gap, r.steady[i])
			continue
		}
		for _, m := range gap {
			at, was := r.site(match{new: m}), span{m.start - shiftBefore, m.end - shiftBefore}
			switch {
			case r.spare.covers(was):
				at.guess, r.changes.Members[m.Name] = r.reservedAt(was.start)+" is reserved space", true
				r.report(reservedSpent, at, "%s takes reserved space at %s", at.subject, m.place())
			case i == len(r.steady) && (was.end > r.oldSize || r.cause <= was.start && len(r.gone) > 0 || m.start == m.end):
				appended = append(appended, m)
			case shared[m.union]:
				r.report(armAdded, at, "union member %s is new", at.subject)
			case r.isZeroedAsWhole():
				r.report(reservedSpent, at, "%s takes spare bits at %s", at.subject, m.place())
			case i < len(r.steady):
				r.breaks(paddingUsed, at, noCause, "%s lies at %s, in what was padding before %s", at.subject, m.place(), r.steady[i].old.Name)
			case r.growthOf(r.before) == byVersion || r.growthOf(r.before) == fixed && r.newSize > r.oldSize && r.obstacleTo(r.structPair) != nil:
				appended = append(appended, m)
			default:
				r.breaks(tailPadding, at, noCause, "%s lies at %s, in the tail padding of the old %d bytes", at.subject, m.place(), r.oldSize/8)
			}
		}
	}
	return appended
}

// reservedAt names the old member that held a position free.
func (r *structReview) reservedAt(position int) string {
	i := slices.IndexFunc(r.oldAll, func(m *member) bool { return m.start <= position && position < m.end && (m.reserved || m.union == nil) })
	if i < 0 || r.oldAll[i].Name == "" {
		return "an unnamed member"
	} else if m := r.oldAll[i]; !m.reserved {
		return "the end of " + m.Name
	}
	return r.oldAll[i].Name
}

func (r *structReview) reportInserted(gap members, next match) {
	at := r.site(match{new: gap[0]})
	at.old = &next.old.Item
	r.breaks(memberInserted, at, next.old.start, "%s.%s inserted at %s%s",
		r.at.subject, gap.names()+isOrAre(len(gap)), gap[0].place(), r.displaced(next.old.start))
}

func isOrAre(n int) string {
	if n == 1 {
		return " is"
	}
	return " are"
}

// isZeroedAsWhole recognises union { struct { bitfields } bits; uint32_t value; },
// whose writers clear the spare bits through value.
func (r *structReview) isZeroedAsWhole() bool {
	uses := r.usesOf(r.before)
	return r.before.Naming == spec.Untagged && len(uses) == 1 && uses[0].kind == embedded && uses[0].holder.Union &&
		r.before.Fields[len(r.before.Fields)-1].Bitfield &&
		slices.ContainsFunc(uses[0].holder.Fields, func(f *spec.Field) bool {
			info, _ := r.target.Number(f.Type)
			return info.Integer() && 8*info.Size >= r.newSize
		})
}

// compareSize judges what is left once the members are accounted for: the
// struct's own size, alignment and way of travelling.
func (r *structReview) compareSize(appended members) {
	name, oldExtent, newExtent := r.at.subject, r.oldExtent(), r.newExtent()
	spare := r.newlyReserved()
	explained := r.cause != noCause
	grew := r.newSize > r.oldSize && (len(appended) > 0 || !explained)

	switch {
	case r.newSize < r.oldSize && !explained && r.lostOnlySpare():
		r.yields = true
	case oldExtent.Align != newExtent.Align && !explained && !r.swollen && len(r.fresh)+len(spare) == 0:
		r.breaks(alignmentChanged, r.at, 0, "the alignment of %s went from %d to %d", name, oldExtent.Align, newExtent.Align)
	case r.newSize < r.oldSize && !explained:
		r.breaks(structShrank, r.at, 0, "%s shrank from %d to %d bytes", name, oldExtent.Size, newExtent.Size)
	case grew && r.obstacleTo(r.structPair) != nil:
		at, with := r.at, ""
		if len(appended) > 0 {
			at, with = r.site(match{new: appended[0]}), " with "+appended.names()
			at.old = r.at.old
		}
		r.breaks(r.obstacle.rule, at, 0, "%s grew from %d to %d bytes%s, but %s", name, oldExtent.Size, newExtent.Size, with, r.obstacle.why)
		return
	case !r.broken && len(r.fresh) == 0 && len(spare) > 0:
		at := r.site(match{new: spare[0]})
		r.report(reservedAdded, at, "%s reserves space at %s", at.subject, spare[0].place())
	}
	for _, m := range appended {
		at, rule := r.site(match{new: m}), memberAppended
		if m.union != nil && m.union.start < r.oldSize {
			rule = armAdded
		} else if r.growthOf(r.before) == byVersion {
			rule = appendedByVersion
		}
		if rule != armAdded {
			at.guess, r.changes.Members[m.Name] = r.whyItMayGrow(r.before), true
		}
		r.report(rule, at, "%s is new, at %s", at.subject, m.place())
	}
	if len(appended) > 0 {
		r.changes.Appended[[2]int{len(r.before.Fields), len(r.after.Fields)}] = true
		if len(r.kept) > 0 {
			r.changes.Last[r.kept[len(r.kept)-1].old.Name] = appended[len(appended)-1].Name
		}
	}
	if !r.broken && (len(r.fresh)+len(r.gone)+len(r.spare) > 0 || r.swollen) {
		r.comparePassing()
	}
}

// lostOnlySpare reports whether a struct that is defined in place has shrunk by
// reserved space alone. Its holder is then judged by what it does with the room.
func (r *structReview) lostOnlySpare() bool {
	uses := r.usesOf(r.before)
	return r.before.Naming == spec.Untagged && len(r.spare) > 0 && r.spare[len(r.spare)-1].end > r.newSize &&
		!slices.ContainsFunc(r.oldAll, func(m *member) bool { return !m.reserved && m.end > r.newSize }) &&
		len(uses) > 0 && !slices.ContainsFunc(uses, func(u use) bool { return u.kind != embedded })
}

// newlyReserved returns the reserved members that cover what was not reserved.
func (r *structReview) newlyReserved() members {
	var spare members
	for _, m := range r.newAll {
		if m.reserved && m.start < m.end && !r.spare.covers(m.span) {
			spare = append(spare, m)
		}
	}
	return spare
}

// comparePassing checks this struct, and the small ones that hold it, for a
// change of registers.
func (r *structReview) comparePassing() {
	var check func(p *structPair) bool
	check = func(p *structPair) bool {
		if p == nil || p.oldSize != p.newSize || p.oldSize > 8*64 {
			return false
		}
		var before, after string
		if slices.ContainsFunc(r.usesOf(p.before), func(u use) bool { return u.kind == passed }) {
			before, after = passing(r.old.layout, typeOf(p.before)), passing(r.new.layout, typeOf(p.after))
		}
		return slices.ContainsFunc(r.usesOf(p.before), func(u use) bool {
			if u.kind == passed && before != after {
				r.breaks(passingChanged, r.at, noCause, "%s changed, so %s now passes it in %s instead of %s", r.at.subject, u.where, after, before)
				return true
			}
			return u.holder != nil && check(r.pair(u.holder))
		})
	}
	check(r.structPair)
}
