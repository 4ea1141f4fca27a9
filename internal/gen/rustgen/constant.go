package rustgen

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"abikit/internal/gen/prose"
	"abikit/internal/spec"
)

func (g *generator) constant(c *spec.Const) code {
	typ, value := g.literal(c.Value, true)
	return append(g.docs(c.Info()), fmt.Sprintf("pub const %s: %s = %s;", g.own(c), typ, value))
}

func (g *generator) enum(e *spec.Enum) code {
	name, values := g.own(e), g.valueNames(e)
	body := append(g.docs(e.Info()), fmt.Sprintf("%s(%s);", name, g.numberType(&spec.Type{Kind: spec.Basic, Scalar: e.Scalar()})))
	for _, v := range e.Values {
		if v.Role != spec.WidthValue {
			body = append(body, g.enumeratorDocs(e, v)...)
			body.add("%s = %s,", values[v], enumNumber(e, v))
		}
	}
	c := block("rt::named!", body)
	if e.Flags {
		c.item("rt::flags!(" + name + ");")
	}
	if o := e.Outcomes; o != nil {
		failed := cmp.Or(o.Failed, o.Refused)
		c.item(block("rt::outcomes!", line("%s, ok: %s, failed: %s, short: %s", name, values[o.OK], values[failed], values[cmp.Or(o.Short, failed)]))...)
	}
	return c
}

func (g *generator) enumeratorDocs(e *spec.Enum, v *spec.EnumValue) code {
	item := g.partOf(e, v.Info())
	item.Doc = prose.EnumValue(v)
	return g.docs(item)
}

func enumNumber(e *spec.Enum, v *spec.EnumValue) string {
	if v.Value < 0 && !spec.LinuxAMD64.Scalar(e.Scalar()).Signed {
		return fmt.Sprintf("%#x", uint64(v.Value))
	}
	return integer(v.Value, e.Flags)
}

func integer(n int64, bits bool) string {
	if n < 0 {
		return fmt.Sprint(n)
	}
	return prose.Integer(n, bits)
}

// literal returns the type and the value of a constant. A number has a fixed width, so that it fits on every target.
func (g *generator) literal(l spec.Literal, safe bool) (typ, value string) {
	info := spec.LinuxAMD64.Scalar(l.Type)
	switch {
	case l.Kind == spec.TextLiteral && safe && utf8.ValidString(l.Text):
		return "&str", quote(l.Text)
	case l.Kind == spec.TextLiteral && !strings.Contains(l.Text, "\x00"):
		return "&CStr", "c" + quote(l.Text)
	case l.Kind == spec.TextLiteral:
		value = `b"`
		for _, b := range []byte(l.Text) {
			value += fmt.Sprintf(`\x%02x`, b)
		}
		return "&[u8]", value + `"`
	case l.Kind == spec.FloatLiteral:
		typ = fmt.Sprint("f", min(8*info.Size, 64))
		switch value = strconv.FormatFloat(l.Float, 'g', -1, min(8*info.Size, 64)); {
		case math.IsNaN(l.Float), math.IsInf(l.Float, 0):
			value = typ + "::" + map[string]string{"NaN": "NAN", "+Inf": "INFINITY", "-Inf": "NEG_INFINITY"}[value]
		case !strings.ContainsAny(value, ".e"):
			value += ".0"
		}
		return typ, value
	case l.Type == "bool":
		return "bool", fmt.Sprint(l.IsTrue())
	case l.Huge():
		return fixedType(info), fmt.Sprintf("%#x", uint64(l.Int))
	}
	return fixedType(info), integer(l.Int, false)
}
