package specfile

import (
	"cmp"
	"slices"
	"strings"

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

func isNumber(t *spec.Type) bool {
	if t == nil {
		return false
	}
	_, ok := spec.LinuxAMD64.Number(t)
	return ok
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
	spec.Bytes:     {nil, "a pointer to void or to bytes", func(v *spec.Value) bool { return isVoid(v.Type.Pointee()) || isByte(elementOf(v.Type)) }},
	spec.Self:      {nil, "a pointer", func(v *spec.Value) bool { return v.Type.Pointee() != nil }},
	spec.This:      {[]place{inParam, inField}, "a pointer to a struct, or an alias of a pointer", func(v *spec.Value) bool { return v.Type.Object() != nil }},
	spec.Index:     integerRule(inParam),
	spec.Path:      {[]place{inParam}, "a pointer to char", func(v *spec.Value) bool { return isByte(v.Type.Pointee()) }},
	spec.Extension: {[]place{inResult, inField}, "a pointer to void", func(v *spec.Value) bool { return isVoid(v.Type.Pointee()) }},
	spec.Buffer:    {nil, "a pointer to numbers or to void", func(v *spec.Value) bool { return isVoid(v.Type.Pointee()) || isNumber(v.Type.Pointee()) }},
	spec.Context:   {nil, "a pointer", func(v *spec.Value) bool { return v.Type.Pointee() != nil }},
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
		for _, misfit := range []func() (string, string){u.misfit, u.lengthMisfit, u.linkMisfit} {
			if problem, fix := misfit(); problem != "" {
				a.Errorf(u.pos, badMeaning, "%s %s", u.name, problem).Advise("%s", fix)
				return
			}
		}
		a.checkCarriedEnum(u)
		a.checkCounter(u, siblings, "len", u.Len)
		a.checkCounter(u, siblings, "stride", u.Stride)
		a.checkFactors(u, siblings, "len", u.Product)
		a.checkFactors(u, siblings, "each", u.Each)
		a.checkKey(u, siblings)
	}
}

// misfit finds a modifier or key that makes no sense for the value's type.
func (u use) misfit() (problem, fix string) {
	pointee, counted := u.Type.Pointee(), u.Counted()
	written := pointee
	if u.Each != "" && pointee != nil {
		written = cmp.Or(pointee.Pointee(), pointee)
	}
	alias, _ := u.Type.Decl.(*spec.Alias)
	isCallback := u.Type.Callback() != nil
	switch {
	case pointee == nil && (u.Null != spec.NullUnstated || u.Dir != spec.In || u.Lifetime != spec.LifetimeUnstated || u.Count > 0 || u.Stride != "" || u.Product != ""):
		return "is " + u.Type.String() + ", but is described as a pointer", "make it a pointer, or state only its type"
	case u.Null == spec.NullIsEmpty && u.Meaning != spec.String:
		return "is optional, which only a string can be", "write nullable"
	case u.Dir != spec.In && u.place == inResult:
		return "is marked " + u.Dir.String(), "leave that out: a result is always the callee's to give"
	case u.Dir != spec.In && (written.Const || written.Underlying().Const || isCallback):
		return "is " + u.Dir.String() + ", but nothing can be written through " + u.Type.String(), "point to writable data, or state no direction"
	case u.Zeroed && u.Dir != spec.Out:
		return "is zeroed, but is not out", `write "zeroed out"`
	case u.Kept && (u.Dir != spec.Out || u.Len == "" || u.Zeroed):
		return "is kept, which only an out buffer with a len can be, and none that is zeroed", "leave out kept"
	case u.Releases && (u.place != inParam || !isCallback && pointee == nil && (alias == nil || !alias.Handle)):
		return "releases a registration, but is no handle or callback parameter", `use an alias with "handle: true", or leave out releases`
	case u.Lifetime == spec.UntilCalled && !isCallback:
		return "has lifetime=once, but is not a callback", "choose another lifetime"
	case counted && (elementOf(u.Type) == nil || isCallback):
		return "has a length, but is not a pointer to data or an array", "leave the length out"
	case u.Stride != "" && !counted:
		return "has a stride, but no length", "add len=NAME"
	case u.Max > 0 && u.Len == "" && u.Product == "":
		return "has a max, but no len for it to limit", "add len=NAME, or leave max out"
	case !counted && pointee != nil && (u.Meaning == spec.Strings || u.Meaning == spec.Bytes || u.Meaning == spec.String && u.Dir != spec.In && isByte(pointee)):
		return "has no length, so nobody knows where it ends", "add len=NAME or count=N"
	}
	return "", ""
}

