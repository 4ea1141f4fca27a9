package standin

import (
	"fmt"

	"abikit/internal/contract"
	"abikit/internal/spec"
	"abikit/sdk/go/cabi"
)

// broken returns why c fails a check that needs no host, or nil if it passes.
func (c cell) broken(rule contract.Rule) error {
	unless := func(fine bool, format string, args ...any) error {
		if fine {
			return nil
		}
		return cabi.MalformedError(fmt.Sprintf(format, args...))
	}
	switch rule {
	case contract.NotNull:
		return unless(c.pointer() != 0, "%s is NULL", c.label())
	case contract.LengthInRange:
		return unless(c.count() >= 0, "%s is out of range", c.Len)
	case contract.LengthWithinMax:
		return unless(c.count() <= c.Max, "%s is over %d", c.Len, c.Max)
	case contract.NotNullUnlessEmpty:
		return unless(c.first() != 0 || c.count() <= 0, "%s is NULL", c.label())
	case contract.StepFits:
		l := layoutOf(c.Reached())
		return unless(c.count() <= 0 || cabi.Fits(c.stride(), l.MinSize, l.Align), "%s is too small for %s, or misaligns it", c.Stride, c.Reached().Name)
	case contract.RoomForRecord:
		if c.pointer() != 0 {
			return c.elem(0).open().tooShort()
		}
	case contract.ExtentFits:
		return c.brokenExtent()
	case contract.WellFormed:
		return c.malformed()
	}
	return nil
}

func (c cell) label() string {
	switch {
	case c.Place != nil:
		return c.Holder.Name + "." + c.Name
	case c.Name == "":
		return "the result"
	}
	return c.Name
}

func (c cell) brokenExtent() error {
	if c.Shape == contract.Span {
		switch n := c.extent(); {
		case n < 0 || c.Max > 0 && n > c.Max:
			return cabi.MalformedError("the length of " + c.label() + " is out of range")
		case n > 0 && c.Null == spec.NotNull && c.pointer() == 0:
			return cabi.MalformedError(c.label() + " is NULL")
		}
	}
	if c.Elem.Shape == contract.Span {
		for buffer := range c.inside() {
			if err := buffer.brokenExtent(); err != nil {
				return err
			}
		}
	}
	return nil
}

// malformed checks each record that c is, points to or is an array of.
func (c cell) malformed() error {
	if c.Shape == contract.Variant && c.pointer() != 0 {
		header, whole := c.elem(0).open(), c.variant().Record
		if err := header.tooShort(); err != nil {
			return err
		}
		if header.record.SizeField != nil && header.size < layoutOf(whole).MinSize {
			return cabi.MalformedError(fmt.Sprintf("%s is too short for a %s", c.label(), whole.Name))
		}
	}
	if c.Shape == contract.Struct {
		return c.open().malformed()
	}
	for inner := range c.inside() {
		if err := inner.malformed(); err != nil {
			return err
		}
	}
	return nil
}

func (g *group) tooShort() error {
	if least := layoutOf(g.record).MinSize; g.record.SizeField != nil && g.size < least {
		return cabi.MalformedError(fmt.Sprintf("%s.%s is under %d", g.record.Name, g.record.SizeField.Name, least))
	}
	return nil
}

func (g *group) malformed() error {
	if err := g.tooShort(); err != nil || g.record.Union {
		return err
	}
	for field := range g.fields() {
		if err := g.firstBroken(field.Checks); err != nil {
			return err
		}
	}
	return nil
}

// firstBroken makes those of the checks that need no host.
func (g *group) firstBroken(checks []contract.Check) error {
	for _, check := range checks {
		if check.Of == nil {
			continue
		}
		if err := g.cell(check.Of).broken(check.Rule); err != nil {
			return err
		}
	}
	return nil
}
