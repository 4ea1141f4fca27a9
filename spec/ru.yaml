api: ru
title: Ready Up
doc: |
  The Ready Up plugin API. A plugin is a shared library that exports
  readyup_plugin_info, readyup_plugin_load and readyup_plugin_unload, imports
  nothing from the core, and reaches it through the ru_api table.

  Ownership never crosses the boundary: the core copies what it keeps, and what
  it lends to a callback is gone when the callback returns. Let no exception
  escape into the core.
released: 1.22
header: readyup/plugin_api.h
includes: [stdarg.h, stddef.h, stdint.h, stdio.h]
prefix: ru
macros:
  major: READYUP_PLUGIN_API_VERSION_MAJOR
  minor: READYUP_PLUGIN_API_VERSION_MINOR
  version: READYUP_PLUGIN_API_VERSION
  major_of: RU_API_VERSION_MAJOR
  minor_of: RU_API_VERSION_MINOR
  has: RU_API_HAS
  target: RU_API_TARGET_MINOR
  export: READYUP_PLUGIN_EXPORT
go: {plugin: sdk/go/ruapi, host: core/ru/ruhost}

waivers:
  - rule: tail-padding
    subject: ru_player.userid
    reason: It shipped this way in 1.2. Plugins test the core's version to know whether it is filled in.

