package sim

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"abikit/core/ru"
	"abikit/core/sco"
	"abikit/internal/lists"
	"abikit/internal/textlog"
	"abikit/sdk/go/ruapi"
	"abikit/sdk/go/scoapi"
)

// awaitPatience is how long /await gives a plugin's own threads, in real time.
const awaitPatience = 10 * time.Second

// verb is a line that starts with a slash.
type verb struct {
	name   string
	params string // the last takes the rest of the line if it ends in "..."; one in brackets may be left out
	help   string
	run    func(s *Server, args []string) error
}

func verbs() []verb {
	return []verb{
		{"/wait", "FRAMES|TIME", "let frames go by, such as 64 or 1s", (*Server).wait},
		{"/realtime", "", "run on the real clock from here, for a plugin that reads one itself", (*Server).realTime},
		{"/pause", "", "stop simulating: on_tick stops, while queues and on_frame go on", bare(func(s *Server) { s.paused = true })},
		{"/resume", "", "simulate again", bare(func(s *Server) { s.paused = false })},
		{"/quit", "", "unload the plugins and stop", bare(func(s *Server) { s.game.scriptQuit = true; s.Quit() })},
		{"/map", "NAME", "start a map", func(s *Server, args []string) error { s.game.startMap(args[0]); return nil }},
		{"/connect", "SLOT STEAMID NAME...", "add a player; id 0 makes a bot", (*Server).connect},
		{"/disconnect", "SLOT", "remove a player", withPlayer(func(g *game, p *ru.Player, _ []string) error { g.disconnect(*p); return nil })},
		{"/team", "SLOT TEAM", "move a player to t, ct or spec", withPlayer((*game).team)},
		{"/admin", "SLOT [off]", "make a player an admin, or no longer one", withPlayer((*game).admin)},
		{"/say", "SLOT TEXT...", "chat as a player", withPlayer(func(g *game, p *ru.Player, args []string) error { g.say(*p, args[0]); return nil })},
		{"/client", "SLOT LINE...", "type in a player's own console", withPlayer((*game).client)},
		{"/event", "NAME [KEY=VALUE...]", "raise a raw game event; a player is named by slot", (*Server).event},
		{"/logline", "TEXT...", "add a line to the game's log", func(s *Server, args []string) error { s.game.logLine(args[0]); return nil }},
		{"/cvar", "NAME VALUE...", "create or set a console variable", (*Server).cvar},
		{"/invoke", "COMMAND [ARG...]", "run a sco command, and print its result and reply", func(s *Server, args []string) error { return s.invoke(args[0], args[1]) }},
		{"/set", "PLUGIN.SETTING VALUE...", "change a sco plugin's setting", (*Server).changeSetting},
		{"/cap", "NAME [off]", "turn a sco capability on or off", (*Server).capability},
		{"/call", "NAME [ARG...]", "call an export, a plugin's function, or the callbacks that came through the member NAME", viaStandIn(StandIn.Call)},
		{"/answer", "MEMBER [VALUE...]", "set what the stand-in host answers", viaStandIn(StandIn.Answer)},
		{"/reload", "[PLUGIN]", "load a plugin of the project's own API afresh", viaStandIn(StandIn.Reload)},
		{"/unload", "[PLUGIN]", "unload one", viaStandIn(StandIn.Unload)},
		{"/status", "[json]", "show each plugin's state, reason and dependencies", (*Server).status},
		{"/expect", "TEXT...", "fail unless TEXT was printed since the previous match", (*Server).expect},
		{"/expect-no", "TEXT...", "fail if it was", (*Server).expectNo},
		{"/await", "TEXT...", "like /expect, but run frames for up to 10 real seconds, for a plugin's own threads", (*Server).await},
		{"/help", "", "list these", bare((*Server).help)},
	}
}

// split gives each parameter its part of text. One that is left out gets "".
func (v verb) split(text string) (args []string, ok bool) {
	for param := range strings.FieldsSeq(v.params) {
		arg := text
		if strings.Contains(param, "...") {
			text = ""
		} else {
			arg, text = cutWord(text)
		}
		optional := param[0] == '['
		isKeyword := optional && param == strings.ToLower(param)
		if arg == "" && !optional || arg != "" && isKeyword && "["+arg+"]" != param {
			return nil, false
		}
		args = append(args, arg)
	}
	return args, text == ""
}

// Help describes the verbs, one a line.
func Help() (lines []string) {
	for _, v := range verbs() {
		lines = append(lines, fmt.Sprintf("%-30s %s", v.name+" "+v.params, v.help))
	}
	return lines
}

func (s *Server) help() {
	for _, line := range append(Help(), "Any other line goes to the server console, such as: ru plugin list") {
		s.aside.Print(line)
	}
}

// bare makes a verb that takes no argument and cannot fail.
func bare(change func(*Server)) func(*Server, []string) error {
	return func(s *Server, _ []string) error {
		change(s)
		return nil
	}
}

