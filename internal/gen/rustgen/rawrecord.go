package rustgen

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"abikit/internal/gen/prose"
	"abikit/internal/spec"
	"abikit/internal/spec/cname"
)

// rawRecord is a struct or a union with C's layout.
//
// Rust has no bitfields and no attributes on fields, and does not mix packing with alignment.
// Where repr(C) and packed do not give C's offsets, the gaps are spelled out, and a field
// that would be misaligned is wrapped.
type rawRecord struct {
	*spec.Struct
	name    string
	scope   cname.Scope
	fields  []rawField // parallel to Fields
	pack    int        // for repr(packed); 0 for none
	aligned bool       // it has repr(align), or holds what has
}

type rawField struct {
	name, typ string
	setter    string // of a bitfield, whose name is that of its getter
	unaligned bool
	docs      code
}

// get and set reach the field of the record at.
func (f rawField) get(at string) string {
	switch {
	case f.setter != "":
		return at + "." + f.name + "()"
	case f.unaligned:
		return at + "." + f.name + ".0"
	}
	return at + "." + f.name
}

func (f rawField) set(at, value string) string {
	if f.setter != "" {
		return call(at+"."+f.setter, value) + ";"
	}
	return f.get(at) + " = " + value + ";"
}

// declareInPlace declares the untagged struct that t defines, if it defines one.
func (g *generator) declareInPlace(t *spec.Type, name string) {
	if s := t.Innermost().InPlace(); s != nil && g.homes[s.Info()] == nil {
		g.declare(s, name)
		g.rawRecord(s)
	}
}

// rawRecord prints s the first time that it is asked for.
func (g *generator) rawRecord(s *spec.Struct) *rawRecord {
	if g.rawRecords[s] == nil {
		g.rawRecords[s] = &rawRecord{Struct: s, name: g.rawName(s), scope: cname.Scope{}}
		g.within(g.homes[s.Info()], func() { g.printRawRecord(g.rawRecords[s]) })
	}
	return g.rawRecords[s]
}

func (g *generator) printRawRecord(r *rawRecord) {
	head := g.docs(r.Info())
	if rec := g.set.Record(r.Struct); rec != nil {
		head = g.docs(r.Info(), prose.Record(rec))
	}
	if g.layouts[0].Struct(r.Struct).Unknown || r.Assumed {
		if !r.Opaque && !r.Outside {
			g.gap(r.Pos, r.name, "is opaque", "its size is unknown")
		}
		g.raw.item(block("rt::opaque!", head, code{r.name})...)
		return
	}
	g.nameRawFields(r)
	g.choosePacking(r)
	var members [][]rawMember
	for t := range g.layouts {
		members = append(members, g.rawMembers(r, g.layouts[t]))
	}
	g.raw.item(perTarget(func(t int) code { return append(slices.Clip(head), r.definition(members[t], g.layouts[t])...) })...)
	g.raw.item(perTarget(func(t int) code { return r.bitfields(members[t], g.layouts[t]) })...)
	if r.Union {
		g.raw.item("rt::debug_as_name!(" + r.name + ");")
	}
	g.raw.item(perTarget(func(t int) code { return g.assertions(r, members[t], t) })...)
}

func (g *generator) nameRawFields(r *rawRecord) {
	r.fields = make([]rawField, len(r.Fields))
	for i, f := range r.Fields {
		if f.Name != "" {
			r.fields[i].name = identifier(r.scope, f.Name)
		}
	}
	for i, f := range r.Fields {
		field := &r.fields[i]
		switch {
		case f.Name == "" && !f.Bitfield:
			field.name = r.scope.Claim(fmt.Sprint("anon", i))
		case f.Name != "" && f.Bitfield:
			field.setter = identifier(r.scope, "set_"+f.Name)
		}
		g.declareInPlace(f.Type, strings.ReplaceAll(r.name+"_"+field.name, "r#", ""))
		g.noteNoCall(f.Info(), r.name+"."+f.Name, f.Type)
		item := g.partOf(r.Struct, f.Info())
		field.typ, field.docs = g.rawType(f.Type, ""), g.docs(item)
		if v := g.set.Field(f); f.Func() != nil && v != nil {
			field.docs = g.rawCallDocs(v.Callback)
		} else if v != nil {
			field.docs = g.docs(item, prose.Field(v))
		}
		if held := f.Type.Held(); held != nil {
			r.aligned = r.aligned || g.rawRecord(held).aligned
		}
	}
}

func (g *generator) choosePacking(r *rawRecord) {
	r.pack = r.Pack
	if len(r.Fields) > 0 && !slices.ContainsFunc(r.Fields, func(f *spec.Field) bool { return !f.Packed }) {
		r.pack = 1
	}
	irregular := func(f *spec.Field) bool { return f.Bitfield || f.Align > 0 || f.Packed && r.pack != 1 }
	if r.aligned || r.Align > 0 || r.pack > spec.PointerSize || slices.ContainsFunc(r.Fields, irregular) {
		r.pack = 0
	}
	for _, l := range g.layouts {
		layout := l.Struct(r.Struct)
		for i, f := range r.Fields {
			align := l.Of(f.Type).Align
			if r.pack == 0 && !f.Bitfield && (layout.Fields[i].Offset%align != 0 || align > layout.Align) {
				r.fields[i].unaligned = true
			}
		}
	}
}

// rawMember is a field, a run of bitfields or a gap, on one target.
type rawMember struct {
	rawField
	offset, size, align int
	bitfields           []int // indexes of Fields
	isField             bool
}

