# A third party's ABI, which knows nothing of Ready Up or sco.
api: deck
header: deck.h
output: {module: abikit/tests/lifecycle, reference: "", versions: ""}
decls:
  - {opaque: deck_plugin}
  - struct: deck_about
    members:
      - {field: size, type: size as uint32_t}
      - {field: needs, type: version as uint32_t}
      - {field: name, type: string}
  - {callback: deck_beat_fn, params: {user: context}}
  - {export: deck_describe, role: info, returns: const deck_about*}
  - {export: deck_attach, role: load, params: {api: const deck_api*, self: self as deck_plugin*}, returns: status as int}
  - {export: deck_detach, role: unload}
  - table: deck_api
    self: deck_plugin*
    members:
      - {field: size, type: size as uint32_t}
      - {func: say, thread: any, after_unload: true, params: {text: string}}
      - {func: on_beat, thread: game, params: {fn: deck_beat_fn lifetime=plugin, user: context}}
