package family

import (
	"abikit/core/sim"
	"abikit/sdk/go/cabi"
)

// Names returns the APIs of the built-in families.
func Names() []string { return (&Project{Families: Builtin}).Names() }

// Present makes the game offer a built-in API as of an older version, with no stand-in.
func (h *Host) Present(o *sim.Options, v cabi.Version) {
	if h == readyUp.Host {
		o.RU.Version = v
	} else {
		o.Sco.API = v
	}
}
