package cppgen

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"abikit/internal/contract"
	"abikit/internal/lists"
)

// plugin writes the class that a plugin has one of.
func (g *generator) plugin() {
	about := []string{g.title("a plugin's side"), "", g.api.Doc}
	g.file(g.apis[g.api].stem+".hpp", about, []string{g.commonFile(g.api), "support/plugin.hpp"}, g.in("", g.pluginClass))
}

// hostTable returns the argument in which the load entry point gets a table with a client, or nil.
func (g *generator) hostTable() *contract.Value {
	if !g.api.Loadable {
		return nil
	}
	v := lists.Find(g.api.Load.Args, func(v *contract.Value) bool { return v.Supply == contract.HostTable })
	if r := v.Pointee(); !g.hasClient(r) || r.Handle != nil && r.SelfField == nil && g.handleArgument() == nil {
		return nil
	}
	return v
}

func (g *generator) handleArgument() *contract.Value {
	return lists.Find(g.api.Load.Args, func(v *contract.Value) bool { return v.Supply == contract.Handle })
}

// loadArgs returns the host's table and, unless that has it, the handle.
func (g *generator) loadArgs() []*contract.Value {
	table := g.hostTable()
	if r := table.Pointee(); r.Handle != nil && r.SelfField == nil {
		return []*contract.Value{table, g.handleArgument()}
	}
	return []*contract.Value{table}
}

func (g *generator) pluginClass() lines {
	name, head := g.apis[g.api].class, ""
	body := lines{"public:", "using Failure = abikit::Failure;", "using Subscription = abikit::Subscription;"}
	for _, r := range g.api.Records {
		if g.hasMirror(r) && !r.Table {
			body.addf("using %s = %s;", g.className(r.Info(), ""), g.mirrorOf(r))
		}
	}
	about := []string{"A plugin's link to its host. Make one, that lasts as long as the library."}
	if table := g.hostTable(); table != nil {
		head = " : public " + g.ref(table.Pointee().Info(), "Client")
		about = append(about, "", "Each function of "+table.Pointee().Name+" is a method, which takes a lambda in place of a callback and its context, and -> gives "+
			"the C table. A registration that fails throws Refused. What a lambda throws is reported, and the plugin carries on. "+
			"A lambda is destroyed when it is released, has had its one run or the plugin unloads, but never while it runs.")
	}
	body = paragraphs(body, g.loadMethods(), slices.Concat(
		comment("Runs stop, which must join the plugin's threads, and destroys every lambda."),
		block("template <class Stop> void unload(Stop stop) noexcept", lines{`guard("unload", stop);`, "unload();"}),
		lines{"", "void unload() noexcept { detail::leases().end(host_); }", ""},
		comment("Runs fn, and returns false after reporting what it threw. Put it round the body of a thread or an export. Thread: any."),
		lines{"template <class F> bool guard(const char *what, F &&fn) noexcept { return host_.guard(what, fn); }", ""},
		comment("Lets it stand for the link that a table or a client takes."),
		lines{"operator detail::Link &() noexcept { return host_; }"},
	), g.logMethod(), lines{"private:", "detail::ToHost host_;"})
	return append(comment(about...), class("class "+name+" final"+head, body)...)
}

// logMethod gives the host's log function its usual level.
func (g *generator) logMethod() lines {
	l := g.api.Logger()
	if l == nil || l.Level == nil || g.hostTable() == nil {
		return nil
	}
	f, name := g.function(l.Call, false), g.methods[l.Call]
	client := g.ref(l.Table.Info(), "Client")
	using := lines{"using " + client + "::" + name + ";"}
	if l.Text.Index < l.Level.Index { // it would be ambiguous with this one
		using = nil
	}
	var args []string
	for _, v := range f.with(contract.Input) {
		args = append(args, pick(v == l.Text, `text.substr(0, text.find('\0'))`, "level"))
	}
	return append(using, fmt.Sprintf("void %s(std::string_view text, %s level = %s) const { %s; }", name, f.form(l.Level).view, l.Plain.Name, call(client+"::"+name, args...)))
}

