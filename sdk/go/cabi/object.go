package cabi

import "sync"

// Object is what one side keeps for an object that both know by its address: the
// memory and callbacks that last as long, and the arguments that later lengths depend on.
type Object struct {
	keeper Keeper

	remembered []int

	// A plugin may give out one address for several objects. Nothing is dropped until the last ends.
	holders int
	earlier *Object

	mu        sync.Mutex
	replaced  map[replacement]*Keeper
	callbacks []Callback
}

// MaxIndexes is the most index arguments that [Object.Replaceable] tells apart.
const MaxIndexes = 4

type replacement struct {
	member  string
	indexes [MaxIndexes]int
}

type objects struct {
	mu  sync.RWMutex
	all map[Address]*Object
}

// NewObject returns the state of an object that a call with these arguments is creating.
func NewObject(remembered ...int) *Object { return &Object{remembered: remembered} }

// Remembered returns an argument of [NewObject]. It is -1, which no length can depend on,
// for an object whose creation the link has not seen.
func (o *Object) Remembered(i int) int {
	if i >= len(o.remembered) {
		return -1
	}
	return o.remembered[i]
}

// Kept returns the keeper of what lasts as long as the object.
func (o *Object) Kept() *Keeper { return &o.keeper }

// Replaceable returns the keeper of what a member is given for some indexes. Once
// the other side has the new values, [Keeper.Replace] lets go of those before.
func (o *Object) Replaceable(member string, indexes ...int) *Keeper {
	key := replacement{member: member}
	copy(key.indexes[:], indexes)
	o.mu.Lock()
	defer o.mu.Unlock()
	k := o.replaced[key]
	if k == nil {
		if o.replaced == nil {
			o.replaced = map[replacement]*Keeper{}
		}
		k = new(Keeper)
		o.replaced[key] = k
	}
	return k
}

// Replace lets go of all but what k was given since it was last called.
func (k *Keeper) Replace() { k.turn() }

// Hold has cb released when the object ends.
func (o *Object) Hold(cb Callback) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.callbacks = append(o.callbacks, cb)
}

// Object returns the state of the object at p.
func (l *Link) Object(p Address) *Object {
	l.objects.mu.RLock()
	o := l.objects.all[p]
	l.objects.mu.RUnlock()
	if o != nil {
		return o
	}
	l.objects.mu.Lock()
	defer l.objects.mu.Unlock()
	if l.objects.all[p] == nil {
		l.objects.put(p, new(Object))
	}
	return l.objects.all[p]
}

func (s *objects) put(p Address, o *Object) {
	if s.all == nil {
		s.all = map[Address]*Object{}
	}
	s.all[p] = o
}

// Created makes o the state of the new object at p, unless p is NULL. It returns p.
func (l *Link) Created(p Address, o *Object) Address {
	if p == 0 {
		l.release(o)
		return 0
	}
	l.objects.mu.Lock()
	defer l.objects.mu.Unlock()
	if o.holders, o.earlier = 1, l.objects.all[p]; o.earlier != nil {
		o.holders += o.earlier.holders
	}
	l.objects.put(p, o)
	return p
}

// Destroyed lets go of all that was kept for the object at p.
func (l *Link) Destroyed(p Address) {
	l.objects.mu.Lock()
	o := l.objects.all[p]
	if o != nil && o.holders > 1 {
		o.holders--
		o = nil
	} else {
		delete(l.objects.all, p)
	}
	l.objects.mu.Unlock()
	l.release(o)
}

func (l *Link) release(o *Object) {
	for ; o != nil; o = o.earlier {
		for _, cb := range o.callbacks {
			l.Release(cb)
		}
	}
}
