package cgen

import (
	"strconv"
	"strings"

	"abikit/internal/clex"
	"abikit/internal/contract"
	"abikit/internal/gen/prose"
	"abikit/internal/spec"
)

func (h *header) decl(d spec.Decl) {
	_, isConst := d.(*spec.Const)
	if !isConst || !h.inConsts {
		h.blank()
	}
	h.inConsts = isConst

	switch d := d.(type) {
	case *spec.Const:
		h.describe(&d.Item, h.api.First)
		h.linef("#define %s %s", d.Name, Literal(d.Value))
		h.deprecateMacro(&d.Item)
	case *spec.Enum:
		h.enum(d)
	case *spec.Struct:
		h.structure(d)
	case *spec.Alias:
		if sig := d.Callback(); sig != nil && d.Type.Kind == spec.Pointer {
			h.describeFunc(&d.Item, h.set.Call(sig), "")
		} else {
			h.describe(&d.Item, h.api.First)
		}
		h.declaration(h.deprecation(&d.Item)+"typedef ", &spec.Field{Item: d.Item, Value: spec.Value{Type: d.Type}})
	case *spec.Variable:
		h.describe(&d.Item, h.api.First, prose.Variable(d))
		lead := "extern "
		if d.Entry && h.api.ExportMacro != "" {
			lead = h.api.ExportMacro + " " + lead
		}
		h.declaration(h.deprecation(&d.Item)+lead, &spec.Field{Item: d.Item, Value: spec.Value{Type: d.Type}})
	case *spec.Export:
		h.export(d)
	case *spec.Snippet:
		h.snippet(d)
	case *spec.Unsupported:
		h.describe(&d.Item, h.api.First)
		h.verbatim(d.Tokens)
	}
}

// describe writes an item's comment. It gives the minor if that is not the one
// that a reader would assume.
func (h *header) describe(item *spec.Item, assumed spec.Version, notes ...string) {
	since := ""
	if assumed.Before(item.Since) {
		since = prose.SinceSentence(h.api.API, item)
	}
	doc := strings.TrimSpace(item.Doc)
	facts := prose.Join(prose.Join(notes...), since, prose.Deprecation(item))
	if line := prose.Join(doc, facts); strings.HasSuffix(doc, ".") && len(line) <= h.commentWidth() {
		doc, facts = line, ""
	}
	h.comment(doc, facts)
}

func (h *header) describeFunc(item *spec.Item, c *contract.Call, caveat string) {
	rules := prose.Params(c)
	params := prose.Join(rules...)
	if len(params) > h.commentWidth() {
		params = strings.Join(rules, "\n")
	}
	h.comment(item.Doc, prose.Role(c), params, prose.Join(prose.Result(c), prose.Refusals(c), caveat),
		prose.Join(prose.Thread(c.Signature), prose.SinceSentence(h.api.API, item), prose.Deprecation(item)))
}

// Literal spells the value of a constant as its macro has it.
func Literal(v spec.Literal) string {
	switch {
	case v.Kind == spec.TextLiteral:
		return quote(v.Text)
	case v.C != "":
		return parenthesize(v.C)
	case v.Kind == spec.FloatLiteral:
		return parenthesize(strconv.FormatFloat(v.Float, 'e', -1, 64) + literalSuffixes[v.Type])
	case strings.HasPrefix(literalSuffixes[v.Type], "u"):
		return strconv.FormatUint(uint64(v.Int), 10) + literalSuffixes[v.Type]
	}
	return parenthesize(strconv.FormatInt(v.Int, 10) + literalSuffixes[v.Type])
}

var literalSuffixes = map[spec.Scalar]string{
	"unsigned int": "u", "long": "l", "unsigned long": "ul", "long long": "ll", "unsigned long long": "ull",
	"float": "f", "long double": "L",
}

// parenthesize keeps an expression whole wherever its macro is expanded.
func parenthesize(expr string) string {
	tokens := clex.Tokens(expr)
	if len(tokens) == 1 || clex.TextAt(tokens, 0) == "(" && clex.Closing(tokens, 0) == len(tokens)-1 {
		return expr
	}
	return "(" + expr + ")"
}

func (h *header) enum(e *spec.Enum) {
	if len(e.Values) == 0 { // C has no empty enum, and an older minor may leave one
		if e.Naming == spec.TagAndTypedef || e.Naming == spec.TypedefOnly {
			h.linef("typedef %s %s;", e.Scalar(), e.Name)
		}
		return
	}
	h.describe(&e.Item, h.api.First)
	open, end := h.braces("enum ", &e.Item, e.Naming)
	h.linef("%s", open)
	h.depth++
	for i, v := range e.Values {
		item, comma := v.Item, ","
		if i == len(e.Values)-1 {
			comma = ""
		}
		item.Doc = prose.EnumValue(v)
		h.describe(&item, e.Since)
		name := v.Name
		if v.Deprecated != "" {
			name += " " + h.macroStem() + "_DEPRECATED_VALUE_(" + quote(v.Deprecated) + ")"
		}
		h.linef("%s = %s%s", name, prose.Integer(v.Value, e.Flags), comma)
	}
	h.depth--
	h.linef("%s", end)
}

// braces returns the lines around the body of an enum, a struct or a union.
// keyword ends in a space.
func (h *header) braces(keyword string, item *spec.Item, naming spec.Naming) (open, end string) {
	switch deprecation := h.deprecation(item); naming {
	case spec.TagAndTypedef:
		return deprecation + "typedef " + keyword + item.Name + " {", "} " + item.Name + ";"
	case spec.TagOnly:
		return keyword + deprecation + item.Name + " {", "};"
	case spec.TypedefOnly:
		return deprecation + "typedef " + keyword + "{", "} " + item.Name + ";"
	}
	return keyword + "{", "};"
}

func (h *header) export(e *spec.Export) {
	h.describeFunc(&e.Item, h.set.Call(e.Func), "")
	if e.Prototype {
		h.linef("%s%s", h.deprecation(&e.Item), Prototype(h.api.API, e))
	} else {
		h.linef("/* %s */", Prototype(h.api.API, e))
	}
	if e.PointerType != "" {
		h.linef("typedef %s;", spec.PointerTo(&spec.Type{Kind: spec.Function, Func: e.Func}).Declare(e.PointerType))
	}
	if e.SymbolMacro != "" {
		h.linef("#define %s %s", e.SymbolMacro, quote(e.Name))
	}
}

// Prototype spells the declaration of an export of api.
func Prototype(api *spec.API, e *spec.Export) string {
	if e.Attribute != "" {
		return e.Attribute + " " + e.Func.Declare(e.Name) + ";"
	}
	if api.ExportMacro != "" { // whichever side defines it must export it
		return api.ExportMacro + " " + e.Func.Declare(e.Name) + ";"
	}
	return e.Func.Declare(e.Name) + ";"
}

func (h *header) snippet(s *spec.Snippet) {
	// It may use members of its own minor, which an older target hides.
	guarded := h.api.TargetMacro != "" && h.api.First.Before(s.Since)
	if guarded {
		h.ifTargeted(s.Since)
	}
	h.describe(&s.Item, h.api.First)
	h.verbatim(s.C)
	if guarded {
		h.linef("#endif")
	}
}

func (h *header) verbatim(c string) {
	h.linef("%s", strings.TrimSpace(strings.ReplaceAll(c, "\r\n", "\n")))
}
