package sim

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"abikit/internal/lists"
	"abikit/internal/textlog"
)

// maxLine is the longest line of a script, in bytes.
const maxLine = 1 << 20

// Do starts on one line: a verb, or else a console command. What it sets off
// happens in the frames that follow. An error means that the line is wrong, not a
// plugin.
func (s *Server) Do(line string) error {
	line = strings.TrimSpace(line)
	if isBlank(line) {
		return nil
	}
	if !strings.HasPrefix(line, "/") {
		s.game.typed = true
		s.game.command(line)
		return nil
	}
	name, rest := cutWord(line)
	v := lists.Find(verbs(), func(v verb) bool { return v.name == name })
	if v.run == nil {
		return fmt.Errorf("unknown verb %s: /help lists them", name)
	}
	args, ok := v.split(rest)
	if !ok {
		return fmt.Errorf("usage: %s", strings.TrimSpace(v.name+" "+v.params))
	}
	return v.run(s, args)
}

// Waiting reports whether a verb such as /wait needs more frames before the next line.
func (s *Server) Waiting() bool { return s.pending != nil }

// Step does one line of a script: it echoes it, starts on it, and runs the frames
// that it waits for and then one more. It skips a blank line and a # comment.
func (s *Server) Step(line string) error {
	line = strings.TrimSpace(line)
	if isBlank(line) {
		return nil
	}
	s.aside.As(textlog.Routine).Print("> ", line)
	if err := s.Do(line); err != nil {
		return err
	}
	for s.Waiting() && !s.Quitting() {
		s.scriptFrame()
	}
	s.scriptFrame()
	return nil
}

func isBlank(line string) bool {
	line = strings.TrimSpace(line)
	return line == "" || line[0] == '#'
}

func (s *Server) scriptFrame() {
	if s.clock.real.Load() {
		time.Sleep(frameTime)
	}
	s.Frame()
}

// RunScript steps through the lines of script, which messages call name. It stops
// at /quit and at the first line that is wrong. A failed /expect is no error, and nor is
// a command that is refused without the script's expecting that: see [Server.Failures].
func (s *Server) RunScript(name string, script io.Reader) error {
	defer func() {
		s.place = ""
		for _, m := range s.output.takeMistakes() {
			s.fail(m.place, fmt.Sprintf("%s; if that is meant to happen, /expect the answer", m.answer))
		}
	}()
	lines := bufio.NewScanner(script)
	lines.Buffer(nil, maxLine)
	n := 1
	// A stop may come during the wait for a line, and cut that line short.
	goesOn := func() bool { return !s.Quitting() || s.game.pluginQuit && !s.Waiting() }
	for ; goesOn() && lines.Scan() && goesOn(); n++ {
		s.place = fmt.Sprintf("%s:%d: ", name, n)
		line := strings.TrimPrefix(lines.Text(), "\ufeff")
		if !utf8.ValidString(line) || strings.ContainsRune(line, 0) {
			return fmt.Errorf("%sthis is not UTF-8 text: save the script as UTF-8", s.place)
		}
		if strings.ContainsRune(strings.TrimSpace(line), '\r') { // else one comment could hide the whole script
			return fmt.Errorf("%sa lone CR ends no line: save the script with LF or CRLF line ends", s.place)
		}
		if s.Quitting() && !isBlank(line) {
			s.fail(s.place, "a plugin stopped the game before this line")
			return nil
		}
		s.output.attribute(s.place, line)
		if err := s.Step(line); err != nil {
			return fmt.Errorf("%s%w", s.place, err)
		}
	}
	for ; s.game.scriptQuit && lines.Scan(); n++ {
		if verb, _ := cutWord(strings.TrimSpace(lines.Text())); slices.Contains([]string{"/expect", "/expect-no", "/await"}, verb) {
			s.fail(fmt.Sprintf("%s:%d: ", name, n), "the script has quit before this expectation")
		}
	}
	if s.game.pluginQuit && s.Waiting() {
		s.fail(s.place, "a plugin stopped the game during this line")
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("%s:%d: the line is over %d bytes", name, n, maxLine)
	}
	return lines.Err()
}

// Completions returns the starts of the lines that do something, sorted.
func (s *Server) Completions() []string {
	all := append(s.ru.Completions(), s.options.StandIn.Completions()...)
	for _, v := range verbs() {
		all = append(all, v.name)
	}
	for _, c := range s.sco.Commands() {
		all = append(all, c.Name, "/invoke "+c.Name)
	}
	for _, p := range s.sco.Plugins() {
		all = append(all, "sco.reload "+p.ID, "/invoke sco.reload "+p.ID)
	}
	for _, p := range s.game.players {
		for _, c := range s.ru.ChatCommands() {
			all = append(all, fmt.Sprintf("/say %d %s", p.Slot, c))
		}
	}
	for _, page := range s.settings.Pages() {
		for _, e := range page.Entries {
			all = append(all, "/set "+page.Plugin+"."+e.Name)
		}
	}
	slices.Sort(all)
	return all
}

func cutWord(text string) (word, rest string) {
	if i := strings.IndexFunc(text, unicode.IsSpace); i >= 0 {
		return text[:i], strings.TrimSpace(text[i:])
	}
	return text, ""
}

// words splits text at spaces that are not between double quotes, and drops the quotes.
func words(text string) (all []string, err error) {
	var word strings.Builder
	quoted, started := false, false
	for _, c := range text + " " {
		switch {
		case c == '"':
			quoted, started = !quoted, true
		case quoted || !unicode.IsSpace(c):
			word.WriteRune(c)
			started = true
		case started:
			all, started = append(all, word.String()), false
			word.Reset()
		}
	}
	if quoted {
		return nil, errors.New("a quote is not closed")
	}
	return all, nil
}
