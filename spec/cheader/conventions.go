package cheader

import (
	"regexp"
	"slices"
	"strconv"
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
	const leading = 3 // a version or a type tag may come first
	for i, f := range s.Fields[:min(len(s.Fields), leading)] {
		number, _ := spec.LinuxAMD64.Number(f.Type)
		if !number.Integer() || f.Type.Enum() != nil || f.Bitfield {
			return nil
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
		return len(words) == 2 && reservedKinds[words[1]] || words[1] == "for"
	}
	return words[len(words)-1] == "reserved" && len(words) == 2 && len(words[0]) <= 3 && words[0] != "is" && words[0] != "num"
}

var reservedKinds = set("ptr ptrs pointers fn func funcs slot slots field fields bits pad padding u a b c d future")

var (
	widthName = regexp.MustCompile(`(?i)FORCE|MAX_?ENUM|ENUM_?MAX|32_?BIT|INT_?MAX|MAX_?INT|DUMMY|SENTINEL|_MAX$|_PAD|_SIZE_?$`)
	countName = regexp.MustCompile(`(?i:(^|_)(COUNT|NUM|NB|MAX|LAST|END|TOTAL|SIZE|N)_*$|(^|_)(NUM|NB|N)_|_MAX_VALUE$)|[a-z](Count|Max|Last|End)$|Num[A-Z]`)
)

// recogniseRoles marks the last enumerators if they only pin the enum's size or
// count the others.
func recogniseRoles(e *spec.Enum) {
	values := e.Values
	if last := values[len(values)-1]; len(values) > 1 && widthName.MatchString(last.Name) &&
		(last.Value == 1<<31-1 || last.Value == 1<<32-1 || last.Value == 1<<15-1 || last.Value == 1<<16-1 && !strings.HasSuffix(last.Name, "_MAX")) {
		last.Role, values = spec.WidthValue, values[:len(values)-1]
	}
	if n := len(values); n > 1 && values[n-1].Value == values[n-2].Value+1 && countName.MatchString(values[n-1].Name) &&
		!slices.ContainsFunc(values[:n-1], func(v *spec.EnumValue) bool { return hasOpposite(v.Name, values[n-1].Name) }) {
		values[n-1].Role = spec.CountValue
	}
}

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

// recogniseVersion looks for a major and a minor macro, and a macro that packs
// them. Of several pairs it takes the first that names the API or ABI.
func recogniseVersion(api *spec.API) {
	numbers := map[string]int64{}
	var candidates []*spec.Const
	for _, d := range api.Decls {
		if c, ok := d.(*spec.Const); ok && (strings.Contains(c.Name, "VER") || strings.Contains(c.Name, "MAJOR") || strings.Contains(c.Name, "MINOR")) {
			if n, ok := versionNumber(c.Value); ok {
				numbers[c.Name], candidates = n, append(candidates, c)
			}
		}
	}
	rank := func(c *spec.Const) int {
		if words := nameWords(c.Name); slices.Contains(words, "api") || slices.Contains(words, "abi") {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(candidates, func(a, b *spec.Const) int { return rank(a) - rank(b) })
	for _, c := range candidates {
		minorName := strings.Replace(c.Name, "MAJOR", "MINOR", 1)
		if minor, ok := numbers[minorName]; ok && minorName != c.Name && max(numbers[c.Name], minor) < 1<<16 {
			api.MajorMacro, api.MinorMacro = c.Name, minorName
			setVersion(api, spec.Version{Major: int(numbers[c.Name]), Minor: int(minor)})
			stem, _, _ := strings.Cut(c.Name, "_")
			for _, packed := range candidates {
				if strings.HasPrefix(packed.Name, stem) && recognisePacked(api, packed, api.Version) {
					break
				}
			}
			return
		}
	}
	for _, c := range candidates { // such as MAKE_VERSION(2, 1) or ((2 << 16) | 1)
		if m := packedSpelling.FindStringSubmatch(c.Value.C); m != nil && packedName.MatchString(c.Name) {
			major, _ := strconv.Atoi(m[1] + m[3])
			minor, _ := strconv.Atoi(m[2] + m[4])
			if recognisePacked(api, c, spec.Version{Major: major, Minor: minor}) {
				return
			}
		}
	}
}

var (
	packedName     = regexp.MustCompile(`_VERSION$`)
	packedSpelling = regexp.MustCompile(`^\(?\w+\((\d+)[uU]?, (\d+)[uU]?\)+$|^\(*(\d+)[uU]? << \d+\)? [|+] (\d+)[uU]?\)*$`)
)

func versionNumber(value spec.Literal) (int64, bool) {
	if value.Kind == spec.TextLiteral { // Lua's are strings
		n, err := strconv.ParseUint(value.Text, 10, 16)
		return int64(n), err == nil
	}
	return value.Int, value.Kind == spec.IntLiteral && value.Int >= 0
}

func recognisePacked(api *spec.API, c *spec.Const, v spec.Version) bool {
	if c.Name == api.MajorMacro || c.Name == api.MinorMacro || !packedName.MatchString(c.Name) {
		return false
	}
	for _, bits := range []int{16, 8, 12, 10, 20, 24, 32} {
		if c.Value.Kind == spec.IntLiteral && c.Value.Int == int64(v.Major)<<bits|int64(v.Minor) {
			api.VersionMacro, api.MinorBits = c.Name, bits
			setVersion(api, v)
			return true
		}
	}
	return false
}

func setVersion(api *spec.API, v spec.Version) { api.First, api.Released, api.Version = v, v, v }
