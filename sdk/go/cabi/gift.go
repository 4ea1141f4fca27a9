package cabi

import "sync"

// A gift is a result that its receiver frees.

var gifts sync.Map // from an Address to its *Keeper

// Give returns what encode makes of a result, which lasts until [TakeBack].
func Give(encode func(*Arena) Address) Address {
	k := &Keeper{gift: true}
	p := encode(k.Arena())
	if p != 0 {
		gifts.Store(p, k)
	}
	return p
}

// TakeBack frees p, and reports true, if it came from [Give].
func TakeBack(p Address) bool {
	_, given := gifts.LoadAndDelete(p)
	return given
}

// GiveMalloced is [Give] for a result that the C library's free takes back. Each
// block that it points to is allocated apart.
func (l *Link) GiveMalloced(encode func(*Arena) Address) Address {
	calloc := l.Bridge.Find(0, "calloc")
	k := &Keeper{gift: true, calloc: func(size int) Address {
		p, _ := l.Call(calloc, Shape{Params: 2}, nil, 1, Word(size)) // NULL is all that C can be told
		return Address(p)
	}}
	return encode(k.Arena())
}

// Free calls the function that frees a result p, unless p is NULL.
func (l *Link) Free(p Address, free Func, shape Shape, args ...Word) (err error) {
	if p != 0 {
		_, err = l.Call(free, shape, nil, args...)
	}
	return err
}
