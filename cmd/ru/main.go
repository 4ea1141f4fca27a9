// Command ru runs, builds and checks plugins, and reviews changes to their ABI.
package main

import (
	"abikit/internal/abicmd"
	"abikit/internal/cliapp"
	"github.com/urfave/cli/v2"
)

func main() { cliapp.Main(newApp()) }

func newApp() *cli.App {
	return &cli.App{
		Name:     "ru",
		Usage:    "run, build and check plugins, and review changes to their ABI",
		Commands: []*cli.Command{newCommand(), buildCommand(), runCommand(), checkCommand(), trialCommand(), sdkCommand(), abicmd.Command("ru")},
	}
}
