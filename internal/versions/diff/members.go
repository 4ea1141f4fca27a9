package diff

import (
	"cmp"
	"fmt"
	"slices"
	"sort"

	"abikit/internal/lists"
	"abikit/internal/spec"
)

// span is a range of bits.
type span struct{ start, end int }

// member is a field that C source reaches directly, through any anonymous
// structs and unions, with its place in the outermost struct.
type member struct {
	*spec.Field
	span
	reserved bool
	union    *span // the outermost union of which it is a part, if any
}

// place words a member's position for a message.
func (m *member) place() string {
	if m.Bitfield {
		return fmt.Sprintf("bit %d", m.start)
	}
	return fmt.Sprintf("offset %d", m.start/8)
}

// members is a list in order of position.
type members []*member

func flatten(l *spec.Layout, s *spec.Struct) members {
	list := appendMembers(make([]member, 0, len(s.Fields)), l, s, 0, nil)
	all := make(members, len(list))
	for i := range list {
		all[i] = &list[i]
	}
	slices.SortStableFunc(all, func(a, b *member) int { return cmp.Compare(a.start, b.start) })
	return all
}

func appendMembers(all []member, l *spec.Layout, s *spec.Struct, base int, union *span) []member {
	layout := l.Struct(s)
	if s.Union && union == nil {
		union = &span{base, base + 8*layout.Size}
	}
	for i, f := range s.Fields {
		start, bits := base+8*layout.Fields[i].Offset+layout.Fields[i].Bit, 8*layout.Fields[i].Size
		if f.Bitfield {
			bits = f.Bits
		}
		if inner := f.Type.Struct(); f.Name == "" && inner != nil {
			all = appendMembers(all, l, inner, start, union)
		} else if f.Name != "" || bits > 0 {
			all = append(all, member{f, span{start, start + bits}, f.Name == "" || f.Meaning == spec.Reserved, union})
		}
	}
	return all
}

// from returns the members that begin at or after a position.
func (all members) from(start int) members {
	return all[sort.Search(len(all), func(i int) bool { return all[i].start >= start }):]
}

// in returns the members that begin within s.
func (all members) in(s span) members {
	rest := all.from(s.start)
	return rest[:len(rest)-len(rest.from(s.end))]
}

func (all members) at(start int) members { return all.in(span{start, start + 1}) }

func (all members) names() string {
	return list(len(all), func(i int) string { return all[i].Name })
}

// spans is a set of bits, as disjoint ranges in order.
type spans []span

func (set spans) add(s span) spans {
	if last := len(set) - 1; last >= 0 && s.start <= set[last].end {
		set[last].end = max(set[last].end, s.end)
		return set
	}
	return append(set, s)
}

// with returns the set with a span added anywhere.
func (set spans) with(s span) (all spans) {
	for _, s := range slices.SortedFunc(slices.Values(append(set, s)), func(a, b span) int { return a.start - b.start }) {
		all = all.add(s)
	}
	return all
}

func (set spans) covers(s span) bool {
	i := sort.Search(len(set), func(i int) bool { return set[i].end >= s.end })
	return i < len(set) && set[i].start <= s.start && s.start < s.end
}

// match is one member on both sides.
type match struct{ old, new *member }

func (m match) shift() int { return m.new.start - m.old.start }

// structPair is one struct on both sides, with its members matched by name.
// Reserved members have no identity: only the space that they cover counts.
type structPair struct {
	before, after    *spec.Struct
	oldSize, newSize int // in bits
	oldAll, newAll   members
	kept             []match          // in their old order
	linedUp          bool             // each member has its name and its place, as in most structs
	byName           map[string]match // nil if they are lined up
	gone, fresh      members
	spare            spans // what old writers leave zero

	compared bool
	broken   bool // a finding says that its layout is not compatible
	yields   bool // it is defined in place, and has given up reserved space to its holder
	obstacle *obstacle
	judged   bool // obstacle is known
}

// pair returns an old struct with its new self, or nil if it has none.
func (c *comparison) pair(s *spec.Struct) *structPair {
	if after, ok := c.partner[s].(*spec.Struct); ok && c.structs[s] == nil {
		c.structs[s] = c.newStructPair(s, after)
	}
	return c.structs[s]
}

func (c *comparison) newStructPair(before, after *spec.Struct) *structPair {
	p := &structPair{
		before: before, oldSize: 8 * c.old.layout.Struct(before).Size, oldAll: flatten(c.old.layout, before),
		after: after, newSize: 8 * c.new.layout.Struct(after).Size, newAll: flatten(c.new.layout, after),
	}
	p.kept = make([]match, 0, len(p.oldAll))
	p.linedUp = slices.EqualFunc(p.oldAll, p.newAll, func(a, b *member) bool { return a.Name == b.Name && a.span == b.span && a.reserved == b.reserved })
	if !p.linedUp {
		p.matchByName(c.specs)
		return p
	}
	for i, m := range p.oldAll {
		if m.reserved {
			p.spare = p.spare.add(m.span)
		} else {
			p.kept = append(p.kept, match{m, p.newAll[i]})
		}
	}
	return p
}

