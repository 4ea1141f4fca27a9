package ru

import (
	"fmt"

	"abikit/core"
	"abikit/internal/textlog"
)

// How many items may wait for a frame.
const (
	maxCommands = 1024
	maxEvents   = 1024
	maxLogLines = 1024
	maxTasks    = 4096
)

// What plugins can make the host keep. Lengths are in bytes.
const (
	maxRegistrations = 1 << 17 // of one plugin, all kinds together
	maxInterfaceName = 255
	maxCommandLine   = 16 << 10
	maxPlayersKept   = 1 << 17 // with a chat tag, and likewise with a language
	maxChatTag       = 255
	maxChecks        = 4096 // of one self-test
	maxCheckText     = 1024

	maxStashKey  = 1024
	maxStashKeys = 1 << 16  // of one plugin
	maxStashSize = 64 << 20 // of one plugin, keys included
)

// within reports whether n is at most limit. If not, it tells p's author what was
// refused, once for each load: a plugin that runs into a limit often does so in a loop.
func (p *Plugin) within(n, limit int, what string) bool {
	if n > limit {
		p.life.Report(core.Event{Kind: core.OverLimit, Where: what, Text: fmt.Sprintf("refused: the limit is %d %s", limit, what)})
	}
	return n <= limit
}

// mayRegister reports whether p has room for one more registration.
func (p *Plugin) mayRegister() bool {
	return p.within(len(p.held)+1, maxRegistrations, "registrations")
}

// Losses counts what full queues refused or dropped.
type Losses struct{ Commands, Events, LogLines, Tasks uint64 }

func (l Losses) String() string {
	return fmt.Sprintf("lost to full queues: commands=%d events=%d log_lines=%d tasks=%d", l.Commands, l.Events, l.LogLines, l.Tasks)
}

// Lost returns the losses so far. It is safe from any thread.
func (h *Host) Lost() Losses {
	return Losses{h.invocations.Lost() + h.requests.Lost(), h.events.Lost(), h.logLines.Lost(), h.tasks.Lost()}
}

// watchLosses warns of new losses, but not in every frame.
func (h *Host) watchLosses(now float64) {
	if lost := h.Lost(); lost != h.lossesTold && now >= h.nextLossWarning {
		h.lossesTold, h.nextLossWarning = lost, now+warningInterval
		h.log.As(textlog.Warning).Print("plugin: warn: ", lost.String())
	}
}
