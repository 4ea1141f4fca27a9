package cpp

import (
	"hash/maphash"
	"iter"
	"slices"
	"strings"

	"abikit/internal/clex"
	"abikit/internal/csystem"
	"abikit/internal/spec"
)

// choice is an #if whose #endif is still to come.
type choice struct {
	at    clex.Offset
	body  int     // the index in the file of the first token after the #if
	tests []*test // nil for an #else
	taken bool
}

// Branch is the lines under an #if, #elif or #else. An #if without an #else has
// an empty one at its #endif.
type Branch struct {
	At clex.Offset // of its directive

	tests  []*test // all but the last must fail
	file   *file
	tokens []clex.Token
	start  int // the index in the file of the first token after the #if
	index  int // where it stands in Unit.Tokens
	within int // the index there of the outermost brace around it, or -1
}

// branch enters or skips the lines that follow an #if, #elif or #else.
func (p *preprocessor) branch(c *cursor, at clex.Offset, verb string, args []clex.Token) {
	choice := &c.choices[len(c.choices)-1]
	if verb == "ifndef" && at == c.file.tokens[0].At && c.file.guard != "" {
		choice.tests, choice.taken = []*test{nil}, true // or the file would not have been entered
		return
	}
	var t *test
	if verb != "else" {
		t = p.newTest(at, verb, args)
		if !choice.taken && (t.opaque || t.hasCall() && len(t.variables) == 1) {
			p.gap(Unread, at, "#if "+t.written, "the condition cannot be evaluated, so its lines were left out")
		}
	}
	choice.tests = append(choice.tests, t)
	if !choice.taken && (t == nil || t.holds(p.assume)) {
		choice.taken, p.unit.Entered = true, append(p.unit.Entered, at)
		return
	}
	end := nextBranch(c.file.tokens, c.next)
	p.skip(c.file, choice.body, at, choice.tests, c.file.tokens[c.next:end])
	c.next = end
}

// endChoice also notes the empty #else, where leaving the lines out could matter.
func (p *preprocessor) endChoice(c *cursor, at clex.Offset) {
	choice := c.choices[len(c.choices)-1]
	c.choices = c.choices[:len(c.choices)-1]
	switch {
	case slices.Contains(choice.tests, nil):
	case !choice.taken:
		p.unit.Entered = append(p.unit.Entered, at)
	case p.braces > 0 || (&Branch{tests: choice.tests}).Nearest() == Open:
		if !choice.suppliesDefault(c.file.tokens[choice.body:c.next]) {
			p.skip(c.file, choice.body, at, append(choice.tests, nil), nil)
		}
	}
}

// suppliesDefault reports whether the choice only asks about a macro that it then defines.
func (c choice) suppliesDefault(body []clex.Token) bool {
	return len(c.tests) == 1 && len(c.tests[0].variables) == 1 && defines(body, c.tests[0].variables[0].key)
}

func (p *preprocessor) skip(in *file, start int, at clex.Offset, tests []*test, tokens []clex.Token) {
	b := &Branch{At: at, tests: slices.Clip(tests), file: in, tokens: tokens, start: start, index: len(p.unit.Tokens), within: -1}
	if p.braces > 0 {
		b.within = p.outerBrace
	}
	p.unit.Skipped = append(p.unit.Skipped, b)
	if b.asksCPlusPlus() && p.braces == 0 {
		p.skipCPlusPlus(tokens)
	}
}

func (b *Branch) asksCPlusPlus() bool {
	return slices.ContainsFunc(b.tests, func(t *test) bool { return t != nil && strings.Contains(t.written, CPlusPlus) })
}

// CPlusPlus is the macro that a C++ compiler defines.
const CPlusPlus = "__cplusplus"

// nextBranch returns the index of the next #elif, #else or #endif at the level of from.
func nextBranch(tokens []clex.Token, from int) int {
	depth := 0
	for i := from; i+1 < len(tokens); i++ {
		if !isDirective(tokens[i]) || tokens[i+1].LineStart {
			continue
		}
		switch verb := tokens[i+1].Text; verb {
		case "if", "ifdef", "ifndef":
			depth++
		case "elif", "elifdef", "elifndef", "else", "endif":
			if depth == 0 {
				return i
			}
			if verb == "endif" {
				depth--
			}
		}
	}
	return len(tokens)
}

// directives yields what follows each directive of one kind.
func directives(tokens []clex.Token, verb string) iter.Seq[[]clex.Token] {
	return func(yield func([]clex.Token) bool) {
		for i, t := range tokens {
			if isDirective(t) && clex.TextAt(tokens, i+1) == verb && !tokens[i+1].LineStart && !yield(tokens[i+2:lineEnd(tokens, i)]) {
				return
			}
		}
	}
}

func defines(tokens []clex.Token, macro string) bool {
	for args := range directives(tokens, "define") {
		if clex.TextAt(args, 0) == macro {
			return true
		}
	}
	return false
}

// Defines reports whether the branch holds a #define of macro.
func (b *Branch) Defines(macro string) bool { return defines(b.tokens, macro) }

// Nearest returns a standing that no way into the branch is nearer than. It is quicker than [Branch.Ways].
func (b *Branch) Nearest() Standing {
	nearest := Dead
	for _, t := range b.tests {
		if t != nil {
			nearest = min(nearest, t.nearest())
		}
	}
	return nearest
}

