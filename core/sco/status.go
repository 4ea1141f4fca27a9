package sco

import (
	"fmt"
	"maps"
	"slices"

	"abikit/core/sco/manifest"
	"abikit/internal/catalog"
	"abikit/internal/lazy"
)

// Plugins lists the built-ins, and then the folders in byte order.
func (h *Host) Plugins() []PluginInfo {
	h.mu.RLock()
	defer h.mu.RUnlock()
	plugins := make([]PluginInfo, len(h.listings))
	for i, l := range h.listings {
		plugins[i] = l.Clone()
	}
	return plugins
}

// Report returns the lines that the host logs at the start: a count, and then each plugin.
func (h *Host) Report() []string {
	plugins := h.Plugins()
	lines, loaded := []string{""}, 0
	for _, p := range plugins {
		lines = append(lines, "[plugin] "+p.String())
		if p.State == Loaded {
			loaded++
		}
	}
	setting := "off"
	if h.opts.Enabled {
		setting = "on"
	}
	lines[0] = fmt.Sprintf("[plugin] %d found, %d loaded (plugins = %s)", len(plugins), loaded, setting)
	return lines
}

// StatusLine returns the latest message for the player: a plugin's, or the
// host's call for a restart.
func (h *Host) StatusLine() string {
	if line := h.statusLine.Load(); line != nil {
		return *line
	}
	return ""
}

// Phase is how far a host is through its life.
type Phase string

// The phases, in order.
const (
	Starting Phase = "starting"
	Running  Phase = "running"
	Stopping Phase = "stopping"
	Stopped  Phase = "stopped"
)

// Status is a copy of a host's state that is fit to share: it holds no path,
// folder name, author, display name, address or error text. It shares no memory
// with the host, and never changes. What is not known is left out of its JSON.
type Status struct {
	Product         string          `json:"product"`
	API             string          `json:"api"`
	Phase           Phase           `json:"phase"`
	RestartRequired bool            `json:"restart_required"`
	Capabilities    map[string]bool `json:"capabilities"`
	Plugins         []PluginStatus  `json:"plugins"` // in the order of [Host.Plugins]
	Services        []ServiceStatus `json:"services"`
}

// PluginStatus is a plugin's part of a [Status].
type PluginStatus struct {
	ID              string        `json:"id"` // unknown_N if no manifest vouches for the folder's name
	Version         string        `json:"version,omitempty"`
	Kind            manifest.Kind `json:"kind,omitempty"`
	ManifestValid   bool          `json:"manifest_valid"`
	State           State         `json:"state"`
	Reason          catalog.Code  `json:"reason,omitempty"`
	DependsOn       []string      `json:"depends_on,omitempty"`
	Generation      int           `json:"generation,omitempty"` // 1 for its first load
	RestartRequired bool          `json:"restart_required"`
}

// ServiceStatus is a published service's part of a [Status].
type ServiceStatus struct {
	Name      string `json:"name"`
	Version   string `json:"version"`
	Owner     string `json:"owner"`
	Blocked   bool   `json:"blocked"`    // query_service answers SCO_UNAVAILABLE
	PinsOwner bool   `json:"pins_owner"` // its owner is a plugin that has handed out a table
}

// plainVersion matches a version that cannot be a path, an address or a sentence.
var plainVersion = lazy.Regexp(`^[0-9A-Za-z][0-9A-Za-z.+_-]{0,30}$`)

// Status copies the host's state, without calling any plugin.
func (h *Host) Status() Status {
	h.mu.RLock()
	defer h.mu.RUnlock()
	s := Status{
		Product:      h.opts.Product,
		API:          h.link.Version.String(),
		Phase:        h.phase,
		Capabilities: map[string]bool{},
		Plugins:      []PluginStatus{},
		Services:     []ServiceStatus{},
	}
	maps.Copy(s.Capabilities, *h.capabilities.Load())
	for _, l := range h.listings {
		s.Plugins = append(s.Plugins, h.pluginStatus(l))
		s.RestartRequired = s.RestartRequired || l.retained
	}
	for _, name := range slices.Sorted(maps.Keys(h.services)) {
		service := h.services[name]
		s.Services = append(s.Services, ServiceStatus{
			Name:      name,
			Version:   service.version.String(),
			Owner:     manifest.Owner(name),
			Blocked:   h.closed.Load() || h.blocked(service),
			PinsOwner: service.owner != nil && service.owner.handedOut.Load(),
		})
	}
	return s
}

func (h *Host) pluginStatus(l *listing) PluginStatus {
	p := PluginStatus{
		ID:              l.publicID,
		Kind:            l.Kind(),
		ManifestValid:   l.Manifest != nil,
		State:           l.State,
		Reason:          l.Reason.Code,
		Generation:      l.loads,
		RestartRequired: l.retained,
	}
	if p.ManifestValid && plainVersion().MatchString(l.Manifest.Version) {
		p.Version = l.Manifest.Version
	}
	for _, id := range l.After {
		p.DependsOn = append(p.DependsOn, h.byID[id].publicID)
	}
	return p
}
