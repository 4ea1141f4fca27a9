package trial

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"abikit/core/sco"
	"abikit/core/sco/manifest"
	"abikit/core/sco/settings"
	"abikit/core/sim"
	"abikit/internal/catalog"
	"abikit/sdk/go/scoapi"
)

var sampleArgs = map[scoapi.ArgType]string{scoapi.ArgInt: "1", scoapi.ArgFloat: "1.5", scoapi.ArgString: "text", scoapi.ArgBool: "true"}

type scoSystem struct {
	*session
	plugin sco.PluginInfo // as of its last change
}

func (s *scoSystem) configure(o *sim.Options) {
	o.Path, o.Output = s.Plugins, luaErrors{o.Output, s}
	o.Sco = sco.Options{
		API:          s.Core,
		Capabilities: s.Capabilities,
		Bind:         s.checks(),
		OnChange:     s.changed,
		OnEvent:      s.heard,
	}
}

func (s *scoSystem) changed(p sco.PluginInfo) {
	switch {
	case p.ID == s.Name:
		if s.plugin = p; p.State == catalog.Unloaded && len(p.After) == 0 { // Providers may have threads too.
			s.checkThreads()
		}
	case p.State.Failed():
		s.add(Event{Kind: ProviderFailed, Subject: p.ID, Detail: p.Verdict()})
	}
}

func (s *scoSystem) running() bool {
	switch p := s.plugin; {
	case p.State != catalog.Refused || s.has(Crashed):
	case p.Reason.Code == catalog.IncompatibleAPI:
		s.note(Gated, p.Reason.Text)
	case !s.has(ProviderFailed):
		s.note(Refused, p.Reason.Text)
	}
	return s.plugin.State == catalog.Loaded
}

// exercise runs each command and changes each setting.
func (s *scoSystem) exercise() {
	for _, c := range s.server.Sco().Commands() {
		switch {
		case manifest.Owner(c.Name) != s.Name || s.has(Crashed):
		case c.Capability != "" && !slices.Contains(s.Capabilities, c.Capability):
			s.add(Event{Kind: Unexercised, Subject: c.Name, Detail: c.Capability})
		default:
			s.invoke(c)
		}
	}
	declared, _ := settings.Parse(s.plugin.Manifest.Settings) // The host has vetted them.
	for _, setting := range declared {
		for _, value := range sampleValues(setting) {
			s.do(fmt.Sprintf(`/set %s.%s "%s"`, s.Name, setting.Name, value))
		}
	}
}

func (s *scoSystem) invoke(c sco.Command) {
	var words []string
	for _, def := range c.Args {
		words = append(words, sampleArgs[def.Type])
	}
	args, _ := c.ParseArgs(words)
	s.note(Step, "running "+strings.Join(append([]string{c.Name}, words...), " "))
	result, reply := s.server.Sco().Invoke(c.Name, args...)
	s.server.Frame()
	// A command may well turn down arguments that were made up.
	fine := []scoapi.Result{scoapi.OK, scoapi.Unavailable, scoapi.NotFound, scoapi.Crashed}
	if len(args) == 0 && !slices.Contains(fine, result) {
		s.add(Event{Kind: SelfCheckFailed, Subject: "the command " + c.Name, Detail: strings.TrimSpace(result.String() + " " + reply)})
	}
}

// sampleValues returns the edges of what a setting may be, and then its default.
func sampleValues(setting settings.Setting) (values []string) {
	for _, edge := range []*settings.Value{setting.Min, setting.Max} {
		if edge != nil {
			values = append(values, edge.String())
		}
	}
	if values = append(values, setting.Choices...); values == nil {
		values = slices.DeleteFunc([]string{"0", "1", "false", "true"}, func(text string) bool {
			_, err := setting.Parse(text)
			return err != nil
		})
	}
	return append(values, setting.Default.String())
}

func (s *scoSystem) reload() {
	switch err := s.server.Sco().Reload(s.Name); {
	case err == nil || errors.Is(err, sco.ErrNotReloadable) || s.has(Crashed) || s.has(ProviderFailed):
	case errors.Is(err, sco.ErrRestartRequired):
		s.note(Retained, err.Error())
	default:
		s.note(ReloadFailed, err.Error())
	}
}

// unload has nothing to do: a sco plugin unloads when the host stops.
func (s *scoSystem) unload() {}

// luaError matches the log line of a script that raised an error or was disabled.
var luaError = regexp.MustCompile(`^\[(\w+)\] error: (script disabled: .*|.*\.lua:\d+: .*)`)

// luaErrors passes the log on and picks out Lua's errors, which show nowhere else.
type luaErrors struct {
	io.Writer
	*scoSystem
}

func (l luaErrors) Write(line []byte) (int, error) {
	if match := luaError.FindSubmatch(line); match != nil && string(match[1]) == l.Name {
		l.note(ScriptError, string(match[2]))
	}
	return l.Writer.Write(line)
}
