package cppgen

import (
	"cmp"
	"slices"
	"strconv"

	"abikit/internal/contract"
	"abikit/internal/spec"
)

// hasVariant reports whether a header and all of its variants, in its own API, have mirrors.
func (g *generator) hasVariant(header *contract.Record) bool {
	return header.Variants != nil && g.hasMirror(header) &&
		!slices.ContainsFunc(header.Variants, func(r *contract.Record) bool { return !g.hasMirror(r) || g.homes[r.Info()] != g.homes[header.Info()] })
}

func (s *site) variantForm(v *contract.Value) *form {
	header := v.Elem.Record
	if !s.hasVariant(header) || !v.Elem.Type.Const {
		return s.raw(v, "not every variant of "+label(header)+" has a C++ form that is only read")
	}
	codec := "detail::Codec<" + s.cName(header.Struct) + ">::"
	f := simple(s.ref(header.Info(), "Variant"), call(codec+"read_variant", s.link, s.at[v]), format(call(codec+"write_variant", "ARENA", "VALUE")))
	f.view = "const " + f.own + " &"
	return f
}

// stamp makes a variant's header say what it is, unless the user has.
func (g *generator) stamp(r *contract.Record, s *site) (body lines) {
	if r.Header == nil {
		return nil
	}
	header := s.at[r.Header] + "."
	if size := r.Header.Record.SizeField; size != nil {
		body.addf("%s%s = length<%s>(sizeof to);", header, size.Name, g.valueType(size.Type))
	}
	for _, c := range r.Conditions {
		condition := ""
		if len(c.Cases) > 1 {
			condition = "!(" + meets(c, header) + ")"
		}
		body.when(condition, header+c.Field.Name+" = "+caseOf(c.Cases[0])+";")
	}
	return body
}

func caseOf(c spec.Case) string { return cmp.Or(c.Name, strconv.FormatInt(c.Int, 10)) }

func meets(c contract.Condition, prefix string) string {
	var tests []string
	for _, one := range c.Cases {
		tests = append(tests, prefix+c.Field.Name+" == "+caseOf(one))
	}
	return either(tests...)
}

// byVariant returns a statement for each variant of header, which gets it as a C pointer.
func (g *generator) byVariant(header *contract.Record, result func(variant *contract.Record, at string) string) (body lines) {
	for _, variant := range header.Variants {
		if g.homes[variant.Info()] != g.homes[header.Info()] {
			g.gap(variant.Pos, variant.Name, "is not checked", "its header is in another API")
			continue
		}
		var tests []string
		for _, c := range variant.Conditions {
			tests = append(tests, tight(meets(c, "from->")))
		}
		body.add(returning(result(variant, call("detail::pointer<const "+g.cName(variant.Struct)+" *>", "from")), loose(both(tests...)))...)
	}
	return body
}

func (g *generator) validVariant(header *contract.Record) (body lines) {
	if header.Checked {
		body.when("detail::malformed(from)", "return false;")
	}
	return append(append(body, g.byVariant(header, func(variant *contract.Record, at string) string {
		var tests []string
		if header.SizeField != nil {
			tests = append(tests, call("count", "from->"+header.SizeField.Name)+" >= "+g.minSize(variant))
		}
		if variant.Checked {
			tests = append(tests, "!"+call("detail::malformed", at, "1", variantSize(header, at)))
		}
		return cmp.Or(both(tests...), "true")
	})...), "return true;")
}

func variantSize(header *contract.Record, at string) string {
	if header.SizeField == nil {
		return "sizeof *" + at
	}
	return call("count", "from->"+header.SizeField.Name)
}

func (g *generator) readVariant(header *contract.Record) lines {
	return slices.Concat(lines{"if (!from) return from;"}, g.byVariant(header, func(variant *contract.Record, at string) string {
		return call("Codec<"+g.cName(variant.Struct)+">::read", "link", at, variantSize(header, at))
	}), lines{"return from;"})
}

func (g *generator) writeVariant(header *contract.Record) (body lines) {
	for _, variant := range header.Variants {
		body.add(returning("&arena.record<"+g.cName(variant.Struct)+">(*kind)->"+variant.Header.Name, "const auto *kind = std::get_if<"+g.mirrorOf(variant)+">(&from)")...)
	}
	return append(body, "return std::get<0>(from);")
}
