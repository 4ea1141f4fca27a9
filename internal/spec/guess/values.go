package guess

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"abikit/internal/spec"
)

// constant is a macro with a value, or an enumerator.
type constant struct {
	*spec.Item
	spec.Literal
	enum    *spec.Enum // nil for a macro
	written string
}

var (
	tallyWords = wordsOf("count cnt num nb nr nof n max maximum maxbit maxflag last lastbit lastflag lastcode lastentry lastone " +
		"end total size sentinel limit number marker terminator")
	maskWords = wordsOf("all mask any every everything known valid supported")
	keyWords  = wordsOf("id iid uri entry symbol sym iface interface key magic soname abi")

	// One look at a name tells whether any guess may apply to it.
	tellingWords = union(tallyWords, maskWords, keyWords, reservedWords, versionWords, weakVersionWords, stampWords, wordsOf("v obsolete next age current"))

	isSetting = pattern(`^(_[A-Z0-9_]+_SOURCE(_EXTENDED)?|_WIN32_(WINNT|IE|WINDOWS)|WINVER|NTDDI_VERSION|WIN32_LEAN_AND_MEAN|` +
		`_(CRT|WINSOCK|SCL)_\w+|__STDC_(WANT_\w+|\w+_MACROS)|__USE_MINGW_ANSI_STDIO|__EXTENSIONS__|_REENTRANT)$`)
)

func union(all ...vocabulary) vocabulary {
	joined := vocabulary{}
	for _, v := range all {
		maps.Copy(joined, v)
	}
	return joined
}

// listConstants fills in h.constants with those that are wanted.
func (h *header) listConstants(wanted func(*spec.Item) bool) {
	each := func(visit func(constant)) {
		for _, d := range h.Decls {
			switch d := d.(type) {
			case *spec.Const:
				if wanted(&d.Item) {
					visit(constant{&d.Item, d.Value, nil, cmp.Or(d.Written, d.Value.C)})
				}
			case *spec.Enum:
				for _, v := range d.Values {
					if wanted(&v.Item) {
						visit(constant{&v.Item, spec.Literal{Int: v.Value}, d, ""})
					}
				}
			}
		}
	}
	n := 0
	each(func(constant) { n++ })
	h.constants = make([]constant, 0, n)
	each(func(c constant) { h.constants = append(h.constants, c) })
}

func (h *header) hintValues() {
	for _, d := range h.Decls {
		switch d := d.(type) {
		case *spec.Enum:
			markTallies(d)
		case *spec.Snippet:
			if strings.HasPrefix(d.C, "#define "+d.Name+" ") && !strings.Contains(d.C, "{") && isVersionName(d.Name, true) {
				d.Hint = spec.VersionHint
			} else if body, ok := strings.CutPrefix(d.C, "#define "+d.Name+" "); ok && isFormat(d.Name, body) {
				d.Hint = spec.SettingHint
			}
		}
	}
	h.listConstants(func(*spec.Item) bool { return true })
	h.versions = vocabulary{}
	for i, c := range h.constants {
		switch {
		case c.Hint != spec.NoHint:
		case c.enum == nil && strings.IndexByte("_WN", c.Name[0]) >= 0 && isSetting(c.Name),
			c.Kind == spec.TextLiteral && isFormat(c.Name, `"`+c.Text+`"`):
			c.Hint = spec.SettingHint
		case tellingWords.isIn(c.Name) || mayHideVersion(c.Name):
			c.Hint = h.hintOf(i)
		}
		if c.Hint == spec.VersionHint {
			h.versions[c.Name] = true
		}
		if c.Kind == spec.IntLiteral && (c.Hint == spec.VersionHint && !componentWords.isIn(c.Name) || isNumbered(c.Name) && revisionWords.isIn(c.Name)) {
			h.stamps = append(h.stamps, c)
		}
	}
}

var (
	namesFormat  = pattern(`PRI[a-zX]|SCN[a-z]|(^|_)(PRI|FMT|FORMAT)`)
	isConversion = pattern(`^("%?(hh?|ll?|I(32|64)?|[jztq])?[diouxX]"|("%" )?(PRI|SCN)[diouxX]\w+)$`)
)

// isFormat reports whether a macro tells printf how wide an integer is.
func isFormat(name, body string) bool {
	return body != "" && strings.IndexByte(`"PS`, body[0]) >= 0 && isConversion(body) && namesFormat(name) &&
		(len(body) > len(`"d"`) || strings.Contains(name, "PRI")) // a lone letter may be a code of the project's own
}

var revisionWords = wordsOf("v ver version rev revision")

