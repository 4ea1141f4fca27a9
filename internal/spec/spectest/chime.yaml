api: chime
doc: Sound plugins. A library's entry gives a factory, which makes plugins; host and plugin each offer extensions.
threads:
  main: Makes, starts and destroys plugins.
  audio: Processes sound, and must not wait.
decls:
  - {const: CHIME_FACTORY_ID, text: chime.factory}
  - {const: CHIME_EXT_PARAMS, text: chime.params}
  - {const: CHIME_EXT_PARAMS_DRAFT, text: chime.params.draft}
  - {const: CHIME_EXT_LOG, text: chime.log}
  - {const: CHIME_EXT_METER, text: chime.meter}
  - {enum: chime_event_type, values: [{name: CHIME_NOTE_ON}, {name: CHIME_NOTE_OFF}, {name: CHIME_PARAM}, {name: CHIME_TEXT}]}

  - struct: chime_version
    members:
      - {field: major, type: major as uint32_t}
      - {field: minor, type: minor as uint32_t}

  - struct: chime_event
    doc: What every event begins with.
    grows: false
    members:
      - {field: size, type: size as uint32_t}
      - {field: time, type: uint32_t}
      - {field: space, type: uint16_t}
      - {field: type, type: chime_event_type as uint16_t}

  - struct: chime_note_event
    when: {space: 0, type: [CHIME_NOTE_ON, CHIME_NOTE_OFF]}
    members:
      - {field: header, type: chime_event}
      - {field: key, type: int16_t}
      - {field: velocity, type: double}

  - struct: chime_param_event
    when: {space: 0, type: CHIME_PARAM}
    members:
      - {field: header, type: chime_event}
      - {field: id, type: uint32_t}
      - {field: value, type: double}

  - struct: chime_text_event
    when: {space: 0, type: CHIME_TEXT}
    members:
      - {field: header, type: chime_event}
      - {field: text, type: string}

  - table: chime_input_events
    thread: audio
    members:
      - {field: context, type: context}
      - {func: count, params: {list: this}, returns: uint32_t}
      - {func: get, params: {list: this, index: index as uint32_t below=count}, returns: nullable const chime_event* lifetime=callback}

  - table: chime_output_events
    thread: audio
    members:
      - {field: context, type: context}
      - {func: push, params: {list: this, event: const chime_event*}, returns: ok as bool}

  - struct: chime_input
    members:
      - {field: channels, type: const float* const* len=channel_count each=chime_process.frames}
      - {field: channel_count, type: uint32_t}

  - struct: chime_output
    members:
      - {field: channels, type: out float* const* len=channel_count each=chime_process.frames}
      - {field: channel_count, type: uint32_t}

  - struct: chime_process
    members:
      - {field: frames, type: uint32_t}
      - {field: inputs, type: const chime_input* len=input_count}
      - {field: outputs, type: const chime_output* len=output_count}
      - {field: input_count, type: uint32_t}
      - {field: output_count, type: uint32_t}
      - {field: in_events, type: const chime_input_events*}
      - {field: out_events, type: const chime_output_events*}

  - table: chime_host
    thread: any
    members:
      - {field: version, type: chime_version}
      - {field: host_data, type: context}
      - {field: name, type: string}
      - {func: get_extension, params: {host: this, id: string}, returns: extension id=id}
      - {func: request_restart, params: {host: this}, thread: main}

  - table: chime_host_log
    extends: chime_host
    id: CHIME_EXT_LOG
    members:
      - {func: log, params: {host: this as const chime_host*, text: string}, thread: any}

  - table: chime_host_meter
    extends: chime_host
    id: CHIME_EXT_METER
    members:
      - {func: report, params: {host: this as const chime_host*, peak: float}, returns: ok as bool, thread: audio}

  - struct: chime_descriptor
    members:
      - {field: id, type: string}
      - {field: name, type: string}
      - {field: features, type: terminated strings}

  - table: chime_plugin
    provider: plugin
    thread: main
    members:
      - {field: descriptor, type: const chime_descriptor*}
      - {field: plugin_data, type: context}
      - {func: init, role: start, params: {plugin: this}, returns: ok as bool}
      - {func: destroy, role: destroy, params: {plugin: this}}
      - {func: activate, role: start, params: {plugin: this, rate: double example=48000, max_frames: uint32_t}, returns: ok as bool}
      - {func: deactivate, role: stop, params: {plugin: this}}
      - {func: process, params: {plugin: this, process: const chime_process*}, returns: status as int32_t, thread: audio}
      - {func: get_extension, params: {plugin: this, id: string}, returns: extension id=id, thread: any}

  - struct: chime_param_info
    members:
      - {field: id, type: uint32_t}
      - {field: name, type: "string as char[32]"}
      - {field: initial, type: double}

  - table: chime_plugin_params
    extends: chime_plugin
    id: [CHIME_EXT_PARAMS, CHIME_EXT_PARAMS_DRAFT]
    thread: main
    members:
      - {func: count, params: {plugin: this as const chime_plugin*}, returns: uint32_t}
      - func: get_info
        params: {plugin: this as const chime_plugin*, index: index as uint32_t below=count, info: out chime_param_info*}
        returns: ok as bool
      - func: get_value
        params: {plugin: this as const chime_plugin*, id: uint32_t from=chime_param_info.id, value: out double*}
        returns: ok as bool

  - table: chime_factory
    extends: chime_plugin_entry
    id: CHIME_FACTORY_ID
    thread: any
    members:
      - {func: count, params: {factory: this}, returns: uint32_t}
      - func: describe
        params: {factory: this, index: index as uint32_t below=count}
        returns: nullable const chime_descriptor* lifetime=plugin
      - func: create
        role: create
        params: {factory: this, host: const chime_host* lifetime=object, id: string from=chime_descriptor.id}
        returns: nullable const chime_plugin*
        thread: main

  - table: chime_plugin_entry
    provider: plugin
    thread: main
    members:
      - {field: version, type: chime_version}
      - {func: init, role: load, params: {path: path}, returns: ok as bool}
      - {func: deinit, role: unload}
      - {func: get_factory, params: {id: string}, returns: extension id=id, thread: any}

  - {variable: chime_entry, type: const chime_plugin_entry, role: entry}
