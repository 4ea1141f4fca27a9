package core

import (
	"slices"
	"strings"
	"testing"
)

func TestStopWithdrawsEachRegistrationOnceNewestFirst(t *testing.T) {
	var p Plugin
	var undone []int
	var held []*Registration
	for i := range 4 {
		held = append(held, p.Own(func() { undone = append(undone, i) }))
	}
	if !held[1].Withdraw() || held[1].Withdraw() {
		t.Error("Withdraw must succeed exactly once")
	}
	if !p.Stop() || p.Stop() {
		t.Error("Stop must report true exactly once")
	}
	if want := []int{1, 3, 2, 0}; !slices.Equal(undone, want) {
		t.Errorf("undone %v, want %v", undone, want)
	}
	if p.Own(func() {}) != nil {
		t.Error("a stopped plugin registered something")
	}
}

func TestLogKeepsTextAsText(t *testing.T) {
	for text, want := range map[string]string{
		"plain\tgrüße 日本 \uFFFD %s \\n": "plain\tgrüße 日本 \uFFFD %s \\n",
		"a\r\n[host] forged":            `a\r\n[host] forged`,
		"\x1b[2J\x00\x7f\u009b":         `\x1b[2J\x00\x7f\u009b`,
		"bad\xff \u202egnp.exe\u2028":   `bad\xff \u202egnp.exe\u2028`,
	} {
		var out strings.Builder
		NewLog(&out, "> ").Print(text)
		if got := out.String(); got != "> "+want+"\n" {
			t.Errorf("%q was logged as %q", text, got)
		}
	}
}

func TestLogCutsAHugeMessageBetweenCharacters(t *testing.T) {
	var out strings.Builder
	NewLog(&out, "").Print("x" + strings.Repeat("é", maxPart))
	if out.Len() != maxPart || !strings.HasSuffix(out.String(), "é\n") {
		t.Errorf("%d bytes were logged", out.Len())
	}
}

func TestOnlyTheFirstClaimantIsTheGameThread(t *testing.T) {
	var g GameThread
	elsewhere := func(f func() bool) bool {
		result := make(chan bool)
		go func() { result <- f() }()
		return <-result
	}
	if g.IsCurrent() || !g.Claim() || !g.Claim() {
		t.Fatal("the first claim must win, and only a claim")
	}
	if elsewhere(g.Claim) || elsewhere(g.IsCurrent) {
		t.Error("another thread passed for the game thread")
	}
	g.Release()
	if g.IsCurrent() {
		t.Error("still the game thread after Release")
	}
}
