package lua

import (
	"bytes"
	"slices"

	"abikit/core/sco/lua/internal/sandbox"
	"abikit/sdk/go/cabi"
	"abikit/sdk/go/scoapi"
)

// invoke needs the command's parameters, since a Lua integer may stand for a
// float. Listing every command for each call would be slow, so it trusts the last
// list until a call fails. The host runs nothing for arguments of stale types.
func (s *script) invoke() int {
	name := s.checkText(1)
	if s.disabled {
		return s.outcome(scoapi.Unavailable)
	}
	params, known := s.runtime.signatures[name]
	reply, err := s.send(name, params, known)
	if err == scoapi.NotFound || err == scoapi.BadArg {
		s.list()
		current, exists := s.runtime.signatures[name]
		if exists != known || !slices.EqualFunc(current, params, sameType) {
			reply, err = s.send(name, current, exists)
		}
	}
	results := s.outcome(err)
	if reply.Valid {
		s.lua.PushString(reply.String)
		results++
	}
	return results
}

func sameType(a, b scoapi.ArgDef) bool { return a.Type == b.Type }

// send invokes a command with the script's arguments, if they suit params.
func (s *script) send(name string, params []scoapi.ArgDef, exists bool) (reply cabi.NullString, err error) {
	const first = 2
	switch {
	case !exists:
		return reply, scoapi.NotFound
	case s.lua.Top()-first+1 != len(params):
		return reply, scoapi.BadArg
	}
	args := make([]scoapi.Arg, len(params))
	for i, param := range params {
		var ok bool
		args[i], ok = s.readArg(first+i, param.Type)
		if !ok {
			return reply, scoapi.BadArg
		}
	}
	s.lua.Wait(func() {
		err = s.api.Invoke(name, args, func(_ scoapi.Result, text string) { reply = cabi.Some(text) })
	})
	return reply, err
}

func (s *script) readArg(index int, want scoapi.ArgType) (arg scoapi.Arg, ok bool) {
	switch kind := s.lua.Type(index); {
	case want == scoapi.ArgInt && s.lua.IsInteger(index):
		arg.I = s.lua.Int(index)
	case want == scoapi.ArgFloat && kind == sandbox.Number:
		arg.F = s.lua.Float(index)
	case want == scoapi.ArgBool && kind == sandbox.Boolean:
		arg.I = cabi.Bool[int64](s.lua.Bool(index))
	case want == scoapi.ArgString && kind == sandbox.String && bytes.IndexByte(s.lua.Bytes(index), 0) < 0:
		s.chargeCopy(s.lua.Bytes(index))
		arg.S = cabi.Some(string(s.lua.Bytes(index)))
	default:
		return arg, false
	}
	arg.Type = want
	return arg, true
}

// chargeCopy pays for copying text out of Lua, so that the budget bounds how
// much of the host's memory an entry can tie up.
func (s *script) chargeCopy(text []byte) {
	const bytesPerStep = 64
	s.lua.Charge(int64(len(text) / bytesPerStep))
}
