package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"abikit/internal/build"
	"abikit/internal/cliapp"
	"abikit/internal/textlog"
)

func buildCommand() *cli.Command {
	return &cli.Command{
		Name:      "build",
		Usage:     "build a plugin from its sources",
		ArgsUsage: "[DIR...]",
		Description: cliapp.Describe(
			"Compiles the C, C++ or Go in DIR, with the flags that keep a library unloadable, or copies a\n"+
				"Lua script or a data pack. With a plugin.ini it is a sco plugin, and otherwise Ready Up's.\n"+
				"A folder of plugins stands for each of them.\n\n"+
				"CC, CXX, CPPFLAGS, CFLAGS, CXXFLAGS, LDFLAGS and LDLIBS are honoured, and so is\n"+
				"DIR/compile_flags.txt, with one flag a line. A compile error exits 1.",
			"ru build hello\tinto hello/build/plugins",
			"ru build hello -o plugins --release",
			"CC=x86_64-w64-mingw32-gcc ru build hello\ta DLL"),
		Flags: append([]cli.Flag{
			&cli.StringFlag{Name: "out", Aliases: []string{"o"}, Usage: "put the plugin in `PLUGINS_DIR`", DefaultText: "DIR/build/plugins", TakesFile: true},
			&cli.BoolFlag{Name: "release", Usage: "link the C++ runtime in, so that the plugin needs only glibc"},
			&cli.StringFlag{Name: "name", Usage: "call a Ready Up library `NAME`", DefaultText: "what it calls itself"},
			&cli.BoolFlag{Name: "verbose", Aliases: []string{"v"}, Usage: "show each command"},
		}, variantFlags(unoptimised)...),
		Action: buildPlugin,
	}
}

func buildPlugin(c *cli.Context) error {
	ctx, stop := signal.NotifyContext(c.Context, os.Interrupt)
	defer stop()
	options := build.Options{Variant: variantOf(c), Name: c.String("name"), Release: c.Bool("release"), Verbose: c.Bool("verbose"), Log: c.App.ErrWriter}
	given := c.Args().Slice()
	if len(given) == 0 {
		given = []string{"."}
	}
	notePassedOver(c, given)
	for _, path := range given {
		dirs := build.Projects(path)
		if options.Name != "" && (len(dirs) > 1 || len(given) > 1) {
			return cliapp.Misuse("--name is for one plugin")
		}
		for _, dir := range dirs {
			built, err := build.Install(ctx, dir, cmp.Or(c.String("out"), filepath.Join(path, "build", "plugins")), options)
			if errors.Is(err, build.ErrFailed) {
				return cliapp.Short(err)
			} else if err != nil {
				return err
			}
			fmt.Fprintln(c.App.Writer, "built", built)
		}
	}
	return nil
}

func notePassedOver(c *cli.Context, paths []string) {
	for _, note := range build.PassedOver(paths) {
		textlog.New(c.App.ErrWriter, "note: ").Print(note)
	}
}
