package gogen_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"abikit/internal/gen/gentest"
	"abikit/internal/lists"
	"abikit/internal/testkit"
)

// Random signatures carry random values from C to Go and from Go to C, and each side
// compares what arrives with its own literal. Go is first the host, and then the plugin.
func TestRandomCallsRoundTrip(t *testing.T) {
	testkit.Long(t)
	m := newModule(t)
	random := rand.New(rand.NewPCG(*seed, 0))
	apis := []*gentest.API{gentest.Invent("alder", random, 30), gentest.InventAll("birch", random, 40), gentest.InventAll("cedar", random, 40)}
	for i, name := range []string{"hazel", "larch", "maple", "rowan"} {
		apis = append(apis, gentest.InventObjects(name, random, 12, gentest.ByTable+gentest.Reach(i)))
	}
	// A Go library exports no function with a struct by value, and a choice's type is named after its table.
	for i, name := range []string{"spruce", "willow"} {
		apis = append(apis, gentest.InventExposed(name, random, 12, gentest.InEntry+gentest.Exposure(i), gentest.ByValue, gentest.Choice))
	}
	m.generate(gentest.Spec(t, apis...))

	library := func(name, built string) string {
		return testkit.Install(t, built, filepath.Join(m.dir, name+testkit.Ext()))
	}
	var imports, exports, registers, runs string
	for _, api := range apis {
		reach := reaches[api.Reach]
		calls := func(side string) string {
			enter, first := reach.enter, ""
			switch {
			case side == "Peer" && api.Exposure == gentest.InEntry:
				enter = "other := loaded.Entry\n"
			case side == "Peer" && api.Exposure == gentest.InExports:
				enter, first = "other := loaded.Entries\n", "loaded.Link, "
			}
			return withObject(api, strings.ReplaceAll(enter, "SIDE", side)) + gentest.Join(api.Functions, "", func(f gentest.Function) string { return goCall(f, first) }) + reach.finish
		}
		expand := strings.NewReplacer(
			"NAME", api.Name, "COUNT", strconv.Itoa(len(api.Functions)+reach.steps), "SERVE_HOST", reach.serveHost,
			"PEER_METHODS", methods(api, "Side", "api.Peer"+reach.part)+withObject(api, reach.peerMethods), "PEER_CALLS", calls("Peer"),
			"HOST_METHODS", methods(api, "host", "hostapi.Host"+reach.part)+withObject(api, reach.hostMethods), "HOST_CALLS", calls("Host"),
		).Replace
		m.write(api.Name+"/side.go", expand(inventedSide))
		m.write(api.Name+"/host.go", expand(inventedHost))
		include := filepath.Join(m.dir, "include")
		imports += expand("import \"example/NAME\"\n")
		exports += expand("import NAMEexport \"example/NAME/api/export\"\nimport NAMEapi \"example/NAME/api\"\n")
		registers += expand("NAMEexport.Register(func() NAMEapi.Lifecycle { return NAME.Side{} })\n")
		exported := ""
		if api.Exposure == gentest.InExports {
			exported = gentest.Join(api.Functions, ", ", func(f gentest.Function) string { return strconv.Quote(f.Name) })
		}
		runs += fmt.Sprintf("try(t, %q, %[1]s.Host, %q, %q, %s)\n", api.Name, library(api.Name, api.Plugin(t, include)), library(api.Name+"-host", api.Host(t, include)), exported)
	}
	m.write("plugin/main.go", "package main\n"+imports+exports+"func init() {\n"+registers+"}\nfunc main() {}\n")
	plugin := library("plugin", testkit.GoLibrary(t, filepath.Join(m.dir, "plugin"), "-trimpath"))
	m.write("all_test.go", strings.NewReplacer("IMPORTS", imports, "RUNS", runs, "PLUGIN", strconv.Quote(plugin)).Replace(inventedTest))
	program := filepath.Join(m.dir, "all.exe") // Windows needs the suffix, and the others do not mind it.
	m.goTool("test", "-c", "-o", program)
	if out, err := testkit.Command(program).CombinedOutput(); err != nil {
		t.Fatalf("seed %d: %v\n%s", *seed, err, out)
	}
}

