package lua

import (
	"abikit/sdk/go/scoapi"
)

const settingSteps = 20

func (s *script) getSetting() int {
	name := s.lua.CheckBytes(1)
	s.lua.Charge(settingSteps)
	if s.settings == nil {
		return s.lacks(scoapi.SettingsName)
	}
	var err error
	if read := s.settingReaders[string(name[:min(len(name), maxText)])]; read != nil {
		err = read()
	} else {
		err = s.readNewSetting(clip(name))
	}
	if err != nil {
		return s.serviceFailure(err, s.settings.LastError)
	}
	return 1
}

// readNewSetting asks for each type in turn, since the service has no way to tell it, and notes the one that fits.
func (s *script) readNewSetting(name string) (err error) {
	for _, read := range []func() error{
		reader(s.settings.GetInt, name, s.lua.PushInt), reader(s.settings.GetBool, name, s.lua.PushBool),
		reader(s.settings.GetString, name, s.lua.PushString), reader(s.settings.GetFloat, name, s.lua.PushFloat),
	} {
		if err = read(); err == nil {
			s.settingReaders[name] = read
		}
		if err != scoapi.BadArg {
			break
		}
	}
	return err
}

// reader returns a function that pushes a setting of one type.
func reader[T any](get func(string) (T, error), name string, push func(T)) func() error {
	return func() error {
		value, err := get(name)
		if err == nil {
			push(value)
		}
		return err
	}
}

// serviceFailure is failure with the service's own words, or the client's if
// the call never got there.
func (s *script) serviceFailure(err error, lastError func() (string, error)) int {
	message := err.Error()
	if _, answered := err.(scoapi.Result); answered {
		message, _ = lastError()
	}
	return s.failure(err, message)
}

// lacks is the failure of a call to a service that the host does not have.
func (s *script) lacks(service string) int {
	return s.failure(scoapi.Unavailable, service+" is not available on this host")
}

// failure returns nil, the result's name, and the message if there is one.
func (s *script) failure(err error, message string) int {
	s.lua.PushNil()
	s.pushResult(err)
	if message == "" {
		return 2
	}
	s.lua.PushString(message)
	return 3
}
