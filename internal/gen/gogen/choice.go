package gogen

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"abikit/internal/contract"
	"abikit/internal/lists"
	"abikit/internal/spec"
	"abikit/internal/spec/cname"
)

// Nothing in a call says which of its choices an untyped pointer leads to. So a caller
// has a method for each, and a callee gets a value with a method for each.

// choices returns the members that the Choice m may point to, at an address.
func (g *generator) choices(m *member, at string) (all group) {
	for _, v := range m.Choices {
		choice := &member{Value: v, at: at, goName: "String"}
		switch {
		case v.Type.Decl != nil && g.named(v.Type.Decl):
			choice.goName = g.stems[v.Type.Decl.Info()]
		case v.Shape != contract.Text:
			choice.goName = exported(strings.TrimSuffix(strings.ReplaceAll(v.Type.String(), " ", "_"), "_t"))
		}
		if g.shape(group{choice}) != nil || slices.ContainsFunc(all, func(other *member) bool { return other.goName == choice.goName }) {
			return nil
		}
		all = append(all, choice)
	}
	return all
}

func (g *generator) choiceForm(m *member) *form {
	choices := g.choices(m, "c.at")
	if choices == nil || m.call == nil || m.Lasts > spec.ForCall {
		return g.rawForm(m, "it is kept past the call, or Go has no form for one of its choices")
	}
	subject := m.call.Subject + "." + m.Name
	name := g.helper(exported(cname.TrimPrefix(strings.ReplaceAll(subject, ".", "_"), g.api.Prefix)), m.call.Item, func(name string) string {
		decls := body{comment(name+" is "+subject+". Use the methods for the type that it points to.") +
			block("type "+name+" struct", "at   cabi.Address", "link *cabi.Link")}
		method := "func (c " + name + ") "
		for _, choice := range choices {
			results := []variable{{"", choice.form.goType}}
			if choice.form.fallible {
				results = []variable{{"v", choice.form.goType}, {"err", "error"}}
			}
			if m.Dir != spec.Out {
				decls.add(comment("As"+choice.goName+" reads the value.") + block(signature(method+"As"+choice.goName, nil, results), withLink("c.link", "return "+choice.form.read)...))
			}
			if m.Dir != spec.In {
				kept := keeper{code: "c.link.UntilNextCall(" + strconv.Quote(subject) + ")"}
				decls.add(comment("Set"+choice.goName+" writes the value.") + block(method+"Set"+choice.goName+"(v "+choice.form.goType+")", choice.store(kept.encode(choice, "v"))))
			}
		}
		if m.Null == spec.Nullable {
			decls.add(comment("IsNull reports whether there is no value.") + block(method+"IsNull() bool", "return c.at == 0"))
		}
		return strings.Join(decls, "\n\n")
	})
	return &form{goType: name, read: name + "{" + m.address() + ", link}", write: "%[1]s.at"}
}

// picks returns f once for each mix of the choices of its parameters.
func (f *function) picks() (all []*function) {
	p := lists.Find(f.params, func(p *param) bool { return p.Shape == contract.Choice && p.form.whyRaw == "" })
	if p == nil {
		return []*function{f}
	}
	for _, choice := range f.choices(p.member, "at") {
		pointer := *p.Value
		pointer.Shape, pointer.Role, pointer.Elem = contract.Pointer, output, new(*choice.Value)
		pointer.Elem.Lasts = spec.UntilNextCall
		one := *f
		one.goName, one.locals, one.params = f.goName+choice.goName, maps.Clone(f.locals), slices.Clone(f.params)
		one.params[p.Index] = &param{member: new(*p.member)}
		one.params[p.Index].Value = &pointer
		one.asOutput(one.params[p.Index])
		all = append(all, one.picks()...)
	}
	return all
}
