package cabi

import (
	"fmt"
	"reflect"
	"sync"
	"sync/atomic"
	"unsafe"
)

// implementation is the part of an [Object] that this side serves.
type implementation struct {
	impl   any                       // a pointer to the interface that it implements
	parts  atomic.Pointer[[]*Object] // the extensions that have been looked up on it
	holder atomic.Pointer[Link]      // that of the plugin it was handed to, or several
	maker  atomic.Pointer[Link]      // that of the plugin which asked for it

	memory []Word   // its table, unless that is the bridge's
	undo   []func() // these end the functions that are its alone

	lookups    sync.Mutex
	extensions []Extension
	asked      bool
	found      map[int]Address // by place in extensions
}

// several is the holder of an object that more than one plugin has.
var several Link

// Layout is a table that Go implements, as generated code describes it.
type Layout struct {
	Size   int
	Life   Life
	This   *int // the offset of the field that holds what its functions take as this
	Fill   func(table Address)
	Thunks []Thunk
}

// Life says how long a served table lasts.
type Life int

const (
	// Static lasts as long as its link. Equal tables of one implementation are one table,
	// so a function may offer it anew at each call.
	Static Life = iota

	// Owned is freed when its object ends.
	Owned

	// Hosted refuses calls, and stays readable, when its object has ended: a stray thread may call it at any time.
	Hosted
)

// staticTable tells apart those that are [Static].
type staticTable struct {
	kind     reflect.Type
	impl     any
	contents string
}

// Implement returns an object whose functions run impl. T is their interface.
func Implement[T any](link *Link, impl T) *Object {
	return &Object{link: link, implementation: &implementation{impl: &impl}}
}

// Serve makes o a table, and returns its address.
func (o *Object) Serve(layout Layout) (Address, error) {
	memory := make([]Word, layout.Size/wordSize+1)
	o.memory = memory // first, so that it is not on the stack
	table := Address(unsafe.Pointer(&memory[0]))
	if layout.Fill != nil {
		layout.Fill(table)
	}
	impl := reflect.ValueOf(o.impl).Elem()
	key := staticTable{impl.Type(), impl.Interface(), string(View[byte](table, layout.Size))}
	static := layout.Life == Static && impl.Comparable()
	if static {
		if earlier, found := o.link.static.Load(key); found {
			return earlier.(Address), nil
		}
	}
	if layout.Life != Owned {
		o.memory, table = nil, o.link.Bridge.Alloc(layout.Size)
		copy(View[byte](table, layout.Size), key.contents)
	}
	for _, t := range layout.Thunks {
		if t.Offset+wordSize > layout.Size {
			continue
		}
		fn, err := o.function(t, layout.Life)
		if err != nil {
			o.withdraw()
			return 0, fmt.Errorf("%s: %w", t.Name, err)
		}
		Store(table.Add(t.Offset), fn)
	}
	if layout.This != nil {
		Store(table.Add(*layout.This), table)
	}
	o.Address = table
	o.link.objects.add(o)
	if static {
		o.link.static.Store(key, table)
	}
	return table, nil
}

// function returns the C function of t. One that finds its object by this serves them all,
// since a bridge may have only so many.
func (o *Object) function(t Thunk, life Life) (Func, error) {
	l := o.link
	if !t.ByThis {
		return o.ownFunction(t, life)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if fn := l.byThis[t.Name]; fn != 0 {
		return fn, nil
	}
	fn, err := l.export(t.Shape, t.Refused, t.Run)
	if l.byThis == nil {
		l.byThis = map[string]Func{}
	}
	l.byThis[t.Name] = fn
	return fn, err
}

func (o *Object) ownFunction(t Thunk, life Life) (Func, error) {
	if life == Static {
		return o.link.export(t.Shape, t.Refused, t.Run)
	}
	run, refused := new(atomic.Pointer[Handler]), t.Refused
	run.Store(&t.Run)
	fn, err := o.link.export(t.Shape, refused, func(args *Args) Word {
		if h := run.Load(); h != nil {
			return (*h)(args)
		}
		return refused
	})
	o.undo = append(o.undo, func() {
		if run.Store(nil); life == Owned && fn != 0 {
			o.link.Bridge.Retire(fn)
		}
	})
	return fn, err
}

// lastHandle counts up, so that a stale handle finds nothing.
var lastHandle atomic.Uintptr

// NewHandle returns the handle of a new object whose functions run impl, or NULL for nil.
func NewHandle[T any](link *Link, impl T) Address {
	if any(impl) == nil {
		return 0
	}
	o := Implement(link, impl)
	o.Address = Address(lastHandle.Add(16))
	link.objects.add(o)
	return o.Address
}

// Created is [Object.Begin] for an object that has no client, such as one that this side serves. It returns p.
func (o *Object) Created(p Address) Address {
	if served := o.link.objects.find(p); served != nil && served.implementation != nil {
		served.remembered = o.remembered
		served.keeper.pin(unsafe.Pointer(o))
	} else {
		_ = o.Begin("", p) // the caller gets the NULL itself
	}
	return p
}

// Served returns the object that link serves at p, and the T that implements it or one of its
// extensions. The object is nil if there is no such thing.
func Served[T any](link *Link, p Address) (impl T, o *Object) {
	if o = link.objects.find(p); o == nil || o.implementation == nil {
		return impl, nil
	}
	if own, is := o.impl.(*T); is {
		return *own, o
	}
	for _, part := range o.extended() {
		if own, is := part.impl.(*T); is {
			return *own, o
		}
	}
	return impl, nil
}

func (o *Object) extended() []*Object {
	if parts := o.parts.Load(); parts != nil {
		return *parts
	}
	return nil
}

func (o *Object) withdraw() {
	for _, part := range o.extended() {
		part.End()
	}
	for _, undo := range o.undo {
		undo()
	}
}

func (o *Object) lendTo(link *Link) {
	switch before := o.holder.Load(); {
	case before == &several:
	case before == nil || before.Stopped():
		o.holder.Store(link)
	case before.linkState != link.linkState:
		o.holder.Store(&several)
	}
}

// Holder returns the link of the one plugin that has been handed the object which l serves at p, or nil.
func (l *Link) Holder(p Address) *Link {
	if o := l.objects.find(p); o != nil && o.implementation != nil {
		if holder := o.holder.Load(); holder != &several {
			return holder
		}
	}
	return nil
}

// MadeFor notes that the object which l serves at p was created by a call through maker, and returns p.
func (l *Link) MadeFor(maker *Link, p Address) Address {
	if o := l.objects.find(p); o != nil && o.implementation != nil {
		o.maker.Store(maker)
		o.lendTo(maker)
	}
	return p
}

// EndMadeFor ends the objects that l has made for maker.
func (l *Link) EndMadeFor(maker *Link) {
	for _, o := range l.objects.newestFirst() {
		if o.implementation != nil && o.maker.Load() == maker {
			o.End()
		}
	}
}
