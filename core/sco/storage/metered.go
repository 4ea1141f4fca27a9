package storage

import (
	"bytes"
	"errors"
	"runtime"
	"unicode/utf8"

	"github.com/ncruces/go-sqlite3"
)

// SQLite looks at the clock only between operations, and a call of a function is
// one. Those whose time is the product of their arguments' lengths could take hours,
// so they are replaced: the common ones here, and the rest in priced.go.

// pure lets a function stand in indexes, constraints and views, as the original may.
const pure = sqlite3.DETERMINISTIC | sqlite3.INNOCUOUS

func (db *database) meterFunctions() (err error) {
	for _, f := range []struct {
		name string
		args int
		body sqlite3.ScalarFunction
	}{
		{"instr", 2, db.instr}, {"replace", 3, db.replace},
		{"trim", 2, db.trim(true, true)}, {"ltrim", 2, db.trim(true, false)}, {"rtrim", 2, db.trim(false, true)},
		{"like", 2, db.matches(like)}, {"like", 3, db.matches(like)}, {"glob", 2, db.matches(glob)},
	} {
		err = errors.Join(err, db.replaceFunction(f.name, f.args, pure, f.body))
	}
	return err
}

// replaceFunction makes a statement fail if body runs out of time or memory.
func (db *database) replaceFunction(name string, args int, flags sqlite3.FunctionFlag, body sqlite3.ScalarFunction) error {
	return db.conn.CreateFunction(name, args, flags, func(ctx sqlite3.Context, args ...sqlite3.Value) {
		defer func() {
			switch cause := recover().(type) {
			case nil:
			case runtime.Error: // SQLite's stack overflowed, and it cannot go on.
				panic(cause)
			default: // No room for the result. Passing through SQLite, this would cost the connection.
				ctx.ResultError(sqlite3.NOMEM)
			}
		}()
		body(ctx, args...)
		if db.clock.overdue {
			ctx.ResultError(sqlite3.INTERRUPT)
		}
	})
}

// index is [bytes.Index], but gives up when the time is over.
func (db *database) index(text, part []byte) int {
	for at := 0; len(part) <= len(text)-at; at++ {
		skipped := bytes.IndexByte(text[at:], part[0])
		if skipped < 0 || !db.clock.spend(skipped+len(part)) {
			break
		}
		at += skipped
		if bytes.HasPrefix(text[at:], part) {
			return at
		}
	}
	db.clock.spend(len(text))
	return -1
}

func (db *database) instr(ctx sqlite3.Context, args ...sqlite3.Value) {
	textType, partType := args[0].Type(), args[1].Type()
	if textType == sqlite3.NULL || partType == sqlite3.NULL {
		return
	}
	text, part := args[0].RawBlob(), args[1].RawBlob()
	at := 0
	if len(part) > 0 {
		at = db.index(text, part)
	}
	if at > 0 && (textType != sqlite3.BLOB || partType != sqlite3.BLOB) {
		at = countChars(text[:at])
	}
	ctx.ResultInt(at + 1)
}

func (db *database) replace(ctx sqlite3.Context, args ...sqlite3.Value) {
	text, old, replacement := args[0].RawText(), args[1].RawText(), args[2].RawText()
	switch {
	case text == nil || old == nil:
		return
	case len(old) == 0 || old[0] == 0:
		ctx.ResultRawText(text)
		return
	case replacement == nil:
		return
	}
	result := make([]byte, 0, len(text))
	for at := db.index(text, old); at >= 0; at = db.index(text, old) {
		if len(result)+at+len(replacement) > maxDatum {
			ctx.ResultError(sqlite3.TOOBIG)
			return
		}
		result = append(append(result, text[:at]...), replacement...)
		text = text[at+len(old):]
	}
	ctx.ResultRawText(append(result, text...))
}

func (db *database) trim(left, right bool) sqlite3.ScalarFunction {
	return func(ctx sqlite3.Context, args ...sqlite3.Value) {
		text, set := args[0].RawText(), args[1].RawText()
		if text == nil || set == nil {
			return
		}
		set = beforeNUL(set)
		trimWith := func(cut func(text, char []byte) ([]byte, bool)) {
			for rest := set; len(rest) > 0 && db.clock.spend(1); {
				char := rest[:charSize(rest)]
				rest = rest[len(char):]
				shorter, found := cut(text, char)
				if found {
					text, rest = shorter, set
				}
			}
		}
		if left {
			trimWith(bytes.CutPrefix)
		}
		if right {
			trimWith(bytes.CutSuffix)
		}
		ctx.ResultRawText(text)
	}
}

func beforeNUL(text []byte) []byte {
	text, _, _ = bytes.Cut(text, []byte{0})
	return text
}

// charSize returns the size of the first character, as SQLite parts text that may not be UTF-8.
func charSize(text []byte) int {
	size := 1
	for text[0] >= 0xc0 && size < len(text) && !utf8.RuneStart(text[size]) {
		size++
	}
	return size
}

func countChars(text []byte) int {
	count := 1
	for _, b := range text[1:] {
		if utf8.RuneStart(b) {
			count++
		}
	}
	return count
}
