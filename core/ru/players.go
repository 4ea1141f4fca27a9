package ru

import (
	"slices"

	"abikit/sdk/go/cabi"
	"abikit/sdk/go/ruapi"
)

func (h *Host) players() []Player {
	if h.game.Players == nil {
		return nil
	}
	return h.game.Players.Players()
}

// nobody stands for a player who is not there. It is never changed.
var nobody = &Player{Slot: -1}

// humanInSlot returns the game's own value, which must not be kept or changed.
func (h *Host) humanInSlot(slot int) (*Player, bool) {
	all := h.players()
	for i := range all {
		if p := &all[i]; p.Slot == slot && slot >= 0 && !p.Bot {
			return p, true
		}
	}
	return nobody, false
}

// humanWithID is like humanInSlot.
func (h *Host) humanWithID(steamID uint64) (*Player, bool) {
	all := h.players()
	for i := range all {
		if p := &all[i]; p.SteamID == steamID && steamID != 0 && !p.Bot {
			return p, true
		}
	}
	return nobody, false
}

// slotOf returns the sender's slot, or -1.
func (h *Host) slotOf(from sender) int {
	if from.slot >= 0 {
		return from.slot
	}
	player, _ := h.humanWithID(from.steamID)
	return player.Slot
}

// UserIDSince is when ru_player got userid. An older host leaves padding there, which no size
// can show and no page can guard. A fenced one fills it with AbsentUserID, so that its use stands out.
var UserIDSince = cabi.Version{Major: 1, Minor: 2}

// AbsentUserID is no player's: see [UserIDSince].
const AbsentUserID = 0x5a5a5a5a

// view returns the player as plugins see it, where a bot has no slot or id.
func (h *Host) view(p *Player) ruapi.Player {
	slot, steamID, userID := int32(p.Slot), p.SteamID, int32(p.Slot)
	if h.options.Checks.Fenced && h.link.Version.Minor < UserIDSince.Minor {
		userID = AbsentUserID
	}
	if p.Bot {
		slot, steamID = -1, 0
	}
	return ruapi.Player{
		Slot: slot, Steamid64: steamID, Team: p.Team, IsBot: p.Bot,
		Connected: true, Name: p.Name, Userid: userID,
	}
}

func (h api) SlotForSteamid(_ *Plugin, steamID uint64) int32 {
	player, _ := h.humanWithID(steamID)
	return int32(player.Slot)
}

func (h api) GetPlayer(_ *Plugin, slot int32) (ruapi.Player, bool) {
	player, ok := h.humanInSlot(int(slot))
	return h.view(player), ok
}

func (h api) GetPlayerBySteamid(_ *Plugin, steamID uint64) (ruapi.Player, bool) {
	player, ok := h.humanWithID(steamID)
	return h.view(player), ok
}

func (h api) ForEachPlayer(self *Plugin, visit ruapi.PlayerFn) (calls int32) {
	all := slices.Clone(h.players()) // a visitor may kick someone
	for _, bots := range []bool{false, true} {
		for _, player := range all {
			if player.Bot != bots {
				continue
			}
			calls++
			var more bool
			err := self.life.Call("for_each_player", func() (err error) {
				more, err = visit.Call(h.link, new(h.view(&player)))
				return err
			})
			if err != nil || !more || self.life.Stopped() {
				return calls
			}
		}
	}
	return calls
}
