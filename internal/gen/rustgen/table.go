package rustgen

import (
	"fmt"
	"slices"
	"strings"

	"abikit/internal/contract"
	"abikit/internal/gen/prose"
	"abikit/internal/spec"
)

// whyNoTable returns "" if r has a type in the safe layer.
func (g *generator) whyNoTable(r *contract.Record) string {
	raw := g.rawRecord(r.Struct)
	switch {
	case r.Unknown || r.Union || r.Outside || !slices.Contains(g.homes[r.Info()].api.Decls, spec.Decl(r.Struct)):
		return "it is not a struct with a name and a known size"
	case r.SizeField != nil && !raw.statesSize(r.SizeField.Index), slices.ContainsFunc(raw.fields, func(f rawField) bool { return f.unaligned }):
		return "its members are not aligned"
	}
	return ""
}

// isLasting reports whether r is a table that a plugin is loaded with, and so needs no lifetime.
func (g *generator) isLasting(r *contract.Record) bool {
	return slices.ContainsFunc(g.set.APIs, func(api *contract.API) bool { return g.hostTable(api) == r })
}

func (g *generator) tableType(r *contract.Record, lifetime, thread string) string {
	if g.isLasting(r) {
		lifetime = ""
	}
	return g.ref(r.Struct, "") + threaded(lifetime, thread)
}

// threaded returns the parameters of a type that is bound to a thread, by default the main one.
func threaded(lifetime, thread string) string {
	return generics(lifetime, strings.TrimPrefix(thread, "MainThread"))
}

// implFor holds methods that only one thread may call, or any if thread is nil.
func implFor(name, lifetime string, thread *contract.Thread, methods code) code {
	if !slices.ContainsFunc(methods, func(text string) bool { return !strings.HasPrefix(text, "//") && strings.Contains(text, "'a") }) && lifetime != "" {
		lifetime = "'_"
	}
	declared := strings.TrimPrefix(lifetime, "'_")
	if thread == nil {
		return block("impl"+generics(declared, "T: Thread")+" "+name+generics(lifetime, "T"), methods)
	}
	return block("impl"+generics(declared)+" "+name+generics(lifetime, threadType(thread)), methods)
}

// ownMethods are those that a table has besides its functions.
const ownMethods = "any_thread as_extension as_raw assume_static clone data from_extension from_raw linked on provide thread try_main with_handle"

func (g *generator) printTable(r *contract.Record) {
	if g.api.Entry != nil && g.api.Entry.Table == r {
		return // its functions are those of the trait Plugin
	}
	if why := g.whyNoTable(r); why != "" {
		g.gap(r.Pos, r.Name, "is only in the raw layer", why)
		return
	}
	name, raw, lifetime, lasts := g.own(r.Struct), g.rawRecord(r.Struct), "'a", "'a"
	if g.isLasting(r) {
		lifetime, lasts = "", "'static"
	}
	g.safe.item(block("rt::table!", g.docs(r.Info(), prose.Record(r)), line("%s%s for raw::%s", name, generics(lifetime), raw.name))...)

	threads, methods, scope := []*contract.Thread{nil}, map[*contract.Thread]*code{nil: new(g.dataMethod(r, lasts))}, scopeOf(ownMethods)
	for _, c := range r.Functions {
		if why := whyUnbound(c); why != "" {
			if c.Signature.Variadic { // the raw layer has reported any other
				g.gap(c.Pos, c.Subject, "is only in the raw layer", why)
			}
			continue
		}
		if methods[c.Thread] == nil {
			threads, methods[c.Thread] = append(threads, c.Thread), new(code)
		}
		methods[c.Thread].item(g.method(c, identifier(scope, snake(c.Name)), "rt::function!(self."+raw.fields[c.Slot.Index].name+")", lasts)...)
	}
	for _, thread := range threads {
		if *methods[thread] != nil {
			g.safe.item(implFor(name, lifetime, thread, *methods[thread])...)
		}
	}
	g.safe.item(g.fromExtension(r, lifetime)...)
	if r.Provider == spec.PluginSide {
		g.printProvider(r)
	}
	g.printRecords()
}

func (g *generator) dataMethod(r *contract.Record, lasts string) code {
	data := g.record(r)
	if data.why != "" || data.fields == nil {
		return nil
	}
	return append(code{"/// Returns a copy of the members that are not functions."}, block("pub fn data(&self) -> "+living(data.name+generics(data.lifetime), lasts),
		block("rt::certain(|_call| unsafe", code{"// SAFETY: the table is valid, and is read no further than its size.",
			"let table: *const raw::" + data.raw.name + " = self.0.current()?;", "let data = rt::get_pointee(rt::COPIED, table)?;", "Ok(data)"}).closedBy(")"))...)
}

// ids returns the texts by which an extension is looked up.
func (g *generator) ids(r *contract.Record) string {
	var ids []string
	for _, id := range r.IDs {
		ids = append(ids, g.ref(id, ""))
	}
	return fmt.Sprintf("let ids = rt::ids!(%s);", list(ids))
}

func (g *generator) fromExtension(r *contract.Record, lifetime string) code {
	extended := g.api.Scope().Extended(r.Struct).Struct
	if extended == nil || lifetime == "" {
		return nil
	}
	head := "pub fn from_extension(found: crate::Extension<'a, raw::" + g.rawName(extended) + ">) -> Option<Self>"
	return block("impl<'a> "+g.own(r.Struct)+"<'a, AnyThread>", code{"/// Returns the table, if it was found under one of its ids."}, block(head, code{g.ids(r),
		"// SAFETY: the id tells the type.", fmt.Sprintf("let link = unsafe { found.link::<raw::%s>(ids) }?;", g.rawName(r.Struct)),
		"Some(unsafe { Self::linked(link) })"}))
}
