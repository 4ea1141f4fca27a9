package storage

import (
	"errors"
	"fmt"

	"abikit/sdk/go/scoapi"

	"github.com/ncruces/go-sqlite3"
)

// refusal is an error with a result code of its own. Any other error is SCO_FAILED.
type refusal struct {
	result scoapi.Result
	text   string
}

func (r *refusal) Error() string { return r.text }
func (r *refusal) Unwrap() error { return r.result }

// The refusals that last_error does not record.
var (
	errNotFound = &refusal{scoapi.NotFound, "not found"}
	errBadKey   = &refusal{scoapi.BadArg, "a key has 1 to 255 bytes"}
	errClosed   = &refusal{scoapi.Unavailable, "storage is closed"}
)

func badArg(format string, args ...any) error {
	return &refusal{scoapi.BadArg, fmt.Sprintf(format, args...)}
}

func tooMany(format string, args ...any) error {
	return &refusal{scoapi.TooMany, fmt.Sprintf(format, args...)}
}

// explain turns the SQLite errors that stand for a rule of ours into that rule.
func (db *database) explain(err error) error {
	if _, ours := err.(*refusal); ours {
		return err
	}
	switch {
	case errors.Is(err, sqlite3.READONLY):
		return tooMany("the database can only be read: the disk is full, or the folder is read-only")
	case errors.Is(err, sqlite3.FULL):
		return tooMany("the database is at its quota of %d bytes, or the disk is full", db.opts.Quota)
	case errors.Is(err, sqlite3.TOOBIG):
		return tooMany("a value or row would be over %d bytes", db.lengthLimit)
	case errors.Is(err, sqlite3.INTERRUPT):
		return fmt.Errorf("the statement was interrupted at its time budget of %v", db.opts.TimeLimit)
	}
	return err
}
