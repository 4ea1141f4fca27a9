package main

import (
	"bytes"
	"cmp"
	"debug/dwarf"
	"debug/elf"
	"debug/pe"
	"fmt"
	"log"
	"maps"
	"slices"
	"strings"

	"abikit/internal/spec"
)

// types is what a unit's debug information declares.
type types struct {
	target      *spec.Target
	named       map[string]dwarf.Type // by typedef name, or by keyword and tag
	enumerators map[string]bool
	usual       map[dwarf.Type]string // the name that each type of its own goes by
}

func (u unit) types() *types {
	object, complaints := u.compile("int abikit;", "-gdwarf-4", "-fno-eliminate-unused-debug-types")
	if complaints != "" {
		log.Fatalf("%s: %.2000s", u.target, complaints)
	}
	var file interface{ DWARF() (*dwarf.Data, error) }
	var err error
	if u.target.Windows() {
		file, err = pe.NewFile(bytes.NewReader(object))
	} else {
		file, err = elf.NewFile(bytes.NewReader(object))
	}
	check(err)
	data, err := file.DWARF()
	check(err)

	t := &types{u.target, map[string]dwarf.Type{}, map[string]bool{}, map[dwarf.Type]string{}}
	keywords := map[dwarf.Tag]string{dwarf.TagTypedef: "", dwarf.TagStructType: "struct ", dwarf.TagUnionType: "union ", dwarf.TagEnumerationType: "enum "}
	for entries := data.Reader(); ; {
		entry, err := entries.Next()
		check(err)
		if entry == nil {
			return t
		}
		name, _ := entry.Val(dwarf.AttrName).(string)
		if entry.Tag == dwarf.TagEnumerator {
			t.enumerators[name] = true
		}
		if keyword, isType := keywords[entry.Tag]; isType && name != "" {
			if typ, err := data.Type(entry.Offset); err == nil { // which fails for a few types of the vector units
				t.named[keyword+name] = typ
			}
		}
	}
}

func (t *types) isKnownWord(word string) bool {
	return t.named[word] != nil || t.enumerators[word] || slices.Contains(strings.Fields("sizeof signed unsigned char short int long float double"), word)
}

// bare strips typedefs, and qualifiers too.
func bare(typ dwarf.Type) (_ dwarf.Type, qualifier string) {
	for {
		switch outer := typ.(type) {
		case *dwarf.TypedefType:
			typ = outer.Type
		case *dwarf.QualType:
			typ = outer.Type
			if outer.Qual == "const" {
				qualifier = "const "
			}
		default:
			return typ, qualifier
		}
	}
}

// spell returns a type as a scalar or a usual name, with any stars, or "" if it has no such spelling.
func (t *types) spell(typ dwarf.Type) string {
	typ, qualifier := bare(typ)
	switch typ := typ.(type) {
	case *dwarf.VoidType:
		return qualifier + "void"
	case *dwarf.PtrType:
		if elem := t.spell(typ.Type); elem != "" {
			return elem + " *"
		}
	case *dwarf.EnumType:
		if typ.ByteSize == 4 && slices.ContainsFunc(typ.Val, func(v *dwarf.EnumValue) bool { return v.Val < 0 }) {
			return qualifier + "int"
		} else if typ.ByteSize == 4 {
			return qualifier + "unsigned int"
		}
	case interface{ Basic() *dwarf.BasicType }:
		scalar := spec.ScalarNamed(strings.Fields(typ.Basic().Name))
		for _, fixed := range []spec.Scalar{"int64_t", "uint64_t"} { // spelled alike on every target
			if t.target.Scalar(fixed).Canonical == scalar {
				scalar = fixed
			}
		}
		if scalar.Known() {
			return qualifier + string(scalar)
		}
	}
	if t.usual[typ] == "" {
		return ""
	}
	return qualifier + t.usual[typ]
}

func (t *types) lines(u unit) (lines []string) {
	// Of a type's names, the usual one is the plainest.
	names := slices.SortedFunc(maps.Keys(t.named), func(a, b string) int {
		private := func(name string) int { return strings.Count(" "+name, " _") }
		return cmp.Or(private(a)-private(b), len(a)-len(b), strings.Compare(a, b))
	})
	for _, name := range names {
		if typ, _ := bare(t.named[name]); t.usual[typ] == "" {
			if _, isStruct := typ.(*dwarf.StructType); isStruct {
				t.usual[typ] = name
			}
		}
	}
	var own, measures []string
	for _, name := range names {
		if same := t.spell(t.named[name]); same != "" && strings.TrimPrefix(same, "const ") != name {
			lines = append(lines, "type "+name+"\t"+same)
		} else {
			own, measures = append(own, name), append(measures, "sizeof("+name+")", "_Alignof("+name+")")
		}
	}
	sizes := u.evaluate(measures)
	for _, name := range own {
		lines = append(lines, fmt.Sprintf("type %s\t%d %d", name, sizes["sizeof("+name+")"].Int, sizes["_Alignof("+name+")"].Int))
	}
	return lines
}
