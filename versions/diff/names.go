package diff

import (
	"slices"
	"strings"
	"unicode"

	"abikit/spec"
)

// The model says which fields are sizes or reserved, and which enumerators are
// counts. This file holds the naming habits of C from which the rules guess what
// it may leave unsaid: version fields, array counts, and macros meant to move.

// words splits a C name at underscores, humps and digits, in lower case.
func words(name string) []string {
	var out []string
	runes, start := []rune(name), 0
	for i := 0; i <= len(runes); i++ {
		ends := i == len(runes) || runes[i] == '_'
		if !ends && i > start {
			previous, r := runes[i-1], runes[i]
			endsAcronym := unicode.IsUpper(previous) && i+1 < len(runes) && unicode.IsLower(runes[i+1])
			if unicode.IsDigit(previous) != unicode.IsDigit(r) || unicode.IsUpper(r) && (unicode.IsLower(previous) || endsAcronym) {
				out, start = append(out, strings.ToLower(string(runes[start:i]))), i
			}
		}
		if ends {
			if i > start {
				out = append(out, strings.ToLower(string(runes[start:i])))
			}
			start = i + 1
		}
	}
	return out
}

func lastWord(name string) string {
	w := words(name)
	if len(w) == 0 {
		return ""
	}
	return w[len(w)-1]
}

type wordSet map[string]bool

func setOf(list string) wordSet {
	set := wordSet{}
	for _, w := range strings.Fields(list) {
		set[w] = true
	}
	return set
}

func (set wordSet) has(word string) bool    { return set[word] }
func (set wordSet) hasAny(in []string) bool { return slices.ContainsFunc(in, set.has) }

// without returns the words that are neither in the set nor numbers.
func (set wordSet) without(in []string) []string {
	return slices.DeleteFunc(slices.Clone(in), func(w string) bool { return set[w] || unicode.IsDigit(rune(w[0])) })
}

func isInteger(t *spec.Type) bool {
	info, _ := spec.LinuxAMD64.Number(t)
	return t.Enum() == nil && info.Integer()
}

func squashed(name string) string { return strings.Join(words(name), "") }

var (
	leadingVersionNames = setOf("version iversion nversion dwversion ver revision abi")
	versionNames        = setOf("abiversion apiversion structversion interfaceversion ifaceversion vtableversion " +
		"abiminor apiminor versionminor minorversion")
	headerNames = setOf("header hdr head base common super parent")
)

// nearFront is how many fields may come before a version that says what it is.
const nearFront = 4

// hasVersionField reports whether s begins with its version or, as a table,
// has a function that tells it.
func hasVersionField(s *spec.Struct) bool {
	for i, f := range s.Fields {
		if sig := f.Type.Callback(); sig != nil {
			if len(sig.Params) == 0 && isInteger(sig.Result.Type) && strings.Contains(strings.ToLower(f.Name), "version") {
				return true
			}
		} else if i < nearFront && f.Type.Pointee() == nil {
			name := squashed(f.Name)
			if f.Meaning == spec.Packed || f.Meaning == spec.Minor || versionNames[name] ||
				i == 0 && (leadingVersionNames[name] || lastWord(f.Name) == "version") {
				return true
			}
		}
	}
	return false
}

func isHeaderName(name string) bool { return name == "" || headerNames[squashed(name)] }

// relation is what an integer says about a pointer beside it.
type relation int

const (
	unrelated relation = iota
	givesCount
	givesSize // of one element
)

var (
	countWords   = setOf("count cnt n num nb nr number len length max cap capacity nelem nelems nmemb")
	sizeWords    = setOf("size sizeof stride")
	elementWords = setOf("p pp of in out inout item items elem elems element elements entry entries struct")
)

