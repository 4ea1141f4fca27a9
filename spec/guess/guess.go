// Package guess fills in what a C header says only through its habits: which
// member states a size, which space is reserved, which enumerator ends its list,
// and which macros state the version.
//
// It runs once, after reading, and writes its results into the model. The diff
// and the import take them from there, so both make the same of a header.
package guess

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"abikit/spec"
	"abikit/spec/cname"
)

// Apply guesses the conventions of an API that was read from C.
func Apply(api *spec.API) {
	for s := range api.Structs() {
		if f := sizeField(s); f != nil {
			f.Meaning, s.Grows = spec.Size, true
		}
		for _, f := range s.Fields {
			if isReserved(f) {
				f.Meaning = spec.Reserved
			}
		}
	}
	for _, d := range api.Decls {
		if e, ok := d.(*spec.Enum); ok {
			recogniseRoles(e)
		}
	}
	recogniseVersion(api)
}

// nameWords returns a name's words in lower case, without numbers.
func nameWords(name string) []string {
	return slices.DeleteFunc(cname.Lower(name), func(word string) bool { return strings.Trim(word, "0123456789") == "" })
}

func set(words string) map[string]bool {
	all := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		all[word] = true
	}
	return all
}

var (
	ownSizeNames = set("structsize structuresize sizeofstruct sizeofstructure sizestruct structlen structlength structbytes " +
		"cbsize cbstruct dwsize dwstructsize lstructsize nstructsize ustructsize selfsize thissize sizeofthis " +
		"vtablesize apisize abisize interfacesize ifacesize argsz")
	anySizeNames  = set("size sz cb nsize usize msize isize tablesize")
	payloadWords  = set("data buf buffer bytes ptr payload contents items elements values str chars capacity alignment align offset")
	saysOwnSize   = regexp.MustCompile(`(?i)sizeof|size of (this|the) (struct|table|interface)|struct(ure)? size`)
	saysOtherSize = regexp.MustCompile(`(?i)number of|length of|not including|excluding|payload|` +
		`(size|bytes) (of|in) (the )?(data|buffer|body|file|image|block|memory|allocation)`)
)

// sizeField returns the field that holds the writer's sizeof(s), or nil.
func sizeField(s *spec.Struct) *spec.Field {
	if s.Union {
		return nil
	}
	const leading = 3 // a version, a name or a type tag may come first
	for i, f := range s.Fields[:min(len(s.Fields), leading)] {
		number, _ := spec.LinuxAMD64.Number(f.Type)
		if !number.Integer() || f.Type.Enum() != nil || f.Bitfield {
			continue
		}
		name := strings.Join(nameWords(f.Name), "")
		vague := anySizeNames[name]
		switch {
		case ownSizeNames[name], vague && saysOwnSize.MatchString(f.Doc):
			return f
		case vague && (i == 0 || s.IsTable()) && !countsPayload(s, f):
			return f
		}
	}
	return nil
}

// countsPayload reports whether a field merely called "size" measures something else.
func countsPayload(s *spec.Struct, size *spec.Field) bool {
	last := s.Fields[len(s.Fields)-1].Type
	if saysOtherSize.MatchString(size.Doc) || last.Kind == spec.Array && last.Len <= 1 {
		return true
	}
	if s.IsTable() || len(s.Fields) == 1 {
		return false
	}
	next := nameWords(s.Fields[1].Name)
	return len(next) > 0 && payloadWords[next[len(next)-1]] && len(s.Fields) <= 3 && s.Fields[1].Type.Callback() == nil &&
		!slices.Contains(next, "user")
}

var (
	reservedWords = set("reserved rsvd rsv resv pad padding unused spare dummy filler future")
	reservedKinds = set("ptr ptrs pointers fn func funcs cb callback callbacks slot slots field fields flags bit bits byte bytes " +
		"word words space zero use end tail pad padding future u a b c d")
	quantifiers = set("is has num bytes total")
)

// isReserved knows names such as _pad0, reserved_slots and va_reserved, but not
// pad_left, is_reserved or a float called padding.
func isReserved(f *spec.Field) bool {
	words := nameWords(f.Name)
	if len(words) == 0 {
		return false
	}
	first, last := words[0], words[len(words)-1]
	switch number, _ := spec.LinuxAMD64.Number(f.Type); {
	case first != "reserved" && last != "reserved" && (number.Float || f.Type.Struct() != nil):
		return false
	case reservedWords[first]:
		return !slices.ContainsFunc(words[1:], func(word string) bool { return !reservedKinds[word] }) || first == "reserved" && words[1] == "for"
	}
	return len(words) == 2 && (last == "reserved" && !quantifiers[first] || reservedWords[last] && (first == "tail" || first == "end"))
}

var widthName = regexp.MustCompile(`(?i)FORCE|MAX_?ENUM|ENUM_?MAX|32_?BIT|INT_?MAX|MAX_?INT|DUMMY|SENTINEL|_MAX$|_PAD|_SIZE_?$`)

// recogniseRoles marks the enumerators that only pin the enum's size or count the others.
func recogniseRoles(e *spec.Enum) {
	values := e.Values
	if last := values[len(values)-1]; len(values) > 1 && widthName.MatchString(last.Name) &&
		(last.Value == 1<<31-1 || last.Value == 1<<32-1 || last.Value == 1<<15-1 || last.Value == 1<<16-1 && !strings.HasSuffix(last.Name, "_MAX")) {
		last.Role, values = spec.WidthValue, values[:len(values)-1]
	}
	if len(values) < 2 {
		return
	}
	byValue := func(a, b *spec.EnumValue) int { return cmp.Compare(a.Value, b.Value) }
	top := slices.MaxFunc(values, byValue)
	others := slices.DeleteFunc(slices.Clone(values), func(v *spec.EnumValue) bool { return v == top })
	if top.Value > 0 && top.Value == slices.MaxFunc(others, byValue).Value+1 && namesCount(top.Name, e.Name, others) {
		top.Role = spec.CountValue
	}
}

var (
	countWords   = set("count num nb n max last end total sentinel")
	genericWords = set("value enum type kind id entry entrie item of number")

	// The second of each pair is a value like any other.
	opposites = set("min-max first-last begin-end start-end set-end cur-end sum-count")
)

// namesCount tells PARAM_COUNT and NUM_PARAMS from PARAM_SAMPLE_COUNT and
// PARAM_NUM_THREADS: a count has no topic but its enum's.
func namesCount(name, enum string, others []*spec.EnumValue) bool {
	words := nameWords(name)
	if !slices.ContainsFunc(words, func(word string) bool { return countWords[word] }) {
		return false
	}
	shared := nameWords(others[0].Name)
	for _, v := range others {
		theirs := nameWords(v.Name)
		if len(theirs) == len(words) && opposites[theirs[len(words)-1]+"-"+words[len(words)-1]] {
			return false
		}
		shared = slices.DeleteFunc(shared, func(word string) bool { return !slices.Contains(theirs, word) })
	}
	topic := append(shared, nameWords(enum)...)
	return len(shared) == 0 || !slices.ContainsFunc(words, func(word string) bool {
		singular := strings.TrimSuffix(word, "s")
		return !countWords[word] && !genericWords[singular] &&
			!slices.ContainsFunc(topic, func(t string) bool { return t == word || t == singular || t+"es" == word })
	})
}
