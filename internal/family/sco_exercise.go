package family

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"abikit/core"
	"abikit/core/sco"
	"abikit/core/sco/manifest"
	"abikit/core/sco/settings"
	"abikit/core/sim"
	"abikit/internal/trial"
	"abikit/sdk/go/scoapi"
)

var sampleArgs = map[scoapi.ArgType]string{scoapi.ArgInt: "1", scoapi.ArgFloat: "1.5", scoapi.ArgString: "text", scoapi.ArgBool: "true"}

type scoDriver struct {
	*trial.Session
	plugin sco.PluginInfo // as of its last change
}

func (s *scoDriver) Configure(o *sim.Options) error {
	o.Sco = sco.Options{
		API:          s.Version,
		Capabilities: s.Capabilities,
		Bind:         s.Checks(),
		OnChange:     s.changed,
		OnEvent:      s.Heard,
	}
	return nil
}

func (s *scoDriver) changed(p sco.PluginInfo) {
	if p.ID != s.Name {
		return
	}
	s.plugin = p
	if p.State == sco.Unloaded && len(s.Only) == 1 { // Other plugins may have threads too.
		s.CheckThreads()
	}
}

// Describe has nothing to add to the manifest.
func (s *scoDriver) Describe() {}

// Exercise runs each command and changes each setting.
func (s *scoDriver) Exercise() {
	for _, c := range s.Server.Sco().Commands() {
		switch {
		case manifest.Owner(c.Name) != s.Name || s.Has(core.Crashed):
		case c.Capability != "" && !slices.Contains(s.Capabilities, c.Capability):
			s.Add(trial.Event{Kind: trial.Unexercised, Subject: c.Name, Detail: c.Capability})
		default:
			s.invoke(c)
		}
	}
	declared, _ := settings.Parse(s.plugin.Manifest.Settings) // The host has vetted them.
	for _, setting := range declared {
		for _, value := range sampleValues(setting) {
			s.Do(fmt.Sprintf(`/set %s.%s "%s"`, s.Name, setting.Name, value))
		}
	}
}

func (s *scoDriver) invoke(c sco.Command) {
	var words []string
	for _, def := range c.Args {
		words = append(words, sampleArgs[def.Type])
	}
	args, _ := c.ParseArgs(words)
	s.Note(trial.Step, "running "+strings.Join(append([]string{c.Name}, words...), " "))
	result, reply := s.Server.Sco().Invoke(c.Name, args...)
	s.Server.Frame()
	// A command may well turn down arguments that were made up.
	fine := []scoapi.Result{scoapi.OK, scoapi.Unavailable, scoapi.NotFound, scoapi.Crashed}
	if len(args) == 0 && !slices.Contains(fine, result) {
		s.Add(trial.Event{Kind: trial.SelfCheckFailed, Subject: "the command " + c.Name, Detail: strings.TrimSpace(result.String() + " " + reply)})
	}
}

// sampleValues returns the edges of what a setting may be, and then its default.
func sampleValues(setting settings.Setting) (values []string) {
	for _, edge := range []*settings.Value{setting.Min, setting.Max} {
		if edge != nil {
			values = append(values, edge.String())
		}
	}
	values = append(values, setting.Choices...)
	if values == nil {
		values = slices.DeleteFunc([]string{"0", "1", "false", "true"}, func(text string) bool {
			_, err := setting.Parse(text)
			return err != nil
		})
	}
	return append(values, setting.Default.String())
}

func (s *scoDriver) Reload() {
	switch err := s.Server.Sco().Reload(s.Name); {
	case err == nil || errors.Is(err, sco.ErrNotReloadable) || s.Has(core.Crashed) || s.Has(trial.ProviderFailed) || s.Has(trial.ReloadFailed):
	case errors.Is(err, sco.ErrRestartRequired):
		s.Note(trial.Retained, err.Error())
	default:
		s.Note(trial.ReloadFailed, err.Error())
	}
}

// Unload has nothing to do: a sco plugin unloads when the host stops.
func (s *scoDriver) Unload() {}
