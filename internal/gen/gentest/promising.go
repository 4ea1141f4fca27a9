package gentest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// promiser writes a random API whose host makes every kind of promise. Each member and
// parameter has a name of its own.
type promiser struct {
	*rand.Rand
	names   int
	records []string
	inputs  []string
}

const promisingAPI = `  - api: NAME
    header: NAME.h
    go: {plugin: NAME/NAMEapi, host: NAME/hostapi}
    decls:
      - {opaque: NAME_plugin}
      - {alias: NAME_handle, type: uint64_t, handle: true}
      - enum: NAME_result
        outcomes: {ok: NAME_OK, refused: NAME_BAD, wrong_thread: NAME_THREAD, unavailable: NAME_ABSENT}
        values: [{name: NAME_OK}, {name: NAME_BAD}, {name: NAME_THREAD}, {name: NAME_ABSENT}]
      - {callback: NAME_fn, params: {user: context}}
      - struct: NAME_note
        members: [{field: text, type: string}, {field: serial, type: int64_t}, {field: fixed, type: string lifetime=process}]
      - {export: NAME_try, params: {api: const NAME_api*, self: NAME_plugin*, function: int, way: int}, returns: int}
RECORDS      - table: NAME_api
        self: NAME_plugin*
        members:
          - {func: churn, self: false, params: {frames: int}}
FUNCTIONS`

func (p *promiser) pick(choices ...string) string { return choices[p.IntN(len(choices))] }

// expand gives each $ a fresh name, and makes a random choice for each other mark.
func (p *promiser) expand(text string) string {
	p.names++
	return strings.NewReplacer(
		"$", fmt.Sprint("v", p.names), "NULLS ", p.pick("", "", "nullable "), "ZERO ", p.pick("", "zeroed "), " MAX", p.pick("", " max=3"),
		"COUNT", p.pick("uint8_t", "int16_t", "uint32_t", "int", "size_t", "int64_t", "long"), "RECORD", p.pick(p.records...),
		" LIFE", p.pick("", "", " lifetime=next-call", " lifetime=callback", " lifetime=frame", " lifetime=plugin", " lifetime=process"),
	).Replace(text)
}

// inputs may be parameters or fields.
var inputs = []string{
	"$: int32_t", "$: NULLS string", "$: optional string", "$: NULLS const void*", "$: NULLS const int32_t*", "$: NULLS const float* count=3",
	"$: NULLS bytes len=$n MAX, $n: COUNT", "$n: COUNT, $: NULLS strings len=$n MAX", "$: string len=$n MAX, $n: COUNT",
	"$x: const float* len=$n MAX, $y: NULLS const float* len=$n MAX, $n: COUNT",
	"$: NULLS const long double* len=$n MAX, $n: COUNT",
	"$: NULLS NAME_fn, $user: context", "$: NAME_fn lifetime=plugin, $end: NULLS NAME_fn lifetime=once, $user: context",
	"$: NULLS const RECORD*", "$: NULLS RECORD*", "$: NULLS const RECORD* len=$n MAX, $n: COUNT",
	"$: const RECORD* len=$n stride=$s MAX, $n: COUNT, $s: uint32_t",
}

// compoundInputs are those that only [PromisingAll] has.
var compoundInputs = []string{
	"$: NULLS const float* len=$w*$h MAX, $w: COUNT, $h: COUNT", "$: NULLS const RECORD* len=$w*$h, $w: COUNT, $h: COUNT",
	"$: const float* const* len=$n each=$w, $n: COUNT, $w: COUNT", "$: NULLS terminated strings", "$: NULLS terminated const RECORD* const*",
	"$: NULLS const NAME_head*", "$: NULLS inout buffer as float*", "$: NAME_note",
}

const variants = `      - {struct: NAME_head, grows: false, members: [{field: whole, type: size as uint32_t}, {field: sort, type: uint32_t}]}
      - {struct: NAME_word, when: {sort: 1}, members: [{field: head, type: NAME_head}, {field: spelling, type: string}]}
`

var outputs = []string{
	"$: NULLS ZERO out int32_t*", "$: NULLS inout double*", "$: NULLS out RECORD*", "$: NULLS inout RECORD*", "$: out string as const char** LIFE",
	"$: NULLS ZERO out string len=$n MAX, $n: COUNT", "$: NULLS ZERO out int16_t* len=$n MAX, $n: COUNT",
	"$: NULLS out bytes len=$n MAX, $n: inout COUNT*", "$: out float* len=$n MAX, $n: inout COUNT*",
}

func (p *promiser) record() string {
	name := fmt.Sprint("NAME_rec", len(p.records))
	text := "      - struct: " + name + "\n        members:\n" + p.expand("          - {field: $, type: size as uint32_t}\n")
	for range 1 + p.IntN(4) {
		for field := range strings.SplitSeq(p.expand(p.pick(p.inputs...)), ", ") {
			text += "          - {field: " + strings.Replace(field, ": ", ", type: ", 1) + "}\n"
		}
	}
	text += p.expand(p.pick("", "", "", "          - {field: $, type: uint32_t, bits: 3}\n", "          - {field: $, type: NAME_note}\n",
		"          - {field: $t, type: NAME_result}\n          - {field: $, tag: $t, union: [{field: $i, type: int64_t, when: [NAME_OK]}, {field: $s, type: string, when: [NAME_BAD]}]}\n"))
	p.records = append(p.records, name)
	return text
}

func (p *promiser) function(name string) string {
	var params []string
	for range 1 + p.IntN(3) {
		params = append(params, p.expand(p.pick(p.pick(p.inputs...), p.pick(p.inputs...), p.pick(outputs...))))
	}
	extra, result, _ := strings.Cut(p.expand(p.pick(
		"|void", "|ok as int", "|status as int", "|status as uint8_t", "|NAME_result", "|NAME_handle", "|bool as int, refused: 1",
		"|int, refused: -7, wrong_thread: -8, unavailable: -9", "|uint32_t, refused: 0xFFFFFFFF", "|double, refused: -1, unavailable: 2",
		"|string LIFE", "|nullable string LIFE", "|const NAME_note* LIFE", ", $: int64_t|int64_t, refused: $, unavailable: 5",
		", $: NULLS out string len=$n, $n: size_t|length as int, refused: -1, unavailable: -2",
	)), "|")
	return fmt.Sprintf("          - {func: %s, thread: %s, self: %s, %sparams: {%s%s}, returns: %s}\n",
		name, p.pick("game", "any"), p.pick("true", "true", "false"), p.pick("", "", "needs: extras, "), strings.Join(params, ", "), extra, result)
}

// Promising returns an entry for a spec's list of apis, with that many functions for a
// [Breaker] to call. The host's churn ends frames and writes over all memory that is then free.
func Promising(name string, random *rand.Rand, functions int) string {
	return (&promiser{Rand: random, inputs: inputs}).api(name, "", functions)
}

// PromisingAll is [Promising] with computed lengths, lists, buffers, variants and structs by value.
func PromisingAll(name string, random *rand.Rand, functions int) string {
	return (&promiser{Rand: random, inputs: slices.Concat(inputs, compoundInputs, compoundInputs)}).api(name, variants, functions)
}

func (p *promiser) api(name, records string, functions int) string {
	p.records = []string{"NAME_note"}
	members := "          - {func: extra, needs: extras}\n"
	for range 5 {
		records += p.record()
	}
	for i := range functions {
		members += p.function(fmt.Sprint("call", i))
	}
	return strings.ReplaceAll(strings.NewReplacer("RECORDS", records, "FUNCTIONS", members).Replace(promisingAPI), "NAME", name)
}
