package diff

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"abikit/spec"
)

// value is a constant or an enumerator: they share one namespace, and one may
// become the other.
type value struct {
	*spec.Item
	spec.Literal
	api  string
	decl spec.Decl
	enum *spec.Enum // nil for a macro
	role spec.ValueRole
}

func (v *value) String() string {
	switch {
	case v.Kind == spec.TextLiteral:
		return strconv.Quote(v.Text)
	case v.Kind == spec.FloatLiteral:
		return strconv.FormatFloat(v.Float, 'g', -1, 64)
	case v.Int < 0 && v.enum == nil && v.Type.Known() && !spec.LinuxAMD64.Scalar(v.Type).Signed:
		return strconv.FormatUint(uint64(v.Int), 10)
	}
	return strconv.FormatInt(v.Int, 10)
}

func (v *value) kind() string {
	if v.enum != nil {
		return "enumerator"
	}
	return "macro"
}

func (v *value) isVersion() bool {
	const earliestDate = 19700101
	stamp := v.Kind == spec.TextLiteral || v.Int >= earliestDate
	if v.enum != nil && v.enum.Naming != spec.Untagged && len(v.enum.Values) > 1 {
		w := words(v.Name) // one of a list of values, unless its name leaves no doubt
		return isVersionName(v.Name, false) && (versionKinds.hasAny(w) || slices.Contains(w, "current") || slices.Contains(w, "latest"))
	}
	return isVersionName(v.Name, stamp)
}

// valueReview is the comparison of all constants and enumerators.
type valueReview struct {
	*comparison
	fresh    map[family][]*value    // the new names
	byNumber map[familyValue]*value // every name on the new side, new names first

	renumberedIn map[*spec.Enum]bool
}

// family is an enum on the new side, or the macros that begin with one word.
type family struct {
	enum   spec.Decl
	prefix string
}

type familyValue struct {
	family
	value string
}

func (r *valueReview) familyOf(v *value, old bool) family {
	switch {
	case v.enum == nil || old && r.partner[v.enum] == nil:
		prefix, _, _ := strings.Cut(v.Name, "_")
		return family{prefix: prefix}
	case old:
		return family{enum: r.partner[v.enum]}
	}
	return family{enum: v.enum}
}

func (c *comparison) compareValues() {
	r := &valueReview{c, map[family][]*value{}, map[familyValue]*value{}, map[*spec.Enum]bool{}}
	for _, v := range c.new.ordered {
		isFresh := c.old.values[v.Name] == nil
		if !isFresh && v.enum == nil {
			continue
		}
		f := r.familyOf(v, false)
		if isFresh {
			r.fresh[f] = append(r.fresh[f], v)
		}
		if key := (familyValue{f, v.String()}); v.role == spec.UsableValue && (isFresh || r.byNumber[key] == nil) {
			r.byNumber[key] = v
		}
	}
	for rest := c.old.ordered; len(rest) > 0; {
		rest = rest[r.compareNext(rest):]
	}
	for _, v := range c.new.ordered {
		partOfNewEnum := v.enum != nil && !c.claimed[v.enum] && v.enum.Naming != spec.Untagged
		if !c.old.declares(v.Name) && !c.settled[v.Name] && !partOfNewEnum {
			c.report(added, site{api: v.api, subject: v.Name, new: v.Item}, "%s %s is new, with value %s", v.kind(), v.Name, v)
		}
	}
}

