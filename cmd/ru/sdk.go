package main

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v2"

	"abikit/internal/abicmd"
	"abikit/internal/cliapp"
	"abikit/internal/family"
	"abikit/internal/modcopy"
	"abikit/internal/sdk"
)

func sdkCommand() *cli.Command {
	return &cli.Command{
		Name:      "sdk",
		Usage:     "write the C and C++ headers, a CMake package and pkg-config files",
		ArgsUsage: "DIR",
		Description: cliapp.Describe(
			"Headers land in DIR/include, and the rest in DIR/lib. The folder can be moved or committed.\n"+
				"A second run replaces its own files, and never one that you wrote or edited.",
			"ru sdk sdk\tthe newest of every API",
			"ru sdk sdk --api ru@1.6\theaders that offer nothing newer than 1.6",
			"ru sdk . --go\tthe hosts and the plugin SDK, in "+modcopy.Dir,
			"cmake -B build -DCMAKE_PREFIX_PATH=$PWD/sdk\tfind_package(abikit), then readyup_add_plugin or sco_add_plugin",
			"PKG_CONFIG_PATH=sdk/lib/pkgconfig pkg-config --cflags --libs readyup"),
		Flags: []cli.Flag{
			abicmd.ReleasesFlag("api", "write an API as of an older `RELEASE`, such as ru@1.6"),
			&cli.BoolFlag{Name: "go", Usage: "instead, let the Go module in DIR import abikit"},
		},
		Action: writeSDK,
	}
}

func writeSDK(c *cli.Context) error {
	if c.Bool("go") {
		return writeGoSDK(c, c.Args().First())
	}
	apis, err := sdk.At(".", c.StringSlice("api")...)
	if err != nil {
		return err
	}
	files, err := sdk.Files(apis)
	if err != nil {
		return err
	}
	if err := sdk.Write(c.Args().First(), files); err != nil {
		return err
	}
	var releases []string
	for _, api := range apis.APIs {
		if family.Of(api) != nil || len(apis.APIs) == 1 {
			releases = append(releases, fmt.Sprintf("%s@%s", api.Name, api.Version))
		}
	}
	fmt.Fprintf(c.App.Writer, "%s has the headers of %s\n", filepath.Join(c.Args().First(), sdk.Include), strings.Join(releases, ", "))
	return nil
}

func writeGoSDK(c *cli.Context, dir string) error {
	if c.IsSet("api") {
		return cliapp.Misuse("--api is for headers; a Go host or plugin chooses its release in code")
	}
	switch changed, err := modcopy.Provide(dir, modcopy.Plugins); {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%w; run go mod init there first", err)
	case err != nil:
		return err
	case len(changed) == 0:
		fmt.Fprintf(c.App.Writer, "nothing to change: the module in %s already has abikit\n", dir)
	default:
		fmt.Fprintf(c.App.Writer, "%s has the Go packages, and go.mod points at it\n", filepath.Join(dir, modcopy.Dir))
	}
	return nil
}
