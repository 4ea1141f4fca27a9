package rustgen

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"abikit/internal/contract"
	"abikit/internal/lists"
	"abikit/internal/spec"
	"abikit/internal/spec/cname"
)

// function is a call as the safe layer sees it, from either end.
type function struct {
	*contract.Call
	served bool // the plugin is the callee
	params []*param
	result *form           // nil unless the result is a value
	ending contract.Ending // the call's, unless that speaks of a buffer with no safe form
	scope  cname.Scope

	rustName    string
	hasInstance bool // the variable this holds an object that the plugin made
}

type param struct {
	*form
	name string
	mode mode
}

// mode is how an argument appears in Rust.
type mode int

const (
	input    mode = iota
	implicit      // the binding supplies it
	output        // a result; the form is that of what it points to
	update        // a &mut to one value; likewise
	scratch       // a &mut to numbers; the form is that of one
	answer        // a buffer whose contents are a result
	reply         // a &mut String, since the text counts even on failure
	callback      // a closure, or the other side's function
	token         // the Registration of a closure
)

// resolve gives each argument and the result their forms. reshape may change one first.
func (g *generator) resolve(f *function, reshape func(*contract.Value) *param) {
	c := f.Call
	f.ending, f.scope = c.Ending, maps.Clone(ownLocals)
	for i, v := range c.Args {
		name := snake(paramName(v.Name, i))
		if derivedName().MatchString(name) {
			name = "the_" + name
		}
		f.params = append(f.params, &param{name: plain(f.scope, name), form: &form{Value: v}})
	}
	set := func(v *contract.Value, p *param) { f.params[v.Index].form, f.params[v.Index].mode = p.form, p.mode }
	for _, v := range c.Args {
		if p := reshape(v); p != nil {
			set(v, p)
		} else {
			set(v, g.param(f, v))
		}
	}
	folded := fold(c.Args, func(v *contract.Value) []*contract.Value {
		if p := f.params[v.Index]; p.mode != input || p.kind != asIs {
			return []*contract.Value{v.Length, v.Step, v.Context}
		}
		return nil
	}, func(v *contract.Value) { set(v, &param{form: g.rawForm(v, sharedSibling)}) })
	for _, v := range c.Args {
		if folded[v] {
			set(v, &param{form: &form{Value: v}, mode: implicit})
		}
	}
	if filled := c.With(contract.Filled); f.ending == contract.WithLength && f.params[filled.Index].mode != answer {
		f.ending = contract.WithValue
	}
	if f.ending.IsValue() {
		if p := reshape(c.Result); p != nil {
			f.result = p.form
		} else {
			f.result = g.answerForm(f, c.Result)
		}
	}
}

func asStated(*contract.Value) *param { return nil }

func (g *generator) noteGaps(f *function) {
	for i, p := range f.params {
		if p.why != "" {
			g.gap(p.Pos, f.Subject+"."+paramName(f.Args[i].Name, i), "keeps its C type", p.why)
		}
	}
	if f.result != nil {
		g.noteRaw(f.result, f.Subject)
	}
}

// noteUnsafe reports why a function is unsafe, unless a value that keeps its C type has said so.
func (g *generator) noteUnsafe(f *function, effect string, conditions ...string) {
	if !slices.ContainsFunc(f.params, func(p *param) bool { return p.why != "" }) && (!f.served || f.result == nil || f.result.why == "") {
		var clauses []string
		for _, sentence := range conditions {
			clauses = append(clauses, strings.ToLower(sentence[:1])+strings.TrimSuffix(sentence[1:], "."))
		}
		g.gap(f.Pos, f.Subject, effect, "Rust cannot check that "+strings.Join(clauses, ", or that "))
	}
}

// place names the variables that hold the arguments.
func (f *function) place() place {
	sibling := func(v *contract.Value) string { return f.params[v.Index].name }
	return place{sibling, func(factor contract.Factor) string {
		switch {
		case factor.Source == contract.Sibling && factor.Shape == contract.Number:
			return sibling(factor.Value)
		case factor.Source == contract.Creation && f.hasInstance:
			return fmt.Sprintf("this.head()[%d]", slices.Index(f.This.Object.Remembered, factor.Value))
		}
		return ""
	}}
}

func (g *generator) param(f *function, v *contract.Value) *param {
	p := &param{}
	why := ""
	switch {
	case !f.served && isSupplied(f.Call, v), v.Role == contract.OwnContext && v.Type.Pointee() != nil:
		return &param{form: &form{Value: v}, mode: implicit}
	case v.Shape == contract.Function:
		why = g.callbackParam(f, p, v)
	case v.Role == contract.Output:
		p.form, p.mode = g.answerForm(f, v.Elem), output
		if v.Dir == spec.InOut {
			p.mode = update
		}
		if p.kind == asIs && !p.isNumber() && (p.Type.Pointee() == nil || p.Shape == contract.Function) || p.mode == update && p.Type.Pointee() != nil {
			why = "Rust has no form for what it points to"
		}
	case v.Dir != spec.In && v.Role != contract.Counter:
		why = g.bufferParam(f, p, v)
	default:
		p.form = g.argumentForm(f, v)
	}
	if why != "" {
		return &param{form: g.rawForm(v, why)}
	}
	return p
}

func (g *generator) argumentForm(f *function, v *contract.Value) *form {
	form := g.form(v)
	switch to := v.Type.Pointee(); {
	case v.Shape == contract.Address && to.Struct() != nil && to.Struct().Opaque && isConst(to) && v.Meaning == spec.Plain && v.Object == nil && v.Null != spec.NullUnstated && v.Lasts == spec.ForCall && !to.Struct().Outside:
		form.kind, form.name, form.traits = reference, "&"+g.ref(to.Struct(), ""), traits{}
		form.optional = v.Null == spec.Nullable
	case form.kind == asIs:
	case !f.place().reaches(form) || !g.encloses(nil, v.Reached()):
		return g.rawForm(v, "a factor of its length is out of reach")
	case !f.served && v.Null == spec.NullUnstated:
		form.optional = false
	}
	return form
}

