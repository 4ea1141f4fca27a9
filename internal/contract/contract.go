// Package contract resolves what a spec's calls promise into plain data, in no
// language.
//
// The model says what is declared. A contract says which argument goes with which,
// how long each lasts, which checks a call must pass and in what order, what a
// refusal returns, and how the result is read. Emitters print contracts and decide
// none of this, so a header cannot promise a check that a host does not make.
//
// A [Set] never changes once [Of] has returned, and goroutines may share it.
package contract

import (
	"fmt"

	"abikit/internal/spec"
)

// Set holds the contracts of a spec.
type Set struct {
	Spec *spec.Spec
	APIs []*API // parallel to Spec.APIs

	HasLoad bool // some API names its load entry point

	records map[*spec.Struct]*Record
	fields  map[*spec.Field]*Value
	calls   map[*spec.Signature]*Call
}

// API holds the contracts of one header.
type API struct {
	*spec.API
	Records []*Record // each before those defined in place in it
	Exports []*Call

	Functions []*Call // of all its tables
	Gated     bool    // a plugin can state the version that it needs

	Info, Load, Unload *Call  // the entry points; nil if there is none. The last two may be members of the Entry.
	Entry              *Entry // nil unless a variable is the entry

	Required []string  // the symbols without which a library is no plugin of this API
	Objects  []*Object // those whose types it declares
	Threads  []*Thread // at least the main one

	// Startable is set if a host can call Load and Unload, where they exist, unasked: each
	// argument has a Supply or is This, and a result of Load says whether it worked.
	Startable bool

	// Loadable is set if it is Startable, and Load takes the host's table.
	Loadable bool

	// HostTable is the table that tells a plugin the host's minor, or nil.
	HostTable *Record
}

// Thread is a part that a thread plays. The main one, with Index 0, is the thread that
// made the host. A host marks a thread as another while it calls a function of that Thread.
type Thread struct {
	Name, Doc string
	Index     int
}

// Record returns the contract of a struct or union of the spec, and nil for nil.
func (s *Set) Record(of *spec.Struct) *Record { return s.records[of] }

// Field returns the contract of a member of a struct or union.
func (s *Set) Field(of *spec.Field) *Value { return s.fields[of] }

// Call returns the contract of a table's function, a callback or an export.
func (s *Set) Call(of *spec.Signature) *Call { return s.calls[of] }

// Emitted is what an emitter makes of a [Set].
type Emitted struct {
	Files map[string][]byte // by slash-separated path below the output folder
	Gaps  []Gap
}

// Gap is a part of a spec that a language could not bind as it is stated.
type Gap struct {
	Pos      spec.Pos
	Language string
	Subject  string // a dotted name, such as demo_api.printf
	Effect   string // such as "is a raw address"
	Cause    string
}

func (g Gap) String() string {
	return fmt.Sprintf("%s: note: in %s, %s %s: %s", g.Pos, g.Language, g.Subject, g.Effect, g.Cause)
}

// resolver builds a Set. Types may refer to each other in circles, so it first
// links every value, and only then derives what depends on other records.
type resolver struct {
	*Set
	layouts   []*spec.Layout // parallel to spec.Targets
	histories map[*spec.Struct][]*spec.History

	allRecords []*Record // in the order of the spec, for a result that is always the same
	allCalls   []*Call
	released   map[spec.Decl]bool // the callback and handle types that some function releases
	objects    map[spec.Decl]*Object
	headers    map[*spec.Struct]bool // the structs that have variants
}

// Of returns the contracts of s, which must not change afterwards.
func Of(s *spec.Spec) *Set {
	r := &resolver{
		Set:       &Set{Spec: s, records: map[*spec.Struct]*Record{}, fields: map[*spec.Field]*Value{}, calls: map[*spec.Signature]*Call{}},
		histories: map[*spec.Struct][]*spec.History{},
		released:  map[spec.Decl]bool{},
		objects:   map[spec.Decl]*Object{},
		headers:   map[*spec.Struct]bool{},
	}
	for _, t := range spec.Targets {
		r.layouts = append(r.layouts, spec.NewLayout(t))
	}
	for _, api := range s.APIs {
		r.APIs = append(r.APIs, r.declare(api))
	}
	for _, api := range r.APIs {
		r.declareObjects(api)
	}
	// Linking one may declare another, such as a callback that is written in place.
	for records, calls := 0, 0; records < len(r.allRecords) || calls < len(r.allCalls); {
		if records < len(r.allRecords) {
			r.linkRecord(r.allRecords[records])
			records++
		} else {
			r.linkCall(r.allCalls[calls])
			calls++
		}
	}
	for _, api := range r.APIs {
		r.linkNames(api)
	}
	r.linkObjects()
	r.finishRecords()
	for _, c := range r.allCalls {
		r.finishCall(c)
	}
	for _, api := range r.APIs {
		r.findEntryPoints(api)
	}
	r.findTrusted()
	return r.Set
}

func (r *resolver) declare(of *spec.API) *API {
	api := &API{API: of, Threads: []*Thread{{Name: spec.MainThread.String()}}}
	for i, t := range of.Threads {
		api.Threads = append(api.Threads[:i], &Thread{t.Name, t.Doc, i})
	}
	var histories []*spec.History
	for _, t := range spec.Targets {
		histories = append(histories, of.History(t))
	}
	for s := range of.Structs() {
		r.histories[s] = histories
		if s.Header() != nil {
			r.headers[s.Header()] = true
		}
		api.Records = append(api.Records, r.record(s))
	}
	for _, d := range of.Decls {
		switch d := d.(type) {
		case *spec.Alias:
			if d.Callback() != nil {
				r.call(d.Name, d.Info(), d.Callback())
			}
			r.declareInPlace(d.Type)
		case *spec.Variable:
			r.declareInPlace(d.Type)
		case *spec.Export:
			c := r.call(d.Name, d.Info(), d.Func)
			c.Kind, c.Entry, c.Required = Export, d.Role, d.Essential()
			api.Exports = append(api.Exports, c)
		}
	}
	return api
}

// declareInPlace declares the struct that t defines, if it defines one.
func (r *resolver) declareInPlace(t *spec.Type) {
	if s := t.Innermost().InPlace(); s != nil {
		r.record(s)
	}
}
