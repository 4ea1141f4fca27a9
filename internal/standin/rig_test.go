package standin

import (
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"abikit/core/bind"
	"abikit/core/native"
	"abikit/internal/spec"
	"abikit/internal/testkit"
)

// rig is a stand-in with one plugin.
type rig struct {
	*Host
	t   *testing.T
	log strings.Builder
}

func start(t *testing.T, s *spec.Spec, api, library string) *rig {
	t.Helper()
	if err := native.Start(); err != nil {
		t.Fatal(err)
	}
	runtime.LockOSThread()
	r := &rig{t: t, Host: New(Config{Specs: []*spec.Spec{s}, APIOf: func(string) string { return api }, Checks: bind.Options{Fenced: true}})}
	r.Start(&r.log, nil)
	t.Cleanup(r.Close)
	if err := r.Refresh(library); err != nil || r.Failures() > 0 {
		t.Fatal(err, &r.log)
	}
	return r
}

// startC compiles a plugin called p for the first API of s.
func startC(t *testing.T, s *spec.Spec, source string) *rig {
	t.Helper()
	built := testkit.File(t, source, "-I"+headers(t, s))
	return start(t, s, s.APIs[0].Name, testkit.Install(t, built, filepath.Join(t.TempDir(), "p"+testkit.Ext())))
}

// do carries out a line, and returns what it printed or else its error.
func (r *rig) do(line string) string {
	r.log.Reset()
	verb, rest, _ := strings.Cut(line, " ")
	if err := map[string]func(string) error{"/call": r.Call, "/answer": r.Answer, "/reload": r.Reload}[verb](rest); err != nil {
		return "error: " + err.Error()
	}
	r.Frame()
	return strings.TrimSpace(strings.ReplaceAll(r.log.String(), "[p] ", ""))
}

// play takes lines that start with a slash, each followed by all that it must print.
func (r *rig) play(session string) {
	r.t.Helper()
	for _, step := range strings.Split(session, "\n/")[1:] {
		line, want, _ := strings.Cut("/"+step, "\n")
		if got := r.do(line); got != strings.TrimSpace(want) {
			r.t.Errorf("%s printed\n%s\nand not\n%s", line, got, want)
		}
	}
}

// exercise returns what the default exercise calls, and what it leaves with the reason.
func (r *rig) exercise() (called string, skipped map[string]string) {
	skipped = map[string]string{}
	r.Exercise("p", func(name string) { called += name + "\n" }, func(name, why string) { skipped[name] = why })
	if r.Failures() > 0 {
		r.t.Fatal(&r.log)
	}
	return called, skipped
}
