package cppgen

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"abikit/internal/contract"
	"abikit/internal/gen/prose"
	"abikit/internal/lists"
	"abikit/internal/spec"
)

// host writes the host's tables and, if plugins have entry points, its loader.
func (g *generator) host() {
	includes := []string{g.commonFile(g.api)}
	for _, used := range lists.Filter(g.uses(), hasHost) {
		includes = append(includes, g.hostFile(used))
	}
	var untargeted lines
	if macro := g.api.TargetMacro; macro != "" {
		untargeted = lines{"#ifdef " + macro, `#error "` + macro + ` is for plugins; a host passes the minor that it presents to its Host"`, "#endif"}
	}
	g.file(g.hostFile(g.api), []string{g.title("the host"), "", prose.Guide(g.api)}, append(includes, "support/host.hpp"), untargeted,
		g.inOwn(func() lines {
			tables := g.served(lists.Filter(g.tables(), (*contract.Record).IsHostTable))
			if !hasEntryPoints(g.api) {
				return tables
			}
			return paragraphs(g.threads(), tables, g.loaded(), g.loader(), g.definitions("Loaded", g.offeredExports()))
		}))
}

func (g *generator) threads() lines {
	var body lines
	for _, t := range g.api.Threads[1:] {
		body.add(comment(t.Doc)...)
		body.addf("%s_thread = %d,", strings.ToLower(identifier(t.Name)), t.Index)
	}
	if body == nil {
		return nil
	}
	return append(comment("The parts that a thread can play, for a ThreadMark. A call into a plugin marks its thread by itself."), class("enum", body)...)
}

// offeredExports returns those that the loader does not call by itself.
func (g *generator) offeredExports() []*contract.Call {
	return lists.Filter(g.api.Exports, func(c *contract.Call) bool { return !g.api.Startable || c != g.api.Load && c != g.api.Unload })
}

// loaded returns the class of an open library.
func (g *generator) loaded() lines {
	public, private := g.methodsOf("Loaded", g.offeredExports())
	var entries lines
	for _, c := range g.api.Exports {
		entries.add(g.qualified(spec.PointerTo(&spec.Type{Kind: spec.Function, Func: c.Signature})).Declare(c.Name) + ";")
	}
	if e := g.api.Entry; e != nil {
		entries.addf("const %s *%s;", g.cName(e.Table.Struct), e.Name)
		if g.hasClient(e.Table) {
			public.add("", "// The table in "+e.Name+".", fmt.Sprintf("%s entry() { return {*this, entries_.%s}; }", g.ref(e.Table.Info(), "Client"), e.Name))
		}
	}
	if f := g.loadResult(); f != nil {
		public.add("", "// What "+f.Subject+" returned.", fmt.Sprintf("%s { return %s; }", head(f.form(f.Result).own, "instance"), f.form(f.Result).owned))
		private.add("", variable{f.cResult(), "instance_"}.String()+" = nullptr;")
	}
	body := slices.Concat(lines{"public:"}, trim(public), lines{"", "private:", "friend class Host;"}, private, lines{""}, braces("struct", entries, "} entries_{};"))
	return append(comment("A plugin's library, with a method for each export. One that it lacks throws Refused, as all do after unload."),
		class("class Loaded : public abikit::Plugin", body)...)
}

// loadResult returns the load entry point if the loader keeps what it returns, or else nil.
func (g *generator) loadResult() *function {
	if !g.api.Startable || g.api.Load == nil || !g.api.Load.Ending.IsValue() {
		return nil
	}
	f := g.function(g.api.Load, false)
	f.link, f.at[f.Result] = "*this", "instance_"
	return f
}

func (g *generator) loader() lines {
	api := g.api
	version := func(v spec.Version) string { return fmt.Sprintf("{%d, %d}", v.Major, v.Minor) }
	path := variable{"const std::filesystem::path &", "path"}
	body := lines{
		"public:", "// Its tables are those of minor, and it refuses a plugin that needs a later one.",
		fmt.Sprintf("explicit Host(int minor = %d) : Runtime({%d, minor}, %s, %s) {}", api.Version.Minor, api.Version.Major, version(api.First), version(api.Version)),
		"", "// Opens a library and tests its exports and its version, but does not start it. Throws LoadError.",
	}
	body.add(block(head("Loaded &", "open", path), lines{"return open_as<Loaded>(path, [this](Loaded &plugin) { find(plugin); });"})...)
	if api.Startable && (api.Load != nil || api.Unload != nil) {
		params, template := []variable{path}, ""
		if api.Loadable {
			table := lists.Find(api.Load.Args, func(v *contract.Value) bool { return v.Supply == contract.HostTable }).Pointee()
			params, template = append(params, variable{"const Table &", "table"}), "template <class Table> "
			if g.hasClient(table) && !slices.ContainsFunc(table.Functions, anchored) {
				params[1].typ, template = "const "+g.ref(table.Info(), "Table")+"<Impl> &", "template <class Impl> "
			}
		}
		body.add("", "// Opens a library and starts it. Throws LoadError, and then leaves nothing behind.")
		body.add(block(template+head("Loaded &", "load", params...), braces("return open_as<Loaded>(path, [&](Loaded &plugin)", append(lines{"find(plugin);"}, g.start()...), "});"))...)
	} else if c := api.Load; c != nil {
		g.gap(c.Pos, c.Name, "is left for the host to call", "not every argument and result of the load and unload entry points has a meaning")
	}
	body = slices.Concat(body, lines{"", "private:"}, block("void find(Loaded &plugin)", g.find()))
	return append(comment("Loads plugins. It has no fault guard, so a plugin's crash ends the process; running() tells a crash handler whose it was."),
		class("class Host : public Runtime", body)...)
}

