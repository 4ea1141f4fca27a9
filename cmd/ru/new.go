package main

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"abikit/internal/cliapp"
	"abikit/internal/scaffold"
)

func newCommand() *cli.Command {
	return &cli.Command{
		Name:      "new",
		Usage:     "start a plugin",
		ArgsUsage: "NAME",
		Description: cliapp.Describe(
			"Makes the folder NAME, with a working plugin, a scenario that tests it and a README.\n"+
				"A Ready Up name is 1-32 of a-z0-9_-, and a sco id 1-31 of a-z0-9_. NAME may be a path.",
			"ru new hello\ta Ready Up plugin in C",
			"ru new dice --api sco --lang cpp",
			"ru new greeter --lang rust",
			"ru new dimmer --api lumen\tfor an API of the abi.yaml in or above this folder",
			"ru new doorman --lang lua\tLua scripts and data packs are for sco"),
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "api", Usage: "write it for `API`: ru, sco, or one of the project's abi.yaml", DefaultText: "the project's first, or else ru"},
			&cliapp.Choice{StringFlag: cli.StringFlag{Name: "lang", Usage: "write it in `LANGUAGE`", Value: "c"}, Values: scaffold.Languages},
		},
		Action: newPlugin,
	}
}

func newPlugin(c *cli.Context) error {
	dir := c.Args().First()
	if dir == "" {
		return cliapp.Misuse("the name is empty")
	}
	if err := scaffold.New(dir, c.String("api"), c.String("lang")); err != nil {
		return err
	}
	fmt.Fprintf(c.App.Writer, `made %s; in that folder, try:
  ru run . --watch                  reload it on each save
  ru run . --script scenario.txt    test it
  ru check .                        see whether it is safe to ship
`, dir)
	return nil
}
