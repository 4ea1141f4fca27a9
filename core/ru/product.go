package ru

func (h *Host) license() License {
	if h.options.Product == nil {
		return License{}
	}
	return h.options.Product.License()
}

func present(s string) (string, bool) { return s, s != "" }

func (h api) LicensePlayerLine(*Plugin) (string, bool) { return present(h.license().PlayerLine) }
func (h api) LicenseStopped(*Plugin) (string, bool)    { return present(h.license().Stopped) }
func (h api) LicenseKey(*Plugin) (string, bool)        { return present(h.license().Key) }

func (h api) FeatureState(_ *Plugin, name string) int32 {
	state := FeatureUnknown
	if h.options.Product != nil {
		state = h.options.Product.Feature(name)
	}
	if state == FeatureUnknown {
		state = h.ownFeature(name)
	}
	switch state {
	case FeatureWorking:
		return 1
	case FeatureUndecided:
		return 0
	}
	return -1
}

// ownFeature judges the capabilities that the host can see for itself. A game
// that has a console is taken to have a log too.
func (h *Host) ownFeature(name string) FeatureState {
	switch {
	case name == "plugins",
		name == "cmdbuf" && h.game.Console != nil,
		name == "loglistener" && (h.game.Console != nil || h.sawLogLine.Load()),
		name == "chat_commands" && h.game.Chat != nil,
		name == "events_live" && h.raw.seen:
		return FeatureWorking
	case name == "events_live":
		return FeatureUndecided
	}
	return FeatureUnknown
}
