package headers_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// vendorHeader is another project's. The compilers get it, and the review does not.
const vendorHeader = `#pragma once
#define VENDOR_WIDE 1
#define VENDOR_LEVEL 3
#define VENDOR_MAX 21
#define VENDOR_AT_LEAST(n) (VENDOR_LEVEL >= (n))
typedef struct { int a[3]; } vendor_box;
typedef short vendor_id;
struct vendor_tag { char c[5]; };
`

var (
	plainTypes = []string{
		"char", "short", "int", "unsigned", "long", "long long", "int64_t", "size_t", "wchar_t", "void *", "double", "long double",
		"$word", "enum $kind", "vendor_box", "vendor_id", "struct vendor_tag",
	}
	systemTypes = []string{"pid_t", "mode_t", "off_t", "time_t", "dev_t", "ino_t", "clock_t", "sig_atomic_t", "struct timespec", "struct stat", "jmp_buf", "fpos_t"}

	plainNumbers  = []string{"1", "2", "3", "8", "sizeof(long)", "sizeof($word)", "sizeof(vendor_box)", "CHAR_BIT", "VENDOR_MAX", "VENDOR_LEVEL", "(VENDOR_MAX & 4)", "(VENDOR_MAX > 30 ? 1 : 2)"}
	systemNumbers = []string{"EAGAIN", "ETIMEDOUT", "ERANGE", "SIGTERM", "SIGABRT", "L_tmpnam", "sizeof(struct stat)", "sizeof(pid_t)"}

	plainConditions = []string{
		"1", "0", "defined(_WIN32)", "defined(_MSC_VER)", "defined(__MINGW32__)", "defined(__aarch64__)", "defined(__x86_64__)", "defined(__APPLE__)",
		"__GNUC__ >= 8", "__SIZEOF_LONG__ == 8", "LONG_MAX > 0x7fffffff", "UINTPTR_MAX == UINT64_MAX", "defined(@FEATURE)", "defined(@OPT_IN)",
		"defined(VENDOR_WIDE)", "VENDOR_LEVEL >= 3", "VENDOR_LEVEL > 3", "VENDOR_LEVEL * 7 == 21", "VENDOR_AT_LEAST(2)", "__has_include(<vendor.h>)",
	}
	systemConditions = []string{"defined(__GLIBC__)", "defined(ETIMEDOUT)", "defined(SIGUSR1)", "EAGAIN == EWOULDBLOCK", "__has_include(<sys/epoll.h>)", "defined(O_CLOEXEC)"}
)

// header writes a random header, and beside it C that has a compiler show what it makes of it.
// Each choice has a number, and a second release differs from the first in one of them.
type header struct {
	seed    uint64
	edited  int // the choice that comes out otherwise, or -1
	choices int
	system  bool // it uses headers that clang's MSVC target lacks

	text, probes strings.Builder
}

// pick must be called equally often in both releases, whatever it returns.
func (h *header) pick(options ...string) string {
	r := rand.New(rand.NewPCG(h.seed, uint64(h.choices)))
	i := r.IntN(len(options))
	for first := options[i]; h.choices == h.edited && options[i] == first; {
		i = r.IntN(len(options))
	}
	h.choices++
	return options[i]
}

func (h *header) from(plain, system []string) string {
	if h.system {
		return h.pick(append(plain[:len(plain):len(plain)], system...)...)
	}
	return h.pick(plain...)
}

func (h *header) number() string { return h.from(plainNumbers, systemNumbers) }

// line adds to the header, where $ and @ stand for its prefix.
func (h *header) line(format string, args ...any) {
	h.text.WriteString(h.prefixed(fmt.Sprintf(format+"\n", args...)))
}

func (h *header) probe(format string, args ...any) {
	h.probes.WriteString(h.prefixed(fmt.Sprintf(format+"\n", args...)))
}

func (h *header) prefixed(text string) string {
	return strings.NewReplacer("$", fmt.Sprintf("h%d_", h.seed), "@", fmt.Sprintf("H%d_", h.seed)).Replace(text)
}

func (h *header) value(name, expression string) {
	h.probe("const long long probe_$%s = %s;", name, expression)
}

// maybe writes a part once or, at times, in both branches of a condition.
func (h *header) maybe(part func()) {
	if rand.New(rand.NewPCG(^h.seed, uint64(h.choices))).IntN(3) > 0 {
		part()
		return
	}
	both := func(text string) { h.line("%s", text); h.probe("%s", text) }
	condition := h.pick("", "!") + "(" + h.from(plainConditions, systemConditions) + ")"
	both("#if " + condition + strings.ReplaceAll(h.pick("", "", " && %", " || %"), "%", h.from(plainConditions, systemConditions)))
	part()
	both("#else")
	part()
	both("#endif")
}

