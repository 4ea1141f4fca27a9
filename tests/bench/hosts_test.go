//go:build linux

package bench

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"abikit/core/ru"
	"abikit/core/sco"
	"abikit/core/sco/settings"
	"abikit/internal/atomicfile"
	"abikit/internal/testkit"
	"abikit/sdk/go/cabi"
	"abikit/sdk/go/scoapi"
)

// host is either plugin system, running its benchmark plugin.
type host interface {
	frame()
	// listen brings the number of callbacks in a frame up to n.
	listen(n int)
	// time has the plugin make a call many times, and returns the nanoseconds for one.
	time(call string, onWorker bool, bareExport uintptr) float64
}

var hosts = []struct {
	name  string
	start func(testing.TB) host
}{
	{"ru", func(t testing.TB) host { return startRU(t, 1) }},
	{"sco", startSco},
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type ruHost struct {
	*ru.Host
	t   testing.TB
	dir string
	log bytes.Buffer
}

type onePlayer []ru.Player

func (p onePlayer) Players() []ru.Player { return p }

func ruName(i int) string { return fmt.Sprintf("bench%03d", i) }

// installRU fills dir with copies of the Ready Up plugin, each under its own name.
func installRU(t testing.TB, dir string, plugins int) {
	library, err := os.ReadFile(testkit.File(t, "testdata/ru.c", "-O2"))
	must(t, err)
	for i := range plugins {
		must(t, os.WriteFile(filepath.Join(dir, ruName(i)+".so"), bytes.ReplaceAll(library, []byte("bench___"), []byte(ruName(i))), 0o755))
	}
}

func startRU(t testing.TB, plugins int) *ruHost {
	dir := t.TempDir()
	installRU(t, dir, plugins)
	h := &ruHost{t: t, dir: dir}
	var err error
	h.Host, err = ru.New(ru.Options{PluginsDir: dir, Log: &h.log, Game: ru.Game{Players: onePlayer{{SteamID: 7, Name: "Ada"}}}})
	must(t, err)
	t.Cleanup(func() { h.Close() })
	h.frame()
	if h.Failures() > 0 {
		t.Fatal(h.log.String())
	}
	return h
}

func (h *ruHost) frame() { h.Frame(true) }

func (h *ruHost) listen(n int) {
	h.Console(fmt.Sprint("listen ", n-1))
	h.frame()
}

func (h *ruHost) time(call string, onWorker bool, bareExport uintptr) float64 {
	h.log.Reset()
	h.Console(fmt.Sprintln("time", call, cabi.Bool[int32](onWorker), bareExport))
	h.frame()
	h.frame() // runs what was posted
	_, took, _ := strings.Cut(h.log.String(), "took ")
	took, _, _ = strings.Cut(took, "\n")
	return positive(h.t, took)
}

func positive(t testing.TB, text string) float64 {
	n, err := strconv.ParseFloat(text, 64)
	if err != nil || n <= 0 {
		t.Fatalf("the plugin measured %q", text)
	}
	return n
}

type scoHost struct {
	*sco.Host
	t testing.TB
}

const scoSettings = "[settings]\nfov = float default 90\n"

func startSco(t testing.TB) host { return startScoWith(t, sco.Options{Dir: t.TempDir()}) }

// startScoWith adds the C plugin to a host's folder.
func startScoWith(t testing.TB, o sco.Options) scoHost {
	dir := o.Dir
	testkit.Install(t, testkit.File(t, "testdata/sco.c", "-O2"), filepath.Join(dir, "bench", "bench.dll"))
	must(t, atomicfile.Write(filepath.Join(dir, "bench", "plugin.ini"),
		[]byte("id=bench\nname=Bench\nversion=1\napi=1.1\nkind=native\nentry=bench.dll\n"+scoSettings), 0o644))
	o.Enabled, o.Log, o.Capabilities, o.Extensions = true, io.Discard, []string{"teleport"}, []sco.Extension{settings.New(nil)}
	h, err := sco.Start(o)
	must(t, err)
	t.Cleanup(func() { h.Stop() })
	return scoHost{h, t}
}

func (h scoHost) frame() { h.Tick(1) }

func (h scoHost) listen(n int) {
	result, _ := h.Invoke("bench.listen", scoapi.Arg{I: int64(n)})
	must(h.t, result.Err())
}

func (h scoHost) time(call string, onWorker bool, bareExport uintptr) float64 {
	_, took := h.Invoke("bench.time", scoapi.Arg{Type: scoapi.ArgString, S: cabi.Some(call)},
		scoapi.Arg{I: cabi.Bool[int64](onWorker)}, scoapi.Arg{I: int64(bareExport)})
	h.frame() // runs what was posted
	return positive(h.t, took)
}
