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

// staged is what the runs of one plugin share.
type staged struct {
	only        []string      // the libraries and folders in the plugins folder that are to run
	libraries   []string      // the native code of those
	libraryPath []string      // where their dependencies are, in the user's folders
	goRuntime   bool          // is in one of them
	workFiles   []family.Copy // what each run starts from, relative to its own folder
}

// gather finds all that the plugin requires, directly or not: among the plugins that are being
// checked, or else beside it. A name that none provides may be a capability of the real game, so
// it is turned on.
func (c *checker) gather(ctx context.Context) error {
	if c.NotRun != "" {
		return nil
	}
	group := []built{c.built}
	for i := 0; i < len(group); i++ {
		user := group[i].plugin
		if user.NeedsHere != nil {
			c.NotRun = user.NeedsHere.Error()
			return nil
		}
		for _, name := range user.Requires {
			provider, ownService := c.family.Host.Provider(name)
			dir, other := filepath.Join(filepath.Dir(c.origin), provider), c.named(provider)
			switch {
			case ownService, slices.Contains(c.Capabilities, name):
			case slices.ContainsFunc(group, func(b built) bool { return filepath.Base(b.plugin.Path) == provider }):
			case other != nil && other.plugin == nil:
				c.add(requirementFailed, "it requires %s, which does not build", provider)
				c.NotRun = "it cannot load without " + provider
				return nil
			case other != nil && other.family == c.family:
				group = append(group, other.built)
			case provider != "" && family.OfFolder(dir) != nil:
				path, err := c.build(ctx, dir, c.BuildLog)
				if err != nil {
					return fmt.Errorf("%s requires %s: %w", user.Name, provider, err)
				}
				if filepath.Base(path) == provider { // A build goes by the name in the manifest.
					group = append(group, built{c.family, c.family.Inspect(path)})
				}
			default:
				c.Capabilities = append(slices.Clip(c.Capabilities), name)
				c.add(assumedCapability, "%s requires %s, which no plugin beside it provides; the run took it for a capability that is on", user.Name, name)
			}
		}
	}
	c.group = group
	return nil
}

// stageAmong fills the plugins folder with the plugin, the others, and all that they require.
func (c *checker) stageAmong(others []*checker) error {
	os.RemoveAll(c.plugins())
	c.staged = staged{}
	present := map[string]bool{}
	for _, other := range append([]*checker{c}, others...) {
		c.Capabilities = slices.Compact(slices.Sorted(slices.Values(slices.Concat(c.Capabilities, other.Capabilities))))
		for _, b := range other.group {
			if present[b.plugin.Name] {
				continue
			}
			present[b.plugin.Name] = true
			if err := c.stage(b); err != nil {
				return fmt.Errorf("cannot make a scratch copy of %s: %w", b.plugin.Name, err)
			}
		}
	}
	return nil
}

// stage copies a plugin to where the runs load it from.
func (c *checker) stage(b built) error {
	p := b.plugin
	if file, err := native.ReadFile(p.Library); err == nil { // The run reports a provider's faults.
		c.goRuntime = c.goRuntime || file.Go
		c.libraries, c.libraryPath = append(c.libraries, p.Library), append(c.libraryPath, ownSearchPath(p.Library, file)...)
	}
	staging, err := b.family.Host.Stage(p)
	if err != nil {
		return err
	}
	top, _, _ := strings.Cut(staging.Plugin[0].To, string(filepath.Separator))
	c.only = append(c.only, top)
	for _, file := range staging.Plugin {
		os.Remove(filepath.Join(c.plugins(), file.To)) // A neighbour may have left a link to the original.
		if err := file.Into(c.plugins()); err != nil {
			return err
		}
	}
	for _, library := range staging.Libraries {
		if err := os.Symlink(library.From, filepath.Join(c.plugins(), library.To)); err != nil && !os.IsExist(err) { // Links are a privilege on Windows.
			library.Into(c.plugins()) // The loader names a dependency that is missing.
		}
	}
	c.workFiles = append(c.workFiles, staging.Work...)
	return nil
}