func (g *generator) loadMethods() lines {
	load := g.api.Load
	if load == nil || !g.api.Startable {
		return nil
	}
	f := g.function(load, true)
	var params []variable
	var args []string
	var body lines
	if table := g.hostTable(); table != nil {
		r := table.Pointee()
		params, args = []variable{{"const " + g.cName(r.Struct) + " *", "table"}}, []string{"table"}
		for _, handle := range g.loadArgs()[1:] {
			params, args = append(params, variable{g.valueType(handle.Type), "handle"}), append(args, "handle")
		}
		body.addf("static_cast<%s &>(*this) = {host_, %s};", g.ref(r.Info(), "Client"), strings.Join(args, ", "))
		body.add(g.logging()...)
	}
	started, done := "start", f.done()
	if load.Ending.IsValue() {
		body.add(variable{f.cResult(), "result"}.String() + " = nullptr;")
		started, done = "[&] { result = start(); }", "result"
	}
	body.add(returning(done, `guard("load", `+started+")")...)
	body.add("unload(stop);")
	if load.Ending == contract.WithStatus {
		body.add("return 1;")
	} else if load.Result != nil {
		body.add("return " + f.failure() + ";")
	}
	start, stop := variable{"Start", "start"}, variable{"Stop", "stop"}
	all := append(comment("Runs start, and returns what "+load.Name+" must. If start throws, it runs stop, to end what start began, and refuses the load."),
		block("template <class Start, class Stop> "+head(f.cResult(), "load", append(params, start, stop)...)+" noexcept", body)...)

	about, cleanUp := "The same, with nothing to stop.", "[] {}"
	if unload := g.ownUnload(); unload != "" {
		about, cleanUp = "The same, with the plugin's own "+g.api.Unload.Name+" for stop, since the host will not call that.", unload
	}
	return paragraphs(all, append(comment(about), block("template <class Start> "+head(f.cResult(), "load", append(params, start)...)+" noexcept",
		lines{"return " + call("load", append(args, "std::move(start)", cleanUp)...) + ";"})...))
}

// ownUnload returns a lambda that calls the plugin's unload entry point, or "" if it cannot be given its arguments.
func (g *generator) ownUnload() string {
	unload := g.api.Unload
	if unload == nil || unload.Table != nil {
		return ""
	}
	var args []string
	for _, v := range unload.Args {
		if v.Supply != contract.Handle || g.hostTable() == nil || g.hostTable().Pointee().Handle == nil {
			return ""
		}
		args = append(args, "self()")
	}
	capture := ""
	if args != nil {
		capture = "this"
	}
	return fmt.Sprintf("[%s] { %s; }", capture, call("::"+unload.Name, args...))
}

// logging sends what is caught to the host's log.
func (g *generator) logging() lines {
	l := g.api.Logger()
	if l == nil {
		return nil
	}
	level := ""
	if l.Level != nil {
		level = l.Error.Name
	}
	return lines{"host_.log = [this](const char *text) { " + call(g.methods[l.Call], "text", level) + "; };"}
}

// Plugin is what a plugin's source must know of its class.
type Plugin struct {
	Header, Class string
	LoadArgs      []*contract.Value // those of the load entry point that the class's load takes before its lambda

	g *generator
}

// PluginOf returns nil unless api's class has a method for each function of the host's table.
func PluginOf(set *contract.Set, api *contract.API) *Plugin {
	g := &generator{names: newNames(set), set: set, api: api}
	if g.hostTable() == nil {
		return nil
	}
	return &Plugin{path.Join(folder, g.apis[api].stem+".hpp"), "abikit::" + g.apis[api].class, g.loadArgs(), g}
}

// Method names the method for a function of the host's table.
func (p *Plugin) Method(c *contract.Call) string { return p.g.methods[c] }

// Lambda returns the head of a lambda for the callback that c takes, which uses no argument and
// returns nothing. It is "" if none will do.
func (p *Plugin) Lambda(c *contract.Call, callback *contract.Value) string {
	f := p.g.function(callback.Callback, true)
	if !p.g.function(c, false).form(callback).sized || f.resultType() != "void" && f.done() == "" {
		return ""
	}
	names := `Buffer<|Choice<|Enum<|Span<|Optional(?:Text|String)\b|Version\b|detail::`
	for _, api := range p.g.set.APIs {
		names += "|" + p.g.apis[api].namespace + "::"
	}
	ours := regexp.MustCompile("(^|[ <])(" + names + ")") // as they are written within the namespace abikit
	var types []string
	for _, param := range f.params() {
		types = append(types, ours.ReplaceAllString(param.typ, "${1}abikit::$2"))
	}
	return "[](" + strings.Join(types, ", ") + ")"
}
