package ru

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
)

var errNeedsUnmet = errors.New("needs are not met")

// needs is <name>.needs.json: what a plugin requires of this build of the game.
type needs struct {
	Surface        []string `json:"surface"`
	Schema         []string `json:"schema"`
	SchemaOptional []string `json:"schema_optional"`
	Events         []string `json:"events"`
}

// checkNeeds fails if the game lacks something that the plugin cannot do without,
// and warns of the rest.
func (h *Host) checkNeeds(name string) error {
	game := h.game.Data
	if game == nil {
		return nil
	}
	var n needs
	path := filepath.Join(h.options.PluginsDir, name+".needs.json")
	data, err := readText(path)
	if err == nil {
		err = decodeJSON(path, data, &n)
	}
	if err != nil {
		h.warn(name, "its needs were not checked: "+err.Error())
		return nil
	}
	if lacking := append(missing("field", n.SchemaOptional, game.HasField), missing("event", n.Events, game.HasEvent)...); lacking != nil {
		h.warn(name, "may not work fully: the game has no "+strings.Join(lacking, ", "))
	}
	if lacking := append(missing("function", n.Surface, game.HasFunction), missing("field", n.Schema, game.HasField)...); lacking != nil {
		return fmt.Errorf("%w: the game has no %s", errNeedsUnmet, strings.Join(lacking, ", "))
	}
	return nil
}

func missing(kind string, names []string, has func(string) bool) (lacking []string) {
	for _, name := range names {
		if !has(name) {
			lacking = append(lacking, kind+" "+name)
		}
	}
	return lacking
}

// blockedPlugin is a plugin that unmet needs keep out.
type blockedPlugin struct {
	Name   string `json:"name"`
	Reason string `json:"reason"`
}

func (h *Host) blockedPlugins() []blockedPlugin {
	blocked := []blockedPlugin{}
	for _, status := range h.listed(Blocked) {
		blocked = append(blocked, blockedPlugin{status.Name, status.Reason})
	}
	return blocked
}

// needsTable serves the one interface that the host publishes itself.
type needsTable struct{ *Host }

func (h needsTable) DisabledJSON() string {
	text, _ := json.Marshal(h.blockedPlugins()) // strings always marshal
	return string(text)
}

// tellAdminOfBlocked lets a player who is an admin know which plugins are missing.
func (h *Host) tellAdminOfBlocked(player sender) {
	if blocked := h.blockedPlugins(); len(blocked) > 0 && h.IsAdmin(player.steamID) {
		for _, p := range blocked {
			h.reply(player, "Plugin "+p.Name+" is off: "+p.Reason)
		}
	}
}
