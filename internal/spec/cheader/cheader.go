// Package cheader reads C headers into the model of package spec, with no C
// compiler or system header installed.
//
// A header is preprocessed, split into declarations, and parsed straight into
// the model. Nothing is dropped: a declaration that cannot be parsed or
// represented becomes a [spec.Unsupported], and the rest is still read.
//
// [Read] takes what it cannot know for unsupported. [Open] gives a review more:
// it assumes what it cannot know, says what it assumed, and can read again
// under other assumptions.
package cheader

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"abikit/internal/clex"
	"abikit/internal/cpp"
	"abikit/internal/csystem"
	"abikit/internal/lazy"
	"abikit/internal/spec"
	"abikit/internal/spec/guess"
)

// Options say where headers and their includes come from.
type Options struct {
	// ReadFile returns the file at a slash-separated path, such as one of a git
	// revision. If it is nil, files come from the operating system.
	ReadFile func(path string) ([]byte, error)

	// Find, if set, takes the place of IncludeDirs. It is asked first about each
	// #include in the project's file from, and returns the path of the project's
	// file that is meant, or "" if the project has none. An error ends the reading.
	Find func(name string, quoted bool, from string) (path string, err error)

	// Template, if set, returns the text that a build makes the named header from, or "".
	Template func(name string) string

	IncludeDirs []string // as -I
	Defines     []string // as -D: NAME or NAME=VALUE
}

// Read reads the headers at paths as one translation unit, once for each
// target. Each result holds one API. Targets for which the headers cannot
// differ share one *spec.Spec.
func Read(paths []string, opts Options, targets ...*spec.Target) ([]*spec.Spec, error) {
	_, parses, err := newHeaders(paths, opts, plain).read(Assumed{}, targets)
	if err != nil {
		return nil, err
	}
	specs := make([]*spec.Spec, len(parses))
	for i, p := range parses {
		specs[i] = p.spec
	}
	return specs, nil
}

// IsSystemHeader reports whether name, as in <name>, is a header that a target's compiler comes with.
func IsSystemHeader(name string) bool { return csystem.IsHeader(name) }

// Headers is one translation unit, whose files are read and split into tokens
// only once. It is not safe for concurrent use.
type Headers struct {
	files   *cpp.Files
	paths   []string
	defines []string
	mode    mode
	usual   []*parse // those of the first reading
	recent  []*parse // the last few others, since different assumptions often give the same tokens
}

// mode is what the headers are read for.
type mode int

const (
	plain    mode = iota
	verbatim      // also keep what is no part of the API, but that C kept as text may need
	assuming      // go on where plain gives up, by assuming sizes and values
)

// parse is the model of one unit, with the converter that knows where each declaration came from.
type parse struct {
	*converter
	spec *spec.Spec
}

func newHeaders(paths []string, opts Options, mode mode) *Headers {
	files := &cpp.Files{Read: opts.ReadFile, Find: opts.Find, Template: opts.Template, IncludeDirs: opts.IncludeDirs}
	if opts.ReadFile == nil {
		files.Read = readFile
	}
	return &Headers{files: files, paths: paths, defines: opts.Defines, mode: mode}
}

// read repeats only the steps whose input differs from what has been done.
func (h *Headers) read(assumed Assumed, targets []*spec.Target) ([]*cpp.Unit, []*parse, error) {
	units, err := h.preprocess(assumed.Macros, targets)
	if err != nil {
		return nil, nil, err
	}
	cplusplus := assumed.Macros[cpp.CPlusPlus].Defined
	recent := slices.DeleteFunc(slices.Clone(h.recent), func(p *parse) bool { return p.cplusplus != cplusplus })
	parses, earlier := make([]*parse, len(targets)), slices.Concat(h.usual, recent)
	fresh := len(earlier)
	for i, target := range targets {
		known := slices.IndexFunc(earlier, func(p *parse) bool {
			return slices.Contains(p.targets, target) && (p.sizes == assumed.Sizes || p.assumed == nil) && h.sameUnit(p.unit, units[i])
		})
		if known < 0 {
			var alike []*spec.Target
			for j := i; j < len(targets); j++ {
				if h.sameUnit(units[i], units[j]) {
					alike = append(alike, targets[j])
				}
			}
			p, err := h.parse(units[i], alike, assumed)
			if err != nil {
				return nil, nil, err
			}
			known, earlier = len(earlier), append(earlier, p)
		}
		parses[i] = earlier[known]
	}
	if h.usual == nil {
		h.usual = earlier
	} else {
		const kept = 8
		h.recent = append(h.recent, earlier[fresh:]...)
		h.recent = slices.Delete(h.recent, 0, max(len(h.recent)-kept, 0))
	}
	return units, parses, nil
}

