package jsongen

import (
	"encoding/json"
	"reflect"
	"strings"

	"abikit/internal/gen/prose"
	"abikit/internal/lists"
)

const schemaFile = "model.schema.json"

// node is the part of JSON Schema that the format needs.
type node struct {
	Comment     string           `json:"$comment,omitzero"`
	Schema      string           `json:"$schema,omitzero"`
	Description string           `json:"description,omitzero"`
	Ref         string           `json:"$ref,omitzero"`
	Type        string           `json:"type,omitzero"`
	Pattern     string           `json:"pattern,omitzero"`
	Enum        []string         `json:"enum,omitzero"`
	Items       *node            `json:"items,omitzero"`
	Required    []string         `json:"required,omitzero"`
	Properties  map[string]*node `json:"properties,omitzero"`
	Values      *node            `json:"additionalProperties,omitzero"`
	Defs        definitions      `json:"$defs,omitzero"`
}

type definitions map[string]*node

// schema describes [document] from its types, so that the two cannot differ.
func schema() *node {
	defs := definitions{}
	root := defs.of(reflect.TypeFor[document]())
	root.Comment, root.Schema, root.Defs = prose.Notice, "https://json-schema.org/draft/2020-12/schema", defs
	root.Description = "One API of an abikit spec: what it declares, what each call promises, and its layouts."
	return root
}

var plainTypes = map[reflect.Kind]string{reflect.String: "string", reflect.Bool: "boolean", reflect.Int: "integer", reflect.Int64: "integer"}

func (defs definitions) of(t reflect.Type) *node {
	switch {
	case t == reflect.TypeFor[json.Number]():
		return &node{Type: "number"}
	case t == reflect.TypeFor[version]():
		return &node{Type: "string", Pattern: `^\d+\.\d+$`}
	case vocabulary[t] != nil:
		return &node{Enum: lists.Filter(vocabulary[t], func(word string) bool { return word != "" })}
	case t.Kind() == reflect.Pointer:
		return defs.of(t.Elem())
	case t.Kind() == reflect.Slice:
		return &node{Type: "array", Items: defs.of(t.Elem())}
	case t.Kind() == reflect.Map:
		return &node{Type: "object", Values: defs.of(t.Elem())}
	case t.Kind() != reflect.Struct:
		return &node{Type: plainTypes[t.Kind()]}
	}
	if defs[t.Name()] == nil {
		def := &node{Type: "object", Properties: map[string]*node{}}
		defs[t.Name()] = def
		for _, f := range reflect.VisibleFields(t) {
			if f.Anonymous {
				continue
			}
			key, optional := strings.CutSuffix(f.Tag.Get("json"), ",omitzero")
			def.Properties[key] = defs.of(f.Type)
			def.Properties[key].Description = f.Tag.Get("doc")
			if !optional {
				def.Required = append(def.Required, key)
			}
		}
	}
	return &node{Ref: "#/$defs/" + t.Name()}
}
