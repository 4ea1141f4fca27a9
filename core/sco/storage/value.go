package storage

import (
	"abikit/sdk/go/scoapi"

	"github.com/ncruces/go-sqlite3"
)

type value = scoapi.SQLValue

func text(s string) value   { return value{Type: scoapi.SQLText, P: []byte(s)} }
func blob(b []byte) value   { return value{Type: scoapi.SQLBlob, P: b} }
func integer(i int64) value { return value{Type: scoapi.SQLInt, I: i} }

func bind(stmt *sqlite3.Stmt, params []value) error {
	for i, v := range params {
		if err := bindOne(stmt, i+1, v); err != nil {
			return err
		}
	}
	return nil
}

func bindOne(stmt *sqlite3.Stmt, position int, v value) error {
	if len(v.P) > maxDatum {
		return badArg("parameter %d has %d bytes; the limit is %d", position, len(v.P), maxDatum)
	}
	if v.P == nil {
		v.P = []byte{} // the library binds nil as NULL
	}
	switch v.Type {
	case scoapi.SQLNull:
		return stmt.BindNull(position)
	case scoapi.SQLInt:
		return stmt.BindInt64(position, v.I)
	case scoapi.SQLFloat:
		return stmt.BindFloat(position, v.F)
	case scoapi.SQLText:
		return stmt.BindRawText(position, v.P)
	case scoapi.SQLBlob:
		return stmt.BindBlob(position, v.P)
	}
	return badArg("parameter %d has the unknown type %d", position, v.Type)
}

// readColumn fills v, which is zero, from the current row. Its bytes are SQLite's
// own, and a text has its NUL within their capacity.
func readColumn(v *value, row *sqlite3.Stmt, index int) {
	switch row.ColumnType(index) {
	case sqlite3.INTEGER:
		v.Type, v.I = scoapi.SQLInt, row.ColumnInt64(index)
	case sqlite3.FLOAT:
		v.Type, v.F = scoapi.SQLFloat, row.ColumnFloat(index)
	case sqlite3.TEXT:
		v.Type, v.P = scoapi.SQLText, row.ColumnRawText(index)
	case sqlite3.BLOB:
		v.Type, v.P = scoapi.SQLBlob, row.ColumnRawBlob(index)
	}
}

// argumentValue returns an argument of a function. Its bytes are SQLite's own.
func argumentValue(arg sqlite3.Value) value {
	switch arg.Type() {
	case sqlite3.INTEGER:
		return integer(arg.Int64())
	case sqlite3.FLOAT:
		return value{Type: scoapi.SQLFloat, F: arg.Float()}
	case sqlite3.TEXT:
		return value{Type: scoapi.SQLText, P: arg.RawText()}
	case sqlite3.BLOB:
		return blob(arg.RawBlob())
	}
	return value{Type: scoapi.SQLNull}
}

func setResult(ctx sqlite3.Context, v value) {
	switch v.Type {
	case scoapi.SQLInt:
		ctx.ResultInt64(v.I)
	case scoapi.SQLFloat:
		ctx.ResultFloat(v.F)
	case scoapi.SQLText:
		ctx.ResultText(string(v.P))
	case scoapi.SQLBlob:
		ctx.ResultBlob(append([]byte{}, v.P...)) // the library takes nil for NULL
	}
}
