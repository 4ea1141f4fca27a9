package cabi

import (
	"fmt"
	"runtime"
	"strings"
)

// Catcher is a [Bridge] whose host wants to hear of the panics that a plugin recovers.
type Catcher interface {
	// Caught takes the text of [DescribePanic] or of another failure, on any thread.
	Caught(what string)
}

// Caught tells the host of a recovered panic, if it listens. Call it from the deferred
// function that recovered value.
func (l *Link) Caught(value any) {
	if host, listens := l.Bridge.(Catcher); listens {
		host.Caught(DescribePanic(value))
	}
}

// DescribePanic gives a line to a panic's value and to each of the plugin's own frames, from
// the panic down to the SDK's call. Call it from the deferred function that recovered value.
func DescribePanic(value any) string {
	const mostFrames = 16
	lines := []string{fmt.Sprint("panic: ", value)}
	var callers [64]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(0, callers[:])])
	for below, more := false, true; more && len(lines) <= mostFrames; {
		var frame runtime.Frame
		switch frame, more = frames.Next(); {
		case frame.Function == "runtime.gopanic":
			below = true
		case !below || strings.HasPrefix(frame.Function, "runtime."):
		case !strings.HasPrefix(frame.Function, "abikit/sdk/go/"):
			lines = append(lines, fmt.Sprintf("  at %s (%s:%d)", frame.Function, frame.File, frame.Line))
		case len(lines) > 1:
			more = false
		}
	}
	return strings.ReplaceAll(strings.Join(lines, "\n"), "\x00", `\x00`) // C would end the text there
}
