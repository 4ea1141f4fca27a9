package main

import (
	"bytes"
	"fmt"
	"os"

	"github.com/urfave/cli/v2"

	"abikit/core/sim"
	"abikit/internal/cliapp"
	"abikit/internal/family"
	"abikit/sdk/go/cabi"
)

// attachHosts has the game follow the project's spec, --as, and the answers that the script starts with.
func attachHosts(c *cli.Context, options *sim.Options) error {
	project, err := family.Find(c.Args().Slice()...)
	if err != nil {
		return err
	}
	for _, path := range c.Args().Slice() {
		if _, err := project.OfLibrary(path); err != nil && family.IsFile(path) && family.IsLibraryName(path) {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	run := family.Run{Versions: map[string]cabi.Version{}}
	for _, release := range c.StringSlice("as") {
		f, version, err := project.Release(release)
		if err != nil {
			return cliapp.Misuse("--as %s: %v", release, err)
		}
		run.Versions[f.Name] = version
	}
	if path := c.String("script"); family.IsFile(path) { // a pipe can be read only once
		text, _ := os.ReadFile(path) // runScript reports that
		run.Answers = family.LeadingAnswers(bytes.NewReader(text))
	}
	_, err = project.Attach(options, run)
	return err
}
