package storage

import "errors"

// txnState is the transaction as the plugin sees it.
type txnState uint8

const (
	autocommit txnState = iota
	open
	// SQLite rolls the whole transaction back after some failures, a full disk
	// among them. If the writes that follow then went through one by one, the
	// file would hold half of what was meant to be atomic.
	aborted
)

var (
	errAborted = errors.New("the transaction was rolled back by an earlier failure; end it with rollback")
	errNoTxn   = badArg("no transaction is open")
)

func (db *database) noteLostTransaction() {
	if db.txn == open && (db.conn == nil || db.conn.GetAutocommit()) {
		db.txn = aborted
	}
}

func (db *database) begin() error {
	return db.call(func() error {
		if db.txn == open {
			return badArg("a transaction is already open")
		}
		return db.enter(open, "BEGIN IMMEDIATE")
	})
}

func (db *database) commit() error {
	return db.call(func() error {
		switch db.txn {
		case autocommit:
			return errNoTxn
		case aborted:
			db.txn = autocommit
			return errors.New("nothing was committed: the transaction was rolled back by an earlier failure")
		}
		return db.enter(autocommit, "COMMIT")
	})
}

func (db *database) rollback() error {
	return db.call(func() error {
		switch db.txn {
		case autocommit:
			return errNoTxn
		case aborted:
			db.txn = autocommit
			return nil
		}
		return db.enter(autocommit, "ROLLBACK")
	})
}

// enter runs the statement that leads to state. A failed commit that SQLite
// rolled back has ended the transaction, as the plugin asked.
func (db *database) enter(state txnState, sql string) error {
	err := db.conn.Exec(sql)
	if db.conn.GetAutocommit() == (state == autocommit) {
		db.txn = state
	}
	return err
}
