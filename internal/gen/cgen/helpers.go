package cgen

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"abikit/spec"
)

// Helpers names what a header derives from its API. An empty name means that the
// API gives no ground for that helper.
type Helpers struct {
	Structs      []*SizedStruct
	HasByVersion string       // macro (api, type, member)
	Gate         string       // the verdict's enum, and the start of the gate's functions
	PluginInfo   *spec.Struct // what the gate can judge whole, if anything

	api         *spec.API
	stem, guard string
	hostTable   *spec.Struct // carries the host's version
	later       map[*spec.Field]*LaterMember
	layouts     []*spec.Layout  // parallel to spec.Targets
	histories   []*spec.History // likewise
}

// SizedStruct is a struct that may grow, or that has a size field.
type SizedStruct struct {
	*spec.Struct
	SizeAt          string // macro (minor)
	CopyIn, CopyOut string
	Later           []*LaterMember
}

// LaterMember is a member that a later minor added to a struct with a size field.
type LaterMember struct {
	*spec.Field
	Accessor string

	// Undetectable is set if the size field covered this member's place before
	// the member was there.
	Undetectable bool

	uniqueName bool // no other struct with a size field has a member of this name
}

// HelpersOf returns the helpers in the header of each API of s.
func HelpersOf(s *spec.Spec) map[*spec.API]*Helpers {
	names, all := newNamespace(s), map[*spec.API]*Helpers{}
	for _, api := range s.APIs {
		all[api] = newHelpers(api, names)
	}
	return all
}

func newHelpers(api *spec.API, names *namespace) *Helpers {
	h := &Helpers{api: api, stem: names.stem(api), guard: names.guard(api), later: map[*spec.Field]*LaterMember{}}
	for _, t := range spec.Targets {
		h.layouts, h.histories = append(h.layouts, spec.NewLayout(t)), append(h.histories, api.History(t))
	}
	for _, s := range h.laidOut() {
		if h.hostTable == nil && s.IsTable() && s.Provider == spec.HostSide && minorField(s) != nil {
			h.hostTable = s
		}
		if s.Grows || s.SizeField() != nil {
			h.Structs = append(h.Structs, h.sizedStruct(s, names))
		}
	}
	if h.hostTable != nil && len(h.Structs) > 0 {
		h.HasByVersion = names.claim(cmp.Or(api.HasMacro, strings.ToUpper(h.stem)+"_HAS") + "_BY_VERSION")
	}
	if api.Entry(spec.LoadEntry) != nil || api.Entry(spec.InfoEntry) != nil || api.MinorMacro != "" || api.VersionMacro != "" {
		suffixes := []string{"", "_version", "_plugin", "_reason"}
		for _, v := range verdicts {
			suffixes = append(suffixes, v.suffix)
		}
		h.Gate = names.claim(h.stem+"_gate", suffixes...)
		h.PluginInfo = pluginInfo(api)
	}
	return h
}

// laidOut returns the API's structs that C can name and whose layout is known.
func (h *Helpers) laidOut() []*spec.Struct {
	var structs []*spec.Struct
	for s := range h.api.Structs() {
		if s.Naming != spec.Untagged && len(s.Fields) > 0 && !h.layouts[0].Struct(s).Unknown {
			structs = append(structs, s)
		}
	}
	return structs
}

func (h *Helpers) sizedStruct(s *spec.Struct, names *namespace) *SizedStruct {
	sized := &SizedStruct{Struct: s, SizeAt: names.claim(strings.ToUpper(s.Name) + "_SIZE_AT")}
	if s.SizeField() == nil {
		return sized
	}
	copier := names.claim(s.Name+"_copy", "_in", "_out")
	sized.CopyIn, sized.CopyOut = copier+"_in", copier+"_out"
	for i, f := range s.Fields {
		if !s.Since.Before(f.Since) || f.Name == "" || f.Meaning == spec.Reserved || flexible(f) {
			continue
		}
		member := &LaterMember{Field: f, Undetectable: h.undetectable(s, i), uniqueName: names.members[f.Name] == 1}
		if !f.Bitfield {
			member.Accessor = names.claim(s.Name+"_"+f.Name, "", "_fn")
		}
		sized.Later, h.later[f] = append(sized.Later, member), member
	}
	return sized
}

func (h *Helpers) undetectable(s *spec.Struct, field int) bool {
	before := s.Fields[field].Since
	before.Minor--
	for i, layout := range h.layouts {
		if layout.Struct(s).Fields[field].End() <= h.histories[i].SizeAt(s, before) {
			return true
		}
	}
	return false
}

func flexible(f *spec.Field) bool {
	t := f.Type.Underlying()
	return t.Kind == spec.Array && t.Len < 0
}

// minorField returns the field of s from which a minor can be read, or nil.
func minorField(s *spec.Struct) *spec.Field {
	return cmp.Or(s.FieldWith(spec.Minor), s.FieldWith(spec.Packed))
}

// needsVersion reports whether m's accessor must ask the host's version. A
// function needs no such help: before it was there, its slot was NULL.
func (h *Helpers) needsVersion(m *LaterMember) bool {
	return m.Undetectable && m.Func() == nil && h.HasByVersion != ""
}

// Caveat warns that the size field says nothing about f, or returns "".
func (h *Helpers) Caveat(s *spec.Struct, f *spec.Field) string {
	m := h.later[f]
	if m == nil || !m.Undetectable {
		return ""
	}
	caveat := fmt.Sprintf("%s covered this place before %s", s.SizeField().Name, f.Since)
	if h.needsVersion(m) {
		return fmt.Sprintf("%s, so test %s(api, %s, %s).", caveat, h.HasByVersion, s.Name, f.Name)
	}
	return caveat + ", so it cannot tell whether this is set."
}

// Guide returns paragraphs on how to use the API: its threads, its refusals, and
// how to run on an older host.
func (h *Helpers) Guide() []string {
	var paragraphs []string
	if h.hasGameThreadRule() {
		paragraphs = append(paragraphs, `"Thread: game" is the thread that runs the host's frames. `+
			`A host refuses a call from the wrong thread, with a NULL that is not allowed, or for a plugin that is gone. `+
			`The call then does nothing and returns 0 or NULL, unless "Refused" says otherwise.`)
	}
	if m := h.exampleMember(); m != nil {
		test := "test for it"
		if h.api.HasMacro != "" {
			test = "test " + h.api.HasMacro + "(pointer, member)"
		}
		paragraphs = append(paragraphs, fmt.Sprintf("The other side may be older than this header. Before using a member that "+
			"a later minor added, %s, or fetch it with its accessor, such as %s, which gives NULL or 0 if it is missing.", test, m.Accessor))
	}
	return paragraphs
}

func (h *Helpers) hasGameThreadRule() bool {
	for s := range h.api.Structs() {
		onGameThread := func(f *spec.Field) bool { return f.Func() != nil && f.Func().Thread == spec.MainThread }
		if s.Provider == spec.HostSide && slices.ContainsFunc(s.Fields, onGameThread) {
			return true
		}
	}
	return false
}

// exampleMember picks a member with an accessor, a function for choice.
func (h *Helpers) exampleMember() (example *LaterMember) {
	for _, s := range h.Structs {
		for _, m := range s.Later {
			if m.Func() != nil {
				return m
			}
			if example == nil && m.Accessor != "" {
				example = m
			}
		}
	}
	return example
}