decls:
  - {opaque: ru_plugin, doc: "One load of one plugin. The handle stays safe to pass after unload."}
  - {alias: ru_handle, type: uint64_t, handle: true, doc: "Names a registration, and is never reused. 0 means the core refused it."}

  - enum: ru_log_level
    doc: How a log line is marked.
    values:
      - {name: RU_LOG_INFO, value: 0, doc: "Unmarked, as is any level the core does not know."}
      - {name: RU_LOG_WARN, value: 1, doc: A warning.}
      - {name: RU_LOG_ERROR, value: 2, doc: An error.}
      - {name: RU_LOG_DEBUG, value: 3, doc: Printed only while the core's debug setting is on.}

  - enum: ru_team
    doc: The side that a player is on.
    values:
      - {name: RU_TEAM_UNASSIGNED, value: 0, doc: Has not joined a side.}
      - {name: RU_TEAM_SPECTATOR, value: 1, doc: Spectators.}
      - {name: RU_TEAM_T, value: 2, doc: Terrorists.}
      - {name: RU_TEAM_CT, value: 3, doc: Counter-terrorists.}

  # Commands and chat

  - struct: ru_command_ctx
    doc: A command as it was typed. Copy whatever must outlive the callback.
    members:
      - {field: struct_size, type: size as uint32_t}
      - {field: steamid64, type: uint64_t, doc: "The sender, or 0 for the console."}
      - {field: slot, type: int, doc: "The sender's slot, or -1 for the console or an unknown slot."}
      - {field: is_console, type: bool as int, doc: "Set for the console and the remote console, clear for chat."}
      - {field: name, type: string, doc: "The sender's name, or \"Console\"."}
      - {field: text, type: string, doc: "The whole line, trimmed, in its original case."}
      - {field: argc, type: int, doc: "How many words the line has, the command included."}
      - {field: argv, type: strings len=argc, doc: "The words, followed by a NULL."}

  - callback: ru_command_fn
    doc: Runs a chat command, a console command or an ru subcommand.
    params: {user: context, ctx: const ru_command_ctx*}
    thread: game

  - enum: ru_command_flags
    since: 1.2
    naming: none
    flags: true
    doc: Options for registering a command.
    values:
      - {name: RU_CMD_HIDE, value: 1, doc: "Chat commands: keep the line out of public chat, if the core can."}
      - {name: RU_CMD_OBSERVE, value: 2, doc: "Console commands: see the line without claiming the name or consuming it."}

  - callback: ru_client_command_filter_fn
    since: 1.14
    doc: >-
      Sees a player's console command before the engine does, and returns exactly 1
      to block it. argv starts with the command and has no NULL at its end.
      steamid64 may be 0.
    params: {user: context, slot: int, steamid64: uint64_t, cmd: string, argc: int, argv: strings len=argc}
    returns: int
    thread: game

  - enum: ru_chat_flags
    naming: none
    flags: true
    doc: Options for a chat message.
    values:
      - {name: RU_CHAT_RAW, value: 1, doc: Send it without the core's prefix.}
      - {name: RU_CHAT_IMPORTANT, value: 2, since: 1.14, doc: "Highlight it and send it three times. Overrides RU_CHAT_RAW; older cores ignore it."}

  - {const: RU_HTML_PRIO_INFO, value: 10, since: 1.6, doc: The lowest priority of a centre panel.}
  - {const: RU_HTML_PRIO_HUD, value: 50, since: 1.6, doc: "A status panel that is redrawn, and any panel shown without a priority."}
  - {const: RU_HTML_PRIO_NOTICE, value: 70, since: 1.6, doc: A short notice.}
  - {const: RU_HTML_PRIO_MENU, value: 80, since: 1.6, doc: A menu.}
  - {const: RU_HTML_PRIO_ALERT, value: 90, since: 1.6, doc: Something that cannot wait.}

  # Frames and tasks

  - struct: ru_tick_info
    doc: The frame that is running.
    members:
      - {field: struct_size, type: size as uint32_t}
      - {field: frame, type: uint64_t, doc: "Counts simulating frames from 1, across reloads."}
      - {field: now, type: double, doc: Seconds on CLOCK_MONOTONIC.}
      - {field: simulating, type: bool as int, since: 1.2, doc: Whether the world advances in this frame. Always set for on_tick.}
      - {field: game_time, type: double, since: 1.20, doc: "Seconds on the engine's clock, or NaN if not known."}

  - callback: ru_tick_fn
    doc: Runs once a frame, for on_tick or on_frame.
    params: {user: context, tick: const ru_tick_info*}
    thread: game

  - callback: ru_task_fn
    doc: Work handed to the game thread. If its plugin unloads first, it is dropped without a call.
    params: {user: context}
    thread: game

  # Events

  - enum: ru_event_type
    doc: What happened, and so which fields of ru_event are set.
    values:
      - {name: RU_EVENT_ANY, value: 0, doc: Subscribes to every type. No event has it.}
      - {name: RU_EVENT_MAP_START, value: 1, doc: A map has loaded.}
      - {name: RU_EVENT_MATCH_START, value: 2, doc: "Warmup is over, or the game restarted."}
      - {name: RU_EVENT_ROUND_START, value: 3, doc: "With round, if it is known."}
      - {name: RU_EVENT_ROUND_END, value: 4, doc: "With winner, reason and round, and the scores if they are known."}
      - {name: RU_EVENT_PLAYER_CONNECT, value: 5, doc: "With slot, steamid64 and name."}
      - {name: RU_EVENT_PLAYER_DISCONNECT, value: 6, doc: "With slot, steamid64, name and reason."}
      - {name: RU_EVENT_PLAYER_TEAM, value: 7, doc: "With slot, steamid64, name, team and old_team."}
      - {name: RU_EVENT_TYPE_COUNT_, role: count}

  - enum: ru_event_source
    doc: How the core learned of an event.
    values:
      - {name: RU_SOURCE_ENGINE, value: 0, doc: From the engine itself.}
      - {name: RU_SOURCE_LOG, value: 1, doc: From a line of the server log.}

  - struct: ru_event
    doc: A step in the life of a map, a round or a player. Fields that do not apply are 0 or empty, unless they say otherwise.
    members:
      - {field: struct_size, type: size as uint32_t}
      - {field: type, type: ru_event_type as uint32_t, doc: What happened.}
      - {field: source, type: ru_event_source as uint32_t, doc: Who reported it.}
      - {field: slot, type: int, doc: "The player's slot, or -1."}
      - {field: steamid64, type: uint64_t, doc: The player's id.}
      - {field: name, type: string, doc: The player's name.}
      - {field: map, type: string, doc: "The map when the event was queued, for every type. Empty before the first map."}
      - {field: team, type: ru_team as int, doc: The side that the player joined.}
      - {field: old_team, type: ru_team as int, doc: The side that the player left.}
      - {field: winner, type: ru_team as int, doc: The side that won the round.}
      - {field: reason, type: int, doc: The engine's code for why the round ended or the player left.}
      - {field: round, type: int, doc: "The round, counting from 1."}
      - {field: team_ct_score, type: int, doc: "The counter-terrorists' score, or -1."}
      - {field: team_t_score, type: int, doc: "The terrorists' score, or -1."}

  - callback: ru_event_fn
    doc: Hears an event, in the frame after it was queued.
    params: {user: context, ev: const ru_event*}
    thread: game

  - {opaque: ru_game_event, since: 1.1, doc: "An engine event, to be read with the ev_get functions before its callback returns."}

  - callback: ru_game_event_fn
    since: 1.1
    doc: Hears an engine event while the engine raises it. name is in lower case.
    params: {user: context, name: string, ev: const ru_game_event*}
    thread: game

  - callback: ru_log_line_fn
    since: 1.1
    doc: Hears a line of the server's log. The core's own lines are left out.
    params: {user: context, line: string}
    thread: game

  - callback: ru_cvar_fn
    since: 1.11
    doc: Hears the answer to cvar_query. value is NULL if there is no such variable or no answer came.
    params: {user: context, name: string, value: nullable string}
    thread: game

  # Players

  - struct: ru_player
    since: 1.1
    min_size: 28
    doc: A connected player. Set struct_size before asking the core to fill one in; it writes no further than that.
    members:
      - {field: struct_size, type: size as uint32_t}
      - {field: slot, type: int, doc: "The player's slot, or -1 for a bot or an unknown slot."}
      - {field: steamid64, type: uint64_t, doc: "The player's id, or 0 for a bot."}
      - {field: team, type: ru_team as int, doc: The player's side.}
      - {field: is_bot, type: bool as int, doc: Set for a bot.}
      - {field: connected, type: bool as int, doc: Always set.}
      - {field: name, type: "string as char[128]", doc: "The player's name, cut to fit."}
      - {field: userid, type: int, since: 1.2, doc: "The number that kickid takes and the log shows, or -1 if not known. Bots have one too."}

  - callback: ru_player_fn
    since: 1.1
    doc: Visits one player for for_each_player, and returns 0 to stop there.
    params: {user: context, player: const ru_player*}
    returns: bool as int
    thread: game

  - callback: ru_admin_provider_fn
    since: 1.1
    doc: >-
      Says whether a player is an admin: 1 for yes, 0 for no, -1 for no opinion.
      It runs on the thread that called is_admin, and may block.
    params: {user: context, steamid64: uint64_t}
    returns: int
    cpp_thrown: -1
    thread: any

  # Entities

  - enum: ru_entity_system_status
    since: 1.1
    naming: none
    doc: Whether entities can be looked up.
    values:
      - {name: RU_ENTSYS_PENDING, value: 0, doc: "Not yet, as before the first map."}
      - {name: RU_ENTSYS_OK, value: 1, doc: They can.}
      - {name: RU_ENTSYS_FAILED, value: 2, doc: "They cannot, and waiting will not help."}

  - enum: ru_bodygroup_result
    since: 1.1
    doc: What came of entity_set_bodygroup_by_name. Success is 0.
    values:
      - {name: RU_BODYGROUP_OK, value: 0, doc: The group was set.}
      - {name: RU_BODYGROUP_UNAVAILABLE, value: 1, doc: "The core refused the call, or the engine cannot do it."}
      - {name: RU_BODYGROUP_NO_MODEL, value: 2, doc: The model has not loaded; try again later.}
      - {name: RU_BODYGROUP_NO_GROUP, value: 3, doc: The model has no such group.}

  - enum: ru_grenade_type
    since: 1.12
    naming: none
    doc: The projectiles that grenade_spawn can launch.
    values:
      - {name: RU_GRENADE_SMOKE, value: 1}
      - {name: RU_GRENADE_FLASH, value: 2}
      - {name: RU_GRENADE_HE, value: 3}
      - {name: RU_GRENADE_MOLOTOV, value: 4}
      - {name: RU_GRENADE_INCENDIARY, value: 5}
      - {name: RU_GRENADE_DECOY, value: 6}

  - struct: ru_grenade_spawn
    since: 1.12
    doc: A projectile for grenade_spawn to launch.
    members:
      - {field: struct_size, type: size as uint32_t}
      - {field: type, type: ru_grenade_type as uint32_t, doc: What to launch.}
      - {field: origin, type: "float[3]", doc: Where it starts. Each coordinate is finite and at most 32768 from zero.}
      - {field: angles, type: "float[3]", doc: "Pitch, yaw and roll."}
      - {field: velocity, type: "float[3]", doc: "In units a second, less than 10000 along each axis."}
      - {field: angular_velocity, type: "float[3]", doc: "Its spin, which the engine is free to ignore."}
      - {field: owner_slot, type: int, doc: "The thrower, who must have a pawn, or -1 for none."}

  # The table

  - table: ru_api
    doc: >-
      What the core offers a plugin. Each load gets its own copy, which is never
      freed. No function within struct_size is NULL, so testing for one member
      also vouches for those before it.
    self: ru_plugin*
    thread: game
    members:
      - {field: struct_size, type: size as uint32_t}
      - {field: api_version, type: version as uint32_t, doc: The version of this API that the core implements.}
      - {field: core_version, type: string lifetime=process, doc: "The core's own release, for display."}
      - {field: self, type: self, doc: The first argument of every function below.}

      - func: log
        doc: Writes a line to the log under the plugin's name, less any line ending.
        params: {level: ru_log_level as int, msg: string}
        thread: any
        after_unload: true
      - func: server_command
        doc: Queues a line for the server console, exactly as given. Fails if it is empty or there is no console.
        params: {cmd: string}
        returns: ok as int
      - func: chat_all
        doc: Says msg to everyone, after the core's prefix. Fails if msg is empty.
        params: {msg: string, flags: ru_chat_flags as uint32_t}
        returns: ok as int
      - func: chat_to_slot
        doc: Says msg to one player, with no prefix. Fails if msg is empty or the slot cannot be reached.
        params: {slot: int, msg: string}
        returns: ok as int
      - func: register_chat_command
        doc: >-
          Claims a chat command: "." or "!", then 1 to 31 of a-z, 0-9, "_" and "-",
          in either case. Refused if the name is malformed, reserved or taken.
        params: {name: string, fn: ru_command_fn lifetime=plugin, user: context}
        returns: ru_handle
      - func: register_console_command
        doc: >-
          Claims a console command: a letter, then 1 to 47 of a-z, 0-9 and "_", in
          either case. Refused if the name is malformed, reserved or taken.
        params: {name: string, fn: ru_command_fn lifetime=plugin, user: context}
        returns: ru_handle
      - func: on_tick
        doc: Calls fn in every frame that simulates.
        params: {fn: ru_tick_fn lifetime=plugin, user: context}
        returns: ru_handle
      - func: subscribe
        doc: Calls fn for each event of one type, or of all with RU_EVENT_ANY. Refused if the core does not know the type.
        params: {type: ru_event_type as uint32_t, fn: ru_event_fn lifetime=plugin, user: context}
        returns: ru_handle
      - func: unregister
        doc: Ends one of this plugin's registrations at once, even from inside its callback. Unloading ends them all.
        params: {handle: releases ru_handle}
        returns: ok as int
      - func: post_to_game_thread
        doc: >-
          Queues fn for the next frame. Fails if 4096 tasks are waiting or the plugin
          is unloading; fn then never runs.
        params: {fn: ru_task_fn lifetime=once, user: context}
        returns: ok as int
        thread: any
      - func: slot_for_steamid
        doc: Returns a player's slot, or -1 if they are not here.
        params: {steamid64: uint64_t}
        returns: int
        refused: -1
      - func: data_dir
        doc: Returns the folder for this plugin's files, with no slash at its end.
        returns: string lifetime=plugin
        thread: any

      - func: center_html_to_slot
        since: 1.1
        doc: Shows one player a centre panel at RU_HTML_PRIO_HUD, for a second or more.
        params: {slot: int, html: string, seconds: int}
        returns: ok as int
      - func: center_html_all
        since: 1.1
        doc: Shows every human a centre panel at RU_HTML_PRIO_HUD, and returns how many got it.
        params: {html: string, seconds: int}
        returns: int
      - func: get_player
        since: 1.1
        doc: Describes the human in a slot. Fails for a bot or an empty slot, leaving out as it was.
        params: {slot: int, out: out ru_player*}
        returns: ok as int
      - func: get_player_by_steamid
        since: 1.1
        doc: Describes the human with an id. Fails if there is none, leaving out as it was.
        params: {steamid64: uint64_t, out: out ru_player*}
        returns: ok as int
      - func: for_each_player
        since: 1.1
        doc: Calls fn for each human, then each bot, and returns the number of calls.
        params: {fn: ru_player_fn lifetime=call, user: context}
        returns: int
      - func: subscribe_game_event
        since: 1.1
        doc: >-
          Calls fn for each engine event of a name: 1 to 64 of a-z, 0-9 and "_". A
          name that the engine never raises is accepted all the same.
        params: {name: string, fn: ru_game_event_fn lifetime=plugin, user: context}
        returns: ru_handle
      - func: ev_get_int
        since: 1.1
        doc: Returns an event's integer, or def if it has no such key.
        params: {ev: const ru_game_event*, key: string, def: int}
        returns: int
        refused: def
      - func: ev_get_float
        since: 1.1
        doc: Returns an event's number, which has a float's precision, or def if it has no such key.
        params: {ev: const ru_game_event*, key: string, def: double}
        returns: double
        refused: def
      - func: ev_get_uint64
        since: 1.1
        doc: Returns an event's 64-bit integer, or def if it has no such key.
        params: {ev: const ru_game_event*, key: string, def: uint64_t}
        returns: uint64_t
        refused: def
      - func: ev_get_string
        since: 1.1
        doc: Returns an event's text, or def if it has no such key.
        params: {ev: const ru_game_event*, key: string, def: optional string}
        returns: string lifetime=callback
        refused: def
      - func: ev_get_player_slot
        since: 1.1
        doc: Returns the slot, 0 to 63, of the player under an event's key, or -1.
        params: {ev: const ru_game_event*, key: string}
        returns: int
        refused: -1
      - func: ev_get_player_controller
        since: 1.1
        doc: Returns the controller entity of the player under an event's key.
        params: {ev: const ru_game_event*, key: string}
        returns: nullable void* lifetime=frame
        needs: engine
      - func: ev_get_player_pawn
        since: 1.1
        doc: Returns the pawn entity of the player under an event's key.
        params: {ev: const ru_game_event*, key: string}
        returns: nullable void* lifetime=frame
        needs: engine
      - func: subscribe_log_line
        since: 1.1
        doc: Calls fn for each line of the server's log.
        params: {fn: ru_log_line_fn lifetime=plugin, user: context}
        returns: ru_handle
      - func: schema_offset
        since: 1.1
        doc: Returns the byte offset of a field, own or inherited, in an engine class, or -1 if it is not known.
        params: {class_name: string, field_name: string}
        returns: int
        refused: -1
        needs: engine
      - func: entity_system_status
        since: 1.1
        doc: Says whether entities can be looked up. Until they can, every lookup gives NULL.
        returns: ru_entity_system_status as int
        unavailable: RU_ENTSYS_FAILED
        needs: engine
      - func: entity_by_index
        since: 1.1
        doc: Returns the entity at an index. 0 is the world, and slot + 1 is a player's controller.
        params: {index: int}
        returns: nullable void* lifetime=frame
        needs: engine
      - func: entity_from_handle
        since: 1.1
        doc: Returns the entity that an engine handle names, if it still exists.
        params: {handle: uint32_t}
        returns: nullable void* lifetime=frame
        needs: engine
      - func: entity_handle_of
        since: 1.1
        doc: Returns an entity's engine handle, which can be kept from frame to frame, or 0xFFFFFFFF.
        params: {entity: void*}
        returns: uint32_t
        refused: 0xFFFFFFFF
        needs: engine
      - func: entity_classname
        since: 1.1
        doc: Returns the name of an entity's class, which the engine owns.
        params: {entity: void*}
        returns: nullable string lifetime=frame
        needs: engine
      - func: entity_mark_changed
        since: 1.1
        doc: Makes the engine send the whole entity to the clients again.
        params: {entity: void*}
        returns: ok as int
        needs: engine
      - func: econ_attr_set_by_name
        since: 1.1
        doc: Sets an item's attribute, adding it if need be. The value is kept as a float.
        params: {attribute_list: void*, name: string, value: double}
        returns: ok as int
        needs: engine
      - func: entity_change_subclass
        since: 1.1
        doc: Gives an entity another subclass.
        params: {entity: void*, subclass: string}
        returns: ok as int
        needs: engine
      - func: entity_set_model
        since: 1.1
        doc: Gives an entity the model at a path, which must not be empty.
        params: {entity: void*, model: string}
        returns: ok as int
        needs: engine
      - func: entity_set_bodygroup_by_name
        since: 1.1
        doc: Chooses the variant of one part of an entity's model.
        params: {entity: void*, group: string, value: int}
        returns: ru_bodygroup_result as int
        refused: RU_BODYGROUP_UNAVAILABLE
        needs: engine
      - func: set_round_termination_suppressed
        since: 1.1
        doc: Stops rounds from ending, or lets them end again. This holds for the whole server and outlasts the plugin.
        params: {suppress: bool as int}
        returns: ok as int
        needs: engine
      - func: set_chat_name_prefix
        since: 1.1
        doc: >-
          Puts a tag before a player's chat lines until this plugin unloads or another
          sets one. An empty prefix removes this plugin's tag. Fails for id 0.
        params: {steamid64: uint64_t, prefix: optional string}
        returns: ok as int
      - func: is_admin
        since: 1.1
        doc: Says whether any admin provider vouches for a player. It may block, and id 0 is never an admin.
        params: {steamid64: uint64_t}
        returns: bool as int
        thread: any
        after_unload: true
      - func: set_admin_provider
        since: 1.1
        doc: Makes fn this plugin's one admin provider. NULL leaves it with none.
        params: {fn: nullable ru_admin_provider_fn lifetime=plugin, user: context}
        returns: ok as int
      - func: config_get
        since: 1.1
        doc: Reads one of this plugin's settings from the config files. If it is not set, returns -1 and leaves buf alone.
        params: {key: string, buf: nullable out string len=len, len: uint32_t}
        returns: length as int
        refused: -1
      - func: debug_enabled
        since: 1.1
        doc: Says whether the core's debug setting is on.
        returns: bool as int
        thread: any
        after_unload: true
      - func: config_dir
        since: 1.1
        doc: Returns the folder of readyup.cfg.
        returns: string lifetime=process
        thread: any
        after_unload: true
      - func: provide_interface
        since: 1.1
        doc: >-
          Offers iface to other plugins under a name, replacing this plugin's earlier
          offer. The core keeps the pointer and never writes through it. Fails if the
          name is empty or another plugin has it.
        params: {name: string, version: uint32_t, iface: void* lifetime=plugin}
        returns: ok as int
      - func: get_interface
        since: 1.1
        doc: >-
          Returns what is offered under a name at min_version or later. Look it up in
          every callback, since its provider may be reloaded in between.
        params: {name: string, min_version: uint32_t}
        returns: nullable void* lifetime=callback
      - func: stash_put
        since: 1.1
        doc: Keeps a copy of data, private to this plugin's name, across reloads but not restarts. A len of 0 erases the key.
        params: {key: string, data: bytes len=len max=1048576, len: uint32_t}
        returns: ok as int
      - func: stash_get
        since: 1.1
        doc: Reads what stash_put kept, without removing it. Returns -1 if there is no such key.
        params: {key: string, buf: nullable out bytes len=cap, cap: uint32_t}
        returns: length as int
        refused: -1

      - func: log_untagged
        since: 1.2
        doc: Like log, without the plugin's name.
        params: {level: ru_log_level as int, msg: string}
        thread: any
        after_unload: true
      - func: register_chat_command_ex
        since: 1.2
        doc: Like register_chat_command, and honours RU_CMD_HIDE.
        params: {name: string, flags: ru_command_flags as uint32_t, fn: ru_command_fn lifetime=plugin, user: context}
        returns: ru_handle
      - func: register_console_command_ex
        since: 1.2
        doc: Like register_console_command, and honours RU_CMD_OBSERVE.
        params: {name: string, flags: ru_command_flags as uint32_t, fn: ru_command_fn lifetime=plugin, user: context}
        returns: ru_handle
      - func: register_ru_subcommand
        since: 1.2
        doc: >-
          Claims "ru NAME" on the console and ".ru NAME" in chat, for a name of 1 to 32
          of a-z, 0-9, "_" and "-". fn finds the name in argv[1] and its arguments after it.
        params: {name: string, fn: ru_command_fn lifetime=plugin, user: context}
        returns: ru_handle
      - func: on_frame
        since: 1.2
        doc: Calls fn in every frame, simulating or not, after the on_tick callbacks.
        params: {fn: ru_tick_fn lifetime=plugin, user: context}
        returns: ru_handle
      - func: feature_state
        since: 1.2
        doc: >-
          Reports on a part of the core, such as "cmdbuf", "loglistener" or
          "events_live": 1 if it works, 0 if it is too early to tell, -1 if it is off or unknown.
        params: {name: string}
        returns: int
        refused: -1
      - func: current_map
        since: 1.2
        doc: Returns the map that started last, or "" if none has.
        returns: string lifetime=callback

      - func: entity_set_abs_origin
        since: 1.3
        doc: Moves an entity to a point on the map.
        params: {entity: void*, origin: const float* count=3}
        returns: ok as int
        needs: engine

      - func: workshop_download_progress
        since: 1.4
        doc: Reports the bytes fetched of a workshop item, and its size, which is 0 until known. Fails if there is nothing to report.
        params: {workshop_id: uint64_t, downloaded: nullable out uint64_t*, total: nullable out uint64_t*}
        returns: ok as int
        thread: any
        after_unload: true
        needs: engine

      - func: entity_remove
        since: 1.5
        doc: Deletes an entity at the end of the frame. The world and the players' controllers are refused.
        params: {entity: void*}
        returns: ok as int
        needs: engine

      - func: center_html_to_slot_prio
        since: 1.6
        doc: >-
          Shows one player a centre panel at a priority such as RU_HTML_PRIO_MENU.
          Returns 1 if shown, -1 while another plugin's panel outranks it, and 0 on failure.
        params: {slot: int, html: string, seconds: int, priority: int}
        returns: int
      - func: center_html_all_prio
        since: 1.6
        doc: Shows every human a centre panel at a priority, and returns how many got it.
        params: {html: string, seconds: int, priority: int}
        returns: int
      - func: center_html_release
        since: 1.6
        doc: Gives up this plugin's claim to a player's centre panel, or to everyone's for slot -1.
        params: {slot: int}

      - func: player_give_item
        since: 1.7
        doc: Gives a living player a new item, and returns its entity.
        params: {slot: int, classname: string}
        returns: nullable void* lifetime=frame
        needs: engine

      - func: surface_function
        since: 1.8
        doc: Returns the engine function under a key of the game data, if the core has verified it.
        params: {key: string}
        returns: nullable void*
        needs: engine
      - func: hook_function
        since: 1.8
        doc: >-
          Sends an engine function to detour until unload; trampoline then calls the
          original. Fails unless the game data allows it and the core has no hook there.
        params: {key: string, detour: void* lifetime=plugin, trampoline: out void**}
        returns: ok as int
        needs: engine
      - func: hook_vtable
        since: 1.8
        doc: >-
          Replaces a virtual function from the game data until unload, in every object
          of this object's class. original receives the function that it replaces.
        params: {key: string, object: const void*, replacement: void* lifetime=plugin, original: out void**}
        returns: ok as int
        needs: engine

      - func: license_player_line
        since: 1.9
        doc: Reads the line that tells players who holds the licence. Returns -1 if there is none.
        params: {buf: nullable out string len=len, len: uint32_t}
        returns: length as int
        refused: -1
        thread: any
        after_unload: true

      - func: set_core_setting
        since: 1.10
        doc: >-
          Overrides a setting of the core in memory: "chat_prefix", of up to 64 bytes, or
          "status_http_token", of 16 to 200 printable characters without spaces or quotes.
          An empty value removes the override.
        params: {key: string, value: optional string}
        returns: ok as int

      - func: cvar_query
        since: 1.11
        doc: >-
          Asks for a console variable, whose name is 1 to 63 letters, digits, "_" and ".".
          fn hears the answer in a later frame, within 3 seconds. Fails if 256 queries are waiting.
        params: {name: string, fn: ru_cvar_fn lifetime=once, user: context}
        returns: ok as int
      - func: selftest_summary
        since: 1.11
        doc: >-
          Reads the latest self-test as a JSON object with pass, passed, total, failures,
          summary, ran_at and sometimes pending. Returns -1 if none has run.
        params: {buf: nullable out string len=len, len: uint32_t}
        returns: length as int
        refused: -1
        thread: any
        after_unload: true

      - func: grenade_spawn
        since: 1.12
        doc: Launches a grenade and returns its entity. On failure the log says why.
        params: {spec: const ru_grenade_spawn*}
        returns: nullable void* lifetime=frame
        needs: engine
      - func: grenade_spawn_available
        since: 1.12
        doc: Says whether grenade_spawn can launch this type.
        params: {type: ru_grenade_type as uint32_t}
        returns: bool as int
        needs: engine

      - func: engine_feature_available
        since: 1.13
        doc: Says whether this engine build supports "change_team", "teleport" or "entity_create".
        params: {feature: string}
        returns: bool as int
        needs: engine
      - func: player_change_team
        since: 1.13
        doc: Moves a human or a bot to a side or to the spectators. A living player dies.
        params: {slot: int, team: ru_team as int}
        returns: ok as int
        needs: engine
      - func: player_teleport
        since: 1.13
        doc: >-
          Sets a living player's position, view and velocity. NULL leaves one as it is,
          but not all three. The pitch must lie between -90 and 90.
        params:
          slot: int
          origin: nullable const float* count=3
          angles: nullable const float* count=3
          velocity: nullable const float* count=3
        returns: ok as int
        needs: engine
      - func: entity_create
        since: 1.13
        doc: Makes an entity, to be set up and then passed to entity_spawn. Player and game-rules classes are refused.
        params: {classname: string}
        returns: nullable void* lifetime=frame
        needs: engine
      - func: entity_spawn
        since: 1.13
        doc: Brings an entity from entity_create into the world.
        params: {entity: void*}
        returns: ok as int
        needs: engine

      - func: filter_client_command
        since: 1.14
        doc: >-
          Lets fn block a command that players type in their console. A command has one
          filter. Refused if the name is malformed, reserved or taken.
        params: {cmd: string, fn: ru_client_command_filter_fn lifetime=plugin, user: context}
        returns: ru_handle

      - func: license_stopped
        since: 1.15
        doc: Reads why the licence forbids new matches. Returns -1 if it allows them.
        params: {buf: nullable out string len=len, len: uint32_t}
        returns: length as int
        refused: -1
        thread: any
        after_unload: true

      - func: license_key
        since: 1.16
        doc: Reads the key of a valid paid licence. Returns -1 if there is none.
        params: {buf: nullable out string len=len, len: uint32_t}
        returns: length as int
        refused: -1
        thread: any
        after_unload: true

      - func: surface_rtti_vtable
        since: 1.17
        doc: Returns the vtable of the class under a key of the game data.
        params: {key: string}
        returns: nullable const void*
        needs: engine

      - func: run_chat_command
        since: 1.18
        doc: >-
          Routes text as if a human had said it, without showing it. Succeeds whether or
          not a command answers; fails if text is empty or the slot holds no human.
        params: {slot: int, text: string}
        returns: ok as int

      - func: player_language
        since: 1.19
        doc: >-
          Returns a language code such as "en" or "pt-BR": the player's choice, else what
          set_player_language gave, else the server's. Slot -1, an empty slot and a refused
          call get the server's.
        params: {slot: int}
        returns: string lifetime=process
        refused: computed
      - func: set_player_language
        since: 1.19
        doc: >-
          Sets the language of a player who has chosen none, by its code or by the game's
          name for it, such as "german". An empty code clears it. Fails for id 0 or an unknown language.
        params: {steamid64: uint64_t, code: optional string}
        returns: ok as int
      - func: chat_to_slot_ex
        since: 1.19
        doc: Says msg to one player. Unlike chat_to_slot, it adds the core's prefix unless told not to.
        params: {slot: int, msg: string, flags: ru_chat_flags as uint32_t}
        returns: ok as int

      - func: dev_mode
        since: 1.21
        doc: Says whether the core's dev setting is on.
        returns: bool as int
        thread: any
        after_unload: true

      - func: engine_interface
        since: 1.22
        doc: Returns the engine's object of a name, if its class is the one under rtti_key in the game data.
        params: {name: string, rtti_key: string}
        returns: nullable void*
        needs: engine
      - func: surface_vtable_function
        since: 1.22
        doc: Returns the virtual function of object under a key of the game data, if the core has verified it.
        params: {key: string, object: const void*}
        returns: nullable void*
        needs: engine

  # Entry points

  - struct: ru_plugin_info
    doc: What a plugin says about itself. The core copies the strings.
    members:
      - {field: struct_size, type: size as uint32_t}
      - {field: api_version, type: version as uint32_t, doc: "The oldest core that will do, which may be older than this header."}
      - {field: name, type: string, doc: "The library's file name, less \".so\"."}
      - {field: version, type: optional string, doc: The plugin's own version.}
      - {field: author, type: optional string, doc: Who wrote it.}
      - {field: description, type: optional string, doc: A line for the list of plugins.}

  - export: readyup_plugin_info
    role: info
    doc: Describes the plugin. It is called first, before there is a table, and NULL refuses the load.
    returns: nullable const ru_plugin_info* lifetime=plugin
    thread: game
    pointer_type: readyup_plugin_info_fn
    symbol_macro: READYUP_PLUGIN_INFO_SYMBOL

  - export: readyup_plugin_load
    role: load
    doc: >-
      Starts the plugin, which gets the core's whole table whatever version it asked for.
      After a failure the core drops its registrations and does not call readyup_plugin_unload.
    params: {api: const ru_api* lifetime=plugin, core_api_version: version as uint32_t}
    returns: status as int
    thread: game
    pointer_type: readyup_plugin_load_fn
    symbol_macro: READYUP_PLUGIN_LOAD_SYMBOL

  - export: readyup_plugin_unload
    role: unload
    doc: Stops the plugin. The table still works here. Join every thread before returning, for the code is unmapped next.
    thread: game
    pointer_type: readyup_plugin_unload_fn
    symbol_macro: READYUP_PLUGIN_UNLOAD_SYMBOL

  # Helpers

  - snippet: RU_PRINTF
    doc: Has the compiler check a function's arguments against its printf format, where it can.
    c: |
      #if defined(__GNUC__) && defined(__MINGW_PRINTF_FORMAT)
      #define RU_PRINTF(fmt_idx, va_idx) __attribute__((format(__MINGW_PRINTF_FORMAT, fmt_idx, va_idx)))
      #elif defined(__GNUC__) || defined(__clang__)
      #define RU_PRINTF(fmt_idx, va_idx) __attribute__((format(printf, fmt_idx, va_idx)))
      #else
      #define RU_PRINTF(fmt_idx, va_idx)
      #endif

  - snippet: ru_logf
    doc: Formats a line as printf does, cuts it to 1023 bytes and passes it to log. It works on any thread.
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
