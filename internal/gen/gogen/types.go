package gogen

import (
	"math"
	"strconv"

	"github.com/dave/jennifer/jen"

	"abikit/spec"
)

// types returns the Go forms of the current API's constants and data types.
func (g *generator) types() []jen.Code {
	name := g.apiName(g.api.Go.Plugin, "%sVersion")
	decls := []jen.Code{
		comment(name + " is the version of the " + g.api.Name + " API that these bindings describe.").
			Var().Id(name).Op("=").Add(versionLiteral(g.api.Version)),
	}
	for _, d := range g.api.Decls {
		switch d := d.(type) {
		case *spec.Const:
			decls = append(decls, g.intro(d.Info()).Const().Id(g.derived(d.Info(), "%s")).Op("=").Add(literal(d.Value)))
		case *spec.Enum:
			decls = append(decls, g.enum(d)...)
		case *spec.Alias:
			if underlying := g.plainType(d.Type); underlying != nil && d.Callback() == nil {
				decls = append(decls, g.intro(d.Info()).Type().Id(g.derived(d.Info(), "%s")).Add(underlying))
			}
		case *spec.Struct:
			decls = append(decls, g.structType(d)...)
		}
	}
	return decls
}

// intro starts the declaration of an item's Go form.
func (g *generator) intro(item *spec.Item, notes ...string) *jen.Statement {
	return g.doc(g.derived(item, "%s")+" is "+item.Name+".", item, notes...)
}

func literal(l spec.Literal) jen.Code {
	switch {
	case l.Kind == spec.TextLiteral:
		return jen.Lit(l.Text)
	case l.Kind == spec.FloatLiteral && (math.IsInf(l.Float, 0) || math.IsNaN(l.Float)):
		return jen.Lit(strconv.FormatFloat(l.Float, 'g', -1, 64)) // Go has no such constant; strconv.ParseFloat reads this
	case l.Kind == spec.FloatLiteral:
		return jen.Lit(l.Float)
	case l.Int < 0 && l.Type.Known() && !spec.Targets[0].Scalar(l.Type).Signed:
		return jen.Op(strconv.FormatUint(uint64(l.Int), 10))
	}
	return integer(l.Int)
}

func integer(i int64) jen.Code { return jen.Op(strconv.FormatInt(i, 10)) }

// enumNumber returns the smallest of the types that C compilers give an enum.
func enumNumber(e *spec.Enum) number {
	var least, most int64
	for _, v := range e.Values {
		least, most = min(least, v.Value), max(most, v.Value)
	}
	switch {
	case least >= 0 && most <= math.MaxUint32 && (e.Flags || most > math.MaxInt32):
		return number{name: "uint32", size: 4}
	case least >= math.MinInt32 && most <= math.MaxInt32:
		return number{name: "int32", size: 4, signed: true}
	}
	return number{name: "int64", size: 8, signed: true}
}

func (g *generator) enum(e *spec.Enum) []jen.Code {
	name := ""
	if e.Name != "" {
		name = g.derived(e.Info(), "%s")
	}
	var values, cases []jen.Code
	seen := map[int64]bool{}
	for _, v := range e.Values {
		if v.Role == spec.WidthValue {
			continue
		}
		value := g.derived(v.Info(), "%s")
		values = append(values, g.intro(v.Info()).Id(value).Id(name).Op("=").Add(integer(v.Value)))
		if v.Role == spec.UsableValue && !seen[v.Value] {
			seen[v.Value] = true
			cases = append(cases, jen.Case(jen.Id(value)).Block(jen.Return(jen.Lit(trimPrefix(v.Name, g.api.Prefix)))))
		}
	}
	if name == "" {
		return []jen.Code{jen.Const().Defs(values...)}
	}
	n := enumNumber(e)
	decls := []jen.Code{
		g.intro(e.Info()).Type().Id(name).Id(n.name),
		jen.Const().Defs(values...),
		comment("String returns the value's C name, without the API's prefix.").Add(src("func (v $) String() string", name)).Block(
			jen.Switch(jen.Id("v")).Block(cases...),
			src("return fmt.Sprintf($, $(v))", jen.Lit(e.Name+"(%d)"), n.name)),
	}
	if e.Outcomes != nil {
		decls = append(decls, g.outcomes(e, name)...)
	}
	return decls
}

// outcomes makes a result enum an error.
func (g *generator) outcomes(e *spec.Enum, name string) []jen.Code {
	ok, failed := g.derived(e.Outcomes.OK.Info(), "%s"), g.derived(e.Outcomes.Refused.Info(), "%s")
	if e.Outcomes.Failed != nil {
		failed = g.derived(e.Outcomes.Failed.Info(), "%s")
	}
	of := g.derived(e.Info(), "%sOf")
	return []jen.Code{
		comment("Error makes each failure an error, to be tested with errors.Is.").
			Add(src("func (v $) Error() string { return v.String() }", name)),
		comment("Err returns nil for "+ok+", and v otherwise.").Add(src("func (v $) Err() error", name)).Block(
			jen.If(src("v == $", ok)).Block(src("return nil")),
			src("return v")),
		comment(of + " returns " + ok + " for nil, the " + name + " that err is or wraps, and otherwise " + failed + ".").
			Add(src("func $(err error) $ { return cabi.Outcome(err, $, $) }", of, name, ok, failed)),
	}
}
