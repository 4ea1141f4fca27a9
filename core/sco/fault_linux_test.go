package sco_test

import (
	"os"
	"strings"
	"testing"

	"abikit/internal/testkit"
	"abikit/sdk/go/scoapi"
)

func TestAProviderThatAbortsIsBlamed(t *testing.T) {
	r := providerAndCaller(t)
	r.invoke("caller.do", "call abort", scoapi.Crashed, "")
	r.states("caller loaded", "other loaded", "svc faulted: ...(SIGABRT)...")
	if !matches(r.frames, "...abort...step...") {
		t.Errorf("the logged stack is:\n%s", r.frames)
	}
}

func TestAFaultThatMayHoldALibcLockStopsTheProcess(t *testing.T) {
	output, err := testkit.InChild(t, func() { providerAndCaller(t).tell("caller", "call printf") })
	if err == nil || !strings.Contains(output, `crashed inside plugin "svc"`) {
		t.Errorf("the process ended with %v:\n%s", err, output)
	}
}

func TestReloadsLeaveNothingMapped(t *testing.T) {
	r := newRig(t, puppet{id: "a", load: "provide; on tick say tick"}).start()
	for range 20 {
		r.ok(r.Reload("a"))
	}
	r.ok(r.Stop())
	maps, err := os.ReadFile("/proc/self/maps")
	r.ok(err)
	if strings.Contains(string(maps), r.opts.Dir) {
		t.Errorf("still mapped:\n%s", maps)
	}
}
