api: lumen
doc: Plugins for a lighting desk.
output:
  languages: [c, cpp, go, rust]
  reference: ""
decls:
  - {opaque: lumen_plugin}
  - struct: lumen_about
    doc: What a plugin says about itself.
    members:
      - {field: size, type: size as uint32_t}
      - {field: needs, type: version as uint32_t}
      - {field: name, type: string}
  - {callback: lumen_cue_fn, params: {user: context, cue: int32_t}, thread: game, doc: Hears that a cue has begun.}
  - table: lumen_desk
    doc: What the desk offers a plugin.
    self: lumen_plugin*
    thread: game
    members:
      - {field: size, type: size as uint32_t}
      - func: set_level
        doc: Sets a lamp from 0 to 1. Fails if there is no such lamp.
        params: {lamp: string, level: float}
        returns: ok as int
      - func: on_cue
        doc: Calls fn for each cue.
        params: {fn: lumen_cue_fn lifetime=plugin, user: context}
  - {export: lumen_describe, role: info, returns: const lumen_about*}
  - {export: lumen_attach, role: load, params: {desk: const lumen_desk*, self: self as lumen_plugin*}, returns: status as int}
  - {export: lumen_detach, role: unload}
