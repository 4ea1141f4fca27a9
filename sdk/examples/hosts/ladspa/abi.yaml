api: ladspa
describes: <ladspa.h>
meanings:
  ladspa_descriptor: {required: true, params: {Index: index}, returns: nullable}
  LADSPA_Descriptor:
    provider: plugin
    members:
      Label: string
      Name: string
      Maker: string
      Copyright: string
      PortDescriptors: len=PortCount
      PortNames: strings len=PortCount
      PortRangeHints: len=PortCount
      instantiate: {role: create, params: {Descriptor: this, SampleRate: example=48000}, returns: nullable}
      connect_port: {params: {Instance: this, Port: index below=PortCount, DataLocation: inout buffer lifetime=replaced}}
      activate: {role: start, nullable: true, params: {Instance: this}}
      run: {params: {Instance: this}}
      run_adding: {nullable: true, params: {Instance: this}}
      set_run_adding_gain: {nullable: true, params: {Instance: this}}
      deactivate: {role: stop, nullable: true, params: {Instance: this}}
      cleanup: {role: destroy, params: {Instance: this}}
