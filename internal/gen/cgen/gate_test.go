package cgen_test

import (
	"fmt"
	"strings"
	"testing"

	"abikit/internal/contract"
)

// The first minor's struct ends in padding. With a long, its size also depends on the target.
func TestGateKeepsTheContract(t *testing.T) {
	for _, count := range []string{"int64_t", "long"} {
		s := parse(t, `
api: demo
released: 1.1
decls:
  - struct: demo_info
    members:
      - {field: size, type: size as uint32_t}
      - {field: count, type: `+count+`}
      - {field: needs, type: version as uint32_t}
      - {field: author, type: string, since: 1.1}
  - {export: demo_describe, role: info, returns: const demo_info*}
`)
		layout := contract.Of(s.Spec).APIs[0].Info.Gate.Record.Layouts[0]
		got := s.run(t, `#include <stdio.h>
#include "demo.h"
int main(void) {
    demo_info info = {0, 0, DEMO_VERSION, NULL};
    while (demo_gate_plugin(&info, 1, 1) == DEMO_GATE_SHORT_INFO) info.size++;
    printf("%u", (unsigned)info.size);
    while (info.size < 99 && demo_gate_plugin(&info, 1, 1) == DEMO_GATE_OK) info.size++;
    printf(" %u", (unsigned)info.size);
    return 0;
}
`, c11)
		if want := fmt.Sprint(layout.MinSize, layout.Size); got != want {
			t.Errorf("%s: the least size, and the least that needs an author, are %s; want %s", count, got, want)
		}
	}
}

func TestGateNamesWhatItDoesNotTest(t *testing.T) {
	const warning = "A host must still check what these hold or point to:"
	if text := generate(t, ours(t)).text(t); strings.Contains(text, warning) {
		t.Error("the header warns of a gate that makes every check")
	}
	s := parse(t, `
api: demo
decls:
  - {enum: demo_kind, values: [{name: DEMO_TEXT}, {name: DEMO_NUMBER}]}
  - {struct: demo_author, members: [{field: name, type: string}]}
  - struct: demo_info
    members:
      - {field: needs, type: version as uint32_t}
      - {field: name, type: string}
      - {field: author, type: demo_author}
      - {field: editor, type: const demo_author*}
      - {field: tags, type: strings len=count}
      - {field: count, type: int}
      - {field: kind, type: demo_kind}
      - {field: u, tag: kind, union: [{field: text, type: string, when: [DEMO_TEXT]}, {field: n, type: int, when: [DEMO_NUMBER]}]}
  - {export: demo_describe, role: info, returns: const demo_info*}
`)
	s.mustCompile(t, "#include <demo.h>\n", "gcc", strict, c11, stdin)
	for _, want := range []string{warning + " author, editor, tags, text. */", "if (!info->name || !info->editor) return"} {
		if !strings.Contains(s.text(t), want) {
			t.Errorf("the header lacks %q", want)
		}
	}
}
