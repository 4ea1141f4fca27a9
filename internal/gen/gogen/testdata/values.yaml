# Lengths, lists, choices, variants and owned results, in each place where they can stand.
api: value
released: 1.1
decls:
  - {opaque: value_thing}
  - {opaque: value_plugin}
  - {enum: value_kind, values: [{name: VALUE_ONE}, {name: VALUE_MANY}]}
  - {struct: value_point, members: [{field: x, type: float}, {field: y, type: float}]}
  - {struct: value_label, members: [{field: text, type: string lifetime=frame}, {field: note, type: string lifetime=call}]}
  - {struct: value_blob, members: [{field: data, type: bytes len=n}, {field: n, type: int}]}
  - {struct: value_bits, members: [{field: on, type: uint32_t, bits: 1}]}
  - {struct: value_head, members: [{field: kind, type: value_kind}, {field: sign, type: int8_t}]} # it has no size
  - {struct: value_one, when: {kind: VALUE_ONE, sign: [-1, 1]}, members: [{field: head, type: value_head}, {field: common, type: int}]}
  - {struct: value_many, when: {kind: VALUE_MANY}, members: [{field: head, type: value_head}, {field: rest, type: nullable const value_head*}]}
  - {struct: value_row, members: [{field: cells, type: const double* len=value_sheet.width}]}
  - struct: value_sheet
    members:
      - {field: first, type: value_row}
      - {field: pair, type: "value_row[2]"}
      - {field: last, type: nullable const value_row*}
      - {field: rows, type: const value_row* len=width*height}
      - {field: titles, type: strings len=width}
      - {field: width, type: uint16_t}
      - {field: height, type: long}
      - {field: scratch, type: nullable inout buffer as int16_t*}
      - {field: things, type: terminated value_thing* const*}
      - {field: parts, type: const value_sheet* const* len=width}
  - {callback: value_move_fn, params: {user: context, to: value_point}, returns: value_point}
  - {callback: value_tell_fn, params: {user: context, at: value_point, what: const void* to=int|string}}
  - {callback: value_name_fn, returns: string as char* free=free}
  - table: value_api
    self: value_plugin* # the test also makes this a plugin's table
    members:
      - {func: release, params: {memory: void*}, returns: status as int}
      - {func: sheet, params: {sheet: const value_sheet*, copy: out value_sheet*}}
      - {func: label, params: {label: value_label, bits: const value_bits*}, returns: value_label}
      - {func: flags, params: {bits: value_bits}}
      - {func: heads, params: {list: terminated const value_head* const*, array: const value_head* const* len=n, n: int}, returns: const value_head*}
      - {func: pixels, params: {w: int, h: int}, returns: nullable uint8_t* len=w*h}
      - {func: clear, params: {pixels: out float* len=w*h max=64, text: bytes len=w*2, w: int, h: size_t}, returns: ok as int}
      - {func: planes, params: {planes: nullable out uint8_t* const* len=w*2 each=w*w, w: int, rest: terminated const float* const* each=w}}
      - {func: setting, params: {a: nullable inout void* to=unsigned int|value_point|string, b: out void* to=int64_t|value_kind}}
      - {func: words, returns: terminated strings free=release}
      - {func: point, params: {point: out value_point** free=release}, returns: value_point* free=free}
      - {func: blob, returns: const value_blob* free=release}
      - {func: thing, returns: value_thing* free=release}
      - {func: follow, params: {move: value_move_fn lifetime=call, tell: value_tell_fn lifetime=plugin, user: context}}
      - {func: area, returns: buffer as float* lifetime=plugin}
      - {func: keep, params: {item: const float* len=kept*2 lifetime=frame, kept: int, wide: const wchar_t* len=n, n: int}}
  - table: value_shelf
    provider: plugin
    members:
      - {field: w, type: int}
      - {field: h, type: int}
      - {field: pixels, type: const uint8_t* len=w*h}
      - {field: points, type: const value_point* len=w}
      - {field: names, type: terminated strings}
      - {field: origin, type: const value_point*}
      - {field: size, type: size as uint32_t}
      - {field: later, type: strings len=h, since: 1.1}
      - {func: get, returns: int, since: 1.1}
  - {export: value_shift, params: {by: value_point}, returns: value_point}
