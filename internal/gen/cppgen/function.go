package cppgen

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"abikit/internal/contract"
	"abikit/internal/gen/prose"
	"abikit/internal/lists"
	"abikit/internal/spec"
	"abikit/internal/spec/cname"
)

// function is a call as C++ sees it, on one side.
type function struct {
	*site
	*contract.Call

	locals cname.Scope
	names  map[*contract.Value]string
	roles  map[*contract.Value]contract.Role // the contract's, or Input where C++ has no form for that
	ending contract.Ending
	folded *contract.Value // the output that is the C++ result, or nil
	served string          // names the call being served, or made
	plain  bool            // the implementation takes its inputs as C has them, without their lengths
}

// fieldNames are the data members that a parameter must not hide.
var fieldNames = newScope("entries_ host_ host_data impl_ link_ object_ presented_minor self_ stop_ table_")

func (g *generator) function(c *contract.Call, serving bool) *function {
	f := &function{
		site: &site{generator: g, subject: c.Subject, at: map[*contract.Value]string{}, call: c, serving: serving}, Call: c,
		locals: maps.Clone(fieldNames), names: map[*contract.Value]string{}, roles: map[*contract.Value]contract.Role{}, ending: c.Ending,
	}
	if c.Kind == contract.Callback {
		maps.Copy(f.locals, newScope("done failed refused"))
	}
	for i, v := range c.Args {
		f.names[v] = f.locals.Claim(cmp.Or(v.Name, "arg"+strconv.Itoa(i)))
		f.at[v] = f.names[v]
	}
	if o := f.heldObject(); o != nil {
		for i, v := range o.Remembered {
			f.at[v] = f.names[c.This] + ".remembered(" + strconv.Itoa(i) + ")"
		}
	}
	if c.Result != nil {
		f.at[c.Result] = f.locals.Claim("result")
	}
	for _, v := range c.Args {
		f.roles[v] = f.roleOf(v)
	}
	if f.ending == contract.WithLength && f.with(contract.Filled) == nil {
		f.ending = contract.WithValue
	}
	switch outputs := f.with(contract.Output, contract.Filled, contract.Handshake); {
	case f.ending == contract.WithLength:
		f.folded = f.with(contract.Filled)[0]
	case len(outputs) == 1 && outputs[0].Dir == spec.Out && f.roles[outputs[0]] != contract.Handshake && !f.ending.IsValue() && f.ending != contract.WithStatus:
		f.folded = outputs[0]
	}
	return f
}

func (f *function) roleOf(v *contract.Value) contract.Role {
	switch v.Role {
	case contract.Output:
		f.at[v.Elem] = "*" + f.names[v]
		elem := f.form(v.Elem)
		if v.Elem.Shape == contract.Inline || v.Elem.Shape == contract.Unknown || v.Elem.Shape == contract.Function || v.Elem.Type.Volatile || v.Stride != "" ||
			v.Elem.Shape == contract.Struct && elem.whyRaw != "" {
			return contract.Input
		}
	case contract.Filled:
		if !f.hides(v.Length) || v.Stride != "" || v.Elem.Type.Underlying().Scalar == "bool" || v.Meaning == spec.String && f.elementType(v) != "char" {
			return contract.Input
		}
	case contract.Handshake:
		if !f.hides(v.Length) || v.Stride != "" {
			return contract.Input
		}
	case contract.Counter, contract.Context:
		if !f.hides(v) {
			return contract.Input
		}
	case contract.Fallback:
		if !f.serving || !f.MayLack {
			return contract.Input
		}
	}
	return v.Role
}

func (f *function) with(roles ...contract.Role) []*contract.Value {
	return lists.Filter(f.Args, func(v *contract.Value) bool { return slices.Contains(roles, f.roles[v]) })
}

// contentType is that of what comes back through an output.
func (f *function) contentType(v *contract.Value) string {
	switch {
	case f.roles[v] == contract.Output:
		return f.resultOf(v.Elem)
	case v.Meaning == spec.String:
		return "std::string"
	}
	return "std::vector<" + f.elementType(v) + ">"
}

// resultOf is the type in which v is handed back.
func (f *function) resultOf(v *contract.Value) string {
	if v == f.Makes && !f.serving && f.owns(v.Object) {
		return "Owned<" + f.form(v).own + ">"
	}
	return f.noted(v).own
}

// owns reports whether a caller gets each object of o's kind as an Owned, which can destroy it.
func (g *generator) owns(o *contract.Object) bool {
	d := o.Destroy
	if d == nil || o.Create == nil || slices.ContainsFunc(d.Args, func(v *contract.Value) bool { return v != d.This && v.Role != contract.Self }) {
		return false
	}
	if o.Table != nil {
		return d.ThisFrom == contract.FromTable && g.hasClient(o.Table) && o.Table.Handle == nil &&
			!slices.ContainsFunc(o.Create, func(c *contract.Call) bool { return c.Kind == contract.Callback })
	}
	return d.Kind != contract.Callback && !slices.ContainsFunc(o.Create, func(c *contract.Call) bool { return c.Table != d.Table || c.Kind != d.Kind })
}

// heldObject returns the kind of Owned that the caller passes as This, or nil.
func (f *function) heldObject() *contract.Object {
	if f.serving || f.This == nil || f.Kind == contract.Callback || f.ThisFrom != contract.FromCaller || f.Entry == spec.DestroyEntry ||
		f.This.Object.Table != nil || !f.owns(f.This.Object) {
		return nil
	}
	return f.This.Object
}

