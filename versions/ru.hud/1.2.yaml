# ru.hud@1.2, as released. Written by abigen freeze: never edit it.
# snapshot: 1
# fingerprint: sha256:e24b2e39b17cb5f482e3ca3f8deb7652963d3e61c0022fa600e1cc5a596e9c88
format: 1
output: {include: "", reference: "", versions: ""}
api: ru.hud
released: 1.2
header: readyup/hud_iface.h
includes: [stdint.h]
prefix: ru
macros: {}
go: {}
decls:
  - {const: RU_HUD_IFACE_NAME, text: readyup.hud.v1}
  - {const: RU_HUD_IFACE_VERSION, value: 1u}
  - {const: RU_HUD_ALL, value: (-1)}
  - {callback: ru_hud_click_fn, since: 1.1, params: {user: context, slot: int, command: string}, thread: game}

  - callback: ru_hud_menu_active_fn
    since: 1.2
    params: {user: context, slot: int}
    returns: bool as int
    thread: game

  - {callback: ru_hud_menu_open_fn, since: 1.2, params: {user: context, slot: int, steamid64: uint64_t}, thread: game}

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
      - func: screen
        since: 1.1
        params: {slot: int, spec: string, on_click: nullable ru_hud_click_fn lifetime=plugin, user: context}
        returns: ok as int
      - func: menu
        since: 1.2
        params:
          slot: int
          owner: string
          spec: string
          on_click: nullable ru_hud_click_fn lifetime=plugin
          user: context
        returns: ok as int
      - func: register_menu
        since: 1.2
        params:
          owner: string
          priority: int
          active: nullable ru_hud_menu_active_fn lifetime=plugin
          open: nullable ru_hud_menu_open_fn lifetime=plugin
          user: context
        returns: ok as int