func (h *header) member(record, name string, more ...string) {
	typ, shape := h.from(append(more, plainTypes...), systemTypes), h.pick("%", "%", "%", "%[@SLOTS]", "%[2]", "bits", "none", "% __attribute__((packed))", "% __attribute__((aligned(8)))")
	bits := h.pick("3", "7", "20")
	switch shape {
	case "none":
	case "bits":
		h.line("%s %s : %s;", map[bool]string{true: "int", false: "long long"}[len(typ)%2 == 0], name, bits)
		h.probe("const struct $%s probe_bits_$%[1]s_%s = {.%[2]s = -1};", record, name)
	default:
		h.line("%s %s;", typ, strings.ReplaceAll(shape, "%", name))
		h.value("offset_"+record+name, fmt.Sprintf("offsetof(struct $%s, %s)", record, name))
		if !strings.Contains(typ, "$inner") { // which may grow, as the last member
			h.value("size_"+record+name, fmt.Sprintf("sizeof(((struct $%s *)0)->%s)", record, name))
		}
	}
}

func (h *header) parameter(name string) string {
	typ := h.pick("short", "int", "long", "int64_t", "void *", "float", "double", "long double", "$word", "vendor_id", "vendor_box")
	h.value(name, fmt.Sprintf("sizeof(%s) + 100 * _Generic(*(%[1]s *)0, float: 1, double: 1, long double: 1, default: 0)", typ))
	return typ
}

func (h *header) write() {
	h.line("#ifndef @H\n#define @H\n#include <limits.h>\n#include <stddef.h>\n#include <stdint.h>\n#include <vendor.h>")
	if h.system { // in a batch, <fcntl.h> comes from elsewhere, as it may in a program
		h.line("#include <errno.h>\n#include <setjmp.h>\n#include <signal.h>\n#include <stdio.h>\n#include <sys/stat.h>\n#include <sys/types.h>\n#include <time.h>")
	}
	h.line("#if %s\n#define @FEATURE\n#endif", strings.ReplaceAll(h.from(plainConditions, systemConditions), "FEATURE", "OTHER"))
	h.maybe(func() { h.line("typedef %s $word;", h.pick("short", "int", "long", "int64_t", "vendor_id")) })
	h.maybe(func() { h.line("#define @SLOTS (%s + 1)", h.number()) })
	h.value("slots", "@SLOTS")

	h.line("enum $kind {")
	for _, name := range []string{"RED", "GREEN", "BLUE"} {
		h.maybe(func() { h.line("@%s%s,", name, strings.ReplaceAll(h.pick("", " = %", " = -(int)%"), "%", h.number())) })
		h.value(name, "@"+name)
	}
	h.line("};")

	h.maybe(func() { h.line("#pragma pack(push, %s)", h.pick("8", "8", "16", "4", "1")) })
	h.line("struct $inner {\nuint32_t struct_size;")
	for _, name := range []string{"a", "b"} {
		h.maybe(func() { h.member("inner", name) })
	}
	h.line("};\n#pragma pack(pop)\nstruct $outer {\nchar first;")
	for _, name := range []string{"c", "d", "e"} {
		h.maybe(func() { h.member("outer", name, "struct $inner", "struct $inner", "struct $inner") })
	}
	h.line("};")
	h.value("outer", "sizeof(struct $outer)")

	h.maybe(func() {
		h.line("%s $call(struct $outer *, struct $inner *, %s);", h.parameter("result"), h.parameter("argument"))
	})
	h.maybe(func() { h.line("#define @STEP %s", h.number()) })
	h.maybe(func() {
		h.line("static inline long long $mix(int x) { return x %s %s; }", h.pick("+", "*", "^"), h.pick("@STEP", "@BLUE", "sizeof(struct $inner)", "offsetof(struct $outer, first)", "5"))
	})
	h.probe("long long probe_$mix(void) { return $mix(1001); }")
	h.line("%s\n#endif", h.pick("#undef @STEP", ""))
}

// releases returns a header and its edited self.
func releases(seed uint64) (before, after *header) {
	before = &header{seed: seed, edited: -1, system: seed%2 == 0}
	before.write()
	after = &header{seed: seed, edited: rand.New(rand.NewPCG(seed, seed)).IntN(before.choices), system: before.system}
	after.write()
	return before, after
}
