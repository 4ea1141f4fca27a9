package manifest

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"abikit/sdk/go/cabi"
)

// key is a line that a manifest may have above its sections.
type key struct {
	name    string
	example string // empty if the key is not needed by every kind
	set     func(m *Manifest, value string) error
}

var keys = []key{
	{"id", "hello", setID},
	{"name", "Hello", func(m *Manifest, v string) error { return setText(&m.Name, "name", v, maxText) }},
	{"version", "1.0.0", func(m *Manifest, v string) error { return setText(&m.Version, "version", v, maxVersion) }},
	{"author", "", func(m *Manifest, v string) error { return setText(&m.Author, "author", v, maxText) }},
	{"api", "1.0", setAPI},
	{"kind", "native", setKind},
	{"entry", "", setEntry},
	{"requires", "", setRequires},
}

const settingsSection = "[settings]"

// Parse reads the text of a plugin.ini. Its error is an [*Error].
func Parse(data []byte) (*Manifest, error) {
	if len(data) > MaxSize {
		return nil, &Error{Problem: "too big: the limit is 16 KiB"}
	}
	text := strings.TrimPrefix(string(data), "\ufeff")
	if strings.ContainsRune(text, 0) {
		return nil, &Error{Problem: "it holds NUL bytes, as UTF-16 does; save it as UTF-8"}
	}
	p := parser{seen: map[string]int{}}
	for line := range strings.Lines(text) {
		p.number++
		if err := p.line(strings.TrimSpace(line)); err != nil {
			return nil, &Error{p.number, err.Error()}
		}
	}
	if err := p.complete(); err != nil {
		return nil, err
	}
	return &p.manifest, nil
}

type parser struct {
	manifest Manifest
	number   int            // of the current line
	section  string         // the current one, with its brackets
	seen     map[string]int // the line of each known key, and of [settings]
}

func (p *parser) line(raw string) error {
	if strings.ContainsRune(raw, '\r') {
		return errors.New("a lone CR ends no line; save the file with LF or CRLF line ends")
	}
	text := withoutComment(raw)
	switch {
	case text == "":
	case text[0] == '[':
		return p.openSection(text)
	case p.section == "":
		return p.assign(text)
	case p.section == settingsSection:
		p.manifest.Settings = append(p.manifest.Settings, Line{p.number, raw})
	}
	return nil
}

func withoutComment(line string) string {
	afterSpace := true
	for i, r := range line {
		if afterSpace && (r == ';' || r == '#') {
			return strings.TrimSpace(line[:i])
		}
		afterSpace = unicode.IsSpace(r)
	}
	return line
}

func (p *parser) openSection(text string) error {
	name, closed := strings.CutSuffix(text[1:], "]")
	if !closed {
		return fmt.Errorf("expected a section as [name], found %s", Quote(text))
	}
	p.section = "[" + strings.ToLower(strings.TrimSpace(name)) + "]"
	if p.section == settingsSection {
		return p.once(settingsSection, "section")
	}
	p.warn("the section %s is ignored; the only one is %s", Quote(p.section), settingsSection)
	return nil
}

func (p *parser) assign(text string) error {
	name, value, ok := strings.Cut(text, "=")
	name = strings.ToLower(strings.TrimSpace(name))
	if !ok || name == "" {
		return fmt.Errorf("expected key = value, found %s", Quote(text))
	}
	// Unknown keys are ignored, so a known one with an invisible mark in it would vanish.
	if strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsGraphic(r) }) {
		return fmt.Errorf("the key %s holds an invisible character; type it again", Quote(name))
	}
	i := slices.IndexFunc(keys, func(k key) bool { return k.name == name })
	if i < 0 {
		p.warn("the key %s is ignored; the keys are %s", Quote(name), keyNames())
		return nil
	}
	if err := p.once(name, "key"); err != nil {
		return err
	}
	return keys[i].set(&p.manifest, strings.TrimSpace(value))
}

func keyNames() string {
	var names []string
	for _, k := range keys {
		names = append(names, k.name)
	}
	return strings.Join(names, ", ")
}

func (p *parser) warn(format string, args ...any) {
	p.manifest.Warnings = append(p.manifest.Warnings, Error{p.number, fmt.Sprintf(format, args...)})
}

