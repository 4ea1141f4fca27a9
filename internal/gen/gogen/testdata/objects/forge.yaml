# What Chime and Rack lack: objects that the host makes, an export that is a lookup, and a second major.
apis:
  - api: forge
    decls:
      - {const: FORGE_KIT_ID, text: forge.kit}
      - {const: FORGE_LIMITS_ID, text: forge.limits}
      - {opaque: forge_file}
      - {const: FORGE_CLOCK_ID, text: forge.clock}
      - {table: forge_clock, extends: forge_desk, id: FORGE_CLOCK_ID, members: [{func: now, returns: ok as bool}]}
      - table: forge_desk
        members:
          - {func: open, role: create, params: {desk: this, name: string, file: out forge_file**}, returns: status as int}
          - {func: line, params: {file: this as forge_file*, n: index as int}, returns: nullable string lifetime=object}
          - {func: ask, params: {file: this as forge_file*, id: string}, returns: extension id=id}
          - {func: close, role: destroy, params: {file: this as forge_file*}, returns: status as int}
      - {struct: forge_limits, extends: forge_find, id: FORGE_LIMITS_ID, members: [{field: most, type: int32_t}]}
      - {table: forge_tool, provider: plugin, members: [{func: use, returns: int32_t}, {func: sharpen, nullable: true}]}
      - table: forge_kit
        extends: forge_find
        id: FORGE_KIT_ID
        members:
          - {field: count, type: uint32_t}
          - {func: get_tool, params: {i: index as uint32_t below=count}, returns: const forge_tool*}
      - {export: forge_version, returns: version as uint32_t}
      - {export: forge_load, role: load, params: {desk: const forge_desk*}, returns: status as int}
      - {export: forge_find, params: {id: string}, returns: extension id=id}
      - {export: forge_spare}
  - api: forge2
    succeeds: forge
    first: 2.0
    prefix: forge
    decls:
      - {export: forge_version, returns: version as uint32_t}
      - {export: forge_load, role: load, params: {path: path}, returns: ok as int}
  - api: bare # no export is required
    decls:
      - {export: bare_first}
      - {export: bare_second}
