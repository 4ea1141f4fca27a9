package family

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"abikit/core/sco/content"
	"abikit/core/sco/lua"
	"abikit/core/sco/manifest"
	"abikit/core/sco/settings"
	"abikit/core/sim"
	"abikit/internal/catalog"
	"abikit/internal/lists"
	"abikit/internal/standin"
	"abikit/internal/trial"
	"abikit/sdk/go/cabi"
	"abikit/sdk/go/scoapi"
)

var scoFamily = &Family{
	Name: "sco", Title: "sco", Package: "sco", Exports: scoapi.RequiredExports(),
	CXX:        "20",
	Manifest:   manifest.FileName,
	ReadSource: readScoSource,
	CheckName:  checkScoName,
	inspect:    inspectSco,
	Host: &Host{
		Versions: downFrom(scoapi.Version),
		amend: func(o *sim.Options, v cabi.Version, standIn *standin.Host) {
			o.Sco.API, o.Sco.Bind.Amend = v, standIn.Amend("sco", "sco_api.query_service")
			o.Sco.Capabilities = slices.Concat(o.Sco.Capabilities, lists.Filter(standIn.Services(), manifest.ValidName)) // for a requires list
		},
		Provider: scoProvider,
		drive:    func(s *trial.Session) trial.Driver { return &scoDriver{Session: s} },
		Stage:    stageSco,
	},
}

func checkScoName(id string) error {
	switch {
	case !manifest.ValidID(id):
		return fmt.Errorf("an id is 1-%d of a-z0-9_", manifest.MaxID)
	case manifest.Reserved(id):
		return errors.New("that id belongs to the host")
	}
	return nil
}

func vetSettings(m *manifest.Manifest) error {
	_, err := settings.Parse(m.Settings)
	return err
}

func readScoSource(dir string) (*Source, error) {
	path := filepath.Join(dir, manifest.FileName)
	m, err := manifest.Read(dir)
	if err == nil {
		err = vetSettings(m)
	}
	if broken, ok := errors.AsType[*manifest.Error](err); ok {
		return nil, SourceError{fmt.Errorf("%s: %w", path, broken)}
	}
	if err != nil {
		return nil, err
	}
	s := &Source{Name: m.ID, Files: map[string]string{manifest.FileName: path}}
	switch m.Kind {
	case manifest.Native:
		s.Library = m.Entry
	case manifest.Lua:
		s.Files[m.Entry] = filepath.Join(dir, m.Entry)
	case manifest.Data:
		items, err := content.Scan(m.ID, dir)
		if err != nil {
			return nil, SourceError{fmt.Errorf("%s: %w", dir, err)}
		}
		for _, item := range items {
			s.Files[item.Name] = item.Path
		}
	}
	return s, nil
}

// inspectSco judges a folder as a host would once the plugin is enabled.
func inspectSco(f *Family, dir string) *Plugin {
	e := catalog.Inspect(dir, catalog.Options{API: f.Host.Versions[0], Enabled: true, IgnoreDisabled: true, Vet: vetSettings})
	p := &Plugin{Path: dir, Name: e.ID}
	if m := e.Manifest; m != nil {
		p.Name, p.Version, p.Kind, p.Declares, p.Requires = m.ID, m.Version, string(m.Kind), m.API.String(), m.Requires
		declared, _ := settings.Parse(m.Settings) // A mistake is in the entry's reason.
		for _, setting := range declared {
			p.Settings = append(p.Settings, setting.Name)
		}
	}
	if e.State != catalog.Ready {
		p.BadManifest = []string{e.Reason.Text}
		return p
	}
	for _, name := range p.Requires {
		if manifest.Owner(name) == p.Name {
			p.BadManifest = append(p.BadManifest, fmt.Sprintf("it requires %s, which only it could provide", name))
		}
	}
	switch e.Kind() {
	case manifest.Native:
		p.Library = e.EntryPath()
	case manifest.Lua:
		p.NeedsHere = lua.Available()
	case manifest.Data:
		items, err := content.Scan(e.ID, dir)
		p.ContentFiles = len(items)
		if err != nil {
			p.BadContent = err.Error()
		} else if len(items) == 0 {
			p.BadContent = "the pack holds no file that the host would index"
		}
	}
	return p
}

func scoProvider(required string) (plugin string, ownService bool) {
	if owner := manifest.Owner(required); !manifest.Reserved(owner) {
		return owner, false
	}
	return "", required == scoapi.StorageName || required == scoapi.SettingsName
}

func stageSco(p *Plugin) (Staging, error) {
	folder := filepath.Base(p.Path)
	files, err := listTree(p.Path, folder)
	marker := filepath.Join(folder, catalog.DisabledMarker)
	disables := func(c Copy) bool { return c.To == marker || strings.HasPrefix(c.To, marker+string(filepath.Separator)) }
	return Staging{Plugin: slices.DeleteFunc(files, disables)}, err
}
