# sco.settings@1.0, as released. Written by abigen freeze: never edit it.
# snapshot: 1
# fingerprint: sha256:757cf4c6b38f4f56ad26533bccc4d74e1dae621244f5b57af3b322ee99467918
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

  - api: sco.settings
    released: 1.0
    includes: [stdint.h]
    uses: [sco]
    prefix: sco
    macros: {}
    decls:
      - {const: SCO_SETTINGS_NAME, text: sco.settings}
      - {const: SCO_SETTINGS_VERSION_1_0, value: 0x00010000u}
      - {const: SCO_SETTINGS_MAX_NAME, value: 31u}
      - {const: SCO_SETTINGS_MAX_STRING, value: 255u}
      - {const: SCO_SETTINGS_CHANGED_EVENT, text: settings.changed}

      - struct: sco_settings_changed
        members:
          - {field: size, type: size as uint32_t}
          - {field: _pad, type: reserved as uint32_t}
          - {field: plugin, type: string}
          - {field: name, type: string}

      - table: sco_settings_v1
        self: sco_plugin*
        thread: any
        members:
          - {field: size, type: size as uint32_t}
          - {field: _pad, type: reserved as uint32_t}
          - {func: get_bool, params: {name: string, out: out bool as int32_t*}, returns: sco_result}
          - {func: get_int, params: {name: string, out: out int64_t*}, returns: sco_result}
          - {func: get_float, params: {name: string, out: out double*}, returns: sco_result}
          - func: get_string
            params: {name: string, out: nullable out string len=inout_size, inout_size: inout uint32_t*}
            returns: sco_result
          - func: last_error
            params: {out: nullable out string len=inout_size, inout_size: inout uint32_t*}
            returns: sco_result
