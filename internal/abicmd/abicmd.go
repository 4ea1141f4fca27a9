// Package abicmd is the abi command, which reviews changes to an ABI.
//
// Both programs have it. ru is linked against glibc, since it loads plugins;
// abigen is linked against nothing, so it also runs in the smallest CI image.
package abicmd

import (
	"os"
	"strings"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"abikit"
	"abikit/internal/cliapp"
	"abikit/internal/spec"
	"abikit/internal/versions/render"
	"abikit/internal/versions/review"
)

// Command returns the command as the named program offers it.
func Command(program string) *cli.Command {
	commands := []*cli.Command{diffCommand(), logCommand(), explainCommand()}
	for _, c := range commands {
		c.Description = strings.ReplaceAll(c.Description, "ru abi ", program+" abi ")
	}
	return &cli.Command{Name: "abi", Usage: "review changes to an ABI", Subcommands: commands}
}

func logCommand() *cli.Command {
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
			entries, err := newReviewer().Log(c.Args().First())
			if err != nil {
				return err
			}
			_, err = c.App.Writer.Write(render.Log(entries, renderOptions(c)))
			return err
		},
	}
}

func explainCommand() *cli.Command {
	return &cli.Command{
		Name:         "explain",
		Usage:        "describe a rule, or list them all",
		ArgsUsage:    "[RULE]",
		Description:  cliapp.Describe("A rule's ID stands in brackets after each finding.", "ru abi explain tail-padding"),
		BashComplete: cliapp.Offer(review.RuleIDs),
		Action: func(c *cli.Context) error {
			text := render.RuleList()
			if id := c.Args().First(); id != "" {
				text = render.Explain(id)
				if text == nil {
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

// ReleasesFlag returns a flag that takes releases, which the shell completes.
func ReleasesFlag(name, usage string) cli.Flag {
	return &cliapp.List{StringSliceFlag: cli.StringSliceFlag{Name: name, Usage: usage}, Offer: releaseNames}
}

// LanguagesFlag returns --lang, which [Languages] reads.
func LanguagesFlag(byDefault string) cli.Flag {
	usage := "write bindings in `LANGUAGES`, from " + strings.Join(spec.LanguageWords, ",")
	return &cliapp.List{
		StringSliceFlag: cli.StringSliceFlag{Name: "lang", Usage: usage, DefaultText: byDefault},
		Offer:           func() []string { return spec.LanguageWords },
	}
}

// Languages returns those that --lang names, or none without it.
func Languages(c *cli.Context) (set spec.Languages, err error) {
	for _, list := range c.StringSlice("lang") {
		for word := range strings.SplitSeq(list, ",") {
			l, ok := spec.ParseLanguage(strings.TrimSpace(word))
			if !ok {
				return 0, cliapp.Misuse("--lang cannot be %q; choose from %s", word, strings.Join(spec.LanguageWords, ", "))
			}
			set = set.With(l)
		}
	}
	return set, nil
}

func formatFlag(formats ...string) cli.Flag {
	usage := "print as `FORMAT`: " + strings.Join(formats, ", ")
	return &cliapp.Choice{StringFlag: cli.StringFlag{Name: "format", Value: formats[0], Usage: usage}, Values: formats}
}

func renderOptions(c *cli.Context) render.Options {
	opts := render.Options{Format: render.Format(c.String("format"))}
	if out, ok := c.App.Writer.(*os.File); ok && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" {
		opts.Colour = term.IsTerminal(int(out.Fd()))
	}
	return opts
}
