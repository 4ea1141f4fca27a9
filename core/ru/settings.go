package ru

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"abikit/internal/textlog"
)

const (
	hostConfig = "readyup.cfg"

	maxChatPrefix                  = 64
	minStatusToken, maxStatusToken = 16, 200
)

// colourTokens turns the colours that a chat prefix names into the game's control bytes.
var colourTokens = strings.NewReplacer(
	"<Default>", "\x01", "<White>", "\x01", "<DarkRed>", "\x02", "<LightPurple>", "\x03", "<Green>", "\x04",
	"<Olive>", "\x05", "<Lime>", "\x06", "<Red>", "\x07", "<Grey>", "\x08", "<Yellow>", "\x09", "<LightYellow>", "\x09",
	"<Silver>", "\x0a", "<BlueGrey>", "\x0a", "<Blue>", "\x0b", "<LightBlue>", "\x0b", "<DarkBlue>", "\x0c",
	"<Purple>", "\x0e", "<Magenta>", "\x0e", "<LightRed>", "\x0f", "<Gold>", "\x10", "<Orange>", "\x10",
)

// settings is the host's own keys, from the top of readyup.cfg.
type settings struct {
	debug, dev bool
	language   string
	chatPrefix string
	slowFrame  float64 // seconds spent in plugins that are worth a warning; 0 is never
	lateFrame  float64 // likewise for the gap between frames
}

// loadSettings reads readyup.cfg. A bad value is reported and leaves its default.
func (h *Host) loadSettings() {
	h.refresh(&h.config)
	s := settings{language: defaultLanguage, chatPrefix: "[ReadyUp]", slowFrame: 0.008, lateFrame: 0.25}
	read := func(key, want string, set func(string) bool) {
		if value, ok := h.config.values[configKey{key: key}]; ok && !set(value) {
			h.log.As(textlog.Warning).Printf("warn: %s: %s = %s is ignored; it must be %s", h.config.path, key, value, want)
		}
	}
	flag := func(key string, into *bool) {
		read(key, "1 or 0", func(v string) bool {
			*into = slices.Contains([]string{"1", "true", "on", "yes"}, lower(v))
			return *into || slices.Contains([]string{"", "0", "false", "off", "no"}, lower(v))
		})
	}
	milliseconds := func(key string, into *float64) {
		read(key, "a number of milliseconds", func(v string) bool {
			ms, err := strconv.ParseFloat(v, 64)
			if err != nil || !(ms >= 0) {
				return false
			}
			*into = ms / 1000
			return true
		})
	}
	flag("debug", &s.debug)
	flag("dev", &s.dev)
	milliseconds("perf_warn_ms", &s.slowFrame)
	milliseconds("perf_gap_warn_ms", &s.lateFrame)
	read("language", "a code such as en or pt-BR", func(v string) bool {
		s.language = cmp.Or(languageCode(v), s.language)
		return v == "" || languageCode(v) != ""
	})
	if prefix, ok := h.config.values[configKey{key: "chat_prefix"}]; ok {
		s.chatPrefix = colourTokens.Replace(prefix)
	}
	s.debug, s.dev = s.debug || h.options.Debug, s.dev || h.options.Dev
	h.settings.Store(&s)
}

func (h api) ConfigDir(*Plugin) string  { return h.options.ConfigDir }
func (h api) DebugEnabled(*Plugin) bool { return h.settings.Load().debug }
func (h api) DevMode(*Plugin) bool      { return h.settings.Load().dev }

func (h api) DataDir(self *Plugin) string {
	if self.life.Stopped() {
		return ""
	}
	if h.isBuiltin(self.name) { // most never ask, and should leave no trace in the folder
		h.makeDataDir(self)
	}
	return h.dataDir(self)
}

func (h *Host) dataDir(p *Plugin) string { return filepath.Join(h.options.DataDir, p.name) }

// makeDataDir reports whether it had to create p's folder.
func (h *Host) makeDataDir(p *Plugin) (created bool) {
	if info, err := os.Stat(h.dataDir(p)); err == nil && info.IsDir() {
		return false
	}
	err := os.MkdirAll(h.dataDir(p), 0o755)
	if err != nil {
		h.warn(p.name, "cannot create its data folder: "+err.Error())
	}
	return err == nil
}

func (h api) SetCoreSetting(_ *Plugin, key, value string) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	switch {
	case key == "chat_prefix" && len(value) <= maxChatPrefix:
		h.prefixOverride = colourTokens.Replace(value)
	case key == "status_http_token" && (value == "" || isStatusToken(value)):
		h.statusToken = value
	default:
		return false
	}
	return true
}

func isStatusToken(s string) bool {
	forbidden := func(r rune) bool { return r <= ' ' || r > '~' || r == '"' || r == '\'' }
	return minStatusToken <= len(s) && len(s) <= maxStatusToken && !strings.ContainsFunc(s, forbidden)
}

// StatusToken returns the token that a plugin set for the product's status page, or "".
// It is safe from any thread.
func (h *Host) StatusToken() string {
	h.mu.RLock()
	defer h.mu.RUnlock()
	return h.statusToken
}

// chatPrefix returns what goes before a chat message, with its space.
func (h *Host) chatPrefix() string {
	if prefix := cmp.Or(h.prefixOverride, h.settings.Load().chatPrefix); prefix != "" {
		return strings.TrimRight(prefix, " ") + " "
	}
	return ""
}
