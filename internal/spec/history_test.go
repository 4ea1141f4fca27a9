package spec_test

import (
	"fmt"
	"testing"

	"abikit/internal/spec"
	"abikit/internal/spec/lint"
	"abikit/internal/spec/specfile"
	"abikit/internal/spec/spectest"
)

func TestSizesOfShippedStructs(t *testing.T) {
	s := spectest.Load(t, "../../spec/abi.yaml")
	for _, target := range spec.Targets {
		firstSizes := func(api, name string) string {
			return fmt.Sprint(s.API(api).History(target).Sizes(s.API(api).Decl(name).(*spec.Struct))[:2])
		}
		spectest.Expect(t, "ru_player", firstSizes("ru", "ru_player"), "[{1.1 160} {1.2 160}]")
		spectest.Expect(t, "sco_api", firstSizes("sco", "sco_api"), "[{1.0 88} {1.1 128}]")
	}
}

func TestHistoryAgreesWithProjection(t *testing.T) {
	eachSpec(t, func(t *testing.T, s *spec.Spec) {
		for _, a := range s.APIs {
			history := a.History(spec.WindowsAMD64)
			for _, v := range a.Minors() {
				old, layout := a.At(v), spec.NewLayout(spec.WindowsAMD64)
				for _, d := range a.Decls {
					if now, ok := d.(*spec.Struct); ok {
						want := 0
						if then, ok := old.Decl(now.Name).(*spec.Struct); ok {
							want = layout.Struct(then).Size
						}
						spectest.Expect(t, fmt.Sprint(now.Name, " at ", v), history.SizeAt(now, v), want)
					}
				}
			}
		}
	})
}

func TestProjection(t *testing.T) {
	const now = `api: demo
released: 1.1
decls:
  - {const: LATE, value: 1, since: 1.1}
  - {enum: kind, values: [{name: A}, {name: B, since: 1.1}, {name: KINDS, role: count}]}
  - {struct: inner, grows: true, members: [{field: a, type: int}, {field: b, type: int, since: next}]}
  - struct: outer
    min_size: 20
    members:
      - {field: size, type: size as uint32_t}
      - {field: x, type: int, since: 1.1, replaces: {field: spare, type: "reserved as int[2]"}}
      - {field: y, type: int, since: next, replaces: {field: spare, type: reserved as int, since: 1.1}}
      - {field: last, type: inner}`
	const then = `api: demo
released: 1.0
decls:
  - {enum: kind, values: [{name: A}, {name: KINDS, role: count}]}
  - {struct: inner, grows: true, members: [{field: a, type: int}]}
  - {struct: outer, members: [{field: size, type: size as uint32_t}, {field: spare, type: "reserved as int[2]"}, {field: last, type: inner}]}`
	s := spectest.Parse(t, now)
	a := s.APIs[0]
	spectest.ExpectSameModel(t, s.At(a, a.First), spectest.Parse(t, then))
	spectest.ExpectSameModel(t, s, spectest.Parse(t, now))
	spectest.Expect(t, "outer's sizes", fmt.Sprint(a.History(spec.LinuxAMD64).Sizes(a.Decl("outer").(*spec.Struct))), "[{1.0 16} {1.1 16} {1.2 20}]")
}

func TestProjectionLeavesOutAPIsThatCameLater(t *testing.T) {
	s := spectest.Parse(t, `apis:
  - {api: base, released: 1.1, decls: [{opaque: early}, {opaque: late, since: 1.1}]}
  - {api: kept, uses: [base], decls: [{alias: a, type: early*}]}
  - {api: dropped, uses: [base], decls: [{alias: b, type: late*}]}
  - {api: too, uses: [dropped], decls: []}`)
	old := s.At(s.API("base"), spec.Version{Major: 1})
	spectest.Expect(t, "the number of APIs", len(old.APIs), 2)
	spectest.Expect(t, "what a points to", old.API("kept").Decls[0].(*spec.Alias).Type.Elem.Decl, old.API("base").Decl("early"))
}

func TestRandomAPIsPassLint(t *testing.T) {
	spectest.Each(t, spectest.APIs(), *seeds, func(t *testing.T, s *spec.Spec) {
		if err := lint.Check(s).Err(); err != nil {
			t.Error(err)
		}
	})
}

// eachSpec runs check on the project's spec, on one that uses every key, and on random ones.
func eachSpec(t *testing.T, check func(*testing.T, *spec.Spec)) {
	for _, file := range []string{"../../spec/abi.yaml", "specfile/testdata/everything.yaml"} {
		t.Run(file, func(t *testing.T) { check(t, spectest.Load(t, file)) })
	}
	t.Run("APIs", func(t *testing.T) { spectest.Each(t, spectest.APIs(), *seeds/3, check) })
	t.Run("Layouts", func(t *testing.T) { spectest.Each(t, spectest.Layouts(), *seeds/3, check) })
}

func TestMarshalLoadsToAnEqualModel(t *testing.T) {
	eachSpec(t, func(t *testing.T, s *spec.Spec) {
		spectest.ExpectSameModel(t, spectest.Parse(t, string(specfile.Marshal(s))), s)
	})
}