// reaches has the Go for each way in which functions get their object. enter makes other of root.
var reaches = map[gentest.Reach]struct {
	serveHost, enter, finish, part, peerMethods, hostMethods string
	steps                                                    int // the calls that count besides the functions
}{
	gentest.Plainly: {serveHost: "NewHostTable", enter: "other := root\n"},
	gentest.ByTable: {
		serveHost: "ServeHost", enter: "other := root\nsame(`items`, listed(other.EachItem()), ITEMS)\nsame(`words`, listed(other.EachWord()), WORDS)\n",
		peerMethods: "func (Side) Count() uint8 { return uint8(len(ITEMS)) }\nfunc (Side) Item(i int64) ITEM_TYPE { return ITEMS[i] }\n" +
			"func (Side) Word(i uint16) cabi.NullString { return append(WORDS, cabi.NullString{})[i] }\n",
	},
	gentest.ByField: {serveHost: "ServeHost", enter: "other := root\n"},
	gentest.ByHandle: {
		serveHost: "NewHostTable", enter: "other := must(root.Make(WIDTH, HEIGHT))\nsame(`begin`, other.Begin(), nil)\n", finish: "collect()\nsame(`drop`, other.Drop(), nil)\n",
		peerMethods: "func (Side) Make(w uint16, h int64) api.PeerUnitProvider { same(`make`, all(w, h), all(uint16(WIDTH), int64(HEIGHT))); return Side{} }\n" +
			"func (Side) Begin() { calls++ }\nfunc (Side) End() { calls++; for _, compare := range kept { compare() } }\nfunc (Side) Drop() { calls++ }\n",
		hostMethods: "func (h host) Make(w uint16, high int64) hostapi.HostUnit { h.Side.Make(w, high); return h }\n", steps: 3,
	},
	gentest.ByLookup: {
		serveHost: "ServeHost", enter: "other := must(api.LookupSIDEPart(root))\n", part: "Part",
		peerMethods: "func (Side) Extensions() []cabi.Extension { return []cabi.Extension{api.OfferPeerPart(Side{})} }\n",
		hostMethods: "func (h host) Extensions() []cabi.Extension { return []cabi.Extension{hostapi.OfferHostPart(h.of, h)} }\n",
	},
}

// withObject fills in what the texts of reaches leave open.
func withObject(api *gentest.API, text string) string {
	if api.Reach == gentest.Plainly {
		return text
	}
	return strings.NewReplacer(
		"WIDTH", strconv.Itoa(api.Width), "HEIGHT", strconv.Itoa(api.Height),
		"ITEM_TYPE", goType(api.Items[0]), "ITEMS", goValue(&gentest.Value{Kind: gentest.Counted, Parts: api.Items}),
		"WORDS", "[]cabi.NullString{"+gentest.Join(api.Words, ", ", func(word *gentest.Value) string { return "cabi.Some(" + word.Quoted() + ")" })+"}",
	).Replace(text)
}

func visible(values []*gentest.Value) []*gentest.Value {
	return lists.Filter(values, func(v *gentest.Value) bool { return !v.IsLength })
}

// sides returns what a Go method takes and what it returns.
func sides(f gentest.Function) (in, out []*gentest.Value) {
	for _, p := range visible(f.Params) {
		if p.Out {
			out = append(out, p)
		} else {
			in = append(in, p)
		}
	}
	return in, append(out, f.Result)
}

func capital(name string) string { return strings.ToUpper(name[:1]) + name[1:] }

// methods implements a table, whose name starts that of each choice's type.
func methods(api *gentest.API, receiver, table string) string {
	return gentest.Join(api.Functions, "", func(f gentest.Function) string { return goMethod(f, receiver, table) })
}

