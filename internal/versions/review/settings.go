package review

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"abikit/internal/lazy"
	"abikit/internal/sourcetree"
	"abikit/internal/spec"
	"abikit/internal/spec/cheader"
	"abikit/internal/spec/guess"
	"abikit/internal/versions/diff"
)

// SettingsName is what a project's file of [Settings] is called.
const SettingsName = "abi-review.yaml"

// Settings say what a review covers, and what it accepts. Paths are from the working folder.
type Settings struct {
	File        string   // where they were read from, if anywhere
	Headers     []Listed // what a side stands for if it names no file
	IncludeDirs []string // as -I
	Defines     []string // as -D
	Targets     []*spec.Target
	Exclude     []string // globs
	Version     guess.VersionMacros
	RequireBump bool
	FailOn      diff.Verdict // zero if not stated
	Waivers     []spec.Waiver
}

// Listed is a header, a folder of headers or a glob of them.
type Listed struct {
	Path string
	Pos  spec.Pos
}

// FindSettings reads the settings in the working folder or above it, up to the
// top of a git checkout. If there are none, it returns the zero value.
func FindSettings() (Settings, error) {
	top, _ := os.Stat(sourcetree.Checkout("."))
	for dir := "."; ; dir = filepath.Join(dir, "..") {
		s, err := LoadSettings(filepath.Join(dir, SettingsName))
		if !errors.Is(err, fs.ErrNotExist) {
			return s, err
		}
		// Outside a checkout, a stray file above must not loosen a review.
		if here, err := os.Stat(dir); top == nil || err != nil || os.SameFile(here, top) {
			return Settings{}, nil
		}
	}
}

// LoadSettings reads a file of settings. If it is at fault, the error is a [diag.Diagnostics].
func LoadSettings(file string) (Settings, error) {
	r := &settingsReader{yamlFile: yamlFile{name: file, rule: "bad-setting"}, Settings: Settings{File: file}}
	documents, err := r.read()
	if err != nil {
		return Settings{}, err
	}
	keys := map[string]func(*yaml.Node){
		"headers": r.each(r.header), "include": r.each(r.includeDir), "define": r.each(r.define), "targets": r.each(r.target),
		"exclude": r.each(r.exclusion), "version": r.version, "require-bump": r.requireBump, "fail-on": r.failOn,
		"waivers": func(n *yaml.Node) { r.Waivers = r.waivers(n) },
	}
	for _, root := range documents[min(1, len(documents)):] {
		r.fault(root, `remove the "---" above`, "a second YAML document starts here")
	}
	if len(documents) > 0 {
		r.mapping(documents[0], keys, "headers: [include]")
	}
	return r.Settings, r.faults.Err()
}

type settingsReader struct {
	yamlFile
	Settings
}

// mapping hands each of n's values to the reader of its key.
func (r *settingsReader) mapping(n *yaml.Node, keys map[string]func(*yaml.Node), example string) {
	if n.Kind != yaml.MappingNode {
		r.fault(n, "write them as in "+example, "expected keys with values")
		return
	}
	seen := map[string]int{}
	for pair := range slices.Chunk(n.Content, 2) {
		key, value := pair[0], pair[1]
		switch read := keys[key.Value]; {
		case read == nil:
			known := slices.Sorted(maps.Keys(keys))
			r.fault(key, suggest(key.Value, known, "use one of "+strings.Join(known, ", ")), "there is no key %q", key.Value)
		case seen[key.Value] > 0:
			r.fault(key, "join the two", "%s is already given on line %d", key.Value, seen[key.Value])
		case value.Tag != "!!null":
			read(value)
		}
		seen[key.Value] = key.Line
	}
}

// each reads a list of texts, or one text alone.
func (r *settingsReader) each(read func(*yaml.Node) (fix string, err error)) func(*yaml.Node) {
	return func(list *yaml.Node) {
		items := list.Content
		if list.Kind != yaml.SequenceNode {
			items = []*yaml.Node{list}
		}
		for _, n := range items {
			if n.Kind != yaml.ScalarNode || n.Value == "" || strings.HasPrefix(n.Tag, "!") && !strings.HasPrefix(n.Tag, "!!") {
				r.fault(n, `write a list such as [a, b], with double quotes around any text that holds : * ! or a bracket`, "expected plain text")
			} else if oddCharacter(n.Value) != "" {
				r.fault(n, "", "cannot read %q", n.Value)
			} else if fix, err := read(n); err != nil {
				r.fault(n, fix, "%v", err)
			}
		}
	}
}

