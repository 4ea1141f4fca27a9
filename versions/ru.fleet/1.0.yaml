# ru.fleet@1.0, as released. Written by abigen freeze: never edit it.
# snapshot: 1
# fingerprint: sha256:b7e70d1388ac5be78bbefb8df0d581fdc75254ef7c89166efdc411ead575327c
format: 1
output: {include: "", reference: "", versions: ""}
api: ru.fleet
released: 1.0
header: readyup/fleet_iface.h
includes: [stdint.h]
prefix: ru
macros: {}
go: {}
decls:
  - {const: RU_FLEET_IFACE_NAME, text: readyup.fleet.v1}
  - {const: RU_FLEET_IFACE_VERSION, value: 1u}

  - enum: ru_fleet_state
    values:
      - {name: RU_FLEET_STATE_OFFLINE, value: 0}
      - {name: RU_FLEET_STATE_ONLINE, value: 1}
      - {name: RU_FLEET_STATE_ENROLLING, value: 2}
      - {name: RU_FLEET_STATE_REJECTED, value: 3}

  - struct: ru_fleet_status
    members:
      - {field: struct_size, type: size as uint32_t}
      - {field: state, type: ru_fleet_state as uint32_t}
      - {field: since_ms, type: uint64_t}
      - {field: reconnects, type: uint32_t}
      - {field: spool_msgs, type: uint32_t}
      - {field: auto_pause_in_s, type: int32_t}
      - {field: update_blocked, type: bool as int32_t}
      - {field: server_id, type: "string as char[64]"}

  - table: ru_fleet_v1
    provider: plugin
    thread: any
    members:
      - {field: struct_size, type: size as uint32_t}
      - {func: get_status, params: {out: out ru_fleet_status*}, returns: ok as int}
