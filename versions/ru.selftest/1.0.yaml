# ru.selftest@1.0, as released. Written by abigen freeze: never edit it.
# snapshot: 1
# fingerprint: sha256:0473a649c388cc8022104182ad1993d93fc47d2c9ed404fb29e4d8756a960687
format: 1
output: {include: "", reference: "", versions: ""}
api: ru.selftest
released: 1.0
header: readyup/selftest_iface.h
includes: [stdint.h]
prefix: ru
macros: {}
go: {}
decls:
  - {const: RU_SELFTEST_IFACE_PREFIX, text: readyup.selftest.}
  - {const: RU_SELFTEST_IFACE_VERSION, value: 1u}

  - callback: ru_selftest_add_fn
    params: {ctx: context, status: nullable string, name: nullable string, detail: optional string}
    thread: any

  - table: ru_selftest_iface_v1
    provider: plugin
    thread: any
    members:
      - {field: struct_size, type: size as uint32_t}
      - {func: run, params: {add: ru_selftest_add_fn lifetime=call, ctx: context}}
