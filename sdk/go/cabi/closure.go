package cabi

import "sync"

// Callback is a C function with the context pointer to call it with.
type Callback struct {
	Func    Func
	Context Address

	// Owner, if not nil, is the link to the plugin that gave the callback to a host.
	// Calls go through it, and so end when that plugin does.
	Owner *Link
}

// CallbackType describes a callback typedef.
type CallbackType struct {
	Shape   Shape
	Context int  // position of the context parameter; unused by a Distinct closure
	Refused Word // the result of a closure that panics or was released
}

// Wrapping says how a closure becomes a [Callback].
type Wrapping uint64

const (
	// Once releases the closure when it is first called.
	Once Wrapping = 1 << iota

	// Distinct gives the closure a C function of its own, for a callback that has
	// no context or is told apart by its address. Other closures share one function
	// per type, so there can be any number of them.
	Distinct

	placeShift   = 2  // a closure's place among those that share a context
	contextShift = 16 // that context
)

// Together returns how to wrap each of n closures that C will call with one context.
func (l *Link) Together(n int) []Wrapping {
	c := &l.closures
	c.mu.Lock()
	defer c.mu.Unlock()
	c.last++
	all := make([]Wrapping, n)
	for i := range all {
		all[i] = Wrapping(c.last)<<contextShift | Wrapping(i)<<placeShift
	}
	return all
}

// SharedContext returns the one context of callbacks that C will call with the same.
// It panics if they need different ones, for all but one would never run.
func SharedContext(callbacks ...Callback) (context Address) {
	for _, cb := range callbacks {
		switch {
		case cb.Func == 0 || cb.Context == 0:
		case context == 0:
			context = cb.Context
		case context != cb.Context:
			panic("cabi: callbacks that share a context have different ones; wrap them with Link.Together")
		}
	}
	return context
}

// sharedFunc names the C function that closures of one type and place share.
type sharedFunc struct {
	CallbackType
	place uint16
}

type closures struct {
	mu       sync.RWMutex
	last     Address // contexts count up, so a stale one finds nothing
	shared   map[sharedFunc]Func
	live     map[Callback]Handler
	byHandle map[Word]Callback
}

// Wrap returns a callback that runs h until it is released.
func (l *Link) Wrap(t CallbackType, how Wrapping, h Handler) (Callback, error) {
	c := &l.closures
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.live == nil {
		c.shared, c.live, c.byHandle = map[sharedFunc]Func{}, map[Callback]Handler{}, map[Word]Callback{}
	}
	fn, err := l.closureFunc(t, how)
	if err != nil {
		return Callback{}, err
	}
	cb := Callback{Func: fn}
	if how&Distinct == 0 {
		cb.Context = Address(how >> contextShift)
		if cb.Context == 0 {
			c.last++
			cb.Context = c.last
		}
	}
	c.live[cb] = h
	if how&Once != 0 {
		c.live[cb] = func(args *Args) Word {
			defer l.Release(cb)
			return h(args)
		}
	}
	return cb, nil
}

// closureFunc returns the C function that finds and runs a closure.
func (l *Link) closureFunc(t CallbackType, how Wrapping) (fn Func, err error) {
	c := &l.closures
	distinct, kind := how&Distinct != 0, sharedFunc{t, uint16(how) >> placeShift}
	if !distinct && c.shared[kind] != 0 {
		return c.shared[kind], nil
	}
	fn, err = l.export(t.Shape, t.Refused, func(args *Args) Word {
		c.mu.RLock()
		cb := Callback{Func: fn}
		if !distinct {
			cb.Context = Address(args[t.Context])
		}
		h := c.live[cb]
		c.mu.RUnlock()
		if h == nil {
			return t.Refused
		}
		return h(args)
	})
	if err == nil && !distinct {
		c.shared[kind] = fn
	}
	return fn, err
}

// Release frees the closure behind cb. It ignores any other callback.
func (l *Link) Release(cb Callback) {
	c := &l.closures
	c.mu.Lock()
	_, live := c.live[cb]
	delete(c.live, cb)
	c.mu.Unlock()
	if live && cb.Context == 0 {
		l.Bridge.Retire(cb.Func)
	}
}

// ReleaseIf is [Link.Release] after a failed call, for use with defer.
func (l *Link) ReleaseIf(failed *error, cb Callback) {
	if *failed != nil {
		l.Release(cb)
	}
}

// Registered records the handle under which the other side knows cb.
func (l *Link) Registered(handle Word, cb Callback) {
	if cb.Func == 0 {
		return
	}
	c := &l.closures
	c.mu.Lock()
	defer c.mu.Unlock()
	c.byHandle[handle] = cb
}

// Unregistered releases the closure that was recorded under handle, if any.
func (l *Link) Unregistered(handle Word) {
	c := &l.closures
	c.mu.Lock()
	cb := c.byHandle[handle]
	delete(c.byHandle, handle)
	c.mu.Unlock()
	l.Release(cb)
}
