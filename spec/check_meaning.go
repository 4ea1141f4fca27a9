package spec

import "slices"

func isInteger(t *Type) bool {
	if t == nil {
		return false
	}
	t = t.Underlying()
	return t.Enum() != nil || LinuxAMD64.Scalar(t.Scalar).Integer()
}

// isByte reports whether t is one of C's three character types.
func isByte(t *Type) bool {
	if t == nil {
		return false
	}
	s := t.Underlying().Scalar
	return s != "bool" && LinuxAMD64.Scalar(s).Size == 1
}

func isVoid(t *Type) bool { return t != nil && t.Underlying().Kind == Void }

// element returns what t points to or is an array of, or nil.
func (t *Type) element() *Type { return t.Underlying().Elem }

// carrier returns the type that holds the number: behind the pointer, if the
// callee writes it.
func (v *Value) carrier() *Type {
	if v.Dir != In {
		return v.Type.Pointee()
	}
	return v.Type
}

// meaningRule says where a meaning may stand and what C types it fits.
type meaningRule struct {
	places []place // nil for anywhere
	needs  string
	fits   func(*Value) bool
}

func integerRule(places ...place) meaningRule {
	return meaningRule{places, "an integer", func(v *Value) bool { return isInteger(v.Type) }}
}

var carriedRule = meaningRule{nil, "an integer, or an out pointer to one", func(v *Value) bool { return isInteger(v.carrier()) }}

var meaningRules = map[Meaning]meaningRule{
	Bool: carriedRule, Packed: carriedRule, Major: carriedRule, Minor: carriedRule,
	OK: integerRule(inResult), Status: integerRule(inResult), Length: integerRule(inResult),
	Size: integerRule(inField),
	String: {nil, "a pointer to char, or an array of char", func(v *Value) bool {
		return isByte(v.Type.element()) || v.Dir != In && v.carrier() != nil && isByte(v.carrier().Pointee())
	}},
	Strings: {nil, "a pointer to pointers to char", func(v *Value) bool {
		return v.Type.element() != nil && isByte(v.Type.element().Pointee())
	}},
	Bytes:   {nil, "a pointer to void or to bytes", func(v *Value) bool { return isVoid(v.Type.Pointee()) || isByte(v.Type.element()) }},
	Self:    {nil, "a pointer", func(v *Value) bool { return v.Type.Pointee() != nil }},
	Context: {nil, "a pointer", func(v *Value) bool { return v.Type.Pointee() != nil }},
}

var placeNames = []string{inField: "a field", inParam: "a parameter", inResult: "a result"}

func (a *apiLoader) checkValue(u use, siblings *scope) {
	if u.Type.broken() {
		return
	}
	rule, hasRule := meaningRules[u.Meaning]
	switch {
	case hasRule && rule.places != nil && !slices.Contains(rule.places, u.place):
		a.errorf(u.pos, badMeaning, "only %s can mean %s, and %s is %s", placeNames[rule.places[0]], u.Meaning, u.name, placeNames[u.place]).fix(`leave out "%s as"`, u.Meaning)
	case hasRule && !rule.fits(u.Value):
		a.errorf(u.pos, badMeaning, "%s is %s, which cannot mean %s", u.name, u.Type, u.Meaning).fix("make it %s", rule.needs)
	default:
		if problem, fix := u.misfit(); problem != "" {
			a.errorf(u.pos, badMeaning, "%s %s", u.name, problem).fix("%s", fix)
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
	alias, _ := u.Type.Decl.(*Alias)
	isCallback := u.Type.Callback() != nil
	switch {
	case pointee == nil && (u.Null != NullUnstated || u.Dir != In || u.Lifetime != LifetimeUnstated || u.Count > 0 || u.Stride != ""):
		return "is " + u.Type.String() + ", but is described as a pointer", "make it a pointer, or state only its type"
	case u.Null == NullIsEmpty && u.Meaning != String:
		return "is optional, which only a string can be", "write nullable"
	case u.Dir != In && u.place == inResult:
		return "is marked " + u.Dir.String(), "leave that out: a result is always the callee's to give"
	case u.Dir != In && (pointee.Const || pointee.Underlying().Const || isCallback):
		return "is " + u.Dir.String() + ", but nothing can be written through " + u.Type.String(), "point to writable data, or state no direction"
	case u.Zeroed && u.Dir != Out:
		return "is zeroed, but is not out", `write "zeroed out"`
	case u.Releases && (u.place != inParam || !isCallback && pointee == nil && (alias == nil || !alias.Handle)):
		return "releases a registration, but is no handle or callback parameter", `use an alias with "handle: true", or leave out releases`
	case u.Lifetime == UntilCalled && !isCallback:
		return "has lifetime=once, but is not a callback", "choose another lifetime"
	case counted && (u.Type.element() == nil || isCallback):
		return "has a length, but is not a pointer to data or an array", "leave the length out"
	case u.Stride != "" && !counted:
		return "has a stride, but no length", "add len=NAME"
	case u.Max > 0 && u.Len == "":
		return "has a max, but no len for it to limit", "add len=NAME, or leave max out"
	case !counted && pointee != nil && (u.Meaning == Strings || u.Meaning == Bytes || u.Meaning == String && u.Dir != In && isByte(pointee)):
		return "has no length, so nobody knows where it ends", "add len=NAME or count=N"
	}
	return "", ""
}

func (a *apiLoader) checkCarriedEnum(u use) {
	if u.Enum == nil || u.Enum == u.Type.Enum() {
		return
	}
	carrier := u.Type
	if elem := u.Type.element(); elem != nil {
		carrier = elem
	}
	if !isInteger(carrier) {
		a.errorf(u.pos, badMeaning, "%s is %s, which cannot carry the enum %s", u.name, u.Type, u.Enum.Name).fix("make it an integer")
	}
}

// checkCounter checks the sibling that gives u's len or stride.
func (a *apiLoader) checkCounter(u use, siblings *scope, key, name string) {
	if name == "" {
		return
	}
	counter, ok := a.sibling(siblings, u, key, name)
	if ok && (!isInteger(counter.carrier()) || key == "stride" && counter.Dir != In) {
		a.errorf(u.pos, badMeaning, "%s has %s=%s, which is %s", u.name, key, name, counter.Type).fix("name an integer; for a size handshake, len names an inout pointer to one")
	}
}
