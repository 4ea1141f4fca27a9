package core

import (
	"errors"
	"fmt"
	"runtime"
	"strings"

	"abikit/core/native"
	"abikit/sdk/go/cabi"
)

// ErrNull is for a [Step] whose entry point fails by returning NULL.
var ErrNull = errors.New("returned NULL")

// Build is one version of a plugin's code.
type Build struct {
	Name string
	Path string // of its library; empty for Go code

	// Prepare comes before any code of a new load. An error refuses the load, and the
	// steps that come with it still hear of that.
	Prepare func(*Plugin) (Steps, error)

	previous bool // it comes from [Plugin.Keep]
	copy     *native.Copy
	copyErr  error
}

// Steps is how to run one load. Those that are left out are skipped.
type Steps struct {
	// A library must have the Exports, which Find looks up. Go code has Serve instead,
	// which makes its entry points.
	Exports []string
	Find    func(lookup func(symbol string) (cabi.Func, bool)) error
	Serve   func(*native.Module) error

	Gate   Step         // asks the plugin what it needs
	Vet    func() error // judges the answer by the host's own rules
	Load   Step
	Admit  func() error // is the version gate if only Load's result states a version
	Unload Step

	// Release runs when the load has ended and been withdrawn, before its code goes.
	// It reports whether the code must stay mapped.
	Release func(ending Event) (inUse bool)

	// Changed runs once the plugin has loaded, and once all is done after its end. With
	// [Policy.Frames], it and Release run on the game thread, or on that which loads or unloads.
	Changed func(Event)
}

// Step is a call of an entry point, made through [Plugin.Link].
type Step struct {
	Export string
	Call   func() error
}

// Stage copies the library now, so that it cannot go missing before the load.
func (b *Build) Stage() error {
	if b.Path != "" && b.copy == nil && b.copyErr == nil {
		b.copy, b.copyErr = native.Stage(b.Path)
	}
	return b.copyErr
}

// Discard removes the copy of a build that was not loaded after all. b may be nil.
func (b *Build) Discard() {
	if b != nil && b.copy != nil {
		b.copy.Discard()
		b.copy = nil
	}
}

// Keep returns the build that p is running, to fall back on once p is unloaded.
func (p *Plugin) Keep() *Build {
	b := &Build{Name: p.build.Name, Path: p.build.Path, Prepare: p.build.Prepare, previous: true}
	if library := p.Library(); library != nil {
		b.copy, b.copyErr = library.Restage()
	}
	return b
}

// Load opens, gates and starts a build. If that fails and previous, from [Plugin.Keep], is
// not nil, it loads that. It returns the plugin that runs, if any, and why b does not.
func (r *Runtime) Load(b, previous *Build) (*Plugin, error) {
	p, err := r.open(b)
	return r.start(p, err, previous)
}

// Reload replaces old, which may be nil or have ended, with a build. It opens and gates
// the new code while the old still runs, so that a bad file costs nothing. Its results
// are those of [Runtime.Load], and the plugin may still be old.
func (r *Runtime) Reload(old *Plugin, b *Build) (*Plugin, error) {
	if old == nil || !old.Running() {
		r.Settle() // it may have crashed a moment ago, and still hold its names
		return r.Load(b, nil)
	}
	if library := old.Library(); library != nil && b.Stage() == nil && b.copy != nil && library.Blocks(b.copy) {
		previous := old.Keep()
		old.Unload()
		return r.Load(b, previous)
	}
	p, err := r.open(b)
	if err != nil {
		return old, old.restored(fmt.Errorf("%w; the running build was kept", err))
	}
	previous := old.Keep()
	old.Unload() // a fault is reported, and no reason to keep the new build out
	if library := p.Library(); library != nil && library.UnloadsDependencies() {
		// The two builds overlapped, so those libraries never left. Let them go too.
		p.close()
		err = p.open()
	}
	return r.start(p, err, previous)
}

