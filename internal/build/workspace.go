package build

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"abikit/internal/family"
	"abikit/internal/lists"
	"abikit/internal/owned"
)

// ScenarioFile is the script that tests a plugin, or a folder of them.
const ScenarioFile = "scenario.txt"

// Members returns the plugins that paths stand for, each once: a library, a plugin's folder,
// or those of either kind in a folder that is no plugin itself.
func Members(paths []string) (members []string, err error) {
	for _, path := range paths {
		_, err := os.Stat(path)
		if cause, ok := errors.AsType[*fs.PathError](err); ok {
			return nil, fmt.Errorf("%s: %w", path, cause.Err)
		}
		found := []string{path}
		if !family.IsFile(path) && family.OfFolder(path) == nil && !IsSource(path) {
			found = pluginsIn(path)
		}
		for _, member := range found {
			if !slices.ContainsFunc(members, func(known string) bool { return owned.SameFile(known, member) }) {
				members = append(members, member)
			}
		}
	}
	return members, nil
}

// pluginsIn takes a library in place of the sources that have its name, as [IsSource] does.
func pluginsIn(dir string) []string {
	libraries := family.FilesIn(dir, family.IsPluginLibrary)
	builtInPlace := libraries != nil && hasCode(dir) // Its subfolders are parts of it.
	return lists.Filter(visibleIn(dir), func(path string) bool {
		isBuilt := func(library string) bool { return strings.TrimSuffix(library, filepath.Ext(library)) == path }
		return slices.Contains(libraries, path) || family.OfFolder(path) != nil ||
			!builtInPlace && IsSource(path) && !slices.ContainsFunc(libraries, isBuilt) && declaresPlugin(path)
	})
}

// PassedOver returns a note for each folder with sources that [Members] takes for no plugin.
func PassedOver(paths []string) (notes []string) {
	for _, path := range paths {
		if family.OfFolder(path) != nil || hasCode(path) {
			continue
		}
		for _, dir := range visibleIn(path) {
			if hasCode(dir) && !Skips(dir) && !declaresPlugin(dir) {
				notes = append(notes, dir+" has no entry point of a plugin, so it is taken for shared code")
			}
		}
	}
	return notes
}

func hasCode(dir string) bool {
	code, _ := findSourcesAndPlugins(dir)
	return code != nil
}

func visibleIn(dir string) (paths []string) {
	entries, _ := os.ReadDir(dir) // Whoever opens it next reports that.
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".") {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}

// declaresPlugin tells a plugin's sources from code that plugins share.
func declaresPlugin(dir string) bool {
	if family.OfFolder(dir) != nil || family.IsFile(filepath.Join(dir, ScenarioFile)) {
		return true
	}
	p, err := inspect(dir, "")
	return err == nil && p.mentionsEntryOf(p.family) || err != nil && !errors.Is(err, errNoSources) // Its build will say what is wrong.
}

// Library returns the native code of a built plugin, or "" if it has none.
func Library(plugin string) string {
	if f := family.OfFolder(plugin); f != nil {
		return f.Inspect(plugin).Library
	}
	return plugin
}

// Projects returns the folders that there are to build at path: those in it, if it is a folder
// of plugins, or else itself.
func Projects(path string) (projects []string) {
	if family.OfFolder(path) != nil || hasCode(path) {
		return []string{path}
	}
	for _, dir := range visibleIn(path) {
		if hasCode(dir) && declaresPlugin(dir) || family.OfFolder(dir) != nil && Library(dir) == "" {
			projects = append(projects, dir)
		}
	}
	if projects == nil {
		return []string{path} // Its build says what is missing.
	}
	return projects
}
