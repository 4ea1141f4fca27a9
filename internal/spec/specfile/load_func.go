package specfile

import (
	"cmp"
	"slices"

	"abikit/internal/spec"

	"gopkg.in/yaml.v3"
)

// signature reads a callback, an export or, given its table, a table's function.
func (a *apiLoader) signature(e entry, user *spec.Item, owner *table) *spec.Signature {
	defaults := cmp.Or(owner, new(table))
	sig := &spec.Signature{
		Result:      spec.Value{Type: &spec.Type{Kind: spec.Void}},
		Variadic:    e.flag("variadic", false),
		Convention:  e.optional("convention", identifierForm, ""),
		Needs:       e.optional("needs", identifierForm, ""),
		AfterUnload: e.flag("after_unload", false),
	}
	sig.Thread, sig.ThreadName = a.threadRule(a.threadWord(e, defaults.thread))
	if owner != nil && e.flag("self", owner.self != nil) {
		if owner.self == nil {
			a.Errorf(e.at("self"), badMeaning, "the table of %s has no self", user.Name).Advise(`give the table "self: TYPE*"`)
		} else {
			sig.Params = []*spec.Param{{Name: "self", Pos: user.Pos, Value: spec.Value{Type: owner.self, Meaning: spec.Self, Null: spec.NotNull}}}
		}
	}
	if n := e.get("params"); n != nil && !isBlank(n) {
		sig.Params = append(sig.Params, a.params(n, user, defaults)...)
	}
	if n := e.get("returns"); n != nil {
		sig.Result = a.value(n, user, defaults, nil)
	}
	if sig.Variadic && len(sig.Params) == 0 {
		a.Errorf(e.at("variadic"), badType, "C needs a parameter before the ... of %s", user.Name).Advise("add one")
	}
	a.checkSignature(sig, user, e.at("returns"))

	sig.Refused = a.refusal(e, "refused", sig, sig.DefaultRefused())
	wrongThread, unavailable := sig.DefaultRefusals()
	sig.WrongThread = a.refusal(e, "wrong_thread", sig, wrongThread)
	sig.Unavailable = a.refusal(e, "unavailable", sig, unavailable)
	a.cppThrown(sig, e)
	return sig
}

// params reads a mapping from names to types, or a list in which a parameter
// is such a mapping or, if it has no name, a type.
func (a *apiLoader) params(n *yaml.Node, user *spec.Item, in *table) (params []*spec.Param) {
	if n.Kind == yaml.ScalarNode {
		a.Errorf(a.pos(n), badValue, "params must map each name to a type").Advise("write {name: string, count: int}, or leave params out")
	}
	for i := 0; i < len(n.Content); i++ {
		param, typ := &spec.Param{Pos: a.pos(n.Content[i])}, n.Content[i]
		if n.Kind == yaml.MappingNode {
			name := n.Content[i]
			i++
			typ = n.Content[i]
			if isBlank(typ) {
				a.Errorf(param.Pos, badValue, "parameter %q has no type", name.Value).Advise(`write "name: type", and %s`, quoteAdvice)
				continue
			}
			param.Name, _ = a.conforming(name, "parameter", identifierForm)
		} else if typ.Kind == yaml.MappingNode {
			params = append(params, a.params(typ, user, in)...)
			continue
		}
		param.Value = a.value(typ, user, in, nil)
		params = append(params, param)
	}
	return params
}

const computedRefusal = "computed"

func (a *apiLoader) refusal(e entry, key string, sig *spec.Signature, otherwise spec.Refusal) spec.Refusal {
	n, result := e.get(key), &sig.Result
	if n == nil || isBroken(result.Type) {
		return otherwise
	}
	text, pos := e.text(key, "0"), e.at(key)
	number, numeric := spec.LinuxAMD64.Number(result.Type)
	param := sig.Param(text)
	switch sym := a.loader.names[text]; {
	case result.Type.Underlying().Kind == spec.Void:
		a.Errorf(pos, badMeaning, "a function that returns nothing has no value for %s", key).Advise("leave %s out, or add returns", key)
	case text == computedRefusal:
		return spec.Refusal{Computed: true}
	case param != nil && text != "":
		if !isBroken(param.Type) && !sameValueType(param.Type, result.Type) {
			a.Errorf(pos, badMeaning, "%s is %s, and cannot be returned as %s", text, param.Type, result.Type).Advise("name a parameter of the result's type")
		}
		return spec.Refusal{Param: param}
	case !numeric:
		if !slices.Contains([]string{"0", "NULL", "null", ""}, text) {
			a.Errorf(pos, badMeaning, "%q cannot be returned as %s", text, result.Type).Advise("write 0, a parameter's name or %s", computedRefusal)
		}
	case result.Enum != nil && isIdentifier(text) && (sym == nil || sym.kind != "const"):
		if v := a.enumerator(result.Enum, n); v != nil {
			return spec.Refusal{Int: v.Value, Name: v}
		}
		return otherwise
	case isIdentifier(text) && sym == nil:
		known := []string{computedRefusal}
		for _, p := range sig.Params {
			known = append(known, p.Name)
		}
		a.Errorf(pos, badName, "%s is not a parameter, a constant or an enumerator", text).
			Advise("%s", a.Suggest(text, slices.Values(known), "write one of those, a number or "+computedRefusal))
	default:
		return a.numericRefusal(n, key, result, number)
	}
	return spec.Refusal{}
}

func (a *apiLoader) numericRefusal(n *yaml.Node, key string, result *spec.Value, number spec.ScalarInfo) spec.Refusal {
	value, ok := a.wholeNumber(n, key)
	switch {
	case !ok:
	case !number.Float && !holds(number, value):
		a.Errorf(a.pos(n), badMeaning, "%s does not fit the result, which is %s", n.Value, result.Type).Advise("write a number in its range, or a cast such as (%s)-1", result.Type.Underlying())
	case result.Meaning == spec.Status && value.Int == 0 || result.Meaning == spec.OK && value.Int == 1:
		a.Errorf(a.pos(n), badMeaning, "%s says that the call succeeded", n.Value).Advise("leave %s out, or write a value that means failure", key)
	}
	refusal := spec.Refusal{Int: value.Int}
	if sym := a.loader.names[n.Value]; sym != nil {
		refusal.Name = sym.value
	}
	return refusal
}

// holds reports whether an integer type can represent n.
func holds(i spec.ScalarInfo, n spec.Literal) bool {
	converted := spec.LinuxAMD64.Convert(n, i.Canonical)
	return converted.Int == n.Int && converted.Huge() == n.Huge()
}

func sameValueType(a, b *spec.Type) bool {
	x, numeric := spec.LinuxAMD64.Number(a)
	y, _ := spec.LinuxAMD64.Number(b)
	return numeric && x == y || a.Underlying().String() == b.Underlying().String()
}
