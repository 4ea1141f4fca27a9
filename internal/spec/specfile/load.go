// Package specfile reads and writes the YAML form of a [spec.Spec]. What it loads is
// linked and valid; a faulty file gives all its errors at once, each with its place.
package specfile

import (
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"abikit/internal/spec"
	"abikit/internal/spec/diag"

	"gopkg.in/yaml.v3"
)

// Format is the version of the spec format that this package reads and writes.
const Format = 1

// The limits past which a spec is refused.
const (
	MaxBytes    = 16 << 20  // of all its files together
	MaxAPIs     = 256       // in one spec
	MaxNesting  = 64        // of YAML, of a type or an expression, and of aliases
	MaxTypeSize = 1<<31 - 1 // in bytes
)

// Load reads the spec in the named file, and the files that it lists. If the
// spec is at fault, the error is a [Diagnostics].
func Load(file string) (*spec.Spec, error) { return Importer(nil).Load(file) }

// Load is like the function [Load], for a spec that may describe headers.
func (imp Importer) Load(file string) (*spec.Spec, error) {
	return load(file, &loader{
		importer: imp,
		open:     func(name string) (fs.File, error) { return os.Open(name) },
		beside:   func(name string) string { return filepath.Join(filepath.Dir(file), filepath.FromSlash(name)) },
	})
}

// LoadFS is like [Load] for a file in fsys.
func LoadFS(fsys fs.FS, file string) (*spec.Spec, error) { return Importer(nil).LoadFS(fsys, file) }

// LoadFS is like [Importer.Load] for a file in fsys.
func (imp Importer) LoadFS(fsys fs.FS, file string) (*spec.Spec, error) {
	return load(file, &loader{
		importer: imp,
		open:     fsys.Open,
		beside:   func(name string) string { return path.Join(path.Dir(file), name) },
	})
}

// Parse is like [Load] for a spec that lists no other file. Positions carry name.
func Parse(name string, data []byte) (*spec.Spec, error) {
	l := &loader{
		open:   func(string) (fs.File, error) { return nil, fs.ErrNotExist },
		beside: func(name string) string { return name },
	}
	return l.run(name, data)
}

// loader turns files into a linked model.
type loader struct {
	diag.Report
	open   func(name string) (fs.File, error)
	beside func(name string) string // the path of a file that the spec lists
	bytes  int                      // read so far

	importer  Importer
	described map[spec.Pos]string // what a header declares, by the place of its meaning

	spec        spec.Spec
	apis        map[string]*apiLoader
	names, tags map[string]*symbol // C's two namespaces
	symbols     map[spec.Decl]*symbol
	values      map[*spec.EnumValue]*symbol
	lineage     *lineage
	layout      *spec.Layout // holds only structs that are complete
}

func load(file string, l *loader) (*spec.Spec, error) {
	data, err := l.read(file)
	if err != nil {
		return nil, err
	}
	return l.run(file, data)
}

// read stops just past the limit, which admit then reports.
func (l *loader) read(name string) ([]byte, error) {
	f, err := l.open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, int64(MaxBytes-l.bytes+1)))
}

func (l *loader) admit(name string, data []byte) bool {
	if l.bytes+len(data) > MaxBytes {
		l.Errorf(spec.Pos{File: name, Line: 1, Column: 1}, pastLimit, "the spec is larger than %d MiB", MaxBytes>>20).Advise("check that this is the right file, or split the APIs over several specs")
		return false
	}
	l.bytes += len(data)
	return true
}

func (l *loader) run(name string, data []byte) (*spec.Spec, error) {
	l.apis, l.symbols, l.values = map[string]*apiLoader{}, map[spec.Decl]*symbol{}, map[*spec.EnumValue]*symbol{}
	l.names, l.tags = map[string]*symbol{}, map[string]*symbol{}
	l.layout, l.described = spec.NewLayout(spec.LinuxAMD64), map[spec.Pos]string{}
	if file := (source{&l.Report, name}); l.admit(name, data) {
		if root := parseYAML(file, data); root != nil && file.knownFormat(root) {
			l.root(file, root)
		}
	}
	if len(l.Found) > 0 {
		l.citeHeaders()
		return nil, l.Sorted()
	}
	return new(l.spec), nil // a copy, so that the YAML can be collected
}

func (s source) knownFormat(root *yaml.Node) bool {
	e := entry{source: s, node: root}
	format := e.number("format", 1, 1<<16, Format)
	if format > Format {
		s.Errorf(e.at("format"), badValue, "the spec has format %d, and this program reads format %d", format, Format).Advise("use a newer abikit")
	}
	return format == Format
}

func (l *loader) root(file source, n *yaml.Node) {
	if lookup(n, "apis") == nil {
		e := file.entry(n, loneAPIShape)
		l.spec.Output = e.output()
		l.link([]entry{e})
		return
	}
	e := file.entry(n, rootShape)
	l.spec.Output = e.output()
	list := e.list("apis")
	switch {
	case len(list) == 0:
		l.Errorf(e.at("apis"), badValue, "the spec has no API").Advise("list a file name, or write an API in place")
	case len(list) > MaxAPIs:
		l.Errorf(e.at("apis"), pastLimit, "the spec has more than %d APIs", MaxAPIs).Advise("split them over several specs")
	default:
		l.link(l.apiEntries(file, list))
	}
}

func (e entry) output() spec.Output {
	out := defaultOutput
	if n := e.get("output"); n != nil {
		e := e.entry(n, outputShape)
		for i, p := range outputPaths(&out) {
			*p = e.optional(outputShape.keys[i], pathForm, *p)
		}
		if e.has("languages") {
			out.Languages = e.languages()
		}
	}
	return out
}

