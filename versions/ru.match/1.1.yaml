# ru.match@1.1, as released. Written by abigen freeze: never edit it.
# snapshot: 1
# fingerprint: sha256:c2c9a90d661dcd43333222eb63583adbea0fa3c60abd1e754d32755e9db07514
format: 1
output: {include: "", reference: "", versions: ""}
api: ru.match
released: 1.1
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
