package gogen

import (
	"fmt"
	"slices"
	"strings"

	"abikit/internal/contract"
	"abikit/internal/lists"
	"abikit/internal/spec"
)

// loader prints the steps in which the runtime takes an API's plugins through their lives.
type loader struct {
	*generator
	info, load, unload *function // nil if there is none, or a host cannot call it unasked
}

func (g *generator) loader() (decls body) {
	callable := g.exportsOf(g.api)
	if entry := g.entryTable(); entry != nil {
		callable = append(callable, entry.functions...)
	}
	if len(callable) == 0 {
		return nil
	}
	find := func(c *contract.Call) *function {
		if f := lists.Find(callable, func(f *function) bool { return f.Call == c }); f != nil {
			return f.forCalling()
		}
		return nil
	}
	l := &loader{generator: g}
	if info := find(g.api.Info); info != nil && len(info.params) == 0 && info.givesValue() {
		l.info = info
	}
	load, unload := find(g.api.Load), find(g.api.Unload)
	if g.api.Startable && (load != nil) == (g.api.Load != nil) && (unload != nil) == (g.api.Unload != nil) && (load == nil || l.suppliable(load)) {
		l.load, l.unload = load, unload
	} else if c := g.api.Load; c != nil {
		g.gap(c.Pos, c.Subject, "is left for the host to call", "not every argument and result of the load and unload entry points has a meaning")
	}
	loaded := g.apiName(g.dir, "%sLoaded")
	decls.add(l.loadedType(loaded))
	decls.add(l.openers(loaded)...)
	return append(decls, l.stepsMethod(loaded))
}

// openers returns Open and, if a host can start and stop a plugin unasked, Load.
func (l *loader) openers(loaded string) body {
	open, remains := l.apiName(l.dir, "Open%s"), "nil"
	if slices.ContainsFunc(l.api.Functions, func(c *contract.Call) bool { return c.Signature.AfterUnload }) {
		remains = "plugin"
	}
	about := open + " opens the library at path and finds its exports. Calls from it reach the host with plugin as self."
	if l.info != nil && l.info.Gate != nil || l.entryTable() != nil && l.api.Entry.Gate != nil {
		about += " It refuses a plugin that needs another version."
	}
	if l.load == nil && l.api.Load != nil {
		about += " Starting it is left to the caller: not every argument and result of its load and unload entry points has a meaning."
	}
	head := func(name, table string) string {
		return fmt.Sprintf("func %s[P any](host *bind.Host[P], %spath string, plugin *P) (*%s, error)", name, table, loaded)
	}
	decls := body{comment(about) + block(head(open, ""), fmt.Sprintf("return bind.Open[%s](host, path, plugin, %s)", loaded, remains))}
	if l.load == nil && l.unload == nil {
		return decls
	}
	name, param, table := l.apiName(l.dir, "Load%s"), "", "nil"
	if l.load == nil {
		about = " is " + open + ", for a plugin whose unload calls " + l.unload.Subject + "."
	} else {
		about = " is " + open + ", and then calls " + l.load.Subject + "."
		if p := l.hostTable(l.load); p != nil {
			about, param, table = strings.TrimSuffix(about, ".")+" with table.", "table *bind.Table, ", "table"
			if p.form.client {
				param, table = "table "+p.form.goType+", ", "bind.TableOf(table.Object())"
			}
		}
		about += " A failure leaves nothing behind but, after a fault, the mapped code."
	}
	return append(decls, comment(name+about)+block(head(name, param), fmt.Sprintf("return bind.Load[%s](host, %s, path, plugin, %s)", loaded, table, remains)))
}

// hostTable returns the parameter through which load gets one, or nil.
func (l *loader) hostTable(load *function) *param {
	return lists.Find(load.params, func(p *param) bool { return p.Supply == contract.HostTable })
}

// suppliable reports whether Go has the table that load takes, and keeps its result
// in a form that can be tested for NULL and passed to the unload entry point.
func (l *loader) suppliable(load *function) bool {
	passedBack := l.api.Unload != nil && slices.ContainsFunc(l.api.Unload.Args, func(v *contract.Value) bool { return v.Supply == contract.LoadResult })
	if p := l.hostTable(load); p != nil && (!l.isHostTable(p) || l.isObject(p.Pointee()) && !p.form.client) {
		return false
	}
	return !load.givesValue() || isAddressForm(load.result) || load.result.form.client && l.isObject(load.Result.Pointee()) ||
		!passedBack && (load.result.form.fallible || load.result.form.client)
}