// lengthMisfit finds words about a pointer's extent that contradict each other, or its type.
func (u use) lengthMisfit() (problem, fix string) {
	var inner *spec.Type
	pointee := u.Type.Pointee()
	if pointee != nil {
		inner = pointee.Pointee()
	}
	factors, _ := u.Product.Factors()
	switch {
	case u.Product != "" && len(factors) == 0:
		return "has a constant len", "write count=N for a fixed number of elements"
	case u.Product != "" && (u.Count > 0 || u.Stride != "" || u.Zeroed || u.Meaning == spec.String):
		return "has a computed len, which does not go with count, stride, zeroed or string", "leave that out, or let len name one parameter or field"
	case u.Product != "" && isVoid(pointee) && u.Meaning != spec.Bytes:
		return "has a len, but points to void", `write "bytes", or point to the type of the elements`
	case u.Terminated && (inner == nil || u.Dir != spec.In && u.Each == ""):
		return "is terminated, but is no array of pointers that the receiver only reads", "give it a len instead"
	case u.Terminated && (u.Len != "" || u.Count > 0 || u.Product != "" || u.Stride != ""):
		return "is terminated, and also has a length", "keep one of the two"
	case u.Each != "" && (!isNumber(inner) || u.Meaning != spec.Plain || u.Zeroed || u.Stride != ""):
		return "has each, but is no plain array of pointers to numbers", "give it a type such as float**, or leave each out"
	case u.Each != "" && !u.Counted():
		return "has each, but does not say how many buffers there are", "add len=NAME"
	case u.To != nil && (!isVoid(pointee) || u.Meaning != spec.Plain || u.place != inParam):
		return "has to, but is no parameter that points to void", "leave to out"
	case u.Counted() && (u.To != nil || u.Meaning >= spec.This):
		return "has a length, which " + cmp.Or(u.Meaning.String(), "to") + " rules out", "keep one of the two"
	}
	return "", ""
}

// linkMisfit finds a key that names another part of the spec, but has no sense here.
func (u use) linkMisfit() (problem, fix string) {
	switch given := carrierOf(u.Value); {
	case u.Dir != spec.In && u.Meaning >= spec.This && u.Meaning != spec.Buffer:
		return "is " + u.Dir.String() + ", which " + u.Meaning.String() + " rules out", "state no direction"
	case u.KeyedBy == "" && u.Meaning == spec.Extension:
		return "is an extension, but nothing says which", "add id=NAME, naming the string beside it"
	case u.KeyedBy != "" && u.Meaning != spec.Extension:
		return "has an id, but is not an extension", `write "extension as" before its type`
	case u.CountedBy != "" && u.Meaning != spec.Index:
		return "has below, but is not an index", `write "index as" before its type`
	case u.TakenFrom != "" && (u.place != inParam || u.Dir != spec.In):
		return "has from, but is no parameter that the caller passes", "leave from out"
	case u.FreedBy == "":
	case u.place == inField || u.place == inParam && (u.Dir != spec.Out || u.Counted()) || given.Pointee() == nil || given.Callback() != nil:
		return "has free, but is no pointer that the call hands back", "put free on a result, or on an out pointer to a pointer"
	case u.Lifetime != spec.LifetimeUnstated:
		return "has a lifetime, but lasts until it is freed", "leave lifetime out"
	}
	return "", ""
}

// checkFactors checks the siblings in a product. Any other factor waits for [linker.factor].
func (a *apiLoader) checkFactors(u use, siblings *scope, key string, p spec.Product) {
	names, _ := p.Factors()
	for _, name := range names {
		if strings.Contains(name, ".") {
			continue
		}
		if factor, ok := a.sibling(siblings, u, key, name); ok && !isInteger(factor.Type) {
			a.Errorf(u.pos, badMeaning, "%s has %s in its %s, which is %s", u.name, name, key, factor.Type).Advise("name an integer")
		}
	}
}

// checkKey checks the sibling that holds an extension's id.
func (a *apiLoader) checkKey(u use, siblings *scope) {
	if u.KeyedBy == "" {
		return
	}
	if key, ok := a.sibling(siblings, u, "id", u.KeyedBy); ok && (key.Meaning != spec.String || key.Dir != spec.In || key.Counted() || key.Type.Pointee() == nil) {
		a.Errorf(u.pos, badMeaning, "%s has id=%s, which is no string", u.name, u.KeyedBy).Advise("give %s the type string", u.KeyedBy)
	}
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
