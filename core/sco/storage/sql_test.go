package storage_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"abikit/core/sco/storage"
	"abikit/sdk/go/cabi"
	"abikit/sdk/go/scoapi"
)

const endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "

func TestStatements(t *testing.T) {
	c := fresh(t)
	c.selects("-7,0.5,a\x00b,x00ff,NULL,,x,-7", "SELECT ?, :name, ?3, ?, ?, ?, ?, ?1; -- done\n /* really */ ;",
		scoapi.SQLValue{Type: scoapi.SQLInt, I: -7}, scoapi.SQLValue{Type: scoapi.SQLFloat, F: 0.5},
		scoapi.SQLValue{Type: scoapi.SQLText, P: []byte("a\x00b")}, scoapi.SQLValue{Type: scoapi.SQLBlob, P: []byte{0, 255}},
		scoapi.SQLValue{}, scoapi.SQLValue{Type: scoapi.SQLText}, scoapi.SQLValue{Type: scoapi.SQLBlob})
	c.run("CREATE TABLE t (n)", "CREATE TRIGGER twice AFTER INSERT ON t BEGIN SELECT 1; SELECT 2; END")
	for _, step := range []struct {
		sql     string
		changes int64
	}{{"INSERT INTO t VALUES (1), (2)", 2}, {"SELECT * FROM t", 0}, {"CREATE INDEX i ON t (n)", 0}, {"DELETE FROM t", 2}} {
		if got, err := c.Exec(step.sql, nil); err != nil || got != step.changes {
			t.Errorf("%s: %d changes, %v", step.sql, got, err)
		}
	}
	c.run("PRAGMA user_version = 3", "PRAGMA Page_Size", "ANALYZE", "REINDEX t", "ALTER TABLE t RENAME n TO sco_n", "CREATE TEMP TABLE scratch (x)")
	c.selects("3,0,ok", "SELECT * FROM pragma_user_version, pragma_foreign_keys, pragma_integrity_check")
	for sql, why := range map[string]string{
		" -- nothing":                       "no statement",
		"SELECT 1; PRAGMA foreign_keys = 1": "one statement per call",
		"SELECT ?":                          "takes 1, not 0",
		"SELEC 1":                           "syntax error",
		`SELECT "text"`:                     "no such column",
		"SELECT load_extension('x')":        "no such function",
		"SELECT ?32767":                     "variable number",

		"SELECT 1" + strings.Repeat(" ", 1_000_000): "the limit is 1000000",
	} {
		c.gives(c.try(sql), scoapi.BadArg, why)
	}
	c.selects("0", "PRAGMA foreign_keys")
	c.gives(c.try("SELECT ?", scoapi.SQLValue{Type: scoapi.SQLBlob, P: make([]byte, 16<<20+1)}), scoapi.BadArg)
	c.gives(c.try("SELECT zeroblob(20000000)"), scoapi.TooMany)
}

var forbidden = []string{
	"ATTACH 'OTHER' AS other", "ATTACH ':memory:' AS other", "DETACH main",
	"VACUUM", "; /* */ vacuum main", "\ufeff--\nVACUUM INTO 'OTHER'",
	"BEGIN", "COMMIT", "END", "ROLLBACK", "SAVEPOINT s", "RELEASE s", "ROLLBACK TO s",
	"CREATE VIRTUAL TABLE v USING generate_series",
	"CREATE TABLE SCO_x (a)", "CREATE TEMP TABLE sco_kv (a)", "CREATE VIEW sco_v AS SELECT 1", "CREATE INDEX sco_i ON t (n)",
	"CREATE INDEX i ON sco_kv (value)", "CREATE TRIGGER g AFTER INSERT ON sco_kv BEGIN SELECT 1; END",
	"CREATE TEMP TRIGGER g AFTER INSERT ON main.sco_kv BEGIN SELECT 1; END",
	"DROP TABLE sco_kv", "ALTER TABLE sco_kv ADD COLUMN x", "ALTER TABLE sco_kv RENAME TO mine", "REINDEX main.[sco_kv]",
	`ALTER TABLE t RENAME TO "Sco_""t"; -- x`, "ALTER TABLE t RENAME/**/TO'sco_t'",
	"PRAGMA journal_mode = OFF", "PRAGMA max_page_count = 1e9", "PRAGMA page_size = 512", "PRAGMA writable_schema = 1",
	"PRAGMA temp_store_directory = 'OTHER'", "PRAGMA database_list", "EXPLAIN PRAGMA synchronous = OFF",
}

