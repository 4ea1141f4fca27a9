package guess

import (
	"slices"
	"strings"

	"abikit/internal/clex"
	"abikit/internal/spec"
)

// sibling is a parameter among parameters, or a field among fields. A
// function's result comes last and has no name.
type sibling struct {
	name string
	*spec.Value
}

// group is the parameters of one function, or the fields of one struct.
type group struct {
	*header
	owner    *spec.Item
	siblings []sibling
	function bool
}

// hintReaches tells for each pointer to a struct whether it leads to one, to an
// array, or to something whose size travels with it.
func (h *header) hintReaches() {
	h.writers = map[*spec.Struct][]string{}
	for s := range h.Structs() {
		g := group{header: h, owner: &s.Item, siblings: make([]sibling, 0, len(s.Fields))}
		g.addFields(s)
		g.hint()
	}
	for _, d := range h.Decls {
		switch d := d.(type) {
		case *spec.Export:
			h.hintSignature(&d.Item, d.Func)
		case *spec.Alias:
			h.hintCalls(&d.Item, d.Type)
		case *spec.Variable:
			h.hintCalls(&d.Item, d.Type)
		}
	}
}

func (g *group) addFields(s *spec.Struct) {
	for _, f := range s.Fields {
		if inner := f.Type.InPlace(); inner != nil && f.Name == "" {
			g.addFields(inner)
			continue
		}
		g.siblings = append(g.siblings, sibling{f.Name, &f.Value})
		g.hintCalls(&f.Item, f.Type)
	}
}

func (h *header) hintCalls(owner *spec.Item, t *spec.Type) {
	if sig := t.Innermost().Func; sig != nil {
		h.hintSignature(owner, sig)
	}
}

func (h *header) hintSignature(owner *spec.Item, sig *spec.Signature) {
	g := group{h, owner, make([]sibling, 0, len(sig.Params)+1), true}
	for _, p := range sig.Params {
		g.siblings = append(g.siblings, sibling{p.Name, &p.Value})
		h.hintCalls(owner, p.Type)
	}
	g.siblings = append(g.siblings, sibling{"", &sig.Result})
	g.hint()
}

func (g *group) hint() {
	for i, p := range g.siblings {
		elem := p.Type.Pointee()
		if elem == nil {
			continue
		}
		if s := elem.Struct(); s != nil && !s.Opaque {
			p.Reach = max(p.Reach, g.reach(i, s))
			if g.function && !elem.Const && i < len(g.siblings)-1 {
				g.writers[s] = append(g.writers[s], g.owner.Name, p.name)
			}
		} else if inner := elem.Pointee(); inner != nil && inner.Struct() != nil && !elem.Const && g.returnsCount(i) {
			p.Reach = spec.ReachMany // (item **out, size_t *count)
		}
	}
}

func (g *group) returnsCount(i int) bool {
	return slices.ContainsFunc(g.siblings[max(i-1, 0):min(i+2, len(g.siblings))], func(s sibling) bool {
		number := s.Type.Pointee()
		return number != nil && isInteger(number) && countWords.isIn(s.name)
	})
}

func (g *group) reach(i int, s *spec.Struct) spec.Reach {
	reach, name := spec.ReachOne, g.siblings[i].name
	if isPlural(name, s) && hasStem(nameWords(s.Name), lastWord(name)) {
		reach = spec.ReachMany // it may end in a zero entry, or have its count elsewhere
	}
	for j := max(i-2, 0); j <= min(i+2, len(g.siblings)-1); j++ {
		number := g.siblings[j].Type
		if elem := number.Pointee(); elem != nil {
			number = elem
		}
		if j != i && g.siblings[j].Meaning == spec.Plain && isInteger(number) {
			reach = max(reach, g.relation(i, j, s))
		}
	}
	return reach
}

// isPlural is false of opts, if the struct's own name has that word.
func isPlural(name string, s *spec.Struct) bool {
	if strings.HasSuffix(name, "s") && !strings.HasSuffix(name, "ss") && !strings.HasSuffix(name, "us") {
		word := lastWord(name)
		return !slices.ContainsFunc(nameWords(s.Name), func(w string) bool {
			return strings.HasSuffix(w, "s") && (w == word || strings.HasPrefix(w, word[:len(word)-1]))
		})
	}
	return listWords.isIn(name) && listWords[lastWord(name)] && !listWords.isIn(s.Name)
}

var (
	listWords    = wordsOf("array arr list")
	countWords   = wordsOf("count cnt n num nb nr number len length max cap capacity nelem nelems nmemb")
	lengthWords  = wordsOf("len length")
	sizeWords    = wordsOf("size sz sizeof stride")
	elementWords = wordsOf("p pp of in out inout item items elem elems element elements entry entries struct")
	bufferWords  = wordsOf("buf buffer out dst dest src data vec v")
)

