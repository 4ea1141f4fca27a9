//go:build linux

// Package soak runs both hosts for many frames of reloads, faults and worker threads.
package soak

import (
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"abikit/core/sim"
	"abikit/internal/testkit"
)

var (
	frames = flag.Int("frames", 50_000, "how long to run; .ci/run asks for a million")
	seed   = flag.Uint64("seed", 1, "seed of the random steps")
)

const pluginsPerAPI = 3

// What the design retains: a handle and a table for each load, and the mapped
// image and its record for each fault.
const (
	heapPerLoad      = 512
	heapPerFault     = 4096
	mappingsPerFault = 6
	heapSlack        = 2 << 20 // queues and maps that reach their full size late
	mappingSlack     = 48      // the stacks and heaps of threads that start late
)

type soak struct {
	*testing.T
	*sim.Server
	random        *rand.Rand
	loads, faults int
}

func TestSoak(t *testing.T) {
	dir := t.TempDir()
	for i := range pluginsPerAPI {
		ru, sco := fmt.Sprint("ru", i), fmt.Sprint("sco", i)
		testkit.Install(t, testkit.File(t, "testdata/soak.c", "-DREADY_UP", `-DNAME="`+ru+`"`), filepath.Join(dir, ru+".so"))
		testkit.Install(t, testkit.File(t, "testdata/soak.c", `-DNAME="`+sco+`"`), filepath.Join(dir, sco, "p.dll"))
		manifest := "id=" + sco + "\nname=Soak\nversion=1\napi=1.1\nkind=native\nentry=p.dll\n"
		if err := os.WriteFile(filepath.Join(dir, sco, "plugin.ini"), []byte(manifest), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	server, err := sim.Start(sim.Options{Path: dir, Output: complaints{t}})
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	s := &soak{T: t, Server: server, random: rand.New(rand.NewPCG(*seed, 0))}

	s.run(*frames / 10)
	before, loads, faults := s.usage(), s.loads, s.faults
	s.run(*frames - *frames/10)
	after, loads, faults := s.usage(), s.loads-loads, s.faults-faults

	t.Logf("over %d loads and %d faults: %+v, then %+v", loads, faults, before, after)
	if server.Failures() != s.faults {
		t.Errorf("%d failures for %d faults", server.Failures(), s.faults)
	}
	if after.heap-before.heap > loads*heapPerLoad+faults*heapPerFault+heapSlack ||
		after.mappings-before.mappings > faults*mappingsPerFault+mappingSlack || after.descriptors > before.descriptors {
		t.Error("more is retained than the design allows")
	}
}

// complaints fails the test on a line that reports a lost task or an unmet expectation.
type complaints struct{ t *testing.T }

func (c complaints) Write(line []byte) (int, error) {
	if bytes.Contains(line, []byte("LOST")) || bytes.Contains(line, []byte("FAIL")) {
		c.t.Errorf("%s", line)
	}
	return len(line), nil
}

func (s *soak) run(frames int) {
	for frames > 0 && !s.Failed() {
		n := 1 + s.random.IntN(1000)
		for range n {
			s.Frame()
		}
		frames -= n
		s.step()
	}
}

func (s *soak) do(lines ...string) {
	for _, line := range lines {
		if err := s.Step(line); err != nil {
			s.Fatal(err)
		}
	}
}

func (s *soak) step() {
	isRU, i := s.random.IntN(2) == 0, s.random.IntN(pluginsPerAPI)
	name, command := fmt.Sprint("sco", i), fmt.Sprint("sco", i, ".do ")
	if isRU {
		name = fmt.Sprint("ru", i)
		command = name + " "
	}
	switch action := s.random.IntN(20); {
	case action < 8:
		s.do(command+"stop", "/wait 1", command+"count", "/expect all ran")
		return
	case action == 8:
		s.faults++
		s.do(command+[]string{"segv", "abort", "overflow"}[s.random.IntN(3)], `/expect crashed inside plugin "`+name+`"`)
	case action == 9 && isRU:
		s.do("ru plugin unload "+name, "/expect unloaded "+name)
	case !isRU && action < 16:
		s.loads++
		s.do("sco.reload "+name, "/expect OK")
		return
	}
	s.loads++
	changed, loaded := filepath.Join(s.Dir(), name, "p.dll"), name+" 1 native loaded"
	if isRU {
		changed, loaded = filepath.Join(s.Dir(), name+".so"), "loaded "+name
	}
	if err := s.Refresh([]string{changed}); err != nil {
		s.Fatal(err)
	}
	s.do("/status", "/expect "+loaded)
}

type usage struct{ heap, mappings, descriptors int }

func (s *soak) usage() usage {
	heap := testkit.LiveHeap()
	maps, _ := os.ReadFile("/proc/self/maps")
	descriptors, err := os.ReadDir("/proc/self/fd")
	if err != nil {
		s.Fatal(err)
	}
	return usage{heap, bytes.Count(maps, []byte("\n")), len(descriptors)}
}
