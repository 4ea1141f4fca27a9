package check

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"abikit/core/native"
	"abikit/core/ru"
	"abikit/core/sco/manifest"
	"abikit/internal/check/trial"
	"abikit/sdk/go/ruapi"
	"abikit/sdk/go/scoapi"
)

// largestConfig is the host's own limit on a config file, in bytes.
const largestConfig = 4 << 20

var configTypes = []string{".cfg", ".conf", ".ini", ".json", ".toml", ".yaml", ".yml"}

// checkReadyUp checks the library at path.
func (c *checker) checkReadyUp(ctx context.Context, path string) error {
	file, err := native.ReadFile(path)
	switch {
	case err != nil && !isLibraryName(path):
		return fmt.Errorf("%s: %w", c.Plugin.Path, err)
	case err == nil && exportsAll(file, scoapi.RequiredExports()) && !exportsAll(file, ruapi.RequiredExports()):
		return fmt.Errorf("%s is a sco plugin's library: check a folder whose %s names it as the entry", c.Plugin.Path, manifest.FileName)
	}
	base := filepath.Base(path)
	name := strings.TrimSuffix(base, filepath.Ext(base))
	c.Plugin.API, c.Plugin.Name = trial.ReadyUp, name
	if err != nil {
		c.add(badLibrary, "%s: %v", base, err)
	} else {
		c.examineLibrary(path, file, ruapi.RequiredExports())
	}
	if !c.canRun() {
		return nil
	}
	if !isPluginLibrary(path) {
		c.add(refused, "the host loads only files named %s, so it would pass over %s", ru.FileName("NAME"), base)
		return nil
	}
	if err := c.stageReadyUp(path); err != nil {
		return err
	}
	return c.runOnEveryCore(ctx, ruapi.Version)
}

// stageReadyUp gives the library a folder in which nothing of the user's can be changed.
func (c *checker) stageReadyUp(path string) error {
	name, home := c.Plugin.Name, filepath.Dir(path)
	if err := (copying{path, ru.FileName(name)}).into(c.plugins()); err != nil {
		return err
	}
	for _, sibling := range filesIn(home, isLibraryName) {
		if link := filepath.Join(c.plugins(), filepath.Base(sibling)); sibling != path && os.Symlink(sibling, link) != nil {
			// Links are a privilege on Windows. The loader names a dependency that is missing.
			copying{sibling, filepath.Base(sibling)}.into(c.plugins())
		}
	}

	configDirs := []string{home}
	if strings.HasSuffix(filepath.ToSlash(home), "/readyup/plugins") { // a server's own layout
		configDirs = []string{filepath.Dir(home), filepath.Join(home, "..", "..", "cfg", "ReadyUp")}
	}
	for _, dir := range configDirs {
		for _, config := range filesIn(dir, func(file string) bool { return mayBeConfig(name, file) }) {
			if info, err := os.Stat(config); err == nil && info.Size() <= largestConfig {
				c.workFiles = append(c.workFiles, copying{config, filepath.Join(trial.ConfigDir, filepath.Base(config))})
			}
		}
	}
	data, err := listTree(filepath.Join(home, name), filepath.Join(trial.DataDir, name))
	c.workFiles = append(c.workFiles, data...)
	return err
}

// mayBeConfig takes in more than the host reads, since a plugin can open any file in config_dir.
func mayBeConfig(plugin, file string) bool {
	return slices.Contains(configTypes, filepath.Ext(file)) || strings.HasPrefix(file, plugin+".") && !isLibraryName(file)
}
