//go:build linux

package hostile

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"abikit/internal/spec"
)

// arguments maps parameter names to C expressions.
type arguments map[string]string

// attempts returns the argument lists to try: one that is sound, and for each
// parameter every wrong value that it can have while the others stay sound.
func attempts(sig *spec.Signature) []arguments {
	sound, wrong := arguments{}, []arguments{}
	for _, p := range sig.Params {
		if isLength(sig, p) {
			continue
		}
		all := choices(sig, p)
		maps.Copy(sound, all[0])
		wrong = append(wrong, all[1:]...)
	}
	all := []arguments{sound}
	for _, change := range wrong {
		args := maps.Clone(sound)
		maps.Copy(args, change)
		all = append(all, args)
	}
	return all
}

func isLength(sig *spec.Signature, p *spec.Param) bool {
	return slices.ContainsFunc(sig.Params, func(buffer *spec.Param) bool { return buffer.Len == p.Name })
}

// choices returns values for p, with its length if it has one. The first is sound.
func choices(sig *spec.Signature, p *spec.Param) (all []arguments) {
	each := func(values ...string) []arguments {
		for _, v := range values {
			all = append(all, arguments{p.Name: v})
		}
		return all
	}
	elem := p.Type.Pointee()
	switch {
	case p.Meaning == spec.Self:
		return each("self", "0", "stale", "(void *)&self", "(void *)((char *)self + 1)", "(void *)-8")
	case p.Type.Callback() != nil:
		return each("(void *)nothing", "0")
	case p.Len != "":
		return buffers(p, sig.Param(p.Len))
	case p.Meaning == spec.String:
		return each(`"hostile.x"`, `"x"`, `".x"`, `"SELECT 1"`, "0", `""`, `"%n\n\x1b\xff'\";--/../"`, "huge")
	case elem == nil && p.Type.Underlying().Scalar == "double":
		return each("1.0", "0.0 / 0.0", "-1.0 / 0.0")
	case elem == nil:
		return each("1", "0", "-1", "64", "INT32_MIN", "INT32_MAX", "INT64_MAX")
	case elem.Kind == spec.Void || elem.Struct() != nil && elem.Struct().Opaque:
		return each("fenced(8)", "0", "(void *)0x1230", "(void *)self")
	case elem.Struct() != nil && elem.Struct().SizeField() != nil:
		size := "sizeof(" + elem.String() + ")"
		each("sized("+size+", "+size+")", "0", "sized(4, 0)", "sized(4096, 4096)", "sized("+size+", UINT32_MAX)")
		for n := 4; n < spec.NewLayout(spec.Targets[0]).Of(elem).Size; n += 4 {
			each(fmt.Sprintf("sized(%d, %[1]d)", n))
		}
		return all
	}
	return each(fmt.Sprintf("fenced(%d * sizeof(%s))", max(p.Count, 1), elem), "0")
}

// buffers returns pointers with lengths: exact, short, empty, NULL, large, and past the limit.
func buffers(p, length *spec.Param) (all []arguments) {
	size := "1"
	if elem := p.Type.Pointee(); elem.Kind != spec.Void {
		size = "sizeof(" + elem.String() + ")"
	}
	add := func(pointer, n string) {
		if length.Type.Pointee() != nil {
			n = "sized(4, " + n + ")"
		}
		all = append(all, arguments{p.Name: pointer, length.Name: n})
	}
	for _, n := range []string{"8", "1", "0", "(1 << 20) + 1"} {
		add(fmt.Sprintf("fenced((%s) * %s)", n, size), n)
	}
	add("0", "0")
	add("0", "8")
	if p.Max > 0 {
		add("fenced(0)", "UINT32_MAX")
	}
	if length.Type.Pointee() != nil {
		all = append(all, arguments{p.Name: "fenced(8)", length.Name: "0"})
	}
	return all
}

// calls returns C statements that try every function of a table, which the
// variable of that name points to, and how many there are.
func calls(table *spec.Struct) (statements string, n int) {
	var b strings.Builder
	for _, f := range table.Fields {
		sig := f.Func()
		if sig == nil {
			continue
		}
		for _, args := range attempts(sig) {
			var list []string
			for _, p := range sig.Params {
				list = append(list, args[p.Name])
			}
			fmt.Fprintf(&b, "TRY(the_%s->%s(%s));\n", table.Name, f.Name, strings.Join(list, ", "))
			n++
		}
	}
	return b.String(), n
}
