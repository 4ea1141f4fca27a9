# ru.match@1.0, as released. Written by abigen freeze: never edit it.
# snapshot: 1
# fingerprint: sha256:d6afdb9a3eb7e6eda10aac34421fedadf900aeb89ec1e3fa8defd7c36b56cb8f
format: 1
output: {include: "", reference: "", versions: ""}
api: ru.match
released: 1.0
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
