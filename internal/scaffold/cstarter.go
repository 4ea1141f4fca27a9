package scaffold

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"abikit/internal/contract"
	"abikit/internal/gen/cppgen"
	"abikit/internal/lists"
	"abikit/internal/owned"
	"abikit/internal/spec"
	"abikit/internal/spec/cname"
)

func cStarter(p *plan) (owned.Files, error) { return owned.Files{p.Stem + ".c": writeC(p, false)}, nil }

func cppStarter(p *plan) (owned.Files, error) {
	return owned.Files{p.Stem + ".cpp": writeC(p, true)}, nil
}

// cWriter writes a starter in C or C++. Each definition comes after those that it uses.
type cWriter struct {
	*plan
	cpp         bool
	class       *cppgen.Plugin // nil if the starter uses the C header alone
	names       cname.Scope
	includes    []string
	definitions []string
	statics     map[static]string // by name; "" while it is being written
	host, self  string            // the variables that hold what the load entry point got
}

type static struct {
	record  *contract.Record
	isConst bool
}

func writeC(p *plan, cpp bool) []byte {
	w := &cWriter{plan: p, cpp: cpp, names: cname.NewScope(), statics: map[static]string{}}
	for _, api := range p.Set.Spec.APIs {
		for _, d := range api.Decls {
			w.names[d.Info().Name] = true
		}
	}
	for _, c := range slices.Concat(p.API.Exports, p.API.Functions) { // a parameter would hide a variable of its name
		for _, v := range c.Args {
			w.names[v.Name] = true
		}
	}
	if p.Register != nil {
		for _, v := range p.Callback().Callback.Args {
			w.names[v.Name] = true
		}
	}
	header := p.API.Header
	if w.class = w.pluginClass(); w.class != nil {
		header, w.host = w.class.Header, w.claim("host")
		w.define("static " + w.class.Class + " " + w.host + ";")
	}
	if entry := p.API.Entry; entry != nil {
		w.define(w.exported(entry.Type.Declare(entry.Name)) + " = " + w.initializer(entry.Table, entry.Table, "") + ";")
	}
	for _, c := range lists.Filter(p.API.Exports, func(c *contract.Call) bool { return c.Deprecated == "" || c.Required }) {
		w.function(w.exported(""), c.Name, c)
	}
	head := ""
	for _, header := range slices.Compact(slices.Sorted(slices.Values(w.includes))) {
		head += "#include <" + header + ">\n"
	}
	if head != "" {
		head += "\n"
	}
	return []byte(head + "#include <" + header + ">\n\n" + strings.Join(w.definitions, "\n\n") + "\n")
}

func (w *cWriter) define(text string) { w.definitions = append(w.definitions, text) }

func (w *cWriter) either(c, cpp string) string {
	if w.cpp {
		return cpp
	}
	return c
}

func (w *cWriter) null() string { return w.either("NULL", "nullptr") }

func (w *cWriter) exported(declaration string) string {
	return w.either("", `extern "C" `) + strings.TrimLeft(w.API.ExportMacro+" ", " ") + declaration
}

// claim returns a free name for a definition, in the starter's own style.
func (w *cWriter) claim(name string) string {
	name = strings.ToLower(strings.Join(cname.Words(name), "_"))
	if w.names[name] {
		name = "my_" + name
	}
	return w.names.Claim(name)
}

func (w *cWriter) shortName(r *contract.Record) string {
	return cname.TrimPrefix(cmp.Or(r.Name, "record"), w.API.Prefix)
}

// instance returns the address of the one static value of r, or NULL if that would be within itself.
func (w *cWriter) instance(v *contract.Value, r *contract.Record) string {
	key := static{r, v == nil || v.Type.Pointee().Const}
	if _, begun := w.statics[key]; !begun {
		w.statics[key] = ""
		initializer, name := w.initializer(r, r, ""), w.claim("the_"+w.shortName(r))
		w.define("static " + (&spec.Type{Kind: spec.Named, Decl: r.Struct, Const: key.isConst}).Declare(name) + " = " + initializer + ";")
		w.statics[key] = "&" + name
	}
	return cmp.Or(w.statics[key], w.null())
}

