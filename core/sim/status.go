package sim

import (
	"encoding/json"
	"fmt"
	"strings"

	"abikit/core/ru"
	"abikit/core/sco"
)

func (s *Server) status(args []string) error {
	if args[0] == "json" {
		return s.statusJSON()
	}
	print := func(format string, args ...any) { s.log.Print("[sim] ", fmt.Sprintf(format, args...)) }
	print("frame %d, %d players, %s", s.frames.Load(), len(s.game.players), map[bool]string{true: "paused", false: "simulating"}[s.paused])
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
	}{s.sco.Status(), []readyUpPlugin{}}
	for _, p := range s.ru.Plugins() {
		status.ReadyUp = append(status.ReadyUp, readyUpPlugin{p.Name, p.Version, p.State.String()})
	}
	text, err := json.Marshal(status)
	if err == nil {
		s.log.Print(string(text))
	}
	return err
}