var definePattern = lazy.Regexp(`^[A-Za-z_]\w*(\([\w\s,.]*\))?(=.*)?$`)

// IsDefine reports whether text may stand in [Options.Defines].
func IsDefine(text string) bool { return definePattern().MatchString(text) }

func (h *Headers) preprocess(assume cpp.Assumptions, targets []*spec.Target) ([]*cpp.Unit, error) {
	if len(h.paths) == 0 {
		return nil, errors.New("no header to read")
	}
	env := cpp.Env{Assume: assume, Defines: "#define ABIKIT_DECLARATIONS_ONLY 1\n"}
	for _, define := range h.defines {
		if !IsDefine(define) {
			return nil, fmt.Errorf("-D %q: want NAME or NAME=VALUE", define)
		}
		name, value, hasValue := strings.Cut(define, "=")
		if !hasValue {
			value = "1"
		}
		env.Defines += "#define " + name + " " + value + "\n"
	}
	var units []*cpp.Unit
	for _, env.Target = range targets {
		if i := slices.IndexFunc(units, func(u *cpp.Unit) bool { return u.Serves(env.Target) }); i >= 0 {
			units = append(units, units[i])
			continue
		}
		unit, err := cpp.Run(h.files, env, h.paths)
		if err != nil {
			return nil, err
		}
		units = append(units, unit)
	}
	return units, nil
}

// parse models a unit for the first of targets, and for those of the rest that would get the same.
func (h *Headers) parse(unit *cpp.Unit, targets []*spec.Target, assumed Assumed) (*parse, error) {
	p, err := newProgram(h.files, unit, h.mode, assumed.Macros[cpp.CPlusPlus].Defined)
	if err != nil {
		return nil, err
	}
	c, name := newConverter(p, targets, assumed.Sizes), filepath.Base(h.paths[0])
	decls, err := c.convert()
	if err != nil {
		return nil, err
	}
	api := &spec.API{
		Name:     strings.TrimSuffix(name, filepath.Ext(name)),
		Pos:      spec.Pos{File: unit.Files[0]},
		Header:   name,
		Includes: unit.System,
		Decls:    decls,
	}
	guess.Apply(api)
	return &parse{c, &spec.Spec{APIs: []*spec.API{api}}}, nil
}

func (h *Headers) sameUnit(a, b *cpp.Unit) bool {
	sameToken := func(s, t clex.Token) bool { return s.At == t.At && s.Text == t.Text }
	return a == b || slices.EqualFunc(a.Tokens, b.Tokens, sameToken) && slices.Equal(a.Packs, b.Packs) && slices.Equal(a.Linkages, b.Linkages) &&
		slices.Equal(h.mode.gaps(a), h.mode.gaps(b)) && (h.mode != verbatim || slices.Equal(a.System, b.System)) &&
		slices.EqualFunc(h.mode.macros(a), h.mode.macros(b), func(m, n *cpp.Macro) bool {
			return m.Start == n.Start && slices.EqualFunc(m.Expansion, n.Expansion, sameToken)
		})
}

// gaps returns those that the model holds.
func (m mode) gaps(unit *cpp.Unit) []cpp.Gap {
	return slices.DeleteFunc(slices.Clone(unit.Gaps), func(g cpp.Gap) bool {
		return g.Kind == cpp.Harmless || m == assuming && g.Kind != cpp.Unmodelled
	})
}

// macros returns those that the model holds.
func (m mode) macros(unit *cpp.Unit) []*cpp.Macro {
	if m == verbatim {
		return unit.Macros
	}
	return slices.DeleteFunc(slices.Clone(unit.Macros), isEmpty)
}

// isEmpty matches switches and hooks for attributes, which show in the declarations.
func isEmpty(m *cpp.Macro) bool { return !m.Function && len(m.Expansion) == 0 }

// readFile is os.ReadFile with a bound, since an include may name a device.
func readFile(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	if info, err := f.Stat(); err == nil && info.Mode().IsRegular() && info.Size() <= cpp.MaxBytes {
		data := make([]byte, info.Size())
		if _, err := io.ReadFull(f, data); err != nil {
			return nil, fmt.Errorf("read %s: %w", path, err)
		}
		return data, nil
	}
	return io.ReadAll(io.LimitReader(f, cpp.MaxBytes+1))
}
