package storage

import (
	"slices"
	"sync/atomic"

	"abikit/sdk/go/scoapi"

	"github.com/ncruces/go-sqlite3"
)

// lastCursor makes ids unique in the process, so one plugin's never means another's.
var lastCursor atomic.Uint64

// cursor is a query in progress. One that only reads is stepped in SQLite. One
// that writes runs to its end at the first step and its rows are held here:
// while it was open, SQLite would put off committing every other write.
type cursor struct {
	stmt  *sqlite3.Stmt // nil once it has finished
	names []string
	onRow bool
	rows  [][]value // the current row and those after it, for a statement that writes
	held  int64     // their size
	end   error     // what step returns after the last row
}

// heldOverhead is what a held value costs besides its bytes.
const heldOverhead = 64

func (c *cursor) finish(end error) {
	finalize(c.stmt)
	if end == nil {
		end = errNotFound
	}
	c.stmt, c.end, c.onRow = nil, end, false
}

func (db *database) query(sql string, params []value) (id uint64, err error) {
	err = db.call(func() error {
		if len(db.cursors) == scoapi.StorageMaxCursors {
			return tooMany("%d cursors are open; close one first", len(db.cursors))
		}
		stmt, err := db.prepare(sql, params)
		if err != nil {
			return err
		}
		id = lastCursor.Add(1)
		db.cursors[id] = &cursor{stmt: stmt, names: columnNames(stmt)}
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

func (db *database) withCursor(id uint64, body func(*cursor) error) error {
	return db.call(func() error {
		c := db.cursors[id]
		if c == nil {
			return errNotFound
		}
		return body(c)
	})
}

// step moves to the next row, or returns errNotFound after the last.
func (db *database) step(id uint64) error {
	return db.withCursor(id, func(c *cursor) error {
		db.admit()
		switch {
		case c.stmt == nil:
			if c.onRow {
				c.rows = c.rows[1:]
			}
		case !c.stmt.ReadOnly():
			c.finish(db.drain(c))
		case db.advance(c):
			c.onRow = true
			return nil
		default:
			c.finish(c.stmt.Err())
		}
		if c.onRow = len(c.rows) > 0; c.onRow {
			return nil
		}
		return c.end
	})
}

// advance steps the statement. Its first step compiles it again if the schema
// has changed since the query, which can change its columns.
func (db *database) advance(c *cursor) bool {
	db.clock.resume()
	more := c.stmt.Step()
	if more && !c.onRow && len(c.rows) == 0 && c.stmt.Status(sqlite3.STMTSTATUS_REPREPARE, true) > 0 {
		c.names = columnNames(c.stmt)
	}
	return more
}

// drain runs a statement that writes to its end and holds its rows.
func (db *database) drain(c *cursor) (end error) {
	if db.txn == aborted {
		return errAborted
	}
	for db.advance(c) {
		if db.held > db.opts.Quota {
			end = tooMany("the statement ran, but it returned more than %d bytes of rows", db.opts.Quota)
			continue
		}
		row := make([]value, len(c.names))
		for i := range row {
			row[i] = columnValue(c.stmt, i)
			row[i].P = slices.Concat(row[i].P, []byte{0})[:len(row[i].P)]
			size := int64(heldOverhead + len(row[i].P))
			c.held += size
			db.held += size
		}
		c.rows = append(c.rows, row)
	}
	if err := c.stmt.Err(); err != nil {
		c.rows = nil
		return err
	}
	return end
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

// column lends a value of the current row to read, as columnValue returns it.
func (db *database) column(id uint64, index uint32, read func(value)) error {
	return db.withCursor(id, func(c *cursor) error {
		switch err := c.checkIndex(index); {
		case !c.onRow:
			return badArg("the cursor is on no row; step it first")
		case err != nil:
			return err
		case c.stmt != nil:
			read(columnValue(c.stmt, int(index)))
		default:
			read(c.rows[0][index])
		}
		return nil
	})
}

func (db *database) closeCursor(id uint64) error {
	return db.withCursor(id, func(c *cursor) error {
		c.finish(nil)
		db.held -= c.held
		delete(db.cursors, id)
		return nil
	})
}
