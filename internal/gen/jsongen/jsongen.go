// Package jsongen writes each API's model and contracts as JSON, with the schema of
// that format, for generators that are not ours.
package jsongen

import (
	"bytes"
	"encoding/json"
	"errors"
	"math"
	"path"
	"strconv"

	"abikit/internal/contract"
	"abikit/internal/gen/cgen"
	"abikit/internal/gen/prose"
	"abikit/internal/spec"
)

// Emit returns a file for each API, and the schema. There are no gaps.
func Emit(set *contract.Set) (out contract.Emitted, err error) {
	folder := set.Spec.Output.JSON
	if folder == "" {
		return out, nil
	}
	out.Files = map[string][]byte{}
	out.Files[path.Join(folder, schemaFile)], err = encode(schema())
	inPlace := map[*spec.Struct]string{}
	for _, api := range set.APIs {
		text, failure := encode((&printer{set: set, api: api, inPlace: inPlace}).document())
		out.Files[path.Join(folder, api.Name+".json")], err = text, errors.Join(err, failure)
	}
	return out, err
}

// encode puts the first key, which holds the notice, on the first line, where abigen looks for it.
func encode[T document | node](v *T) ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(v)
	return bytes.Replace(text.Bytes(), []byte("{\n "), []byte("{"), 1), err
}

// printer turns one API into a document.
type printer struct {
	set *contract.Set
	api *contract.API
	out *document

	inPlace map[*spec.Struct]string // the names given to untagged structs
}

func (p *printer) document() *document {
	api := p.api
	p.out = &document{
		Comment: prose.Notice, Schema: schemaFile, Format: format,
		API: api.Name, Title: api.Title, Doc: api.Doc, Header: api.Header, Prefix: api.Prefix,
		Uses:    each(api.Uses, func(used *spec.API) string { return used.Name }),
		Version: versionOf(api.Version), Released: versionOf(api.Released), Minors: each(api.Minors(), versionOf), MinorBits: api.MinorBits,
		Threads: each(api.Threads, func(t *contract.Thread) thread { return thread{t.Name, t.Doc} }),
		Objects: each(api.Objects, objectOf), Loading: loadingOf(api),
	}
	if api.Succeeds != nil {
		p.out.Succeeds = api.Succeeds.Name
	}
	for _, t := range spec.Targets {
		if api.Supports(t) {
			p.out.Targets = append(p.out.Targets, t.Name)
		}
	}
	for _, d := range api.Decls {
		p.decl(d)
	}
	return p.out
}

func (p *printer) decl(d spec.Decl) {
	out, item := p.out, itemOf(d.Info())
	switch d := d.(type) {
	case *spec.Const:
		out.Constants = append(out.Constants, constant{item, *literalOf(&d.Value)})
	case *spec.Enum:
		out.Enums = append(out.Enums, enumOf(d))
	case *spec.Struct:
		p.record(p.set.Record(d), d.Name)
	case *spec.Alias:
		a := alias{item: item, Type: p.typeOf(d.Type, d.Name+".type"), Handle: d.Handle}
		if sig := d.Callback(); sig != nil {
			a.Call = p.call(p.set.Call(sig))
		}
		out.Aliases = append(out.Aliases, a)
	case *spec.Export:
		out.Exports = append(out.Exports, p.call(p.set.Call(d.Func)))
	case *spec.Variable:
		out.Variables = append(out.Variables, alias{item: item, Type: p.typeOf(d.Type, d.Name+".type")})
	case *spec.Snippet:
		out.Verbatim = append(out.Verbatim, verbatim{item, d.C})
	case *spec.Unsupported:
		out.Verbatim = append(out.Verbatim, verbatim{item, d.Tokens})
	}
}

// each returns nil for no items, which leaves their key out.
func each[T, U any](items []T, convert func(T) U) (all []U) {
	for _, item := range items {
		all = append(all, convert(item))
	}
	return all
}

func versionOf(v spec.Version) version {
	if v == (spec.Version{}) {
		return ""
	}
	return version(v.String())
}

func itemOf(i *spec.Item) item { return item{i.Name, i.Doc, versionOf(i.Since), i.Deprecated} }

func literalOf(l *spec.Literal) *literal {
	if l == nil {
		return nil
	}
	out := &literal{C: cgen.Literal(*l), Type: string(l.Type)}
	switch {
	case l.Kind == spec.TextLiteral:
		out.Text = &l.Text
	case l.Kind == spec.IntLiteral && l.Huge():
		out.Number = json.Number(strconv.FormatUint(uint64(l.Int), 10))
	case l.Kind == spec.IntLiteral:
		out.Number = json.Number(strconv.FormatInt(l.Int, 10))
	case !math.IsInf(l.Float, 0) && !math.IsNaN(l.Float):
		out.Number = json.Number(strconv.FormatFloat(l.Float, 'g', -1, 64))
	}
	return out
}

func enumOf(e *spec.Enum) enum {
	out := enum{item: itemOf(&e.Item), Naming: word[namingWord](e.Naming), Type: string(e.Scalar()), Flags: e.Flags, Values: []enumerator{}}
	for _, v := range e.Values {
		out.Values = append(out.Values, enumerator{itemOf(&v.Item), v.Value, word[valueRoleWord](v.Role)})
	}
	if o := e.Outcomes; o != nil {
		out.Outcomes = map[string]string{}
		for outcome, v := range map[string]*spec.EnumValue{
			"ok": o.OK, "refused": o.Refused, "wrong_thread": o.WrongThread, "unavailable": o.Unavailable, "short": o.Short, "failed": o.Failed,
		} {
			if v != nil {
				out.Outcomes[outcome] = v.Name
			}
		}
	}
	return out
}

// typeOf also lists a struct that t defines in place, under the name path.
func (p *printer) typeOf(t *spec.Type, path string) *cType {
	out := &cType{Kind: word[kindWord](t.Kind), C: t.String(), Const: t.Const, Volatile: t.Volatile, Name: string(t.Scalar)}
	if t.Decl != nil {
		out.Name = t.Decl.Info().Name
	}
	switch d := t.Decl.(type) {
	case *spec.Enum:
		out.Kind = "enum"
	case *spec.Alias:
		out.Kind = "alias"
	case *spec.Struct:
		if out.Kind = "record"; d.Naming == spec.Untagged {
			if p.inPlace[d] == "" {
				p.inPlace[d] = path
				p.record(p.set.Record(d), path)
			}
			out.Name = p.inPlace[d]
		}
	}
	if t.Elem != nil {
		out.Of = p.typeOf(t.Elem, path)
	}
	if t.Kind == spec.Array && t.Len >= 0 {
		out.Length = &t.Len
	}
	if sig := t.Func; sig != nil {
		out.Of, out.Variadic = p.typeOf(sig.Result.Type, path), sig.Variadic
		out.Params = each(sig.Params, func(param *spec.Param) *cType { return p.typeOf(param.Type, path) })
	}
	return out
}
