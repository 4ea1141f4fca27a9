package family

import (
	"path/filepath"
	"strings"

	"abikit/core/sim"
	"abikit/internal/standin"
	"abikit/internal/trial"
	"abikit/sdk/go/cabi"
)

// Plugin is what the files of a built plugin say about it.
type Plugin struct {
	Path    string // its library or its folder
	Name    string
	Library string // the path of its native code; "" if it has none, or no host would look for it

	// These come from a manifest.
	Version, Declares, Kind string
	Requires, Settings      []string
	ContentFiles            int

	BadManifest []string // why no host would load it
	BadContent  string
	Overlooked  string // why a host would not even try
	NeedsHere   error  // what this machine lacks to run it
}

func inspectLibrary(_ *Family, path string) *Plugin {
	base := filepath.Base(path)
	return &Plugin{Path: path, Library: path, Name: strings.TrimSuffix(base, filepath.Ext(base))}
}

// Host says how to run a plugin in the simulated game.
type Host struct {
	// Versions are those of the API that the host can present, newest first.
	Versions []cabi.Version
	// Provider returns the name of the plugin that would provide what another requires.
	// It is "" for a capability, and ownService is set for a service of the host's.
	Provider func(required string) (plugin string, ownService bool)
	// Stage lists what must be copied to run a plugin where nothing of the user's can be changed.
	Stage func(*Plugin) (Staging, error)

	// A host other than the stand-in has these. amend makes it present a version, with the stand-in's help.
	amend func(*sim.Options, cabi.Version, *standin.Host)
	drive func(*trial.Session) trial.Driver
}

// Oldest returns the last of the Versions.
func (h *Host) Oldest() cabi.Version { return h.Versions[len(h.Versions)-1] }

// downFrom lists a version and the minors before it.
func downFrom(newest cabi.Version) (all []cabi.Version) {
	for v := newest; v.Minor >= 0; v.Minor-- {
		all = append(all, v)
	}
	return all
}
