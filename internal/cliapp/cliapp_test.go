package cliapp_test

import (
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"abikit/internal/cliapp"
	"abikit/internal/spec"
	"abikit/internal/spec/diag"
	"abikit/internal/testkit"
	"github.com/urfave/cli/v2"
)

func run(words ...string) (status int, stdout, stderr string) {
	var out, errs strings.Builder
	diff := &cli.Command{
		Name: "diff", Usage: "compare two things", ArgsUsage: "OLD NEW",
		Description: cliapp.Describe("Says what changed.", "tool abi diff a b\tthe usual way"),
		Flags: []cli.Flag{
			&cliapp.Choice{StringFlag: cli.StringFlag{Name: "format", Value: "text"}, Values: []string{"text", "json"}},
			&cli.StringSliceFlag{Name: "include", Aliases: []string{"I"}, Usage: "search `DIR`"},
			&cli.BoolFlag{Name: "quiet"},
			&cliapp.List{StringSliceFlag: cli.StringSliceFlag{Name: "as"}, Offer: func() []string { return []string{"old", "new"} }},
		},
		BashComplete: cliapp.Offer(func() []string { return []string{"v1", "v2", "head", "ru@1.1", "ru@2.0"} }),
		Action: func(c *cli.Context) error {
			fmt.Fprintf(c.App.Writer, "%q %s %q %t", c.Args().Slice(), c.String("format"), c.StringSlice("include"), c.Bool("quiet"))
			return map[string]error{
				"silent":  cliapp.ErrShort,
				"short":   cliapp.Short(errors.New("too old")),
				"located": cliapp.Short(diag.Diagnostics{{Pos: spec.Pos{File: "a.h", Line: 1, Column: 1}, Message: "too old", Rule: "age"}}),
				"broken":  errors.New("cannot read"),
			}[c.Args().First()]
		},
	}
	app := &cli.App{
		Name: "tool", Usage: "does things", Writer: &out, ErrWriter: &errs,
		Commands: []*cli.Command{
			{Name: "abi", Subcommands: []*cli.Command{diff}},
			{Name: "build", ArgsUsage: "[DIR...]", Action: func(*cli.Context) error { return nil }},
		},
	}
	return cliapp.Run(app, words), out.String(), errs.String()
}

func TestRun(t *testing.T) {
	for _, c := range []struct {
		line           string
		status         int
		stdout, stderr string
	}{
		{"abi diff a b", 0, `["a" "b"] text [] false`, ""},
		{"--format json abi diff a --quiet b -I x,y -Iz --include=w", 0, `["a" "b"] json ["x,y" "z" "w"] true`, ""},
		{"abi diff - -- --quiet", 0, `["-" "--quiet"] text [] false`, ""},
		{"abi diff help h -I --quiet", 0, `["help" "h"] text ["--quiet"] false`, ""},
		{"abi diff silent b", 1, "silent", ""},
		{"abi diff short b", 1, "short", "tool: too old\n"},
		{"abi diff located b", 1, "located", "a.h:1:1: error: too old [age]\n"},
		{"abi diff broken b", 2, "broken", "tool: cannot read\n"},
		{"abi diff a", 2, "", "tool: missing argument: expected OLD NEW\nRun 'tool abi diff --help' for usage.\n"},
		{"build", 0, "", ""},
		{"build a b c", 0, "", ""},
		{"abi diff --version", 0, "tool devel", ""},
		{"abi diff a b c", 2, "", `tool: unexpected argument "c"`},
		{"abi diff a b --format", 2, "", "tool: --format needs a value"},
		{"abi diff a b --format xml", 2, "", `tool: --format takes one of text, json, not "xml"`},
		{"abi diff a b --fromat json", 2, "", "tool: unknown flag --fromat; did you mean --format?"},
		{"abi diff a b --quiet=maybe", 2, "", `tool: invalid boolean value "maybe"`},
		{"--quiet build", 2, "", "tool: unknown flag --quiet\n"},
		{"biuld", 2, "", `tool: unknown command "biuld"; did you mean build?`},
		{"xyzzy", 2, "", "tool: unknown command \"xyzzy\"\n"},
		{"-- build", 2, "", `tool: unexpected argument "build"`},
		{"abi", 2, "", "tool abi: "},
		{"--version", 0, "tool " + cliapp.Version() + " (go", ""},
		{"help abi diff", 0, "Examples:\n  tool abi diff a b   the usual way\n", ""},
		{"abi diff a -h", 0, "search DIR (may be repeated)\n", ""},
		{"completion csh", 2, "", `tool: there is no completion for "csh"`},
	} {
		status, stdout, stderr := run(strings.Fields(c.line)...)
		if status != c.status || !strings.Contains(stdout, c.stdout) || !strings.HasPrefix(stderr, c.stderr) ||
			(stdout == "") != (c.stdout == "") || (stderr == "") != (c.stderr == "") {
			t.Errorf("tool %s: status %d, stdout %q, stderr %q; want %d, %q, %q", c.line, status, stdout, stderr, c.status, c.stdout, c.stderr)
		}
	}
}

func TestComplete(t *testing.T) {
	for line, want := range map[string]string{
		"":                      "abi build completion",
		"abi d":                 "diff",
		"abi diff a --f":        "--format",
		"abi diff --format ":    "text json",
		"abi diff --format = j": "json",
		"abi diff -I ":          "",
		"abi diff v":            "v1 v2",
		"abi diff --as o":       "old",
		"abi diff ru@1":         "ru@1.1",
		"abi diff ru @ 1":       "@1.1",
		"abi diff ru @":         "@1.1 @2.0",
		"completion ":           "bash fish zsh",
	} {
		_, stdout, _ := run(append([]string{"__complete"}, strings.Split(line, " ")...)...)
		if got := strings.Join(strings.Fields(stdout), " "); got != want {
			t.Errorf("completing %q gives %q, want %q", line, got, want)
		}
	}
}

func TestBashScriptPassesWordsAndReadsLines(t *testing.T) {
	testkit.Need(t, "bash")
	_, script, _ := run("completion", "bash")
	out, err := exec.Command("bash", "-c", script+`
		tool() { printf '[%s]\n' "$@"; }
		COMP_WORDS=(tool abi "a b" "" later) COMP_CWORD=3
		_tool_complete
		printf '%s;' "${COMPREPLY[@]}"`).CombinedOutput()
	if want := "[__complete];[abi];[a b];[];"; err != nil || string(out) != want {
		t.Errorf("got %q, %v; want %q", out, err, want)
	}
}

func FuzzRun(f *testing.F) {
	f.Add("abi diff -Ia --format=json -- a b")
	f.Add("__complete abi diff --= -")
	f.Fuzz(func(t *testing.T, line string) {
		if status, _, stderr := run(strings.Split(line, " ")...); status == 2 && stderr == "" {
			t.Errorf("%q failed without a message", line)
		}
	})
}
