package catalog

import (
	"fmt"

	"abikit/internal/textlog"
)

// State is where a plugin stands. Discovery gives the first four.
type State string

// The states of a plugin.
const (
	Off      State = "off"      // the host has plugins turned off
	Disabled State = "disabled" // its folder holds a file named "disabled"
	Refused  State = "refused"
	Ready    State = "ready" // it passed discovery and is not loaded yet
	Loaded   State = "loaded"
	Unloaded State = "unloaded"
	Crashed  State = "crashed" // it faulted and was cleaned up after
	Faulted  State = "faulted" // it faulted after handing out a service table: restart required
)

// Failed reports whether the plugin was meant to run and does not.
func (s State) Failed() bool { return s == Refused || s == Crashed || s == Faulted }

// Code is the class of a [Reason]. It holds nothing from the plugin or the machine.
type Code string

// The reason codes.
const (
	DisabledFile      Code = "disabled_file"
	ReservedID        Code = "reserved_id"
	InvalidManifest   Code = "invalid_manifest"
	IDMismatch        Code = "id_mismatch"
	BuiltinID         Code = "builtin_id"
	IncompatibleAPI   Code = "incompatible_api"
	MissingEntry      Code = "missing_entry"
	MissingCapability Code = "missing_capability"
	MissingService    Code = "missing_service"
	RequiresCycle     Code = "requires_cycle"
	ProviderRefused   Code = "provider_refused"
	TooManyPlugins    Code = "too_many_plugins"
	LoadFailed        Code = "load_failed"
	Fault             Code = "fault"
	ScriptDisabled    Code = "script_disabled"
)

// Reason says why a plugin does not run. The zero Reason says nothing.
type Reason struct {
	Code Code
	Text string
}

// Because returns a Reason with formatted text.
func Because(code Code, format string, args ...any) Reason {
	return Reason{code, fmt.Sprintf(format, args...)}
}

// Taken is the reason of a plugin whose id a built-in has.
func Taken(id string) Reason {
	return Because(BuiltinID, "id '%s' belongs to a built-in plugin", id)
}

// Unmet is the reason of a plugin that requires provider, which does not run.
func Unmet(provider *Entry) Reason {
	// Each link of a chain quotes the one before, so a long chain must be cut somewhere.
	const limit = 1024
	why := provider.Reason.Text
	if len(why) > limit {
		why = textlog.Clip(why, limit) + "..."
	}
	if why != "" {
		why = " (" + why + ")"
	}
	return Because(ProviderRefused, "requires %s: plugin '%[1]s' is %s%s", provider.ID, provider.State, why)
}
