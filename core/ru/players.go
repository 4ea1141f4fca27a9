package ru

import (
	"slices"

	"abikit/sdk/go/ruapi"
)

func (h *Host) players() []Player {
	if h.game.Players == nil {
		return nil
	}
	return h.game.Players.Players()
}

func (h *Host) findHuman(match func(*Player) bool) (Player, bool) {
	all := h.players()
	for i := range all {
		if !all[i].Bot && match(&all[i]) {
			return all[i], true
		}
	}
	return Player{Slot: -1}, false
}

func (h *Host) humanInSlot(slot int) (Player, bool) {
	return h.findHuman(func(p *Player) bool { return slot >= 0 && p.Slot == slot })
}

func (h *Host) humanWithID(steamID uint64) (Player, bool) {
	return h.findHuman(func(p *Player) bool { return steamID != 0 && p.SteamID == steamID })
}

// slotOf returns the sender's slot, or -1.
func (h *Host) slotOf(from sender) int {
	if from.slot >= 0 {
		return from.slot
	}
	player, _ := h.humanWithID(from.steamID)
	return player.Slot
}

// record returns the player as plugins see it, where a bot has no slot or id.
func (p Player) record() ruapi.Player {
	if p.Bot {
		p.Slot, p.SteamID = -1, 0
	}
	return ruapi.Player{
		Slot: int32(p.Slot), Steamid64: p.SteamID, Team: p.Team, IsBot: p.Bot,
		Connected: true, Name: p.Name, Userid: int32(p.UserID),
	}
}

func (h api) SlotForSteamid(_ *Plugin, steamID uint64) int32 {
	player, _ := h.humanWithID(steamID)
	return int32(player.Slot)
}

func (h api) GetPlayer(_ *Plugin, slot int32) (ruapi.Player, bool) {
	player, ok := h.humanInSlot(int(slot))
	return player.record(), ok
}

func (h api) GetPlayerBySteamid(_ *Plugin, steamID uint64) (ruapi.Player, bool) {
	player, ok := h.humanWithID(steamID)
	return player.record(), ok
}

func (h api) ForEachPlayer(self *Plugin, visit ruapi.PlayerFn) (calls int32) {
	all := slices.Clone(h.players()) // a visitor may kick someone
	for _, bots := range []bool{false, true} {
		for _, player := range all {
			if player.Bot != bots {
				continue
			}
			calls++
			more, err := visit.Call(h.link, new(player.record()))
			if err != nil {
				h.blame(self, "for_each_player", err)
			}
			if err != nil || !more || self.life.Stopped() {
				return calls
			}
		}
	}
	return calls
}