func goMethod(f gentest.Function, receiver, table string) string {
	in, out := sides(f)
	var params, checks []string
	for _, p := range in {
		received, got := goType(p), p.Name
		switch p.Kind {
		case gentest.Buffer:
			received, got = "cabi.Memory["+goType(p.Parts[0])+"]", fmt.Sprintf("%s.Slice(%d)", p.Name, len(p.Parts))
		case gentest.Choice:
			received, got = table+capital(f.Name)+capital(p.Name), p.Name+".As"+choice(p)+"()"
		}
		check := fmt.Sprintf("same(%q, %s, %s)\n", f.Name+"."+p.Name, got, goValue(p))
		if p.Lifetime != "" {
			check = "kept = append(kept, func() {\n" + check + "})\n"
		}
		params, checks = append(params, p.Name+" "+received), append(checks, check)
	}
	return fmt.Sprintf("func (%s) %s(%s) (%s) {\ncalls++\n%sreturn %s\n}\n", receiver, capital(f.Name),
		strings.Join(params, ", "), gentest.Join(out, ", ", goType), strings.Join(checks, ""), gentest.Join(out, ", ", goValue))
}

// choice returns the end of a method's name for the choice that v makes, if it is one.
func choice(v *gentest.Value) string {
	if v.Kind != gentest.Choice {
		return ""
	}
	return map[gentest.Kind]string{gentest.Float: "Double", gentest.Int: "Int32", gentest.Text: "String"}[v.Parts[0].Kind]
}

// goCall calls f of other, with first before its arguments. A client of the host's table gives no error where it can have none.
func goCall(f gentest.Function, first string) string {
	in, out := sides(f)
	return fmt.Sprintf("same(%q, all(other.%s(%s)), all(%s))\n",
		f.Name, capital(f.Name)+gentest.Join(in, "", choice), first+gentest.Join(in, ", ", goValue), gentest.Join(out, ", ", goValue))
}

func goType(v *gentest.Value) string {
	switch v.Kind {
	case gentest.Int:
		return fmt.Sprint("int", v.Bits)
	case gentest.Uint:
		return fmt.Sprint("uint", v.Bits)
	case gentest.Float:
		return fmt.Sprint("float", v.Bits)
	case gentest.Bool:
		return "bool"
	case gentest.NullText:
		return "cabi.NullString"
	case gentest.Bytes:
		return "[]byte"
	case gentest.Inline:
		return fmt.Sprintf("[%d]%s", len(v.Parts), goType(v.Parts[0]))
	case gentest.Pointer:
		return "*api." + capital(v.Record)
	case gentest.Long:
		return "cabi.Long"
	case gentest.ULong:
		return "cabi.ULong"
	case gentest.ByValue:
		return "api." + capital(v.Record)
	case gentest.Counted, gentest.Span, gentest.List, gentest.Buffer:
		return "[]" + goType(v.Parts[0])
	case gentest.Buffers:
		return "[][]" + goType(v.Parts[0].Parts[0])
	case gentest.Variant:
		return "api.AnyHead"
	}
	return "string"
}

func goValue(v *gentest.Value) string {
	elements := func(v *gentest.Value) string { return "{" + gentest.Join(v.Parts, ", ", goValue) + "}" }
	fields := func() string {
		return gentest.Join(visible(v.Parts), ", ", func(f *gentest.Value) string { return capital(f.Name) + ": " + goValue(f) }) + "}"
	}
	switch v.Kind {
	case gentest.Bool:
		return strconv.FormatBool(v.Number == "1")
	case gentest.NullText:
		return "cabi.NullString{}"
	case gentest.Text, gentest.Chars, gentest.Bytes, gentest.Owned:
		return goType(v) + "(" + v.Quoted() + ")"
	case gentest.Inline, gentest.Counted, gentest.Span, gentest.List, gentest.Buffer:
		return goType(v) + elements(v)
	case gentest.Buffers:
		return goType(v) + "{" + gentest.Join(v.Parts, ", ", elements) + "}"
	case gentest.Choice:
		return goValue(v.Parts[0])
	case gentest.Pointer:
		return "&api." + capital(v.Record) + "{" + fields()
	case gentest.ByValue:
		return goType(v) + "{" + fields()
	case gentest.Variant:
		return "&api." + capital(v.Record) + "{Head: api.Head{Tag: " + v.Number + "}, " + fields()
	}
	return goType(v) + "(" + v.Number + ")"
}

