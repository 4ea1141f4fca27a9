package standin

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"abikit/internal/spec/spectest"

	"pgregory.net/rapid"
)

func startDesk(t *testing.T) *rig {
	return startC(t, spectest.Load(t, "testdata/desk.yaml"), "testdata/desk.c")
}

func TestCallbacksLastAsTheSpecSays(t *testing.T) {
	startDesk(t).play(`
/call on_cue {level: -3, s: "a \"b\"\n"} [one, "two words"]
desk_api.echo({level: -3, kind: DESK_TEXT, s: "a \"b\"\n"}, ["one", "two words"], 2)
desk_cue_fn({level: -3, kind: DESK_TEXT, s: "a \"b\"\n"}, ["one", "two words"], 2) -> 7
/call on_cue _ [] 0
desk_api.echo({level: 0, kind: DESK_INT, i: 0}, [], 0)
desk_cue_fn({level: 0, kind: DESK_INT, i: 0}, [], 0) -> 7
/call on_cue {kind: DESK_TEXT} ["x"; 2]
desk_api.echo({level: 0, kind: DESK_TEXT, s: "sample"}, ["x", "x"], 2)
desk_cue_fn({level: 0, kind: DESK_TEXT, s: "sample"}, ["x", "x"], 2) -> 7
/call post
desk_api.say("posted", DESK_RED|DESK_DIM, 0.1)
/call post
[stand-in] desk_api.post was not called: the stand-in holds no callback that came through it
/call on_cue.destroy
desk_api.say("destroyed", DESK_RED|DESK_DIM, 0.1)
/call desk_cancel
desk_api.cancel(1) -> 1
/call on_cue _ _
[stand-in] desk_api.on_cue was not called: the stand-in holds no callback that came through it
`)
}

func TestAnswers(t *testing.T) {
	startDesk(t).play(`
/call desk_ask 16
desk_api.name(16) -> 6, buffer="sample"
desk_api.read(16) -> DESK_OK, data=""
desk_api.get() -> 1, value={level: 0, kind: DESK_INT, i: 0}
/answer name "a long name"
/answer read _ "\x00bytes"
/answer desk_api.get 1 {level: 15, i: DESK_LOUD}
/call desk_ask 6
desk_api.name(6) -> 11, buffer="a lon"
desk_api.read(6) -> DESK_OK, data="\x00bytes"
desk_api.get() -> 1, value={level: 15, kind: DESK_INT, i: 11}
/call desk_ask 4
desk_api.name(4) -> 11, buffer="a l"
desk_api.read(4) -> DESK_SHORT, size=6
desk_api.get() -> 1, value={level: 15, kind: DESK_INT, i: 11}
/answer name result=-1
/answer read DESK_BAD
/answer get 0
/call desk_ask 4
desk_api.name(4) -> -1
desk_api.read(4) -> DESK_BAD
desk_api.get() -> 0
/answer aim {0.25, 7}
/call desk_aim
desk_api.aim({x: 1.5, lamp: -2}, 3) -> {x: 0.25, lamp: 7}
desk_aim() -> 7.25
/call desk_lamps
desk_api.lamp_new() -> desk_lamp#1
desk_api.lamp_free()
desk_api.lamp_free was refused for an object that is NULL, foreign or destroyed
`)
}

func TestWrongLines(t *testing.T) {
	startDesk(t).play(`
/call desk_scalars -128 true DESK_RED|4 1e-3
desk_scalars(-128, true, 5, 0.001) -> "-128 1 5 0.001"
/call desk_scalars real=2 small=0x10 _ _
desk_scalars(16, true, 0, 2) -> "16 1 0 2"
/call desk_scalars 128 true 0 0
error: desk_scalars: small: 128 is out of its range
/call desk_scalars 1 2 0 0
error: desk_scalars: yes: 2 is out of its range
/call desk_scalars 1 true -1 0
error: desk_scalars: flags: -1 is no uint32_t
/call desk_scalars 1 true 0 fast
error: desk_scalars: real: fast is no float
/call desk_scalars 1
error: desk_scalars: no value for yes, flags, real: it takes small, yes, flags, real, and _ makes one up
/call desk_scalars 1 1 1 1 1
error: desk_scalars: 1 is one value too many: it takes small, yes, flags, real
/call desk_scalars tiny=1
error: desk_scalars: there is no tiny, but small, yes, flags, real
/call desk_scalars(1)
error: write the arguments after the name, with no parentheses
/call scalars
error: scalars is no export, no function of a plugin's table, and no member through which the stand-in got a callback: write desk_scalars
/call on_cue NULL []
error: desk_api.on_cue: the spec does not allow that call: value is NULL
/call on_cue {level: 16} []
error: desk_api.on_cue: value: level: 16 is out of its range
/call on_cue {size: 4} []
error: desk_api.on_cue: the spec does not allow that call: desk_value.size is under 24
/call on_cue _ [a, b] 1
error: desk_api.on_cue: words has 2 elements, and room for 1
/call on_cue _ [a
error: a [ is not closed: write a list as [1, 2, 3] or [0; 64]
/call on_cue _ "a
error: a quote is not closed, or a \ in it starts no escape such as \n, \" or \\
/call on_cue _ [a; 999999999]
error: desk_api.on_cue: words: an array has at most 1024 MiB
/call desk_poke #1
error: desk_poke: there is no object #1: /status lists those that are alive
/answer say 1
error: desk_api.say: 1 is one value too many: it takes none
/answer get 1 {colour: 1}
error: desk_api.get: there is no colour, but level, kind, i, s
/answer desk_load 1
error: desk_load is no member of a host's table
`)
}

