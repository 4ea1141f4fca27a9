// Package storage is the sco.storage service: one private SQLite file for each
// plugin, holding keys and whatever tables the plugin makes.
//
// A write that was acknowledged outside a transaction is on disk, a statement
// that failed has changed nothing, and a transaction is applied whole or not at
// all. No statement reaches another file.
package storage

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ncruces/go-sqlite3"
)

// Options holds the limits that a product may choose. A zero field takes its default.
type Options struct {
	Quota     int64         // bytes of one plugin's files; 64 MiB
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
	maxSQL       = 1_000_000
	maxDatum     = 16 << 20
	maxRow       = maxDatum + 64<<10 // the largest datum, with room for its neighbours
	maxParams    = 32766
	maxErrorText = 1024
)

// database is one plugin's file. It is opened on first use, and again after a
// failure that cost the connection. Its methods are safe for concurrent use.
type database struct {
	path      string
	opts      Options
	logf      func(format string, args ...any)
	lastError atomic.Pointer[string]

	mu sync.Mutex
	connection
	closed            bool
	loggedOpenFailure bool

	// What the plugin has been told, which outlasts a connection.
	txn         txnState
	mayUseFail  bool // in this transaction: the word FAIL may be in the schema or a statement
	tentative   bool // see [Service.Tentatively]
	cursors     []*cursor
	held        int64 // bytes of rows that the cursors hold in Go
	foreignKeys bool
	lastRowID   int64

	// The call at hand.
	clock      clock
	authorizer authorizer
	active     *cursor
}

// call runs body as one call of the plugin: alone, connected and timed.
func (db *database) call(body func() error) error {
	db.mu.Lock()
	defer db.mu.Unlock()
	if db.closed {
		return errClosed
	}
	err := db.attempt(body)
	if db.wrote && db.conn.GetAutocommit() {
		db.wrote = false
		// The call's outcome stands, whatever becomes of this.
		_ = db.attempt(func() error { return db.afterWrite(err) })
	}
	if err == nil || err == errNotFound {
		return err
	}
	err = db.explain(err)
	if db.txn == open && (db.conn == nil || db.conn.GetAutocommit()) {
		db.txn = aborted
		return fmt.Errorf("%w; the transaction was rolled back", err)
	}
	return err
}

func (db *database) attempt(body func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = db.survive(cause)
		}
		if db.authorizer.sawForeignKeys {
			db.settleForeignKeys(err == nil || err == errNotFound)
		}
		if err != nil && db.authorizer.denied != "" {
			err = badArg("%s", db.authorizer.denied)
		}
	}()
	db.authorizer, db.active = authorizer{}, nil
	if db.conn == nil || db.readOnly {
		if err := db.connect(); err != nil {
			return err
		}
	}
	db.clock.start(db.opts.TimeLimit)
	return body()
}

// survive cleans up after a panic, which is how the library reports running out
// of heap or stack.
func (db *database) survive(cause any) error {
	if db.conn == nil {
		return fmt.Errorf("SQLite cannot reserve its memory: %v", cause)
	}
	err := tooMany("the statement needs more memory than SQLite has (%v)", cause)
	if db.active != nil {
		db.discardRows(db.active)
	}
	// Closing is the only way to give the heap back, so that is done if it costs nothing.
	if db.disposable() || !db.recoverInPlace(err) {
		if db.hasTemp {
			err = fmt.Errorf("%w; the temporary tables, views and triggers are lost", err)
			db.logf("%v", err)
		}
		db.disconnect()
	}
	if _, wild := cause.(interface{ Addr() uintptr }); wild {
		panic(cause) // the plugin's own bad pointer, which is the fault guard's to report
	}
	return err
}

// recoverInPlace ends the work that a panic left half done, and reports whether
// the connection is still good. It is not if the panic came through SQLite's own frames.
func (db *database) recoverInPlace(failure error) (sound bool) {
	// The library closes such a connection without entering SQLite again. It refuses
	// to close a sound one, which always has the statement of limitPages.
	if db.conn.Close() == nil {
		return false
	}
	defer func() { _ = recover() }()
	if db.active != nil {
		db.active.finish(failure)
	}
	for _, stmt := range slices.Collect(db.conn.Stmts()) {
		isCursor := slices.ContainsFunc(db.cursors, func(c *cursor) bool { return c.stmt == stmt })
		if !isCursor && stmt != db.own[selectPageSize] {
			finalize(stmt)
		}
	}
	db.own = [len(ownSQL)]*sqlite3.Stmt{selectPageSize: db.own[selectPageSize]}
	db.undo()
	return db.conn != nil
}

// close rolls back, frees the cursors and refuses all later calls.
func (db *database) close() {
	db.mu.Lock()
	defer db.mu.Unlock()
	if db.txn == open {
		db.logf("the transaction that it left open was rolled back")
	}
	db.disconnect()
	db.closed, db.txn, db.cursors = true, autocommit, nil
}

func diskFailed(err error) bool {
	return errors.Is(err, sqlite3.FULL) || errors.Is(err, sqlite3.IOERR)
}
