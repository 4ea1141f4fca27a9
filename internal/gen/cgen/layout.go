package cgen

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"abikit/internal/contract"
	"abikit/internal/spec"
)

// targetTests tell the preprocessor's view of each target.
var targetTests = map[*spec.Target]string{
	spec.LinuxAMD64:   "defined(__linux__) && defined(__x86_64__) && defined(__LP64__)",
	spec.LinuxARM64:   "defined(__linux__) && defined(__aarch64__) && defined(__LP64__)",
	spec.WindowsAMD64: "defined(_WIN64) && (defined(__x86_64__) || defined(_M_X64))",
}

const any64Bit = "defined(__LP64__) || defined(_WIN64)"

// layoutChecks writes the asserts and the size macros. If every target agrees, they
// are written once, for any 64-bit platform; if not, once for each target.
func (h *header) layoutChecks(records []*contract.Record) {
	h.template(`#if defined(__cplusplus) && __cplusplus >= 201103L
#define @_ASSERT_(condition, what) static_assert(condition, what)
#elif defined(__STDC_VERSION__) && __STDC_VERSION__ >= 201112L
#define @_ASSERT_(condition, what) _Static_assert(condition, what)
#else
#define @_ASSERT_(condition, what) extern char $_layout_differs_[(condition) ? 1 : -1]
#endif
#define @_STRUCT_(type, size) @_ASSERT_(sizeof(type) == size, #type " has the wrong size")
#define @_MEMBER_(type, member, offset, size) \
    @_ASSERT_(@_OFFSET_(type, member) == offset && sizeof(((type *)0)->member) == size, \
        #type "." #member " has the wrong offset or size")`)
	h.blank()
	h.comment("The layout that both sides rely on. If an assert fails, look for a #pragma pack, or a flag such as " +
		"-fshort-enums or -fpack-struct, that is in force here.")

	var bodies []string
	alike := !slices.ContainsFunc(h.api.Records, func(r *contract.Record) bool { return !r.Uniform })
	for target := range spec.Targets {
		if alike && target > 0 {
			break
		}
		part := &header{Helpers: h.Helpers}
		part.asserts(records, target)
		part.sizeMacros(target)
		bodies = append(bodies, strings.TrimSpace(part.buf.String()))
	}
	if len(slices.Compact(slices.Clone(bodies))) == 1 && h.api.Targets == nil {
		h.linef("#if %s", any64Bit)
		h.block(bodies[0])
	} else {
		directive := "#if"
		for i, t := range spec.Targets {
			if h.api.Supports(t) {
				h.linef("%s %s", directive, targetTests[t])
				h.block(bodies[min(i, len(bodies)-1)])
				directive = "#elif"
			}
		}
	}
	h.block("#endif")
}

func (h *header) asserts(records []*contract.Record, target int) {
	for _, r := range records {
		h.linef("%s_STRUCT_(%s, %d);", h.macroStem(), typeName(r.Struct), r.Layouts[target].Size)
		h.memberAsserts(typeName(r.Struct), "", 0, r, target)
		h.blank()
	}
}

func (h *header) memberAsserts(outer, path string, base int, r *contract.Record, target int) {
	for _, v := range r.Members {
		f, place, inside := v.Field, v.At[target], path
		if f.Bitfield || flexible(f) { // neither has a size in C
			continue
		}
		if f.Name != "" {
			h.linef("%s_MEMBER_(%s, %s, %d, %d);", h.macroStem(), outer, path+h.member(f), base+place.Offset, place.Size)
			inside += f.Name + "."
		}
		if f.Type.InPlace() != nil && !h.hidden(f) {
			h.memberAsserts(outer, inside, base+place.Offset, v.Record, target)
		}
	}
}

func (h *header) sizeMacros(target int) {
	if len(h.Structs) > 0 {
		h.comment("Each struct's size at a minor, or 0 if it came later.")
	}
	for _, s := range h.Structs {
		sizes := slices.CompactFunc(slices.Clone(s.Layouts[target].Sizes), func(a, b spec.MinorSize) bool { return a.Size == b.Size })
		var choices []string
		for _, step := range slices.Backward(sizes) {
			if step.Since.Minor > 0 {
				choices = append(choices, fmt.Sprintf("(minor) >= %d ? %du :", step.Since.Minor, step.Size))
			}
		}
		oldest := "0u"
		if sizes[0].Since.Minor == 0 {
			oldest = strconv.Itoa(sizes[0].Size) + "u"
		}
		lead, gap := " ", " "
		if len(choices) > 1 { // a line for each, so that a new minor adds one
			lead = " \\\n" + indent
			gap = lead + " "
		}
		h.linef("#define %s(minor)%s(%s)", s.SizeAt, lead, strings.Join(append(choices, oldest), gap))
	}
}
