# sco@1.0, as released. Written by abigen freeze: never edit it.
# snapshot: 1
# fingerprint: sha256:18684aade9c5d20c29f69bab06cee1cf7ad2c045074f0ccf7ac07d9f4c37ef50
format: 1
output: {include: "", reference: "", versions: ""}
api: sco
released: 1.0
header: sco_api.h
includes: [stdint.h]
macros: {major: SCO_API_MAJOR, minor: SCO_API_MINOR, has: SCO_API_HAS, target: SCO_API_TARGET_MINOR, export: SCO_EXPORT}
go: {}
decls:
  - enum: sco_result
    outcomes:
      ok: SCO_OK
      refused: SCO_BAD_ARG
      wrong_thread: SCO_WRONG_THREAD
      unavailable: SCO_UNAVAILABLE
      short: SCO_TOO_MANY
    values:
      - {name: SCO_OK, value: 0}
      - {name: SCO_UNAVAILABLE, value: 1}
      - {name: SCO_NOT_FOUND, value: 2}
      - {name: SCO_BAD_ARG, value: 3}
      - {name: SCO_CRASHED, value: 4}
      - {name: SCO_WRONG_THREAD, value: 5}
      - {name: SCO_TOO_MANY, value: 6}
      - {name: SCO_RESULT_FORCE32, value: 0x7fffffff, role: width}

  - enum: sco_log_level
    values:
      - {name: SCO_LOG_INFO, value: 0}
      - {name: SCO_LOG_WARN, value: 1}
      - {name: SCO_LOG_ERROR, value: 2}
      - {name: SCO_LOG_FORCE32, value: 0x7fffffff, role: width}

  - {opaque: sco_plugin}
  - {callback: sco_task_fn, params: {ctx: context}, thread: game}
  - {callback: sco_event_fn, params: {event: string, data: nullable const void*, ctx: context}, thread: game}

  - enum: sco_arg_type
    values:
      - {name: SCO_ARG_INT, value: 0}
      - {name: SCO_ARG_FLOAT, value: 1}
      - {name: SCO_ARG_STRING, value: 2}
      - {name: SCO_ARG_BOOL, value: 3}
      - {name: SCO_ARG_FORCE32, value: 0x7fffffff, role: width}

  - struct: sco_arg
    members:
      - {field: type, type: sco_arg_type as uint32_t}
      - {field: _pad, type: reserved as uint32_t}
      - field: v
        tag: type
        union:
          - {field: i, type: int64_t, when: [SCO_ARG_INT, SCO_ARG_BOOL]}
          - {field: f, type: double, when: [SCO_ARG_FLOAT]}
          - {field: s, type: nullable string, when: [SCO_ARG_STRING]}

  - struct: sco_arg_def
    grows: true
    members:
      - {field: name, type: string}
      - {field: type, type: sco_arg_type as uint32_t}
      - {field: _pad, type: reserved as uint32_t}
      - {field: help, type: optional string}

  - callback: sco_command_fn
    params:
      args: const sco_arg* len=nargs
      nargs: uint32_t
      ctx: context
      reply: out string len=reply_size count=256
      reply_size: uint32_t
    returns: sco_result
    thread: game

  - {callback: sco_invoke_done, params: {r: sco_result, reply: string, ctx: context}, thread: game}

  - struct: sco_command
    members:
      - {field: size, type: size as uint32_t}
      - {field: _pad0, type: reserved as uint32_t}
      - {field: name, type: string}
      - {field: title, type: optional string}
      - {field: help, type: optional string}
      - {field: capability, type: nullable string}
      - {field: args, type: const sco_arg_def* len=nargs stride=arg_def_size max=16}
      - {field: nargs, type: uint32_t}
      - {field: arg_def_size, type: uint32_t}
      - {field: fn, type: nullable sco_command_fn lifetime=plugin}
      - {field: ctx, type: context}

  - table: sco_api
    self: sco_plugin*
    thread: any
    members:
      - {field: size, type: size as uint32_t}
      - {field: major, type: major as uint16_t}
      - {field: minor, type: minor as uint16_t}
      - {func: host_version, self: false, returns: string lifetime=process}
      - {func: has, self: false, params: {capability: string}, returns: bool as int}
      - {func: run_on_game_thread, params: {fn: sco_task_fn lifetime=once, ctx: context}, returns: sco_result}
      - {func: subscribe, params: {event: string, fn: sco_event_fn lifetime=plugin, ctx: context}, returns: sco_result}
      - {func: unsubscribe, params: {event: string, fn: releases sco_event_fn}, returns: sco_result}
      - {func: status, params: {message: string}}
      - {func: log, params: {level: sco_log_level, message: string}}
      - {func: register_command, params: {cmd: const sco_command*}, returns: sco_result}
      - func: invoke
        params:
          name: string
          args: const sco_arg* len=nargs max=16
          nargs: uint32_t
          done: nullable sco_invoke_done lifetime=once
          ctx: context
        returns: sco_result
      - func: list_commands
        self: false
        params: {out: nullable out const sco_command** len=max, max: uint32_t}
        returns: length as uint32_t

  - struct: sco_plugin_info
    members:
      - {field: size, type: size as uint32_t}
      - {field: api_major, type: major as uint16_t}
      - {field: api_minor, type: minor as uint16_t}
      - {field: name, type: string}
      - {field: version, type: optional string}
      - {field: author, type: optional string}

  - export: sco_plugin_query
    role: info
    returns: nullable const sco_plugin_info* lifetime=plugin
    thread: game
    prototype: true
    pointer_type: sco_plugin_query_fn

  - export: sco_plugin_load
    role: load
    params: {api: const sco_api* lifetime=plugin, self: self as sco_plugin*}
    returns: sco_result
    thread: game
    prototype: true
    pointer_type: sco_plugin_load_fn

  - {export: sco_plugin_unload, role: unload, thread: game, prototype: true, pointer_type: sco_plugin_unload_fn}
