package gogen

import (
	"fmt"
	"slices"
	"strings"

	"abikit/internal/contract"
	"abikit/internal/spec"
)

// broken returns the condition under which a check of m fails, and the words for
// that. It is not for WellFormed. The condition is "" if Go cannot test it.
func (m *member) broken(rule contract.Rule) (condition, why string) {
	if rule == contract.NotNull {
		return m.pointer() + " == 0", m.Name + " is NULL"
	}
	if rule == contract.ExtentFits {
		return m.outOfExtent(), m.Name + " is NULL, or its length is out of range"
	}
	if rule == contract.RoomForRecord {
		size := sizeField(m.Pointee(), m.address()).count()
		if size == "" {
			return "", ""
		}
		if m.Null != spec.NotNull {
			size = m.pointer() + " != 0 && " + size
		}
		return size + " < " + minSizeOf(m.Pointee()), ""
	}
	n := m.elements()
	if m.Length != nil {
		n = m.length().count()
	}
	switch {
	case n == "" || rule == contract.StepFits && m.stride() == "":
		return "", ""
	case rule == contract.LengthInRange:
		return n + " < 0", m.Len + " is out of range"
	case rule == contract.LengthWithinMax:
		return fmt.Sprintf("%s > %d", n, m.Max), fmt.Sprintf("%s is over %d", m.Len, m.Max)
	case rule == contract.NotNullUnlessEmpty:
		return m.pointer() + " == 0 && " + n + " > 0", m.Name + " is NULL"
	}
	r := m.Reached()
	align := byTarget(func(t int) int { return r.Layouts[t].Align })
	return fmt.Sprintf("%s > 0 && !cabi.Fits(%s, %s, %s)", n, m.stride(), minSizeOf(r), align),
		fmt.Sprintf("%s is too small for %s, or misaligns it", m.Stride, label(r))
}

// outOfRange is broken for the rules without which m, if it is a slice, cannot be read.
func (m *member) outOfRange(rule contract.Rule) (condition, why string) {
	if m.form.whyRaw != "" || !m.Has(rule) || !slices.Contains([]contract.Rule{contract.LengthInRange, contract.LengthWithinMax, contract.StepFits, contract.ExtentFits}, rule) {
		return "", ""
	}
	return m.broken(rule)
}

// contentsError returns the error of the records that m reaches, where no Go value is
// made of them. It is "" if Go cannot tell where they are.
func (g *generator) contentsError(m *member) string {
	if m.elements() == "" || m.stride() == "" || slices.Contains(m.outerCounts(fromC), "") {
		return ""
	}
	check := g.checker(m.Reached())
	if reachesVariants(m.Value) {
		check = g.variantChecker(m.Reached())
	} else if outer := m.outerCounts(fromC); outer != nil {
		return fmt.Sprintf("cabi.CheckEach(%s, %s, %s, func(at cabi.Address, size int) error { return %s(at, size, %s) })",
			m.start(), m.elements(), m.stride(), check, strings.Join(outer, ", "))
	}
	if m.Shape == contract.List {
		return fmt.Sprintf("cabi.CheckList(%s, %s, %s)", m.address(), m.stride(), check)
	}
	return fmt.Sprintf("cabi.CheckEach(%s, %s, %s, %s)", m.start(), m.elements(), m.stride(), check)
}

// checker names the function that checks a record.
func (g *generator) checker(of *contract.Record) string {
	return g.helper("check"+exported(label(of)), of.Info(), func(name string) string {
		r := g.record(of)
		b := r.sizeCheck("size =", "")
		inMemory := func(tag *member) string { return tag.form.read }
		b.add(r.eachField("return nil", inMemory, func(m *member) body { return r.checks(m, false, "") })...)
		outer, _ := outerParams(of)
		return comment(name+" checks the "+label(of)+" at p, which has room for size bytes.") +
			block("func "+name+"(p cabi.Address, size int"+outer+") error", append(b, "return nil")...)
	})
}

func malformed(why string) string { return fmt.Sprintf("cabi.MalformedError(%q)", why) }

// reject returns the statement that ends a function with an error about r. value is
// what it returns before the error, with its comma.
func (r *record) reject(value, why string) string {
	return "return " + value + malformed(label(r.Record)+"."+why)
}

// sizeCheck reads the size field, if there is one, with an assignment's left side.
func (r *record) sizeCheck(assign, value string) (b body) {
	if field := sizeField(r.Record, "p"); field.count() != "" {
		short := "too small"
		if r.Uniform {
			short = "under " + minSizeOf(r.Record)
		}
		b.add(assign + " " + field.count())
		b.when("size < "+minSizeOf(r.Record), r.reject(value, field.Name+" is "+short))
	}
	return b
}

// checks returns those of a field. If it is going to be read, that may check its contents.
func (r *record) checks(m *member, read bool, value string) (b body) {
	for _, c := range m.Checks {
		if c.Rule != contract.WellFormed {
			if condition, why := m.broken(c.Rule); condition != "" {
				b.when(condition, r.reject(value, why))
			}
		} else if !read || !m.form.fallible {
			if err := r.contentsError(m); err != "" {
				b.when("err := "+err+"; err != nil", "return "+value+"err")
			}
		}
	}
	return b
}

// mayBeMalformed reports whether a Go value can break a rule of a record that v reaches: a
// zero field that must not be NULL, or a variant that is not what its header says.
func mayBeMalformed(v *contract.Value, seen map[*contract.Record]bool) bool {
	r := v.Reached()
	if reachesVariants(v) {
		return true
	}
	if seen[r] {
		return false
	}
	seen[r] = true
	return slices.ContainsFunc(r.Flat(), func(v *contract.Value) bool {
		return v.Has(contract.NotNull) && v.Shape != contract.Text || v.Has(contract.WellFormed) && mayBeMalformed(v, seen)
	})
}