// withPlayer makes a verb whose first argument is the slot of a connected player.
func withPlayer(run func(g *game, p *ru.Player, args []string) error) func(*Server, []string) error {
	return func(s *Server, args []string) error {
		p, err := s.game.player(args[0])
		if err != nil {
			return err
		}
		return run(s.game, p, args[1:])
	}
}

func (s *Server) connect(args []string) error {
	slot, err := parseSlot(args[0])
	if err != nil {
		return err
	}
	steamID, err := strconv.ParseUint(args[1], 10, 64)
	if err != nil {
		return fmt.Errorf("%q is no steam id: use a number such as 76561198000000001", args[1])
	}
	return s.game.connect(slot, steamID, unquote(args[2]))
}

func unquote(text string) string {
	if len(text) >= 2 && text[0] == '"' && text[len(text)-1] == '"' {
		return text[1 : len(text)-1]
	}
	return text
}

func (g *game) team(p *ru.Player, args []string) error {
	team, ok := map[string]ruapi.Team{"spec": ruapi.TeamSpectator, "t": ruapi.TeamT, "ct": ruapi.TeamCT}[strings.ToLower(args[0])]
	if !ok {
		return fmt.Errorf("%q is no team: use t, ct or spec", args[0])
	}
	g.announce("player_team", g.changeTeam(p, team))
	return nil
}

func (g *game) admin(p *ru.Player, args []string) error {
	if args[0] == "off" {
		g.admins.Delete(p.SteamID)
	} else {
		g.admins.Store(p.SteamID, true)
	}
	return nil
}

func (g *game) client(p *ru.Player, args []string) error {
	verdict := "allowed"
	if g.ru.ClientCommand(p.Slot, p.SteamID, args[0]) {
		verdict = "blocked"
	}
	g.log.Printf("[client %d %s] %s", p.Slot, p.Name, verdict)
	return nil
}

func (s *Server) event(args []string) error {
	pairs, err := words(args[1])
	if err != nil {
		return err
	}
	fields := ru.Fields{}
	for _, pair := range pairs {
		key, value, ok := strings.Cut(pair, "=")
		if !ok {
			return fmt.Errorf("%q is not KEY=VALUE: put a value with spaces in double quotes", pair)
		}
		fields[key] = value
	}
	s.game.raise(args[0], fields)
	return nil
}

func (s *Server) cvar(args []string) error {
	s.game.cvars[strings.ToLower(args[0])] = unquote(args[1])
	return nil
}

func (s *Server) scoCommand(name string) (c sco.Command, found bool) {
	c = lists.Find(s.sco.Commands(), func(c sco.Command) bool { return c.Name == name })
	return c, c.Name != ""
}

// invoke runs a sco command. A wrong name or argument is a result, which a script may expect.
func (s *Server) invoke(name, arguments string) error {
	given, err := words(arguments)
	if err != nil {
		return err
	}
	tone, result, reply := textlog.Mistake, scoapi.NotFound, ""
	if c, found := s.scoCommand(name); found {
		if args, err := c.ParseArgs(given); err != nil {
			result, reply = scoapi.BadArg, err.Error()
		} else {
			result, reply = s.sco.Invoke(name, args...)
			if c.Capability == "" || result != scoapi.Unavailable {
				tone = textlog.Plain
			}
		}
	}
	s.log.As(tone).Printf(`[sim] invoke %s -> %s "%s"`, name, result, reply)
	return nil
}

func (s *Server) changeSetting(args []string) error {
	plugin, name, ok := strings.Cut(args[0], ".")
	if !ok {
		return fmt.Errorf("%q is not PLUGIN.SETTING", args[0])
	}
	if err := s.settings.Set(plugin, name, unquote(args[1])); err != nil {
		s.log.As(textlog.Mistake).Printf("[sim] set %s failed: %v", args[0], err)
	} else {
		s.log.Printf("[sim] set %s -> OK", args[0])
	}
	return nil
}

func (s *Server) capability(args []string) error { return s.sco.SetCapability(args[0], args[1] == "") }

func (s *Server) expect(args []string) error {
	reach := "the output since the previous match"
	if !s.output.isWhole() {
		reach = fmt.Sprintf("the last %d MiB of output, which is as far back as it can look", lookBack>>20)
	}
	s.judge(s.output.match(args[0]), "expected %q in %s", args[0], reach)
	return nil
}

func (s *Server) expectNo(args []string) error {
	if found := s.output.contains(args[0]); found || s.output.isWhole() {
		s.judge(!found, "expected no %q in the output since the previous match", args[0])
	} else {
		s.judge(false, "cannot rule out %q, with over %d MiB of output since the previous match: /expect something sooner", args[0], lookBack>>20)
	}
	return nil
}

func (s *Server) await(args []string) error {
	patience := awaitPatience
	if s.options.Patience != nil {
		patience = cmp.Or(s.options.Patience(), patience)
	}
	deadline := time.Now().Add(patience)
	s.pending = func() bool {
		if s.output.contains(args[0]) || time.Now().After(deadline) {
			s.expect(args)
			return true
		}
		time.Sleep(time.Millisecond)
		return false
	}
	return nil
}