func (p *parser) once(name, what string) error {
	if first, again := p.seen[name]; again {
		return fmt.Errorf("duplicate %s '%s', first given on line %d", what, name, first)
	}
	p.seen[name] = p.number
	return nil
}

// complete checks the rules that span lines.
func (p *parser) complete() *Error {
	for _, k := range keys {
		if k.example != "" && p.seen[k.name] == 0 {
			return p.missing(k.name, k.example)
		}
	}
	switch m := &p.manifest; {
	case m.Kind == Native && m.Entry == "":
		return p.missing("entry", m.ID+".dll")
	case m.Kind == Lua && m.Entry == "":
		return p.missing("entry", "main.lua")
	case m.Kind == Data && m.Entry != "":
		return &Error{p.seen["entry"], "a data pack has no entry"}
	case m.Kind == Data && len(m.Settings) > 0:
		return &Error{Problem: "a data pack has no settings"}
	}
	return nil
}

func (p *parser) missing(name, example string) *Error {
	problem := fmt.Sprintf("missing key '%s': add a line such as '%s = %s'", name, name, example)
	if p.section != "" {
		problem += " above the first [section]"
	}
	return &Error{Problem: problem}
}

func setID(m *Manifest, id string) error {
	switch {
	case !ValidID(id):
		return fmt.Errorf("id %s must be 1-%d characters of [a-z0-9_]", Quote(id), MaxID)
	case Reserved(id):
		return fmt.Errorf("id '%s' is reserved for the host", id)
	}
	m.ID = id
	return nil
}

func setText(field *string, name, value string, limit int) error {
	switch {
	case value == "" || len(value) > limit:
		return fmt.Errorf("%s must be 1-%d bytes, not %d", name, limit, len(value))
	case strings.ContainsFunc(value, unicode.IsControl):
		return fmt.Errorf("%s %s holds a control character", name, Quote(value))
	}
	*field = value
	return nil
}

func setAPI(m *Manifest, value string) error {
	var halves [2]int
	major, minor, _ := strings.Cut(value, ".")
	for i, digits := range []string{major, minor} {
		n, err := strconv.ParseUint(digits, 10, 16)
		if err != nil || len(digits) > 5 {
			return fmt.Errorf("api %s must be major.minor, such as 1.0, each at most 65535", Quote(value))
		}
		halves[i] = int(n)
	}
	m.API = cabi.Version{Major: halves[0], Minor: halves[1]}
	return nil
}

func setKind(m *Manifest, value string) error {
	m.Kind = Kind(value)
	if m.Kind != Native && m.Kind != Lua && m.Kind != Data {
		return fmt.Errorf("kind %s must be native, lua or data", Quote(value))
	}
	return nil
}

func setEntry(m *Manifest, value string) error {
	if value == "." || strings.Contains(value, "..") || strings.ContainsAny(value, `/\:*?"<>|`) {
		return fmt.Errorf(`entry %s must be a bare file name in the plugin's folder, without .. or any of / \ : * ? " < > |`, Quote(value))
	}
	return setText(&m.Entry, "entry", value, maxText)
}

func setRequires(m *Manifest, list string) error {
	if list == "" {
		return nil
	}
	for name := range strings.SplitSeq(list, ",") {
		switch name = strings.TrimSpace(name); {
		case name == "":
			return errors.New("requires has an empty name; remove the spare comma")
		case !ValidName(name):
			return fmt.Errorf("requires %s: a name is at most %d bytes of [a-z0-9_] parts joined by dots, and commas separate names", Quote(name), MaxDottedName)
		case slices.Contains(m.Requires, name):
			return fmt.Errorf("requires lists '%s' twice", name)
		case len(m.Requires) == MaxRequiresNames:
			return fmt.Errorf("requires lists more than %d names", MaxRequiresNames)
		}
		m.Requires = append(m.Requires, name)
	}
	return nil
}

// Quote shows a piece of the file in a message: short, and with nothing unprintable.
func Quote(text string) string {
	const limit = 80
	if utf8.RuneCountInString(text) > limit {
		text = string([]rune(text)[:limit]) + "..."
	}
	if utf8.ValidString(text) && !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }) {
		return "'" + text + "'"
	}
	return strconv.QuoteToASCII(text)
}