func (g *generator) rawMembers(r *rawRecord, l *spec.Layout) (members []rawMember) {
	layout, scope := l.Struct(r.Struct), maps.Clone(r.scope)
	end, run := 0, -1
	pad := func(typ string, size, align int) {
		name := scope.Claim(fmt.Sprint("_pad", len(members)))
		members = append(members, rawMember{rawField: rawField{name: name, typ: typ}, size: size, align: align})
	}
	for i, f := range r.Fields {
		at := layout.Fields[i]
		m := rawMember{r.fields[i], at.Offset, at.Size, min(l.Of(f.Type).Align, cmp.Or(r.pack, layout.Align)), nil, true}
		switch {
		case f.Bitfield && f.Bits == 0:
			continue
		case f.Bitfield && run >= 0:
			members[run].size, members[run].bitfields = max(members[run].size, at.End()-members[run].offset), append(members[run].bitfields, i)
			end = max(end, at.End())
			continue
		case f.Bitfield:
			m = rawMember{rawField{name: scope.Claim(fmt.Sprint("_bits", len(members)))}, at.Offset, at.Size, 1, []int{i}, false}
		case m.unaligned:
			m.typ, m.align = "Unaligned<"+m.typ+">", 1
		}
		// Bytes would change how a small struct of floats is passed, so an empty array aligns where it can.
		switch jump := min(m.offset&-m.offset, layout.Align); {
		case r.Union || roundUp(end, m.align) == m.offset:
		case jump <= 16 && roundUp(end, jump) == m.offset:
			pad(fmt.Sprintf("[u%d; 0]", 8*jump), 0, jump)
		default:
			pad(fmt.Sprintf("[u8; %d]", m.offset-end), m.offset-end, 1)
		}
		if run = -1; f.Bitfield {
			run = len(members)
		}
		members, end = append(members, m), max(end, at.End())
	}
	if roundUp(end, layout.Align) < layout.Size || r.Union && members == nil {
		if r.Union {
			end = 0
		}
		pad(fmt.Sprintf("[u8; %d]", layout.Size-end), layout.Size-end, 1)
	}
	r.aligned = r.aligned || naturalAlign(members) < layout.Align
	return members
}

func roundUp(n, multiple int) int { return (n + multiple - 1) / multiple * multiple }

func naturalAlign(members []rawMember) int {
	align := 1
	for _, m := range members {
		align = max(align, m.align)
	}
	return align
}

func (r *rawRecord) definition(members []rawMember, l *spec.Layout) code {
	repr, derives := "C", "Clone, Copy, Debug"
	if align := l.Struct(r.Struct).Align; r.pack > 0 {
		repr += fmt.Sprintf(", packed(%d)", r.pack)
	} else if naturalAlign(members) < align {
		repr += fmt.Sprintf(", align(%d)", align)
	}
	if r.Union {
		derives = "Clone, Copy"
	}
	var fields code
	for _, m := range members {
		if m.bitfields != nil {
			m.typ = fmt.Sprintf("Bits<%d>", m.size)
		}
		fields = append(fields, m.docs...)
		fields.add("pub %s: %s,", m.name, m.typ)
	}
	return append(code{"#[derive(" + derives + ")]", "#[repr(" + repr + ")]"}, block("pub "+r.Keyword()+" "+r.name, fields)...)
}

func (r *rawRecord) bitfields(members []rawMember, l *spec.Layout) code {
	var methods code
	for _, m := range members {
		for _, i := range m.bitfields {
			f, at, fn := r.fields[i], l.Struct(r.Struct).Fields[i], "pub fn "
			if f.name == "" {
				continue
			}
			get, set := slices.Clip(f.docs), docs(nil, "Sets "+r.Fields[i].Name+".")
			if r.Union {
				const condition = "The bytes that hold it have been written."
				fn, get, set = "pub unsafe fn ", unsafeBecause(get, condition), unsafeBecause(set, condition)
			}
			place := fmt.Sprintf("%d, %d", 8*(at.Offset-m.offset)+at.Bit, r.Fields[i].Bits)
			methods.item(append(get, block(fn+f.name+"(&self) -> "+f.typ, line("self.%s.get(%s)", m.name, place))...)...)
			methods.item(append(set, block(fn+f.setter+"(&mut self, value: "+f.typ+")", line("self.%s.set(%s, value);", m.name, place))...)...)
		}
	}
	if methods == nil {
		return nil
	}
	return block("impl "+r.name, methods)
}

// unsafeBecause adds a section to a comment, above any attributes.
func unsafeBecause(c code, condition string) code {
	end := slices.IndexFunc(c, func(text string) bool { return text[0] == '#' })
	if end < 0 {
		end = len(c)
	}
	return append(c[:end:end].paragraph("# Safety").paragraph(condition), c[end:]...)
}

func (g *generator) assertions(r *rawRecord, members []rawMember, target int) code {
	layout := g.layouts[target].Struct(r.Struct)
	head := fmt.Sprintf("%s: size %d, align %d", r.name, layout.Size, layout.Align)
	if rec := g.set.Record(r.Struct); rec != nil && rec.Extensible {
		if least := rec.Layouts[min(target, len(rec.Layouts)-1)].MinSize; least < layout.Size { // Windows is last
			head += fmt.Sprint(", at least ", least)
		}
		if v := rec.SizeField; v != nil && r.statesSize(v.Index) {
			head += ", stated in " + r.fields[v.Index].name
		}
	}
	c := code{head + ";"}
	for _, m := range members {
		if m.isField {
			c.add("%s at %d,", m.name, m.offset)
		}
	}
	return block("rt::layout!", c)
}

// statesSize reports whether the field can be read in place, as a size field must.
func (r *rawRecord) statesSize(field int) bool {
	return !r.Union && !r.Fields[field].Bitfield && !r.fields[field].unaligned
}
