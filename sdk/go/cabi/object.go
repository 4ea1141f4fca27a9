package cabi

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
)

// Object is what one side knows of something that both know by its address: whether it
// still exists, its stage, and what lasts as long as it does.
type Object struct {
	Address Address

	link       *Link
	ended      atomic.Bool
	stage      atomic.Int32 // how many of its starts are in effect, or unknownStage
	remembered []int        // the arguments of its creation that lengths depend on
	destroy    func() error
	keeper     Keeper

	mu        sync.Mutex
	replaced  map[connection]*Keeper
	callbacks []Callback

	*implementation // nil if the other side serves it
}

// unknownStage is that of an object which this side did not create.
const unknownStage = -1

// MaxIndexes is the most index arguments that [Object.Replaceable] tells apart.
const MaxIndexes = 4

// connection names a value that lasts until it is replaced.
type connection struct {
	member  string
	indexes [MaxIndexes]int
}

// objects are those that a link keeps from the collector.
type objects struct {
	mu     sync.RWMutex
	at     map[Address]*Object
	serial map[*Object]int // a library may give one address to several
	last   int
}

func (all *objects) add(o *Object) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.at == nil {
		all.at, all.serial = map[Address]*Object{}, map[*Object]int{}
	}
	if all.serial[o] == 0 {
		all.last++
		all.at[o.Address], all.serial[o] = o, all.last
	}
}

func (all *objects) find(p Address) *Object {
	all.mu.RLock()
	defer all.mu.RUnlock()
	return all.at[p]
}

func (all *objects) remove(o *Object) {
	all.mu.Lock()
	defer all.mu.Unlock()
	delete(all.serial, o)
	if all.at[o.Address] == o {
		delete(all.at, o.Address)
	}
}

func (all *objects) newestFirst() []*Object {
	all.mu.RLock()
	defer all.mu.RUnlock()
	return slices.SortedFunc(maps.Keys(all.serial), func(a, b *Object) int { return all.serial[b] - all.serial[a] })
}

// Object returns the object at p.
func (l *Link) Object(p Address) *Object {
	if o := l.objects.find(p); o != nil {
		return o
	}
	if o := l.root.objects.find(p); o != nil {
		return o
	}
	o := &Object{Address: p, link: l}
	o.stage.Store(unknownStage)
	return o
}

// NewObject returns one that a call with these arguments is about to create.
func (l *Link) NewObject(remembered ...int) *Object { return &Object{link: l, remembered: remembered} }

// Begin records that creator has made o at p, or returns an error if that is NULL.
func (o *Object) Begin(creator string, p Address) error {
	if o.Address = p; p == 0 {
		o.End()
		return fmt.Errorf("%s gave NULL: %w", creator, ErrRefused)
	}
	o.link.objects.add(o)
	return nil
}

// DestroyWith says how [Link.DestroyObjects] ends o.
func (o *Object) DestroyWith(destroy func() error) { o.destroy = destroy }

// DestroyObjects destroys those that were created through l and are still there, newest first.
func (l *Link) DestroyObjects() (err error) {
	for _, o := range l.objects.newestFirst() {
		if o.destroy != nil && !o.Ended() && !l.Stopped() {
			err = errors.Join(err, o.destroy())
		}
	}
	return err
}

// End records that o has been destroyed, and frees what lasted for it.
func (o *Object) End() {
	if o.ended.Swap(true) {
		return
	}
	o.link.objects.remove(o)
	o.keeper.turn()
	o.keeper.turn()
	o.mu.Lock()
	callbacks := o.callbacks
	o.replaced, o.callbacks = nil, nil
	o.mu.Unlock()
	for _, cb := range callbacks {
		o.link.Release(cb)
	}
	if o.implementation != nil {
		o.withdraw()
	}
}

// Ended reports whether o, which may be nil, has been destroyed.
func (o *Object) Ended() bool { return o != nil && o.ended.Load() }

// Usable returns why member may not be called with o through link, or nil.
func (o *Object) Usable(member string, link *Link) error {
	switch {
	case o == nil:
		return MalformedError(member + ": the object is nil")
	case o.ended.Load():
		return fmt.Errorf("%s: %w", member, ErrDestroyed)
	case o.link.linkState != link.linkState && o.implementation == nil:
		return MalformedError(member + ": the object is another plugin's")
	}
	return nil
}

// Reached reports whether at least n of o's starts are in effect.
func (o *Object) Reached(n int) bool { return int(o.stage.Load()) >= n }

// Reach records that n of o's starts are in effect.
func (o *Object) Reach(n int) { o.stage.Store(int32(n)) }

// Between returns a [StageError] of the rule unless from least to most of o's starts are in effect.
func (o *Object) Between(least, most int, rule string) error {
	if n := int(o.stage.Load()); n != unknownStage && (n < least || n > most) && !o.Ended() {
		return StageError(rule)
	}
	return nil
}

// Remembered returns an argument of [Link.NewObject]. It is -1, which no length can depend on,
// for an object whose creation the link has not seen.
func (o *Object) Remembered(i int) int {
	if i >= len(o.remembered) {
		return -1
	}
	return o.remembered[i]
}

// Kept returns the keeper of what lasts until o is destroyed.
func (o *Object) Kept() *Keeper {
	o.pin()
	return &o.keeper
}

// Hold has cb released when o ends.
func (o *Object) Hold(cb Callback) {
	o.pin()
	o.mu.Lock()
	defer o.mu.Unlock()
	o.callbacks = append(o.callbacks, cb)
}

// Replaceable returns the keeper of what a member is given for some indexes. Once
// the other side has the new values, [Keeper.Replace] lets go of those before.
func (o *Object) Replaceable(member string, indexes ...int) *Keeper {
	c := connection{member: member}
	copy(c.indexes[:], indexes)
	o.mu.Lock()
	defer o.mu.Unlock()
	k := o.replaced[c]
	if k == nil {
		o.pin()
		if o.replaced == nil {
			o.replaced = map[connection]*Keeper{}
		}
		k = new(Keeper)
		o.replaced[c] = k
	}
	return k
}

// pin keeps o for C's sake, though Go may drop it. One that is yet to begin is its creator's to keep.
func (o *Object) pin() {
	if o.Address != 0 && !o.Ended() {
		o.link.objects.add(o)
	}
}

// Replace lets go of all but what k was given since it was last called.
func (k *Keeper) Replace() { k.turn() }

// Encode returns the address of o, or NULL for nil, as an argument of arena's call.
func (o *Object) Encode(arena *Arena) Address {
	if o == nil {
		return 0
	}
	if o.Ended() {
		arena.Refuse(ErrDestroyed)
	} else if o.implementation != nil && arena != nil && arena.link != nil {
		o.lendTo(arena.link)
	}
	return o.Address
}