// answerForm is for a result or an output. Its receiver gets a copy.
func (g *generator) answerForm(f *function, v *contract.Value) *form {
	form := g.form(v)
	if f.canFree(v) {
		unowned := *v
		unowned.Free = nil
		if copied := g.form(&unowned); copied.kind != asIs && !copied.borrows && !copied.holdsPointers {
			form, copied.freeWith = copied, v.Free
		}
	}
	switch {
	case form.kind == asIs:
	case v.Extent != nil || v.Each != "" || !g.encloses(nil, v.Reached()):
		return g.rawForm(v, "a factor of its length is out of reach")
	case form.borrows && !f.served && !isLasting(v.Lasts):
		return g.rawForm(v, "it cannot be copied, and does not last")
	case !f.served && v.Type.Pointee() != nil && form.kind != text && f.Refusable():
		form.optional = true
	case f.served && (v.Null == spec.NullUnstated || f.Entry == spec.InfoEntry):
		form.optional = false
	}
	return form
}

// canFree reports whether a caller that is never repeated has all that it takes to call v.Free.
func (f *function) canFree(v *contract.Value) bool {
	free := v.Free
	if f.served || free == nil || free.Table == nil || free.Table != f.Table || f.With(contract.Handshake) != nil || f.Ending == contract.WithLength {
		return false
	}
	own := lists.Filter(free.Args, func(v *contract.Value) bool { return !isSupplied(free, v) })
	return len(own) == 1 && whyUnbound(free) == "" && (free.Thread == nil || free.Thread == f.Thread)
}

// isSupplied reports whether a caller finds the argument v by way of its table.
func isSupplied(c *contract.Call, v *contract.Value) bool {
	return v.Meaning == spec.Self && v.Type.Pointee() != nil && c.Kind == contract.HostFunction || v.Role == contract.This && c.ThisFrom != contract.FromCaller
}

// bufferParam is for an array that the callee writes.
func (g *generator) bufferParam(f *function, p *param, v *contract.Value) (why string) {
	isText, isBytes := v.Meaning == spec.String, v.Meaning == spec.Bytes
	switch p.form = (&form{Value: v, kind: bytes}); {
	case v.Shape != contract.Array && v.Shape != contract.Span:
		return g.form(v).why
	case v.Stride != "" || v.Len != "" && (v.Length == nil || v.Length.Role != contract.Counter), !f.place().reaches(p.form):
		return "its length is not beside it"
	case v.Lasts != spec.ForCall:
		return "the callee writes to it after the call"
	case isText:
		p.kind = chars
	case !isBytes:
		p.kind = array
		if p.elem, why = g.elemForm(v.Elem); why != "" {
			return why
		}
		p.traits = p.elem.traits
	}
	switch measured := v.Role == contract.Handshake || v.Role == contract.Filled && f.Ending == contract.WithLength; {
	case measured && v.Dir == spec.Out && !p.borrows && g.encloses(nil, v.Reached()):
		p.mode = answer
	case isText && v.Dir == spec.Out && (v.Role == contract.Filled || v.Len == "" && v.Count > 0):
		p.mode = reply
	case !measured && !isText && (isBytes || p.elem.isNumber()):
		p.mode = scratch
	default:
		return "Rust has no form for such a buffer"
	}
	return ""
}

// bufferType returns the type of an answer, a reply or a scratch.
func (p *param) bufferType() string {
	elem := "u8"
	if p.elem != nil && p.elem.kind == pointee {
		elem = living(p.elem.held(), "'static")
	} else if p.elem != nil {
		elem = p.elem.owned()
	}
	switch {
	case p.mode == scratch:
		return "&mut [" + elem + "]"
	case p.mode == reply:
		return "&mut String"
	case p.kind == chars:
		return "String"
	}
	return "Vec<" + elem + ">"
}

// answers returns the parameters that are results in Rust. They follow the function's own.
func (f *function) answers() (params []*param) {
	return slices.DeleteFunc(slices.Clone(f.params), func(p *param) bool { return p.mode != output && p.mode != answer })
}

// valueTypes returns what the function gives when it succeeds.
func (f *function) valueTypes() (types []string) {
	if f.result != nil {
		types = append(types, f.result.owned())
	}
	for _, p := range f.answers() {
		if p.mode == output {
			types = append(types, p.owned())
		} else {
			types = append(types, p.bufferType())
		}
	}
	return types
}

func (f *function) fallible() bool { return f.ending.IsVerdict() || f.ending == contract.WithHandle }

func (f *function) mayLack() bool { return f.ending == contract.WithLength && f.MayLack }

// returns gives the result type for the values.
func (g *generator) returns(f *function, values []string) string {
	switch typ := tuple(values); {
	case f.ending == contract.WithOutcome:
		return "Result<" + typ + ", Error<" + g.ref(f.Result.Enum, "") + ">>"
	case f.fallible():
		return "Result<" + typ + ", Error>"
	case f.mayLack():
		return "Option<" + typ + ">"
	default:
		return typ
	}
}

func arrow(result string) string {
	if result == "()" {
		return ""
	}
	return " -> " + result
}

// whyUnbound returns "" if a call can have a safe form.
func whyUnbound(c *contract.Call) string {
	if c.Signature.Variadic {
		return "it is variadic"
	}
	return whyNoCall(c.Signature)
}
