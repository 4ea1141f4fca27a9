package cppgen

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"abikit/internal/contract"
	"abikit/internal/lists"
	"abikit/internal/spec"
)

// served returns the interfaces behind tables, and the classes that put them in C tables.
func (g *generator) served(tables []*contract.Record) lines {
	var forward lines
	for _, r := range tables {
		if r.Object != nil { // an extension's methods take it
			forward.addf("class %s;", g.ref(r.Info(), ""))
		}
	}
	return paragraphs(forward, each(tables, func(r *contract.Record) lines {
		about := g.describe(r.Info(), g.api.First, "Derive from this to implement "+r.Name+". A call reaches a method only once it has passed "+
			"the spec's checks. Views and references last until the method returns, and what it returns is kept for as long as the spec says.")
		all := append(about, g.interfaceOf(r, g.ref(r.Info(), ""), "")...)
		for _, part := range parts(r) {
			all = paragraphs(all, append(comment("The optional part of "+r.Name+" that needs: "+part+"."), g.interfaceOf(r, g.partClass(r, part), part)...))
		}
		return paragraphs(all, g.table(r))
	}))
}

func partOf(c *contract.Call) string {
	if c.Has(contract.Available) {
		return c.Signature.Needs
	}
	return ""
}

// parts returns the optional parts of a table.
func parts(r *contract.Record) (all []string) {
	for _, c := range r.Functions {
		if part := partOf(c); part != "" && !slices.Contains(all, part) {
			all = append(all, part)
		}
	}
	return all
}

func partName(part string) string { return strings.ToLower(identifier(part)) + "_part" }

func (g *generator) partClass(r *contract.Record, part string) string {
	return g.ref(r.Info(), pascal(part))
}

func (g *generator) interfaceOf(r *contract.Record, name, part string) lines {
	body := lines{"public:", "virtual ~" + name + "() = default;"}
	for _, c := range lists.Filter(r.Functions, func(c *contract.Call) bool { return partOf(c) == part }) {
		f := g.function(c, true)
		params := f.params()
		if c.Signature.Variadic {
			params = append(params, variable{"std::va_list", f.locals.Claim("rest")})
		}
		notes := ""
		if c.Signature.AfterUnload {
			notes = "Works after unload."
		}
		method := slices.Concat(lines{""}, f.comment(notes), lines{"virtual " + head(f.resultType(), g.methods[c], params...) + " = 0;"})
		if c.ComputesAnswer() {
			method.add("", "// What a refused call of "+c.Name+" gets. Thread: any.", "virtual "+head(f.form(c.Result).own, f.refusalMethod())+" = 0;")
		}
		body.under(g.targeted(c.Slot), method...)
	}
	return class("class "+name, body)
}

// table returns the class that owns a C table of r's type.
func (g *generator) table(r *contract.Record) lines {
	name, iface, c := g.ref(r.Info(), "Table"), g.ref(r.Info(), ""), g.cName(r.Struct)
	hosted, object := r.IsHostTable(), slices.ContainsFunc(r.Functions, anchored)
	owner, initial := variable{"detail::Link &", "link"}, []string{"link_(link)"}
	members := lines{"detail::Link &link_;"}
	about := "The " + r.Name + " that impl serves, for the plugin's link to its host."
	if hosted {
		owner, initial = variable{"Runtime &", "host"}, []string{"host_(host)"}
		members = lines{"Runtime &host_;"}
		about = "The " + r.Name + " that impl serves. Destroying it unloads the host's plugins."
	}
	if hosted && object {
		owner, initial = variable{"abikit::Plugin &", "plugin"}, []string{"host_(plugin.host())"}
		about = "A " + r.Name + " that impl serves, for one plugin. Once it is destroyed, calls through it are refused."
	}
	params := []variable{owner, {"Impl &", "impl"}}
	initial, members = append(initial, "impl_(&impl)"), append(members, iface+" *impl_;")
	if g.hasMirror(r) {
		params = append(params, variable{"const " + g.mirrorOf(r) + " &", "fields"})
	}
	for _, part := range parts(r) {
		params = append(params, variable{g.partClass(r, part) + " *", partName(part) + " = nullptr"})
		initial, members = append(initial, partName(part)+"_("+partName(part)+")"), append(members, g.partClass(r, part)+" *"+partName(part)+"_;")
	}
	minor := ""
	switch grows := slices.ContainsFunc(r.Members, func(v *contract.Value) bool { return v.Later }); {
	case hosted && hasEntryPoints(g.api):
		minor = "host_.version().minor"
	case hosted && (grows || r.Version.HasMinor()):
		minor, params = "minor", append(params, variable{"int", "minor = " + strconv.Itoa(g.api.Version.Minor)})
	}
	members.add(fmt.Sprintf("detail::Anchor<%s> anchor_{{}, impl_, this};", c))
	if g.hasMirror(r) {
		members.add("detail::Pool data_;")
	}
	if hosted && object {
		initial = append(initial, fmt.Sprintf("listed_(&anchor_, %s, plugin)", quote(r.Name)))
		members.add("detail::Listed listed_;")
	}
	if slices.ContainsFunc(r.Functions, func(c *contract.Call) bool { return !anchored(c) }) {
		members.add("detail::Binding<" + name + "> binding_{this};")
		about += " A class can be behind only one such table at a time."
	}

	body := lines{"public:"}
	body.add(block(head("", name, params...)+" : "+strings.Join(initial, ", "), g.fill(r, minor))...)
	if hosted && !object {
		body.add("", "~"+name+"() { host_.unload_all(); }")
	}
	body.add("", "// The C table.", "const "+c+" *get() const noexcept { return &anchor_.table; }")
	if hosted && r.SelfField != nil {
		body.add("", "// The copy to give to a plugin, which has its handle.")
		body.add(block("const "+c+" *get(abikit::Plugin &plugin) const", lines{
			c + " copy = anchor_.table;", fmt.Sprintf("copy.%s = plugin.handle<%s>();", r.SelfField.Name, g.valueType(r.SelfField.Type)), "return Runtime::copy_for(plugin, copy);"})...)
	}
	var thunks lines
	for _, call := range r.Functions {
		thunks.under(g.targeted(call.Slot), append(lines{""}, g.function(call, true).thunk(name)...)...)
	}
	body.add("", "private:", "friend class detail::Serving<"+name+">;")
	if hosted {
		body.add("friend class detail::Hosting<" + name + ">;")
	}
	if hosted && object {
		body.addf("static constexpr const char *kind = %s;", quote(r.Name))
	}
	body = slices.Concat(body, lines{""}, class("struct Thunks", thunks), lines{""}, members)
	return append(comment(about), class("template <class Impl> class "+name, body)...)
}

