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
	"abikit/internal/catalog"
	"abikit/internal/lists"
)

// Dir returns the folder that holds the plugins.
func (s *Server) Dir() string { return s.options.Sco.Dir }

// Skips reports whether a folder below [Server.Dir] is a mere neighbour of the one plugin that runs.
func (s *Server) Skips(dir string) bool {
	folder, _ := s.split(dir)
	return !s.isWanted(folder)
}

// split cuts a path into its first part below [Server.Dir], and the rest.
func (s *Server) split(path string) (folder, inside string) {
	rel, _ := filepath.Rel(s.Dir(), path)
	folder, inside, _ = strings.Cut(filepath.ToSlash(rel), "/")
	return folder, inside
}

// Refresh reloads, loads or unloads the plugins that the changed files belong to.
// It ignores other files, such as those that plugins write themselves.
func (s *Server) Refresh(changed []string) error {
	var folders []string
	for _, path := range changed {
		folder, inside := s.split(path)
		if folder == "" || native.IsPrivateCopy(path) {
			continue
		}
		if inside == "" && s.isWanted(folder) && s.options.StandIn.Takes(path) {
			if err := s.options.StandIn.Refresh(path); err != nil {
				return err
			}
		} else if name, ok := ru.PluginName(path); ok && inside == "" {
			s.refreshLibrary(name, path)
		} else if !slices.Contains(folders, folder) && s.definesPlugin(folder, inside) {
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
	state := lists.Find(s.ru.Plugins(), func(p ru.PluginStatus) bool { return p.Name == name }).State
	switch _, missing := os.Stat(path); {
	case s.options.RU.NoScan && !slices.Contains(s.options.Only, filepath.Base(path)), state == ru.Disabled:
	case missing == nil:
		s.ru.Reload(name)
	case state == ru.Loaded:
		s.ru.Unload(name)
	}
}

// definesPlugin reports whether a file inside a sco folder, or the folder itself,
// decides what that plugin is.
func (s *Server) definesPlugin(folder, inside string) bool {
	known := lists.Find(s.sco.Plugins(), func(p sco.PluginInfo) bool { return p.ID == folder })
	if known.ID == "" {
		_, err := os.Stat(filepath.Join(s.Dir(), folder, manifest.FileName))
		return err == nil
	}
	switch m := known.Manifest; {
	case inside == "" || inside == manifest.FileName || inside == catalog.DisabledMarker:
		return true
	case m == nil || strings.HasPrefix(filepath.Base(inside), "."):
		return false
	default:
		return m.Kind == manifest.Data || inside == m.Entry || slices.Contains([]string{".so", ".dll"}, filepath.Ext(inside))
	}
}
