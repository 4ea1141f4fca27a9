package cabi_test

import (
	"runtime"
	"syscall"
	"testing"
	"unsafe"
	"weak"

	"abikit/sdk/go/cabi"
)

func TestNextCallEndsWithItsThread(t *testing.T) {
	const threads = 2000
	page := syscall.Getpagesize()
	stacks, err := syscall.Mmap(-1, 0, threads*page, syscall.PROT_READ, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	bridge := new(goBridge)
	link := cabi.NewLink(bridge, cabi.Version{})
	defer runtime.KeepAlive(link)
	var keepers []weak.Pointer[cabi.Keeper]
	for i := range threads {
		stack := uintptr(unsafe.Pointer(&stacks[i*page]))
		bridge.thread = stack + 64
		keepers = append(keepers, weak.Make(link.UntilNextCall("t.name")))
		if i > 0 { // the first thread runs on
			syscall.Syscall(syscall.SYS_MUNMAP, stack, uintptr(page), 0)
		}
	}
	runtime.GC()
	held := 0
	for _, k := range keepers {
		if k.Value() != nil {
			held++
		}
	}
	if keepers[0].Value() == nil || held > threads/2 {
		t.Errorf("the values of %d threads are held; of the one that runs: %t", held, keepers[0].Value() != nil)
	}
}
