package sim_test

import (
	"os"
	"path/filepath"
	"testing"

	"abikit/core/sco"
	"abikit/core/sim"
)

func TestAPluginRunsThroughALinkToItsFolder(t *testing.T) {
	o, link := lenderOptions(t), filepath.Join(t.TempDir(), "link")
	must(t, os.Symlink(o.Path, link))
	o.Path = link
	s, err := sim.Start(o)
	must(t, err)
	defer s.Close()
	if all := s.Sco().Plugins(); len(all) != 1 || all[0].State != sco.Loaded {
		t.Errorf("the plugins are %v", all)
	}
	if s.Skips(filepath.Join(s.Dir(), "lender", "lists")) || !s.Skips(filepath.Join(s.Dir(), "lender2")) {
		t.Error("a watcher would not follow just the plugin's folder")
	}
}
