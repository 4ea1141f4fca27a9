# ru.match@1.3, as released. Written by abigen freeze: never edit it.
# snapshot: 1
# fingerprint: sha256:350377a087b288391756d064943cf21c110d7ca42301c794712b6e12deb71fe1
format: 1
output: {include: "", reference: "", versions: ""}
api: ru.match
released: 1.3
header: readyup/match_iface.h
includes: [stdint.h]
prefix: ru
macros: {}
go: {}
decls:
  - {const: RU_MATCH_IFACE_NAME, text: readyup.match.v1}
  - {const: RU_MATCH_IFACE_VERSION, value: 1u}

  - struct: ru_match_status
    members:
      - {field: struct_size, type: size as uint32_t}
      - {field: update_safe, type: bool as int32_t}
      - {field: summary_json, type: string lifetime=next-call}
      - {field: state_json, type: nullable string lifetime=next-call}
      - {field: ru_mode, type: string lifetime=next-call}

  - table: ru_match_v1
    provider: plugin
    thread: game
    members:
      - {field: struct_size, type: size as uint32_t}
      - {func: get_status, params: {out: out ru_match_status*}, returns: ok as int}
      - {func: inventory_locked, since: 1.1, returns: bool as int}
      - {func: ruleset, since: 1.1, returns: string lifetime=plugin}
      - {func: set_practice, since: 1.2, params: {on: bool as int}, returns: ok as int}
      - {func: mode, since: 1.3, returns: string lifetime=plugin}
