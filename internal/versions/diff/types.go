package diff

import (
	"cmp"
	"fmt"
	"slices"

	"abikit/internal/spec"
	"abikit/internal/spec/cname"
)

// mismatch is the worst way in which two types differ. The zero value means
// that they do not.
type mismatch struct {
	rule *Rule
	why  string
}

func (m mismatch) verdict() Verdict {
	if m.rule == nil {
		return Same
	}
	return m.rule.Verdict
}

func (m mismatch) or(other mismatch) mismatch {
	if other.verdict() > m.verdict() {
		return other
	}
	return m
}

func became(rule *Rule, before, after *spec.Type) mismatch {
	return mismatch{rule, fmt.Sprintf("%s became %s", spell(before), spell(after))}
}

// spell names a type for a message, without the body of one defined in place.
func spell(t *spec.Type) string {
	if s := t.InPlace(); s != nil {
		return "an untagged " + s.Keyword()
	}
	return t.String()
}

// reportMismatch reports m, if there is one, and returns whether it breaks.
func (c *comparison) reportMismatch(at site, m mismatch) bool {
	if m.rule != nil {
		if m.rule == typeRespelled || m.rule == typeChanged { // the same edit may be in many places
			at.cause = m.why
		}
		c.report(m.rule, at, "%s: %s", at.subject, m.why)
	}
	return m.verdict() == Breaking
}

// qualifiers are a type's const and volatile, with those of its aliases.
type qualifiers struct{ isConst, isVolatile bool }

// resolve steps through t's aliases until stop accepts one, or none is left.
func resolve(t *spec.Type, stop func(typedef string) bool) (*spec.Type, qualifiers) {
	var q qualifiers
	for {
		q = qualifiers{q.isConst || t.Const, q.isVolatile || t.Volatile}
		alias, ok := t.Decl.(*spec.Alias)
		if !ok || stop(alias.Name) {
			return t, q
		}
		t = alias.Type
	}
}

// sharedTypedef returns the first typedef through which both types go, or "".
func sharedTypedef(before, after *spec.Type) string {
	for ; before.Decl != nil; before = typeOf(before.Decl) {
		name := typedefOf(before.Decl)
		if t, _ := resolve(after, func(n string) bool { return n == name }); name != "" && typedefOf(t.Decl) == name {
			return name
		}
		if _, ok := before.Decl.(*spec.Alias); !ok {
			break
		}
	}
	return ""
}

// compareTypes compares two types as they lie in memory. It stops at a name
// that both share, because a change to that is reported where it is declared.
func (c *comparison) compareTypes(before, after *spec.Type) mismatch {
	m, sameQualifiers := c.compareUnqualified(before, after)
	if !sameQualifiers {
		m = m.or(became(qualifierChanged, before, after))
	}
	return m
}

func (c *comparison) compareUnqualified(before, after *spec.Type) (m mismatch, sameQualifiers bool) {
	shared := sharedTypedef(before, after)
	isShared := func(name string) bool { return name == shared }
	a, oldQualifiers := resolve(before, isShared)
	b, newQualifiers := resolve(after, isShared)
	if wentOutside(a, b) {
		m = mismatch{cannotJudge, spell(a) + " is no longer defined by the project's headers"}
	} else if shared == "" {
		m = c.compareShapes(a, b)
		if m.rule != nil && !(a.Callback() != nil && b.Callback() != nil) && a.Func == nil {
			m = c.explain(m.rule, before, after)
		}
	}
	return m, oldQualifiers == newQualifiers
}

// wentOutside reports whether a type that the project defined now comes from a header that was not read.
func wentOutside(before, after *spec.Type) bool {
	own, other := before.Struct(), after.Struct()
	return other != nil && other.Outside && before.Decl != nil && before.Decl.Info().Name == other.Name &&
		(own == nil || !own.Outside && !own.Opaque)
}

// explain words a mismatch in the author's own type names.
func (c *comparison) explain(rule *Rule, before, after *spec.Type) mismatch {
	m := became(rule, before, after)
	if spell(before) == spell(after) { // one of them has no name to tell it by
		m.why = spell(before) + " is now another type to the compiler"
	}
	if a, b := c.old.layout.Of(before), c.new.layout.Of(after); a.Size != b.Size && !a.Unknown && !b.Unknown {
		m.why += fmt.Sprintf(" (size %d, was %d)", b.Size, a.Size)
	}
	return m
}

