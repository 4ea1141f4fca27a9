package contract

import (
	"cmp"
	"slices"

	"abikit/internal/spec"
)

// Record is what a struct or a union promises.
type Record struct {
	*spec.Struct
	Members []*Value // parallel to Fields
	Layouts []Layout // parallel to spec.Targets

	Unknown bool // it is opaque, or holds a type of unknown size
	Uniform bool // it is laid out alike on every target, at every minor
	Table   bool // it has a function among its members

	Extensible bool // it grows or has a size field, so the other side's may be shorter
	Presented  bool // a host that presents an older minor hands over less of it

	Functions []*Call    // a table's, in order
	Handle    *spec.Type // the Self that those take, or nil
	SelfField *Value     // holds that handle; without one, a caller must be told it

	Object    *Object  // set if functions take its address as This, or create it
	ThisField *Value   // holds what its functions take as This
	Lookups   []*Value // of an extension: the Extension values that can point to it

	// A header's SizeField, if it has one, is the size of the whole variant, also of one that the reader does not know.
	Variants   []*Record   // of a header
	Header     *Value      // of a variant: its first member
	Conditions []Condition // of a variant: all that its header meets

	// Trusted is set for a host's table that only plugins call. Nothing stands between
	// such a caller and a fault.
	Trusted bool

	SizeField *Value // nil if there is none
	Version   Version

	// Checked is set if a reader has something to check: that SizeField is at least
	// MinSize, and then the Checks of each member that the size covers. Of a union's
	// members it checks only the Arms that a Selector picks.
	Checked bool

	// Lends holds the lifetimes of the data that it points to, also through other records.
	Lends Lifetimes
}

// Condition holds if a field of a header has the value of one of the cases.
type Condition struct {
	Field *Value
	Cases []spec.Case
}

// Layout is a record's extent on one target.
type Layout struct {
	Size, Align int
	MinSize     int        // the least that a reader accepts
	Sizes       spec.Sizes // when it was added, and at each minor that added to it
	Passing     spec.Passing
}

// Place is what only a field has.
type Place struct {
	Field  *spec.Field
	Holder *Record
	At     []spec.FieldLayout // parallel to spec.Targets; an arm's is from the start of the outer record

	Arms []*Value // the members of a union that its Selector picks among

	// SizeNeeded is the size of a record that holds the field and the siblings that go with
	// it, parallel to spec.Targets. A shorter one lacks the field.
	SizeNeeded []int

	Later        bool // a later minor added it to a record with a size field, and it may be missing
	Undetectable bool // it is Later, but the size field covered its place before it was there
	ByVersion    bool // it is Undetectable data, so only the host's version tells whether it is set
	Loops        bool // following it may lead back to this record, so nobody does
}

// IsHostTable reports whether r, which may be nil, is a table that a host fills in.
func (r *Record) IsHostTable() bool { return r != nil && r.Table && r.Provider == spec.HostSide }

// Flat returns the members, with the arms of each tagged union in the union's place.
func (r *Record) Flat() (flat []*Value) {
	for _, v := range r.Members {
		if v.Arms != nil {
			flat = append(flat, v.Arms...)
		} else {
			flat = append(flat, v)
		}
	}
	return flat
}

func (r *resolver) record(s *spec.Struct) *Record {
	if r.records[s] == nil {
		r.records[s] = &Record{Struct: s, Table: s.IsTable(), Uniform: true}
		r.allRecords = append(r.allRecords, r.records[s])
	}
	return r.records[s]
}

func (r *resolver) linkRecord(rec *Record) {
	r.layOut(rec)
	s := rec.Struct
	sized := s.SizeField() != nil
	for i, f := range s.Fields {
		v := r.field(rec, s, i, nil)
		rec.Members = append(rec.Members, v)
		v.Later = sized && s.Since.Before(f.Since) && f.Name != "" && v.Role != Reserved && v.At[0].Size > 0
		v.Undetectable = v.Later && slices.ContainsFunc(r.histories[s], func(h *spec.History) bool { return h.CoveredBefore(s, i) })
		v.ByVersion = v.Undetectable && f.Func() == nil
		if f.Func() != nil {
			rec.addFunction(v)
		}
	}
	for _, v := range rec.Members {
		if v.Tag != "" {
			r.linkArms(rec, v)
		}
	}
	linkSiblings(rec.Flat())
	linkFactors(rec.Flat(), rec.Flat())
	rec.ThisField = with(rec.Members, spec.This)
	rec.SizeField, rec.SelfField, rec.Version = with(rec.Members, spec.Size), with(rec.Members, spec.Self), versionIn(rec.Members)
	rec.Extensible = s.Grows || sized
}

