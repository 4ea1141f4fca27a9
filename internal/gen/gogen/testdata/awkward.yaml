# Names that clash in Go, text that tries to leave its comment, and every way of
# passing a value that our own APIs do not use.
api: odd
doc: "*/\nfunc Injected() {}\n//go:generate rm -rf .\n+build ignore"
released: 1.1
decls:
  - {const: ODD_MOTTO, text: "say \"hi\"\n", doc: "*/\nfunc Injected() {}\n//go:generate rm -rf .\n\n+build ignore \uFEFF"}
  - {const: ODD_ALL, value: 0xffffffffffffffffull}
  - {const: ODD_RATIO, value: 1.5}
  - {alias: odd_seconds, type: double}
  - {opaque: odd_thing}
  - {alias: odd_thing_ref, type: odd_thing*}
  - enum: odd_mode
    values:
      - {name: ODD_MODE, value: -1}
      - {name: ODD_SAME, value: -1}
      - {name: ODD_ENTRY_POINTS, value: 3}
  - enum: odd_error
    outcomes: {ok: ODD_FINE, refused: ODD_NO}
    values:
      - {name: ODD_FINE, value: 0}
      - {name: ODD_NO, value: -22}
  - struct: odd_bits
    members:
      - {field: low, type: uint32_t, bits: 3}
  - struct: odd_point
    members:
      - {field: write, type: odd_seconds}
      - {field: Write, type: odd_mode as int8_t}
  - struct: odd_node
    members:
      - {field: size, type: size as size_t}
      - {field: at, type: odd_point}
      - {field: next, type: nullable const odd_node*}
      - {field: children, type: const odd_node* len=count}
      - {field: count, type: size_t}
      - {field: label, type: string lifetime=next-call, since: 1.1}
  - callback: odd_bare_fn
    params: {at: odd_seconds}
    returns: odd_seconds
  - callback: odd_by_value_fn
    params: {at: odd_point}
  - table: odd_api
    members:
      - {field: size, type: size as uint32_t}
      - {func: range, params: {type: int, map: int, len: int, frame: int}, returns: int}
      - {func: printf, params: {format: string}, variadic: true}
      - {func: wide, params: {n: long}}
      - {func: link, params: {bits: const odd_bits*, thing: odd_thing_ref}, returns: bool}
      - {func: both, params: {a: odd_bare_fn, b: odd_bare_fn, user: context}, returns: odd_error}
      - {func: by_value, params: {fn: odd_by_value_fn}}
      - {func: dot, params: {a: const float* len=n, b: const float* len=n, n: int}, returns: float, refused: -1}
      - {func: scale, params: {values: inout double* len=n, n: size_t}, returns: status as int}
      - {func: move, params: {point: inout odd_point*}, returns: odd_error}
      - {func: walk, params: {node: out odd_node*, name: out const char**}, returns: ok as int}
      - {func: root, returns: const odd_node* lifetime=process}
      - {func: counted, params: {text: string len=n, n: uint16_t}, returns: uint32_t, needs: extras, unavailable: (uint32_t)-1}
      - {func: pick, params: {ids: out uint64_t* len=n, n: uint32_t}, returns: length as uint32_t, refused: (uint32_t)-1, needs: extras}
      - {func: mode, returns: odd_mode, refused: ODD_MODE, needs: extras, thread: game}
      - {field: flavour, type: string, since: 1.1}
  - {export: odd_start, role: load, params: {api: const odd_api*}, returns: ok as int}
  - {export: odd_helper, params: {x: double}, returns: string}
