# Every key of the format, at least once.
format: 1
output: {include: c, reference: "", module: example.org/demo}
apis:
  - api: demo.extra
    uses: [demo]
    nulls: unstated
    macros: {has: DEMO_EXTRA_HAS}
    go: {}
    prefix: ""
    first: 0.3
    version: 0.5
    decls:
      - {unsupported: odd_vector, reason: a vector type, tokens: "typedef int odd_vector __attribute__((vector_size(16)));"}
      - {struct: stat, naming: tag, members: [{field: next, type: struct stat*}, {field: v, type: odd_vector*}]}
      - {export: stat, params: [const char*, {out: nonnull struct stat*}], returns: demo_result, convention: ms_abi}
      - {export: print, params: {format: const char*, args: va_list}, variadic: true}
      - {alias: string, type: const unsigned short*}
      - {alias: out, type: "void (*const)(int (*)[3], char* name, ...)"}
      - {alias: raw_fn, type: "out (string s, void (__attribute__((ms_abi)) *)(void))"}
      - {alias: windows_fn, type: __attribute__((ms_abi)) int (void)}
      - {alias: box, type: const struct*, struct: [{field: x, type: long unsigned int}]}
      - {variable: names, type: "const char* const[]"}
      - {opaque: blob, union: true, naming: tag}
      - {enum: "", naming: none, values: [{name: LOWEST, value: (-9223372036854775807 - 1)}]}
      - {callback: clash_fn, params: {a: string, b: string as const char*, c: out, d: out string*, since: volatile int* volatile}}
      - union: number
        naming: typedef
        pack: 2
        align: 8
        members:
          - {field: wide, type: long double, packed: true, align: 4}
          - struct: {pack: 2, doc: Its parts., members: [{field: low, type: int, bits: 3}, {type: int, bits: 0}]}
          - {field: pairs, type: "struct[2]", struct: [{field: on, type: bool}]}

  - api: demo
    doc: |
      Two paragraphs.

        The second is indented, and says "é: #1".
    released: 1.10
    header: demo/api.h
    includes: [stdio.h]
    minor_bits: 8
    waivers: [{rule: thread-narrowed, subject: demo_api.log, reason: "It never worked, really."}]
    decls:
      - table: demo_api
        self: demo_plugin*
        thread: game
        min_size: 8
        cpp_name: Renamed
        cpp_fields: [minor as revision, major]
        members:
          - {field: size, type: size as uint32_t}
          - {field: major, type: major as uint16_t}
          - {field: minor, type: minor as uint16_t}
          - {func: log, params: {level: demo_level as int, text: optional string}, thread: any, after_unload: true}
          - {func: name, self: false, returns: string lifetime=next-call, deprecated: Use get., nullable: true}
          - {func: flush, since: 1.2, returns: status as int, replaces: {field: spare, type: reserved as void*}}
          - {func: get, params: {buf: nullable out string len=n, n: inout uint32_t*, v: zeroed out uint64_t*}, returns: demo_result}
          - {func: or_else, since: 1.9, params: {def: double}, returns: double, refused: def, wrong_thread: -1, needs: engine, unavailable: computed}
          - {func: post, since: 1.10, params: {fn: demo_fn lifetime=once, user: context}, returns: demo_handle, refused: (uint64_t)-1}
          - {func: cancel, since: next, params: {h: releases demo_handle}, returns: ok as int}
      - {opaque: demo_plugin}
      - {alias: demo_handle, type: uint64_t, handle: true}
      - {const: DEMO_NAME_MAX, value: DEMO_UNIT * 4}
      - {const: DEMO_UNIT, value: 8u}
      - {const: DEMO_RATE, value: 0.5f, since: 1.3}
      - {const: DEMO_GREETING, text: " a\t\"b\"\0"}
      - enum: demo_result
        outcomes: {ok: DEMO_OK, refused: DEMO_BAD, wrong_thread: DEMO_THREAD, unavailable: DEMO_OFF, short: DEMO_SHORT, failed: DEMO_FAILED}
        values: [{name: DEMO_OK}, {name: DEMO_BAD}, {name: DEMO_THREAD}, {name: DEMO_OFF}, {name: DEMO_SHORT}, {name: DEMO_FAILED, since: 1.1}]
      - enum: demo_level
        naming: tag
        values: [{name: DEMO_INFO}, {name: DEMO_WARN, since: 1.4}, {name: DEMO_LEVELS, role: count}, {name: DEMO_LEVEL_32, role: width}]
      - {enum: demo_flags, naming: none, flags: true, values: [{name: DEMO_A, value: 1 << 4}, {name: DEMO_B, value: DEMO_A << 1}]}
      - struct: demo_arg
        grows: true
        members:
          - {field: level, type: enum demo_level}
          - {field: n, type: uint32_t}
          - {field: name, type: "string as char[DEMO_NAME_MAX]"}
          - field: v
            tag: level
            union:
              - {field: flags, type: demo_flags as uint32_t, when: [DEMO_INFO]}
              - {field: data, type: bytes len=n, when: [DEMO_WARN], since: 1.4}
      - callback: demo_fn
        params: {user: context, args: const demo_arg* len=n stride=step max=16, n: int, step: size_t, words: strings count=2, on: out bool as int*}
      - {callback: demo_ask_fn, params: {user: context}, returns: int, cpp_thrown: -1}
      - {table: demo_hooks, provider: plugin, members: [{field: version, type: version as uint32_t}, {func: tick}]}
      - {export: demo_load, role: load, params: {api: const demo_api*, me: self}, prototype: true, pointer_type: demo_load_fn, symbol_macro: DEMO_LOAD}
      - snippet: demo_twice
        c: |
          static inline int demo_twice(int n) {
          	return 2 * n;
          }
