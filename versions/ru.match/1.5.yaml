# ru.match@1.5, as released. Written by abigen freeze: never edit it.
# snapshot: 1
# fingerprint: sha256:9fce349b0e44103a0cff66bed36f2b500c5a47128671c8269254122776baaa19
format: 1
output: {include: "", reference: "", versions: ""}
api: ru.match
released: 1.5
header: readyup/match_iface.h
includes: [stdint.h]
prefix: ru
macros: {}
go: {}
decls:
  - {const: RU_MATCH_IFACE_NAME, text: readyup.match.v1}
  - {const: RU_MATCH_IFACE_VERSION, value: 1u}

  - struct: ru_match_status
    members:
      - {field: struct_size, type: size as uint32_t}
      - {field: update_safe, type: bool as int32_t}
      - {field: summary_json, type: string lifetime=next-call}
      - {field: state_json, type: nullable string lifetime=next-call}
      - {field: ru_mode, type: string lifetime=next-call}

  - struct: ru_match_player_stats
    since: 1.4
    members:
      - {field: struct_size, type: size as uint32_t}
      - {field: steamid64, type: uint64_t}
      - {field: side, type: int32_t}
      - {field: kills, type: int32_t}
      - {field: deaths, type: int32_t}
      - {field: assists, type: int32_t}
      - {field: damage, type: int32_t}
      - {field: rounds_played, type: int32_t}

  - struct: ru_match_map_info
    since: 1.4
    members:
      - {field: struct_size, type: size as uint32_t}
      - {field: live, type: bool as int32_t}
      - {field: scrim, type: bool as int32_t}
      - {field: rounds, type: int32_t}
      - {field: half, type: int32_t}

  - callback: ru_match_player_stats_fn
    since: 1.4
    params: {user: context, player: const ru_match_player_stats*}
    thread: game

  - table: ru_match_v1
    provider: plugin
    thread: game
    members:
      - {field: struct_size, type: size as uint32_t}
      - {func: get_status, params: {out: out ru_match_status*}, returns: ok as int}
      - {func: inventory_locked, since: 1.1, returns: bool as int}
      - {func: ruleset, since: 1.1, returns: string lifetime=plugin}
      - {func: set_practice, since: 1.2, params: {on: bool as int}, returns: ok as int}
      - {func: mode, since: 1.3, returns: string lifetime=plugin}
      - func: map_stats
        since: 1.4
        params: {info: out ru_match_map_info*, fn: nullable ru_match_player_stats_fn lifetime=call, user: context}
        returns: ok as int
      - {func: set_external_mode, since: 1.5, params: {name: optional string}, returns: ok as int}
