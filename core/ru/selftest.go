package ru

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"abikit/internal/textlog"
	"abikit/sdk/go/cabi"
	"abikit/sdk/go/ruapi"
)

// Check is one line of a self-test.
type Check struct {
	Plugin string // empty for the host's own
	Status string // OK, FAIL, PEND, SKIP, INFO or WARN
	Name   string
	Detail string
}

func (c Check) String() string {
	text := c.Name
	if c.Plugin != "" {
		text = c.Plugin + ": " + text
	}
	if c.Detail != "" {
		text += " (" + c.Detail + ")"
	}
	return text
}

// testSummary is what selftest_summary gives.
type testSummary struct {
	Pass     bool     `json:"pass"`
	Passed   int      `json:"passed"`
	Total    int      `json:"total"`
	Pending  int      `json:"pending,omitempty"`
	Failures []string `json:"failures"`
	Summary  string   `json:"summary"`
	RanAt    int64    `json:"ran_at"` // Unix seconds
}

// SelfTest checks that each plugin loaded and runs the self-tests that they publish.
// Off the game thread it returns nil.
func (h *Host) SelfTest() []Check {
	if !h.runtime.OnThread() {
		return nil
	}
	h.depth++
	defer func() { h.depth-- }()
	var checks []Check
	for _, p := range h.Plugins() {
		status := map[State]string{Loaded: "OK", Blocked: "WARN", Refused: "FAIL", Crashed: "FAIL"}[p.State]
		checks = append(checks, Check{"", cmp.Or(status, "SKIP"), "plugin " + p.Name + " " + p.State.String(), p.Reason})
	}
	for _, name := range slices.Sorted(maps.Keys(h.interfaces)) {
		i := h.interfaces[name]
		if i != nil && strings.HasPrefix(name, ruapi.SelftestIfacePrefix) && i.version >= ruapi.SelftestIfaceVersion && i.live() {
			checks = append(checks, h.runSelfTest(i)...)
		}
	}
	text, _ := json.Marshal(summarize(checks)) // it holds nothing that can fail
	h.lastTest.Store(new(string(text)))
	return checks
}

func (h *Host) runSelfTest(test *published) (checks []Check) {
	p := test.owner
	var mu sync.Mutex // the plugin may report from its own threads
	clip := func(text string) string { return strings.Clone(textlog.Clip(text, maxCheckText)) }
	add := func(status, name cabi.NullString, detail string) {
		mu.Lock()
		defer mu.Unlock()
		check := Check{p.name, clip(cmp.Or(status.String, "INFO")), clip(cmp.Or(name.String, "?")), clip(detail)}
		switch {
		case len(checks) < maxChecks:
			checks = append(checks, check)
		case len(checks) == maxChecks: // one that is left out may be a failure
			checks = append(checks, Check{p.name, "FAIL", "its self-test is too long", fmt.Sprintf("the limit is %d checks", maxChecks)})
		}
	}
	h.call(p, Interface, test.where, func() error {
		err := ruapi.NewSelftestIfaceV1(p.life.Link, test.table).Run(add)
		if err != nil && !errors.Is(err, cabi.ErrAbsent) {
			add(cabi.Some("FAIL"), cabi.Some("its self-test did not finish"), err.Error())
		}
		return nil // the plugin's link has dealt with a fault
	})
	return checks
}

func summarize(checks []Check) testSummary {
	s := testSummary{Failures: []string{}, RanAt: time.Now().Unix()}
	for _, c := range checks {
		switch c.Status {
		case "OK":
			s.Passed++
		case "FAIL":
			s.Failures = append(s.Failures, c.String())
		case "PEND":
			s.Pending++
		}
	}
	s.Pass, s.Total = len(s.Failures) == 0, s.Passed+len(s.Failures)
	s.Summary = fmt.Sprintf("PASS %d/%d", s.Passed, s.Total)
	if !s.Pass {
		s.Summary = fmt.Sprintf("FAIL %d/%d", s.Passed, s.Total)
	}
	if s.Pending > 0 {
		s.Summary += fmt.Sprintf(", %d pending", s.Pending)
	}
	return s
}

// showSelfTest is `ru selftest`.
func (h *Host) showSelfTest(from sender, _ line) {
	checks := h.SelfTest()
	for _, c := range checks {
		h.reply(from, fmt.Sprintf("selftest: %-4s %s", c.Status, c))
	}
	h.reply(from, "selftest: "+summarize(checks).Summary)
}

func (h api) SelftestSummary(*Plugin) (string, bool) {
	if text := h.lastTest.Load(); text != nil {
		return *text, true
	}
	return "", false
}
