// Package cliapp is what the project's commands share on top of urfave/cli:
// flags on either side of the arguments, suggestions for mistyped words, help
// with examples, --version, shell completion, a manual page and the exit statuses.
//
// A command's ArgsUsage decides how many arguments it takes: each word is one, which
// may be left out if it is in brackets, and repeated if it has "...".
//
// An action's error decides the status. Nil is 0. [ErrShort] and [Short] are 1:
// the thing examined falls short. Any other error is 2: misuse, or input that
// could not be read.
package cliapp

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"abikit/internal/spec/diag"
)

// ErrShort ends a command with status 1 and no message, once it has printed
// its own findings.
var ErrShort = errors.New("the input falls short")

// Short makes err end the command with status 1.
func Short(err error) error { return shortError{err} }

type shortError struct{ error }

func (e shortError) Unwrap() error { return e.error }

// Misuse returns an error that also points the user to the command's help.
func Misuse(format string, args ...any) error { return misuseError{fmt.Errorf(format, args...)} }

type misuseError struct{ error }

// Choice is a string flag that takes one of a few values, which the shell
// also completes.
type Choice struct {
	cli.StringFlag
	Values []string
}

// RunAction refuses a value that is not listed.
func (f *Choice) RunAction(c *cli.Context) error {
	if value := c.String(f.Name); !slices.Contains(f.Values, value) {
		return Misuse("%s takes one of %s, not %q", dashed(f.Name), strings.Join(f.Values, ", "), value)
	}
	return f.StringFlag.RunAction(c)
}

// List is a repeatable flag whose usual values the shell completes.
type List struct {
	cli.StringSliceFlag
	Offer func() []string
}

// version is set for a release with -ldflags "-X abikit/internal/cliapp.version=1.2.3".
var version string

// Version returns the release or revision that the program was built from.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" && info.Main.Version != "(devel)" {
		return cmp.Or(info.Main.Version, "devel")
	}
	return cmp.Or(version, "devel")
}

// Main runs app on the process's arguments and exits.
func Main(app *cli.App) { os.Exit(Run(app, os.Args[1:])) }

// Run runs app on the words after the program's name, reports any error, and
// returns the exit status. An app can be run only once.
func Run(app *cli.App, words []string) int {
	app.Writer = cmp.Or(app.Writer, io.Writer(os.Stdout))
	app.ErrWriter = cmp.Or(app.ErrWriter, io.Writer(os.Stderr))
	app.HideHelp, app.HideVersion = true, true // parse answers for both
	app.DisableSliceFlagSeparator = true       // a path or a macro may hold a comma
	app.ExitErrHandler = func(*cli.Context, error) {}
	app.OnUsageError = usageError
	root := &cli.Command{
		Name: app.Name, Usage: app.Usage, UsageText: app.UsageText, Description: app.Description, ArgsUsage: app.ArgsUsage,
		Flags: app.Flags, Action: app.Action,
	}
	app.Commands = append(app.Commands, completionCommand(app.Name), manCommand(root))
	root.Subcommands = app.Commands
	prepare(root)

	if len(words) > 0 && words[0] == completeWord {
		complete(app, root, words[1:])
		return 0
	}
	line, err := parse(root, words)
	switch {
	case err != nil:
	case line.version:
		fmt.Fprintf(app.Writer, "%s %s (%s, %s/%s)\n", app.Name, Version(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
	case line.help:
		line.printHelp(app.Writer)
	case line.command().Action == nil:
		line.printHelp(app.ErrWriter)
		return 2
	default:
		err = app.Run(line.ordered())
	}
	return report(app, line, err)
}

func prepare(cmd *cli.Command) {
	cmd.HideHelp, cmd.OnUsageError = true, usageError
	for _, sub := range cmd.Subcommands {
		prepare(sub)
	}
}

func usageError(_ *cli.Context, err error, _ bool) error { return misuseError{err} }

func report(app *cli.App, line *commandLine, err error) int {
	switch {
	case err == nil:
		return 0
	case errors.Is(err, ErrShort):
		return 1
	case errors.As(err, new(diag.Diagnostics)): // editors follow a file and line only at the margin
		fmt.Fprintln(app.ErrWriter, err)
	default:
		fmt.Fprintf(app.ErrWriter, "%s: %v\n", app.Name, err)
	}
	if errors.As(err, new(misuseError)) {
		fmt.Fprintf(app.ErrWriter, "Run '%s --help' for usage.\n", line.name())
	}
	if errors.As(err, new(shortError)) {
		return 1
	}
	return 2
}
