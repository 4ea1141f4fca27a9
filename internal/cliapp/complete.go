package cliapp

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
)

// completeWord starts the hidden command line on which a shell asks what could
// stand in place of the last word.
const completeWord = "__complete"

// Each script falls back on file names when the program offers nothing.
var completionScripts = map[string]string{
	"bash": `_PROGRAM_complete() {
    local IFS=$'\n'
    COMPREPLY=($("${COMP_WORDS[0]}" __complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null))
}
complete -o default -F _PROGRAM_complete PROGRAM
`,
	"zsh": `#compdef PROGRAM
_PROGRAM() {
    local -a found
    found=(${(f)"$("${words[1]}" __complete "${(@)words[2,CURRENT]}" 2>/dev/null)"})
    if (( $#found )); then compadd -a found; else _files; fi
}
if [[ $funcstack[1] == _PROGRAM ]]; then _PROGRAM "$@"; else compdef _PROGRAM PROGRAM; fi
`,
	"fish": `function __PROGRAM_complete
    set -l words (commandline -opc)
    set -l last (commandline -ct)
    set -l found ($words[1] __complete $words[2..] "$last" 2>/dev/null)
    if set -q found[1]
        printf '%s\n' $found
    else
        __fish_complete_path "$last"
    end
end
complete -c PROGRAM -f -a '(__PROGRAM_complete)'
`,
}

func completionCommand(program string) *cli.Command {
	shells := slices.Sorted(maps.Keys(completionScripts))
	return &cli.Command{
		Name:      "completion",
		Usage:     "print a shell's completion script",
		ArgsUsage: strings.Join(shells, "|"),
		Description: Describe("",
			fmt.Sprintf("source <(%s completion bash)\tin ~/.bashrc", program),
			fmt.Sprintf("source <(%s completion zsh)\tin ~/.zshrc, after compinit", program),
			fmt.Sprintf("%s completion fish | source\tin ~/.config/fish/config.fish", program)),
		BashComplete: Offer(func() []string { return shells }),
		Action: func(c *cli.Context) error {
			script, ok := completionScripts[c.Args().First()]
			if !ok {
				return Misuse("there is no completion for %q, only for %s", c.Args().First(), strings.Join(shells, ", "))
			}
			_, err := fmt.Fprint(c.App.Writer, strings.ReplaceAll(script, "PROGRAM", program))
			return err
		},
	}
}

// Offer makes a command's BashComplete, which serves every shell, from a list
// of the arguments that it could take.
func Offer(arguments func() []string) cli.BashCompleteFunc {
	return func(c *cli.Context) { fmt.Fprintln(c.App.Writer, strings.Join(arguments(), "\n")) }
}

// complete prints the words that the last of words could become.
func complete(app *cli.App, root *cli.Command, words []string) {
	if len(words) == 0 {
		return
	}
	last := words[len(words)-1]
	// bash splits --flag=value into three words.
	words = slices.DeleteFunc(slices.Clone(words[:len(words)-1]), func(w string) bool { return w == "=" })
	if last == "=" {
		last = ""
	}
	// It splits api@1.0 too, and keeps what stands before the @.
	kept := ""
	if n := len(words); n > 0 && words[n-1] == "@" {
		words, last = words[:n-1], "@"+last
	}
	if n := len(words); n > 0 && strings.HasPrefix(last, "@") {
		words, kept, last = words[:n-1], words[n-1], words[n-1]+last
	}
	line, _ := parse(root, words) // an unfinished line is no error here
	for _, candidate := range line.candidates(last) {
		if strings.HasPrefix(candidate, last) {
			fmt.Fprintln(app.Writer, candidate[len(kept):])
		}
	}
}

func (l *commandLine) candidates(last string) []string {
	cmd := l.command()
	switch flag := l.awaiting.(type) {
	case *Choice:
		return flag.Values
	case *List:
		return flag.Offer()
	}
	switch {
	case l.awaiting != nil:
		return nil
	case strings.HasPrefix(last, "-"):
		return flagNames(cmd)
	case cmd.BashComplete != nil:
		var offered strings.Builder
		cmd.BashComplete(cli.NewContext(&cli.App{Writer: &offered}, nil, nil))
		return strings.Fields(offered.String())
	}
	return commandNames(cmd)
}
