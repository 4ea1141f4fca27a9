package spec

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
)

// PointerSize is the size and alignment of a pointer on every [Target].
const PointerSize = 8

// Target is a platform's C ABI, as one family of compilers implements it.
type Target struct {
	Name string // as GOOS/GOARCH, with the compiler where that is not GCC

	scalars          map[Scalar]ScalarInfo
	windows          bool
	msvc             bool
	unnamedBitsAlign bool // an unnamed bitfield raises its struct's alignment
}

func (t *Target) String() string { return t.Name }

// Windows reports whether t is Windows, with either compiler.
func (t *Target) Windows() bool { return t.windows }

// The supported targets.
var (
	LinuxAMD64 = &Target{
		Name:    "linux/amd64",
		scalars: dataModel{signedChar: true, long: 8, longDouble: 16, int64: "long", wchar: "int", vaList: 24}.scalars(),
	}
	LinuxARM64 = &Target{
		Name:             "linux/arm64",
		scalars:          dataModel{long: 8, longDouble: 16, int64: "long", wchar: "unsigned int", vaList: 32}.scalars(),
		unnamedBitsAlign: true,
	}
	WindowsAMD64 = &Target{Name: "windows/amd64", scalars: windowsModel(16, "short").scalars(), windows: true} // MinGW
	WindowsMSVC  = &Target{Name: "windows/amd64-msvc", scalars: windowsModel(8, "int").scalars(), windows: true, msvc: true}

	// Targets has one target for each platform. Generated code and snapshots know these.
	Targets = []*Target{LinuxAMD64, LinuxARM64, WindowsAMD64}

	// AllTargets are those that a review judges on.
	AllTargets = []*Target{LinuxAMD64, LinuxARM64, WindowsAMD64, WindowsMSVC}
)

func windowsModel(longDouble int, fast16 Scalar) dataModel {
	return dataModel{signedChar: true, long: 4, longDouble: longDouble, fast16: fast16, int64: "long long", wchar: "unsigned short", vaList: 8}
}

// VaList is the one [Scalar] that is not a number.
const VaList Scalar = "va_list"

// ScalarInfo is what a [Scalar] is on one target.
type ScalarInfo struct {
	Size, Align int
	Signed      bool
	Float       bool
	Canonical   Scalar // the built-in type behind it, such as "unsigned long" for size_t
}

// Integer reports whether it is an integer type, bool included.
func (i ScalarInfo) Integer() bool { return i.Size > 0 && !i.Float && i.Canonical != VaList }

// Scalar describes s. The result is zero unless s is [Scalar.Known].
func (t *Target) Scalar(s Scalar) ScalarInfo { return t.scalars[s] }

// Known reports whether the targets know a scalar by this spelling.
func (s Scalar) Known() bool { return LinuxAMD64.scalars[s].Size > 0 }

// Number describes a type that is a scalar or an enum behind its aliases.
func (t *Target) Number(typ *Type) (info ScalarInfo, ok bool) {
	typ = typ.Underlying()
	if enum := typ.Enum(); enum != nil {
		info = t.scalars[t.enumScalar(enum)]
	} else if typ.Kind == Basic && typ.Scalar != VaList {
		info = t.scalars[typ.Scalar]
	}
	return info, info.Size > 0
}

// enumScalar returns the integer type that holds e. MSVC cuts values down to fit an int.
func (t *Target) enumScalar(e *Enum) Scalar {
	if t.msvc && e.Base == "" {
		return "int"
	}
	return e.Scalar()
}

// Scalar returns the integer type that holds the enum on each of [Targets].
func (e *Enum) Scalar() Scalar {
	if e.Base != "" {
		return e.Base
	}
	var low, high int64
	for _, v := range e.Values {
		low, high = min(low, v.Value), max(high, v.Value)
	}
	switch {
	case low == 0 && high <= math.MaxUint32:
		return "unsigned int"
	case low == 0:
		return "unsigned long long"
	case low >= math.MinInt32 && high <= math.MaxInt32:
		return "int"
	}
	return "long long"
}

