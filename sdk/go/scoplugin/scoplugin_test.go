package scoplugin_test

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"abikit/core/sim"
	"abikit/core/sim/simtest"
	"abikit/sdk/go/scoapi"
	"abikit/sdk/go/scoplugin"
)

// start runs a plugin in a game that has no storage.
func start(t *testing.T, start func(*scoplugin.Host) error) *simtest.Game {
	return simtest.Sco(t, scoplugin.Plugin{Name: "p", Start: start}, func(o *sim.Options) { o.DataDir = "" })
}

func TestCommands(t *testing.T) {
	type mixed struct {
		Name  string `arg:"who" help:"a name"`
		Loud  bool
		Times uint8
		Ratio float32
	}
	var host *scoplugin.Host
	start(t, func(h *scoplugin.Host) error {
		host = h
		return errors.Join(
			scoplugin.Register(h, scoplugin.Command{Name: "p.echo"}, func(m mixed) (string, error) { return fmt.Sprint(m), nil }),
			scoplugin.Register(h, scoplugin.Command{Name: "p.fail"}, func(args struct{ How int }) (string, error) {
				return "half done", []error{errors.New("no luck"), fmt.Errorf("the map: %w", scoapi.NotFound), scoapi.TooMany}[args.How]
			}),
			scoplugin.Register(h, scoplugin.Command{Name: "p.gated", Capability: "flight"}, func(struct{}) (string, error) { return "", nil }))
	}).Run(
		"/invoke p.echo Ann true 255 0.5", `/expect OK "{Ann true 255 0.5}"`,
		"/invoke p.echo Ann true 256 0.5", `/expect BAD_ARG "times is out of range"`,
		"/invoke p.echo Ann true -1 0.5", `/expect BAD_ARG "times is out of range"`,
		"/invoke p.echo Ann true 1 1e300", `/expect BAD_ARG "ratio is out of range"`,
		"/invoke p.fail 0", `/expect FAILED "no luck"`,
		"/invoke p.fail 1", `/expect NOT_FOUND "the map: NOT_FOUND"`,
		"/invoke p.fail 2", `/expect TOO_MANY "half done"`,
		"/invoke p.gated", "/expect UNAVAILABLE",
	)

	all, _ := host.ListCommands()
	echo := slices.IndexFunc(all, func(c scoapi.Command) bool { return c.Name == "p.echo" })
	want := []scoapi.ArgDef{
		{Name: "who", Type: scoapi.ArgString, Help: "a name"}, {Name: "loud", Type: scoapi.ArgBool},
		{Name: "times", Type: scoapi.ArgInt}, {Name: "ratio", Type: scoapi.ArgFloat},
	}
	if got := all[echo].Args; !slices.Equal(got, want) {
		t.Errorf("the arguments are %v", got)
	}
	bad := scoplugin.Command{Name: "p.bad"}
	for want, err := range map[string]error{
		"make them the fields of a struct": scoplugin.Register(host, bad, func(int) (string, error) { return "", nil }),
		"the field List is a []int":        scoplugin.Register(host, bad, func(struct{ List []int }) (string, error) { return "", nil }),
		"the field n cannot be set":        scoplugin.Register(host, bad, func(a struct{ n int }) (string, error) { return fmt.Sprint(a.n), nil }),
		"command q.x: BAD_ARG":             scoplugin.Register(host, scoplugin.Command{Name: "q.x"}, func(struct{}) (string, error) { return "", nil }),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestEventsAndSettings(t *testing.T) {
	t.Chdir(t.TempDir())
	manifest := "id = p\nname = P\nversion = 1\napi = 1.1\nkind = native\nentry = p.dll\n[settings]\nspeed = int default 3\n"
	if err := os.WriteFile("plugin.ini", []byte(manifest), 0o644); err != nil {
		t.Fatal(err)
	}
	var times []uint32
	var ticks *scoplugin.Subscription
	game := start(t, func(host *scoplugin.Host) (err error) {
		settings, noSettings := host.Settings()
		_, noChanges := host.OnSettingChanged(func(c scoapi.SettingsChanged) {
			value, err := settings.GetInt(c.Name)
			host.Logf("%s.%s is %d, %v", c.Plugin, c.Name, value, err)
		})
		_, noReady := host.On("game.ready", func() { host.Logf("ready") })
		ticks, err = host.OnTick(func(now uint32) { times = append(times, now) })
		return errors.Join(err, noSettings, noChanges, noReady)
	})
	game.Run("/expect [p] ready")
	if first, again := ticks.Cancel(), ticks.Cancel(); first != nil || again != scoapi.NotFound {
		t.Errorf("cancelling gave %v, and then %v", first, again)
	}
	game.Run("/set p.speed 9", "/expect p.speed is 9, <nil>")
	if fmt.Sprint(times) != "[15 31]" {
		t.Errorf("heard the ticks %v", times)
	}
}
