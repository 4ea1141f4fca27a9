package gogen

import (
	"fmt"
	"slices"
	"strings"

	"abikit/internal/contract"
	"abikit/internal/lists"
	"abikit/internal/spec"
)

// A pointer to a header is an interface in Go. Each variant's struct implements it,
// and so does one more, which holds a variant that the bindings do not know.

// commonPart is the method that returns the header.
const commonPart = "Common"

// reachesVariants reports whether v points to a header, or to pointers that do.
func reachesVariants(v *contract.Value) bool {
	return v.Shape == contract.Variant || v.Elem != nil && v.Elem.Shape == contract.Variant
}

func (g *generator) variantForm(m *member) *form {
	header := m.Reached()
	switch why := g.whyNoStruct(m); {
	case why != "":
		return g.rawForm(m, why)
	case outerFactors(header) != nil || m.Dir != spec.In || !m.Type.Pointee().Const && !m.Owned():
		return g.rawForm(m, "it points to a header that is not const, or whose lengths are in another struct")
	}
	args := []string{m.address()}
	if g.findsClients(m.Value) {
		args = slices.Insert(args, 0, "link")
	}
	f := converted(m, g.ref(header, "Any%s"), call(g.ref(header, "ReadAny%s"), args...), "cabi.Encode(%[2]s, %[1]s)")
	f.fallible, f.borrows = true, header.SizeField == nil // an unknown variant then stays where it is
	return f
}

// knownVariants returns those that the header's own package can read.
func (g *generator) knownVariants(header *contract.Record) []*contract.Record {
	return lists.Filter(header.Variants, func(r *contract.Record) bool {
		return g.hasForm(r) && outerFactors(r) == nil && g.owners[r.Info()].Go.Plugin == g.owners[header.Info()].Go.Plugin
	})
}

// conditions spells, for each condition of a variant, whether the header at p meets it.
func (g *generator) conditions(variant *contract.Record) (all []string) {
	for _, c := range variant.Conditions {
		field := fieldMember(c.Field, "p")
		n, _ := numberOf(field.Type)
		var cases []string
		for _, when := range c.Cases {
			if when.Int < 0 {
				cases = append(cases, n.constant(n.name, when.Int))
			} else {
				cases = append(cases, integer(when.Int))
			}
		}
		all = append(all, "cabi.IsOneOf("+field.raw()+", "+strings.Join(cases, ", ")+")")
	}
	return all
}

// eachVariant returns a switch over the variants that the header at p may begin.
func (g *generator) eachVariant(variants []*contract.Record, then func(*contract.Record) string) body {
	var cases body
	for _, r := range variants {
		cases.add("case "+strings.Join(g.conditions(r), " && ")+":", then(r))
	}
	if cases == nil {
		return nil
	}
	return body{block("switch", cases...)}
}

// variantChecker names the function that checks whichever variant a header begins.
func (g *generator) variantChecker(header *contract.Record) string {
	return g.helper("checkAny"+exported(label(header)), header.Info(), func(name string) string {
		b := body{block("if err := "+g.checker(header)+"(p, size); err != nil", "return err")}
		testable := lists.Filter(header.Variants, func(r *contract.Record) bool {
			return outerFactors(r) == nil && !slices.ContainsFunc(r.Conditions, func(c contract.Condition) bool { return c.Field.Field.Bitfield })
		})
		b.add(g.eachVariant(testable, func(r *contract.Record) string { return "return " + call(g.checker(r), "p", sizeOf(r)) })...)
		return comment(name+" checks the "+label(header)+" at p, and the variant that it begins.") +
			block("func "+name+"(p cabi.Address, size int) error", append(b, "return nil")...)
	})
}

