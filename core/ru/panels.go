package ru

import (
	"maps"

	"abikit/sdk/go/ruapi"
)

// panel is a plugin's hold on one player's screen.
type panel struct {
	owner    *Plugin
	priority int32
	until    float64
}

// The outcomes of showing a panel to one player.
const (
	panelShown     = 1
	panelFailed    = 0
	panelOutranked = -1
)

func (h api) CenterHTMLToSlotPrio(self *Plugin, slot int32, html string, seconds, priority int32) int32 {
	if slot < 0 || html == "" || h.game.Panels == nil {
		return panelFailed
	}
	now, seconds := h.clock(), max(seconds, 1)
	if held, ok := h.panels[slot]; ok && held.owner != self && held.until > now && held.priority > priority {
		return panelOutranked
	}
	if !h.game.Panels.ShowPanel(int(slot), html, int(seconds)) {
		return panelFailed
	}
	h.panels[slot] = panel{self, priority, now + float64(seconds)}
	return panelShown
}

func (h api) CenterHTMLAllPrio(self *Plugin, html string, seconds, priority int32) (reached int32) {
	for _, player := range h.players() {
		if !player.Bot && h.CenterHTMLToSlotPrio(self, int32(player.Slot), html, seconds, priority) == panelShown {
			reached++
		}
	}
	return reached
}

func (h api) CenterHTMLToSlot(self *Plugin, slot int32, html string, seconds int32) bool {
	return h.CenterHTMLToSlotPrio(self, slot, html, seconds, ruapi.HTMLPrioHUD) == panelShown
}

func (h api) CenterHTMLAll(self *Plugin, html string, seconds int32) int32 {
	return h.CenterHTMLAllPrio(self, html, seconds, ruapi.HTMLPrioHUD)
}

func (h api) CenterHTMLRelease(self *Plugin, slot int32) {
	maps.DeleteFunc(h.panels, func(at int32, held panel) bool {
		return held.owner == self && (slot == everyone || slot == at)
	})
}