const inventedSide = `package NAME

import (
	"fmt"
	"iter"
	"reflect"
	"runtime"

	"abikit/sdk/go/cabi"
	"example/NAME/api"
)

type Side struct{}

var calls, failures int32
var kept []func()
var garbage []byte

// collect frees what nothing holds, and overwrites it.
func collect() {
	runtime.GC()
	for i := range 20000 {
		garbage = make([]byte, i%320)
	}
}

func listed[T any](list iter.Seq2[T, error]) (values []T) {
	for v, err := range list {
		values = append(values, must(v, err))
	}
	return values
}

func same(what string, got, want any) {
	if !reflect.DeepEqual(got, want) {
		fmt.Printf("NAME, %s: got %#v, want %#v\n", what, got, want)
		failures++
	}
}

func must[T any](v T, err error) T {
	same("an error", err, nil)
	return v
}

// all drops the error of a call that succeeded.
func all(values ...any) []any {
	if last := len(values) - 1; values[last] == nil {
		return values[:last]
	}
	return values
}

PEER_METHODS
func (Side) Release(cabi.Address) { same("release", "memory that the bindings did not take back", nil) }

func (Side) FailedLine() int32 {
	same("calls from C", calls, int32(COUNT))
	return failures
}

// Load is the plugin.
func (Side) Load(root *api.Host) cabi.Offer {
HOST_CALLS
	return api.OfferPeer(Side{})
}
`

const inventedHost = `//go:build !cgo

package NAME

import (
	"abikit/core/bind"
	"abikit/sdk/go/cabi"
	"example/NAME/api"
	"example/NAME/hostapi"
)

type host struct {
	Side
	of *bind.Host[Side]
}

var _ = all(cabi.Address(0), api.Version)

HOST_METHODS
// Host runs the C plugin at path, and counts what went wrong.
func Host(path string) int32 {
	h, err := hostapi.NewHost(bind.Config[Side]{})
	same("NewHost", err, nil)
	table, err := hostapi.SERVE_HOST(h, host{of: h})
	same("SERVE_HOST", err, nil)
	loaded, err := hostapi.Load(h, table, path, new(Side))
	if err != nil {
		panic(err)
	}
	root := loaded.Plugin
PEER_CALLS
	same("the line on which C saw a wrong value", all(root.FailedLine()), all(int32(0)))
	return Side{}.FailedLine()
}
`

const inventedTest = `package all

import (
	"testing"

	"abikit/core/native"
	"abikit/sdk/go/cabi"
)

IMPORTS
var goPlugin, openErr = native.Open("go", PLUGIN)

func try(t *testing.T, name string, goHost func(string) int32, cPlugin, cHost string, exports ...string) {
	if goHost(cPlugin) != 0 {
		t.Errorf("%s failed in a Go host", name)
	}
	host, err := native.Open("c", cHost)
	if err != nil || openErr != nil {
		t.Fatal(err, openErr)
	}
	drive, _ := host.Lookup(name + "_drive")
	run, _ := goPlugin.Lookup(name + "_run")
	entry, _ := goPlugin.Lookup(name + "_entry")
	exposed := cabi.Address(entry)
	if exports != nil {
		exposed = native.Alloc(8 * len(exports))
	}
	for i, export := range exports {
		fn, _ := goPlugin.Lookup(name + "_" + export)
		cabi.Store(exposed.Add(8*i), fn)
	}
	if line, err := native.Call(drive, cabi.Shape{Params: 2}, &cabi.Args{cabi.Word(run), cabi.Word(exposed)}); int32(line) != 0 || err != nil {
		t.Errorf("%s failed in a Go plugin: line %d of the C host, %v", name, int32(line), err)
	}
}

func TestAll(t *testing.T) {
RUNS}
`
