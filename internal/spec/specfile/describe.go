package specfile

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"abikit/internal/spec"

	"gopkg.in/yaml.v3"
)

// An API that describes headers is loaded as if its author had written their
// declarations out: the headers become YAML, the meanings are merged into that,
// and the loader takes it from there. So every word of a spec works as a meaning.

// Headers is what an API says of the C headers that it describes.
type Headers struct {
	Names       []string // each "<NAME>" or a path
	IncludeDirs []string
	Defines     []string
	Targets     []string // empty for all
	Numbered    bool     // the spec states its first minor, so the headers' version does not count

	// Released is the API's newest snapshot, or nil. What it lacks is of the coming minor.
	Released *spec.API

	ReadFile func(path string) ([]byte, error)
}

// An Importer reads headers into an API that has their C, and no meanings.
type Importer func(Headers) (*spec.API, error)

// describeKeys are those of an API that only make sense beside "describes".
var describeKeys = []string{"include_dirs", "defines", "meanings"}

// describe returns the entry of an API with the declarations of the headers that it
// describes, if it does. The entry has no node if they cannot be read.
func (l *loader) describe(e entry) (entry, *spec.Described) {
	if !e.has("describes") {
		for _, key := range describeKeys {
			if e.has(key) {
				e.Errorf(e.at(key), missingKey, "%s is for a spec that describes a header", key).Advise("name the header, as in describes: <demo.h>, or leave %s out", key)
			}
		}
		return e, nil
	}
	api := l.importHeaders(e)
	if api == nil {
		return entry{}, nil
	}
	api.Name = e.text("api", "")
	api.Header, api.Go = asIdentifier.Replace(api.Name)+"_abi.h", defaultGo(api)
	// The version macros are the owner's to define.
	api.Conventions = spec.Conventions{Prefix: asIdentifier.Replace(api.Name), MinorBits: api.MinorBits, ExportMacro: freeExportMacro(api)}
	if own := e.text("header", api.Header); slices.Contains(api.Described.Headers, own) || api.Described.Files[own] != nil {
		e.Errorf(e.at("header"), duplicate, "%s is a header that the spec describes, and cannot also be the one that it generates", own).Advise("give header another name")
	}
	root, err := asYAML(api)
	if err != nil {
		e.Errorf(e.at("describes"), cannotRead, "cannot make a spec of the headers: %v", err).Advise("report this as a fault of abikit")
		return entry{}, nil
	}
	locate(root, e.at("describes"))
	decls := lookup(root, "decls")
	added := e.list("decls")
	m := &merger{source: e.source, loader: l, api: api, decls: decls, aliases: aliasesIn(added), headers: oneOf(api.Described.Headers)}
	m.index()
	m.named(e.get("meanings"), "meanings", m.decl)
	for _, n := range added {
		decls.Content = append(decls.Content, m.addition(n))
	}
	for i := 0; i < len(e.node.Content); i += 2 {
		if key := e.node.Content[i]; key.Value != "decls" && key.Value != "meanings" {
			set(root, key, e.node.Content[i+1])
		}
	}
	e.node = root
	return e, api.Described
}

// asYAML returns the entry of an API in which a pointer has only the NULL rule that it states.
func asYAML(api *spec.API) (*yaml.Node, error) {
	var doc yaml.Node
	w := &apiWriter{API: api, namespace: namespaceOf(&spec.Spec{APIs: []*spec.API{api}}), docs: true, nulls: spec.NullUnstated}
	if err := yaml.Unmarshal(formatYAML(w.api()), &doc); err != nil {
		return nil, err
	}
	return doc.Content[0], nil
}

func (l *loader) importHeaders(e entry) *spec.API {
	fromSpec := func(name string) string {
		if strings.HasPrefix(name, "<") || filepath.IsAbs(name) {
			return name
		}
		return path.Join(path.Dir(filepath.ToSlash(e.name)), name)
	}
	h := Headers{
		Names: e.texts("describes"), IncludeDirs: e.texts("include_dirs"), Defines: e.texts("defines"), Targets: e.texts("targets"),
		Numbered: e.has("first"), Released: l.newestSnapshot(e), ReadFile: l.readHeader,
	}
	for _, names := range [][]string{h.Names, h.IncludeDirs} {
		for i, name := range names {
			names[i] = fromSpec(name)
		}
	}
	if !e.need("describes", "<demo.h>, or the header's path") {
		return nil
	}
	if l.importer == nil {
		e.Errorf(e.at("describes"), cannotRead, "this spec must stand alone, and cannot describe a header").Advise("write the declarations out with abigen import")
		return nil
	}
	api, err := l.importer(h)
	if err != nil {
		fix := "correct the header, or give the macros that it needs under defines"
		if errors.Is(err, fs.ErrNotExist) {
			fix = "install the package that has it, list its folder under include_dirs, or give its path from the spec's folder"
		}
		e.Errorf(e.at("describes"), cannotRead, "%v", err).Advise("%s", fix)
		return nil
	}
	return api
}

