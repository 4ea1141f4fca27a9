package standin

import (
	"fmt"
	"strconv"
	"strings"

	"abikit/internal/contract"
	"abikit/internal/spec"
	"abikit/sdk/go/cabi"
)

func isBool(v *contract.Value) bool {
	return v.Meaning == spec.Bool || v.Type.Underlying().Scalar == "bool"
}

// formatNumber gives the form that putNumber reads.
func formatNumber(c cell, minorBits int) string {
	info := scalarOf(c.Value)
	switch {
	case info.Size > wordSize:
		return "?"
	case info.Float && info.Size == 4:
		return strconv.FormatFloat(float64(cabi.Load[float32](c.at)), 'g', -1, 32)
	case info.Float:
		return strconv.FormatFloat(cabi.Load[float64](c.at), 'g', -1, 64)
	}
	n := c.int()
	switch {
	case isBool(c.Value) && (n == 0 || n == 1):
		return strconv.FormatBool(n == 1)
	case c.Meaning == spec.Packed:
		return cabi.Unpack(n, minorBits).String()
	case c.Enum != nil && enumerators(c.Enum, n) != "":
		return enumerators(c.Enum, n)
	case info.Signed:
		return strconv.FormatInt(n, 10)
	}
	return strconv.FormatUint(uint64(n), 10)
}

// enumerators names n, or returns "" if the enum cannot.
func enumerators(e *spec.Enum, n int64) string {
	var flags []string
	left := n
	for _, v := range e.Values {
		switch {
		case v.Role != spec.UsableValue:
		case v.Value == n:
			return v.Name
		case e.Flags && v.Value != 0 && left&v.Value == v.Value:
			flags, left = append(flags, v.Name), left&^v.Value
		}
	}
	if left != 0 {
		return ""
	}
	return strings.Join(flags, "|")
}

// putNumber stores a number, true or false, a version, or the spec's names joined by |.
func (e *encoder) putNumber(c cell, l literal) error {
	info := scalarOf(c.Value)
	wrong := fmt.Errorf("%s is no %s", l, c.Type)
	if l.kind != word {
		return wrong
	}
	if info.Float {
		f, err := strconv.ParseFloat(l.text, 64)
		if known, found := e.constants[l.text]; found && known.Kind != spec.TextLiteral {
			f, err = known.Float, nil
			if known.Kind == spec.IntLiteral {
				f = float64(known.Int)
			}
		}
		if c.setFloat(f); err != nil {
			return wrong
		}
		return nil
	}
	var n int64
	for part := range strings.SplitSeq(l.text, "|") {
		known, found := e.constants[part]
		version, noVersion := spec.ParseVersion(part)
		signed, notSigned := strconv.ParseInt(part, 0, 64)
		unsigned, notUnsigned := strconv.ParseUint(part, 0, 64)
		switch {
		case found && known.Kind == spec.IntLiteral:
			n |= known.Int
		case part == "true":
			n |= 1
		case part == "false":
		case c.Meaning == spec.Packed && noVersion == nil:
			n |= int64(cabi.Version(version).Pack(e.api.MinorBits))
		case info.Signed && notSigned == nil:
			n |= signed
		case !info.Signed && notUnsigned == nil:
			n |= int64(unsigned)
		default:
			return wrong
		}
	}
	if c.setInt(n); c.int() != n || info.Canonical == "bool" && n > 1 {
		return fmt.Errorf("%s is out of its range", l)
	}
	return nil
}

func (e *encoder) putBlankNumber(c cell) {
	switch version := e.version(e.api); c.Meaning {
	case spec.Packed:
		c.setInt(int64(version.Pack(e.api.MinorBits)))
	case spec.Major:
		c.setInt(int64(version.Major))
	case spec.Minor:
		c.setInt(int64(version.Minor))
	default:
		c.setSample(e.calling)
	}
}

// setSample stores what the spec suggests. A plain argument of a call is otherwise 1, and all else stays 0.
func (c cell) setSample(calling bool) {
	switch {
	case c.Example != nil && c.Example.Kind == spec.FloatLiteral:
		c.setFloat(c.Example.Float)
	case c.Example != nil:
		c.setInt(c.Example.Int)
	case c.Enum != nil && !c.Enum.Flags && len(c.Enum.Values) > 0:
		c.setInt(c.Enum.Values[0].Value)
	case calling && c.Place == nil && c.Meaning == spec.Plain && c.Enum == nil:
		c.setInt(1)
	}
}
