package contract

import (
	"slices"
	"strings"

	"abikit/internal/lists"
	"abikit/internal/spec"
	"abikit/internal/spec/cname"
)

// Logger is the host's function to which a plugin's bindings write what they caught.
type Logger struct {
	*Call
	Text, Level  *Value          // Level is nil if it takes none
	Plain, Error *spec.EnumValue // of the Level: the one named info, or else the first; and the one named error, or else Plain
}

// Logger returns the function named log in the table that the load entry point gets. It is nil
// unless that is always there, works on any thread, and takes a text and at most a level.
func (api *API) Logger() *Logger {
	if !api.Loadable {
		return nil
	}
	table := lists.Find(api.Load.Args, func(v *Value) bool { return v.Supply == HostTable }).Pointee()
	c := lists.Find(table.Functions, func(c *Call) bool { return strings.EqualFold(c.Name, "log") })
	if c == nil || !c.Certain() || c.Thread != nil || c.Signature.Variadic {
		return nil
	}
	l := &Logger{Call: c}
	for _, v := range c.Args {
		switch {
		case v.Role == Self, v.Role == This && c.ThisFrom != FromCaller:
		case v.Shape == Text && l.Text == nil:
			l.Text = v
		case v.Shape == Number && v.Enum != nil && len(v.Enum.Values) > 0 && l.Level == nil:
			l.Level = v
			l.Plain = levelNamed(v.Enum, "info", v.Enum.Values[0])
			l.Error = levelNamed(v.Enum, "error", l.Plain)
		default:
			return nil
		}
	}
	if l.Text == nil {
		return nil
	}
	return l
}

func levelNamed(levels *spec.Enum, word string, otherwise *spec.EnumValue) *spec.EnumValue {
	if found := lists.Find(levels.Values, func(v *spec.EnumValue) bool { return slices.Contains(cname.Lower(v.Name), word) }); found != nil {
		return found
	}
	return otherwise
}
