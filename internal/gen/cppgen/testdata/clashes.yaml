# Names that the bindings use too, text that tries to leave its comment, and shapes that stay C.
api: switch
title: Plugin
header: clashes.h
prefix: ""
doc: "ends a line with \\\n#error\nor ??/\n#error"
released: 1.1
decls:
  - {struct: Span, members: [{field: from, type: string}, {field: size, type: int}, {field: Value, type: "char[2][3]"}]}
  - {struct: Host, naming: tag, members: [{field: Span, type: int, deprecated: "say \"no\""}, {field: bits, type: uint32_t, bits: 3}]}
  - {struct: tight, pack: 1, members: [{field: c, type: char}, {field: inner, type: Span}, {field: on, type: const bool* count=2}]}
  - {union: either, members: [{field: i, type: int}, {field: s, type: string}]}
  - struct: loose
    members:
      - {field: n, type: int}
      - {field: "", struct: [{field: name, type: string}]}
      - {field: rows, type: "struct[2]", struct: [{field: label, type: string}]}
      - {field: tail, type: "Span[] len=n"}
  - {struct: nest, members: [{field: part, struct: [{field: text, type: string}]}, {field: what, type: either}]}
  - {struct: Link, members: [{field: n, type: int}]}
  - {struct: Client, members: [{field: n, type: int}]}
  - {struct: Raw, members: [{field: n, type: int}]}
  - {struct: Function, members: [{field: n, type: int}]}
  - {callback: Callback, params: {user: context, raw: const Raw*, f: const Function*}}
  - {alias: plain_fn, type: "int (int)"}
  - {callback: Thunk, params: {closure: context, refused: int, call: string, function: out int*}, returns: string}
  - {callback: loud_fn, params: {user: context, format: string}, variadic: true}
  - {enum: code, outcomes: {ok: FINE, refused: BAD}, values: [{name: BAD, value: -1}, {name: FINE, value: 5}]}
  - table: Loaded
    members:
      - {field: size, type: size as uint32_t}
      - {func: load, params: {call: Thunk, link: context, result: const Span*, detail: const struct Host*}, returns: const nest*}
      - {func: api, params: {table_: const loose*, impl: const tight*, e: either, f: plain_fn*, g: "void (*)(int)"}, returns: either}
      - {func: guard, params: {fn: loud_fn, user: context, data: out bytes as uint8_t* len=n, n: inout size_t*}, returns: code as int}
      - {func: Thunks, params: {value: out long double*}, returns: code as int, deprecated: use load}
      - {func: path, params: {client: const Client*}}
      - {func: old, params: [int, "const unsigned char*"], convention: ms_abi, needs: register, since: 1.1}
      - {field: note, type: string, since: 1.1}
  - {export: find, role: load, params: {plugin: const Loaded*}, returns: code}
  - {export: choose, params: {value: "void* to=int|string"}}
  - {export: offers, params: {link: const Link*}}
  - {export: unload, role: unload}
  - {export: name, params: {path: out string len=n, n: int}}
