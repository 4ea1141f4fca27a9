package storage

import (
	"fmt"

	"abikit/core/sco"
	"abikit/sdk/go/cabi"
	"abikit/sdk/go/scoapi"
)

// api implements sco_storage_v1.
type api struct{ service *Service }

type buffer = cabi.Buffer[uint32]

var (
	errSizeOnly = cabi.SizeOnly(scoapi.TooMany)
	errLongName = badArg("a name may have %d bytes", maxDatum)
)

// report keeps a failure for last_error, and empties the call's buffers.
func (db *database) report(err error, buffers ...buffer) error {
	if err == nil {
		return nil
	}
	if err != errNotFound && err != errBadKey && err != errClosed {
		db.lastError.Store(new(fmt.Sprintf("%.*s", maxErrorText, err.Error())))
	}
	for _, b := range buffers {
		b.SetLen(0)
	}
	return err
}

// answer ends a call that reads text into out.
func (db *database) answer(out buffer, text string, err error) error {
	if err != nil {
		return db.report(err, out)
	}
	return fitted(out.PutString(text))
}

func fitted(ok bool) error {
	if !ok {
		return scoapi.TooMany
	}
	return nil
}

// leastAbove returns the least C string above after.
func leastAbove(after cabi.NullString) string {
	if !after.Valid {
		return ""
	}
	return after.String + "\x01"
}

func (a api) Put(self *sco.Plugin, key string, data []byte) error {
	db := a.service.of(self)
	return db.report(db.put(key, data))
}

func (a api) Get(self *sco.Plugin, key string, out buffer) error {
	db := a.service.of(self)
	var fits bool
	out.Probe()
	if err := db.get(key, func(data []byte) { fits = out.Put(data) }); err != nil {
		return db.report(err, out)
	}
	return fitted(fits)
}

func (a api) Del(self *sco.Plugin, key string) error {
	db := a.service.of(self)
	return db.report(db.delete(key))
}

func (a api) NextKey(self *sco.Plugin, prefix string, after cabi.NullString, out buffer) error {
	db := a.service.of(self)
	if after.Valid && !validKey(after.String) || len(prefix) > scoapi.StorageMaxKey {
		return db.report(errBadKey, out)
	}
	key, err := db.nextKey(prefix, leastAbove(after))
	return db.answer(out, key, err)
}

func (a api) Begin(self *sco.Plugin) error {
	db := a.service.of(self)
	return db.report(db.begin())
}

func (a api) Commit(self *sco.Plugin) error {
	db := a.service.of(self)
	return db.report(db.commit())
}

func (a api) Rollback(self *sco.Plugin) error {
	db := a.service.of(self)
	return db.report(db.rollback())
}

func (a api) Exec(self *sco.Plugin, sql string, params []value) (int64, error) {
	db := a.service.of(self)
	changes, err := db.exec(sql, params)
	return changes, db.report(err)
}

func (a api) Query(self *sco.Plugin, sql string, params []value) (uint64, error) {
	db := a.service.of(self)
	cursor, err := db.query(sql, params)
	return cursor, db.report(err)
}

func (a api) Step(self *sco.Plugin, cursor uint64) error {
	db := a.service.of(self)
	return db.report(db.step(cursor))
}

func (a api) ColumnCount(self *sco.Plugin, cursor uint64) (uint32, error) {
	db := a.service.of(self)
	count, err := db.columnCount(cursor)
	return count, db.report(err)
}

func (a api) Column(self *sco.Plugin, cursor uint64, index uint32, out buffer) (v value, err error) {
	db := a.service.of(self)
	var fits bool
	out.Probe()
	err = db.column(cursor, index, &v, func() {
		data := v.P // of which the caller gets only the length in v
		if v.Type == scoapi.SQLText {
			data = data[:len(data)+1]
		}
		fits = out.Size == 0 || out.Put(data)
	})
	if err != nil {
		return v, db.report(err, out)
	}
	return v, fitted(fits)
}

func (a api) ColumnName(self *sco.Plugin, cursor uint64, index uint32, out buffer) error {
	db := a.service.of(self)
	name, err := db.columnName(cursor, index)
	return db.answer(out, name, err)
}

func (a api) Close(self *sco.Plugin, cursor uint64) error {
	db := a.service.of(self)
	return db.report(db.closeCursor(cursor))
}

func (a api) LastError(self *sco.Plugin, out buffer) error {
	var text string
	if last := a.service.of(self).lastError.Load(); last != nil {
		text = *last
	}
	return fitted(out.PutString(text))
}

func (a api) NextTable(self *sco.Plugin, after cabi.NullString, out buffer) (uint32, error) {
	db := a.service.of(self)
	if len(after.String) > maxDatum {
		return 0, db.report(errLongName, out)
	}
	name, kind, err := db.nextTable(after)
	if err == nil && !out.PutString(name) {
		return 0, errSizeOnly
	}
	return kind, db.report(err, out)
}

func (a api) NextColumn(self *sco.Plugin, table string, index uint32, name, declared buffer) (next, flags uint32, err error) {
	db := a.service.of(self)
	if len(table) > maxDatum {
		return index, 0, db.report(errLongName, name, declared)
	}
	info, err := db.describeColumn(table, index)
	switch {
	case err == errNotFound:
		return index, 0, err
	case err != nil:
		return index, 0, db.report(err, name, declared)
	case !name.PutString(info.name) || !declared.PutString(info.declared):
		return index, 0, errSizeOnly
	}
	return index + 1, info.flags, nil
}