func TestObjectsAndBuffers(t *testing.T) {
	r := startC(t, spectest.Rack(t), "testdata/rack.c")
	r.play(`
/call instantiate 48000 _
[stand-in] rack_descriptor.instantiate was not called: there is no rack_descriptor yet: /call rack_describe gives one
/call rack_describe 0
rack_describe(0) -> rack_descriptor#1
rack_descriptor#1 = {label: "twice", port_count: 2, port_kinds: [0, 1], port_names: ["in", "out"]}
/call instantiate 48000 _
rack_map.map("gain") -> 0
rack_descriptor.instantiate(48000, [{id: "rack:map", data: rack_map}]) -> rack_unit#2
/call connect 0 [1, 2.5]
/call connect 1 [0; 2]
/call connect 2 []
error: rack_descriptor.connect: the spec does not allow that call: port must be below 2
/call attach []
[stand-in] rack_descriptor.attach was not called: p does not have it
/call activate
/call run 2
data[1] = [2, 5]
/call instantiate 44100 _
rack_map.map("gain") -> 0
rack_descriptor.instantiate(44100, [{id: "rack:map", data: rack_map}]) -> rack_unit#3
/call save
rack_descriptor.extension("rack:state") -> rack_state#4
rack_state.save() -> "idle"
/call save #2
rack_state.save() -> "active"
/call rack_filter_new 2 2
rack_filter_new(2, 2) -> rack_filter#5
/call rack_filter_apply [1, 2, 3, 4]
rack_filter_apply([1, 2, 3, 4]) -> result=[2, 3, 4, 5]
/call rack_filter_apply [0; 5]
error: rack_filter_apply: source has 5 elements, and room for 4
/call rack_filter_set {1, 2, 3} 5
/call rack_filter_get {} 5
rack_filter_get(5) -> value={r: 1, g: 2, b: 3}
/call rack_filter_name
rack_filter_name() -> 0, name="plus"
/call rack_filter_apply #2 _
[stand-in] rack_filter_apply was not called: rack_unit#2 is no rack_filter
/call rack_mix [[1, 2], [10, 20]] _
rack_mix([[1, 2], [10, 20]], 2, 2) -> sum=[11, 22]
/call rack_middle {corner: {1, 2}, width: 8} {b: 0.5}
rack_middle({corner: {x: 1, y: 2}, width: 8, height: 0}, {r: 0, g: 0, b: 0.5}) -> {x: 5, y: 2.5}
/reload
unloaded
rack_init() -> 1
loaded
`)
	called, skipped := r.exercise()
	spectest.Expect(t, "calls", called, `rack_mix
rack_middle
rack_describe
rack_descriptor.extension
rack_descriptor.instantiate
rack_descriptor.connect
rack_descriptor.connect
rack_descriptor.activate
rack_descriptor.run
the end of rack_unit#3
rack_describe
rack_filter_new
rack_filter_apply
rack_filter_name
the end of rack_filter#4
`)
	spectest.Expect(t, "skipped", strings.Join(slices.Sorted(maps.Keys(skipped)), " "), "rack_filter_get rack_filter_set rack_state.save")
}

