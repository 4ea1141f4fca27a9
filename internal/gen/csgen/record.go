package csgen

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"abikit/internal/contract"
	"abikit/internal/gen/prose"
	"abikit/internal/spec"
	"abikit/internal/spec/cname"
)

// form is the way in which a record gets C's layout.
type form int

const (
	sequential form = iota + 1 // the runtime lays it out as C does, on each target
	overlaid                   // as that, for a union
	pinned                     // its offsets and size are stated, so they must be alike on the API's targets
	opaque                     // it has no members, and serves only as what a pointer points to
)

func (g *generator) formOf(r *contract.Record) form {
	if g.forms[r] == 0 {
		g.forms[r] = g.findForm(r)
	}
	return g.forms[r]
}

func (g *generator) findForm(r *contract.Record) form {
	switch natural := r.Align == 0 && !slices.ContainsFunc(r.Members, g.needsPinning); {
	case r.Unknown || g.layout(r).Size == 0:
		return opaque
	case natural && r.Union:
		return overlaid
	case natural:
		return sequential
	case g.uniform(r):
		return pinned
	}
	return opaque
}

// targets returns those of the current API, as indexes into spec.Targets.
func (g *generator) targets() (own []int) {
	for i, t := range spec.Targets {
		if g.api.Supports(t) {
			own = append(own, i)
		}
	}
	return own
}

// These give the facts of the API's first target.
func (g *generator) target() *spec.Target                      { return spec.Targets[g.targets()[0]] }
func (g *generator) layout(r *contract.Record) contract.Layout { return r.Layouts[g.targets()[0]] }
func (g *generator) place(v *contract.Value) spec.FieldLayout  { return v.At[g.targets()[0]] }

func (g *generator) uniform(r *contract.Record) bool {
	return !slices.ContainsFunc(g.targets(), func(t int) bool {
		return r.Layouts[t].Size != g.layout(r).Size || slices.ContainsFunc(r.Members, func(v *contract.Value) bool { return v.At[t] != g.place(v) })
	})
}

func (g *generator) needsPinning(v *contract.Value) bool {
	if f := v.Field; f.Bitfield || f.Packed || f.Align > 0 || v.Size == 0 {
		return true
	}
	held := element(v).Type.Underlying()
	if r := g.set.Record(held.Struct()); r != nil {
		return !g.passable(r)
	}
	return held.Kind == spec.Basic && g.scalar(held.Scalar) == ""
}

// element returns what an array holds at its innermost, or else v.
func element(v *contract.Value) *contract.Value {
	for v.Shape == contract.Inline {
		v = v.Elem
	}
	return v
}

// structure is a record while it is written.
type structure struct {
	*generator
	*contract.Record
	name, subject string
	scope         cname.Scope
	members       map[*contract.Value]string
	after         []func() // what follows the fields
	hasBits       bool
}

func (g *generator) record(r *contract.Record, name, subject string) {
	g.describe(&r.Item, g.api.First)
	attribute := ""
	switch g.formOf(r) {
	case opaque:
		if !r.Opaque {
			g.gap(r.Pos, subject, "has no members", "C# cannot state a layout that is unknown, empty or irregular and different between targets")
		}
		g.linef("public struct %s;", name)
		return
	case sequential:
		attribute = "LayoutKind.Sequential"
	case overlaid:
		attribute = "LayoutKind.Explicit"
	case pinned:
		attribute = fmt.Sprintf("LayoutKind.Explicit, Size = %d, Pack = %d", g.layout(r).Size, min(g.layout(r).Align, spec.PointerSize))
		if g.layout(r).Align > spec.PointerSize {
			g.gap(r.Pos, subject, "is aligned only in memory from NativeMemory.AlignedAlloc", fmt.Sprintf("C# cannot align a struct to %d bytes", g.layout(r).Align))
		}
	}
	if r.Pack > 0 && g.formOf(r) != pinned {
		attribute += fmt.Sprintf(", Pack = %d", r.Pack)
	}
	g.linef("[StructLayout(%s)]", attribute)
	s := &structure{generator: g, Record: r, name: name, subject: subject, scope: memberScope(name), members: map[*contract.Value]string{}}
	g.block("public unsafe partial struct "+name, func() {
		for _, v := range r.Members {
			s.members[v] = memberName(s.scope, v)
		}
		for _, v := range r.Members {
			s.field(v)
		}
		s.sizeChecks()
		for _, write := range s.after {
			write()
		}
		if s.hasBits {
			s.bitHelpers()
		}
	})
}