// texts returns the one value of a key, or those in its list.
func (e entry) texts(key string) (texts []string) {
	if n := e.get(key); n != nil && !isBlank(n) {
		for _, n := range oneOrMore(n) {
			if text, ok := e.scalar(n, "an entry of "+key); ok {
				texts = append(texts, strings.TrimSpace(text))
			}
		}
	}
	return texts
}

// readHeader takes an installed header from this machine, even for a spec of another revision.
func (l *loader) readHeader(name string) ([]byte, error) {
	f, err := l.open(name)
	if err != nil && filepath.IsAbs(name) {
		f, err = os.Open(name)
	}
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, 8*MaxBytes)) // an include may name a device
}

// newestSnapshot returns nil for one that is missing or damaged, which package versions reports.
func (l *loader) newestSnapshot(e entry) *spec.API {
	released := e.get("released")
	if released == nil || l.spec.Output.Versions == "" {
		return nil
	}
	file := path.Join(filepath.ToSlash(Root(l.beside("abi.yaml"))), l.spec.Output.Versions, e.get("api").Value, released.Value+".yaml")
	data, _ := l.readHeader(file)
	s, err := Parse(file, data)
	if err != nil {
		return nil
	}
	return s.API(e.get("api").Value)
}

// freeExportMacro returns a name for api's export macro that its headers have not taken.
func freeExportMacro(api *spec.API) string {
	name := defaultConventions(api.Name, true).ExportMacro
	for api.Decl(name) != nil {
		name += "_ENTRY"
	}
	return name
}

// headerTag starts the tag of a node that was made from a header, and is followed by
// the file's name. A spec cannot have tags of its own.
const headerTag = "!from "

// fileOf returns the file that n came from, if that is a described header.
func fileOf(n *yaml.Node) (file string, ok bool) { return strings.CutPrefix(n.Tag, headerTag) }

// locate puts n and all in it at pos. Its text is not what stands there, so it is given
// a style in which a scanner counts no columns.
func locate(n *yaml.Node, pos spec.Pos) {
	if pos.Line == 0 {
		return
	}
	n.Tag, n.Line, n.Column, n.Style = headerTag+pos.File, pos.Line, pos.Column, yaml.FoldedStyle
	for _, child := range n.Content {
		locate(child, pos)
	}
}

// locateDecl gives the parts of d's entry their places in the header, and notes which are functions.
func (m *merger) locateDecl(n *yaml.Node, d spec.Decl) {
	locate(n, d.Info().Pos)
	switch d := d.(type) {
	case *spec.Export:
		m.functions[n] = function{Item: &d.Item, sig: d.Func}
	case *spec.Alias:
		m.functions[n] = function{Item: &d.Item, sig: d.Type.Callback()}
	case *spec.Enum:
		for i, v := range d.Values {
			locate(lookup(n, "values").Content[i], v.Pos)
		}
	case *spec.Struct:
		for i, member := range membersOf(n) {
			f := d.Fields[i]
			locate(member, f.Pos)
			m.functions[member] = function{Item: &f.Item, sig: f.Func()}
			if inner := f.Type.Innermost().InPlace(); inner != nil {
				m.locateDecl(member, inner)
				locate(member.Content[1], f.Pos)
			}
		}
	}
}

// membersOf returns the members of a struct's entry, or of the struct that an entry defines in place.
func membersOf(n *yaml.Node) []*yaml.Node {
	for _, key := range []string{"members", "struct", "union"} {
		switch body := lookup(n, key); {
		case body == nil || body.Kind == yaml.ScalarNode:
		case body.Kind == yaml.SequenceNode:
			return body.Content
		default:
			return membersOf(body)
		}
	}
	return nil
}

// set gives a mapping's key a value.
func set(n, key, value *yaml.Node) {
	for i := 0; i < len(n.Content); i += 2 {
		if n.Content[i].Value == key.Value {
			n.Content[i], n.Content[i+1] = key, value
			return
		}
	}
	n.Content = append(n.Content, key, value)
}

// scalarAt returns a node with the given text, in the place of another.
func scalarAt(at *yaml.Node, text string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.FoldedStyle, Value: text, Tag: at.Tag, Line: at.Line, Column: at.Column}
}
