//go:build linux

package csgen

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"abikit/internal/contract"
	"abikit/internal/gen/cgen"
	"abikit/internal/gen/gentest"
	"abikit/internal/owned"
	"abikit/internal/spec"
	"abikit/internal/spec/spectest"
	"abikit/internal/testkit"
)

// solution is a folder with a C# program.
type solution struct {
	*testing.T
	dir string
}

func newSolution(t *testing.T) solution {
	testkit.Need(t, "dotnet")
	t.Parallel()
	return solution{t, t.TempDir()}
}

func (s solution) write(files owned.Files) {
	if _, err := files.Write(s.dir, owned.Claim{}); err != nil {
		s.Fatal(err)
	}
}

func (s solution) emit(of *spec.Spec, folder string) contract.Emitted {
	of.Output.CSharp, of.Output.Include = folder, "include"
	out, err := Emit(contract.Of(of))
	if err != nil {
		s.Fatal(err)
	}
	headers, _ := cgen.Files(of)
	maps.Copy(headers, out.Files)
	s.write(headers)
	return out
}

// run builds the program, with any warning an error, and runs it. items go into its project.
func (s solution) run(items, source string) {
	s.write(owned.Files{
		"nuget.config":          []byte("<configuration><packageSources><clear/></packageSources></configuration>"),
		"Directory.Build.props": []byte("<Project><PropertyGroup><TreatWarningsAsErrors>true</TreatWarningsAsErrors></PropertyGroup></Project>"),
		"app/app.csproj": []byte(`<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><OutputType>Exe</OutputType><UseAppHost>false</UseAppHost>
			<TargetFramework>net$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework><AllowUnsafeBlocks>true</AllowUnsafeBlocks>
			<GenerateDocumentationFile>true</GenerateDocumentationFile><NoWarn>CS0618</NoWarn></PropertyGroup><ItemGroup>` + items + "</ItemGroup></Project>"),
		"app/Program.cs": []byte(program + source),
	})
	for _, command := range []string{"build app -o out --disable-build-servers", "out/app.dll"} {
		cmd := exec.Command("dotnet", strings.Fields(command)...)
		cmd.Dir = s.dir
		cmd.Env = append(os.Environ(), "DOTNET_CLI_TELEMETRY_OPTOUT=1", "DOTNET_NOLOGO=1", "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1", "DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1")
		if out, err := cmd.CombinedOutput(); err != nil {
			s.Fatalf("dotnet %s: %v\n%.6000s", command, err, out)
		}
	}
}

const program = `using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using static Test;

static unsafe class Test {
	public static void Expect(bool ok, [CallerArgumentExpression(nameof(ok))] string what = "") {
		if (!ok) { Console.WriteLine(what); Environment.ExitCode = 1; }
	}
	public static byte* Text(string text) => (byte*)Marshal.StringToCoTaskMemUTF8(text);
	public static string Read(void* text) => Marshal.PtrToStringUTF8((nint)text);
	public static void Put(byte* to, string text) { foreach (char c in text) *to++ = (byte)c; }
	public static T* New<T>() where T : unmanaged => (T*)NativeMemory.AllocZeroed((nuint)sizeof(T));
}
`

// C# is a host to a C plugin, and a plugin to a C host, through the generated project.
func TestRandomCallsRoundTrip(t *testing.T) {
	s := newSolution(t)
	random := rand.New(rand.NewPCG(1, 3))
	apis := []*gentest.API{gentest.Invent("alder", random, 30), gentest.Invent("birch", random, 30)}
	s.emit(gentest.Spec(t, apis...), "abi")
	source, runs := "", ""
	for _, api := range apis {
		each := func(sep string, text func(gentest.Function) string) string {
			return gentest.Join(api.Functions, sep, text)
		}
		include := filepath.Join(s.dir, "include")
		source += strings.ReplaceAll(strings.NewReplacer(
			"METHODS", each("", method), "CALLS", each("", call), "COUNT", fmt.Sprint(len(api.Functions)),
			"SLOTS", each("", func(f gentest.Function) string { return fmt.Sprintf("mine->%s = &%[1]s;\n", pascal(f.Name)) }),
			"PLUGIN", quote(api.Plugin(t, include)), "HOST", quote(api.Host(t, include)), "DRIVE", quote(api.Name+"_drive"),
		).Replace(bothSides), "NAME", pascal(api.Name))
		runs += pascal(api.Name) + ".Interop.Sides.Run();\n"
	}
	s.run(`<ProjectReference Include="../abi/Alder.Interop.csproj"/>`, source+"class Program { static void Main() {\n"+runs+"} }")
}

