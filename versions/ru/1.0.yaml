# ru@1.0, as released. Written by abigen freeze: never edit it.
# snapshot: 1
# fingerprint: sha256:55a9e4b6981f64f879848474a95d6051164c9f44134a9d55c4a8839a51a1735e
format: 1
output: {include: "", reference: "", versions: ""}
api: ru
released: 1.0
header: readyup/plugin_api.h
includes: [stdarg.h, stddef.h, stdint.h, stdio.h]
macros:
  major: READYUP_PLUGIN_API_VERSION_MAJOR
  minor: READYUP_PLUGIN_API_VERSION_MINOR
  version: READYUP_PLUGIN_API_VERSION
  major_of: RU_API_VERSION_MAJOR
  minor_of: RU_API_VERSION_MINOR
  has: RU_API_HAS
  target: RU_API_TARGET_MINOR
  export: READYUP_PLUGIN_EXPORT
go: {}
decls:
  - {opaque: ru_plugin}
  - {alias: ru_handle, type: uint64_t, handle: true}

  - enum: ru_log_level
    values:
      - {name: RU_LOG_INFO, value: 0}
      - {name: RU_LOG_WARN, value: 1}
      - {name: RU_LOG_ERROR, value: 2}
      - {name: RU_LOG_DEBUG, value: 3}

  - enum: ru_team
    values:
      - {name: RU_TEAM_UNASSIGNED, value: 0}
      - {name: RU_TEAM_SPECTATOR, value: 1}
      - {name: RU_TEAM_T, value: 2}
      - {name: RU_TEAM_CT, value: 3}

  - struct: ru_command_ctx
    members:
      - {field: struct_size, type: size as uint32_t}
      - {field: steamid64, type: uint64_t}
      - {field: slot, type: int}
      - {field: is_console, type: bool as int}
      - {field: name, type: string}
      - {field: text, type: string}
      - {field: argc, type: int}
      - {field: argv, type: strings len=argc}

  - {callback: ru_command_fn, params: {user: context, ctx: const ru_command_ctx*}, thread: game}

  - enum: ru_chat_flags
    naming: none
    flags: true
    values:
      - {name: RU_CHAT_RAW, value: 0x1}

  - struct: ru_tick_info
    members:
      - {field: struct_size, type: size as uint32_t}
      - {field: frame, type: uint64_t}
      - {field: now, type: double}

  - {callback: ru_tick_fn, params: {user: context, tick: const ru_tick_info*}, thread: game}
  - {callback: ru_task_fn, params: {user: context}, thread: game}

  - enum: ru_event_type
    values:
      - {name: RU_EVENT_ANY, value: 0}
      - {name: RU_EVENT_MAP_START, value: 1}
      - {name: RU_EVENT_MATCH_START, value: 2}
      - {name: RU_EVENT_ROUND_START, value: 3}
      - {name: RU_EVENT_ROUND_END, value: 4}
      - {name: RU_EVENT_PLAYER_CONNECT, value: 5}
      - {name: RU_EVENT_PLAYER_DISCONNECT, value: 6}
      - {name: RU_EVENT_PLAYER_TEAM, value: 7}
      - {name: RU_EVENT_TYPE_COUNT_, role: count}

  - enum: ru_event_source
    values:
      - {name: RU_SOURCE_ENGINE, value: 0}
      - {name: RU_SOURCE_LOG, value: 1}

  - struct: ru_event
    members:
      - {field: struct_size, type: size as uint32_t}
      - {field: type, type: ru_event_type as uint32_t}
      - {field: source, type: ru_event_source as uint32_t}
      - {field: slot, type: int}
      - {field: steamid64, type: uint64_t}
      - {field: name, type: string}
      - {field: map, type: string}
      - {field: team, type: ru_team as int}
      - {field: old_team, type: ru_team as int}
      - {field: winner, type: ru_team as int}
      - {field: reason, type: int}
      - {field: round, type: int}
      - {field: team_ct_score, type: int}
      - {field: team_t_score, type: int}

  - {callback: ru_event_fn, params: {user: context, ev: const ru_event*}, thread: game}

  - table: ru_api
    self: ru_plugin*
    thread: any
    members:
      - {field: struct_size, type: size as uint32_t}
      - {field: api_version, type: version as uint32_t}
      - {field: core_version, type: string lifetime=process}
      - {field: self, type: self}
      - {func: log, params: {level: ru_log_level as int, msg: string}, after_unload: true}
      - {func: server_command, params: {cmd: string}, returns: ok as int, thread: game}
      - {func: chat_all, params: {msg: string, flags: ru_chat_flags as uint32_t}, returns: ok as int, thread: game}
      - {func: chat_to_slot, params: {slot: int, msg: string}, returns: ok as int, thread: game}
      - func: register_chat_command
        params: {name: string, fn: ru_command_fn lifetime=plugin, user: context}
        returns: ru_handle
        thread: game
      - func: register_console_command
        params: {name: string, fn: ru_command_fn lifetime=plugin, user: context}
        returns: ru_handle
        thread: game
      - {func: on_tick, params: {fn: ru_tick_fn lifetime=plugin, user: context}, returns: ru_handle, thread: game}
      - func: subscribe
        params: {type: ru_event_type as uint32_t, fn: ru_event_fn lifetime=plugin, user: context}
        returns: ru_handle
        thread: game
      - {func: unregister, params: {handle: releases ru_handle}, returns: ok as int, thread: game}
      - {func: post_to_game_thread, params: {fn: ru_task_fn lifetime=once, user: context}, returns: ok as int}
      - {func: slot_for_steamid, params: {steamid64: uint64_t}, returns: int, thread: game, refused: -1}
      - {func: data_dir, returns: string lifetime=plugin}

  - struct: ru_plugin_info
    members:
      - {field: struct_size, type: size as uint32_t}
      - {field: api_version, type: version as uint32_t}
      - {field: name, type: string}
      - {field: version, type: optional string}
      - {field: author, type: optional string}
      - {field: description, type: optional string}

  - export: readyup_plugin_info
    role: info
    returns: nullable const ru_plugin_info* lifetime=plugin
    thread: game
    pointer_type: readyup_plugin_info_fn
    symbol_macro: READYUP_PLUGIN_INFO_SYMBOL

  - export: readyup_plugin_load
    role: load
    params: {api: const ru_api* lifetime=plugin, core_api_version: version as uint32_t}
    returns: status as int
    thread: game
    pointer_type: readyup_plugin_load_fn
    symbol_macro: READYUP_PLUGIN_LOAD_SYMBOL

  - export: readyup_plugin_unload
    role: unload
    thread: game
    pointer_type: readyup_plugin_unload_fn
    symbol_macro: READYUP_PLUGIN_UNLOAD_SYMBOL

  - snippet: RU_PRINTF
    c: |
      #if defined(__GNUC__) && defined(__MINGW_PRINTF_FORMAT)
      #define RU_PRINTF(fmt_idx, va_idx) __attribute__((format(__MINGW_PRINTF_FORMAT, fmt_idx, va_idx)))
      #elif defined(__GNUC__) || defined(__clang__)
      #define RU_PRINTF(fmt_idx, va_idx) __attribute__((format(printf, fmt_idx, va_idx)))
      #else
      #define RU_PRINTF(fmt_idx, va_idx)
      #endif

  - snippet: ru_logf
    c: |
      RU_PRINTF(3, 4)
      static inline void ru_logf(const ru_api *api, int level, const char *fmt, ...) {
          char line[1024];
          va_list args;
          if (!api || !fmt) return;
          va_start(args, fmt);
          if (vsnprintf(line, sizeof line, fmt, args) < 0) line[0] = '\0';
          va_end(args);
          api->log(api->self, level, line);
      }
