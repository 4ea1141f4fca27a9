package diff_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"abikit/internal/gen/cgen"
	"abikit/internal/spec"
	"abikit/internal/spec/specfile"
	"abikit/internal/testkit"
	"abikit/internal/versions/diff"
)

var fieldTypes = []string{"uint8_t", "int16_t", "uint32_t", "int64_t", "float", "double", "void*", "long", "char[3]", "int32_t[3]"}

type field struct{ name, typ string }

// mutate makes one random change. A new member gets a name that tells nothing.
func mutate(random *rand.Rand, fields []field) []field {
	fields = slices.Clone(fields)
	i, j := random.IntN(len(fields)), random.IntN(len(fields))
	fresh := field{fmt.Sprintf("n%d", random.Int32()), fieldTypes[random.IntN(len(fieldTypes))]}
	switch random.IntN(7) {
	case 0:
		return slices.Insert(fields, i, fresh)
	case 1:
		return slices.Delete(fields, i, i+1)
	case 2:
		fields[i], fields[j] = fields[j], fields[i]
	case 3:
		fields[i].typ = fresh.typ
	case 4, 5:
		return append(fields, fresh)
	}
	return fields
}

func load(t *testing.T, structs [][]field) *spec.Spec {
	text := "api: demo\ndecls:\n"
	for i, fields := range structs {
		text += fmt.Sprintf("  - struct: s%d\n    members:\n      - {field: size, type: size as uint32_t}\n", i)
		for _, f := range fields {
			text += fmt.Sprintf("      - {field: %s, type: %q}\n", f.name, f.typ)
		}
	}
	s, err := specfile.Parse("abi.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

var measurement = regexp.MustCompile(`@(\S+) \D*(\d+) \D*(\d+)`)

type extent struct{ offset, size int }

// measure has a compiler place each struct, as "s1", and each member, as "s1.f2".
func measure(t *testing.T, compiler string, s *spec.Spec, structs [][]field) map[string]extent {
	testkit.Need(t, compiler)
	files, err := cgen.Files(s)
	if err != nil {
		t.Fatal(err)
	}
	source := bytes.NewBufferString("#define ABIKIT_DECLARATIONS_ONLY\n" + string(files["include/demo.h"]) + "void report(void) {\n")
	const line = `__asm__("@%s %%0 %%1" :: "i"(%s), "i"(sizeof(%s)));` + "\n"
	for i, fields := range structs {
		name := fmt.Sprint("s", i)
		fmt.Fprintf(source, line, name, "0", name)
		for _, f := range fields {
			fmt.Fprintf(source, line, name+"."+f.name, "offsetof("+name+", "+f.name+")", "(("+name+" *)0)->"+f.name)
		}
	}
	cmd := exec.Command(compiler, "-S", "-o", "-", "-x", "c", "-")
	cmd.Stdin = strings.NewReader(source.String() + "}\n")
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	extents := map[string]extent{}
	for _, m := range measurement.FindAllStringSubmatch(string(out), -1) {
		var e extent
		fmt.Sscan(m[2]+" "+m[3], &e.offset, &e.size)
		extents[m[1]] = e
	}
	return extents
}

// The compiler says which old members moved, shrank or went, and which new ones a
// size check cannot reveal. The diff must call exactly those structs broken, and may
// add only the ones in which a member changed type where it stands.
func TestAgreesWithTheCompilerAboutWhatMoved(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var before, after [][]field
	for range 400 {
		var fields []field
		for i := range 2 + random.IntN(6) {
			fields = append(fields, field{fmt.Sprint("f", i), fieldTypes[random.IntN(len(fieldTypes))]})
		}
		before, after = append(before, fields), append(after, mutate(random, fields))
	}
	oldSpec, newSpec := load(t, before), load(t, after)
	report := diff.Compare(diff.Side{Spec: oldSpec}, diff.Side{Spec: newSpec})

	for target, compiler := range map[*spec.Target]string{
		spec.LinuxAMD64: "x86_64-linux-gnu-gcc", spec.LinuxARM64: "aarch64-linux-gnu-gcc", spec.WindowsAMD64: "x86_64-w64-mingw32-gcc",
	} {
		t.Run(target.Name, func(t *testing.T) {
			was, is := measure(t, compiler, oldSpec, before), measure(t, compiler, newSpec, after)
			broken := map[string][]string{}
			for _, f := range report.Findings {
				if name, _, _ := strings.Cut(f.Subject, "."); f.Rule.Verdict == diff.Breaking && (f.Targets == nil || slices.Contains(f.Targets, target.Name)) {
					broken[name] = append(broken[name], f.Message)
				}
			}
			counts := map[bool]int{}
			for i := range before {
				name, moved, retyped := fmt.Sprint("s", i), false, false
				for _, f := range before[i] {
					moved = moved || was[name+"."+f.name] != is[name+"."+f.name]
					retyped = retyped || !slices.Contains(after[i], f)
				}
				for _, f := range after[i] {
					e, existed := is[name+"."+f.name], was[name+"."+f.name].size > 0
					moved = moved || !existed && e.offset+e.size <= was[name].size
				}
				counts[moved]++
				if found := len(broken[name]) > 0; found != moved && !(found && retyped) {
					t.Errorf("%v to %v: the compiler says moved=%t, the diff %q", before[i], after[i], moved, broken[name])
				}
			}
			if counts[true] < 100 || counts[false] < 100 {
				t.Errorf("the mutations are lopsided: %v", counts)
			}
		})
	}
}
