package lua

import (
	"fmt"

	"abikit/core/sco/lua/internal/sandbox"
	"abikit/sdk/go/cabi"
	"abikit/sdk/go/scoapi"
)

const (
	storageSteps = 100  // for each call, row and key
	maxListed    = 1000 // rows or names in one array
)

// store is the sco.store table. Its functions push their results and return how
// many, or else an error.
type store struct{ *script }

func (s store) funcs() map[string]sandbox.Func {
	funcs := map[string]sandbox.Func{"available": func() int {
		s.lua.PushBool(s.storage != nil)
		return 1
	}}
	for name, body := range map[string]func() (int, error){
		"get": s.get, "put": s.put, "delete": s.delete, "keys": s.keys,
		"begin": s.begin, "commit": s.commit, "rollback": s.rollback,
		"exec": s.exec, "sql": s.sql, "tables": s.tables, "columns": s.columns,
	} {
		funcs[name] = func() int {
			if s.storage == nil {
				return s.lacks(scoapi.StorageName)
			}
			results, err := body()
			if err != nil {
				return s.serviceFailure(err, s.storage.LastError)
			}
			return results
		}
	}
	return funcs
}

// refusal is an error that the service never saw, or has no words for.
type refusal struct {
	result scoapi.Result
	text   string
}

func (r refusal) Error() string { return r.text }
func (r refusal) Unwrap() error { return r.result }

func badArg(format string, args ...any) error {
	return refusal{scoapi.BadArg, fmt.Sprintf(format, args...)}
}

var errBadKey = badArg("a key has 1 to %d bytes", scoapi.StorageMaxKey)

// call makes one paid call of the service.
func (s store) call(do func() error) (err error) {
	s.lua.Charge(storageSteps)
	s.lua.Wait(func() { err = do() })
	return err
}

func (s store) withKey(do func(key string) error) error {
	key := s.checkText(1)
	if key == "" || len(key) > scoapi.StorageMaxKey {
		return errBadKey
	}
	return s.call(func() error { return do(key) })
}

func (s store) done(err error) (int, error) {
	s.lua.PushBool(true)
	return 1, err
}

func (s store) get() (int, error) {
	var data []byte
	err := s.withKey(func(key string) (err error) {
		data, err = s.storage.Get(key)
		return err
	})
	if err == scoapi.NotFound {
		s.lua.PushNil()
		return 1, nil
	}
	s.lua.PushBytes(data)
	return 1, err
}

func (s store) put() (int, error) {
	if s.lua.Type(2) != sandbox.String {
		s.lua.RaiseType(2, "string")
	}
	data := s.lua.Bytes(2)
	if len(data) > scoapi.StorageMaxValue {
		return 0, badArg("a value has at most %d bytes", scoapi.StorageMaxValue)
	}
	return s.done(s.withKey(func(key string) error { return s.storage.Put(key, data) }))
}

func (s store) delete() (int, error) {
	err := s.withKey(s.storage.Del)
	s.lua.PushBool(err == nil)
	if err == scoapi.NotFound {
		return 1, nil
	}
	return 1, err
}

func (s store) begin() (int, error) {
	err := s.call(s.storage.Begin)
	if err == nil {
		s.begun++
	}
	return s.done(err)
}

func (s store) commit() (int, error)   { return s.done(s.call(s.storage.Commit)) }
func (s store) rollback() (int, error) { return s.done(s.call(s.storage.Rollback)) }

// collect makes several arrays of one length, up to the limit in an argument.
// fetch reads the next entry from the service, and each of columns pushes a part of it.
func (s store) collect(limitIndex int, fetch func() error, columns ...func()) (int, error) {
	limit := s.lua.OptInt(limitIndex, maxListed)
	if limit < 1 || limit > maxListed {
		return 0, badArg("the limit is 1 to %d", maxListed)
	}
	first := s.lua.Top() + 1
	for range columns {
		s.lua.PushTable(0, 0)
	}
	for n := 1; n <= int(limit); n++ {
		if err := s.call(fetch); err == scoapi.NotFound {
			break
		} else if err != nil {
			return 0, err
		}
		for i, push := range columns {
			s.lua.PushValue(first + i)
			push()
			s.lua.SetItem(n)
			s.lua.Pop(1)
		}
		s.lua.Settle()
	}
	return len(columns), nil
}

func (s store) optionalText(index int) cabi.NullString {
	if s.lua.Absent(index) {
		return cabi.NullString{}
	}
	return cabi.Some(s.checkText(index))
}

func (s store) keys() (int, error) {
	prefix, after := s.optionalText(1).String, s.optionalText(2)
	if max(len(prefix), len(after.String)) > scoapi.StorageMaxKey || after == cabi.Some("") {
		return 0, errBadKey
	}
	return s.collect(3, func() error {
		key, err := s.storage.NextKey(prefix, after)
		after = cabi.Some(key)
		return err
	}, func() { s.lua.PushString(after.String) })
}

func (s store) tables() (int, error) {
	var name cabi.NullString
	var kind uint32
	return s.collect(1, func() (err error) {
		name.String, kind, err = s.storage.NextTable(name)
		name.Valid = true
		return err
	}, func() { s.lua.PushString(name.String) }, func() { s.lua.PushInt(int64(kind)) })
}

func (s store) columns() (int, error) {
	table := string(s.lua.CheckBytes(1))
	var name, declared string
	var index, flags uint32
	return s.collect(2, func() (err error) {
		index, name, declared, flags, err = s.storage.NextColumn(table, index)
		return err
	}, func() { s.lua.PushString(name) }, func() { s.lua.PushString(declared) }, func() { s.lua.PushInt(int64(flags)) })
}
