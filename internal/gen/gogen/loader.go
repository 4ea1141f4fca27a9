package gogen

import (
	"fmt"
	"slices"

	"abikit/internal/contract"
	"abikit/internal/spec"
)

// loader prints the steps in which the runtime takes an API's plugins through their lives.
type loader struct {
	*generator
	info, load, unload *function // nil if there is none, or a host cannot call it unasked
}

func (g *generator) loader() (decls body) {
	byRole := map[spec.EntryRole]*function{}
	for _, e := range g.exports() {
		byRole[e.Entry] = e
	}
	if len(byRole) == 0 {
		return nil
	}
	l := &loader{generator: g}
	if info := byRole[spec.InfoEntry]; info != nil && len(info.params) == 0 && info.givesValue() {
		l.info = info
	}
	load, unload := byRole[spec.LoadEntry], byRole[spec.UnloadEntry]
	if g.api.Loadable && load != nil && (unload != nil) == (g.api.Unload != nil) && l.suppliable(load) {
		l.load, l.unload = load, unload
	} else if c := g.api.Load; c != nil {
		g.gap(c.Pos, c.Name, "is left for the host to call", "not every argument and result of the load and unload entry points has a meaning")
	}
	loaded, open := g.apiName(g.dir, "%sLoaded"), g.apiName(g.dir, "Open%s")
	remains := "nil"
	if slices.ContainsFunc(g.api.Functions, func(c *contract.Call) bool { return c.Signature.AfterUnload }) {
		remains = "plugin"
	}
	about := open + " opens the library at path and finds its exports. Calls from it reach the host with plugin as self."
	if l.info != nil && l.info.Gate != nil {
		about += " It refuses a plugin that needs another version."
	}
	if l.load == nil {
		about += " Starting it is left to the caller: the spec has no load entry point whose arguments and result all have a meaning."
	}
	decls.add(l.loadedType(loaded), comment(about)+
		block(fmt.Sprintf("func %s[P any](host *bind.Host[P], path string, plugin *P) (*%s, error)", open, loaded),
			fmt.Sprintf("return bind.Load[%s](host, nil, path, plugin, %s)", loaded, remains)))
	if l.load != nil {
		name := g.apiName(g.dir, "Load%s")
		decls.add(comment(name+" is "+open+", and then calls "+l.load.Subject+" with table. A failure leaves nothing behind but, after a fault, the mapped code.") +
			block(fmt.Sprintf("func %s[P any](host *bind.Host[P], table *bind.Table, path string, plugin *P) (*%s, error)", name, loaded),
				fmt.Sprintf("return bind.Load[%s](host, table, path, plugin, %s)", loaded, remains)))
	}
	return append(decls, l.stepsMethod(loaded))
}

// suppliable reports whether Go has the table that load takes, and keeps its result
// in a form that can be tested for NULL and passed to the unload entry point.
func (l *loader) suppliable(load *function) bool {
	passedBack := l.api.Unload != nil && slices.ContainsFunc(l.api.Unload.Args, func(v *contract.Value) bool { return v.Supply == contract.LoadResult })
	return slices.ContainsFunc(load.with(input), l.isHostTable) &&
		(!load.givesValue() || isAddressForm(load.result) || !passedBack && (load.result.form.fallible || load.result.form.client))
}

// isAddressForm reports whether m is a pointer that Go does not follow.
func isAddressForm(m *member) bool {
	return m.Type.Pointee() != nil && !m.form.follows && !m.form.client
}

func (l *loader) loadedType(name string) string {
	fields := []row{pair("Entries", l.apiRef("%sEntryPoints"))}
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
	steps := []row{
		pair("Exports", l.apiRef("%sRequiredExports")+"()"),
		pair("Find", block("func(lookup func(string) (cabi.Func, bool)) (err error)", "l.Entries, err = "+l.apiRef("Find%sEntryPoints")+"(lookup)", "return err")),
	}
	step := func(name string, f *function, b ...string) {
		steps = append(steps, pair(name, block(fmt.Sprintf("core.Step{Export: %q, Call: func() (err error)", f.Subject), b...)+"}"))
	}
	if l.info != nil {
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
	gate, readable := f.Gate, true
	read := func(part *contract.Value) string {
		code := l.stated(f, part, v)
		if code == "" {
			l.gap(part.Pos, f.Subject, "admits no plugin", "Go cannot read "+part.Name)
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
		needs = "cabi.Version{Major: int(" + read(gate.Major) + "), Minor: int(" + read(gate.Minor) + ")}"
	}
	if !readable {
		return body{"return " + malformed("the version that "+f.Subject+" states cannot be read")}
	}
	if isAddressForm(f.result) {
		b.add(visit("p.Link", f.Subject, true))
	}
	return append(b, "return p.Link.Version.Admit("+needs+")")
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
		if m := fieldMember(part, v); l.shape(group{m}) == nil {
			return m.form.read
		}
	}
	return ""
}

func (l *loader) start() (b body) {
	b.add("api, err := table.For(p.Self)")
	b.when("err != nil", "return err")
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
	args := []string{"p.Link"}
	for _, p := range f.params {
		args = append(args, p.supplied("p.Link.Version"))
	}
	return call("l.Entries."+f.goName, args...)
}

// supplied spells m's Supply, or is "" if it has none.
func (m *member) supplied(version string) string {
	return map[contract.Supply]string{
		contract.HostTable:   "api",
		contract.Handle:      m.form.goType + "(p.Self)",
		contract.HostVersion: version,
		contract.HostMajor:   m.form.goType + "(" + version + ".Major)",
		contract.HostMinor:   m.form.goType + "(" + version + ".Minor)",
		contract.LoadResult:  "l.Plugin",
	}[m.Supply]
}
