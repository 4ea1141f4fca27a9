package native

const allCategories = 0 // LC_ALL

// threadLocale holds the locales to go back to, if they were swapped. A thread has none of its own in msvcrt.dll.
type threadLocale []string

// useHostLocale matters only inside a call of a plugin, which may have its own locale in force.
func useHostLocale() threadLocale {
	if topGuard() == nil {
		return nil
	}
	return swapLocales(nil)
}

func useProcessLocale() threadLocale { return nil }

func (old threadLocale) restore() {
	if old != nil {
		swapLocales(old)
	}
}

// Windows has no signal masks and no umask, and abort's is the only handler that the guard needs.
type (
	ownHandlers    struct{}
	systemSettings struct{}
)

func (*Library) keepSystemSettings(settings) systemSettings { return systemSettings{} }

func (*Library) restoreSystemSettings(set settings, _ *systemSettings) {
	if set&handlerSetting != 0 {
		catchAbort()
	}
}

func (*Library) dropHandlers() {}

// Handlers names the signals that have a handler in the library, of which Windows has none.
func (*Library) Handlers() []string { return nil }
