package sandbox

import (
	"abikit/core/native/interp"
	"abikit/sdk/go/cabi"
)

// Some work of the library is quadratic and runs no hook: collecting a chain of
// weak keys, or rehashing keys that collide. The pool's watchdog ends such a
// call where it stands. The state is then half changed, so nothing may touch it
// again: its Go frames are left by a panic, its C frames through
// [interp.Abandon], and its memory is freed block by block.

// abandonment is the panic that leaves the Go frames of an abandoned state.
type abandonment struct{}

// makeWatchdog leaves the clock the first chance, since that can name the line.
func (p *Pool) makeWatchdog() (err error) {
	p.watchdog, err = interp.NewWatchdog(lib.pcallk, p.limits.Time+p.limits.Time/4)
	return err
}

func (s *State) abandon() {
	s.abandoned = true
	if s.halted == "" {
		s.halted = s.pool.tooSlow()
	}
}

func (s *State) mustBeWhole() {
	if s.abandoned {
		panic(abandonment{})
	}
}

// whileWhole runs body until it ends or the state is abandoned.
func (s *State) whileWhole(body func()) {
	defer func() {
		if s.abandoned {
			if cause := recover(); cause != nil && cause != (abandonment{}) {
				panic(cause)
			}
		}
	}()
	body()
}

// exportHelper returns a C function for the library's own use, which does not raise.
func (s *State) exportHelper(params uint8, body cabi.Handler) cabi.Func {
	return must(interp.ExportRelay(s.module, cabi.Shape{Params: params}, 0, func(args *cabi.Args) (result cabi.Word, next cabi.Func) {
		result = body(args)
		if s.abandoned {
			next = interp.Abandon()
		}
		return result, next
	}))
}