// isAddressForm reports whether m is a pointer that Go does not follow.
func isAddressForm(m *member) bool {
	return m.Type.Pointee() != nil && !m.form.follows && !m.form.client
}

func (l *loader) loadedType(name string) string {
	fields := []row{pair("Entries", l.apiRef("%sEntryPoints"))}
	if entry := l.entryTable(); entry != nil {
		fields = append(fields, row{comment("Entry calls " + l.api.Entry.Name + "."), "Entry", "*" + l.nameOf(entry)})
	}
	if l.info != nil {
		fields = append(fields, row{comment("Info is from " + l.info.Subject + "."), "Info", l.info.result.form.goType})
	}
	if l.load != nil && l.load.givesValue() {
		fields = append(fields, row{comment("Plugin is from " + l.load.Subject + "."), "Plugin", l.load.result.form.goType})
	}
	return comment(name+" is an open library. Calls through its Link are under the fault guard.") +
		block("type "+name+" struct", append([]string{"bind.Loaded"}, columns(fields)...)...)
}

func (l *loader) stepsMethod(loaded string) string {
	find := body{"l.Entries, err = " + l.apiRef("Find%sEntryPoints") + "(lookup)"}
	entry := l.entryTable()
	if entry != nil {
		find.add("l.Entry = " + call(l.ref(entry, "New%s"), "p.Link", "l.Entries.Entry"))
	}
	steps := []row{
		pair("Exports", l.apiRef("%sRequiredExports")+"()"),
		pair("Find", block("func(lookup func(string) (cabi.Func, bool)) (err error)", append(find, "return err")...)),
	}
	named := func(name, subject string, b ...string) {
		steps = append(steps, pair(name, block(fmt.Sprintf("core.Step{Export: %q, Call: func() (err error)", subject), b...)+"}"))
	}
	step := func(name string, f *function, b ...string) { named(name, f.Subject, b...) }
	switch gated := entry != nil && l.api.Entry.Gate != nil; {
	case gated && l.info != nil:
		step("Gate", l.info, append(body{block("if err := "+l.admitEntry()+"; err != nil", "return err")}, l.gate()...)...)
	case gated:
		named("Gate", l.api.Entry.Name, "return "+l.admitEntry())
	case l.info != nil:
		step("Gate", l.info, l.gate()...)
	}
	if l.load != nil {
		step("Load", l.load, l.start()...)
		if l.load.Gate != nil {
			steps = append(steps, pair("Admit", block("func() (err error)", l.admit(l.load, "l.Plugin")...)))
		}
	}
	if l.unload != nil && l.unload.givesValue() {
		step("Unload", l.unload, "_, err = "+l.call(l.unload), "return err")
	} else if l.unload != nil {
		step("Unload", l.unload, "return "+l.call(l.unload))
	}
	return comment("Steps tells the runtime how to run the load p, and keeps the results in l.") +
		block("func (l *"+loaded+") Steps(p *core.Plugin, table *bind.Table) core.Steps", "return "+composite("core.Steps", steps...))
}

// isNull tests v, the result of f.
func isNull(f *function, v string) string {
	if isAddressForm(f.result) {
		return v + " == 0"
	}
	return v + " == nil"
}

func (l *loader) gate() (b body) {
	b.add("l.Info, err = l.Entries.Info(p.Link)")
	if l.info.Gate == nil {
		return append(b, "return err")
	}
	b.when("err != nil", "return err")
	if l.info.Gate.Record != nil && l.info.Result.Null != spec.NotNull {
		b.when(isNull(l.info, "l.Info"), "return core.ErrNull")
	}
	return append(b, l.admit(l.info, "l.Info")...)
}

// admit returns the end of f's version gate, which reads its result v.
func (l *loader) admit(f *function, v string) (b body) {
	verdict := l.verdict(f.Subject, f.Gate, func(part *contract.Value) string { return l.stated(f, part, v) })
	if isAddressForm(f.result) {
		b.add(visit("p.Link", f.Subject, true))
	}
	return append(b, "return "+verdict)
}

// admitEntry returns the error of the entry variable's version gate.
func (l *loader) admitEntry() string {
	gate, at := l.api.Entry.Gate, "l.Entries.Entry"
	if gate.In != nil {
		at = fieldAt(at, gate.In)
	}
	return l.verdict(l.api.Entry.Name, gate, func(part *contract.Value) string { return l.readField(part, at) })
}

