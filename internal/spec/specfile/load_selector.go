package specfile

import (
	"slices"

	"abikit/internal/spec"

	"gopkg.in/yaml.v3"
)

// oneOrMore returns the entries of a list, or else n itself.
func oneOrMore(n *yaml.Node) []*yaml.Node {
	if n.Kind == yaml.SequenceNode {
		return n.Content
	}
	return []*yaml.Node{n}
}

// extension reads what s extends and its ids. [linker.extension] checks the rest.
func (a *apiLoader) extension(s *spec.Struct, e entry) {
	if !e.has("extends") && !e.has("id") || !e.need("extends", "the table that holds the lookup") || !e.need("id", "a constant that holds the id's text") {
		return
	}
	s.Extends = e.optional("extends", identifierForm, "")
	isText := func(sym *symbol) bool { return sym != nil && sym.kind == "const" && sym.entry.has("text") }
	dated := false
	for _, n := range oneOrMore(e.get("id")) {
		name, _ := a.scalar(n, "id")
		sym := a.loader.names[name]
		if !isText(sym) {
			a.Errorf(a.pos(n), badName, "there is no text constant named %s", name).
				Advise("%s", a.Suggest(name, a.visibleNames(a.loader.names, isText), `declare {const: NAME, text: "the id"}, and write NAME here`))
			return
		}
		if !a.canSee(name, sym, a.pos(n)) {
			return
		}
		s.IDs = append(s.IDs, sym.decl.(*spec.Const))
		dated = dated || sym.api != a || !s.Since.Before(sym.decl.Info().Since)
	}
	if !dated {
		a.Errorf(e.at("id"), badVersion, "%s has no id in %s, when it was added", s.Name, s.Since).Advise("list one that is as old as it is")
	}
}

// variant reads the conditions under which a header stands for s.
func (a *apiLoader) variant(s *spec.Struct, e entry) {
	n := e.get("when")
	if n == nil || len(s.Fields) == 0 || isBroken(s.Fields[0].Type) {
		return
	}
	header := s.Fields[0].Type.Struct()
	switch {
	case n.Kind != yaml.MappingNode || len(n.Content) == 0:
		a.Errorf(a.pos(n), badValue, "when must map fields of the header to their values").Advise("write when: {type: [A, B]}")
		return
	case s.Union || header == nil || header.Union || header.Naming == spec.Untagged || header.Conditions != nil:
		a.Errorf(a.pos(n), badMeaning, "%s has when, but does not begin with a header", s.Name).Advise("make it a struct whose first member is the struct that all variants share")
		return
	}
	a.checkOrder(s.Name, &s.Item, &s.Fields[0].Item)
	if s.Grows {
		a.Errorf(s.Pos, badMeaning, "%s is a variant, and cannot grow", s.Name).Advise(`give it "grows: false", and put new fields in a new variant`)
	}
	for i := 0; i < len(n.Content); i += 2 {
		key := n.Content[i]
		f := header.Field(key.Value)
		switch {
		case f == nil || !isInteger(f.Type) || f.Bitfield:
			a.Errorf(a.pos(key), badName, "%s has no whole integer field named %s", header.Name, key.Value).Advise("name the field that tells the variants apart")
		case slices.ContainsFunc(s.Conditions, func(c spec.Condition) bool { return c.Field == f.Name }):
			a.Errorf(a.pos(key), duplicate, "%s is given twice", f.Name).Advise("list its values once")
		default:
			if sym := a.loader.symbols[header]; sym.api == a {
				a.checkOrder(s.Name, &s.Item, &f.Item)
			}
			s.Conditions = append(s.Conditions, spec.Condition{Field: f.Name, Cases: a.cases(s, f, n.Content[i+1])})
		}
	}
}

func (a *apiLoader) cases(s *spec.Struct, f *spec.Field, list *yaml.Node) (cases []spec.Case) {
	number, _ := spec.LinuxAMD64.Number(f.Type)
	for _, n := range oneOrMore(list) {
		value, ok := a.wholeNumber(n, "a value of when")
		if !ok {
			return nil
		}
		if !holds(number, value) {
			a.Errorf(a.pos(n), badMeaning, "%s does not fit %s, which is %s", n.Value, f.Name, f.Type).Advise("write a number in its range")
		}
		c := spec.Case{Int: value.Int}
		if sym := a.loader.names[n.Value]; sym != nil {
			if c.Name = n.Value; sym.api == a {
				c.Since = sym.item().Since
			}
		}
		cases = append(cases, c)
	}
	if !slices.ContainsFunc(cases, func(c spec.Case) bool { return !s.Since.Before(c.Since) }) {
		a.Errorf(a.pos(list), badVersion, "no value of %s selects %s in %s, when it was added", f.Name, s.Name, s.Since).Advise("list one that is as old as it is")
	}
	return cases
}
