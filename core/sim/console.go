package sim

import (
	"slices"
	"strconv"
	"strings"

	"abikit/core/ru"
	"abikit/internal/textlog"
)

// console is the game's own command line.
type console struct {
	waiting      []string // from server_command, for the next frame
	waitingBytes int
	typed        bool // the present line is the user's, and no plugin's
	pluginQuit   bool
	scriptQuit   bool
	cvars        map[string]string
}

// The limits on what plugins can make the console hold.
const (
	maxWaiting = 1 << 20 // bytes of commands in one frame
	maxCvars   = 10_000
)

func defaultCvars() map[string]string {
	return map[string]string{
		"hostname": "abikit", "sv_cheats": "false", "sv_password": "", "mp_maxrounds": "24",
		"mp_freezetime": "15", "mp_roundtime": "1.92", "mp_warmuptime": "30", "bot_quota": "0", "tv_enable": "false",
	}
}

// cvarPrefixes mark the variables that setting creates. A real game has thousands.
var cvarPrefixes = []string{"sv_", "mp_", "tv_", "bot_"}

// Execute takes a plugin's server_command.
func (g *game) Execute(line string) bool {
	if g.waitingBytes+len(line) >= maxWaiting {
		return false
	}
	g.waitingBytes += len(line) + 1
	g.waiting = append(g.waiting, line)
	return true
}

func (g *game) runConsole() {
	lines := g.waiting
	g.waiting, g.waitingBytes, g.typed = nil, 0, false
	for _, text := range lines {
		for line := range strings.Lines(text) {
			line = strings.TrimSpace(line)
			g.log.Print("[console] ", line)
			g.command(line)
		}
	}
}

// command offers a line to Ready Up, then to sco, and then runs it as the game would.
func (g *game) command(line string) {
	if g.ru.Console(line) {
		return
	}
	line, more := cutStatement(line)
	name, rest := cutWord(line)
	name = strings.ToLower(name)
	value := strings.Trim(rest, `"`)
	current, isCvar := g.cvars[name]
	_, isSco := g.scoCommand(name)
	switch {
	case name == "":
	case isSco:
		if err := g.invoke(name, rest); err != nil {
			g.printAs(textlog.Mistake, err.Error())
		}
	case name == "quit" || name == "exit":
		g.pluginQuit, g.scriptQuit = !g.typed, g.typed
		g.Quit()
	case name == "echo":
		g.print(value)
	case name == "say":
		g.Broadcast("Console: " + value)
	case (name == "map" || name == "changelevel") && value != "":
		g.startMap(value)
	case name == "host_workshop_map" && value != "":
		g.startMap("workshop/" + value)
	case name == "mp_warmup_end", name == "mp_restartgame" && value != "" && value != "0":
		g.logLine(matchStartLine)
	case name == "exec": // The game's own configs are not here.
	case name == "kickid":
		g.kick(rest)
	case isCvar && rest == "":
		g.print(name + " = " + current)
	case rest != "" && (isCvar || g.canCreate(name)):
		g.cvars[name] = value
	default:
		g.printAs(textlog.Mistake, "Unknown command '"+name+"'")
		if g.typed {
			g.hint(name)
		}
	}
	if more != "" {
		g.command(more)
	}
}

// hint says what the user may have meant by a word that is no command.
func (g *game) hint(word string) {
	hint := "/help lists the verbs, and `ru list` the plugins' commands"
	switch {
	case word[0] == '.' || word[0] == '!':
		hint = "a player types that in chat: /connect 0 76561198000000001 Ada, and then /say 0 " + word
	case word != "help" && slices.Contains(g.Completions(), "/"+word):
		hint = "a verb starts with a slash: /" + word
	}
	g.aside.Print("hint: ", hint)
}

func (c *console) canCreate(cvar string) bool {
	return len(c.cvars) < maxCvars && slices.ContainsFunc(cvarPrefixes, func(p string) bool { return strings.HasPrefix(cvar, p) })
}

// cutStatement splits a console line at its first semicolon outside quotes.
func cutStatement(line string) (first, rest string) {
	quoted := false
	for i, c := range line {
		quoted = quoted != (c == '"')
		if c == ';' && !quoted {
			return strings.TrimSpace(line[:i]), strings.TrimSpace(line[i+1:])
		}
	}
	return line, ""
}

// print is the game's console output, which also answers cvar_query.
func (g *game) print(line string) { g.printAs(textlog.Plain, line) }

func (g *game) printAs(tone textlog.Tone, line string) {
	if tone == textlog.Mistake && !g.typed {
		tone = textlog.Warning // A real game knows more commands than this one.
	}
	g.log.As(tone).Print(line)
	g.ru.ConsoleOutput(line)
}

func (g *game) kick(arguments string) {
	id, reason := cutWord(arguments)
	i := slices.IndexFunc(g.players, func(p ru.Player) bool { return strconv.Itoa(p.Slot) == id })
	if i < 0 {
		g.printAs(textlog.Mistake, "kickid: no player has userid "+id)
		return
	}
	g.print(strings.TrimSuffix("Kicked "+g.players[i].Name+": "+strings.Trim(reason, `"`), ": "))
	g.disconnect(g.players[i])
}
