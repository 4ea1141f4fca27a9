package cheader

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"abikit/spec"
)

// recogniseConventions fills in what a header says only through its names and comments.
func recogniseConventions(api *spec.API) {
	for s := range api.Structs() {
		if f := sizeField(s); f != nil {
			f.Meaning, s.Grows = spec.Size, true
		}
		for _, f := range s.Fields {
			if isReserved(f.Name) {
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

// nameWords splits snake_case and camelCase into lower-case words, without digits.
func nameWords(name string) (words []string) {
	var b strings.Builder
	previous := ' '
	for _, r := range name {
		if !unicode.IsLetter(r) || unicode.IsUpper(r) && unicode.IsLower(previous) {
			b.WriteByte(' ')
		}
		if unicode.IsLetter(r) {
			b.WriteRune(unicode.ToLower(r))
		}
		previous = r
	}
	return strings.Fields(b.String())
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

var reservedWords = set("reserved rsvd rsv resv pad padding unused spare dummy filler future")

// isReserved knows names such as _pad0, reserved2 and va_reserved, but not
// pad_left or reserved_bytes_used.
func isReserved(name string) bool {
	words := nameWords(name)
	switch {
	case len(words) == 0:
		return false
	case len(words) == 1:
		return reservedWords[words[0]]
	case words[0] == "reserved":
		return words[1] == "for" || !slices.ContainsFunc(words[1:], func(word string) bool { return !reservedKinds[word] })
	}
	return words[len(words)-1] == "reserved" && len(words) == 2 && len(words[0]) <= 3 && words[0] != "is" && words[0] != "num"
}

var reservedKinds = set("ptr ptrs pointers fn func funcs slot slots field fields bit bits zero byte bytes pad padding u a b c d future")

var (
	widthName = regexp.MustCompile(`(?i)FORCE|MAX_?ENUM|ENUM_?MAX|32_?BIT|INT_?MAX|MAX_?INT|DUMMY|SENTINEL|_MAX$|_PAD|_SIZE_?$`)
	countName = regexp.MustCompile(`(?i:(^|_)(COUNT|NUM|NB|MAX|LAST|END|TOTAL)_*$|(^|_)(NUM|NB)_\w+S$|_MAX_VALUE$)|[a-z](Count|Max|Last|End)$|Num[A-Z]\w+s$`)
)

// recogniseRoles marks the last enumerators if they only pin the enum's size or
// count the others.
func recogniseRoles(e *spec.Enum) {
	values := e.Values
	if last := values[len(values)-1]; len(values) > 1 && widthName.MatchString(last.Name) &&
		(last.Value == 1<<31-1 || last.Value == 1<<32-1 || last.Value == 1<<15-1 || last.Value == 1<<16-1 && !strings.HasSuffix(last.Name, "_MAX")) {
		last.Role, values = spec.WidthValue, values[:len(values)-1]
	}
	last, others := values[len(values)-1], values[:len(values)-1]
	if len(others) == 0 || !countName.MatchString(last.Name) {
		return
	}
	highest := slices.MaxFunc(others, func(a, b *spec.EnumValue) int { return cmp.Compare(a.Value, b.Value) }).Value
	if highest >= 0 && last.Value == highest+1 && !measuresSomething(last.Name, others) && !slices.ContainsFunc(others, func(v *spec.EnumValue) bool { return hasOpposite(v.Name, last.Name) }) {
		last.Role = spec.CountValue
	}
}

// measuresSomething tells PARAM_SAMPLE_COUNT from PARAM_COUNT: a count has no
// word of its own between the prefix that all values share and its last.
func measuresSomething(name string, others []*spec.EnumValue) bool {
	words := nameWords(name)
	shared := len(words)
	for _, v := range others {
		theirs, n := nameWords(v.Name), 0
		for n < min(shared, len(theirs)) && theirs[n] == words[n] {
			n++
		}
		shared = n
	}
	own := slices.DeleteFunc(words[shared:], func(word string) bool { return countWords[word] })
	return shared > 0 && len(own) > 0 && !strings.HasSuffix(own[len(own)-1], "s")
}

var countWords = set("count num nb max last end total value enum type kind id entry of")

// hasOpposite reports whether name and last are a pair such as OP_MIN and
// OP_MAX, or SEEK_SET and SEEK_END, of which the second is a value like any other.
func hasOpposite(name, last string) bool {
	words, lastWords := nameWords(name), nameWords(last)
	if len(words) == 0 || len(words) != len(lastWords) {
		return false
	}
	pair := words[len(words)-1] + "-" + lastWords[len(words)-1]
	return opposites[pair]
}

var opposites = set("min-max first-last begin-end start-end set-end cur-end sum-count")
