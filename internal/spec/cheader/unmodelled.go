package cheader

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"abikit/internal/clex"
	"abikit/internal/cpp"
	"abikit/internal/lazy"
	"abikit/internal/spec"
)

// Change is a difference between two readings that their models have no place for.
type Change struct {
	Subject, Message string
	Old, New         spec.Pos
	Breaks           bool // for certain; else it cannot be judged
}

// ChangesSince returns what differs from an older reading besides the model.
func (r *Reading) ChangesSince(older *Reading) (changes []Change) {
	if r.program == nil || older.program == nil {
		return nil
	}
	before, after := older.program, r.program
	released := make(map[string]*declaration, len(before.decls))
	for _, d := range slices.Backward(before.decls) {
		for key := range d.keys {
			released[key] = d
		}
	}
	habits := after.habits()
	for _, d := range after.decls {
		for key := range d.keys {
			old := released[key]
			if old == nil {
				continue
			}
			delete(released, key)
			if message, breaks := after.change(old, d, habits); message != "" {
				name := strings.TrimSuffix(key, "{")
				changes = append(changes, Change{name, name + " " + message, before.files.Pos(old.source[0].At), after.files.Pos(d.source[0].At), breaks})
				break
			}
		}
	}
	if was, is := before.state(), after.state(); was != is {
		message := fmt.Sprintf("the pragmas that reach beyond a declaration went from %s to %s", orNone(was), orNone(is))
		changes = append(changes, Change{Subject: "#pragma", Message: message, Old: older.Spec.APIs[0].Pos, New: r.Spec.APIs[0].Pos})
	}
	return changes
}

// keys yields the names that d declares. Those of a definition end in a brace.
func (d *declaration) keys(yield func(string) bool) {
	brace := ""
	if d.form != ordinary || d.tags != nil || d.typedef && d.hasBraces() {
		brace = "{"
	}
	if d.tags == nil && (d.class.virtuals != nil || d.class.bases != "") && !yield(d.class.name+"{") {
		return
	}
	for _, tag := range d.tags {
		if !yield(tag.Text + brace) {
			return
		}
	}
	for _, name := range d.names {
		if !yield(name.Text + brace) {
			return
		}
	}
}

// change says how d differs from its old self, or returns "".
func (p *program) change(old, d *declaration, h habits) (message string, breaks bool) {
	isSymbol := d.form == ordinary && !d.typedef && !d.static && d.tags == nil && d.problem == ""
	was, is := old.class.virtuals, d.class.virtuals
	switch {
	case len(is) < len(was) || !slices.Equal(was, is[:len(was)]) || was == nil && is != nil:
		return fmt.Sprintf("had the virtual methods %s, and now has %s", orNone(strings.Join(was, ", ")), orNone(strings.Join(is, ", "))), true
	case old.class.bases != d.class.bases && (old.tags != nil || d.tags != nil):
		return fmt.Sprintf("had the base classes %s, and now has %s", orNone(old.class.bases), orNone(d.class.bases)), true
	case old.class.destructor != d.class.destructor && was == nil:
		return "has gained or lost a destructor, so C++ passes it another way", true
	case isSymbol && old.linkedAsC && !d.linkedAsC && h.showsLinkage && slices.ContainsFunc(d.tokens, func(t clex.Token) bool { return t.Text == "(" }):
		return `is no longer extern "C", so C++ gives it another symbol`, true
	case isSymbol && old.exported && !d.exported && h.marksExports && d.strays == nil && len(p.expansionsIn(d)) == 0:
		return "is no longer marked for export, so a library that defines it may lack the symbol", false
	case old.packing != d.packing && d.hasBraces():
		return fmt.Sprintf("has a packing that is not known, and what sets it went from %s to %s", orNone(old.packing), orNone(d.packing)), false
	case !slices.Equal(old.undefined, d.undefined):
		return fmt.Sprintf("uses macros that no header that was read defines, and they went from %s to %s; define them with -D",
			orNone(strings.Join(old.undefined, " ")), orNone(strings.Join(d.undefined, " "))), false
	}
	return "", false
}

func orNone(text string) string { return cmp.Or(text, "none") }

// habits say what the lack of something on a declaration means.
type habits struct {
	showsLinkage bool // no extern "C" can hide in what was not read
	marksExports bool
}

func (p *program) habits() habits {
	return habits{
		showsLinkage: !slices.ContainsFunc(p.unknown, func(n unknownName) bool { return !n.isType }) &&
			!slices.ContainsFunc(p.unit.Linkages, func(m cpp.LinkageMark) bool { return m.Kind == cpp.UnsureLinkage }),
		marksExports: slices.ContainsFunc(p.decls, func(d *declaration) bool { return d.exported }),
	}
}

// state lists the pragmas whose effect is not modelled, and the packing that is left for the files that follow.
func (p *program) state() string {
	var pragmas []string
	for _, gap := range p.unit.Gaps {
		if gap.Kind == cpp.Unmodelled && strings.HasPrefix(gap.Directive, "#pragma") && !strings.HasPrefix(gap.Directive, "#pragma pack") {
			pragmas = append(pragmas, formatLine(clex.Tokens(gap.Directive)))
		}
	}
	if packs := p.unit.Packs; len(packs) > 0 && packs[len(packs)-1].Pack > 0 {
		pragmas = append(pragmas, fmt.Sprintf("a #pragma pack(%d) that is never undone", packs[len(packs)-1].Pack))
	}
	return strings.Join(pragmas, ", ")
}

// adviceMacro matches the names that projects give to attributes that only advise a compiler or a linker.
var adviceMacro = lazy.Regexp(`(?i)^_[a-z]+_\w*_$|^_[a-z]+_$|api$|api_|export|import|public|extern|decls|declspec$|deprecat|avail|unused|warn|nodiscard|check|` +
	`null|noreturn|nothrow|noexcept|printf|format|malloc|pure|const$|restrict|inline`)

// advises reports whether an undefined macro is taken for advice, and not for a calling
// convention or a part of a type: it follows the declarator, or is named so.
func (d *declaration) advises(s stray) bool {
	return s.trails || adviceMacro().MatchString(d.tokens[s.first].Text)
}
