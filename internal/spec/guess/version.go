package guess

import (
	"slices"
	"strings"

	"abikit/internal/clex"
	"abikit/internal/spec"
	"abikit/internal/spec/cname"
)

// This file finds the constants that are meant to change from release to release.

var (
	versionWords = wordsOf("version vernum revision subrevision patchlevel sublevel")
	// These also have other senses, as in KEY_RELEASE.
	weakVersionWords = wordsOf("major minor patch micro nano tweak ver rev build")
	componentWords   = wordsOf("major minor subminor patch micro nano tweak patchlevel sublevel subrevision")
	stampWords       = wordsOf("release date datetime timestamp time year commit sha hash git scm copyright authors source sourceid")
	versionTails     = wordsOf("major minor subminor patch patchlevel micro nano tweak sublevel build release revision subrevision rev ver version string str s text " +
		"number num n hex int id code full complete level date tag tags branch suffix extra status stamp current latest now " +
		"prerelease pre rc beta alpha dev is packed encoded name short long")
	// These tails say nothing after a weak word, as in BUILD_POINT.
	allVersionTails = union(versionTails, wordsOf("devel development codename nickname point tiny teeny fix bugfix maint maintenance "+
		"serial stage year month day commit sha git cur stable"))
	versionKinds = wordsOf("api abi spec header headers sdk lib library")
	otherSenses  = wordsOf("err error e flag flags cap key event field attr attrib prop property opt option type kind mask shift bit " +
		"bad unsupported mismatch invalid wrong cmd op param info query get result action button min max oldest tag msg level")
	newestWords = wordsOf("current latest now")
)

// isVersionName reports whether a constant's name says that it is a version. A
// stamp is a text or a number that looks like a date.
func isVersionName(name string, stamp bool) bool {
	w := cname.Lower(name)
	isVersion := func(word string) bool {
		return versionWords[word] || word == "ver" || strings.HasSuffix(word, "version") && word != "conversion"
	}
	if n := len(w); n > 1 && newestWords[w[n-1]] && slices.ContainsFunc(w, isVersion) {
		return true
	}
	for i, word := range w {
		ofKind := i > 0 && versionKinds[w[i-1]]
		switch {
		case !versionTails.hasAll(w[i+1:]) && !(isVersion(word) && allVersionTails.hasAll(w[i+1:])):
		case (isVersion(word) || word == "level") && ofKind && !slices.Contains(w, "min") && !slices.Contains(w, "err") && !slices.Contains(w, "error"):
			return true
		case i > 1 && otherSenses.hasAny(w[1:i]):
		case isVersion(word), stampWords[word] && (stamp || ofKind), weakVersionWords[word] && (i <= 1 || stamp || ofKind || componentWords[word]):
			return true
		}
	}
	return false
}

// NamesVersion reports whether a name has a word for a version. That makes it one only if its value agrees.
func NamesVersion(name string) bool { return versionWords.isIn(name) || lastWord(name) == "ver" }

// mayHideVersion is true of names such as XVERSION and X_API_LEVEL, in which no one word states a version.
func mayHideVersion(name string) bool {
	return strings.Contains(name, "VERSION") || strings.HasSuffix(name, "I_LEVEL")
}

// isVersion holds constant i's name against its value and its neighbours.
func (h *header) isVersion(i int) bool {
	const earliestDate = 19700101
	c := h.constants[i]
	if c.enum == nil && c.Kind == spec.IntLiteral && isLibtoolName(c.Name) {
		return true
	}
	if !versionWords.isIn(c.Name) && !weakVersionWords.isIn(c.Name) && !stampWords.isIn(c.Name) && !mayHideVersion(c.Name) {
		return false
	}
	if c.Kind == spec.IntLiteral && h.numbersStruct(c) {
		return true
	}
	if !isVersionName(c.Name, c.Kind == spec.TextLiteral || c.Int >= earliestDate) {
		spellsOne := c.Kind == spec.TextLiteral && isDotted(c.Text) && !otherSenses.isIn(c.Name) && !keyWords.isIn(c.Name)
		packsNewest := newestWords.isIn(c.Name) && packsVersion(c.written)
		return NamesVersion(c.Name) && (spellsOne || c.Kind == spec.IntLiteral && (packsNewest || h.buildsOnVersion(i)))
	}
	w := nameWords(c.Name)
	switch {
	case c.Kind == spec.TextLiteral: // but not a key such as "plugin.version"
		return !strings.Contains(c.Text, "://") && (strings.ContainsAny(c.Text, "0123456789") || !versionWords.isIn(c.Text))
	case c.Kind != spec.IntLiteral:
		return true
	case c.enum != nil && c.enum.Naming != spec.Untagged && len(c.enum.Values) > 1:
		return newestWords.hasAny(w) || versionKinds.hasAny(w) && !h.isListed(i)
	case isBareComponent(w):
		return h.isBareVersion(c)
	}
	return packsVersion(c.written) || !h.isListed(i)
}

