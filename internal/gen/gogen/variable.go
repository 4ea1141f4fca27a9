package gogen

import (
	"encoding/binary"
	"fmt"
	"strings"

	"abikit/internal/contract"
	"abikit/internal/spec"
)

// A host reads an entry variable before Go's runtime has started in the library, so C
// defines it. Every target is little-endian with pointers of eight bytes.
const wordSize = 8

// entryWords returns the C initializer of each word of the entry variable. It is nil if that
// holds anything but functions and what the spec itself determines.
func (g *generator) entryWords(t *table) (words []string) {
	layout := t.Layouts[0]
	if !t.Uniform || layout.Align != wordSize {
		return nil
	}
	data := make([]byte, layout.Size)
	var write func(r *contract.Record, at int) bool
	write = func(r *contract.Record, at int) bool {
		for _, v := range r.Members {
			value, known := map[spec.Meaning]int{
				spec.Size: r.Layouts[0].Size, spec.Major: g.api.Version.Major, spec.Minor: g.api.Version.Minor,
				spec.Packed: g.api.Version.Major<<g.api.MinorBits | g.api.Version.Minor,
			}[v.Meaning]
			switch place := v.At[0]; {
			case v.Field.Bitfield:
				return false
			case known:
				copy(data[at+place.Offset:][:place.Size], binary.LittleEndian.AppendUint64(nil, uint64(value)))
			case v.Shape == contract.Struct && v.Record.Version.HasMinor():
				write(v.Record, at+place.Offset)
			}
		}
		return true
	}
	if params, _ := g.fill(g.unsupplied(t), "version"); params != nil || !write(t.Record, 0) {
		return nil
	}
	for at := 0; at < len(data); at += wordSize {
		words = append(words, fmt.Sprintf("(void *)%#x", binary.LittleEndian.Uint64(data[at:])))
	}
	for _, f := range t.functions {
		words[f.Slot.At[0].Offset/wordSize] = "(void *)" + g.symbol(f)
	}
	return words
}

// entryDefinition returns the cgo preamble that defines the entry variable.
func (g *generator) entryDefinition(t *table) string {
	var lines body
	for _, f := range t.functions {
		lines.addf("void %s(void);", g.symbol(f))
	}
	lines.add("", "#ifdef _WIN32", "__declspec(dllexport)", "#endif", "void *const "+g.api.Entry.Name+"[] = {")
	for _, word := range g.entryWords(t) {
		lines.add("\t" + word + ",")
	}
	return strings.ReplaceAll("// "+strings.Join(append(lines, "};"), "\n// ")+"\n", "// \n", "//\n")
}
