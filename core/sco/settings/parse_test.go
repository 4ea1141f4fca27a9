package settings

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"abikit/core/sco/manifest"
)

// header makes the first declaration line 8.
const header = "id = p\nname = P\nversion = 1\napi = 1.1\nkind = lua\nentry = main.lua\n[settings]\n"

func parse(text string) ([]Setting, error) {
	m, err := manifest.Parse([]byte(header + text))
	if err != nil {
		return nil, err
	}
	return Parse(m.Settings)
}

func whole(n int64) *Value     { return &Value{Type: Int, Int: n} }
func decimal(f float64) *Value { return &Value{Type: Float, Float: f} }

var declarations = map[string]Setting{
	`s = bool`: {Type: Bool, Default: Value{Type: Bool}},
	`s=bool help "Take no damage" label "God ; mode" default true ; note`: {
		Type: Bool, Label: "God ; mode", Help: "Take no damage", Default: Value{Type: Bool, Bool: true}},
	"s\t=\tint\tdefault 5 min 1 max 10\t# note \"": {Type: Int, Default: *whole(5), Min: whole(1), Max: whole(10)},
	`s = int min 3`:                        {Type: Int, Default: *whole(3), Min: whole(3)},
	`s = int max -3`:                       {Type: Int, Default: *whole(-3), Max: whole(-3)},
	`s = int default "010"`:                {Type: Int, Default: *whole(10)},
	`s = int default -9223372036854775808`: {Type: Int, Default: *whole(-1 << 63)},
	`s = float default -2e-3`:              {Type: Float, Default: *decimal(-0.002)},
	`s = float min 60 max 120`:             {Type: Float, Default: *decimal(60), Min: decimal(60), Max: decimal(120)},
	`s = string default ""`:                {Type: String, Default: Value{Type: String}},
	`s = string default a#b=c;d`:           {Type: String, Default: Value{Type: String, Text: "a#b=c;d"}},
	`s = string default "Zoë" label help`:  {Type: String, Label: "help", Default: Value{Type: String, Text: "Zoë"}},
	`s = enum(a,b)`:                        {Type: Enum, Choices: []string{"a", "b"}, Default: Value{Type: Enum, Text: "a"}},
	`s = enum (a, b ) default b`:           {Type: Enum, Choices: []string{"a", "b"}, Default: Value{Type: Enum, Text: "b"}},
}

func TestDeclarations(t *testing.T) {
	for line, want := range declarations {
		want.Name = "s"
		if want.Label == "" {
			want.Label = "s"
		}
		for _, end := range []string{"", "\n", " \r\n"} {
			if got, err := parse(line + end); err != nil || !reflect.DeepEqual(got, []Setting{want}) {
				t.Errorf("%q: got %+v, %v\nwant %+v", line+end, got, err, want)
			}
		}
	}
}

var refusals = map[string]string{
	`s = int default 11 max 10`:           "default 11 is above max 10",
	`s = float default 0.5 min 1`:         "default 0.5 is below min 1",
	`s = int min 2 max 1`:                 "min 2 is above max 1",
	`s = int defualt 1`:                   "unknown field 'defualt'",
	`s = int min 1 min 1`:                 "min is given twice",
	`s = int min`:                         "min has no value",
	`s = string default #fff`:             "default has no value",
	`s = int label "Walk`:                 "label has an unclosed quote",
	`s = int label "a\"b"`:                "expected a space after the quoted label",
	`s = int label “Walk”`:                "label '“Walk”': only \"straight",
	`s = int label ""`:                    "label must be 1-63",
	`s = int label Walk speed`:            "unknown field 'speed'",
	`s =`:                                 "the type '' is not",
	`s = number`:                          "the type 'number' is not",
	`s = enum`:                            "the type 'enum' is not",
	`s = bool default 1`:                  "default '1' is not true or false",
	`s = bool min 0`:                      "min applies to int and float only",
	`s = int default 1.0`:                 "default '1.0' is not an integer",
	`s = int max 0x10`:                    "max '0x10' is not an integer",
	`s = int default 9223372036854775808`: "default '9223372036854775808' is not an integer",
	`s = float default .5`:                "default '.5' is not a plain decimal",
	`s = float default 5.`:                "default '5.' is not a plain decimal",
	`s = float default 1,5`:               "default '1,5' is not a plain decimal",
	`s = float min nan`:                   "min 'nan' is not a plain decimal",
	`s = float max inf`:                   "max 'inf' is not a plain decimal",
	`s = float max 1e999`:                 "max '1e999' is not a plain decimal",
	"s = string default \"a\x1b\"":        `default "a\x1b" is not printable`,
	"s = string default caf\xe9":          `default "caf\xe9" is not printable UTF-8`,
	`s = enum()`:                          "the choice '' must be",
	`s = enum(a,B)`:                       "the choice 'B' must be",
	`s = enum(a,a)`:                       "the choice 'a' is given twice",
	`s = enum(a,b`:                        "the enum's choices have no closing )",
	`s = enum(a)default a`:                "expected a space after the enum's )",
	`s = enum(a,b) default c`:             "default 'c' is not one of a, b",

	`s = enum(a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q)`: "more than 16 choices",
	"s = int label " + strings.Repeat("x", 64):    "label must be 1-63",
	"s = int help " + strings.Repeat("x", 256):    "help must be 1-255",
}

func TestRefusalsNameTheLineAndTheSetting(t *testing.T) {
	var many strings.Builder
	for i := range maxSettings + 1 {
		fmt.Fprintf(&many, "s%d = bool\n", i)
	}
	all := map[string]string{
		"speed int":             "line 8: expected a setting as name = type",
		"Speed = int":           "line 8: setting 'Speed': the name must be",
		"s = int\n\n;\ns = int": "line 11: setting 's': declared twice",
		many.String():           "line 40: setting 's32': more than 32 settings",

		"s = string default " + strings.Repeat("é", 128): "line 8: setting 's': default 'é",
	}
	for line, problem := range refusals {
		all[line] = "line 8: setting 's': " + problem
	}
	for text, want := range all {
		if _, err := parse(text); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v\nwant %s", text, err, want)
		}
	}
}

// Whatever is accepted has a default that its own declaration reads back.
func FuzzParse(f *testing.F) {
	for line := range declarations {
		f.Add(line)
	}
	for line := range refusals {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, text string) {
		all, _ := parse(text)
		for _, s := range all {
			if v, err := s.Parse(s.Default.String()); err != nil || v != s.Default {
				t.Errorf("the default %+v reads back as %+v, %v", s.Default, v, err)
			}
		}
	})
}
