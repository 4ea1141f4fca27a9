package sim

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"abikit/core/native"
	"abikit/core/ru"
	"abikit/core/sco"
	"abikit/core/sco/manifest"
)

// Dir returns the folder that holds the plugins.
func (s *Server) Dir() string { return s.options.Sco.Dir }

// Refresh reloads, loads or unloads the plugins that the changed files belong to.
// It ignores other files, such as those that plugins write themselves.
func (s *Server) Refresh(changed []string) error {
	var folders []string
	for _, path := range changed {
		rel, err := filepath.Rel(s.Dir(), path)
		if err != nil || native.IsPrivateCopy(path) {
			continue
		}
		folder, inside, _ := strings.Cut(filepath.ToSlash(rel), "/")
		if name, ok := ru.PluginName(path); ok && inside == "" {
			s.refreshLibrary(name, path)
		} else if !slices.Contains(folders, folder) && s.shapesPlugin(folder, inside) {
			folders = append(folders, folder)
		}
	}
	if folders == nil {
		return nil
	}
	if err := s.sco.Refresh(folders...); !errors.Is(err, sco.ErrRestartRequired) {
		return nil // the host has logged any refusal, and the next save tries again
	}
	s.log.Print("[sim] restarting the sco host, since a changed plugin's service is in use")
	if err := s.sco.Stop(); err != nil {
		return err
	}
	return s.startSco()
}

func (s *Server) refreshLibrary(name, path string) {
	known := s.ru.Plugins()
	in := func(state ru.State) bool {
		return slices.ContainsFunc(known, func(p ru.PluginStatus) bool { return p.Name == name && p.State == state })
	}
	switch _, missing := os.Stat(path); {
	case s.options.RU.NoScan && name != s.only, in(ru.Disabled):
	case missing == nil:
		s.ru.Reload(name)
	case in(ru.Loaded):
		s.ru.Unload(name)
	}
}

// shapesPlugin reports whether a file inside a sco folder, or the folder itself,
// decides what that plugin is.
func (s *Server) shapesPlugin(folder, inside string) bool {
	plugins := s.sco.Plugins()
	i := slices.IndexFunc(plugins, func(p sco.PluginInfo) bool { return p.ID == folder })
	if i < 0 {
		_, err := os.Stat(filepath.Join(s.Dir(), folder, manifest.FileName))
		return err == nil
	}
	switch m := plugins[i].Manifest; {
	case inside == "" || inside == manifest.FileName || inside == "disabled":
		return true
	case m == nil || strings.HasPrefix(filepath.Base(inside), "."):
		return false
	default:
		return m.Kind == manifest.Data || inside == m.Entry || slices.Contains([]string{".so", ".dll"}, filepath.Ext(inside))
	}
}
