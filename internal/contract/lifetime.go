package contract

import "abikit/internal/spec"

// Lifetimes is a set of them.
type Lifetimes uint

// Has reports whether l is in the set.
func (s Lifetimes) Has(l spec.Lifetime) bool { return s&(1<<l) != 0 }

// PastCall reports whether one in the set is not ForCall.
func (s Lifetimes) PastCall() bool { return s&^(1<<spec.ForCall) != 0 }

// cover returns a lifetime as long as l and as each in the set that is shorter than
// a plugin's. A record is held in one piece for that long, but for its lasting
// fields, which would make it pile up.
func (s Lifetimes) cover(l spec.Lifetime) spec.Lifetime {
	for _, short := range []spec.Lifetime{spec.UntilNextCall, spec.ForCallback, spec.ForFrame} {
		switch {
		case !s.Has(short):
		case min(l, short) == spec.UntilNextCall && l != short: // either may end first
			l = max(l, spec.ForPlugin)
		default:
			l = max(l, short)
		}
	}
	return l
}

// Lends returns the lifetimes that the fields of the record which v reaches state.
func (v *Value) Lends() (all Lifetimes) {
	for _, r := range v.reachable() {
		all |= r.Lends
	}
	return all
}

// FieldsLast returns how long to keep what the fields of v, a struct by value, point to.
func (v *Value) FieldsLast() spec.Lifetime { return v.Lends().cover(spec.ForCall) }

func (c *Call) setLifetime(v *Value) {
	switch {
	case v.Role == Output:
		v.Lasts = spec.ForCall
		v.Elem.Lasts = c.handedBack(v.Elem)
	case v.Shape == Function && v.Lifetime == spec.LifetimeUnstated:
		v.Lasts = spec.ForPlugin // it may be kept, and a leak is better than a stale call
	case v.Shape == Function:
		v.Lasts = v.Lifetime
	case v.Type.Pointee() != nil:
		v.Lasts = v.Lends().cover(max(v.Lifetime, spec.ForCall))
		if v.Each != "" {
			v.Elem.Lasts = v.Lasts
		}
	}
}

// handedBack returns how long a result or an output lasts. Unless the spec says, an
// export's lasts as long as its plugin, and any other until the next call.
func (c *Call) handedBack(v *Value) spec.Lifetime {
	if v.Owned() || !v.IsData() && (v.Shape != Struct || !v.Lends().PastCall()) {
		return v.Lifetime
	}
	switch l := v.Lends().cover(v.Lifetime); {
	case l > spec.ForCall:
		return l
	case c.Kind == Export:
		return spec.ForPlugin
	}
	return spec.UntilNextCall
}
