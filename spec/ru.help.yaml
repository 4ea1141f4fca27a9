api: ru.help
doc: >-
  How a plugin gets a line in the answer to .help. Pass an ru_help_v1 to
  provide_interface, under RU_HELP_IFACE_PREFIX and the plugin's name.
released: 1.0
header: readyup/help_iface.h
includes: [stdint.h]
prefix: ru
macros: {}
go: {plugin: sdk/go/ruapi, host: core/ru/ruhost}

decls:
  - {const: RU_HELP_IFACE_PREFIX, text: readyup.help., doc: "What the essentials plugin puts before each name in RU_HELP_PLUGINS, when it is the one to answer .help."}
  - {const: RU_HELP_IFACE_VERSION, value: 1u, doc: The version to pass to provide_interface.}
  - snippet: RU_HELP_PLUGINS
    doc: Initialises an array with the six plugins that are asked, in the order of their lines. No NULL follows them.
    c: |
      #define RU_HELP_PLUGINS {"practice", "movement", "mapvote", "deathmatch", "community", "skins"}

  - table: ru_help_v1
    doc: A plugin's part in .help.
    provider: plugin
    thread: game
    members:
      - {field: struct_size, type: size as uint32_t}
      - func: line
        doc: Returns one chat message that names the plugin's commands. With no text, the plugin gets no line this time.
        returns: nullable string lifetime=next-call
      - func: line_lang
        doc: >-
          Returns that message in lang, a code from player_language, or in English for want of a
          translation. After NULL the caller tries line.
        params: {lang: string}
        returns: nullable string lifetime=next-call
