package abicmd

import (
	"cmp"
	"os"
	"runtime"
	"runtime/debug"
	"strings"

	"abikit/internal/cliapp"
	"abikit/internal/sourcetree"
	"abikit/internal/versions/diff"
	"abikit/internal/versions/render"
	"abikit/internal/versions/review"
	"github.com/urfave/cli/v2"
)

func diffCommand() *cli.Command {
	return &cli.Command{
		Name:      "diff",
		Usage:     "say whether a change breaks plugins",
		ArgsUsage: "[OLD [NEW]]",
		Description: cliapp.Describe(`
A side is a spec, a C header, a folder of headers, a release or a git revision. NEW is the
working tree unless it is given. With no sides, the last release is compared with the working
spec or, if nothing is pending, with the release before it. A project can keep its headers,
its waivers and these flags in `+review.SettingsName+`.
The status is 1 for an unwaived break, or a change that cannot be judged, within one major.`,
			"ru abi diff\twhat the next release changes",
			"ru abi diff git:v1.4.0\tthe working tree against a tag",
			"ru abi diff ru@1.6 ru@1.22",
			"ru abi diff old/include new/include --exclude draft --target linux",
			"ru abi diff git:main include/api.h --format markdown\ta pull request's comment"),
		Flags: []cli.Flag{
			formatFlag("text", "json", "markdown", "github"),
			&cli.BoolFlag{Name: "all", Usage: "list every finding, however many there are"},
			&cli.StringSliceFlag{Name: "I", Usage: "search `DIR` for included headers", TakesFile: true},
			&cli.StringSliceFlag{Name: "D", Usage: "define `MACRO` or MACRO=VALUE in headers"},
			&cliapp.List{
				StringSliceFlag: cli.StringSliceFlag{Name: "target", Usage: "judge only `TARGET`: " + strings.Join(review.TargetNames(), ", ")},
				Offer:           review.TargetNames,
			},
			&cli.StringSliceFlag{Name: "exclude", Usage: "leave out the headers and folders that match `GLOB`"},
			&cli.BoolFlag{Name: "require-bump", Usage: "fail if something was added and no version went up"},
			&cli.StringFlag{Name: "waivers", Usage: "accept the findings that `FILE` lists", TakesFile: true},
			&cliapp.Choice{
				StringFlag: cli.StringFlag{Name: "fail-on", Value: "breaking", Usage: "the mildest `VERDICT` that fails: breaking or source"},
				Values:     []string{"breaking", "source"},
			},
			&cli.StringFlag{Name: "settings", Usage: "read the settings in `FILE`", DefaultText: "the nearest " + review.SettingsName, TakesFile: true},
		},
		BashComplete: cliapp.Offer(releaseNames),
		Action:       runDiff,
	}
}

func runDiff(c *cli.Context) (err error) {
	if c.NArg() == 2 && c.Args().Get(1) == "" { // an unset variable in a script
		return cliapp.Misuse("the new side is empty")
	}
	postponeGC()
	reviewer := newReviewer()
	reviewer.Settings, err = settings(c)
	if err != nil {
		return err
	}
	compare := reviewer.Pending
	if c.NArg() > 0 {
		compare = func() (*diff.Report, error) { return reviewer.Compare(c.Args().Get(0), c.Args().Get(1)) }
	}
	report, err := compare()
	if err != nil {
		return err
	}
	opts := renderOptions(c)
	opts.FailOn, opts.All = cmp.Or(reviewer.FailOn, diff.Breaking), c.Bool("all")
	opts.Targets, opts.Settings = reviewer.InReview(), reviewer.File
	if top := cmp.Or(sourcetree.Checkout("."), os.Getenv("GITHUB_WORKSPACE")); top != "" && opts.Format == render.GitHub {
		tree := sourcetree.OnDisk(top)
		opts.FromTop = func(file string) string { return tree.Local(tree.Name(file)) }
	}
	if _, err := c.App.Writer.Write(render.Report(report, opts)); err != nil {
		return err
	}
	if len(report.Failures(opts.FailOn)) > 0 {
		return cliapp.ErrShort
	}
	return nil
}

// settings returns the project's settings with the flags on top. A flag adds to
// a list, except that --target replaces it.
func settings(c *cli.Context) (s review.Settings, err error) {
	if c.IsSet("settings") {
		s, err = review.LoadSettings(c.String("settings"))
	} else {
		s, err = review.FindSettings()
	}
	if err != nil {
		return s, err
	}
	s.IncludeDirs = append(c.StringSlice("I"), s.IncludeDirs...)
	s.Defines = append(s.Defines, c.StringSlice("D")...)
	for _, glob := range c.StringSlice("exclude") {
		if err := review.CheckGlob(glob); err != nil {
			return s, cliapp.Misuse("--exclude: %v", err)
		}
		s.Exclude = append(s.Exclude, glob)
	}
	if c.IsSet("target") {
		s.Targets = nil
		for name := range strings.SplitSeq(strings.Join(c.StringSlice("target"), ","), ",") {
			if err := s.AddTarget(strings.TrimSpace(name)); err != nil {
				return s, cliapp.Misuse("%v; %s", err, review.SuggestTarget(name))
			}
		}
	}
	if c.IsSet("require-bump") {
		s.RequireBump = c.Bool("require-bump")
	}
	if c.IsSet("fail-on") {
		s.FailOn = review.Thresholds[c.String("fail-on")]
	}
	if file := c.String("waivers"); file != "" {
		waivers, err := review.LoadWaivers(file)
		s.Waivers = append(s.Waivers, waivers...)
		return s, err
	}
	return s, nil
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
