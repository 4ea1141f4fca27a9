package sim

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"abikit/core/sco"
	"abikit/core/sco/content"
	"abikit/core/sco/lua"
	"abikit/core/sco/settings"
	"abikit/core/sco/storage"
)

// services are the sco host's optional packages.
type services struct {
	settings *settings.Service
	packs    *content.Index
}

func (v *services) plugInto(o *sco.Options, dataDir string) {
	var extensions []sco.Extension
	var keeper settings.Keeper
	if dataDir != "" {
		store := storage.New(dataDir, storage.Options{})
		extensions, keeper = append(extensions, store), store
	}
	v.settings, v.packs = settings.New(keeper), new(content.Index)
	o.Extensions = append(append(extensions, v.settings), o.Extensions...)
	o.Scripts, o.Packs = lua.New(lua.Options{}), v.packs
}

func (v *services) set(plugin, name, value string) error { return v.settings.Set(plugin, name, value) }

func (v *services) settingNames() (names []string) {
	for _, page := range v.settings.Pages() {
		for _, e := range page.Entries {
			names = append(names, page.Plugin+"."+e.Name)
		}
	}
	return names
}

// holdings describes a plugin's settings and content, a line each.
func (v *services) holdings(id string) (lines []string) {
	for _, page := range v.settings.Pages() {
		for _, e := range page.Entries {
			if page.Plugin == id {
				lines = append(lines, fmt.Sprintf("%s.%s = %s", id, e.Name, e.Value))
			}
		}
	}
	files := map[content.Kind][]string{}
	for _, item := range v.packs.FromPlugin(id) {
		files[item.Kind] = append(files[item.Kind], item.Name)
	}
	for _, kind := range slices.Sorted(maps.Keys(files)) {
		const shown = 5
		names := files[kind]
		if len(names) > shown {
			names = append(names[:shown], fmt.Sprintf("and %d more", len(names)-shown))
		}
		lines = append(lines, fmt.Sprintf("%s: %s", kind, strings.Join(names, ", ")))
	}
	return lines
}
