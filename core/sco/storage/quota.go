package storage

import (
	"errors"
	"fmt"
	"os"

	"github.com/ncruces/go-sqlite3"
)

// A commit goes to the write-ahead log, which SQLite copies into the database now
// and then, and starts afresh once no reader is left on an older state. The
// quota limits the database's pages, and leaves the log what they do not use.

func (db *database) limitPages() error {
	stmt, err := db.compiled(selectPageSize)
	if err != nil {
		return err
	}
	if !stmt.Step() {
		return stmt.Err()
	}
	db.pageSize = stmt.ColumnInt64(0)
	pages := max(db.opts.Quota/db.pageSize, 1)
	return errors.Join(stmt.Reset(), db.conn.Exec(fmt.Sprintf("PRAGMA max_page_count = %d", pages)))
}

// fileSize returns the size of one of the plugin's files, or 0 if it is not there.
func (db *database) fileSize(suffix string) int64 {
	info, err := os.Lstat(db.path + suffix)
	if err != nil {
		return 0
	}
	return info.Size()
}

// afterWrite ends a call that has ended a transaction. It looks at the files only
// once enough has been written to matter, since that makes the next sync slower.
func (db *database) afterWrite(failure error) error {
	const frameHeader = 24
	pages, _, _ := db.conn.Status(sqlite3.DBSTATUS_CACHE_WRITE, true) // fails only for an unknown counter
	db.headroom -= 2 * pages * (db.pageSize + frameHeader)
	if db.headroom > 0 && !diskFailed(failure) {
		return nil
	}
	return db.trimLog(diskFailed(failure))
}

// trimLog empties the log if it has outgrown its share, or if the disk failed
// under it: a commit that was reported as failed may then be in it whole.
func (db *database) trimLog(suspect bool) error {
	log := db.fileSize(logSuffix)
	// Copying the log may grow the database by as much again.
	db.headroom = db.opts.Quota - db.fileSize("") - 2*log
	db.logFits = log == 0 || db.headroom >= 0
	if db.logFits && !suspect {
		return nil
	}
	// A reader in another process may stay for minutes, so it is waited for only to save a write.
	db.skipsLockWait = true
	defer func() { db.skipsLockWait = false }()
	err := db.emptyLog()
	if err != nil && !db.logFits && db.readAhead() {
		err = db.emptyLog()
	}
	return err
}

func (db *database) emptyLog() error {
	db.clock.stop()
	_, _, err := db.conn.WALCheckpoint("main", sqlite3.CHECKPOINT_TRUNCATE)
	db.clock.start(db.opts.TimeLimit)
	db.logFits = db.logFits || err == nil
	return err
}

// admitWrite comes before each write, and refuses to start a transaction while
// the log is too long and cannot be emptied.
func (db *database) admitWrite() error {
	// So that a reader does not stop all writes to a database that is nearly full.
	reserve := db.opts.Quota / 16
	if !db.logFits && db.txn != open && db.trimLog(false) != nil && db.fileSize(logSuffix) > reserve {
		err := db.emptyLog()
		if errors.Is(err, sqlite3.BUSY) || errors.Is(err, sqlite3.LOCKED) {
			return tooMany("the files are at their quota of %d bytes, because an open cursor or another program "+
				"keeps the log in use; close the cursor, or make the writes in one transaction", db.opts.Quota)
		}
		if err != nil {
			return err
		}
	}
	db.wrote = true
	return nil
}
