package main

import (
	"errors"
	"os"
	"runtime"
	"runtime/debug"
	"strings"

	"abikit"
	"abikit/internal/cliapp"
	"abikit/spec"
	"abikit/versions/diff"
	"abikit/versions/render"
	"abikit/versions/review"
	"github.com/urfave/cli/v2"
	"golang.org/x/term"
)

func abiCommand() *cli.Command {
	return &cli.Command{
		Name:        "abi",
		Usage:       "review changes to an ABI",
		Subcommands: []*cli.Command{abiDiffCommand(), abiLogCommand(), abiExplainCommand()},
	}
}

func abiDiffCommand() *cli.Command {
	return &cli.Command{
		Name:      "diff",
		Usage:     "say whether a change breaks plugins",
		ArgsUsage: "[OLD NEW]",
		Description: cliapp.Describe(
			"A side is a spec, a C header, a release or a git revision. With no sides, the last release is\n"+
				"compared with the working spec or, if nothing is pending, with the release before it.\n"+
				"The status is 1 for an unwaived break within one major, or a change that cannot be judged.",
			"ru abi diff\twhat the next release changes",
			"ru abi diff ru@1.6 ru@1.22",
			"ru abi diff old/api.h new/api.h -I new/include",
			"ru abi diff git:main spec/abi.yaml --format markdown\ta pull request's comment"),
		Flags: []cli.Flag{
			formatFlag("text", "json", "markdown", "github"),
			&cli.StringSliceFlag{Name: "I", Usage: "search `DIR` for included headers", TakesFile: true},
			&cli.StringSliceFlag{Name: "D", Usage: "define `MACRO` or MACRO=VALUE in headers"},
			&cli.StringFlag{Name: "waivers", Usage: "accept the findings that `FILE` lists", TakesFile: true},
			&cliapp.Choice{
				StringFlag: cli.StringFlag{Name: "fail-on", Value: "breaking", Usage: "the mildest `VERDICT` that fails: breaking or source"},
				Values:     []string{"breaking", "source"},
			},
		},
		BashComplete: cliapp.Offer(releaseNames),
		Action:       abiDiff,
	}
}

func abiDiff(c *cli.Context) error {
	if c.NArg() != 0 && c.NArg() != 2 {
		return cliapp.Misuse("expected two sides or none, got %d", c.NArg())
	}
	postponeGC()
	reviewer := newReviewer()
	reviewer.IncludeDirs, reviewer.Defines = c.StringSlice("I"), c.StringSlice("D")
	if file := c.String("waivers"); file != "" {
		data, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		if reviewer.Waivers, err = review.ParseWaivers(file, data); err != nil {
			return cliapp.Unprefixed(err)
		}
	}
	compare := reviewer.Pending
	if c.NArg() == 2 {
		compare = func() (*diff.Report, error) { return reviewer.Compare(c.Args().Get(0), c.Args().Get(1)) }
	}
	report, err := compare()
	if err != nil {
		return positioned(err)
	}
	opts := renderOptions(c)
	if _, err := c.App.Writer.Write(render.Report(report, opts)); err != nil {
		return err
	}
	if len(report.Failures(opts.FailOn)) > 0 {
		return cliapp.ErrShort
	}
	return nil
}

// postponeGC puts the first collection off until the heap holds 128 MiB, which
// few reviews reach; one that does goes on with the usual setting. Nearly all
// that a review allocates lives to its end, so earlier collections free little.
func postponeGC() {
	const firstHeap, firstHeapAtDefault = 128, 4 // MiB
	if os.Getenv("GOGC") == "" {
		usual := debug.SetGCPercent(100 * firstHeap / firstHeapAtDefault)
		runtime.AddCleanup(new(*int), func(percent int) { debug.SetGCPercent(percent) }, usual)
	}
}

func abiLogCommand() *cli.Command {
	return &cli.Command{
		Name:        "log",
		Usage:       "list what each minor added",
		ArgsUsage:   "[API]",
		Description: cliapp.Describe("The changelog comes from the frozen releases, newest first.", "ru abi log sco", "ru abi log --format markdown"),
		Flags:       []cli.Flag{formatFlag("text", "json", "markdown")},
		BashComplete: cliapp.Offer(func() []string {
			apis, _ := newReviewer().Names()
			return apis
		}),
		Action: func(c *cli.Context) error {
			if err := cliapp.Args(c, 0, 1); err != nil {
				return err
			}
			entries, err := newReviewer().Log(c.Args().First())
			if err != nil {
				return positioned(err)
			}
			_, err = c.App.Writer.Write(render.Log(entries, renderOptions(c)))
			return err
		},
	}
}

func abiExplainCommand() *cli.Command {
	return &cli.Command{
		Name:         "explain",
		Usage:        "describe a rule, or list them all",
		ArgsUsage:    "[RULE]",
		Description:  cliapp.Describe("A rule's ID stands in brackets after each finding.", "ru abi explain tail-padding"),
		BashComplete: cliapp.Offer(review.RuleIDs),
		Action: func(c *cli.Context) error {
			if err := cliapp.Args(c, 0, 1); err != nil {
				return err
			}
			text := render.RuleList()
			if id := c.Args().First(); id != "" {
				if text = render.Explain(id); text == nil {
					return cliapp.Misuse("there is no rule %q; %s", id, review.SuggestRule(id))
				}
			}
			_, err := c.App.Writer.Write(text)
			return err
		},
	}
}

func newReviewer() *review.Reviewer { return &review.Reviewer{Embedded: abikit.Files} }

func releaseNames() []string {
	_, releases := newReviewer().Names()
	return releases
}

func releasesFlag(name, usage string) cli.Flag {
	return &cliapp.List{StringSliceFlag: cli.StringSliceFlag{Name: name, Usage: usage}, Offer: releaseNames}
}

func formatFlag(formats ...string) cli.Flag {
	usage := "print as `FORMAT`: " + strings.Join(formats, ", ")
	return &cliapp.Choice{StringFlag: cli.StringFlag{Name: "format", Value: formats[0], Usage: usage}, Values: formats}
}

func renderOptions(c *cli.Context) render.Options {
	opts := render.Options{Format: render.Format(c.String("format")), FailOn: diff.Breaking}
	if c.String("fail-on") == "source" {
		opts.FailOn = diff.Source
	}
	if out, ok := c.App.Writer.(*os.File); ok && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" {
		opts.Colour = term.IsTerminal(int(out.Fd()))
	}
	return opts
}

// positioned lets an error that begins with a file and line print as it is.
func positioned(err error) error {
	if errors.As(err, new(spec.Diagnostics)) {
		return cliapp.Unprefixed(err)
	}
	return err
}
