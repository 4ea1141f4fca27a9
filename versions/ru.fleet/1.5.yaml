# ru.fleet@1.5, as released. Written by abigen freeze: never edit it.
# snapshot: 1
# fingerprint: sha256:8f3b08f969ece47423a2e468bd68a8705b702559501f57449bca6832c3551f7d
format: 1
output: {include: "", reference: "", versions: ""}
api: ru.fleet
released: 1.5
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

  - enum: ru_fleet_link_state
    since: 1.1
    values:
      - {name: RU_FLEET_LINK_STANDALONE, value: 0}
      - {name: RU_FLEET_LINK_UNENROLLED, value: 1}
      - {name: RU_FLEET_LINK_ENROLLING, value: 2}
      - {name: RU_FLEET_LINK_CONNECTING, value: 3}
      - {name: RU_FLEET_LINK_ONLINE, value: 4}
      - {name: RU_FLEET_LINK_OFFLINE, value: 5}
      - {name: RU_FLEET_LINK_REJECTED, value: 6}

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
      - {field: link_state, since: 1.1, type: ru_fleet_link_state as uint32_t}
      - {field: sessions, since: 1.1, type: uint32_t}
      - {field: offline_ms, since: 1.1, type: int64_t}
      - {field: tx_seq, since: 1.1, type: int64_t}
      - {field: acked_seq, since: 1.1, type: int64_t}
      - {field: rx_seq, since: 1.1, type: int64_t}
      - {field: spool_bytes, since: 1.1, type: uint64_t}
      - {field: session_id, since: 1.1, type: "string as char[64]"}
      - {field: last_error, since: 1.1, type: "string as char[192]"}

  - enum: ru_fleet_flags
    since: 1.1
    naming: none
    flags: true
    values:
      - {name: RU_FLEET_RELIABLE, value: 0x1}

  - struct: ru_fleet_msg
    since: 1.1
    members:
      - {field: struct_size, type: size as uint32_t}
      - {field: type, type: string}
      - {field: id, type: string}
      - {field: seq, type: int64_t}
      - {field: epoch, type: int64_t}
      - {field: ts, type: int64_t}
      - {field: ref, type: string}
      - {field: payload_json, type: string}

  - {callback: ru_fleet_msg_fn, since: 1.1, params: {user: context, msg: const ru_fleet_msg*}, thread: game}

  - table: ru_fleet_v1
    provider: plugin
    thread: any
    members:
      - {field: struct_size, type: size as uint32_t}
      - {func: get_status, params: {out: out ru_fleet_status*}, returns: ok as int}
      - {func: instance_id, since: 1.1, returns: uint64_t}
      - {func: connection_state, since: 1.1, returns: ru_fleet_link_state as int}
      - func: send_event
        since: 1.1
        params: {type: string, payload_json: nullable string, epoch: int64_t, flags: ru_fleet_flags as uint32_t}
        returns: ok as int
      - func: register_handler
        since: 1.1
        params: {type: string, fn: ru_fleet_msg_fn lifetime=plugin, user: context}
        returns: uint64_t
        thread: game
      - {func: unregister_handler, since: 1.1, params: {id: uint64_t}, returns: ok as int, thread: game}
      - func: publish_state
        since: 1.1
        params: {state_json: nullable string, availability: nullable string}
        returns: ok as int
      - {func: add_capability, since: 1.1, params: {capability: string}, returns: int, thread: game}
      - func: send_reply
        since: 1.2
        params:
          type: string
          payload_json: nullable string
          epoch: int64_t
          flags: ru_fleet_flags as uint32_t
          ref: optional string
        returns: ok as int
      - {func: send_snapshot, since: 1.2, params: {reason: string, extra_json: nullable string}, returns: ok as int}
      - {func: set_admins_rev, since: 1.3, params: {rev: int64_t}, returns: ok as int, thread: game}
      - {func: demo_stream_begin, since: 1.4, params: {spec_json: string}, returns: ok as int, thread: game}
      - {func: demo_stream_end, since: 1.4, params: {path: string}, returns: ok as int, thread: game}
      - func: publish_availability
        since: 1.5
        params: {availability: string, reason: optional string, detail: optional string}
        returns: ok as int
        thread: game
