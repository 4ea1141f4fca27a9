package rustgen

import (
	"fmt"
	"slices"
	"strings"

	"abikit/internal/contract"
	"abikit/internal/lists"
	"abikit/internal/spec"
)

// Starter describes the smallest plugin of an API. It answers each call with success, each
// list that it gives has one item, and it makes the objects that it is asked for.
type Starter struct {
	API            *contract.API
	Name, Greeting string

	// It passes a closure to Register as it loads. That closure calls Greet or, if there is
	// none, the load does. Either may be nil, and [Starter.Files] makes it so if it has no safe form.
	Register, Greet *contract.Call

	Offers func(extension *contract.Record) bool
	Counts func(*contract.Call) bool // whether the call says how long a list is
}

// Files returns src/lib.rs and the settings that it is formatted with. The crate that
// [Emit] makes of set is its dependency.
func (s *Starter) Files(set *contract.Set) (map[string][]byte, error) {
	g := generate(set)
	g.module = lists.Find(g.modules, func(m *module) bool { return m.api == s.API })
	if g.traits[g.name] == nil {
		return nil, fmt.Errorf("the entry points of %s have no form in Rust; abigen --lang rust says why", s.API.Name)
	}
	for _, c := range []**contract.Call{&s.Register, &s.Greet} {
		if m := g.callers[*c]; m == nil || m.conditions != nil {
			*c = nil
		}
	}
	w := &starterWriter{generator: g, Starter: s, types: map[*provider]string{}}
	plugin := w.implement(g.traits[g.name], "")
	w.items.item(fmt.Sprintf("%s::%s::export!(%s);", Crate, g.name, plugin))
	for i, text := range w.items {
		w.items[i] = strings.ReplaceAll(text, "crate::", Crate+"::")
	}
	file := w.imports()
	file.item(w.items...)
	settings, err := handWritten.ReadFile("crate/rustfmt.toml")
	return map[string][]byte{"src/lib.rs": []byte(format(file)), "rustfmt.toml": settings}, err
}

type starterWriter struct {
	*generator
	*Starter
	items code
	types map[*provider]string // the type that implements each trait
}

func (w *starterWriter) imports() (c code) {
	mentioned := func(names string) []string {
		return lists.Filter(strings.Fields(names), func(name string) bool { return used(name, w.items) == name })
	}
	c.add("use %s::%s::*;", Crate, w.name)
	if mentioned("c_char c_int c_long c_longlong c_schar c_short c_uchar c_uint c_ulong c_ulonglong c_ushort c_void") != nil {
		c.add("use %s::ffi::*;", Crate)
		slices.Sort(c)
	}
	if names := mentioned("AnyThread Error LoadResult MainThread Version"); len(names) > 1 {
		c.add("use %s::{%s};", Crate, list(names))
	} else if names != nil {
		c.item(fmt.Sprintf("use %s::%s;", Crate, names[0]))
	}
	for _, name := range mentioned("Cow Cell") {
		c.add("use std::%s::%s;", map[string]string{"Cow": "borrow", "Cell": "cell"}[name], name)
	}
	return c
}

// implement prints a trait's impl, for the type on or else for a new one, and returns that type.
func (w *starterWriter) implement(p *provider, on string) string {
	if w.types[p] != "" {
		return w.types[p]
	}
	var head, body code
	if on == "" {
		on = w.scope.Claim("My" + strings.TrimSuffix(p.trait, "Impl"))
		head = code{"struct " + on + ";"}
	}
	w.types[p] = on
	for _, instance := range p.instances {
		name, _, _ := strings.Cut(instance, "<")
		head.item("struct My" + name + ";")
		body.add("type %s = My%s;", instance, name)
	}
	for _, m := range p.declared {
		if !m.hasDefault {
			body.item(w.define(m, on)...)
		}
	}
	w.items.item(head...)
	if p.returnsPointers {
		w.items.item(append(code{"// SAFETY: each pointer that it returns is NULL."}, block("unsafe impl "+p.trait+" for "+on, body)...)...)
	} else {
		w.items.item(block("impl "+p.trait+" for "+on, body)...)
	}
	return on
}

func (w *starterWriter) define(m *method, self string) code {
	var body code
	values := w.values(m.function, self)
	switch {
	case m.Call == w.api.Load && len(m.valueTypes()) > 0:
		body = append(w.load(m), "Ok((Self, "+tuple(values)+"))")
	case m.Call == w.api.Load:
		body = append(w.load(m), "Ok(Self)")
	case m.Lists != nil && m.result != nil && m.result.optional && values[0] != "None" && len(values) == 1:
		body = append(block("if "+m.params[m.Lists.Index].name+" > 0", code{"return None;"}), values[0])
	default:
		body = success(m.function, values)
	}
	params := slices.Clone(m.rustParams)
	for i, param := range params {
		if name, typ, found := strings.Cut(param, ": "); found {
			params[i] = used(name, body) + ": " + typ
		}
	}
	return block("fn "+m.rustName+call("", params...)+arrow(m.rustResult), body)
}

func success(f *function, values []string) code {
	switch {
	case f.fallible():
		return code{call("Ok", tuple(values))}
	case f.mayLack():
		return code{call("Some", tuple(values))}
	case values == nil:
		return nil
	}
	return code{tuple(values)}
}

