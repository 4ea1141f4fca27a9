package cppgen

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"abikit/internal/contract"
	"abikit/internal/spec"
)

// broken returns the condition under which a check of a value fails, or "" if it cannot be made.
func (s *site) broken(c contract.Check) string {
	v, at := c.Of, s.at[c.Of]
	length := call("detail::count", s.at[v.Length])
	switch c.Rule {
	case contract.NotNull:
		return "!" + at
	case contract.LengthInRange:
		return call("detail::out_of_range", length)
	case contract.LengthWithinMax:
		return fmt.Sprintf("%s > %d", length, v.Max)
	case contract.NotNullUnlessEmpty:
		return both("!"+at, length+" > 0")
	case contract.RoomForRecord:
		short := call("detail::at_most", at+"->"+v.Pointee().SizeField.Name, "SIZE_MAX") + " < " + s.minSize(v.Pointee())
		if v.Null == spec.NotNull {
			return short
		}
		return both(at, short)
	case contract.ExtentFits:
		return s.unfit(v)
	}
	if s.elements(v) == "" {
		return s.unchecked(v)
	}
	if r := v.Reached(); c.Rule == contract.StepFits {
		return both(s.elements(v)+" > 0", "!"+call("detail::fits", s.stride(v), s.minSize(r), byTarget(func(t int) int { return r.Layouts[t].Align })))
	}
	return s.malformed(v)
}

func (s *site) unchecked(v *contract.Value) string {
	s.gap(v.Pos, s.subject+"."+v.Name, "is not checked", "its length is not known where it is received")
	return ""
}

func (s *site) unfit(v *contract.Value) string {
	var conditions []string
	for _, span := range []*contract.Value{v, v.Elem} {
		if span == nil || span.Shape != contract.Span {
			continue
		}
		n := s.elements(span)
		if n == "" || s.elements(v) == "" {
			return s.unchecked(v)
		}
		conditions = append(conditions, n+" > "+cmp.Or(most(span.Max), fmt.Sprintf("detail::count(INT64_MAX) / %d", max(span.Elem.Size, 1))))
		switch {
		case span.Null != spec.NotNull:
		case span == v:
			conditions = append(conditions, both("!"+s.at[v], n+" > 0"))
		default:
			conditions = append(conditions, both(n+" > 0", call("detail::holds_null", s.at[v], s.elements(v))))
		}
	}
	return either(conditions...)
}

func most(limit int) string {
	if limit <= 0 || limit == math.MaxInt {
		return ""
	}
	return strconv.Itoa(limit)
}

// malformed is the condition under which a record that v reaches fails its checks.
func (s *site) malformed(v *contract.Value) string {
	r, first, n, stride := v.Reached(), s.at[v], s.elements(v), s.stride(v)
	switch {
	case v.Shape == contract.Struct && !s.named(r):
		return s.inPlace(r, first+".")
	case v.Shape == contract.Struct:
		first = addressOf(first)
	case v.Shape == contract.List:
		n = call("detail::listed", first)
	}
	for inner := v.Elem; inner != nil && inner.Shape == contract.Inline; inner = inner.Elem { // an array of arrays is one long one
		first, n = first+"[0]", fmt.Sprintf("%s * %d", n, inner.Type.Underlying().Len)
	}
	item := "item" + strconv.Itoa(strings.Count(first, "item"))
	test := ""
	switch {
	case !s.named(r) && v.Shape != contract.List:
		test = s.inPlace(r, item+"->")
	case v.Shape == contract.List:
		inner := &site{generator: s.generator, subject: s.subject, at: map[*contract.Value]string{v.Elem: "*" + item}, call: s.call}
		test = inner.malformed(v.Elem)
	case v.Shape == contract.Variant:
		return both(first, "!"+call("detail::Codec<"+s.cName(r.Struct)+">::valid_variant", first))
	case s.outer(r) != "":
		return call("detail::malformed", first, n, cmp.Or(stride, call("sizeof", s.cName(r.Struct))), s.outer(r))
	case n == "1" && stride == "":
		return call("detail::malformed", first)
	default:
		return call("detail::malformed", first, n, stride)
	}
	if test == "" {
		return ""
	}
	return call("detail::any_of", first, n, cmp.Or(stride, "sizeof *"+first), fmt.Sprintf("[&](const auto *%s) { return %s; }", item, test))
}

// inPlace is malformed for a record that has no name, and so no codec.
func (s *site) inPlace(r *contract.Record, prefix string) string {
	fields := s.fields(r, strings.Replace(prefix, "->.", "->", 1))
	fields.subject = s.subject
	size, faults := "", []string{}
	if r.SizeField != nil {
		size = call("detail::at_most", fields.at[r.SizeField], "SIZE_MAX")
		faults = append(faults, size+" < "+s.minSize(r))
	}
	for _, v := range r.Flat() {
		faults = append(faults, fields.faults(v, size)...)
	}
	return either(faults...)
}

// faults returns the conditions under which a field fails its checks. size is how much
// of its record there is, or "" for all.
func (s *site) faults(v *contract.Value, size string) (conditions []string) {
	if v.Holder.Union || v.Selector != nil && len(v.Field.When) == 0 {
		return nil
	}
	if v.Len != "" && v.Length == nil || v.Stride != "" && v.Step == nil || v.Tag != "" && v.Selector == nil {
		s.gap(v.Pos, spec.JoinPath(s.subject, v.Name), "is not checked", "its rules depend on a field of a struct further out")
	}
	applies := both(covered(v, size), s.selected(v))
	for _, c := range v.Checks {
		if broken := s.broken(c); broken != "" {
			conditions = append(conditions, loose(both(applies, tight(broken))))
		}
	}
	return conditions
}

// covered is the condition that size bytes hold the field, or "" if any accepted size does.
func covered(v *contract.Value, size string) string {
	for t, needed := range v.SizeNeeded {
		if size != "" && needed > v.Holder.Layouts[t].MinSize {
			return size + " >= " + byTarget(func(t int) int { return v.SizeNeeded[t] })
		}
	}
	return ""
}

// selected is the condition that a union holds the arm v, or "" if v is none.
func (s *site) selected(v *contract.Value) string {
	var tests []string
	for _, tag := range v.Field.When {
		if v.Selector != nil {
			tests = append(tests, s.at[v.Selector]+" == "+tag.Name)
		}
	}
	return tight(either(tests...))
}

func (g *generator) minSize(r *contract.Record) string {
	if g.named(r) && !slices.ContainsFunc(r.Layouts, func(l contract.Layout) bool { return l.MinSize != l.Size }) {
		return call("sizeof", g.cName(r.Struct))
	}
	return byTarget(func(t int) int { return r.Layouts[t].MinSize })
}

func byTarget(number func(target int) int) string {
	var all []string
	for t := range spec.Targets {
		all = append(all, strconv.Itoa(number(t)))
	}
	if len(slices.Compact(slices.Clone(all))) == 1 {
		return all[0]
	}
	return call("detail::by_target", all...)
}

// sizeAt spells r's size at a minor.
func (g *generator) sizeAt(r *contract.Record, minor string) string {
	text, sizes := "", r.Layouts[0].Sizes
	for i := len(sizes) - 1; i >= 0; i-- {
		size := byTarget(func(t int) int { return r.Layouts[t].Sizes[i].Size })
		if i == len(sizes)-1 {
			size = call("sizeof", g.cName(r.Struct))
		}
		if i > 0 {
			size = fmt.Sprintf("%s >= %d ? %s : ", minor, sizes[i].Since.Minor, size)
		}
		text += size
	}
	return text
}
