package diff_test

import (
	"fmt"
	"strings"
	"testing"

	"abikit/internal/spec/spectest"
	"abikit/internal/versions/diff"
)

const released = `api: demo
released: 1.1
decls:
  - {callback: done_fn, params: {user: context, text: string}, thread: game}
  - table: demo_api
    members:
      - {field: size, type: size as uint32_t}
      - {func: post, params: {tag: nullable string}, thread: any, doc: Posts.}
      - {func: name, returns: string lifetime=plugin, thread: game}
      - {func: find, params: {key: string}, returns: int, refused: -1, thread: game}
      - {func: put, params: {data: bytes len=n max=64, n: uint32_t}, since: 1.1}
  - {table: demo_clock, members: [{func: now, params: {zone: out const char**}, returns: const int64_t*}]}
  - {export: demo_load, role: load, params: {api: const demo_api*}}
  - {export: demo_about, returns: nullable const int32_t*}
`

func TestContractsAndVersions(t *testing.T) {
	const next, major = "released: 1.1\nversion: next", "released: 1.1\nfirst: 2.0"
	for _, c := range []struct{ head, from, to, want string }{
		{"released: 1.1", "doc: Posts.", "doc: Queues a task.", "passes"},
		{next, "thread: any", "thread: game", "fails thread-narrowed"},
		{next, "text: string}, thread: game", "text: string}, thread: any", "fails thread-narrowed"},
		{next, "-1, thread: game", "-1, thread: any", "passes contract-relaxed"},
		{next, "tag: nullable string", "tag: string", "fails null-changed"},
		{next, "text: string", "text: nullable string", "fails null-changed"},
		{next, "returns: string", "returns: nullable string", "fails null-changed"},
		{next, "key: string", "key: optional string", "passes contract-relaxed"},
		{next, "lifetime=plugin", "lifetime=frame", "fails lifetime-changed"},
		{next, "lifetime=plugin", "lifetime=process", "passes contract-relaxed"},
		{next, "const int64_t*", "const int64_t* lifetime=next-call", "passes"},
		{next, "const int64_t*", "const int64_t* lifetime=frame", "fails lifetime-changed"},
		{next, "const int64_t*", "const int64_t* lifetime=plugin", "passes contract-relaxed"},
		{next, "const char**", "const char** lifetime=frame", "fails lifetime-changed"},
		{next, "const int32_t*", "const int32_t* lifetime=plugin", "passes"},
		{next, "nullable const int32_t*", "const int32_t*", "fails null-changed"},
		{next, "key: string", "key: const char*", "fails contract-changed"},
		{next, "text: string}, thread: game", "text: string}", "fails thread-narrowed"},
		{next, "-1, thread: game", "-1", "passes contract-relaxed"},
		{next, "refused: -1", "refused: 0", "fails refusal-changed"},
		{next, "max=64", "max=32", "fails contract-changed"},
		{"released: 1.1", "since: 1.1}", "since: 1.1}\n      - {func: more, since: next}", "passes member-appended"},
		{"released: 1.1", "since: 1.1}", "since: 1.1}\n      - {func: more, since: 1.1}", "fails version-reused member-appended"},
		{"released: 1.2", "since: 1.1}", "since: 1.2}", "fails version-reused"},
		{major, "key: string", "key: int", "passes signature-changed"},
		{next + "\nwaivers: [{rule: refusal-changed, subject: demo_api.find, reason: Nobody tests it.}]", "refused: -1", "refused: 0", "passes refusal-changed"},
		{next + "\nwaivers: [{rule: refusal-changed, subject: demo_api.name, reason: A typo.}]", "refused: -1", "refused: 0", "fails refusal-changed stale-waiver"},
	} {
		if got := judge(t, released, strings.NewReplacer("released: 1.1", c.head, c.from, c.to).Replace(released)); got != c.want {
			t.Errorf("%q to %q under %q: got %s, want %s", c.from, c.to, c.head, got, c.want)
		}
	}
}

// judge returns whether the change between two specs passes, and then the rule of each finding.
func judge(t *testing.T, before, after string) string {
	t.Helper()
	report := diff.Compare(diff.Side{Spec: spectest.Parse(t, before)}, diff.Side{Spec: spectest.Parse(t, after)})
	got := "passes"
	if len(report.Failures(diff.Breaking)) > 0 {
		got = "fails"
	}
	for _, f := range report.Findings {
		got += " " + f.Rule.ID
	}
	return got
}

