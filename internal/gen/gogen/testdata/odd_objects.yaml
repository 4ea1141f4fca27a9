# Objects, extensions and entries in every odd mix.
apis:
  - api: selfish # handles beside self, optional parts, and one handle that makes another
    threads: [main, worker]
    decls:
      - {opaque: selfish_plugin}
      - {opaque: selfish_db}
      - {opaque: selfish_query}
      - {const: SELFISH_STATS_ID, text: stats}
      - {const: SELFISH_LOOSE_ID, text: loose}
      - {callback: selfish_row_fn, thread: worker, params: {user: context, query: selfish_query*}}
      - table: selfish_api
        members:
          - {func: open, role: create, params: {self: self as selfish_plugin*, object: string}, returns: nullable selfish_db*}
          - {func: close, role: destroy, params: {self: self as selfish_plugin*, db: this as selfish_db*}, returns: ok as bool}
          - func: prepare
            role: create
            needs: sql
            params: {db: this as selfish_db*, made: string lifetime=object, width: int, query: out selfish_query**}
            returns: status as int
          - {func: finish, role: destroy, params: {query: this as selfish_query*, how: int}}
          - {func: begin, role: start, thread: worker, params: {query: this as selfish_query*}, returns: int}
          - {func: end, role: stop, params: {query: this as selfish_query*, took: out double*}}
          - {func: row, params: {query: this as selfish_query*, cells: out float* len=this.width}}
          - {func: columns, params: {query: this as selfish_query*}, returns: int}
          - {func: column, params: {query: this as selfish_query*, i: index as int below=columns}, returns: string}
          - {func: each_row, params: {query: this as selfish_query*, fn: selfish_row_fn lifetime=object, user: context}}
          - {func: db_of, params: {query: this as selfish_query*}, returns: selfish_db*}
          - {func: copy, params: {to: selfish_db*, from: nullable selfish_db*}}
          - {func: find, params: {db: this as selfish_db*, id: string}, returns: extension id=id}
          - {func: find_loose, params: {self: self as selfish_plugin*, id: string, on: int}, returns: extension id=id}
      - {table: selfish_stats, extends: selfish_api, id: SELFISH_STATS_ID, members: [{func: size, params: {db: this as selfish_db*}, returns: int}]}
      - {struct: selfish_loose, extends: selfish_api, id: SELFISH_LOOSE_ID, members: [{field: name, type: string}]}
      - {export: selfish_load, role: load, params: {api: const selfish_api*, self: self as selfish_plugin*}}
  - api: nest # objects inside structs, and as each other's arguments
    decls:
      - {const: NEST_NOTE_ID, text: note}
      - {const: NEST_NOTE_OLD_ID, text: note0}
      - table: nest_stream
        members:
          - {func: write, params: {stream: this, found: bytes len=n, n: size_t}, returns: int64_t}
          - {func: fork, role: create, params: {stream: this}, returns: nullable const nest_stream*}
          - {func: close, role: destroy, params: {stream: this}}
          - {func: parent, params: {stream: this}, returns: nullable const nest_stream*}
          - {func: adopt, params: {stream: this, voice: const nest_voice*, all: const nest_job*}}
      - {struct: nest_head, grows: false, members: [{field: type, type: uint32_t}]}
      - {struct: nest_saved, when: {type: 1}, members: [{field: head, type: nest_head}, {field: to, type: const nest_stream*}]}
      - {struct: nest_pair, members: [{field: id, type: string}, {field: data, type: extension id=id}]}
      - {struct: nest_note, extends: nest_pair, id: [NEST_NOTE_ID, NEST_NOTE_OLD_ID], members: [{field: to, type: const nest_stream*}]}
      - struct: nest_job
        members:
          - {field: streams, type: terminated const nest_stream* const*}
          - {field: pairs, type: const nest_pair* len=count}
          - {field: count, type: uint32_t}
          - {field: event, type: nullable const nest_head*}
      - {callback: nest_done_fn, params: {user: context, voice: const nest_voice*, job: const nest_job*}}
      - table: nest_voice
        provider: plugin
        members:
          - {field: name, type: string lifetime=object}
          - {field: log, type: nullable const nest_stream*}
          - {func: object, params: {voice: this, other: nullable const nest_voice*, done: nest_done_fn, user: context}}
          - {func: job, params: {voice: this, job: out nest_job*}, returns: ok as bool}
          - {func: first, role: start, params: {voice: this}}
          - {func: undo_first, role: stop, params: {voice: this}}
          - {func: second, role: start, nullable: true, params: {voice: this}}
          - {func: third, role: start, params: {voice: this}}
          - {func: undo_third, role: stop, params: {voice: this}, returns: ok as bool}
          - {func: end, role: destroy, params: {voice: this}, returns: status as int}
      - {struct: nest_info, members: [{field: voices, type: int}]}
      - {export: nest_get_info, required: true, params: {info: out nest_info*}}
      - {export: nest_name, params: {i: index as int below=nest_info.voices}, returns: string}
      - {export: nest_alias, params: {i: index as int}, returns: nullable string}
      - {export: nest_new, role: create, params: {voice: out const nest_voice**, log: const nest_stream* lifetime=object}, returns: ok as bool}
      - {export: nest_poke, required: true, params: {voice: this as const nest_voice*, text: string lifetime=replaced}}
  - api: homeless # handles that stay addresses
    decls:
      - {alias: homeless_id, type: void*}
      - {struct: homeless_state, members: [{field: n, type: int}]}
      - {opaque: homeless_given}
      - {table: homeless_host, members: [{func: ask, params: {given: this as homeless_given*, text: string lifetime=object}}]}
      - {table: homeless_maker, provider: plugin, members: [{func: make, role: create, params: {text: string lifetime=object}, returns: homeless_id}]}
      - {export: homeless_make, role: create, returns: homeless_id}
      - {export: homeless_drop, role: destroy, params: {id: this as homeless_id}}
      - {export: homeless_begin, role: create, params: {n: int}, returns: homeless_state*}
      - {export: homeless_go, role: start, params: {state: this as homeless_state*, to: out int* len=this.n}}
      - {export: homeless_end, role: destroy, params: {state: this as homeless_state*}}
  - api: both # an entry that takes itself, beside exports
    decls:
      - {table: both_host, members: [{func: ping}]}
      - table: both_table
        provider: plugin
        members:
          - {field: size, type: size as uint32_t}
          - {field: version, type: version as uint32_t}
          - {func: start, role: load, params: {entry: this, host: const both_host*}, returns: status as int}
          - {func: stop, role: unload, nullable: true, params: {entry: this}}
      - {variable: both_entry, type: const both_table, role: entry}
      - {export: both_rate, required: true, params: {rate: double}, returns: float}
  - api: named # an entry that Go cannot define
    decls:
      - {table: named_table, provider: plugin, members: [{field: name, type: string}, {func: run}]}
      - {variable: named_entry, type: const named_table, role: entry}
  - api: base
    decls:
      - {table: base_host, members: [{func: find, params: {host: this, id: string}, returns: extension id=id}]}
      - {table: base_plugin, provider: plugin, members: [{func: find, params: {plugin: this, id: string}, returns: extension id=id}]}
      - {export: base_get, params: {host: const base_host*}, returns: const base_plugin*}
  - api: addon # extensions in packages of their own
    uses: [base]
    go: {plugin: addonapi, host: addonhost}
    decls:
      - {const: ADDON_ID, text: addon}
      - {table: addon_host, extends: base_host, id: ADDON_ID, members: [{func: ping, params: {host: this as const base_host*}}]}
      - {table: addon_plugin, extends: base_plugin, id: ADDON_ID, members: [{func: pong, params: {plugin: this as const base_plugin*}}]}
      - {table: addon_plain, members: [{func: meet, params: {host: this as const base_host*, plugin: const base_plugin*}}]}
