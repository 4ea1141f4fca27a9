package cpp

import (
	"slices"
	"strconv"
	"strings"

	"abikit/internal/clex"
	"abikit/internal/lazy"
)

func (p *preprocessor) pragma(in *file, at clex.Offset, args []clex.Token) {
	if len(args) == 0 {
		return
	}
	var words []string // between the parentheses
	for _, t := range args[1:] {
		if t.Kind != clex.Punct {
			words = append(words, strings.Trim(t.Text, `"`))
		}
	}
	switch verb := args[0].Text; {
	case verb == "once":
		p.once[in] = true
	case verb == "pack":
		if !p.pragmaPack(words) {
			p.gap(Unmodelled, at, "#pragma "+clex.Spell(args), "compilers disagree on what this packs to; write the alignment as a number")
		}
	case verb == "push_macro" && len(words) == 1:
		p.saved[words[0]] = append(p.saved[words[0]], p.macros.get(words[0]))
	case verb == "pop_macro" && len(words) == 1:
		if saved := p.saved[words[0]]; len(saved) > 0 {
			p.macros.set(words[0], saved[len(saved)-1])
			p.saved[words[0]] = saved[:len(saved)-1]
		}
	case verb == "GCC" && slices.Index(words, "error") == 0:
		p.gap(Refusal, at, "#pragma "+clex.Spell(args), "the header stops a compiler here")
	case verb == "GCC" && slices.Contains(words, "hidden"), verb == "ms_struct", verb == "scalar_storage_order", verb == "options", verb == "align", verb == "redefine_extname":
		p.gap(Unmodelled, at, "#pragma "+clex.Spell(args), "its effect on the ABI is not modelled")
	default:
		p.gap(Harmless, at, "#pragma "+clex.Spell(args), "")
	}
}

// plainLabel matches what is not spelled as a macro or a header is.
var plainLabel = lazy.Regexp(`^[a-z0-9_]*$`)

type packing struct {
	pack  int
	doubt string
}

type savedPack struct {
	label string
	packing
}

// pragmaPack obeys pack(), pack(N), pack(push[, label][, N]) and pack(pop[, label]).
// It reports false for an N that is a macro, which GCC takes for a label.
func (p *preprocessor) pragmaPack(words []string) (understood bool) {
	verb, label, pack := "", "", -1
	for _, word := range words {
		if n, err := strconv.ParseInt(strings.TrimRight(word, "uUlL"), 0, 8); err == nil {
			pack = int(n)
		} else if word == "push" || word == "pop" || word == "show" {
			verb = word
		} else {
			label = word
		}
	}
	switch {
	case verb == "push":
		p.packs = append(p.packs, savedPack{label, p.packing})
	case verb == "pop":
		for i, saved := range slices.Backward(p.packs) {
			if label == "" || saved.label == label {
				p.packing, p.packs = saved.packing, p.packs[:i]
				break
			}
		}
	case len(words) == 0:
		p.packing = packing{}
	}
	if pack >= 0 && pack <= 16 && pack&(pack-1) == 0 {
		p.packing = packing{pack: pack}
	} else if verb != "pop" && (!plainLabel().MatchString(label) || p.lookup(label) != nil) {
		p.packing.doubt = clex.Spell(p.expandAll(clex.Tokens(label), 0))
	}
	p.unit.Packs = append(p.unit.Packs, PackChange{len(p.unit.Tokens), p.packing.pack, p.packing.doubt})
	return label == "" || p.lookup(label) == nil
}