// Shapes reports whether the branch may shape a declaration of C outside it. One
// that only picks advice or a diagnostic, or declares things for C++, does not.
func (b *Branch) Shapes() bool {
	holds := func(tokens []clex.Token, words ...string) bool {
		return slices.ContainsFunc(tokens, func(t clex.Token) bool { return slices.Contains(words, strings.Trim(t.Text, "_")) })
	}
	for args := range directives(b.tokens, "define") {
		if len(args) == 2 && args[1].Kind == clex.Number || len(args) > 1 && spec.Scalar(args[1].Text).Known() ||
			holds(args, "packed", "align", "aligned", "alignas", "Alignas", "ms_abi", "sysv_abi", "vectorcall", "regcall") {
			return true
		}
	}
	if b.asksCPlusPlus() {
		return b.within >= 0 || holds(b.tokens, "typedef")
	}
	return b.within >= 0 || holds(b.tokens, ";", "pack")
}

// Isolated reports whether no change elsewhere can reach the branch, nor be reached by it. That is
// so if its whole #if only includes system headers, and defines macros that nothing else
// mentions, from numbers and from the system's macros.
func (fs *Files) Isolated(b *Branch) bool {
	tokens := b.file.tokens
	var defined []string
	for start, end, depth := b.start, 0, 1; depth > 0; start = end {
		end = lineEnd(tokens, start)
		if !isDirective(tokens[start]) || end == start+1 {
			return false
		}
		switch verb, args := tokens[start+1].Text, tokens[start+2:end]; verb {
		case "if", "ifdef", "ifndef":
			depth++
		case "elif", "else":
		case "endif":
			depth--
			if depth == 0 {
				inside := b.file.text[tokens[b.start].At-b.file.base : tokens[start].At-b.file.base]
				return !slices.ContainsFunc(defined, func(name string) bool { return fs.mentions(name) > mentions(inside, name) })
			}
		case "include":
			if i, ok := literalInclusion(b.file, args); !ok || i.name[0] != '<' || !csystem.IsHeader(i.bare()) {
				return false
			}
		case "define":
			if len(args) == 0 || slices.ContainsFunc(args[1:], func(t clex.Token) bool { return t.Kind == clex.Ident && !csystem.IsMacro(t.Text) }) {
				return false
			}
			defined = append(defined, args[0].Text)
		default:
			return false
		}
	}
	return false
}

// tally is how often the first files mention a name.
type tally struct{ files, mentions int }

func (fs *Files) mentions(name string) int {
	t := fs.tallies[name]
	for ; t.files < len(fs.all); t.files++ {
		t.mentions += mentions(fs.all[t.files].text, name)
	}
	fs.tallies[name] = t
	return t.mentions
}

// mentions counts the uses of a word, other than to define it.
func mentions(text, word string) (n int) {
	for {
		before, after, found := strings.Cut(text, word)
		if !found {
			return n
		}
		goesOn := after != "" && (after[0] == '_' || 'A' <= after[0] && after[0] <= 'Z')
		text = after
		if !goesOn && !strings.HasSuffix(before, "define ") {
			n++
		}
	}
}

// Empty reports whether the branch holds no token.
func (b *Branch) Empty() bool { return len(b.tokens) == 0 }

// Signature is equal for two branches if their conditions, their tokens and
// the files that they include are.
type Signature uint64

var seed = maphash.MakeSeed()

// Signatures returns two for each of u.Skipped. The second also covers the
// declaration around the branch, and its place in it.
func (fs *Files) Signatures(u *Unit) (own, placed []Signature) {
	around := map[int]uint64{-1: 0}
	for _, b := range u.Skipped {
		sum, ok := fs.sums[b.At]
		if !ok {
			var h maphash.Hash
			h.SetSeed(seed)
			for _, t := range b.tests {
				h.WriteByte('#')
				if t != nil {
					addTokens(&h, clex.Tokens(t.written))
				}
			}
			fs.addWithIncludes(&h, b.file, b.tokens, map[*file]bool{})
			sum = h.Sum64()
			fs.sums[b.At] = sum
		}
		sum ^= b.meaning()
		place := 0
		if b.within >= 0 {
			place = b.index - b.within
		}
		if _, ok := around[b.within]; !ok {
			var h maphash.Hash
			h.SetSeed(seed)
			addTokens(&h, u.Tokens[b.within:max(clex.Closing(u.Tokens, b.within), b.within)])
			around[b.within] = h.Sum64()
		}
		own = append(own, Signature(sum))
		placed = append(placed, Signature(maphash.Comparable(seed, [...]uint64{sum, around[b.within], uint64(place)})))
	}
	return own, placed
}

// meaning sums up what b's tests come to with the project's macros, if builds may differ in them.
// A release that only defines a switch has thereby edited the tests that ask about it.
func (b *Branch) meaning() uint64 {
	if b.Nearest() > Dialect {
		return 0
	}
	var h maphash.Hash
	h.SetSeed(seed)
	for t := range b.outcomes {
		addTokens(&h, t.tokens)
		for _, v := range t.variables {
			maphash.WriteComparable(&h, v.usual)
		}
	}
	return h.Sum64()
}

func addTokens(h *maphash.Hash, tokens []clex.Token) {
	for _, t := range tokens {
		h.WriteString(t.Text)
		h.WriteByte(0)
	}
}

func (fs *Files) addWithIncludes(h *maphash.Hash, in *file, tokens []clex.Token, seen map[*file]bool) {
	addTokens(h, tokens)
	for args := range directives(tokens, "include") {
		i, ok := literalInclusion(in, args)
		if !ok {
			continue
		}
		if f, err := fs.find(i); err != nil {
			h.WriteString(err.Error())
		} else if f != nil && !seen[f] {
			seen[f] = true
			fs.addWithIncludes(h, f, f.tokens, seen)
		}
	}
}
