package sco

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"abikit/core"
	"abikit/internal/textlog"
	"abikit/sdk/go/cabi"
	"abikit/sdk/go/scoapi"
)

// Limits of commands. Lengths are in bytes.
const (
	maxCommands = 512
	maxTitle    = 63
	maxHelp     = 255
	maxArgName  = 31
	maxArgHelp  = 127
	maxReply    = 255
)

// Command describes a registered command.
type Command struct {
	Name       string
	Title      string
	Help       string
	Capability string // must be on for the command to run; empty if it needs none
	Args       []scoapi.ArgDef
}

// command is a plugin's fn, or the host's hostFn.
type command struct {
	Command
	owner  *Plugin
	fn     scoapi.CommandFn
	hostFn func(args []scoapi.Arg) (scoapi.Result, string)
	listed cabi.Address // what list_commands shows, in memory
	memory cabi.Arena
}

func newCommand(owner *Plugin, def scoapi.Command) *command {
	c := &command{Command: Command{def.Name, def.Title, def.Help, def.Capability.String, def.Args}, owner: owner, fn: def.Fn}
	def.Fn = scoapi.CommandFn{}
	c.listed = def.Encode(&c.memory)
	return c
}

// addCommand needs h.mu.
func (h *Host) addCommand(c *command) {
	h.commands[c.Name] = c
	h.commandOrder = append(h.commandOrder, c)
}

func (a api) RegisterCommand(self *Plugin, def *scoapi.Command) (err error) {
	defer self.reportRefusal("sco_api.register_command", def.Name, &err)
	if !self.mayRegister(def.Name) || !wellFormed(def) {
		return errMalformed
	}
	c := newCommand(self, *def)
	a.mu.Lock()
	defer a.mu.Unlock()
	_, err = a.admit(self, a.commands[c.Name] != nil, len(a.commands) >= maxCommands, func() {
		delete(a.commands, c.Name)
		a.commandOrder = slices.DeleteFunc(a.commandOrder, func(other *command) bool { return other == c })
	})
	if err == nil {
		a.addCommand(c)
		a.trace(self, core.Registered, "command", c.Name)
		self.commands = append(self.commands, c)
	}
	return err
}

func wellFormed(def *scoapi.Command) bool {
	return def.Fn.Func != 0 && len(def.Title) <= maxTitle && len(def.Help) <= maxHelp && validCapability(def.Capability) &&
		!slices.ContainsFunc(def.Args, func(arg scoapi.ArgDef) bool {
			return len(arg.Name) > maxArgName || len(arg.Help) > maxArgHelp || typeNames[arg.Type] == ""
		})
}

func (a api) ListCommands() []cabi.Address {
	a.mu.RLock()
	defer a.mu.RUnlock()
	list := make([]cabi.Address, len(a.commandOrder))
	for i, c := range a.commandOrder {
		list[i] = c.listed
	}
	return list
}

// Commands lists the commands, oldest first.
func (h *Host) Commands() []Command {
	h.mu.RLock()
	defer h.mu.RUnlock()
	list := make([]Command, len(h.commandOrder))
	for i, c := range h.commandOrder {
		list[i] = c.Command
		list[i].Args = slices.Clone(c.Args)
	}
	return list
}

// invocation is a plugin's call of invoke.
type invocation struct {
	name string
	args []scoapi.Arg
	done scoapi.InvokeDone
}

func (a api) Invoke(self *Plugin, name string, args []scoapi.Arg, done scoapi.InvokeDone) error {
	switch {
	case !a.runtime.OnThread():
		return a.postInvoke(self, &invocation{name: name, args: args, done: done})
	case a.closed.Load():
		return scoapi.Unavailable
	}
	return a.complete(self, &invocation{name: name, args: args, done: done}).Err()
}

// complete runs a plugin's invocation and tells it the outcome, if it is still there to hear.
func (h *Host) complete(caller *Plugin, call *invocation) scoapi.Result {
	result, reply := h.run(call.name, call.args)
	if call.done.Func != 0 {
		h.call(caller, "invoke done", func() error { return call.done.Call(h.link, result, reply) })
	}
	return result
}

// Invoke runs a command and returns its result and reply. It belongs on the game thread.
func (h *Host) Invoke(name string, args ...scoapi.Arg) (scoapi.Result, string) {
	switch h.checkThread() {
	case ErrStopped:
		return scoapi.Unavailable, ""
	case ErrWrongThread:
		return scoapi.WrongThread, ""
	}
	return h.run(name, args)
}

func (h *Host) run(name string, args []scoapi.Arg) (scoapi.Result, string) {
	h.mu.RLock()
	c := h.commands[name]
	h.mu.RUnlock()
	switch {
	case c == nil:
		return scoapi.NotFound, ""
	case !slices.EqualFunc(c.Args, args, fits):
		return scoapi.BadArg, ""
	case !h.allows(c.Capability):
		return scoapi.Unavailable, ""
	case c.hostFn != nil:
		result, reply := c.hostFn(args)
		return result, textlog.Clip(reply, maxReply)
	case h.depth >= maxDepth:
		return scoapi.TooMany, ""
	}
	h.trace(c.owner, core.Reached, "command", name)
	var reply string
	result, finished := h.call(c.owner, name, func() (err error) {
		reply, err = c.fn.Call(h.link, args)
		return err
	})
	if !finished {
		reply = ""
	}
	return result, reply
}

func fits(def scoapi.ArgDef, arg scoapi.Arg) bool {
	switch {
	case arg.Type != def.Type:
		return false
	case arg.Type == scoapi.ArgString:
		return arg.S.Valid && !strings.Contains(arg.S.String, "\x00")
	case arg.Type == scoapi.ArgBool:
		return arg.I == 0 || arg.I == 1
	}
	return true
}

var typeNames = map[scoapi.ArgType]string{scoapi.ArgInt: "int", scoapi.ArgFloat: "float", scoapi.ArgString: "string", scoapi.ArgBool: "bool"}

// Usage shows how to call the command, as in "hello.wave <who:string>".
func (c Command) Usage() string {
	usage := c.Name
	for _, def := range c.Args {
		usage += fmt.Sprintf(" <%s:%s>", def.Name, typeNames[def.Type])
	}
	return usage
}

// ParseArgs reads a word for each of the command's parameters, by its declared type.
func (c Command) ParseArgs(words []string) ([]scoapi.Arg, error) {
	if len(words) != len(c.Args) {
		return nil, fmt.Errorf("usage: %s", c.Usage())
	}
	args := make([]scoapi.Arg, len(words))
	for i, def := range c.Args {
		var err error
		arg := scoapi.Arg{Type: def.Type}
		switch def.Type {
		case scoapi.ArgInt:
			arg.I, err = strconv.ParseInt(words[i], 10, 64)
		case scoapi.ArgFloat:
			arg.F, err = strconv.ParseFloat(words[i], 64)
		case scoapi.ArgString:
			arg.S = cabi.Some(words[i])
		case scoapi.ArgBool:
			var on bool
			on, err = strconv.ParseBool(words[i])
			arg.I = cabi.Bool[int64](on)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %q is no %s; usage: %s", def.Name, words[i], typeNames[def.Type], c.Usage())
		}
		args[i] = arg
	}
	return args, nil
}
