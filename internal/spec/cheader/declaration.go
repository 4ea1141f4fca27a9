package cheader

import (
	"slices"
	"strings"

	"abikit/internal/clex"
)

// declaration is one top-level declaration. Taking them apart before they are
// parsed lets one fail alone.
type declaration struct {
	index  int          // of its first token in the unit
	source []clex.Token // as preprocessed
	tokens []clex.Token // in one dialect, without attributes
	attrs  []attribute
	pack   int
	form   form

	outline
	problem  string // why the model cannot represent it
	rejected bool   // it is not parsed

	// What bears on the ABI, and has no place in the model.
	packing   string   // as [cpp.PackChange.Doubt]
	undefined []string // the macros that it was read without
	class     class
	linkedAsC bool
	exported  bool
}

type form int

const (
	ordinary    form = iota
	function         // with its body
	initialized      // an object with its value
)

// attribute is an attribute that the model keeps.
type attribute struct {
	before   int // index in declaration.tokens of the run of attributes that it is in
	name     string
	args     []clex.Token
	claimed  bool
	declspec bool
}

func (d *declaration) cannot(reason string) {
	if d.problem == "" {
		d.problem = reason
	}
}

func (d *declaration) reject(reason string) {
	d.cannot(reason)
	d.rejected = true
}

func (d *declaration) hasBraces() bool {
	return slices.ContainsFunc(d.tokens, func(t clex.Token) bool { return t.Text == "{" })
}

// extent returns the length and form of the declaration that tokens start with,
// and how deep its brackets go.
func extent(tokens []clex.Token) (n int, f form, deepest int) {
	depth, afterCall := 0, false
	for i := 0; i < len(tokens); i++ {
		t := tokens[i]
		if t.Kind != clex.Punct {
			if depth == 0 && isAttributeKeyword(t.Text) && clex.TextAt(tokens, i+1) == "(" {
				i = clex.Closing(tokens, i+1)
				if i < 0 {
					break
				}
			} else if t.Text != "noexcept" {
				afterCall = false
			}
			continue
		}
		switch t.Text {
		case "(", "[", "{":
			if t.Text == "{" && depth == 0 && (afterCall || tokens[0].Text == "namespace") && f == ordinary {
				f = function
			}
			depth++
			deepest = max(deepest, depth)
		case ")", "]", "}":
			depth = max(depth-1, 0)
			if depth == 0 && f == function {
				return i + 1, f, deepest
			}
		case "=":
			if depth == 0 {
				f = initialized
			}
		case ";":
			if depth == 0 {
				return i + 1, f, deepest
			}
		}
		afterCall = t.Text == ")"
	}
	return len(tokens), ordinary, deepest
}

func set(words string) map[string]bool {
	members := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		members[word] = true
	}
	return members
}

var (
	callingAttributes = set("ms_abi sysv_abi vectorcall regcall regparm preserve_most preserve_all preserve_none " +
		"swiftcall aarch64_vector_pcs no_caller_saved_registers")
	// These only advise the compiler or the linker. Any other attribute may change the ABI.
	adviceAttributes = set("access alloc_align alloc_size allocator always_inline analyzer_noreturn annotate artificial assume_aligned " +
		"availability cf_returns_not_retained cf_returns_retained clang cold common nocommon const constructor counted_by designated_init destructor " +
		"diagnose_if enum_extensibility error externally_visible fallthrough fd_arg flag_enum flatten format format_arg " +
		"gnu gnu_inline hot leaf malloc may_alias maybe_unused no_instrument_function no_sanitize no_sanitize_address no_sanitize_memory " +
		"no_sanitize_thread noalias noclone nodebug nodiscard noescape noinline nonnull nonstring noplt noreturn nothrow novtable optimize " +
		"pure restrict returns_nonnull returns_twice section selectany sentinel swift_name target unavailable unused used uuid " +
		"warn_unused_result warning weak cdecl stdcall fastcall thiscall force_align_arg_pointer")
)

