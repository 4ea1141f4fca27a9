package contract

import (
	"strings"

	"abikit/internal/lists"
	"abikit/internal/spec"
)

// linkNames follows the names by which api's declarations refer to others.
func (r *resolver) linkNames(api *API) {
	scope := api.Scope()
	for _, rec := range api.Records {
		r.linkExtension(rec, scope.Extended(rec.Struct))
		r.linkVariant(rec)
	}
	for p := range api.Parts() {
		sig, _ := p.Function()
		if alias, ok := p.Decl.(*spec.Alias); ok {
			sig = alias.Type.PlainFunc()
		}
		if c := r.calls[sig]; c != nil {
			r.linkCallNames(c, api, scope, p.Owner)
		}
		if p.Field != nil && p.Signature == nil {
			r.linkEnclosing(r.fields[p.Field], scope)
			r.linkEnclosing(r.records[p.Owner].Members[r.fields[p.Field].Index], scope) // a union's arm is two values
		}
	}
}

func (r *resolver) linkEnclosing(v *Value, scope *spec.Scope) {
	v.eachFactor(func(f *Factor, name string) {
		if strings.Contains(name, ".") {
			if *f = (Factor{r.fields[scope.Member(name, nil).Field], Enclosing}); f.Holder == v.Holder {
				f.Source = Sibling
			}
		}
	})
}

func (r *resolver) linkCallNames(c *Call, api *API, scope *spec.Scope, table *spec.Struct) {
	c.Thread = lists.Find(api.Threads, func(t *Thread) bool { return t.Name == c.Signature.ThreadWord() })
	for _, v := range c.values() {
		if v.CountedBy != "" {
			counter := scope.Member(v.CountedBy, table)
			if v.Counted = r.calls[counter.Func()]; v.Counted == nil {
				v.Below = r.fields[counter.Field]
			}
		}
		if v.TakenFrom != "" {
			v.From = r.fields[scope.Member(v.TakenFrom, table).Field]
		}
		if v.FreedBy != "" {
			free := r.calls[scope.Member(v.FreedBy, table).Func()]
			if v.Role == Output {
				v = v.Elem
			}
			v.Free, v.FreeLibc = free, free == nil
		}
	}
}

// linkExtension joins rec to each lookup in what it extends, if it extends anything.
func (r *resolver) linkExtension(rec *Record, extended spec.Referent) {
	add := func(lookup, this *Value, holder *Record) {
		if lookup == nil || lookup.Shape != Extension {
			return
		}
		if this != nil {
			lookup.on = this.Object
		} else if holder != nil {
			lookup.on = holder.Object
		}
		lookup.Extensions, rec.Lookups = append(lookup.Extensions, rec), append(rec.Lookups, lookup)
	}
	if c := r.calls[extended.Func()]; c != nil {
		add(c.Result, c.This, nil)
	}
	if holder := r.records[extended.Struct]; holder != nil {
		for _, v := range holder.Members {
			add(v, nil, holder)
		}
		for _, c := range holder.Functions {
			add(c.Result, c.This, holder)
		}
	}
}

func (r *resolver) linkVariant(rec *Record) {
	header := r.records[rec.Struct.Header()]
	if header == nil {
		return
	}
	rec.Header, header.Variants = rec.Members[0], append(header.Variants, rec)
	for _, c := range rec.Struct.Conditions {
		rec.Conditions = append(rec.Conditions, Condition{r.fields[header.Field(c.Field)], c.Cases})
	}
}
