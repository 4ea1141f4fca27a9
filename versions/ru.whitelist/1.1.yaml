# ru.whitelist@1.1, as released. Written by abigen freeze: never edit it.
# snapshot: 1
# fingerprint: sha256:2abbb3d76bbb02c4929e6ff653da9a2cef541c9ecd21bffc1ccbe95284822e8a
format: 1
output: {include: "", reference: "", versions: ""}
api: ru.whitelist
released: 1.1
header: readyup/whitelist_iface.h
includes: [stdint.h]
prefix: ru
macros: {}
go: {}
decls:
  - {const: RU_WHITELIST_IFACE_NAME, text: readyup.whitelist.v1}
  - {const: RU_WHITELIST_IFACE_VERSION, value: 1u}

  - table: ru_whitelist_v1
    provider: plugin
    thread: game
    members:
      - {field: struct_size, type: size as uint32_t}
      - func: set
        params: {enabled: bool as int, steamids: nullable const uint64_t* len=count, count: uint32_t}
        returns: ok as int
      - {func: get, params: {count: nullable out uint32_t*}, returns: bool as int}
      - func: set_guests
        since: 1.1
        params: {owner: string, steamids: const uint64_t* len=count max=256, count: uint32_t}
        returns: ok as int
      - {func: is_guest, since: 1.1, params: {steamid64: uint64_t}, returns: bool as int}
