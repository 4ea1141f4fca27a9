api: sco.storage
doc: >-
  A private SQLite database for each plugin, with keys and values on top. Ask
  query_service for SCO_STORAGE_NAME; the table may be kept for good.
released: 1.1
header: sco_storage.h
includes: [stdint.h]
uses: [sco]
prefix: sco
macros: {}
go: {plugin: sdk/go/scoapi, host: core/sco/scohost}

decls:
  - {const: SCO_STORAGE_NAME, text: sco.storage, doc: The name to pass to query_service.}
  - {const: SCO_STORAGE_VERSION_1_0, value: 0x00010000u, doc: The version to pass to query_service.}
  - {const: SCO_STORAGE_VERSION_1_1, value: 0x00010001u, since: 1.1, doc: The version to pass if you need next_table or next_column.}
  - {const: SCO_STORAGE_MAX_KEY, value: 255u, doc: "The most bytes in a key, less its NUL."}
  - {const: SCO_STORAGE_MAX_VALUE, value: (1u << 20), doc: The most bytes that put takes.}
  - {const: SCO_STORAGE_MAX_CURSORS, value: 64u, doc: The most cursors that a plugin may have open.}
  - {const: SCO_STORAGE_KIND_TABLE, value: 1u, since: 1.1, doc: "From next_table: a table."}
  - {const: SCO_STORAGE_KIND_VIEW, value: 2u, since: 1.1, doc: "From next_table: a view."}
  - {const: SCO_STORAGE_COLUMN_NOTNULL, value: 0x01u, since: 1.1, doc: "From next_column: the column is NOT NULL."}
  - {const: SCO_STORAGE_COLUMN_PK, value: 0x02u, since: 1.1, doc: "From next_column: the column is part of the primary key."}

  - enum: sco_sql_type
    doc: The type of an SQL value.
    values:
      - {name: SCO_SQL_NULL, value: 0, doc: SQL's NULL.}
      - {name: SCO_SQL_INT, value: 1, doc: An integer.}
      - {name: SCO_SQL_FLOAT, value: 2, doc: A real number.}
      - {name: SCO_SQL_TEXT, value: 3, doc: "Text, which needs no NUL as a parameter."}
      - {name: SCO_SQL_BLOB, value: 4, doc: Bytes.}
      - {name: SCO_SQL_TYPE_FORCE32, value: 0x7fffffff, role: width}

  - struct: sco_sql_value
    doc: A statement's parameter, or a column of its result.
    members:
      - {field: type, type: sco_sql_type as uint32_t, doc: Which member of v is set.}
      - {field: size, type: uint32_t, doc: "The bytes in a text or a blob, less any NUL. It is not the size of this struct."}
      - field: v
        doc: The value.
        tag: type
        union:
          - {field: i, type: int64_t, when: [SCO_SQL_INT]}
          - {field: f, type: double, when: [SCO_SQL_FLOAT]}
          - field: p
            type: bytes len=size lifetime=call max=16777216
            when: [SCO_SQL_TEXT, SCO_SQL_BLOB]
            doc: "A parameter's bytes, needed unless size is 0. NULL in a column, whose bytes go to the caller's buffer."

  - table: sco_storage_v1
    doc: >-
      The caller's own database. Calls block, and a plugin's threads share its transaction and
      its cursors. A write past the quota gives SCO_TOO_MANY, and any call gives SCO_UNAVAILABLE
      once the service has stopped.
    self: sco_plugin*
    thread: any
    members:
      - {field: size, type: size as uint32_t}
      - {field: _pad, type: reserved as uint32_t}

      - func: put
        doc: Stores a value under a key of 1 to 255 bytes, replacing any that was there.
        params: {key: string, value: bytes len=value_size max=1048576, value_size: uint32_t}
        returns: sco_result
      - func: get
        doc: Reads a key's value, or gives SCO_NOT_FOUND and a size of 0.
        params: {key: string, out: nullable out bytes len=inout_size, inout_size: inout uint32_t*}
        returns: sco_result
      - func: del
        doc: Removes a key, or gives SCO_NOT_FOUND.
        params: {key: string}
        returns: sco_result
      - func: next_key
        doc: >-
          Reads the first key, in byte order, that has the prefix and sorts later than after, or gives
          SCO_NOT_FOUND. Start with NULL for after; "" is refused.
        params: {prefix: optional string, after: nullable string, out: nullable out string len=inout_size, inout_size: inout uint32_t*}
        returns: sco_result
      - func: begin
        doc: Opens a transaction over both keys and SQL. SCO_BAD_ARG if one is open.
        returns: sco_result
      - func: commit
        doc: Makes the transaction's writes durable. SCO_BAD_ARG if none is open.
        returns: sco_result
      - func: rollback
        doc: Undoes the transaction's writes. SCO_BAD_ARG if none is open.
        returns: sco_result
      - func: exec
        doc: >-
          Runs one statement, with a parameter for each placeholder, and counts the rows that it
          changed. SCO_BAD_ARG if it is invalid or forbidden; SCO_FAILED if it fails as it runs.
        params: {sql: string, params: const sco_sql_value* len=nparams, nparams: uint32_t, out_changes: nullable out int64_t*}
        returns: sco_result
      - func: query
        doc: >-
          Prepares one statement as exec does, and opens a cursor for step to run. SCO_TOO_MANY if
          SCO_STORAGE_MAX_CURSORS are open.
        params: {sql: string, params: const sco_sql_value* len=nparams, nparams: uint32_t, out_cursor: zeroed out uint64_t*}
        returns: sco_result
      - func: step
        doc: Moves a cursor to its next row. SCO_NOT_FOUND after the last row, or if the cursor is not this plugin's.
        params: {cursor: uint64_t}
        returns: sco_result
      - func: column_count
        doc: Counts a cursor's columns, even before the first step.
        params: {cursor: uint64_t, out_count: out uint32_t*}
        returns: sco_result
      - func: column
        doc: >-
          Reads a column of the current row, counting from 0. A blob, or a text and its NUL, goes to
          buf unless inout_size is NULL. SCO_BAD_ARG if there is no such row or column.
        params:
          cursor: uint64_t
          index: uint32_t
          out: out sco_sql_value*
          buf: nullable out bytes len=inout_size
          inout_size: nullable inout uint32_t*
        returns: sco_result
      - func: column_name
        doc: Reads the name of a column, counting from 0, even before the first step. SCO_BAD_ARG if there is no such column.
        params: {cursor: uint64_t, index: uint32_t, out: nullable out string len=inout_size, inout_size: inout uint32_t*}
        returns: sco_result
      - func: close
        doc: Frees a cursor. Every cursor needs this, even one that has run out of rows.
        params: {cursor: uint64_t}
        returns: sco_result
      - func: last_error
        doc: Reads the text of this plugin's latest storage error, or "" if it has had none.
        params: {out: nullable out string len=inout_size, inout_size: inout uint32_t*}
        returns: sco_result

      - func: next_table
        since: 1.1
        doc: >-
          Reads the name and kind of the plugin's first table or view, in byte order, that sorts later
          than after, or gives SCO_NOT_FOUND. Start with NULL for after.
        params: {after: nullable string, out: nullable out string len=inout_size, inout_size: inout uint32_t*, out_kind: out uint32_t*}
        returns: sco_result
      - func: next_column
        since: 1.1
        doc: >-
          Reads the name, declared type and flags of a table's column at inout_index, counting from 0,
          and advances the index. With no such table or column it gives SCO_NOT_FOUND and changes nothing.
        params:
          table: string
          inout_index: inout uint32_t*
          name: nullable out string len=name_size
          name_size: inout uint32_t*
          type: nullable out string len=type_size
          type_size: inout uint32_t*
          out_flags: out uint32_t*
        returns: sco_result
