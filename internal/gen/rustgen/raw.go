package rustgen

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"abikit/internal/contract"
	"abikit/internal/gen/prose"
	"abikit/internal/spec"
	"abikit/internal/spec/cname"
)

func (g *generator) printRaw() {
	g.raw.item(innerDocs("The declarations of " + g.api.Header + ", as C has them.")...)
	g.raw.item("#![allow(non_camel_case_types, non_snake_case, non_upper_case_globals, unused_imports)]")
	g.raw.item("use crate::{ffi::*, rt};")
	for _, m := range g.modules {
		if slices.Contains(g.api.Uses, m.api.API) {
			g.raw.item("pub use crate::" + m.name + "::raw::*;")
		}
	}
	for _, d := range g.api.Decls {
		g.raw.item(g.rawDecl(d)...)
	}
}

func (g *generator) rawDecl(d spec.Decl) code {
	item, name := d.Info(), g.rawName(d)
	switch d := d.(type) {
	case *spec.Const:
		typ, value := g.literal(d.Value, false)
		return append(g.docs(item), fmt.Sprintf("pub const %s: %s = %s;", name, typ, value))
	case *spec.Enum:
		return g.rawEnum(d)
	case *spec.Struct:
		g.rawRecord(d)
	case *spec.Alias:
		g.declareInPlace(d.Type, d.Name+"_type")
		c := g.docs(item)
		if sig := d.Type.PlainFunc(); sig != nil {
			c = g.rawCallDocs(g.set.Call(sig))
		}
		g.noteNoCall(item, d.Name, d.Type)
		return append(c, fmt.Sprintf("pub type %s = %s;", name, g.rawType(d.Type, "")))
	case *spec.Snippet:
		g.gap(d.Pos, d.Name, "is left out", "it is C text")
	case *spec.Unsupported:
		g.gap(d.Pos, d.Name, "is opaque", d.Reason)
		return block("rt::opaque!", g.docs(item), code{name})
	case *spec.Export:
		return g.rawExport(d)
	case *spec.Variable:
		g.declareInPlace(d.Type, d.Name+"_type")
		mutable := "mut "
		if isConst(d.Type) {
			mutable = ""
		}
		return block(`extern "C"`, g.docs(item, prose.Variable(d)), g.linkName(d), line("pub static %s%s: %s;", mutable, name, g.rawType(d.Type, "")))
	}
	return nil
}

// rawEnum follows MSVC in cutting the values of a wide enum down to an int.
func (g *generator) rawEnum(e *spec.Enum) code {
	name, usual, cut := g.rawName(e), g.scalarType(e.Scalar(), ""), ""
	c := perTarget(func(t int) code {
		typ, target := usual, spec.AllTargets[t]
		if info, _ := target.Number(&spec.Type{Kind: spec.Named, Decl: e}); info.Size < target.Scalar(e.Scalar()).Size {
			typ, cut = fixedType(info), "_"+fixedType(target.Scalar(e.Scalar()))+" as "+name
		}
		return append(g.docs(e.Info()), fmt.Sprintf("pub type %s = %s;", name, typ))
	})
	for _, v := range e.Values {
		c = append(c, g.enumeratorDocs(e, v)...)
		c.add("pub const %s: %s = %s%s;", g.rawName(v), name, enumNumber(e, v), cut)
	}
	return c
}

// rawExport declares the function, and the type of a pointer to it.
func (g *generator) rawExport(e *spec.Export) (c code) {
	if why := whyNoCall(e.Func); why != "" {
		g.gap(e.Pos, e.Name, "is left out", why)
		return nil
	}
	c = block(`extern "C"`, g.rawCallDocs(g.set.Call(e.Func)), g.linkName(e), line("pub fn %s%s;", g.rawName(e), g.rawSignature(e.Func, "")))
	if e.PointerType != "" {
		c.item(append(docs(nil, "A pointer to "+e.Name+"."),
			fmt.Sprintf("pub type %s = %s;", identifier(g.rawScope, e.PointerType), g.rawType(spec.PointerTo(&spec.Type{Kind: spec.Function, Func: e.Func}), "")))...)
	}
	return c
}

func (g *generator) linkName(d declared) code {
	if strings.TrimPrefix(g.rawName(d), "r#") == d.Info().Name {
		return nil
	}
	return line("#[link_name = %s]", quote(d.Info().Name))
}

func (g *generator) rawCallDocs(c *contract.Call) code {
	return g.docs(c.Item, slices.Concat([]string{prose.Role(c)}, prose.Params(c), []string{prose.Result(c), prose.Refusals(c), prose.Thread(c.Signature)})...)
}

var scalarTypes = map[spec.Scalar]string{
	"bool": "bool", "char": "c_char", "signed char": "c_schar", "unsigned char": "c_uchar", "short": "c_short", "unsigned short": "c_ushort",
	"int": "c_int", "unsigned int": "c_uint", "long": "c_long", "unsigned long": "c_ulong", "long long": "c_longlong", "off_t": "c_long",
	"unsigned long long": "c_ulonglong", "long double": "LongDouble",
	"size_t": "usize", "uintptr_t": "usize", "ssize_t": "isize", "ptrdiff_t": "isize", "intptr_t": "isize",
}

func fixedType(info spec.ScalarInfo) string {
	switch {
	case info.Canonical == spec.VaList:
		return fmt.Sprintf("[u64; %d]", info.Size/8)
	case info.Float:
		return fmt.Sprint("f", 8*info.Size)
	case info.Signed:
		return fmt.Sprint("i", 8*info.Size)
	}
	return fmt.Sprint("u", 8*info.Size)
}

