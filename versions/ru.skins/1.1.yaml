# ru.skins@1.1, as released. Written by abigen freeze: never edit it.
# snapshot: 1
# fingerprint: sha256:705d7a9b7d7057193663204697115d5a718e347ca7bf879f592dcede1fecf727
format: 1
output: {include: "", reference: "", versions: ""}
api: ru.skins
released: 1.1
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
      - func: set_player_paint
        since: 1.1
        params: {steamid64: uint64_t, paint_kit: int32_t, wear: float, seed: int32_t}
        returns: ok as int
