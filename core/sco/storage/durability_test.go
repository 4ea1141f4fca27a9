//go:build !wine

package storage_test

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"abikit/core/sco/storage"
	"abikit/internal/testkit"
	"abikit/sdk/go/scoapi"
)

// sharedDir returns a folder that is the same in a child process.
func sharedDir(t *testing.T) string {
	const name = "ABIKIT_TEST_DATA"
	dir := cmp.Or(os.Getenv(name), t.TempDir())
	t.Setenv(name, dir)
	return dir
}

func TestKillLosesNoAcknowledgedWrite(t *testing.T) {
	dir := sharedDir(t)
	for range 3 {
		output, err := testkit.InChild(t, func() { writeUntilKilled(connect(t, dir, storage.Options{})) })
		if err == nil || strings.Count(output, "acknowledged") < 10 {
			t.Fatalf("%v\n%s", err, output)
		}
		c := connect(t, dir, storage.Options{})
		for line := range strings.Lines(output) {
			if key, ok := strings.CutPrefix(strings.TrimSpace(line), "acknowledged "); ok {
				if data, err := c.Get(key); !bytes.Equal(data, valueFor(key)) {
					t.Errorf("%s has %d bytes: %v", key, len(data), err)
				}
			}
		}
		c.selects("0,ok", "SELECT count(*) % 2, (SELECT * FROM pragma_integrity_check) FROM sco_kv WHERE key LIKE 'pair%'")
		c.host.Stop()
	}
}

func valueFor(key string) []byte { return bytes.Repeat([]byte(key), 500) }

func writeUntilKilled(c *client) {
	// An unfinished statement that writes must not put off the commits after it.
	c.run("CREATE TABLE IF NOT EXISTS t (n)")
	c.ok(c.Step(c.open("INSERT INTO t VALUES (1), (2) RETURNING n")))
	for i := 0; ; i++ {
		key := fmt.Sprint(os.Getpid(), ".", i)
		c.ok(c.Put(key, valueFor(key)))
		fmt.Println("acknowledged", key)
		c.ok(c.Begin())
		c.ok(c.Put("pair.a."+key, nil))
		c.ok(c.Put("pair.b."+key, valueFor("pair.b."+key)))
		c.ok(c.Commit())
		fmt.Println("acknowledged", "pair.b."+key)
		if i == 5 {
			self, err := os.FindProcess(os.Getpid())
			c.ok(err)
			time.AfterFunc(7*time.Millisecond, func() { self.Kill() })
		}
	}
}

// fill writes until it is refused, and returns how many writes went through.
func (c *client) fill() (n int, err error) {
	for ; n < 1000 && err == nil; n++ {
		err = c.Put(fmt.Sprint("fill", n), make([]byte, 50_000))
	}
	return n - 1, err
}

func TestQuota(t *testing.T) {
	c := connect(t, t.TempDir(), storage.Options{Quota: 256 << 10})
	c.ok(c.Begin())
	_, err := c.fill()
	c.gives(err, scoapi.TooMany, "quota")
	// SQLite has rolled back. The rest of the transaction must not go through alone.
	c.gives(c.Put("second half", nil), scoapi.Failed, "rolled back")
	c.gives(c.try("INSERT INTO sco_kv VALUES ('second half', '')"), scoapi.Failed)
	c.ok(c.Rollback())
	c.selects("0", "SELECT count(*) FROM sco_kv")

	n, err := c.fill()
	c.gives(err, scoapi.TooMany)
	c.selects("5", "SELECT count(*) FROM sco_kv")
	c.ok(c.Del("fill0"))
	c.ok(c.Put(fmt.Sprint("fill", n), make([]byte, 50_000)))
}

func TestAnotherProcessHoldsTheLock(t *testing.T) {
	c := connect(t, t.TempDir(), storage.Options{LockWait: 50 * time.Millisecond, TimeLimit: 20 * time.Millisecond})
	c.ok(c.Put("k", nil))
	other := c.outside("BEGIN IMMEDIATE")
	c.gives(c.Begin(), scoapi.Failed, "locked")
	c.gives(c.Put("k", nil), scoapi.Failed, "locked")
	c.selects("k", "SELECT key FROM sco_kv")
	c.ok(other.Exec("COMMIT"))
	c.ok(c.Begin())
}

func TestOpensAnExistingFileAsItIs(t *testing.T) {
	c := fresh(t)
	c.ok(os.MkdirAll(filepath.Dir(c.path), 0o777))
	c.ok(c.outside(`PRAGMA page_size = 1024;
		CREATE TABLE sco_kv(key TEXT PRIMARY KEY NOT NULL, value BLOB NOT NULL) WITHOUT ROWID;
		INSERT INTO sco_kv VALUES ('k', x'0102'); CREATE TABLE own(n); INSERT INTO own VALUES (5)`).Close())
	c.ok(c.Put("new", []byte{3}))
	c.selects("k,x0102,5 new,x03,5", "SELECT * FROM sco_kv, own")
}

func TestDamagedFileIsLeftAlone(t *testing.T) {
	c := fresh(t)
	c.ok(c.Put("k", make([]byte, 20_000)))
	c.host.Stop()
	sound, err := os.ReadFile(c.path)
	c.host.OK(err)
	for _, damaged := range [][]byte{
		[]byte(strings.Repeat("This is not a database.\n", 50)),
		sound[:len(sound)/2],
		append(sound[:4096:4096], bytes.Repeat([]byte{0xff}, len(sound)-4096)...),
	} {
		c.host.OK(os.WriteFile(c.path, damaged, 0o666))
		c.host.Start()
		_, err := c.Get("k")
		c.gives(err, scoapi.Failed, "database")
		c.gives(c.Put("k", nil), scoapi.Failed)
		c.gives(c.try("SELECT * FROM sco_kv"), scoapi.Failed)
		c.host.Stop()
		if after, err := os.ReadFile(c.path); !bytes.Equal(after, damaged) {
			t.Errorf("the file changed from %d to %d bytes: %v", len(damaged), len(after), err)
		}
	}
}
