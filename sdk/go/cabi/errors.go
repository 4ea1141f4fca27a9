package cabi

import (
	"errors"
	"fmt"
)

// ErrRefused is the error of a call that failed and gave no reason.
var ErrRefused = errors.New("refused")

// ErrNUL is the error of a call with a string that C would cut short. Nothing was called.
var ErrNUL = errors.New("a string contains a NUL byte")

// ErrLength is the error of a call with a slice that is longer or shorter than the spec
// allows, or with slices that share a length and differ. Nothing was called.
var ErrLength = errors.New("a slice is too long or too short, or slices that share a length differ")

// ErrStopped is the error of a call into a plugin that has been unloaded or has faulted.
var ErrStopped = errors.New("the plugin is not loaded")

// ErrDestroyed is the error of a call with an object that has been destroyed. Nothing was called.
var ErrDestroyed = errors.New("the object has been destroyed")

// StageError is the error of a start or a stop that is out of turn. Nothing was called.
type StageError string

func (e StageError) Error() string { return string(e) }

// ErrAbsent is what each error about a member, an export or an extension that the other side lacks wraps.
var ErrAbsent = errors.New("the other side does not have it")

// NullSlotError names a function that the other side has left NULL in its table. Nothing was called.
type NullSlotError string

func (e NullSlotError) Error() string { return string(e) + " is NULL in the table on offer" }

func (NullSlotError) Unwrap() error { return ErrAbsent }

// MissingExtensionError is the id of an extension that is not on offer.
type MissingExtensionError string

func (e MissingExtensionError) Error() string {
	return fmt.Sprintf("no extension %q is on offer", string(e))
}

func (MissingExtensionError) Unwrap() error { return ErrAbsent }

// TooOldError is the error of a call to a member that the other side's table
// is too short for. Nothing was called.
type TooOldError struct {
	Member string  // as table.member
	Since  Version // the version that added it
}

func (e *TooOldError) Error() string {
	return fmt.Sprintf("%s needs version %s, and the table on offer does not have it", e.Member, e.Since)
}

func (*TooOldError) Unwrap() error { return ErrAbsent }

// VersionError says why the version gate turned a plugin away.
type VersionError struct{ Needs, Core Version }

func (e *VersionError) Error() string {
	if e.Needs.Major != e.Core.Major {
		return fmt.Sprintf("built for api %s, another major than this core's %s: rebuild it with this core's headers", e.Needs, e.Core)
	}
	return fmt.Sprintf("needs api %s, and this core has %s: update the core", e.Needs, e.Core)
}

// MissingExportError names a symbol that a plugin does not export.
type MissingExportError string

func (e MissingExportError) Error() string { return "missing export " + string(e) }

func (MissingExportError) Unwrap() error { return ErrAbsent }

// MalformedError says which rule of the spec a C value breaks.
type MalformedError string

func (e MalformedError) Error() string { return string(e) }

// StatusError is the non-zero result of a function that returns 0 for success.
type StatusError int64

func (e StatusError) Error() string { return fmt.Sprintf("returned %d", int64(e)) }

// Status returns the C result that stands for err: 0 for nil, and otherwise the
// number in a [StatusError], or 1.
func Status(err error) int64 {
	return int64(Outcome[StatusError](err, 0, 1))
}

// Outcome returns the value of a result enum that stands for err: ok for nil,
// the value that err is or wraps, and otherwise failed.
func Outcome[E error](err error, ok, failed E) E {
	if err == nil {
		return ok
	}
	if code, found := errors.AsType[E](err); found {
		return code
	}
	return failed
}