// compareNext compares the first of the old values, and returns how many it has dealt with.
func (r *valueReview) compareNext(values []*value) int {
	before := values[0]
	after := r.new.values[before.Name]
	at := site{api: before.api, subject: before.Name, old: before.Item}
	if after == nil {
		if n := r.renumbered(values[1:], before.enum); n > 0 && r.new.values[values[1].Name].Int == before.Int {
			r.reportRenumbered(at, before.Name+" is gone, which renumbers ", values[1:1+n])
			return 1 + n
		}
		r.reportLost(at, before)
		return 1
	}
	at.new = after.Item
	r.compareItems(at)
	switch {
	case before.Kind == after.Kind && before.String() == after.String():
		r.compareForms(at, before, after)
	case r.isExpectedToMove(at, before, after):
	case r.isSameNumber(before, after):
		r.report(constantRespelled, at, "%s went from %s to %s, the same number in another type", at.subject, before, after)
	case before.enum != nil && after.enum != nil && before.role != spec.UsableValue && r.renumberedIn[before.enum]:
	case before.enum != nil && after.enum != nil:
		n, cause := max(r.renumbered(values, before.enum), 1), ""
		if intruder := r.byNumber[familyValue{r.familyOf(before, true), before.String()}]; intruder != nil && !r.old.declares(intruder.Name) {
			r.settled[intruder.Name] = true
			at.subject, at.new, cause = intruder.Name, intruder.Item, intruder.Name+" is inserted, which renumbers "
		}
		r.reportRenumbered(at, cause, values[:n])
		return n
	case !r.followsAnother(before, after):
		r.report(constantChanged, at, "%s went from %s to %s", at.subject, before, after)
	}
	return 1
}

// renumbered counts the enumerators of e, from the first on, that all moved by one amount.
func (r *valueReview) renumbered(values []*value, e *spec.Enum) (n int) {
	var step int64
	for ; n < len(values) && e != nil && values[n].enum == e && values[n].role == spec.UsableValue; n++ {
		after := r.new.values[values[n].Name]
		if after == nil || after.Int == values[n].Int || n > 0 && after.Int-values[n].Int != step {
			break
		}
		step = after.Int - values[n].Int
	}
	return n
}

func (r *valueReview) reportRenumbered(at site, cause string, run []*value) {
	moves := list(len(run), func(i int) string {
		return fmt.Sprintf("%s from %s to %s", run[i].Name, run[i], r.new.values[run[i].Name])
	})
	if cause == "" {
		cause = "renumbered: "
	}
	r.renumberedIn[run[0].enum] = true
	r.report(enumRenumbered, at, "%s%s", cause, moves)
}

func (r *valueReview) reportLost(at site, before *value) {
	if text := r.new.texts[before.Name]; text != nil {
		if at.new = text.Info(); before.isVersion() {
			r.report(versionMoved, at, "%s has another definition", at.subject)
		} else {
			r.report(cannotJudge, at, "%s was %s, and is no longer a constant that can be worked out", at.subject, before)
		}
		return
	}
	enumGone := before.enum != nil && r.partner[before.enum] == nil
	heir := r.byNumber[familyValue{r.familyOf(before, true), before.String()}]
	switch {
	case heir != nil && !r.old.declares(heir.Name) && !r.settled[heir.Name] && before.role == spec.UsableValue &&
		(heir.enum != nil || sharesWord(before.Name, heir.Name)):
		at.new, r.settled[heir.Name] = heir.Item, true
		r.report(renamed, at, "%s %s is now named %s", before.kind(), at.subject, heir.Name)
	case enumGone && before.enum.Naming != spec.Untagged: // the enum's own finding covers it
	case before.enum == nil || heir != nil || before.role != spec.UsableValue || before.enum.Naming == spec.Untagged && !r.specs:
		r.report(nameRemoved, at, "%s %s is gone", before.kind(), at.subject)
	default:
		r.report(enumValueRemoved, at, "%s is gone, and nothing in %s has its value, %s", at.subject, before.enum.Name, before)
	}
}

// sharesWord reports whether two names have more in common than their prefix.
// Unrelated macros often share a value, above all 1.
func sharesWord(a, b string) bool {
	x, y := words(a), words(b)
	return len(x) > 1 && len(y) > 1 && slices.ContainsFunc(x[1:], func(w string) bool { return slices.Contains(y[1:], w) })
}

// compareForms looks at how an unchanged value is declared.
func (r *valueReview) compareForms(at site, before, after *value) {
	oldType, newType := r.target.Scalar(before.Type).Canonical, r.target.Scalar(after.Type).Canonical
	switch {
	case (before.enum == nil) != (after.enum == nil):
		r.report(constantRespelled, at, "%s keeps its value, but went from %s to %s", at.subject, before.kind(), after.kind())
	case oldType != newType && oldType != "" && newType != "" && before.Kind != spec.TextLiteral && !before.isVersion():
		r.report(constantRespelled, at, "%s keeps its value, but its type went from %s to %s", at.subject, before.Type, after.Type)
	}
}

