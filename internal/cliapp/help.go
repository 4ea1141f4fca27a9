package cliapp

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/urfave/cli/v2"
)

// Describe makes a command's Description from its text and examples. A tab in
// an example sets a comment apart from the command line.
func Describe(text string, examples ...string) string {
	var b strings.Builder
	section(&b, "Examples", examples)
	return strings.TrimSpace(strings.TrimSpace(text) + "\n" + b.String())
}

func (l *commandLine) printHelp(w io.Writer) {
	cmd := l.command()
	fmt.Fprintf(w, "%s: %s\n", l.name(), cmd.Usage)
	section(w, "Usage", l.usage())

	var commands, flags []string
	for _, sub := range cmd.VisibleCommands() {
		commands = append(commands, sub.Name+"\t"+sub.Usage)
	}
	section(w, "Commands", commands)

	for _, flag := range cmd.VisibleFlags() {
		flags = append(flags, describeFlag(flag))
	}
	flags = append(flags, "--help, -h\tshow this help")
	if len(l.path) == 1 {
		flags = append(flags, "--version\tshow the version")
	}
	section(w, "Flags", flags)

	if cmd.Description != "" {
		fmt.Fprintf(w, "\n%s\n", cmd.Description)
	}
}

func (l *commandLine) usage() []string {
	cmd := l.command()
	if cmd.UsageText != "" {
		return strings.Split(cmd.UsageText, "\n")
	}
	var forms []string
	if cmd.Action != nil {
		form := strings.TrimSpace(l.name() + " " + cmd.ArgsUsage)
		if len(cmd.Flags) > 0 {
			form += " [flags]"
		}
		forms = append(forms, form)
	}
	if len(cmd.Subcommands) > 0 {
		forms = append(forms, l.name()+" COMMAND")
	}
	return forms
}

// describeFlag is cli's own line, less what it repeats or need not say.
func describeFlag(flag cli.Flag) string {
	names, usage, _ := strings.Cut(flag.String(), "\t")
	if once, _, repeats := strings.Cut(names, " [ "); repeats {
		names, usage = once, usage+" (may be repeated)"
	}
	return names + "\t" + strings.Replace(usage, " (default: false)", "", 1)
}

// section prints rows under a title, lining up what follows a tab.
func section(w io.Writer, title string, rows []string) {
	if len(rows) == 0 {
		return
	}
	fmt.Fprintf(w, "\n%s:\n", title)
	table := tabwriter.NewWriter(w, 0, 0, 3, ' ', 0)
	for _, row := range rows {
		fmt.Fprintf(table, "  %s\n", row)
	}
	table.Flush()
}
