package contract

import (
	"slices"

	"abikit/internal/lists"
	"abikit/internal/spec"
)

// Call is what a table's function, a callback or an export promises.
type Call struct {
	*spec.Item
	Subject   string // table.member, or the name of the callback or export
	Kind      Kind
	Signature *spec.Signature

	// These hold a table's function, and are nil for any other call.
	Table *Record
	Slot  *Value

	Args   []*Value
	Result *Value // nil for void
	Ending Ending

	Successes []*spec.EnumValue // the results of a call WithOutcome under which outputs count
	MayLack   bool              // the callee may have no answer, and then gives Refused

	// Cleared are set to zero before the checks, and again if the call fails. They are the
	// Zeroed arguments whose extent is known by then.
	Cleared []*Value

	// Checks are made in this order. The first that fails ends the call with its [Call.Answer],
	// and empties the buffers of [Call.Emptied].
	Checks                            []Check
	Refused, WrongThread, Unavailable Answer

	This     *Value // the argument with that role, or nil
	ThisFrom ThisFrom
	Makes    *Value   // of a create: the Result, or the Elem of an Output
	Indexes  []*Value // the index arguments, which key what lasts UntilReplaced
	Lists    *Value   // the index, if the call gives one thing for each: up to Below or Counted, or else until NULL
	Thread   *Thread  // nil if any will do, or none is stated

	Required bool           // of an Export: a library that lacks it is no plugin
	Entry    spec.EntryRole // of an Export or a table's function
	Gate     *Gate          // set if an entry point's result states the version that the plugin needs

	// These say what becomes of a Callback: a host keeps it after the call that passes
	// it, or a plugin's table gets it for the length of one call.
	KeptByHost, LentToPlugin bool
}

// Kind says who serves a [Call].
type Kind int

// The kinds.
const (
	Callback       Kind = iota // either side
	HostFunction               // a member of a host's table
	PluginFunction             // a member of a plugin's table
	Export                     // a plugin
)

// Ending is how a call's result is read.
type Ending int

// The endings.
const (
	Silent      Ending = iota // there is none
	WithValue                 // it is the answer, and outputs always count
	WithHandle                // it names a registration, or is 0 if refused
	WithOK                    // outputs count if it is not 0
	WithStatus                // outputs count if it is 0
	WithOutcome               // outputs count if it is among the Successes
	WithLength                // it is the full length of the one Filled argument, or else the refusal
)

// IsVerdict reports whether the result says only if the call worked.
func (e Ending) IsVerdict() bool { return e == WithOK || e == WithStatus || e == WithOutcome }

// IsValue reports whether the result is itself what the caller asked for.
func (e Ending) IsValue() bool { return e == WithValue || e == WithHandle }

// Answer is what a call returns when it does nothing.
type Answer struct {
	Kind AnswerKind
	Int  int64           // of a Constant
	Name *spec.EnumValue // the enumerator that Int stands for, if any
	Arg  *Value          // of an Argument
}

// AnswerKind says where an [Answer] comes from.
type AnswerKind int

// The kinds of answer.
const (
	Nothing   AnswerKind = iota // the call has no result
	Constant                    // Int
	Null                        // NULL
	EmptyText                   // ""
	Argument                    // Arg, with "" for NULL if the result is text that is never NULL
	Computed                    // the host works it out at run time
)

// Answer returns what c gives when a check by rule fails.
func (c *Call) Answer(rule Rule) Answer {
	switch rule {
	case OnMainThread, OnThread:
		return c.WrongThread
	case Available:
		return c.Unavailable
	}
	return c.Refused
}

// Emptied returns the Handshakes whose Length a host sets to 0 when a check by rule fails.
// A bad argument empties only those whose Length the caller has to pass.
func (c *Call) Emptied(rule Rule) (buffers []*Value) {
	ofCaller := slices.Contains([]Rule{LiveHandle, LiveObject, OnMainThread, OnThread, Available}, rule)
	for _, v := range c.Args {
		if c.Kind == HostFunction && v.Role == Handshake && !v.Kept && (ofCaller || v.Length.Null == spec.NotNull) {
			buffers = append(buffers, v)
		}
	}
	return buffers
}

