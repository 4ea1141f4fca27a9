package csgen

import (
	"cmp"
	"fmt"
	"math"
	"strconv"

	"abikit/internal/gen/prose"
	"abikit/internal/lists"
	"abikit/internal/spec"
	"abikit/internal/spec/cname"
)

// abiClass writes the API's version and its constants.
func (g *generator) abiClass(name string) {
	api := g.api
	g.summary(fmt.Sprintf("The version and the constants of %s %s.", api.Name, prose.Current(api.API)))
	g.element("remarks", api.Doc, prose.Guide(api))
	g.block("public static partial class "+name, func() {
		scope := memberScope(name)
		constant := func(item *spec.Item, value spec.Literal) {
			g.describe(item, api.First)
			g.linef("public %s;", declareConstant(scope.Claim(pascal(cname.TrimPrefix(item.Name, api.Prefix))), value))
		}
		for _, d := range api.Decls {
			switch d := d.(type) {
			case *spec.Const:
				constant(&d.Item, d.Value)
			case *spec.Enum:
				for _, v := range d.Values {
					if g.ref(&d.Item) == "" {
						constant(&v.Item, spec.Literal{Type: d.Scalar(), Int: v.Value})
					}
				}
			}
		}
		g.version(scope)
	})
}

func declareConstant(name string, v spec.Literal) string {
	switch v.Kind {
	case spec.TextLiteral: // such a literal has a NUL after its end, so C can take its address
		return fmt.Sprintf("static ReadOnlySpan<byte> %s => %su8", name, quote(v.Text))
	case spec.FloatLiteral:
		kind, bits, suffix := "double", 64, "d"
		if v.Type == "float" {
			kind, bits, suffix = "float", 32, "f"
		}
		text := map[string]string{"NaN": kind + ".NaN", "+Inf": kind + ".PositiveInfinity", "-Inf": kind + ".NegativeInfinity"}[fmt.Sprint(v.Float)]
		return fmt.Sprintf("const %s %s = %s", kind, name, cmp.Or(text, strconv.FormatFloat(v.Float, 'g', -1, bits)+suffix))
	}
	text := prose.Integer(v.Int, false)
	if v.Huge() {
		text = fmt.Sprintf("%#x", uint64(v.Int))
	}
	return fmt.Sprintf("const %s %s = %s", cmp.Or(integer(spec.LinuxAMD64.Scalar(v.Type)), "long"), name, text)
}

func (g *generator) version(scope cname.Scope) {
	v, bits := g.api.Version, g.api.MinorBits
	major, minor := scope.Claim("Major"), scope.Claim("Minor")
	g.summary("The major that these bindings describe.")
	g.linef("public const int %s = %d;", major, v.Major)
	g.summary("The minor that these bindings describe.")
	g.linef("public const int %s = %d;", minor, v.Minor)
	if packed := uint64(v.Major)<<bits | uint64(v.Minor); packed <= math.MaxUint32 {
		g.summary("The major and the minor, packed into one number.")
		g.linef("public const uint %s = (uint)%s << %d | %s;", scope.Claim("PackedVersion"), major, bits, minor)
	}
	g.summary("Returns the major of a packed version.")
	g.linef("public static int %s(uint packed) => (int)(packed >> %d);", scope.Claim("MajorOf"), bits)
	g.summary("Returns the minor of a packed version.")
	g.linef("public static int %s(uint packed) => (int)(packed & %#x);", scope.Claim("MinorOf"), uint64(1)<<bits-1)
	g.summary("Whether a host may load a plugin: one of its own major, up to its own minor.")
	g.linef("public static bool %s(int pluginMajor, int pluginMinor, int hostMinor = %s) =>", scope.Claim("Admits"), minor)
	g.linef("    pluginMajor == %s && pluginMinor <= hostMinor;", major)
}

// exports writes a class that finds the API's symbols in a library.
func (g *generator) exports() {
	symbols := lists.Filter(g.api.Decls, func(d spec.Decl) bool {
		_, isVariable := d.(*spec.Variable)
		_, isExport := d.(*spec.Export)
		return isVariable || isExport
	})
	if symbols == nil {
		return
	}
	class := g.claim(g.api.Name + "_exports")
	g.summary("The symbols of a library that NativeLibrary.Load has opened. Those that it lacks are null.")
	g.block("public sealed unsafe partial class "+class+"(nint library)", func() {
		scope := memberScope(class)
		find := scope.Claim("Find")
		for _, d := range symbols {
			item, kind := d.Info(), ""
			switch at := (site{item.Pos, item.Name}); d := d.(type) {
			case *spec.Export:
				g.describeCall(item, g.set.Call(d.Func))
				kind = g.functionPointer(d.Func, at)
			case *spec.Variable:
				g.describe(item, g.api.First)
				kind = g.pointerTo(d.Type, at)
			}
			g.linef("public readonly %s %s =", kind, scope.Claim(pascal(cname.TrimPrefix(item.Name, g.api.Prefix))))
			g.linef("    (%s)%s(library, %s);", kind, find, quote(item.Name))
		}
		g.blank()
		g.linef("private static void* %s(nint library, string name) =>", find)
		g.linef("    NativeLibrary.TryGetExport(library, name, out nint address) ? (void*)address : null;")
	})
}
