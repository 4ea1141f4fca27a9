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
)

func runCommand() *cli.Command {
	return &cli.Command{
		Name:      "run",
		Usage:     "run plugins in a simulated game",
		ArgsUsage: "PATH...",
		Description: cliapp.Describe(
			"Hosts Ready Up plugins (NAME.so) and sco plugins (ID/plugin.ini) together. A PATH is a\n"+
				"plugin, a folder of its sources, which is built first, or a folder of those. Plugins of an\n"+
				"API in the project's abi.yaml run on a stand-in host, which prints their calls.\n\n"+
				"Each line typed or scripted is a server console line, or one of:\n\n  "+strings.Join(sim.Help(), "\n  ")+
				"\n\nA script exits 1 if an /expect failed, a command was wrong, no plugin loaded, or one was\n"+
				"refused, crashed or let an error escape.",
			"ru run hello --watch\trebuild and reload a plugin when its sources are saved",
			"ru run shop bank --watch --script test.txt\trun a test of two plugins on each save",
			"ru run plugins --watch\treload each plugin when its file changes",
			"ru run plugins --script scenario.txt\trun a scenario, without sleeping",
			"ru run plugins/hello.so --as ru@1.1\ttry one plugin on an older core"),
		Flags: append([]cli.Flag{
			&cli.StringFlag{Name: "script", Usage: "take the lines from `FILE`, or from standard input for -", TakesFile: true},
			&cli.BoolFlag{Name: "watch", Usage: "reload a plugin when its files change, or run the script again"},
			&cli.StringFlag{Name: "data", Usage: "keep plugins' data in `DIR`; without it, sco.storage lasts for one run", TakesFile: true},
			&cli.StringSliceFlag{Name: "cap", Usage: "turn on the sco capability `NAME`"},
			abicmd.ReleasesFlag("as", "be the core of an older `RELEASE`, such as ru@1.1 or sco@1.0"),
			&cli.GenericFlag{Name: "timeout", Value: new(seconds), Usage: "end the run after `TIME`, failing a script and showing where it is stuck", DefaultText: "none"},
			&cli.BoolFlag{Name: "no-guard", Usage: "let a fault end the process, with a core dump"},
		}, variantFlags("build without optimising, and show Ready Up plugins' debug lines")...),
		Action: run,
	}
}

func run(c *cli.Context) error {
	options := sim.Options{DataDir: c.String("data")}
	options.RU.Release, options.RU.Debug = cliapp.Version(), c.Bool("debug")
	options.Sco.Product, options.Sco.Capabilities = "abikit "+cliapp.Version(), c.StringSlice("cap")
	attach, err := hostsOf(c)
	if err != nil {
		return err
	}
	native.SetContainment(!c.Bool("no-guard"))
	loop := devloop.Options{
		Paths: c.Args().Slice(), Sim: options, Attach: attach, Variant: variantOf(c),
		Watch: c.Bool("watch") && !devloop.IsRerun(), Timeout: c.Generic("timeout").(*seconds).Duration,
	}
	if c.IsSet("script") {
		err = runScript(loop, c.String("script"))
	} else {
		err = devloop.Live(loop)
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

func runScript(options devloop.Options, path string) error {
	name, script, err := openScript(path)
	if err != nil {
		return err
	}
	defer script.Close()
	if info, err := script.Stat(); options.Watch && path != "-" && err == nil && info.Mode().IsRegular() {
		return devloop.Rerun(options, path)
	}
	return devloop.Script(options, name, script)
}
