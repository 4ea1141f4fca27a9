package native

import (
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
	"unsafe"

	"abikit/sdk/go/cabi"
)

// Plugins share settings with the host and with each other: the floating-point mode, the
// locale, signal handlers and more. Looking at them all after every callback would cost a
// hundred times what the callback does. But a library's imports and code show which ones it
// can change, and only such a library, a changer, is called with care for them.

// settings is a set of them.
type settings = uint32

const (
	floatSetting settings = 1 << iota
	localeSetting
	directorySetting
	umaskSetting
	handlerSetting   // signal handlers
	maskSetting      // the thread's signal mask and signal stack
	cxxSetting       // a shared C++ runtime's global locale and handlers
	exceptionSetting // a shared C++ runtime's exceptions in flight

	// A library's constructors run before its dependencies are known.
	loaderSettings = exceptionSetting - 1
)

// changingImports names the functions that change each setting.
var changingImports = map[settings]string{
	floatSetting:     "fesetround fesetenv fesetmode feupdateenv feholdexcept feenableexcept _controlfp _controlfp_s _control87",
	localeSetting:    "setlocale _wsetlocale uselocale __uselocale",
	directorySetting: "chdir fchdir _chdir _wchdir SetCurrentDirectoryA SetCurrentDirectoryW _ZNSt10filesystem12current_pathERKNS_7__cxx114pathE",
	umaskSetting:     "umask",
	cxxSetting:       "_ZSt13set_terminatePFvvE _ZSt15set_new_handlerPFvvE",
	maskSetting:      "sigprocmask pthread_sigmask sigaltstack sigblock sigsetmask sighold",

	// What it opens cannot be known, and libraries change these as they start.
	floatSetting | localeSetting | handlerSetting | maskSetting: "dlopen",

	localeSetting | cxxSetting:   "_ZNSt6locale6globalERKS_",
	handlerSetting | maskSetting: "sigaction __sigaction signal sigset sigignore bsd_signal sysv_signal __sysv_signal",
}

var changedByImport = sync.OnceValue(func() map[string]settings {
	byName := map[string]settings{}
	for set, names := range changingImports {
		for name := range strings.FieldsSeq(names) {
			byName[name] = set
		}
	}
	return byName
})

// canChange returns the settings that the file's own code can change.
func (f *File) canChange() (set settings) {
	for _, i := range f.Imports {
		set |= changedByImport()[i.Name]
	}
	if f.setsFloatMode {
		set |= floatSetting
	}
	switch {
	case f.Opaque:
		return loaderSettings
	case f.Go:
		return set &^ (handlerSetting | maskSetting) // Its runtime's are shared as it loads.
	}
	return set
}

var (
	changeable atomic.Uint32 // the settings that any library in memory can change
	changers   atomic.Pointer[[]*Library]
)

// noteChangers follows a change of [mappings], under its lock.
func noteChangers() {
	var all []*Library
	set := changeable.Load() & exceptionSetting
	for m := mappings.plugins.first.Load(); m != nil; m = m.next {
		if m.size != 0 && m.library.canChange != 0 {
			all, set = append(all, m.library), set|m.library.canChange
		}
	}
	changers.Store(&all)
	changeable.Store(set)
}

func changerAt(fn cabi.Func) *Library {
	if all := changers.Load(); all != nil {
		for _, l := range *all {
			if uintptr(fn)-l.base < l.file.size {
				return l
			}
		}
	}
	return nil
}

// sendTo is send with care for the settings. changer is the callee, or nil if that is none.
func (r *request) sendTo(changer *Library) bool {
	for explaining.Load() != 0 { // The host must not run on, and perhaps exit, while a fatal fault is explained.
		time.Sleep(time.Millisecond)
	}
	switch {
	case changer != nil:
		return r.sendKeepingSettings(changer, changer.canChange)
	case changeable.Load()&(localeSetting|cxxSetting) != 0: // Another's may be in force.
		return r.sendKeepingSettings(nil, 0)
	}
	return r.sendKeepingExceptions()
}

