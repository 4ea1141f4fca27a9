package storage_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"abikit/core/sco"
	"abikit/core/sco/storage"
	"abikit/internal/testkit"
	"abikit/internal/testkit/scotest"
	"abikit/sdk/go/cabi"
	"abikit/sdk/go/scoapi"

	"github.com/ncruces/go-sqlite3"
)

// client is a built-in plugin's view of the service, through the real table.
type client struct {
	*scoapi.StorageV1
	t    *testing.T
	host *scotest.Host
	path string
}

func newHost(t *testing.T, dir string, opts storage.Options) *scotest.Host {
	return scotest.New(t, sco.Options{Extensions: []sco.Extension{storage.New(dir, opts)}})
}

func addClient(t *testing.T, h *scotest.Host, id string) *client {
	c := &client{t: t, host: h}
	h.Builtin(id, func(api *scoapi.API) error {
		table, err := api.QueryService(scoapi.StorageName, scoapi.StorageVersion1_1)
		c.StorageV1 = scoapi.NewStorageV1(api.Link(), table, api.Self())
		return err
	})
	return c
}

func connect(t *testing.T, dir string, opts storage.Options) *client {
	c := addClient(t, newHost(t, dir, opts), "p")
	c.path = filepath.Join(dir, "storage", "p.db")
	c.host.Start()
	return c
}

// fresh has time to spare, for emulators and the race detector.
func fresh(t *testing.T) *client {
	return connect(t, t.TempDir(), storage.Options{TimeLimit: time.Minute})
}

// gives requires a result and, if there is one, a piece of last_error.
func (c *client) gives(err error, want scoapi.Result, message ...string) {
	c.t.Helper()
	last, _ := c.LastError()
	if scoapi.ResultOf(err) != want || !strings.Contains(last, strings.Join(message, "")) {
		c.t.Fatalf("got %v (%s), want %v %s", err, last, want, message)
	}
}

func (c *client) ok(err error) {
	c.t.Helper()
	c.gives(err, scoapi.OK)
}

func (c *client) try(sql string, params ...scoapi.SQLValue) error {
	_, err := c.Exec(sql, params)
	return err
}

func (c *client) run(statements ...string) {
	c.t.Helper()
	for _, sql := range statements {
		c.ok(c.try(sql))
	}
}

func (c *client) open(sql string, params ...scoapi.SQLValue) uint64 {
	c.t.Helper()
	cursor, err := c.Query(sql, params)
	c.ok(err)
	return cursor
}

// selects requires the rows of a query, as "a,b c,d".
func (c *client) selects(want, sql string, params ...scoapi.SQLValue) {
	c.t.Helper()
	cursor := c.open(sql, params...)
	width, err := c.ColumnCount(cursor)
	c.ok(err)
	var rows []string
	for err = c.Step(cursor); err == nil; err = c.Step(cursor) {
		var row []string
		for i := range width {
			v, data, err := c.Column(cursor, i)
			c.ok(err)
			row = append(row, [...]string{"NULL", fmt.Sprint(v.I), fmt.Sprint(v.F), strings.TrimSuffix(string(data), "\x00"), fmt.Sprintf("x%x", data)}[v.Type])
		}
		rows = append(rows, strings.Join(row, ","))
	}
	c.gives(err, scoapi.NotFound)
	c.ok(c.Close(cursor))
	if got := strings.Join(rows, " "); got != want {
		c.t.Fatalf("%s: got %q, want %q", sql, got, want)
	}
}

// outside opens the file as another program would.
func (c *client) outside(sql string) *sqlite3.Conn {
	c.t.Helper()
	conn, err := sqlite3.Open(c.path)
	c.ok(err)
	c.t.Cleanup(func() { conn.Close() })
	c.ok(conn.Exec(sql))
	return conn
}

func TestFromC(t *testing.T) {
	h := newHost(t, t.TempDir(), storage.Options{}).Library("c", testkit.File(t, "testdata/client.c", "-w")).Start()
	for _, command := range []string{"c.keys", "c.columns", "c.schema"} {
		h.Replies("OK", command)
	}
}

func TestUnloadAndCrashRollBack(t *testing.T) {
	h := newHost(t, t.TempDir(), storage.Options{}).Library("c", testkit.File(t, "testdata/client.c", "-w")).Start()
	h.Replies("OK", "c.open_transaction")
	h.Replies("OK new", "c.show")
	h.Replies("OK reloaded c", "sco.reload", "c")
	h.Replies("OK old", "c.show")
	for _, fault := range []string{"c.crash", "c.wild_value", "c.wild_buffer", "c.low_value", "c.low_buffer", "c.low_size", "c.low_param", "c.low_column"} {
		h.Replies("OK", "c.open_transaction")
		h.Replies("CRASHED", fault)
		h.OK(h.Refresh("c"))
		h.Replies("OK old", "c.show")
	}
}

