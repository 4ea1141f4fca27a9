package specfile

import (
	"slices"
	"strings"

	"abikit/internal/lists"
	"abikit/internal/spec"
)

// linker checks what one declaration says of another, once all of an API's are complete.
type linker struct {
	*apiLoader
	scope     *spec.Scope
	functions []function                   // of the API and of those that it uses
	creators  map[spec.Decl][]function     // by the kind of object that they make
	holders   map[*spec.Struct][]spec.Part // the values that are, or point to, each struct
}

func (a *apiLoader) checkLinks() {
	l := &linker{apiLoader: a, scope: a.Scope(), creators: map[spec.Decl][]function{}}
	l.findFunctions()
	l.roles()
	l.selectors()
	for part := range a.Parts() {
		if part.Value != nil && !part.Nested && !isBroken(part.Type) {
			l.value(part)
		}
	}
}

func (l *linker) value(p spec.Part) {
	for _, product := range []spec.Product{p.Product, p.Each} {
		names, _ := product.Factors()
		for _, name := range names {
			l.factor(p, name)
		}
	}
	if p.CountedBy != "" {
		l.counter(p)
	}
	if p.TakenFrom != "" {
		if r, ok := l.member(p, "from", p.TakenFrom); ok && (r.Field == nil || !sameValueType(r.Field.Type, p.Type)) {
			l.Errorf(p.Pos, badMeaning, "%s has from=%s, which is no field of type %s", p.Path, p.TakenFrom, p.Type).Advise("write STRUCT.FIELD")
		}
	}
	if p.FreedBy != "" && (p.FreedBy != spec.LibcFree || l.scope.Member(p.FreedBy, p.Owner) != spec.Referent{}) {
		if r, ok := l.member(p, "free", p.FreedBy); ok && !freesOnePointer(r.Func()) {
			l.Errorf(p.Pos, badMeaning, "%s has free=%s, which is no function of one pointer", p.Path, p.FreedBy).Advise("name the function that frees it, or free for the C library's")
		}
	}
	if (p.Lifetime == spec.ForObject || p.Lifetime == spec.UntilReplaced) && p.Signature != nil && p.Signature.ParamWith(spec.This) == nil && !l.creates(p.Signature) {
		l.Errorf(p.Pos, badMeaning, "%s has lifetime=%s, but its function has no object", p.Path, p.Lifetime).Advise(`mark the object's parameter with "this as", or choose another lifetime`)
	}
	if p.Lifetime == spec.UntilReplaced && (p.Signature == nil || p.Value == &p.Signature.Result) {
		l.Errorf(p.Pos, badMeaning, "%s has lifetime=replaced, but is no parameter", p.Path).Advise("write lifetime=object or lifetime=next-call")
	}
}

func (l *linker) creates(sig *spec.Signature) bool {
	made := sig.Made()
	return made != nil && slices.ContainsFunc(l.creators[made.Object()], func(f function) bool { return f.sig == sig })
}

// ownParams returns the parameters that a binding does not pass by itself.
func ownParams(sig *spec.Signature) []*spec.Param {
	return slices.DeleteFunc(slices.Clone(sig.Params), func(p *spec.Param) bool { return p.Meaning == spec.Self || p.Meaning == spec.This })
}

func freesOnePointer(sig *spec.Signature) bool {
	return sig != nil && len(ownParams(sig)) == 1 && ownParams(sig)[0].Type.Pointee() != nil
}

// member resolves the name that p gives for key.
func (l *linker) member(p spec.Part, key, name string) (r spec.Referent, ok bool) {
	switch r = l.scope.Member(name, p.Owner); {
	case r.Export != nil:
		l.checkAge(p.Item, l.loader.symbols[r.Export], p.Pos)
	case r.Field == nil:
		l.Errorf(p.Pos, badName, "%s has %s=%s, but nothing has that name", p.Path, key, name).Advise("name a member of the same table or an export, or write STRUCT.MEMBER")
		return r, false
	case l.owns(r.Struct):
		l.checkOrder(p.Path, p.Item, &r.Field.Item)
	}
	return r, r.Field == nil || !isBroken(r.Field.Type)
}

// owns is also true for a struct that is defined in place.
func (l *linker) owns(s *spec.Struct) bool {
	return l.loader.symbols[s] == nil || l.loader.symbols[s].api == l.apiLoader
}

func (l *linker) counter(p spec.Part) {
	r, ok := l.member(p, "below", p.CountedBy)
	sig := r.Func()
	switch {
	case !ok:
	case sig == nil && !isInteger(r.Field.Type), sig != nil && (!isInteger(sig.Result.Type) || sig == p.Signature):
		l.Errorf(p.Pos, badMeaning, "%s has below=%s, which gives no count", p.Path, p.CountedBy).Advise("name an integer field, or a function that returns the count")
	case sig != nil:
		for _, needed := range ownParams(sig) {
			if given := p.Signature.Param(needed.Name); given == nil || needed.Name == "" || !sameValueType(given.Type, needed.Type) {
				l.Errorf(p.Pos, badMeaning, "%s has below=%s, but its function has no %s to pass to that", p.Path, p.CountedBy, needed.Type.Declare(needed.Name)).
					Advise("give the parameter the same name and type in both")
			}
		}
	}
}

