package prose

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"abikit/internal/contract"
	"abikit/internal/spec"
)

// listed joins the names of items as "a, b or c".
func listed[T any](items []T, conjunction string, name func(T) string) string {
	names := make([]string, len(items))
	for i, item := range items {
		names[i] = name(item)
	}
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " " + conjunction + " " + names[last]
	}
	return strings.Join(names, "")
}

func recordName(r *contract.Record) string { return r.Name }

// callName names other as a reader of c would look for it.
func callName(c, other *contract.Call) string {
	if c != nil && other.Table == c.Table {
		return other.Name
	}
	return other.Subject
}

func fieldName(c *contract.Call, field *contract.Value) string {
	if c != nil && field.Holder == c.Table {
		return field.Name
	}
	return field.Holder.Name + "." + field.Name
}

// Role says what part a function plays in the life of its object or its plugin, or
// returns "". The entry points that are exports are known by their place.
func Role(c *contract.Call) string {
	o, required := c.Owner(), ""
	if c.Required && (c.Entry == spec.NoEntry || c.Entry > spec.UnloadEntry) {
		required = "Every plugin exports it."
	}
	var role string
	switch {
	case c.Entry == spec.LoadEntry && c.Table != nil:
		role = "called first"
	case c.Entry == spec.UnloadEntry && c.Table != nil:
		role = "called last"
	case c.Entry == spec.CreateEntry && o.Destroy != nil:
		role = "creates a new " + o.Name + ", which " + callName(c, o.Destroy) + " destroys"
	case c.Entry == spec.CreateEntry:
		role = "creates a new " + o.Name
	case c.Entry == spec.DestroyEntry:
		role = "destroys the " + o.Name
	case c.Entry == spec.StartEntry, c.Entry == spec.StopEntry:
		role = stage(c, o)
	}
	return Join(sentence("", role), required)
}

func stage(c *contract.Call, o *contract.Object) string {
	i := slices.IndexFunc(o.Stages, func(s contract.Stage) bool { return s.Start == c || s.Stop == c })
	if o.Stages[i].Stop == c {
		return "undoes " + callName(c, o.Stages[i].Start)
	}
	text := "starts the " + o.Name
	if i > 0 {
		text += ", after " + callName(c, o.Stages[i-1].Start)
	}
	if stop := o.Stages[i].Stop; stop != nil {
		text += "; " + callName(c, stop) + " undoes it"
	}
	return text
}

var thisWords = map[contract.ThisFrom]string{
	contract.FromCaller: "the object to act on",
	contract.FromTable:  "this table",
	contract.FromField:  "the one that this table holds",
	contract.FromLookup: "the object that gave this table",
}

// Record says what selects an extension or a variant, or which variants a header has. It may return "".
func Record(r *contract.Record) string {
	var clauses []string
	if r.Extends != "" {
		clauses = append(clauses, "an extension of "+r.Extends+", with the id "+listed(r.IDs, "or", func(id *spec.Const) string { return id.Name }))
	}
	if r.Header != nil {
		clauses = append(clauses, "the variant of "+r.Header.Record.Name+" whose "+listed(r.Conditions, "and whose", func(c contract.Condition) string {
			return c.Field.Name + " is " + listed(c.Cases, "or", spec.Case.String)
		}))
	}
	if r.Variants != nil {
		clauses = append(clauses, "the header of "+listed(r.Variants, "and", recordName), "a pointer to it stands for the whole variant")
	}
	return sentence("", clauses...)
}

// Variable says so if v is the entry, or returns "".
func Variable(v *spec.Variable) string {
	if !v.Entry {
		return ""
	}
	return "Every plugin exports it, and a host starts here."
}

// Threads introduces the threads that api names, or returns "" if it names none.
func Threads(api *contract.API) string {
	if api.API.Threads == nil {
		return ""
	}
	var sentences []string
	for _, t := range api.Threads {
		what := "whichever thread the host calls a plugin's " + t.Name + " functions on"
		if t.Index == 0 {
			what = "the thread that made the host"
		}
		sentences = append(sentences, fmt.Sprintf(`"Thread: %s" is %s.`, t.Name, what), t.Doc)
	}
	return Join(sentences...)
}

