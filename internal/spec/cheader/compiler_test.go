package cheader_test

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"abikit/internal/gen/cgen"
	"abikit/internal/spec"
	"abikit/internal/spec/cheader"
	"abikit/internal/testkit"
)

var compilers = map[*spec.Target]string{
	spec.LinuxAMD64:   "x86_64-linux-gnu-gcc",
	spec.LinuxARM64:   "aarch64-linux-gnu-gcc",
	spec.WindowsAMD64: "x86_64-w64-mingw32-gcc",
}

// agreeWithCompiler has GCC check every size, offset, type and value that was read.
func agreeWithCompiler(t *testing.T, header string, target *spec.Target, includeDirs ...string) {
	t.Helper()
	testkit.Need(t, compilers[target])
	specs, err := cheader.Read([]string{header}, cheader.Options{IncludeDirs: includeDirs}, spec.Targets...)
	if err != nil {
		t.Fatal(err)
	}
	source := fmt.Sprintf("#include <stddef.h>\n#include <stdint.h>\n#include <stdio.h>\n#include %q\n", header)
	for i, s := range specs {
		if spec.Targets[i] == target {
			source += assertions(s.APIs[0], spec.NewLayout(target))
		}
	}
	cmd := exec.Command(compilers[target], "-fsyntax-only", "-w", "-fmax-errors=10", "-xc", "-")
	// GCC counts these in a type, and the model does not: no caller can tell them.
	cmd.Args = append(cmd.Args, "-Drestrict=", "-D__restrict=", "-D__restrict__=", "-Dnoreturn=unused", "-D__noreturn__=unused")
	for _, dir := range includeDirs {
		cmd.Args = append(cmd.Args, "-idirafter", dir)
	}
	cmd.Stdin = strings.NewReader(source)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%s disagrees about %s:\n%s", compilers[target], header, out)
	}
}

func assertions(api *spec.API, layout *spec.Layout) string {
	var values, undefs, types strings.Builder
	assert := func(b *strings.Builder, format string, args ...any) {
		condition := fmt.Sprintf(format, args...)
		fmt.Fprintf(b, "_Static_assert(%s, %q);\n", condition, condition)
	}
	hasType := func(expression string, typ *spec.Type) {
		if text := typ.String(); !strings.ContainsAny(text, "{") {
			assert(&types, "__builtin_types_compatible_p(__typeof__(%s), %s)", expression, text)
		}
	}
	for _, d := range api.Decls {
		if strings.HasPrefix(d.Info().Pos.File, "<") {
			continue
		}
		switch d := d.(type) {
		case *spec.Const:
			fmt.Fprintf(&values, "#ifdef %s\n", d.Name)
			switch v := d.Value; v.Kind {
			case spec.IntLiteral:
				info := layout.Target.Scalar(v.Type)
				assert(&values, "(%s) == (%s)%dull && sizeof(%[1]s) == %[4]d && ((__typeof__(%[1]s))-1 < 0) == %[5]t + 0", d.Name, v.Type, uint64(v.Int), info.Size, info.Signed)
			case spec.FloatLiteral:
				assert(&values, "(%s) == (%s)%x", d.Name, v.Type, v.Float)
			case spec.TextLiteral:
				assert(&values, "!__builtin_strcmp(%s, %s)", d.Name, cgen.Literal(v))
			}
			values.WriteString("#endif\n")
		case *spec.Snippet:
			fmt.Fprintf(&undefs, "#undef %s\n", d.Name)
		case *spec.Enum:
			for _, v := range d.Values {
				assert(&types, "(long long)%s == (long long)%dull", v.Name, uint64(v.Value))
			}
		case *spec.Alias:
			hasType(d.Name, d.Type)
		case *spec.Variable:
			hasType(d.Name, d.Type)
		case *spec.Export:
			hasType(d.Name, &spec.Type{Kind: spec.Function, Func: d.Func})
		case *spec.Struct:
			if d.Opaque {
				continue
			}
			name, l := (&spec.Type{Kind: spec.Named, Decl: d}).String(), layout.Struct(d)
			assert(&types, "sizeof(%s) == %d && _Alignof(%[1]s) == %[3]d", name, l.Size, l.Align)
			for i, f := range d.Fields {
				if f.Name != "" && !f.Bitfield {
					assert(&types, "offsetof(%s, %s) == %d", name, f.Name, l.Fields[i].Offset)
					hasType(fmt.Sprintf("((%s *)0)->%s", name, f.Name), f.Type)
				}
			}
		}
	}
	return "#include <stdbool.h>\n" + values.String() + undefs.String() + types.String()
}
