package ru

import (
	"cmp"
	"io"
	"os"
	"path/filepath"

	"abikit/core"
	"abikit/core/bind"
	"abikit/core/native"
	"abikit/sdk/go/cabi"
	"abikit/sdk/go/ruapi"
)

// Options configures a [Host]. Every field may be left out.
type Options struct {
	// PluginsDir holds <name>.so (<name>.dll on Windows) and plugins.json. The default
	// is $READYUP_PLUGINS_DIR, or else csgo/readyup/plugins.
	PluginsDir string
	// DataDir holds each plugin's own folder. The default is PluginsDir.
	DataDir string
	// ConfigDir holds readyup.cfg, and PluginConfigDir holds <name>.cfg. When PluginsDir
	// is given they default to it, and otherwise to csgo/readyup and csgo/cfg/ReadyUp.
	ConfigDir, PluginConfigDir string

	// NoScan keeps the first frame from loading PluginsDir, as READYUP_PLUGINS=0 does.
	NoScan bool
	// PassOver reports whether a library in PluginsDir is for another host to load.
	PassOver func(path string) bool
	// Builtins are Go plugins, by name. They load before the folder's, and in their place.
	// Each load gets a new value, so that nothing is left over from the last.
	Builtins map[string]func() ruapi.Lifecycle
	// Debug and Dev switch those settings on whatever readyup.cfg says.
	Debug, Dev bool

	// PublicForms are the plugins' ".ru" commands that a player need not be an admin for. Each
	// is the first two words after ".ru", in lower case: "dm top" allows ".ru dm top 5", and
	// "dm" allows only ".ru dm". The host's own help, list and version are always public.
	PublicForms []string

	// Version makes the host present an older minor of the API. The default is the newest.
	Version cabi.Version
	// Release is the product's version, which plugins see as core_version.
	Release string

	// Log receives one line a Write, from any thread but never two at once. It must not
	// call the host. The default is standard output.
	Log io.Writer
	// Clock returns monotonic seconds, on any thread. The default is CLOCK_MONOTONIC.
	Clock func() float64

	Game    Game
	Product Product

	// OnEvent hears of all that happens to the plugins.
	OnEvent func(core.Event)
	// Checks adds a fence behind the table and a trace of its calls, for examining a plugin.
	Checks bind.Options
}

func (o Options) withDefaults() Options {
	if o.PluginsDir == "" {
		o.PluginsDir = cmp.Or(os.Getenv("READYUP_PLUGINS_DIR"), "csgo/readyup/plugins")
		if o.ConfigDir == "" {
			o.ConfigDir, o.PluginConfigDir = "csgo/readyup", cmp.Or(o.PluginConfigDir, "csgo/cfg/ReadyUp")
		}
	}
	o.DataDir = cmp.Or(o.DataDir, o.PluginsDir)
	o.ConfigDir = cmp.Or(o.ConfigDir, o.PluginsDir)
	o.PluginConfigDir = cmp.Or(o.PluginConfigDir, o.ConfigDir)
	// Plugins keep these paths, and any of them may change the working folder.
	for _, dir := range []*string{&o.PluginsDir, &o.DataDir, &o.ConfigDir, &o.PluginConfigDir} {
		if abs, err := filepath.Abs(*dir); err == nil {
			*dir = abs
		}
	}
	o.NoScan = o.NoScan || os.Getenv("READYUP_PLUGINS") == "0"
	o.Release = cmp.Or(o.Release, "abikit")
	if o.Log == nil {
		o.Log = os.Stdout
	}
	if o.Clock == nil {
		o.Clock = native.Monotonic
	}
	return o
}
