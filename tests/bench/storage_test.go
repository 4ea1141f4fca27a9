//go:build linux

package bench

import (
	"fmt"
	"path/filepath"
	"strconv"
	"testing"

	"abikit/core/sco"
	"abikit/core/sco/storage"
	"abikit/internal/testkit"
	"abikit/internal/testkit/scotest"

	"github.com/ncruces/go-sqlite3"
)

// BenchmarkStorage has a C plugin read a thousand values, beside Go code that
// reads the same file with the same library. get reads keys, lookup compiles a
// query for each, and scan steps through one.
func BenchmarkStorage(b *testing.B) {
	for _, size := range []int{100, 10_000} {
		for _, way := range []string{"get", "lookup", "scan"} {
			b.Run(fmt.Sprintf("%s/%dB", way, size), func(b *testing.B) {
				dir := b.TempDir()
				h := scotest.New(b, sco.Options{Extensions: []sco.Extension{storage.New(dir, storage.Options{})}})
				h.Library("reader", testkit.File(b, "testdata/reader.c", "-O2", "-w")).Start()
				d := openDirect(h, filepath.Join(dir, "storage", "reader.db"), size)
				defer d.close()
				read := map[string]func(){"get": d.get, "lookup": d.lookup, "scan": d.scan}[way]
				beside(b, func() {
					d.total = 0
					read()
				}, func() { h.Replies("OK "+strconv.Itoa(d.total), "reader."+way) })
			})
		}
	}
}

// direct is the baseline.
type direct struct {
	host     *scotest.Host
	conn     *sqlite3.Conn
	prepared *sqlite3.Stmt
	keys     []string
	buffer   [1 << 16]byte
	total    int
}

const selectValue = "SELECT value FROM sco_kv WHERE key = ?"

func openDirect(h *scotest.Host, path string, size int) *direct {
	conn, err := sqlite3.Open(path)
	h.OK(err)
	h.OK(conn.Exec(fmt.Sprintf("REPLACE INTO sco_kv SELECT value, randomblob(%d) FROM generate_series(1000, 1999)", size)))
	d := &direct{host: h, conn: conn}
	d.prepared = d.prepare(selectValue)
	for i := range 1000 {
		d.keys = append(d.keys, strconv.Itoa(1000+i))
	}
	return d
}

func (d *direct) close() {
	d.prepared.Close()
	d.conn.Close()
}

func (d *direct) prepare(sql string) *sqlite3.Stmt {
	stmt, _, err := d.conn.Prepare(sql)
	if err != nil {
		d.host.OK(err)
	}
	return stmt
}

func (d *direct) readRows(stmt *sqlite3.Stmt) {
	for stmt.Step() {
		d.total += copy(d.buffer[:], stmt.ColumnRawBlob(0))
	}
}

func (d *direct) get() {
	for _, key := range d.keys {
		d.prepared.BindText(1, key)
		d.readRows(d.prepared)
		d.prepared.Reset()
	}
}

func (d *direct) lookup() {
	for _, key := range d.keys {
		stmt := d.prepare(selectValue)
		stmt.BindText(1, key)
		d.readRows(stmt)
		stmt.Close()
	}
}

func (d *direct) scan() {
	stmt := d.prepare("SELECT value FROM sco_kv")
	d.readRows(stmt)
	stmt.Close()
}