func TestWordsForObjectsAndBuffers(t *testing.T) {
	const changed, relaxed = "fails contract-changed", "passes contract-relaxed"
	chime, rack := spectest.ChimeYAML, spectest.RackYAML
	for _, c := range []struct {
		spec, want string
		edits      []string
	}{
		{rack, "passes", []string{"example=48000", "example=44100"}},
		{rack, "passes", []string{"len=w*h*RACK_PIXEL_BYTES", "len=4*h*w"}},
		{rack, "passes", []string{"{width: unsigned", "{w: unsigned", "this.width", "this.w"}},
		{rack, changed, []string{"len=w*h*RACK_PIXEL_BYTES", "len=w*h*3"}},
		{rack, changed, []string{"len=w*h*RACK_PIXEL_BYTES", "len=w"}},
		{rack, changed, []string{"out uint32_t* len=this.width*this.height", "out uint32_t* len=this.width*this.width"}},
		{rack, changed, []string{"each=frames", "each=frames*2"}},
		{rack, changed, []string{"terminated const rack_feature", "const rack_feature"}},
		{rack, changed, []string{"free=rack_free", "free=free"}},
		{rack, changed, []string{" free=free", ""}},
		{rack, changed, []string{" below=port_count", ""}},
		{rack, changed, []string{"const void* to=double|", "const void* to=float|"}},
		{rack, relaxed, []string{"const void* to=double|", "const void* to=rack_point|double|"}},
		{rack, changed, []string{"role: stop, ", ""}},
		{rack, changed, []string{"delete, role: destroy", "delete, role: start"}},
		{rack, relaxed, []string{"float* lifetime=replaced", "float* lifetime=object"}},
		{rack, "fails lifetime-changed", []string{"float* lifetime=replaced", "float*"}},
		{rack, "fails null-changed", []string{"attach, nullable: true", "attach"}},
		{rack, relaxed, []string{"func: run,", "func: run, nullable: true,"}},
		{rack, "fails export-required", []string{"export: rack_free,", "export: rack_free, required: true,"}},
		{rack, "fails export-required", []string{"decls:", "decls:\n  - {export: rack_more, required: true, since: next}"}},
		{rack, relaxed, []string{"required: true, ", ""}},
		{rack, "passes", []string{"rack_init, role: load", "rack_init, required: true, role: load"}},
		{rack, changed + " contract-relaxed", []string{"id: RACK_STATE_ID", "id: RACK_MAP_ID"}},
		{rack, "fails constant-changed", []string{`"rack:state"`, `"rack:state2"`}},
		{chime, changed, []string{"[CHIME_EXT_PARAMS, CHIME_EXT_PARAMS_DRAFT]", "CHIME_EXT_PARAMS"}},
		{chime, relaxed, []string{"id: CHIME_EXT_LOG", "id: [CHIME_EXT_LOG, CHIME_FACTORY_ID]"}},
		{chime, changed, []string{"extends: chime_plugin\n", "extends: chime_plugin_entry\n"}},
		{chime, changed, []string{"[CHIME_NOTE_ON, CHIME_NOTE_OFF]}", "CHIME_NOTE_ON}"}},
		{chime, relaxed, []string{"type: CHIME_TEXT}", "type: [CHIME_TEXT, 9]}"}},
		{chime, changed, []string{"space: 0, type: CHIME_TEXT", "type: CHIME_TEXT"}},
		{chime, "fails grew-without-size", []string{"{field: text, type: string}", "{field: text, type: string}\n      - {field: more, type: double, since: next}"}},
		{chime, "passes renamed", []string{"field: frames", "field: n", "chime_process.frames", "chime_process.n"}},
		{chime, changed, []string{"out float* const* len=channel_count each=chime_process.frames", "out float* const* len=channel_count each=chime_process.input_count"}},
		{chime, changed, []string{"from=chime_descriptor.id", "from=chime_descriptor.name"}},
		{chime, "passes", []string{"audio:", "sound:", "thread: audio", "thread: sound", "main:", "ui:", "thread: main", "thread: ui"}},
		{chime, "fails thread-narrowed", []string{"ok as bool, thread: audio", "ok as bool, thread: main"}},
		{chime, relaxed, []string{"ok as bool, thread: audio", "ok as bool, thread: any"}},
		{chime, "fails thread-narrowed", []string{"int32_t, thread: audio", "int32_t, thread: any"}},
		{chime, relaxed, []string{"id=id, thread: any}\n\n  - struct", "id=id, thread: audio}\n\n  - struct"}},
		{chime, "passes target-dropped", []string{"decls:", "targets: [linux/amd64, linux/arm64]\ndecls:"}},
	} {
		after := strings.NewReplacer(c.edits...).Replace(c.spec)
		got := judge(t, "released: 1.0\n"+c.spec, "released: 1.0\nversion: next\n"+after)
		if after == c.spec || got != c.want {
			t.Errorf("%q: got %s, want %s", c.edits, got, c.want)
		}
	}
}

func TestOnlySupportedTargetsAreJudged(t *testing.T) {
	const text = "{api: demo, released: 1.0, version: next, %s decls: [{struct: demo_s, members: [{field: n, type: %s}]}]}"
	for targets, want := range map[string]string{"": "fails type-changed", "targets: [linux/amd64],": "passes"} {
		spectest.Expect(t, "the verdict", judge(t, fmt.Sprintf(text, targets, "long"), fmt.Sprintf(text, targets, "int64_t")), want)
	}
}

func TestMajorsAreJudgedApart(t *testing.T) {
	const text = `apis:
  - {api: demo, released: 1.0, version: next, decls: [{const: DEMO_N, value: %d}]}
  - {api: demo2, succeeds: demo, released: 2.0, version: next, decls: [{const: DEMO_N, value: %d}]}`
	before := fmt.Sprintf(text, 1, 2)
	spectest.Expect(t, "no change", judge(t, before, before), "passes")
	spectest.Expect(t, "a change to the old major", judge(t, before, fmt.Sprintf(text, 2, 2)), "fails constant-changed")
	spectest.Expect(t, "a change to the new one", judge(t, before, fmt.Sprintf(text, 1, 1)), "fails constant-changed")
	spectest.Expect(t, "a new major", judge(t, before[:strings.LastIndex(before, "\n")], before), "passes added")
}
