// Package settings reads the [settings] section of plugin.ini and is the
// sco.settings service, which holds the values.
//
// The product writes them and plugins only read. A value is always one that its
// declaration permits, whatever was kept from an earlier run.
package settings

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"abikit/core/sco/manifest"
	"abikit/internal/lazy"
	"abikit/sdk/go/scoapi"
)

// Type is the kind of value that a setting holds, as plugin.ini spells it.
type Type string

// The five types.
const (
	Bool   Type = "bool"
	Int    Type = "int"
	Float  Type = "float"
	String Type = "string"
	Enum   Type = "enum"
)

// Limits of a declaration.
const (
	maxSettings   = 32
	maxChoices    = 16
	maxLabelChars = 63
	maxHelpChars  = 255
)

// Value is a setting's value. Only the field for its Type is set, so values
// compare with ==.
type Value struct {
	Type  Type
	Bool  bool
	Int   int64
	Float float64
	Text  string // of a string, or an enum's choice
}

// String returns the text that [Setting.Parse] reads back as v.
func (v Value) String() string {
	switch v.Type {
	case Bool:
		return strconv.FormatBool(v.Bool)
	case Int:
		return strconv.FormatInt(v.Int, 10)
	case Float:
		return strconv.FormatFloat(v.Float, 'g', -1, 64)
	}
	return v.Text
}

// below orders two numbers of one type.
func (v Value) below(w Value) bool { return v.Int < w.Int || v.Float < w.Float }

// Setting is one declaration of a [settings] section.
type Setting struct {
	Name     string
	Type     Type
	Label    string // the name, unless one was declared
	Help     string
	Default  Value
	Min, Max *Value   // nil if unbounded
	Choices  []string // of an enum
}

// Parse reads text as a value that the declaration permits.
func (s *Setting) Parse(text string) (Value, error) {
	v, err := s.parseType(text)
	switch {
	case err != nil:
		return Value{}, err
	case s.Min != nil && v.below(*s.Min):
		return Value{}, fmt.Errorf("%s is below min %s", v, s.Min)
	case s.Max != nil && s.Max.below(v):
		return Value{}, fmt.Errorf("%s is above max %s", v, s.Max)
	}
	return v, nil
}

var (
	integerForm = lazy.Regexp(`^-?[0-9]+$`)
	floatForm   = lazy.Regexp(`^-?[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]+)?$`)
)

// parseType reads text as a value of the setting's type, whatever its range.
func (s *Setting) parseType(text string) (v Value, err error) {
	v.Type = s.Type
	want := ""
	switch s.Type {
	case Bool:
		v.Bool = text == "true"
		if !v.Bool && text != "false" {
			want = "true or false"
		}
	case Int:
		v.Int, err = strconv.ParseInt(text, 10, 64)
		if err != nil || !integerForm().MatchString(text) {
			want = "an integer of 64 bits, such as -12"
		}
	case Float:
		v.Float, err = strconv.ParseFloat(text, 64)
		if err != nil || !floatForm().MatchString(text) {
			want = "a plain decimal number, such as 1.5 or -2e-3"
		}
	case String:
		v.Text = text
		if len(text) > scoapi.SettingsMaxString || !printable(text) {
			want = fmt.Sprintf("printable UTF-8 text of at most %d bytes", scoapi.SettingsMaxString)
		}
	case Enum:
		v.Text = text
		if !slices.Contains(s.Choices, text) {
			want = "one of " + strings.Join(s.Choices, ", ")
		}
	}
	if want != "" {
		return Value{}, fmt.Errorf("%s is not %s", manifest.Quote(text), want)
	}
	return v, nil
}

// implicitDefault is the default of a declaration that gives none.
func (s *Setting) implicitDefault() Value {
	zero := Value{Type: s.Type}
	switch {
	case s.Type == Enum:
		zero.Text = s.Choices[0]
	case s.Min != nil && zero.below(*s.Min):
		return *s.Min
	case s.Max != nil && s.Max.below(zero):
		return *s.Max
	}
	return zero
}

func printable(text string) bool {
	return utf8.ValidString(text) && !strings.ContainsFunc(text, unicode.IsControl)
}
