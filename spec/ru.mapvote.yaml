api: ru.mapvote
doc: >-
  The maps that the mapvote plugin lets players choose from. Ask get_interface for
  RU_MAPVOTE_IFACE_NAME in each callback that needs it.
released: 1.0
header: readyup/mapvote_iface.h
includes: [stdint.h]
prefix: ru
macros: {}
go: {plugin: sdk/go/ruapi, host: core/ru/ruhost}

decls:
  - {const: RU_MAPVOTE_IFACE_NAME, text: readyup.mapvote.v1, doc: The name to pass to get_interface.}
  - {const: RU_MAPVOTE_IFACE_VERSION, value: 1u, doc: The version to pass to get_interface. Added members do not raise it.}

  - table: ru_mapvote_v1
    doc: What the mapvote plugin offers.
    provider: plugin
    thread: game
    members:
      - {field: struct_size, type: size as uint32_t}
      - func: set_pool
        doc: >-
          Replaces the maps in the vote, each a name, "workshop/ID" or "workshop/ID/NAME". They outlast a restart and win over
          the plugin's config, which applies again after a call with none. Succeeds once they are saved and in force.
        params: {maps: strings len=count, count: uint32_t}
        returns: ok as int
