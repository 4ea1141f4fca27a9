# sco.storage@1.1, as released. Written by abigen freeze: never edit it.
# snapshot: 1
# fingerprint: sha256:229b9963c7e8d403bb9190e4eed9f07d3e2f54b57d7bd8ef4e71c15af5ee1d4e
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

  - api: sco.storage
    released: 1.1
    includes: [stdint.h]
    uses: [sco]
    prefix: sco
    macros: {}
    decls:
      - {const: SCO_STORAGE_NAME, text: sco.storage}
      - {const: SCO_STORAGE_VERSION_1_0, value: 0x00010000u}
      - {const: SCO_STORAGE_VERSION_1_1, since: 1.1, value: 0x00010001u}
      - {const: SCO_STORAGE_MAX_KEY, value: 255u}
      - {const: SCO_STORAGE_MAX_VALUE, value: (1u << 20)}
      - {const: SCO_STORAGE_MAX_CURSORS, value: 64u}
      - {const: SCO_STORAGE_KIND_TABLE, since: 1.1, value: 1u}
      - {const: SCO_STORAGE_KIND_VIEW, since: 1.1, value: 2u}
      - {const: SCO_STORAGE_COLUMN_NOTNULL, since: 1.1, value: 0x01u}
      - {const: SCO_STORAGE_COLUMN_PK, since: 1.1, value: 0x02u}

      - enum: sco_sql_type
        values:
          - {name: SCO_SQL_NULL, value: 0}
          - {name: SCO_SQL_INT, value: 1}
          - {name: SCO_SQL_FLOAT, value: 2}
          - {name: SCO_SQL_TEXT, value: 3}
          - {name: SCO_SQL_BLOB, value: 4}
          - {name: SCO_SQL_TYPE_FORCE32, value: 0x7fffffff, role: width}

      - struct: sco_sql_value
        members:
          - {field: type, type: sco_sql_type as uint32_t}
          - {field: size, type: uint32_t}
          - field: v
            tag: type
            union:
              - {field: i, type: int64_t, when: [SCO_SQL_INT]}
              - {field: f, type: double, when: [SCO_SQL_FLOAT]}
              - {field: p, type: bytes len=size max=16777216 lifetime=call, when: [SCO_SQL_TEXT, SCO_SQL_BLOB]}

      - table: sco_storage_v1
        self: sco_plugin*
        thread: any
        members:
          - {field: size, type: size as uint32_t}
          - {field: _pad, type: reserved as uint32_t}
          - func: put
            params: {key: string, value: bytes len=value_size max=1048576, value_size: uint32_t}
            returns: sco_result
          - func: get
            params: {key: string, out: nullable out bytes len=inout_size, inout_size: inout uint32_t*}
            returns: sco_result
          - {func: del, params: {key: string}, returns: sco_result}
          - func: next_key
            params:
              prefix: optional string
              after: nullable string
              out: nullable out string len=inout_size
              inout_size: inout uint32_t*
            returns: sco_result
          - {func: begin, returns: sco_result}
          - {func: commit, returns: sco_result}
          - {func: rollback, returns: sco_result}
          - func: exec
            params:
              sql: string
              params: const sco_sql_value* len=nparams
              nparams: uint32_t
              out_changes: nullable out int64_t*
            returns: sco_result
          - func: query
            params:
              sql: string
              params: const sco_sql_value* len=nparams
              nparams: uint32_t
              out_cursor: zeroed out uint64_t*
            returns: sco_result
          - {func: step, params: {cursor: uint64_t}, returns: sco_result}
          - {func: column_count, params: {cursor: uint64_t, out_count: out uint32_t*}, returns: sco_result}
          - func: column
            params:
              cursor: uint64_t
              index: uint32_t
              out: out sco_sql_value*
              buf: nullable out bytes len=inout_size
              inout_size: nullable inout uint32_t*
            returns: sco_result
          - func: column_name
            params:
              cursor: uint64_t
              index: uint32_t
              out: nullable out string len=inout_size
              inout_size: inout uint32_t*
            returns: sco_result
          - {func: close, params: {cursor: uint64_t}, returns: sco_result}
          - func: last_error
            params: {out: nullable out string len=inout_size, inout_size: inout uint32_t*}
            returns: sco_result
          - func: next_table
            since: 1.1
            params:
              after: nullable string
              out: nullable out string len=inout_size
              inout_size: inout uint32_t*
              out_kind: out uint32_t*
            returns: sco_result
          - func: next_column
            since: 1.1
            params:
              table: string
              inout_index: inout uint32_t*
              name: nullable out string len=name_size
              name_size: inout uint32_t*
              type: nullable out string len=type_size
              type_size: inout uint32_t*
              out_flags: out uint32_t*
            returns: sco_result
