package spec

import (
	"cmp"
	"slices"

	"gopkg.in/yaml.v3"
)

// signature reads a callback, an export or, given its table, a table's function.
func (a *apiLoader) signature(e entry, user *Item, owner *table) *Signature {
	defaults := cmp.Or(owner, new(table))
	self := cmp.Or(defaults.self, a.self)
	sig := &Signature{
		Result:      Value{Type: &Type{Kind: Void}},
		Variadic:    e.flag("variadic", false),
		Convention:  e.optional("convention", identifierForm, ""),
		Thread:      word(e, "thread", threadWords, defaults.thread),
		Needs:       e.optional("needs", identifierForm, ""),
		AfterUnload: e.flag("after_unload", false),
	}
	if owner != nil && e.flag("self", owner.self != nil) {
		if owner.self == nil {
			a.errorf(e.at("self"), badMeaning, "the table of %s has no self", user.Name).fix(`give the table "self: TYPE*"`)
		} else {
			sig.Params = []*Param{{Name: "self", Pos: user.Pos, Value: Value{Type: owner.self, Meaning: Self, Null: NotNull}}}
		}
	}
	if n := e.get("params"); n != nil && !isBlank(n) {
		sig.Params = append(sig.Params, a.params(n, user, self)...)
	}
	if n := e.get("returns"); n != nil {
		sig.Result = a.value(n, user, self, nil)
	}
	if sig.Variadic && len(sig.Params) == 0 {
		a.errorf(e.at("variadic"), badType, "C needs a parameter before the ... of %s", user.Name).fix("add one")
	}
	a.checkSignature(sig, user, e.at("returns"))

	sig.Refused = a.refusal(e, "refused", sig, sig.DefaultRefused())
	wrongThread, unavailable := sig.defaultRefusals()
	sig.WrongThread = a.refusal(e, "wrong_thread", sig, wrongThread)
	sig.Unavailable = a.refusal(e, "unavailable", sig, unavailable)
	return sig
}

// params reads a mapping from names to types, or a list in which a parameter
// is such a mapping or, if it has no name, a type.
func (a *apiLoader) params(n *yaml.Node, user *Item, self *Type) (params []*Param) {
	if n.Kind == yaml.ScalarNode {
		a.errorf(a.pos(n), badValue, "params must map each name to a type").fix("write {name: string, count: int}, or leave params out")
	}
	for i := 0; i < len(n.Content); i++ {
		param, typ := &Param{Pos: a.pos(n.Content[i])}, n.Content[i]
		if n.Kind == yaml.MappingNode {
			name := n.Content[i]
			i++
			if typ = n.Content[i]; isBlank(typ) {
				a.errorf(param.Pos, badValue, "parameter %q has no type", name.Value).fix(`write "name: type", and %s`, quoteAdvice)
				continue
			}
			param.Name, _ = a.conforming(name, "parameter", identifierForm)
		} else if typ.Kind == yaml.MappingNode {
			params = append(params, a.params(typ, user, self)...)
			continue
		}
		param.Value = a.value(typ, user, self, nil)
		params = append(params, param)
	}
	return params
}

func (v *Value) outcomes() Outcomes {
	if v.Enum == nil || v.Enum.Outcomes == nil {
		return Outcomes{}
	}
	return *v.Enum.Outcomes
}

func refusalOr(v *EnumValue, otherwise Refusal) Refusal {
	if v == nil {
		return otherwise
	}
	return Refusal{Int: v.Value, Name: v}
}

// DefaultRefused returns the refusal of a function that states none. It never says
// "done": for a status, that would be 0.
func (s *Signature) DefaultRefused() Refusal {
	if s.Result.Meaning == Status {
		if info, _ := LinuxAMD64.Number(s.Result.Type); info.Signed {
			return Refusal{Int: -1}
		}
		return Refusal{Int: 1}
	}
	return refusalOr(s.Result.outcomes().Refused, Refusal{})
}

func (s *Signature) defaultRefusals() (wrongThread, unavailable Refusal) {
	o := s.Result.outcomes()
	return refusalOr(o.WrongThread, s.Refused), refusalOr(o.Unavailable, s.Refused)
}

const computedRefusal = "computed"

