package cheader

import (
	"slices"
	"strings"

	"abikit/spec"
	"abikit/spec/cheader/internal/cpp"
)

// dependence is what the constants of a translation owe to its target. Another
// target that agrees on these can share the translation.
type dependence struct {
	scalars map[spec.Scalar]bool // whose size or sign a constant depends on
	sizes   bool                 // a constant depends on the layout of some type
	oddSize bool                 // a type is laid out differently even within one data model
}

func (d *dependence) agree(a, b *spec.Target) bool {
	if d.sizes && (d.oddSize || a.Scalar("long") != b.Scalar("long")) {
		return false
	}
	for s := range d.scalars {
		if x, y := a.Scalar(s), b.Scalar(s); x.Size != y.Size || x.Signed != y.Signed {
			return false
		}
	}
	return true
}

// examine notes what a constant expression depends on, and names any type in it
// that cc was only given a stub for.
func (c *converter) examine(expression []cpp.Token) (stub string) {
	for i, t := range expression {
		switch {
		case t.Kind == cpp.Number && strings.Count(t.Text, "l")+strings.Count(t.Text, "L") == 1:
			c.depends.scalars["long"] = true
		case t.Kind == cpp.Char && (len(t.Text) > len(`'\n'`) || t.Text[1] >= 0x80):
			c.depends.scalars["char"] = true
		case t.Text == "sizeof", t.Text == "_Alignof",
			t.Text == "->" && slices.ContainsFunc(expression[:i], func(t cpp.Token) bool { return t.Text == "&" }): // offsetof
			c.depends.sizes = true
		case t.Kind == cpp.Ident:
			scalar := spec.Scalar(t.Text)
			if typ := c.typeAt(expression, i); typ != nil {
				if c.unsupportedPart(typ) != nil && textAt(expression, i+1) != "*" || c.inexact && typ.Held() != nil {
					stub = t.Text
				}
				scalar = typ.Underlying().Scalar
			}
			longLong := t.Text == "long" && (textAt(expression, i-1) == "long" || textAt(expression, i+1) == "long")
			if scalar.Known() && !longLong && textAt(expression, i+1) != "*" {
				c.depends.scalars[scalar] = true
			}
		}
	}
	return stub
}

// typeAt returns the type whose typedef name or tag is expression[i], or nil.
func (c *converter) typeAt(expression []cpp.Token, i int) *spec.Type {
	if tag := c.tags[expression[i].Text]; tag != nil && tagKeywords[textAt(expression, i-1)] {
		return &spec.Type{Kind: spec.Named, Decl: tag}
	}
	return c.types[expression[i].Text]
}