// uniformType returns the type of a scalar that is the same on every target, or "".
func uniformType(s spec.Scalar) string {
	typ := fixedType(spec.LinuxAMD64.Scalar(s))
	if slices.ContainsFunc(spec.AllTargets, func(t *spec.Target) bool { return fixedType(t.Scalar(s)) != typ }) {
		return ""
	}
	return typ
}

// scalarType puts prefix before the names that are in the raw module, as the functions below do.
func (g *generator) scalarType(s spec.Scalar, prefix string) string {
	if typ := cmp.Or(scalarTypes[s], uniformType(s)); typ != "" {
		return typ
	}
	if g.once[s] == "" {
		g.once[s] = identifier(g.rawScope, string(s))
		g.raw.item(perTarget(func(t int) code { return line("pub type %s = %s;", g.once[s], fixedType(spec.AllTargets[t].Scalar(s))) })...)
	}
	return prefix + g.once[s]
}

func (g *generator) rawType(t *spec.Type, prefix string) string {
	switch t.Kind {
	case spec.Basic:
		return g.scalarType(t.Scalar, prefix)
	case spec.Named:
		if g.homes[t.Decl.Info()] == nil { // no API lists it
			g.declare(t.Decl, cmp.Or(t.Decl.Info().Name, "unnamed"))
			g.raw.item(g.rawDecl(t.Decl)...)
		}
		return prefix + g.rawName(t.Decl)
	case spec.Array:
		return fmt.Sprintf("[%s; %d]", g.rawType(t.Elem, prefix), max(t.Len, 0))
	case spec.Function:
		if whyNoCall(t.Func) == "" {
			return `unsafe extern "C" fn` + g.rawSignature(t.Func, prefix)
		}
	case spec.Pointer:
		switch sig := t.Callback(); {
		case sig != nil && whyNoCall(sig) == "":
			return "Option<" + g.rawType(t.Elem, prefix) + ">"
		case sig != nil || isConst(t.Elem):
			return "*const " + g.rawType(t.Elem, prefix)
		}
		return "*mut " + g.rawType(t.Elem, prefix)
	}
	return "c_void"
}

func isConst(t *spec.Type) bool {
	if alias, ok := t.Decl.(*spec.Alias); ok && !t.Const {
		return isConst(alias.Type)
	}
	return t.Const || t.Kind == spec.Array && isConst(t.Elem)
}

// rawParamType knows that each target passes a va_list by its address.
func (g *generator) rawParamType(t *spec.Type, prefix string) string {
	if t.Underlying().Scalar == spec.VaList {
		return "*mut c_void"
	}
	return g.rawType(t, prefix)
}

func (g *generator) rawSignature(sig *spec.Signature, prefix string) string {
	var params []string
	scope := cname.Scope{}
	for i, p := range sig.Params {
		name := notInName().ReplaceAllString(paramName(p.Name, i), "_")
		if prefix != "" { // only a raw module allows C's style
			name = snake(name)
		}
		params = append(params, plain(scope, name)+": "+g.rawParamType(p.Type, prefix))
	}
	if sig.Variadic {
		params = append(params, "...")
	}
	return call("", params...) + g.rawResult(sig, prefix)
}

func paramName(name string, index int) string { return cmp.Or(name, fmt.Sprint("arg", index+1)) }

func (g *generator) rawResult(sig *spec.Signature, prefix string) string {
	if sig.Result.Type.Underlying().Kind == spec.Void {
		return ""
	}
	return " -> " + g.rawType(sig.Result.Type, prefix)
}

// whyNoCall returns "" if Rust passes a function's arguments as C does.
func whyNoCall(sig *spec.Signature) string {
	if sig.Convention != "" {
		return "it has the calling convention " + sig.Convention
	}
	types := []*spec.Type{sig.Result.Type}
	for _, p := range sig.Params {
		types = append(types, p.Type)
	}
	for _, t := range types {
		if t.Underlying().Kind != spec.Void && !passable(t) {
			return "Rust cannot pass " + t.String()
		}
	}
	return ""
}

func passable(t *spec.Type) bool {
	switch t = t.Underlying(); {
	case t.Kind == spec.Array:
		return passable(t.Elem)
	case t.Struct() != nil:
		s := t.Struct()
		return !s.Opaque && !s.Outside && !slices.ContainsFunc(s.Fields, func(f *spec.Field) bool { return !passable(f.Type) })
	}
	return t.Scalar != "long double" && (t.Kind != spec.Named || t.Enum() != nil)
}

func (g *generator) noteNoCall(item *spec.Item, subject string, t *spec.Type) {
	if sig := t.Innermost().Func; sig != nil && whyNoCall(sig) != "" {
		g.gap(item.Pos, subject, "is a raw address", whyNoCall(sig))
	}
}

// conditions are parallel to spec.AllTargets, which has two for each system.
var conditions = []string{
	`all(unix, target_arch = "x86_64")`, `all(unix, target_arch = "aarch64")`,
	`all(windows, target_env = "gnu")`, `all(windows, target_env = "msvc")`,
}

// perTarget prints an item once for each form that it takes on the targets.
func perTarget(item func(target int) code) (c code) {
	var forms []code
	for t := range spec.AllTargets {
		forms = append(forms, item(t))
	}
	if !slices.ContainsFunc(forms, func(other code) bool { return !slices.Equal(other, forms[0]) }) {
		return forms[0]
	}
	for t := 0; t < len(forms); t++ {
		form, condition := forms[t], conditions[t]
		if t%2 == 0 && slices.Equal(form, forms[t+1]) {
			condition = []string{"unix", "windows"}[t/2]
			t++
		}
		below := slices.IndexFunc(form, func(text string) bool { return !strings.HasPrefix(text, "///") })
		if below >= 0 {
			c.item(slices.Insert(form, below, "#[cfg("+condition+")]")...)
		}
	}
	return c
}
