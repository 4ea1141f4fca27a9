package gogen

import (
	"fmt"
	"strconv"
	"strings"

	"abikit/internal/spec"
	"abikit/internal/spec/cname"
)

// types returns the Go forms of the current API's constants and data types.
func (g *generator) types() body {
	name := g.apiName(g.dir, "%sVersion")
	decls := body{comment(name+" is the version of the "+g.api.Name+" API that these bindings describe.") + "var " + name + " = " + versionLiteral(g.api.Version)}
	for _, d := range g.api.Decls {
		switch d := d.(type) {
		case *spec.Const:
			decls.add(g.intro(d.Info()) + "const " + g.nameOf(d) + " = " + literal(d.Value))
		case *spec.Enum:
			decls.add(g.enum(d)...)
		case *spec.Alias:
			decls.add(g.alias(d)...)
		case *spec.Struct:
			decls.add(g.structType(g.set.Record(d))...)
		case *spec.Variable:
			if g.entryTable() == nil || g.api.Entry.Variable != d {
				g.gap(d.Pos, d.Name, isLeftOut, "it is a variable")
			}
		case *spec.Snippet:
			if !d.Foreign { // the macros of a header that someone else owns are nobody's to mend
				g.gap(d.Pos, d.Name, isLeftOut, "it is C text")
			}
		case *spec.Unsupported:
			g.gap(d.Pos, d.Name, isLeftOut, d.Reason)
		}
	}
	return decls
}

func (g *generator) alias(a *spec.Alias) body {
	underlying := g.plainType(a.Type)
	switch s := a.Type.Struct(); {
	case g.handles[a.Info()] != nil: // it is declared with its methods
	case a.Callback() != nil || s != nil && g.named(s): // its uses have the Go type of what it names
	case underlying == "":
		g.gap(a.Pos, a.Name, isLeftOut, "Go has no type for what it names")
	default:
		return body{g.intro(a.Info()) + "type " + g.nameOf(a) + " " + underlying}
	}
	return nil
}

// intro starts the declaration of an item's Go form.
func (g *generator) intro(item *spec.Item, notes ...string) string {
	return g.doc(g.nameOf(item)+" is "+item.Name+".", item, notes...)
}

func literal(l spec.Literal) string {
	switch {
	case l.Kind == spec.TextLiteral:
		return strconv.Quote(l.Text)
	case l.Kind == spec.FloatLiteral:
		text := strconv.FormatFloat(l.Float, 'g', -1, 64)
		if !strings.ContainsAny(text, ".e") {
			text += ".0"
		}
		return text
	case l.Type.Known() && l.Huge():
		return strconv.FormatUint(uint64(l.Int), 10)
	}
	return integer(l.Int)
}

func (g *generator) enum(e *spec.Enum) (decls body) {
	name, typed := "", ""
	if e.Name != "" {
		name = g.nameOf(e)
		typed = " " + name
		decls.add(g.intro(e.Info()) + "type " + name + " " + enumNumber(e).name)
	}
	var values, cases body
	seen := map[int64]bool{}
	for _, v := range e.Values {
		if v.Role == spec.WidthValue {
			continue
		}
		value := g.nameOf(v)
		values.add(g.intro(v.Info()) + value + typed + " = " + integer(v.Value))
		if v.Role == spec.UsableValue && !seen[v.Value] {
			seen[v.Value] = true
			cases.addf("case %s:\nreturn %q", value, cname.TrimPrefix(v.Name, g.api.Prefix))
		}
	}
	if len(values) > 0 {
		decls.add("const (\n" + strings.Join(values, "\n") + "\n)")
	}
	if name == "" {
		return decls
	}
	decls.add(comment("String returns the value's C name, without the API's prefix.") + block("func (v "+name+") String() string",
		block("switch v", cases...), fmt.Sprintf("return fmt.Sprintf(%q, %s(v))", e.Name+"(%d)", enumNumber(e).name)))
	if e.Outcomes != nil {
		decls.add(g.outcomes(e, name)...)
	}
	return decls
}

// outcomes makes a result enum an error.
func (g *generator) outcomes(e *spec.Enum, name string) body {
	ok, failed := g.nameOf(e.Outcomes.OK), g.nameOf(e.Outcomes.Refused)
	if e.Outcomes.Failed != nil {
		failed = g.nameOf(e.Outcomes.Failed)
	}
	of := g.derived(e, "%sOf")
	return body{
		comment("Error makes each failure an error, to be tested with errors.Is.") + block("func (v "+name+") Error() string", "return v.String()"),
		comment("Err returns nil for "+ok+", and v otherwise.") + block("func (v "+name+") Err() error", block("if v == "+ok, "return nil"), "return v"),
		comment(of+" returns "+ok+" for nil, the "+name+" that err is or wraps, and otherwise "+failed+".") +
			block("func "+of+"(err error) "+name, "return "+call("cabi.Outcome", "err", ok, failed)),
	}
}