func (p *structPair) matchByName(specs bool) {
	p.byName = make(map[string]match, len(p.newAll))
	for _, m := range p.newAll {
		p.byName[m.Name] = match{new: m}
	}
	for _, m := range p.oldAll {
		heir := p.byName[m.Name].new
		mayBeSpare := m.Hint == spec.SpareHint
		if heir != nil && heir.reserved != m.reserved && !specs && m.Name != "" { // a header's meanings are guesses
			mayBeSpare, m.reserved, heir.reserved = mayBeSpare || m.reserved, false, false
		}
		if mayBeSpare && p.givesUpRoom(m, heir) {
			m.reserved = true
			if heir != nil {
				heir.reserved = true
			}
		}
		switch {
		case m.reserved:
			p.spare = p.spare.add(m.span)
		case heir == nil || heir.reserved:
			p.gone = append(p.gone, m)
		default:
			p.byName[m.Name] = match{m, heir}
			p.kept = append(p.kept, match{m, heir})
		}
	}
	for _, m := range p.newAll {
		if !m.reserved && p.byName[m.Name].old == nil {
			p.fresh = append(p.fresh, m)
		}
	}
}

// keptAs returns the member that both sides have under a name, if there is one.
func (p *structPair) keptAs(name string) match {
	return lists.Find(p.kept, func(m match) bool { return m.old.Name == name })
}

// givesUpRoom reports whether a member that may be spare behaves as such: it has
// shrunk or gone, others have moved in, and the struct keeps its size.
func (p *structPair) givesUpRoom(m, heir *member) bool {
	shrank := heir == nil || m.start <= heir.start && heir.end <= m.end && heir.span != m.span
	return p.oldSize == p.newSize && shrank && slices.ContainsFunc(p.newAll.in(m.span), func(other *member) bool { return other != heir })
}

func (c *comparison) compareMembers(m match) mismatch {
	a, b := m.old, m.new
	if a.Bitfield || b.Bitfield {
		return c.compareBitfields(a, b)
	}
	if a.Type.Kind == spec.Array && b.Type.Kind == spec.Array && a.Type.Len == 1 && b.Type.Len < 0 { // C89's flexible array
		return became(typeRespelled, a.Type, b.Type).or(c.compareElements(a.Type.Elem, b.Type.Elem))
	}
	return c.compareTypes(a.Type, b.Type)
}

// compareBitfields goes by the bits: the declared type only decides their sign.
func (c *comparison) compareBitfields(a, b *member) mismatch {
	m := c.compareTypes(a.Type, b.Type)
	x, _ := c.target.Number(a.Type)
	y, _ := c.target.Number(b.Type)
	switch oldBits, newBits := a.end-a.start, b.end-b.start; {
	case oldBits != newBits:
		return mismatch{typeChanged, fmt.Sprintf("its width went from %d to %d bits", oldBits, newBits)}
	case a.Type.Enum() != nil && !x.Signed && y.Signed && usesBit(a.Type.Enum(), oldBits-1):
		why := fmt.Sprintf("its enum is now signed, so a value with the top one of its %d bits set reads as negative", oldBits)
		if b.Type.Enum() != nil {
			why += "; the cause is " + slices.MinFunc(b.Type.Enum().Values, func(v, w *spec.EnumValue) int { return cmp.Compare(v.Value, w.Value) }).Name
		}
		return mismatch{typeChanged, why}
	case x.Signed != y.Signed && (a.Type.Enum() == nil) != (b.Type.Enum() == nil) && usesBit(cmp.Or(a.Type.Enum(), b.Type.Enum()), oldBits-1):
		return became(typeChanged, a.Type, b.Type)
	case m.rule == typeChanged && x.Integer() && y.Integer() && x.Signed == y.Signed:
		return became(typeRespelled, a.Type, b.Type)
	case m.rule == nil && !a.Bitfield:
		return mismatch{typeRespelled, "it is now a bitfield"}
	}
	return m
}

func usesBit(e *spec.Enum, bit int) bool {
	return slices.ContainsFunc(e.Values, func(v *spec.EnumValue) bool { return v.Role == spec.UsableValue && v.Value>>max(bit, 0) != 0 })
}

// inOrder splits matches, sorted by old position, into the longest run that
// has kept its order and the rest.
func inOrder(matches []match) (steady, moved []match) {
	var tails []int // tails[n] ends the best run of n+1 matches
	previous := make([]int, len(matches))
	for i, m := range matches {
		n := sort.Search(len(tails), func(n int) bool { return matches[tails[n]].new.start > m.new.start })
		previous[i] = -1
		if n > 0 {
			previous[i] = tails[n-1]
		}
		if n == len(tails) {
			tails = append(tails, i)
		}
		tails[n] = i
	}
	inRun := make([]bool, len(matches))
	if len(tails) > 0 {
		for i := tails[len(tails)-1]; i >= 0; i = previous[i] {
			inRun[i] = true
		}
	}
	for i, m := range matches {
		if inRun[i] {
			steady = append(steady, m)
		} else {
			moved = append(moved, m)
		}
	}
	return steady, moved
}

// table lines up the two sides by position.
func (p *structPair) table(name string, target *spec.Target, changed map[*member]bool) Table {
	t := Table{Name: name, Target: target.Name}
	label := func(m *member) string { return cmp.Or(m.Name, "(unnamed)") }
	for before, after := p.oldAll, p.newAll; len(before)+len(after) > 0; {
		var row Row
		takeOld := len(after) == 0 || len(before) > 0 && before[0].start <= after[0].start
		takeNew := len(before) == 0 || len(after) > 0 && after[0].start <= before[0].start
		if takeOld {
			row = Row{Offset: before[0].start / 8, Bit: before[0].start % 8, Old: label(before[0]), Changed: changed[before[0]]}
			before = before[1:]
		}
		if takeNew {
			row.Offset, row.Bit, row.New = after[0].start/8, after[0].start%8, label(after[0])
			after = after[1:]
		}
		row.Changed = row.Changed || row.Old != row.New
		t.Rows = append(t.Rows, row)
	}
	return t
}
