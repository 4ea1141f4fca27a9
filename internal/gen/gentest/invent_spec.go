package gentest

import (
	"fmt"
	"strings"
	"testing"

	"abikit/internal/spec"
	"abikit/internal/spec/spectest"
)

// Spec returns the spec of the APIs.
func Spec(t testing.TB, apis ...*API) *spec.Spec {
	t.Helper()
	return spectest.Parse(t, "format: 1\napis:\n"+Join(apis, "", (*API).yaml))
}

const inventedAPI = `  - api: NAME
    header: NAME.h
    go: {plugin: NAME/api, host: NAME/hostapi}
THREADS    decls:
RECORDSTABLES      - {export: NAME_run, role: load, params: {host: const NAME_host*}, returns: const NAME_peer*THREAD}
`

func (a *API) yaml() string {
	records := Join(a.Records, "", func(r *Value) string {
		start := "members:\n          - {field: size, type: size as uint32_t}"
		switch r.Kind {
		case ByValue:
			start = "members:"
		case Variant:
			start = "when: {tag: " + r.Number + "}\n        members:\n          - {field: head, type: NAME_head}"
		}
		return fmt.Sprintf("      - struct: NAME_%s\n        %s\n", r.Record, start) +
			Join(r.Parts, "", func(f *Value) string { return fmt.Sprintf("          - {field: %s, type: %q}\n", f.Name, f.specType()) })
	})
	threads, thread, reach := "", "", reaches[a.Reach]
	if a.Reach != Plainly {
		threads, thread = "    threads: [main, audio]\n", ", thread: audio"
	}
	members := Join(a.Functions, "", func(f Function) string {
		params := a.withThis("self: this as "+reach.thisType, Join(f.Params, ", ", (*Value).specParam))
		return fmt.Sprintf("          - {func: %s, params: {%s}, returns: %s%s}\n", f.Name, params, f.Result.specType(), thread)
	})
	exposed := ""
	if a.Exposure != InTable {
		exposed = "      - table: NAME_functions\n        provider: plugin\n        members:\n" + members
	}
	switch a.Exposure {
	case InEntry:
		exposed += "      - {variable: NAME_entry, type: const NAME_functions, role: entry}\n"
	case InExports:
		exposed += strings.ReplaceAll(members, "          - {func: ", "      - {required: true, export: NAME_")
	}
	if count(a.Records, Variant) > 0 {
		records = "      - {struct: NAME_head, grows: false, members: [{field: size, type: size as uint32_t}, {field: tag, type: uint16_t}]}\n" + records
	}
	if a.releases {
		members += "          - {func: release, params: {memory: void*}}\n"
	}
	table := func(side, provider, last string) string {
		text := reach.decls + "      - table: NAME_SIDE\n        provider: " + provider +
			"\n        members:\n          - {field: size, type: size as uint32_t}\n" + reach.members
		if a.Reach == ByLookup {
			return onSide(side, text+last+"      - table: NAME_SIDE_part\n        extends: NAME_SIDE\n        id: NAME_SIDE_part_id\n        members:\n"+members)
		}
		return onSide(side, text+members+last)
	}
	tables := table("host", "host", "") + table("peer", "plugin", "          - {func: failed_line, returns: int32_t}\n") + exposed
	return a.named(strings.NewReplacer("RECORDS", records, "TABLES", a.withObject(tables), "THREADS", threads, "THREAD", thread).Replace(inventedAPI))
}

func (a *API) named(text string) string { return strings.ReplaceAll(text, "NAME", a.Name) }

func (v *Value) specParam() string {
	switch {
	case v.Out:
		return fmt.Sprintf("%s: out %s*", v.Name, v.specType())
	case v.Kind == Bytes:
		return fmt.Sprintf("%s: bytes len=%[1]sn, %[1]sn: uint32_t", v.Name)
	case v.Lifetime != "":
		return v.Name + ": " + v.specType() + " lifetime=" + v.Lifetime
	}
	return v.Name + ": " + v.specType()
}

func (v *Value) specType() string {
	switch v.Kind {
	case Bool:
		return "bool as int"
	case Text:
		return "string"
	case NullText:
		return "nullable string"
	case Chars:
		return fmt.Sprintf("string as char[%d]", v.Size)
	case Inline:
		return fmt.Sprintf("%s[%d]", v.Parts[0].specType(), len(v.Parts))
	case Counted:
		return fmt.Sprintf("%s len=%sn", v.cType(), v.Name)
	case Span:
		if v.Counts == nil {
			return v.cType() + " len=this.w*this.h"
		}
		return fmt.Sprintf("%s len=%sw*%[2]sh*2", v.cType(), v.Name)
	case Buffers:
		return fmt.Sprintf("%s len=%sn each=%[2]sw", v.cType(), v.Name)
	case List:
		if v.Parts[0].Kind == Text {
			return "terminated strings"
		}
		return "terminated " + v.cType()
	case Buffer:
		return "buffer as " + v.cType()
	case Choice:
		return "const void* to=double|int32_t|string"
	case Owned:
		return "string as char* free=" + v.FreedBy
	}
	return v.cType()
}
