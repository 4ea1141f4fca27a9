package gogen

import (
	"fmt"

	"github.com/dave/jennifer/jen"

	"abikit/sdk/go/cabi"
	"abikit/spec"
)

// function is a signature as Go sees it.
type function struct {
	*spec.Signature
	cName  string // as table.member, or the callback's or export's name
	goName string
	item   *spec.Item

	offset   int  // in its table
	optional bool // its slot may be NULL

	params []*param
	self   *param // the handle that a host's table checks, and its client supplies
	own    *param // a callback's own context
	result *member
	ending ending
	names  scope
}

// ending is how a function tells its caller how it went.
type ending int

const (
	endsSilently ending = iota
	endsWithValue
	endsWithOK
	endsWithStatus
	endsWithOutcome
	endsWithLength
)

// param is a parameter with the part it plays.
type param struct {
	*member
	role    role
	pointee *member // output: the value behind the pointer
	size    count   // filled, handshake: the capacity
}

type role int

const (
	input     role = iota
	output         // an out or inout pointer to one value
	filled         // a buffer that takes what fits
	handshake      // a buffer whose size goes in and comes out through a pointer
)

// function returns nil if Go cannot express sig.
func (g *generator) function(cName string, item *spec.Item, sig *spec.Signature) *function {
	if sig.Variadic || sig.Convention != "" || len(sig.Params) > cabi.MaxArgs {
		return nil
	}
	f := &function{Signature: sig, cName: cName, item: item, names: newScope(locals...)}
	var all group
	for i, p := range sig.Params {
		name := p.Name
		if name == "" {
			name = fmt.Sprintf("arg%d", i)
		}
		m := &member{Value: &p.Value, name: name, goName: f.names.claim(g.local(name)), word: src("frame[$]", i)}
		all = append(all, m)
		f.params = append(f.params, &param{member: m})
	}
	if !g.shape(all) || !g.shapeResult(f) {
		return nil
	}
	for _, p := range f.params {
		g.assignRole(f, p)
	}
	if f.ending == endsWithLength && len(f.with(filled)) != 1 {
		f.ending = endsWithValue
	}
	return f
}

func (g *generator) shapeResult(f *function) bool {
	r := &f.Result
	if r.Type.Underlying().Kind == spec.Void {
		return true
	}
	f.result = &member{Value: r, name: "the result", word: jen.Id("word")}
	switch {
	case r.Meaning == spec.OK:
		f.ending = endsWithOK
	case r.Meaning == spec.Status:
		f.ending = endsWithStatus
	case r.Meaning == spec.Length:
		f.ending = endsWithLength
	case r.Enum != nil && r.Enum.Outcomes != nil && g.bound(r.Enum):
		f.ending = endsWithOutcome
	default:
		f.ending = endsWithValue
	}
	return g.shape(group{f.result})
}

func (g *generator) assignRole(f *function, p *param) {
	if p.Dir == spec.In || p.Type.Pointee() == nil {
		return
	}
	size := p.length()
	switch {
	case size != nil && size.Type.Pointee() != nil:
		if n, ok := g.numberOf(size.Type.Pointee()); ok && (p.Meaning == spec.String || p.Meaning == spec.Bytes) {
			p.role, p.size, size.hidden = handshake, count{member: size, number: n}, true
		}
	case size != nil:
		n, ok := g.countOf(size)
		if ok && size.hidden && p.Dir == spec.Out && (p.Meaning == spec.String || f.ending == endsWithLength) {
			p.role, p.size = filled, n
		}
	case p.Len == "" && p.Count == 0 && p.Meaning != spec.String:
		value := spec.Value{Type: p.Type.Pointee(), Meaning: p.Meaning, Enum: p.Enum, Lifetime: p.Lifetime}
		if pointee := (&member{Value: &value, name: p.name, at: p.address()}); g.shape(group{pointee}) {
			p.role, p.pointee = output, pointee
		}
	}
}

// with returns the visible parameters that play one of the roles.
func (f *function) with(roles ...role) (found []*param) {
	for _, p := range f.params {
		for _, r := range roles {
			if p.role == r && !p.hidden {
				found = append(found, p)
			}
		}
	}
	return found
}

// take hides the first parameter with a meaning, which generated code supplies.
func (f *function) take(meaning spec.Meaning) *param {
	for _, p := range f.params {
		if p.Meaning == meaning && !p.hidden {
			p.hidden = true
			return p
		}
	}
	return nil
}

// mayLack reports whether a length result has a value that means "there is none".
func (f *function) mayLack() bool { return f.ending == endsWithLength && f.Refused.Int != 0 }

// followsResult reports whether Go reads what the result points to.
func (f *function) followsResult() bool {
	return f.result != nil && (f.Result.Meaning == spec.String || f.Result.Count > 0 || f.result.form.fallible || f.result.form.client)
}

// isFallback reports whether p is only there to be returned when there is no answer.
func (f *function) isFallback(p *param) bool {
	return f.Refused.Param != nil && p.Value == &f.Refused.Param.Value
}

func (f *function) callShape() jen.Code {
	var fields []jen.Code
	if len(f.params) > 0 {
		fields = append(fields, src("Params: $", len(f.params)))
	}
	floats := 0
	for i, p := range f.params {
		if floatBits(p.Type) != "" {
			floats |= 1 << i
		}
	}
	if floats != 0 {
		fields = append(fields, src("Floats: $", fmt.Sprintf("%#b", floats)))
	}
	if floatBits(f.Result.Type) != "" {
		fields = append(fields, src("FloatResult: true"))
	}
	return src("cabi.Shape{$}", fields)
}

func (f *function) slot() jen.Code {
	return src("cabi.Slot{Name: $, Offset: $, Since: $, Shape: $}", jen.Lit(f.cName), f.offset, versionLiteral(f.item.Since), f.callShape())
}

// notes are the sentences that end a function's comment.
func (f *function) notes() []string {
	switch f.Thread {
	case spec.MainThread:
		return []string{"Thread: game."}
	case spec.AnyThread:
		return []string{"Thread: any."}
	}
	return nil
}

func (p *param) bufferType() jen.Code { return src("cabi.Buffer[$]", p.size.number.name) }

// isInput reports whether the Go caller passes a value for p.
func (p *param) isInput() bool { return p.role == input || p.role == output && p.Dir == spec.InOut }

// inputForm returns the form of that value.
func (p *param) inputForm() *form {
	if p.role == output {
		return p.pointee.form
	}
	return p.form
}

// contentType returns the Go type of what a buffer holds.
func (g *generator) contentType(p *param) jen.Code {
	if p.Meaning == spec.String {
		return jen.String()
	}
	return src("[]$", g.elementType(p.member))
}
