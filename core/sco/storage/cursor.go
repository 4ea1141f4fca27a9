package storage

import (
	"cmp"
	"slices"
	"sync/atomic"
	"time"

	"abikit/sdk/go/scoapi"

	"github.com/ncruces/go-sqlite3"
)

// lastCursor makes ids unique in the process, so one plugin's never means another's.
var lastCursor atomic.Uint64

// cursor is a query in progress. One that only reads is stepped in SQLite. One
// that writes runs to its end at the first step and its rows are held here:
// while it was open, SQLite would put off committing every other write.
type cursor struct {
	program // without its stmt once that has finished
	id      uint64
	names   []string
	started bool
	onRow   bool
	rows    [][]value // the current row and those after it, if they are held
	end     error     // what step returns after the last row
}

func (c *cursor) finish(end error) {
	finalize(c.stmt)
	c.stmt, c.end, c.onRow = nil, cmp.Or[error](end, errNotFound), c.onRow && len(c.rows) > 0
}

func (db *database) query(sql string, params []value) (id uint64, err error) {
	err = db.call(func() error {
		if len(db.cursors) == scoapi.StorageMaxCursors {
			return tooMany("%d cursors are open; close one first", len(db.cursors))
		}
		p, err := db.prepare(sql, params)
		if err != nil {
			return err
		}
		c := &cursor{program: p, id: lastCursor.Add(1), names: columnNames(p.stmt)}
		id, db.cursors = c.id, append(db.cursors, c)
		return nil
	})
	return id, err
}

func columnNames(stmt *sqlite3.Stmt) []string {
	names := make([]string, stmt.ColumnCount())
	for i := range names {
		names[i] = stmt.ColumnName(i)
	}
	return names
}

// withCursor is call for the cursor with an id. A panic in body ends that cursor.
func (db *database) withCursor(id uint64, body func(*cursor) error) error {
	return db.call(func() error {
		for _, c := range db.cursors {
			if c.id == id {
				db.active = c
				return body(c)
			}
		}
		return errNotFound
	})
}

// step moves to the next row, or returns errNotFound after the last.
func (db *database) step(id uint64) error {
	return db.withCursor(id, func(c *cursor) error {
		switch {
		case db.txn == aborted:
			return errAborted
		case c.onRow && len(c.rows) > 0:
			db.held -= heldSize(c.rows[0])
			c.rows[0], c.rows = nil, c.rows[1:]
		}
		switch {
		case c.stmt == nil || len(c.rows) > 0:
		case c.writes:
			db.drain(c)
		case db.advance(c):
			c.onRow = true
			return nil
		}
		c.onRow = len(c.rows) > 0
		if c.onRow {
			return nil
		}
		return c.end
	})
}

// advance steps the statement, and finishes it if there is no row.
func (db *database) advance(c *cursor) bool {
	db.enterPluginSQL(c.program)
	db.clock.skipsPoll = c.started && !c.hasCalls
	more := c.stmt.Step()
	switch {
	case db.clock.overdue:
		c.finish(sqlite3.INTERRUPT)
		return false
	case !more:
		c.finish(c.stmt.Err())
	case !c.started && c.stmt.Status(sqlite3.STMTSTATUS_REPREPARE, true) > 0:
		c.names = columnNames(c.stmt) // The schema has changed since the query.
	}
	c.started = true
	return more
}

// drain runs a statement that writes to its end and holds its rows.
func (db *database) drain(c *cursor) {
	db.mayUseFail = true // It may have been compiled before the transaction began.
	err := db.atomically(func() error {
		for db.advance(c) {
			db.holdRow(c)
			if db.held > db.opts.Quota {
				c.finish(tooMany("the statement returns more than %d bytes of rows", db.opts.Quota))
				break
			}
		}
		if c.end == errNotFound {
			return nil
		}
		return c.end
	})
	if err != nil {
		db.discardRows(c)
		c.finish(err)
	}
}

// readAhead takes the rest of each running query's rows into memory, as far as
// time and room allow, and reports whether that ended any. Until a query ends,
// SQLite keeps the whole log for it.
func (db *database) readAhead() (ended bool) {
	active, start := db.active, time.Now()
	for _, c := range db.cursors {
		if c.stmt == nil || !c.onRow {
			continue
		}
		db.active = c
		if len(c.rows) == 0 {
			db.holdRow(c)
		}
		for c.stmt != nil && db.held < db.opts.Quota/2 && time.Since(start) < db.opts.TimeLimit/2 {
			db.clock.start(db.opts.TimeLimit)
			if db.advance(c) {
				db.holdRow(c)
			}
		}
		ended = ended || c.stmt == nil
	}
	db.active, db.authorizer.on = active, false
	db.clock.start(db.opts.TimeLimit)
	return ended
}

func (db *database) holdRow(c *cursor) {
	row := make([]value, len(c.names))
	for i := range row {
		readColumn(&row[i], c.stmt, i)
		row[i].P = slices.Concat(row[i].P, []byte{0})[:len(row[i].P)]
	}
	db.held += heldSize(row)
	c.rows = append(c.rows, row)
}

func (db *database) discardRows(c *cursor) {
	for _, row := range c.rows {
		db.held -= heldSize(row)
	}
	c.rows, c.onRow = nil, false
}

func heldSize(row []value) (size int64) {
	const overhead = 64 // of each value
	for _, v := range row {
		size += int64(overhead + len(v.P))
	}
	return size
}

func (c *cursor) checkIndex(index uint32) error {
	if int64(index) >= int64(len(c.names)) {
		return badArg("there is no column %d: the result has %d", index, len(c.names))
	}
	return nil
}

func (db *database) columnCount(id uint64) (count uint32, err error) {
	err = db.withCursor(id, func(c *cursor) error {
		count = uint32(len(c.names))
		return nil
	})
	return count, err
}

func (db *database) columnName(id uint64, index uint32) (name string, err error) {
	err = db.withCursor(id, func(c *cursor) error {
		err := c.checkIndex(index)
		if err == nil {
			name = c.names[index]
		}
		return err
	})
	return name, err
}

// column sets v to a value of the current row, and calls read while its bytes are on loan.
func (db *database) column(id uint64, index uint32, v *value, read func()) error {
	return db.withCursor(id, func(c *cursor) error {
		if !c.onRow {
			return badArg("no current row: step the cursor first")
		}
		if err := c.checkIndex(index); err != nil {
			return err
		}
		if len(c.rows) > 0 {
			*v = c.rows[0][index]
		} else {
			readColumn(v, c.stmt, int(index))
		}
		read()
		return nil
	})
}

func (db *database) closeCursor(id uint64) error {
	return db.withCursor(id, func(c *cursor) error {
		db.discardRows(c)
		c.finish(nil)
		db.cursors = slices.DeleteFunc(db.cursors, func(other *cursor) bool { return other == c })
		return nil
	})
}
