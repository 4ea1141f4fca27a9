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
      - table: kinds_host
        members:
          - {func: dot, params: {xs: const float* len=n max=8, ys: const float* len=n max=8, n: uint32_t}, returns: float, refused: -1}
          - {func: watch, params: {fn: kinds_fn lifetime=plugin, end: kinds_end_fn lifetime=once, user: context}}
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
      - {export: kinds_heard, returns: int}
