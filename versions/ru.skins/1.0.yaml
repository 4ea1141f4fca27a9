# ru.skins@1.0, as released. Written by abigen freeze: never edit it.
# snapshot: 1
# fingerprint: sha256:5a9325d73b21911a67421e68a08f7e57c0295d5a947af12c0010dceb707f69c2
format: 1
output: {include: "", reference: "", versions: ""}
api: ru.skins
released: 1.0
header: readyup/skins_iface.h
includes: [stdint.h]
prefix: ru
macros: {}
go: {}
decls:
  - {const: RU_SKINS_IFACE_NAME, text: readyup.skins.v1}
  - {const: RU_SKINS_IFACE_VERSION, value: 1u}

  - table: ru_skins_v1
    provider: plugin
    thread: game
    members:
      - {field: struct_size, type: size as uint32_t}
      - {func: active, returns: bool as int}
      - func: paint_weapon
        params: {weapon_handle: uint32_t, steamid64: uint64_t, paint_kit: int32_t, wear: float, seed: int32_t}
        returns: ok as int