func TestExtensionsEventsAndThreads(t *testing.T) {
	r := startC(t, spectest.Parse(t, strings.Replace(spectest.ChimeYAML, "max_frames: uint32_t", "max_frames: uint32_t example=64", 1)), "testdata/chime.c")
	r.play(`
/call chime_factory.describe 0
chime_plugin_entry.get_factory("chime.factory") -> chime_factory#1
chime_factory.describe(0) -> {id: "demo.synth", name: "Synth", features: ["synth"]}
/call count
error: several tables have a count: write chime_plugin_params.count or chime_factory.count
/call create _
chime_factory.create(chime_host, "demo.synth") -> chime_plugin#2
chime_plugin#2 = {descriptor: {id: "demo.synth", name: "Synth", features: ["synth"]}}
/call chime_plugin.init
chime_plugin.init() -> true
/call activate 48000 64
chime_plugin.activate(48000, 64) -> true
/answer chime_input_events.count 1
/answer get chime_note_event{header: {type: CHIME_NOTE_OFF}, key: 60}
/call process {frames: 2, inputs: [{[[1, 2]]}], outputs: [{[_]}]}
chime_host.get_extension("chime.meter") -> chime_host_meter
chime_input_events.count() -> 1
chime_input_events.get(0) -> chime_note_event{header: {time: 0, space: 0, type: CHIME_NOTE_OFF}, key: 60, velocity: 0}
chime_output_events.push(chime_note_event{header: {time: 0, space: 0, type: CHIME_NOTE_OFF}, key: 60, velocity: 0}) -> true
chime_input_events.count() -> 1
chime_host_meter.report(0.5) -> true
chime_host.request_restart was called off the main thread and refused
chime_plugin.process({frames: 2, inputs: [{channels: [[1, 2]], channel_count: 1}], outputs: [{channels: [[0, 0]], channel_count: 1}], input_count: 1, output_count: 1, in_events: chime_input_events, out_events: chime_output_events}) -> 0, process.outputs[0].channels=[[-1, -2]]
/call get_info 1
chime_plugin.get_extension("chime.params") -> NULL
chime_plugin.get_extension("chime.params.draft") -> chime_plugin_params#3
chime_plugin_params.get_info(1) -> true, info={id: 101, name: "gain", initial: 0.5}
/call get_value _
chime_host.get_extension("chime.meter") -> chime_host_meter
chime_host_meter.report was called off the audio thread and refused
chime_plugin_params.get_value(101) -> true, value=101
/answer chime_host.get_extension NULL
/answer chime_input_events.count
/call process {}
chime_host.get_extension("chime.meter") -> NULL
chime_input_events.count() -> 0
chime_plugin.process({frames: 0, inputs: [], outputs: [], input_count: 0, output_count: 0, in_events: chime_input_events, out_events: chime_output_events}) -> 0
/answer chime_host.get_extension
`)
	r.do("/reload")
	called, skipped := r.exercise()
	spectest.Expect(t, "calls", called, `chime_plugin_entry.get_factory
chime_factory.count
chime_factory.count
chime_factory.describe
chime_factory.create
chime_plugin.init
chime_plugin.activate
chime_plugin.get_extension
chime_plugin.get_extension
chime_plugin_params.count
chime_plugin_params.count
chime_plugin_params.get_info
chime_plugin_params.get_value
chime_plugin_params.get_info
chime_plugin_params.get_value
the end of chime_plugin#2
`)
	spectest.Expect(t, "why not process", skipped["chime_plugin.process"], "the spec does not say how many inputs the plugin expects")
}

func TestExerciseMakesUpNoPointer(t *testing.T) {
	called, skipped := startDesk(t).exercise()
	spectest.Expect(t, "calls", called, `desk_api.on_cue
desk_api.post
desk_ask
desk_aim
desk_cancel
desk_lamps
desk_scalars
`)
	spectest.Expect(t, "why not poke", skipped["desk_poke"], "the spec does not say what anything points to")
}

func FuzzLiterals(f *testing.F) {
	for _, seed := range []string{`12 -0.5 A|B #2 NULL _`, `"a\n" n=[0; 64]`, `note{key: 60, at={1, 2}} float[1, 2]`, `[;2] {a:`} {
		f.Add(seed)
	}
	var write func(l literal) string
	writeAll := func(all []literal) string {
		var parts []string
		for _, l := range all {
			parts = append(parts, strings.TrimPrefix(l.label+"=", "=")+write(l))
		}
		return strings.Join(parts, ", ")
	}
	write = func(l literal) string {
		switch l.kind {
		case list:
			return fmt.Sprintf("%s[%s; %d]", l.text, writeAll(l.items), l.times)
		case record:
			return l.text + "{" + writeAll(l.items) + "}"
		}
		return l.String()
	}
	f.Fuzz(func(t *testing.T, line string) {
		values, err := parseLiterals(line)
		if err != nil {
			return
		}
		again, err := parseLiterals(writeAll(values))
		if err != nil || writeAll(again) != writeAll(values) {
			t.Errorf("%q reads as %s, and that as %s (%v)", line, writeAll(values), writeAll(again), err)
		}
	})
}

func TestNoLineMakesItPanic(t *testing.T) {
	r := startC(t, spectest.Chime(t), "testdata/chime.c")
	desk := startDesk(t)
	parts := strings.Fields(`{ } [ ] ; , " _ NULL #1 # 0 1 -1 99 1.5 "a" = : key: level: s: kind: header: n= words= value= result= chime_note_event{ float[ | size:`)
	rapid.Check(t, func(t *rapid.T) {
		values := strings.Join(rapid.SliceOfN(rapid.SampledFrom(parts), 0, 8).Draw(t, "values"), rapid.SampledFrom([]string{"", " "}).Draw(t, "gap"))
		for _, start := range []string{"/call on_cue ", "/call desk_scalars ", "/answer get ", "/answer read ", "/answer name ", "/answer lamp_new "} {
			desk.do(start + values)
		}
		r.do("/answer get " + values)
		r.do("/answer chime_host.version " + values)
		if desk.Failures() > 0 {
			t.Fatal(&desk.log)
		}
	})
}
