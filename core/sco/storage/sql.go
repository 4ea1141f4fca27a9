package storage

import (
	"errors"
	"strings"

	"github.com/ncruces/go-sqlite3"
)

// program is a plugin's statement, compiled and bound.
type program struct {
	stmt        *sqlite3.Stmt
	writes      bool
	hasCalls    bool // so even a short step may be slow
	lengthLimit int  // of its texts, blobs and rows
}

// longProgram is the compiled size of a few thousand operations. SQLite looks at
// the clock only in loops, so past it the values get smaller as the program gets
// longer, and the work between two looks stays bounded.
const longProgram = 256 << 10

// manyCalls does the same for calls of functions, which are the slowest operations
// on a large value and take little room. A loop makes no more between two looks.
const manyCalls = 1000

// prepare compiles a plugin's statement and binds its parameters.
func (db *database) prepare(sql string, params []value) (program, error) {
	if db.txn == aborted {
		return program{}, errAborted
	}
	if len(sql) > maxSQL {
		return program{}, badArg("the SQL has %d bytes; the limit is %d", len(sql), maxSQL)
	}
	if err := vetText(sql); err != nil {
		return program{}, err
	}
	db.mayUseFail = db.mayUseFail || db.txn == open && mentionsFail(sql)
	db.enterPluginSQL(program{lengthLimit: maxRow})
	db.authorizer.calls = 0
	stmt, tail, err := db.conn.Prepare(sql)
	switch {
	case errors.Is(err, sqlite3.ERROR) || errors.Is(err, sqlite3.TOOBIG):
		return program{}, badArg("%v", err)
	case err != nil:
		return program{}, err
	case stmt == nil:
		return program{}, badArg("the SQL holds no statement")
	}
	size := max(stmt.Status(sqlite3.STMTSTATUS_MEMUSED, false), longProgram)
	switch {
	case firstToken(tail) != "":
		err = badArg("one statement per call")
	case stmt.BindCount() != len(params):
		err = badArg("parameter count does not match the statement: it takes %d, not %d", stmt.BindCount(), len(params))
	default:
		err = bind(stmt, params)
	}
	if err != nil {
		finalize(stmt)
		return program{}, err
	}
	calls := db.authorizer.calls
	lengthLimit := min(maxRow*longProgram/size, maxRow*manyCalls/max(calls, manyCalls))
	return program{stmt: stmt, writes: !stmt.ReadOnly(), hasCalls: calls > 0, lengthLimit: lengthLimit}, nil
}

func mentionsFail(sql string) bool {
	for i := range len(sql) - 3 {
		if sql[i]|0x20 == 'f' && strings.EqualFold(sql[i:i+4], "fail") {
			return true
		}
	}
	return false
}

// enterPluginSQL marks the rest of the call as running the plugin's own SQL.
func (db *database) enterPluginSQL(p program) {
	db.authorizer.on = true
	db.limitLength(p.lengthLimit)
}

// exec runs a statement to its end and returns how many rows it changed.
func (db *database) exec(sql string, params []value) (changes int64, err error) {
	err = db.call(func() error {
		p, err := db.prepare(sql, params)
		if err != nil {
			return err
		}
		run := func() error {
			db.enterPluginSQL(p)
			before := db.conn.TotalChanges()
			err := p.stmt.Exec()
			// Changes keeps the count of the last statement that had one.
			if db.conn.TotalChanges() != before {
				changes = db.conn.Changes()
			}
			return err
		}
		if p.writes {
			err = db.runWrite(run)
		} else {
			err = run()
		}
		finalize(p.stmt) // not deferred: see closeConn
		return err
	})
	if err != nil {
		return 0, err
	}
	return changes, nil
}
