package storage

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"

	"github.com/ncruces/go-sqlite3"
)

// connection is the part of a database that goes when SQLite's connection does.
type connection struct {
	conn          *sqlite3.Conn
	own           [len(ownSQL)]*sqlite3.Stmt
	originals     originals
	readOnly      bool
	lengthLimit   int
	hasTemp       bool // the plugin may have made temporary tables, views or triggers
	inSavepoint   bool // of a statement
	skipsLockWait bool

	pageSize int64
	wrote    bool  // in the transaction that is under way or has just ended
	logFits  bool  // the log was within the quota when it was last measured
	headroom int64 // the least that the quota has left since then
}

// Suffixes of the files that SQLite keeps beside a database.
const (
	logSuffix     = "-wal"
	indexSuffix   = "-shm"
	journalSuffix = "-journal"
)

// access is a way to open the file. A full disk rules the first ones out.
type access uint8

const (
	shared    access = iota // needs room for the log's index, which other processes share
	exclusive               // keeps that index in memory, but needs a file for the log
	readOnly                // needs nothing, and would overlook a log
)

// connect opens the file, or opens it again if it was read-only and need no longer be.
func (db *database) connect() error {
	if db.readOnly && !(db.disposable() && db.hasLogFile()) {
		return nil
	}
	db.disconnect()
	err := db.checkPath()
	if err == nil {
		err = db.openBest()
	}
	if err == nil {
		return nil
	}
	err = fmt.Errorf("cannot open %s: %w", filepath.Base(db.path), err)
	if !db.loggedOpenFailure {
		db.loggedOpenFailure = true
		db.logf("%v", err)
	}
	return err
}

func (db *database) checkPath() error {
	for _, suffix := range []string{"", logSuffix, indexSuffix, journalSuffix} {
		info, err := os.Lstat(db.path + suffix)
		if err == nil && !info.Mode().IsRegular() {
			return fmt.Errorf("%s is a link or a folder, not a plain file", info.Name())
		}
	}
	return os.MkdirAll(filepath.Dir(db.path), 0o777)
}

// hasLogFile reports whether the log's file exists, after trying to make it.
func (db *database) hasLogFile() bool {
	file, err := os.OpenFile(db.path+logSuffix, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return errors.Is(err, fs.ErrExist)
	}
	return file.Close() == nil
}

func (db *database) openBest() error {
	err := db.open(shared)
	cannotWrite := diskFailed(err) || errors.Is(err, sqlite3.CANTOPEN) || errors.Is(err, sqlite3.READONLY)
	if !cannotWrite || db.fileSize("") == 0 {
		return err
	}
	if db.open(exclusive) == nil || db.fileSize(logSuffix)+db.fileSize(journalSuffix) == 0 && db.open(readOnly) == nil {
		return nil
	}
	return err
}

func (db *database) open(how access) (err error) {
	if how == readOnly {
		db.conn, err = sqlite3.OpenFlags("file:"+url.PathEscape(db.path)+"?immutable=1", sqlite3.OPEN_READONLY|sqlite3.OPEN_URI)
	} else {
		db.conn, err = sqlite3.OpenFlags(db.path, sqlite3.OPEN_READWRITE|sqlite3.OPEN_CREATE)
	}
	if err != nil {
		return err
	}
	configured := false
	defer func() {
		if !configured { // also in a panic
			db.disconnect()
		}
	}()
	err = db.configure(how)
	configured = err == nil
	return err
}

const prepareToWrite = `
	PRAGMA journal_mode = WAL;
	PRAGMA synchronous = FULL;
	PRAGMA journal_size_limit = 8388608;
	CREATE TABLE IF NOT EXISTS sco_kv (key TEXT PRIMARY KEY NOT NULL, value BLOB NOT NULL) WITHOUT ROWID;`

// configure sets the connection up. The library is built without extension
// loading and double-quoted strings.
func (db *database) configure(how access) error {
	c := db.conn
	db.readOnly = how == readOnly
	db.clock.stop()
	c.SetInterrupt(&db.clock)
	c.SetLastInsertRowID(db.lastRowID)
	c.Limit(sqlite3.LIMIT_VARIABLE_NUMBER, maxParams)
	c.Limit(sqlite3.LIMIT_ATTACHED, 0)
	db.limitLength(maxRow)
	if _, err := c.Config(sqlite3.DBCONFIG_DEFENSIVE, true); err != nil {
		return err
	}
	if err := errors.Join(c.BusyHandler(db.waitForLock()), db.meterFunctions(), db.priceFunctions()); err != nil {
		return err
	}
	setUp := map[access]string{shared: prepareToWrite, exclusive: "PRAGMA locking_mode = EXCLUSIVE;" + prepareToWrite}[how]
	if err := c.Exec(fmt.Sprintf("%s PRAGMA temp_store = MEMORY; PRAGMA foreign_keys = %t", setUp, db.foreignKeys)); err != nil {
		return err
	}
	if err := db.limitPages(); err != nil {
		return err
	}
	return c.SetAuthorizer(db.authorize)
}

func (db *database) limitLength(bytes int) {
	if db.lengthLimit != bytes {
		db.lengthLimit = bytes
		db.conn.Limit(sqlite3.LIMIT_LENGTH, bytes)
	}
}

// settleForeignKeys ends a call that named that pragma, which SQLite applies
// while it compiles the statement and so even if the call then fails.
func (db *database) settleForeignKeys(succeeded bool) {
	// Neither use of Config can fail for this option.
	switch {
	case db.conn == nil:
	case succeeded:
		db.foreignKeys, _ = db.conn.Config(sqlite3.DBCONFIG_ENABLE_FKEY)
	default:
		_, _ = db.conn.Config(sqlite3.DBCONFIG_ENABLE_FKEY, db.foreignKeys)
	}
}

// disposable reports whether a new connection would serve the plugin as well.
func (db *database) disposable() bool {
	return db.txn != open && !db.hasTemp && !slices.ContainsFunc(db.cursors, func(c *cursor) bool { return c.stmt != nil })
}

var errCursorLost = errors.New("the cursor was lost when an earlier call failed")

// disconnect closes the connection, which rolls an open transaction back.
func (db *database) disconnect() {
	for _, c := range db.cursors {
		if c.stmt != nil {
			c.stmt = nil
			c.finish(errCursorLost)
		}
	}
	closeConn(db.conn)
	db.originals.close()
	db.connection = connection{}
}

// closeConn closes a connection, or nil. Its statements are touched only if the
// library refuses: after a panic that came through SQLite, finalizing a half-run
// statement could commit it.
func closeConn(conn *sqlite3.Conn) {
	if conn.Close() == nil {
		return
	}
	for _, stmt := range slices.Collect(conn.Stmts()) {
		finalize(stmt)
	}
	_ = conn.Close() // what was committed is in the log, whether or not the last checkpoint works
}

// finalize frees stmt. What that reports is the failure of its last step, which
// the plugin has already had, and the library panics if it was for memory.
func finalize(stmt *sqlite3.Stmt) {
	defer func() { _ = recover() }()
	_ = stmt.Close()
}
