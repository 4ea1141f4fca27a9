package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"abikit/core/native"
	"abikit/core/sim"
	"abikit/internal/abicmd"
	"abikit/internal/build"
	"abikit/internal/cliapp"
	"abikit/internal/devloop"
	"abikit/internal/family"
	"abikit/internal/spec"
	"abikit/sdk/go/cabi"
)

func runCommand() *cli.Command {
	return &cli.Command{
		Name:      "run",
		Usage:     "run plugins in a simulated game",
		ArgsUsage: "PLUGINS_DIR|SOURCE_DIR",
		Description: cliapp.Describe(
			"Hosts Ready Up plugins (NAME.so) and sco plugins (ID/plugin.ini) from one folder, or a\n"+
				"single plugin. A folder of sources is built first.\n\n"+
				"Each line typed or scripted is a server console line, or one of:\n\n  "+strings.Join(sim.Help(), "\n  ")+
				"\n\nA script exits 1 if an /expect failed or a plugin was refused or crashed.",
			"ru run hello --watch\trebuild and reload a plugin when its sources are saved",
			"ru run plugins --watch\treload each plugin when its file changes",
			"ru run plugins --script scenario.txt\trun a scenario, without sleeping",
			"ru run plugins/hello.so --as ru@1.1\ttry one plugin on an older core"),
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "script", Usage: "take the lines from `FILE`, or from standard input for -", TakesFile: true},
			&cli.BoolFlag{Name: "watch", Usage: "reload a plugin when its files have finished changing"},
			&cli.StringFlag{Name: "data", Usage: "keep plugins' data in `DIR`; sco.storage needs it", TakesFile: true},
			&cli.StringSliceFlag{Name: "cap", Usage: "turn on the sco capability `NAME`"},
			abicmd.ReleasesFlag("as", "be the core of an older `RELEASE`, such as ru@1.1 or sco@1.0"),
			&cli.BoolFlag{Name: "debug", Usage: "show Ready Up plugins' debug lines"},
			&cli.BoolFlag{Name: "no-guard", Usage: "let a fault end the process, with a core dump"},
		},
		Action: run,
	}
}

func run(c *cli.Context) error {
	options := sim.Options{Path: c.Args().First(), DataDir: c.String("data")}
	options.RU.Release, options.RU.Debug = cliapp.Version(), c.Bool("debug")
	options.Sco.Product, options.Sco.Capabilities = "abikit "+cliapp.Version(), c.StringSlice("cap")
	for _, release := range c.StringSlice("as") {
		api, number, _ := strings.Cut(release, "@")
		version, err := spec.ParseVersion(number)
		f := family.Named(api)
		if err != nil || f == nil || version == (spec.Version{}) {
			return cliapp.Misuse("--as %s: name a release of %s, such as ru@1.1", release, strings.Join(family.Names(), " or "))
		}
		f.Host.Present(&options, cabi.Version(version))
	}
	native.SetContainment(!c.Bool("no-guard"))
	var err error
	if c.IsSet("script") {
		err = runScript(options, c.Bool("watch"), c.String("script"))
	} else {
		err = devloop.Live(options, c.Bool("watch"))
	}
	if errors.Is(err, devloop.ErrFailures) || errors.Is(err, build.ErrFailed) {
		return cliapp.Short(err)
	}
	return err
}

// openScript opens the value of --script, and returns what messages call it.
func openScript(path string) (name string, script *os.File, err error) {
	if path == "-" {
		return "stdin", os.Stdin, nil
	}
	script, err = os.Open(path)
	if err != nil {
		return "", nil, fmt.Errorf("--script: %w", err)
	}
	return path, script, nil
}

func runScript(options sim.Options, watching bool, path string) error {
	name, script, err := openScript(path)
	if err != nil {
		return err
	}
	defer script.Close()
	return devloop.Script(options, watching, name, script)
}
