package markdown

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"abikit/internal/gen/cgen"
	"abikit/internal/gen/prose"
	"abikit/internal/spec"
)

func (p *page) since(item *spec.Item) string { return prose.Since(p.api, item) }

// heading opens the section of a declaration, with its C text if that is given.
func (p *page) heading(item *spec.Item, c string) {
	p.add("### " + code(cmp.Or(item.Name, "unnamed")))
	if c != "" {
		p.add(codeBlock(c))
	}
	p.add(p.paragraphs(item.Doc))
}

func (p *page) sinceLine(item *spec.Item, facts ...string) string {
	return p.cell(prose.Join(facts...), prose.SinceSentence(p.api, item), prose.Deprecation(item))
}

// rules lists what a function promises.
func (p *page) rules(item *spec.Item, sig *spec.Signature, more ...string) {
	c := p.set.Call(sig)
	var bullets []string
	for _, rule := range slices.Concat([]string{prose.Role(c)}, prose.Params(c), []string{prose.Result(c), prose.Refusals(c)}, more) {
		if rule != "" {
			bullets = append(bullets, "- "+p.cell(rule))
		}
	}
	if last := p.sinceLine(item, prose.Thread(sig)); last != "" {
		bullets = append(bullets, "- "+last)
	}
	p.add(strings.Join(bullets, "\n"))
}

func (p *page) export(e *spec.Export) {
	p.heading(&e.Item, cgen.Prototype(p.api, e))
	var names []string
	if e.PointerType != "" {
		names = append(names, "Pointer type: "+e.PointerType+".")
	}
	if e.SymbolMacro != "" {
		names = append(names, "Symbol name: "+e.SymbolMacro+".")
	}
	p.rules(&e.Item, e.Func, prose.Join(names...))
}

func (p *page) callback(a *spec.Alias) {
	if sig := a.Callback(); sig != nil {
		p.heading(&a.Item, "typedef "+a.Type.Declare(a.Name)+";")
		p.rules(&a.Item, sig)
	}
}

func (p *page) functionTable(s *spec.Struct) {
	if !s.IsTable() {
		return
	}
	p.record(s)
	var rows [][]string
	for i, f := range s.Fields {
		if sig := f.Func(); sig != nil {
			link := fmt.Sprintf("[%s](%s)", code(f.Name), anchor(s.Name+"."+f.Name))
			rows = append(rows, []string{link, p.offset(s, i), p.since(&f.Item), sig.ThreadWord(), p.cell(prose.Summary(f.Doc))})
		}
	}
	p.add(table([]string{"Function", "Offset", "Since", "Thread", "Summary"}, rows))
	for _, f := range s.Fields {
		if sig := f.Func(); sig != nil {
			p.add("#### "+code(s.Name+"."+f.Name), codeBlock(f.Declare()+";"), p.paragraphs(f.Doc))
			p.rules(&f.Item, sig, p.helpers.Caveat(s, f))
		}
	}
}

func (p *page) structure(s *spec.Struct) {
	if !s.Opaque && !s.IsTable() {
		p.record(s)
	}
}

// record writes a struct's heading, its size and its data fields.
func (p *page) record(s *spec.Struct) {
	p.heading(&s.Item, "")
	facts := []string{prose.Record(p.set.Record(s))}
	if s.Union {
		facts = append(facts, "A union.")
	}
	if r := p.set.Record(s); !r.Unknown {
		facts = append(facts, "Size: "+p.perTarget(func(target int) int { return r.Layouts[target].Size })+" bytes.")
	}
	if s.Grows {
		facts = append(facts, "Later minors may append to it.")
	}
	if s.MinSize > 0 {
		facts = append(facts, fmt.Sprintf("A size under %d is refused.", s.MinSize))
	}
	p.add(p.sinceLine(&s.Item, facts...), table([]string{"Field", "Type", "Offset", "Since", "Meaning"}, p.fields(s, "")))
}

func (p *page) fields(s *spec.Struct, path string) (rows [][]string) {
	for i, f := range s.Fields {
		if f.Func() != nil && path == "" {
			continue
		}
		name, offset, typ := path+cmp.Or(f.Name, "(unnamed)"), "", f.Type.String()
		if path == "" {
			offset = p.offset(s, i)
		}
		inner := f.Type.InPlace()
		if inner != nil {
			typ = inner.Keyword()
		} else if f.Bitfield {
			typ += fmt.Sprintf(" : %d", f.Bits)
		}
		meaning := p.cell(f.Doc, prose.Field(p.set.Field(f)), p.helpers.Caveat(s, f), prose.Deprecation(&f.Item))
		rows = append(rows, []string{code(name), codeCell(typ), offset, p.since(&f.Item), meaning})
		if inner != nil {
			rows = append(rows, p.fields(inner, name+".")...)
		}
	}
	return rows
}

func (p *page) offset(s *spec.Struct, field int) string {
	r := p.set.Record(s)
	if r.Unknown {
		return ""
	}
	return p.perTarget(func(target int) int { return r.Members[field].At[target].Offset })
}

// perTarget spells a number, and names the targets on which it is another.
func (p *page) perTarget(measure func(target int) int) string {
	usual := measure(slices.IndexFunc(spec.Targets, p.api.Supports))
	text := strconv.Itoa(usual)
	for i, target := range spec.Targets {
		if n := measure(i); n != usual && p.api.Supports(target) {
			text += fmt.Sprintf(" (%d on %s)", n, target)
		}
	}
	return text
}

func (p *page) enum(e *spec.Enum) {
	p.heading(&e.Item, "")
	var facts []string
	if e.Flags {
		facts = append(facts, "The values are bits to combine.")
	}
	if e.Naming == spec.Untagged {
		facts = append(facts, "The enum has no name in C.")
	}
	var rows [][]string
	for _, v := range e.Values {
		meaning := p.cell(prose.EnumValue(v), prose.Deprecation(&v.Item))
		rows = append(rows, []string{code(v.Name), prose.Integer(v.Value, e.Flags), p.since(&v.Item), meaning})
	}
	p.add(p.sinceLine(&e.Item, facts...), table([]string{"Name", "Value", "Since", "Meaning"}, rows))
}

func (p *page) other(d spec.Decl) {
	var c, fact string
	switch d := d.(type) {
	case *spec.Struct:
		if !d.Opaque {
			return
		}
		fact = "Opaque: it is only ever handled through a pointer."
	case *spec.Alias:
		if d.Callback() != nil {
			return
		}
		c = "typedef " + d.Type.Declare(d.Name) + ";"
	case *spec.Variable:
		c, fact = "extern "+d.Type.Declare(d.Name)+";", prose.Variable(d)
	case *spec.Snippet:
		c = d.C
	case *spec.Unsupported:
		c, fact = d.Tokens, "Kept as text: "+d.Reason+"."
	default:
		return
	}
	p.heading(d.Info(), c)
	p.add(p.sinceLine(d.Info(), fact))
}

func (p *page) constants() {
	var rows [][]string
	each(p, func(c *spec.Const) {
		rows = append(rows, []string{code(c.Name), codeCell(cgen.Literal(c.Value)), p.since(&c.Item), p.cell(c.Doc, prose.Deprecation(&c.Item))})
	})()
	p.add(table([]string{"Name", "Value", "Since", "Meaning"}, rows))
}
