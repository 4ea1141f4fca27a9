api: ru.plugin_needs
doc: >-
  Which plugins the core left out because the engine lacks something they need. The
  core itself offers this interface: ask get_interface for RU_PLUGIN_NEEDS_IFACE_NAME.
released: 1.0
header: readyup/plugin_needs_iface.h
includes: [stdint.h]
prefix: ru
macros: {}
go: {plugin: sdk/go/ruapi, host: core/ru/ruhost}

decls:
  - {const: RU_PLUGIN_NEEDS_IFACE_NAME, text: readyup.core.plugin_needs, doc: The name to pass to get_interface.}
  - {const: RU_PLUGIN_NEEDS_IFACE_VERSION, value: 1u, doc: The version to pass to get_interface.}

  - table: ru_plugin_needs_iface_v1
    doc: The core's report on unmet needs.
    members:
      - {field: struct_size, type: size as uint32_t}
      - func: disabled_json
        doc: Reads a JSON array with the name and the reason of each plugin left out.
        params: {buf: nullable out string len=cap, cap: uint32_t}
        returns: length as uint32_t
        thread: any
