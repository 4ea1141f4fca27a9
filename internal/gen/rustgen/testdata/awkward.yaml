# Names and texts that mean something to Rust, and the rarer shapes of calls and structs.
api: type
prefix: odd
go: {}
released: "1.1"
doc: |
  A doc with what rustdoc acts on: [a link], [another](nowhere), <b>HTML</b>, https://example.com/a_b and *stars*.

  ```
  assert!(false);
  ```

      assert!(false);

  # Heading
  - item
  > quote
  1. one
  ===
decls:
  - {const: ODD_QUOTE, text: "say \"hi\" \\ é \n where { x"}
  - {const: ODD_HUGE, value: 0xffffffffffffffffull}
  - {const: ODD_LEAST, value: (-0x7fffffffffffffff - 1)}
  - {const: ODD_PI, value: 3.14159265358979}
  - {const: ODD_TENTH, value: 0.1f}
  - {const: ODD_VERSION, value: 3, deprecated: 'use "[that]" instead'}
  - {const: Some, value: 1}
  - {opaque: odd_plugin}
  - {opaque: odd_thing}
  - {opaque: Same}
  - {alias: u8, type: uint16_t}
  - {alias: odd_handle, type: uint32_t, handle: true}
  - {alias: odd_function, type: "int (int)"}
  - {enum: odd_option, values: [{name: ODD_SELF, value: -1}, {name: ODD_OPTION_2D}, {name: ODD_UNKNOWN}, {name: ODD_ALSO, value: 1, deprecated: it repeats}]}
  - {enum: odd_wide, values: [{name: ODD_NARROW, value: -1}, {name: ODD_BROAD, value: 0x100000002}]}
  - {struct: odd_holder, members: [{field: wide, type: odd_wide}, {field: after, type: int}]}
  - enum: odd_result
    outcomes: {ok: ODD_OK, refused: ODD_NO, short: ODD_SHORT}
    values: [{name: ODD_OK}, {name: ODD_NO}, {name: ODD_SHORT}]
  - struct: Option
    members: [{field: self, type: int}, {field: Self, type: int}, {field: match, type: u8}, {field: fooBar, type: wchar_t}, {field: foo_bar, type: long}]
  - struct: odd_string
    members:
      - {field: type, type: odd_option as int}
      - {field: count, type: uint8_t}
      - field: ""
        tag: type
        union:
          - {field: ref, type: const Option*, when: [ODD_SELF]}
          - {field: loop, type: const int16_t* len=count, when: [ODD_OPTION_2D]}
          - {field: pair, struct: [{field: a, type: float}, {field: b, type: optional string}], when: [ODD_UNKNOWN]}
  - {struct: odd_node, members: [{field: next, type: nullable const odd_node*}, {field: flag, type: bool as unsigned int, bits: 1}, {field: visit, type: "void (*[2])(int camelCase)"}, {field: big, type: "double[40]"}]}
  - {struct: odd_sized, members: [{field: size, type: size as uint32_t}, {field: n, type: int}]}
  - {struct: odd_row, grows: true, members: [{field: a, type: int64_t}, {field: name, type: string, since: 1.1}]}
  - {callback: odd_fn, params: {call: context, result: string, closure: inout int*, this: out Option*}, returns: odd_result, thread: game}
  - {callback: odd_end_fn, params: {user: context}}
  - {callback: odd_bare_fn, params: {n: int}, returns: double}
  - {callback: odd_name_fn, params: {user: context, buf: out string len=n, n: size_t}, returns: length as int, refused: -1, thread: any}
  - {callback: odd_text_fn, params: {user: context}, returns: string}
  - struct: odd_grown
    members:
      - {field: size, type: size as uint64_t}
      - {field: xs, type: const float* len=n}
      - {field: ys, type: nullable const float* len=n}
      - {field: n, type: uint64_t}
      - {field: done, type: odd_end_fn lifetime=once}
      - {field: user, type: context}
      - {field: name, type: string, since: 1.1}
      - {field: note, type: nullable string, since: 1.1}
      - {field: words, type: strings len=count, since: 1.1}
      - {field: count, type: int64_t, since: 1.1}
  - table: odd_api
    self: odd_plugin*
    members:
      - {field: size, type: size as uint32_t}
      - {field: version, type: version as uint32_t}
      - {func: clone, params: {fn: odd_fn lifetime=call, user: context}, returns: odd_result}
      - {func: move, params: {fn: nullable odd_fn lifetime=call, user: context}, thread: game}
      - {func: new, params: {fn: odd_name_fn, end: nullable odd_end_fn lifetime=once, user: context}, returns: odd_handle}
      - {func: drop, params: {handle: releases odd_handle}, returns: status as int}
      - {func: len, params: {fn: odd_bare_fn, other: odd_function*}, returns: nullable odd_bare_fn}
      - {func: printf, params: {format: string}, variadic: true}
      - {func: vprintf, params: {format: string, args: va_list}}
      - {func: precise, params: {x: long double}}
      - {func: shapes, params: {a: const odd_string*, b: nullable const odd_node*, c: const odd_grown*, d: Option, e: nullable const odd_thing*}, returns: Option}
      - {func: rows, params: {rows: const odd_row* len=n stride=step, n: uint8_t, step: uint16_t, words: nullable terminated strings}}
      - {func: fill, params: {xs: out float* count=3, raw: inout bytes len=n, n: int, name: zeroed out string count=16}, returns: ok as bool}
      - {func: list, params: {items: out Option* len=n, n: inout size_t*, cursor: inout uint64_t*, text: out const void**}, returns: odd_result}
      - {func: chars, params: {text: string len=n, n: size_t, kept: string lifetime=process}, returns: const int* count=2}
      - {func: compare, params: {a: odd_text_fn lifetime=call, b: odd_text_fn lifetime=call, user: context}}
      - {func: give_back, params: {memory: void*}}
      - {func: spell, params: {word: out string as char** free=give_back}, returns: status as int}
      - {func: pair, params: {a: const odd_row* len=n stride=step, b: const odd_grown* len=n stride=step, n: int, step: int}}
      - {func: a_function_whose_name_goes_on_and_on_for_quite_a_while, since: 1.1, params: {a_parameter_whose_name_does_too: string, and_a_second_one_like_it: out double*}, returns: bool as int}
  - table: odd_peer
    provider: plugin
    members:
      - {field: size, type: size as uint32_t}
      - {field: label, type: string}
      - {func: each, params: {fn: odd_fn lifetime=call, user: context, bare: nullable odd_bare_fn}, thread: game}
      - {func: fill, params: {xs: zeroed out float* len=n, n: int, name: out string len=m, m: int}, returns: status as int}
      - {func: list, params: {items: out Option* len=n, n: inout size_t*, text: out string as const char**}, returns: odd_result}
      - {func: name, params: {def: optional string}, returns: string, refused: def}
      - {func: shapes, params: {a: const odd_string*, c: const odd_grown*, rows: const odd_row* len=n stride=step, n: int, step: int}, returns: const odd_row*}
      - {func: wipe, params: {grown: zeroed out odd_sized*, raw: zeroed out bytes len=n, n: inout int*, xs: zeroed out int* count=2}, returns: ok as int}
      - {func: mix, params: {from: const float* len=n, to: out float* const* len=count each=n, count: int, n: int}}
      - {func: address, returns: nullable void*}
  - {export: odd_version, returns: version as uint32_t}
  - {export: odd_load, role: load, params: {api: const odd_api*, self: self}, returns: nullable void*}
  - {export: odd_unload, role: unload, params: {state: void*}}
  - {export: fn, params: {type: int}, returns: double, refused: -1, thread: game}
  - {variable: odd_count, type: int}
