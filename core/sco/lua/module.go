package lua

import (
	"errors"
	"fmt"
	"strings"

	"abikit/core/sco/lua/internal/sandbox"
	"abikit/core/sco/manifest"
	"abikit/sdk/go/cabi"
	"abikit/sdk/go/scoapi"
)

// openModule defines the globals sco and print.
func (s *script) openModule() *sandbox.Error {
	l := s.lua
	s.pushFuncs(map[string]sandbox.Func{
		"host_version": s.hostVersion, "has": s.has, "status": s.status, "log": s.log,
		"subscribe": s.subscribe, "unsubscribe": s.unsubscribe, "run_on_game_thread": s.runOnGameThread,
		"register_command": s.registerCommand, "invoke": s.invoke, "list_commands": s.listCommands,
		"bind_hotkey": s.needsUI, "unbind_hotkey": s.needsUI,
	})
	l.PushInt(int64(s.api.Major()))
	l.SetField("api_major")
	l.PushInt(int64(s.api.Minor()))
	l.SetField("api_minor")
	s.pushFuncs(map[string]sandbox.Func{"get": s.getSetting})
	l.SetField("settings")
	s.pushFuncs(store{s}.funcs())
	l.SetField("store")
	if err := s.addUI(); err != nil {
		return err
	}
	l.SetGlobal("sco")
	l.PushFunc(s.print)
	l.SetGlobal("print")
	return nil
}

func (s *script) pushFuncs(funcs map[string]sandbox.Func) {
	s.lua.PushTable(0, len(funcs))
	for name, fn := range funcs {
		s.lua.PushFunc(fn)
		s.lua.SetField(name)
	}
}

// resultOf is the result that a script is told for an error of the client.
func resultOf(err error) scoapi.Result {
	if errors.Is(err, cabi.ErrAbsent) {
		return scoapi.Unavailable
	}
	if errors.Is(err, cabi.ErrNUL) {
		return scoapi.BadArg
	}
	return scoapi.ResultOf(err)
}

func (s *script) pushResult(err error) { s.lua.PushString(strings.ToLower(resultOf(err).String())) }

// outcome returns true, or false and the result's name.
func (s *script) outcome(err error) int {
	s.lua.PushBool(err == nil)
	if err == nil {
		return 1
	}
	s.pushResult(err)
	return 2
}

// maxText is more than the host keeps of any name or message, and so all of one that is worth copying.
const maxText = 1024

func clip(text []byte) string { return string(text[:min(len(text), maxText)]) }

// checkText returns an argument that must be a name or a message.
func (s *script) checkText(index int) string { return clip(s.lua.CheckBytes(index)) }

// oneString keeps a NUL from cutting a message short in C.
func oneString(message string) string { return strings.ReplaceAll(message, "\x00", `\x00`) }

// hostVersion makes its string once, since the host's never changes.
func (s *script) hostVersion() int {
	if s.hostVersionRef == 0 {
		s.lua.PushString(s.api.HostVersion())
		s.hostVersionRef = s.lua.Keep()
	}
	s.lua.PushRef(s.hostVersionRef)
	return 1
}

// has asks the host itself, since the table would have nothing to check.
func (s *script) has() int {
	name := s.lua.CheckBytes(1)
	s.lua.PushBool(len(name) <= manifest.MaxDottedName && s.host.Has(string(name)))
	return 1
}

func (s *script) status() int {
	s.api.Status(oneString(s.checkText(1)))
	return 0
}

var logLevels = map[string]scoapi.LogLevel{"info": scoapi.LogInfo, "warn": scoapi.LogWarn, "error": scoapi.LogError}

func (s *script) log() int {
	name := s.checkText(1)
	level, known := logLevels[name]
	if !known {
		s.lua.RaiseArg(1, fmt.Sprintf("invalid option %s; the levels are info, warn and error", manifest.Quote(name)))
	}
	s.write(level, s.checkText(2))
	return 0
}

func (s *script) print() int {
	var line []byte
	for i := range s.lua.Top() {
		text := s.lua.ToString(i + 1)
		if len(line) < maxText {
			line = append(append(line, '\t'), clip(text)...)
		}
	}
	s.write(scoapi.LogInfo, strings.TrimPrefix(string(line), "\t"))
	return 0
}

// write logs a line. A slow terminal is not the script's doing.
func (s *script) write(level scoapi.LogLevel, message string) {
	s.lua.Wait(func() { s.api.Log(level, oneString(message)) })
}
