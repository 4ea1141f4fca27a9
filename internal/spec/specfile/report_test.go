package specfile_test

import (
	"fmt"
	"strings"
	"testing"

	"abikit/internal/spec/specfile"
)

func TestAReportIsBounded(t *testing.T) {
	for name, c := range map[string]struct{ text, want string }{
		"many errors": {"api: a\ndecls: [" + strings.Repeat("a,", 50_000) + "]", "more errors are not shown"},
		"one long":    {"api: a\ndecls: []\n? " + strings.Repeat("k", 1<<20) + "\n: 1", "kkk...kkk"},
	} {
		_, err := specfile.Parse("abi.yaml", []byte(c.text))
		if err == nil || len(err.Error()) > 100_000 || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: %d bytes: %.300v", name, len(fmt.Sprint(err)), err)
		}
	}
}

func TestAnIndentationSlipIsReportedAtItsLine(t *testing.T) {
	lines := []string{"api: demo", "decls:", "  - table: demo_api", "    members:"}
	for i := range 100 {
		lines = append(lines, fmt.Sprintf("      - func: f%d", i), "        doc: Does it.", "        returns: int", "")
	}
	for _, number := range []int{9, 11, 201, 203, 401, 403} {
		for _, end := range []string{"\n", "\r\n"} {
			slipped := append([]string(nil), lines...)
			slipped[number-1] = slipped[number-1][1:]
			_, err := specfile.Parse("abi.yaml", []byte(strings.Join(slipped, end)))
			if want := fmt.Sprintf("abi.yaml:%d:", number); err == nil || !strings.HasPrefix(err.Error(), want) {
				t.Errorf("got %v, want it at %s", err, want)
			}
		}
	}
}

func TestANoBreakSpaceOnTheLineBeforeIsNamed(t *testing.T) {
	_, err := specfile.Parse("abi.yaml", []byte("waivers:\n  - rule:\u00a0x\n    subject: y\n"))
	if err == nil || !strings.Contains(err.Error(), "U+00A0") {
		t.Errorf("got %v", err)
	}
}
