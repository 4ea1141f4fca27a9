package devloop

import (
	"errors"

	"abikit/core"
	"abikit/core/native"
	"abikit/core/sim"
	"abikit/internal/watch"
)

// session is a server, with the watcher of its files if there is one.
type session struct {
	*sim.Server
	log     *core.Log
	watcher *watch.Watcher
	flush   func()
}

func start(options sim.Options, watching bool) (s *session, err error) {
	s = &session{log: core.NewLog(options.Output, "[sim] "), flush: native.ShareStdout()}
	if s.Server, err = sim.Start(options); err != nil || !watching {
		return s, err
	}
	if s.watcher, err = watch.New(s.Dir()); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	s.log.Print("watching ", s.Dir())
	return s, nil
}

// refresh reloads the plugins whose files have finished changing.
func (s *session) refresh() error {
	if s.watcher == nil {
		return nil
	}
	changed, err := s.watcher.Settled()
	if err != nil {
		s.log.Print("cannot watch: ", err.Error())
	}
	return s.Refresh(changed)
}

func (s *session) close() error {
	defer s.flush()
	if s.watcher != nil {
		s.watcher.Close()
	}
	return s.Close()
}
