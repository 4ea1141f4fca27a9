package rustgen

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"abikit/internal/contract"
	"abikit/internal/spec"
	"abikit/internal/spec/cname"
)

// printPlugin prints the trait Plugin, and the macro that exports a type which has it.
func (g *generator) printPlugin() {
	defer g.printRecords()
	api := g.api
	p := &provider{generator: g, trait: "Plugin", names: cname.NewScope("load")}
	var exports code
	if api.Entry != nil {
		if exports = p.entryVariable(); exports == nil {
			return
		}
	}
	for _, c := range api.Exports {
		if why := whyUnbound(c); why != "" {
			g.gap(c.Pos, c.Subject, "cannot be exported", why)
			continue
		}
		exports.item(p.export(c)...)
	}
	if exports == nil {
		return
	}
	doc := line("/// What a plugin of this API implements. Name the type in [`export!`].")
	if api.Load != nil {
		doc = doc.paragraph("The value that `load` returns is dropped when the plugin unloads, and then its closures are. " +
			"The code is unmapped next, so `Drop` is the place to join threads.")
	}
	p.printTrait(doc, "Sized", "'static")
	g.traits[g.name] = p

	macro := "__export_" + g.name
	uses := code{"use $crate::ffi::*;", "", "use $crate::" + g.name + "::raw;"}
	uses.item(exports...)
	g.safe.item(slices.Concat(code{"/// Defines the library's entry points, given the type that is its [`Plugin`].", "#[doc(hidden)]", "#[macro_export]"},
		block("macro_rules! "+macro, block("($plugin:ty) =>", code{"#[allow(unsafe_op_in_unsafe_fn, unused_imports, clippy::too_many_arguments)]"}, block("const _: () =", uses).closedBy(";")).closedBy(";")))...)
	g.safe.item("#[doc(inline)]", "pub use "+macro+" as export;")
}

// shimOf adds a function to Plugin.
func (p *provider) shimOf(c *contract.Call) string {
	switch {
	case c == p.api.Load:
		return p.load(c)
	case c == p.api.Unload:
		s := p.server(c)
		p.resolve(s.function, asStated)
		result := "Ok(())"
		if s.result != nil {
			result = "Ok(rt::zeroed())"
		}
		return p.addShim(s, code{"rt::unload();", result})
	case c == p.api.Info:
		return p.member(c, "info")
	}
	return p.member(c, snake(cname.TrimPrefix(c.Name, p.api.Prefix)))
}

func (p *provider) export(c *contract.Call) code {
	var params, args []string
	scope := maps.Clone(ownLocals)
	for i, v := range c.Args {
		args = append(args, plain(scope, snake(paramName(v.Name, i))))
		params = append(params, args[i]+": "+p.rawParamType(v.Type, "raw::"))
	}
	shim := p.shimOf(c)
	return append(line("#[unsafe(export_name = %s)]", quote(c.Name)), block(`unsafe extern "C" fn `+shim+call("", params...)+p.rawResult(c.Signature, "raw::"),
		line("let function = $crate::%s::%s::<$plugin>;", p.name, shim), code{call("function", args...)})...)
}

func (p *provider) load(c *contract.Call) string {
	s := p.server(c)
	if c.Thread == nil {
		s.thread = "MainThread"
	}
	host := p.hostTable(p.api)
	statesVersion := host != nil && host.Version != contract.Version{} && p.record(host).why == ""
	p.resolve(s.function, func(v *contract.Value) *param {
		switch {
		case v == c.Result && v.Shape == contract.Address:
			return &param{}
		case v == c.This, v.Supply == contract.Handle && v.Type.Pointee() != nil, statesVersion && v.Supply >= contract.HostVersion && v.Supply <= contract.HostMinor:
			return &param{form: &form{Value: v}, mode: implicit}
		}
		return nil
	})
	p.noteGaps(s.function)

	values, result, end := s.valueTypes(), "Self", "load.end"
	if values != nil {
		result, end = tuple([]string{"Self", tuple(values)}), "load.end_with"
	}
	p.declareMethod(s, "load", nil, "LoadResult<"+result+">")
	s.target, s.settle = "P::load", func(invocation string) string { return call(end, invocation) }
	s.prologue = code{"let load = rt::Load::begin()?;"}
	if len(values) == 0 && c.Ending.IsVerdict() && host == nil && !slices.ContainsFunc(c.Args, func(v *contract.Value) bool { return v.Supply == contract.Handle }) {
		s.prologue = append(block("if rt::load_again::<P>()", code{"return Ok(());"}), s.prologue...)
	}
	for _, arg := range s.params {
		switch {
		case arg.Supply == contract.Handle && arg.mode == implicit:
			s.prologue.add("load.handle(%s);", arg.name)
		case arg.Pointee() == host && host != nil:
			s.prologue = append(s.prologue, p.greet(host, arg.name, statesVersion)...)
		}
	}
	body := s.body()
	if c.Ending.IsValue() && s.result == nil { // any address says that it worked
		body[len(body)-1] = "Ok(rt::context())"
	}
	return p.addShim(s, body)
}

