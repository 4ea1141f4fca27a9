# ru.mapvote@1.0, as released. Written by abigen freeze: never edit it.
# snapshot: 1
# fingerprint: sha256:5e3f9d26bcbe56cd26545431e67e68034f9ca97590812fc84b5c81e4a8074424
format: 1
output: {include: "", reference: "", versions: ""}
api: ru.mapvote
released: 1.0
header: readyup/mapvote_iface.h
includes: [stdint.h]
prefix: ru
macros: {}
go: {}
decls:
  - {const: RU_MAPVOTE_IFACE_NAME, text: readyup.mapvote.v1}
  - {const: RU_MAPVOTE_IFACE_VERSION, value: 1u}

  - table: ru_mapvote_v1
    provider: plugin
    thread: game
    members:
      - {field: struct_size, type: size as uint32_t}
      - {func: set_pool, params: {maps: strings len=count, count: uint32_t}, returns: ok as int}
