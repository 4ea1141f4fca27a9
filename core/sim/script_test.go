package sim_test

import (
	"fmt"
	"strings"
	"testing"

	"abikit/core/sim"
	"abikit/internal/testkit"
)

func run(t testing.TB, script string) (output string, err error) {
	var out strings.Builder
	s, err := sim.Start(sim.Options{Output: &out})
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	err = s.RunScript("s.txt", strings.NewReader(script))
	return out.String(), err
}

func TestWrongLinesNameTheirPlaceAndFix(t *testing.T) {
	for script, want := range map[string]string{
		"\n/wiat 1":                        "s.txt:2: unknown verb /wiat: /help lists them",
		"/wait":                            "s.txt:1: usage: /wait FRAMES|TIME",
		"/wait -1":                         `"-1" is no number of frames`,
		"/wait 1m\n/realtime":              "s.txt:2: the game's clock is",
		"/pause now":                       "usage: /pause",
		"/status xml":                      "usage: /status [json]",
		"/connect 64 1 Ada":                `"64" is no slot: use 0 to 63`,
		"/connect 0 STEAM_1 Ada":           `"STEAM_1" is no steam id`,
		"/connect 0 1 A\n/connect 0 2 B":   "s.txt:2: slot 0 is taken by A",
		"/connect 0 1 A\n/connect 1 1 B":   "1 is connected already",
		"/event x a=\"b":                   "a quote is not closed",
		"/event x weapon=desert eagle":     `"eagle" is not KEY=VALUE`,
		"\xff\xfe/\x00q\x00":               "save the script as UTF-8",
		"# a comment\r/expect never\r":     "s.txt:1: a lone CR",
		"echo " + strings.Repeat("x", 2e6): "s.txt:1: the line is over",
	} {
		if _, err := run(t, script); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %s", script, err, want)
		}
	}
}

func TestLongOutputIsBoundedAndNeverPassesUnseen(t *testing.T) {
	var failures []string
	s, err := sim.Start(sim.Options{OnFailure: func(message string) { failures = append(failures, message) }})
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	s.Step("echo early")
	line := "echo " + strings.Repeat("x", 1<<19)
	for range 100 {
		s.Step(line)
	}
	if heap := testkit.LiveHeap(); heap > 30<<20 {
		t.Errorf("50 MiB of output left %d MiB in memory", heap>>20)
	}
	for _, line := range []string{"/expect-no early", "/expect early", "echo late", "/expect late", "/expect-no early"} {
		s.Step(line)
	}
	if len(failures) != 2 || !strings.Contains(failures[0], "cannot rule out") || !strings.Contains(failures[1], "last 8 MiB") {
		t.Errorf("the failures are %q", failures)
	}
}

func TestTheConsoleHoldsOnlySoManyVariables(t *testing.T) {
	var script strings.Builder
	for i := range 10_000 {
		fmt.Fprintf(&script, "sv_%d 1\n", i)
	}
	output, err := run(t, script.String())
	if err != nil || strings.Contains(output, "Unknown command 'sv_9000'") || !strings.Contains(output, "Unknown command 'sv_9999'") {
		t.Errorf("%v; the output ends in %s", err, output[len(output)-200:])
	}
}

func FuzzScript(f *testing.F) {
	f.Add("/connect 0 1 \x1b[2JAda\n/say 0 .ru plugin list\n/status\n/disconnect 0")
	f.Add("sv_x \"a;b\"; sv_x; kickid 9\r\n/event player_team userid=0 team=9\n/invoke sco.reload \"\"")
	f.Fuzz(func(t *testing.T, script string) {
		script = strings.NewReplacer("/wait", "/map", "/realtime", "/map", "/await", "/expect").Replace(script) // these take as long as they are told to
		if output, _ := run(t, script); strings.ContainsAny(output, "\x1b\r\x00") {
			t.Errorf("a control character reached the output: %q", output)
		}
	})
}

func TestARefusedCommandFailsUnlessItsAnswerIsExpected(t *testing.T) {
	for script, want := range map[string]int{
		"gp":                                         1,
		"GP\n/expect gp":                             1,
		"gp\n/expect Unknown command 'gp'":           0,
		"gp\ngp\n/expect Unknown command":            1,
		"gp\necho Unknown\n/expect 'gp'":             0,
		"gp\necho later\n/expect later":              1,
		"/invoke nope.x":                             1,
		"/invoke nope.x\n/expect invoke nope.x":      1,
		"/invoke nope.x\n/expect NOT_FOUND":          0,
		"/invoke sco.reload":                         1,
		"/set nope.x 1":                              1,
		"/set nope.x 1\n/expect failed":              0,
		"ru nope":                                    1,
		"ru plugin unload nope":                      1,
		"ru plugin frobnicate":                       1,
		"kickid 7":                                   1,
		"/connect 0 1 Ada\n/say 0 .ru nope\n/wait 1": 0, // chat is a player's, who may type anything
	} {
		s, err := sim.Start(sim.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if err := s.RunScript("s.txt", strings.NewReader(script)); err != nil || s.Failures() != want {
			t.Errorf("%q: %d failures, want %d; %v", script, s.Failures(), want, err)
		}
		s.Close()
	}
}

func TestWhatAScriptPrints(t *testing.T) {
	for script, want := range map[string]string{
		"help":                     "hint: /help lists the verbs",
		".rtv":                     "and then /say 0 .rtv",
		"wait 3":                   "hint: a verb starts with a slash: /wait",
		"/wait 10s\n/status":       "frame 642,",
		"/wait 1ms\n/status":       "frame 3,",
		"/wait 10m\n/expect never": "start the script with /realtime",
	} {
		if output, err := run(t, script); err != nil || !strings.Contains(output, want) || strings.Contains(output, "0 found") {
			t.Errorf("%q: %v; want %q in:\n%s", script, err, want, output)
		}
	}
}
