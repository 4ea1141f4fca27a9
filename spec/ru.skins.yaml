api: ru.skins
doc: >-
  The weapon finishes that the skins plugin applies. Few servers run it. Ask get_interface for
  RU_SKINS_IFACE_NAME in each callback that needs it.
released: 1.1
header: readyup/skins_iface.h
includes: [stdint.h]
prefix: ru
macros: {}
go: {plugin: sdk/go/ruapi, host: core/ru/ruhost}

decls:
  - {const: RU_SKINS_IFACE_NAME, text: readyup.skins.v1, doc: The name to pass to get_interface.}
  - {const: RU_SKINS_IFACE_VERSION, value: 1u, doc: The version to pass to get_interface. Added members do not raise it.}

  - table: ru_skins_v1
    doc: What the skins plugin offers.
    provider: plugin
    thread: game
    members:
      - {field: struct_size, type: size as uint32_t}
      - func: active
        doc: Says whether the plugin is painting. The ruleset, a setting or a build of the game may keep it from that.
        returns: bool as int
      - func: paint_weapon
        doc: >-
          Paints one weapon, known by its entity handle, in the name of steamid64, and keeps loadouts off it. wear is from 0 to 1.
          A paint_kit of 0 undoes both. Fails if the plugin is not active or the weapon no longer exists.
        params: {weapon_handle: uint32_t, steamid64: uint64_t, paint_kit: int32_t, wear: float, seed: int32_t}
        returns: ok as int

      - func: set_player_paint
        since: 1.1
        doc: >-
          Paints every weapon that is made for a player from now on, whatever their loadout says, until a call with a paint_kit
          of 0 or a reload of the skins plugin. Weapons that they hold or pick up stay as they are.
        params: {steamid64: uint64_t, paint_kit: int32_t, wear: float, seed: int32_t}
        returns: ok as int
