# ru.practice@1.0, as released. Written by abigen freeze: never edit it.
# snapshot: 1
# fingerprint: sha256:a615b84c96a630bec92459e9ef57dc88a321e01836031e90776294fd43e5fb1d
format: 1
output: {include: "", reference: "", versions: ""}
api: ru.practice
released: 1.0
header: readyup/practice_iface.h
includes: [stdint.h]
prefix: ru
macros: {}
go: {}
decls:
  - {const: RU_PRACTICE_IFACE_NAME, text: readyup.practice.v1}
  - {const: RU_PRACTICE_IFACE_VERSION, value: 1u}

  - table: ru_practice_v1
    provider: plugin
    thread: game
    members:
      - {field: struct_size, type: size as uint32_t}
      - {func: active, returns: bool as int}
      - func: set_active
        params: {on: bool as int, why: nullable out string as const char** lifetime=plugin}
        returns: bool as int
      - {func: help, returns: string lifetime=plugin}
