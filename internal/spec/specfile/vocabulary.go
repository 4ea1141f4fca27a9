package specfile

import (
	"slices"
	"strings"

	"abikit/internal/spec"
)

// nullsWords are the words for an API's default Null.
var nullsWords = []string{"unstated", "nonnull"}

// variableRoleWords are the words for a variable's role.
var variableRoleWords = []string{"", "entry"}

// nextMinor is what a spec calls the minor that is not frozen yet.
const nextMinor = "next"

// shape is one kind of mapping in a spec, with the keys that it may have. The
// JSON Schema has a definition of the same name for each.
type shape struct {
	name string
	keys []string
}

func newShape(name string, keys ...string) shape {
	return shape{name, strings.Fields(strings.Join(keys, " "))}
}

const (
	itemKeys      = "doc since deprecated"
	signatureKeys = "params returns variadic convention thread needs after_unload refused wrong_thread unavailable"
	structKeys    = "members naming grows min_size pack align provider self thread extends id when"
	apiKeys       = "api format title doc first imported released version header includes uses succeeds threads targets prefix macros minor_bits nulls go waivers describes include_dirs defines meanings decls"
)

var (
	rootShape     = newShape("spec", "format output apis")
	loneAPIShape  = newShape("one-API spec", apiKeys, "output")
	apiShape      = newShape("API", apiKeys)
	outputShape   = newShape("output", "include reference versions module rust csharp json languages")
	macrosShape   = newShape("macros", "major minor version major_of minor_of has target export")
	goShape       = newShape("go", "plugin host")
	waiverShape   = newShape("waiver", "rule subject reason")
	valueShape    = newShape("enumerator", "name value role", itemKeys)
	outcomesShape = newShape("outcomes", "ok refused wrong_thread unavailable short failed")
	inPlaceShape  = newShape("definition in place", "members pack align doc")

	// An entry's kind is the first of these whose name it has as a key.
	memberShapes = []shape{
		newShape("func", "func role self nullable packed align replaces", signatureKeys, itemKeys),
		newShape("field", "field type struct union tag when bits packed align replaces", itemKeys),
	}
	declShapes = []shape{
		newShape("const", "const value text", itemKeys),
		newShape("opaque", "opaque naming union", itemKeys),
		newShape("alias", "alias type struct union handle", itemKeys),
		newShape("variable", "variable type struct union role", itemKeys),
		newShape("enum", "enum values naming flags outcomes", itemKeys),
		newShape("callback", "callback cpp_thrown", signatureKeys, itemKeys),
		newShape("struct", "struct cpp_name cpp_fields", structKeys, itemKeys),
		newShape("union", "union", structKeys, itemKeys),
		newShape("table", "table cpp_name cpp_fields", structKeys, itemKeys),
		newShape("export", "export role required attribute prototype pointer_type symbol_macro", signatureKeys, itemKeys),
		newShape("snippet", "snippet c", itemKeys),
		newShape("unsupported", "unsupported reason tokens", itemKeys),
	}
)

// macroNames lists the macro names in the order of macrosShape's keys.
func macroNames(c *spec.Conventions) []*string {
	return []*string{&c.MajorMacro, &c.MinorMacro, &c.VersionMacro, &c.MajorOfMacro, &c.MinorOfMacro, &c.HasMacro, &c.TargetMacro, &c.ExportMacro}
}

// outcomeValues lists the outcomes in the order of outcomesShape's keys.
func outcomeValues(o *spec.Outcomes) []**spec.EnumValue {
	return []**spec.EnumValue{&o.OK, &o.Refused, &o.WrongThread, &o.Unavailable, &o.Short, &o.Failed}
}

// oneOf joins words as "a, b or c".
func oneOf(words []string) string {
	words = slices.DeleteFunc(slices.Clone(words), func(w string) bool { return w == "" })
	if last := len(words) - 1; last > 0 {
		return strings.Join(words[:last], ", ") + " or " + words[last]
	}
	return strings.Join(words, "")
}
