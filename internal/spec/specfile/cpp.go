package specfile

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"abikit/internal/spec"
)

// The keys that shape the C++ bindings. Like docs, they are no part of the ABI, and stay out of snapshots.

// reachable returns the fields of s by name, with the members of its tagged unions in their place.
func reachable(s *spec.Struct) map[string]*spec.Field {
	fields := map[string]*spec.Field{}
	for _, f := range s.Fields {
		if union := f.Type.InPlace(); union != nil && f.Tag != "" {
			for _, arm := range union.Fields {
				fields[arm.Name] = cmp.Or(fields[arm.Name], arm)
			}
		} else {
			fields[f.Name] = f
		}
	}
	return fields
}

func (a *apiLoader) cppRecord(s *spec.Struct, e entry) {
	s.CPPName = e.optional("cpp_name", identifierForm, "")
	fields := reachable(s)
	for i, n := range e.list("cpp_fields") {
		text, ok := e.scalar(n, "an entry of cpp_fields")
		if !ok {
			continue
		}
		name, as, renamed := strings.Cut(strings.Join(strings.Fields(text), " "), " as ")
		switch f := fields[name]; {
		case f == nil:
			a.Errorf(a.pos(n), badName, "%s has no field %s", s.Name, name).Advise("%s", a.Suggest(name, maps.Keys(fields), "write FIELD, or FIELD as NAME"))
		case f.CPPPlace > 0:
			a.Errorf(a.pos(n), duplicate, "%s is listed already", name).Advise("keep one of the two")
		case renamed && !isIdentifier(as):
			a.Errorf(a.pos(n), badName, "%q is not a name", as).Advise("write FIELD as NAME")
		default:
			f.CPPPlace, f.CPPName = i+1, as
		}
	}
}

func (a *apiLoader) cppThrown(sig *spec.Signature, e entry) {
	n := e.get("cpp_thrown")
	if n == nil || isBroken(sig.Result.Type) {
		return
	}
	number, numeric := spec.LinuxAMD64.Number(sig.Result.Type)
	if !numeric {
		a.Errorf(a.pos(n), badMeaning, "cpp_thrown is for a result that is a number, not %s", sig.Result.Type).Advise("leave it out")
		return
	}
	thrown := a.numericRefusal(n, "cpp_thrown", &sig.Result, number).Int
	sig.CPPThrown = &thrown
}

func (w *apiWriter) cppRecord(m *mapping, s *spec.Struct) {
	if !w.docs {
		return
	}
	m.text("cpp_name", s.CPPName, "")
	placed := slices.DeleteFunc(slices.Collect(maps.Values(reachable(s))), func(f *spec.Field) bool { return f.CPPPlace == 0 })
	slices.SortFunc(placed, func(a, b *spec.Field) int { return a.CPPPlace - b.CPPPlace })
	if len(placed) > 0 {
		m.add("cpp_fields", texts(placed, func(f *spec.Field) string { return strings.TrimSuffix(f.Name+" as "+f.CPPName, " as ") }))
	}
}

func (w *apiWriter) cppThrown(m *mapping, sig *spec.Signature) {
	if w.docs && sig.CPPThrown != nil {
		m.add("cpp_thrown", text(refusalText(sig, spec.Refusal{Int: *sig.CPPThrown})))
	}
}
