package main

import (
	"errors"
	"fmt"

	"github.com/urfave/cli/v2"

	"abikit/internal/cliapp"
	"abikit/internal/spec/diag"
)

func freezeCommand() *cli.Command {
	return &cli.Command{
		Name:      "freeze",
		Usage:     "release the coming minor: stamp its number and write its snapshot",
		ArgsUsage: "[API...]",
		Description: cliapp.Describe(`
Replaces each "since: next" with the number, keeping the spec's comments and layout,
writes the snapshot that later changes are held against, and generates again. An API
with no snapshot yet gets one for each of its minors. Review first with ru abi diff.`,
			"abigen freeze\tevery API that has something pending", "abigen freeze sco.storage"),
		Flags:  []cli.Flag{specFlag(), outFlag()},
		Action: freeze,
	}
}

func freeze(c *cli.Context) error {
	project, err := loadProject(c)
	if err != nil {
		return err
	}
	frozen, err := project.Freeze(c.Args().Slice()...)
	if err != nil {
		return asFindings(err)
	}
	if len(frozen) == 0 {
		fmt.Fprintln(c.App.Writer, "nothing to freeze: no member says since: next")
		return nil
	}
	for _, f := range frozen {
		fmt.Fprintf(c.App.Writer, "froze %s in %s\n", f.Release, f.File)
	}
	return generate(c)
}

// asFindings gives status 1 to what the spec does wrong by its releases.
func asFindings(err error) error {
	if errors.As(err, new(diag.Diagnostics)) {
		return cliapp.Short(err)
	}
	return err
}
