package main

import (
	"encoding/json"
	"fmt"

	"abikit/sdk/go/ruapi"
	"abikit/sdk/go/ruplugin"
)

var plugin = ruplugin.Plugin{
	Name:        "tally",
	Version:     "1.0.0",
	Description: "Counts each player's kills",
	Needs:       ruplugin.Version{Major: 1, Minor: 1},
	Start:       start,
}

func start(host *ruplugin.Host) error {
	kills := map[uint64]int{} // by Steam ID

	// The stash carries the counts over a reload.
	if saved, found, _ := host.StashGet("kills"); found {
		if err := json.Unmarshal(saved, &kills); err != nil {
			return fmt.Errorf("the saved counts: %w", err)
		}
	}
	host.OnUnload(func() {
		saved, _ := json.Marshal(kills)
		host.StashPut("kills", saved) // refused only when the server stops
	})

	_, err := host.SubscribeGameEvent("player_death", func(_ string, death ruapi.GameEvent) {
		slot, _ := host.EvGetPlayerSlot(death, "attacker")
		if attacker, err := host.GetPlayer(slot); err == nil {
			kills[attacker.Steamid64]++
		}
	})
	if err != nil {
		return err
	}
	_, err = host.RegisterChatCommand(".kills", func(c *ruapi.CommandCtx) {
		host.ChatAll(fmt.Sprintf("%s has %d kills", c.Name, kills[c.Steamid64]), 0)
	})
	return err
}