// normalise fills in d.tokens and d.attrs from d.source.
func (d *declaration) normalise() {
	source := d.source
	special := func(i int) bool {
		t := source[i]
		if t.Kind != clex.Ident {
			return t.Text == "[" && clex.TextAt(source, i+1) == "["
		}
		_, other := respelling(t.Text)
		return other || isAttributeKeyword(t.Text) || t.Text == "__vectorcall"
	}
	plain := 0
	for plain < len(source) && !special(plain) {
		plain++
	}
	d.tokens = source[:plain:plain]
	if plain < len(source) {
		d.tokens = slices.Grow(d.tokens, len(source)-plain)
	}
	run := plain
	for i := plain; i < len(source); i++ {
		t := source[i]
		switch words, other := respelling(t.Text); {
		case other:
			for word := range strings.FieldsSeq(words) {
				d.tokens = append(d.tokens, wordsAt(t, word)[0])
				run = len(d.tokens)
			}
		case t.Text == "__vectorcall":
			d.attrs = append(d.attrs, attribute{before: run, name: "vectorcall"})
		case special(i) && (t.Text == "[" || clex.TextAt(source, i+1) == "(") && clex.Closing(source, i) > 0:
			end := clex.Closing(source, i)
			d.takeAttributes(source[i:end+1], run)
			i = end
		default:
			d.tokens = append(d.tokens, t)
			run = len(d.tokens)
		}
	}
}

// takeAttributes records what one attribute specifier says.
func (d *declaration) takeAttributes(specifier []clex.Token, run int) {
	list := specifier[2:max(len(specifier)-1, 2)]
	switch strings.Trim(specifier[0].Text, "_") {
	case "asm":
		d.cannot("an asm label gives it another symbol")
		return
	case "Alignas", "alignas":
		d.takeAttribute(attribute{before: run, name: "aligned", args: list}, specifier[0])
		return
	case "attribute":
		list = list[min(1, len(list)):]
	}
	for i := 0; i < len(list); i++ {
		if list[i].Kind != clex.Ident {
			continue
		}
		a := attribute{before: run, name: strings.Trim(list[i].Text, "_"), declspec: strings.HasSuffix(specifier[0].Text, "_declspec")}
		if end := clex.Closing(list, i+1); clex.TextAt(list, i+1) == "(" && end > 0 {
			a.args, i = list[i+2:end], end
		}
		d.takeAttribute(a, specifier[0])
	}
}

func (d *declaration) takeAttribute(a attribute, at clex.Token) {
	switch {
	case a.name == "align" || a.name == "aligned":
		a.name = "aligned"
		if len(a.args) == 0 {
			a.args = wordsAt(at, "16")
		}
		fallthrough
	case a.name == "packed", a.name == "deprecated", callingAttributes[a.name]:
		d.attrs = append(d.attrs, a)
	case a.name == "visibility" && (clex.TextAt(a.args, 0) == `"hidden"` || clex.TextAt(a.args, 0) == `"internal"`) && d.form == ordinary:
		d.cannot("it is hidden from other libraries")
	case a.name == "visibility", a.name == "dllexport", a.name == "dllimport":
		d.exported = true
	case !adviceAttributes[a.name]:
		d.cannot("the attribute " + a.name + " is not modelled")
	}
}

// wordsAt makes tokens that stand where at does.
func wordsAt(at clex.Token, texts ...string) []clex.Token {
	tokens := make([]clex.Token, len(texts))
	for i, text := range texts {
		tokens[i], _ = clex.New(text, at.At)
	}
	return tokens
}

// claim returns the attributes before tokens first to last that no inner
// declaration has claimed.
func (d *declaration) claim(first, last int) []attribute {
	return d.claimIf(first, last, func(attribute) bool { return true })
}

func (d *declaration) claimIf(first, last int, wanted func(attribute) bool) (claimed []attribute) {
	i, _ := slices.BinarySearchFunc(d.attrs, first, func(a attribute, first int) int { return a.before - first })
	for ; i < len(d.attrs) && d.attrs[i].before <= last; i++ {
		if a := &d.attrs[i]; !a.claimed && wanted(*a) {
			a.claimed = true
			claimed = append(claimed, *a)
		}
	}
	return claimed
}
