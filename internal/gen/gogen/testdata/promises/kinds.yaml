format: 1
apis:
  - api: kinds
    go: {plugin: kinds/api, host: kinds/hostapi}
    decls:
      - {callback: kinds_fn, params: {user: context, n: int}}
      - {callback: kinds_end_fn, params: {user: context, code: int}}
      - {callback: kinds_say_fn, params: {text: string}}
      - struct: kinds_info
        members: [{field: size, type: size as uint32_t}, {field: needs, type: version as uint32_t}, {field: flags, type: uint32_t, bits: 3}]
      - struct: kinds_lamp
        members: [{field: label, type: string lifetime=plugin}, {field: level, type: int}]
      - struct: kinds_job
        members: [{field: fn, type: kinds_fn}, {field: user, type: context}]
      - {struct: kinds_event, grows: false, members: [{field: size, type: size as uint32_t}, {field: type, type: uint32_t}]}
      - {struct: kinds_key, when: {type: [1, 2]}, members: [{field: head, type: kinds_event}, {field: code, type: int64_t}]}
      - {struct: kinds_pair, members: [{field: a, type: double}, {field: b, type: int64_t}]}
      - {struct: kinds_grid, members: [{field: cells, type: "int64_t[64]"}]}
      - table: kinds_host
        members:
          - {func: dot, params: {xs: const float* len=n max=8, ys: const float* len=n max=8, n: uint32_t}, returns: float, refused: -1}
          - {func: watch, params: {fn: kinds_fn lifetime=plugin, end: kinds_end_fn lifetime=once, user: context}}
          - {func: pass, params: {event: const kinds_event*}, returns: const kinds_event*}
          - {func: split, params: {text: string}, returns: kinds_pair}
          - {func: paint, params: {w: int, h: int}, returns: const uint8_t* len=w*h}
          - {func: turn, params: {grid: kinds_grid}, returns: kinds_grid}
      - table: kinds_peer
        provider: plugin
        members:
          - {field: name, type: string}
          - {func: dot, params: {xs: const float* len=n max=8, ys: const float* len=n max=8, n: uint32_t}, returns: float}
          - {func: watch, params: {fn: kinds_fn lifetime=plugin, end: kinds_end_fn lifetime=once, user: context}}
          - func: keep
            params: {text: string lifetime=plugin, table: const int16_t* len=n lifetime=plugin, port: float* len=n lifetime=plugin, n: uint8_t, lamp: const kinds_lamp*}
          - {func: each, params: {fn: kinds_say_fn lifetime=call}}
          - {func: kept, params: {noise: string}, returns: int}
          - {func: lamp, params: {lamp: out kinds_lamp*}}
          - {func: word, params: {text: out string len=n max=8, n: uint8_t}, returns: length as int}
      - {export: kinds_describe, role: info, returns: kinds_info*}
      - {export: kinds_start, role: load, params: {host: const kinds_host*}, returns: status as int}
      - {export: kinds_peer_at, params: {wild: bool as int}, returns: const kinds_peer*}
      - {export: kinds_run, params: {jobs: const kinds_job* len=n, n: uint32_t}}
      - {export: kinds_say, params: {text: string}}
      - {export: kinds_sayer, returns: kinds_say_fn}
      - {export: kinds_relay, params: {event: const kinds_event*}, returns: const kinds_event* lifetime=next-call}
      - {export: kinds_turn, params: {grid: kinds_grid}, returns: kinds_grid}
      - {export: kinds_split_wrongly, returns: int}
      - {export: kinds_last_pixel, params: {w: int, h: int}, returns: int}
      - {export: kinds_mix, params: {inputs: const float* const* len=count each=frames, count: int, sum: out float* len=frames, frames: int}}
      - {export: kinds_area, params: {pixels: const float* len=w*h, w: int64_t, h: int64_t, lamps: terminated const kinds_lamp* const*}, returns: int}
      - {export: kinds_digits, params: {w: int, h: int}, returns: const int16_t* len=w*h free=kinds_drop}
      - {export: kinds_drop, params: {memory: void*}}
      - {export: kinds_heard, returns: int}