func (a *apiLoader) refusal(e entry, key string, sig *Signature, otherwise Refusal) Refusal {
	n, result := e.get(key), &sig.Result
	if n == nil || result.Type.broken() {
		return otherwise
	}
	text, pos := e.text(key, "0"), e.at(key)
	number, isNumber := LinuxAMD64.Number(result.Type)
	param := sig.Param(text)
	switch sym := a.loader.names[text]; {
	case result.Type.Underlying().Kind == Void:
		a.errorf(pos, badMeaning, "a function that returns nothing has no value for %s", key).fix("leave %s out, or add returns", key)
	case text == computedRefusal:
		return Refusal{Computed: true}
	case param != nil && text != "":
		if !param.Type.broken() && !sameValueType(param.Type, result.Type) {
			a.errorf(pos, badMeaning, "%s is %s, and cannot be returned as %s", text, param.Type, result.Type).fix("name a parameter of the result's type")
		}
		return Refusal{Param: param}
	case !isNumber:
		if !slices.Contains([]string{"0", "NULL", "null", ""}, text) {
			a.errorf(pos, badMeaning, "%q cannot be returned as %s", text, result.Type).fix("write 0, a parameter's name or %s", computedRefusal)
		}
	case result.Enum != nil && isIdentifier(text) && (sym == nil || sym.kind != "const"):
		return refusalOr(a.enumerator(result.Enum, n), otherwise)
	case isIdentifier(text) && sym == nil:
		known := []string{computedRefusal}
		for _, p := range sig.Params {
			known = append(known, p.Name)
		}
		a.errorf(pos, badName, "%s is not a parameter, a constant or an enumerator", text).
			fix("%s", a.suggest(text, slices.Values(known), "write one of those, a number or "+computedRefusal))
	default:
		return a.numericRefusal(n, key, result, number)
	}
	return Refusal{}
}

func (a *apiLoader) numericRefusal(n *yaml.Node, key string, result *Value, number ScalarInfo) Refusal {
	value, ok := a.wholeNumber(n, key)
	switch {
	case !ok:
	case !number.Float && !number.holds(value):
		a.errorf(a.pos(n), badMeaning, "%s does not fit the result, which is %s", n.Value, result.Type).fix("write a number in its range, or a cast such as (%s)-1", result.Type.Underlying())
	case result.Meaning == Status && value.Int == 0 || result.Meaning == OK && value.Int == 1:
		a.errorf(a.pos(n), badMeaning, "%s says that the call succeeded", n.Value).fix("leave %s out, or write a value that means failure", key)
	}
	refusal := Refusal{Int: value.Int}
	if sym := a.loader.names[n.Value]; sym != nil {
		refusal.Name = sym.value
	}
	return refusal
}

// holds reports whether an integer type can represent n.
func (i ScalarInfo) holds(n Literal) bool {
	converted := LinuxAMD64.convert(n, i.Canonical)
	return converted.Int == n.Int && converted.huge() == n.huge()
}

func sameValueType(a, b *Type) bool {
	x, isNumber := LinuxAMD64.Number(a)
	y, _ := LinuxAMD64.Number(b)
	return isNumber && x == y || a.Underlying().String() == b.Underlying().String()
}

// checkEntries makes sure that a loader can be generated from the entry points.
func (a *apiLoader) checkEntries() {
	pointsToStruct := func(t *Type) bool {
		return t.broken() || t.Pointee() != nil && t.Pointee().Struct() != nil && !t.Pointee().Struct().Opaque
	}
	for _, d := range a.Decls {
		e, ok := d.(*Export)
		switch {
		case !ok || e.Role == NoEntry:
		case a.Entry(e.Role) != e:
			a.errorf(e.Pos, duplicate, "%s is already the %s entry point", a.Entry(e.Role).Name, e.Role).fix("give the role to one export")
		case e.Role == InfoEntry && !pointsToStruct(e.Func.Result.Type):
			a.errorf(e.Pos, badMeaning, "the info entry point %s does not return a pointer to a struct", e.Name).fix("return the struct that describes the plugin, or leave role out")
		case e.Role == LoadEntry && !slices.ContainsFunc(e.Func.Params, func(p *Param) bool { return pointsToStruct(p.Type) }):
			a.errorf(e.Pos, badMeaning, "the load entry point %s receives no table", e.Name).fix("add a parameter that points to the host's table, or leave role out")
		}
	}
}