func TestForbiddenStatements(t *testing.T) {
	c := fresh(t)
	other := filepath.Join(t.TempDir(), "other.db")
	c.run("CREATE TABLE t (n)")
	for _, sql := range forbidden {
		sql = strings.ReplaceAll(sql, "OTHER", other)
		_, err := c.Query(sql, nil)
		if last, _ := c.LastError(); err != scoapi.BadArg || c.try(sql) != scoapi.BadArg || !strings.Contains(last, "not allowed") && !strings.Contains(last, "not authorized") {
			t.Errorf("%s: got %v: %s", sql, err, last)
		}
	}
	c.gives(c.try("SELECT file FROM pragma_database_list"), scoapi.BadArg, "not allowed")
	c.gives(c.try("DELETE FROM sqlite_schema"), scoapi.BadArg)
	if _, err := os.Stat(other); err == nil {
		t.Error("a statement made another file")
	}
}

// Whatever a plugin runs, its keys still work and its folder holds nothing new.
func FuzzStatements(f *testing.F) {
	for _, sql := range []string{forbidden[0], forbidden[5], forbidden[25], "ALTER '", "REINDEX [", "/*", "SELECT 1;;"} {
		f.Add(sql)
	}
	f.Fuzz(func(t *testing.T, sql string) {
		t.Chdir(t.TempDir())
		c := connect(t, ".", storage.Options{TimeLimit: 100 * time.Millisecond})
		_ = c.try(sql)
		c.ok(c.Put("k", nil))
		c.host.Stop()
		if files, _ := filepath.Glob("*"); len(files) != 1 {
			t.Errorf("the folder holds %q", files)
		}
	})
}

func TestCursors(t *testing.T) {
	c := fresh(t)
	c.run("CREATE TABLE t (n)")
	cursor := c.open("INSERT INTO t VALUES (1)")
	c.selects("", "SELECT * FROM t")
	for range 2 {
		c.gives(c.Step(cursor), scoapi.NotFound)
	}
	c.selects("1", "SELECT * FROM t")
	c.selects("2, two,", "INSERT INTO t VALUES (2), ('two') RETURNING n, ''")

	failing := c.open("SELECT abs(-9223372036854775807 - 1)")
	for range 2 {
		c.gives(c.Step(failing), scoapi.Failed, "overflow")
	}
	for range scoapi.StorageMaxCursors - 2 {
		c.open("SELECT 1")
	}
	_, err := c.Query("SELECT 1", nil)
	c.gives(err, scoapi.TooMany, "64 cursors")
	c.ok(c.Close(cursor))
	c.gives(c.Close(cursor), scoapi.NotFound)
	c.open("SELECT 1")
}

func TestTimeLimit(t *testing.T) {
	c := connect(t, t.TempDir(), storage.Options{TimeLimit: 30 * time.Millisecond})
	c.run("CREATE TABLE t (n)")
	for _, sql := range []string{"SELECT count(*) FROM n", "SELECT i FROM n", "INSERT INTO t SELECT i FROM n RETURNING n"} {
		c.gives(c.try(endless+sql), scoapi.Failed, "time budget")
	}
	c.gives(c.Step(c.open(endless+"INSERT INTO t SELECT i FROM n")), scoapi.Failed, "time budget")
	c.selects("0", "SELECT count(*) FROM t")

	cursor := c.open(endless + "SELECT i FROM n WHERE i % 500 = 0")
	for range 2 {
		c.ok(c.Step(cursor))
		time.Sleep(40 * time.Millisecond)
	}
}

