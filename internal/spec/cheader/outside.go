package cheader

import (
	"cmp"
	"hash/fnv"
	"hash/maphash"
	"slices"
	"strings"

	"abikit/internal/csystem"
	"abikit/internal/spec"
)

// agreed returns the answer for the converter's own target, and gives up the
// other targets that would get another.
func agreed[T comparable](c *converter, ask func(*spec.Target) T) T {
	answer := ask(c.targets[0])
	for _, other := range c.targets[1:] {
		if ask(other) != answer {
			c.targets = slices.DeleteFunc(slices.Clone(c.targets), func(t *spec.Target) bool { return t == other })
		}
	}
	return answer
}

func isSystemType(name string) bool {
	return slices.ContainsFunc(spec.Targets, func(target *spec.Target) bool {
		_, ok := csystem.TypeNamed(target, name)
		return ok
	})
}

// systemType returns the type that the system's headers give a name, or nil.
func (c *converter) systemType(name string) *spec.Type {
	t, seen := c.system[name]
	if seen {
		return t
	}
	fact := agreed(c, func(target *spec.Target) csystem.Type {
		fact, ok := csystem.TypeNamed(target, name)
		if ok && fact.Same == "" {
			fact.Align = max(fact.Align, 1)
		}
		return fact
	})
	if name == "TCHAR" && fact.Same != "" && c.mode == assuming { // it is a wchar_t wherever UNICODE is defined
		t = outsideType(name, 1, 1)
	} else if elem, ok := textPointers[name]; ok && fact.Same != "" {
		t = c.spelledType(elem)
	} else if fact.Same != "" {
		t = c.spelledType(fact.Same)
	} else if fact.Align > 0 {
		t = outsideType(name, fact.Size, fact.Align)
		if c.mode != assuming {
			c.outsiders = append(c.outsiders, t.Decl)
		}
	}
	c.system[name] = t
	return t
}

var textPointers = map[string]string{"LPTSTR": "TCHAR *", "PTSTR": "TCHAR *", "LPCTSTR": "const TCHAR *", "PCTSTR": "const TCHAR *"}

// spelledType reads a [csystem.Type.Same].
func (c *converter) spelledType(text string) *spec.Type {
	if elem, ok := strings.CutSuffix(text, " *"); ok {
		return &spec.Type{Kind: spec.Pointer, Elem: c.spelledType(elem)}
	}
	var t spec.Type
	name, constant := strings.CutPrefix(text, "const ")
	if spec.Scalar(name).Known() {
		t = spec.Type{Kind: spec.Basic, Scalar: spec.Scalar(name)}
	} else if name != "void" {
		t = *c.systemType(name)
	}
	t.Const = constant
	return &t
}

// outsideType returns a type of which only the name, the size and the alignment are known.
func outsideType(name string, size, align int) *spec.Type {
	s := &spec.Struct{Item: spec.Item{Name: name, Pos: spec.Pos{File: "<system>", Line: 1, Column: 1}}, Naming: spec.TypedefOnly, Outside: true}
	if keyword, tag, _ := strings.Cut(name, " "); keyword == "struct" || keyword == "union" {
		s.Name, s.Naming, s.Union = tag, spec.TagOnly, keyword == "union"
	}
	s.Opaque = size == 0
	if !s.Opaque {
		bytes := &spec.Type{Kind: spec.Array, Len: size, Elem: &spec.Type{Kind: spec.Basic, Scalar: "unsigned char"}}
		s.Align, s.Fields = align, []*spec.Field{{Item: spec.Item{Name: "bytes"}, Value: spec.Value{Type: bytes}}}
	}
	return &spec.Type{Kind: spec.Named, Decl: s}
}

// assumedUnits holds, for each set of assumptions, the alignment of every type
// that nothing declares. Sizes and values are odd multiples of it.
var assumedUnits = [...]int{8, 4, 1, LargeSizes: 8}

// LargeSizes is the set in which such a type outgrows any reserved space.
const LargeSizes = 3

// assume returns a number below limit units that stands for a name. It is the
// same on both sides of a review, and seldom the same for another name or set.
func (c *converter) assume(name string, limit uint32) int {
	if !c.isAssumed[name] {
		c.isAssumed[name], c.assumed = true, append(c.assumed, name)
	}
	c.assumptions++
	return c.hash(name, limit)
}

func (c *converter) hash(name string, limit uint32) int {
	h := fnv.New32a()
	h.Write(append([]byte{byte(c.sizes)}, name...))
	return assumedUnits[c.sizes] * int(h.Sum32()>>8%limit|1)
}

// sized returns t, or else what stands for it where it is held by value and the
// project does not say how large it is.
func (c *converter) sized(t *spec.Type) *spec.Type {
	under := t.Underlying()
	if under.Kind == spec.Array {
		array := *under
		array.Elem = c.sized(under.Elem)
		if array.Elem == under.Elem {
			return t
		}
		return &array
	}
	var name string
	if u := c.unsupportedPart(t); u != nil {
		name = u.Name
	} else if s := t.Struct(); s != nil && s.Opaque {
		name = (&spec.Type{Kind: spec.Named, Decl: s}).String()
		if system := c.systemType(s.Keyword() + " " + s.Name); system != nil && !s.Outside {
			c.yieldToSystem(s, system.Decl)
			return system
		}
	}
	if name == "" || c.mode != assuming {
		return t
	}
	const limit = 8 // small, since a header may subtract the size from some reserved space
	size := c.assume(name, limit)
	switch c.sizes {
	case 0:
		size = assumedUnits[0]
	case LargeSizes:
		size += 1 << 16
	}
	c.standIns[name] = cmp.Or(c.standIns[name], outsideType(name, size, assumedUnits[c.sizes]))
	c.standIns[name].Struct().Assumed = true
	return c.standIns[name]
}

// yieldToSystem keeps a model that lists the system's structs from listing one twice.
func (c *converter) yieldToSystem(tag *spec.Struct, system spec.Decl) {
	if c.mode != assuming {
		c.unplace(tag)
		c.replaced[tag] = system
		delete(c.forward, tag)
	}
}

var seed = maphash.MakeSeed()

// restingSum hashes the declarations that rest on an assumption, and the room
// that the members of their structs take.
func (c *converter) restingSum(target *spec.Target) uint64 {
	var h maphash.Hash
	h.SetSeed(seed)
	for _, d := range c.resting {
		maphash.WriteComparable(&h, d.pack)
		for _, t := range d.source {
			h.WriteString(t.Text + " ")
		}
	}
	sum := h.Sum64()
	for d := range c.restsOnAssumed {
		s, ok := d.(*spec.Struct)
		if !ok {
			continue
		}
		h.Reset()
		for _, f := range s.Fields {
			maphash.WriteComparable(&h, c.layouts[target].Of(f.Type))
			h.WriteString(f.Name)
		}
		sum += h.Sum64()
	}
	return sum
}

// isAssumedSize reports whether the size of t rests on an assumption.
func (c *converter) isAssumedSize(t *spec.Type) bool {
	for t != nil && c.assumed != nil && !c.restsOnAssumed[t.Decl] {
		if alias, ok := t.Decl.(*spec.Alias); ok {
			t = alias.Type
		} else if t.Kind == spec.Array {
			t = t.Elem
		} else {
			return false
		}
	}
	return t != nil && c.assumed != nil
}