// markVariant returns the statements that make the header at p that of r, if r is a variant.
// A field that can have only one value need not be set in Go.
func (r *record) markVariant() (b body) {
	if r.Header == nil {
		return nil
	}
	if sizeField(r.Record, "p") != nil {
		b.add(storeSize(r.Record, "p", "size"))
	}
	for i, c := range r.Conditions {
		field := fieldMember(c.Field, "p")
		n, _ := numberOf(field.Type)
		store := field.store(n.constant(n.name, c.Cases[0].Int))
		if len(c.Cases) == 1 {
			b.add(store)
		} else {
			b.when("!"+r.conditions(r.Record)[i], "arena.Refuse("+malformed(r.Name+"."+r.Header.Name+"."+field.Name+" is that of another variant")+")", store)
		}
	}
	return b
}

// variantDecls returns what a variant or a header has besides its struct.
func (r *record) variantDecls() (decls body) {
	if r.Header != nil {
		decls.add(commonMethod(r.nameOf(r), r.nameOf(r.Header.Record), r.fields[0].goName))
	}
	if r.Variants == nil || outerFactors(r.Record) != nil {
		return decls
	}
	header, known := r.nameOf(r), r.knownVariants(r.Record)
	anyOf, unknown, read := r.derived(r, "Any%s"), r.derived(r, "Unknown%s"), r.derived(r, "ReadAny%s")
	var names []string
	for _, variant := range r.Variants {
		if slices.Contains(known, variant) {
			names = append(names, "*"+r.nameOf(variant))
		} else {
			r.gap(variant.Pos, variant.Name, "is read as an "+unknown, "it has no Go form in the package of "+r.Name)
		}
	}
	b := body{block("if p == 0", "return nil, nil"), "header, err := " + r.read(memberOf(r.Record), "Read%s", "p", sizeOf(r.Record)), block("if err != nil", "return nil, err")}
	b.add(r.eachVariant(known, func(variant *contract.Record) string {
		return fmt.Sprintf("return cabi.ReadVariant[%s](p, %s)", anyOf, r.reader(memberOf(variant), sizeOf(variant)))
	})...)
	rest, fields, encode := "p", "at cabi.Address // Only a size could say how much to copy.", body{"return v.at"}
	if size := sizeField(r.Record, "p"); size != nil {
		rest = fmt.Sprintf("cabi.Clone[byte](p.Add(%s), max(0, %s-%[1]s))", sizeOf(r.Record), size.count())
		fields, encode = "Rest []byte // what follows the header", body{
			"size := " + sizeOf(r.Record) + " + len(v.Rest)", "p := arena.Alloc(size)", "v.Header.Write(p, size, arena)",
			"copy(cabi.View[byte](p.Add(" + sizeOf(r.Record) + "), len(v.Rest)), v.Rest)", "return arena.Seal(p, size)",
		}
	}
	params := "p cabi.Address"
	if r.readsWithLink(r.Record) || slices.ContainsFunc(r.Variants, r.readsWithLink) {
		params = linkParam + params
	}
	field, fieldType, _ := strings.Cut(fields, " ")
	return append(decls,
		comment(anyOf+" is whatever begins with a "+r.Name+": "+strings.Join(append(names, "*"+unknown), ", ")+". Tell them apart with a type switch.")+
			interfaceType(anyOf, body{commonPart + "() *" + header + "\nEncode(arena *cabi.Arena) cabi.Address"}),
		comment(unknown+" is a variant of "+r.Name+" that these bindings do not know. It can be passed on whole.")+
			block("type "+unknown+" struct", columns([]row{pair("Header", header), pair(field, fieldType)})...),
		commonMethod(unknown, header, "Header"),
		comment("Encode returns v in arena, or NULL for nil.")+
			block("func (v *"+unknown+") Encode(arena *cabi.Arena) cabi.Address", append(body{block("if v == nil || arena == nil", "return 0")}, encode...)...),
		comment(read+" reads the variant at p, or returns nil if p is NULL.")+
			block("func "+read+"("+params+") ("+anyOf+", error)", append(b, "return &"+unknown+"{header, "+rest+"}, nil")...))
}

func commonMethod(variant, header, field string) string {
	return comment(commonPart+" returns the header that v begins with.") + block("func (v *"+variant+") "+commonPart+"() *"+header, "return &v."+field)
}
