package prose

import (
	"fmt"
	"slices"
	"strings"

	"abikit/spec"
)

// Field returns what a data field's type means, as a sentence or "".
func Field(f *spec.Field) string {
	var when []string
	for _, v := range f.When {
		when = append(when, v.Name)
	}
	selected := ""
	if len(when) > 0 {
		selected = "used for " + strings.Join(when, " and ")
	}
	return sentence("", selected, fieldRole(f), carried(f.Value), null(f.Value), elements(f.Value), lifetime(f.Value))
}

func fieldRole(f *spec.Field) string {
	switch f.Meaning {
	case spec.Size:
		return "the sizeof this struct on the side that made it"
	case spec.Reserved:
		return "reserved; always zero"
	case spec.Context:
		return "handed to the callback unread"
	}
	if f.Tag != "" {
		return "selected by " + f.Tag
	}
	return ""
}

// Params returns the rules for a function's arguments, one sentence for each
// set of parameters that share a rule.
func Params(sig *spec.Signature) []string {
	var rules []string
	names := map[string][]string{}
	for _, p := range sig.Params {
		rule := param(sig, p)
		if rule == "" || p.Name == "" {
			continue
		}
		if names[rule] == nil {
			rules = append(rules, rule)
		}
		names[rule] = append(names[rule], p.Name)
	}
	for i, rule := range rules {
		rules[i] = sentence(strings.Join(names[rule], ", ")+":", rule)
	}
	return rules
}

// param returns the clauses that hold for one parameter of sig.
func param(sig *spec.Signature, p *spec.Param) string {
	if p.Meaning == spec.Self {
		return ""
	}
	var zeroed, releases string
	if p.Zeroed {
		zeroed = "zeroed on failure"
	}
	if p.Releases {
		releases = "released on success"
	}
	return joinWith("; ", []string{carried(p.Value), null(p.Value), transfer(sig, p), zeroed, lifetime(p.Value), releases})
}

// transfer says what moves through a pointer, and which way.
func transfer(sig *spec.Signature, p *spec.Param) string {
	if p.Dir == spec.In {
		return elements(p.Value)
	}
	if p.Len == "" {
		if p.Dir == spec.Out {
			return joinWith(", ", []string{"written by the call", elements(p.Value)})
		}
		if slices.ContainsFunc(sig.Params, func(q *spec.Param) bool { return q.Len != "" && q.Len == p.Name }) {
			return "holds the buffer's capacity, and receives the size written or, if that is too small, the size needed"
		}
		return "read and updated"
	}
	capacity := p.Len
	if size := sig.Param(p.Len); size != nil && size.Dir == spec.InOut {
		capacity = "*" + capacity
	}
	if p.Count > 0 {
		capacity += fmt.Sprintf(" (%d)", p.Count)
	}
	text := "receives up to " + capacity + " " + unit(p.Value)
	if p.Meaning == spec.String {
		text += ", NUL included"
	}
	return text
}

func unit(v spec.Value) string {
	switch v.Meaning {
	case spec.String, spec.Bytes:
		return "bytes"
	case spec.Strings:
		return "strings"
	}
	return "elements"
}

func elements(v spec.Value) string {
	var parts []string
	if v.Len != "" {
		parts = append(parts, "holds "+v.Len+" "+unit(v))
	} else if v.Count > 0 {
		parts = append(parts, fmt.Sprintf("holds %d %s", v.Count, unit(v)))
	}
	if v.Stride != "" {
		parts = append(parts, v.Stride+" bytes apart")
	}
	if v.Max > 0 {
		parts = append(parts, fmt.Sprintf("at most %d", v.Max))
	}
	return strings.Join(parts, ", ")
}

