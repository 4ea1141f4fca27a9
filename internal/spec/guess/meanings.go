package guess

import (
	"cmp"
	"slices"
	"strings"

	"abikit/internal/spec"
)

// Meanings guesses what a spec's author would state of an API that was read from C:
// texts, lengths, who provides each table, and the objects and their extensions.
// A review goes without them, so only an import asks.
func Meanings(api *spec.API) {
	var functions []*function
	for s := range api.Structs() {
		var fields []sibling
		for _, f := range s.Fields {
			fields = append(fields, sibling{f.Name, &f.Value})
			if f.IsFuncEntry() {
				functions = append(functions, &function{&f.Item, f.Func(), s, &f.Role})
			}
		}
		for i, f := range s.Fields {
			if !s.Union {
				extent(fields, i, f.Doc)
			} else if isText(f.Type) && f.Meaning == spec.Plain {
				f.Meaning = spec.String
			}
		}
	}
	for _, d := range api.Decls {
		if e, ok := d.(*spec.Export); ok {
			functions = append(functions, &function{&e.Item, e.Func, nil, &e.Role})
		} else if a, ok := d.(*spec.Alias); ok && a.Type.PlainFunc() != nil {
			(&function{Item: &a.Item, Signature: a.Type.PlainFunc()}).values()
		}
	}
	for _, f := range functions {
		f.values()
	}
	newPlugin(api, functions).guess()
}

// function is an export, a table's function or a callback.
type function struct {
	*spec.Item
	*spec.Signature
	table *spec.Struct
	role  *spec.EntryRole
}

// values guesses what the parameters and the result hold.
func (f *function) values() {
	var params []sibling
	measuresResult := false
	for _, p := range f.Params {
		params = append(params, sibling{p.Name, &p.Value})
		measuresResult = measuresResult || p.Type.Pointee() != nil && p.Type.Pointee().Scalar == "size_t"
	}
	_, gotten, _ := strings.Cut(" "+strings.Join(nameWords(f.Name), " "), " get ")
	for i, p := range f.Params {
		extent(params, i, f.Doc)
		if elem := p.Type.Pointee(); elem != nil && !elem.Const && p.Reach == spec.ReachOne {
			if s := elem.Struct(); s != nil && !s.Opaque && !s.IsTable() && gotten != "" && lastWord(gotten) == lastWord(strings.TrimSuffix(s.Name, "_t")) {
				p.Dir = spec.Out
			}
		}
	}
	if isText(f.Result.Type) && !measuresResult {
		f.Result.Meaning = spec.String
	}
}

func isText(t *spec.Type) bool {
	return t.Pointee() != nil && t.Pointee().Const && t.Pointee().Scalar == "char"
}

var (
	numberWords = wordsOf("count cnt n num nb nr")
	byteWords   = wordsOf("len length size sz byte bytes cb")

	saysTerminated = says("null terminated array|null terminated list|terminated by null|terminated by a null|end with a null|ends with null|ends with a null")
)

// extent guesses where pointer i ends. A length is given only to what the receiver just reads,
// and only from an unsigned number, since a negative one often asks for something else.
func extent(all []sibling, i int, doc string) {
	p, elem := all[i], all[i].Type.Pointee()
	if p.Meaning != spec.Plain || elem == nil || p.Type.Callback() != nil {
		return
	}
	measure, sure := measureOf(all, i)
	if measure == nil {
		if isText(p.Type) {
			p.Meaning = spec.String
		} else if elem.Const && elem.Pointee() != nil && saysTerminated(doc) {
			p.Terminated = true
		}
	} else if number, _ := spec.LinuxAMD64.Number(measure.Type); sure && elem.Const && number.Integer() && !number.Signed {
		unit, _ := spec.LinuxAMD64.Number(elem)
		switch untyped := elem.Underlying().Kind == spec.Void; {
		case untyped && byteWords.isIn(measure.name), unit.Size == 1 && unit.Canonical != "bool":
			p.Meaning, p.Len = spec.Bytes, measure.name
		case !untyped && numberWords.isIn(measure.name) && (elem.Struct() == nil || !elem.Struct().Opaque && p.Reach != spec.ReachMeasured):
			p.Len = measure.name
		}
	}
	if p.Counted() && isText(elem) {
		p.Meaning = spec.Strings
	}
}

// measureOf returns the number that may be the length of pointer i, or nil. It is
// sure of one that is named for the pointer, or that follows it and is named for nothing else.
func measureOf(all []sibling, i int) (measure *sibling, sure bool) {
	for j := range all {
		number := &all[j]
		if number.Meaning != spec.Plain || !isInteger(cmp.Or(number.Type.Pointee(), number.Type)) || isText(number.Type) || j == i {
			continue
		}
		words, name := nameWords(number.name), squashed(number.name)
		topic := elementWords.without(byteWords.without(numberWords.without(words)))
		isFor := func(p sibling) bool {
			return p.Type.Pointee() != nil && len(topic) > 0 && !slices.ContainsFunc(topic, func(word string) bool { return !hasStem(nameWords(p.name), word) })
		}
		measures, follows := numberWords.hasAny(words) || byteWords.hasAny(words), j == i+1
		precedes := j == i-1 && (j == 0 || all[j-1].Type.Pointee() == nil)
		switch {
		case measures && (isFor(all[i]) || len(topic) == 0 && follows):
			return number, true
		case slices.ContainsFunc(all, isFor):
		case follows && (name == "" || byteWords.hasAny(words) || strings.HasSuffix(name, "len") || strings.HasSuffix(name, "size") || name == "nbytes"),
			precedes && number.Type.Underlying().Scalar == "size_t" && (name == "" || measures && len(topic) == 0):
			measure = number
		}
	}
	return measure, false
}
