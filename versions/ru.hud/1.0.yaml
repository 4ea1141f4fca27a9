# ru.hud@1.0, as released. Written by abigen freeze: never edit it.
# snapshot: 1
# fingerprint: sha256:99a8e5a3ebc6721dedd8698932515576104c935cb7647f3fde0e2bf0df944e94
format: 1
output: {include: "", reference: "", versions: ""}
api: ru.hud
released: 1.0
header: readyup/hud_iface.h
includes: [stdint.h]
prefix: ru
macros: {}
go: {}
decls:
  - {const: RU_HUD_IFACE_NAME, text: readyup.hud.v1}
  - {const: RU_HUD_IFACE_VERSION, value: 1u}
  - {const: RU_HUD_ALL, value: (-1)}

  - table: ru_hud_v1
    provider: plugin
    thread: game
    members:
      - {field: struct_size, type: size as uint32_t}
      - {func: available, returns: bool as int}
      - {func: open, params: {layout: string}, returns: int}
      - func: set_text
        params: {hud: int, slot: int, panel_id: string, var: string, value: string}
        returns: ok as int
      - func: set_class
        params: {hud: int, slot: int, panel_id: string, cls: string, on: bool as int}
        returns: ok as int
      - {func: clear_slot, params: {hud: int, slot: int}, returns: ok as int}