func null(v spec.Value) string {
	switch {
	case v.Null == spec.NotNull && v.Len != "":
		return "not NULL unless " + v.Len + " is 0"
	case v.Null == spec.NotNull:
		return "not NULL"
	case v.Null == spec.Nullable:
		return "may be NULL"
	case v.Null == spec.NullIsEmpty:
		return `may be NULL, which means ""`
	}
	return ""
}

// carried names what an integer stands for, where its C type does not.
func carried(v spec.Value) string {
	switch {
	case v.Meaning == spec.Bool:
		return "true if not 0"
	case v.Meaning == spec.Packed:
		return "a major and a minor, packed"
	case v.Enum == nil || v.Type.Enum() == v.Enum:
		return ""
	case v.Enum.Flags:
		return "any of " + enumerators(v.Enum) + ", or 0"
	}
	return "one of " + enumerators(v.Enum)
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

func lifetime(v spec.Value) string {
	if v.Type.Callback() != nil {
		return map[spec.Lifetime]string{
			spec.ForCall:     "runs only during this call",
			spec.UntilCalled: "runs at most once",
			spec.ForPlugin:   "kept until released or unloaded",
		}[v.Lifetime]
	}
	return map[spec.Lifetime]string{
		spec.UntilNextCall: "valid until the next call",
		spec.ForCallback:   "valid until the running callback returns",
		spec.ForFrame:      "valid for this frame",
		spec.ForPlugin:     "valid until its plugin unloads",
		spec.ForProcess:    "valid until the process ends",
	}[v.Lifetime]
}

// Result says what a function's result means, as a sentence or "".
func Result(sig *spec.Signature) string {
	v := sig.Result
	meaning := map[spec.Meaning]string{
		spec.Bool:   "1 or 0",
		spec.OK:     "1 if done, 0 if not",
		spec.Status: "0 if done, anything else if not",
		spec.Length: "the full length, even if the buffer is smaller",
	}[v.Meaning]
	if meaning == "" {
		meaning = carried(v)
	}
	if alias, ok := v.Type.Decl.(*spec.Alias); ok && alias.Handle {
		meaning = "0 if refused"
	}
	nullness := null(v)
	if v.Null == spec.NotNull {
		nullness = "never NULL"
	}
	return sentence("Result:", meaning, nullness, lifetime(v))
}

// Refusals says what a function of table returns when the host turns it down,
// unless that is the plain 0 or NULL. No host stands before a plugin's table.
func Refusals(table *spec.Struct, sig *spec.Signature) string {
	refusable := sig.Thread == spec.MainThread || sig.Needs != "" ||
		slices.ContainsFunc(sig.Params, func(p *spec.Param) bool { return p.Meaning == spec.Self || p.Null == spec.NotNull })
	if table.Provider != spec.HostSide || !refusable {
		return ""
	}
	var sentences []string
	refused := refusal(sig, sig.Refused)
	if refused != "0" && refused != "NULL" {
		sentences = append(sentences, sentence("Refused:", refused))
	}
	if answer := refusal(sig, sig.WrongThread); sig.Thread == spec.MainThread && answer != refused {
		sentences = append(sentences, sentence("Off the game thread:", answer))
	}
	if sig.Needs != "" {
		if answer := refusal(sig, sig.Unavailable); answer != "" {
			sentences = append(sentences, sentence("With no "+sig.Needs+":", answer))
		} else {
			sentences = append(sentences, sentence("Needs:", sig.Needs))
		}
	}
	if sig.AfterUnload {
		sentences = append(sentences, "Works after unload.")
	}
	return Join(sentences...)
}

func refusal(sig *spec.Signature, r spec.Refusal) string {
	result := sig.Result
	switch {
	case result.Type.Kind == spec.Void || r.Computed:
		return ""
	case r.Name != nil:
		return r.Name.Name
	case r.Param != nil:
		return r.Param.Name
	case result.Meaning == spec.String && result.Null == spec.NotNull:
		return `""`
	case result.Type.Pointee() != nil:
		return "NULL"
	}
	return Integer(r.Int, false)
}
