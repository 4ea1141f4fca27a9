package csystem

import (
	"cmp"
	"slices"
	"strings"

	"abikit/internal/spec"
)

// Scope is what the system has defined so far in one translation unit.
type Scope struct {
	Target *spec.Target

	included []string // the groups of each header, between spaces
	narrowed bool
}

// Presence says whether a target has a header.
type Presence int

// The answers to an #include.
const (
	Unlisted Presence = iota // it is no system header that the tables know
	Present
	Missing // only other targets have it
)

// Has looks for a header.
func (s *Scope) Has(name string) Presence {
	switch groups, ok := tableOf(s.Target).find(headerKey(name)); {
	case !ok:
		return Unlisted
	case groups == Absent:
		return Missing
	}
	return Present
}

// Include defines the macros of a header, if the target has it.
func (s *Scope) Include(name string) {
	groups, _ := tableOf(s.Target).find(headerKey(name))
	groups = " " + groups + " "
	if groups != "  " && !slices.Contains(s.included, groups) {
		s.included = append(s.included, groups)
	}
}

// Narrow notes that a feature-test macro may have hidden part of the headers.
func (s *Scope) Narrow() { s.narrowed = true }

// Narrows reports whether defining a macro may hide part of the system's headers.
func Narrows(name string) bool {
	switch name {
	case "_POSIX_SOURCE", "_POSIX_C_SOURCE", "_XOPEN_SOURCE", "_ISOC99_SOURCE", "_ISOC11_SOURCE", "WIN32_LEAN_AND_MEAN", "_WIN32_WINNT", "WINVER":
		return true
	}
	return false
}

// Macro is what the system says of a name in a condition.
type Macro struct {
	Defined  bool // unless something else is assumed
	Source   Source
	Value    int64
	Unsigned bool
	Valued   bool  // Value is known
	Oldest   int64 // of a [Version]: the least value that builds still have
}

// Source says what decides whether a macro is defined.
type Source int

// The sources.
const (
	NotSystem Source = iota // no compiler or system header has a say
	Target                  // the target settles it
	Version                 // it is defined, and another release of the compiler or library gives it another value
	Options                 // the compiler, its dialect or its options
	Headers                 // which system headers a program has included before, and how
)

// Macro looks a name up. The macros that the same headers define make a group.
func (s *Scope) Macro(name string) Macro {
	group, text := macro(s.Target, name)
	number, wideOnly := strings.CutSuffix(group, WideOnly)
	number = " " + number + " "
	switch {
	case group == Predefined, slices.ContainsFunc(s.included, func(groups string) bool { return strings.Contains(groups, number) }):
		value, ok := parseLiteral(text)
		m := Macro{Defined: true, Source: Target, Value: value.Int, Valued: ok && value.Kind == spec.IntLiteral}
		m.Unsigned = m.Valued && !s.Target.Scalar(value.Type).Signed
		if oldest, isVersion := versions[name]; isVersion {
			m.Source, m.Oldest = Version, cmp.Or(oldest, m.Value)
		} else if wideOnly && s.narrowed {
			m.Source = Headers
		}
		return m
	case group == ByOption || isBuildSwitch(name):
		return Macro{Source: Options}
	case group != "" && group != NoMacro:
		return Macro{Source: Headers}
	case isForeign(name):
		return Macro{Source: Target}
	}
	return Macro{}
}

// versions holds the oldest value of each version macro that is judged, or 0 for that of the table.
var versions = map[string]int64{
	"__STDC_VERSION__": 199901, "__GNUC__": 8, "_MSC_VER": 1920,
	"__GNUC_MINOR__": 0, "__GLIBC_MINOR__": 0, "_MSC_FULL_VER": 0, "__MINGW64_VERSION_MAJOR": 0, "_WIN32_WINNT": 0,
}

// isBuildSwitch reports whether builds pass a macro to choose among the system's own variants.
func isBuildSwitch(name string) bool {
	switch name {
	case "NDEBUG", "_DEBUG", "UNICODE", "_UNICODE", "_FILE_OFFSET_BITS", "_TIME_BITS":
		return true
	}
	return name[0] == '_' && strings.HasSuffix(name, "_SOURCE")
}

// foreign are the macros of other systems, compilers and tools that are not spelled __LIKE_THIS__.
const foreign = " ANDROID DOXYGEN Q_MOC_RUN RC_INVOKED SWIG VMS _AIX _ARCH_PPC _ARCH_PPC64 _CRAY _MIPS_SIM _SCO_DS _WIN32_WCE _XBOX __ARMCC_VERSION __ARM_EABI " +
	"__CC_ARM __DECC __HP_aCC __HP_cc __INTEL_COMPILER __INTEL_LLVM_COMPILER __PGI __SUNPRO_C __SUNPRO_CC __SVR4 __VMS __alpha __arm " +
	"__arm64 __hppa __hpux __i386 __ia64 __loongarch64 __mips __mips64 __powerpc __ppc __riscv __sgi __sparc __sun __sun4 __vxworks " +
	"__wasm hpux i386 macintosh sgi sun "

// isForeign reports whether only the compiler or the system of another target would define a macro.
func isForeign(name string) bool {
	if len(name) > 4 && strings.HasPrefix(name, "__") && strings.HasSuffix(name, "__") && !strings.HasSuffix(strings.ToUpper(name), "_H__") ||
		strings.HasPrefix(name, "_M_") || strings.Contains(foreign, " "+name+" ") {
		return true
	}
	return slices.ContainsFunc(spec.AllTargets, func(other *spec.Target) bool {
		group, _ := macro(other, name)
		return group == Predefined || group != "" && name[0] == '_'
	})
}
