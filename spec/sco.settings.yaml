api: sco.settings
doc: >-
  The values of the settings that a plugin declares in its plugin.ini. Ask
  query_service for SCO_SETTINGS_NAME; the table may be kept for good.
released: 1.0
header: sco_settings.h
includes: [stdint.h]
uses: [sco]
prefix: sco
macros: {}
go: {plugin: sdk/go/scoapi, host: core/sco/scohost}

decls:
  - {const: SCO_SETTINGS_NAME, text: sco.settings, doc: The name to pass to query_service.}
  - {const: SCO_SETTINGS_VERSION_1_0, value: 0x00010000u, doc: The version to pass to query_service.}
  - {const: SCO_SETTINGS_MAX_NAME, value: 31u, doc: "The most bytes in a setting's name, less its NUL."}
  - {const: SCO_SETTINGS_MAX_STRING, value: 255u, doc: "The most bytes in a string setting, less its NUL."}
  - {const: SCO_SETTINGS_CHANGED_EVENT, text: settings.changed, doc: The event that follows a change to any plugin's setting.}

  - struct: sco_settings_changed
    doc: The data of SCO_SETTINGS_CHANGED_EVENT. Read the new value through the table.
    members:
      - {field: size, type: size as uint32_t}
      - {field: _pad, type: reserved as uint32_t}
      - {field: plugin, type: string, doc: "The id of the plugin whose setting it is, which may be another."}
      - {field: name, type: string, doc: The setting's name.}

  - table: sco_settings_v1
    doc: >-
      Reads the caller's own settings. A getter gives SCO_NOT_FOUND for a name that is not
      declared, SCO_BAD_ARG for a setting of another type, and SCO_UNAVAILABLE once the service has stopped.
    self: sco_plugin*
    thread: any
    members:
      - {field: size, type: size as uint32_t}
      - {field: _pad, type: reserved as uint32_t}
      - func: get_bool
        doc: Reads a bool setting.
        params: {name: string, out: out bool as int32_t*}
        returns: sco_result
      - func: get_int
        doc: Reads an int setting.
        params: {name: string, out: out int64_t*}
        returns: sco_result
      - func: get_float
        doc: Reads a float setting.
        params: {name: string, out: out double*}
        returns: sco_result
      - func: get_string
        doc: Reads a string setting, or the chosen name of an enum setting.
        params: {name: string, out: nullable out string len=inout_size, inout_size: inout uint32_t*}
        returns: sco_result
      - func: last_error
        doc: Reads why this plugin's last failed call failed, or "" if none has.
        params: {out: nullable out string len=inout_size, inout_size: inout uint32_t*}
        returns: sco_result
