package rustgen

import (
	"fmt"
	"slices"
	"strings"

	"abikit/internal/contract"
	"abikit/internal/gen/prose"
	"abikit/internal/spec"
	"abikit/internal/spec/cname"
)

// provider prints a trait for the plugin to implement, and the shims that call it: that of
// a table, or else Plugin.
type provider struct {
	*generator
	table  *contract.Record // nil for Plugin
	trait  string
	supers []string

	names           cname.Scope
	types, methods  code
	returnsPointers bool

	instances []string // its associated types
	declared  []*method
}

// method is a function of a trait.
type method struct {
	*function
	rustParams []string
	rustResult string
	hasDefault bool
}

// madeByPlugin reports whether each table of type r is an object that the other side destroys.
func madeByPlugin(r *contract.Record) bool {
	return r != nil && r.Provider == spec.PluginSide && r.Object != nil && r.Object.Destroy != nil && r.Object.Destroy.Table == r && r.IDs == nil
}

// owns reports whether the trait's own table, or its lack of one, is of.
func (p *provider) owns(of *contract.Record) bool {
	return of == p.table || p.table == nil && p.api.Entry != nil && of == p.api.Entry.Table
}

// inherits makes the trait depend on that of the table which it extends, if that is of.
func (p *provider) inherits(of *contract.Record) bool {
	if p.table == nil || of == nil || of.IDs != nil || p.api.Scope().Extended(p.table.Struct).Struct != of.Struct || p.whyNoProvider(of) != "" {
		return false
	}
	if super := p.ref(of.Struct, "Impl"); !slices.Contains(p.supers, super) {
		p.supers = append(p.supers, super)
	}
	return true
}

// instance returns the associated type that stands for a handle which the plugin makes, or "".
func (p *provider) instance(o *contract.Object) string {
	if o == nil || o.Table != nil || o.Create == nil || o.Provider != spec.PluginSide {
		return ""
	}
	home := o.Create[0].Table
	elsewhere := func(c *contract.Call) bool { return c != nil && (c.Table != home || whyUnbound(c) != "") }
	if slices.ContainsFunc(o.Create, elsewhere) || elsewhere(o.Destroy) || !p.owns(home) && !p.inherits(home) {
		return ""
	}
	name := cname.Pascal(cname.TrimPrefix(o.Name, p.api.Prefix), nil)
	if name == "Self" {
		name += "_"
	}
	if slices.ContainsFunc(o.Create, holds) {
		name += "<'o>"
	}
	if p.owns(home) && !p.names[name] {
		p.names[name], p.instances = true, append(p.instances, name)
		p.types.item(append(docs(nil, "What a "+o.Name+" stands for. It is dropped when the other side destroys that."), "type "+name+": Send + Sync;")...)
	}
	return "::" + name
}

// holds reports whether a function that creates an object gets something for the life of that.
func holds(c *contract.Call) bool {
	return slices.ContainsFunc(c.Args, func(v *contract.Value) bool { return v.Lasts == spec.ForObject })
}

// member adds a function to the trait, and returns the name of its shim.
func (p *provider) member(c *contract.Call, name string) string {
	s := p.server(c)
	s.held = c.Makes != nil && holds(c) && (madeByPlugin(c.Makes.Object.Table) || p.instance(c.Makes.Object) != "")
	self, instance := p.receiver(s)
	s.hasInstance = instance != ""
	p.resolve(s.function, func(v *contract.Value) *param {
		if v == c.This && (self != "" || instance != "" || c.ThisFrom == contract.FromTable || c.ThisFrom == contract.FromField) {
			return &param{form: &form{Value: v}, mode: implicit}
		}
		return p.handedBack(s, v)
	})
	p.noteGaps(s.function)
	this := ""
	if c.This != nil {
		this = s.params[c.This.Index].name
	}
	if c.Entry == spec.DestroyEntry && (instance != "" || madeByPlugin(c.Table) && c.ThisFrom == contract.FromTable) && len(s.valueTypes()) == 0 {
		return p.addShim(s, code{fmt.Sprintf("rt::destroy::<%s>(%s)?;", self+instance, this), "Ok(())"})
	}

	var params []string
	switch {
	case self == "P":
		s.prologue, s.leading, params = code{"let this = rt::plugin::<P>()?;"}, []string{"&this"}, []string{"&self"}
	case instance != "":
		_, typ, _ := strings.Cut(instance, "P::")
		s.prologue, s.leading = line("let this = rt::this::<%s>(%s)?;", instance, this), []string{"&this.state"}
		params = []string{this + ": &Self::" + strings.Replace(typ, "'static", "'_", 1)}
	case self != "" && this == "":
		s.prologue, s.leading, params = line("let this = rt::provider::<%s>()?;", self), []string{"&this.state"}, []string{"&self"}
	case self != "":
		s.prologue, s.leading, params = line("let this = rt::this::<%s>(%s)?;", self, this), []string{"&this.state"}, []string{"&self"}
	}
	if c.Thread != nil && c.Entry != spec.InfoEntry {
		s.leading, params = append(s.leading, "rt::this_thread()"), append(params, "thread: "+threadType(c.Thread))
	}
	name = identifier(p.names, name)
	p.declareMethod(s, name, params, p.returns(s.function, s.valueTypes()))
	s.target = "P::" + name
	if p.supers != nil {
		s.target = "<P as " + p.trait + ">::" + name
	}
	return p.addShim(s, s.body())
}