// initializer names the fields that are not zero. C++17 cannot, so it gives them all in order.
// whole is r, or the variant whose header it is.
func (w *cWriter) initializer(r, whole *contract.Record, indent string) string {
	var lines []string
	for _, v := range r.Members {
		switch value := w.fieldValue(v, whole, indent+"    "); {
		case r.Union || v.Name == "" && v.Field.Bitfield:
		case w.cpp && v.Name == "":
			lines = append(lines, "{},")
		case w.cpp:
			lines = append(lines, cmp.Or(value, "{}")+", // "+v.Name)
		case value != "" && v.Name != "":
			lines = append(lines, "."+v.Name+" = "+value+",")
		}
	}
	if lines == nil {
		return w.either("{0}", "{}")
	}
	return "{\n" + indent + "    " + strings.Join(lines, "\n"+indent+"    ") + "\n" + indent + "}"
}

func (w *cWriter) fieldValue(v *contract.Value, whole *contract.Record, indent string) string {
	condition := lists.Find(whole.Conditions, func(c contract.Condition) bool { return c.Field == v })
	switch {
	case v.Role == contract.OwnSize && whole.Name != "":
		return "sizeof(" + (&spec.Type{Kind: spec.Named, Decl: whole.Struct}).Declare("") + ")"
	case condition.Field != nil:
		return cmp.Or(condition.Cases[0].Name, strconv.FormatInt(condition.Cases[0].Int, 10))
	case v.Role == contract.Reserved || v.Field.Deprecated != "" || v.Holder.Union:
		return ""
	case v.Shape == contract.Struct:
		if v != whole.Header {
			whole = v.Record
		}
		if inner := w.initializer(v.Record, whole, indent); strings.Contains(inner, "\n") {
			return inner
		}
	case v.Shape == contract.Inline && v.Meaning == spec.String && v.Type.Underlying().Len > 0:
		return strconv.Quote(w.Name[:min(len(w.Name), v.Type.Underlying().Len-1)])
	case v.Shape == contract.Function && (v.Callback.Slot == v || v.Null == spec.NotNull):
		name := w.claim(w.shortName(v.Holder) + "_" + v.Name)
		w.function("static ", name, v.Callback)
		return name
	}
	return w.value(v)
}

// value returns a constant for v that the spec allows, or "" if zero is that.
func (w *cWriter) value(v *contract.Value) string {
	api := w.API
	switch {
	case v.Meaning == spec.Packed:
		return cmp.Or(api.VersionMacro, fmt.Sprintf("%du << %d | %d", api.Version.Major, api.MinorBits, api.Version.Minor))
	case v.Meaning == spec.Major:
		return cmp.Or(api.MajorMacro, strconv.Itoa(api.Version.Major))
	case v.Meaning == spec.Minor:
		return cmp.Or(api.MinorMacro, strconv.Itoa(api.Version.Minor))
	case v.Owned():
	case v.Shape == contract.Text && v.Type.Pointee().Const:
		return strconv.Quote(w.Name)
	case v.Shape == contract.Variant && v.Null == spec.NotNull:
		variant := v.Elem.Record.Variants[0]
		return w.instance(v, variant) + "." + variant.Header.Name
	case v.Pointee() != nil && !v.Pointee().Unknown && !v.Pointee().IsHostTable():
		return w.instance(v, v.Pointee())
	case v.Null == spec.NotNull && v.Length == nil && v.Shape != contract.Span && v.Shape != contract.Function:
		name, elem := w.claim("no_"+cmp.Or(v.Name, "result")), v.Type.Pointee()
		if elem.Underlying().Kind == spec.Void || elem.Struct() != nil && elem.Struct().Opaque {
			w.define("static char " + name + ";")
			return "(" + v.Type.Declare("") + ")&" + name
		}
		w.define("static " + (&spec.Type{Kind: spec.Array, Elem: elem, Len: max(v.Count, 1)}).Declare(name) + w.either(";", "{};"))
		return name
	}
	return ""
}

