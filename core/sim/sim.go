// Package sim is a simulated game server that hosts Ready Up and sco plugins from
// one folder. It is behind ru run, ru check and plugin authors' own tests.
//
// A [Server] is driven by lines: console commands, and verbs such as /connect and
// /expect that stand in for players and the game. Its methods, Quit apart, belong to
// the goroutine that started it, which is the game thread.
package sim

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"abikit/core/native"
	"abikit/core/ru"
	"abikit/core/sco"
	"abikit/core/sco/content"
	"abikit/core/sco/lua"
	"abikit/core/sco/manifest"
	"abikit/core/sco/settings"
	"abikit/core/sco/storage"
	"abikit/internal/scratch"
	"abikit/internal/textlog"
)

// framesPerLiveTick gives a live sco host about the 10 ticks a second of the real game.
const framesPerLiveTick = 6

// readyUpPublicForms is what Ready Up itself opens to players who are no admins.
var readyUpPublicForms = []string{
	"dm", "dm help", "dm top", "dm status", "dm hud", "help dm",
	"deathmatch", "deathmatch help", "deathmatch top", "deathmatch status", "deathmatch hud", "help deathmatch",
}

// Options configures a [Server].
type Options struct {
	// Path is a folder of plugins, or one plugin: a Ready Up library or a sco folder.
	// If it is empty, only built-ins run.
	Path string
	// Only, if it is not empty, names the libraries and folders in Path that are to run.
	Only []string
	// DataDir holds sco.storage's databases and Ready Up plugins' own folders.
	// Without it the databases last for one run, and those folders sit beside the plugins.
	DataDir string
	// Output receives the log, a line a Write.
	Output io.Writer
	// Live makes plugins see the real clock. Otherwise each frame is 1/64 s, however
	// long it takes, and the sco tick fires in every one.
	Live bool
	// Patience says how long an /await that is starting waits, in real time. Without
	// it, or if it gives zero, that is 10 seconds.
	Patience func() time.Duration
	// OnFailure hears of each failed expectation and wrong command, with its place in the script.
	OnFailure func(message string)

	// RU and Sco are where the two hosts' options start from. The server sets their
	// folders, log, clock, game and optional packages.
	RU  ru.Options
	Sco sco.Options

	// StandIn may be nil.
	StandIn StandIn
}

// Server is a running game with both hosts.
type Server struct {
	options Options
	output  *transcript
	log     *textlog.Log // what the game prints, which /expect sees
	aside   *textlog.Log // echoed input and notes about the script, which it does not

	ru       *ru.Host
	sco      *sco.Host
	settings *settings.Service
	packs    *content.Service
	game     *game

	scratch *scratch.Temp // stands in for an empty Path or DataDir

	clock   clock
	paused  bool
	quit    atomic.Bool
	pending func() (done bool) // the verb that holds up the next line, asked after each frame
	place   string             // the script's file and line
	tally   tally
}

// Start starts both hosts, which load their plugins, and runs the first frame.
func Start(options Options) (*Server, error) {
	if err := native.Start(); err != nil {
		return nil, err
	}
	s := &Server{options: options, output: &transcript{out: options.Output}, tally: tally{told: map[string]bool{}}}
	if options.Output == nil {
		s.output.out = io.Discard
	}
	if options.StandIn == nil {
		s.options.StandIn = noStandIn{}
	}
	s.log, s.aside = textlog.New(s.output, ""), textlog.New(s.output.aside(), "")
	s.game = newGame(s)
	s.clock.start(options.Live)

	for _, step := range []func() error{s.locate, s.startStandIn, s.startRU, s.startSco} {
		if err := step(); err != nil {
			return nil, errors.Join(err, s.removeScratch())
		}
	}
	s.Frame()
	return s, nil
}

