package jsongen

import (
	"cmp"
	"strconv"

	"abikit/internal/contract"
	"abikit/internal/spec"
)

// nameOf returns "" for nil.
func nameOf(v *contract.Value) string {
	if v == nil {
		return ""
	}
	return cmp.Or(v.Name, "#"+strconv.Itoa(v.Index))
}

// pathOf names a member from outside its record, and returns "" for nil.
func pathOf(v *contract.Value) string {
	if v == nil {
		return ""
	}
	return v.Holder.Name + "." + v.Name
}

// subjectOf returns "" for nil.
func subjectOf(c *contract.Call) string {
	if c == nil {
		return ""
	}
	return c.Subject
}

func recordName(r *contract.Record) string    { return r.Name }
func enumeratorName(v *spec.EnumValue) string { return v.Name }

func versionInOf(v contract.Version) versionIn {
	return versionIn{nameOf(v.In), nameOf(v.Packed), nameOf(v.Major), nameOf(v.Minor)}
}

// byTarget has an entry for each target that the API supports.
func byTarget[T any](api *contract.API, on func(target int) T) map[string]T {
	all := map[string]T{}
	for i, t := range spec.Targets {
		if api.Supports(t) {
			all[t.Name] = on(i)
		}
	}
	return all
}

func (p *printer) record(r *contract.Record, name string) {
	out := record{
		item: itemOf(&r.Item), Naming: word[namingWord](r.Naming), Union: r.Union, Opaque: r.Opaque, Grows: r.Extensible, Pack: r.Pack, Align: r.Align,
		SizeField: nameOf(r.SizeField), Version: versionInOf(r.Version), Checked: r.Checked,
		Extends: r.Extends, IDs: each(r.IDs, func(c *spec.Const) string { return c.Name }), Variants: each(r.Variants, recordName),
		Conditions: each(r.Conditions, func(c contract.Condition) condition {
			return condition{c.Field.Name, each(c.Cases, func(c spec.Case) int64 { return c.Int })}
		}),
	}
	out.Name = name
	if r.Table {
		out.Provider = word[sideWord](r.Provider)
	}
	if !r.Unknown {
		out.Layouts = byTarget(p.api, func(t int) layout {
			l := r.Layouts[t]
			return layout{l.Size, l.Align, l.MinSize, each(l.Sizes, func(s spec.MinorSize) minorSize { return minorSize{versionOf(s.Since), s.Size} })}
		})
	}
	for _, v := range r.Members {
		out.Members = append(out.Members, p.member(r, v, name+"."+nameOf(v)))
	}
	p.out.Records = append(p.out.Records, out)
}

func (p *printer) member(r *contract.Record, v *contract.Value, path string) *value {
	// An arm of a tagged union knows the siblings that it has in the record around the union.
	f, out := v.Field, p.value(p.set.Field(v.Field), path)
	out.item = itemOf(&f.Item)
	out.Name = nameOf(v)
	out.Packed, out.Align, out.When = f.Packed, f.Align, each(f.When, enumeratorName)
	out.Later, out.ByVersion, out.Loops = v.Later, v.ByVersion, v.Loops
	if f.Bitfield {
		out.Bits = &f.Bits
	}
	if f.Replaces != nil {
		out.Replaces = &alias{item: itemOf(&f.Replaces.Item), Type: p.typeOf(f.Replaces.Type, path+".replaced")}
	}
	if !r.Unknown {
		out.At = byTarget(p.api, func(t int) place {
			at := place{Offset: v.At[t].Offset, Size: v.At[t].Size, Bit: v.At[t].Bit}
			if r.SizeField != nil {
				at.SizeNeeded = v.SizeNeeded[t]
			}
			return at
		})
	}
	return out
}

