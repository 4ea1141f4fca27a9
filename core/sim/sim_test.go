package sim_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"abikit/core/sco"
	"abikit/core/sim"
	"abikit/internal/atomicfile"
	"abikit/sdk/go/scoapi"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// lender is a sco plugin whose service is in use from the start.
type lender struct{}

func (lender) Info() *scoapi.PluginInfo { return &scoapi.PluginInfo{APIMajor: 1, Name: "lender"} }
func (lender) Unload()                  {}

func (lender) Load(api *scoapi.API) error {
	provided := api.ProvideService("lender", 1<<16, api.Link().Bridge.Alloc(8))
	_, err := api.QueryService("lender", 1<<16)
	return errors.Join(provided, err)
}

func lenderOptions(t *testing.T) sim.Options {
	o := sim.Options{Path: filepath.Join(t.TempDir(), "lender")}
	ini := "id = lender\nname = x\nversion = 1\napi = 1.0\nkind = native\nentry = plugin.ini\n"
	must(t, atomicfile.Write(filepath.Join(o.Path, "plugin.ini"), []byte(ini), 0o644))
	o.Sco.StandIns = map[string]func() scoapi.Lifecycle{"lender": func() scoapi.Lifecycle { return lender{} }}
	return o
}

type opensOnce struct{ opened bool }

func (e *opensOnce) Open(*sco.Host) (sco.Hooks, error) {
	if e.opened {
		return sco.Hooks{}, errors.New("disk full")
	}
	e.opened = true
	return sco.Hooks{}, nil
}

func TestAServerWhoseRestartFailedStillCloses(t *testing.T) {
	o := lenderOptions(t)
	o.Sco.Extensions = []sco.Extension{new(opensOnce)}
	s, err := sim.Start(o)
	must(t, err)
	defer s.Close()
	if err := s.Refresh([]string{filepath.Join(s.Dir(), "lender")}); err == nil || err.Error() != "disk full" {
		t.Errorf("Refresh: %v", err)
	}
}

func TestAFailedStartLeavesNoFolder(t *testing.T) {
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	_, err := sim.Start(sim.Options{Sco: sco.Options{Capabilities: []string{"No Good"}}})
	if left, _ := os.ReadDir(temp); err == nil || len(left) > 0 {
		t.Errorf("Start gave %v and left %v", err, left)
	}
}

func TestTheConsoleTakesAScoCommandInAnyLetterCase(t *testing.T) {
	if output, _ := run(t, "SCO.Reload x"); !strings.Contains(output, "'x': no such plugin") {
		t.Errorf("the command did not run:\n%s", output)
	}
}
