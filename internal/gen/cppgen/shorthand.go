package cppgen

import (
	"fmt"
	"slices"
	"strings"

	"abikit/internal/contract"
	"abikit/internal/lists"
)

// shorthand is a further form of a method, which calls the first.
type shorthand struct {
	about, template, result string
	params                  []variable
	body                    lines
}

// yielding makes an overload lose to the first form, where braces would fit both.
const yielding = "template <class> "

// declared is the template's head in the class.
func (s *shorthand) declared() string {
	return pick(s.template == yielding, "template <class = void> ", s.template)
}

func (g *generator) shorthands(c *contract.Call) (all []*shorthand) {
	for _, form := range []func(*function) *shorthand{(*function).lookUpByType, (*function).callbackApart, (*function).endAlone, (*function).cRecords} {
		if s := form(g.function(c, false)); s != nil && !c.Signature.Variadic {
			all = append(all, s)
		}
	}
	return all
}

// forward calls the first form with its own parameters, but with code in place of the one for v.
func (f *function) forward(v *contract.Value, code string) string {
	var args []string
	for _, p := range f.params() {
		args = append(args, pick(p.name == f.names[v], code, p.name))
	}
	return call("this->"+f.methods[f.Call], args...)
}

func (f *function) ownLink() string { return pick(f.Table == nil, "*this", "*link_") }

func (f *function) lookUpByType() *shorthand {
	v := f.Result
	if v == nil || v.Shape != contract.Extension || v.ID.Shape != contract.Text {
		return nil
	}
	id, found, object := f.names[v.ID], f.locals.Claim("found"), pick(f.Table == nil, "nullptr", "table_")
	if f.This != nil {
		object = (&caller{function: f}).this(f.Call)
	}
	var body lines
	body.when(fmt.Sprintf("const void *%s = %s", found, f.forward(v.ID, id)), fmt.Sprintf("return Extension::at(%s, %s, %s);", f.ownLink(), found, object))
	return &shorthand{
		"Looks up the extension whose client is Extension. The result is false if there is none.", "template <class Extension> ", "Extension",
		slices.DeleteFunc(f.params(), func(p variable) bool { return p.name == id }),
		append(block("for (const char *"+id+" : Extension::ids())", body), "return {};"),
	}
}

// callbackApart takes a record's one callback after it.
func (f *function) callbackApart() *shorthand {
	params, inputs := f.params(), f.with(contract.Input)
	if len(inputs) != 1 || len(params) != 1 || inputs[0].Shape != contract.Pointer || !strings.HasSuffix(params[0].typ, "&") {
		return nil
	}
	r, record := inputs[0].Pointee(), params[0].name
	s := f.fields(r, "from->")
	shown, name := s.shown(r)
	callbacks := lists.Filter(shown, func(v *contract.Value) bool { return v.Shape == contract.Function })
	if len(callbacks) != 1 || !s.form(callbacks[0]).sized || callbacks[0].Later {
		return nil
	}
	field := name[callbacks[0]]
	fn := variable{s.form(callbacks[0]).own, f.locals.Claim(field)}
	return &shorthand{
		"The same, with " + field + " passed apart.", "", f.resultType(), []variable{{f.mirrorOf(r), record}, fn},
		lines{fmt.Sprintf("%s.%s = std::move(%s);", record, field, fn.name), "return " + f.forward(inputs[0], record) + ";"},
	}
}

// endAlone ends a Subscription, which knows the name that it was made under.
func (f *function) endAlone() *shorthand {
	params, inputs := f.params(), f.with(contract.Input)
	at := slices.IndexFunc(params, func(p variable) bool { return p.typ == "Subscription" })
	if at < 0 || len(params) != 2 || len(inputs) != 2 || !f.namesAll(inputs[1-at], inputs[at].Callback) {
		return nil
	}
	lease := f.locals.Claim("lease")
	body := lines{fmt.Sprintf("const auto %s = detail::leases().find(%s.id(), false);", lease, params[at].name), "if (!" + lease + ") return false;",
		f.forward(inputs[1-at], lease+"->about") + ";", fmt.Sprintf("return !detail::leases().find(%s.id(), false);", params[at].name)}
	return &shorthand{"The same, with the " + params[1-at].name + " that it was made for. Returns false if that fails, or it had ended already.", "", "bool", params[at : at+1], body}
}

// cRecords takes the one array of records as C has it.
func (f *function) cRecords() *shorthand {
	arrays := lists.Filter(f.with(contract.Input), f.isRecords)
	if len(arrays) != 1 {
		return nil
	}
	v, params := arrays[0], f.params()
	name := f.names[v]
	params[slices.IndexFunc(params, func(p variable) bool { return p.name == name })].typ = "Span<const " + f.cName(v.Elem.Record.Struct) + ">"
	return &shorthand{"The same, with " + name + " as C has them.", yielding, f.resultType(), params,
		lines{"return " + f.forward(v, call("detail::read_each", f.ownLink(), name+".data()", name+".size()")) + ";"}}
}
