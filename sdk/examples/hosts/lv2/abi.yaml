api: lv2
describes: [<lv2/core/lv2.h>, <lv2/urid/urid.h>, <lv2/worker/worker.h>]
meanings:
  lv2_descriptor: {required: true, params: {index: index}, returns: nullable}
  LV2_Descriptor:
    provider: plugin
    members:
      URI: string
      instantiate:
        role: create
        params: {descriptor: this, sample_rate: example=48000, bundle_path: string, features: terminated lifetime=object}
        returns: nullable
      connect_port: {params: {instance: this, port: index, data_location: nullable inout buffer lifetime=replaced}}
      activate: {role: start, nullable: true, params: {instance: this}}
      run: {params: {instance: this}}
      deactivate: {role: stop, nullable: true, params: {instance: this}}
      cleanup: {role: destroy, params: {instance: this}}
      extension_data: {nullable: true, params: {uri: string}}
  LV2_Feature: {members: {URI: string, data: extension id=URI}}
  LV2_URID_Map:
    extends: LV2_Feature
    id: LV2_URID__map
    members: {handle: this, map: {params: {handle: this, uri: string}}}
  LV2_Worker_Schedule:
    extends: LV2_Feature
    id: LV2_WORKER__schedule
    members: {handle: this, schedule_work: {params: {handle: this, data: bytes len=size}}}
