package services

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"abikit/core/sco/storage"
)

const (
	endless     = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "
	outOfMemory = endless + "SELECT count(*) FROM (SELECT zeroblob(4000000) || i FROM n ORDER BY 1 LIMIT -1 OFFSET 1)"
)

// outOfStack costs the plugin its connection.
var outOfStack = "SELECT 1" + strings.Repeat("+1", 990)

func TestFailedCallChangesNothing(t *testing.T) {
	inCAndLua(t, func(t *testing.T, isScript bool) {
		p := startPuppet(t, isScript, t.TempDir(), storage.Options{})
		p.play("exec CREATE TABLE t (n UNIQUE ON CONFLICT FAIL)", "exec INSERT INTO t VALUES (3)",
			"exec CREATE TRIGGER no_nine BEFORE INSERT ON t WHEN new.n = 9 BEGIN SELECT raise(FAIL, 'nine'); END",
			"exec PRAGMA foreign_keys = ON; SELECT 1 => bad_arg", "rows PRAGMA foreign_keys = ON nonsense => bad_arg",
			"rows PRAGMA foreign_keys => ok 1 0")
		failures := []string{
			"exec INSERT INTO t VALUES (1), (2), (3) => failed", "rows INSERT INTO t VALUES (8), (9) RETURNING n => failed",
			"rows SELECT n FROM t => ok 1 3", "rows SELECT last_insert_rowid() => ok 1 1",
		}
		p.play(failures...)
		p.play("begin", "put k v 0", "exec PRAGMA foreign_keys = ON => bad_arg setting PRAGMA foreign_keys is not allowed inside a transaction,")
		p.play(failures...)
		p.play("commit", "get k => ok v")

		// A key's own call can reach a trigger through a foreign key.
		p.play("exec PRAGMA foreign_keys = ON", "exec CREATE TABLE child (key REFERENCES sco_kv ON DELETE CASCADE)", "exec INSERT INTO child VALUES ('k')",
			"exec CREATE TRIGGER stay AFTER DELETE ON child BEGIN SELECT raise(FAIL, 'stay'); END",
			"del k => failed", "get k => ok v", "rows SELECT 1 FROM child => ok 1")
	})
}

func TestFailedCallChangesNothingUnderRulesMadeInItsTransaction(t *testing.T) {
	inCAndLua(t, func(t *testing.T, isScript bool) {
		p := startPuppet(t, isScript, t.TempDir(), storage.Options{})
		for _, verb := range []string{"exec", "rows"} {
			p.play("begin", verb+" CREATE TABLE t (n UNIQUE ON CONFLICT Fail)", "exec INSERT INTO t VALUES (1), (1) => failed",
				"rows SELECT n FROM t => ok 0", "rollback")
		}
	})
}

func TestForeignKeysStayOn(t *testing.T) {
	inCAndLua(t, func(t *testing.T, isScript bool) {
		p := startPuppet(t, isScript, t.TempDir(), storage.Options{TimeLimit: time.Minute})
		p.play("exec CREATE TABLE child (key REFERENCES sco_kv)", "exec PRAGMA foreign_keys = ON")
		for _, sql := range []string{outOfMemory, outOfStack} {
			p.play("rows "+sql+" => too_many", "exec INSERT INTO child VALUES ('orphan') => failed")
		}
	})
}

func TestQuotaCoversTheLogUnderAnOpenCursor(t *testing.T) {
	inCAndLua(t, func(t *testing.T, isScript bool) {
		const quota = 4 << 20
		p := startPuppet(t, isScript, t.TempDir(), storage.Options{Quota: quota})
		p.play("put a v 0", "put b v 0")
		calls := []string{"scan SELECT 1 FROM sco_kv"}
		for i := range 60 {
			calls = append(calls, fmt.Sprintf("put big v %d", (200+i)<<10))
		}
		told := p.obey(calls...)
		if !slices.Equal(told, slices.Repeat([]string{"ok"}, len(calls))) || p.diskUse() > quota {
			t.Errorf("the files hold %d bytes after %q", p.diskUse(), told)
		}
	})
}

func TestTransactionLeftOpenIsLogged(t *testing.T) {
	inCAndLua(t, func(t *testing.T, isScript bool) {
		p := startPuppet(t, isScript, t.TempDir(), storage.Options{})
		p.play("begin", "put k v 0")
		p.Start().Expect("[storage] p: the transaction that it left open was rolled back")
		p.play("get k => not_found")
	})
}

// testdata/released holds the files of a plugin under the first release, which was
// killed: its last commits are only in the log, and a transaction was open.
func TestDatabaseOfTheFirstReleaseOpensWhole(t *testing.T) {
	inCAndLua(t, func(t *testing.T, isScript bool) {
		dir := t.TempDir()
		if err := os.CopyFS(dir, os.DirFS("testdata/released")); err != nil {
			t.Fatal(err)
		}
		p := startPuppet(t, isScript, dir, storage.Options{})
		p.Replies("OK 7", "p.speed")
		p.play("get early => ok one 3", "get late => ok two 0", "get unfinished => not_found",
			"rows SELECT integrity_check = 'ok' FROM pragma_integrity_check => ok 1 1", "rows PRAGMA user_version => ok 1 4",
			"rows SELECT length(name) FROM matching => ok 2 9",
			"rows SELECT id FROM t INDEXED BY plain WHERE replace(trim(name, '*'), '-', '') = 'Ab' AND name GLOB '*b*' => ok 1 1",
			"rows SELECT id FROM t INDEXED BY priced WHERE price COLLATE decimal > '9.5' => ok 2 4",
			"exec INSERT INTO t (name) VALUES ('A-b') => failed", "exec INSERT INTO t (name) VALUES ('no 5') => failed",
			"exec INSERT INTO t (name) VALUES ('new')", "get last => ok new")
	})
}
