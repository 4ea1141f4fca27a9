package jsongen

import (
	"reflect"

	"abikit/internal/spec"
)

// Each of these is one of a list of words.
type (
	namingWord    string
	valueRoleWord string
	sideWord      string
	meaningWord   string
	nullWord      string
	dirWord       string
	lastsWord     string
	entryWord     string
	kindWord      string
	shapeWord     string
	roleWord      string
	ruleWord      string
	supplyWord    string
	sourceWord    string
	callWord      string
	thisFromWord  string
	endingWord    string
	answerWord    string
)

// vocabulary has each type's words, in the order of the constants that they stand for.
var vocabulary = map[reflect.Type][]string{
	reflect.TypeFor[namingWord]():    spec.NamingWords,
	reflect.TypeFor[valueRoleWord](): spec.ValueRoleWords,
	reflect.TypeFor[sideWord]():      spec.SideWords,
	reflect.TypeFor[meaningWord]():   spec.MeaningWords,
	reflect.TypeFor[nullWord]():      spec.NullWords,
	reflect.TypeFor[dirWord]():       spec.DirWords,
	reflect.TypeFor[lastsWord]():     spec.LifetimeWords,
	reflect.TypeFor[entryWord]():     spec.EntryRoleWords,

	reflect.TypeFor[kindWord](): {"void", "scalar", "verbatim", "pointer", "array", "function", "record", "enum", "alias"},
	reflect.TypeFor[shapeWord](): {
		"unknown", "number", "text", "pointer", "array", "function", "address", "inline", "struct",
		"span", "list", "buffer", "choice", "extension", "variant",
	},
	reflect.TypeFor[roleWord](): {
		"input", "output", "filled", "handshake", "counter", "context", "own_context", "self", "fallback", "own_size", "reserved", "this",
	},
	reflect.TypeFor[ruleWord](): {
		"live_handle", "on_main_thread", "not_null", "length_in_range", "length_within_max", "not_null_unless_empty", "step_fits",
		"room_for_record", "well_formed", "available", "on_thread", "live_object", "extent_fits",
	},
	reflect.TypeFor[supplyWord]():   {"", "host_table", "handle", "host_version", "host_major", "host_minor", "load_result", "library_path"},
	reflect.TypeFor[sourceWord]():   {"sibling", "creation", "enclosing"},
	reflect.TypeFor[callWord]():     {"callback", "host_function", "plugin_function", "export"},
	reflect.TypeFor[thisFromWord](): {"caller", "table", "field", "lookup"},
	reflect.TypeFor[endingWord]():   {"silent", "value", "handle", "ok", "status", "outcome", "length"},
	reflect.TypeFor[answerWord]():   {"nothing", "constant", "null", "empty_text", "argument", "computed"},
}

// word returns the word of type W for a constant of the model or of a contract.
func word[W ~string, N ~int | ~uint8](n N) W { return W(vocabulary[reflect.TypeFor[W]()][n]) }
