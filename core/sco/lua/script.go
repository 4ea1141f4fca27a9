package lua

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"abikit/core"
	"abikit/core/sco"
	"abikit/core/sco/lua/internal/sandbox"
	"abikit/sdk/go/scoapi"
)

// script is one load of a Lua plugin.
type script struct {
	runtime *Runtime
	host    *sco.Host
	plugin  *sco.Plugin
	source  []byte         // nil once it has loaded
	lua     *sandbox.State // nil once it is freed

	api      *scoapi.API
	settings *scoapi.SettingsV1 // nil without the service
	storage  *scoapi.StorageV1  // likewise

	hostVersionRef sandbox.Ref
	settingReaders map[string]func() error // for those that it has read

	events   map[string]*event
	commands int
	tasks    int
	errors   int
	begun    int // transactions, so far
	disabled bool

	usage      sandbox.Usage // in the runtime's frame
	warnedSlow bool
}

func (s *script) Info() *scoapi.PluginInfo {
	m := s.plugin.Manifest()
	return &scoapi.PluginInfo{APIMajor: uint16(m.API.Major), APIMinor: uint16(m.API.Minor), Name: m.ID, Version: m.Version, Author: m.Author}
}

func (s *script) Load(api *scoapi.API) (err error) {
	s.api = api
	settings, _ := api.QueryService(scoapi.SettingsName, scoapi.SettingsVersion1_0)
	storage, _ := api.QueryService(scoapi.StorageName, scoapi.StorageVersion1_0)
	s.settings = scoapi.NewSettingsV1(api.Link(), settings, api.Self())
	s.storage = scoapi.NewStorageV1(api.Link(), storage, api.Self())

	var failure *sandbox.Error
	err = s.enter(func() {
		if failure = s.openModule(); failure == nil {
			failure = s.lua.Exec(s.plugin.Manifest().Entry, s.source, 0)
		}
		s.disabled = s.disabled || failure != nil // The refusal is the only report.
	})
	s.source = nil
	if failure != nil {
		s.logTraceback(failure)
		return failure
	}
	if err == nil && s.disabled {
		return errors.New("script disabled while loading")
	}
	return err
}

// Unload has nothing to do: a script's only notice is the game.exit event.
func (s *script) Unload() {}

func (s *script) Close() {
	s.free()
	s.runtime.frameTime -= s.usage.Counted
	s.runtime.scripts = slices.DeleteFunc(s.runtime.scripts, func(other *script) bool { return other == s })
}

func (s *script) free() {
	if s.lua != nil {
		s.lua.Close()
		s.lua = nil
	}
}

var errDisabled = errors.New("script disabled")

// enter runs body as one entry into the script.
func (s *script) enter(body func()) error {
	if s.disabled {
		return errDisabled
	}
	err := s.timed(body)
	abandoned, ok := err.(*sandbox.Error)
	if ok && !s.disabled {
		s.fail("collecting garbage", abandoned)
	}
	s.retireIfDisabled()
	return err
}

// retireIfDisabled takes the memory and the write lock from a script that will never run again.
func (s *script) retireIfDisabled() {
	if s.disabled && s.lua != nil && !s.lua.Running() {
		s.free()
		s.rollBack()
	}
}

// attempt runs a callback of the script and reports its failure. A
// transaction that it began is then rolled back: left open, that would take in
// every later write and lose them all.
func (s *script) attempt(where string, callback func() *sandbox.Error) *sandbox.Error {
	begun := s.begun
	err := callback()
	if err != nil {
		s.fail(where, err)
		if s.begun != begun {
			s.rollBack()
		}
	}
	return err
}

func (s *script) rollBack() {
	if s.storage != nil && s.storage.Rollback() == nil {
		s.api.Log(scoapi.LogWarn, "its open transaction was rolled back")
	}
}

// fail reports an error that the script did not catch, and applies the rules that disable it.
func (s *script) fail(where string, err *sandbox.Error) {
	text := where + ": " + oneString(err.Message)
	s.api.Log(scoapi.LogError, text)
	s.logTraceback(err)
	if err.Cause == sandbox.CutShort {
		return
	}
	s.plugin.Report(core.Event{Kind: core.ScriptError, Where: where, Text: strings.Join(append([]string{text}, err.Traceback...), "\n")})
	s.errors++
	switch {
	case err.Cause == sandbox.RanOver:
		s.disable(sandbox.Overrun)
	case err.Cause == sandbox.RanOutOfMemory:
		s.disable("out of memory")
	case s.errors == maxErrors:
		s.disable(fmt.Sprintf("%d errors", maxErrors))
	}
}

func (s *script) logTraceback(err *sandbox.Error) {
	if len(err.Traceback) > 0 {
		s.host.Logf("[%s]   stack traceback:", s.plugin.ID())
	}
	for _, call := range err.Traceback {
		s.host.Logf("[%s]     %s", s.plugin.ID(), call)
	}
}

func (s *script) disable(why string) {
	if s.disabled {
		return
	}
	s.disabled = true
	text := fmt.Sprintf("%v: %s", errDisabled, why)
	s.api.Log(scoapi.LogError, text)
	s.api.Status(text)
	s.plugin.Report(core.Event{Kind: core.ScriptDisabled, Text: text})
	for _, e := range s.events {
		s.forget(e)
	}
}
