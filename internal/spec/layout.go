package spec

// Layout computes sizes and offsets for one target. It remembers each struct
// that it has laid out, so make a new one after changing a model, and do not
// share one between goroutines.
type Layout struct {
	Target *Target

	fields  func(*Struct) []*Field // lets a History hide newer fields
	structs map[*Struct]*StructLayout
	enums   map[*Enum]Extent
}

// NewLayout returns an empty Layout for t.
func NewLayout(t *Target) *Layout {
	return &Layout{
		Target:  t,
		fields:  func(s *Struct) []*Field { return s.Fields },
		structs: map[*Struct]*StructLayout{},
		enums:   map[*Enum]Extent{},
	}
}

// Extent is the room that a type takes, in bytes.
type Extent struct {
	Size, Align int

	// Unknown is set for void, a function, an opaque or unsupported type, and
	// whatever holds one by value. Such a part counts as empty.
	Unknown bool
}

var unknownExtent = Extent{Align: 1, Unknown: true}

// StructLayout is where a struct's or union's fields lie.
type StructLayout struct {
	Extent
	Fields []FieldLayout // parallel to Struct.Fields

	required int // the alignment that MSVC keeps for it in a packed struct
}

// FieldLayout is where one field lies. A bitfield's Offset and Size cover the
// bytes that hold its bits.
type FieldLayout struct {
	Offset, Size int
	Bit          int // a bitfield's first bit within the byte at Offset, 0 to 7
}

// End returns the offset just past the field.
func (f FieldLayout) End() int { return f.Offset + f.Size }

// Of returns the size and alignment of t. A flexible array has size 0.
func (l *Layout) Of(t *Type) Extent {
	switch t = t.Underlying(); t.Kind {
	case Basic:
		return l.scalar(t.Scalar)
	case Pointer:
		return Extent{Size: PointerSize, Align: PointerSize}
	case Array:
		extent := l.Of(t.Elem)
		extent.Size *= max(t.Len, 0)
		return extent
	case Named:
		switch decl := t.Decl.(type) {
		case *Struct:
			return l.Struct(decl).Extent
		case *Enum:
			if _, ok := l.enums[decl]; !ok {
				l.enums[decl] = l.scalar(l.Target.enumScalar(decl))
			}
			return l.enums[decl]
		}
	}
	return unknownExtent
}

func (l *Layout) scalar(s Scalar) Extent {
	if !s.Known() {
		return unknownExtent
	}
	info := l.Target.Scalar(s)
	return Extent{Size: info.Size, Align: info.Align}
}

// Struct lays out s. The caller must not change the result.
func (l *Layout) Struct(s *Struct) *StructLayout {
	if layout, ok := l.structs[s]; ok {
		return layout
	}
	layout := &StructLayout{Extent: unknownExtent} // also the answer if s holds itself
	l.structs[s] = layout
	if s.Opaque {
		return layout
	}
	p, fields := l.placer(s), l.fields(s)
	layout.Fields = make([]FieldLayout, len(fields))
	for i, f := range fields {
		layout.Fields[i] = p.place(f)
	}
	layout.Extent, layout.required = p.extent(), p.required
	if s.Align > 0 && !s.Outside {
		layout.required = p.align
	}
	return layout
}

// placer gives a struct's fields their places in turn. Positions are in bits
// and alignments in bytes.
type placer struct {
	layout  *Layout
	owner   *Struct
	next    int // the first free bit
	end     int
	align   int
	unknown bool

	// Microsoft's rule gives a run of bitfields a whole unit of their type.
	unitSize, unitFree int

	required int // the largest alignment that a member has by an attribute
}

func (l *Layout) placer(s *Struct) *placer {
	return &placer{layout: l, owner: s, align: max(s.Align, 1)}
}

func (p *placer) extent() Extent {
	extent := Extent{Size: roundUp(p.end, 8*p.align) / 8, Align: p.align, Unknown: p.unknown}
	if extent.Size == 0 && p.layout.Target.msvc && !p.unknown { // it has no empty struct
		extent.Size = 4
		if max(p.required, p.owner.Align) >= 4 {
			extent.Size = p.align
		}
	}
	return extent
}