// thisParam returns the parameter that stands for This. It has no type if there is none.
func (f *function) thisParam() variable {
	switch o, name := f.This.Object, f.names[f.This]; {
	case f.heldObject() != nil:
		return variable{"const Owned<" + f.valueType(f.This.Type) + "> &", name}
	case f.ThisFrom == contract.FromLookup && f.serving && f.hasClient(o.Table) && o.Provider == f.Table.Provider:
		return variable{f.ref(o.Table.Info(), "") + " &", name}
	case f.ThisFrom == contract.FromCaller || f.ThisFrom == contract.FromLookup && f.serving:
		return variable{f.valueType(f.This.Type), name}
	}
	return variable{}
}

// params returns those of the C++ function.
func (f *function) params() (all []variable) {
	for _, v := range f.Args {
		p := variable{name: f.names[v]}
		switch role := f.roles[v]; {
		case v == f.folded:
		case role == contract.Input && f.plain:
			p.typ = f.valueType(v.Type)
		case role == contract.Input:
			p.typ = f.noted(v).view
		case role == contract.Output, role == contract.Filled:
			p.typ = variable{f.contentType(v), "&"}.String()
		case role == contract.Handshake:
			p.typ = "Buffer<" + f.elementType(v) + "> &"
		case role == contract.Self && f.serving:
			p.typ = "abikit::Plugin &"
		case role == contract.This:
			p = f.thisParam()
		}
		if p.typ != "" {
			all = append(all, p)
		}
	}
	return all
}

// subscription returns the context of the one callback that the caller gets a Subscription for, or nil.
func (f *function) subscription() *contract.Value {
	contexts := f.with(contract.Context)
	if f.serving || f.Kind == contract.Callback || len(contexts) != 1 || !subscribes(contexts[0]) || f.folded != nil || f.ending.IsValue() {
		return nil
	}
	return contexts[0]
}

func (f *function) resultType() string {
	optional := func(typ string, is bool) string {
		if is {
			return "std::optional<" + typ + ">"
		}
		return typ
	}
	switch {
	case f.subscription() != nil:
		return "Subscription"
	case f.folded != nil && f.ending == contract.WithOutcome:
		return "Result<" + f.contentType(f.folded) + ", " + f.Successes[0].Name + ">"
	case f.folded != nil:
		return optional(f.contentType(f.folded), f.ending == contract.WithOK || f.MayLack)
	case f.ending == contract.Silent:
		return "void"
	case f.ending == contract.WithOK:
		return "bool"
	}
	return optional(f.resultOf(f.Result), f.mayLackValue())
}

// mayLackValue reports whether the implementation says if it has a result.
func (f *function) mayLackValue() bool { return f.serving && f.MayLack && f.Ending.IsValue() }

// succeeded is the condition under which outputs count, for a result as C has it. It is "" if they always do.
func (f *function) succeeded(result string) string {
	switch f.ending {
	case contract.WithOK:
		return f.truth(result)
	case contract.WithStatus:
		return result + " == 0"
	case contract.WithOutcome:
		var tests []string
		for _, success := range f.Successes {
			tests = append(tests, result+" == "+success.Name)
		}
		return either(tests...)
	}
	return ""
}

func (f *function) truth(result string) string {
	if f.serving || f.Result.Type.Underlying().Scalar == "bool" {
		return result
	}
	return result + " != 0"
}

// fixedAnswer spells an answer in C, as far as it is known before the call. It is "" for void.
func (f *function) fixedAnswer(a contract.Answer) string {
	switch {
	case f.Result == nil:
		return ""
	case f.NeverNullText():
		_, to := f.cast(f.Result, "const char *")
		return to(`""`)("", "")
	case f.Result.Type.Pointee() != nil:
		return "nullptr"
	case f.Result.Shape != contract.Number:
		return "{}"
	}
	text, t := prose.Integer(a.Int, false), f.Result.Type
	if a.Name != nil {
		text = a.Name.Name
	}
	switch info, _ := spec.LinuxAMD64.Number(t); {
	case t.Underlying().Scalar == "bool":
		return strconv.FormatBool(a.Int != 0)
	case t.Enum() != nil && a.Name != nil, t.Enum() == nil && (a.Int >= 0 || info.Signed) && max(a.Int, -a.Int) < 128:
		return text
	}
	return call("static_cast<"+f.valueType(t)+">", text)
}

// failure is what C gets if the implementation throws.
func (f *function) failure() string {
	if thrown := f.Signature.CPPThrown; thrown != nil {
		return f.fixedAnswer(contract.Answer{Kind: contract.Constant, Int: *thrown})
	}
	if f.ending == contract.WithOutcome && f.Result.Enum.Outcomes.Failed != nil {
		failed := f.Result.Enum.Outcomes.Failed
		return f.fixedAnswer(contract.Answer{Kind: contract.Constant, Int: failed.Value, Name: failed})
	}
	return f.fixedAnswer(f.Refused)
}

// cResult is the result's type, or void.
func (f *function) cResult() string { return f.valueType(f.Signature.Result.Type) }

// comment describes the C++ function.
func (f *function) comment(notes ...string) lines {
	assumed := f.api.First
	if f.Table != nil {
		assumed = f.Table.Since
	}
	return f.describe(f.Item, assumed, append(notes, prose.Role(f.Call), prose.Thread(f.Signature))...)
}
