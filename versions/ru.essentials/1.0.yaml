# ru.essentials@1.0, as released. Written by abigen freeze: never edit it.
# snapshot: 1
# fingerprint: sha256:c13942a714ddea27b618ffc04a7df4b26aa7f4d3cba85bbc12829fb4857686f6
format: 1
output: {include: "", reference: "", versions: ""}
api: ru.essentials
released: 1.0
header: readyup/essentials_iface.h
includes: [stdint.h]
prefix: ru
macros: {}
go: {}
decls:
  - {const: RU_ESSENTIALS_IFACE_NAME, text: readyup.essentials.v1}
  - {const: RU_ESSENTIALS_IFACE_VERSION, value: 1u}

  - table: ru_essentials_v1
    provider: plugin
    thread: game
    members:
      - {field: struct_size, type: size as uint32_t}
      - {func: default_map, params: {mode: string}, returns: string lifetime=next-call}
      - {func: load_map, params: {entry: string}, returns: ok as int}
