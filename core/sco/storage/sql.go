package storage

import (
	"errors"

	"github.com/ncruces/go-sqlite3"
)

// prepare compiles a plugin's statement and binds its parameters.
func (db *database) prepare(sql string, params []value) (*sqlite3.Stmt, error) {
	if len(sql) > maxSQL {
		return nil, badArg("the SQL has %d bytes; the limit is %d", len(sql), maxSQL)
	}
	if err := vetText(sql); err != nil {
		return nil, err
	}
	db.admit()
	stmt, tail, err := db.conn.Prepare(sql)
	switch {
	case db.guard.denied == "" && (errors.Is(err, sqlite3.ERROR) || errors.Is(err, sqlite3.TOOBIG)):
		return nil, badArg("%v", err)
	case err != nil:
		return nil, err
	case stmt == nil:
		return nil, badArg("the SQL holds no statement")
	case firstToken(tail) != "":
		err = badArg("only one statement can run in a call")
	case stmt.BindCount() != len(params):
		err = badArg("the statement takes %d parameters, not %d", stmt.BindCount(), len(params))
	default:
		err = bind(stmt, params)
	}
	if err != nil {
		finalize(stmt)
		return nil, err
	}
	return stmt, nil
}

// exec runs a statement to its end and returns how many rows it changed.
func (db *database) exec(sql string, params []value) (changes int64, err error) {
	err = db.call(func() error {
		stmt, err := db.prepare(sql, params)
		if err != nil {
			return err
		}
		before := db.conn.TotalChanges()
		if err = errAborted; db.txn != aborted || stmt.ReadOnly() {
			err = stmt.Exec()
		}
		finalize(stmt) // not deferred: see disconnect
		// Changes keeps the count of the last statement that had one.
		if err == nil && db.conn.TotalChanges() != before {
			changes = db.conn.Changes()
		}
		return err
	})
	return changes, err
}
