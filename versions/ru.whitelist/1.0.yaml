# ru.whitelist@1.0, as released. Written by abigen freeze: never edit it.
# snapshot: 1
# fingerprint: sha256:318ffea01a91827f4a08fe49e21fa2e63b32fb305812a2fc704b9f7f43648ee6
format: 1
output: {include: "", reference: "", versions: ""}
api: ru.whitelist
released: 1.0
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
