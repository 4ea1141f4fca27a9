# sco.content@1.0, as released. Written by abigen freeze: never edit it.
# snapshot: 1
# fingerprint: sha256:ebd940496b8ee1eca841acd08636696b133a0989293259f75ef7db9846634ff6
format: 1
output: {include: "", reference: "", versions: ""}
apis:
  - api: sco
    released: 1.1
    header: sco_api.h
    includes: [stdint.h]
    macros:
      major: SCO_API_MAJOR
      minor: SCO_API_MINOR
      has: SCO_API_HAS
      target: SCO_API_TARGET_MINOR
      export: SCO_EXPORT
    go: {}
    decls:
      - enum: sco_result
        outcomes:
          ok: SCO_OK
          refused: SCO_BAD_ARG
          wrong_thread: SCO_WRONG_THREAD
          unavailable: SCO_UNAVAILABLE
          short: SCO_TOO_MANY
          failed: SCO_FAILED
        values:
          - {name: SCO_OK, value: 0}
          - {name: SCO_UNAVAILABLE, value: 1}
          - {name: SCO_NOT_FOUND, value: 2}
          - {name: SCO_BAD_ARG, value: 3}
          - {name: SCO_CRASHED, value: 4}
          - {name: SCO_WRONG_THREAD, value: 5}
          - {name: SCO_TOO_MANY, value: 6}
          - {name: SCO_FAILED, since: 1.1, value: 7}
          - {name: SCO_RESULT_FORCE32, value: 0x7fffffff, role: width}

      - {opaque: sco_plugin}

  - api: sco.content
    released: 1.0
    includes: [stdint.h]
    uses: [sco]
    prefix: sco
    macros: {}
    decls:
      - {const: SCO_CONTENT_NAME, text: sco.content}
      - {const: SCO_CONTENT_VERSION_1_0, value: 0x00010000u}
      - {const: SCO_CONTENT_MAX_FILE_BYTES, value: (1024u * 1024u)}
      - {const: SCO_CONTENT_MAX_TOTAL_BYTES, value: (16u * 1024u * 1024u)}
      - {const: SCO_CONTENT_MAX_ITEMS, value: 4096u}
      - {const: SCO_CONTENT_MAX_PACK_BYTES, value: 63u}
      - {const: SCO_CONTENT_MAX_NAME_BYTES, value: 1023u}

      - enum: sco_content_kind
        values:
          - {name: SCO_CONTENT_SCRIPT, value: 2}
          - {name: SCO_CONTENT_LIST, value: 3}
          - {name: SCO_CONTENT_KIND_FORCE32, value: 0x7fffffff, role: width}

      - struct: sco_content_item
        members:
          - {field: size, type: size as uint32_t}
          - {field: kind, type: sco_content_kind}
          - {field: id, type: uint64_t}
          - {field: pack, type: "string as char[64]"}
          - {field: name, type: "string as char[1024]"}

      - table: sco_content_v1
        self: sco_plugin*
        thread: game
        members:
          - {field: size, type: size as uint32_t}
          - {field: _pad, type: reserved as uint32_t}
          - func: item
            params: {kind: sco_content_kind, ordinal: uint32_t, out: out sco_content_item*}
            returns: sco_result
          - func: read
            params: {id: uint64_t, out: nullable kept out bytes len=inout_size, inout_size: inout uint32_t*}
            returns: sco_result