// value returns nil for nil.
func (p *printer) value(v *contract.Value, path string) *value {
	if v == nil {
		return nil
	}
	out := &value{
		item: item{Name: nameOf(v)}, Type: p.typeOf(v.Type, path), Shape: word[shapeWord](v.Shape), Role: word[roleWord](v.Role),
		Meaning: word[meaningWord](v.Meaning), Null: word[nullWord](v.Null), Dir: word[dirWord](v.Dir), Lasts: word[lastsWord](v.Lasts),
		Checks:  each(v.Checks, func(c contract.Check) ruleWord { return word[ruleWord](c.Rule) }),
		Example: literalOf(v.Example), Supply: word[supplyWord](v.Supply),
		Elem: p.value(v.Elem, path), Extensions: each(v.Extensions, recordName),
		Choices: each(v.Choices, func(choice *contract.Value) *value { return p.value(choice, path) }),
		Length:  cmp.Or(nameOf(v.Length), v.Len), Stride: v.Stride, Selector: cmp.Or(nameOf(v.Selector), v.Tag), Context: nameOf(v.Context), ID: nameOf(v.ID),
		Count: v.Count, Max: v.Max, Below: cmp.Or(pathOf(v.Below), subjectOf(v.Counted)), From: pathOf(v.From), Free: subjectOf(v.Free),
		Zeroed: v.Zeroed, Releases: v.Releases,
	}
	if v.FreeLibc {
		out.Free = spec.LibcFree
	}
	if v.Enum != nil {
		out.Enum = v.Enum.Name
	}
	if v.Object != nil {
		out.Object = v.Object.Name
	}
	if v.Callback != nil && v.Type.Kind == spec.Pointer {
		out.Call = p.call(v.Callback)
	}
	if v.Extent != nil {
		out.Extent = &extent{v.Extent.Constant, each(v.Extent.Factors, func(f contract.Factor) factor {
			if f.Source == contract.Enclosing {
				return factor{pathOf(f.Value), word[sourceWord](f.Source)}
			}
			return factor{f.Name, word[sourceWord](f.Source)}
		})}
	}
	return out
}

func (p *printer) call(c *contract.Call) *call {
	sig := c.Signature
	out := &call{
		item: itemOf(c.Item), Kind: word[callWord](c.Kind), Variadic: sig.Variadic, Convention: sig.Convention,
		Args:   each(c.Args, func(v *contract.Value) *value { return p.value(v, c.Subject+"."+nameOf(v)) }),
		Result: p.value(c.Result, c.Subject+".result"),
		Thread: sig.ThreadWord(), Needs: sig.Needs, AfterUnload: sig.AfterUnload, Entry: word[entryWord](c.Entry), Lists: nameOf(c.Lists),
		Cleared: each(c.Cleared, nameOf),
		Emptied: each(c.Emptied(contract.LiveHandle), nameOf), EmptiedByArguments: each(c.Emptied(contract.NotNull), nameOf),
		Checks: each(c.Checks, func(k contract.Check) check {
			return check{word[ruleWord](k.Rule), nameOf(k.Of), answerOf(c.Answer(k.Rule))}
		}),
		Ending: word[endingWord](c.Ending), Successes: each(c.Successes, enumeratorName), MayLack: c.MayLack, Refused: answerOf(c.Refused),
	}
	out.Name = c.Subject
	if out.Result != nil {
		out.Result.Name = "result"
	}
	if c.This != nil {
		out.ThisFrom = word[thisFromWord](c.ThisFrom)
	}
	return out
}

func answerOf(a contract.Answer) *answer {
	out := &answer{Kind: word[answerWord](a.Kind), Name: nameOf(a.Arg)}
	switch a.Kind {
	case contract.Nothing:
		return nil
	case contract.Constant:
		out.Value = &a.Int
	}
	if a.Name != nil {
		out.Name = a.Name.Name
	}
	return out
}

func objectOf(o *contract.Object) object {
	return object{
		Name: o.Name, Provider: word[sideWord](o.Provider), Create: each(o.Create, subjectOf), Destroy: subjectOf(o.Destroy), Methods: each(o.Methods, subjectOf),
		Stages: each(o.Stages, func(s contract.Stage) stage { return stage{subjectOf(s.Start), subjectOf(s.Stop)} }),
	}
}

func loadingOf(api *contract.API) loading {
	out := loading{Required: api.Required, Info: subjectOf(api.Info), Load: subjectOf(api.Load), Unload: subjectOf(api.Unload)}
	out.Startable = api.Startable && api.Required != nil
	add := func(of string, g *contract.Gate) {
		switch {
		case g == nil:
		case g.Record != nil:
			out.Gates = append(out.Gates, gate{of, g.Record.Name, versionInOf(g.Version), each(g.Required, nameOf)})
		case g.Packed != nil:
			out.Gates = append(out.Gates, gate{Of: of, versionIn: versionIn{Packed: "result"}})
		default:
			out.Gates = append(out.Gates, gate{Of: of, versionIn: versionIn{Major: "result"}})
		}
	}
	if api.Entry != nil {
		out.Variable = api.Entry.Name
		add(out.Variable, api.Entry.Gate)
	}
	for _, c := range []*contract.Call{api.Info, api.Load} {
		if c != nil {
			add(c.Subject, c.Gate)
		}
	}
	return out
}
