package native

import (
	"slices"

	"abikit/sdk/go/cabi"
)

// Stuck describes the call into a plugin that the thread is making, with its stack, or
// returns nil if it is making none. It is for another thread that has run out of patience.
func (t Thread) Stuck() *Alarm {
	panicOnWildPointers()
	defer cabi.ReturnOnWildPointer()() // The thread runs on meanwhile.
	threadStates.Lock()
	states := slices.Clone(threadStates.all)
	threadStates.Unlock()
	for _, state := range states {
		for _, c := range state.callsUnderWay() {
			if state.owner() == t && c.image() != nil {
				return state.hangAlarm(c)
			}
		}
	}
	return nil
}
