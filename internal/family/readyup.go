package family

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"abikit/core/ru"
	"abikit/core/sim"
	"abikit/internal/standin"
	"abikit/internal/trial"
	"abikit/sdk/go/cabi"
	"abikit/sdk/go/ruapi"
)

var readyUp = &Family{
	Name: "ru", Title: "Ready Up", Package: "readyup", Exports: ruapi.RequiredExports(),
	Defines:     []string{`READYUP_SEMVER="0.0.0"`},
	NamedByInfo: true,
	CheckName:   ru.CheckPluginName,
	Companions: []Companion{
		{"needs.json", "NAME.needs.json", Always},
		{"NAME.needs.json", "NAME.needs.json", Always},
		{"readyup.cfg", "readyup.cfg", TrialRun},
		settingsFile,
	},
	inspect: inspectReadyUp,
	Host: &Host{
		Versions: downFrom(ruapi.Version),
		amend: func(o *sim.Options, v cabi.Version, standIn *standin.Host) {
			o.RU.Version, o.RU.Checks.Amend = v, standIn.Amend("ru", "ru_api.get_interface")
		},
		drive: func(s *trial.Session) trial.Driver { return readyUpDriver{s} },
		Stage: stageReadyUp,
	},
}

func inspectReadyUp(f *Family, path string) *Plugin {
	p := inspectLibrary(f, path)
	if _, ok := ru.PluginName(path); !ok {
		p.Overlooked = fmt.Sprintf("the host loads only files named %s, so it would pass over %s", ru.FileName("NAME"), filepath.Base(path))
	}
	return p
}

func stageReadyUp(p *Plugin) (Staging, error) {
	home := filepath.Dir(p.Path)
	s, _ := stageLibrary(p)
	configDirs := []string{home}
	if strings.HasSuffix(filepath.ToSlash(home), "/readyup/plugins") { // a server's own layout
		configDirs = []string{filepath.Dir(home), filepath.Join(home, "..", "..", "cfg", "ReadyUp")}
	}
	const largestConfig = 4 << 20 // the host's own limit
	for _, dir := range configDirs {
		for _, config := range FilesIn(dir, func(file string) bool { return mayBeConfig(p.Name, file) }) {
			if info, err := os.Stat(config); err == nil && info.Size() <= largestConfig {
				s.Work = append(s.Work, Copy{config, filepath.Join(trial.ConfigDir, filepath.Base(config))})
			}
		}
	}
	data, err := listTree(filepath.Join(home, p.Name), filepath.Join(trial.DataDir, p.Name))
	s.Work = append(s.Work, data...)
	return s, err
}

var configTypes = []string{".cfg", ".conf", ".ini", ".json", ".toml", ".yaml", ".yml"}

// mayBeConfig takes in more than the host reads, since a plugin can open any file in config_dir.
func mayBeConfig(plugin, file string) bool {
	return slices.Contains(configTypes, filepath.Ext(file)) || strings.HasPrefix(file, plugin+".") && !IsLibraryName(file)
}
