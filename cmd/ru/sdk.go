package main

import (
	"cmp"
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
	"abikit/internal/spec"
)

func sdkCommand() *cli.Command {
	return &cli.Command{
		Name:      "sdk",
		Usage:     "write headers, a CMake package and pkg-config files, or bindings for another language",
		ArgsUsage: "DIR",
		Description: cliapp.Describe(
			"Headers land in DIR/include, their packages in DIR/lib, and other languages in DIR/rust,\n"+
				"DIR/csharp and DIR/json. DIR/lua describes the sco module to a Lua editor.\n"+
				"The folder can be moved or committed.\n"+
				"A second run replaces its own files, and never one that you wrote or edited.",
			"ru sdk sdk\tthe newest of every API",
			"ru sdk sdk --api ru@1.6\theaders that offer nothing newer than 1.6",
			"ru sdk sdk --lang rust,csharp\ta crate and a C# project",
			"ru sdk . --go\tthe hosts and the plugin SDK, in "+modcopy.Dir,
			"cmake -B build -DCMAKE_PREFIX_PATH=$PWD/sdk\tfind_package(abikit), then readyup_add_plugin or sco_add_plugin",
			"PKG_CONFIG_PATH=sdk/lib/pkgconfig pkg-config --cflags --libs readyup"),
		Flags: []cli.Flag{
			abicmd.ReleasesFlag("api", "write an API as of an older `RELEASE`, such as ru@1.6"),
			abicmd.LanguagesFlag("c,cpp"),
			&cli.BoolFlag{Name: "go", Usage: "let the Go module in DIR import abikit, as --lang go does"},
		},
		Action: writeSDK,
	}
}

func writeSDK(c *cli.Context) error {
	languages, err := abicmd.Languages(c)
	if err != nil {
		return err
	}
	if c.Bool("go") {
		languages = languages.With(spec.Go)
	}
	languages, dir := cmp.Or(languages, sdk.Native), c.Args().First()
	if languages.Has(spec.Go) {
		if err := writeGoSDK(c, dir); err != nil || languages == spec.Only(spec.Go) {
			return err
		}
	}
	apis, err := sdk.At(".", c.StringSlice("api")...)
	if err != nil {
		return err
	}
	var releases []string
	for _, api := range apis.APIs {
		if family.Of(api) != nil || len(apis.APIs) == 1 {
			releases = append(releases, fmt.Sprintf("%s@%s", api.Name, api.Version))
		}
	}
	// Each part has a folder to itself, so that asking for one leaves the others alone.
	for l := range (languages &^ spec.Only(spec.Go)).All() {
		part, folder := spec.Only(l), filepath.Join(dir, l.String())
		says := folder + " has the bindings"
		switch l {
		case spec.CPP:
			continue
		case spec.C:
			part, folder, says = languages&sdk.Native, dir, filepath.Join(dir, sdk.Include)+" has the headers"
		}
		files, err := sdk.Files(apis, part)
		if err != nil {
			return err
		}
		if err := sdk.Write(folder, files); err != nil {
			return err
		}
		fmt.Fprintf(c.App.Writer, "%s of %s\n", says, strings.Join(releases, ", "))
	}
	return nil
}

func writeGoSDK(c *cli.Context, dir string) error {
	if c.IsSet("api") {
		return cliapp.Misuse("--api is not for Go, where a host or plugin chooses its release in code")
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