// function defines c under a name, after a storage class or an export macro.
func (w *cWriter) function(prefix, name string, c *contract.Call) {
	sig := *c.Signature
	sig.Params = nil
	for i, p := range c.Signature.Params {
		named := *p
		named.Name = cmp.Or(p.Name, fmt.Sprint("arg", i))
		sig.Params = append(sig.Params, &named)
	}
	b := &cBody{cWriter: w, call: c, params: sig.Params, used: map[*contract.Value]bool{}}
	b.write()
	var unused []string
	for _, v := range lists.Filter(c.Args, func(v *contract.Value) bool { return !b.used[v] }) {
		unused = append(unused, "(void)"+sig.Params[v.Index].Name+";")
	}
	body := "{}"
	if lines := append(unused, b.lines...); lines != nil {
		body = "{\n    " + strings.Join(lines, "\n    ") + "\n}"
	}
	w.define(prefix + sig.Declare(name) + " " + body)
}

// cBody writes the statements of one function.
type cBody struct {
	*cWriter
	call   *contract.Call
	params []*spec.Param
	used   map[*contract.Value]bool
	lines  []string
}

func (b *cBody) add(format string, args ...any) {
	b.lines = append(b.lines, fmt.Sprintf(format, args...))
}

func (b *cBody) arg(v *contract.Value) string {
	b.used[v] = true
	return b.params[v.Index].Name
}

func (b *cBody) write() {
	c := b.call
	switch {
	case b.class != nil && c == b.API.Load:
		b.loadClass()
		return
	case b.class != nil && c == b.API.Unload:
		b.add("%s.unload();", b.host)
	case c == b.API.Load && cmp.Or(b.Register, b.Greet) != nil:
		b.load()
	case b.Register != nil && c == b.Callback().Callback && b.Greet != nil && b.host != "":
		b.add("%s;", b.hostCall(b.Greet, ""))
	case c.Entry == spec.DestroyEntry && c.This != nil && c.This.Object.Create != nil:
		b.includes = append(b.includes, "stdlib.h")
		b.add("free((void *)%s);", b.arg(c.This))
	}
	made := ""
	if c.Makes != nil {
		made = b.create()
	}
	for _, v := range c.Args {
		b.output(v, made)
	}
	if c.Result != nil {
		b.add("return %s;", b.result(made))
	}
}

func (b *cBody) load() {
	table, handle := b.HostTable(), lists.Find(b.call.Args, func(v *contract.Value) bool { return v.Supply == contract.Handle })
	b.host = b.claim("host")
	variables := "static " + table.Type.Declare(b.host) + ";"
	b.add("%s = %s;", b.host, b.arg(table))
	takesHandle := func(c *contract.Call) bool { return c != nil && c.With(contract.Self) != nil }
	if field := table.Pointee().SelfField; field != nil {
		b.self = b.host + "->" + field.Name
	} else if takesHandle(b.Register) || takesHandle(b.Greet) {
		b.self = b.claim("plugin")
		variables += "\nstatic " + handle.Type.Declare(b.self) + ";"
		b.add("%s = %s;", b.self, b.arg(handle))
	}
	b.definitions = slices.Insert(b.definitions, 0, variables)
	if b.Register == nil {
		b.add("%s;", b.hostCall(b.Greet, ""))
		return
	}
	callback := b.claim("handle_" + strings.TrimPrefix(strings.Join(cname.Lower(b.Register.Name), "_"), "on_"))
	b.function("static ", callback, b.Callback().Callback)
	b.add("%s;", b.hostCall(b.Register, callback))
}

func (b *cBody) hostCall(c *contract.Call, callback string) string {
	var args []string
	for _, v := range c.Args {
		arg := "1"
		switch {
		case b.class != nil && (v.Role == contract.Self || v.Role == contract.Context):
			continue
		case v.Role == contract.Self:
			arg = b.self
		case v.Role == contract.Context:
			arg = b.null()
		case v.Shape == contract.Function:
			arg = callback
		case v.Shape == contract.Text && c == b.Greet:
			arg = strconv.Quote(b.Greeting())
		case v.Shape == contract.Text:
			arg = strconv.Quote(b.Name)
		case v.Enum != nil && len(v.Enum.Values) > 0:
			arg = v.Enum.Values[0].Name
		}
		args = append(args, arg)
	}
	if b.class != nil {
		return b.host + "." + b.class.Method(c) + "(" + strings.Join(args, ", ") + ")"
	}
	return b.host + "->" + c.Name + "(" + strings.Join(args, ", ") + ")"
}

