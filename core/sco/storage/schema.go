package storage

import (
	"abikit/sdk/go/scoapi"

	"github.com/ncruces/go-sqlite3"
)

// nextTable returns the first of the plugin's tables and views whose name is at least from.
func (db *database) nextTable(from string) (name string, kind uint32, err error) {
	err = db.call(func() error {
		return db.row(selectNextTable, func(row *sqlite3.Stmt) {
			name, kind = row.ColumnText(0), scoapi.StorageKindTable
			if row.ColumnBool(1) {
				kind = scoapi.StorageKindView
			}
		}, text(from))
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
