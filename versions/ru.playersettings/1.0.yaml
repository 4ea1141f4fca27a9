# ru.playersettings@1.0, as released. Written by abigen freeze: never edit it.
# snapshot: 1
# fingerprint: sha256:8a86be8435ebc1f546da563faba01fdc24a91390007e6717960b1f8091e371eb
format: 1
output: {include: "", reference: "", versions: ""}
api: ru.playersettings
released: 1.0
header: readyup/playersettings_iface.h
includes: [stdint.h]
prefix: ru
macros: {}
go: {}
decls:
  - {const: RU_PLAYERSETTINGS_IFACE_NAME, text: readyup.playersettings.v1}
  - {const: RU_PLAYERSETTINGS_IFACE_VERSION, value: 1}

  - table: ru_playersettings_v1
    provider: plugin
    thread: game
    members:
      - {field: struct_size, type: size as uint32_t}
      - {func: set_player_off, params: {steamid64: uint64_t, off: bool as int}}
