package spectest

import (
	"fmt"
	"strings"

	"pgregory.net/rapid"

	"abikit/internal/spec"
)

// Layouts makes specs of enums, structs and unions that use every feature of
// C's layout: bitfields, packing, alignment, anonymous members, arrays and the
// types that differ between targets. They state no meanings, have one minor,
// and need GNU C.
func Layouts() *rapid.Generator[*spec.Spec] {
	return generator(func(w *writer) {
		l := &layoutWriter{writer: w, types: append([]string{
			"char", "bool", "short", "long", "unsigned long long", "long double", "wchar_t", "void*", "const char*",
		}, numbers...)}
		w.linef("api: demo\ngo: {}\ndecls:")
		for range w.between(1, 2) {
			name := w.name("demo_enum")
			w.linef("  - {enum: %s, values: [{name: %s, value: %s}, {name: %s, value: %s}]}",
				name, w.name("DEMO_A"), pick(w, "0", "0", "-1"), w.name("DEMO_B"), pick(w, "1", "0x7fffffff", "0xffffffff", "0x100000000"))
			l.types = append(l.types, name)
		}
		for range w.between(3, 8) {
			l.record()
		}
	})
}

type layoutWriter struct {
	*writer
	types []string // that a field may hold by value
}

func (w *layoutWriter) record() {
	name, keyword := w.name("demo_record"), pick(w.writer, "struct", "struct", "struct", "union")
	attributes, members := "", w.members(2)
	if w.oneIn(4) {
		attributes += fmt.Sprintf(", pack: %d", 1<<w.between(0, 3))
	}
	if w.oneIn(8) {
		attributes += fmt.Sprintf(", align: %d", 1<<w.between(0, 5))
	}
	if keyword == "struct" && w.oneIn(8) {
		members += fmt.Sprintf(`, {field: tail, type: "%s[]"}`, pick(w.writer, numbers...))
	} else {
		w.types = append(w.types, name)
	}
	if strings.Contains(attributes, "pack") { // the pragma also covers what is defined in place
		members = strings.ReplaceAll(members, "{members:", "{"+attributes[2:len(", pack: 1")]+", members:")
	}
	w.linef("  - {%s: %s%s, members: [%s]}", keyword, name, attributes, members)
}

// members always includes a field with a name, as C requires.
func (w *layoutWriter) members(depth int) string {
	var entries []string
	named := w.between(0, 5)
	for i := range named + w.between(1, 3) {
		switch {
		case i != named && w.oneIn(3):
			entries = append(entries, w.bitfield())
		case i != named && depth > 0 && w.oneIn(8):
			name := pick(w.writer, `""`, w.name("inner"))
			entries = append(entries, fmt.Sprintf("{field: %s, %s: {members: [%s]}}", name, pick(w.writer, "struct", "union"), w.members(depth-1)))
		default:
			entries = append(entries, w.field())
		}
	}
	return strings.Join(entries, ", ")
}

func (w *layoutWriter) field() string {
	shape := pick(w.writer, "%s", "%s", "%s", "%s", "%s", "%s[3]", "%s[2][5]", "%s (*)[4]", "%s* (*[2])(int, double)")
	return fmt.Sprintf(`{field: %s, type: "%s"%s}`, w.name("f"), fmt.Sprintf(shape, pick(w.writer, w.types...)), w.attributes())
}

func (w *layoutWriter) bitfield() string {
	width := 8 << w.between(0, 3)
	name, bits := w.name("b"), w.between(1, width)
	if w.oneIn(4) {
		name, bits = `""`, pick(w.writer, 0, bits)
	}
	return fmt.Sprintf("{field: %s, type: %sint%d_t, bits: %d%s}", name, pick(w.writer, "", "u"), width, bits, w.attributes())
}

func (w *layoutWriter) attributes() (text string) {
	if w.oneIn(10) {
		text += ", packed: true"
	}
	if w.oneIn(12) {
		text += fmt.Sprintf(", align: %d", 1<<w.between(0, 5))
	}
	return text
}