// verdict returns the error of a gate, given how to read each part of the version.
func (l *loader) verdict(subject string, gate *contract.Gate, stated func(part *contract.Value) string) string {
	readable := true
	read := func(part *contract.Value) string {
		code := stated(part)
		if code == "" {
			l.gap(part.Pos, subject, "admits no plugin", "Go cannot read "+part.Name)
			readable = false
		}
		return code
	}
	var needs string
	switch {
	case gate.Packed != nil:
		needs = read(gate.Packed)
	case gate.Minor == nil:
		needs = "cabi.Version{Major: int(" + read(gate.Major) + ")}"
	case gate.Major == nil:
		needs = "cabi.Version{Major: p.Link.Version.Major, Minor: int(" + read(gate.Minor) + ")}"
	default:
		needs = list("cabi.Version{", []string{"Major: int(" + read(gate.Major) + ")", "Minor: int(" + read(gate.Minor) + ")"}, "}")
	}
	if !readable {
		return malformed("the version that " + subject + " states cannot be read")
	}
	return "p.Link.Version.Admit(" + needs + ")"
}

// readField reads one of the record at p. It is "" if Go cannot.
func (l *loader) readField(field *contract.Value, p string) string {
	if m := fieldMember(field, p); l.shape(group{m}) == nil {
		return m.form.read
	}
	return ""
}

// stated reads a part of the version in v, the result of f. It is "" if Go cannot.
func (l *loader) stated(f *function, part *contract.Value, v string) string {
	switch r := f.Gate.Record; {
	case r == nil:
		return v
	case f.result.form.fallible:
		return v + "." + l.record(r).fields.of(part).goName
	case f.result.form.client:
		if m := l.table(r).data.of(part); m != nil {
			return v + "." + m.goName + "()"
		}
	case isAddressForm(f.result):
		return l.readField(part, v)
	}
	return ""
}

func (l *loader) start() (b body) {
	if l.hostTable(l.load) != nil {
		b.add("api, err := table.For(p.Self)")
		b.when("err != nil", "return err")
	}
	if !l.load.givesValue() {
		return append(b, "return "+l.call(l.load))
	}
	b.add("l.Plugin, err = " + l.call(l.load))
	if l.load.Result.Null != spec.NotNull {
		b.when("err == nil && "+isNull(l.load, "l.Plugin"), "return core.ErrNull")
	}
	return append(b, "return err")
}

// call passes f what its contract says that a host supplies.
func (l *loader) call(f *function) string {
	method, args := "l.Entries."+f.goName, []string{"p.Link"}
	if f.Table != nil {
		method, args = "l.Entry."+f.goName, nil
	}
	for _, p := range f.with(input) {
		value := l.supplied(p.member, "p.Link.Version")
		if p.Supply == contract.HostTable && p.form.client {
			value = call(l.ref(p.Pointee(), "New%s"), "p.Link", value)
		}
		args = append(args, value)
	}
	return call(method, args...)
}

// supplied spells what is put in m without anyone being asked, or is "" if that is nothing.
func (g *generator) supplied(m *member, version string) string {
	if m.Place != nil && m.Shape == contract.Struct && m.Record.Version.HasMinor() {
		var parts []string
		for _, field := range g.record(m.Record).fields {
			if value := supplyOf(field, versionSupplies[field.Meaning], version); value != "" {
				parts = append(parts, field.goName+": "+value)
			}
		}
		return list("(&"+m.form.goType+"{", parts, "})")
	}
	return supplyOf(m, m.Supply, version)
}

var versionSupplies = map[spec.Meaning]contract.Supply{spec.Packed: contract.HostVersion, spec.Major: contract.HostMajor, spec.Minor: contract.HostMinor}

func supplyOf(m *member, supply contract.Supply, version string) string {
	switch {
	case supply == contract.NoSupply:
		return ""
	case supply == contract.LibraryPath && m.form.goType != "string":
		return "cabi.Some(p.Path())"
	}
	return map[contract.Supply]string{
		contract.HostTable:   "api",
		contract.Handle:      m.form.goType + "(p.Self)",
		contract.HostVersion: version,
		contract.HostMajor:   m.form.goType + "(" + version + ".Major)",
		contract.HostMinor:   m.form.goType + "(" + version + ".Minor)",
		contract.LoadResult:  "l.Plugin",
		contract.LibraryPath: "p.Path()",
	}[supply]
}
