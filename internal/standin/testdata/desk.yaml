api: desk
released: 1.0
decls:
  - {opaque: desk_plugin}
  - {opaque: desk_lamp}
  - {alias: desk_handle, type: uint64_t, handle: true}
  - {const: DESK_LOUD, value: 11}
  - {enum: desk_flags, flags: true, values: [{name: DESK_RED, value: 1}, {name: DESK_DIM, value: 2}]}
  - enum: desk_result
    outcomes: {ok: DESK_OK, refused: DESK_BAD, short: DESK_SHORT}
    values: [{name: DESK_OK}, {name: DESK_BAD}, {name: DESK_SHORT}]
  - {enum: desk_kind, values: [{name: DESK_INT}, {name: DESK_TEXT}]}
  - struct: desk_value
    members:
      - {field: size, type: size as uint32_t}
      - {field: level, type: int32_t, bits: 5}
      - {field: kind, type: desk_kind as uint32_t}
      - {field: v, tag: kind, union: [{field: i, type: int64_t, when: [DESK_INT]}, {field: s, type: string, when: [DESK_TEXT]}]}
  - {struct: desk_spot, members: [{field: x, type: double}, {field: lamp, type: int32_t}]}
  - {callback: desk_cue_fn, params: {user: context, value: const desk_value*, words: strings len=n, n: int}, returns: int}
  - {callback: desk_task_fn, params: {user: context}}
  - table: desk_api
    self: desk_plugin*
    thread: game
    members:
      - {field: size, type: size as uint32_t}
      - {field: self, type: self}
      - {func: say, params: {text: string, flags: desk_flags as uint32_t, number: double}}
      - {func: echo, params: {value: const desk_value*, words: strings len=n, n: int}}
      - {func: on_cue, params: {fn: desk_cue_fn, destroy: nullable desk_task_fn lifetime=once, user: context}, returns: desk_handle}
      - {func: cancel, params: {handle: releases desk_handle}, returns: ok as int}
      - {func: post, params: {fn: desk_task_fn lifetime=once, user: context}, returns: ok as int}
      - {func: name, params: {buffer: out string len=room, room: uint32_t}, returns: length as int, refused: -1}
      - {func: read, params: {data: nullable out bytes len=size, size: inout size_t*}, returns: desk_result}
      - {func: get, params: {value: out desk_value*}, returns: ok as int}
      - {func: aim, params: {from: desk_spot, speed: float}, returns: desk_spot}
      - {func: lamp_new, role: create, returns: nullable desk_lamp*}
      - {func: lamp_free, role: destroy, self: false, params: {lamp: this as desk_lamp*}}
  - {export: desk_load, role: load, params: {api: const desk_api*}, returns: status as int}
  - {export: desk_ask, params: {room: uint32_t}}
  - {export: desk_aim, returns: double}
  - {export: desk_cancel}
  - {export: desk_lamps}
  - {export: desk_poke, params: {anything: void*}}
  - {export: desk_scalars, params: {small: int8_t, yes: bool, flags: desk_flags as uint32_t, real: float}, returns: string}