// path resolves a path in the file, which starts from the file's folder on every system.
func (r *settingsReader) path(n *yaml.Node) string {
	path := filepath.FromSlash(strings.ReplaceAll(n.Value, `\`, "/"))
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(r.name), path)
}

func (r *settingsReader) header(n *yaml.Node) (string, error) {
	r.Headers = append(r.Headers, Listed{r.path(n), r.pos(n)})
	return globForm, CheckGlob(n.Value)
}

func (r *settingsReader) includeDir(n *yaml.Node) (string, error) {
	r.IncludeDirs = append(r.IncludeDirs, r.path(n))
	if strings.HasPrefix(n.Value, "-") {
		return "give the folder alone, with no -I", fmt.Errorf("%q is not a folder's name", n.Value)
	}
	return "", nil
}

func (r *settingsReader) define(n *yaml.Node) (string, error) {
	r.Defines = append(r.Defines, n.Value)
	if !cheader.IsDefine(n.Value) {
		return "write NAME or NAME=VALUE, with no -D", fmt.Errorf("%q is not a macro", n.Value)
	}
	return "", nil
}

func (r *settingsReader) target(n *yaml.Node) (string, error) {
	if err := r.AddTarget(n.Value); err != nil {
		return SuggestTarget(n.Value), err
	}
	return "", nil
}

func (r *settingsReader) exclusion(n *yaml.Node) (string, error) {
	r.Exclude = append(r.Exclude, n.Value)
	return globForm, CheckGlob(n.Value)
}

var macroName = lazy.Regexp(`^[A-Za-z_]\w*$`)

func (r *settingsReader) version(n *yaml.Node) {
	const form = "version: {major: X_MAJOR, minor: X_MINOR}, or version: {packed: X_VERSION}"
	name := func(into *string) func(*yaml.Node) {
		return func(n *yaml.Node) {
			*into = n.Value
			if !macroName().MatchString(n.Value) {
				r.fault(n, "name the macro that holds the number, as in "+form, "%q is not a macro's name", n.Value)
			}
		}
	}
	v, faults := &r.Version, len(r.faults)
	r.mapping(n, map[string]func(*yaml.Node){"major": name(&v.Major), "minor": name(&v.Minor), "packed": name(&v.Packed)}, form)
	if len(r.faults) == faults && (v.Major == "") != (v.Minor == "") {
		r.fault(n, "write "+form, "major and minor go together")
	}
}

func (r *settingsReader) requireBump(n *yaml.Node) {
	if n.Decode(&r.RequireBump) != nil {
		r.fault(n, "write true or false", "require-bump cannot be %q", n.Value)
	}
}

// Thresholds are the verdicts from which on a review may be made to fail.
var Thresholds = map[string]diff.Verdict{"breaking": diff.Breaking, "source": diff.Source}

func (r *settingsReader) failOn(n *yaml.Node) {
	r.FailOn = Thresholds[n.Value]
	if r.FailOn == diff.Same {
		r.fault(n, "write breaking or source", "fail-on cannot be %q", n.Value)
	}
}

// AddTarget adds the targets that name stands for: all whose names begin with
// it, so that "linux" is two of them.
func (s *Settings) AddTarget(name string) error {
	known := false
	for _, t := range spec.AllTargets {
		if t.Name == name || strings.HasPrefix(t.Name, name+"/") || strings.HasPrefix(t.Name, name+"-") {
			known = true
			s.Targets = append(s.Targets, t)
		}
	}
	if !known {
		return fmt.Errorf("there is no target %q", name)
	}
	s.Targets = slices.DeleteFunc(slices.Clone(spec.AllTargets), func(t *spec.Target) bool { return !slices.Contains(s.Targets, t) })
	return nil
}

// InReview returns the targets that a review under s judges.
func (s *Settings) InReview() []*spec.Target {
	if s.Targets == nil {
		return spec.AllTargets
	}
	return s.Targets
}

// TargetNames lists every target.
func TargetNames() (names []string) {
	for _, t := range spec.AllTargets {
		names = append(names, t.Name)
	}
	return names
}

// SuggestTarget words the way out of a mistyped target.
func SuggestTarget(name string) string {
	return suggest(name, TargetNames(), "use one of "+strings.Join(TargetNames(), ", "))
}
