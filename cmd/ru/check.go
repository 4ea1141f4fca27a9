package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/urfave/cli/v2"

	"abikit/core/sco/manifest"
	"abikit/internal/check"
	"abikit/internal/cliapp"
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
		ArgsUsage: "PLUGIN",
		Description: cliapp.Describe(
			"PLUGIN is a Ready Up library, a sco plugin's folder or a source folder. Checks its files, then\n"+
				"loads, exercises, reloads and unloads a scratch copy in a child process, on the newest core\n"+
				"and on every older one. The exercise is --script, the folder's scenario.txt, or else a use of\n"+
				"all that the plugin registers. The plugin runs with your rights: this is no sandbox.\n\n"+
				"Exits 1 if there is an error. Warnings and notes do not count.",
			"ru check plugins/hello.so",
			"ru check hello\tbuild a source folder and play its scenario",
			"ru check plugins/greeter --cap teleport --format json"),
		Flags: []cli.Flag{
			&cliapp.Choice{StringFlag: cli.StringFlag{Name: "format", Value: "text", Usage: "write the report as `FORMAT`"}, Values: []string{"text", "json"}},
			&cli.BoolFlag{Name: "json", Usage: "the same as --format json"},
			&cli.StringFlag{Name: "script", Usage: "exercise the plugin with `FILE`, or with standard input for -", TakesFile: true},
			&cli.StringSliceFlag{Name: "cap", Usage: "turn on the sco capability `NAME`"},
			&cli.GenericFlag{Name: "timeout", Value: &seconds{check.DefaultTimeout}, Usage: "stop the run on a core after `TIME`, such as 90, 2m or 500ms"},
			&cli.BoolFlag{Name: "no-run", Usage: "check only the files, and run none of the plugin's code"},
		},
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
	report, err := check.Run(ctx, c.Args().First(), options)
	if err != nil {
		return err
	}
	write := report.WriteText
	if c.Bool("json") || c.String("format") == "json" {
		write = report.WriteJSON
	}
	if err := write(c.App.Writer); err != nil || report.Verdict != check.Fail {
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

// seconds is a flag's time above zero, in which a bare number counts seconds.
type seconds struct{ time.Duration }

func (s *seconds) Set(text string) (err error) {
	s.Duration, err = time.ParseDuration(text)
	if err != nil {
		s.Duration, err = time.ParseDuration(text + "s")
	}
	if err != nil || s.Duration <= 0 {
		return errors.New("give a time above zero, such as 90, 2m or 500ms")
	}
	return nil
}
