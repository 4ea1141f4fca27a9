package lua

import (
	"abikit/sdk/go/scoapi"
)

const settingSteps = 20

// getSetting asks for each type in turn, since the service has no way to tell it.
func (s *script) getSetting() int {
	name := s.checkText(1)
	s.lua.Charge(settingSteps)
	if s.settings == nil {
		return s.failure(scoapi.Unavailable, "")
	}
	err := pushFrom(s.settings.GetInt, name, s.lua.PushInt)
	if err == scoapi.BadArg {
		err = pushFrom(s.settings.GetBool, name, s.lua.PushBool)
	}
	if err == scoapi.BadArg {
		err = pushFrom(s.settings.GetString, name, s.lua.PushString)
	}
	if err == scoapi.BadArg {
		err = pushFrom(s.settings.GetFloat, name, s.lua.PushFloat)
	}
	if err != nil {
		return s.serviceFailure(err, s.settings.LastError)
	}
	return 1
}

func pushFrom[T any](get func(string) (T, error), name string, push func(T)) error {
	value, err := get(name)
	if err == nil {
		push(value)
	}
	return err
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
