# ru.help@1.0, as released. Written by abigen freeze: never edit it.
# snapshot: 1
# fingerprint: sha256:cffb7603fc330cd7f36cdc4f8042bef9c0a45a6ef4e447706614e5b262831bb7
format: 1
output: {include: "", reference: "", versions: ""}
api: ru.help
released: 1.0
header: readyup/help_iface.h
includes: [stdint.h]
prefix: ru
macros: {}
go: {}
decls:
  - {const: RU_HELP_IFACE_PREFIX, text: readyup.help.}
  - {const: RU_HELP_IFACE_VERSION, value: 1u}

  - snippet: RU_HELP_PLUGINS
    c: "#define RU_HELP_PLUGINS {\"practice\", \"movement\", \"mapvote\", \"deathmatch\", \"community\", \"skins\"}"

  - table: ru_help_v1
    provider: plugin
    thread: game
    members:
      - {field: struct_size, type: size as uint32_t}
      - {func: line, returns: nullable string lifetime=next-call}
      - {func: line_lang, params: {lang: string}, returns: nullable string lifetime=next-call}
