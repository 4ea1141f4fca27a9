package cgen

import (
	"cmp"
	"fmt"
	"strconv"
)

func (h *header) versionMacros() {
	api := h.api
	if api.TargetMacro != "" {
		h.comment(fmt.Sprintf("To run on older hosts, define %s as the oldest minor that you support. "+
			"The version below then says so, and no layout changes, but a newer member can be reached only through its accessor: "+
			"using it directly does not compile.", api.TargetMacro))
		h.linef("#if defined(%s) && (%[1]s < %d || %[1]s > %[3]d)", api.TargetMacro, api.First.Minor, api.Version.Minor)
		h.linef(`#error "%s must be a minor from %d to %d"`, api.TargetMacro, api.First.Minor, api.Version.Minor)
		h.linef("#endif")
		h.blank()
	}

	minor := strconv.Itoa(api.Version.Minor)
	if api.MajorMacro != "" {
		h.linef("#define %s %d", api.MajorMacro, api.Version.Major)
	}
	if api.MinorMacro != "" {
		h.defineByMinor(api.MinorMacro, func(minor string) string { return minor })
		minor = api.MinorMacro
	}
	if api.VersionMacro != "" {
		// Adding 0u makes it unsigned without a cast, which #if could not read.
		pack := func(minor string) string {
			major := cmp.Or(api.MajorMacro, strconv.Itoa(api.Version.Major))
			return fmt.Sprintf("(((%s + 0u) << %d) | %s)", major, api.MinorBits, minor)
		}
		if minor == api.MinorMacro {
			h.linef("#define %s \\\n%s%s", api.VersionMacro, indent, pack(minor))
		} else {
			h.defineByMinor(api.VersionMacro, pack)
		}
	}
	h.blank()

	if api.MajorOfMacro != "" || api.MinorOfMacro != "" {
		h.comment("The parts of a packed version.")
	}
	if api.MajorOfMacro != "" {
		h.linef("#define %s(v) (%s)", api.MajorOfMacro, h.majorOf("(uint32_t)(v)"))
	}
	if api.MinorOfMacro != "" {
		h.linef("#define %s(v) (%s)", api.MinorOfMacro, h.minorOf("(uint32_t)(v)"))
	}
	h.blank()
}

// defineByMinor defines a macro from the minor that a plugin is built for.
func (h *header) defineByMinor(name string, value func(minor string) string) {
	own := value(strconv.Itoa(h.api.Version.Minor))
	if target := h.api.TargetMacro; target != "" {
		h.linef("#ifdef %s\n#define %s %s\n#else\n#define %[2]s %[4]s\n#endif", target, name, value(target), own)
	} else {
		h.linef("#define %s %s", name, own)
	}
}

func (h *header) majorOf(packed string) string {
	return fmt.Sprintf("%s >> %d", packed, h.api.MinorBits)
}

func (h *header) minorOf(packed string) string {
	return fmt.Sprintf("%s & %#xu", packed, uint64(1)<<h.api.MinorBits-1)
}

func (h *header) hasMacro() {
	if h.api.HasMacro == "" {
		return
	}
	h.comment(fmt.Sprintf("True if ptr is not NULL and its %s covers member. It works on any struct with that field, "+
		"and does not test whether the member is NULL.", h.sizeFieldName()))
	h.defineHas("member")
	h.blank()
}

// defineHas subtracts addresses, which needs no name for the struct and so no __typeof__.
func (h *header) defineHas(member string) {
	h.linef(`#define %s(ptr, member) \
    ((uintptr_t)(ptr) != 0 && \
     (uintptr_t)&(ptr)->%s - (uintptr_t)(ptr) + sizeof((ptr)->%[2]s) <= \
         (uintptr_t)(ptr)->%s)`, h.api.HasMacro, member, h.sizeFieldName())
}

// sizeFieldName returns what the API calls a size field, going by its main table.
func (h *header) sizeFieldName() string {
	if h.api.HostTable != nil && h.api.HostTable.SizeField != nil {
		return h.api.HostTable.SizeField.Name
	}
	for s := range h.api.Structs() {
		if f := s.SizeField(); f != nil {
			return f.Name
		}
	}
	return "struct_size"
}

func (h *header) exportMacro() {
	if h.api.ExportMacro == "" {
		return
	}
	h.comment("Goes before each entry point that a plugin defines.")
	h.linef(`#if defined(_WIN32)
#define %s __declspec(dllexport)
#elif defined(__GNUC__)
#define %[1]s __attribute__((visibility("default")))
#else
#define %[1]s
#endif`, h.api.ExportMacro)
	h.blank()
}