// dataModel holds the few choices in which the targets' scalars differ.
type dataModel struct {
	signedChar               bool
	long, longDouble, vaList int    // sizes
	fast16                   Scalar // on Windows
	int64, wchar             Scalar // the built-in types behind them
}

func (m dataModel) scalars() map[Scalar]ScalarInfo {
	all := map[Scalar]ScalarInfo{VaList: {Size: m.vaList, Align: PointerSize, Canonical: VaList}}
	builtin := func(s Scalar, size int, signed, float bool) {
		all[s] = ScalarInfo{Size: size, Align: size, Signed: signed, Float: float, Canonical: s}
	}
	unsigned := func(s Scalar) Scalar { return "unsigned " + Scalar(strings.TrimPrefix(string(s), "signed ")) }

	builtin("bool", 1, false, false)
	builtin("char", 1, m.signedChar, false)
	for s, size := range map[Scalar]int{"signed char": 1, "short": 2, "int": 4, "long": m.long, "long long": 8, "__int128": 16} {
		builtin(s, size, true, false)
		builtin(unsigned(s), size, false, false)
	}
	for s, size := range map[Scalar]int{"float": 4, "double": 8, "long double": m.longDouble} {
		builtin(s, size, true, true)
	}

	pair := func(name string, s Scalar) {
		all[Scalar(name)], all[Scalar("u"+name)] = all[s], all[unsigned(s)]
	}
	for bits, s := range map[int]Scalar{8: "signed char", 16: "short", 32: "int", 64: m.int64} {
		pair(fmt.Sprintf("int%d_t", bits), s)
		pair(fmt.Sprintf("int_least%d_t", bits), s)
		if m.long == 8 && bits > 8 { // glibc's fast types are as wide as a register
			s = "long"
		} else if bits == 16 {
			s = m.fast16
		}
		pair(fmt.Sprintf("int_fast%d_t", bits), s)
	}
	pair("intptr_t", m.int64)
	pair("intmax_t", m.int64)
	for name, s := range map[Scalar]Scalar{
		"size_t": unsigned(m.int64), "ssize_t": m.int64, "ptrdiff_t": m.int64, "time_t": m.int64, "off_t": "long",
		"wchar_t": m.wchar, "char16_t": "unsigned short", "char32_t": "unsigned int",
	} {
		all[name] = all[s]
	}
	return all
}

// Convert casts a number.
func (t *Target) Convert(l Literal, to Scalar) Literal {
	if l.Type == to && to == "int" && l.Int == int64(int32(l.Int)) { // as most are
		return Literal{Type: to, Int: l.Int}
	}
	info := t.Scalar(to)
	switch {
	case info.Float && l.Kind == IntLiteral && l.Huge():
		l.Float = float64(uint64(l.Int))
	case info.Float && l.Kind == IntLiteral:
		l.Float = float64(l.Int)
	case to == "bool" && l.IsTrue():
		l.Int = 1
	case l.Kind == FloatLiteral && l.Float >= 1<<63:
		l.Int = int64(uint64(l.Float))
	case l.Kind == FloatLiteral:
		l.Int = int64(l.Float)
	}
	if info.Float {
		if info.Size == 4 {
			l.Float = float64(float32(l.Float))
		}
		return Literal{Kind: FloatLiteral, Type: to, Float: l.Float}
	}
	spare := max(64-8*info.Size, 0)
	if info.Signed {
		return Literal{Type: to, Int: l.Int << spare >> spare}
	}
	return Literal{Type: to, Int: int64(uint64(l.Int) << spare >> spare)}
}

// Huge reports whether Int holds the bits of an unsigned number that is too large for it.
func (l Literal) Huge() bool { return l.Int < 0 && !LinuxAMD64.Scalar(l.Type).Signed }

// Scalars returns every scalar that [Scalar.Known] knows, sorted.
func Scalars() []Scalar { return slices.Sorted(maps.Keys(LinuxAMD64.scalars)) }

// IsTrue reports whether l is a number other than zero.
func (l Literal) IsTrue() bool { return l.Int != 0 || l.Float != 0 }
