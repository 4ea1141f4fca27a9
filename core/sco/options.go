package sco

import (
	"io"

	"abikit/core"
	"abikit/core/bind"
	"abikit/core/native"
	"abikit/core/sco/capture"
	"abikit/core/sco/manifest"
	"abikit/internal/catalog"
	"abikit/sdk/go/cabi"
	"abikit/sdk/go/scoapi"
)

// Options configures a host. With the zero value it runs no plugin and logs nothing.
type Options struct {
	Dir     string   // holds a folder for each plugin
	Enabled bool     // if false, the plugins in Dir are only listed; built-ins still load
	Only    []string // if not empty, the folders to look at
	Limit   int      // how many of Dir's plugins may load; 0 means 128

	Product      string       // what host_version returns: a name and a version
	API          cabi.Version // an older table to present; zero means the newest
	Capabilities []string     // those that are on at the start
	Builtins     []Builtin    // loaded first, in this order

	// StandIns run Go code in place of the libraries of Dir's plugins, by id. Unlike a
	// built-in, such a plugin keeps its manifest and can be reloaded.
	StandIns map[string]func() scoapi.Lifecycle

	Extensions []Extension   // opened in this order; released and closed in reverse
	Scripts    ScriptRuntime // without one, Lua plugins are refused
	Packs      PackIndex     // without one, data packs stay ready

	Log     io.Writer       // receives whole lines, one at a time, from any thread
	Capture *capture.Buffer // receives state changes, and is offered plugins' log lines
	Bind    bind.Options    // extra checks on the plugins' use of the table

	// QuietIfEmpty leaves out the opening report when there is no plugin to list.
	QuietIfEmpty bool

	// OnChange hears of each change of a plugin's state, on the game thread.
	OnChange func(PluginInfo)
	// OnEvent hears of all that happens to the plugins.
	OnEvent func(core.Event)
}

// PluginInfo is a copy of what the host knows of a plugin. Its String method
// describes the plugin in one line.
type PluginInfo = catalog.Entry

// State is where a plugin stands.
type State = catalog.State

// The states of a plugin.
const (
	Off      = catalog.Off      // Options.Enabled is false
	Disabled = catalog.Disabled // its folder holds a file named "disabled"
	Refused  = catalog.Refused
	Ready    = catalog.Ready // it passed discovery and is not loaded yet
	Loaded   = catalog.Loaded
	Unloaded = catalog.Unloaded
	Crashed  = catalog.Crashed
	Faulted  = catalog.Faulted // it crashed after handing out a service table: restart required
)

// Builtin is a plugin compiled into the host. It passes the checks that a
// library does, and a panic in it is a fault.
type Builtin struct {
	ID  string
	New func() scoapi.Lifecycle // called for each load
}

// Extension is an optional part of a host, such as storage or settings.
type Extension interface {
	// Open runs before discovery. It may call [Host.Publish].
	Open(h *Host) (Hooks, error)
}

// Extensions returns the host's extensions, for one optional part to find another.
func (h *Host) Extensions() []Extension { return h.opts.Extensions }

// Hooks lets an [Extension] follow the plugins of one host. Any hook may be nil,
// and all run on the game thread.
type Hooks struct {
	// Vet checks a manifest. An error refuses the plugin as "plugin.ini: <error>".
	Vet func(*manifest.Manifest) error

	// Prepare runs before any of the plugin's code. An error refuses the plugin.
	Prepare func(*Plugin) error

	// Release follows a Prepare that succeeded, once the plugin is unloaded,
	// refused or crashed. A provider that the host retains is left to Close.
	Release func(*Plugin)

	// Close runs when the host stops, after the last plugin has unloaded.
	Close func() error
}

// ScriptRuntime runs the plugins of kind lua.
type ScriptRuntime interface {
	// Open prepares to run source, the plugin's entry file. The script's C
	// functions belong in module, which the host closes. An error refuses the plugin.
	Open(h *Host, p *Plugin, source []byte, module *native.Module) (Script, error)
}

// Script is one load of a script. The text of its Load error is the reason
// that the plugin is refused with.
type Script interface {
	scoapi.Lifecycle

	// Close frees the script, however it ended. By then its registrations are
	// gone and it is not on the stack.
	Close()
}

// PackIndex takes the plugins of kind data. It is called on the game thread.
type PackIndex interface {
	// Add reads a pack, replacing what it held under id. An error refuses the pack.
	Add(id, dir string) error
	// Remove forgets a pack.
	Remove(id string)
}
