package bind

import (
	"testing"

	"abikit/sdk/go/cabi"
)

func TestHandles(t *testing.T) {
	host, err := NewHost(Config[int]{})
	other, _ := NewHost(Config[int]{})
	if err != nil {
		t.Fatal(err)
	}
	plugin, remains := new(1), new(2)
	seen := map[cabi.Address]bool{}
	var handle cabi.Address
	for range 3 * pageLen {
		host.Kill(handle, remains)
		if handle, _ = host.Issue(plugin); seen[handle] {
			t.Fatalf("%#x was issued twice", handle)
		}
		seen[handle] = true
	}
	if host.Live(handle) != plugin || host.LiveOrRemains(handle) != plugin {
		t.Error("a live handle does not find its plugin")
	}
	dead := handle - 8
	if host.Live(dead) != nil || host.LiveOrRemains(dead) != remains || cabi.Load[uint64](dead) != 0 {
		t.Error("a dead handle is not readable, refused, and left with its remains")
	}
	foreign, _ := other.Issue(plugin)
	for _, p := range []cabi.Address{0, 1, handle + 1, handle + 8, host.base - 8, host.base + maxHandles<<handleShift, foreign, ^cabi.Address(0)} {
		if host.Live(p) != nil || host.LiveOrRemains(p) != nil {
			t.Errorf("%#x passes for a handle", p)
		}
	}
}
