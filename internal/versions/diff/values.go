package diff

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"abikit/internal/spec"
	"abikit/internal/spec/cname"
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

// isTally reports whether v counts or ends a list of values, and is none itself.
func (v *value) isTally() bool { return v.role == spec.CountValue || v.Hint == spec.TallyHint }

// isUsable reports whether plugins and hosts may exchange v.
func (v *value) isUsable() bool { return v.role == spec.UsableValue && v.Hint != spec.TallyHint }

// valueReview is the comparison of all constants and enumerators.
type valueReview struct {
	*comparison
	fresh    map[family][]*value    // the new names
	byNumber map[familyValue]*value // see holderOf

	renumberedIn map[*spec.Enum]bool
	versions     *strings.Replacer // rewrites the old side's version, where a text spells it out
}

// family is an enum on the new side, or the macros that begin with one word.
type family struct {
	enum   spec.Decl
	prefix string
}

type familyValue struct {
	family
	number spec.Literal
}

// number returns v's value without its type and spelling.
func (v *value) number() spec.Literal {
	return spec.Literal{Kind: v.Kind, Int: v.Int, Float: v.Float, Text: v.Text}
}

func prefixFamily(name string) family {
	for word := range cname.All(name) {
		return family{prefix: word}
	}
	return family{}
}

func (r *valueReview) familyOf(v *value, old bool) family {
	switch {
	case v.enum == nil || old && r.partner[v.enum] == nil:
		return prefixFamily(v.Name)
	case old:
		return family{enum: r.partner[v.enum]}
	}
	return family{enum: v.enum}
}

func (c *comparison) compareValues() {
	r := &valueReview{comparison: c, fresh: map[family][]*value{}, renumberedIn: map[*spec.Enum]bool{}}
	for _, v := range c.new.ordered {
		if c.old.values[v.Name] == nil {
			f := r.familyOf(v, false)
			r.fresh[f], c.changes.Values[v.Name] = append(r.fresh[f], v), true
			if macros := prefixFamily(v.Name); macros != f { // a macro may count enumerators
				r.fresh[macros] = append(r.fresh[macros], v)
			}
		}
	}
	for rest := c.old.ordered; len(rest) > 0; {
		rest = rest[r.compareNext(rest):]
	}
	for _, v := range c.new.ordered {
		partOfNewEnum := v.enum != nil && !c.claimed[v.enum] && v.enum.Naming != spec.Untagged
		if !c.old.declares(v.Name) && !c.settled[v.Name] && !partOfNewEnum && v.Hint != spec.SettingHint {
			c.report(added, site{api: v.api, subject: v.Name, new: v.Item}, "%s %s is new, with value %s", v.kind(), v.Name, v)
		}
	}
}

// holderOf returns what has an old value's number on the new side, in its family. A new name comes first.
func (r *valueReview) holderOf(before *value) *value {
	if r.byNumber == nil {
		r.byNumber = map[familyValue]*value{}
		for _, v := range r.new.ordered {
			isFresh, key := r.old.values[v.Name] == nil, familyValue{r.familyOf(v, false), v.number()}
			if v.isUsable() && (isFresh || v.enum != nil && r.byNumber[key] == nil) {
				r.byNumber[key] = v
			}
		}
	}
	return r.byNumber[familyValue{r.familyOf(before, true), before.number()}]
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
	case before.Literal == after.Literal, before.Kind == after.Kind && before.String() == after.String():
		r.compareForms(at, before, after)
	case r.isExpectedToMove(at, before, after):
	case r.isSameNumber(before, after):
		r.report(constantRespelled, at, "%s went from %s to %s, the same number in another type", at.subject, before, after)
	case before.enum != nil && after.enum != nil && !before.isUsable() && r.renumberedIn[before.enum]:
	case before.enum != nil && after.enum != nil:
		n, cause := max(r.renumbered(values, before.enum), 1), ""
		if intruder := r.holderOf(before); intruder != nil && !r.old.declares(intruder.Name) {
			r.settled[intruder.Name] = true
			at.subject, at.new, cause = intruder.Name, intruder.Item, intruder.Name+" is inserted, which renumbers "
		}
		r.reportRenumbered(at, cause, values[:n])
		return n
	case before.enum == nil && after.enum == nil && before.spelling() != "" && sameTokens(before.spelling(), after.spelling()):
		r.followers = append(r.followers, [2]*value{before, after})
	case before.Kind == spec.TextLiteral && before.Hint != spec.KeyHint && r.withNewVersion(before.Text) == after.Text:
		r.reportVersionMoved(at, "went from %s to %s", before, after)
	default:
		r.report(constantChanged, at, "%s went from %s to %s", at.subject, before, after)
	}
	return 1
}

