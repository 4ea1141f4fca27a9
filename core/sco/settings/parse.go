package settings

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"abikit/core/sco/manifest"
)

// Parse reads the declarations of a manifest's [settings] section. Its error is
// a [*manifest.Error] that names the line and the setting.
func Parse(lines []manifest.Line) ([]Setting, error) {
	var all []Setting
	for _, line := range lines {
		name, rest, ok := strings.Cut(line.Text, "=")
		if !ok {
			problem := "expected a setting as name = type, found " + manifest.Quote(line.Text)
			return nil, &manifest.Error{Line: line.Number, Problem: problem}
		}
		s := Setting{Name: strings.TrimSpace(name)}
		var err error
		switch {
		case !manifest.ValidID(s.Name):
			err = fmt.Errorf("the name must be 1-%d characters of [a-z0-9_]", manifest.MaxID)
		case slices.ContainsFunc(all, func(other Setting) bool { return other.Name == s.Name }):
			err = errors.New("declared twice")
		case len(all) == maxSettings:
			err = fmt.Errorf("more than %d settings", maxSettings)
		default:
			err = s.declare(rest)
		}
		if err != nil {
			return nil, &manifest.Error{Line: line.Number, Problem: fmt.Sprintf("setting %s: %v", manifest.Quote(s.Name), err)}
		}
		all = append(all, s)
	}
	return all, nil
}

// declare fills s in from the text after the equals sign.
func (s *Setting) declare(text string) error {
	text, err := s.readType(trimLeft(text))
	if err != nil {
		return err
	}
	fields, err := readFields(text)
	if err != nil {
		return err
	}
	s.Min, err = s.bound("min", fields)
	if err != nil {
		return err
	}
	s.Max, err = s.bound("max", fields)
	if err != nil {
		return err
	}
	if s.Min != nil && s.Max != nil && s.Max.below(*s.Min) {
		return fmt.Errorf("min %s is above max %s", s.Min, s.Max)
	}
	s.Default = s.implicitDefault()
	if text, given := fields["default"]; given {
		s.Default, err = s.Parse(text)
		if err != nil {
			return fmt.Errorf("default %w", err)
		}
	}
	s.Label, err = prose("label", fields, maxLabelChars, s.Name)
	if err != nil {
		return err
	}
	s.Help, err = prose("help", fields, maxHelpChars, "")
	return err
}

// readType reads the type that text starts with and returns what follows it.
func (s *Setting) readType(text string) (rest string, err error) {
	if after, ok := strings.CutPrefix(text, string(Enum)); ok {
		if list, ok := strings.CutPrefix(trimLeft(after), "("); ok {
			s.Type = Enum
			return s.readChoices(list)
		}
	}
	word, rest := cutWord(text)
	s.Type = Type(word)
	if !slices.Contains([]Type{Bool, Int, Float, String}, s.Type) {
		return "", fmt.Errorf("the type %s is not bool, int, float, string or enum(a,b,c)", manifest.Quote(word))
	}
	return rest, nil
}

func (s *Setting) readChoices(text string) (rest string, err error) {
	list, rest, closed := strings.Cut(text, ")")
	if !closed {
		return "", errors.New("the enum's choices have no closing )")
	}
	for choice := range strings.SplitSeq(list, ",") {
		switch choice = strings.TrimSpace(choice); {
		case !manifest.ValidID(choice):
			return "", fmt.Errorf("the choice %s must be 1-%d characters of [a-z0-9_]", manifest.Quote(choice), manifest.MaxID)
		case slices.Contains(s.Choices, choice):
			return "", fmt.Errorf("the choice '%s' is given twice", choice)
		case len(s.Choices) == maxChoices:
			return "", fmt.Errorf("more than %d choices", maxChoices)
		}
		s.Choices = append(s.Choices, choice)
	}
	return rest, needSpace(rest, "the enum's )")
}

var fieldNames = []string{"default", "min", "max", "label", "help"}

// readFields reads "field value" pairs up to the end of text or a comment.
func readFields(text string) (map[string]string, error) {
	fields := map[string]string{}
	for text = trimLeft(text); !atEnd(text); text = trimLeft(text) {
		name, rest := cutWord(text)
		if !slices.Contains(fieldNames, name) {
			return nil, fmt.Errorf("unknown field %s; the fields are %s, and a value with spaces needs \"straight double quotes\"",
				manifest.Quote(name), strings.Join(fieldNames, ", "))
		}
		if _, again := fields[name]; again {
			return nil, fmt.Errorf("%s is given twice", name)
		}
		var err error
		fields[name], text, err = readValue(name, trimLeft(rest))
		if err != nil {
			return nil, err
		}
	}
	return fields, nil
}

func readValue(field, text string) (value, rest string, err error) {
	if atEnd(text) {
		return "", "", fmt.Errorf("%s has no value", field)
	}
	if quoted, ok := strings.CutPrefix(text, `"`); ok {
		value, rest, closed := strings.Cut(quoted, `"`)
		if !closed {
			return "", "", fmt.Errorf("%s has an unclosed quote", field)
		}
		return value, rest, needSpace(rest, "the quoted "+field+" (there are no escapes)")
	}
	value, rest = cutWord(text)
	if strings.Contains(value, `"`) || strings.HasPrefix(value, "“") {
		return "", "", fmt.Errorf("%s %s: only \"straight double quotes\" around the whole value quote it", field, manifest.Quote(value))
	}
	return value, rest, nil
}

func (s *Setting) bound(field string, fields map[string]string) (*Value, error) {
	text, given := fields[field]
	if !given {
		return nil, nil
	}
	if s.Type != Int && s.Type != Float {
		return nil, fmt.Errorf("%s applies to int and float only, not to %s", field, s.Type)
	}
	v, err := s.parseType(text)
	if err != nil {
		return nil, fmt.Errorf("%s %w", field, err)
	}
	return &v, nil
}

// prose returns a field that a player reads, or otherwise if it is not given.
func prose(field string, fields map[string]string, limit int, otherwise string) (string, error) {
	text, given := fields[field]
	if !given {
		return otherwise, nil
	}
	if text == "" || utf8.RuneCountInString(text) > limit || !printable(text) {
		return "", fmt.Errorf("%s must be 1-%d printable characters in UTF-8", field, limit)
	}
	return text, nil
}

func needSpace(rest, after string) error {
	word, _ := cutWord(rest)
	if word != "" {
		return fmt.Errorf("expected a space after %s, found %s", after, manifest.Quote(word))
	}
	return nil
}

// atEnd reports whether text, which follows a space, is empty or a comment.
func atEnd(text string) bool { return text == "" || text[0] == ';' || text[0] == '#' }

func trimLeft(text string) string { return strings.TrimLeftFunc(text, unicode.IsSpace) }

func cutWord(text string) (word, rest string) {
	if i := strings.IndexFunc(text, unicode.IsSpace); i >= 0 {
		return text[:i], text[i:]
	}
	return text, ""
}
