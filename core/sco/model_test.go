package sco_test

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"abikit/core/sco"
	"abikit/core/sco/manifest"
)

// After any edits, a refreshed host must stand where a new one would, and no
// plugin may ever run without those it requires.
func TestRefreshAndReloadAgreeWithAFreshStart(t *testing.T) {
	flag.Set("rapid.seed", "1")
	flag.Set("rapid.checks", "30")
	ids := strings.Fields("a b c d e")
	rapid.Check(t, func(random *rapid.T) {
		r := newRig(t)
		r.opts.Scripts = scripts{r}
		edit := func(id string, script string) {
			requires := rapid.SliceOfNDistinct(rapid.SampledFrom(ids), 0, 2, rapid.ID).Draw(random, "requires")
			if rapid.IntRange(0, 5).Draw(random, "cycles") < 5 {
				requires = slices.DeleteFunc(requires, func(provider string) bool { return provider <= id })
			}
			r.manifest(id, manifest.Lua, "main.lua", strings.Join(requires, ","))
			r.write(id+"/main.lua", "")
			switch rapid.IntRange(0, 9).Draw(random, "mishap") {
			case 7:
				r.write(id+"/main.lua", script)
			case 8:
				r.write(id+"/plugin.ini", "oops")
			case 9:
				r.ok(os.RemoveAll(r.path(id)))
			}
		}
		for _, id := range ids {
			edit(id, "raises")
		}

		running, violation := map[string][]string{}, ""
		r.opts.OnChange = func(p sco.PluginInfo) {
			delete(running, p.ID)
			if p.State == "loaded" {
				running[p.ID] = p.After
			}
			for id, providers := range running {
				for _, provider := range providers {
					if _, ok := running[provider]; !ok {
						violation = fmt.Sprintf("%s ran without %s", id, provider)
					}
				}
			}
		}
		r.start()
		for range 4 {
			id := rapid.SampledFrom(ids).Draw(random, "edited")
			edit(id, "") // after a script that raises, the previous one would run again
			r.Refresh(id)
			r.Reload(rapid.SampledFrom(ids).Draw(random, "reloaded"))
		}
		got := r.Report()
		r.ok(r.Stop())
		want := r.start().Report()
		r.ok(r.Stop())
		if !slices.Equal(got, want) || violation != "" {
			random.Fatalf("%s\ngot  %q\nwant %q", violation, got, want)
		}
	})
}