// fill returns the statements that fill in a table. minor is the one to present, or "" for the newest.
func (g *generator) fill(r *contract.Record, minor string) lines {
	body := lines{"auto &table = anchor_.table;"}
	if g.hasMirror(r) {
		link := pick(r.IsHostTable(), "host_", "link_")
		body.addf("detail::Codec<%s>::write(detail::Arena(%s, &data_), fields, table);", g.cName(r.Struct), link)
	}
	version := g.ownVersion(minor)
	var slots lines
	since := r.Since
	flush := func(last *contract.Value) {
		var l lines
		if last.Later && minor != "" {
			l.when(fmt.Sprintf("%s >= %d", minor, since.Minor), slots...)
			slots = l
		}
		body.under(g.targeted(last), slots...)
		slots = nil
	}
	for i, v := range r.Members {
		at := "table." + v.Name
		switch {
		case v.Role == contract.OwnSize && minor != "":
			slots.addf("%s = detail::length<%s>(%s);", at, g.valueType(v.Type), g.sizeAt(r, minor))
		case v.Role == contract.OwnSize:
			slots.add(at + " = sizeof table;")
		case v == r.ThisField:
			slots.addf("%s = detail::pointer<%s>(&table);", at, g.valueType(v.Type))
		case v.Field.Func() != nil:
			slots.addf("%s = Thunks::%s;", at, g.methods[v.Callback])
		case v.Supply != contract.NoSupply && v.Supply != contract.Handle:
			slots.addf("%s = %s;", at, g.versionPart(v, version))
		}
		if since = v.Field.Since; i == len(r.Members)-1 || r.Members[i+1].Field.Since != since {
			flush(v)
		}
	}
	if minor == "host_.version().minor" && body.mentions("host_") {
		for i := range body {
			body[i] = strings.ReplaceAll(body[i], minor, "minor")
		}
		if body.mentions("minor") {
			body = slices.Insert(body, 0, "const int minor = "+minor+";")
		}
	}
	return body
}

// ownVersion spells the API's version at a minor, which is that of the header if it is "".
func (g *generator) ownVersion(minor string) [2]string {
	if minor == "" && g.api.MinorMacro != "" {
		minor = g.api.MinorMacro
	} else if minor == "" {
		minor = strconv.Itoa(g.api.Version.Minor)
	}
	return [2]string{strconv.Itoa(g.api.Version.Major), minor}
}

// versionPart spells what v holds of a major and a minor.
func (g *generator) versionPart(v *contract.Value, version [2]string) string {
	typ := g.valueType(v.Type)
	switch v.Meaning {
	case spec.Major:
		return version[0]
	case spec.Minor:
		return call("static_cast<"+typ+">", version[1])
	}
	return fmt.Sprintf("detail::pack<%s>({%s, %s}, %d)", typ, version[0], version[1], g.api.MinorBits)
}
