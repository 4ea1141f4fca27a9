package cgen

import "strings"

// includeDescribed brings in the headers that declare the API. They come first,
// since they may set macros for the system's.
func (h *header) includeDescribed() {
	described := h.api.Described
	for _, define := range described.Defines {
		macro, value, hasValue := strings.Cut(define, "=")
		if !hasValue {
			value = "1"
		}
		name, _, _ := strings.Cut(macro, "(")
		h.linef("#ifndef %s\n%s\n#endif", name, strings.TrimSpace("#define "+macro+" "+value))
	}
	if described.OnlyC {
		h.linef("#ifdef __cplusplus\nextern \"C\" {\n#endif")
	}
	for _, name := range described.Headers {
		h.linef("#include <%s>", name)
	}
	if described.OnlyC {
		h.linef("#ifdef __cplusplus\n}\n#endif")
	}
	h.blank()
}