// memberScope holds the names that a member of the type owner cannot have.
func memberScope(owner string) cname.Scope {
	return cname.NewScope(owner, "Equals", "GetHashCode", "GetType", "ToString", "MemberwiseClone", "ReferenceEquals", "Finalize",
		"Unsafe", "NativeLibrary", "OperatingSystem", "RuntimeInformation", "Architecture", "LayoutKind")
}

func memberName(scope cname.Scope, v *contract.Value) string {
	return scope.Claim(pascal(cmp.Or(v.Name, "anonymous")))
}

// nested names a type inside the struct. It must not hide one of the namespace, which a field may have.
func (s *structure) nested(name string) string {
	for s.scopes[namespace(s.api.API)][name] {
		name += "_"
	}
	return s.scope.Claim(name)
}

func (s *structure) field(v *contract.Value) {
	f, name := v.Field, s.members[v]
	if f.Bitfield && f.Name == "" {
		return
	}
	at := site{v.Pos, s.subject + "." + cmp.Or(f.Name, name)}
	if inner := f.Type.Innermost().InPlace(); inner != nil {
		kind := s.nested(name + pascal(inner.Keyword()))
		s.types[&inner.Item] = typeName{namespace(s.api.API), kind}
		s.after = append(s.after, func() { s.record(s.set.Record(inner), kind, at.subject) })
	}
	if f.Func() != nil {
		s.describeCall(&f.Item, v.Callback)
	} else {
		s.describe(&f.Item, s.Since, prose.Field(s.set.Field(f)))
	}
	elem := element(v)
	kind := s.valueType(elem.Value, at)
	switch {
	case f.Bitfield:
		s.bitfield(v, name)
		return
	case v.Size == 0:
		s.linef("public static %s* %s(%s* self) => (%[1]s*)((byte*)self + %[4]d);", cmp.Or(kind, "void"), name, s.name, s.place(v).Offset)
		return
	case s.formOf(s.Record) != sequential:
		s.linef("[FieldOffset(%d)]", s.place(v).Offset)
	}
	switch count := v.Size / elem.Size; {
	case kind == "":
		s.gap(v.Pos, at.subject, "is plain bytes", "C# has no type for "+elem.Type.String())
		s.linef("public fixed byte %s[%d];", name, s.place(v).Size)
	case v.Shape != contract.Inline:
		s.linef("public %s %s;", kind, name)
	case slices.Contains(strings.Fields("byte sbyte short ushort int uint long ulong float double"), kind):
		s.linef("public fixed %s %s[%d];", kind, name, count)
	default:
		if strings.Contains(kind, "*") { // no span can hold a pointer
			kind = "nint"
		}
		array := s.nested(name + "Array")
		s.linef("public %s %s;", array, name)
		s.after = append(s.after, func() {
			s.summary("The elements of " + name + ".")
			s.linef("[InlineArray(%d)]", count)
			s.block("public struct "+array, func() { s.linef("private %s _element;", kind) })
		})
	}
}

func (s *structure) bitfield(v *contract.Value, name string) {
	s.hasBits = true
	info, _ := s.target().Number(v.Type)
	kind, first, bits := cmp.Or(integer(info), "ulong"), 8*s.place(v).Offset+s.place(v).Bit, min(v.Field.Bits, 64)
	read := fmt.Sprintf("GetBits_(%d, %d)", first, bits)
	if info.Signed {
		read = fmt.Sprintf("((long)%s << %d >> %[2]d)", read, 64-bits)
	}
	s.block(fmt.Sprintf("public %s %s", kind, name), func() {
		s.linef("readonly get => unchecked((%s)%s);", kind, read)
		s.linef("set => SetBits_(%d, %d, unchecked((ulong)value));", first, bits)
	})
}

