package gogen

import (
	"fmt"
	"slices"

	"abikit/internal/contract"
	"abikit/internal/spec"
)

// host returns the declarations of the current API's host package.
func (g *generator) host() (decls body) {
	var tables, dispatchers body
	for _, d := range g.api.Decls {
		switch d := d.(type) {
		case *spec.Struct:
			if r := g.set.Record(d); r.IsHostTable() && g.isObject(r) {
				tables.add(g.hostedObject(g.table(r))...)
			} else if r.IsHostTable() && g.isTable(r) {
				tables.add(g.hostedTable(g.table(r))...)
			}
		case *spec.Alias:
			dispatchers.add(g.dispatcher(d)...)
		}
	}
	if !g.documented[g.dir] { // once a package, for its first API
		decls.add(g.newHost())
	}
	return slices.Concat(decls, g.loader(), tables, dispatchers)
}

func (g *generator) newHost() string {
	newest := g.apiRef("%sVersion")
	var b body
	b.when("config.Version == (cabi.Version{})", "config.Version = "+newest)
	unknown := newest + ".Admit(config.Version) != nil && config.Amend == nil"
	if first := g.api.First.Minor; first > 0 {
		unknown += fmt.Sprintf(" || config.Version.Minor < %d", first)
	}
	message := "there is no " + g.api.Name + " API %s: choose " + g.api.First.String() + " to %s"
	b.when(unknown, fmt.Sprintf("return nil, fmt.Errorf(%q, config.Version, %s)", message, newest))
	return comment("NewHost returns what a host's tables share. The calling thread becomes its main thread.") +
		block("func NewHost[P any](config bind.Config[P]) (*bind.Host[P], error)", append(b, "return bind.NewHost(config)")...)
}

// hostedTable returns the interfaces behind a host's table, and its constructor.
func (g *generator) hostedTable(t *table) (decls body) {
	parts, implementers := map[string][]*function{}, []string{"impl"}
	for _, f := range serving(t.functions) {
		impl := server{f}.implementer()
		if !slices.Contains(implementers, impl) {
			implementers = append(implementers, impl)
		}
		parts[impl] = append(parts[impl], f)
	}
	var b body
	name := g.in(g.dir, t.name, t.Info())
	decls.add(comment(name+" is what a host implements of "+t.Name+". Calls reach it only once they have passed the spec's checks of handle, thread, NULL and size. P is what the host keeps about a plugin.", borrowing) +
		interfaceType(name+"[P any]", methods(parts["impl"])))
	decls.add(g.handleInterfaces(t.Record, t.functions)...)
	params := []variable{{"host", "*bind.Host[P]"}, {"impl", name + "[P]"}}
	for _, impl := range implementers[1:] {
		first := server{parts[impl][0]}
		name := g.in(g.dir, exported(first.Signature.Needs), t.Info())
		standIn := g.in(g.dir, "No"+name, t.Info())
		decls.add(comment(name+" is the optional part of "+t.Name+" that needs: "+first.Signature.Needs+".", borrowing) + interfaceType(name+"[P any]", methods(parts[impl])))
		decls.add(g.standIn(standIn, name, parts[impl])...)
		params = append(params, variable{impl, name + "[P]"})
		b.when(impl+" == nil", impl+" = "+standIn+"[P]{}")
		b.addf("_, %s := %s.(%s[P])", first.lacked(), impl, standIn)
	}

	version, size := g.hostedSize(t)
	data, fill := g.fill(t, version)
	layout := []row{pair("Size", "size")}
	if t.SelfField != nil {
		layout = append(layout, pair("Self", "new("+offsetOf(t.SelfField)+")"))
	}
	layout = append(layout, pair("Fill", block("func(p cabi.Address)", fill...)), pair("Thunks", thunks(t.functions)))
	describe := append(declareObject(t.functions), "size := "+size, "return "+composite("bind.Layout", layout...))
	b.add(block("return host.NewTable(func(link *cabi.Link) bind.Layout", describe...) + ")")
	build := g.in(g.dir, "New"+t.name+"Table", t.Info())
	return append(decls, comment(build+" returns a "+t.Name+" of the host's version, whose functions check each call and pass it on.")+
		block(signature("func "+build+"[P any]", append(params, data...), []variable{{"", "(*bind.Table, error)"}}), b...))
}

// hostedSize returns the version of a host's table, and its size.
func (g *generator) hostedSize(t *table) (version, size string) {
	version = g.apiRef("%sVersion")
	if g.presented() {
		version = "link.Version"
	}
	if t.SizeField == nil {
		return version, sizeOf(t.Record)
	}
	return version, g.ref(t, "%sSize") + "(" + version + ")"
}

// standIn returns a type that implements an optional interface with the ABI's own
// answers for "unavailable", as far as a Go method can give them.
func (g *generator) standIn(name, iface string, functions []*function) body {
	decls := body{comment(name+" is the "+iface+" of a host that has none: every method answers that it is unavailable. Embed it to implement only some.") +
		"type " + name + "[P any] struct{}"}
	for _, f := range functions {
		s, method := server{f}, "func ("+name+"[P]) "+f.servedName()
		var b body
		switch answer := f.Unavailable; {
		case f.goEnding == contract.WithOutcome:
			b.add("err = " + g.unavailableValue(f))
		case f.goEnding == contract.WithStatus:
			b.addf("err = cabi.StatusError(%d)", answer.Int)
		case answer.Int == 0 || f.goEnding == contract.WithLength:
		case f.goEnding == contract.WithOK:
			b.add("ok = true")
		default:
			b.add("result = " + g.unavailableValue(f))
		}
		if s.reportsFound() && f.givesValue() && f.Unavailable != f.Refused {
			b.add("found = true")
		}
		if len(s.results()) > 0 {
			b.add("return")
		}
		decls.add(block(signature(method, s.inputs(), s.results()), b...))
		if f.ComputesAnswer() {
			decls.add(block(method+"Refusal() (result "+f.result.form.goType+")", "return"))
		}
	}
	return decls
}

func (g *generator) unavailableValue(f *function) string {
	goType, answer := f.result.form.goType, f.Unavailable
	switch n, _ := numberOf(f.Result.Type); {
	case goType == "bool":
		return "true"
	case f.Result.Meaning == spec.Packed:
		return fmt.Sprintf("cabi.Unpack(%s(%d), %d)", n.name, answer.Int, g.api.MinorBits)
	case answer.Name != nil && g.named(answer.Name):
		return goType + "(" + g.nameOf(answer.Name) + ")"
	default:
		return n.constant(goType, answer.Int)
	}
}
