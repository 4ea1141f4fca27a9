# The calls that BenchmarkPluginCall makes.
api: probe
output: {module: abikit/tests/bench, reference: "", versions: ""}
decls:
  - {opaque: probe_unit}
  - {struct: probe_point, members: [{field: x, type: double}, {field: y, type: double}]}
  - table: probe_calls
    provider: plugin
    members:
      - {func: add, params: {a: int32_t, b: int32_t}, returns: int32_t}
      - {func: scale, params: {x: double, by: float}, returns: double}
      - {func: copy, params: {from: const float* len=n, to: out float* len=n, n: uint32_t}}
      - {func: first, params: {text: string}, returns: int32_t}
      - {func: flip, params: {point: probe_point}, returns: probe_point}
      - {func: make, role: create, returns: probe_unit*}
      - {func: run, params: {unit: this as probe_unit*, frames: uint32_t}}
      - {func: drop, role: destroy, params: {unit: this as probe_unit*}}
  - {export: probe_describe, role: info, returns: const probe_calls*}