// Has reports whether c makes a check by rule.
func (c *Call) Has(rule Rule) bool {
	return slices.ContainsFunc(c.Checks, func(check Check) bool { return check.Rule == rule })
}

// Certain reports whether c is in a Trusted table that always has it.
func (c *Call) Certain() bool {
	return c.Table != nil && c.Table.Trusted && c.Since == c.Table.Since && c.Slot.Null != spec.Nullable
}

// Refusable reports whether a host may turn the call down.
func (c *Call) Refusable() bool { return c.Kind == HostFunction && len(c.Checks) > 0 }

// ComputesAnswer reports whether the host works out one of the answers at run time.
func (c *Call) ComputesAnswer() bool {
	return c.Refused.Kind == Computed || c.WrongThread.Kind == Computed || c.Unavailable.Kind == Computed
}

// With returns the first argument that plays role, or nil.
func (c *Call) With(role Role) *Value {
	return lists.Find(c.Args, func(v *Value) bool { return v.Role == role })
}

// NeverNullText reports whether the result is text that not even a refusal makes NULL.
// A refusal allocates nothing, so text that its receiver frees is not.
func (c *Call) NeverNullText() bool {
	return c.Result != nil && c.Result.Shape == Text && c.Result.Null == spec.NotNull && !c.Result.Owned()
}

// values returns the arguments, and then the result if there is one.
func (c *Call) values() []*Value {
	if c.Result == nil {
		return c.Args
	}
	return append(slices.Clip(c.Args), c.Result)
}

func (r *resolver) call(subject string, item *spec.Item, sig *spec.Signature) *Call {
	if r.calls[sig] == nil {
		r.calls[sig] = &Call{Item: item, Subject: subject, Signature: sig}
		r.allCalls = append(r.allCalls, r.calls[sig])
	}
	return r.calls[sig]
}

func (r *resolver) linkCall(c *Call) {
	sig := c.Signature
	for i, p := range sig.Params {
		v := r.value(&p.Value, p.Name, c.Subject+"."+p.Name, p.Pos)
		v.Index = i
		c.Args = append(c.Args, v)
		if p.Releases && p.Type.Decl != nil {
			r.released[p.Type.Decl] = true
		}
	}
	if sig.Result.Type.Underlying().Kind != spec.Void {
		c.Result = r.value(&sig.Result, "", c.Subject, c.Pos)
	}
	linkSiblings(c.Args)
	linkFactors(c.values(), c.Args)
	c.Ending = ending(c.Result)
	c.assignRoles()
}

func ending(result *Value) Ending {
	if result == nil {
		return Silent
	}
	alias, _ := result.Type.Decl.(*spec.Alias)
	switch {
	case result.Meaning == spec.OK:
		return WithOK
	case result.Meaning == spec.Status:
		return WithStatus
	case result.Meaning == spec.Length:
		return WithLength
	case result.Enum != nil && result.Enum.Outcomes != nil:
		return WithOutcome
	case alias != nil && alias.Handle:
		return WithHandle
	}
	return WithValue
}

func (c *Call) assignRoles() {
	fillable := lists.Filter(c.Args, func(v *Value) bool { return v.Dir == spec.Out && v.hasOwnLength() && v.Length.Dir == spec.In })
	if c.Ending == WithLength && len(fillable) != 1 { // nothing says whose length it is
		c.Ending = WithValue
	}
	for _, v := range c.Args {
		switch {
		case v.Role != Input:
		case v.Meaning == spec.Self && c.Kind == HostFunction && c.With(Self) == nil:
			v.Role = Self
		case v.Meaning == spec.This:
			v.Role, c.This = This, v
		case v.Meaning == spec.Index:
			c.Indexes = append(c.Indexes, v)
		case v.Meaning == spec.Context && c.Kind == Callback && c.With(OwnContext) == nil:
			v.Role = OwnContext
		case v.Dir == spec.In:
			if p := c.Signature.Refused.Param; p != nil && v.Value == &p.Value {
				v.Role = Fallback
			}
		case v.Shape == Pointer:
			v.Role = Output
		case v.hasOwnLength() && v.Length.Dir == spec.InOut:
			v.Role, v.Length.Role = Handshake, Counter
		case slices.Contains(fillable, v) && (v.Meaning == spec.String || c.Ending == WithLength):
			v.Role = Filled
		}
	}
}