func (e entry) languages() (set spec.Languages) {
	for _, n := range e.list("languages") {
		text, ok := e.scalar(n, "a language")
		if l, known := spec.ParseLanguage(text); known {
			set = set.With(l)
		} else if ok {
			e.Errorf(e.pos(n), badValue, "%q is not a language", text).Advise("%s", e.Suggest(text, slices.Values(spec.LanguageWords), "write "+oneOf(spec.LanguageWords)))
		}
	}
	if len(e.list("languages")) == 0 {
		e.Errorf(e.at("languages"), badValue, "languages names none").Advise("list some of %s", strings.Join(spec.LanguageWords, ", "))
	}
	return set
}

var defaultOutput = spec.Output{
	Languages: spec.Only(spec.C, spec.Go),
	Include:   "include", Reference: "docs", Versions: "versions", Rust: "rust", CSharp: "csharp", JSON: "json",
}

// outputPaths lists the outputs in the order of outputShape's keys.
func outputPaths(o *spec.Output) []*string {
	return []*string{&o.Include, &o.Reference, &o.Versions, &o.Module, &o.Rust, &o.CSharp, &o.JSON}
}

// apiEntries finds each API's mapping. Parsing YAML is most of the cost of
// loading, so listed files are parsed side by side.
func (l *loader) apiEntries(file source, list []*yaml.Node) []entry {
	var parsing sync.WaitGroup
	files, roots := make([]source, len(list)), make([]*yaml.Node, len(list))
	for i, n := range list {
		files[i] = source{new(diag.Report), file.name}
		if n.Kind != yaml.ScalarNode {
			roots[i] = n
		} else if name, data, ok := l.listedFile(file, n); ok {
			files[i].name = name
			parsing.Go(func() { roots[i] = parseYAML(files[i], data) })
		}
	}
	parsing.Wait()

	entries := make([]entry, len(list)) // zero for an API that cannot be read
	for i, root := range roots {
		l.Merge(files[i].Report)
		if file := (source{&l.Report, files[i].name}); root != nil && file.knownFormat(root) {
			entries[i] = file.entry(root, apiShape)
		}
	}
	return entries
}

func (l *loader) listedFile(file source, n *yaml.Node) (name string, data []byte, ok bool) {
	name = path.Clean(n.Value)
	if !filepath.IsLocal(name) {
		l.Errorf(file.pos(n), badValue, "%q is not a file in or below the spec's folder", n.Value).Advise("move the file there and give its path from that folder")
		return "", nil, false
	}
	name = l.beside(name)
	data, err := l.read(name)
	if err != nil {
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			err = pathErr.Err
		}
		l.Errorf(file.pos(n), cannotRead, "cannot read %s: %v", name, err).Advise("give the file's path from the spec's folder")
		return "", nil, false
	}
	return name, data, l.admit(name, data)
}

// link declares every name before it defines any, so order does not matter.
func (l *loader) link(entries []entry) {
	var apis []*apiLoader
	l.lineage = lineageOf(entries)
	headers := map[string]*spec.API{}
	complete := true
	for _, e := range entries {
		if e.node == nil || !e.need("api", "NAME") {
			complete = false
			continue
		}
		if first := l.apis[e.get("api").Value]; first != nil {
			l.Errorf(e.at("api"), duplicate, "there is already an API named %s, at %s", first.Name, first.Pos).Advise("list it once, or rename one of the two")
			continue
		}
		e, described := l.describe(e)
		if e.node == nil {
			complete = false
			continue
		}
		a := l.newAPI(e)
		a.Described = described
		if first := headers[strings.ToLower(a.Header)]; first != nil {
			l.Errorf(e.at("header"), duplicate, "%s is already the header of %s", a.Header, first.Name).Advise("give each API a header of its own")
		}
		l.apis[a.Name], headers[strings.ToLower(a.Header)] = a, a.API
		apis = append(apis, a)
		a.declareAll()
	}
	for _, a := range apis {
		l.define(a, complete)
	}
}

// define completes an API after those that it uses. One that uses an API which
// could not be read is passed over, as its errors would only be echoes.
func (l *loader) define(a *apiLoader, allRead bool) {
	if a.progress != notStarted {
		return
	}
	a.progress = underWay
	defer func() { a.progress = finished }()
	for _, n := range a.entry.list("uses") {
		name, _ := a.scalar(n, "an entry of uses")
		switch used := l.apis[name]; {
		case used == nil:
			a.skipped = true
			if allRead {
				l.Errorf(a.pos(n), badName, "there is no API named %q", name).Advise("%s", l.Suggest(name, maps.Keys(l.apis), `add it to the spec's "apis"`))
			}
		case used.progress == underWay:
			a.skipped = true
			l.Errorf(a.pos(n), cycle, "%s uses %s, which leads back to it", a.Name, name).Advise("move what they share into an API that both use")
		case !slices.Contains(a.Uses, used.API):
			l.define(used, allRead)
			a.use(used)
		}
	}
	l.succession(a, allRead)
	if !a.skipped {
		a.defineAll()
		l.spec.APIs = append(l.spec.APIs, a.API)
	}
}

// The kinds of loading error.
const (
	badSyntax  = "syntax"
	badKey     = "unknown-key"
	missingKey = "missing-key"
	badValue   = "bad-value"
	badName    = "unknown-name"
	badType    = "bad-type"
	badMeaning = "bad-meaning"
	badVersion = "bad-version"
	duplicate  = "duplicate"
	cycle      = "cycle"
	pastLimit  = "limit"
	cannotRead = "unreadable"
)
