package check

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"abikit/core/native"
	"abikit/core/sco/content"
	"abikit/core/sco/lua"
	"abikit/core/sco/manifest"
	"abikit/core/sco/settings"
	"abikit/internal/catalog"
	"abikit/internal/check/trial"
	"abikit/sdk/go/scoapi"
)

var hostServices = []string{scoapi.StorageName, scoapi.SettingsName}

// checkSco checks the plugin in dir, whose providers are in the folder root.
func (c *checker) checkSco(ctx context.Context, dir, root string) error {
	c.Plugin.API = trial.Sco
	entry := inspect(dir)
	if m := entry.Manifest; m != nil {
		c.Plugin.Name, c.Plugin.Version, c.Plugin.Kind = m.ID, m.Version, string(m.Kind)
		c.Plugin.Declares, c.Plugin.Requires = m.API.String(), m.Requires
		declared, _ := settings.Parse(m.Settings) // inspect has vetted them
		for _, setting := range declared {
			c.Plugin.Settings = append(c.Plugin.Settings, setting.Name)
		}
	}
	if entry.State == catalog.Ready {
		c.examineEntry(entry)
	} else {
		c.add(badManifest, "%s", entry.Reason.Text)
	}
	if !c.canRun() {
		return nil
	}
	group, err := c.gatherProviders(ctx, entry, root)
	if err != nil {
		return err
	}
	for _, e := range group {
		if e.Kind() == manifest.Lua && lua.Available() != nil {
			c.NotRun = lua.Available().Error()
			return nil
		}
		if err := c.stageSco(e); err != nil {
			return err
		}
	}
	return c.runOnEveryCore(ctx, scoapi.Version)
}

// inspect judges a folder as a host would once the plugin is enabled.
func inspect(dir string) *catalog.Entry {
	return catalog.Inspect(dir, catalog.Options{
		API: scoapi.Version, Enabled: true, IgnoreDisabled: true,
		Vet: func(m *manifest.Manifest) error {
			_, err := settings.Parse(m.Settings)
			return err
		},
	})
}

func (c *checker) examineEntry(e *catalog.Entry) {
	for _, name := range e.Manifest.Requires {
		if manifest.Owner(name) == e.ID {
			c.add(badManifest, "it requires %s, which only it could provide", name)
		}
	}
	switch e.Kind() {
	case manifest.Native:
		if file, err := native.ReadFile(e.EntryPath()); err != nil {
			c.add(badLibrary, "%s: %v", e.Manifest.Entry, err)
		} else {
			c.examineLibrary(e.EntryPath(), file, scoapi.RequiredExports())
		}
	case manifest.Data:
		items, err := content.Scan(e.ID, e.Dir)
		if c.Plugin.Files = len(items); err != nil {
			c.add(badContent, "%v", err)
		} else if len(items) == 0 {
			c.add(badContent, "the pack holds no file that the host would index")
		}
	}
}

// gatherProviders returns the plugin and all in root that it requires, directly or
// not. A name that nothing there provides may be a capability of the real game, so
// it is turned on.
func (c *checker) gatherProviders(ctx context.Context, plugin *catalog.Entry, root string) ([]*catalog.Entry, error) {
	group := []*catalog.Entry{plugin}
	for i := 0; i < len(group); i++ {
		if group[i].Manifest == nil {
			continue
		}
		for _, name := range group[i].Manifest.Requires {
			owner := manifest.Owner(name)
			switch dir := filepath.Join(root, owner); {
			case slices.Contains(c.Capabilities, name), slices.Contains(hostServices, name):
			case slices.ContainsFunc(group, func(e *catalog.Entry) bool { return e.ID == owner }):
			case !manifest.Reserved(owner) && isFile(filepath.Join(dir, manifest.FileName)):
				provider, err := c.built(ctx, dir)
				if err != nil {
					return nil, fmt.Errorf("%s requires %s: %w", group[i].ID, owner, err)
				}
				if e := inspect(provider); e.ID == owner { // A build goes by the manifest's id.
					group = append(group, e)
				}
			default:
				c.Capabilities = append(slices.Clip(c.Capabilities), name)
				c.add(assumedCapability, "%s requires %s, which no plugin beside it provides; the run took it for a capability that is on", group[i].ID, name)
			}
		}
	}
	return group, nil
}

// stageSco copies a plugin's folder to where the runs load it from.
func (c *checker) stageSco(e *catalog.Entry) error {
	if e.State == catalog.Ready && e.Kind() == manifest.Native {
		if file, err := native.ReadFile(e.EntryPath()); err == nil { // The run reports a provider's faults.
			c.goRuntime = c.goRuntime || file.Go
			c.libraryPath = append(c.libraryPath, ownSearchPath(e.EntryPath(), file)...)
		}
	}
	files, err := listTree(e.Dir, e.ID)
	for _, file := range files {
		if err == nil && file.to != filepath.Join(e.ID, catalog.DisabledMarker) {
			err = file.into(c.plugins())
		}
	}
	if err != nil {
		return fmt.Errorf("cannot make a scratch copy of %s: %w", e.ID, err)
	}
	return nil
}
