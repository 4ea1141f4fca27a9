// Package csystem says what each target's compiler and system headers define:
// which headers exist, their macros and constants, and their types.
//
// The facts were taken from real compilers by the program in ./generate, so an
// answer never depends on the machine that asks. A table is sorted text that is
// searched where it lies, and costs nothing until a name is looked up.
package csystem

//go:generate go run ./generate

import (
	_ "embed"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"abikit/internal/spec"
)

// table is lines of a key and its fields, parted by tabs and sorted by key:
//
//	<errno.h>     3 8             the groups of macros that a header defines, or - if it is missing
//	EAGAIN        8     int 11    a macro's group (see [Scope.Macro]), and its type and value if it has one
//	type pid_t    int             a type that is another
//	type jmp_buf  200 8           a type of its own, with its size and alignment
type table string

var (
	//go:embed facts/linux-amd64.txt
	linuxAMD64 table
	//go:embed facts/linux-arm64.txt
	linuxARM64 table
	//go:embed facts/windows-amd64.txt
	windowsAMD64 table
	//go:embed facts/windows-amd64-msvc.txt
	windowsMSVC table // only the compiler's macros; MinGW's headers stand in for Microsoft's
)

// What stands in the place of a macro's group number.
const (
	Predefined = "compiler" // the compiler defines it
	ByOption   = "option"   // some option, another dialect or another compiler does
	ByFeature  = "feature"  // many builds define it, as when a feature-test macro asks a header to
	NoMacro    = "enum"     // it is an enumerator

	// WideOnly follows the number of a macro that a feature-test macro can hide.
	WideOnly = "*"
	// Absent is what a missing header has for groups.
	Absent = "-"
)

func (t table) find(key string) (fields string, ok bool) {
	for rest := string(t); rest != ""; {
		start := strings.LastIndexByte(rest[:len(rest)/2], '\n') + 1
		line, after, _ := strings.Cut(rest[start:], "\n")
		switch name, fields, _ := strings.Cut(line, "\t"); {
		case name == key:
			return fields, true
		case name < key:
			rest = after
		default:
			rest = rest[:start]
		}
	}
	return "", false
}

func tableOf(target *spec.Target) table {
	switch target {
	case spec.LinuxAMD64:
		return linuxAMD64
	case spec.LinuxARM64:
		return linuxARM64
	}
	return windowsAMD64
}

// macro returns the group and the value that the target's table has for name.
func macro(target *spec.Target, name string) (group, value string) {
	fields, _ := tableOf(target).find(name)
	group, value, _ = strings.Cut(fields, "\t")
	if target != spec.WindowsMSVC {
		return group, value
	}
	if own, ok := windowsMSVC.find(name); ok {
		group, value, _ = strings.Cut(own, "\t")
	} else if group == Predefined || group == ByOption || strings.Contains(strings.ToUpper(name), "MINGW") {
		return "", ""
	}
	return group, value
}

// Constant returns the value of a system macro or enumerator, whichever header defines it.
func Constant(target *spec.Target, name string) (spec.Literal, bool) {
	_, value := macro(target, name)
	return parseLiteral(value)
}

func parseLiteral(text string) (spec.Literal, bool) {
	i := strings.LastIndexByte(text, ' ')
	if i < 0 {
		return spec.Literal{}, false
	}
	value := spec.Literal{Type: spec.Scalar(text[:i])}
	if spec.LinuxAMD64.Scalar(value.Type).Float {
		value.Kind = spec.FloatLiteral
		value.Float, _ = strconv.ParseFloat(text[i+1:], 64)
		return value, !math.IsNaN(value.Float)
	}
	value.Int, _ = strconv.ParseInt(text[i+1:], 10, 64)
	return value, true
}

// Type is a system header's type.
type Type struct {
	Same        string // the type that it is, as in "const char *"; empty for one of its own
	Size, Align int    // of one of its own; 0 if it is incomplete
}

// TypeNamed looks up a typedef name, or a tag after its keyword.
func TypeNamed(target *spec.Target, name string) (t Type, ok bool) {
	fields, ok := tableOf(target).find("type " + name)
	if _, err := fmt.Sscan(fields, &t.Size, &t.Align); err != nil {
		t.Same = fields
	}
	return t, ok
}

// IsHeader reports whether name, as in <name>, comes with the compiler of some target.
func IsHeader(name string) bool {
	_, ok := linuxAMD64.find(headerKey(name))
	return ok
}

// IsMacro reports whether the compiler or a header of some target may define name.
func IsMacro(name string) bool {
	return slices.ContainsFunc(spec.Targets, func(target *spec.Target) bool {
		group, _ := macro(target, name)
		return group != ""
	})
}

func headerKey(name string) string { return "<" + strings.ToLower(name) + ">" }
