package cgen

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"abikit/internal/contract"
	"abikit/internal/lists"
	"abikit/internal/spec"
)

var verdicts = []struct{ suffix, reason string }{
	{"_OK", "the plugin may load"},
	{"_NO_INFO", "the plugin gave no description of itself"},
	{"_SHORT_INFO", "the plugin's description is smaller than any version's"},
	{"_INCOMPLETE_INFO", "the plugin's description leaves a required field NULL"},
	{"_OTHER_MAJOR", "the plugin was built for another major version"},
	{"_NEWER_MINOR", "the plugin needs a newer minor version than the host has"},
}

// gate writes a C or C++ host's test of whether a plugin may load.
func (h *header) gate() {
	if h.Gate == "" {
		return
	}
	upper := strings.ToUpper(h.Gate)
	var names, cases []string
	for _, v := range verdicts {
		names = append(names, indent+upper+v.suffix)
		cases = append(cases, fmt.Sprintf("%scase %s%s: return %s;", indent, upper, v.suffix, quote(v.reason)))
	}
	h.template(`/* For hosts: whether a plugin may load and, if not, why. */
typedef enum %[1]s {
%[3]s
} %[1]s;

@_INLINE_ const char *%[1]s_reason(%[1]s verdict) {
    switch (verdict) {
%[4]s
    }
    return "unknown verdict";
}

/* A host runs plugins of its own major, up to its own minor. */
@_INLINE_ %[1]s %[1]s_version(unsigned plugin_major, unsigned plugin_minor,
        unsigned host_major, unsigned host_minor) {
    if (plugin_major != host_major) return %[2]s_OTHER_MAJOR;
    return plugin_minor > host_minor ? %[2]s_NEWER_MINOR : %[2]s_OK;
}`, h.Gate, upper, strings.Join(names, ",\n"), strings.Join(cases, "\n"))
	h.blank()
	if h.PluginInfo != nil {
		h.pluginGate(h.PluginInfo, upper)
	}
}

func (h *header) pluginGate(gate *contract.Gate, upper string) {
	info := gate.Record.Struct
	nulls, untested := h.nullTests(gate)
	h.comment(fmt.Sprintf("Judges what %s returned by its size, its version and its own required pointers. "+
		"It reads no more of it than it has.", h.api.Info.Name), untested)
	h.template("@_INLINE_ %s %[1]s_plugin(const %s *info,\n%s%[3]sunsigned host_major, unsigned host_minor) {", h.Gate, typeName(info), indent)
	h.depth++
	h.linef("if (!info) return %s_NO_INFO;", upper)

	// Every accepted size covers the fields that the gate goes on to read.
	covered := lists.Filter(gate.Required, func(v *contract.Value) bool { return measurable(v.Field) })
	if gate.Record.SizeField != nil && len(covered) > 0 {
		last := covered[len(covered)-1]
		h.linef("if (!%s) return %s_SHORT_INFO;", h.covers(info, "info", last.Field), upper)
		h.minSizeTest(gate.Record, last, upper)
	}
	if len(nulls) > 0 {
		h.linef("if (%s) return %s_INCOMPLETE_INFO;", strings.Join(nulls, " || "), upper)
	}
	major, minor := h.versionIn(gate.Version, "info")
	h.linef("return %s_version((unsigned)(%s), (unsigned)(%s),", h.Gate, cmp.Or(major, "host_major"), cmp.Or(minor, "0"))
	h.linef("%shost_major, host_minor);", indent)
	h.depth--
	h.linef("}")
	h.blank()
}

// nullTests returns the conditions under which *info lacks a required pointer, and a
// sentence that names the fields whose other checks are left to the host.
func (h *header) nullTests(gate *contract.Gate) (tests []string, untested string) {
	var names []string
	for _, v := range gate.Record.Flat() {
		f, made := v.Field, len(tests)
		switch null := "!info->" + h.member(f); {
		case !v.Has(contract.NotNull) || v.Selector != nil:
		case slices.Contains(gate.Required, v):
			tests = append(tests, null)
		case gate.Record.SizeField != nil && (!h.hidden(f) || h.renamed(f)): // a wrapped field cannot be tested
			tests = append(tests, "("+h.covers(gate.Record.Struct, "info", f)+" && "+null+")")
		}
		if len(v.Checks) > len(tests)-made {
			names = append(names, f.Label())
		}
	}
	if names != nil {
		untested = "A host must still check what these hold or point to: " + strings.Join(names, ", ") + "."
	}
	return tests, untested
}

// measurable reports whether C can take the offset and the size of f.
func measurable(f *spec.Field) bool { return f.Name != "" && !f.Bitfield && !flexible(f) }

// minSizeTest holds the size field to MinSize where that lies past the field last, as
// it does after tail padding.
func (h *header) minSizeTest(r *contract.Record, last *contract.Value, upper string) {
	test := func(platform string, size int) {
		h.depth--
		h.linef("#if %s\n%sif (info->%s < %d) return %s_SHORT_INFO;\n#endif", platform, indent, r.SizeField.Name, size, upper)
		h.depth++
	}
	for t, layout := range r.Layouts {
		switch {
		case layout.MinSize <= last.At[t].End():
		case !r.Uniform:
			test(targetTests[spec.Targets[t]], layout.MinSize)
		case t == 0:
			test(any64Bit, layout.MinSize)
		}
	}
}
