package services

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"abikit/core/sco"
	"abikit/core/sco/lua"
	"abikit/core/sco/settings"
	"abikit/core/sco/storage"
	"abikit/internal/testkit"
	"abikit/internal/testkit/scotest"
	"abikit/sdk/go/cabi"
	"abikit/sdk/go/scoapi"
)

// puppet is a host with testdata/puppet.c or puppet.lua, as the plugin p.
type puppet struct {
	*scotest.Host
	t        *testing.T
	isScript bool
	settings *settings.Service
	path     string // of its database
}

func inCAndLua(t *testing.T, test func(t *testing.T, isScript bool)) {
	t.Run("c", func(t *testing.T) { test(t, false) })
	t.Run("lua", func(t *testing.T) {
		testkit.SkipWithout(t, "liblua5.4", lua.Available() == nil)
		test(t, true)
	})
}

func startPuppet(t *testing.T, isScript bool, dataDir string, opts storage.Options) *puppet {
	store := storage.New(dataDir, opts)
	p := &puppet{t: t, isScript: isScript, settings: settings.New(store), path: filepath.Join(dataDir, "storage", "p.db")}
	p.Host = scotest.New(t, sco.Options{Extensions: []sco.Extension{store, p.settings}, Scripts: lua.New(lua.Options{Time: time.Minute})})
	const declared = "[settings]\nspeed = int default 5"
	if isScript {
		source, err := os.ReadFile("testdata/puppet.lua")
		p.OK(err)
		p.Script("p", string(source), declared)
	} else {
		p.Library("p", testkit.File(t, "testdata/puppet.c", "-w"), declared)
	}
	p.Start()
	return p
}

// obey has the plugin make some calls in one entry, and returns what it was told.
func (p *puppet) obey(calls ...string) (told []string) {
	p.Expect(p.Logged())
	p.Invoke("p.obey", scoapi.Arg{Type: scoapi.ArgString, S: cabi.Some(strings.Join(calls, "\n") + "\n")})
	for line := range strings.Lines(p.Logged()) {
		answer, ok := strings.CutPrefix(line, "[p] told ")
		if ok {
			told = append(told, strings.TrimSpace(answer))
		}
	}
	return told
}

// play makes calls, each followed by the start of the answer that it must get: "get k => not_found".
// Without one, it must succeed.
func (p *puppet) play(lines ...string) {
	p.t.Helper()
	for _, line := range lines {
		call, want, given := strings.Cut(line, " => ")
		if !given {
			want = "ok"
		}
		told := p.obey(call)
		if len(told) != 1 || !strings.HasPrefix(told[0]+" ", want+" ") {
			p.t.Fatalf("%s: got %q, want %q\n%s", call, told, want, p.Logged())
		}
	}
}

// diskUse returns the size of the plugin's files.
func (p *puppet) diskUse() (total int64) {
	for _, suffix := range []string{"", "-wal", "-shm"} {
		if info, err := os.Stat(p.path + suffix); err == nil {
			total += info.Size()
		}
	}
	return total
}
