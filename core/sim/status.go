package sim

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"abikit/core/ru"
	"abikit/core/sco"
	"abikit/core/sco/content"
)

func (s *Server) status(args []string) error {
	if args[0] == "json" {
		return s.statusJSON()
	}
	print := func(format string, args ...any) { s.log.Print("[sim] ", fmt.Sprintf(format, args...)) }
	print("frame %d, %d players, %s", s.clock.frames.Load(), len(s.game.players), map[bool]string{true: "paused", false: "simulating"}[s.paused])
	for _, p := range s.ru.Plugins() {
		print("ru:  %s", strings.TrimSuffix(strings.Join(strings.Fields(p.Name+" "+p.Version+" "+p.State.String()), " ")+": "+p.Reason, ": "))
	}
	for _, p := range s.sco.Plugins() {
		if p.Manifest != nil && len(p.Manifest.Requires) > 0 {
			print("sco: %s (requires %s)", p, strings.Join(p.Manifest.Requires, ", "))
		} else {
			print("sco: %s", p)
		}
		for _, line := range s.holdings(p.ID) {
			print("       %s", line)
		}
	}
	for _, p := range s.options.StandIn.Plugins() {
		print("%s: %s %s", p.API, p.Name, p.State)
	}
	for _, line := range s.options.StandIn.Holdings() {
		print("  %s", line)
	}
	if lost := s.ru.Lost(); lost != (ru.Losses{}) {
		print("lost to full queues: %d commands, %d events, %d log lines, %d tasks", lost.Commands, lost.Events, lost.LogLines, lost.Tasks)
	}
	if line := s.sco.StatusLine(); line != "" {
		print("status line: %s", line)
	}
	return nil
}

// statusJSON prints one line that is fit to share: like sco's own status, it holds
// no path, author or error text.
func (s *Server) statusJSON() error {
	type readyUpPlugin struct {
		Name    string `json:"name"`
		Version string `json:"version,omitempty"`
		State   string `json:"state"`
	}
	status := struct {
		sco.Status
		ReadyUp []readyUpPlugin `json:"ready_up"`
		StandIn []StandInPlugin `json:"stand_in,omitempty"`
	}{s.sco.Status(), []readyUpPlugin{}, s.options.StandIn.Plugins()}
	for _, p := range s.ru.Plugins() {
		status.ReadyUp = append(status.ReadyUp, readyUpPlugin{p.Name, p.Version, p.State.String()})
	}
	text, err := json.Marshal(status)
	if err == nil {
		s.log.Print(string(text))
	}
	return err
}

// holdings describes a plugin's settings and content, a line each.
func (s *Server) holdings(id string) (lines []string) {
	for _, page := range s.settings.Pages() {
		for _, e := range page.Entries {
			if page.Plugin == id {
				lines = append(lines, fmt.Sprintf("%s.%s = %s", id, e.Name, e.Value))
			}
		}
	}
	files := map[content.Kind][]string{}
	for _, item := range s.packs.FromPlugin(id) {
		files[item.Kind] = append(files[item.Kind], item.Name)
	}
	for _, kind := range slices.Sorted(maps.Keys(files)) {
		const shown = 5
		names := files[kind]
		if len(names) > shown {
			names = append(names[:shown], fmt.Sprintf("and %d more", len(names)-shown))
		}
		lines = append(lines, fmt.Sprintf("%s: %s", kind, strings.Join(names, ", ")))
	}
	return lines
}