const bothSides = `namespace NAME.Interop { static unsafe class Sides {
static int calls;
METHODS
[UnmanagedCallersOnly(CallConvs = [typeof(CallConvCdecl)])] static int FailedLine() => Environment.ExitCode;
[UnmanagedCallersOnly] static NAMEPeer* Load(NAMEHost* other) {
	CALLS
	var mine = New<NAMEPeer>();
	mine->Size = (uint)sizeof(NAMEPeer);
	mine->FailedLine = &FailedLine;
	SLOTS
	return mine;
}
public static void Run() {
	var mine = New<NAMEHost>();
	mine->Size = (uint)NAMEHost.SizeAt(0);
	SLOTS
	var other = new NAMEExports(NativeLibrary.Load(PLUGIN)).Run(mine);
	CALLS
	Expect(other->IsLargeEnough && other->FailedLine() == 0 && calls == COUNT);
	var drive = (delegate* unmanaged<delegate* unmanaged<NAMEHost*, NAMEPeer*>, int>)NativeLibrary.GetExport(NativeLibrary.Load(HOST), DRIVE);
	Expect(drive(&Load) == 0 && calls == 2 * COUNT);
} } }
`

func method(f gentest.Function) string {
	body := ""
	params := gentest.Join(f.Params, ", ", func(p *gentest.Value) string {
		if p.Out {
			body += fmt.Sprintf("*%s = %s;\n", p.Name, literal(p))
			return csType(p) + "* " + p.Name
		}
		body += "Expect(" + same(p, p.Name) + ");\n"
		if p.Kind == gentest.Bytes {
			return fmt.Sprintf("void* %s, uint %[1]sn", p.Name)
		}
		return csType(p) + " " + p.Name
	})
	return fmt.Sprintf("[UnmanagedCallersOnly(CallConvs = [typeof(CallConvCdecl)])]\nstatic %s %s(%s) {\ncalls++;\n%s%sreturn result;\n}\n",
		csType(f.Result), pascal(f.Name), params, body, local(f.Result, "result"))
}

func call(f gentest.Function) string {
	var before, after string
	args := gentest.Join(f.Params, ", ", func(p *gentest.Value) string {
		switch {
		case p.Out:
			before, after = before+csType(p)+" "+p.Name+";\n", after+"Expect("+same(p, p.Name)+");\n"
			return "&" + p.Name
		case p.Kind == gentest.Bytes:
			return fmt.Sprintf("%s, %d", literal(p), len(p.Text))
		}
		before += local(p, p.Name)
		return p.Name
	})
	return fmt.Sprintf("{\n%svar result = other->%s(%s);\nExpect(%s);\n%s}\n", before, pascal(f.Name), args, same(f.Result, "result"), after)
}

func csType(v *gentest.Value) string {
	switch v.Kind {
	case gentest.Int, gentest.Uint:
		return integer(spec.ScalarInfo{Size: v.Bits / 8, Signed: v.Kind == gentest.Int})
	case gentest.Float:
		return map[int]string{32: "float", 64: "double"}[v.Bits]
	case gentest.Bool:
		return "int"
	case gentest.Pointer:
		return "NAME" + pascal(v.Record) + "*"
	}
	return "byte*"
}

func literal(v *gentest.Value) string {
	switch v.Kind {
	case gentest.Text, gentest.Bytes:
		return "Text(" + v.Quoted() + ")"
	case gentest.NullText:
		return "null"
	case gentest.Float:
		return v.Number + csType(v)[:1]
	}
	return v.Number
}

