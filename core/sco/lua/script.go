package lua

import (
	"errors"
	"fmt"

	"abikit/core/sco"
	"abikit/core/sco/lua/internal/sandbox"
	"abikit/core/sco/manifest"
	"abikit/sdk/go/scoapi"
)

// script is one load of a Lua plugin.
type script struct {
	runtime  *Runtime
	host     *sco.Host
	manifest *manifest.Manifest
	source   []byte
	lua      *sandbox.State // nil once it is freed

	api      *scoapi.API
	settings *scoapi.SettingsV1 // nil without the service
	storage  *scoapi.StorageV1  // likewise

	events   map[string]*event
	commands int
	tasks    int
	errors   int
	disabled bool
}

func (s *script) Info() *scoapi.PluginInfo {
	m := s.manifest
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
		s.openModule()
		if failure = s.lua.Compile(s.manifest.Entry, s.source); failure == nil {
			failure = s.lua.Run(0, 0)
		}
		s.disabled = s.disabled || failure != nil // The refusal is the only report.
	})
	s.source = nil
	if failure != nil {
		return failure
	}
	return err
}

// Unload has nothing to do: a script's only notice is the game.exit event.
func (s *script) Unload() {}

func (s *script) Close() {
	s.free()
	s.runtime.scripts--
}

func (s *script) free() {
	if s.lua != nil {
		s.lua.Close()
		s.lua = nil
	}
}

var errDisabled = errors.New("script disabled")

// enter runs body as one entry into the script. A script that is disabled by
// then will never run again, so it gives up its memory and its write lock.
func (s *script) enter(body func()) error {
	if s.disabled {
		return errDisabled
	}
	err := s.lua.Enter(body)
	if abandoned, ok := err.(*sandbox.Error); ok && !s.disabled {
		s.fail("collecting garbage", abandoned)
	}
	if s.disabled && !s.lua.Running() {
		s.free()
		if s.storage != nil {
			_ = s.storage.Rollback() // if there is a transaction
		}
	}
	return err
}

// fail reports an error that the script did not catch, and applies the rules that disable it.
func (s *script) fail(where string, err *sandbox.Error) {
	s.api.Log(scoapi.LogError, where+": "+oneString(err.Message))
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

func (s *script) disable(why string) {
	if s.disabled {
		return
	}
	s.disabled = true
	s.api.Log(scoapi.LogError, fmt.Sprintf("%v: %s", errDisabled, why))
	for _, e := range s.events {
		s.forget(e)
	}
}
