package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"abikit/internal/atomicfile"
	"abikit/internal/cliapp"
	"abikit/internal/spec/cimport"
	"github.com/urfave/cli/v2"
)

func importCommand() *cli.Command {
	return &cli.Command{
		Name:      "import",
		Usage:     "make a spec from existing C headers",
		ArgsUsage: "HEADER...",
		Description: cliapp.Describe(`
The spec has an API for each header, and keeps names and comments. Given successive
releases of one header, import works out which of them added what. Whatever a spec
cannot model is kept as C and listed with its position. No C compiler is needed.

For a header that someone else owns, give --meanings. The spec then names the header,
and holds only what C cannot say.`,
			"abigen import include/audio.h -o abi.yaml",
			"abigen import v1.0/audio.h v1.1/audio.h v1.2/audio.h -o abi.yaml\twith its history",
			"abigen import --meanings '<ladspa.h>' -o abi.yaml\tfor an installed header",
			"abigen import -I third_party -D AUDIO_EXPERIMENTAL audio.h audio_ext.h\tto standard output"),
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "output", Aliases: []string{"o"}, Usage: "write the spec to `FILE`", DefaultText: "standard output", TakesFile: true},
			&cli.BoolFlag{Name: "force", Usage: "replace FILE if it exists"},
			&cli.StringSliceFlag{Name: "include", Aliases: []string{"I"}, Usage: "look for includes in `DIR`"},
			&cli.StringSliceFlag{Name: "define", Aliases: []string{"D"}, Usage: "define `MACRO`, as NAME or NAME=VALUE"},
			&cli.BoolFlag{Name: "meanings", Usage: "leave the declarations in the headers, and write only their meanings"},
			&cli.BoolFlag{Name: "releases", Usage: "the headers are successive releases of one, oldest first"},
			&cli.BoolFlag{Name: "together", Usage: "the headers make up one release"},
		},
		Action: importHeaders,
	}
}

func importHeaders(c *cli.Context) error {
	grouping := cimport.Guess
	switch {
	case c.Bool("releases") && c.Bool("together"):
		return cliapp.Misuse("give --releases or --together, not both")
	case c.Bool("releases") && c.Bool("meanings"):
		return cliapp.Misuse("--meanings describes one release; freeze it, and then put the next in its place")
	case c.Bool("releases"):
		grouping = cimport.Releases
	case c.Bool("together"):
		grouping = cimport.Together
	}
	output := c.String("output")
	if info, err := os.Stat(output); err == nil && info.Size() > 0 && !c.Bool("force") {
		return fmt.Errorf("%s exists; name another file, or replace it with --force", output)
	}
	var text []byte
	var notes []cimport.Note
	var err error
	if opts := (cimport.Options{IncludeDirs: c.StringSlice("include"), Defines: c.StringSlice("define")}); c.Bool("meanings") {
		text, notes, err = cimport.Starter(c.Args().Slice(), filepath.Dir(output), opts)
	} else {
		text, notes, err = cimport.Import(c.Args().Slice(), grouping, opts)
	}
	if errors.Is(err, cimport.ErrAmbiguous) {
		return cliapp.Misuse("%v; say which with --releases or --together", err)
	} else if err != nil {
		return err
	}
	for _, note := range notes {
		fmt.Fprintln(c.App.ErrWriter, note)
	}
	if output == "" {
		_, err = c.App.Writer.Write(text)
		return err
	}
	if err := atomicfile.Write(output, text, 0o644); err != nil {
		return err
	}
	fmt.Fprintln(c.App.Writer, "wrote", output)
	return nil
}
