// Package storage is the sco.storage service: one private SQLite file for each
// plugin, holding keys and whatever tables the plugin makes.
//
// A write that was acknowledged outside a transaction is on disk, and a
// transaction is applied whole or not at all. No statement reaches another file.
package storage

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ncruces/go-sqlite3"
)

// Options holds the limits that a product may choose. A zero field takes its default.
type Options struct {
	Quota     int64         // bytes of one database; 64 MiB
	TimeLimit time.Duration // run time of one call; 1 s
	LockWait  time.Duration // wait for another process's lock; 1 s
}

func (o Options) withDefaults() Options {
	return Options{
		Quota:     cmp.Or(o.Quota, 64<<20),
		TimeLimit: cmp.Or(o.TimeLimit, time.Second),
		LockWait:  cmp.Or(o.LockWait, time.Second),
	}
}

// Limits that the ABI leaves to the host.
const (
	maxSQL    = 1_000_000
	maxDatum  = 16 << 20
	maxParams = 32766
)

// database is one plugin's file. It is opened on first use, and again after a
// failure that cost the connection. Its methods are safe for concurrent use.
type database struct {
	path      string
	opts      Options
	lastError atomic.Pointer[string]
	complain  func(error) // tells the host's log why the file would not open, and is nil afterwards

	mu       sync.Mutex
	conn     *sqlite3.Conn
	own      [len(ownSQL)]*sqlite3.Stmt
	clock    clock
	guard    guard
	watchdog watchdog
	txn      txnState
	cursors  map[uint64]*cursor
	held     int64 // bytes of rows that cursors hold in Go
	closed   bool
}

func newDatabase(path string, opts Options, complain func(error)) *database {
	return &database{path: path, complain: complain, opts: opts.withDefaults(), cursors: map[uint64]*cursor{}}
}

// call runs body as one call of the plugin: alone, connected and timed.
func (db *database) call(body func() error) (err error) {
	db.mu.Lock()
	defer db.mu.Unlock()
	if db.closed {
		return errClosed
	}
	opening := db.conn == nil
	defer func() {
		if cause := recover(); cause != nil || db.guard.on && db.watchdog.rest() {
			err = db.survive(cause)
		}
		if err != nil {
			db.noteLostTransaction()
			err = db.explain(err)
			if opening && db.complain != nil {
				db.complain(err)
				db.complain = nil
			}
		}
	}()
	db.clock.start(db.opts.TimeLimit)
	db.guard = guard{}
	if opening {
		if err := db.connect(); err != nil {
			db.disconnect()
			return fmt.Errorf("cannot open %s: %w", filepath.Base(db.path), err)
		}
		opening = false
	}
	return body()
}

// admit marks the rest of the call as running the plugin's own SQL.
func (db *database) admit() {
	db.guard.on = true
	db.watchdog.watch()
}

// survive gives the connection up after the watchdog or a panic, which is how the
// library reports running out of heap or stack.
func (db *database) survive(cause any) error {
	if db.conn == nil {
		return fmt.Errorf("SQLite cannot reserve its memory: %v", cause)
	}
	tripped := db.watchdog.rest()
	db.disconnect()
	if tripped {
		return sqlite3.INTERRUPT
	}
	if _, wild := cause.(interface{ Addr() uintptr }); wild {
		panic(cause) // the plugin's own bad pointer, which is the fault guard's to report
	}
	return tooMany("the statement needs more memory than SQLite has (%v)", cause)
}

func (db *database) connect() (err error) {
	if err := os.MkdirAll(filepath.Dir(db.path), 0o777); err != nil {
		return err
	}
	for _, suffix := range []string{"", "-wal", "-shm", "-journal"} {
		if info, err := os.Lstat(db.path + suffix); err == nil && !info.Mode().IsRegular() {
			return fmt.Errorf("%s is a link or a folder, not a plain file", info.Name())
		}
	}
	if db.conn, err = sqlite3.OpenFlags(db.path, sqlite3.OPEN_READWRITE|sqlite3.OPEN_CREATE); err != nil {
		return err
	}
	db.conn.SetInterrupt(&db.clock)
	db.watchdog.attach(db.conn, db.opts.TimeLimit)
	if err := db.configure(); err != nil {
		return err
	}
	db.clock.start(db.opts.TimeLimit)
	return db.conn.SetAuthorizer(db.guard.authorize)
}

// configure sets the connection up. The library is built without extension
// loading and double-quoted strings.
func (db *database) configure() error {
	c := db.conn
	c.Limit(sqlite3.LIMIT_LENGTH, maxDatum)
	c.Limit(sqlite3.LIMIT_VARIABLE_NUMBER, maxParams)
	c.Limit(sqlite3.LIMIT_ATTACHED, 0)
	if _, err := c.Config(sqlite3.DBCONFIG_DEFENSIVE, true); err != nil {
		return err
	}
	if err := c.BusyHandler(db.waitForLock()); err != nil {
		return err
	}
	// Foreign keys are off in stock SQLite, but not in this build.
	if err := c.Exec(`
		PRAGMA journal_mode = WAL;
		PRAGMA synchronous = FULL;
		PRAGMA journal_size_limit = 8388608;
		PRAGMA temp_store = MEMORY;
		PRAGMA foreign_keys = OFF;
		CREATE TABLE IF NOT EXISTS sco_kv (key TEXT PRIMARY KEY NOT NULL, value BLOB NOT NULL) WITHOUT ROWID`); err != nil {
		return err
	}
	var pages int64
	if err := db.row(selectPageSize, func(row *sqlite3.Stmt) { pages = db.opts.Quota / row.ColumnInt64(0) }); err != nil {
		return err
	}
	return c.Exec(fmt.Sprintf("PRAGMA max_page_count = %d", max(pages, 1)))
}

// disconnect closes the connection, which rolls an open transaction back.
func (db *database) disconnect() {
	// If a panic came through SQLite, the first Close drops the files without
	// entering it again: finalizing a half-run statement could commit it. Otherwise
	// it fails until the statements are gone.
	if db.conn.Close() != nil {
		for _, stmt := range slices.Collect(db.conn.Stmts()) {
			finalize(stmt)
		}
		_ = db.conn.Close() // what was committed is in the log, whether or not the last checkpoint works
	}
	db.conn, db.own = nil, [len(ownSQL)]*sqlite3.Stmt{}
	for _, c := range db.cursors {
		if c.stmt != nil {
			c.stmt, c.rows = nil, nil
			c.finish(errors.New("the cursor was lost when an earlier call failed"))
		}
	}
}

// finalize frees stmt. What that reports is the failure of its last step, which
// the plugin has already had, and the library panics if it was for memory.
func finalize(stmt *sqlite3.Stmt) {
	defer func() { _ = recover() }()
	_ = stmt.Close()
}

// close rolls back, frees the cursors and refuses all later calls.
func (db *database) close() {
	db.mu.Lock()
	defer db.mu.Unlock()
	db.disconnect()
	db.closed, db.cursors = true, nil
}

// exists reports whether the plugin has ever stored anything.
func (db *database) exists() bool {
	_, err := os.Lstat(db.path)
	return !errors.Is(err, fs.ErrNotExist)
}
