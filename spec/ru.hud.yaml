api: ru.hud
doc: >-
  Layouts, screens and menus that the hud plugin draws for players who have its addon.
  Ask get_interface for
  RU_HUD_IFACE_NAME in each callback that needs it.
released: 1.3
header: readyup/hud_iface.h
includes: [stdint.h]
prefix: ru
macros: {}
go: {plugin: sdk/go/ruapi, host: core/ru/ruhost}

decls:
  - {const: RU_HUD_IFACE_NAME, text: readyup.hud.v1, doc: The name to pass to get_interface.}
  - {const: RU_HUD_IFACE_VERSION, value: 1u, doc: The version to pass to get_interface. Added members do not raise it.}
  - {const: RU_HUD_ALL, value: (-1), doc: Stands for every player where a slot is expected.}

  - callback: ru_hud_click_fn
    since: 1.1
    doc: Hears that a player pressed a button. command is the last part of that button's "btn" line.
    params: {user: context, slot: int, command: string}
    thread: game

  - callback: ru_hud_menu_active_fn
    since: 1.2
    doc: Says whether there is a menu for this player now.
    params: {user: context, slot: int}
    returns: bool as int
    thread: game

  - callback: ru_hud_menu_open_fn
    since: 1.2
    doc: Opens the plugin's menu for this player.
    params: {user: context, slot: int, steamid64: uint64_t}
    thread: game

  - table: ru_hud_v1
    doc: What the hud plugin offers. It keeps all that is set, so nothing needs repeating for a new map or a new player.
    provider: plugin
    thread: game
    members:
      - {field: struct_size, type: size as uint32_t}
      - func: available
        doc: Says whether this build of the game can show layouts. If not, use chat or a centre panel.
        returns: bool as int
      - func: open
        doc: >-
          Returns a handle above 0 for the layout whose .xml source has that path, or 0. Plugins
          that open the same path share one layout.
        params: {layout: string}
        returns: int
      - func: set_text
        doc: Sets the dialog variable var of a panel in the layout hud. slot may be RU_HUD_ALL.
        params: {hud: int, slot: int, panel_id: string, var: string, value: string}
        returns: ok as int
      - func: set_class
        doc: Switches a CSS class of a panel on or off. slot may be RU_HUD_ALL.
        params: {hud: int, slot: int, panel_id: string, cls: string, "on": bool as int}
        returns: ok as int
      - func: clear_slot
        doc: Forgets the texts and classes of a slot. Call it when a player leaves, or the next one there gets them.
        params: {hud: int, slot: int}
        returns: ok as int

      - func: screen
        since: 1.1
        doc: >-
          Shows a player, in slot 0 to 63, the screen that spec describes in key=value lines. Among the keys are id, title,
          mouse and btn, whose value is label|tone|state|command; one that the plugin does not know is ignored. A transition
          plays only when the id changes, and the same spec again costs nothing. An empty spec hides the screen. The
          hud plugin looks after the cursor.
        params: {slot: int, spec: string, on_click: nullable ru_hud_click_fn lifetime=plugin, user: context}
        returns: ok as int

      - func: menu
        since: 1.2
        doc: >-
          Shows a menu, described as for screen, over the player's screen and all older menus. owner is the caller's name.
          An empty spec closes owner's menu. Do that with RU_HUD_ALL before unloading.
        params: {slot: int, owner: string, spec: string, on_click: nullable ru_hud_click_fn lifetime=plugin, user: context}
        returns: ok as int
      - func: register_menu
        since: 1.2
        doc: >-
          Offers owner's menu to the chat command .menu, in place of its earlier offer. Of the active offers the highest priority
          opens; Ready Up's own plugins have 0, 10, 20 and 30. A NULL callback withdraws the offer and closes owner's menus.
          Do that before unloading.
        params:
          owner: string
          priority: int
          active: nullable ru_hud_menu_active_fn lifetime=plugin
          open: nullable ru_hud_menu_open_fn lifetime=plugin
          user: context
        returns: ok as int

      - func: set_capture
        since: 1.3
        doc: >-
          Shows or hides a player's mouse cursor for the layout hud; nothing reacts to hovering without it. Whoever
          shows it must hide it again, even if the player has left.
        params: {hud: int, slot: int, "on": bool as int}
        returns: ok as int
