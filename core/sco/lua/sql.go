package lua

import (
	"bytes"
	"fmt"

	"abikit/core/sco"
	"abikit/core/sco/lua/internal/sandbox"
	"abikit/sdk/go/cabi"
	"abikit/sdk/go/scoapi"
)

const maxParams = 32

// The arguments of sco.store.exec and sco.store.sql.
const (
	sqlText = 1 + iota
	sqlParams
	sqlVisitor
)

// start passes the statement and its parameters to the service.
func (s store) start(do func(sql string, params []scoapi.SQLValue) error) error {
	text := s.lua.CheckBytes(sqlText)
	s.chargeCopy(text)
	params, err := s.readParams()
	if err != nil {
		return err
	}
	return s.call(func() error { return do(string(text), params) })
}

// readParams borrows its strings, which the table keeps alive until Lua runs again.
func (s store) readParams() ([]scoapi.SQLValue, error) {
	l := s.lua
	if l.Absent(sqlParams) {
		return nil, nil
	}
	if l.Type(sqlParams) != sandbox.Table {
		return nil, badArg("the parameters must be an array or nil")
	}
	defer l.SetTop(l.Top())
	count := l.Len(sqlParams)
	if l.PushField(sqlParams, "n") != sandbox.Nil {
		count = -1
		if l.IsInteger(-1) {
			count = l.Int(-1)
		}
	}
	if count < 0 || count > maxParams {
		return nil, badArg("there can be 0 to %d parameters", maxParams)
	}
	params := make([]scoapi.SQLValue, count)
	for i := range params {
		switch kind := l.PushItem(sqlParams, int64(i+1)); {
		case kind == sandbox.Nil:
		case l.IsInteger(-1):
			params[i] = scoapi.SQLValue{Type: scoapi.SQLInt, I: l.Int(-1)}
		case kind == sandbox.Number:
			params[i] = scoapi.SQLValue{Type: scoapi.SQLFloat, F: l.Float(-1)}
		case kind == sandbox.Boolean:
			params[i] = scoapi.SQLValue{Type: scoapi.SQLInt, I: cabi.Bool[int64](l.Bool(-1))}
		case kind == sandbox.String && l.Len(-1) <= maxDatum:
			params[i] = scoapi.SQLValue{Type: scoapi.SQLText, P: l.Bytes(-1)}
		default:
			return nil, badArg("parameter %d is not a number, a string of up to 16 MiB, a boolean or nil", i+1)
		}
		l.Pop(1)
	}
	return params, nil
}

const maxDatum = 16 << 20

func (s store) exec() (int, error) {
	var changes int64
	err := s.start(func(sql string, params []scoapi.SQLValue) (err error) {
		changes, err = s.storage.Exec(sql, params)
		return err
	})
	s.lua.PushInt(changes)
	return 1, err
}

func (s store) sql() (int, error) {
	visits := !s.lua.Absent(sqlVisitor)
	if visits {
		s.lua.CheckFunction(sqlVisitor)
	}
	c := cursor{store: s}
	if err := s.start(func(sql string, params []scoapi.SQLValue) (err error) {
		c.id, err = s.storage.Query(sql, params)
		return err
	}); err != nil {
		return 0, err
	}
	defer s.storage.Close(c.id) // also when the script raises
	if visits {
		return s.done(c.visit())
	}
	end := s.tentatively()
	defer end(false) // likewise
	err := c.pushAll()
	if err == nil {
		s.lua.Settle()
		s.lua.Wait(func() { err = end(true) })
	}
	return 1, err
}

// tentatively makes what the next query writes wait until its rows have reached the
// script. A storage other than ours has no way to.
func (s store) tentatively() (end func(keep bool) error) {
	for _, extension := range s.host.Extensions() {
		service, ok := extension.(interface {
			Tentatively(*sco.Plugin) func(keep bool) error
		})
		if ok {
			return service.Tentatively(s.plugin)
		}
	}
	return func(bool) error { return nil }
}

// cursor reads the rows of a query.
type cursor struct {
	store
	id    uint64
	names []string
}

func (c *cursor) pushAll() error {
	c.lua.PushTable(0, 0)
	for n := 1; ; n++ {
		more, err := c.pushRow()
		if !more {
			return err
		}
		if n > maxListed {
			return refusal{scoapi.TooMany, fmt.Sprintf("more than %d rows: add a LIMIT, or pass a function to call for each", maxListed)}
		}
		c.lua.SetItem(n)
	}
}

func (c *cursor) visit() error {
	for {
		c.lua.PushValue(sqlVisitor)
		more, err := c.pushRow()
		if !more {
			return err
		}
		c.lua.Call(1, 1)
		if c.lua.Type(-1) == sandbox.Boolean && !c.lua.Bool(-1) {
			return nil
		}
		c.lua.Pop(1)
	}
}

func (c *cursor) pushRow() (more bool, err error) {
	err = c.call(func() error { return c.storage.Step(c.id) })
	if err == scoapi.NotFound {
		return false, nil
	}
	if err == nil && c.names == nil {
		err = c.readNames()
	}
	if err != nil {
		return false, err
	}
	c.lua.PushTable(0, len(c.names))
	for i, name := range c.names {
		v, data, err := c.storage.Column(c.id, uint32(i))
		switch {
		case err != nil:
			return false, err
		case v.Type == scoapi.SQLNull:
			continue
		case v.Type == scoapi.SQLInt:
			c.lua.PushInt(v.I)
		case v.Type == scoapi.SQLFloat:
			c.lua.PushFloat(v.F)
		case v.Type == scoapi.SQLText:
			c.lua.PushBytes(bytes.TrimSuffix(data, []byte{0}))
		default:
			c.lua.PushBytes(data)
		}
		c.lua.SetField(name)
		c.lua.Settle()
	}
	return true, nil
}

func (c *cursor) readNames() error {
	count, err := c.storage.ColumnCount(c.id)
	c.names = make([]string, count)
	for i := 0; err == nil && i < len(c.names); i++ {
		c.names[i], err = c.storage.ColumnName(c.id, uint32(i))
	}
	return err
}
