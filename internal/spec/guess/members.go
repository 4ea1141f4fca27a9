package guess

import (
	"slices"
	"strings"

	"abikit/internal/spec"
)

var (
	ownSizeNames = wordsOf("structsize structuresize sizeofstruct sizeofstructure sizestruct structlen structlength structbytes " +
		"cbsize cbstruct dwsize dwstructsize lstructsize nstructsize ustructsize selfsize thissize sizeofthis " +
		"vtablesize apisize abisize interfacesize ifacesize argsz")
	anySizeNames  = wordsOf("size sz cb nsize usize msize isize tablesize")
	payloadWords  = wordsOf("data buf buffer bytes ptr payload contents items elements values str chars capacity alignment align offset")
	saysOwnSize   = pattern(`(?i)sizeof|(size|length) of (this|the) (struct|table|interface)|struct(ure)? size`)
	saysOtherSize = pattern(`(?i)number of|length of|not including|excluding|payload|\bin (points|pixels|frames|samples)|` +
		`(size|bytes) (of|in) (the )?(data|buffer|body|file|image|block|memory|allocation)`)
)

// leading is how many members count as a struct's front: a version, a name or a
// type tag may come before a size.
const leading = 3

// sizeField returns the field that holds the writer's sizeof(s), or nil.
func sizeField(s *spec.Struct) *spec.Field {
	if s.Union {
		return nil
	}
	for i, f := range s.Fields[:min(len(s.Fields), leading)] {
		if f.Bitfield || !isInteger(f.Type) {
			continue
		}
		name := strings.Join(nameWords(f.Name), "")
		vague := anySizeNames[name] || name == "length" || name == "len"
		switch {
		case ownSizeNames[name], vague && saysOwnSize(f.Doc):
			return f
		case anySizeNames[name] && (i == 0 || s.IsTable()) && !countsPayload(s, f):
			return f
		}
	}
	return nil
}

// countsPayload reports whether a field merely called "size" measures something else.
func countsPayload(s *spec.Struct, size *spec.Field) bool {
	last := s.Fields[len(s.Fields)-1].Type
	if saysOtherSize(size.Doc) || last.Kind == spec.Array && last.Len <= 1 {
		return true
	}
	if s.IsTable() || len(s.Fields) == 1 {
		return false
	}
	next := s.Fields[1]
	return payloadWords[lastWord(next.Name)] && len(s.Fields) <= leading && next.Type.Callback() == nil &&
		!slices.Contains(nameWords(next.Name), "user")
}

var (
	reservedWords = wordsOf("reserved reserve rsvd rsrvd rsv resv rfu mbz pad padding unused spare spares dummy filler future placeholder")
	reservedKinds = wordsOf("ptr ptrs pointer pointers fn func funcs function functions cb callback callbacks slot slots field fields " +
		"flags bit bits byte bytes int ints word words space room area zero use end tail for expansion extension extensions u p dw a b c d")
	zeroNames   = wordsOf("mustbezero mustbenull")
	quantifiers = wordsOf("is has num n bytes total max min left right top bottom count")

	// These suggest spare room, but are also names for data.
	spareWords = wordsOf("res expansion expand extension extensions ext extra growth headroom room slack later hole gap fill " +
		"private priv internal opaque ignore ignored unassigned")
	spacingWords = wordsOf("margin margins border spacing")
	saysSpare    = says("reserv|future|unused|not used|spare| pad|expansion|room for|room to|must be 0|must be zero|must be null|" +
		"do not use|do not touch|don t use|don t touch|never use|never touch")
	hintsAtSpare = says("align|zero| 0 |null| abi |compat|ignore|private|internal|extens|later|deprecated| was | size |dummy|placeholder")
)

func (h *header) markReserved(s *spec.Struct) {
	for _, f := range s.Fields {
		if reservedWords.isIn(f.Name) && namesReserved(s, f) && !h.isInUse(s, f) || saysZero(f.Name) {
			f.Meaning = spec.Reserved
		}
	}
}

func saysZero(name string) bool {
	name = strings.TrimLeft(name, "_")
	return name != "" && (name[0] == 'm' || name[0] == 'M') && zeroNames[squashed(name)]
}

// namesReserved knows names such as _pad0, reserved_slots and q_spare among other
// q_ members, but not pad_left or is_reserved.
func namesReserved(s *spec.Struct, f *spec.Field) bool {
	words := nameWords(f.Name)
	if len(words) == 0 {
		return false
	}
	first, last := words[0], words[len(words)-1]
	switch rest := reservedKinds.without(reservedWords.without(words)); {
	case quantifiers[first]:
		return false
	case len(rest) == 0, first == "reserved" && (words[1] == "for" || isNumbered(f.Name)):
		return true
	case len(rest) > 1 || rest[0] != first:
		return false
	case last == "reserved", f.Name[0] == '_':
		return true
	}
	// What is left is a prefix, if the other members have it too.
	unprefixed := func(other *spec.Field) bool { return other.Name != "" && firstWord(other.Name) != first }
	return len(s.Fields) > 1 && !slices.ContainsFunc(s.Fields, unprefixed)
}

