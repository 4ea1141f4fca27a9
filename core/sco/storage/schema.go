package storage

import (
	"abikit/sdk/go/cabi"
	"abikit/sdk/go/scoapi"

	"github.com/ncruces/go-sqlite3"
)

// nextTable returns the first of the plugin's tables and views whose name follows after, if that is given.
func (db *database) nextTable(after cabi.NullString) (name string, kind uint32, err error) {
	bound := value{Type: scoapi.SQLNull}
	if after.Valid {
		bound = text(after.String)
	}
	err = db.call(func() error {
		return db.row(selectNextTable, func(row *sqlite3.Stmt) {
			name, kind = row.ColumnText(0), scoapi.StorageKindTable
			if row.ColumnBool(1) {
				kind = scoapi.StorageKindView
			}
		}, bound)
	})
	return name, kind, err
}

type columnInfo struct {
	name, declared string
	flags          uint32
}

func (db *database) describeColumn(table string, index uint32) (info columnInfo, err error) {
	err = db.call(func() error {
		return db.row(selectColumn, func(row *sqlite3.Stmt) {
			info = columnInfo{name: row.ColumnText(0), declared: row.ColumnText(1)}
			if row.ColumnBool(2) {
				info.flags |= scoapi.StorageColumnNotnull
			}
			if row.ColumnBool(3) {
				info.flags |= scoapi.StorageColumnPK
			}
		}, text(table), integer(int64(index)))
	})
	return info, err
}