var (
	identical    = mismatch{}
	respelled    = mismatch{rule: typeRespelled}
	incompatible = mismatch{rule: typeChanged}
)

// compareShapes compares types whose aliases are resolved.
func (c *comparison) compareShapes(a, b *spec.Type) mismatch {
	const maxDepth = 1000
	c.depth++
	defer func() { c.depth-- }()
	switch {
	case a.Decl != nil && b.Decl != nil && c.isSameDecl(a.Decl, b.Decl), a.Kind == spec.Void && b.Kind == spec.Void:
		return identical
	case isUnsupported(a) || isUnsupported(b) || c.depth > maxDepth:
		return became(cannotJudge, a, b)
	case a.Kind != b.Kind && isHidden(a) && isHidden(b) && !cmp.Or(a.Struct(), b.Struct()).Outside:
		return respelled
	case a.Kind == spec.Pointer && b.Kind == spec.Pointer:
		return c.comparePointees(a.Elem, b.Elem)
	case a.Kind == spec.Array && b.Kind == spec.Array:
		return c.compareArrays(a, b)
	case a.Kind == spec.Function && b.Kind == spec.Function:
		return c.compareSignatures(a.Func, b.Func)
	case a.InPlace() != nil && b.InPlace() != nil && a.String() == b.String() && c.areAlike(a.Struct(), b.Struct()):
		return identical // one definition that several members shared is spelled for each
	case a.Struct() != nil && b.Struct() != nil:
		return respelledIf(c.areAlike(a.Struct(), b.Struct()) || c.wraps(a, b))
	case a.Kind == spec.Array || b.Kind == spec.Array:
		return respelledIf(c.wraps(a, b) || c.haveSameLeaves(a, b))
	case a.Struct() != nil || b.Struct() != nil:
		return respelledIf(c.wraps(a, b))
	case a.Kind == spec.Pointer || b.Kind == spec.Pointer:
		return respelledIf(isToken(a) && isToken(b))
	}
	return c.compareNumbers(a, b)
}

func respelledIf(compatible bool) mismatch {
	if compatible {
		return respelled
	}
	return incompatible
}

func isUnsupported(t *spec.Type) bool {
	_, ok := t.Decl.(*spec.Unsupported)
	return ok
}

func (c *comparison) isSameDecl(a, b spec.Decl) bool {
	if partner := c.partner[a]; partner != nil {
		return partner == b
	}
	return a.Info().Name != "" && a.Info().Name == b.Info().Name
}

func isHidden(t *spec.Type) bool {
	return t.Underlying().Kind == spec.Void || t.Struct() != nil && t.Struct().Opaque
}

// isToken reports whether t is a pointer-sized value that its holder only hands back.
func isToken(t *spec.Type) bool {
	if elem := t.Pointee(); elem != nil {
		return isHidden(elem)
	}
	return t.Scalar == "uintptr_t" || t.Scalar == "intptr_t"
}

func (c *comparison) comparePointees(a, b *spec.Type) mismatch {
	if (a.Underlying().Kind == spec.Void) != (b.Underlying().Kind == spec.Void) {
		return respelled
	}
	return c.compareElements(a, b)
}

// compareElements is lenient about the sign of bytes, which text and raw data do not have.
func (c *comparison) compareElements(a, b *spec.Type) mismatch {
	m := c.compareTypes(a, b)
	if m.verdict() == Breaking && c.isByte(a) && c.isByte(b) {
		return respelled
	}
	return m
}

func (c *comparison) isByte(t *spec.Type) bool {
	info, _ := c.target.Number(t)
	return info.Size == 1 && info.Canonical != "bool"
}

