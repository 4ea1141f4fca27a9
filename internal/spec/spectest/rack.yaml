api: rack
doc: Units that a library lists and whose ports a host connects, and picture filters that are plain exports.
decls:
  - {const: RACK_MAP_ID, text: "rack:map"}
  - {const: RACK_STATE_ID, text: "rack:state"}
  - {const: RACK_PIXEL_BYTES, value: 4}
  - {alias: rack_unit, type: void*}
  - {alias: rack_map_handle, type: void*}
  - {opaque: rack_filter}
  - {struct: rack_point, members: [{field: x, type: double}, {field: y, type: double}]}
  - {struct: rack_color, members: [{field: r, type: float}, {field: g, type: float}, {field: b, type: float}]}
  - {struct: rack_box, members: [{field: corner, type: rack_point}, {field: width, type: int32_t}, {field: height, type: int32_t}]}

  - struct: rack_feature
    members:
      - {field: id, type: string}
      - {field: data, type: extension as void* id=id}

  - table: rack_map
    extends: rack_feature
    id: RACK_MAP_ID
    members:
      - {field: handle, type: this as rack_map_handle}
      - {func: map, params: {handle: this as rack_map_handle, name: string}, returns: uint32_t}

  - table: rack_descriptor
    provider: plugin
    members:
      - {field: label, type: string}
      - {field: port_count, type: uint32_t}
      - {field: port_kinds, type: const int* len=port_count}
      - {field: port_names, type: strings len=port_count}
      - func: instantiate
        role: create
        params: {descriptor: this, rate: double example=48000, features: terminated const rack_feature* const* lifetime=object}
        returns: nullable rack_unit
      - func: connect
        params: {unit: this as rack_unit, port: index as uint32_t below=port_count, data: inout buffer as float* lifetime=replaced}
      - {func: attach, nullable: true, params: {unit: this as rack_unit, data: nullable inout buffer lifetime=replaced}}
      - {func: activate, role: start, nullable: true, params: {unit: this as rack_unit}}
      - {func: run, params: {unit: this as rack_unit, frames: uint32_t}}
      - {func: deactivate, role: stop, nullable: true, params: {unit: this as rack_unit}}
      - {func: cleanup, role: destroy, params: {unit: this as rack_unit}}
      - {func: extension, nullable: true, params: {id: string}, returns: extension id=id}

  - table: rack_state
    extends: rack_descriptor
    id: RACK_STATE_ID
    members:
      - {func: save, params: {unit: this as rack_unit}, returns: nullable string as char* free=free}

  - {export: rack_init, role: load, returns: ok as int}
  - {export: rack_deinit, role: unload}
  - {export: rack_describe, required: true, params: {index: index as uint32_t}, returns: nullable const rack_descriptor*}
  - {export: rack_free, params: {memory: void*}}
  - {export: rack_filter_new, role: create, params: {width: unsigned int example=16, height: unsigned int example=8}, returns: nullable rack_filter*}
  - {export: rack_filter_delete, role: destroy, params: {filter: this as rack_filter*}}
  - {export: rack_filter_set, params: {filter: this as rack_filter*, value: const void* to=double|rack_color|string, setting: int}}
  - {export: rack_filter_get, params: {filter: this as rack_filter*, value: out void* to=double|rack_color|string, setting: int}}
  - export: rack_filter_apply
    params: {filter: this as rack_filter*, source: const uint32_t* len=this.width*this.height, result: out uint32_t* len=this.width*this.height}
  - {export: rack_filter_name, params: {filter: this as rack_filter*, name: out string as char** free=rack_free}, returns: status as int}
  - {export: rack_checksum, params: {pixels: bytes len=w*h*RACK_PIXEL_BYTES, w: int, h: int}, returns: uint32_t}
  - {export: rack_mix, params: {inputs: const float* const* len=count each=frames, count: int, sum: out float* len=frames, frames: int}}
  - {export: rack_middle, params: {box: rack_box, tint: rack_color}, returns: rack_point}