// renumbered counts the enumerators of e, from the first on, that all moved by one amount.
func (r *valueReview) renumbered(values []*value, e *spec.Enum) (n int) {
	var step int64
	for ; n < len(values) && e != nil && values[n].enum == e && values[n].isUsable(); n++ {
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
	for _, v := range run {
		r.failing[v.Name] = true
	}
	r.report(enumRenumbered, at, "%s%s", cause, moves)
}

func (r *valueReview) reportLost(at site, before *value) {
	if text := r.new.texts[before.Name]; text != nil {
		if before.enum == nil && isSnippet(text) {
			r.texts = append(r.texts, func() { r.compareDefinitions(newTextPair(at, before.decl, text)) })
		} else {
			at.new = text.Info()
			r.report(cannotJudge, at, "%s was %s, and is no longer a constant that can be worked out", at.subject, before)
		}
		return
	}
	enumGone := before.enum != nil && r.partner[before.enum] == nil
	heir := r.holderOf(before)
	switch {
	case heir != nil && !r.old.declares(heir.Name) && !r.settled[heir.Name] && before.isUsable() &&
		(heir.enum != nil || sharesWord(before.Name, heir.Name)):
		at.new, r.settled[heir.Name] = heir.Item, true
		r.report(renamed, at, "%s %s is now named %s", before.kind(), at.subject, heir.Name)
	case enumGone && before.enum.Naming != spec.Untagged: // the enum's own finding covers it
	case before.Hint == spec.SettingHint && before.Kind != spec.TextLiteral:
		r.report(settingChanged, at, "%s is no longer defined", at.subject)
	case before.Hint == spec.SpareHint, before.enum != nil && before.isTally():
		at.guess = at.subject + " is no value to pass"
		r.report(nameRemoved, at, "%s %s is gone", before.kind(), at.subject)
	case before.enum == nil || heir != nil || !before.isUsable() || before.enum.Naming == spec.Untagged && !r.specs:
		r.report(nameRemoved, at, "%s %s is gone", before.kind(), at.subject)
	default:
		r.report(enumValueRemoved, at, "%s is gone, and nothing in %s has its value, %s", at.subject, before.enum.Name, before)
	}
}

// sharesWord reports whether two names have more in common than their prefix.
// Unrelated macros often share a value, above all 1.
func sharesWord(a, b string) bool {
	x, y := cname.Lower(a), cname.Lower(b)
	return len(x) > 1 && len(y) > 1 && slices.ContainsFunc(x[1:], func(w string) bool { return slices.Contains(y[1:], w) })
}

// compareForms looks at how an unchanged value is declared.
func (r *valueReview) compareForms(at site, before, after *value) {
	if before.Type == after.Type && (before.enum == nil) == (after.enum == nil) {
		return
	}
	oldType, newType := r.target.Scalar(before.Type).Canonical, r.target.Scalar(after.Type).Canonical
	switch {
	case (before.enum == nil) != (after.enum == nil):
		r.report(constantRespelled, at, "%s keeps its value, but went from %s to %s", at.subject, before.kind(), after.kind())
	case oldType != newType && oldType != "" && newType != "" && before.Kind != spec.TextLiteral && before.Hint != spec.VersionHint && before.Hint != spec.SettingHint:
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

// isExpectedToMove reports a changed version, setting, count, width or mask, which is no break.
func (r *valueReview) isExpectedToMove(at site, before, after *value) bool {
	integers := before.Kind == spec.IntLiteral && after.Kind == spec.IntLiteral
	switch {
	case before.Hint == spec.VersionHint:
		r.versionRose = r.versionRose || !integers || after.Int > before.Int
		r.reportVersionMoved(at, "went from %s to %s", before, after)
	case before.Hint == spec.SettingHint && after.Hint == spec.SettingHint:
		r.report(settingChanged, at, "%s went from %s to %s", at.subject, before, after)
	case integers && before.Hint == spec.SpareHint && after.Hint == spec.SpareHint:
		at.guess = at.subject + " is no value to pass"
		r.report(reservedSpent, at, "%s went from %s to %s", at.subject, before, after)
	case integers && r.followsItsFamily(before, after):
		r.reportTallyMoved(at, before, after)
	default:
		return false
	}
	return true
}

// followsItsFamily reports whether the values that were added account for the move of a count or a mask.
func (r *valueReview) followsItsFamily(before, after *value) bool {
	fresh := r.fresh[r.familyOf(before, true)]
	switch {
	case before.role == spec.WidthValue:
		return after.role == spec.WidthValue
	case before.Hint == spec.MaskHint:
		gained := after.Int &^ before.Int
		for _, v := range fresh {
			gained &^= v.Int
		}
		return before.Int&^after.Int == 0 && gained == 0
	case !before.isTally() || !after.isTally():
		return false
	case before.enum != nil && len(before.enum.Values) == 1:
		fresh = r.fresh[prefixFamily(before.Name)]
	case before.enum != nil:
		return len(fresh) > 0 || after.Int < before.Int && before.role == spec.CountValue
	}
	// A count moves by about as many as were added. A limit that leaps is no count.
	step := int64(1)
	if before.Int < -1 { // error codes count down
		step = -1
	}
	moved := step * (after.Int - before.Int)
	leaps := moved > 2*int64(len(fresh))
	return moved > 0 && slices.ContainsFunc(fresh, func(v *value) bool {
		follows := (v.Int == after.Int || v.Int == after.Int-step) && (!leaps || after.enum == nil && strings.Contains(after.spelling(), v.Name))
		return v.Kind == spec.IntLiteral && (follows || v.Int&(v.Int-1) == 0 && 2*v.Int == after.Int)
	})
}

func (c *comparison) reportVersionMoved(at site, format string, args ...any) {
	c.stepped[at.subject], at.texts, at.guess = versionStepped, [2]string{}, at.subject+" states a version"
	c.report(versionMoved, at, "%s %s", at.subject, fmt.Sprintf(format, args...))
}

func (c *comparison) reportTallyMoved(at site, before, after *value) {
	c.stepped[at.subject], at.guess = tallyStepped, at.subject+" only sums up other values"
	c.report(limitMoved, at, "%s went from %s to %s", at.subject, before, after)
}

// spelling returns how a macro's value is written, if that is known.
func (v *value) spelling() string { return cmp.Or(v.decl.(*spec.Const).Written, v.C) }

// withNewVersion returns text with the new side's version where it has the old side's.
func (r *valueReview) withNewVersion(text string) string {
	if r.versions == nil {
		var pairs []string
		for _, v := range r.old.ordered {
			if heir := r.new.values[v.Name]; v.Hint == spec.VersionHint && strings.Contains(v.Text, ".") && heir != nil {
				pairs = append(pairs, v.Text, heir.Text)
			}
		}
		r.versions = strings.NewReplacer(pairs...)
	}
	return r.versions.Replace(text)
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
