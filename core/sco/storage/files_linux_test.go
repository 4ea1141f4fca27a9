package storage_test

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"abikit/core/sco/storage"
	"abikit/internal/testkit"
	"abikit/sdk/go/scoapi"
)

func TestLinksAreRefused(t *testing.T) {
	for _, suffix := range []string{"", "-wal", "-shm"} {
		c := fresh(t)
		target := filepath.Join(t.TempDir(), "target")
		c.ok(os.MkdirAll(filepath.Dir(c.path), 0o777))
		c.ok(os.Symlink(target, c.path+suffix))
		c.gives(c.Put("k", nil), scoapi.Failed, "is a link")
		if _, err := os.Stat(target); err == nil {
			t.Errorf("p.db%s was followed", suffix)
		}
		c.host.Stop()
	}
}

// A limit on the size of files makes writes fail part-way, as a full disk does.
func TestFailingDiskDestroysNothing(t *testing.T) {
	dir := sharedDir(t)
	output, err := testkit.InChild(t, func() {
		c := connect(t, dir, storage.Options{})
		c.ok(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 300_000, Max: 300_000}))
		n, err := c.fill()
		c.gives(err, scoapi.Failed, "disk I/O error")
		c.selects(fmt.Sprint(n), "SELECT count(*) FROM sco_kv")
		fmt.Println(n)
	})
	var written int
	if _, scanErr := fmt.Sscan(output, &written); err != nil || scanErr != nil || written == 0 {
		t.Fatalf("%v\n%s", err, output)
	}
	c := connect(t, dir, storage.Options{})
	c.selects(fmt.Sprint(written, ",ok"), "SELECT count(*), (SELECT * FROM pragma_integrity_check) FROM sco_kv")
	c.ok(c.Put("after", nil))
}
