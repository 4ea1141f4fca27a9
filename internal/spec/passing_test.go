package spec_test

import (
	"fmt"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"abikit/internal/spec"
	"abikit/internal/spec/spectest"
	"abikit/internal/testkit"
)

// clang shows how it passes a struct in the parameters of the function that it emits.
func TestPassingAgreesWithClang(t *testing.T) {
	testkit.Need(t, "clang")
	types := []string{"char", "short", "int", "long long", "float", "double", "void*", "float[2]", "float[3]", "double[3]", "char[3]", "char[9]"}
	text, count := "api: demo\ndecls:\n", 0
	for _, a := range types {
		for _, b := range types {
			for _, kind := range []string{"struct: s%d", "union: s%d", "struct: s%d, pack: 1"} {
				text += fmt.Sprintf("  - {"+kind+", members: [{field: a, type: %q}, {field: b, type: %q}]}\n", count, a, b)
				count++
			}
		}
	}
	decls, source := spectest.Parse(t, text).APIs[0].Decls, ""
	for _, d := range decls {
		s := d.(*spec.Struct)
		source += fmt.Sprintf("#pragma pack(%d)\n%s %s {%s; %s;};\nvoid f_%[3]s(%[2]s %[3]s x) {}\n", s.Pack, s.Keyword(), s.Name, s.Fields[0].Declare(), s.Fields[1].Declare())
	}
	for target, triple := range map[*spec.Target]string{spec.LinuxAMD64: "x86_64-linux-gnu", spec.LinuxARM64: "aarch64-linux-gnu", spec.WindowsAMD64: "x86_64-w64-mingw32"} {
		clang := exec.Command("clang", "--target="+triple, "-S", "-emit-llvm", "-o-", "-xc", "-")
		clang.Stdin = strings.NewReader(source)
		out, err := clang.Output()
		functions := regexp.MustCompile(`(?m)^define .*@f_s\d+\((.*)\)`).FindAllStringSubmatch(string(out), -1)
		if err != nil || len(functions) != len(decls) {
			t.Fatalf("%s: %d functions, %v", triple, len(functions), err)
		}
		for i, d := range decls {
			p := spec.NewLayout(target).Passing(&spec.Type{Kind: spec.Named, Decl: d})
			got := ""
			for _, piece := range p.Pieces {
				got += map[bool]string{false: "i", true: "f"}[piece.Float]
			}
			if p.Indirect { // its address takes a register
				got = "i"
			}
			if want := registers(functions[i][1]); got != want || p.Indirect && !strings.Contains(functions[i][1], "noundef") {
				t.Errorf("%s: %s is passed as %+v, and clang has (%s)", target, strings.Split(text, "\n")[i+2], p, functions[i][1])
			}
		}
	}
}

// registers spells a parameter list of LLVM with an i or an f for each register.
func registers(params string) (kinds string) {
	if strings.Contains(params, "byval") {
		return ""
	}
	for param := range strings.SplitSeq(params, ", ") {
		kind, n := "i", 1
		if strings.Contains(param, "float") || strings.Contains(param, "double") {
			kind = "f"
		}
		if strings.HasPrefix(param, "[") {
			n, _ = strconv.Atoi(param[1:2])
		}
		kinds += strings.Repeat(kind, n)
	}
	return kinds
}
