api: ru.match
doc: >-
  What the match plugin knows of the match in progress. Ask get_interface for
  RU_MATCH_IFACE_NAME in each callback that needs it.
released: 1.6
header: readyup/match_iface.h
includes: [stdint.h]
prefix: ru
macros: {}
go: {plugin: sdk/go/ruapi, host: core/ru/ruhost}

decls:
  - {const: RU_MATCH_IFACE_NAME, text: readyup.match.v1, doc: The name to pass to get_interface.}
  - {const: RU_MATCH_IFACE_VERSION, value: 1u, doc: The version to pass to get_interface. Added members do not raise it.}

  - struct: ru_match_status
    doc: The match as a whole. Set struct_size before calling get_status, which writes no further than that.
    members:
      - {field: struct_size, type: size as uint32_t}
      - {field: update_safe, type: bool as int32_t, doc: Set if a restart would cost no match and no upload. Scrims do not count.}
      - {field: summary_json, type: string lifetime=next-call, doc: "An overview, as a flat JSON object."}
      - {field: state_json, type: nullable string lifetime=next-call, doc: "The whole state as JSON, if there is a match or a scrim."}
      - {field: ru_mode, type: string lifetime=next-call, doc: "The mode, such as \"idle\" or \"match_warmup\"."}

  - struct: ru_match_player_stats
    since: 1.4
    doc: How one human has done on this map.
    members:
      - {field: struct_size, type: size as uint32_t}
      - {field: steamid64, type: uint64_t, doc: The player's id.}
      - {field: side, type: int32_t, doc: "The side they last played: 2 for terrorists, 3 for counter-terrorists."}
      - {field: kills, type: int32_t, doc: Kills of enemies.}
      - {field: deaths, type: int32_t, doc: Deaths.}
      - {field: assists, type: int32_t, doc: Assists.}
      - {field: damage, type: int32_t, doc: Damage dealt to enemies.}
      - {field: rounds_played, type: int32_t, doc: Rounds that they played in.}

  - struct: ru_match_map_info
    since: 1.4
    doc: How far this map has got. Set struct_size before calling map_stats, which writes no further than that.
    members:
      - {field: struct_size, type: size as uint32_t}
      - {field: live, type: bool as int32_t, doc: Set while statistics are being kept.}
      - {field: scrim, type: bool as int32_t, doc: Set for a scrim.}
      - {field: rounds, type: int32_t, doc: Rounds completed.}
      - {field: half, type: int32_t, doc: "The half, counting from 1 and going up whenever the teams swap sides."}

  - callback: ru_match_player_stats_fn
    since: 1.4
    doc: Visits one human for map_stats.
    params: {user: context, player: const ru_match_player_stats*}
    thread: game

  - table: ru_match_v1
    doc: What the match plugin offers. No function blocks.
    provider: plugin
    thread: game
    members:
      - {field: struct_size, type: size as uint32_t}
      - func: get_status
        doc: Describes the match. The strings last until the next call, or until the match plugin unloads.
        params: {out: out ru_match_status*}
        returns: ok as int

      - func: inventory_locked
        since: 1.1
        doc: Says whether players' items must be left as they are.
        returns: bool as int
      - func: ruleset
        since: 1.1
        doc: Returns "default" or "valve".
        returns: string lifetime=plugin

      - func: set_practice
        since: 1.2
        doc: Turns practice on or off. Fails while a match is loaded.
        params: {"on": bool as int}
        returns: ok as int

      - func: mode
        since: 1.3
        doc: Returns the mode, at less cost than get_status.
        returns: string lifetime=plugin

      - func: map_stats
        since: 1.4
        doc: Describes the map and, if it is live, calls fn for each human.
        params: {info: out ru_match_map_info*, fn: nullable ru_match_player_stats_fn lifetime=call, user: context}
        returns: ok as int

      - func: set_external_mode
        since: 1.5
        doc: >-
          Hands the server to another plugin's mode, named by 1 to 32 of a-z, 0-9 and "_".
          An empty name makes it idle again. Fails during a match or practice.
        params: {name: optional string}
        returns: ok as int

      - func: roster_team
        since: 1.6
        doc: Returns the roster that lists a player, 1 or 2, or 0 if neither does. These are not sides.
        params: {steamid64: uint64_t}
        returns: int
