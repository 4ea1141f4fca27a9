package devloop

import (
	"errors"
	"os"
	"slices"
	"time"

	"abikit/core/native"
	"abikit/core/sim"
	"abikit/internal/build"
	"abikit/internal/family"
	"abikit/internal/lists"
	"abikit/internal/sanitizer"
	"abikit/internal/textlog"
	"abikit/internal/watch"
)

const prefix = "[sim] "

// libraryQuiet is how long a built file must be left alone before it is loaded.
const libraryQuiet = 200 * time.Millisecond

// goReserve is the room kept for the Go libraries that one change may reload.
const goReserve = 8

// mustRestart is the error of a process that cannot host a library. It lists the sanitizers'
// run-times that the next one needs.
type mustRestart []string

func (mustRestart) Error() string { return "the process must start again" }

// orRestart returns err, unless that is a [mustRestart].
func orRestart(err error, ending sanitizer.Ending) error {
	if runtimes, must := errors.AsType[mustRestart](err); must {
		return restart(sanitizer.Environ(runtimes, ending))
	}
	return err
}

// session is a server, with what builds and watches its files.
type session struct {
	*sim.Server
	log        *textlog.Log
	settled    func() (paths []string) // the files that have finished changing; nil unless watching
	runtimes   []string                // of the sanitizers that are in the process
	canRestart bool
	cleanups   []func() error
}

// start builds what needs it, calls ready, and starts the server. Only ready may begin to read
// the input, since the process may start again before that.
func start(o Options, ready func() (answers []string)) (*session, error) {
	s := &session{log: textlog.New(o.Sim.Output, prefix), runtimes: sanitizer.Enter()}
	if err := s.start(o, ready); err != nil {
		return nil, errors.Join(err, s.close())
	}
	return s, nil
}

func (s *session) start(o Options, ready func() []string) (err error) {
	if err := native.Start(); err != nil {
		return err // before a build that could never run
	}
	flush := native.ShareStdout()
	s.cleanups = append(s.cleanups, func() error { flush(); return nil })
	o.Sim.Path, err = s.gather(o)
	if err != nil {
		return err
	}
	if err := s.needSanitizers(librariesAt(o.Sim.Path)); err != nil {
		return err
	}
	if err := o.Attach(&o.Sim, ready()); err != nil {
		return err
	}
	s.Server, err = sim.Start(o.Sim)
	if err != nil {
		return err
	}
	s.cleanups = append(s.cleanups, s.Server.Close)
	if !o.Watch {
		return nil
	}
	if s.settled == nil {
		w := watch.New(libraryQuiet, s.Skips, s.Dir()) // the neighbours may be a whole home folder
		s.settled, s.cleanups = w.Settled, append(s.cleanups, w.Close)
	}
	for _, path := range o.Paths {
		s.log.Print("watching ", absolute(path))
	}
	return nil
}

// gather returns the one plugin, or folder of them, that is to run. That is the user's own if it can be.
func (s *session) gather(o Options) (path string, err error) {
	if IsRerun() {
		return os.Getenv(builtFolder), nil
	}
	members, err := build.Members(o.Paths)
	if err != nil {
		return "", err
	}
	if err := o.Variant.Suits(members); err != nil {
		return "", err
	}
	for _, path := range o.Paths {
		if library := build.Outdated(path); library != "" {
			s.log.As(textlog.Warning).Print(library, " is older than the sources beside it; remove it, and they will be built instead")
		}
	}
	for _, note := range build.PassedOver(o.Paths) {
		s.log.Print(note)
	}
	if len(o.Paths) == 1 && !slices.ContainsFunc(members, build.IsSource) {
		return o.Paths[0], nil
	}
	plugins, err := openPlugins(o)
	if err != nil {
		return "", err
	}
	s.cleanups = append(s.cleanups, plugins.close)
	if o.Watch {
		s.settled = plugins.settled
	}
	return plugins.Path, nil
}

// librariesAt returns the native code of the built plugins that path stands for.
func librariesAt(path string) (libraries []string) {
	members, _ := build.Members([]string{path}) // Starting the server reports that.
	for _, member := range members {
		libraries = append(libraries, build.Library(member))
	}
	return libraries
}

// needSanitizers returns a [mustRestart] if the libraries link one that is not in the process.
func (s *session) needSanitizers(libraries []string) error {
	needed := sanitizer.Runtimes(libraries...)
	if slices.ContainsFunc(needed, func(runtime string) bool { return !slices.Contains(s.runtimes, runtime) }) {
		return mustRestart(needed)
	}
	return nil
}

// refresh reloads the plugins whose files have finished changing.
func (s *session) refresh() error {
	if s.settled == nil {
		return nil
	}
	changed := s.settled()
	libraries := lists.Filter(changed, family.IsLibraryName)
	if s.canRestart && libraries != nil && native.GoLibrariesLeft() < goReserve {
		s.log.Print("restarting, since Go libraries cannot be unloaded and there is room for few more; the game and the stash start afresh")
		return mustRestart(s.runtimes)
	}
	if err := s.needSanitizers(libraries); err != nil && s.canRestart {
		s.log.Print("restarting, since a sanitizer must be there from the start; the game and the stash start afresh")
		return err
	}
	return s.Refresh(changed)
}

func (s *session) close() (err error) {
	for _, cleanup := range slices.Backward(s.cleanups) {
		err = errors.Join(err, cleanup())
	}
	return err
}
