api: ru.playersettings
doc: >-
  Whose game settings the playersettings plugin gathers. Ask get_interface for
  RU_PLAYERSETTINGS_IFACE_NAME in each callback that needs it.
released: 1.0
header: readyup/playersettings_iface.h
includes: [stdint.h]
prefix: ru
macros: {}
go: {plugin: sdk/go/ruapi, host: core/ru/ruhost}

decls:
  - {const: RU_PLAYERSETTINGS_IFACE_NAME, text: readyup.playersettings.v1, doc: The name to pass to get_interface.}
  - {const: RU_PLAYERSETTINGS_IFACE_VERSION, value: 1, doc: The version to pass to get_interface. Added members do not raise it.}

  - table: ru_playersettings_v1
    doc: What the playersettings plugin offers.
    provider: plugin
    thread: game
    members:
      - {field: struct_size, type: size as uint32_t}
      - func: set_player_off
        doc: With off set, stops gathering a player's settings, even halfway. Without it, allows that again.
        params: {steamid64: uint64_t, "off": bool as int}
