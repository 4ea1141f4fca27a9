package main

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"abikit/core/sim"
	"abikit/internal/cliapp"
	"abikit/internal/devloop"
	"abikit/internal/family"
	"abikit/sdk/go/cabi"
)

// hostsOf returns what has a game follow the project's spec and --as.
func hostsOf(c *cli.Context) (devloop.Attach, error) {
	project, err := family.Find(c.Args().Slice()...)
	if err != nil {
		return nil, err
	}
	for _, path := range c.Args().Slice() {
		if _, err := project.OfLibrary(path); err != nil && family.IsFile(path) && family.IsLibraryName(path) {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	run := family.Run{Versions: map[string]cabi.Version{}}
	for _, release := range c.StringSlice("as") {
		f, version, err := project.Release(release)
		if err != nil {
			return nil, cliapp.Misuse("--as %s: %v", release, err)
		}
		run.Versions[f.Name] = version
	}
	return func(options *sim.Options, answers []string) error {
		run.Answers = answers
		_, err := project.Attach(options, run)
		return err
	}, nil
}
