package diff_test

import (
	"strings"
	"testing"

	"abikit/internal/spec/specfile"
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
		{next, "refused: -1", "refused: 0", "fails refusal-changed"},
		{next, "max=64", "max=32", "fails contract-changed"},
		{"released: 1.1", "since: 1.1}", "since: 1.1}\n      - {func: more, since: next}", "passes member-appended"},
		{"released: 1.1", "since: 1.1}", "since: 1.1}\n      - {func: more, since: 1.1}", "fails version-reused member-appended"},
		{"released: 1.2", "since: 1.1}", "since: 1.2}", "fails version-reused"},
		{major, "key: string", "key: int", "passes signature-changed"},
		{next + "\nwaivers: [{rule: refusal-changed, subject: demo_api.find, reason: Nobody tests it.}]", "refused: -1", "refused: 0", "passes refusal-changed"},
		{next + "\nwaivers: [{rule: refusal-changed, subject: demo_api.name, reason: A typo.}]", "refused: -1", "refused: 0", "fails refusal-changed stale-waiver"},
	} {
		side := func(text string) diff.Side {
			s, err := specfile.Parse("abi.yaml", []byte(text))
			if err != nil {
				t.Fatal(err)
			}
			return diff.Side{Spec: s}
		}
		report := diff.Compare(side(released), side(strings.NewReplacer("released: 1.1", c.head, c.from, c.to).Replace(released)))
		got := "passes"
		if len(report.Failures(diff.Breaking)) > 0 {
			got = "fails"
		}
		for _, f := range report.Findings {
			got += " " + f.Rule.ID
		}
		if got != c.want {
			t.Errorf("%q to %q under %q: got %s, want %s", c.from, c.to, c.head, got, c.want)
		}
	}
}
