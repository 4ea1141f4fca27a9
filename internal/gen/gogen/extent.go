package gogen

import (
	"slices"
	"strconv"
	"strings"

	"abikit/internal/contract"
	"abikit/internal/lists"
	"abikit/internal/spec"
)

// The two places that code can take a factor from: C's words and memory, or Go's values.
const fromC, fromGo = true, false

// ownFactors returns those of the lengths that v states itself.
func ownFactors(v *contract.Value) (all []contract.Factor) {
	for ; v != nil; v = v.Elem {
		if v.Extent != nil {
			all = append(all, v.Extent.Factors...)
		}
	}
	return all
}

// outerFactors returns the fields of an enclosing struct that lengths in r depend on.
// The functions that read, write and check r take them as arguments.
func outerFactors(r *contract.Record) (all []*contract.Value) {
	if r == nil {
		return nil
	}
	for _, v := range r.Flat() {
		for _, f := range ownFactors(v) {
			if f.Source == contract.Enclosing && !slices.Contains(all, f.Value) {
				all = append(all, f.Value)
			}
		}
	}
	return all
}

func outerName(factor *contract.Value) string { return "outer" + exported(factor.Name) }

// outerParams returns the end of such a function's parameters, and of a call that passes them on.
func outerParams(r *contract.Record) (params, args string) {
	for _, f := range outerFactors(r) {
		params, args = params+", "+outerName(f)+" int", args+", "+outerName(f)
	}
	return params, args
}

// factors returns the siblings that lengths in and behind m depend on.
func (m *member) factors() (all group) {
	values := outerFactors(m.Reached())
	for _, f := range ownFactors(m.Value) {
		values = append(values, f.Value)
	}
	for _, v := range values {
		if sibling := m.siblings.of(v); sibling != nil {
			all = append(all, sibling)
		}
	}
	return all
}

// outerCounts spells the outerFactors of the record that m reaches. Each is "" if Go cannot.
func (m *member) outerCounts(fromC bool) (all []string) {
	for _, f := range outerFactors(m.Reached()) {
		all = append(all, m.siblings.of(f).factor(fromC))
	}
	return all
}

// factor spells m, which may be nil, as an int. It is "" if Go cannot.
func (m *member) factor(fromC bool) string {
	switch {
	case m.count() == "" || m.Shape != contract.Number:
		return ""
	case fromC:
		return m.count()
	case !m.hidden:
		return "int(" + m.value() + ")"
	}
	var lengths []string // it is hidden as their length, and those that are there must agree
	for _, user := range m.Users {
		if user.Length != m.Value || user.Role != contract.Input {
			return ""
		}
		lengths = append(lengths, "len("+m.siblings.of(user).value()+")")
	}
	if len(lengths) > 1 {
		return "max(" + strings.Join(lengths, ", ") + ")"
	}
	return strings.Join(lengths, "")
}

// extent spells the length of the span m, which is -1 if it is out of range. It is "" if Go cannot.
func (m *member) extent(fromC bool) string {
	args := []string{"cabi.MaxBytes/" + strconv.Itoa(max(m.Elem.Size, 1))}
	if m.Max > 0 {
		args[0] = strconv.Itoa(m.Max)
	} else if m.Elem.Size <= 1 {
		args[0] = "cabi.MaxBytes"
	}
	for _, f := range m.Extent.Factors {
		switch f.Source {
		case contract.Sibling:
			args = append(args, m.siblings.of(f.Value).factor(fromC))
		case contract.Enclosing:
			args = append(args, outerName(f.Value))
		case contract.Creation:
			this := lists.Find(m.siblings, func(m *member) bool { return m.Role == contract.This })
			args = append(args, "object.Remembered("+strconv.Itoa(slices.Index(this.Object.Remembered, f.Value))+")")
		}
	}
	if m.Extent.Constant > 1 {
		args = append(args, strconv.Itoa(m.Extent.Constant))
	}
	if slices.Contains(args, "") {
		return ""
	}
	return "cabi.Extent(" + strings.Join(args, ", ") + ")"
}

// outOfExtent returns the condition under which m, a span or an array of them, breaks the rule ExtentFits.
func (m *member) outOfExtent() string {
	var broken []string
	for _, span := range []*member{m, {Value: m.Elem, siblings: m.siblings}} {
		if span.Shape != contract.Span {
			continue
		}
		switch n := span.extent(!m.returned); {
		case n == "" || m.elements() == "":
			return ""
		case span != m:
			broken = append(broken, "!cabi.EachCovers("+m.address()+", "+m.elements()+", "+n+")")
		case m.Null == spec.NotNull:
			broken = append(broken, "!cabi.Covers("+m.address()+", "+n+")")
		default:
			broken = append(broken, n+" < 0")
		}
	}
	return strings.Join(broken, " || ")
}
