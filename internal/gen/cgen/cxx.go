package cgen

// cxxMacros defines again, for C++, the macros that are expanded in a plugin's own code,
// where its warnings are on and its constant expressions allow no cast of a pointer.
func (h *header) cxxMacros(member string) {
	api := h.api
	if api.HasMacro+api.MajorOfMacro+api.MinorOfMacro == "" {
		return
	}
	redefine := func(name, rest string) {
		if name != "" {
			h.linef("#undef %s\n#define %[1]s%s", name, rest)
		}
	}
	h.comment("For C++: the same macros with no C casts, and fit for constant expressions.")
	h.linef("#if defined(__cplusplus) && (__cplusplus >= 201103L || defined(_MSC_VER))")
	if api.HasMacro != "" {
		h.template(`extern "C++" {
template <class T> T $_pointee_(const volatile T *);
template <class T> constexpr bool $_is_set_(T *ptr) { return ptr != nullptr; }
template <class T> constexpr uint64_t $_bytes_(T size) { return static_cast<uint64_t>(size); }
}
#undef %s
#define %[1]s(ptr, member) \
    ($_is_set_(ptr) && \
     @_OFFSET_(decltype($_pointee_(ptr)), %s) + sizeof((ptr)->%[2]s) <= \
         $_bytes_((ptr)->%s))`, api.HasMacro, member, h.sizeFieldName())
	}
	redefine(api.MajorOfMacro, "(v) ("+h.majorOf("static_cast<uint32_t>(v)")+")")
	redefine(api.MinorOfMacro, "(v) ("+h.minorOf("static_cast<uint32_t>(v)")+")")
	h.linef("#endif")
	h.blank()
}
