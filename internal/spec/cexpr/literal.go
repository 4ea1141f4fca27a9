package cexpr

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"abikit/internal/spec"
)

// integerSuffixes gives the standard spelling of each suffix, Microsoft's included.
var integerSuffixes = [][2]string{
	{"", ""}, {"u", "u"}, {"l", "l"}, {"ul", "ul"}, {"lu", "ul"}, {"ll", "ll"}, {"ull", "ull"}, {"llu", "ull"},
	{"i32", ""}, {"ui32", "u"}, {"i64", "ll"}, {"ui64", "ull"},
}

// SmallInt reads a decimal or hexadecimal number with no suffix that is an int, and so the same on every target.
func SmallInt(text string) (value spec.Literal, ok bool) {
	base := 10
	if digits, isHex := strings.CutPrefix(text, "0x"); isHex {
		text, base = digits, 16
	}
	if text == "" || base == 10 && (text[0] > '9' || text[0] == '0' && text != "0") {
		return value, false
	}
	n, err := strconv.ParseUint(text, base, 31)
	return spec.Literal{Type: "int", Int: int64(n)}, err == nil
}

func (x *expression) parseNumber(text string) (value spec.Literal, ok bool) {
	if value, ok := SmallInt(text); ok {
		return value, true
	}
	target := x.Layout.Target
	text = strings.ReplaceAll(strings.ToLower(text), "'", "")
	if strings.Contains(text, "_") || strings.HasPrefix(text, "0o") { // Go's syntax
		return zeroLiteral, false
	}
	if hex := strings.HasPrefix(text, "0x"); !hex && strings.ContainsAny(text, ".e") || hex && strings.Contains(text, "p") {
		digits := strings.TrimRight(text, "fl")
		typ := map[string]spec.Scalar{"": "double", "f": "float", "l": "long double"}[text[len(digits):]]
		f, err := strconv.ParseFloat(digits, 64)
		return target.Convert(spec.Literal{Kind: spec.FloatLiteral, Float: f}, cmp.Or(typ, "double")), err == nil && typ != "" && !x.Directive
	}

	digits := text
	if end := strings.IndexAny(text, "uli"); end >= 0 {
		digits = text[:end]
	}
	i := slices.IndexFunc(integerSuffixes, func(s [2]string) bool { return s[0] == text[len(digits):] })
	n, err := strconv.ParseUint(digits, 0, 64)
	if err != nil || i < 0 {
		return zeroLiteral, false
	}
	suffix := integerSuffixes[i][1]
	if suffix == "" && n <= math.MaxInt32 {
		return spec.Literal{Type: "int", Int: int64(n)}, true
	}
	// C takes the first type that holds the number; a decimal one must ask to be unsigned.
	unsigned, first := strings.HasPrefix(suffix, "u"), 2*strings.Count(suffix, "l")
	if x.Directive {
		first = slices.Index(ranked, "long long")
	}
	for rank := first; ; rank += 2 {
		bits := 8 * target.Scalar(ranked[rank]).Size
		if !unsigned && n>>(bits-1) == 0 {
			return spec.Literal{Type: ranked[rank], Int: int64(n)}, true
		}
		if (unsigned || digits[0] == '0' || bits == 64) && n>>(bits-1) <= 1 {
			return spec.Literal{Type: ranked[rank+1], Int: int64(n)}, true
		}
	}
}

func parseCharacter(t *spec.Target, text string) (value spec.Literal, ok bool) {
	prefix, units, ok := unquote(text)
	switch {
	case !ok || len(units) == 0 || len(units) > 4:
		return zeroLiteral, false
	case prefix != "":
		typ := map[string]spec.Scalar{"L": "wchar_t", "u": "char16_t", "U": "char32_t", "u8": "unsigned char"}[prefix]
		value = t.Convert(spec.Literal{Int: int64(units[0])}, typ)
		return value, len(units) == 1 && uint32(value.Int) == units[0]
	}
	for _, unit := range units { // several make a code such as 'RIFF'
		value.Int, ok = value.Int<<8|int64(unit), ok && unit <= 0xFF
	}
	if len(units) == 1 {
		value = t.Convert(value, "char")
	}
	return t.Convert(value, "int"), ok
}

// unquote returns the elements of a string or a character constant: bytes or, after
// a prefix that makes it wide, characters.
func unquote(text string) (prefix string, units []uint32, ok bool) {
	open := strings.IndexAny(text, `"'`)
	prefix, text = text[:open], text[open+1:len(text)-1]
	wide := prefix != "" && prefix != "u8"
	for text != "" {
		unit, n, isCharacter := uint32(text[0]), 1, false
		if text[0] == '\\' {
			unit, n, isCharacter = escape(text)
		} else if wide {
			r, size := utf8.DecodeRuneInString(text)
			unit, n = uint32(r), size
		}
		switch {
		case n == 0:
			return prefix, nil, false
		case isCharacter && !wide:
			for _, b := range utf8.AppendRune(nil, rune(unit)) {
				units = append(units, uint32(b))
			}
		default:
			units = append(units, unit)
		}
		text = text[n:]
	}
	return prefix, units, true
}

// escape reads the escape that text starts with. Its length is 0 if C has no such escape.
func escape(text string) (unit uint32, n int, isCharacter bool) {
	const letters, meanings, hexDigits = `abefnrtv\'"?`, "\a\b\x1b\f\n\r\t\v\\'\"?", "0123456789abcdefABCDEF"
	if len(text) < 2 {
		return 0, 0, false
	}
	if i := strings.IndexByte(letters, text[1]); i >= 0 {
		return uint32(meanings[i]), 2, false
	}
	start, end, base, digits := 2, len(text), 16, hexDigits
	switch text[1] {
	case 'x':
	case 'u':
		end, isCharacter = start+4, true
	case 'U':
		end, isCharacter = start+8, true
	default:
		start, end, base, digits = 1, 1+3, 8, "01234567"
	}
	for n = start; n < min(end, len(text)) && strings.IndexByte(digits, text[n]) >= 0; {
		n++
	}
	value, err := strconv.ParseUint(text[start:n], base, 32)
	if err != nil || isCharacter && n != end {
		return 0, 0, false
	}
	return uint32(value), n, isCharacter
}