// create allocates the object that the call makes, and returns its variable.
func (b *cBody) create() string {
	b.includes = append(b.includes, "stdlib.h")
	made, name := b.call.Makes, b.names.Claim("made")
	delete(b.names, name)
	r := made.Pointee()
	if r == nil || r.Unknown {
		b.add("%s = %scalloc(1, 1); %s", made.Type.Declare(name), b.either("", "("+made.Type.Declare("")+")"), b.either("/* make room for its state here */", "// make room for its state here"))
		return name
	}
	pointer := spec.PointerTo(&spec.Type{Kind: spec.Named, Decl: r.Struct})
	b.add("%s = %smalloc(sizeof *%s);", pointer.Declare(name), b.either("", "("+pointer.Declare("")+")"), name)
	b.includes = append(b.includes, "string.h")
	b.add("if (%s) memcpy(%[1]s, %s, sizeof *%[1]s);", name, b.instance(nil, r))
	return name
}

// output gives a value to an argument that the callee must write.
func (b *cBody) output(v *contract.Value, made string) {
	guard := ""
	if v.Null != spec.NotNull {
		guard = "if (" + b.params[v.Index].Name + ") "
	}
	switch {
	case v.Role == contract.Handshake:
		b.add("*%s = 0;", b.arg(v.Length))
	case v.Role == contract.Filled && v.Meaning == spec.String:
		b.add("if (%s && %s > 0) *%[1]s = 0;", b.arg(v), b.arg(v.Length))
	case v.Role != contract.Output || v.Dir != spec.Out || v.Elem.Shape == contract.Inline || v.Elem.Record != nil && v.Elem.Record.Extensible:
	case v.Elem == b.call.Makes:
		b.add("%s*%s = %s;", guard, b.arg(v), made)
	case v.Elem.Shape == contract.Struct:
		b.add("%s*%s = %s;", guard, b.arg(v), b.instance(nil, v.Elem.Record)[1:])
	default:
		b.add("%s*%s = %s;", guard, b.arg(v), b.orZero(v.Elem))
	}
}

func (b *cBody) orZero(v *contract.Value) string {
	switch value := b.value(v); {
	case value != "":
		return value
	case v.Owned() && v.Null == spec.NotNull:
		b.includes = append(b.includes, "stdlib.h")
		return b.either("", "("+v.Type.Declare("")+")") + fmt.Sprintf("calloc(1, %d)", max(1, cmp.Or(v.Elem, new(contract.Value)).Size))
	case v.Type.Pointee() != nil:
		return b.null()
	case v.Shape == contract.Struct:
		return b.instance(nil, v.Record)[1:]
	case v.Enum != nil && len(v.Enum.Values) > 0:
		return v.Enum.Values[0].Name
	}
	return "0"
}

func (b *cBody) result(made string) string {
	c, v := b.call, b.call.Result
	switch {
	case c.Makes == v:
		return made
	case c.Ending == contract.WithOutcome:
		return c.Successes[0].Name
	case c.Ending == contract.WithOK && v.Type.Underlying().Scalar == "bool":
		return "true"
	case c.Ending == contract.WithOK || c.Ending == contract.WithHandle || b.counts(c):
		return "1"
	case v.Shape == contract.Extension:
		for _, r := range lists.Filter(v.Extensions, hasExtension) {
			b.includes = append(b.includes, "string.h")
			b.add("if (strcmp(%s, %s) == 0) return %s;", b.arg(v.ID), r.IDs[0].Name, b.instance(v, r))
		}
	case c.Lists != nil && v.Null != spec.NotNull && v.Type.Pointee() != nil && b.value(v) != "":
		return fmt.Sprintf("%s == 0 ? %s : %s", b.arg(c.Lists), b.value(v), b.null())
	case c == b.API.Load && v.Type.Pointee() != nil && v.Null != spec.NotNull: // NULL would say that it failed
		required := *v
		required.Value = &spec.Value{Type: v.Type, Null: spec.NotNull}
		return b.value(&required)
	}
	return b.orZero(v)
}
