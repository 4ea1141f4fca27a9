package cliapp

import (
	"fmt"
	"io"
	"strings"

	"github.com/urfave/cli/v2"
)

func manCommand(program *cli.Command) *cli.Command {
	return &cli.Command{
		Name:   "man",
		Usage:  "print the manual page",
		Hidden: true,
		Action: func(c *cli.Context) error {
			fmt.Fprintf(c.App.Writer, ".TH %s 1 \"\" \"abikit %s\"\n.SH NAME\n%s \\- %s\n", strings.ToUpper(program.Name), Version(), program.Name, roff(program.Usage))
			(&commandLine{path: []*cli.Command{program}}).printManual(c.App.Writer)
			return nil
		},
	}
}

// printManual gives each command a section with what its help says.
func (l *commandLine) printManual(w io.Writer) {
	cmd, heading := l.command(), "SYNOPSIS"
	if len(l.path) > 1 {
		heading = strings.ToUpper(l.name())
	}
	fmt.Fprintf(w, ".SH %s\n", heading)
	for _, form := range l.usage() {
		fmt.Fprintf(w, "\\fB%s\\fR\n.br\n", roff(form))
	}
	if len(l.path) > 1 {
		fmt.Fprintf(w, ".PP\n%s%s.\n", strings.ToUpper(cmd.Usage[:1]), roff(cmd.Usage[1:]))
	}
	for _, flag := range cmd.VisibleFlags() {
		names, usage, _ := strings.Cut(describeFlag(flag), "\t")
		fmt.Fprintf(w, ".TP\n\\fB%s\\fR\n%s\n", roff(names), roff(usage))
	}
	if cmd.Description != "" { // its lines are laid out already
		fmt.Fprintf(w, ".PP\n.nf\n%s\n.fi\n", roff(cmd.Description))
	}
	for _, sub := range cmd.VisibleCommands() {
		(&commandLine{path: append(l.path[:len(l.path):len(l.path)], sub)}).printManual(w)
	}
}

// roff keeps text from being read as markup, and keeps a command fit to be copied.
func roff(text string) string {
	return strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, "`", `\(ga`, "~", `\(ti`, "^", `\(ha`, "\n.", "\n\\&.").Replace("\n" + text)[1:]
}
