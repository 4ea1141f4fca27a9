package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/urfave/cli/v2"

	"abikit/core/sco/manifest"
	"abikit/internal/check"
	"abikit/internal/cliapp"
	"abikit/internal/console"
	"abikit/internal/textlog"
	"abikit/internal/trial"
)

// trialCommand makes the process the child that runs the plugin.
func trialCommand() *cli.Command {
	return &cli.Command{Name: "serve-trial", Hidden: true, Action: func(*cli.Context) error { return check.Serve(os.Stdin) }}
}

func checkCommand() *cli.Command {
	return &cli.Command{
		Name:      "check",
		Usage:     "tell whether a plugin is safe to ship",
		ArgsUsage: "PATH...",
		Description: cliapp.Describe(
			"A PATH is a Ready Up library, a sco plugin's folder, a source folder, or a folder of those.\n"+
				"Checks each plugin's files, then loads, exercises, reloads and unloads a scratch copy in a child\n"+
				"process, with the others beside it, on the newest core and on every older one. It plays the\n"+
				"folder's scenario.txt, and then uses all that the plugin registers. The plugin runs with your\n"+
				"rights: this is no sandbox.\n\n"+
				"Exits 1 if there is an error, or a plugin could not be run. Warnings and notes do not count.",
			"ru check plugins/hello.so",
			"ru check hello\tbuild a source folder and play its scenario",
			"ru check shop bank --sanitize address\ttwo plugins together, with memory errors caught",
			"ru check plugins/greeter --cap teleport --format json"),
		Flags: append([]cli.Flag{
			&cliapp.Choice{StringFlag: cli.StringFlag{Name: "format", Value: "text", Usage: "write the report as `FORMAT`"}, Values: []string{"text", "json"}},
			&cli.BoolFlag{Name: "json", Usage: "the same as --format json"},
			&cli.StringFlag{Name: "script", Usage: "play `FILE`, or standard input for -, in place of each scenario.txt", TakesFile: true},
			&cli.StringSliceFlag{Name: "cap", Usage: "turn on the sco capability `NAME`"},
			&cli.GenericFlag{Name: "timeout", Value: &seconds{check.DefaultTimeout}, Usage: "stop each run after `TIME`, such as 90, 2m or 500ms"},
			&cli.BoolFlag{Name: "no-run", Usage: "check only the files, and run none of the plugin's code"},
		}, variantFlags(unoptimised)...),
		Action: checkPlugin,
	}
}

func checkPlugin(c *cli.Context) error {
	options, err := checkOptions(c)
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(c.Context, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	notePassedOver(c, c.Args().Slice())
	reports, err := check.Run(ctx, c.Args().Slice(), options)
	if err != nil {
		return err
	}
	if c.Bool("json") || c.String("format") == "json" {
		err = reports.WriteJSON(c.App.Writer)
	} else {
		var text bytes.Buffer // A log would not tell of a failed write.
		reports.Print(textlog.New(console.Painted(&text), ""))
		_, err = text.WriteTo(c.App.Writer)
	}
	if err != nil || reports.Verdict == check.Pass || reports.Verdict == check.StaticOnly && options.NoRun {
		return err
	}
	return cliapp.ErrShort
}

func checkOptions(c *cli.Context) (options check.Options, err error) {
	self, err := os.Executable()
	if err != nil {
		return options, err
	}
	options = check.Options{
		Child:        []string{self, trialCommand().Name},
		Capabilities: c.StringSlice("cap"),
		Timeout:      c.Generic("timeout").(*seconds).Duration,
		Variant:      variantOf(c),
		NoRun:        c.Bool("no-run"),
		BuildLog:     c.App.ErrWriter,
	}
	for _, name := range options.Capabilities {
		if !manifest.ValidName(name) {
			return options, cliapp.Misuse("--cap %q: a name is parts of [a-z0-9_] joined by dots", name)
		}
	}
	if c.IsSet("script") {
		name, script, err := openScript(c.String("script"))
		if err != nil {
			return options, err
		}
		defer script.Close()
		options.Scenario = &trial.Scenario{Name: name}
		options.Scenario.Text, err = io.ReadAll(script)
		if err != nil {
			return options, fmt.Errorf("--script: %w", err)
		}
	}
	return options, nil
}