// bitHelpers touch no byte but those of the bits, since the other side's struct may end there.
func (s *structure) bitHelpers() {
	for line := range strings.Lines(`
private readonly ref byte ByteOf_(int bit) => ref Unsafe.Add(ref Unsafe.As<SELF, byte>(ref Unsafe.AsRef(in this)), bit / 8);

private readonly ulong GetBits_(int first, int count)
{
    ulong bits = 0;
    for (int i = 0; i < count; i++)
        bits |= ((ulong)ByteOf_(first + i) >> ((first + i) % 8) & 1) << i;
    return bits;
}

private void SetBits_(int first, int count, ulong bits)
{
    for (int i = 0; i < count; i++)
    {
        ref byte at = ref ByteOf_(first + i);
        int mask = 1 << ((first + i) % 8);
        at = (byte)((bits >> i & 1) != 0 ? at | mask : at & ~mask);
    }
}`) {
		if line = strings.TrimSuffix(line, "\n"); line == "" {
			s.blank()
		} else {
			s.linef("%s", strings.Replace(line, "SELF", s.name, 1))
		}
	}
}

func (s *structure) sizeChecks() {
	if !s.Extensible {
		return
	}
	s.summary("Returns its size in bytes at a minor, or 0 if it came later.")
	s.block(fmt.Sprintf("public static int %s(int minor) => minor switch", s.scope.Claim("SizeAt")), func() {
		for i, step := range slices.Backward(s.Layouts[0].Sizes) {
			s.linef(">= %d => %s,", step.Since.Minor, byTarget(func(t int) int { return s.Layouts[t].Sizes.At(s.Layouts[0].Sizes[i].Since) }))
		}
		s.linef("_ => 0,")
	})
	s.text.Truncate(s.text.Len() - 1)
	s.text.WriteString(";\n")
	if s.SizeField == nil {
		return
	}
	size := s.members[s.SizeField]
	if strings.HasPrefix(s.typeOf(s.SizeField.Type, site{}), "C") { // a CLong or a CULong
		size += ".Value"
	}
	s.summary(fmt.Sprintf("Whether %s is at least the smallest that a reader accepts.", s.members[s.SizeField]))
	s.linef("public readonly bool %s => (long)%s >= %s;", s.scope.Claim("IsLargeEnough"), size, byTarget(func(t int) int { return s.Layouts[t].MinSize }))
	for _, v := range s.Members {
		if !v.Later {
			continue
		}
		name, doc := s.members[v], "Whether the other side's struct has %s."
		has, test := s.scope.Claim("Has"+name), fmt.Sprintf("(long)%s >= %s", size, byTarget(func(t int) int { return v.SizeNeeded[t] }))
		switch {
		case v.ByVersion:
			doc += " Its size alone cannot tell, so this takes that side's minor."
			has, test = has+"(int minor)", fmt.Sprintf("minor >= %d && %s", v.Field.Since.Minor, test)
		case v.Field.Func() != nil:
			doc, test = "Whether the other side's table has %s, and it is not null.", test+" && "+name+" != null"
		}
		s.summary(fmt.Sprintf(doc, name))
		s.linef("public readonly bool %s => %s;", has, test)
	}
}

// byTarget spells a number that may differ between the targets.
func byTarget(on func(target int) int) string {
	of := func(t *spec.Target) int { return on(slices.Index(spec.Targets, t)) }
	text := fmt.Sprint(of(spec.LinuxAMD64))
	if of(spec.LinuxARM64) != of(spec.LinuxAMD64) {
		text = fmt.Sprintf("(RuntimeInformation.ProcessArchitecture == Architecture.Arm64 ? %d : %s)", of(spec.LinuxARM64), text)
	}
	if of(spec.WindowsAMD64) != of(spec.LinuxAMD64) {
		text = fmt.Sprintf("(OperatingSystem.IsWindows() ? %d : %s)", of(spec.WindowsAMD64), text)
	}
	return text
}
