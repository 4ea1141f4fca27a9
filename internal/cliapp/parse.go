package cliapp

import (
	"cmp"
	"slices"
	"strings"

	"abikit/internal/lists"
	"abikit/internal/spec/diag"

	"github.com/urfave/cli/v2"
)

// commandLine is a command line sorted into its parts. cli stops reading flags
// at the first argument, so it is handed the parts in the order that it needs.
type commandLine struct {
	path          []*cli.Command // from the program down
	flags, args   []string
	help, version bool
	awaiting      cli.Flag // the last word is this flag, without its value
}

func (l *commandLine) command() *cli.Command { return l.path[len(l.path)-1] }

func (l *commandLine) names() []string {
	var names []string
	for _, cmd := range l.path {
		names = append(names, cmd.Name)
	}
	return names
}

func (l *commandLine) name() string { return strings.Join(l.names(), " ") }

func (l *commandLine) ordered() []string {
	return slices.Concat(l.names(), l.flags, []string{"--"}, l.args)
}

// parse returns as much of the line as it understood, even with an error.
func parse(root *cli.Command, words []string) (*commandLine, error) {
	l := &commandLine{path: []*cli.Command{root}}
	for i, word := range words {
		var err error
		switch {
		case l.awaiting != nil:
			l.flags[len(l.flags)-1] += "=" + word
			l.awaiting = nil
		case word == "--":
			l.args = append(l.args, words[i+1:]...)
			return l, l.check()
		case word == "-h" || word == "--help" || word == "-help":
			l.help = true
		case word == "--version" || word == "-version":
			l.version = true
		case len(word) > 1 && word[0] == '-':
			err = l.addFlag(word)
		default:
			err = l.addWord(word)
		}
		if err != nil {
			return l, err
		}
	}
	return l, l.check()
}

func (l *commandLine) addWord(word string) error {
	cmd := l.command()
	switch sub := cmd.Command(word); {
	case len(cmd.Subcommands) == 0:
		l.args = append(l.args, word)
	case sub != nil:
		l.path = append(l.path, sub)
	case word == "help":
		l.help = true
	default:
		return Misuse("unknown command %q%s", word, suggest(word, commandNames(cmd)))
	}
	return nil
}

func (l *commandLine) addFlag(word string) error {
	name, _, hasValue := strings.Cut(strings.TrimPrefix(word[1:], "-"), "=")
	flag := findFlagBelow(l.command(), name)
	if short := findFlagBelow(l.command(), word[1:2]); flag == nil && takesValue(short) {
		// As for a C compiler: -Iinclude, -DNAME=1.
		flag, word, hasValue = short, word[:2]+"="+word[2:], true
	}
	if flag == nil {
		return l.unknownFlag(name)
	}
	l.flags = append(l.flags, word)
	if takesValue(flag) && !hasValue {
		l.awaiting = flag
	}
	return nil
}

// check looks at the flags again, now that it is known whose they are. It also
// gives each its first name, since cli refuses a mix of a flag's names.
func (l *commandLine) check() error {
	if l.help {
		return nil
	}
	if l.awaiting != nil {
		return Misuse("%s needs a value", l.flags[len(l.flags)-1])
	}
	for i, word := range l.flags {
		word = strings.TrimLeft(word, "-")
		name, _, _ := strings.Cut(word, "=")
		flag := findFlag(l.command(), name)
		if flag == nil {
			return l.unknownFlag(name)
		}
		l.flags[i] = dashed(flag.Names()[0]) + word[len(name):]
	}
	return l.countArgs()
}

func (l *commandLine) countArgs() error {
	usage := l.command().ArgsUsage
	required, _, _ := strings.Cut(usage, "[")
	switch most := len(strings.Fields(usage)); {
	case l.version:
	case len(l.args) < len(strings.Fields(required)):
		return Misuse("missing argument: expected %s", usage)
	case len(l.args) > most && !strings.Contains(usage, "..."):
		return Misuse("unexpected argument %q", l.args[most])
	}
	return nil
}

func (l *commandLine) unknownFlag(name string) error {
	return Misuse("unknown flag %s%s", dashed(name), suggest(dashed(name), flagNames(l.command())))
}

func findFlag(cmd *cli.Command, name string) cli.Flag {
	return lists.Find(cmd.Flags, func(flag cli.Flag) bool { return slices.Contains(flag.Names(), name) })
}

// findFlagBelow also looks in the commands under cmd, since a flag may come before its command.
func findFlagBelow(cmd *cli.Command, name string) cli.Flag {
	flag := findFlag(cmd, name)
	for _, sub := range cmd.Subcommands {
		flag = cmp.Or(flag, findFlagBelow(sub, name))
	}
	return flag
}

func takesValue(flag cli.Flag) bool {
	f, ok := flag.(cli.DocGenerationFlag)
	return ok && f.TakesValue()
}

func dashed(name string) string {
	if len(name) == 1 {
		return "-" + name
	}
	return "--" + name
}

func commandNames(cmd *cli.Command) []string {
	var names []string
	for _, sub := range cmd.VisibleCommands() {
		names = append(names, sub.Name)
	}
	return names
}

func flagNames(cmd *cli.Command) []string {
	var names []string
	for _, flag := range cmd.VisibleFlags() {
		for _, name := range flag.Names() {
			names = append(names, dashed(name))
		}
	}
	return append(names, "--help")
}

func suggest(word string, names []string) string {
	if name := diag.Nearest(word, slices.Values(names)); name != "" {
		return "; did you mean " + name + "?"
	}
	return ""
}