func TestStatementTooDeepForTheStack(t *testing.T) {
	c := fresh(t)
	sql := "WITH v0 AS (SELECT 1)"
	for i := range 5000 {
		sql += fmt.Sprintf(", v%d AS (SELECT * FROM v%d)", i+1, i)
	}
	c.run("PRAGMA foreign_keys = ON", "CREATE TABLE t (n)", "INSERT INTO t (rowid) VALUES (7)", "CREATE TEMP TABLE scratch (n)")
	cursor := c.open("SELECT 1")
	c.gives(c.try(sql+" SELECT * FROM v5000"), scoapi.TooMany, "the temporary tables, views and triggers are lost")
	c.host.Expect("[storage] p: ", "are lost")
	c.gives(c.Step(cursor), scoapi.Failed, "lost")
	c.selects("1,7", "SELECT *, last_insert_rowid() FROM pragma_foreign_keys")
}

func TestRunningOutOfMemoryKeepsTheConnection(t *testing.T) {
	c := connect(t, t.TempDir(), storage.Options{TimeLimit: time.Minute})
	c.run("CREATE TEMP TABLE scratch AS SELECT 5")
	c.ok(c.Put("kept", nil))
	waiting, greedy := c.open("SELECT 1"), c.open(endless+"SELECT replace(i || 'a', 'a', hex(zeroblob(500000))) FROM n ORDER BY 1")
	c.gives(c.Step(greedy), scoapi.TooMany, "memory")
	c.gives(c.Step(greedy), scoapi.TooMany, "memory")
	c.ok(c.Begin())
	c.ok(c.Put("too", nil))
	c.gives(c.try("CREATE TEMP TABLE big AS "+endless+"SELECT zeroblob(1000000) FROM n"), scoapi.TooMany, "memory")
	c.ok(c.Commit())
	c.ok(c.Step(waiting))
	c.selects("kept,5 too,5", "SELECT key, scratch.* FROM sco_kv, scratch")
}

func TestTooManyReturnedRowsChangeNothing(t *testing.T) {
	c := connect(t, t.TempDir(), storage.Options{Quota: 1 << 20})
	c.run("CREATE TABLE t AS SELECT value FROM generate_series(1, 100)")
	cursor := c.open("DELETE FROM t RETURNING zeroblob(20000)")
	c.gives(c.Step(cursor), scoapi.TooMany, "bytes of rows")
	c.selects("100", "SELECT count(*) FROM t")
	c.selects("1", "DELETE FROM t WHERE value = 1 RETURNING value")
}

func TestLastErrorHasTheWordsThatPluginsLookFor(t *testing.T) {
	c := fresh(t)
	c.gives(c.try("ATTACH ':memory:' AS other"), scoapi.BadArg, "not authorized")
	c.gives(c.try("SELECT ?"), scoapi.BadArg, "parameter count does not match the statement")
	cursor, err := c.Query("SELECT 1", nil)
	c.ok(err)
	_, _, err = c.Column(cursor, 0)
	c.gives(err, scoapi.BadArg, "no current row")
}

func TestSixteenMiBIsTheLargestInput(t *testing.T) {
	c, name := fresh(t), strings.Repeat("x", 16<<20)
	c.run("CREATE TABLE t (a, b)")
	c.ok(c.try("INSERT INTO t VALUES (1, ?)", scoapi.SQLValue{Type: scoapi.SQLBlob, P: []byte(name)}))
	c.selects("16777216", "SELECT length(b) FROM t")
	for name, want := range map[string]scoapi.Result{name: scoapi.NotFound, name + "x": scoapi.BadArg} {
		_, _, err := c.NextTable(cabi.Some(name))
		c.gives(err, want)
		_, _, _, _, err = c.NextColumn(name, 0)
		c.gives(err, want)
	}
}
