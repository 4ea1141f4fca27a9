//go:build linux && (amd64 || arm64)

package native

import (
	"sync/atomic"
	"unsafe"

	"github.com/ebitengine/purego"
)

// cxxSettings are what a shared libstdc++ has only one of.
type cxxSettings struct {
	terminate, newHandler uintptr
	locale                uintptr // a std::locale, which is one counted pointer
}

// cxxLibrary is the shared libstdc++.
type cxxLibrary struct {
	setTerminate, setNewHandler, destroyLocale uintptr
	defaults                                   cxxSettings

	// C returns a struct of this size as C++ returns a std::locale: through a hidden pointer.
	setLocale func(*uintptr) struct{ locale, _, _ uintptr }
}

var libstdcxx atomic.Pointer[cxxLibrary]

// noteLibstdcxx takes a library that will never be unloaded, and may be another.
func noteLibstdcxx(handle uintptr) {
	setLocale := lookup(handle, "_ZNSt6locale6globalERKS_")
	if setLocale == 0 {
		return
	}
	c := &cxxLibrary{
		setTerminate:  lookup(handle, "_ZSt13set_terminatePFvvE"),
		setNewHandler: lookup(handle, "_ZSt15set_new_handlerPFvvE"),
		destroyLocale: lookup(handle, "_ZNSt6localeD1Ev"),
		defaults: cxxSettings{
			terminate: lookup(handle, "_ZN9__gnu_cxx27__verbose_terminate_handlerEv"),
			locale:    wordAt(callC(lookup(handle, "_ZNSt6locale7classicEv"))),
		},
	}
	purego.RegisterFunc(&c.setLocale, setLocale)
	libstdcxx.CompareAndSwap(nil, c)
}

// swap installs to. The caller gets a reference to the old locale.
func (c *cxxLibrary) swap(to cxxSettings) cxxSettings {
	defer swapLocales(localeNames()) // std::locale::global sets the C locale too.
	return cxxSettings{callC(c.setTerminate, to.terminate), callC(c.setNewHandler, to.newHandler), c.setLocale(&to.locale).locale}
}

func (c *cxxLibrary) release(s cxxSettings) {
	callC(c.destroyLocale, uintptr(unsafe.Pointer(&s.locale)))
}

// useCXXSettings installs those that l last chose, or the defaults if l is nil, until restore is called.
func useCXXSettings(l *Library) (restore func()) {
	c := libstdcxx.Load()
	if c == nil {
		return func() {}
	}
	own := c.defaults
	if l != nil && l.cxx.Load() != nil {
		own = *l.cxx.Load()
	}
	before := c.swap(own)
	return func() {
		after := c.swap(before)
		c.release(before)
		if l != nil && after != own {
			l.cxx.Store(&after) // The locale that it replaces may be in use on another thread, and stays.
		} else {
			c.release(after)
		}
	}
}

// watchCXXArrival is for a load that may bring libstdc++ itself, when useCXXSettings can do nothing yet.
func (l *Library) watchCXXArrival() (loaded func()) {
	absent := libstdcxx.Load() == nil
	return func() {
		if c := libstdcxx.Load(); absent && c != nil {
			chosen := c.swap(c.defaults)
			l.cxx.Store(&chosen)
		}
	}
}
