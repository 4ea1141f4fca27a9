package storage

import (
	"errors"

	"github.com/ncruces/go-sqlite3"
)

// txnState is the transaction as the plugin sees it.
type txnState uint8

const (
	autocommit txnState = iota
	open
	// SQLite rolls the whole transaction back after some failures, a full disk
	// among them. If the calls that follow then went through, reads would miss what
	// was written, and the file would hold half of what was meant to be atomic.
	aborted
)

var (
	errAborted = errors.New("the transaction was rolled back by an earlier failure; end it with rollback")
	errNoTxn   = badArg("no transaction is open")
)

func (db *database) begin() error {
	return db.call(func() error {
		if db.txn == open {
			return badArg("a transaction is already open")
		}
		if err := db.admitWrite(); err != nil {
			return err
		}
		before := db.txn
		if err := db.changeTxn(open, beginTxn); err != nil {
			return err
		}
		err := db.row(selectUsesFail, func(row *sqlite3.Stmt) { db.mayUseFail = row.ColumnBool(0) })
		if err != nil {
			db.abandonTxn()
			db.txn = before
		}
		return err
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
		return db.changeTxn(autocommit, commitTxn)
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
		return db.changeTxn(autocommit, rollBackTxn)
	})
}

// changeTxn runs the statement that leads to state. A failed commit that SQLite
// rolled back has ended the transaction, as the plugin asked.
func (db *database) changeTxn(state txnState, how ownStatement) error {
	err := db.control(how)
	if db.conn.GetAutocommit() == (state == autocommit) {
		db.txn = state
	}
	return err
}

// control runs a statement that begins or ends a transaction or a savepoint. The
// clock stands still, since SQLite would report an interrupt even after committing.
func (db *database) control(which ownStatement) error {
	clock, checking := db.clock, db.authorizer.on
	db.clock.stop()
	db.authorizer.on = false
	stmt, err := db.compiled(which)
	if err == nil {
		err = stmt.Exec()
	}
	db.clock, db.authorizer.on = clock, checking
	return err
}

// atomically keeps all that write does, or nothing if it fails. SQLite alone keeps
// the rows before an OR FAIL or a RAISE(FAIL), and knows nothing of our limits.
func (db *database) atomically(write func() error) error {
	if err := db.admitWrite(); err != nil {
		return err
	}
	if err := db.control(setSavepoint); err != nil {
		return err
	}
	db.inSavepoint = true
	err := write()
	if err == nil && db.clock.overdue {
		err = sqlite3.INTERRUPT
	}
	switch {
	case err != nil:
		db.undo()
	case !db.tentative:
		err = db.keep()
	}
	return err
}

// runWrite is atomically for a write that nothing else can fail. Inside a transaction
// it does without the savepoint where it can, since that costs a small write a third more.
func (db *database) runWrite(write func() error) error {
	if db.txn != open || db.mayUseFail {
		return db.atomically(write)
	}
	err := write()
	if db.clock.overdue { // SQLite may have finished the statement first.
		db.abandonTxn()
		return sqlite3.INTERRUPT
	}
	if err != nil {
		db.conn.SetLastInsertRowID(db.lastRowID)
	}
	db.lastRowID = db.conn.LastInsertRowID()
	return err
}

// keep ends the statement's savepoint, which outside a transaction is a commit.
func (db *database) keep() error {
	if err := db.control(releaseSavepoint); err != nil {
		db.undo()
		return err
	}
	db.inSavepoint, db.lastRowID = false, db.conn.LastInsertRowID()
	return nil
}

// undo takes back the statement whose savepoint is open, if any, by the mildest means that works.
func (db *database) undo() {
	if !db.inSavepoint {
		return
	}
	db.inSavepoint = false
	db.conn.SetLastInsertRowID(db.lastRowID)
	if db.txn != open || db.conn.GetAutocommit() || db.control(returnToSavepoint) != nil || db.control(releaseSavepoint) != nil {
		db.abandonTxn()
	}
}

func (db *database) abandonTxn() {
	if !db.conn.GetAutocommit() && db.control(rollBackTxn) != nil {
		db.disconnect()
	}
}

// holdWrite makes the next write wait for the function that it returns.
func (db *database) holdWrite() (end func(keep bool) error) {
	setTentative := func(on bool) (inSavepoint bool) {
		db.mu.Lock()
		defer db.mu.Unlock()
		db.tentative = on
		return db.inSavepoint
	}
	setTentative(true)
	return func(keep bool) error {
		if !setTentative(false) {
			return nil
		}
		return db.call(func() error {
			if keep {
				return db.keep()
			}
			db.undo()
			return nil
		})
	}
}