// needsCare reports whether sendTo may do more than send a call of fn.
func needsCare(fn cabi.Func) bool {
	return explaining.Load() != 0 || changeable.Load()&(localeSetting|cxxSetting) != 0 || changerAt(fn) != nil || topGuard() != nil
}

func (r *request) sendKeepingSettings(l *Library, set settings) bool {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if set&floatSetting != 0 {
		wide := r.wide
		r.floats, r.wide = &l.floats, true
		defer func() { r.floats, r.wide = nil, wide }()
	}
	kept := l.keepSettings(set)
	defer l.restoreSettings(set, &kept)
	return r.sendKeepingExceptions()
}

// keptSettings are those to go back to after a call.
type keptSettings struct {
	threadLocale  threadLocale
	restoreLocale func()
	system        systemSettings
}

// keepSettings prepares for a call of l, which may be nil if set is empty.
// The goroutine must stay on its thread until [Library.restoreSettings].
func (l *Library) keepSettings(set settings) (kept keptSettings) {
	if set&localeSetting != 0 {
		kept.restoreLocale, kept.threadLocale = l.useOwnLocale(), useProcessLocale()
	} else if changeable.Load()&localeSetting != 0 {
		kept.threadLocale = useHostLocale()
	}
	if set&directorySetting != 0 {
		workingDirectory.keep()
	}
	kept.system = l.keepSystemSettings(set)
	return kept
}

func (l *Library) restoreSettings(set settings, kept *keptSettings) {
	l.restoreSystemSettings(set, &kept.system)
	if set&directorySetting != 0 {
		workingDirectory.restore()
	}
	kept.threadLocale.restore()
	if kept.restoreLocale != nil {
		kept.restoreLocale()
	}
}

// processSetting is one that all threads share. It is put back when the last call that may have changed it returns.
type processSetting[T comparable] struct {
	get func() (T, error)
	set func(T) error

	mu    sync.Mutex
	calls int
	kept  T
	err   error
}

var workingDirectory = processSetting[string]{get: syscall.Getwd, set: os.Chdir}

func (s *processSetting[T]) keep() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.calls++
	if s.calls == 1 {
		s.kept, s.err = s.get()
	}
}

func (s *processSetting[T]) restore() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.calls--
	if s.calls > 0 || s.err != nil {
		return
	}
	if now, _ := s.get(); now != s.kept {
		s.set(s.kept) // A folder that is gone cannot be returned to.
	}
}

// cLocale is the process's locale in one C library.
type cLocale struct {
	setlocale uintptr
	host      string // its name when the host started
}

var cLocales []cLocale

func noteLocale(setlocale uintptr) {
	c := cLocale{setlocale: setlocale}
	c.host = c.name()
	cLocales = append(cLocales, c)
}

func (c cLocale) name() string { return cString(callC(c.setlocale, allCategories, 0)) }

func localeNames() (names []string) {
	for _, c := range cLocales {
		names = append(names, c.name())
	}
	return names
}

// swapLocales sets the locale of each C library, to the host's if names is nil, and returns what they were.
func swapLocales(names []string) (old []string) {
	old = localeNames()
	for i, c := range cLocales {
		name := c.host
		if names != nil {
			name = names[i]
		}
		if name != old[i] {
			callC(c.setlocale, allCategories, uintptr(unsafe.Pointer(nulTerminated(name))))
		}
	}
	return old
}

// useOwnLocale gives the process the locale that l last chose, until restore is called.
func (l *Library) useOwnLocale() (restore func()) {
	var own []string
	if chosen := l.locale.Load(); chosen != nil {
		own = *chosen
	}
	before := swapLocales(own)
	return func() {
		if after := swapLocales(before); !slices.Equal(after, own) {
			l.locale.Store(&after)
		}
	}
}