func (h *header) hintOf(i int) spec.Hint {
	c := h.constants[i]
	switch {
	case h.isVersion(i):
		return spec.VersionHint
	case c.Kind == spec.TextLiteral && keyWords.isIn(c.Name):
		return spec.KeyHint
	case c.Kind != spec.IntLiteral:
	case maskWords.isIn(c.Name):
		return spec.MaskHint
	case c.enum == nil && (tallyWords.isIn(c.Name) || isNextFree(c.Item)) && h.talliesNeighbours(i):
		return spec.TallyHint
	case c.enum != nil && len(c.enum.Values) == 1 && tallyWords[lastWord(c.Name)] && h.talliesNeighbours(i):
		return spec.TallyHint // what it counts are macros
	case isPlaceholder(c.Item):
		return spec.SpareHint
	}
	return spec.NoHint
}

var placeholderWords = wordsOf("reserved rsvd unused obsolete spare placeholder")

// isPlaceholder knows X_RESERVED_7, but not the state of a seat.
func isPlaceholder(v *spec.Item) bool {
	return placeholderWords.isIn(v.Name) && placeholderWords[lastWord(v.Name)] && (isNumbered(v.Name) || v.Name[0] == '_' || saysSpare(v.Doc))
}

var saysNextFree = says("next free|next unused|next available|be updated")

// isNextFree knows _X_FLAG_NEXT, but not the key that skips a track.
func isNextFree(v *spec.Item) bool {
	return lastWord(v.Name) == "next" && (v.Name[0] == '_' || saysNextFree(v.Doc))
}

// talliesNeighbours reports whether a macro is, or is one or one bit above, a
// constant near it that is about the same thing.
func (h *header) talliesNeighbours(i int) bool {
	const near = 64
	c := h.constants[i]
	topic := tallyWords.without(nameWords(strings.TrimSuffix(c.Name, "NEXT")))
	endsFlags := isNextFree(c.Item) || c.Name[0] == '_' // a flag may well be called LAST
	return slices.ContainsFunc(h.constants[max(i-near, 0):min(i+near, len(h.constants))], func(other constant) bool {
		adjacent := c.Int-1 <= other.Int && other.Int <= c.Int+1 || endsFlags && 2*other.Int == c.Int
		if other.Item == c.Item || other.Kind != spec.IntLiteral || !adjacent {
			return false
		}
		if named := strings.Contains(c.written, other.Name); named || other.Int > c.Int && c.Int >= -1 {
			return named
		}
		theirs := nameWords(other.Name)
		return !slices.ContainsFunc(topic, func(word string) bool { return !mentions(theirs, word) })
	})
}

var (
	widthWords = wordsOf("force max maxenum enummax int intmax maxint dummy sentinel pad size bit bits")
	widths     = []int64{1<<31 - 1, 1<<32 - 1, 1<<15 - 1, 1<<16 - 1}
)

// markRoles marks the enumerators that only pin the enum's size or count the others.
func markRoles(e *spec.Enum) {
	if len(e.Values) < 2 {
		return
	}
	last := e.Values[len(e.Values)-1]
	if slices.Contains(widths, last.Value) && (widthWords.hasAny(nameWords(last.Name)) || strings.Contains(last.Name, "FORCE")) &&
		(last.Value != 1<<16-1 || !strings.HasSuffix(last.Name, "_MAX")) {
		last.Role = spec.WidthValue
	}
	values := usable(e)
	byValue := func(a, b *spec.EnumValue) int { return cmp.Compare(a.Value, b.Value) }
	top := slices.MaxFunc(values, byValue)
	if len(values) < 2 || top.Value <= 0 || !isMarker(top, e) {
		return
	}
	others := slices.DeleteFunc(slices.Clone(values), func(v *spec.EnumValue) bool { return v == top })
	if top.Value == slices.MaxFunc(others, byValue).Value+1 {
		top.Role = spec.CountValue
	}
}

// usable returns e's enumerators without one that pins its size.
func usable(e *spec.Enum) []*spec.EnumValue {
	if n := len(e.Values); n > 0 && e.Values[n-1].Role == spec.WidthValue {
		return e.Values[:n-1]
	}
	return e.Values
}

var aliasWords = wordsOf("last max maximum end highest newest latest")

// markTallies hints at the end markers that are not one above all the rest: one
// that ends a run, or the list whatever its number, or is a second name for a value.
func markTallies(e *spec.Enum) {
	values := usable(e)
	seen := make(map[int64]bool, len(values))
	for i, v := range values {
		isAlias, isLast := seen[v.Value], i == len(values)-1
		seen[v.Value] = true
		switch {
		case i == 0 || v.Role != spec.UsableValue:
		case isAlias && aliasWords.isIn(v.Name) && !versionWords.isIn(v.Name):
			v.Hint = spec.TallyHint
		case v.Value == values[i-1].Value+1 && (isLast || values[i+1].Value != v.Value+1),
			isLast && (v.Value == 2*values[i-1].Value || v.Value < -1 && v.Value == values[i-1].Value-1 || strings.HasPrefix(lastWord(v.Name), "last") || saysMarker(v.Doc)):
			if isMarker(v, e) {
				v.Hint = spec.TallyHint
			}
		}
	}
}

