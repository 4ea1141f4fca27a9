# ru.practice@1.1, as released. Written by abigen freeze: never edit it.
# snapshot: 1
# fingerprint: sha256:bdbca65679356a9c831f6a1f2fa3c1148c687fa5a7ff479801bd25b3ecb8f1e7
format: 1
output: {include: "", reference: "", versions: ""}
api: ru.practice
released: 1.1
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
      - {func: dry_run, since: 1.1, returns: bool as int}
