api: ru.whitelist
doc: >-
  Who the whitelist plugin lets onto the server. Ask get_interface for
  RU_WHITELIST_IFACE_NAME in each callback that needs it.
released: 1.1
header: readyup/whitelist_iface.h
includes: [stdint.h]
prefix: ru
macros: {}
go: {plugin: sdk/go/ruapi, host: core/ru/ruhost}

decls:
  - {const: RU_WHITELIST_IFACE_NAME, text: readyup.whitelist.v1, doc: The name to pass to get_interface.}
  - {const: RU_WHITELIST_IFACE_VERSION, value: 1u, doc: The version to pass to get_interface. Added members do not raise it.}

  - table: ru_whitelist_v1
    doc: What the whitelist plugin offers.
    provider: plugin
    thread: game
    members:
      - {field: struct_size, type: size as uint32_t}
      - func: set
        doc: Turns the whitelist on or off and replaces its ids. Succeeds once that is saved to disk.
        params: {enabled: bool as int, steamids: nullable const uint64_t* len=count, count: uint32_t}
        returns: ok as int
      - func: get
        doc: Says whether the whitelist is on, and stores the number of its ids in count.
        params: {count: nullable out uint32_t*}
        returns: bool as int

      - func: set_guests
        since: 1.1
        doc: >-
          Replaces the guests that owner lets in, which are not saved. owner is 1 to 32 of
          a-z, 0-9, "_" and "-".
        params: {owner: string, steamids: const uint64_t* len=count max=256, count: uint32_t}
        returns: ok as int
      - func: is_guest
        since: 1.1
        doc: Says whether a player is anyone's guest.
        params: {steamid64: uint64_t}
        returns: bool as int