// isSameNumber reports whether two values differ only in sign or in kind of number.
func (r *valueReview) isSameNumber(a, b *value) bool {
	if a.Kind == spec.IntLiteral && b.Kind == spec.IntLiteral {
		narrow := r.target.Scalar(a.Type).Size == 4 && r.target.Scalar(b.Type).Size == 4
		return a.Int == b.Int || narrow && int32(a.Int) == int32(b.Int)
	}
	return a.Kind != spec.TextLiteral && b.Kind != spec.TextLiteral && a.String() == b.String()
}

// isExpectedToMove reports a changed version, count, width or mask, which is no break.
func (r *valueReview) isExpectedToMove(at site, before, after *value) bool {
	if before.isVersion() && after.isVersion() {
		r.report(versionMoved, at, "%s went from %s to %s", at.subject, before, after)
		return true
	}
	if before.Kind != spec.IntLiteral || after.Kind != spec.IntLiteral {
		return false
	}
	fresh, name := r.fresh[r.familyOf(before, true)], words(before.Name)
	var freshBits int64
	counted := false
	if maskWords.hasAny(name) || tallyWords.hasAny(name) {
		for _, v := range fresh {
			freshBits |= v.Int
			counted = counted || tallyWords.hasAny(name) && v.Kind == spec.IntLiteral && (v.Int == after.Int || v.Int == after.Int-1) && sharesTopic(name, words(v.Name))
		}
	}
	gained := after.Int &^ before.Int
	switch {
	case before.role != spec.UsableValue && before.role == after.role && (len(fresh) > 0 || before.role == spec.WidthValue || after.Int < before.Int):
	case before.enum == nil && after.Int > before.Int && after.Int-before.Int <= int64(len(fresh)) && counted:
	case before.enum != nil && tallyWords.hasAny(name) && len(fresh) > 0 && isSynonym(before) && isSynonym(after): // LAST = NEWEST
	case maskWords.hasAny(name) && before.Int&^after.Int == 0 && gained&^freshBits == 0:
	default:
		return false
	}
	r.report(limitMoved, at, "%s went from %s to %s", at.subject, before, after)
	return true
}

// isSynonym reports whether v repeats the number of an enumerator before it.
func isSynonym(v *value) bool {
	return v.enum != nil && v.enum.Values[slices.IndexFunc(v.enum.Values, func(e *spec.EnumValue) bool { return e.Value == v.Int })].Name != v.Name
}

// sharesTopic reports whether a tally's name is about the family of another name.
func sharesTopic(tally, other []string) bool {
	return !slices.ContainsFunc(tallyWords.without(tally), func(w string) bool {
		return !slices.ContainsFunc(other, func(o string) bool { return stem(o) == stem(w) })
	})
}

// followsAnother reports whether a macro changed only because something that
// it is made of did, which has a finding of its own.
func (r *valueReview) followsAnother(before, after *value) bool {
	spelling := tokenize(before.C)
	return slices.Equal(spelling, tokenize(after.C)) && slices.ContainsFunc(spelling, func(token string) bool {
		a, b := r.old.values[token], r.new.values[token]
		if a == nil || b == nil || token == before.Name {
			return token == "sizeof" || token == "offsetof"
		}
		return a.String() != b.String() && (a.role == spec.UsableValue || tallyWords.hasAny(words(before.Name)))
	})
}

func (c *comparison) compareEnum(at site, before, after *spec.Enum) {
	if a, b := c.old.layout.Of(typeOf(before)), c.new.layout.Of(typeOf(after)); a.Size != b.Size && before.Naming != spec.Untagged {
		c.report(enumResized, at, "enum %s went from %d to %d bytes", at.subject, a.Size, b.Size)
	}
	if !c.specs || before.Outcomes == nil {
		return
	}
	if after.Outcomes == nil || before.Outcomes.OK.Value != after.Outcomes.OK.Value && before.Outcomes.OK.Name != after.Outcomes.OK.Name {
		c.report(contractChanged, at, "%s no longer stands for success in %s", before.Outcomes.OK.Name, at.subject)
	}
}
