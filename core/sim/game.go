package sim

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"abikit/core/ru"
	"abikit/internal/textlog"
	"abikit/sdk/go/ruapi"
)

const maxSlots = 64

// game is the part of a game server that plugins can see: its players, chat,
// panels, rounds and console.
type game struct {
	*Server
	players []ru.Player    // by slot
	admins  sync.Map       // steam ids; plugins ask from any thread
	panels  map[int]string // what each slot shows
	time    float64        // stands still while paused
	round   int32
	console
}

func newGame(s *Server) *game {
	return &game{Server: s, panels: map[int]string{}, console: console{cvars: defaultCvars()}}
}

func (g *game) parts() ru.Game {
	parts := g.options.RU.Game
	parts.Console, parts.Chat, parts.Players, parts.Panels = g, g, g, g
	parts.Time = func() float64 { return g.time }
	parts.IsAdmin = func(steamID uint64) bool {
		_, admin := g.admins.Load(steamID)
		return admin
	}
	return parts
}

func (g *game) frame() {
	if !g.paused {
		g.time += 1.0 / FrameRate
	}
	g.runConsole()
}

func (g *game) Players() []ru.Player { return g.players }

func (g *game) find(slot int) (int, bool) {
	return slices.BinarySearchFunc(g.players, slot, func(p ru.Player, slot int) int { return p.Slot - slot })
}

// player returns the player in the slot that a line names.
func (g *game) player(word string) (*ru.Player, error) {
	slot, err := parseSlot(word)
	if err != nil {
		return nil, err
	}
	i, found := g.find(slot)
	if !found {
		return nil, fmt.Errorf("slot %d is empty: fill it with /connect %[1]d STEAMID NAME", slot)
	}
	return &g.players[i], nil
}

func parseSlot(word string) (int, error) {
	slot, err := strconv.Atoi(word)
	if err != nil || slot < 0 || slot >= maxSlots {
		return 0, fmt.Errorf("%q is no slot: use 0 to %d", word, maxSlots-1)
	}
	return slot, nil
}

// withoutColours drops the control bytes that select a colour in chat.
func withoutColours(text string) string {
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		if 0x01 <= r && r <= 0x10 {
			return -1
		}
		return r
	}, text))
}

func (g *game) Broadcast(text string) { g.log.As(textlog.Chat).Print("[chat] ", withoutColours(text)) }

func (g *game) Tell(slot int, text string) bool {
	i, found := g.find(slot)
	if found {
		g.log.As(textlog.Chat).Printf("[chat to %d %s] %s", slot, g.players[i].Name, withoutColours(text))
	}
	return found
}

// ShowPanel prints a panel when it changes, since plugins send theirs again every frame.
func (g *game) ShowPanel(slot int, html string, _ int) bool {
	i, found := g.find(slot)
	if found && g.panels[slot] != html {
		g.panels[slot] = html
		g.log.As(textlog.Chat).Printf("[panel to %d %s] %s", slot, g.players[i].Name, html)
	}
	return found
}

func (g *game) connect(slot int, steamID uint64, name string) error {
	i, taken := g.find(slot)
	if taken {
		return fmt.Errorf("slot %d is taken by %s: /disconnect %[1]d first", slot, g.players[i].Name)
	}
	if steamID != 0 && slices.ContainsFunc(g.players, func(p ru.Player) bool { return p.SteamID == steamID }) {
		return fmt.Errorf("%d is connected already: give each player an id of their own", steamID)
	}
	p := ru.Player{Slot: slot, SteamID: steamID, Name: name, Bot: steamID == 0}
	g.players = slices.Insert(g.players, i, p)
	e := playerEvent(ruapi.EventPlayerConnect, p)
	g.ru.GameEvent("player_connect", playerFields(e))
	g.announce("player_connect_full", e)
	return nil
}

func (g *game) disconnect(p ru.Player) {
	i, _ := g.find(p.Slot)
	g.players = slices.Delete(g.players, i, i+1)
	delete(g.panels, p.Slot)
	g.announce("player_disconnect", playerEvent(ruapi.EventPlayerDisconnect, p))
}

func (g *game) changeTeam(p *ru.Player, team ruapi.Team) ruapi.Event {
	e := playerEvent(ruapi.EventPlayerTeam, *p)
	e.OldTeam, e.Team, p.Team = p.Team, team, team
	return e
}

func playerEvent(kind ruapi.EventType, p ru.Player) ruapi.Event {
	e := ru.NewEvent(kind)
	e.Slot, e.Steamid64, e.Name = int32(p.Slot), p.SteamID, p.Name
	return e
}

// announce raises a player's raw event, and queues the lifecycle event that follows from it.
func (g *game) announce(name string, e ruapi.Event) {
	g.ru.GameEvent(name, playerFields(e))
	g.ru.Event(e)
}

func playerFields(e ruapi.Event) ru.Fields {
	return ru.Fields{
		"userid": fmt.Sprint(e.Slot), "xuid": fmt.Sprint(e.Steamid64), "name": e.Name,
		"team": fmt.Sprint(int(e.Team)), "oldteam": fmt.Sprint(int(e.OldTeam)),
	}
}

const matchStartLine = `World triggered "Match_Start"`

// logLine adds a line to the game's log, from which the real core learns that a match starts.
func (g *game) logLine(line string) {
	g.ru.LogLine(line)
	if strings.HasPrefix(line, matchStartLine) {
		g.round = 0
		g.ru.Event(ru.NewEvent(ruapi.EventMatchStart))
	}
}

func (g *game) startMap(name string) {
	g.round = 0
	e := ru.NewEvent(ruapi.EventMapStart)
	e.Map = name
	g.ru.Event(e)
}

func (g *game) say(p ru.Player, text string) {
	if heard := g.ru.Chat(p.Slot, p.SteamID, p.Name, text); !heard.Hide {
		// The tag is a plugin's doing, but the words are the script's own.
		name := strings.TrimSpace(withoutColours(heard.NamePrefix) + " " + p.Name)
		g.aside.As(textlog.Chat).Print("[chat] ", name, ": ", text)
		g.output.remember("[chat] " + name + ":\n")
	}
}

// raise delivers a raw event, and the lifecycle event that the real core makes of it.
func (g *game) raise(name string, fields ru.Fields) {
	g.ru.GameEvent(name, fields)
	number := func(key string, otherwise int32) int32 {
		if n, ok := fields.Int(key); ok {
			return n
		}
		return otherwise
	}
	var e ruapi.Event
	switch strings.ToLower(name) {
	case "match_start", "begin_new_match":
		g.round, e = 0, ru.NewEvent(ruapi.EventMatchStart)
	case "round_start":
		g.round, e = number("round", g.round+1), ru.NewEvent(ruapi.EventRoundStart)
		e.Round = g.round
	case "round_end":
		e = ru.NewEvent(ruapi.EventRoundEnd)
		e.Round, e.Winner, e.Reason = number("round", g.round), ruapi.Team(number("winner", 0)), number("reason", 0)
		e.TeamCTScore, e.TeamTScore = number("team_ct_score", -1), number("team_t_score", -1)
	case "player_connect_full":
		p, err := g.player(fields["userid"])
		if err != nil {
			return
		}
		e = playerEvent(ruapi.EventPlayerConnect, *p)
	case "player_team":
		p, err := g.player(fields["userid"])
		if err != nil {
			return
		}
		e = g.changeTeam(p, ruapi.Team(number("team", 0)))
	default:
		return
	}
	g.ru.Event(e)
}