func (v *Value) hasOwnLength() bool {
	return v.Shape == Array && v.Length != nil && len(v.Length.Users) == 1
}

func (r *resolver) finishCall(c *Call) {
	for _, v := range c.Args {
		v.Checks, v.Releasable = checksOf(v), r.released[v.Type.Decl]
		c.setLifetime(v)
		if v.Zeroed && v.Elem != nil && (v.Len == "" || v.LengthKnown()) && v.Stride == "" {
			c.Cleared = append(c.Cleared, v)
		}
		if v.Shape == Function {
			v.Callback.KeptByHost = v.Callback.KeptByHost || c.Kind == HostFunction && v.Lasts != spec.ForCall
			v.Callback.LentToPlugin = v.Callback.LentToPlugin || c.Kind == PluginFunction && v.Lasts == spec.ForCall
		}
	}
	if v := c.Result; v != nil {
		v.Checks, v.Releasable = checksOf(v), r.released[v.Type.Decl]
		v.Lasts = c.handedBack(v)
	}
	sig := c.Signature
	c.Refused, c.WrongThread, c.Unavailable = c.answer(sig.Refused), c.answer(sig.WrongThread), c.answer(sig.Unavailable)
	c.MayLack = c.Ending == WithLength && c.Refused.Int != 0 || c.Ending.IsValue() && c.Refused.Kind == Argument
	if c.Ending == WithOutcome {
		outcomes := c.Result.Enum.Outcomes
		c.Successes = []*spec.EnumValue{outcomes.OK}
		if outcomes.Short != nil && c.With(Handshake) != nil {
			c.Successes = append(c.Successes, outcomes.Short)
		}
	}
	c.Checks = argumentChecks(c.Args)
	if c.Kind == HostFunction {
		c.addHostChecks()
	}
}

// addHostChecks adds those of handle, thread and optional part, which only a host can make.
func (c *Call) addHostChecks() {
	sig := c.Signature
	// Where the two answers differ, a bad argument is reported whatever the thread.
	// Where they do not, the thread comes first, so that the mistake gets logged.
	thread := Check{Rule: OnMainThread}
	if sig.Thread == spec.OtherThread {
		thread.Rule = OnThread
	}
	switch {
	case c.Thread == nil:
	case c.WrongThread == c.Refused:
		c.Checks = slices.Insert(c.Checks, 0, thread)
	default:
		c.Checks = append(c.Checks, thread)
	}
	if c.This != nil && c.This.Object.Provider == spec.HostSide {
		c.Checks = slices.Insert(c.Checks, 0, Check{LiveObject, c.This})
	}
	if self := c.With(Self); self != nil {
		c.Checks = slices.Insert(c.Checks, 0, Check{LiveHandle, self})
	}
	if sig.Needs != "" {
		c.Checks = append(c.Checks, Check{Rule: Available})
	}
}

func (c *Call) answer(r spec.Refusal) Answer {
	switch {
	case c.Result == nil:
		return Answer{}
	case r.Param != nil:
		return Answer{Kind: Argument, Arg: c.Args[slices.Index(c.Signature.Params, r.Param)]}
	case r.Computed && c.Kind == HostFunction && c.Ending.IsValue():
		return Answer{Kind: Computed}
	case r.Computed: // nobody can work it out, and 0 might say that the call was done
		return c.answer(c.Signature.DefaultRefused())
	case c.NeverNullText():
		return Answer{Kind: EmptyText}
	case c.Result.Type.Pointee() != nil:
		return Answer{Kind: Null}
	}
	return Answer{Kind: Constant, Int: r.Int, Name: r.Name}
}