// relationOf reads the name of sibling j for what it says about pointer i.
func relationOf(siblings []sibling, i, j int) relation {
	pointer, other := siblings[i], siblings[j]
	number := other.Type
	if elem := number.Pointee(); elem != nil {
		number = elem
	}
	if i == j || other.Meaning != spec.Plain || !isInteger(number) {
		return unrelated
	}
	own := elementWords.without(words(pointer.name))
	plural := strings.HasSuffix(pointer.name, "s") && !strings.HasSuffix(pointer.name, "ss") ||
		slices.Contains([]string{"array", "list"}, lastWord(pointer.name))
	about := append(words(pointer.name), words(pointer.Type.Underlying().Elem.Struct().Name)...)

	w := words(other.name)
	if len(w) == 1 && !countWords[w[0]] && len(w[0]) > 3 && w[0][0] == 'n' && len(own) > 0 && w[0][1:] == own[len(own)-1] {
		w = []string{"n", w[0][1:]} // nargs
	}
	topic := elementWords.without(sizeWords.without(countWords.without(w)))
	related := len(topic) > 0 && slices.ContainsFunc(about, func(a string) bool {
		return stem(a) == stem(topic[len(topic)-1])
	})
	// A bare count or size belongs to the pointer just before it, or else to the one just after.
	isResult := pointer.name == "" && i == len(siblings)-1
	nearest := j == i+1 || j == i-1 && (isResult && number != other.Type || !isResult && (plural || j == 0 || siblings[j-1].Type.Pointee() == nil || siblings[j-1].Type.Pointee().Struct() != nil))
	if j == i+1 && !plural && j+1 < len(siblings) && siblings[j+1].name != "" && siblings[j+1].Type.Pointee() != nil &&
		strings.HasSuffix(siblings[j+1].name, "s") {
		nearest = false // (device, count, items)
	}
	switch bare := len(topic) == 0; {
	case !related && !bare:
	case slices.Contains(w, "stride"), sizeWords.hasAny(w) && elementWords.hasAny(w) && !slices.Contains(w, "out"):
		return givesSize
	case sizeWords.hasAny(w) && plural && (j == i+2 || related && !strings.HasSuffix(topic[len(topic)-1], "s")):
		return givesSize
	case sizeWords.hasAny(w) && plural && (related || nearest):
		return givesCount
	case sizeWords.hasAny(w) && related:
		return givesSize
	case countWords.hasAny(w) && (related && (plural || nearest) || bare && nearest):
		return givesCount
	}
	return unrelated
}

// stem makes a plural equal to its singular.
func stem(word string) string {
	for _, ending := range []string{"ies", "ices", "es", "s", "ex", "y", "e"} {
		if s, ok := strings.CutSuffix(word, ending); ok && len(s) > 1 {
			return s
		}
	}
	return word
}

var (
	tallyWords = setOf("count cnt num nb n max maximum last end total size sentinel limit number")
	maskWords  = setOf("all mask any every known valid supported")
)

var (
	versionWords = setOf("version vernum revision patchlevel")
	// These also have other senses, as in KEY_RELEASE.
	weakVersionWords = setOf("major minor patch micro tweak ver rev build")
	stampWords       = setOf("release date datetime timestamp time year commit sha hash git scm copyright authors source sourceid")
	versionTails     = setOf("major minor patch micro tweak build release revision string str s text number num n hex int id code full " +
		"complete level date tag tags branch suffix extra status stamp current latest prerelease pre packed encoded name")
	versionKinds = setOf("api abi spec header headers sdk lib library")
	otherSenses  = setOf("err error e flag flags cap key event field attr attrib prop property opt option type kind mask shift bit " +
		"bad unsupported mismatch invalid wrong cmd op param info query get result action button min max oldest tag msg level")
)

// isVersionName reports whether a constant of this name is meant to change
// from release to release. A stamp is a text or a number that looks like a date.
func isVersionName(name string, stamp bool) bool {
	w := words(name)
	if n := len(w); n > 1 && (w[n-1] == "current" || w[n-1] == "latest") && versionWords.hasAny(w) {
		return true
	}
	for i, word := range w {
		tail := w[i+1:]
		switch {
		case slices.ContainsFunc(tail, func(t string) bool { return !versionTails[t] }):
		case versionWords[word] && i > 0 && versionKinds[w[i-1]] && !slices.Contains(w, "min") && !slices.Contains(w, "err") && !slices.Contains(w, "error"):
			return true
		case i > 1 && otherSenses.hasAny(w[1:i]):
		case versionWords[word], stampWords[word] && (stamp || i > 0 && versionKinds[w[i-1]]),
			weakVersionWords[word] && (i <= 1 || stamp || versionKinds[w[i-1]] || word == "major" || word == "minor" || word == "patch"):
			return true
		}
	}
	return false
}
