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
		"/wait":                            "s.txt:1: usage: /wait FRAMES",
		"/wait -1":                         `"-1" is no number of frames`,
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
		script = strings.NewReplacer("/wait", "/map", "/await", "/expect").Replace(script) // these take as long as they are told to
		if output, _ := run(t, script); strings.ContainsAny(output, "\x1b\r\x00") {
			t.Errorf("a control character reached the output: %q", output)
		}
	})
}
