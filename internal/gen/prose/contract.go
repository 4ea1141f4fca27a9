package prose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"abikit/internal/contract"
	"abikit/internal/spec"
)

// Field returns what a data field promises, as a sentence or "".
func Field(v *contract.Value) string {
	var when []string
	for _, tag := range v.Field.When {
		when = append(when, tag.Name)
	}
	selected := ""
	if len(when) > 0 {
		selected = "used for " + strings.Join(when, " and ")
	}
	return sentence("", selected, fieldRole(v), carried(v), null(v), target(v), buffers(v), lifetime(v, nil))
}

func fieldRole(v *contract.Value) string {
	switch {
	case v.Role == contract.OwnSize && v.Holder.Variants != nil:
		return "the sizeof the whole variant"
	case v.Role == contract.OwnSize:
		return "the sizeof this struct on the side that made it"
	case v.Role == contract.Reserved:
		return "reserved; always zero"
	case v.Meaning == spec.Context && len(v.Users) == 0 && slices.ContainsFunc(v.Holder.Functions, func(c *contract.Call) bool { return c.This != nil }):
		return "for the " + v.Holder.Provider.String() + "'s own use"
	case v.Meaning == spec.Context:
		return "handed to the callback unread"
	case v.Meaning == spec.This:
		return "passed to this table's functions"
	case v.Tag != "":
		return "selected by " + v.Tag
	}
	return ""
}

// Params returns the rules for a call's arguments, one sentence for each set of
// parameters that share a rule.
func Params(c *contract.Call) []string {
	var rules, names []string
	for _, v := range c.Args {
		rule := param(c, v)
		if rule == "" || v.Name == "" {
			continue
		}
		if i := slices.Index(rules, rule); i >= 0 {
			names[i] += ", " + v.Name
		} else {
			rules, names = append(rules, rule), append(names, v.Name)
		}
	}
	for i, rule := range rules {
		rules[i] = sentence(names[i]+":", rule)
	}
	return rules
}

// param returns the clauses that hold for one argument.
func param(c *contract.Call, v *contract.Value) string {
	if v.Meaning == spec.Self {
		return ""
	}
	if v.Role == contract.This {
		return thisWords[c.ThisFrom]
	}
	var zeroed, releases, shared string
	if v.Zeroed {
		zeroed = "zeroed on failure"
	} else if v.Kept {
		zeroed = "a refusal leaves its size as it was"
	}
	if v.Releases {
		releases = "released on success"
	}
	if v.Role == contract.Context && slices.ContainsFunc(c.Args, func(other *contract.Value) bool { return other.Context != nil && other != v.Users[0] }) {
		var users []string
		for _, user := range v.Users {
			users = append(users, user.Name)
		}
		shared = "handed to " + strings.Join(users, " and ")
	}
	lasts := lifetime(v, c)
	if v.Role == contract.Output {
		lasts = lifetime(v.Elem, c)
		if lasts != "" {
			lasts = "what it is given is " + lasts
		}
	}
	return joinWith("; ", []string{carried(v), origin(c, v), null(v), target(v), transfer(v), room(v), shared, zeroed, lasts, releases})
}

// transfer says what moves through a pointer, and which way.
func transfer(v *contract.Value) string {
	switch {
	case v.Dir == spec.In:
		return buffers(v)
	case v.Role == contract.Counter:
		return "holds the buffer's capacity, and receives the size written or, if that is too small, the size needed"
	case !v.LengthKnown() && v.Dir == spec.Out:
		return joinWith(", ", []string{"written by the call", elements(v)})
	case v.Dir == spec.InOut && v.Role != contract.Handshake:
		return joinWith(", ", []string{"read and updated", elements(v)})
	}
	capacity := length(v)
	if v.Count > 0 {
		capacity += fmt.Sprintf(" (%d)", v.Count)
	}
	text := "receives up to " + capacity + " " + unit(v)
	if v.Meaning == spec.String {
		text += ", NUL included"
	}
	return joinWith(", ", []string{text, most(v)})
}

// room says what the caller of a function that fills in a record must have done.
func room(v *contract.Value) string {
	if !v.Has(contract.RoomForRecord) {
		return ""
	}
	return "set its " + v.Pointee().SizeField.Name + " first"
}

// length spells the number of v's elements as C would.
func length(v *contract.Value) string {
	if v.Length != nil && v.Length.Shape == contract.Pointer {
		return "*" + v.Len
	}
	return cmp.Or(v.Len, product(v.Extent))
}

func unit(v *contract.Value) string {
	switch v.Meaning {
	case spec.String, spec.Bytes:
		return "bytes"
	case spec.Strings:
		return "strings"
	}
	if v.Each != "" {
		return "buffers"
	}
	return "elements"
}

func elements(v *contract.Value) string {
	var holds, apart string
	if length(v) != "" {
		holds = "holds " + length(v) + " " + unit(v)
	} else if v.Shape == contract.List {
		holds = "holds " + unit(v) + " up to a NULL"
	} else if v.Count > 0 {
		holds = fmt.Sprintf("holds %d %s", v.Count, unit(v))
	}
	if v.Stride != "" {
		apart = v.Stride + " bytes apart"
	}
	return joinWith(", ", []string{holds, apart, most(v)})
}

func most(v *contract.Value) string {
	if !v.Has(contract.LengthWithinMax) && (v.Shape != contract.Span || v.Max == 0) {
		return ""
	}
	return fmt.Sprintf("at most %d", v.Max)
}

