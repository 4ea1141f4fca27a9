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
	c.gives(err, scoapi.TooMany, "or the disk is full; the transaction was rolled back")
	// SQLite has rolled back. The rest of the transaction must not go through alone.
	c.gives(c.Put("second half", nil), scoapi.Failed, "rolled back")
	c.gives(c.try("INSERT INTO sco_kv VALUES ('second half', '')"), scoapi.Failed)
	_, err = c.Get("fill0")
	c.gives(err, scoapi.Failed, "rolled back")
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

// diskUse returns the size of the plugin's files.
func (c *client) diskUse() (total int64) {
	files, _ := filepath.Glob(c.path + "*")
	for _, file := range files {
		if info, err := os.Stat(file); err == nil && !info.IsDir() {
			total += info.Size()
		}
	}
	return total
}

// churn rewrites one key until that is refused or ten quotas have been written.
func (c *client) churn(quota int64) (err error) {
	c.t.Helper()
	const size = 64 << 10
	for i := 0; err == nil && i < int(10*quota/size); i++ {
		err = c.Put("churn", bytes.Repeat([]byte{byte(i)}, size))
		if used := c.diskUse(); used > quota {
			c.t.Fatalf("the files hold %d bytes", used)
		}
	}
	return err
}

func TestOpenCursorKeepsItsRowsAndTheQuota(t *testing.T) {
	const quota = 1 << 20
	c := connect(t, t.TempDir(), storage.Options{Quota: quota})
	c.run("CREATE TABLE t AS SELECT 'row ' || value FROM generate_series(1, 3)")
	cursor := c.open("SELECT * FROM t")
	for i := 1; i <= 3; i++ {
		c.ok(c.Step(cursor))
		c.ok(c.churn(quota))
		if _, text, err := c.Column(cursor, 0); string(text) != fmt.Sprintf("row %d\x00", i) {
			t.Fatalf("row %d is %q: %v", i, text, err)
		}
	}
	c.gives(c.Step(cursor), scoapi.NotFound)
}

func TestReaderThatCannotBeEndedStopsWritesAtTheQuota(t *testing.T) {
	const quota = 1 << 20
	c := connect(t, t.TempDir(), storage.Options{Quota: quota, LockWait: time.Millisecond})
	c.ok(c.Put("k", nil))
	cursor := c.open(endless + "SELECT i FROM n WHERE (SELECT count(*) FROM sco_kv)")
	c.ok(c.Step(cursor))
	c.gives(c.churn(quota), scoapi.TooMany, "close the cursor")
	c.gives(c.Begin(), scoapi.TooMany, "close the cursor")
	for want := int64(2); want < 20_000; want++ { // through the rows that were read ahead, and on
		c.ok(c.Step(cursor))
		if v, _, err := c.Column(cursor, 0); v.I != want {
			t.Fatalf("row %d is %d: %v", want, v.I, err)
		}
	}
	c.ok(c.Close(cursor))
	c.ok(c.churn(quota))

	other := c.outside("BEGIN; SELECT * FROM sco_kv")
	c.gives(c.churn(quota), scoapi.TooMany, "another program")
	c.ok(other.Exec("COMMIT"))
	c.ok(c.churn(quota))
}

func TestLargeTransactionLeavesNoLog(t *testing.T) {
	const quota = 1 << 20
	c := connect(t, t.TempDir(), storage.Options{Quota: quota})
	c.run("CREATE TABLE t AS SELECT randomblob(100000) AS b FROM generate_series(1, 9)", "UPDATE t SET b = randomblob(100000)")
	if used := c.diskUse(); used > quota {
		t.Errorf("the files hold %d bytes", used)
	}
}
