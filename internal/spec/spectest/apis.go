package spectest

import (
	"fmt"
	"strings"

	"pgregory.net/rapid"

	"abikit/internal/spec"
)

// APIs makes plugin APIs in standard C that pass [lint.Check]: constants, enums,
// growing structs, callbacks, the table demo_api and the three entry points,
// with meanings, thread rules and up to four released minors.
func APIs() *rapid.Generator[*spec.Spec] {
	return generator(func(w *writer) {
		a := &apiWriter{writer: w, newest: w.between(0, 3)}
		w.linef("api: demo\nreleased: 1.%d\ndecls:", a.newest)
		w.text.WriteString(fixedTypes)
		for range w.between(0, 3) {
			w.linef("  - {const: %s, since: 1.%d, %s}", w.name("DEMO_LIMIT"), w.between(0, a.newest),
				pick(w, "value: 64", "value: -1", "value: (1u << 20)", "value: 0.25", `text: "say \"hi\"\n"`))
		}
		for range w.between(1, 2) {
			a.enum()
		}
		for range w.between(1, 3) {
			a.record()
		}
		for range w.between(1, 2) {
			a.callback()
		}
		a.table()
		w.text.WriteString(entryPoints)
	})
}

const fixedTypes = `  - {opaque: demo_plugin}
  - {alias: demo_handle, type: uint64_t, handle: true}
  - enum: demo_result
    outcomes: {ok: DEMO_OK, refused: DEMO_BAD_ARG, wrong_thread: DEMO_WRONG_THREAD, short: DEMO_SHORT, failed: DEMO_FAILED}
    values: [{name: DEMO_OK}, {name: DEMO_BAD_ARG}, {name: DEMO_WRONG_THREAD}, {name: DEMO_SHORT}, {name: DEMO_FAILED}]
  - struct: demo_info
    members: [{field: size, type: size as uint32_t}, {field: api_version, type: version as uint32_t}, {field: name, type: string}]
`

const entryPoints = `  - {export: demo_plugin_info, role: info, returns: const demo_info*}
  - {export: demo_plugin_load, role: load, params: {api: const demo_api*, self: self}, returns: status as int}
  - {export: demo_plugin_unload, role: unload}
`

type apiWriter struct {
	*writer
	newest                    int // the released minor
	enums, records, callbacks []string
}

// history returns the minors of n members in order, of which the first is 0.
func (w *apiWriter) history(n int) []int {
	minors := make([]int, n)
	for i := 1; i < n; i++ {
		minors[i] = minors[i-1]
		if w.oneIn(3) {
			minors[i] = w.between(minors[i], w.newest)
		}
	}
	return minors
}

func (w *apiWriter) enum() {
	name := w.name("demo_kind")
	w.linef("  - enum: %s\n    values:", name)
	for _, minor := range w.history(w.between(1, 5)) {
		w.linef("      - {name: %s, since: 1.%d}", w.name("DEMO_KIND_V"), minor)
	}
	if w.oneIn(2) {
		w.linef("      - {name: %s, role: %s}", w.name("DEMO_KIND_END"), pick(w.writer, "count", "width"))
	}
	w.enums = append(w.enums, name)
}

// scalar returns a type that is passed by value.
func (w *apiWriter) scalar() string {
	if w.oneIn(4) {
		enum := pick(w.writer, w.enums...)
		return pick(w.writer, enum, enum+" as uint32_t", "bool as int")
	}
	return pick(w.writer, numbers...)
}

func (w *apiWriter) record() {
	name := w.name("demo_record")
	w.linef("  - struct: %s\n    members:\n      - {field: size, type: size as uint32_t}", name)
	last := 0
	for _, minor := range w.history(w.between(1, 8)) {
		typ := pick(w.writer, w.scalar(), w.scalar(), w.scalar(), "string", fmt.Sprintf("string as char[%d]", w.between(2, 20)))
		if minor != last { // eight bytes can never hide in tail padding
			typ, last = pick(w.writer, "uint64_t", "double", "string"), minor
		}
		w.linef(`      - {field: %s, since: 1.%d, type: "%s"}`, w.name("f"), minor, typ)
	}
	w.records = append(w.records, name)
}

// params returns up to n draws from choices, in which $ stands for a fresh name.
func (w *apiWriter) params(n int, choices ...string) []string {
	var params []string
	for range w.between(0, n) {
		param := "$: " + w.scalar()
		if w.oneIn(3) {
			param = pick(w.writer, choices...)
		}
		params = append(params, strings.ReplaceAll(param, "$", w.name("p")))
	}
	return params
}

func (w *apiWriter) callback() {
	name := w.name("demo_on") + "_fn"
	params := append([]string{"user: context"}, w.params(10, "$: string", "$: const "+pick(w.writer, w.records...)+"*")...)
	w.linef("  - {callback: %s, thread: game, params: {%s}, returns: %s}", name, strings.Join(params, ", "), pick(w.writer, "void", w.scalar()))
	w.callbacks = append(w.callbacks, name)
}

func (w *apiWriter) table() {
	w.linef("  - table: demo_api\n    self: demo_plugin*\n    thread: game\n    members:")
	w.linef("      - {field: size, type: size as uint32_t}\n      - {field: api_version, type: version as uint32_t}")
	for _, minor := range w.history(w.between(2, 10)) {
		w.linef("      - {func: %s, since: 1.%d, thread: %s, %s}", w.name("call"), minor, pick(w.writer, "game", "any"), w.function())
	}
}

func (w *apiWriter) function() string {
	record := pick(w.writer, w.records...)
	params := w.params(12, "$: string", "$: nullable string", "$: bytes len=$_len, $_len: uint32_t", "$: const "+record+"*")
	var last, result string
	switch w.between(0, 7) {
	case 0:
		last, result = "fn: "+pick(w.writer, w.callbacks...)+" lifetime=plugin, user: context", "demo_handle"
	case 1:
		last, result = "out: out "+pick(w.writer, record, pick(w.writer, numbers...))+"*", pick(w.writer, "ok as int", "demo_result")
	case 2:
		last, result = "buf: nullable out string len=len, len: uint32_t", "length as int, refused: -1"
	case 3:
		result = pick(w.writer, "void", "demo_result", "ok as int")
	default:
		result = w.scalar()
	}
	if last != "" {
		params = append(params, last)
	}
	return fmt.Sprintf("params: {%s}, returns: %s", strings.Join(params, ", "), result)
}