// receiver returns the type arguments by which a shim finds &self, or else the instance.
// Both are "" for a function that has neither.
func (p *provider) receiver(s *server) (self, instance string) {
	state := func(r *contract.Record) string { return "raw::" + p.rawName(r.Struct) + ", P" }
	var object *contract.Object
	if s.This != nil {
		object = s.This.Object
	}
	switch own := s.This == nil || s.ThisFrom == contract.FromTable || s.ThisFrom == contract.FromField; {
	case p.instance(object) != "":
		return "", fmt.Sprintf("[i128; %d], P%s", len(object.Remembered), strings.Replace(p.instance(object), "'o", "'static", 1))
	case p.table == nil && own && p.api.Load != nil && s.Thread != nil && s.Thread.Index == 0 && s.Entry != spec.InfoEntry:
		return "P", ""
	case p.table == nil:
	case own && p.table.IDs == nil && (s.This != nil || !madeByPlugin(p.table)):
		return state(p.table), ""
	case !own && p.inherits(object.Table):
		return state(object.Table), ""
	}
	return "", ""
}

// handedBack gives their forms to a new object and to the answer of a lookup.
func (p *provider) handedBack(s *server, v *contract.Value) *param {
	f, mode := &form{Value: v, kind: coded, optional: true}, input
	if s.Makes != nil && v.Role == contract.Output && v.Elem == s.Makes {
		f.Value, f.optional, mode = v.Elem, false, output
	}
	some := func(value string) string {
		if f.optional {
			return value
		}
		return call("Some", value)
	}
	lifetime := "'static"
	if s.held {
		lifetime = "'o"
	}
	switch {
	case v == s.Result && v.Shape == contract.Extension && v.ID != nil:
		f.name = "crate::Offer<Self>"
		f.encoder = func(value string) string {
			return call("rt::offer", value, s.params[v.ID.Index].lend(s.params[v.ID.Index].name))
		}
		if v.ID.Null != spec.NotNull {
			return nil
		}
	case f.Value != s.Makes:
		return nil
	case madeByPlugin(f.Object.Table) && p.whyNoProvider(f.Object.Table) == "":
		f.name = "crate::Made<" + lifetime + ", raw::" + p.rawName(f.Object.Table.Struct) + ">"
		f.encoder = func(value string) string { return call("rt::hand_over", some(value)) }
	case p.instance(f.Object) != "":
		f.name = "Self" + strings.Replace(p.instance(f.Object), "'o", lifetime, 1)
		f.encoder = func(value string) string {
			args := []string{some(value)}
			for _, arg := range f.Object.Remembered {
				args = append(args, s.params[arg.Index].name)
			}
			return call("rt::make!", args...)
		}
	default:
		return nil
	}
	return &param{form: f, mode: mode}
}

func (p *provider) declareMethod(s *server, name string, params []string, result string) {
	names, types := s.signature()
	for i := range names {
		params = append(params, names[i]+": "+types[i])
	}
	if s.held {
		name += "<'o>"
	}
	head, doc := "fn "+name+call("", params...)+arrow(result), p.about(s.Item, prose.Role(s.Call))
	m := &method{s.function, params, result, s.Slot != nil && s.Slot.Null == spec.Nullable && result == "()"}
	if s.rustName, p.declared = name, append(p.declared, m); m.hasDefault {
		p.methods.item(slices.Concat(doc, code{"#[allow(unused_variables)]"}, block(head))...)
	} else {
		p.methods.item(append(doc, head+";")...)
	}
	if s.returnsPointers() {
		p.returnsPointers = true
		p.noteUnsafe(s.function, "makes its trait unsafe", "The pointers that it returns are valid.")
	}
}

