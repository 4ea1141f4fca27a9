package cgen

import (
	"slices"
	"strconv"
	"strings"

	"abikit/internal/lazy"
	"abikit/internal/spec"
)

// namespace hands out global names that nothing in the spec has. It ignores
// case, since one stem serves for both functions and macros.
type namespace struct {
	taken   map[string]bool
	sharers map[string]int // APIs by prefix
	members map[string]int // structs with a size field, by the names of their members
}

func newNamespace(s *spec.Spec) *namespace {
	n := &namespace{taken: map[string]bool{}, sharers: map[string]int{}, members: map[string]int{}}
	for _, api := range s.APIs {
		n.sharers[api.Prefix]++
		n.take(api.MajorMacro, api.MinorMacro, api.VersionMacro, api.MajorOfMacro, api.MinorOfMacro,
			api.HasMacro, api.TargetMacro, api.ExportMacro)
		for _, d := range api.Decls {
			n.take(d.Info().Name)
			switch d := d.(type) {
			case *spec.Export:
				n.take(d.PointerType, d.SymbolMacro)
			case *spec.Struct:
				if d.SizeField() != nil {
					for _, f := range d.Fields {
						n.members[f.Name]++
					}
				}
			case *spec.Enum:
				for _, v := range d.Values {
					n.take(v.Name)
				}
			}
		}
	}
	return n
}

func (n *namespace) take(names ...string) {
	for _, name := range names {
		n.taken[strings.ToLower(name)] = true
	}
}

// claim returns base, numbered if need be, such that it is free with each of
// the suffixes.
func (n *namespace) claim(base string, suffixes ...string) string {
	if suffixes == nil {
		suffixes = []string{""}
	}
	name := base
	for i := 2; slices.ContainsFunc(suffixes, func(s string) bool { return n.taken[strings.ToLower(name+s)] }); i++ {
		name = base + strconv.Itoa(i)
	}
	for _, s := range suffixes {
		n.take(name + s)
	}
	return name
}

// stem returns what the names that api's header makes up start with.
func (n *namespace) stem(api *spec.API) string {
	stem := prefixed(api.Prefix, identifier(api.Name))
	if api.Prefix != "" && n.sharers[api.Prefix] == 1 {
		stem = identifier(api.Prefix)
	}
	return n.claim(stem, "_assert_", "_covers_", "_member_", "_struct_")
}

func (n *namespace) includeGuard(api *spec.API) string {
	name := identifier(api.Header)
	if !strings.Contains(api.Header, "/") { // else the folder sets it apart
		name = prefixed(api.Prefix, name)
	}
	return strings.ToUpper(n.claim(name))
}

func prefixed(prefix, name string) string {
	prefix = identifier(prefix)
	if !strings.HasPrefix(name, prefix) {
		return prefix + "_" + name
	}
	return name
}

var separators = lazy.Regexp(`[^a-z0-9]+`)

func identifier(text string) string {
	name := strings.Trim(separators().ReplaceAllString(strings.ToLower(text), "_"), "_")
	if name != "" && name[0] <= '9' {
		return "api_" + name
	}
	return name
}
