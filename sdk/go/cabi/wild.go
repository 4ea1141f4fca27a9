package cabi

import (
	"runtime"
	"runtime/debug"
)

// Visit is a stretch of code that follows the other side's pointers.
type Visit struct {
	link     *Link
	what     string
	err      *error
	panicked bool // the goroutine's setting before
}

// Visit makes a read of unmapped memory the other side's fault, in the function
// that calls it as
//
//	defer link.Visit("table.member", &err).End()
//
// A host's bridge stops the plugin. With any other, the error is a [MalformedError],
// and a panic if err is nil. The goroutine keeps its thread meanwhile, since a result
// may last only until that thread's next call.
func (l *Link) Visit(what string, err *error) Visit {
	runtime.LockOSThread()
	return Visit{l, what, err, debug.SetPanicOnFault(true)}
}

// End must be deferred.
func (v Visit) End() {
	debug.SetPanicOnFault(v.panicked)
	runtime.UnlockOSThread()
	at, wild := wildAddress(recover())
	if !wild {
		return
	}
	var err error = MalformedError(v.what + ": a pointer to memory that cannot be read")
	host, blames := v.link.Bridge.(interface {
		WildPointer(what string, at Address) error
	})
	if blames {
		err = host.WildPointer(v.what, at)
	}
	if v.err != nil {
		*v.err = err
	} else if !blames {
		panic(err)
	}
}

// wildAddress says where a recovered panic tried to read, and renews any other.
func wildAddress(recovered any) (at Address, wild bool) {
	switch cause := recovered.(type) {
	case nil:
		return 0, false
	case interface{ Addr() uintptr }:
		return Address(cause.Addr()), true
	case runtime.Error: // Go gives no address in the first page
		return 0, true
	}
	panic(recovered)
}

// ReturnOnWildPointer makes a read of unmapped memory only end the function that calls it as
//
//	defer cabi.ReturnOnWildPointer()()
func ReturnOnWildPointer() func() {
	before := debug.SetPanicOnFault(true)
	return func() {
		debug.SetPanicOnFault(before)
		wildAddress(recover())
	}
}

// Probe returns p, having faulted if p is neither NULL nor readable.
func Probe(p Address) Address {
	if p != 0 {
		touch(p)
	}
	return p
}