func (r *Runtime) open(b *Build) (*Plugin, error) {
	defer b.Discard()
	hostFuncs, err := native.NewHostModule(r.panicked)
	if err != nil {
		return nil, err
	}
	p := &Plugin{runtime: r, build: b, hostFuncs: hostFuncs, held: map[Registration]func(){}}
	p.Link = r.Link.For(newBridge(p))
	p.state.Store(running)
	p.steps, err = b.Prepare(p)
	if err != nil {
		return p, p.refuse(HostRule, err)
	}
	return p, p.open()
}

// open brings p's code into the process and checks what it says of itself.
func (p *Plugin) open() error {
	openCode, cause := p.openLibrary, BadFile
	if p.build.Path == "" {
		openCode, cause = p.openModule, HostRule
	}
	if err := openCode(); err != nil {
		return p.refuse(cause, err)
	}
	if err := p.run(p.steps.Gate); err != nil {
		return p.refuse(Declined, err)
	}
	if p.steps.Vet != nil {
		return p.refuse(HostRule, p.steps.Vet())
	}
	return nil
}

func (p *Plugin) openModule() error {
	module, err := native.NewModule(p.build.Name)
	if err != nil {
		return err
	}
	p.adopt(module)
	module.OnCaught = func(what string) { p.caught("", what) }
	return p.steps.Serve(module)
}

func (p *Plugin) openLibrary() error {
	b := p.build
	if err := b.Stage(); err != nil {
		return err
	}
	library, err := b.copy.Open(b.Name, p.steps.Exports...)
	b.copy = nil
	if err != nil {
		return err
	}
	p.adopt(library)
	if err := p.listenForCaught(library); err != nil {
		return err
	}
	return p.steps.Find(library.Lookup)
}

// start loads p, unless opening it gave err, and falls back on previous.
func (r *Runtime) start(p *Plugin, err error, previous *Build) (*Plugin, error) {
	defer previous.Discard()
	if err == nil {
		err = p.refuse(Declined, p.load())
	}
	switch {
	case err == nil:
		loaded := Event{Kind: Loaded, Text: "loaded"}
		if p.steps.Changed != nil {
			p.steps.Changed(loaded)
		}
		p.Report(loaded)
		return p, nil
	case previous == nil:
		return nil, err
	}
	p, again := r.Load(previous, nil)
	if again != nil {
		return nil, fmt.Errorf("%w; the previous build did not load either: %v", err, again)
	}
	return p, p.restored(fmt.Errorf("%w; the previous build runs again", err))
}

func (p *Plugin) load() error {
	err := p.run(p.steps.Load)
	if err == nil && p.steps.Admit != nil {
		err = p.steps.Admit()
		if err != nil {
			p.run(p.steps.Unload)
		}
	}
	return err
}

func (p *Plugin) restored(why error) error {
	p.Report(Event{Kind: Restored, Text: why.Error(), Err: why})
	return why
}

// refuse ends p if err is not nil, and returns err.
func (p *Plugin) refuse(cause Cause, err error) error {
	if err != nil {
		p.end(Event{Kind: Refused, Cause: causeOf(err, cause), Text: err.Error(), Err: err})
	}
	return err
}

// run calls an entry point. Its error names the entry point, or says where p crashed.
func (p *Plugin) run(step Step) error {
	if step.Call == nil {
		return nil
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	outer := p.begin(activity{step.Export, native.CurrentThread()})
	native.Acquire()
	err := step.Call()
	native.Release()
	p.begin(outer)
	if fault, ok := errors.AsType[*native.Fault](err); ok && p.ending.Load() == nil {
		// The fault was another's, but p is left half done, perhaps with threads running.
		p.crash(Event{Where: step.Export, Fault: fault}, step.Export+", in a call into another plugin")
	}
	_, status := err.(cabi.StatusError)
	switch ending := p.ending.Load(); {
	case ending != nil:
		return fmt.Errorf("crashed during %s: %w", ending.Where, ending.Fault)
	case err == nil || causeOf(err, "") == WrongVersion || strings.HasPrefix(err.Error(), step.Export):
		return err
	case status || err == ErrNull:
		return fmt.Errorf("%s %w", step.Export, err)
	}
	return fmt.Errorf("%s: %w", step.Export, err)
}
