package spec_test

import (
	"bytes"
	"flag"
	"fmt"
	"math/big"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"abikit/internal/compilers"
	"abikit/internal/spec"
	"abikit/internal/spec/spectest"
	"abikit/internal/testkit"
)

var seeds = flag.Int("seeds", 60, "how many random specs each property test tries")

const prelude = `#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#ifndef _MSC_VER
#include <sys/types.h>
#include <time.h>
#include <uchar.h>
#endif
#define CHECK(...) _Static_assert(__VA_ARGS__, #__VA_ARGS__);
`

// compile returns the object file that the target's compiler makes of source.
func compile(t *testing.T, target *spec.Target, source string) []byte {
	t.Helper()
	testkit.Need(t, compilers.Program(target))
	object := filepath.Join(t.TempDir(), "probe.o")
	cmd := compilers.Command(target, prelude+source, "-std=gnu11", "-Wno-packed-bitfield-compat", "-c", "-o", object)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%.3000s", err, out)
	}
	data, err := os.ReadFile(object)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func eachTarget(t *testing.T, test func(*testing.T, *spec.Target)) {
	for _, target := range spec.AllTargets {
		t.Run(target.Name, func(t *testing.T) { test(t, target) })
	}
}

// fromMicrosoftHeaders are the scalars that clang alone cannot speak for.
var fromMicrosoftHeaders = []spec.Scalar{"ssize_t", "time_t", "off_t", "char16_t", "char32_t", "int_fast16_t", "uint_fast16_t"}

func TestScalarsAgreeWithCompilers(t *testing.T) {
	eachTarget(t, func(t *testing.T, target *spec.Target) {
		var c strings.Builder
		for _, s := range spec.Scalars() {
			if target == spec.WindowsMSVC && slices.Contains(fromMicrosoftHeaders, s) {
				continue
			}
			info := target.Scalar(s)
			fmt.Fprintf(&c, "CHECK(sizeof(%s) == %d && _Alignof(%[1]s) == %[3]d)\n", s, info.Size, info.Align)
			fmt.Fprintf(&c, "CHECK(__builtin_types_compatible_p(%s, %s))\n", s, info.Canonical)
			if info.Integer() {
				fmt.Fprintf(&c, "CHECK(((%s)-1 < 0) == %t)\n", s, info.Signed)
			}
		}
		compile(t, target, c.String())
	})
}

// bitProbe is a struct in the object file with one bitfield set to all ones,
// since C has no offsetof for bitfields.
type bitProbe struct {
	name            string
	size, bit, bits int
}

const markSize = 64 // at least any alignment that the generator asks for

type layoutProgram struct {
	strings.Builder
	layout *spec.Layout
	probes []bitProbe
}

func (c *layoutProgram) decl(d spec.Decl, seed int) {
	name := d.Info().Name
	switch d := d.(type) {
	case *spec.Enum:
		fmt.Fprintf(c, "typedef enum { %s = %dll, %s = %dll } %s;\n", d.Values[0].Name, d.Values[0].Value, d.Values[1].Name, d.Values[1].Value, name)
		number, _ := c.layout.Target.Number(&spec.Type{Kind: spec.Named, Decl: d})
		fmt.Fprintf(c, "CHECK(((%s)-1 < 0) == %t)\n", name, number.Signed)
	case *spec.Struct:
		body := *d
		body.Naming = spec.Untagged
		fmt.Fprintf(c, "#pragma pack(%d)\ntypedef %s;\n#pragma pack()\n", d.Pack, (&spec.Type{Kind: spec.Named, Decl: &body}).Declare(name))
		c.fields(d, d, "", 0, seed)
	}
	extent := c.layout.Of(&spec.Type{Kind: spec.Named, Decl: d})
	fmt.Fprintf(c, "CHECK(sizeof(%s) == %d && _Alignof(%[1]s) == %[3]d)\n", name, extent.Size, extent.Align)
}

