package simtest_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"abikit/core/sim/simtest"
	"abikit/sdk/go/scoplugin"
)

// recorder keeps what would have failed a test.
type recorder struct {
	testing.TB
	errors string
}

func (r *recorder) Errorf(format string, args ...any) { r.errors += fmt.Sprintf(format, args...) }

func TestWhatFailsATest(t *testing.T) {
	for _, c := range []struct {
		name, line, want string
		refusal          error
	}{
		{name: "nothing", line: "/expect loaded"},
		{name: "an expectation", line: "/expect absent", want: "failed expectations"},
		{name: "a refusal", refusal: errors.New("no"), want: "refusals"},
		{name: "a panic", line: "/invoke p.panic\n/expect FAILED \"panic: boom\"", want: "crashes or panics: 1"},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := &recorder{TB: t}
			simtest.Sco(r, scoplugin.Plugin{Name: "p", Start: func(host *scoplugin.Host) error {
				return errors.Join(c.refusal,
					scoplugin.Register(host, scoplugin.Command{Name: "p.panic"}, func(struct{}) (string, error) { panic("boom") }))
			}}).Run(c.line)
			if !strings.Contains(r.errors, c.want) || (r.errors == "") != (c.want == "") {
				t.Errorf("it reported %q, want %q", r.errors, c.want)
			}
		})
	}
}
