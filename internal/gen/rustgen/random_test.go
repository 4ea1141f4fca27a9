//go:build linux

package rustgen_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"abikit/internal/gen/cgen"
	"abikit/internal/gen/gentest"
	"abikit/internal/lists"
)

var seed = flag.Uint64("seed", 2, "of the random round trip")

// Random signatures carry random values from Rust to C and from C to Rust, and each
// side compares what arrives with its own literal.
func TestRandomCallsRoundTrip(t *testing.T) {
	t.Parallel()
	api := gentest.InventAll("yew", rand.New(rand.NewPCG(*seed, 0)), 80, gentest.Buffer, gentest.Choice) // which have no safe form
	s, r := gentest.Spec(t, api), rustSide{api}
	dir := crate(t, s)
	headers, err := cgen.Files(s)
	if err != nil {
		t.Fatal(err)
	}
	write(t, dir, headers)
	unsafe := ""
	if slices.ContainsFunc(api.Functions, isReleased) {
		unsafe = "unsafe"
	}
	library := plugin(t, dir, strings.NewReplacer(
		"UNSAFE", unsafe, "COUNT", strconv.Itoa(len(api.Functions)),
		"METHODS", gentest.Join(api.Functions, "", r.method), "CALLS", gentest.Join(api.Functions, "", r.call),
	).Replace(inventedPlugin))
	api.Drive(t, filepath.Join(dir, "include"), library)
}

const inventedPlugin = `#![allow(unused_imports, unused_parens)]
use abi::{ffi::*, yew::*, AnyThread, Input, LoadResult};
use std::borrow::Cow;
use std::ffi::CString;
use std::sync::atomic::{AtomicI32, Ordering::Relaxed};

#[track_caller]
fn same<T: PartialEq + std::fmt::Debug>(got: T, want: T) { assert_eq!(got, want) }

#[derive(Default)]
struct Side(AtomicI32);

UNSAFE impl PeerImpl for Side {
METHODS
    fn release(&self, memory: *mut c_void) { drop(unsafe { CString::from_raw(memory.cast()) }) }
    fn failed_line(&self) -> i32 { COUNT - self.0.load(Relaxed) }
}

impl Plugin for Side {
    fn load(host: Host) -> LoadResult<(Self, Peer<'static, AnyThread>)> {
CALLS
        Ok((Self::default(), Peer::provide(Self::default())))
    }
}

export!(Side);
`

type rustSide struct{ *gentest.API }

// The places in which a value has another type.
type position int

const (
	field position = iota
	given
	received
	returned
)

func isReleased(f gentest.Function) bool { return f.Result.FreedBy == "release" }

func visible(values []*gentest.Value) []*gentest.Value {
	return lists.Filter(values, func(v *gentest.Value) bool { return !v.IsLength && !v.Out })
}

func results(f gentest.Function) []*gentest.Value {
	return append([]*gentest.Value{f.Result}, lists.Filter(f.Params, func(v *gentest.Value) bool { return v.Out })...)
}

func each(values []*gentest.Value, at position, text func(*gentest.Value, position) string) string {
	return gentest.Join(values, ", ", func(v *gentest.Value) string { return text(v, at) })
}

func (r rustSide) method(f gentest.Function) string {
	return fmt.Sprintf("fn %s(&self, %s) -> (%s) {\n%sself.0.fetch_add(1, Relaxed);\n(%s)\n}\n", f.Name,
		gentest.Join(visible(f.Params), ", ", func(p *gentest.Value) string { return p.Name + ": " + r.typeOf(p, received) }), each(results(f), returned, r.typeOf),
		gentest.Join(visible(f.Params), "", func(p *gentest.Value) string { return fmt.Sprintf("assert_eq!(%s, %s);\n", p.Name, r.value(p, given)) }),
		each(results(f), returned, r.value))
}

func (r rustSide) call(f gentest.Function) string {
	call, all := fmt.Sprintf("host.%s(%s)", f.Name, each(visible(f.Params), given, r.value)), results(f)
	want, rest := r.value(f.Result, returned), gentest.Join(all[1:], "", func(v *gentest.Value) string { return ", " + r.value(v, returned) })
	if kind := f.Result.Kind; kind == gentest.List || kind == gentest.Variant { // a host that has something to check may refuse
		want += ".into()"
	}
	if isReleased(f) { // the bindings copy the text and release it
		want = f.Result.Quoted() + ".to_owned()"
	}
	return fmt.Sprintf("same(%s, (%s%s));\n", call, want, rest)
}