func (p *provider) addShim(s *server, body code) string {
	name := p.module.scope.Claim("serve_" + snake(cname.TrimPrefix(s.Subject, p.api.Prefix)))
	shim := s.shim(name, "P: "+p.trait, nil, body)
	if s.Table == nil {
		shim = slices.Concat(code{"#[doc(hidden)]", "pub " + shim[0]}, shim[1:])
	}
	p.shims.item(shim...)
	return name
}

func (p *provider) printTrait(doc code, bounds ...string) {
	head := "pub trait "
	if p.returnsPointers {
		head, doc = "pub unsafe trait ", unsafeBecause(doc, "The pointers that its functions return are valid as the API requires.")
	}
	head += p.trait
	if bounds = append(p.supers, bounds...); bounds != nil {
		head += ": " + strings.Join(bounds, " + ")
	}
	p.types.item(p.methods...)
	p.safe.item(append(doc, block(head, p.types)...)...)
}

// whyNoProvider returns "" if the plugin can fill in the table r.
func (g *generator) whyNoProvider(r *contract.Record) string {
	for _, c := range r.Functions {
		if why := whyUnbound(c); why != "" && c.Slot.Null != spec.Nullable {
			return c.Name + " cannot be served, as " + why
		}
	}
	if entry := g.homes[r.Info()].api.Entry; r.Provider != spec.PluginSide || entry != nil && entry.Table == r {
		return "it is not a table of its own"
	}
	if why := g.whyNoTable(r); why != "" {
		return why
	}
	return g.record(r).why
}

func (g *generator) printProvider(r *contract.Record) {
	if why := g.whyNoProvider(r); why != "" {
		g.gap(r.Pos, r.Name, "cannot be provided safely", why)
		return
	}
	p := &provider{generator: g, table: r, trait: g.derived(r.Struct, "Impl"), names: cname.Scope{}}
	g.providers[r] = p
	name, raw, data := g.own(r.Struct), g.rawRecord(r.Struct), g.record(r)
	var params []string
	fill := line("let mut raw: raw::%s = rt::blank();", raw.name)
	if data.fields != nil {
		params, fill = []string{"data: &" + living(data.name+generics(data.lifetime), "'_")}, line("let mut raw: raw::%s = rt::put(call, data)?;", raw.name)
		if data.borrows {
			params[0] = strings.Replace(params[0], "'_", "'static", 1)
		}
	}
	if r.ThisField != nil {
		fill = append(fill, raw.fields[r.ThisField.Index].set("raw", "rt::Pointer::new(this)"))
	}
	for _, c := range r.Functions {
		if whyUnbound(c) == "" {
			fill = append(fill, raw.fields[c.Slot.Index].set("raw", "Some("+p.member(c, snake(c.Name))+"::<P>)"))
		}
	}
	fill.add("Ok(raw)")
	body := block(fmt.Sprintf("let fill = |%s: rt::Call<'_>, %s|", used("call", fill), used("this", fill)), fill).closedBy(";")

	var doc, head, how string
	bounds := []string{"Send", "Sync"}
	switch {
	case r.IDs != nil:
		doc, how, bounds = "Returns the table of `P`, for a lookup to answer with. It is filled in once.", "as_extension", nil
		head = "as_extension<P: " + p.trait + ">" + call("", params...) + " -> crate::Offer<P>"
		body = append(body, g.ids(r), "crate::Offer::new(ids, Self::as_extension::<P> as *const (), fill)")
	case madeByPlugin(r):
		doc, how = "Makes an object of `state`, which is dropped when the other side destroys it.", "provide"
		head = "provide<'o, P: " + p.trait + " + 'o>" + call("", append(params, "state: P")...) + " -> crate::Made<'o, raw::" + raw.name + ">"
		body.add("crate::Made::new(state, fill)")
	default:
		doc, how = "Makes a table that calls `state`. Both last until the plugin unloads.", "provide"
		if slices.ContainsFunc(r.Functions, func(c *contract.Call) bool { return c.This == nil }) {
			doc += " A function that is not told its table calls the latest `state` of that type."
		}
		head, bounds = "provide<P: "+p.trait+">"+call("", append(params, "state: P")...)+" -> Self", append(bounds, "'static")
		body = append(body, "let link = rt::provide(state, fill);", "// SAFETY: the table is ours.", "unsafe { Self::linked(link) }")
	}
	p.printTrait(line("/// The functions of a [`%s`] that the plugin provides. See [`%[1]s::%s`].", name, how), bounds...)
	docs, fn := code{"/// " + doc}, "pub fn "
	if data.holdsPointers {
		docs, fn = unsafeBecause(docs, "The pointers in `data` are valid as the API requires."), "pub unsafe fn "
	}
	g.safe.item(block("impl "+g.tableType(r, "'static", "AnyThread"), docs, block(fn+head, body))...)
}
