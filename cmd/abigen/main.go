// Command abigen generates headers, bindings and a reference from an ABI spec.
package main

import (
	"errors"
	"io/fs"

	"github.com/urfave/cli/v2"

	"abikit/internal/abicmd"
	"abikit/internal/cliapp"
	"abikit/internal/spec/lint"
	"abikit/internal/spec/specfile"
	"abikit/internal/versions"
)

func main() { cliapp.Main(newApp()) }

func newApp() *cli.App {
	return &cli.App{
		Name:  "abigen",
		Usage: "generate headers, bindings and a reference from an ABI spec",
		Description: cliapp.Describe(`
With no command, abigen lints the spec and brings its output up to date. It writes
only what has changed, removes what the spec no longer generates, and never replaces
a file that it did not write. It refuses a spec that changes what was released.

Exit status: 0 fine, 1 findings or stale output, 2 misuse or an unreadable spec.`,
			"abigen\tfrom anywhere in the project, or under go generate",
			"abigen --check\tin CI: is the committed output current?",
			"abigen --check --release\tbefore a release: is everything frozen, too?",
			"abigen --lang cpp,rust\tonly these, leaving the other languages' files as they are",
			"abigen --spec audio.yaml --out sdk"),
		Flags: []cli.Flag{
			specFlag(),
			outFlag(),
			abicmd.LanguagesFlag("the spec's choice, or c,go"),
			&cli.BoolFlag{Name: "check", Usage: "write nothing, and fail if the output is stale"},
			&cli.BoolFlag{Name: "release", Usage: "fail if an API has a minor that is not frozen"},
			&cli.BoolFlag{Name: "all-notes", Usage: "list each member that a language cannot express, however many share a cause"},
		},
		Action: generate,
		Commands: []*cli.Command{
			lintCommand(),
			freezeCommand(),
			importCommand(),
			abicmd.Command("abigen"),
		},
	}
}

func specFlag() cli.Flag {
	return &cli.StringFlag{Name: "spec", Usage: "read the spec in `FILE`", DefaultText: "the nearest abi.yaml or spec/abi.yaml"}
}

func outFlag() cli.Flag {
	return &cli.StringFlag{Name: "out", Usage: "generate below `DIR`", DefaultText: "the spec's folder, or the one above spec/"}
}

// loadProject reads the spec that the command line names or implies, and lints it.
func loadProject(c *cli.Context) (p *versions.Project, err error) {
	file := c.String("spec")
	if file == "" {
		file, err = specfile.Find(".")
		if errors.Is(err, fs.ErrNotExist) {
			return nil, cliapp.Misuse("there is no abi.yaml or spec/abi.yaml here or above; name one with --spec, or make one with abigen import")
		} else if err != nil {
			return nil, err
		}
	}
	p, err = versions.Open(file)
	if err != nil {
		return nil, err
	}
	if findings := lint.Check(p.Spec); len(findings) > 0 {
		return nil, cliapp.Short(findings)
	}
	return p, nil
}

// loadSound is like loadProject, and also refuses a spec that changes what was released.
func loadSound(c *cli.Context) (*versions.Project, error) {
	p, err := loadProject(c)
	if err != nil {
		return nil, err
	}
	return p, asFindings(p.Check())
}

func lintCommand() *cli.Command {
	return &cli.Command{
		Name:  "lint",
		Usage: "find mistakes in the spec, and what will break later",
		Description: cliapp.Describe("Every finding has its place, its cause and a fix. To accept one, add a waiver to the spec.",
			"abigen lint", "abigen lint --spec audio.yaml"),
		Flags: []cli.Flag{specFlag()},
		Action: func(c *cli.Context) error {
			_, err := loadSound(c)
			return err
		},
	}
}
