package ru

import (
	"maps"
	"sync"

	"abikit/internal/textlog"
	"abikit/sdk/go/ruapi"
)

const (
	// echoWindow is how long, in seconds, a repeated chat command counts as the same
	// one: a game may report a line through more than one route.
	echoWindow = 0.4

	importantRepeats = 3
	everyone         = -1
)

// ChatResult tells the game what to do with a line of chat.
type ChatResult struct {
	Command    bool   // the host or a plugin took it
	Hide       bool   // keep it out of public chat
	NamePrefix string // the tag that a plugin gave the sender
}

// chatState is the part of chat that any thread may touch.
type chatState struct {
	mu     sync.Mutex
	heard  map[utterance]float64 // when each recent command was first said
	pruned float64
	tags   map[uint64]tag
}

type utterance struct {
	steamID uint64
	text    string
}

type tag struct {
	owner *Plugin
	text  string
}

// Chat offers a player's line to the host and the plugins. A slot below 0 is looked
// up on delivery. It is safe from any thread.
func (h *Host) Chat(slot int, steamID uint64, name, text string) ChatResult {
	var result ChatResult
	if l := parseLine(firstLine(text)); steamID != 0 && isChatCommand(l.text) {
		r := h.routeChat(sender{slot, steamID, name}, l)
		if !h.chat.isEcho(utterance{steamID, l.text}, h.clock()) {
			h.follow(r)
		}
		result.Command, result.Hide = r.taken(), r.command != nil && r.hide
	}
	h.chat.mu.Lock()
	defer h.chat.mu.Unlock()
	result.NamePrefix = h.chat.tags[steamID].text
	return result
}

func (c *chatState) isEcho(u utterance, now float64) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if at, ok := c.heard[u]; ok && now-at < echoWindow {
		return true
	}
	if now-c.pruned >= echoWindow {
		maps.DeleteFunc(c.heard, func(_ utterance, at float64) bool { return now-at >= echoWindow })
		c.pruned = now
	}
	c.heard[u] = now
	return false
}

func (c *chatState) dropTags(owner *Plugin) {
	c.mu.Lock()
	defer c.mu.Unlock()
	maps.DeleteFunc(c.tags, func(_ uint64, t tag) bool { return t.owner == owner })
}

func (h api) SetChatNamePrefix(self *Plugin, steamID uint64, prefix string) bool {
	old, tagged := h.chat.tags[steamID] // only the game thread writes
	if steamID == 0 || !self.within(len(prefix), maxChatTag, "bytes in a chat tag") ||
		prefix != "" && !tagged && !self.within(len(h.chat.tags)+1, maxPlayersKept, "players with a chat tag") {
		return false
	}
	h.chat.mu.Lock()
	defer h.chat.mu.Unlock()
	if prefix != "" {
		h.chat.tags[steamID] = tag{self, prefix}
	} else if old.owner == self {
		delete(h.chat.tags, steamID)
	}
	return true
}

func (h api) RunChatCommand(self *Plugin, slot int32, text string) bool {
	player, ok := h.humanInSlot(int(slot))
	if !ok || text == "" || !self.within(len(text), maxCommandLine, "bytes in a command") {
		return false
	}
	if l := parseLine(firstLine(text)); player.SteamID != 0 {
		h.follow(h.routeChat(sender{player.Slot, player.SteamID, player.Name}, l))
	}
	return true
}

func (h api) ChatAll(_ *Plugin, msg string, flags ruapi.ChatFlags) bool {
	return h.say(everyone, msg, flags)
}

func (h api) ChatToSlot(self *Plugin, slot int32, msg string) bool {
	return h.ChatToSlotEx(self, slot, msg, ruapi.ChatRaw)
}

func (h api) ChatToSlotEx(_ *Plugin, slot int32, msg string, flags ruapi.ChatFlags) bool {
	return slot >= 0 && h.say(int(slot), msg, flags)
}

func (h *Host) say(slot int, msg string, flags ruapi.ChatFlags) bool {
	if msg == "" {
		return false
	}
	chat, times, prefix := h.game.Chat, 1, h.chatPrefix()
	switch {
	case chat == nil:
		return slot == everyone // a broadcast has no way to fail
	case flags&ruapi.ChatImportant != 0:
		msg, times = prefix+">>> "+msg+" <<<", importantRepeats
	case flags&ruapi.ChatRaw == 0:
		msg = prefix + msg
	}
	for range times {
		if slot == everyone {
			chat.Broadcast(msg)
		} else if !chat.Tell(slot, msg) {
			return false
		}
	}
	return true
}

// reply answers a command where it was typed.
func (h *Host) reply(to sender, text string) { h.replyAs(textlog.Plain, to, text) }

func (h *Host) replyAs(tone textlog.Tone, to sender, text string) {
	if to == console {
		h.log.As(tone).Print(text)
		return
	}
	if slot := h.slotOf(to); slot >= 0 {
		h.say(slot, text, 0)
	}
}
