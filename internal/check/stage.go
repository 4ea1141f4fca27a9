package check

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"abikit/core/native"
	"abikit/internal/family"
)

// plugins returns the scratch folder that the runs load from.
func (c *checker) plugins() string { return filepath.Join(c.scratch, "plugins") }

// gatherProviders returns the plugin and all in root that it requires, directly or
// not. A name that nothing there provides may be a capability of the real game, so
// it is turned on.
func (c *checker) gatherProviders(ctx context.Context, plugin *family.Plugin, root string) ([]*family.Plugin, error) {
	group := []*family.Plugin{plugin}
	for i := 0; i < len(group); i++ {
		for _, name := range group[i].Requires {
			provider, ownService := c.family.Host.Provider(name)
			dir := filepath.Join(root, provider)
			switch {
			case ownService, slices.Contains(c.Capabilities, name):
			case slices.ContainsFunc(group, func(p *family.Plugin) bool { return filepath.Base(p.Path) == provider }):
			case provider != "" && family.OfFolder(dir) != nil:
				path, err := c.built(ctx, dir)
				if err != nil {
					return nil, fmt.Errorf("%s requires %s: %w", group[i].Name, provider, err)
				}
				if filepath.Base(path) == provider { // A build goes by the name in the manifest.
					group = append(group, c.family.Inspect(path))
				}
			default:
				c.Capabilities = append(slices.Clip(c.Capabilities), name)
				c.add(assumedCapability, "%s requires %s, which no plugin beside it provides; the run took it for a capability that is on", group[i].Name, name)
			}
		}
	}
	return group, nil
}

// stage copies a plugin to where the runs load it from.
func (c *checker) stage(p *family.Plugin) error {
	if file, err := native.ReadFile(p.Library); err == nil { // The run reports a provider's faults.
		c.goRuntime = c.goRuntime || file.Go
		c.libraryPath = append(c.libraryPath, ownSearchPath(p.Library, file)...)
	}
	staging, err := c.family.Host.Stage(p)
	if err != nil {
		return err
	}
	top, _, _ := strings.Cut(staging.Plugin[0].To, string(filepath.Separator))
	c.only, c.requires = append(c.only, top), append(c.requires, p.Name)
	for _, file := range staging.Plugin {
		if err := file.Into(c.plugins()); err != nil {
			return err
		}
	}
	for _, library := range staging.Libraries {
		if os.Symlink(library.From, filepath.Join(c.plugins(), library.To)) != nil { // Links are a privilege on Windows.
			library.Into(c.plugins()) // The loader names a dependency that is missing.
		}
	}
	c.workFiles = append(c.workFiles, staging.Work...)
	return nil
}
