api: ru.fleet
doc: >-
  The fleet plugin's link to the platform that manages a server. Ask get_interface
  for RU_FLEET_IFACE_NAME in each callback that needs it.
released: 1.5
header: readyup/fleet_iface.h
includes: [stdint.h]
prefix: ru
macros: {}
go: {plugin: sdk/go/ruapi, host: core/ru/ruhost}

decls:
  - {const: RU_FLEET_IFACE_NAME, text: readyup.fleet.v1, doc: The name to pass to get_interface.}
  - {const: RU_FLEET_IFACE_VERSION, value: 1u, doc: The version to pass to get_interface. Added members do not raise it.}

  - enum: ru_fleet_state
    doc: The state of the link, in outline.
    values:
      - {name: RU_FLEET_STATE_OFFLINE, value: 0, doc: "Configured, and trying to reconnect."}
      - {name: RU_FLEET_STATE_ONLINE, value: 1, doc: The platform has accepted this server.}
      - {name: RU_FLEET_STATE_ENROLLING, value: 2, doc: Waiting for credentials.}
      - {name: RU_FLEET_STATE_REJECTED, value: 3, doc: Refused; an operator has to step in.}

  - enum: ru_fleet_link_state
    since: 1.1
    doc: The state of the link, in detail. Its numbers are not those of ru_fleet_state.
    values:
      - {name: RU_FLEET_LINK_STANDALONE, value: 0, doc: This server has no platform.}
      - {name: RU_FLEET_LINK_UNENROLLED, value: 1, doc: It has a platform but no credentials.}
      - {name: RU_FLEET_LINK_ENROLLING, value: 2, doc: Waiting for credentials.}
      - {name: RU_FLEET_LINK_CONNECTING, value: 3, doc: Dialling.}
      - {name: RU_FLEET_LINK_ONLINE, value: 4, doc: In a session.}
      - {name: RU_FLEET_LINK_OFFLINE, value: 5, doc: Waiting to dial again.}
      - {name: RU_FLEET_LINK_REJECTED, value: 6, doc: The platform refused to enrol or admit it.}

  - struct: ru_fleet_status
    doc: How the link is doing. Set struct_size before calling get_status, which writes no further than that.
    members:
      - {field: struct_size, type: size as uint32_t}
      - {field: state, type: ru_fleet_state as uint32_t, doc: The state in outline.}
      - {field: since_ms, type: uint64_t, doc: "When it entered that state, in Unix milliseconds."}
      - {field: reconnects, type: uint32_t, doc: How often it has dialled again.}
      - {field: spool_msgs, type: uint32_t, doc: Messages waiting to be sent.}
      - {field: auto_pause_in_s, type: int32_t, doc: "Seconds until the outage pauses the match, or -1."}
      - {field: update_blocked, type: bool as int32_t, doc: Set while the platform asks that the server stay up.}
      - {field: server_id, type: "string as char[64]", doc: "This server's id, once it has enrolled."}
      - {field: link_state, type: ru_fleet_link_state as uint32_t, since: 1.1, doc: The state in detail.}
      - {field: sessions, type: uint32_t, since: 1.1, doc: Sessions opened since the plugin loaded.}
      - {field: offline_ms, type: int64_t, since: 1.1, doc: "How long this outage has lasted, or 0."}
      - {field: tx_seq, type: int64_t, since: 1.1, doc: The number of the last reliable message queued.}
      - {field: acked_seq, type: int64_t, since: 1.1, doc: The number of the last one that the platform confirmed.}
      - {field: rx_seq, type: int64_t, since: 1.1, doc: The number up to which every incoming message has been handled.}
      - {field: spool_bytes, type: uint64_t, since: 1.1, doc: Bytes waiting to be sent.}
      - {field: session_id, type: "string as char[64]", since: 1.1, doc: The session's id.}
      - {field: last_error, type: "string as char[192]", since: 1.1, doc: What last went wrong. It holds no secrets.}

  - enum: ru_fleet_flags
    since: 1.1
    naming: none
    flags: true
    doc: Options for an outgoing message.
    values:
      - {name: RU_FLEET_RELIABLE, value: 1, doc: Spool it to disk and repeat it until the platform confirms it.}

  - struct: ru_fleet_msg
    since: 1.1
    doc: A message from the platform. Copy whatever must outlive the callback.
    members:
      - {field: struct_size, type: size as uint32_t}
      - {field: type, type: string, doc: "A dotted name. The fleet plugin itself sends \"local.connection\" and \"local.offline_timeout\"."}
      - {field: id, type: string, doc: "A ULID, or empty for a local message."}
      - {field: seq, type: int64_t, doc: "Its number if it is reliable, else 0."}
      - {field: epoch, type: int64_t, doc: "Its epoch, or 0."}
      - {field: ts, type: int64_t, doc: "When it was sent, in Unix milliseconds."}
      - {field: ref, type: string, doc: "The id of the message that it answers, or empty."}
      - {field: payload_json, type: string, doc: A JSON object.}

  - callback: ru_fleet_msg_fn
    since: 1.1
    doc: Hears a message. The fleet plugin calls it with no core in between.
    params: {user: context, msg: const ru_fleet_msg*}
    thread: game

  - table: ru_fleet_v1
    doc: What the fleet plugin offers. No function blocks.
    provider: plugin
    thread: game
    members:
      - {field: struct_size, type: size as uint32_t}
      - func: get_status
        doc: Describes the link. Fails on a standalone server. A 1.0 provider allows it on the game thread only.
        params: {out: out ru_fleet_status*}
        returns: ok as int
        thread: any

      - func: instance_id
        since: 1.1
        doc: Returns a number that is new with each load of the fleet plugin. When it changes, register your handlers again.
        returns: uint64_t
        thread: any
      - func: connection_state
        since: 1.1
        doc: Returns the state of the link.
        returns: ru_fleet_link_state as int
        thread: any
      - func: send_event
        since: 1.1
        doc: >-
          Queues a message. A NULL payload stands for {}, and an epoch of 0 for none. Fails
          on a standalone server, for a malformed message, or when the queue is full.
        params: {type: string, payload_json: nullable string, epoch: int64_t, flags: ru_fleet_flags as uint32_t}
        returns: ok as int
        thread: any
      - func: register_handler
        since: 1.1
        doc: >-
          Calls fn for each message of a type, or of any for "*", and returns the handler's
          id or 0. The fleet plugin cannot see you unload, so unregister before you do.
        params: {type: string, fn: ru_fleet_msg_fn lifetime=plugin, user: context}
        returns: uint64_t
      - func: unregister_handler
        since: 1.1
        doc: Removes a handler. Fails if no handler has that id.
        params: {id: uint64_t}
        returns: ok as int
      - func: publish_state
        since: 1.1
        doc: >-
          Sets the match state, NULL for idle, and the availability: "available", "busy",
          "draining", "error", or NULL to keep it. Fails if either is malformed.
        params: {state_json: nullable string, availability: nullable string}
        returns: ok as int
        thread: any
      - func: add_capability
        since: 1.1
        doc: Adds to what the server says it can do when it next connects. The result has no stated meaning.
        params: {capability: string}
        returns: int

      - func: send_reply
        since: 1.2
        doc: Like send_event, in answer to the message whose id is ref.
        params: {type: string, payload_json: nullable string, epoch: int64_t, flags: ru_fleet_flags as uint32_t, ref: optional string}
        returns: ok as int
        thread: any
      - func: send_snapshot
        since: 1.2
        doc: Sends the published state now, with extra_json merged in. It is not spooled, so it fails while offline.
        params: {reason: string, extra_json: nullable string}
        returns: ok as int
        thread: any

      - func: set_admins_rev
        since: 1.3
        doc: Notes the revision of the admin list that the server holds, or -1 for none. Fails if rev is out of range.
        params: {rev: int64_t}
        returns: ok as int

      - func: demo_stream_begin
        since: 1.4
        doc: >-
          Uploads a demo while it is recorded. spec_json has match_id, epoch, map_number,
          path and started_at. If it fails, the upload is still the caller's job.
        params: {spec_json: string}
        returns: ok as int
      - func: demo_stream_end
        since: 1.4
        doc: Says that the demo at path is complete. Fails if it is not being uploaded.
        params: {path: string}
        returns: ok as int

      - func: publish_availability
        since: 1.5
        doc: >-
          Sets the availability, with a reason of up to 64 bytes and a detail of up to 128,
          which last until the next publish_state. Fails if one is out of range.
        params: {availability: string, reason: optional string, detail: optional string}
        returns: ok as int
