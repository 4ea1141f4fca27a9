# Shapes at the edge of what Go can express.
api: corner
released: 1.1
decls:
  - {enum: corner_kind, values: [{name: CORNER_TEXT}, {name: CORNER_LIST}, {name: CORNER_NONE}]}
  - {callback: corner_fn, params: {user: context, text: string}, returns: int}
  - {struct: corner_item, members: [{field: size, type: size as uint32_t}, {field: name, type: string}]}
  - {struct: corner_cell, members: [{field: name, type: string}]}
  - struct: corner_pair # two unions on one tag, which comes after the first
    members:
      - {field: left, tag: kind, union: [{field: text, type: string, when: [CORNER_TEXT]}, {field: spare, type: int64_t}]}
      - {field: kind, type: corner_kind}
      - {field: n, type: int}
      - {field: m, type: int}
      - field: right
        tag: kind
        union: [{field: words, type: strings len=n, when: [CORNER_TEXT]}, {field: ids, type: const int32_t* len=n, when: [CORNER_LIST]}]
      - {field: third, tag: kind, union: [{field: label, type: string, when: [CORNER_TEXT]}, {field: raw, type: bytes len=m, when: [CORNER_LIST]}]}
      - {field: idle, tag: kind, union: [{field: a, type: int}, {field: b, type: float}]}
      - {field: rest, type: bytes len=m}
  - struct: corner_row
    members: [{field: used, type: int}, {field: cells, type: "corner_cell[4] len=used"}, {field: three, type: const corner_cell* count=3}]
  - struct: corner_packed
    members: [{field: n, type: uint32_t, bits: 4}, {field: cells, type: const corner_cell* len=n}]
  - table: corner_peer
    provider: plugin
    members:
      - {field: flag, type: uint32_t, bits: 1}
      - {field: fn, type: corner_fn}
      - {field: user, type: context}
      - {func: each, params: {fn: corner_fn lifetime=call, user: context}}
      - {func: lend, params: {a: string lifetime=next-call, b: string lifetime=frame, c: string lifetime=process}}
      - {func: fill, params: {cells: out corner_cell* len=n, n: int}, returns: length as int}
      - {func: ids, params: {ids: out int32_t* len=n, n: uint32_t}, returns: length as uint32_t, refused: (uint32_t)-1}
  - table: corner_api
    members:
      - {func: take, params: {pair: const corner_pair*, row: const corner_row*, packed: const corner_packed*, raw: corner_pair*}}
      - {func: item, params: {item: zeroed out corner_item*}, returns: ok as int}
      - {func: try, returns: ok as int, needs: extras, unavailable: 2}
      - {func: version, returns: version as uint32_t, needs: extras, unavailable: 0x10000}
  - {struct: corner_info, members: [{field: minor, type: minor as uint32_t, bits: 8}]}
  - {export: corner_describe, role: info, returns: nullable const corner_info*}
  - {export: corner_start, role: load, params: {api: const corner_api*}, returns: nullable const corner_api*}
  - struct: corner_wide # of another layout on Windows
    members:
      - {field: size, type: size as unsigned long}
      - {field: letter, type: wchar_t}
      - {field: cells, type: const corner_cell* len=n}
      - {field: n, type: long}
      - {field: at, type: off_t, since: 1.1}
  - table: corner_shelf
    provider: plugin
    members:
      - {field: id, type: unsigned long}
      - {field: flags, type: int}
      - {func: get, params: {wide: zeroed out corner_wide*, rows: const corner_wide* len=n, n: long}, returns: ok as int}