func TestKeys(t *testing.T) {
	c := fresh(t)
	longest := strings.Repeat("k", scoapi.StorageMaxKey)
	c.ok(c.Begin())
	for _, key := range []string{"b", "a.2", "a.10", "a%", "A", "\xff\xff", "\xff", "é", longest, "a.2"} {
		c.ok(c.Put(key, []byte(key)))
	}
	c.ok(c.Commit())
	c.gives(c.Put(longest+"k", nil), scoapi.BadArg)
	c.ok(c.Put("b", make([]byte, scoapi.StorageMaxValue)))
	c.ok(c.Del("b"))
	c.gives(c.Del("b"), scoapi.NotFound)
	c.run(`INSERT INTO sco_kv VALUES (x'00', 'a key that C cannot name'), ('a.3', 'text')`)
	for prefix, want := range map[string][]string{
		"":   {"A", "a%", "a.10", "a.2", "a.3", longest, "é", "\xff", "\xff\xff"},
		"a.": {"a.10", "a.2", "a.3"}, "a%": {"a%"}, "\xff": {"\xff", "\xff\xff"}, "b": nil,
	} {
		var got []string
		key, err := c.NextKey(prefix, cabi.NullString{})
		for ; err == nil; key, err = c.NextKey(prefix, cabi.Some(key)) {
			got = append(got, key)
		}
		c.gives(err, scoapi.NotFound)
		if !slices.Equal(got, want) {
			t.Errorf("prefix %q: got %q", prefix, got)
		}
	}
	if data, err := c.Get("a.3"); string(data) != "text" {
		t.Errorf("got %q, %v", data, err)
	}
}

func TestTransactions(t *testing.T) {
	c := fresh(t)
	c.gives(c.Commit(), scoapi.BadArg, "no transaction")
	c.gives(c.Rollback(), scoapi.BadArg)
	c.ok(c.Begin())
	c.gives(c.Begin(), scoapi.BadArg, "already open")
	c.run("CREATE TABLE t (n UNIQUE)")
	c.ok(c.Put("gone", nil))
	c.ok(c.Rollback())
	c.gives(c.try("SELECT * FROM t"), scoapi.BadArg, "no such table")
	c.selects("", "SELECT key FROM sco_kv")

	c.ok(c.Begin())
	c.run("CREATE TABLE t (n UNIQUE)")
	var threads sync.WaitGroup
	for n := range int64(4) {
		threads.Go(func() {
			if err := c.try("INSERT INTO t VALUES (?)", scoapi.SQLValue{Type: scoapi.SQLInt, I: n}); err != nil {
				t.Error(err)
			}
		})
	}
	threads.Wait()
	c.gives(c.try("INSERT INTO t VALUES (9), (1)"), scoapi.Failed, "UNIQUE")
	c.ok(c.Commit())
	c.selects("0 1 2 3", "SELECT n FROM t ORDER BY n")
}

func TestPluginsAreApart(t *testing.T) {
	h := newHost(t, t.TempDir(), storage.Options{})
	a, b := addClient(t, h, "a"), addClient(t, h, "b")
	h.Start()
	a.ok(a.Begin())
	a.ok(a.Put("k", nil))
	b.ok(b.Put("other", nil))
	b.selects("other", "SELECT key FROM sco_kv")
	cursor := a.open("SELECT 1")
	b.gives(b.Step(cursor), scoapi.NotFound)
	b.gives(b.Close(cursor), scoapi.NotFound)
	a.ok(a.Step(cursor))
}

func TestSchema(t *testing.T) {
	c := fresh(t)
	c.run("CREATE TABLE b (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL, extra)",
		"CREATE VIEW a AS SELECT 1", "CREATE TABLE Z (x)", "CREATE TABLE sqlitex (x)", "CREATE INDEX i ON Z (x)")
	var got []string
	name, kind, err := c.NextTable(cabi.NullString{})
	for ; err == nil; name, kind, err = c.NextTable(cabi.Some(name)) {
		got = append(got, fmt.Sprint(name, ":", kind))
	}
	for _, table := range []string{"B", "sco_kv", "sqlite_sequence"} {
		index, name, declared, flags, err := c.NextColumn(table, 0)
		for ; err == nil; index, name, declared, flags, err = c.NextColumn(table, index) {
			got = append(got, fmt.Sprint(name, ":", declared, ":", flags))
		}
		c.gives(err, scoapi.NotFound)
	}
	if want := "Z:1 a:2 b:1 sqlitex:1 id:INTEGER:2 name:TEXT:1 extra::0"; strings.Join(got, " ") != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
