// Package ru hosts Ready Up plugins: it loads them from a folder, serves them the
// ru_api table, delivers the game's input to them frame by frame, reloads them while
// the game runs, and stops the ones that crash.
//
// A program makes a [Host], lends it whatever parts of a [Game] it has, passes it input
// from any thread, and calls [Host.Frame] from one goroutine. Every callback into a
// plugin is made there, with no lock held; only admin providers run elsewhere.
package ru

import (
	"errors"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"abikit/core"
	"abikit/core/bind"
	"abikit/core/internal/queue"
	"abikit/core/native"
	"abikit/core/ru/ruhost"
	"abikit/internal/textlog"
	"abikit/sdk/go/cabi"
	"abikit/sdk/go/ruapi"
)

const logPrefix = "[ReadyUp] "

// Host runs Ready Up plugins.
type Host struct {
	// Set by New.
	options Options
	game    Game
	clock   func() float64
	born    time.Time // callbacks are timed from it, which reads one clock where time.Now reads two
	log     *textlog.Log
	runtime *bind.Host[Plugin]
	table   *bind.Table
	link    *cabi.Link

	// Safe from any thread.
	requests    *queue.Queue[func()] // the host's own commands
	tasks       *queue.Queue[task]
	invocations *queue.Queue[invocation]
	events      *queue.Queue[queued[ruapi.Event]]
	logLines    *queue.Queue[queued[string]]
	cvars       cvarQueries
	chat        chatState
	admins      admins
	currentMap  currentMap
	settings    atomic.Pointer[settings]
	lastTest    atomic.Pointer[string] // as JSON
	loads       atomic.Uint64          // how many have begun
	failures    atomic.Int64
	sawLogLine  atomic.Bool
	closed      atomic.Bool // set with mu held

	// Written on the game thread with mu held, so only other threads lock to read.
	mu             sync.RWMutex
	listings       map[string]listing
	commands       map[Registration][]*command
	prefixOverride string
	statusToken    string

	// The game thread's own.
	depth             int        // how many frames and immediate deliveries are under way
	scratch           cabi.Arena // the arguments of this frame's dispatches
	frames, simulated uint64
	framesAtReset     uint64
	lastFrameEnd      float64
	quietUntil        float64
	lossesTold        Losses
	nextLossWarning   float64
	ticks, frameEnds  feed
	logFeed           feed
	eventFeeds        [ruapi.EventTypeCount]feed
	raw               rawEvents
	interfaces        map[string]*published
	stashes           map[string]stash // by plugin name, so that each outlives its loads
	panels            map[int32]panel
	chosenLanguages   languages
	assignedLanguages languages
	config            configFile // readyup.cfg
}

// api is the host as the ru_api table sees it. Its methods sit beside the state that they
// use. By the time one runs, the bindings have checked the thread, the handle and the pointers.
type api struct{ *Host }

// New returns a host. It runs no plugin code before the first [Host.Frame].
func New(options Options) (*Host, error) {
	options = options.withDefaults()
	h := &Host{
		options: options,
		game:    options.Game,
		clock:   options.Clock,
		born:    time.Now(),
		log:     textlog.New(options.Log, logPrefix),

		requests:    queue.New[func()](maxCommands, queue.RefuseNewest),
		tasks:       queue.New[task](maxTasks, queue.RefuseNewest),
		invocations: queue.New[invocation](maxCommands, queue.RefuseNewest),
		events:      queue.New[queued[ruapi.Event]](maxEvents, queue.DropOldest),
		logLines:    queue.New[queued[string]](maxLogLines, queue.DropOldest),
		chat:        chatState{heard: map[utterance]float64{}, tags: map[uint64]tag{}},
		admins:      admins{asking: map[native.Thread]bool{}},

		listings:          map[string]listing{},
		commands:          map[Registration][]*command{},
		raw:               rawEvents{feeds: map[string]*feed{}, open: map[ruapi.GameEvent]GameEvent{}},
		interfaces:        map[string]*published{},
		stashes:           map[string]stash{},
		panels:            map[int32]panel{},
		chosenLanguages:   languages{},
		assignedLanguages: languages{},
		config:            configFile{path: filepath.Join(options.ConfigDir, hostConfig)},
	}
	if err := h.makeTables(); err != nil {
		return nil, err
	}
	h.loadSettings()
	return h, nil
}

func (h *Host) makeTables() (err error) {
	h.runtime, err = ruhost.NewHost(bind.Config[Plugin]{
		Version: h.options.Version,
		OnEvent: h.report,
		Policy:  core.Policy{Frames: true, GameThreadWithdraws: true},
		Options: h.options.Checks,
	})
	if err != nil {
		return err
	}
	h.link = h.runtime.Link.CutAtNUL() // a stray NUL from the game must not cost a plugin its event
	h.table, err = ruhost.NewAPITable[Plugin](h.runtime, api{h}, h.game.Engine, h.options.Release)
	if err != nil {
		return err
	}
	needs, err := ruhost.NewPluginNeedsIfaceV1Table[Plugin](h.runtime, needsTable{h})
	if err != nil {
		return err
	}
	h.interfaces[ruapi.PluginNeedsIfaceName] = &published{version: ruapi.PluginNeedsIfaceVersion, table: needs.Shared()}
	return nil
}

// Close unloads the plugins in reverse order of name. The game may be gone by now, so
// their calls of game-thread members are refused, in silence. Close must be called on the
// game thread, between frames.
func (h *Host) Close() error {
	runtime.LockOSThread() // the plugins stay on their thread after it has stopped being the game's
	defer runtime.UnlockOSThread()
	h.mu.Lock()
	if h.closed.Load() {
		h.mu.Unlock()
		return nil
	}
	if !h.runtime.ClaimThread() || h.depth > 0 {
		h.mu.Unlock()
		return errors.New("ru: Close must be called on the game thread, between frames")
	}
	h.closed.Store(true)
	h.mu.Unlock()

	h.runtime.ReleaseThread()
	for _, l := range slices.Backward(h.listed(Loaded)) {
		l.plugin.life.Unload()
	}
	return nil
}

func (h api) Log(self *Plugin, level ruapi.LogLevel, msg string) {
	if mark, ok := h.levelMark(level); ok {
		h.log.As(levelTones[level]).Print("plugin[", self.name, "]: ", mark, strings.TrimRight(msg, "\r\n"))
	}
}

func (h api) LogUntagged(_ *Plugin, level ruapi.LogLevel, msg string) {
	if mark, ok := h.levelMark(level); ok {
		h.log.As(levelTones[level]).Print(mark, strings.TrimRight(msg, "\r\n"))
	}
}

var levelTones = map[ruapi.LogLevel]textlog.Tone{ruapi.LogWarn: textlog.Warning, ruapi.LogError: textlog.Error}

// levelMark returns what precedes a message of the given level, and whether to print it.
func (h *Host) levelMark(level ruapi.LogLevel) (mark string, shown bool) {
	switch level {
	case ruapi.LogWarn:
		return "warn: ", true
	case ruapi.LogError:
		return "error: ", true
	case ruapi.LogDebug:
		return "[dbg] ", h.settings.Load().debug
	}
	return "", true
}