// Platforms names the targets that api is limited to, and the major that it succeeds. It may return "".
func Platforms(api *contract.API) string {
	var targets, succeeds string
	if api.Targets != nil {
		targets = "Only for " + listed(api.Targets, "and", (*spec.Target).String) + "."
	}
	if older := api.Succeeds; older != nil {
		succeeds = fmt.Sprintf("It succeeds %s, and may use the same names: include either this header or %s.", older.Name, older.Header)
	}
	return Join(targets, succeeds)
}

// origin says where a caller gets an argument's value.
func origin(c *contract.Call, v *contract.Value) string {
	switch {
	case v.Supply == contract.LibraryPath:
		return "the plugin's file"
	case v.From != nil:
		return "the " + v.From.Name + " of a " + v.From.Holder.Name
	case v.Below != nil:
		return "from 0, and less than " + fieldName(c, v.Below)
	case v.Counted != nil:
		return "from 0, and less than what " + callName(c, v.Counted) + " returns"
	case v.Meaning == spec.Index:
		return "from 0"
	}
	return ""
}

func listEnd(c *contract.Call) string {
	if c.Lists == nil || c.Lists.CountedBy != "" {
		return ""
	}
	return "NULL ends the list"
}

// target says what a pointer leads to, where its C type does not.
func target(v *contract.Value) string {
	switch v.Shape {
	case contract.Choice:
		return "points to a " + listed(v.Choices, "or", func(choice *contract.Value) string {
			if choice.Shape == contract.Text {
				return "pointer to text"
			}
			return choice.Type.String()
		})
	case contract.Extension:
		return joinWith(", such as ", []string{"the extension that " + v.ID.Name + " names", listed(v.Extensions, "or", recordName)})
	case contract.Buffer:
		return "memory whose length is agreed elsewhere"
	case contract.Variant:
		return "any variant"
	}
	return ""
}

// buffers is [elements], with the length of each in an array of buffers.
func buffers(v *contract.Value) string {
	if v.Each == "" {
		return elements(v)
	}
	verb := [...]string{spec.In: "", spec.Out: ", to be written", spec.InOut: ", to be read and updated"}[v.Elem.Dir]
	return elements(v) + ", each of " + length(v.Elem) + " elements" + verb
}

// product spells e, which may be nil.
func product(e *contract.Extent) string {
	if e == nil {
		return ""
	}
	var factors []string
	created := !slices.ContainsFunc(e.Factors, func(f contract.Factor) bool { return f.Source != contract.Creation })
	for _, f := range e.Factors {
		name := f.Name
		if f.Source == contract.Enclosing {
			name = fieldName(nil, f.Value)
		} else if f.Source == contract.Creation && (!created || factors == nil) {
			name = "the object's " + name
		}
		factors = append(factors, name)
	}
	if e.Constant != 1 || factors == nil {
		factors = append(factors, strconv.Itoa(e.Constant))
	}
	return strings.Join(factors, " * ")
}

func owned(v *contract.Value) string {
	if v.FreeLibc {
		return "the caller's to release with free"
	}
	return "the caller's to release with " + v.Free.Subject
}

// kept is the lifetime of what lasts as long as an object, or until it is replaced.
func kept(v *contract.Value, c *contract.Call) string {
	name := "its object"
	if o := c.Owner(); o != nil {
		name = "the " + o.Name
	}
	text := "valid until " + name + " is destroyed"
	if v.Lasts != spec.UntilReplaced {
		return text
	}
	text += ", or until the next call on it"
	if c.Indexes != nil {
		text += " with the same " + listed(c.Indexes, "and", func(v *contract.Value) string { return cmp.Or(v.Name, "index") })
	}
	return text
}