func (r *resolver) layOut(rec *Record) {
	s, histories := rec.Struct, r.histories[rec.Struct]
	first := r.layouts[0].Struct(s)
	for t, l := range r.layouts {
		own := l.Struct(s)
		layout := Layout{own.Size, own.Align, own.Size, spec.Sizes{{Since: s.Since, Size: own.Size}}, l.Passing(&spec.Type{Kind: spec.Named, Decl: s})}
		if histories != nil { // else an alias or a variable defines it in place
			layout.MinSize, layout.Sizes = histories[t].MinSize(s), histories[t].Sizes(s)
		}
		rec.Layouts = append(rec.Layouts, layout)
		rec.Unknown = rec.Unknown || own.Unknown
		rec.Uniform = rec.Uniform && slices.Equal(own.Fields, first.Fields) && slices.Equal(layout.Sizes, rec.Layouts[0].Sizes)
	}
}

func (r *Record) addFunction(slot *Value) {
	c := slot.Callback
	c.Item, c.Kind, c.Table, c.Slot = slot.Field.Info(), PluginFunction, r, slot
	c.Entry = slot.Field.Role
	if r.Provider == spec.HostSide {
		c.Kind = HostFunction
	}
	r.Functions = append(r.Functions, c)
}

// linkArms gives a tagged union its Selector and Arms.
func (r *resolver) linkArms(rec *Record, union *Value) {
	union.Selector = r.fields[rec.Field(union.Tag)]
	if union.Selector == nil { // it belongs to a struct around this one, so no arm is known to be set
		return
	}
	for i := range union.Record.Fields {
		arm := r.field(rec, union.Record.Struct, i, union)
		arm.Selector = union.Selector
		union.Arms = append(union.Arms, arm)
	}
}

// field links field i of s, which is the record itself or else the union that is its member.
func (r *resolver) field(rec *Record, s *spec.Struct, i int, union *Value) *Value {
	f := s.Fields[i]
	v := r.value(&f.Value, f.Name, rec.Name+"."+f.Name, f.Pos)
	r.declareInPlace(f.Type)
	v.Index, v.Place = i, &Place{Field: f, Holder: rec}
	for t, l := range r.layouts {
		at := l.Struct(s).Fields[i]
		if union != nil {
			at.Offset += union.At[t].Offset
		}
		v.At = append(v.At, at)
	}
	switch f.Meaning {
	case spec.Size:
		v.Role = OwnSize
	case spec.Reserved:
		v.Role = Reserved
	}
	if rec.Table {
		v.Supply = supplies[f.Meaning]
	}
	if f.Type.Pointee() != nil {
		v.Lasts = f.Lifetime
	}
	r.fields[f] = cmp.Or(r.fields[f], v) // an arm comes before the union's own member, and knows more
	return v
}

// finishRecords derives each record's checks after those of the records that it reaches.
func (r *resolver) finishRecords() {
	circle, finished := circles(r.allRecords), map[*Record]bool{}
	var finish func(*Record)
	finish = func(rec *Record) {
		if finished[rec] {
			return
		}
		finished[rec], rec.Checked = true, rec.SizeField != nil
		for _, v := range rec.Flat() {
			v.Loops = v.Type.Pointee() != nil && slices.ContainsFunc(v.reachable(), func(next *Record) bool { return circle[next] == circle[rec] })
			for _, next := range v.reachable() {
				if !v.Loops {
					finish(next)
				}
			}
			rec.finishMember(v)
		}
	}
	for _, rec := range r.allRecords {
		finish(rec)
	}
}

// finishMember gives a member its checks, and adds to the record what follows from them.
func (r *Record) finishMember(v *Value) {
	v.SizeNeeded = make([]int, len(v.At))
	for _, part := range append(v.siblingFactors(), v, v.Length, v.Step, v.Context, v.Selector, v.ID) {
		for t := 0; part != nil && t < len(v.At); t++ {
			v.SizeNeeded[t] = max(v.SizeNeeded[t], part.At[t].End())
		}
	}
	if v.Field.Func() == nil { // source built against a longer header leaves a table's newer slots NULL
		v.Checks = checksOf(v)
	} else if self := v.Callback.With(Self); self != nil {
		r.Handle = cmp.Or(r.Handle, self.Type)
	}
	if v.Undetectable { // an older writer leaves it zero, and no size says so
		v.Checks = slices.DeleteFunc(v.Checks, func(c Check) bool { return c.Rule == NotNull })
	}
	r.Checked = r.Checked || len(v.Checks) > 0 && !r.Union && (v.Selector == nil || len(v.Field.When) > 0)
	if v.IsData() {
		r.Lends |= 1 << v.Lifetime
	}
	if !v.Loops {
		r.Lends |= v.Lends()
	}
}
