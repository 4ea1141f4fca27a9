package specfile

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"abikit/internal/spec"
	"abikit/internal/spec/diag"

	"gopkg.in/yaml.v3"
)

// valueText spells "[modifiers] [meaning as] C-type [key=value...]".
func (w *apiWriter) valueText(v spec.Value, in *table) string {
	var words []string
	add := func(wanted bool, word string) {
		if wanted {
			words = append(words, word)
		}
	}
	add(v.Null != defaultNull(&v, w.nulls) && v.Null != spec.NullUnstated, v.Null.String())
	add(v.Releases, "releases")
	add(v.Terminated, "terminated")
	add(v.Zeroed, "zeroed")
	add(v.Kept, "kept")
	add(v.Dir != spec.In, v.Dir.String())

	typ := v.Type.InSpec()
	switch implied := impliedType(v.Meaning, v.Dir, in); {
	case implied != nil && implied.InSpec() == typ && !w.types[v.Meaning.String()]:
		typ = v.Meaning.String()
	case v.Meaning != spec.Plain:
		typ = v.Meaning.String() + " as " + typ
	case v.Enum != nil && v.Enum != v.Type.Enum() && v.Enum.Name != "":
		typ = v.Enum.Name + " as " + typ
	}
	add(true, typ)
	add(v.Len != "", "len="+v.Len)
	add(v.Product != "", "len="+string(v.Product))
	add(v.Each != "", "each="+string(v.Each))
	add(v.Stride != "", "stride="+v.Stride)
	add(v.Count != 0, "count="+strconv.Itoa(v.Count))
	add(v.Max != 0, "max="+strconv.Itoa(v.Max))
	add(v.Lifetime != spec.LifetimeUnstated, "lifetime="+v.Lifetime.String())
	add(v.To != nil, "to="+v.To.String())
	add(v.KeyedBy != "", "id="+v.KeyedBy)
	add(v.CountedBy != "", "below="+v.CountedBy)
	add(v.TakenFrom != "", "from="+v.TakenFrom)
	add(v.FreedBy != "", "free="+v.FreedBy)
	if v.Example != nil && w.docs {
		add(true, "example="+v.Example.C)
	}
	return strings.Join(words, " ")
}

func refusalText(s *spec.Signature, r spec.Refusal) string {
	switch number, _ := spec.LinuxAMD64.Number(s.Result.Type); {
	case r.Computed:
		return computedRefusal
	case r.Param != nil:
		return r.Param.Name
	case r.Name != nil:
		return r.Name.Name
	case r.Int < 0 && !number.Signed:
		return fmt.Sprintf("%#x", uint64(r.Int))
	}
	return spellInteger(r.Int, false)
}

func spellInteger(n int64, hex bool) string {
	switch {
	case n == math.MinInt64: // its magnitude fits no signed type
		return fmt.Sprintf("(%d - 1)", n+1)
	case hex:
		return fmt.Sprintf("%#x", n)
	}
	return strconv.FormatInt(n, 10)
}

// spell returns C text for a number: the author's, unless the loader would not
// get the same value from it, as when a header builds it from other macros.
func (w *apiWriter) spell(l spec.Literal) string {
	if w.evaluatesTo(l.C, l) {
		return l.C
	}
	var number string
	switch {
	case l.Kind == spec.FloatLiteral:
		number = strconv.FormatFloat(l.Float, 'g', -1, 64)
		if !strings.ContainsAny(number, ".e") {
			number += ".0"
		}
	case l.Huge():
		number = fmt.Sprintf("%#x", uint64(l.Int))
	default:
		number = spellInteger(l.Int, false)
	}
	for _, suffix := range []string{"", "u", "ul", "ull", "l", "ll", "f"} {
		if w.evaluatesTo(number+suffix, l) {
			return number + suffix
		}
	}
	if !l.Type.Known() {
		return number
	}
	return fmt.Sprintf("((%s)%s)", l.Type, number)
}

func (w *apiWriter) evaluatesTo(c string, want spec.Literal) bool {
	s := source{Report: new(diag.Report)}.scan(&yaml.Node{Kind: yaml.ScalarNode, Value: c}, "")
	got := calculator{s, func(name token) spec.Literal {
		value, ok := w.constants[name.text]
		if !ok {
			s.stop()
			return zeroLiteral
		}
		return value
	}}.whole()
	return !s.failed && got.Kind == want.Kind && got.Int == want.Int && got.Float == want.Float && got.Type == want.Type
}
