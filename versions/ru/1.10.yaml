# ru@1.10, as released. Written by abigen freeze: never edit it.
# snapshot: 1
# fingerprint: sha256:2ae1a85d8a1b7792333fbaf7394aefc5696d933899be5f18d911229c2beebe16
format: 1
output: {include: "", reference: "", versions: ""}
api: ru
released: 1.10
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
waivers:
  - rule: tail-padding
    subject: ru_player.userid
    reason: It shipped this way in 1.2. Plugins test the core's version to know whether it is filled in.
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

  - enum: ru_command_flags
    since: 1.2
    naming: none
    flags: true
    values:
      - {name: RU_CMD_HIDE, value: 0x1}
      - {name: RU_CMD_OBSERVE, value: 0x2}

  - enum: ru_chat_flags
    naming: none
    flags: true
    values:
      - {name: RU_CHAT_RAW, value: 0x1}

  - {const: RU_HTML_PRIO_INFO, since: 1.6, value: 10}
  - {const: RU_HTML_PRIO_HUD, since: 1.6, value: 50}
  - {const: RU_HTML_PRIO_NOTICE, since: 1.6, value: 70}
  - {const: RU_HTML_PRIO_MENU, since: 1.6, value: 80}
  - {const: RU_HTML_PRIO_ALERT, since: 1.6, value: 90}

  - struct: ru_tick_info
    members:
      - {field: struct_size, type: size as uint32_t}
      - {field: frame, type: uint64_t}
      - {field: now, type: double}
      - {field: simulating, since: 1.2, type: bool as int}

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
  - {opaque: ru_game_event, since: 1.1}

  - callback: ru_game_event_fn
    since: 1.1
    params: {user: context, name: string, ev: const ru_game_event*}
    thread: game

  - {callback: ru_log_line_fn, since: 1.1, params: {user: context, line: string}, thread: game}

  - struct: ru_player
    since: 1.1
    min_size: 28
    members:
      - {field: struct_size, type: size as uint32_t}
      - {field: slot, type: int}
      - {field: steamid64, type: uint64_t}
      - {field: team, type: ru_team as int}
      - {field: is_bot, type: bool as int}
      - {field: connected, type: bool as int}
      - {field: name, type: "string as char[128]"}
      - {field: userid, since: 1.2, type: int}

  - callback: ru_player_fn
    since: 1.1
    params: {user: context, player: const ru_player*}
    returns: bool as int
    thread: game

  - callback: ru_admin_provider_fn
    since: 1.1
    params: {user: context, steamid64: uint64_t}
    returns: int
    thread: any

  - enum: ru_entity_system_status
    since: 1.1
    naming: none
    values:
      - {name: RU_ENTSYS_PENDING, value: 0}
      - {name: RU_ENTSYS_OK, value: 1}
      - {name: RU_ENTSYS_FAILED, value: 2}

  - enum: ru_bodygroup_result
    since: 1.1
    values:
      - {name: RU_BODYGROUP_OK, value: 0}
      - {name: RU_BODYGROUP_UNAVAILABLE, value: 1}
      - {name: RU_BODYGROUP_NO_MODEL, value: 2}
      - {name: RU_BODYGROUP_NO_GROUP, value: 3}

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
      - func: center_html_to_slot
        since: 1.1
        params: {slot: int, html: string, seconds: int}
        returns: ok as int
        thread: game
      - {func: center_html_all, since: 1.1, params: {html: string, seconds: int}, returns: int, thread: game}
      - {func: get_player, since: 1.1, params: {slot: int, out: out ru_player*}, returns: ok as int, thread: game}
      - func: get_player_by_steamid
        since: 1.1
        params: {steamid64: uint64_t, out: out ru_player*}
        returns: ok as int
        thread: game
      - func: for_each_player
        since: 1.1
        params: {fn: ru_player_fn lifetime=call, user: context}
        returns: int
        thread: game
      - func: subscribe_game_event
        since: 1.1
        params: {name: string, fn: ru_game_event_fn lifetime=plugin, user: context}
        returns: ru_handle
        thread: game
      - func: ev_get_int
        since: 1.1
        params: {ev: const ru_game_event*, key: string, def: int}
        returns: int
        thread: game
        refused: def
      - func: ev_get_float
        since: 1.1
        params: {ev: const ru_game_event*, key: string, def: double}
        returns: double
        thread: game
        refused: def
      - func: ev_get_uint64
        since: 1.1
        params: {ev: const ru_game_event*, key: string, def: uint64_t}
        returns: uint64_t
        thread: game
        refused: def
      - func: ev_get_string
        since: 1.1
        params: {ev: const ru_game_event*, key: string, def: optional string}
        returns: string lifetime=callback
        thread: game
        refused: def
      - func: ev_get_player_slot
        since: 1.1
        params: {ev: const ru_game_event*, key: string}
        returns: int
        thread: game
        refused: -1
      - func: ev_get_player_controller
        since: 1.1
        params: {ev: const ru_game_event*, key: string}
        returns: nullable void* lifetime=frame
        thread: game
        needs: engine
      - func: ev_get_player_pawn
        since: 1.1
        params: {ev: const ru_game_event*, key: string}
        returns: nullable void* lifetime=frame
        thread: game
        needs: engine
      - func: subscribe_log_line
        since: 1.1
        params: {fn: ru_log_line_fn lifetime=plugin, user: context}
        returns: ru_handle
        thread: game
      - func: schema_offset
        since: 1.1
        params: {class_name: string, field_name: string}
        returns: int
        thread: game
        needs: engine
        refused: -1
      - func: entity_system_status
        since: 1.1
        returns: ru_entity_system_status as int
        thread: game
        needs: engine
        unavailable: RU_ENTSYS_FAILED
      - func: entity_by_index
        since: 1.1
        params: {index: int}
        returns: nullable void* lifetime=frame
        thread: game
        needs: engine
      - func: entity_from_handle
        since: 1.1
        params: {handle: uint32_t}
        returns: nullable void* lifetime=frame
        thread: game
        needs: engine
      - func: entity_handle_of
        since: 1.1
        params: {entity: void*}
        returns: uint32_t
        thread: game
        needs: engine
        refused: 4294967295
      - func: entity_classname
        since: 1.1
        params: {entity: void*}
        returns: nullable string lifetime=frame
        thread: game
        needs: engine
      - func: entity_mark_changed
        since: 1.1
        params: {entity: void*}
        returns: ok as int
        thread: game
        needs: engine
      - func: econ_attr_set_by_name
        since: 1.1
        params: {attribute_list: void*, name: string, value: double}
        returns: ok as int
        thread: game
        needs: engine
      - func: entity_change_subclass
        since: 1.1
        params: {entity: void*, subclass: string}
        returns: ok as int
        thread: game
        needs: engine
      - func: entity_set_model
        since: 1.1
        params: {entity: void*, model: string}
        returns: ok as int
        thread: game
        needs: engine
      - func: entity_set_bodygroup_by_name
        since: 1.1
        params: {entity: void*, group: string, value: int}
        returns: ru_bodygroup_result as int
        thread: game
        needs: engine
        refused: RU_BODYGROUP_UNAVAILABLE
      - func: set_round_termination_suppressed
        since: 1.1
        params: {suppress: bool as int}
        returns: ok as int
        thread: game
        needs: engine
      - func: set_chat_name_prefix
        since: 1.1
        params: {steamid64: uint64_t, prefix: optional string}
        returns: ok as int
        thread: game
      - {func: is_admin, since: 1.1, params: {steamid64: uint64_t}, returns: bool as int, after_unload: true}
      - func: set_admin_provider
        since: 1.1
        params: {fn: nullable ru_admin_provider_fn lifetime=plugin, user: context}
        returns: ok as int
        thread: game
      - func: config_get
        since: 1.1
        params: {key: string, buf: nullable out string len=len, len: uint32_t}
        returns: length as int
        thread: game
        refused: -1
      - {func: debug_enabled, since: 1.1, returns: bool as int, after_unload: true}
      - {func: config_dir, since: 1.1, returns: string lifetime=process, after_unload: true}
      - func: provide_interface
        since: 1.1
        params: {name: string, version: uint32_t, iface: void* lifetime=plugin}
        returns: ok as int
        thread: game
      - func: get_interface
        since: 1.1
        params: {name: string, min_version: uint32_t}
        returns: nullable void* lifetime=callback
        thread: game
      - func: stash_put
        since: 1.1
        params: {key: string, data: bytes len=len max=1048576, len: uint32_t}
        returns: ok as int
        thread: game
      - func: stash_get
        since: 1.1
        params: {key: string, buf: nullable out bytes len=cap, cap: uint32_t}
        returns: length as int
        thread: game
        refused: -1
      - {func: log_untagged, since: 1.2, params: {level: ru_log_level as int, msg: string}, after_unload: true}
      - func: register_chat_command_ex
        since: 1.2
        params: {name: string, flags: ru_command_flags as uint32_t, fn: ru_command_fn lifetime=plugin, user: context}
        returns: ru_handle
        thread: game
      - func: register_console_command_ex
        since: 1.2
        params: {name: string, flags: ru_command_flags as uint32_t, fn: ru_command_fn lifetime=plugin, user: context}
        returns: ru_handle
        thread: game
      - func: register_ru_subcommand
        since: 1.2
        params: {name: string, fn: ru_command_fn lifetime=plugin, user: context}
        returns: ru_handle
        thread: game
      - func: on_frame
        since: 1.2
        params: {fn: ru_tick_fn lifetime=plugin, user: context}
        returns: ru_handle
        thread: game
      - {func: feature_state, since: 1.2, params: {name: string}, returns: int, thread: game, refused: -1}
      - {func: current_map, since: 1.2, returns: string lifetime=callback, thread: game}
      - func: entity_set_abs_origin
        since: 1.3
        params: {entity: void*, origin: const float* count=3}
        returns: ok as int
        thread: game
        needs: engine
      - func: workshop_download_progress
        since: 1.4
        params: {workshop_id: uint64_t, downloaded: nullable out uint64_t*, total: nullable out uint64_t*}
        returns: ok as int
        needs: engine
        after_unload: true
      - {func: entity_remove, since: 1.5, params: {entity: void*}, returns: ok as int, thread: game, needs: engine}
      - func: center_html_to_slot_prio
        since: 1.6
        params: {slot: int, html: string, seconds: int, priority: int}
        returns: int
        thread: game
      - func: center_html_all_prio
        since: 1.6
        params: {html: string, seconds: int, priority: int}
        returns: int
        thread: game
      - {func: center_html_release, since: 1.6, params: {slot: int}, thread: game}
      - func: player_give_item
        since: 1.7
        params: {slot: int, classname: string}
        returns: nullable void* lifetime=frame
        thread: game
        needs: engine
      - func: surface_function
        since: 1.8
        params: {key: string}
        returns: nullable void*
        thread: game
        needs: engine
      - func: hook_function
        since: 1.8
        params: {key: string, detour: void* lifetime=plugin, trampoline: out void**}
        returns: ok as int
        thread: game
        needs: engine
      - func: hook_vtable
        since: 1.8
        params: {key: string, object: const void*, replacement: void* lifetime=plugin, original: out void**}
        returns: ok as int
        thread: game
        needs: engine
      - func: license_player_line
        since: 1.9
        params: {buf: nullable out string len=len, len: uint32_t}
        returns: length as int
        after_unload: true
        refused: -1
      - func: set_core_setting
        since: 1.10
        params: {key: string, value: optional string}
        returns: ok as int
        thread: game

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
