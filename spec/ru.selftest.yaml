api: ru.selftest
doc: >-
  How a plugin adds its own checks to the core's self-test. Pass an
  ru_selftest_iface_v1 to provide_interface, under RU_SELFTEST_IFACE_PREFIX and the plugin's name.
released: 1.0
header: readyup/selftest_iface.h
includes: [stdint.h]
prefix: ru
macros: {}
go: {plugin: sdk/go/ruapi, host: core/ru/ruhost}

decls:
  - {const: RU_SELFTEST_IFACE_PREFIX, text: readyup.selftest., doc: The core runs every interface whose name starts with this.}
  - {const: RU_SELFTEST_IFACE_VERSION, value: 1u, doc: The version to pass to provide_interface.}

  - callback: ru_selftest_add_fn
    doc: >-
      Records one check, copying the strings. status is "OK", "FAIL", "PEND", "SKIP", "INFO"
      or "WARN". A NULL status stands for "INFO", and a NULL name for "?".
    params: {ctx: context, status: nullable string, name: nullable string, detail: optional string}
    thread: any

  - table: ru_selftest_iface_v1
    doc: A plugin's part in the self-test.
    provider: plugin
    members:
      - {field: struct_size, type: size as uint32_t}
      - func: run
        doc: Calls add for each check. Keep it short and call nothing in ru_api but log, for the plugin may be unloading.
        params: {add: ru_selftest_add_fn lifetime=call, ctx: context}
        thread: any
