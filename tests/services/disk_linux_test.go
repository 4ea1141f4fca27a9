package services

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"

	"abikit/core/sco/storage"
	"abikit/internal/testkit"
)

// fill uses up the disk's bytes, and perhaps its files too. It returns a folder to remove.
func (p *puppet) fill(dir string, files bool) string {
	ballast := filepath.Join(dir, "ballast")
	p.OK(os.Mkdir(ballast, 0o777))
	err := os.WriteFile(filepath.Join(ballast, "big"), make([]byte, 1<<20), 0o666)
	for i := 0; files; i++ {
		err = os.WriteFile(filepath.Join(ballast, strconv.Itoa(i)), nil, 0o666)
		files = err == nil
	}
	if !errors.Is(err, syscall.ENOSPC) {
		p.t.Fatalf("filling the disk: %v", err)
	}
	return ballast
}

func TestFullDisk(t *testing.T) {
	inCAndLua(t, func(t *testing.T, isScript bool) {
		testkit.OnSmallDisk(t, func(dir string) {
			p := startPuppet(t, isScript, dir, storage.Options{})
			p.OK(p.settings.Set("p", "speed", "7"))
			p.play("put k v 4096", "exec CREATE TABLE t AS SELECT 3")
			for _, outOfFiles := range []bool{false, true} {
				p.OK(p.Stop())
				ballast := p.fill(dir, outOfFiles)
				p.Start().Replies("OK 7", "p.speed")
				p.play("put k other 0 => too_many", "del k => too_many", "exec DELETE FROM t => too_many", "get k => ok v 4", "rows SELECT * FROM t => ok 1 3")
				if p.settings.Set("p", "speed", "8") == nil {
					t.Error("a setting was saved on a full disk")
				}
				p.OK(os.RemoveAll(ballast))
				p.play("put later v 0", "del later")
			}

			// The disk fills under a running host, whose log then cannot be copied back.
			p.play("put logged v 8192")
			p.fill(dir, false)
			p.play("put big v 204800 => too_many", "get logged => ok v 8")
			p.Start().Replies("OK 7", "p.speed")
			p.play("get logged => ok v 8", "get big => not_found")
		})
	})
}