func (w *starterWriter) load(m *method) code {
	host := lists.Find(m.params, func(p *param) bool { return p.Supply == contract.HostTable })
	register, greet := w.callers[w.Register], w.callers[w.Greet]
	var greeting code
	if greet != nil {
		greeting = code{w.hostCall(greet, host.name, w.Greeting, "") + ";"}
		if greet.fallible() {
			greeting[0] = "let _ = " + greeting[0]
		}
	}
	if register == nil {
		return greeting
	}
	closure := register.closures[0]
	names, types := closure.signature()
	if greet != nil && greet.Thread != nil && closure.Thread == nil { // the closure may run on any thread
		greeting = block(fmt.Sprintf("if let Some(%s) = %[1]s.try_main()", host.name), greeting)
	}
	params := []string{used(host.name, greeting) + ": " + w.tableType(host.Pointee(), "", closure.thread)}
	for i, name := range names {
		params = append(params, "_"+strings.TrimLeft(name, "_")+": "+types[i])
	}
	name := w.scope.Claim("handle_" + strings.TrimPrefix(snake(w.Register.Name), "on_"))
	body := append(greeting, success(closure.function, w.values(closure.function, ""))...)
	w.items.item(block("fn "+name+call("", params...)+arrow(w.returns(closure.function, closure.valueTypes())), body)...)
	if register.fallible() {
		return code{w.hostCall(register, host.name, w.Name, name) + "?;"}
	}
	return code{w.hostCall(register, host.name, w.Name, name) + ";"}
}

func (w *starterWriter) hostCall(m *caller, host, text, closure string) string {
	var args []string
	for _, p := range m.params {
		arg := "1"
		switch {
		case p.mode == implicit:
			continue
		case p.mode == callback:
			arg = closure
		case p.Shape == contract.Text:
			arg = quote(text)
		case p.kind == coded && p.Enum != nil && len(p.Enum.Values) > 0:
			arg = w.enumerator(p.Enum, p.Enum.Values[0])
		case p.form.name == "bool":
			arg = "true"
		case p.kind == coded:
			arg = call(p.form.name, arg)
		case isFloat(p.Type):
			arg = "1.0"
		}
		if p.optional {
			arg = call("Some", arg)
		}
		args = append(args, arg)
	}
	return call(host+"."+m.rustName, args...)
}

// values returns what a function of the type self gives.
func (w *starterWriter) values(f *function, self string) (values []string) {
	switch {
	case f.result == nil:
	case w.Counts(f.Call):
		values = []string{"1"}
	case f.ending == contract.WithHandle:
		values = []string{call(f.result.name, "1")}
	case f.Result.Shape == contract.Extension && f.result.kind != asIs:
		values = []string{"None"}
		if r := lists.Find(f.Result.Extensions, w.Offers); w.providers[r] != nil {
			w.implement(w.providers[r], self)
			values[0] = call("Some", call(w.ref(r.Struct, "")+"::as_extension::<Self>", w.data(r)...))
		}
	default:
		values = []string{w.value(f.result, f.Makes == f.Result)}
	}
	for _, p := range f.answers() {
		if p.mode == output {
			values = append(values, w.value(p.form, f.Makes == p.Value))
		} else {
			values = append(values, "Default::default()")
		}
	}
	return values
}

func (w *starterWriter) data(table *contract.Record) []string {
	if r := w.record(table); r.fields != nil {
		return []string{"&" + w.recordValue(r)}
	}
	return nil
}

// value returns one that the spec allows.
func (w *starterWriter) value(f *form, isMade bool) string {
	value := "Default::default()"
	switch r := f.Pointee(); {
	case f.isNumber() && isFloat(f.Type):
		return "0.0"
	case f.isNumber():
		return "0"
	case f.kind == asIs && f.Shape == contract.Function:
		return "None"
	case f.kind == asIs && f.Type.Pointee() != nil && isConst(f.Type.Pointee()):
		return "std::ptr::null()"
	case f.kind == asIs && f.Type.Pointee() != nil:
		return "std::ptr::null_mut()"
	case f.Meaning == spec.Packed:
		return "VERSION"
	case f.kind == asIs && f.Shape == contract.Struct:
		return value
	case f.kind == text, f.Shape == contract.Inline && f.Meaning == spec.String && f.Type.Underlying().Len > len(w.Name):
		value = quote(w.Name) + ".into()"
	case w.providers[r] != nil && r.IDs == nil:
		value = call(w.ref(r.Struct, "")+"::provide", append(w.data(r), w.implement(w.providers[r], ""))...)
		if w.record(r).holdsPointers {
			value = "unsafe { " + value + " }"
		}
	case isMade && f.encoder != nil:
		value, _, _ = strings.Cut(strings.Replace(f.name, "Self::", "My", 1), "<")
	case f.kind == pointee && f.Place != nil:
		value = call("Box::new", w.value(f.elem, false))
	case f.kind == pointee:
		value = w.value(f.elem, false)
	case f.Shape == contract.Struct && f.Place == nil || f.Shape == contract.Struct && f.Arms == nil:
		value = w.recordValue(w.record(f.Record))
	case f.optional:
		return "None"
	case f.noDefault:
		return "todo!()"
	}
	if f.optional {
		return call("Some", value)
	}
	return value
}

// recordValue gives the fields for which the default will not do.
func (w *starterWriter) recordValue(r *record) string {
	var fields []string
	for _, f := range r.fields {
		value := w.value(f.form, false)
		if r.mayLack(f.Value) {
			value = "None"
		}
		if f.Meaning == spec.Major || f.Meaning == spec.Minor {
			value = "VERSION." + f.Meaning.String() + " as _"
		}
		if r.noDefault || strings.Contains(value, `"`) {
			fields = append(fields, f.name+": "+value)
		}
	}
	name := w.ref(r.Struct, "")
	if r.Table {
		name = w.ref(r.Struct, "Data")
	}
	switch {
	case fields == nil:
		return name + "::default()"
	case len(fields) < len(r.fields):
		fields = append(fields, "..Default::default()")
	}
	return literal(name, fields)
}
