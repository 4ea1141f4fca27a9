api: ru.practice
doc: >-
  Practice mode, as the practice plugin runs it. Ask get_interface for
  RU_PRACTICE_IFACE_NAME in each callback that needs it.
released: 1.1
header: readyup/practice_iface.h
includes: [stdint.h]
prefix: ru
macros: {}
go: {plugin: sdk/go/ruapi, host: core/ru/ruhost}

decls:
  - {const: RU_PRACTICE_IFACE_NAME, text: readyup.practice.v1, doc: The name to pass to get_interface.}
  - {const: RU_PRACTICE_IFACE_VERSION, value: 1u, doc: The version to pass to get_interface. Added members do not raise it.}

  - table: ru_practice_v1
    doc: What the practice plugin offers.
    provider: plugin
    thread: game
    members:
      - {field: struct_size, type: size as uint32_t}
      - func: active
        doc: Says whether the server is in practice.
        returns: bool as int
      - func: set_active
        doc: >-
          Turns practice on or off, which sets its cvars and respawns everyone. Says whether it could:
          while a match is loaded it cannot, and points why at the reason.
        params: {"on": bool as int, why: nullable out string as const char** lifetime=plugin}
        returns: bool as int
      - func: help
        doc: Returns one chat message that names the practice commands.
        returns: string lifetime=plugin

      - func: dry_run
        since: 1.1
        doc: Says whether this round was started with .dryrun. No other round in practice ever ends.
        returns: bool as int