// find returns the statements that look up a library's symbols, and apply the gate.
func (g *generator) find() lines {
	body := lines{"auto &entries = plugin.entries_;"}
	look := func(name string, required bool) {
		body.add(call("plugin.find", "entries."+name, quote(name), strconv.FormatBool(required)) + ";")
	}
	for _, c := range g.api.Exports {
		look(c.Name, c.Required)
	}
	if e := g.api.Entry; e != nil {
		look(e.Name, true)
		if e.Table.Checked {
			body.when(call("detail::malformed", "entries."+e.Name), "throw "+call("Refused", quote(e.Name+" is malformed"))+";")
		}
		body.add(g.gate(e.Gate, "entries."+e.Name)...)
	}
	if info := g.api.Info; info != nil && len(info.Args) == 0 && info.Result != nil && (info.Gate != nil || info.Result.Pointee() != nil) {
		body.add("const detail::Call call(plugin, "+quote(info.Name)+");", "const auto info = entries."+info.Name+"();")
		body = slices.Concat(body, refuseNull(info, "info"), g.judge(info, "info"))
	}
	return body
}

func refuseNull(c *contract.Call, result string) (body lines) {
	if c.Result.Type.Pointee() != nil {
		body.when("!"+result, "throw "+call("Refused", quote(c.Name+" returned NULL"))+";")
	}
	return body
}

// judge refuses a plugin by what an entry point returned, which is not NULL.
func (g *generator) judge(c *contract.Call, result string) (body lines) {
	f := g.function(c, false)
	f.at[c.Result] = result
	var broken []string
	for _, check := range c.Result.Checks {
		if check.Rule != contract.NotNull {
			broken = append(broken, f.broken(check))
		}
	}
	if bad := either(broken...); bad != "" {
		body.when(bad, "throw "+call("Refused", quote("what "+c.Name+" returned is too short, or lacks a required field"))+";")
	}
	return append(body, g.gate(c.Gate, result)...)
}

func (g *generator) gate(gate *contract.Gate, stated string) lines {
	if gate == nil {
		return nil
	}
	part := func(v *contract.Value) string {
		switch {
		case gate.Record == nil:
			return stated
		case gate.In != nil:
			return stated + "->" + gate.In.Name + "." + v.Name
		}
		return stated + "->" + v.Name
	}
	if gate.Packed != nil {
		return lines{fmt.Sprintf("admit(detail::unpack(%s, %d));", part(gate.Packed), g.api.MinorBits)}
	}
	major, minor := "version().major", "0"
	if gate.Major != nil {
		major = call("detail::version_part", part(gate.Major))
	}
	if gate.Minor != nil {
		minor = call("detail::version_part", part(gate.Minor))
	}
	return lines{"admit({" + major + ", " + minor + "});"}
}

// start returns the statements that call the load entry point, and arrange for the unload.
func (g *generator) start() (body lines) {
	load := g.api.Load
	var verdict lines
	if load != nil {
		body.add("const detail::Call call(plugin, " + quote(load.Name) + ");")
		f, made := g.function(load, false), g.entryCall(load)
		switch {
		case load.Result == nil:
			body.add(made + ";")
		case load.Ending.IsValue():
			body.add("plugin.instance_ = " + made + ";")
			body.add(refuseNull(load, "plugin.instance_")...)
			verdict = g.judge(load, "plugin.instance_") // it has started, so a refusal now unloads it
		default:
			body.add("const auto result = " + made + ";")
			cause := quote(load.Name + " failed")
			if load.Ending != contract.WithOK {
				cause = quote(load.Name+" failed with ") + " + std::to_string(+result)"
			}
			body.when(negation(f.succeeded("result")), "throw "+call("Refused", cause)+";")
		}
	}
	if unload := g.api.Unload; unload != nil {
		body.add(braces("plugin.stop_ = [&plugin]", lines{"const detail::Call stopping(plugin, " + quote(unload.Name) + ");", g.entryCall(unload) + ";"}, "};")...)
	}
	return append(body, verdict...)
}

// entryCall passes an entry point what its contract says that a host supplies.
func (g *generator) entryCall(c *contract.Call) string {
	target, entry := "plugin.entries_."+c.Name, ""
	if c.Table != nil {
		entry = "plugin.entries_." + g.api.Entry.Name
		target = call(pick(c == g.api.Load, "call", "stopping")+".present", entry+"->"+c.Name)
	}
	var args []string
	for _, v := range c.Args {
		typed := func(pointer string) string { return call("detail::pointer<"+g.valueType(v.Type)+">", pointer) }
		switch table := "table.get()"; {
		case v.Role == contract.This && c.ThisFrom == contract.FromField:
			args = append(args, entry+"->"+c.Table.ThisField.Name)
		case v.Role == contract.This:
			args = append(args, typed(entry))
		case v.Supply == contract.HostTable:
			if v.Pointee().SelfField != nil {
				table = "table.get(plugin)"
			}
			if !v.Elem.Type.Const {
				table = typed(table)
			}
			args = append(args, table)
		case v.Supply == contract.Handle:
			args = append(args, "plugin.handle<"+g.valueType(v.Type)+">()")
		case v.Supply == contract.LoadResult:
			args = append(args, "plugin.instance_")
		case v.Supply == contract.LibraryPath:
			args = append(args, "plugin.file()")
		default:
			args = append(args, g.versionPart(v, g.ownVersion("plugin.host().version().minor")))
		}
	}
	return call(target, args...)
}
