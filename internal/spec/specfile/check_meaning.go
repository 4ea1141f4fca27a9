package specfile

import (
	"slices"

	"abikit/internal/spec"
)

func isInteger(t *spec.Type) bool {
	if t == nil {
		return false
	}
	t = t.Underlying()
	return t.Enum() != nil || spec.LinuxAMD64.Scalar(t.Scalar).Integer()
}

// isByte reports whether t is one of C's three character types.
func isByte(t *spec.Type) bool {
	if t == nil {
		return false
	}
	s := t.Underlying().Scalar
	return s != "bool" && spec.LinuxAMD64.Scalar(s).Size == 1
}

func isVoid(t *spec.Type) bool { return t != nil && t.Underlying().Kind == spec.Void }

// elementOf returns what t points to or is an array of, or nil.
func elementOf(t *spec.Type) *spec.Type { return t.Underlying().Elem }

// carrierOf returns the type that holds the number: behind the pointer, if the
// callee writes it.
func carrierOf(v *spec.Value) *spec.Type {
	if v.Dir != spec.In {
		return v.Type.Pointee()
	}
	return v.Type
}

// meaningRule says where a meaning may stand and what C types it fits.
type meaningRule struct {
	places []place // nil for anywhere
	needs  string
	fits   func(*spec.Value) bool
}

func integerRule(places ...place) meaningRule {
	return meaningRule{places, "an integer", func(v *spec.Value) bool { return isInteger(v.Type) }}
}

var carriedRule = meaningRule{nil, "an integer, or an out pointer to one", func(v *spec.Value) bool { return isInteger(carrierOf(v)) }}

var meaningRules = map[spec.Meaning]meaningRule{
	spec.Bool: carriedRule, spec.Packed: carriedRule, spec.Major: carriedRule, spec.Minor: carriedRule,
	spec.OK: integerRule(inResult), spec.Status: integerRule(inResult), spec.Length: integerRule(inResult),
	spec.Size: integerRule(inField),
	spec.String: {nil, "a pointer to char, or an array of char", func(v *spec.Value) bool {
		return isByte(elementOf(v.Type)) || v.Dir != spec.In && carrierOf(v) != nil && isByte(carrierOf(v).Pointee())
	}},
	spec.Strings: {nil, "a pointer to pointers to char", func(v *spec.Value) bool {
		return elementOf(v.Type) != nil && isByte(elementOf(v.Type).Pointee())
	}},
	spec.Bytes:   {nil, "a pointer to void or to bytes", func(v *spec.Value) bool { return isVoid(v.Type.Pointee()) || isByte(elementOf(v.Type)) }},
	spec.Self:    {nil, "a pointer", func(v *spec.Value) bool { return v.Type.Pointee() != nil }},
	spec.Context: {nil, "a pointer", func(v *spec.Value) bool { return v.Type.Pointee() != nil }},
}

var placeNames = []string{inField: "a field", inParam: "a parameter", inResult: "a result"}

func (a *apiLoader) checkValue(u use, siblings *scope) {
	if isBroken(u.Type) {
		return
	}
	rule, hasRule := meaningRules[u.Meaning]
	switch {
	case hasRule && rule.places != nil && !slices.Contains(rule.places, u.place):
		a.Errorf(u.pos, badMeaning, "only %s can mean %s, and %s is %s", placeNames[rule.places[0]], u.Meaning, u.name, placeNames[u.place]).Advise(`leave out "%s as"`, u.Meaning)
	case hasRule && !rule.fits(u.Value):
		a.Errorf(u.pos, badMeaning, "%s is %s, which cannot mean %s", u.name, u.Type, u.Meaning).Advise("make it %s", rule.needs)
	default:
		if problem, fix := u.misfit(); problem != "" {
			a.Errorf(u.pos, badMeaning, "%s %s", u.name, problem).Advise("%s", fix)
			return
		}
		a.checkCarriedEnum(u)
		a.checkCounter(u, siblings, "len", u.Len)
		a.checkCounter(u, siblings, "stride", u.Stride)
	}
}

// misfit finds a modifier or key that makes no sense for the value's type.
func (u use) misfit() (problem, fix string) {
	pointee, counted := u.Type.Pointee(), u.Len != "" || u.Count > 0
	alias, _ := u.Type.Decl.(*spec.Alias)
	isCallback := u.Type.Callback() != nil
	switch {
	case pointee == nil && (u.Null != spec.NullUnstated || u.Dir != spec.In || u.Lifetime != spec.LifetimeUnstated || u.Count > 0 || u.Stride != ""):
		return "is " + u.Type.String() + ", but is described as a pointer", "make it a pointer, or state only its type"
	case u.Null == spec.NullIsEmpty && u.Meaning != spec.String:
		return "is optional, which only a string can be", "write nullable"
	case u.Dir != spec.In && u.place == inResult:
		return "is marked " + u.Dir.String(), "leave that out: a result is always the callee's to give"
	case u.Dir != spec.In && (pointee.Const || pointee.Underlying().Const || isCallback):
		return "is " + u.Dir.String() + ", but nothing can be written through " + u.Type.String(), "point to writable data, or state no direction"
	case u.Zeroed && u.Dir != spec.Out:
		return "is zeroed, but is not out", `write "zeroed out"`
	case u.Releases && (u.place != inParam || !isCallback && pointee == nil && (alias == nil || !alias.Handle)):
		return "releases a registration, but is no handle or callback parameter", `use an alias with "handle: true", or leave out releases`
	case u.Lifetime == spec.UntilCalled && !isCallback:
		return "has lifetime=once, but is not a callback", "choose another lifetime"
	case counted && (elementOf(u.Type) == nil || isCallback):
		return "has a length, but is not a pointer to data or an array", "leave the length out"
	case u.Stride != "" && !counted:
		return "has a stride, but no length", "add len=NAME"
	case u.Max > 0 && u.Len == "":
		return "has a max, but no len for it to limit", "add len=NAME, or leave max out"
	case !counted && pointee != nil && (u.Meaning == spec.Strings || u.Meaning == spec.Bytes || u.Meaning == spec.String && u.Dir != spec.In && isByte(pointee)):
		return "has no length, so nobody knows where it ends", "add len=NAME or count=N"
	}
	return "", ""
}

func (a *apiLoader) checkCarriedEnum(u use) {
	if u.Enum == nil || u.Enum == u.Type.Enum() {
		return
	}
	carrier := u.Type
	if elem := elementOf(u.Type); elem != nil {
		carrier = elem
	}
	if !isInteger(carrier) {
		a.Errorf(u.pos, badMeaning, "%s is %s, which cannot carry the enum %s", u.name, u.Type, u.Enum.Name).Advise("make it an integer")
	}
}

// checkCounter checks the sibling that gives u's len or stride.
func (a *apiLoader) checkCounter(u use, siblings *scope, key, name string) {
	if name == "" {
		return
	}
	counter, ok := a.sibling(siblings, u, key, name)
	if ok && (!isInteger(carrierOf(counter.Value)) || key == "stride" && counter.Dir != spec.In) {
		a.Errorf(u.pos, badMeaning, "%s has %s=%s, which is %s", u.name, key, name, counter.Type).Advise("name an integer; for a size handshake, len names an inout pointer to one")
	}
}
