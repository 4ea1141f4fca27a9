package cgen

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"abikit/internal/contract"
	"abikit/internal/gen/prose"
	"abikit/internal/lists"
	"abikit/internal/spec"
)

// Helpers names what a header derives from its API. An empty name means that the
// API gives no ground for that helper.
type Helpers struct {
	Structs      []*SizedStruct
	HasByVersion string         // macro (api, type, member)
	Gate         string         // the verdict's enum, and the start of the gate's functions
	PluginInfo   *contract.Gate // set if the gate can judge a whole struct

	api                *contract.API
	stem, includeGuard string
	later              map[*spec.Field]*LaterMember
}

// SizedStruct is a struct that may grow, or that has a size field.
type SizedStruct struct {
	*contract.Record
	SizeAt          string // macro (minor)
	CopyIn, CopyOut string
	Later           []*LaterMember
}

// LaterMember is a member that a later minor added to a struct with a size field.
type LaterMember struct {
	*contract.Place
	Accessor string

	uniqueName bool // no other struct with a size field has a member of this name
}

// HelpersOf returns the helpers in the header of each API, in order.
func HelpersOf(set *contract.Set) []*Helpers {
	all := make([]*Helpers, len(set.APIs))
	for _, generation := range set.Spec.Generations() { // so that a new major renames nothing in the old
		seen := (&spec.API{Uses: generation}).WithUsed()
		names := newNamespace(&spec.Spec{APIs: seen[:len(seen)-1]})
		for i, api := range set.APIs {
			if slices.Contains(seen, api.API) {
				all[i] = cmp.Or(all[i], newHelpers(api, names))
			}
		}
	}
	return all
}

func newHelpers(api *contract.API, names *namespace) *Helpers {
	h := &Helpers{api: api, stem: names.stem(api.API), includeGuard: names.includeGuard(api.API), later: map[*spec.Field]*LaterMember{}}
	for _, r := range h.laidOut() {
		if r.Extensible {
			h.Structs = append(h.Structs, h.sizedStruct(r, names))
		}
	}
	if api.HostTable != nil && len(h.Structs) > 0 {
		h.HasByVersion = names.claim(cmp.Or(api.HasMacro, strings.ToUpper(h.stem)+"_HAS") + "_BY_VERSION")
	}
	if api.Gated {
		suffixes := []string{"", "_version", "_plugin", "_reason"}
		for _, v := range verdicts {
			suffixes = append(suffixes, v.suffix)
		}
		h.Gate = names.claim(h.stem+"_gate", suffixes...)
	}
	if api.Info != nil && api.Info.Gate != nil && api.Info.Gate.Record != nil {
		h.PluginInfo = api.Info.Gate
	}
	return h
}

// laidOut returns the API's structs that C can name and whose layout is known.
func (h *Helpers) laidOut() []*contract.Record {
	return lists.Filter(h.api.Records, func(r *contract.Record) bool { return r.Naming != spec.Untagged && len(r.Fields) > 0 && !r.Unknown })
}

func (h *Helpers) sizedStruct(r *contract.Record, names *namespace) *SizedStruct {
	sized := &SizedStruct{Record: r, SizeAt: names.claim(strings.ToUpper(r.Name) + "_SIZE_AT")}
	if r.SizeField == nil {
		return sized
	}
	copier := names.claim(r.Name+"_copy", "_in", "_out")
	sized.CopyIn, sized.CopyOut = copier+"_in", copier+"_out"
	for _, v := range r.Members {
		if !v.Later {
			continue
		}
		member := &LaterMember{Place: v.Place, uniqueName: names.members[v.Name] == 1}
		if !v.Field.Bitfield {
			member.Accessor = names.claim(r.Name+"_"+v.Name, "", "_fn")
		}
		sized.Later, h.later[v.Field] = append(sized.Later, member), member
	}
	return sized
}

func flexible(f *spec.Field) bool {
	t := f.Type.Underlying()
	return t.Kind == spec.Array && t.Len < 0
}

// needsVersion reports whether m's accessor must ask the host's version, and can.
func (h *Helpers) needsVersion(m *LaterMember) bool { return m.ByVersion && h.HasByVersion != "" }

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

// Guide returns paragraphs on how to use the API: where it runs, what a host refuses, and
// how to run on an older one. Any may be empty.
func (h *Helpers) Guide() []string {
	paragraphs := []string{prose.Platforms(h.api), prose.Threads(h.api), prose.Guide(h.api)}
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

// exampleMember picks a member with an accessor, a function for choice.
func (h *Helpers) exampleMember() (example *LaterMember) {
	for _, s := range h.Structs {
		for _, m := range s.Later {
			if m.Field.Func() != nil {
				return m
			}
			if example == nil && m.Accessor != "" {
				example = m
			}
		}
	}
	return example
}
