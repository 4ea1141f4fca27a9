package cppgen

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"abikit/internal/contract"
	"abikit/internal/gen/prose"
	"abikit/internal/lists"
	"abikit/internal/spec"
)

// hasClient reports whether r, which may be nil, is a table with classes.
func (g *generator) hasClient(r *contract.Record) bool {
	return g.named(r) && r.Table && !r.Unknown && !r.Union && (r.SizeField == nil || !r.SizeField.Field.Bitfield)
}

func (g *generator) tables() []*contract.Record { return lists.Filter(g.api.Records, g.hasClient) }

// method returns the declaration and the definition of the method of class that makes a call.
func (g *generator) method(class string, c *contract.Call) (declaration, definition lines) {
	f := g.function(c, false)
	params, name, lead, link, suffix := f.params(), g.methods[c], "inline ", "*link_", " const"
	if c.Table == nil {
		link, suffix = "*this", ""
	}
	declaration = f.comment(prose.Refusals(c))
	template := ""
	if c.Signature.Variadic {
		params, template, lead = append(params, variable{"Rest...", "rest_"}), "template <class... Rest> ", "template <class... Rest> "
	}
	declaration.add(template + deprecated(c.Item) + head(f.resultType(), name, params...) + suffix + ";")
	definition = block(lead+head(f.resultType(), class+"::"+name, params...)+suffix, f.calling(link))
	for _, extra := range g.shorthands(c) {
		declaration.add("", "// "+extra.about, extra.declared()+deprecated(c.Item)+head(extra.result, name, extra.params...)+suffix+";")
		definition = paragraphs(definition, block(cmp.Or(extra.template, "inline ")+head(extra.result, class+"::"+name, extra.params...)+suffix, extra.body))
	}
	return declaration, definition
}

// destroysOwned reports whether only an Owned may make the call.
func (g *generator) destroysOwned(c *contract.Call) bool {
	return c.Entry == spec.DestroyEntry && c.This != nil && g.owns(c.This.Object)
}

// methodsOf returns the public and the private declarations of the methods of class that make calls.
func (g *generator) methodsOf(class string, calls []*contract.Call) (public, private lines) {
	for _, c := range calls {
		declaration, _ := g.method(class, c)
		to := &public
		if g.destroysOwned(c) {
			to = &private
			for _, create := range c.This.Object.Create {
				friend := "friend class Loaded;"
				if create.Table != nil {
					friend = "friend class " + g.ref(create.Table.Info(), "Client") + ";"
				}
				if create.Table != c.Table && !slices.Contains(private, friend) {
					private = append(lines{friend}, private...)
				}
			}
		}
		to.under(g.targeted(c.Slot), append(lines{""}, declaration...)...)
	}
	return public, private
}

func (g *generator) definitions(class string, calls []*contract.Call) (all lines) {
	for _, c := range calls {
		_, definition := g.method(class, c)
		all.under(g.targeted(c.Slot), append(lines{""}, definition...)...)
	}
	return all
}

// client declares the class through which the other side calls r.
func (g *generator) client(r *contract.Record) lines {
	name, table := g.ref(r.Info(), "Client"), variable{"const " + g.cName(r.Struct) + " *", "table"}
	base := g.cName(r.Struct)
	if r.SizeField != nil {
		base += ", " + g.sizeField(r)
	}
	body := lines{"public:"}
	var private lines
	if r.Handle == nil {
		body.add("using Client::Client;")
	} else {
		handle, self, params := g.valueType(r.Handle), "handle", []variable{{"detail::Link &", "link"}, table}
		if r.SelfField != nil {
			self = "table ? table->" + r.SelfField.Name + " : nullptr"
		} else {
			params = append(params, variable{handle, "handle"})
		}
		body.add(name+"() = default;", head("", name, params...)+" noexcept : Client(link, table), self_("+self+") {}")
		if r.SelfField != nil {
			body.addf("%s noexcept : %s(detail::unlinked, table) {}", head("", name, table), name)
		}
		body.add("", "// The plugin's handle.", head(handle, "self")+" const noexcept { return self_; }")
		private.add(variable{handle, "self_"}.String() + " = nullptr;")
	}
	if r.IDs != nil && r.Handle == nil {
		var ids []string
		for _, id := range r.IDs {
			ids = append(ids, id.Name)
		}
		body.add("", "// For looking it up.", fmt.Sprintf("static constexpr std::array<const char *, %d> ids() { return {%s}; }", len(ids), strings.Join(ids, ", ")))
		body.add(block("static "+name+" at(detail::Link &link, const void *table, const void *object) noexcept", lines{
			fmt.Sprintf("%s found(link, static_cast<%s>(table));", name, table.typ), "found.object_ = object;", "return found;"})...)
	}
	if g.hasMirror(r) {
		body.add("", "// A copy of the table's data.", g.mirrorOf(r)+" fields() const;")
	}
	public, hidden := g.methodsOf(name, r.Functions)
	body.add(public...)
	if private = paragraphs(hidden, private); private != nil {
		body = slices.Concat(body, lines{"", "private:"}, private)
	}
	return append(g.describe(r.Info(), g.api.First, prose.Record(r), "This calls a "+r.Name+", and throws Refused for a function that the other side lacks."),
		class("class "+name+" : public detail::Client<"+base+">", body)...)
}

func (g *generator) clientMethods(r *contract.Record) lines {
	name := g.ref(r.Info(), "Client")
	var fields lines
	if g.hasMirror(r) {
		fields = block("inline "+g.mirrorOf(r)+" "+name+"::fields() const", lines{
			`const detail::Call call(*link_, "fields");`, "return detail::read(*link_, call.present(table_));"})
	}
	return paragraphs(fields, g.definitions(name, r.Functions))
}

// filledCheck is for one who fills in r by hand.
func (g *generator) filledCheck(r *contract.Record) lines {
	var body lines
	for _, c := range r.Functions {
		covers := "true"
		if r.SizeField != nil {
			covers = fmt.Sprintf("detail::count(table.%s) >= %s", r.SizeField.Name, byTarget(func(t int) int { return c.Slot.At[t].End() }))
		}
		if c.Slot.Null != spec.Nullable {
			body.under(g.targeted(c.Slot), call("detail::require_slot", covers, "table."+c.Name, quote(c.Subject))+";")
		}
	}
	body.add("return true;")
	return append(comment("Throws std::logic_error with the name of the first function that a hand-filled table leaves NULL. "+
		"For a constexpr table, static_assert(filled(table)) makes that a compile error."),
		block("constexpr "+head("bool", "filled", used(body, variable{"const " + g.cName(r.Struct) + " &", "table"})...), body)...)
}