func null(v *contract.Value) string {
	switch {
	case v.Has(contract.NotNullUnlessEmpty), v.Shape == contract.Span && v.Null == spec.NotNull:
		return "not NULL unless " + length(v) + " is 0"
	case v.Has(contract.NotNull):
		return "not NULL"
	case v.Null == spec.Nullable:
		return "may be NULL"
	case v.Null == spec.NullIsEmpty:
		return `may be NULL, which means ""`
	}
	return ""
}

// carried names what an integer stands for, where its C type does not. It states no
// rule: a later minor may add values, so the receiver lets any pass.
func carried(v *contract.Value) string {
	switch {
	case v.Meaning == spec.Bool:
		return "true if not 0"
	case v.Meaning == spec.Packed:
		return "a major and a minor, packed"
	case v.Enum == nil || v.Type.Enum() == v.Enum:
		return ""
	case v.Enum.Flags:
		return "bits of " + enumerators(v.Enum)
	}
	return "see " + enumerators(v.Enum)
}

// enumerators refers to an enum by a name that C has.
func enumerators(e *spec.Enum) string {
	if e.Naming != spec.Untagged || len(e.Values) == 0 {
		return e.Name
	}
	first, last := e.Values[0].Name, e.Values[len(e.Values)-1].Name
	switch len(e.Values) {
	case 1:
		return first
	case 2:
		return first + " and " + last
	}
	return first + " to " + last
}

var (
	callbackLifetimes = map[spec.Lifetime]string{
		spec.ForCall:     "runs only during this call",
		spec.UntilCalled: "runs at most once",
		spec.ForPlugin:   "kept until released or unloaded",
	}
	dataLifetimes = map[spec.Lifetime]string{
		spec.UntilNextCall: "valid until the next call",
		spec.ForCallback:   "valid until the running callback returns",
		spec.ForFrame:      "valid for this frame",
		spec.ForObject:     "valid until its object is destroyed",
		spec.ForPlugin:     "valid until its plugin unloads",
		spec.ForProcess:    "valid until the process ends",
	}
)

// lifetime is for a value of c, or for a field if that is nil.
func lifetime(v *contract.Value, c *contract.Call) string {
	switch {
	case v.Owned():
		return owned(v)
	case c != nil && (v.Lasts == spec.ForObject || v.Lasts == spec.UntilReplaced):
		return kept(v, c)
	case v.Shape == contract.Function:
		return callbackLifetimes[v.Lifetime]
	case v.Shape == contract.Struct && v.Lifetime == spec.LifetimeUnstated && !v.Lends().Has(spec.LifetimeUnstated):
		return "" // its fields say
	case v.Lasts == spec.UntilNextCall && c != nil && c.Signature.Thread != spec.MainThread:
		return "valid until this thread's next call"
	}
	return dataLifetimes[v.Lasts]
}

var endings = map[contract.Ending]string{
	contract.WithHandle: "0 if refused",
	contract.WithOK:     "1 if done, 0 if not",
	contract.WithStatus: "0 if done, anything else if not",
	contract.WithLength: "the full length, even if the buffer is smaller",
}

// Result says what a call's result means, as a sentence or "".
func Result(c *contract.Call) string {
	v := c.Result
	if v == nil {
		return ""
	}
	meaning, nullness := endings[c.Ending], null(v)
	switch {
	case v.Meaning == spec.Bool:
		meaning = "1 or 0"
	case meaning == "":
		meaning = carried(v)
	}
	if v.Has(contract.NotNull) {
		nullness = "never NULL"
		if c.Refusable() && c.Refused.Kind == contract.Null {
			nullness = "not NULL unless refused"
		}
	}
	return sentence("Result:", meaning, nullness, listEnd(c), target(v), buffers(v), lifetime(v, c))
}

// Refusals says what a host's function returns when it turns a call down, unless
// that is the plain 0 or NULL.
func Refusals(c *contract.Call) string {
	if !c.Refusable() {
		return ""
	}
	var sentences []string
	refused := answer(c.Refused)
	if refused != "0" && refused != "NULL" {
		sentences = append(sentences, sentence("Refused:", refused))
	}
	if c.Thread != nil && c.WrongThread != c.Refused {
		sentences = append(sentences, sentence("Off the "+c.Thread.Name+" thread:", answer(c.WrongThread)))
	}
	switch needs := c.Signature.Needs; {
	case !c.Has(contract.Available):
	case c.Result == nil:
		sentences = append(sentences, sentence("Needs:", needs))
	default:
		sentences = append(sentences, sentence("With no "+needs+":", answer(c.Unavailable)))
	}
	if c.Signature.AfterUnload {
		sentences = append(sentences, "Works after unload.")
	}
	return Join(sentences...)
}

func answer(a contract.Answer) string {
	switch a.Kind {
	case contract.Nothing:
		return ""
	case contract.Computed:
		return "a value of the host's choice"
	case contract.Argument:
		return a.Arg.Name
	case contract.EmptyText:
		return `""`
	case contract.Null:
		return "NULL"
	}
	if a.Name != nil {
		return a.Name.Name
	}
	return Integer(a.Int, false)
}

// Guide says what a host refuses, or returns "" if api has no function that it can refuse.
func Guide(api *contract.API) string {
	if !slices.ContainsFunc(api.Functions, (*contract.Call).Refusable) {
		return ""
	}
	guide := `A host refuses a call for a plugin that is gone, or with a NULL, a length or a struct's size that is not allowed. ` +
		`The call then does nothing and returns 0 or NULL, unless "Refused" says otherwise.`
	switch {
	case !slices.ContainsFunc(api.Functions, func(c *contract.Call) bool { return c.Refusable() && c.Thread != nil }):
	case api.API.Threads != nil:
		guide += ` So it does on another thread than the one that "Thread" names.`
	default:
		guide += ` So it does off the game thread, which runs the host's frames, for a function marked "Thread: game".`
	}
	return guide
}