// factor checks one that is not a sibling.
func (l *linker) factor(p spec.Part, name string) {
	if argument, ok := strings.CutPrefix(name, spec.ThisPrefix); ok {
		l.remembered(p, argument)
		return
	}
	if !strings.Contains(name, ".") {
		return
	}
	r, ok := l.member(p, "len", name)
	switch {
	case !ok:
	case !isInteger(r.Field.Type):
		l.Errorf(p.Pos, badMeaning, "%s has %s in its length, which is %s", p.Path, name, r.Field.Type).Advise("name an integer")
	case p.Signature != nil || r.Struct == p.Owner:
		l.Errorf(p.Pos, badMeaning, "%s has %s in its length, but is not in a struct that %s holds", p.Path, name, r.Struct.Name).Advise("name a parameter or field beside it, or this.ARGUMENT")
	default:
		for _, use := range l.holdersOf(p.Owner) {
			if use.Signature != nil || use.Owner != r.Struct {
				l.Errorf(use.Pos, badMeaning, "%s reaches %s from outside %s, where nothing gives the length of %s", use.Path, p.Owner.Label(), r.Struct.Name, p.Name).
					Advise("use it only in fields of %s, or give it a field of its own for that length", r.Struct.Name)
			}
		}
	}
}

func (l *linker) holdersOf(s *spec.Struct) []spec.Part {
	if l.holders == nil {
		l.holders = map[*spec.Struct][]spec.Part{}
		for p := range l.Parts() {
			if p.Value == nil {
				continue
			}
			t := p.Type.Underlying()
			for t.Elem != nil {
				t = t.Elem.Underlying()
			}
			l.holders[t.Struct()] = append(l.holders[t.Struct()], p)
		}
	}
	return l.holders[s]
}

// remembered checks that the object of p's function was created with an integer of that name.
func (l *linker) remembered(p spec.Part, argument string) {
	var creators []function
	if p.Signature != nil && p.Signature.ParamWith(spec.This) != nil {
		creators = l.creators[p.Signature.ParamWith(spec.This).Type.Object()]
	}
	if len(creators) != 1 {
		l.Errorf(p.Pos, badMeaning, "%s has this.%s in its length, but takes no object that one function creates", p.Path, argument).
			Advise(`mark the object's parameter with "this as", and give one function "role: create"`)
	} else if param := creators[0].sig.Param(argument); param == nil || !isInteger(param.Type) {
		l.Errorf(p.Pos, badName, "%s has this.%s in its length, but %s has no integer parameter of that name", p.Path, argument, creators[0].Name).Advise("name one of its parameters")
	} else if creators[0].own {
		l.checkOrder(p.Path, p.Item, creators[0].Item)
	}
}

// selectors checks the API's extensions and variants, each against those before it.
func (l *linker) selectors() {
	type key struct {
		extended spec.Referent
		id       string
	}
	ids, variants := map[key]*spec.Struct{}, map[*spec.Struct][]*spec.Struct{}
	for _, api := range l.WithUsed() {
		for s := range api.Structs() {
			own := api == l.API
			if own && s.Extends != "" {
				l.extension(s)
			}
			for _, id := range s.IDs {
				k := key{l.scope.Extended(s), id.Value.Text}
				if first := ids[k]; first != nil && first != s && own {
					l.Errorf(s.Pos, duplicate, "%q is already the id of %s", k.id, first.Name).Advise("give each extension of %s an id of its own", s.Extends)
				}
				ids[k] = s
			}
			if header := s.Header(); header != nil {
				if i := slices.IndexFunc(variants[header], s.Overlaps); i >= 0 && own {
					l.Errorf(s.Pos, duplicate, "one %s could be both %s and %s", header.Name, variants[header][i].Name, s.Name).Advise("give the two different values of one field in when")
				}
				variants[header] = append(variants[header], s)
			}
		}
	}
}

func (l *linker) extension(s *spec.Struct) {
	e, extended := l.loader.symbols[s].entry, l.scope.Extended(s)
	looksUp := func(f *spec.Field) bool {
		return f.Meaning == spec.Extension || isBroken(f.Type) || f.Func() != nil && (f.Func().Result.Meaning == spec.Extension || isBroken(f.Func().Result.Type))
	}
	switch {
	case extended.Struct != nil && slices.ContainsFunc(extended.Struct.Fields, looksUp):
		if l.owns(extended.Struct) {
			l.checkOrder(s.Name, &s.Item, &lists.Find(extended.Struct.Fields, looksUp).Item)
		}
	case extended.Export != nil && extended.Func().Result.Meaning == spec.Extension:
		l.checkAge(&s.Item, l.loader.symbols[extended.Export], e.at("extends"))
	case extended == spec.Referent{}:
		isTarget := func(sym *symbol) bool { return sym.isType() || sym.kind == "export" }
		l.Errorf(e.at("extends"), badName, "there is no table, struct or export named %s", s.Extends).
			Advise("%s", l.Suggest(s.Extends, l.visibleNames(l.loader.names, isTarget), "name what holds the lookup"))
		return
	default:
		l.Errorf(e.at("extends"), badMeaning, "%s extends %s, which looks up no extension", s.Name, s.Extends).Advise(`give its lookup the type "extension id=NAME"`)
		return
	}
	provider := l.providerOf(extended)
	if e.has("provider") && s.Provider != provider {
		l.Errorf(e.at("provider"), badMeaning, "%s extends %s, which the %s provides", s.Name, s.Extends, provider).Advise("leave provider out")
	}
	s.Provider = provider
}

// providerOf follows extensions of extensions to the table that states its provider.
func (l *linker) providerOf(r spec.Referent) spec.Side {
	for range MaxNesting {
		if r.Struct == nil || r.Struct.Extends == "" || l.loader.symbols[r.Struct].entry.has("provider") {
			break
		}
		r = l.scope.Extended(r.Struct)
	}
	if r.Struct == nil {
		return spec.PluginSide
	}
	return r.Struct.Provider
}
