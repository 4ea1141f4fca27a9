package cabi

import (
	"maps"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// Link is one side's end of an ABI: its bridge, the version it speaks, and what
// it has lent to the other side for longer than a call. That memory is Go's, so
// keep a link reachable while the other side's code is mapped. It is safe for
// concurrent use.
type Link struct {
	Bridge  Bridge
	Version Version

	cutsAtNUL bool
	spans     *spans     // shared by a host's links
	root      *linkState // that of the host's own link, or else this one's
	*linkState
}

type spans struct{ frame, callback Span }

// linkState is what a link shares with its [Link.CutAtNUL].
type linkState struct {
	closures closures
	stopped  atomic.Bool
	onPanic  atomic.Pointer[func(value any, stack []byte)]
	plugin   Keeper
	objects  objects
	static   sync.Map // the Address of each staticTable
	marks    atomic.Pointer[mark]

	mu      sync.Mutex
	byThis  map[string]Func // the functions that serve every object of a kind
	calls   map[lastCall]*Keeper
	sweepAt int // the length of calls at which to drop those of ended threads
}

// lastCall names what a thread was given by its latest call of a member.
type lastCall struct {
	member string
	thread uintptr
}

// NewLink returns a link over bridge.
func NewLink(bridge Bridge, version Version) *Link {
	state := new(linkState)
	return &Link{Bridge: bridge, Version: version, spans: new(spans), root: state, linkState: state}
}

// For returns a host's link to one plugin. It has l's version and frames.
func (l *Link) For(bridge Bridge) *Link {
	return &Link{Bridge: bridge, Version: l.Version, spans: l.spans, root: l.root, linkState: new(linkState)}
}

// CutAtNUL returns l for calls that must be made whatever their strings hold. C gets
// the text before a NUL, where a call through l itself would give [ErrNUL].
func (l *Link) CutAtNUL() *Link {
	cutting := *l
	cutting.cutsAtNUL = true
	return &cutting
}

// Stop says that the other side's tables may be unmapped. Their clients then give
// [ErrStopped] and zero values.
func (l *Link) Stop() { l.stopped.Store(true) }

// Stopped reports whether [Link.Stop] was called.
func (l *Link) Stopped() bool { return l.stopped.Load() }

// OnPanic makes the link recover a panic in the closures and tables that it
// serves from now on, and pass it to report. Otherwise it is the bridge's to handle.
func (l *Link) OnPanic(report func(value any, stack []byte)) { l.onPanic.Store(&report) }

func (l *Link) export(shape Shape, refused Word, h Handler) (Func, error) {
	report := l.onPanic.Load()
	if report == nil {
		return l.Bridge.Export(shape, refused, h)
	}
	return l.Bridge.Export(shape, refused, func(args *Args) (result Word) {
		defer func() {
			if value := recover(); value != nil {
				result = refused
				l.Caught(value)
				(*report)(value, debug.Stack())
			}
		}()
		return h(args)
	})
}

// ForPlugin returns the keeper of what lasts as long as the link.
func (l *Link) ForPlugin() *Keeper { return &l.plugin }

// ForFrame returns the keeper of what lasts until [Link.EndFrame].
func (l *Link) ForFrame() *Span { return &l.spans.frame }

// ForCallback returns the keeper of what lasts until [Link.EndCallback].
func (l *Link) ForCallback() *Span { return &l.spans.callback }

// UntilNextCall returns a keeper that lasts until this thread asks again for the
// same member, or ends.
func (l *Link) UntilNextCall(member string) *Keeper {
	call := lastCall{member, l.Bridge.Thread()}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.calls == nil {
		l.calls = map[lastCall]*Keeper{}
	}
	k := l.calls[call]
	if k == nil {
		if len(l.calls) > l.sweepAt {
			maps.DeleteFunc(l.calls, func(c lastCall, _ *Keeper) bool { return threadGone(c.thread) })
			l.sweepAt = 2 * len(l.calls)
		}
		k = new(Keeper)
		l.calls[call] = k
	}
	k.turn()
	return k
}

// EndCallback frees what was handed over for the length of a callback. A host calls
// it on its main thread, while no plugin code is running there.
func (l *Link) EndCallback() { l.spans.callback.end() }

// EndFrame is [Link.EndCallback], and also frees what was handed over for a frame.
func (l *Link) EndFrame() {
	l.spans.callback.end()
	l.spans.frame.end()
}