// locate points both hosts at Path.
func (s *Server) locate() (err error) {
	o := &s.options
	if o.Path == "" || o.DataDir == "" {
		s.scratch, err = scratch.Dir("")
		if err != nil {
			return err
		}
		o.Path = cmp.Or(o.Path, s.scratch.Path)
	}
	info, err := os.Stat(o.Path)
	if err != nil {
		return err
	}
	dir, err := filepath.Abs(o.Path)
	if err != nil {
		return err
	}
	_, noManifest := os.Stat(filepath.Join(dir, manifest.FileName))
	if noManifest == nil {
		dir, err = filepath.EvalSymlinks(dir) // discovery would pass over a link
		if err != nil {
			return err
		}
	}
	if _, isLibrary := ru.PluginName(dir); !info.IsDir() && !isLibrary && !o.StandIn.Takes(dir) {
		return fmt.Errorf("%s is neither a folder nor a plugin library", o.Path)
	}
	if !info.IsDir() || noManifest == nil { // one plugin
		dir, o.Only = filepath.Dir(dir), []string{filepath.Base(dir)}
	}
	o.Sco.Dir, o.Sco.Enabled, o.RU.PluginsDir = dir, true, dir
	if len(o.Only) > 0 {
		o.Sco.Only, o.RU.NoScan = o.Only, true
	}
	return nil
}

func (s *Server) startRU() (err error) {
	o := s.options.RU
	o.DataDir, o.Log, o.Game, o.OnEvent = s.options.DataDir, s.output, s.game.parts(), s.hearing(o.OnEvent)
	if o.PublicForms == nil {
		o.PublicForms = readyUpPublicForms
	}
	o.PassOver = s.options.StandIn.Takes
	if !s.options.Live {
		o.Clock = s.clock.now
	}
	s.ru, err = ru.New(o)
	for _, file := range s.options.Only {
		if name, isLibrary := ru.PluginName(file); isLibrary && err == nil && !o.PassOver(filepath.Join(s.Dir(), file)) {
			s.ru.Load(name)
		}
	}
	return err
}

// startSco starts a host with every optional package.
func (s *Server) startSco() error {
	o := s.options.Sco
	o.Log, o.OnEvent, o.QuietIfEmpty = s.output, s.hearing(o.OnEvent), true
	o.OnChange = func(p sco.PluginInfo) {
		if p.State.Failed() {
			s.tally.update(func(t *tally) { t.failures++ })
		}
		if report := s.options.Sco.OnChange; report != nil {
			report(p)
		}
	}
	var store *storage.Service
	if s.options.DataDir != "" {
		store = storage.New(s.options.DataDir, storage.Options{})
		s.settings = settings.New(store)
	} else {
		store, s.settings = storage.New(s.scratch.Path, storage.Options{}), settings.New(nil)
	}
	s.packs = new(content.Service)
	o.Extensions = append([]sco.Extension{store, s.settings, s.packs}, o.Extensions...)
	o.Scripts, o.Packs = lua.New(lua.Options{}), s.packs
	host, err := sco.Start(o)
	if err == nil { // else a host that was stopped for a restart stays, and refuses all
		s.sco = host
	}
	return err
}

// Frame runs one frame: the game's own, Ready Up's, and then sco's tick.
func (s *Server) Frame() {
	frame := s.clock.frames.Add(1)
	s.game.frame()
	s.options.StandIn.Frame()
	s.ru.Frame(!s.paused)
	switch {
	case !s.clock.real.Load():
		s.sco.Tick(uint32(frame * 1000 / FrameRate))
	case !s.options.Live || frame%framesPerLiveTick == 0:
		s.sco.Tick(uint32(int64(native.Monotonic() * 1000)))
	}
	if s.pending != nil && s.pending() {
		s.pending = nil
	}
}

// RU returns the Ready Up host.
func (s *Server) RU() *ru.Host { return s.ru }

// Sco returns the sco host, which [Server.Refresh] may replace.
func (s *Server) Sco() *sco.Host { return s.sco }

// Quit ends a script after the present frame, as /quit does. It is safe from any thread.
func (s *Server) Quit() { s.quit.Store(true) }

// Quitting reports whether the server has been asked to stop.
func (s *Server) Quitting() bool { return s.quit.Load() }

// Close unloads every plugin.
func (s *Server) Close() error {
	s.options.StandIn.Close()
	return errors.Join(s.sco.Stop(), s.ru.Close(), s.removeScratch())
}

func (s *Server) removeScratch() error {
	if s.scratch == nil {
		return nil
	}
	return s.scratch.Remove()
}