// greet remembers what the runtime needs of the host's table, which is in the variable table.
func (p *provider) greet(host *contract.Record, table string, statesVersion bool) (c code) {
	c.add("let host_table: %s = rt::get(rt::LENT, %s)?;", p.tableType(host, "", "MainThread"), table)
	c.add("load.host(host_table.as_raw(), host_table.0);")
	raw := p.rawRecord(host.Struct)
	if v := host.SelfField; v != nil && v.Type.Pointee() != nil {
		c.add("load.handle(rt::field!(host_table.%s));", raw.fields[v.Index].name)
	}
	switch version := host.Version; {
	case !statesVersion:
	case version.Packed != nil:
		c.add("let version: %s = rt::cast(rt::field!(host_table.%s));", p.versionType(), raw.fields[version.Packed.Index].name)
		c.add("load.host_minor(version.minor);")
	case version.Minor != nil:
		c.add("load.host_minor(rt::field!(host_table.%s));", raw.fields[version.Minor.Index].name)
	}
	if log := p.api.Logger(); log != nil && whyUnbound(log.Call) == "" && log.Text.Null != spec.Nullable {
		args := []string{"line"}
		if log.Level != nil {
			args = slices.Insert(args, min(1, max(0, log.Level.Index-log.Text.Index)), p.enumerator(log.Level.Enum, log.Error))
		}
		c.add("load.logger(log_error);")
		p.shims.item(block("fn log_error(line: &str)",
			code{"// SAFETY: any thread may hold this table.", "let link = rt::host::<raw::" + raw.name + ">();"},
			line("let host: %s = unsafe { %s::linked(link) };", p.tableType(host, "", "AnyThread"), p.ref(host.Struct, "")),
			line("let _ = %s;", call("host.log", args...)))...)
		if log.Result == nil {
			last := &p.shims[len(p.shims)-2]
			*last = strings.TrimPrefix(*last, "let _ = ")
		}
	}
	return c
}

// entryVariable returns the static through which a host reaches the plugin, or nil if it cannot be filled in.
func (p *provider) entryVariable() code {
	entry := p.api.Entry
	raw := p.rawRecord(entry.Table.Struct)
	fill := line("let mut raw: raw::%s = rt::zeroed();", raw.name)
	for _, v := range entry.Table.Members {
		switch f := raw.fields[v.Index]; {
		case v.Field.Func() != nil && whyUnbound(v.Callback) == "":
			fill = append(fill, f.set("raw", "Some("+p.shimOf(v.Callback)+"::<P>)"))
		case v.Role == contract.OwnSize:
			fill = append(fill, f.set("raw", "size_of::<raw::"+raw.name+">() as _"))
		case v.Has(contract.NotNull) || v.Field.Func() != nil && v.Null != spec.Nullable || v.Field.Bitfield:
			p.gap(entry.Pos, entry.Name, "cannot be exported", "Rust cannot fill in its member "+v.Name)
			return nil
		}
	}
	if gate := entry.Gate; gate != nil {
		at, holder, version := "raw", raw, p.api.Version
		if gate.In != nil {
			at, holder = raw.fields[gate.In.Index].get("raw"), p.rawRecord(gate.In.Record.Struct)
		}
		for i, v := range []*contract.Value{gate.Packed, gate.Major, gate.Minor} {
			if v != nil {
				fill = append(fill, holder.fields[v.Index].set(at, integer(int64([]int{version.Major<<p.api.MinorBits | version.Minor, version.Major, version.Minor}[i]), i == 0)))
			}
		}
	}
	name, typ := p.module.scope.Claim("serve_entry"), "Exported<raw::"+raw.name+">"
	p.shims.item(append(code{"#[doc(hidden)]"}, block("pub const fn "+name+"<P: Plugin>() -> crate::"+typ, fill, code{"crate::Exported(std::cell::UnsafeCell::new(raw))"})...)...)
	return code{fmt.Sprintf("#[unsafe(export_name = %s)]", quote(entry.Name)), fmt.Sprintf("static ENTRY: $crate::%s = $crate::%s::%s::<$plugin>();", typ, p.name, name)}
}
