package contract

import (
	"fmt"
	"slices"
	"testing"

	"abikit/internal/spec"
	"abikit/internal/spec/spectest"
)

const around = `api: demo
decls:
  - {opaque: demo_plugin}
  - {callback: demo_fn, params: {user: context}}
  - enum: demo_result
    outcomes: {ok: DEMO_OK, refused: DEMO_BAD, wrong_thread: DEMO_THREAD, short: DEMO_SHORT}
    values: [{name: DEMO_OK}, {name: DEMO_BAD}, {name: DEMO_THREAD}, {name: DEMO_SHORT}]
  - struct: demo_node
    members:
      - {field: size, type: size as uint32_t}
      - {field: next, type: nullable const demo_node*}
      - {field: data, type: bytes len=n}
      - {field: n, type: uint32_t}
      - {field: padded, type: uint32_t, since: next}
  - {export: demo_load, role: load, params: {api: const demo_api*, self: self as demo_plugin*, v: version as uint32_t}, returns: status as int}
  - table: demo_api
    self: demo_plugin*
    thread: game
    members:
      - {field: version, type: version as uint32_t}
      - {func: f, %s}
`

// resolve returns the API around a table's one function.
func resolve(t *testing.T, function string) *API {
	t.Helper()
	return Of(spectest.Parse(t, fmt.Sprintf("released: 1.0\n"+around, function))).APIs[0]
}

func expect[V any, T comparable](t *testing.T, values []V, get func(V) T, want ...T) {
	t.Helper()
	var got []T
	for _, v := range values {
		got = append(got, get(v))
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestOrderOfChecks(t *testing.T) {
	for function, want := range map[string][]Rule{
		"params: {xs: const float* len=n max=8, ys: const float* len=n max=8, n: uint32_t}": {LiveHandle, OnMainThread, LengthWithinMax, NotNullUnlessEmpty, NotNullUnlessEmpty},
		"params: {node: const demo_node*, name: string}, returns: demo_result, needs: x":    {LiveHandle, NotNull, NotNull, WellFormed, OnMainThread, Available},
		"params: {node: nullable out demo_node*}, thread: any, self: false":                 {RoomForRecord},
	} {
		expect(t, resolve(t, function).Functions[0].Checks, func(c Check) Rule { return c.Rule }, want...)
	}
}

func TestRoles(t *testing.T) {
	for function, want := range map[string][]Role{
		"params: {fn: demo_fn, end: demo_fn, user: context}":                                       {Self, Input, Input, Context},
		"params: {to: out bytes len=n, n: inout size_t*, found: out int*}":                         {Self, Handshake, Counter, Output},
		"params: {to: out int* len=n, n: int}, returns: length as int":                             {Self, Filled, Counter},
		"params: {a: out int* len=n, n: int, b: out string len=m, m: int}, returns: length as int": {Self, Input, Counter, Filled, Counter},
		"params: {otherwise: int}, returns: int, refused: otherwise":                               {Self, Fallback},
	} {
		expect(t, resolve(t, function).Functions[0].Args, func(v *Value) Role { return v.Role }, want...)
	}
}

func TestDefaultLifetimes(t *testing.T) {
	c := resolve(t, "params: {name: string, fn: demo_fn, user: context}, returns: string").Functions[0]
	expect(t, []*Value{c.Args[1], c.Args[2], c.Result}, func(v *Value) spec.Lifetime { return v.Lasts }, spec.ForCall, spec.ForPlugin, spec.UntilNextCall)
}

func TestShortSucceedsOnlyWithAHandshake(t *testing.T) {
	name := func(v *spec.EnumValue) string { return v.Name }
	expect(t, resolve(t, "returns: demo_result").Functions[0].Successes, name, "DEMO_OK")
	expect(t, resolve(t, "params: {to: out bytes len=n, n: inout size_t*}, returns: demo_result").Functions[0].Successes, name, "DEMO_OK", "DEMO_SHORT")
}

func TestFields(t *testing.T) {
	api := resolve(t, "returns: int")
	node := api.Records[slices.IndexFunc(api.Records, func(r *Record) bool { return r.Name == "demo_node" })]
	expect(t, node.Members, func(v *Value) int { return v.SizeNeeded[0] }, 4, 16, 28, 28, 32)
	expect(t, node.Members, func(v *Value) bool { return v.Loops }, false, true, false, false, false)
	expect(t, node.Members, func(v *Value) bool { return v.ByVersion }, false, false, false, false, true)
}

func TestArmIsNotCheckedWithoutItsTag(t *testing.T) {
	s := spectest.Parse(t, `
api: demo
decls:
  - {enum: demo_kind, values: [{name: DEMO_TEXT}, {name: DEMO_NUMBER}]}
  - struct: demo_event
    members:
      - {field: kind, type: demo_kind}
      - field: body
        struct: [{field: u, tag: kind, union: [{field: text, type: string, when: [DEMO_TEXT]}, {field: n, type: int, when: [DEMO_NUMBER]}]}]`)
	expect(t, Of(s).APIs[0].Records, func(r *Record) bool { return r.Checked }, false, false, false)
}

func TestSupplies(t *testing.T) {
	api := resolve(t, "returns: int")
	supply := func(v *Value) Supply { return v.Supply }
	expect(t, api.Load.Args, supply, HostTable, Handle, HostVersion)
	expect(t, api.HostTable.Members, supply, HostVersion, NoSupply)
}