var (
	packsVersion = pattern(`^\(*\w*VERSION\w*\(.*,`)
	isDotted     = pattern(`^v?\d+\.\d+`)

	// Libtool numbers a library by its current interface, that one's revision, and its age.
	isLibtoolName = pattern(`_(LT|LIBTOOL)_(CURRENT|REVISION|AGE)$|_(VERSION|API|ABI|INTERFACE|BINARY)_AGE$`)
)

// numbersStruct reports whether c is named as the version of a struct that has a member for it.
func (h *header) numbersStruct(c constant) bool {
	owner, ok := strings.CutSuffix(squashed(c.Name), "version")
	if !ok || c.enum != nil {
		return false
	}
	if h.versioned == nil {
		h.versioned = map[string]bool{}
		for s := range h.Structs() {
			if s.Name != "" && versionField(s) != nil {
				h.versioned[ownerName(s)] = true
			}
		}
	}
	return h.versioned[strings.TrimSuffix(owner, "s")]
}

// ownerName is how the squashed names of a struct's constants begin, but for a plural's s.
func ownerName(s *spec.Struct) string {
	return strings.TrimSuffix(squashed(strings.TrimSuffix(strings.TrimSuffix(s.Name, "_t"), "_s")), "s")
}

func (h *header) buildsOnVersion(i int) bool {
	return slices.ContainsFunc(clex.Tokens(h.constants[i].written), func(t clex.Token) bool { return h.versions[t.Text] })
}

// isBareComponent is true of X_MAJOR, which may as well be a device's number.
func isBareComponent(words []string) bool {
	last := words[len(words)-1]
	return (last == "major" || last == "minor") && !revisionWords.hasAny(words) && !versionKinds.hasAny(words)
}

var saysDevice = says("device| dev ")

// isBareVersion accepts an X_MAJOR or X_MINOR that has its other half, and the
// prefix of the header's own names. The major may be a plain X, if its comment says so.
func (h *header) isBareVersion(c constant) bool {
	prefix := c.Name[:len(c.Name)-len("major")]
	plain, halves := strings.Replace(c.Name, "_MINOR", "", 1), 0
	for _, other := range h.constants {
		if other.Name == plain && other.Item != c.Item && versionWords.isIn(other.Doc) && !saysDevice(other.Doc+" "+c.Doc) {
			return true
		}
		if rest, ok := strings.CutPrefix(other.Name, prefix); ok && (strings.EqualFold(rest, "major") || strings.EqualFold(rest, "minor")) {
			halves++
			if saysDevice(other.Doc) {
				return false
			}
		}
	}
	return halves == 2 && h.owns(stemOf(c.Name), false)
}

// stemOf returns the words that say whose version a name states.
func stemOf(name string) []string {
	words := slices.DeleteFunc(cname.Lower(name), func(w string) bool {
		return versionWords[w] || weakVersionWords[w] || versionKinds[w] || newestWords[w]
	})
	if len(words) > 1 && words[0] == "k" {
		return words[1:]
	}
	return words
}

// isListed reports whether a constant is one of a list of numbers, as
// OPT_HTTP_VERSION is between two other options.
func (h *header) isListed(i int) bool {
	c := h.constants[i]
	family, words := firstWord(c.Name), nameWords(c.Name)
	if componentWords.hasAny(words) {
		const largest = 3000 // a major may be a year
		return c.Int >= largest && !slices.Contains(words, "patch")
	}
	line := func(j int) int { return h.constants[j].Pos.Line }
	neighbour := func(j int) (int64, bool) {
		if j < 0 || j >= len(h.constants) {
			return 0, false
		}
		n := h.constants[j]
		return n.Int, j == i || n.Kind == spec.IntLiteral && n.enum == c.enum && n.Pos.File == c.Pos.File &&
			firstWord(n.Name) == family && !isVersionName(n.Name, true)
	}
	// A version that names a topic of its own is easier to doubt.
	stem := versionTails.without(stemOf(c.Name))
	plain := versionKinds.hasAny(words) || versionWords.hasAny(words[:len(words)-1])
	doubtful := !plain && len(stem) > 1 && !h.declaresPrefix(strings.Join(stem, ""))
	for first := i - 2; first <= i; first++ {
		x, xOK := neighbour(first)
		y, yOK := neighbour(first + 1)
		z, zOK := neighbour(first + 2)
		if xOK && yOK && zOK && x < y && y < z {
			even := y-x == z-y || y == 2*x && z == 2*y
			evenlySet := line(first+1)-line(first) == line(first+2)-line(first+1)
			if doubtful || even && (first == i-1 || !plain && evenlySet) {
				return true
			}
		}
		if doubtful && first > i-2 && xOK && yOK && y == x+1 {
			return true
		}
	}
	return false
}
