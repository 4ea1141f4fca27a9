package spec_test

import (
	"strings"
	"testing"

	"abikit/spec"
	"abikit/spec/spectest"
)

// eachSpec runs check on the project's spec, on one that uses every key, and on random ones.
func eachSpec(t *testing.T, check func(*testing.T, *spec.Spec)) {
	for _, file := range []string{"abi.yaml", "testdata/everything.yaml"} {
		t.Run(file, func(t *testing.T) { check(t, load(t, file)) })
	}
	t.Run("APIs", func(t *testing.T) { spectest.Each(t, spectest.APIs(), *seeds/3, check) })
	t.Run("Layouts", func(t *testing.T) { spectest.Each(t, spectest.Layouts(), *seeds/3, check) })
}

func TestMarshalLoadsToAnEqualModel(t *testing.T) {
	eachSpec(t, func(t *testing.T, s *spec.Spec) { expectSameModel(t, parse(t, string(spec.Marshal(s))), s) })
}

func TestMarshalIsTidy(t *testing.T) {
	const text = `format: 1
api: demo
released: 1.10
decls:
  - {opaque: demo_plugin, doc: "One plugin, loaded."}
  - {const: DEMO_MAX, value: (1u << 4)}

  - table: demo_api
    self: demo_plugin*
    thread: game
    doc: |
      Two
      lines.
    members:
      - {field: size, type: size as uint32_t}
      - {func: get, since: next, params: {buf: out string len=n, n: int}, returns: length as int, refused: -1}
`
	expect(t, "the YAML", string(spec.Marshal(parse(t, text))), text)
	expect(t, "whether the bare form has docs", strings.Contains(string(spec.MarshalBare(parse(t, text))), "doc:"), false)
}

func TestMarshalRespellsWhatItCannotEvaluate(t *testing.T) {
	for want, value := range map[string]spec.Literal{
		"16u":                   {Type: "unsigned int", Int: 16, C: "BIT(4)"},
		"0xffffffffffffffffull": {Type: "unsigned long long", Int: -1, C: "ULLONG_MAX"},
		"((uint8_t)7)":          {Type: "uint8_t", Int: 7, C: "UINT8_C(7)"},
		"2.0f":                  {Kind: spec.FloatLiteral, Type: "float", Float: 2},
	} {
		s := parse(t, "{api: demo, decls: [{const: N, value: 0}]}")
		s.APIs[0].Decls[0].(*spec.Const).Value = value
		value.C = want
		expect(t, "the constant", parse(t, string(spec.Marshal(s))).APIs[0].Decls[0].(*spec.Const).Value, value)
	}
}