// isInUse reports whether a member that is named as if reserved holds a value
// all the same, as the padding of a box or the reserved of a seat does.
func (h *header) isInUse(s *spec.Struct, f *spec.Field) bool {
	number, _ := spec.LinuxAMD64.Number(f.Type)
	saysReserved := slices.Contains(nameWords(f.Name), "reserved")
	if !saysReserved && (number.Float || f.Type.Struct() != nil) {
		return true
	}
	if f.Name[0] == '_' || isNumbered(f.Name) || saysSpare(f.Doc) && !strings.Contains(f.Name, "pad") {
		return false
	}
	if f.Type.Kind != spec.Array && !f.Bitfield {
		spaces := func(other *spec.Field) bool { return spacingWords.isIn(other.Name) }
		described := isProse(f.Doc) && !saysSpare(f.Doc) && !hintsAtSpare(f.Doc)
		if described || number.Canonical == "bool" || !saysReserved && slices.ContainsFunc(s.Fields, spaces) {
			return true
		}
	}
	return h.accesses(f.Name)
}

var headerNames = wordsOf("header hdr head base common super parent")

func (h *header) hintMembers(s *spec.Struct) {
	for _, f := range s.Fields {
		if f.Meaning == spec.Plain && h.mayBeSpare(f) {
			f.Hint = spec.SpareHint
		}
	}
	if s.Union || len(s.Fields) == 0 {
		return
	}
	if f := versionField(s); f != nil {
		inComments := s.Revision
		s.Revision = h.revision(s, f)
		if f.Meaning != spec.Plain || !h.isReported(s, f) {
			f.Hint = spec.StampHint
		}
		if s.Revision == 0 && len(h.versions) == 0 { // comments count only where no constant can
			s.Revision = inComments
		}
	}
	if first := s.Fields[0]; first.Type.Struct() != nil && len(s.Fields) > 1 && (first.Name == "" || headerNames[squashed(first.Name)]) {
		first.Hint = spec.HeaderHint
	}
}

var fillWords = wordsOf("get query read fill out fetch stat")

// isReported reports whether a version member is part of the answer that a callee
// writes into the caller's struct, and so says nothing of that struct's size.
func (h *header) isReported(s *spec.Struct, version *spec.Field) bool {
	if s.IsTable() || len(h.writers[s]) == 0 {
		return false
	}
	return version != s.Fields[0] || s.Revision == 0 && slices.ContainsFunc(h.writers[s], fillWords.isIn)
}

var leadsWithSpare = pattern(`(?i)^\W*(reserved|for future|must be (0|zero|null))`)

// mayBeSpare is a weaker guess than reserved. The diff follows it only where the
// member gives up room to new ones and nothing else moves.
func (h *header) mayBeSpare(f *spec.Field) bool {
	t := f.Type.Underlying()
	if sig := t.Callback(); sig != nil && len(sig.Params) == 0 && strings.HasPrefix(f.Name, "_") && isNumbered(f.Name) {
		return !h.accesses(f.Name)
	}
	if f.Name == "" || t.Kind != spec.Array && !f.Bitfield {
		return len(f.Doc) > 0 && reservedWords.isIn(f.Doc[:min(len(f.Doc), 24)]) && leadsWithSpare(f.Doc) && !h.accesses(f.Name)
	}
	isText := t.Kind == spec.Array && t.Elem.Scalar == "char"
	named := reservedWords.isIn(f.Name) || !isText && (f.Name[0] == '_' || spareWords[lastWord(f.Name)])
	return (named || saysSpare(f.Doc)) && !h.accesses(f.Name)
}

var (
	versionFieldWords   = wordsOf("version ver revision abi minor vminor")
	leadingVersionNames = wordsOf("version iversion nversion dwversion ver revision abi")
	versionNames        = wordsOf("abiversion apiversion structversion interfaceversion ifaceversion vtableversion " +
		"abiminor apiminor versionminor minorversion verminor minorver vminor apivminor abivminor")
)

// versionField returns the member that tells which version of s this is: a
// leading number or, in a table, a function.
func versionField(s *spec.Struct) *spec.Field {
	for i, f := range s.Fields {
		switch sig := f.Type.Callback(); {
		case sig != nil:
			if len(sig.Params) == 0 && isInteger(sig.Result.Type) && strings.Contains(strings.ToLower(f.Name), "version") {
				return f
			}
		case i > leading || f.Type.Pointee() != nil:
		case f.Meaning == spec.Packed || f.Meaning == spec.Minor:
			return f
		case i == 0 && f.Type.Enum() != nil && strings.HasSuffix(strings.TrimSuffix(squashed(f.Type.Enum().Name), "t"), "version"):
			return f
		case !versionFieldWords.isIn(f.Name) && i > 0:
		case versionNames[squashed(f.Name)], i == 0 && (leadingVersionNames[squashed(f.Name)] || lastWord(f.Name) == "version"):
			return f
		}
	}
	return nil
}

var revisionName = pattern(`^s?(struct|current)?(version|ver|revision|rev|v)(\d*|current|latest)$`)

// revision returns the highest constant that is meant for the version member of
// s: one of its enum, one named after s, or one that its comment names.
func (h *header) revision(s *spec.Struct, version *spec.Field) (highest int64) {
	if e := version.Type.Enum(); e != nil {
		for _, v := range e.Values {
			if v.Role == spec.UsableValue && v.Hint != spec.TallyHint {
				highest = max(highest, v.Value+1)
			}
		}
		return highest
	}
	own := ownerName(s)
	for _, c := range h.stamps {
		rest, named := strings.CutPrefix(squashed(c.Name), own)
		if named && own != "" && revisionName(rest) || c.Hint == spec.VersionHint && strings.Contains(version.Doc, c.Name) {
			highest = max(highest, c.Int)
		}
	}
	return highest
}