// local declares a variable that holds v.
func local(v *gentest.Value, name string) string {
	return csType(v) + " " + name + ";\n" + assign(v, name)
}

func assign(v *gentest.Value, at string) (text string) {
	switch v.Kind {
	case gentest.Chars:
		return fmt.Sprintf("Put(%s, %s);\n", at, v.Quoted())
	case gentest.Pointer:
		text = fmt.Sprintf("%s = New<%s>();\n%[1]s->Size = (uint)sizeof(%[2]s);\n", at, strings.TrimSuffix(csType(v), "*"))
	case gentest.Inline:
	default:
		return at + " = " + literal(v) + ";\n"
	}
	for i, part := range v.Parts {
		text += assign(part, partOf(v, at, i))
	}
	return text
}

func partOf(v *gentest.Value, at string, i int) string {
	if v.Kind == gentest.Inline {
		return fmt.Sprintf("%s[%d]", at, i)
	}
	return at + "->" + pascal(v.Parts[i].Name)
}

func same(v *gentest.Value, at string) string {
	switch v.Kind {
	case gentest.Text, gentest.Chars:
		return fmt.Sprintf("Read(%s) == %s", at, v.Quoted())
	case gentest.Bytes:
		return fmt.Sprintf("Marshal.PtrToStringUTF8((nint)%s, (int)%[1]sn) == %s", at, v.Quoted())
	case gentest.Pointer, gentest.Inline:
		var parts []string
		for i, part := range v.Parts {
			parts = append(parts, same(part, partOf(v, at, i)))
		}
		return strings.Join(parts, " && ")
	}
	return at + " == " + literal(v)
}

// Specs of any shape compile without a warning, and the runtime lays their structs out as the model does.
func TestLayoutsAndChecks(t *testing.T) {
	s := newSolution(t)
	specs := []*spec.Spec{
		spectest.Load(t, filepath.Join(testkit.Root(), "spec", "abi.yaml")), spectest.Chime(t), spectest.Rack(t), spectest.Parse(t, oddities), spectest.Parse(t, twoMajors),
		spectest.Load(t, "../gogen/testdata/awkward.yaml"), spectest.Load(t, "../gogen/testdata/corners.yaml"),
	}
	for i := range 40 {
		random := spectest.Layouts()
		if i%4 == 0 {
			random = spectest.APIs()
		}
		specs = append(specs, random.Example(i))
		specs[len(specs)-1].APIs[0].Name = fmt.Sprint("random", i)
	}
	checks, gaps := "", ""
	for i, of := range specs {
		gaps += fmt.Sprint(s.emit(of, fmt.Sprint("abi", i)).Gaps)
		checks += layoutChecks(of)
	}
	for _, want := range []string{"odd_api.printf is a void*: it is variadic", "oddities_wide.value is plain bytes", "oddities_mixed has no members"} {
		if !strings.Contains(gaps, want) {
			t.Errorf("the gaps lack %q", want)
		}
	}
	s.run(`<Compile Include="../abi*/*.cs"/>`, "unsafe class Program { static void Main() {\n"+checks+behaviour+"} }")
}

func layoutChecks(of *spec.Spec) (checks string) {
	g := newGenerator(contract.Of(of))
	for _, api := range g.set.APIs {
		for _, r := range api.Records {
			name := g.types[&r.Item]
			if name.name == "" || g.formOf(r) == opaque || !api.Supports(spec.LinuxAMD64) {
				continue
			}
			kind, scope := name.namespace+"."+name.name, memberScope(name.name)
			checks += fmt.Sprintf("Expect(sizeof(%s) == %d);\n", kind, r.Layouts[0].Size)
			for _, v := range r.Members {
				member := memberName(scope, v)
				if !v.Field.Bitfield && v.Size > 0 {
					checks += fmt.Sprintf("Expect((int)Marshal.OffsetOf<%s>(%q) == %d);\n", kind, member, v.At[0].Offset)
				}
			}
		}
	}
	return checks
}

