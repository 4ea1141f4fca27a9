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
with no snapshot yet gets one for each of its minors. Review first with ru abi diff.
A new deprecation is released as a minor too.

--undo takes back the newest release, unless git has committed its snapshot.`,
			"abigen freeze\tevery API that has something pending", "abigen freeze sco.storage", "abigen freeze --undo"),
		Flags:  []cli.Flag{specFlag(), outFlag(), &cli.BoolFlag{Name: "undo", Usage: "make the newest release the coming minor again"}},
		Action: freeze,
	}
}

func freeze(c *cli.Context) error {
	project, err := loadProject(c)
	if err != nil {
		return err
	}
	step, done, idle := project.Freeze, "froze %s in %s\n", "nothing to freeze: no member says since: next, and none is newly deprecated"
	if c.Bool("undo") {
		step, done, idle = project.Undo, "took back %s, and removed %s\n", "nothing to undo: every snapshot is committed"
	}
	snapshots, err := step(c.Args().Slice()...)
	if err != nil {
		return asFindings(err)
	}
	if len(snapshots) == 0 {
		fmt.Fprintln(c.App.Writer, idle)
		return nil
	}
	for _, f := range snapshots {
		fmt.Fprintf(c.App.Writer, done, f.Release, f.File)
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
