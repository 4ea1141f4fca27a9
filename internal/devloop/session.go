package devloop

import (
	"errors"
	"path/filepath"
	"slices"
	"time"

	"abikit/core/native"
	"abikit/core/sim"
	"abikit/internal/build"
	"abikit/internal/family"
	"abikit/internal/textlog"
	"abikit/internal/watch"
)

const prefix = "[sim] "

// libraryQuiet is how long a built file must be left alone before it is loaded.
const libraryQuiet = 200 * time.Millisecond

// goReserve is the room kept for the Go libraries that one change may reload.
const goReserve = 8

var errRestart = errors.New("the process must start again")

// session is a server, with what builds and watches its files.
type session struct {
	*sim.Server
	log        *textlog.Log
	settled    func() (paths []string, err error) // the files that have finished changing; nil unless watching
	canRestart bool
	cleanups   []func() error
}

func start(options sim.Options, watching bool) (*session, error) {
	s := &session{log: textlog.New(options.Output, prefix)}
	if err := s.start(options, watching); err != nil {
		return nil, errors.Join(err, s.close())
	}
	return s, nil
}

func (s *session) start(options sim.Options, watching bool) (err error) {
	if err := native.Start(); err != nil {
		return err // before a build that could never run
	}
	flush := native.ShareStdout()
	s.cleanups = append(s.cleanups, func() error { flush(); return nil })
	path := options.Path
	if build.IsSource(path) {
		source, err := openSource(path, watching, options.Output)
		if err != nil {
			return err
		}
		s.cleanups, options.Path = append(s.cleanups, source.close), source.plugins.Path
		if watching {
			s.settled = source.settled
		}
	}
	if library := build.Outdated(path); library != "" {
		s.log.Print(library, " is older than the sources beside it; remove it, and they will be built instead")
	}
	s.Server, err = sim.Start(options)
	if err != nil {
		return err
	}
	s.cleanups = append(s.cleanups, s.Server.Close)
	if !watching {
		return nil
	}
	if s.settled == nil {
		w, err := watch.New(s.Dir(), libraryQuiet, s.Skips) // the neighbours may be a whole home folder
		if err != nil {
			return err
		}
		s.settled, s.cleanups = w.Settled, append(s.cleanups, w.Close)
	}
	path, err = filepath.Abs(path)
	if err == nil {
		s.log.Print("watching ", path)
	}
	return err
}

// refresh reloads the plugins whose files have finished changing.
func (s *session) refresh() error {
	if s.settled == nil {
		return nil
	}
	changed, err := s.settled()
	if err != nil {
		s.log.Print("cannot watch: ", err.Error())
	}
	if s.canRestart && native.GoLibrariesLeft() < goReserve && slices.ContainsFunc(changed, isLibrary) {
		s.log.Print("restarting, since Go libraries cannot be unloaded and there is room for few more; the game and the stash start afresh")
		return errRestart
	}
	return s.Refresh(changed)
}

func isLibrary(path string) bool { return family.IsLibraryName(path) && !native.IsPrivateCopy(path) }

func (s *session) close() (err error) {
	for _, cleanup := range slices.Backward(s.cleanups) {
		err = errors.Join(err, cleanup())
	}
	return err
}
