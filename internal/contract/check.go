package contract

import (
	"math"
	"slices"

	"abikit/internal/spec"
)

// Check is one thing that the receiver of a call or a record requires.
type Check struct {
	Rule Rule
	Of   *Value // nil for OnMainThread, OnThread and Available
}

// Rule is the kind of a [Check].
type Rule int

// The rules, each of Of.
const (
	LiveHandle         Rule = iota // it is a loaded plugin's, or once was if the call works after unload
	OnMainThread                   // the call is on the thread that made the host
	NotNull                        // it is not NULL
	LengthInRange                  // its Length is not negative, nor too large for an int64_t
	LengthWithinMax                // its Length is no more than its Max
	NotNullUnlessEmpty             // it is not NULL if its Length is over 0
	StepFits                       // if it has elements, its Step is a multiple of their alignment and at least their MinSize
	RoomForRecord                  // unless it is NULL, the size field of the record that it points to is at least MinSize
	WellFormed                     // each record that it reaches passes its own checks; so does a header's variant, which its size must cover
	Available                      // the host has the part that the call needs
	OnThread                       // the host has marked the calling thread as the call's Thread
	LiveObject                     // it is an object that the host handed out, and that has not been destroyed

	// ExtentFits is for a Span, or an array of them: no factor is negative, the product is within its
	// Max and in bytes fits an int64_t, and a Span that is NotNull is not NULL unless the product is 0.
	ExtentFits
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
	if v.Meaning == spec.Self || v.Meaning == spec.This || v.Role == Reserved {
		return nil
	}
	counted := v.LengthKnown() && (v.Shape == Array || v.Shape == Inline)
	add(NotNull, v.Null == spec.NotNull && !counted && v.Shape != Span)
	if counted {
		add(LengthInRange, mayBeOutOfRange(v.Length.Integer()))
		add(LengthWithinMax, v.Max > 0)
		add(NotNullUnlessEmpty, v.Null == spec.NotNull || v.Role == Handshake)
	}
	add(ExtentFits, v.Shape == Span || v.Each != "")
	r := v.Reached()
	if r == nil || r.Unknown || v.Place != nil && v.Loops {
		return checks
	}
	measured := counted || v.Len == "" && (v.Shape != Inline || v.Type.Underlying().Len >= 0)
	add(StepFits, v.Step != nil && measured)
	add(RoomForRecord, v.Role == Output && v.Dir == spec.Out && v.Pointee() != nil && r.SizeField != nil)
	add(WellFormed, v.Dir != spec.Out && slices.ContainsFunc(v.reachable(), func(r *Record) bool { return r.Checked }) && measured && (v.Stride == "" || v.Step != nil))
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
