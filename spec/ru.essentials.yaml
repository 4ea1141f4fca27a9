api: ru.essentials
doc: >-
  The maps that the essentials plugin picks and loads. Ask get_interface for
  RU_ESSENTIALS_IFACE_NAME in each callback that needs it.
released: 1.0
header: readyup/essentials_iface.h
includes: [stdint.h]
prefix: ru
macros: {}
go: {plugin: sdk/go/ruapi, host: core/ru/ruhost}

decls:
  - {const: RU_ESSENTIALS_IFACE_NAME, text: readyup.essentials.v1, doc: The name to pass to get_interface.}
  - {const: RU_ESSENTIALS_IFACE_VERSION, value: 1u, doc: The version to pass to get_interface. Added members do not raise it.}

  - table: ru_essentials_v1
    doc: What the essentials plugin offers.
    provider: plugin
    thread: game
    members:
      - {field: struct_size, type: size as uint32_t}
      - func: default_map
        doc: >-
          Returns the map that a mode such as "ffa" or "practice" starts on: a name, "workshop/ID" or
          "workshop/ID/NAME". A mode that has none gives "". mode is 1 to 32 of a-z, 0-9 and "_".
        params: {mode: string}
        returns: string lifetime=next-call
      - func: load_map
        doc: >-
          Asks for a change of map, in any mode. entry takes the forms that default_map returns, and also a
          Workshop id, "ws:ID" or a Workshop address. Fails on any other text, and before the console is ready.
        params: {entry: string}
        returns: ok as int