func (c *comparison) compareArrays(a, b *spec.Type) mismatch {
	if max(a.Len, 0) == max(b.Len, 0) {
		return c.compareElements(a.Elem, b.Elem)
	}
	// One side may group what the other lists, but rows of another length hold other values.
	flat := func(t *spec.Type) bool { return t.Elem.Underlying().Kind != spec.Array && t.Elem.Struct() == nil }
	return respelledIf(flat(a) != flat(b) && c.haveSameLeaves(a, b))
}

func (c *comparison) compareNumbers(a, b *spec.Type) mismatch {
	if a.Kind == spec.Basic && a.Scalar == b.Scalar {
		return identical
	}
	x, oldOK := c.target.Number(a)
	y, newOK := c.target.Number(b)
	oldEnum, newEnum := a.Enum(), b.Enum()
	switch {
	case !oldOK || !newOK || x.Size != y.Size || x.Float != y.Float || (x.Canonical == "bool") != (y.Canonical == "bool"):
		return incompatible
	case oldEnum != nil && newEnum != nil:
		return respelledIf(hasEveryValue(newEnum, oldEnum))
	case oldEnum != nil || newEnum != nil:
		if x.Canonical == y.Canonical && (isUntaggedEnum(oldEnum) || isUntaggedEnum(newEnum)) && !c.headers {
			return identical // a header spells a spec's untagged enum as its integer
		}
		return respelledIf(x.Signed == y.Signed || !hasNegative(cmp.Or(oldEnum, newEnum)))
	case x.Canonical == y.Canonical:
		return identical
	}
	return respelledIf(x.Signed == y.Signed)
}

func hasNegative(e *spec.Enum) bool {
	return slices.ContainsFunc(e.Values, func(v *spec.EnumValue) bool { return v.Value < 0 })
}

func isUntaggedEnum(e *spec.Enum) bool { return e != nil && e.Naming == spec.Untagged }

// hasEveryValue reports whether e has each of other's numbers under a name
// with the same last word, so that it can stand in for other.
func hasEveryValue(e, other *spec.Enum) bool {
	type meaning struct {
		word  string
		value int64
	}
	has := map[meaning]bool{}
	for _, v := range e.Values {
		has[meaning{lastWord(v), v.Value}] = true
	}
	return !slices.ContainsFunc(other.Values, func(v *spec.EnumValue) bool {
		return v.Role == spec.UsableValue && !has[meaning{lastWord(v), v.Value}]
	})
}

func lastWord(v *spec.EnumValue) string {
	words := append([]string{""}, cname.Lower(v.Name)...)
	return words[len(words)-1]
}

// areAlike reports whether one struct can stand in for another, unrelated one:
// it has the same members in the same places, and more only behind a size field.
func (c *comparison) areAlike(a, b *spec.Struct) bool {
	if a.Outside || b.Outside {
		return false
	}
	key := [2]*spec.Struct{a, b}
	if alike, seen := c.alike[key]; seen {
		return alike
	}
	c.alike[key] = true // while it is being decided, for types that refer to themselves
	p := c.newStructPair(a, b)
	c.alike[key] = !a.Opaque && !b.Opaque && len(p.gone) == 0 &&
		(p.oldSize == p.newSize && len(p.fresh) == 0 || p.oldSize < p.newSize && statedGrowth(a) == bySize && c.valueUses(a) == 0) &&
		!slices.ContainsFunc(p.kept, func(m match) bool { return m.shift() != 0 || c.compareMembers(m).verdict() > Source })
	return c.alike[key]
}

// wraps reports whether one type is a struct or union that the other one fills.
func (c *comparison) wraps(a, b *spec.Type) bool {
	if x, y := c.old.layout.Of(a), c.new.layout.Of(b); x.Size != y.Size || x.Unknown || y.Unknown {
		return false
	}
	fills := func(whole *spec.Type, compare func(part *spec.Type) mismatch) bool {
		s := whole.Struct()
		return s != nil && !s.Outside && slices.ContainsFunc(s.Fields, func(f *spec.Field) bool {
			return !f.Bitfield && (s.Union || len(s.Fields) == 1) && compare(f.Type).verdict() <= Source
		})
	}
	return fills(b, func(part *spec.Type) mismatch { return c.compareTypes(a, part) }) ||
		fills(a, func(part *spec.Type) mismatch { return c.compareTypes(part, b) })
}
