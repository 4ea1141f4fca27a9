package contract

import (
	"math"
	"slices"

	"abikit/internal/spec"
)

// Check is one thing that the receiver of a call or a record requires.
type Check struct {
	Rule Rule
	Of   *Value // nil for OnMainThread and Available
}

// Rule is the kind of a [Check].
type Rule int

// The rules, each of Of.
const (
	LiveHandle         Rule = iota // it is a loaded plugin's, or once was if the call works after unload
	OnMainThread                   // the call is on the thread that runs the host's frames
	NotNull                        // it is not NULL
	LengthInRange                  // its Length is not negative, nor too large for an int64_t
	LengthWithinMax                // its Length is no more than its Max
	NotNullUnlessEmpty             // it is not NULL if its Length is over 0
	StepFits                       // if it has elements, its Step is a multiple of their alignment and at least their MinSize
	RoomForRecord                  // unless it is NULL, the size field of the record that it points to is at least MinSize
	WellFormed                     // each record that it reaches passes its own checks
	Available                      // the host has the part that the call needs
)

// Has reports whether the receiver checks v by rule.
func (v *Value) Has(rule Rule) bool { return slices.Contains(v.Checks, Check{rule, v}) }

// LengthKnown reports whether v has a Length that can be read when v is received.
func (v *Value) LengthKnown() bool { return v.Length != nil && v.Length.Dir != spec.Out }

// checksOf returns those of one argument, result or field, with WellFormed last.
// The records that it reaches must have theirs.
func checksOf(v *Value) (checks []Check) {
	add := func(rule Rule, applies bool) {
		if applies {
			checks = append(checks, Check{rule, v})
		}
	}
	if v.Meaning == spec.Self || v.Role == Reserved {
		return nil
	}
	counted := v.LengthKnown() && (v.Shape == Array || v.Shape == Inline)
	add(NotNull, v.Null == spec.NotNull && !counted)
	if counted {
		add(LengthInRange, mayBeOutOfRange(v.Length.Integer()))
		add(LengthWithinMax, v.Max > 0)
		add(NotNullUnlessEmpty, v.Null == spec.NotNull || v.Role == Handshake)
	}
	r := v.Reached()
	if r == nil || r.Unknown || v.Place != nil && v.Loops {
		return checks
	}
	measured := counted || v.Len == "" && (v.Shape != Inline || v.Type.Underlying().Len >= 0)
	add(StepFits, v.Step != nil && measured)
	add(RoomForRecord, v.Role == Output && v.Dir == spec.Out && v.Pointee() != nil && r.SizeField != nil)
	add(WellFormed, v.Dir != spec.Out && r.Checked && measured && (v.Stride == "" || v.Step != nil))
	return checks
}

func mayBeOutOfRange(length *Value) bool {
	return slices.ContainsFunc(spec.Targets, func(t *spec.Target) bool {
		info, _ := t.Number(length.Type)
		return info.Signed || info.Size >= 8
	})
}

// argumentChecks puts the checks of a call's arguments in order: those that follow no
// pointer into a record come first, and none is made twice for one Length.
func argumentChecks(args []*Value) (checks []Check) {
	var contents []Check
	for _, v := range args {
		for _, c := range v.Checks {
			repeats := func(earlier Check) bool {
				return earlier.Rule == c.Rule && earlier.Of.Length == v.Length && (c.Rule == LengthInRange || earlier.Of.Max == v.Max)
			}
			switch {
			case c.Rule == WellFormed:
				contents = append(contents, c)
			case (c.Rule == LengthInRange || c.Rule == LengthWithinMax) && slices.ContainsFunc(checks, repeats):
			default:
				checks = append(checks, c)
			}
		}
	}
	return append(checks, contents...)
}

// Unlimited reports whether no array that fits in memory is likely to pass v's Limit.
func (v *Value) Unlimited() bool { return v.Limit >= math.MaxInt32 }
