# ru.plugin_needs@1.0, as released. Written by abigen freeze: never edit it.
# snapshot: 1
# fingerprint: sha256:d984ce8edc86782a3ac5951e3d35b6c61a642dc1891e0100e1ae46332814927d
format: 1
output: {include: "", reference: "", versions: ""}
api: ru.plugin_needs
released: 1.0
header: readyup/plugin_needs_iface.h
includes: [stdint.h]
prefix: ru
macros: {}
go: {}
decls:
  - {const: RU_PLUGIN_NEEDS_IFACE_NAME, text: readyup.core.plugin_needs}
  - {const: RU_PLUGIN_NEEDS_IFACE_VERSION, value: 1u}

  - table: ru_plugin_needs_iface_v1
    thread: any
    members:
      - {field: struct_size, type: size as uint32_t}
      - {func: disabled_json, params: {buf: nullable out string len=cap, cap: uint32_t}, returns: length as uint32_t}
