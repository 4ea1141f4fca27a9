api: sco
doc: |
  The sco plugin API, for 64-bit targets. A native plugin is a shared library that
  exports sco_plugin_query, sco_plugin_load and sco_plugin_unload, and reaches the
  host through the sco_api table.

  Strings are UTF-8. A dotted name is at most 63 bytes: runs of a-z, 0-9 and "_"
  with one dot between each two.
released: 1.1
header: sco_api.h
includes: [stdint.h]
prefix: sco
macros:
  major: SCO_API_MAJOR
  minor: SCO_API_MINOR
  has: SCO_API_HAS
  target: SCO_API_TARGET_MINOR
  export: SCO_EXPORT
go: {plugin: sdk/go/scoapi, host: core/sco/scohost}

decls:
  - enum: sco_result
    doc: What came of a call.
    outcomes: {ok: SCO_OK, refused: SCO_BAD_ARG, wrong_thread: SCO_WRONG_THREAD, unavailable: SCO_UNAVAILABLE, short: SCO_TOO_MANY, failed: SCO_FAILED}
    values:
      - {name: SCO_OK, value: 0, doc: It worked.}
      - {name: SCO_UNAVAILABLE, value: 1, doc: "A capability is off, a service has the wrong version, or the host is stopping."}
      - {name: SCO_NOT_FOUND, value: 2, doc: "There is no such name or id, or no more to list."}
      - {name: SCO_BAD_ARG, value: 3, doc: "An argument is not acceptable, or self is not a live plugin."}
      - {name: SCO_CRASHED, value: 4, doc: The code on the other side faulted.}
      - {name: SCO_WRONG_THREAD, value: 5, doc: The call belongs on the game thread.}
      - {name: SCO_TOO_MANY, value: 6, doc: "It would pass a limit, or the answer does not fit the buffer."}
      - {name: SCO_FAILED, value: 7, since: 1.1, doc: It ran and did not succeed. Commands written for 1.0 say SCO_UNAVAILABLE.}
      - {name: SCO_RESULT_FORCE32, value: 0x7fffffff, role: width}

  - enum: sco_log_level
    doc: How a log line is marked.
    values:
      - {name: SCO_LOG_INFO, value: 0, doc: "Unmarked, as is any level the host does not know."}
      - {name: SCO_LOG_WARN, value: 1, doc: A warning.}
      - {name: SCO_LOG_ERROR, value: 2, doc: An error.}
      - {name: SCO_LOG_FORCE32, value: 0x7fffffff, role: width}

  - {opaque: sco_plugin, doc: "One load of one plugin. No later load gets the same address."}

  - callback: sco_task_fn
    doc: Work handed to the game thread.
    params: {ctx: context}
    thread: game

  - callback: sco_event_fn
    doc: >-
      Hears an event. data is NULL for "game.ready" and "game.exit", and points to the time
      in milliseconds, a uint32_t that wraps, for "tick".
    params: {event: string, data: nullable const void*, ctx: context}
    thread: game

  # Commands

  - enum: sco_arg_type
    doc: The type of a command's argument.
    values:
      - {name: SCO_ARG_INT, value: 0, doc: An integer.}
      - {name: SCO_ARG_FLOAT, value: 1, doc: A real number.}
      - {name: SCO_ARG_STRING, value: 2, doc: Text.}
      - {name: SCO_ARG_BOOL, value: 3, doc: An integer that is 0 or 1.}
      - {name: SCO_ARG_FORCE32, value: 0x7fffffff, role: width}

  - struct: sco_arg
    cpp_fields: [type, i, s] # so that braces for the C struct, {type, 0, {42}}, cannot fill in f
    doc: An argument to a command.
    members:
      - {field: type, type: sco_arg_type as uint32_t, doc: Which member of v is set.}
      - {field: _pad, type: reserved as uint32_t}
      - field: v
        doc: The value.
        tag: type
        union:
          - {field: i, type: int64_t, when: [SCO_ARG_INT, SCO_ARG_BOOL]}
          - {field: f, type: double, when: [SCO_ARG_FLOAT]}
          - {field: s, type: nullable string, when: [SCO_ARG_STRING], doc: A NULL here makes the command's result SCO_BAD_ARG.}

  - struct: sco_arg_def
    cpp_name: Param
    grows: true
    doc: A parameter of a command. It has no size field, because sco_command.arg_def_size carries its size.
    members:
      - {field: name, type: string, doc: At most 31 bytes.}
      - {field: type, type: sco_arg_type as uint32_t, doc: What the argument must be; nothing is converted.}
      - {field: _pad, type: reserved as uint32_t}
      - {field: help, type: optional string, doc: At most 127 bytes.}

  - callback: sco_command_fn
    doc: >-
      Runs a command, whose arguments the host has checked against its parameters. The
      result, and any text left in reply, go to whoever invoked it.
    params:
      args: const sco_arg* len=nargs
      nargs: uint32_t
      ctx: context
      reply: out string len=reply_size count=256
      reply_size: uint32_t
    returns: sco_result
    thread: game

  - callback: sco_invoke_done
    doc: Hears what came of invoke. reply may be empty.
    params: {r: sco_result, reply: string, ctx: context}
    thread: game

  - struct: sco_command
    cpp_fields: [name, title, args as params]
    doc: A command, as register_command takes it and list_commands shows it.
    members:
      - {field: size, type: size as uint32_t}
      - {field: _pad0, type: reserved as uint32_t}
      - {field: name, type: string, doc: A dotted name that starts with the plugin's id and a dot.}
      - {field: title, type: optional string, doc: "What a menu calls it, in at most 63 bytes."}
      - {field: help, type: optional string, doc: At most 255 bytes.}
      - {field: capability, type: nullable string, doc: "A capability that must be on for it to run, or NULL, but not \"\"."}
      - {field: args, type: const sco_arg_def* len=nargs stride=arg_def_size max=16, doc: Its parameters.}
      - {field: nargs, type: uint32_t, doc: How many parameters it has.}
      - {field: arg_def_size, type: uint32_t, doc: Set it to sizeof(sco_arg_def).}
      - {field: fn, type: nullable sco_command_fn lifetime=plugin, doc: Runs it. register_command needs one; list_commands hides it.}
      - {field: ctx, type: context, doc: list_commands hides it too.}

  - callback: sco_raw_fn
    since: 1.1
    doc: Answers invoke_raw, from bytes to bytes.
    params:
      in: bytes len=in_size
      in_size: uint32_t
      out: nullable out bytes len=inout_out_size
      inout_out_size: inout uint32_t*
      ctx: context
    returns: sco_result
    thread: game

  # The table

  - table: sco_api
    doc: What the host offers a plugin. All plugins share one table.
    self: sco_plugin*
    thread: any
    members:
      - {field: size, type: size as uint32_t}
      - {field: major, type: major as uint16_t, doc: The major of this API that the host implements.}
      - {field: minor, type: minor as uint16_t, doc: The minor of this API that the host implements.}

      - func: host_version
        doc: Returns the product's name and version, for display.
        self: false
        returns: string lifetime=process
      - func: has
        doc: Says whether a capability is on.
        self: false
        params: {capability: string}
        returns: bool as int
      - func: run_on_game_thread
        doc: >-
          Queues fn for the next tick, even from the game thread. Tasks run in order, and are
          dropped if their plugin unloads. SCO_TOO_MANY if 65536 are waiting.
        params: {fn: sco_task_fn lifetime=once, ctx: context}
        returns: sco_result
      - func: subscribe
        doc: >-
          Calls fn for each event of a name, from the next dispatch on. SCO_BAD_ARG if the name
          is empty or this plugin has subscribed fn to it already.
        params: {event: string, fn: sco_event_fn lifetime=plugin, ctx: context}
        returns: sco_result
      - func: unsubscribe
        doc: >-
          Undoes subscribe at once, or gives SCO_NOT_FOUND. It does not wait for a call in
          progress: off the game thread, free ctx from a task.
        params: {event: string, fn: releases sco_event_fn}
        returns: sco_result
      - func: status
        doc: Puts a message on the status line and in the log, on one line and cut to 255 bytes.
        params: {message: string}
      - func: log
        doc: Writes a message to the log under the plugin's id, on one line and cut to 511 bytes.
        params: {level: sco_log_level, message: string}
      - func: register_command
        doc: >-
          Adds a command until unload, copying cmd and all that it points to. SCO_BAD_ARG if a
          field is malformed or the name is taken; SCO_TOO_MANY if the host has 512.
        params: {cmd: const sco_command*}
        returns: sco_result
      - func: invoke
        doc: >-
          Runs any plugin's command. On the game thread it calls done and returns the command's
          result. Elsewhere it copies the arguments, and SCO_OK means that the call is queued.
        params:
          name: string
          args: const sco_arg* len=nargs max=16
          nargs: uint32_t
          done: nullable sco_invoke_done lifetime=once
          ctx: context
        returns: sco_result
      - func: list_commands
        doc: Lists the commands, oldest first. Each pointer is good until its command's plugin unloads.
        self: false
        params: {out: nullable out const sco_command** len=max, max: uint32_t}
        returns: length as uint32_t

      - func: provide_service
        since: 1.1
        doc: >-
          Offers a table, which the host never reads, to other plugins. name is the plugin's id,
          or a dotted name below it, and version is major << 16 | minor. SCO_BAD_ARG if the name is taken.
        params: {name: string, version: uint32_t, vtable: const void* lifetime=plugin}
        returns: sco_result
      - func: query_service
        since: 1.1
        doc: >-
          Finds a service, or gives SCO_NOT_FOUND. SCO_UNAVAILABLE if its major differs from
          min_version's or its minor is older.
        self: false
        params: {name: string, min_version: uint32_t, out_vtable: zeroed out const void**}
        returns: sco_result
      - func: release_service
        since: 1.1
        doc: Withdraws a service that this plugin provides, or gives SCO_NOT_FOUND. Whoever has its table keeps it.
        params: {name: string}
        returns: sco_result
      - func: invoke_raw
        since: 1.1
        doc: >-
          Calls a raw handler and returns its result, or SCO_NOT_FOUND, SCO_UNAVAILABLE or
          SCO_CRASHED. To take no output, pass NULL for both out_bytes and its size.
        params:
          name: string
          in_bytes: bytes len=in_size
          in_size: uint32_t
          out_bytes: nullable out bytes len=inout_out_size
          inout_out_size: nullable inout uint32_t*
        returns: sco_result
        thread: game
      - func: register_raw
        since: 1.1
        doc: >-
          Adds a raw handler until unload, under a dotted name below the plugin's id. It runs only
          while capability, if given, is on. SCO_BAD_ARG if the name is taken.
        params: {name: string, capability: nullable string, fn: sco_raw_fn lifetime=plugin, ctx: context}
        returns: sco_result

  # Entry points

  - struct: sco_plugin_info
    doc: What a native plugin says about itself.
    members:
      - {field: size, type: size as uint32_t}
      - {field: api_major, type: major as uint16_t, doc: Set it to SCO_API_MAJOR.}
      - {field: api_minor, type: minor as uint16_t, doc: Set it to SCO_API_MINOR. An older host refuses the plugin.}
      - {field: name, type: string, doc: The id in plugin.ini.}
      - {field: version, type: optional string, doc: A built-in's version. Other plugins state theirs in plugin.ini.}
      - {field: author, type: optional string, doc: A built-in's author.}

  - export: sco_plugin_query
    role: info
    doc: Describes the plugin. It is called first, and NULL refuses the load.
    returns: nullable const sco_plugin_info* lifetime=plugin
    thread: game
    prototype: true
    pointer_type: sco_plugin_query_fn

  - export: sco_plugin_load
    role: load
    doc: >-
      Starts the plugin. After any result but SCO_OK the host drops its registrations and does
      not call sco_plugin_unload.
    params: {api: const sco_api* lifetime=plugin, self: self as sco_plugin*}
    returns: sco_result
    thread: game
    prototype: true
    pointer_type: sco_plugin_load_fn

  - export: sco_plugin_unload
    role: unload
    doc: Stops the plugin, whose handle still works here. A plugin that has faulted does not get this call.
    thread: game
    prototype: true
    pointer_type: sco_plugin_unload_fn
