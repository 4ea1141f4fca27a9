api: frei0r
describes: <frei0r.h>
prefix: f0r
meanings:
  f0r_init: {role: load} # Plugins disagree on what its result means.
  f0r_deinit: {role: unload}
  f0r_plugin_info_t: {members: {name: string, author: string, explanation: optional string}}
  f0r_param_info_t: {members: {name: string, explanation: optional string}}
  f0r_get_plugin_info: {required: true, params: {info: out}}
  f0r_get_param_info: {params: {info: out, param_index: index below=f0r_plugin_info_t.num_params}}
  f0r_construct: {role: create, required: true, params: {width: example=64, height: example=48}, returns: nullable}
  f0r_destruct: {role: destroy, required: true, params: {instance: this}}
  f0r_set_param_value:
    params: {instance: this, param: to=double|f0r_param_color_t|f0r_param_position_t|string}
  f0r_get_param_value:
    params: {instance: this, param: out to=double|f0r_param_color_t|f0r_param_position_t|string}
  f0r_update:
    params: {instance: this, inframe: len=this.width*this.height, outframe: out len=this.width*this.height}
  f0r_update2:
    params:
      instance: this
      inframe1: len=this.width*this.height
      inframe2: len=this.width*this.height
      inframe3: len=this.width*this.height
      outframe: out len=this.width*this.height