func (c *layoutProgram) fields(outer, s *spec.Struct, path string, base, seed int) {
	for i, f := range s.Fields {
		place := c.layout.Struct(s).Fields[i]
		switch inner := f.Type.InPlace(); {
		case inner != nil:
			c.fields(outer, inner, strings.TrimSuffix(path+"."+f.Name, "."), base+place.Offset, seed)
		case f.Name == "":
		case f.Bitfield:
			probe := bitProbe{fmt.Sprintf("<seed %d: %s>", seed, f.Name), c.layout.Struct(outer).Size, 8*(base+place.Offset) + place.Bit, f.Bits}
			fmt.Fprintf(c, "const struct { char mark[%d]; %s v; } demo_%s = {%q, {%s.%[3]s = -1}};\n", markSize, outer.Name, f.Name, probe.name, path)
			c.probes = append(c.probes, probe)
		default:
			fmt.Fprintf(c, "CHECK(offsetof(%s, %s) == %d)\n", outer.Name, (path + "." + f.Name)[1:], base+place.Offset)
		}
	}
}

func TestLayoutAgreesWithCompilers(t *testing.T) {
	var specs []*spec.Spec
	for seed := range *seeds {
		specs = append(specs, spectest.Layouts().Example(seed))
	}
	eachTarget(t, func(t *testing.T, target *spec.Target) {
		var source strings.Builder
		var probes []bitProbe
		for seed, s := range specs {
			c := &layoutProgram{layout: spec.NewLayout(target)}
			for _, d := range s.APIs[0].Decls {
				c.decl(d, seed)
			}
			unique := fmt.Sprintf("seed%d_", seed)
			source.WriteString(strings.NewReplacer("demo_", unique, "DEMO_", unique).Replace(c.String()))
			probes = append(probes, c.probes...)
		}
		object := compile(t, target, source.String())
		for _, p := range probes {
			value := slices.Clone(object[bytes.Index(object, []byte(p.name))+markSize:][:p.size])
			slices.Reverse(value)
			got := new(big.Int).SetBytes(value)
			if first := int(got.TrailingZeroBits()); first != p.bit || got.BitLen() != p.bit+p.bits {
				t.Errorf("%s starts at bit %d, and the compiler puts it at %d", p.name, p.bit, first)
			}
		}
	})
}

func TestConstantsAgreeWithCompilers(t *testing.T) {
	var yaml, c strings.Builder
	yaml.WriteString("api: demo\ndecls:\n  - {const: BASE, value: 8u}\n")
	for i, text := range []string{
		"0", "-1", "017", "0b101", "1u", "1UL", "1ll", "0x7fffffff", "0x80000000", "2147483648", "-2147483648", "0xffffffffffffffff",
		"(1u << 20)", "1 << 2 | 1", "1 + 2 * 3", "10 - 4 - 3", "7 / 2", "-7 % 3", "-8 >> 1", "~0u", "~0ull >> 1", "~0ull / 3", "-1u", "6 & 3 ^ 1",
		"(uint8_t)300", "(short)-1", "(uint32_t)-1 + 1l", "(size_t)1 << 40", "(bool)2", "(int)2.9", "'a'", `'\n'`, `'\0'`, "'A' << 8",
		"BASE * 2", "1 - BASE", "0.5", "1e3", ".25f", "0.1f", "1.5L", "0x1p4", "1 / 4.0", "-(2.5)", "(float)1",
		"!BASE", "BASE > 4 ? 1 : 2u", "0 && 1 / 0", "sizeof(uint32_t) * 8", "'ab'", "1 /* one */", "1\u00a0+\u200b2", "1ul + 1ll",
	} {
		fmt.Fprintf(&yaml, "  - {const: C%d, value: %q}\n", i, text)
	}
	for _, d := range spectest.Parse(t, yaml.String()).APIs[0].Decls {
		v := d.(*spec.Const).Value
		want := fmt.Sprintf("(%s)%#xull", v.Type, uint64(v.Int))
		if v.Kind == spec.FloatLiteral {
			want = fmt.Sprintf("%x", v.Float)
		}
		fmt.Fprintf(&c, "#define %s %s\nCHECK(%[1]s == %[3]s && _Generic(%[1]s, %[4]s: 1))\n", d.Info().Name, v.C, want, v.Type)
	}
	compile(t, spec.LinuxAMD64, c.String())
}
