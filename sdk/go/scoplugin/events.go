package scoplugin

import (
	"fmt"

	"abikit/sdk/go/cabi"
	"abikit/sdk/go/scoapi"
)

// Subscription is a function that hears an event, until it is cancelled or the plugin unloads.
type Subscription struct {
	api   *scoapi.API
	event string
	fn    scoapi.EventFn
}

// Cancel ends the subscription. Cancelling it again gives [scoapi.NotFound].
func (s *Subscription) Cancel() error {
	if s == nil || s.fn.Func == 0 {
		return scoapi.NotFound
	}
	err := s.api.Unsubscribe(s.event, s.fn)
	if err == nil {
		s.fn = scoapi.EventFn{} // its address may come to be another's
	}
	return err
}

// On calls fn for each event of a name, such as "game.ready", and ignores its data.
func (h *Host) On(event string, fn func()) (*Subscription, error) {
	return h.listen(event, func(string, cabi.Address) { fn() })
}

// OnTick calls fn on each tick with the time in milliseconds, which wraps.
func (h *Host) OnTick(fn func(nowMS uint32)) (*Subscription, error) {
	return h.listen("tick", func(_ string, now cabi.Address) {
		if now != 0 {
			fn(cabi.Load[uint32](now))
		}
	})
}

// OnSettingChanged calls fn after a setting has changed, whichever plugin's it is.
func (h *Host) OnSettingChanged(fn func(scoapi.SettingsChanged)) (*Subscription, error) {
	return h.listen(scoapi.SettingsChangedEvent, func(event string, data cabi.Address) {
		if change, err := cabi.ReadOptional(data, scoapi.ReadSettingsChanged); err != nil {
			h.Errorf("%s: %v", event, err)
		} else if change != nil {
			fn(*change)
		}
	})
}

func (h *Host) listen(event string, hear scoapi.EventFunc) (*Subscription, error) {
	fn, err := h.Subscribe(event, hear)
	if err != nil {
		return nil, fmt.Errorf("event %s: %w", event, err)
	}
	return &Subscription{h.API, event, fn}, nil
}
