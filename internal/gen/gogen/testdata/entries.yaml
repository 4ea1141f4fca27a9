# Entry points of every odd shape.
apis:
  - api: fills # the caller's table
    decls:
      - {table: fills_host, members: [{func: ping}]}
      - {table: fills_vtable, provider: plugin, members: [{func: run, params: {host: const fills_host*}, returns: string}]}
      - {export: fills_init, role: load, params: {host: const fills_host*, out: out fills_vtable*}, returns: status as int}
  - api: points # to its own
    decls:
      - {table: points_host, members: [{func: ping}]}
      - {table: points_vtable, provider: plugin, members: [{func: run, returns: const points_vtable*}]}
      - {export: points_init, role: load, params: {host: const points_host*, out: out const points_vtable**}, returns: bool}
      - {export: points_done, role: unload, returns: int}
  - api: lists # its descriptors by index
    decls:
      - {table: lists_desc, provider: plugin, members: [{field: label, type: string}, {field: id, type: unsigned long}]}
      - {export: lists_descriptor, role: info, params: {index: unsigned long}, returns: nullable const lists_desc*}
  - api: gives # its table as its description
    decls:
      - {opaque: gives_self}
      - {table: gives_host, self: gives_self*, members: [{func: ping}]}
      - table: gives_plugin
        provider: plugin
        members:
          - {field: major, type: major as uint8_t}
          - {field: minor, type: minor as uint8_t}
          - {func: start, params: {host: const gives_host*, self: self as gives_self*}}
          - {func: stop, params: {host: const gives_host*}}
      - {export: gives_entry, role: info, returns: const gives_plugin*}
  - api: names # that generated code uses too
    decls:
      - {table: names_loaded, members: [{func: ping, params: {member: string, callback: int, l: long}, thread: game}]}
      - {struct: names_info, members: [{field: needs, type: version as uint32_t}]}
      - {export: library, returns: version as uint32_t}
      - {export: load, role: load, params: {word: const names_loaded*, major: major as int, minor: minor as int}, returns: const names_info*}
      - {export: newPlugin, role: unload, params: {rate: double}, returns: float}
  - api: plain # with no result at all
    decls:
      - {table: plain_host, members: [{func: ping}]}
      - {export: init, role: load, params: {host: plain_host*}}
      - {export: fini, role: unload, returns: string}
