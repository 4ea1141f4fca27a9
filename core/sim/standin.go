package sim

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"abikit/core"
)

// StandIn is a third host, which works from a spec. It loads the plugins of APIs that
// have no host of their own, and serves what the other two lack. The commands supply it.
type StandIn interface {
	// Start comes before all else. hear is told of the plugins that the stand-in loads.
	Start(log io.Writer, hear func(core.Event))
	// Takes reports whether a file is for the stand-in to load, and for no other host.
	Takes(path string) bool
	// Refresh loads, reloads or unloads such a file, as it now is.
	Refresh(path string) error
	Frame()
	Close()

	// These carry out the verbs of their names, given the rest of the line.
	Call(line string) error
	Answer(line string) error
	Reload(name string) error
	Unload(name string) error

	Failures() int
	Plugins() []StandInPlugin
	// Holdings describes what can be called in a plugin of any host, a line each.
	Holdings() []string
	Completions() []string
}

// StandInPlugin is a library that the stand-in has loaded, or tried to.
type StandInPlugin struct {
	API   string `json:"api"`
	Name  string `json:"name"`
	State string `json:"state"`
}

// noStandIn takes the place of one that was not supplied.
type noStandIn struct{}

var errNoStandIn = errors.New("this verb needs the stand-in host of ru run and ru check")

func (noStandIn) Start(io.Writer, func(core.Event)) {}
func (noStandIn) Takes(string) bool                 { return false }
func (noStandIn) Refresh(string) error              { return nil }
func (noStandIn) Frame()                            {}
func (noStandIn) Close()                            {}
func (noStandIn) Call(string) error                 { return errNoStandIn }
func (noStandIn) Answer(string) error               { return errNoStandIn }
func (noStandIn) Reload(string) error               { return errNoStandIn }
func (noStandIn) Unload(string) error               { return errNoStandIn }
func (noStandIn) Failures() int                     { return 0 }
func (noStandIn) Plugins() []StandInPlugin          { return nil }
func (noStandIn) Holdings() []string                { return nil }
func (noStandIn) Completions() []string             { return nil }

// viaStandIn makes a verb that hands its arguments to the stand-in.
func viaStandIn(run func(StandIn, string) error) func(*Server, []string) error {
	return func(s *Server, args []string) error { return run(s.options.StandIn, strings.Join(args, " ")) }
}

// isWanted reports whether a library or folder in [Server.Dir] is to run.
func (s *Server) isWanted(name string) bool {
	return len(s.options.Only) == 0 || slices.Contains(s.options.Only, name)
}

func (s *Server) startStandIn() error {
	standIn := s.options.StandIn
	standIn.Start(s.output, s.hearing(nil))
	files, _ := os.ReadDir(s.Dir()) // the Ready Up host reports that
	for _, file := range files {
		if path := filepath.Join(s.Dir(), file.Name()); s.isWanted(file.Name()) && standIn.Takes(path) {
			if err := standIn.Refresh(path); err != nil {
				return err
			}
		}
	}
	return nil
}
