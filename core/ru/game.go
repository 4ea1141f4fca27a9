package ru

import (
	"abikit/core/ru/ruhost"
	"abikit/sdk/go/ruapi"
)

// Game is what the embedder lends to plugins. Each part is optional: without it,
// the members that need it give their refusal value. The host calls the parts on
// the game thread with no lock held, so they may call back into it.
type Game struct {
	Console Console
	Chat    Chat
	Players Players
	Panels  Panels
	// Time returns the game's own clock in seconds.
	Time func() float64
	// IsAdmin grants ahead of the plugins' admin providers. Unlike the other parts,
	// it is called from any thread.
	IsAdmin func(steamID uint64) bool
	// Data decides whether a plugin's <name>.needs.json is met.
	Data   GameData
	Engine Engine
}

// Console is the game's command line.
type Console interface {
	// Execute accepts a line to run later. When its turn comes, the game offers it to
	// [Host.Console], and passes what it prints to [Host.ConsoleOutput].
	Execute(line string) bool
}

// Chat shows messages to players. Any prefix is already part of text.
type Chat interface {
	Broadcast(text string)
	// Tell reports whether there is a player in slot.
	Tell(slot int, text string) bool
}

// Players lists who is on the server.
type Players interface {
	// Players returns humans and bots in any order. The host does not keep or change the slice.
	Players() []Player
}

// Player is a human or a bot.
type Player struct {
	Slot    int // which plugins also see as the userid
	SteamID uint64
	Name    string
	Team    ruapi.Team
	Bot     bool
}

// Panels shows HTML in the centre of a player's screen. The host settles
// which plugin's panel wins before it calls.
type Panels interface {
	ShowPanel(slot int, html string, seconds int) bool
}

// GameData says what this build of the game offers.
type GameData interface {
	HasFunction(key string) bool
	HasField(name string) bool
	HasEvent(name string) bool
}

// Engine is the members that only a real engine can serve. Embed [ruhost.NoEngine] to
// serve some of them.
type Engine interface {
	ruhost.Engine[Plugin]
	// Release removes the plugin's hooks. The host calls it before the plugin's code goes.
	Release(p *Plugin)
}

// Product is the state of the product around the host. It is called from any thread.
type Product interface {
	License() License
	// Feature reports the health of a capability. The host itself answers for plugins, cmdbuf,
	// loglistener, chat_commands and events_live when this gives FeatureUnknown.
	Feature(name string) FeatureState
}

// License is what plugins may know of the product's licence. An empty field is absent.
type License struct {
	PlayerLine string // the licensee, as shown to players
	Stopped    string // why new matches are barred
	Key        string // a valid paid key
}

// FeatureState is the health of a capability.
type FeatureState int

const (
	FeatureUnknown FeatureState = iota
	FeatureOff
	FeatureUndecided
	FeatureWorking
)

// GameEvent is a raw engine event. A missing key gives false.
type GameEvent interface {
	Int(key string) (int32, bool)
	Float(key string) (float32, bool)
	Uint64(key string) (uint64, bool)
	Text(key string) (string, bool)
	// PlayerSlot returns the slot of the player that key names.
	PlayerSlot(key string) (int, bool)
}
