package storage_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"abikit/core/sco/storage"
	"abikit/sdk/go/scoapi"
)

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
	c.host.Expect("[storage] p: cannot open p.db")
}
