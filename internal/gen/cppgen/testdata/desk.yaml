api: desk
released: 1.1
decls:
  - {opaque: desk_plugin}
  - {opaque: desk_lamp, since: 1.1}
  - {struct: desk_info, members: [{field: size, type: size as uint32_t}, {field: needs, type: version as uint32_t}]}
  - struct: desk_cue
    members: [{field: size, type: size as uint32_t}, {field: number, type: int}, {field: name, type: string, since: 1.1}]
  - {callback: desk_cue_fn, params: {user: context, cue: const desk_cue*}, returns: int, refused: -1}
  - {callback: desk_end_fn, params: {user: context}}
  - table: desk_api
    self: desk_plugin*
    members:
      - {field: size, type: size as uint32_t}
      - {field: version, type: version as uint32_t}
      - {field: self, type: self}
      - {func: on_cue, params: {fn: desk_cue_fn lifetime=plugin, user: context}}
      - {func: set, params: {lamp: string, level: float}, returns: int, refused: -1}
      - {func: say, params: {format: string}, variadic: true, after_unload: true}
      - {func: blackout, since: 1.1}
      - {func: log, since: 1.1, params: {text: string}}
      - {func: peek, since: 1.1, params: {name: bytes len=n, n: size_t, cue: out desk_cue*}, returns: ok as int}
      - {func: hang, since: 1.1, role: create, returns: desk_lamp*}
      - {func: find, since: 1.1, params: {lamp: this as desk_lamp*}, returns: bool}
  - {export: desk_describe, role: info, returns: const desk_info*}
  - {export: desk_start, role: load, params: {api: const desk_api*}, returns: status as int}
  - {export: desk_stop, role: unload}
  - {export: desk_each, params: {fn: desk_cue_fn lifetime=call, end: desk_end_fn lifetime=call, user: context}, returns: int}
  - {export: desk_later, params: {fn: desk_end_fn lifetime=once, user: context}}
  - {export: desk_absent}
