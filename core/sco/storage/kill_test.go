// Under Wine, SQLite uses lock files, which outlive a killed process.
//go:build !sqlite3_dotlk

package storage_test

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"abikit/core/sco/storage"
	"abikit/internal/testkit"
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