var (
	genericWords = wordsOf("value enum type kind id entry entrie item element index idx code one of range past plus defined after the k e")

	// These name real values too, and a comment then says what they mean.
	plainWords = wordsOf("max maximum end total size limit number")

	// The second of each pair is a value like any other.
	opposites = wordsOf("min-max minimum-maximum first-last begin-end start-end home-end set-end cur-end sum-count " +
		"string-number name-size")
	saysEnd = says("never use|do not use|not to be used|don t use|not a real|not a valid|not an actual|sentinel|end marker|be last|be the last|" +
		"stay last|goes last|not part of abi|not part of the abi|keep last|keep this last|remain last|remain the last|stay the last|keep this the last")
	saysCount     = pattern(`(?i)number of (\w+ )?(values|entries|items|elements|kinds|types)`)
	mayMeanMarker = says("number of|count|marker|enum|entry|value|element|item|list|bound|internal|private|invalid|illegal|unused|not |total|size| last | add|here|array")
)

func saysMarker(doc string) bool {
	return saysEnd(doc) || strings.Contains(doc, "umber of") && saysCount(doc)
}

// isMarker tells PARAM_COUNT and NUM_PARAMS from PARAM_SAMPLE_COUNT and
// PARAM_NUM_THREADS: a marker has no topic but its enum's.
func isMarker(v *spec.EnumValue, e *spec.Enum) bool {
	if !tallyWords.isIn(v.Name) && !strings.Contains(v.Name, "LAST") {
		counted, isGlued := strings.CutPrefix(lastWord(v.Name), "n") // as in LIM_NLIMITS
		return isGlued && strings.HasSuffix(counted, "s") && mentions(nameWords(e.Name+"_"+v.Name), counted) ||
			saysMarker(v.Doc) && !placeholderWords.isIn(v.Name)
	}
	if saysMarker(v.Doc) {
		return true
	}
	words := nameWords(v.Name)
	measures := slices.Contains(words, "size") && len(words)-len(tallyWords.without(words)) > 1 // as MAX_SIZE does
	if measures || plainWords[lastWord(v.Name)] && isProse(v.Doc) && !mayMeanMarker(v.Doc) || hasOpposite(v, e) {
		return false
	}
	others := slices.DeleteFunc(slices.Clone(e.Values[:min(len(e.Values), 16)]), func(o *spec.EnumValue) bool {
		return o == v || o.Role == spec.WidthValue
	})
	if len(others) == 0 {
		return false
	}
	shared := nameWords(others[0].Name)
	for _, other := range others[1:] {
		theirs := nameWords(other.Name)
		shared = slices.DeleteFunc(shared, func(word string) bool { return !slices.Contains(theirs, word) })
	}
	topic := append(shared, nameWords(e.Name)...)
	if aliasWords[lastWord(v.Name)] { // but THREAD_COUNT may well follow THREAD_NAME
		topic = append(topic, topicOfRun(v, e)...)
	}
	return len(shared) == 0 || !slices.ContainsFunc(nameWords(v.Name), func(word string) bool {
		return !tallyWords[word] && !strings.HasPrefix(word, "last") && !genericWords[word] && !genericWords[strings.TrimSuffix(word, "s")] &&
			!slices.ContainsFunc(topic, func(t string) bool {
				return strings.HasPrefix(t, stem(word)) || len(t) > 2 && strings.HasPrefix(word, t)
			})
	})
}

// topicOfRun returns the words that most of the enumerators which count up to v have.
func topicOfRun(v *spec.EnumValue, e *spec.Enum) (topic []string) {
	const shortest, longest = 3, 64
	n, counts := 0, map[string]int{}
	for i := slices.Index(e.Values, v); i > 0 && n < longest && e.Values[i-1].Value == e.Values[i].Value-1; i-- {
		n++
		for _, word := range nameWords(e.Values[i-1].Name) {
			counts[word]++
		}
	}
	return slices.DeleteFunc(nameWords(v.Name), func(word string) bool { return n < shortest || 4*counts[word] < 3*n })
}

// hasOpposite reports whether v pairs with a value of its own, as OP_MAX does with
// OP_MIN. A KEY_FIRST that only repeats the first key is no such value.
func hasOpposite(v *spec.EnumValue, e *spec.Enum) bool {
	word := lastWord(v.Name)
	family := v.Name[:max(len(v.Name)-len(word), 0)]
	const near = 4 // two that stand further apart enclose the list
	i := slices.Index(e.Values, v)
	return slices.ContainsFunc(e.Values[max(i-near, 0):i], func(other *spec.EnumValue) bool {
		rest, related := strings.CutPrefix(other.Name, family)
		return related && len(rest) <= len("minimum") && opposites[strings.ToLower(rest)+"-"+word] &&
			!slices.ContainsFunc(e.Values, func(twin *spec.EnumValue) bool { return twin != other && twin.Value == other.Value })
	})
}
