package standin

import (
	"cmp"
	"fmt"

	"abikit/internal/callshape"
	"abikit/internal/contract"
	"abikit/internal/spec"
)

// CanCall reports whether the spec says enough for the stand-in to make up the arguments of c.
func CanCall(c *contract.Call) bool { return obstacle(c) == "" }

// obstacle returns why the arguments of c cannot be made up, or "".
func obstacle(c *contract.Call) string {
	if err := callshape.Check(c); err != nil {
		return err.Error()
	}
	if c.Signature.Variadic {
		return "it is variadic"
	}
	for _, v := range c.Args {
		setsUp := c.Entry == spec.CreateEntry || c.Entry == spec.StartEntry
		plain := v.Shape == contract.Number && v.Meaning == spec.Plain && v.Role == contract.Input && v.Enum == nil && !isBool(v)
		if setsUp && plain && v.Example == nil && v.From == nil {
			return "the spec gives no sound value for " + v.Name + " (example=)"
		}
		if why := unknowable(v, c); why != "" {
			return why
		}
	}
	return ""
}

// unknowable returns what the spec fails to say of an argument of c, or of a field within one.
func unknowable(v *contract.Value, c *contract.Call) string {
	because := func(format string) string {
		return "the spec does not say " + fmt.Sprintf(format, cmp.Or(v.Name, "an argument"))
	}
	switch {
	case isPlumbing(v) || v.Supply != contract.NoSupply || v.Pointee().IsHostTable():
	case v.Object != nil && v.Object.Provider == spec.HostSide || v.Shape == contract.Function || v.Shape == contract.Extension:
	case v.Shape == contract.Unknown || v.Shape == contract.Choice && len(v.Choices) > 1:
		return because("what type %s has")
	case v.Shape == contract.Address && v.Type.Pointee().Struct() != nil && c.Kind == contract.Callback: // the host's own
	case v.Shape == contract.Address && v.Type.Pointee().Struct() != nil && v.Object == nil && v.Null != spec.Nullable:
		return because("who makes %s (this, or role: create)")
	case v.Shape == contract.Address || v.Object != nil || v.Pointee() != nil && v.Pointee().Table:
		if v.Null != spec.Nullable || v.Object != nil {
			return because("what %s points to")
		}
	case v.Shape == contract.Pointer && v.Null == spec.NullUnstated && v.Dir == spec.In && v.Pointee() == nil:
		return because("how much %s points to")
	case v.Place != nil && (v.Shape == contract.Array || v.Shape == contract.Span) && !isTextual(v):
		return because("how many %s the plugin expects")
	case v.Reached() != nil && v.Dir != spec.Out && (v.Place == nil || !v.Loops):
		for _, field := range v.Reached().Flat() {
			if why := unknowable(field, c); why != "" {
				return why
			}
		}
	case v.Elem != nil && v.Dir != spec.Out && v.Shape != contract.Inline:
		return unknowable(v.Elem, c)
	}
	return ""
}