const oddities = `api: oddities
doc: "a <b> & \"c\" \u2028 class Injected {"
decls:
  - {const: ODDITIES_TEXT, text: "é\"\\\n😀"}
  - {const: ODDITIES_HUGE, value: 0xFFFFFFFFFFFFFFFFull}
  - {const: ODDITIES_HALF, value: 0.5f, deprecated: "say \"no\""}
  - struct: oddities_bits
    members: [{field: a, type: uint32_t, bits: 3}, {field: b, type: int32_t, bits: 11}, {field: equals, type: uint32_t}, {field: rest, type: "int16_t[]"}]
  - {struct: oddities_wide, members: [{field: value, type: long double}]}
  - {struct: oddities_mixed, members: [{field: value, type: long}, {field: flag, type: int, bits: 1}]}
  - {struct: oddities_long, members: [{field: size, type: size as unsigned long}, {field: all, type: "long[3]"}, {field: texts, type: "const char*[2]"}]}
`

// The same C, for one system in each.
const twoMajors = `apis:
  - api: pen
    targets: [linux/amd64, linux/arm64]
    decls:
      - {struct: pen_nib, members: [{field: a, type: uint8_t, bits: 3}, {field: b, type: uint32_t, bits: 5}, {field: name, type: "wchar_t[3]"}, {field: n, type: long}]}
  - api: pen2
    succeeds: pen
    first: 2.0
    prefix: pen
    targets: [windows/amd64]
    decls:
      - {struct: pen_nib, members: [{field: a, type: uint8_t, bits: 3}, {field: b, type: uint32_t, bits: 5}, {field: name, type: "wchar_t[3]"}, {field: n, type: long}]}
`

const behaviour = `
var nib = new Pen.Interop.PenNib { B = 1, N = 1L << 40 };
var nib2 = new Pen2.Interop.PenNib { B = 1, N = 7 };
Expect(sizeof(Pen.Interop.PenNib) == 24 && *(uint*)&nib == 1 << 3 && ((long*)&nib)[2] == 1L << 40);
Expect(sizeof(Pen2.Interop.PenNib) == 20 && ((uint*)&nib2)[1] == 1 && ((int*)&nib2)[4] == 7 && (byte*)nib2.Name - (byte*)&nib2 == 8);
var api = New<Ru.Interop.RuApi>();
api->StructSize = (uint)Ru.Interop.RuApi.SizeAt(1);
*(nint*)&api->OnFrame = 1;
Expect(api->IsLargeEnough && !api->HasOnFrame);
api->StructSize = (uint)Ru.Interop.RuApi.SizeAt(Ru.Interop.RuAbi.Minor);
Expect(api->StructSize == sizeof(Ru.Interop.RuApi) && api->HasOnFrame && !api->HasDevMode);
var player = new Ru.Interop.RuPlayer { StructSize = 160 };
Expect(!player.HasUserid(1) && player.HasUserid(2) && !default(Ru.Interop.RuPlayer).IsLargeEnough);
Expect(Ru.Interop.RuAbi.Admits(1, 2) && !Ru.Interop.RuAbi.Admits(1, 2, 1) && !Ru.Interop.RuAbi.Admits(2, 0));
Expect(Ru.Interop.RuAbi.MinorOf(Ru.Interop.RuAbi.PackedVersion) == Ru.Interop.RuAbi.Minor && (int)Sco.Interop.ScoResult.Ok == 0);
var bits = new Oddities.Interop.OdditiesBits { A = 13, B = -2 };
Expect(bits.A == 5 && bits.B == -2 && *(uint*)&bits == (5 | 0x7fe << 3) && (byte*)Oddities.Interop.OdditiesBits.Rest(&bits) - (byte*)&bits == 8);
Expect(System.Text.Encoding.UTF8.GetString(Oddities.Interop.OdditiesAbi.Text) == "é\"\\\n😀" && Oddities.Interop.OdditiesAbi.Huge == ulong.MaxValue);
`
