package specfile_test

import (
	"strings"
	"testing"

	"abikit/internal/spec"
	"abikit/internal/spec/specfile"
	"abikit/internal/spec/spectest"
)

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
	spectest.Expect(t, "the YAML", string(specfile.Marshal(spectest.Parse(t, text))), text)
	spectest.Expect(t, "whether the bare form has docs", strings.Contains(string(specfile.MarshalBare(spectest.Parse(t, text))), "doc:"), false)
}

func TestMarshalRespellsWhatItCannotEvaluate(t *testing.T) {
	for want, value := range map[string]spec.Literal{
		"16u":                   {Type: "unsigned int", Int: 16, C: "BIT(4)"},
		"0xffffffffffffffffull": {Type: "unsigned long long", Int: -1, C: "ULLONG_MAX"},
		"((uint8_t)7)":          {Type: "uint8_t", Int: 7, C: "UINT8_C(7)"},
		"2.0f":                  {Kind: spec.FloatLiteral, Type: "float", Float: 2},
	} {
		s := spectest.Parse(t, "{api: demo, decls: [{const: N, value: 0}]}")
		s.APIs[0].Decls[0].(*spec.Const).Value = value
		value.C = want
		spectest.Expect(t, "the constant", spectest.Parse(t, string(specfile.Marshal(s))).APIs[0].Decls[0].(*spec.Const).Value, value)
	}
}

func TestSamplesSurviveMarshalAndClone(t *testing.T) {
	for _, s := range []*spec.Spec{spectest.Chime(t), spectest.Rack(t)} {
		spectest.ExpectSameModel(t, spectest.Parse(t, string(specfile.Marshal(s))), s)
		spectest.ExpectSameModel(t, s.Clone(), s)
	}
}