func recordName(v *gentest.Value) string { return "R" + v.Record[1:] }

func (r rustSide) borrows(v *gentest.Value) bool {
	if v.Kind == gentest.Variant {
		return slices.ContainsFunc(r.Records, func(other *gentest.Value) bool {
			return other.Kind == gentest.Variant && slices.ContainsFunc(other.Parts, r.borrows)
		})
	}
	return v.Kind == gentest.Text || v.Kind == gentest.NullText || slices.ContainsFunc(v.Parts, r.borrows)
}

func (r rustSide) typeOf(v *gentest.Value, at position) string {
	lifetime := ""
	if at == returned && r.borrows(v) {
		lifetime = "<'static>"
	}
	pick := func(ifReceived, ifReturned string) string {
		return map[position]string{received: ifReceived, returned: ifReturned}[at]
	}
	switch v.Kind {
	case gentest.Int, gentest.Uint, gentest.Float:
		return fmt.Sprint("iuf"[v.Kind:v.Kind+1], v.Bits)
	case gentest.Text:
		return pick("&str", "String")
	case gentest.NullText:
		return pick("Option<&str>", "Option<String>")
	case gentest.Pointer:
		return "&" + recordName(v)
	case gentest.ByValue:
		return recordName(v) + lifetime
	case gentest.Variant:
		return "HeadVariant" + lifetime
	case gentest.Counted, gentest.Span:
		return "&[" + r.typeOf(v.Parts[0], at) + "]"
	case gentest.Buffers:
		return "&[Input<" + r.typeOf(v.Parts[0].Parts[0], at) + ">]"
	case gentest.List:
		if v.Parts[0].Kind == gentest.Pointer {
			return "&[Box<" + recordName(v.Parts[0]) + ">]"
		}
		return pick("&[Cow<str>]", "Vec<String>")
	case gentest.Owned:
		return map[string]string{"free": "String", "release": "*mut c_char"}[v.FreedBy]
	}
	return map[gentest.Kind]string{gentest.Bool: "bool", gentest.Bytes: "&[u8]", gentest.Long: "c_long", gentest.ULong: "c_ulong"}[v.Kind]
}

func (r rustSide) value(v *gentest.Value, at position) string {
	fields := func() string {
		return gentest.Join(visible(v.Parts), "", func(f *gentest.Value) string { return f.Name + ": " + r.value(f, field) + ", " })
	}
	sequence := func(items string) string {
		return map[position]string{given: "&[" + items + "]", returned: "vec![" + items + "]", field: "vec![" + items + "].into()"}[at]
	}
	switch v.Kind {
	case gentest.Bool:
		return strconv.FormatBool(v.Number == "1")
	case gentest.NullText:
		return "None"
	case gentest.Text, gentest.Chars, gentest.Owned:
		if v.FreedBy == "release" {
			return "c" + v.Quoted() + ".to_owned().into_raw()"
		}
		return v.Quoted() + map[position]string{returned: ".to_owned()", field: ".into()"}[at]
	case gentest.Bytes:
		return "b" + v.Quoted()
	case gentest.Inline:
		return "[" + each(v.Parts, field, r.value) + "]"
	case gentest.Pointer:
		return map[position]string{given: "&(", field: "Box::new("}[at] + recordName(v) + " { " + fields() + "})"
	case gentest.ByValue:
		return recordName(v) + " { " + fields() + "}"
	case gentest.Variant:
		return fmt.Sprintf("HeadVariant::%s(%[1]s { head: Head { tag: %s }, %s})", recordName(v), v.Number, fields())
	case gentest.Counted, gentest.Span:
		return sequence(each(v.Parts, field, r.value))
	case gentest.Buffers:
		return sequence(gentest.Join(v.Parts, ", ", func(row *gentest.Value) string { return "Input::from(&mut " + r.value(row, field) + "[..])" }))
	case gentest.List:
		if v.Parts[0].Kind == gentest.Pointer {
			return sequence(each(v.Parts, field, r.value))
		}
		return sequence(each(v.Parts, at, r.value))
	case gentest.Long, gentest.ULong:
		return v.Number
	}
	return v.Number + r.typeOf(v, received)
}