// relation reads the integer j for what it says about pointer i.
func (g *group) relation(i, j int, s *spec.Struct) spec.Reach {
	pointer, other := g.siblings[i], g.siblings[j]
	if g.function && g.macroPassesSizeof(i, j, s) {
		return spec.ReachMeasured
	}
	if !countWords.isIn(other.name) && !sizeWords.isIn(other.name) && !strings.HasPrefix(other.name, "n") {
		return spec.ReachOne
	}
	own, plural := elementWords.without(nameWords(pointer.name)), isPlural(pointer.name, s)
	w := nameWords(other.name)
	if len(w) == 1 && !countWords[w[0]] && len(own) > 0 && w[0] == "n"+own[len(own)-1] {
		w = []string{"n", w[0][1:]} // nargs
	}
	topic := elementWords.without(sizeWords.without(countWords.without(w)))
	bare := len(topic) == 0
	related := !bare && hasStem(append(nameWords(pointer.name), nameWords(s.Name)...), topic[len(topic)-1])
	nearest, sized := g.isNearest(i, j, plural), sizeWords.hasAny(w)
	switch {
	case !related && !bare:
	case slices.Contains(w, "stride"), sized && elementWords.hasAny(w) && !slices.Contains(w, "out"):
		return spec.ReachMeasured
	case sized && plural && (j == i+2 || related && !strings.HasSuffix(topic[len(topic)-1], "s")):
		return spec.ReachMeasured
	case sized && plural && (related || nearest):
		return spec.ReachMany
	case sized && related, sized && g.function && j == i+1 && g.passesSizeof(i, s):
		return spec.ReachMeasured
	case bare && lengthWords.hasAll(w) && !plural && pointer.name != "" && !bufferWords.isIn(pointer.name):
		// The length of something else: one struct is not named like a buffer.
	case countWords.hasAny(w) && (related && plural || nearest):
		return spec.ReachMany
	}
	return spec.ReachOne
}

// isNearest reports whether a bare count or size j belongs to pointer i: the
// pointer just before it, or else the one just after.
func (g *group) isNearest(i, j int, plural bool) bool {
	switch all := g.siblings; {
	case j == i+1: // but not in (device, count, items)
		return plural || j+1 == len(all) || all[j+1].Type.Pointee() == nil || !strings.HasSuffix(all[j+1].name, "s")
	case j != i-1:
		return false
	case g.function && i == len(all)-1:
		return all[j].Type.Pointee() != nil // a result whose count is written through a pointer
	default:
		return plural || j == 0 || all[j-1].Type.Pointee() == nil || all[j-1].Type.Pointee().Struct() != nil
	}
}

// passesSizeof reports whether a parameter that is merely called "size" holds
// that of s. It might as well be an amount to allocate or to write.
func (g *group) passesSizeof(i int, s *spec.Struct) bool {
	pointer, result := g.siblings[i], g.siblings[len(g.siblings)-1]
	returnsMemory := result.Type.Pointee() != nil && result.Type.Pointee().Underlying().Kind == spec.Void
	handsOverTable := s.IsTable() && pointer.Type.Pointee().Const && !returnsMemory && registerWords.isIn(g.owner.Name)
	return saysOwnSize(g.owner.Doc) || handsOverTable || pointer.name == "out"
}

var registerWords = wordsOf("register install add set new create init load attach")

// macroPassesSizeof looks for a call of the function whose argument j is the size
// of s, or of what argument i points to.
func (g *group) macroPassesSizeof(i, j int, s *spec.Struct) bool {
	for _, args := range g.callsOf(g.owner.Name) {
		if max(i, j) >= len(args) {
			continue
		}
		// Whatever stands before the sizeof may only be a cast.
		before, size, found := strings.Cut(bare(args[j]), "sizeof")
		pointer, typedef := bare(args[i]), g.siblings[i].Type.Pointee().Decl.Info().Name
		if found && !strings.ContainsAny(before, "*/+-") && (size == s.Name || size == typedef || size == "*"+pointer || "&"+size == pointer) {
			return true
		}
	}
	return false
}

// bare spells tokens without parentheses, spaces and the keyword struct.
func bare(tokens []clex.Token) string {
	var text strings.Builder
	for _, t := range tokens {
		if t.Text != "(" && t.Text != ")" && t.Text != "struct" {
			text.WriteString(t.Text)
		}
	}
	return text.String()
}

// callsOf returns the arguments of each call of a function that mentions sizeof.
func (h *header) callsOf(function string) [][][]clex.Token {
	if h.calls != nil {
		return h.calls[function]
	}
	h.calls = map[string][][][]clex.Token{}
	for code := range h.snippets("sizeof") {
		for i, t := range code {
			if t.Kind == clex.Ident && clex.TextAt(code, i+1) == "(" {
				if end := clex.Closing(code, i+1); end > i+1 && end < len(code) {
					h.calls[t.Text] = append(h.calls[t.Text], clex.Split(code[i+2:end], ","))
				}
			}
		}
	}
	return h.calls[function]
}
