package lua

import (
	"slices"

	"abikit/core/sco/lua/internal/sandbox"
	"abikit/sdk/go/cabi"
	"abikit/sdk/go/scoapi"
)

const maxCommandArgs = 16

var argTypes = [...]string{scoapi.ArgInt: "int", scoapi.ArgFloat: "float", scoapi.ArgString: "string", scoapi.ArgBool: "bool"}

// specReader reads the table that describes a command. The host checks names and lengths.
type specReader struct {
	lua       *sandbox.State
	malformed bool
}

// push pushes a field, which must be of the given type unless it is nil.
func (r *specReader) push(table int, name string, want sandbox.Type) (given bool) {
	r.lua.PushString(name)
	kind := r.lua.PushIndexed(table)
	r.malformed = r.malformed || kind != want && kind != sandbox.Nil
	return kind == want
}

func (r *specReader) optional(table int, name string) (text cabi.NullString) {
	if r.push(table, name, sandbox.String) {
		text = cabi.Some(clip(r.lua.Bytes(-1)))
	}
	r.lua.Pop(1)
	return text
}

func (r *specReader) required(table int, name string) string {
	text := r.optional(table, name)
	r.malformed = r.malformed || !text.Valid
	return text.String
}

func (r *specReader) args(spec int) (defs []scoapi.ArgDef) {
	list := r.lua.Top() + 1
	defer r.lua.SetTop(list - 1)
	if !r.push(spec, "args", sandbox.Table) {
		return nil
	}
	for i := range r.lua.Len(list) {
		if i == maxCommandArgs || r.lua.PushItem(list, i+1) != sandbox.Table {
			r.malformed = true
			return nil
		}
		entry := list + 1
		kind := slices.Index(argTypes[:], r.required(entry, "type"))
		r.malformed = r.malformed || kind < 0
		defs = append(defs, scoapi.ArgDef{Name: r.required(entry, "name"), Type: scoapi.ArgType(kind), Help: r.optional(entry, "help").String})
		r.lua.Pop(1)
	}
	return defs
}

func (s *script) registerCommand() int {
	const spec = 1
	s.lua.CheckTable(spec)
	r := specReader{lua: s.lua}
	command := scoapi.Command{
		Name:       r.required(spec, "name"),
		Title:      r.optional(spec, "title").String,
		Help:       r.optional(spec, "help").String,
		Capability: r.optional(spec, "capability"),
		Args:       r.args(spec),
	}
	switch hasBody := r.push(spec, "fn", sandbox.Function); {
	case s.disabled:
		return s.outcome(scoapi.Unavailable)
	case r.malformed || !hasBody:
		return s.outcome(scoapi.BadArg)
	case s.commands == maxCommands:
		return s.outcome(scoapi.TooMany)
	}
	body := s.lua.Keep()
	var err error
	command.Fn, err = scoapi.NewCommandFn(s.api.Link(), 0, func(args []scoapi.Arg) (string, error) {
		return s.runCommand(command.Name, body, args)
	})
	if err == nil {
		err = s.api.RegisterCommand(&command)
	}
	if err != nil {
		s.api.Link().Release(cabi.Callback(command.Fn))
		s.lua.Drop(body)
		return s.outcome(err)
	}
	s.commands++
	return s.outcome(nil)
}

var failureResults = map[sandbox.Cause]scoapi.Result{
	sandbox.Raised: scoapi.BadArg, sandbox.RanOutOfMemory: scoapi.TooMany,
	sandbox.RanOver: scoapi.Crashed, sandbox.CutShort: scoapi.Crashed,
}

func (s *script) runCommand(name string, body sandbox.Ref, args []scoapi.Arg) (reply string, result error) {
	err := s.enter(func() {
		s.lua.PushRef(body)
		for _, arg := range args {
			s.pushArg(arg)
		}
		failure := s.attempt(name, func() *sandbox.Error {
			switch err := s.lua.Run(len(args), 1); {
			case err != nil:
				return err
			case s.lua.Type(-1) == sandbox.String:
				reply = clip(s.lua.Bytes(-1))
			case !s.lua.Absent(-1):
				return &sandbox.Error{Message: "a command must return a string or nil"}
			}
			return nil
		})
		if failure != nil {
			reply, result = failure.Message, failureResults[failure.Cause]
		}
	})
	switch {
	case err == errDisabled:
		return err.Error(), scoapi.Unavailable
	case err == sandbox.ErrNested:
		return err.Error(), scoapi.TooMany
	case err != nil:
		return err.Error(), scoapi.Crashed
	}
	return oneString(reply), result
}

func (s *script) pushArg(arg scoapi.Arg) {
	switch arg.Type {
	case scoapi.ArgInt:
		s.lua.PushInt(arg.I)
	case scoapi.ArgFloat:
		s.lua.PushFloat(arg.F)
	case scoapi.ArgBool:
		s.lua.PushBool(arg.I != 0)
	default:
		s.lua.PushString(arg.S.String)
	}
}

// list returns the host's commands, and notes their parameters for invoke.
func (s *script) list() []scoapi.Command {
	var commands []scoapi.Command
	s.lua.Wait(func() { commands, _ = s.api.ListCommands() }) // fails only after a fault, which the module reports
	s.lua.Charge(int64(len(commands)))
	s.runtime.signatures = make(map[string][]scoapi.ArgDef, len(commands))
	for _, c := range commands {
		s.runtime.signatures[c.Name] = c.Args
	}
	return commands
}

func (s *script) listCommands() int {
	commands := s.list()
	s.lua.PushTable(len(commands), 0)
	for i, c := range commands {
		s.pushTextFields("name", c.Name, "title", c.Title, "help", c.Help, "capability", c.Capability.String)
		s.lua.PushTable(len(c.Args), 0)
		for j, arg := range c.Args {
			s.pushTextFields("name", arg.Name, "type", argTypes[arg.Type], "help", arg.Help)
			s.lua.SetItem(j + 1)
		}
		s.lua.SetField("args")
		s.lua.SetItem(i + 1)
	}
	return 1
}

// pushTextFields pushes a table from pairs of name and text, leaving out empty texts.
func (s *script) pushTextFields(pairs ...string) {
	s.lua.PushTable(0, len(pairs)/2)
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			s.lua.PushString(pair[1])
			s.lua.SetField(pair[0])
		}
	}
}