func (p *placer) place(f *Field) FieldLayout {
	typ := p.layout.Of(f.Type)
	p.unknown = p.unknown || typ.Unknown
	if p.owner.Union {
		p.next = 0
	}
	start, width := 0, f.Bits
	switch {
	case !f.Bitfield:
		align := p.alignment(f, typ)
		start, width = roundUp(p.next, 8*align), 8*typ.Size
		p.next, p.align, p.unitSize = start+width, max(p.align, align), 0
	case p.layout.Target.msvc:
		start = p.msvcBits(f, typ)
	case p.layout.Target.windows:
		start = p.mingwBits(f, typ)
	default:
		start = p.systemVBits(f, typ)
	}
	p.end = max(p.end, p.next)
	return FieldLayout{Offset: start / 8, Bit: start % 8, Size: (start%8 + width + 7) / 8}
}

// alignment applies the attributes and the pragma to a type's own alignment.
func (p *placer) alignment(f *Field, typ Extent) int {
	if f.Packed {
		typ.Align = 1
	}
	if !p.layout.Target.msvc {
		return p.capped(max(typ.Align, f.Align))
	}
	// MSVC lets an attribute outrank the pragma, even from within the member's type.
	required := f.Align
	if held := f.Type.Held(); held != nil {
		required = max(required, p.layout.Struct(held).required)
	}
	if !f.Bitfield {
		p.required = max(p.required, required)
	}
	if p.owner.Pack > PointerSize { // which it takes for no packing
		return max(typ.Align, required)
	}
	return max(p.capped(typ.Align), required)
}

func (p *placer) capped(align int) int {
	if p.owner.Pack > 0 {
		return min(align, p.owner.Pack)
	}
	return align
}

func (p *placer) systemVBits(f *Field, typ Extent) int {
	align := p.alignment(f, typ)
	if f.Align > 0 {
		p.next = roundUp(p.next, 8*p.capped(f.Align))
	}
	unit := 8 * typ.Align
	switch {
	case f.Bits == 0: // packing never applies to it
		align = max(typ.Align, f.Align)
		p.next = roundUp(p.next, 8*align)
	case f.Packed && p.owner.Pack > 0: // GCC lets the pragma outrank the attribute
		align = p.capped(max(typ.Align, f.Align))
	case !f.Packed && p.owner.Pack == 0 && p.next%unit+f.Bits > 8*typ.Size:
		p.next = roundUp(p.next, unit)
	}
	if f.Name != "" || p.layout.Target.unnamedBitsAlign {
		p.align = max(p.align, align)
	}
	p.next += f.Bits
	return p.next - f.Bits
}

func (p *placer) mingwBits(f *Field, typ Extent) int {
	align, inRun := p.alignment(f, typ), p.unitSize > 0
	if f.Bits > 0 && !f.Packed || f.Bits == 0 && inRun {
		p.align = max(p.align, p.capped(max(typ.Align, f.Align)))
	}
	if p.unitSize == typ.Size || f.Bits == 0 && !inRun { // only an attribute makes it skip bytes
		align = p.capped(max(f.Align, 1))
	}
	switch {
	case p.owner.Union:
		p.next = f.Bits
		return 0
	case f.Bits == 0:
		p.next, p.unitSize = roundUp(p.next, 8*align), 0
		return p.next
	case p.unitSize != typ.Size || p.unitFree < f.Bits:
		p.next = roundUp(p.next, 8*align) + 8*typ.Size
		p.unitSize, p.unitFree = typ.Size, 8*typ.Size
	}
	p.unitFree -= f.Bits
	return p.next - p.unitFree - f.Bits
}

func (p *placer) msvcBits(f *Field, typ Extent) int {
	switch {
	case f.Bits == 0 && p.unitSize == 0: // it counts only after another bitfield
		return p.next
	case p.owner.Union:
		p.next, p.unitSize = 8*typ.Size, min(f.Bits, 1)
		return 0
	case f.Bits == 0 || p.unitSize != typ.Size || p.unitFree < f.Bits:
		align := p.alignment(f, typ)
		p.unitSize = min(f.Bits, 1) * typ.Size
		p.unitFree = 8 * p.unitSize
		p.next, p.align = roundUp(p.next, 8*align)+p.unitFree, max(p.align, align)
	}
	p.unitFree -= f.Bits
	return p.next - p.unitFree - f.Bits
}

func roundUp(n, multiple int) int { return (n + multiple - 1) / multiple * multiple }
