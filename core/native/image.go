package native

import (
	"sync"
	"sync/atomic"
	"unsafe"

	"abikit/sdk/go/cabi"
)

// Image is what a plugin's code lives in, and the unit of blame: a [*Library] or a [*Module].
type Image interface {
	// Plugin returns the name used in crash messages.
	Plugin() string

	// OnStrayFault sets who hears of a fault of this image that no guarded call
	// can return: it was on a thread with no such call, or that call has another
	// plugin's to return. report runs on the faulting thread. The default writes
	// to standard error.
	OnStrayFault(report func(*Fault))

	// OnAlarm sets who hears that a call into this image is taking very long, or that
	// a fault in it is ending the process. report runs on a goroutine of its own while
	// the thread concerned stands still, so it must not call a plugin or wait for a
	// lock that is held across such calls. The default writes to standard error, which
	// gets the first line of a fatal alarm in any case.
	OnAlarm(report func(*Alarm))

	stray(*Fault)
	alarmHook() func(*Alarm)
}

type identity struct {
	plugin  string
	image   Image         // that it is part of
	shut    atomic.Uint32 // see [Module.Shut]
	onStray atomic.Pointer[func(*Fault)]
	onAlarm atomic.Pointer[func(*Alarm)]
}

// Plugin returns the name used in crash messages.
func (id *identity) Plugin() string { return id.plugin }

// OnStrayFault implements [Image].
func (id *identity) OnStrayFault(report func(*Fault)) { id.onStray.Store(&report) }

// OnAlarm implements [Image].
func (id *identity) OnAlarm(report func(*Alarm)) { id.onAlarm.Store(&report) }

func (id *identity) alarmHook() func(*Alarm) {
	if report := id.onAlarm.Load(); report != nil {
		return *report
	}
	return nil
}

func (id *identity) stray(f *Fault) {
	if report := id.onStray.Load(); report != nil && *report != nil {
		(*report)(f)
		return
	}
	printFault(f)
}

func reportStray(f *Fault) {
	if f.Image == nil {
		printFault(f)
		return
	}
	f.Image.stray(f)
}

// extent is a range of addresses.
type extent struct{ start, size uintptr }

//go:nosplit
//go:norace
func (e *extent) holds(address uintptr) bool { return address-e.start < e.size }

// mapping is where a library is loaded. A signal handler reads mappings without
// a lock, so they are reused but never unlinked.
type mapping struct {
	extent           // empty while unused
	library *Library // the plugin that it is, or was loaded for
	next    *mapping
}

type mappingList struct{ first atomic.Pointer[mapping] }

var mappings struct {
	sync.Mutex
	plugins  mappingList
	lockless mappingList // other libraries in which a fault leaves no lock held

	unloaded [16]*Library // the latest, newest first
}

func (list *mappingList) add(place extent, l *Library) {
	mappings.Lock()
	defer mappings.Unlock()
	m := list.first.Load()
	for m != nil && m.size != 0 {
		m = m.next
	}
	if m == nil {
		m = &mapping{next: list.first.Load()}
		list.first.Store(m)
	}
	m.library, m.start = l, place.start
	atomic.StoreUintptr(&m.size, place.size)
	noteChangers()
}

func removeMappings(l *Library) {
	mappings.Lock()
	defer mappings.Unlock()
	for _, list := range []*mappingList{&mappings.plugins, &mappings.lockless} {
		for m := list.first.Load(); m != nil; m = m.next {
			if m.library == l {
				m.size = 0
			}
		}
	}
	noteChangers()
}

//go:nosplit
//go:norace
func (list *mappingList) head() *mapping { return *(**mapping)(unsafe.Pointer(&list.first)) }

//go:nosplit
//go:norace
func (list *mappingList) find(address uintptr) *mapping {
	m := list.head()
	for m != nil && !m.holds(address) {
		m = m.next
	}
	return m
}

// noteUnloading comes first, since a thread left in l faults the moment that it is unmapped.
func noteUnloading(l *Library) {
	mappings.Lock()
	defer mappings.Unlock()
	copy(mappings.unloaded[1:], mappings.unloaded[:])
	mappings.unloaded[0] = l
}

// findUnloaded returns the library that was lately at address.
//
//go:nosplit
//go:norace
func findUnloaded(address uintptr) *Library {
	for i := range mappings.unloaded {
		if l := mappings.unloaded[i]; l != nil && address-l.base < l.file.size {
			return l
		}
	}
	return nil
}

// ImageAt returns the plugin's image that holds fn, or nil.
func ImageAt(fn cabi.Func) Image {
	if b := bindingOf(fn); b != nil && !b.module.isHost() {
		return b.module
	}
	if l := libraryAt(uintptr(fn)); l != nil {
		return l
	}
	return nil
}

func libraryAt(address uintptr) *Library {
	mappings.Lock()
	defer mappings.Unlock()
	return findLibrary(address)
}

// findLibrary is libraryAt for a signal handler.
//
//go:nosplit
//go:norace
func findLibrary(address uintptr) *Library {
	if m := mappings.plugins.find(address); m != nil {
		return m.library
	}
	return nil
}
