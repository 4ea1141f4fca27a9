package storage

import (
	"strings"

	"abikit/sdk/go/scoapi"

	"github.com/ncruces/go-sqlite3"
)

// ownStatement names one of the host's statements, which are compiled once.
type ownStatement int

const (
	selectValue ownStatement = iota
	selectNextKey
	upsertValue
	deleteValue
	selectNextTable
	selectColumn
	selectPageSize
	selectUsesFail
	beginTxn
	commitTxn
	rollBackTxn
	setSavepoint
	releaseSavepoint
	returnToSavepoint
)

var ownSQL = [...]string{
	selectValue: `SELECT value FROM main.sco_kv WHERE key = ?`,
	// BLOB keys, which only SQL can make, sort after all text and are left out.
	selectNextKey: `SELECT key FROM main.sco_kv WHERE key >= ? AND key < x'' ORDER BY key LIMIT 1`,
	upsertValue:   `INSERT INTO main.sco_kv VALUES (?, ?) ON CONFLICT (key) DO UPDATE SET value = excluded.value`,
	deleteValue:   `DELETE FROM main.sco_kv WHERE key = ?`,
	selectNextTable: `SELECT name, type = 'view' FROM main.sqlite_schema
		WHERE type IN ('table', 'view') AND (name > ?1 OR ?1 IS NULL) AND ` + visible + ` ORDER BY name LIMIT 1`,
	selectColumn: `SELECT c.name, c.type, c."notnull", c.pk
		FROM (SELECT name FROM main.sqlite_schema WHERE name = ? COLLATE NOCASE AND ` + visible + `) AS t,
			pragma_table_info(t.name, 'main') AS c
		WHERE c.cid = ?`,
	selectPageSize: `PRAGMA page_size`,
	selectUsesFail: `SELECT EXISTS (SELECT 1 FROM main.sqlite_schema WHERE sql LIKE '%fail%'
		UNION ALL SELECT 1 FROM temp.sqlite_schema WHERE sql LIKE '%fail%')`,

	beginTxn:          `BEGIN IMMEDIATE`,
	commitTxn:         `COMMIT`,
	rollBackTxn:       `ROLLBACK`,
	setSavepoint:      `SAVEPOINT statement`,
	releaseSavepoint:  `RELEASE statement`,
	returnToSavepoint: `ROLLBACK TO statement`,
}

// visible tells the plugin's tables from those of the host and of SQLite.
const visible = `name <> 'sco_kv' AND lower(substr(name, 1, 7)) <> 'sqlite_'`

func (db *database) compiled(which ownStatement) (stmt *sqlite3.Stmt, err error) {
	if db.own[which] == nil {
		db.own[which], _, err = db.conn.PrepareFlags(ownSQL[which], sqlite3.PREPARE_PERSISTENT)
	}
	return db.own[which], err
}

// bound returns one of the host's statements with params bound.
func (db *database) bound(which ownStatement, params []value) (*sqlite3.Stmt, error) {
	if db.txn == aborted {
		return nil, errAborted
	}
	db.limitLength(maxRow)
	stmt, err := db.compiled(which)
	if err != nil {
		return nil, err
	}
	return stmt, bind(stmt, params)
}

// row passes the first row of a query to read, or returns errNotFound.
func (db *database) row(which ownStatement, read func(*sqlite3.Stmt), params ...value) error {
	stmt, err := db.bound(which, params)
	if err != nil {
		return err
	}
	if stmt.Step() {
		read(stmt)
	} else if err = stmt.Err(); err == nil {
		err = errNotFound
	}
	_ = stmt.Reset() // only repeats the step's error
	return err
}

// write changes a key, and reports whether a row was affected.
func (db *database) write(which ownStatement, params ...value) (changed bool, err error) {
	run := func() error {
		stmt, err := db.bound(which, params)
		if err != nil {
			return err
		}
		err = stmt.Exec()
		changed = db.conn.Changes() > 0
		return err
	}
	// Only through a foreign key can it reach the plugin's tables and their triggers.
	if db.foreignKeys {
		err = db.runWrite(run)
	} else if err = db.admitWrite(); err == nil {
		db.clock.stop() // as in control
		err = run()
	}
	return changed, err
}

func validKey(key string) bool { return key != "" && len(key) <= scoapi.StorageMaxKey }

// get lends a key's value to read.
func (db *database) get(key string, read func([]byte)) error {
	if !validKey(key) {
		return errBadKey
	}
	return db.call(func() error {
		return db.row(selectValue, func(row *sqlite3.Stmt) { read(row.ColumnRawBlob(0)) }, text(key))
	})
}

func (db *database) put(key string, data []byte) error {
	if !validKey(key) {
		return errBadKey
	}
	return db.call(func() error {
		_, err := db.write(upsertValue, text(key), blob(data))
		return err
	})
}

func (db *database) delete(key string) error {
	if !validKey(key) {
		return errBadKey
	}
	return db.call(func() error {
		found, err := db.write(deleteValue, text(key))
		if err == nil && !found {
			return errNotFound
		}
		return err
	})
}

// nextKey returns the least key that starts with prefix and is at least from.
func (db *database) nextKey(prefix, from string) (key string, err error) {
	err = db.call(func() error {
		return db.row(selectNextKey, func(row *sqlite3.Stmt) { key = row.ColumnText(0) }, text(max(prefix, from)))
	})
	if err == nil && !strings.HasPrefix(key, prefix) {
		return "", errNotFound
	}
	return key, err
}
