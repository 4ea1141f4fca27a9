package cimport

import (
	"slices"
	"strings"

	"abikit/internal/clex"
	"abikit/internal/spec"
	"abikit/internal/spec/specfile"
)

// part is one header, which becomes one API.
type part struct {
	file    string
	index   int // it may use only the parts before it
	uses    []*part
	outside []string // the headers from outside the project that it includes
	decls   []spec.Decl
}

func (p *part) use(other *part) {
	if other.index < p.index && !slices.Contains(p.uses, other) {
		p.uses = append(p.uses, other)
	}
}

// sees reports whether p uses other, however indirectly.
func (p *part) sees(other *part, visited map[*part]bool) bool {
	if p == other {
		return true
	}
	visited[p] = true
	return slices.ContainsFunc(p.uses, func(u *part) bool { return !visited[u] && u.index >= other.index && u.sees(other, visited) })
}

// division deals the declarations of a release out to its headers.
type division struct {
	*importer
	parts  []*part // each after those that it includes
	byFile map[string]*part
	owners map[spec.Decl]*part
	order  map[spec.Decl]int
	named  map[string][]spec.Decl
	placed map[spec.Decl]*part // the last part that was given what the declaration needs
}

// divide returns the parts, and the declarations that had to leave their own header.
func (im *importer) divide() (parts []*part, moved map[spec.Decl]*part) {
	d := &division{
		importer: im, byFile: map[string]*part{}, owners: map[spec.Decl]*part{},
		order: map[spec.Decl]int{}, named: map[string][]spec.Decl{}, placed: map[spec.Decl]*part{},
	}
	for _, file := range im.tops {
		d.visit(file, nil)
	}
	decls := im.api().Decls
	for i, decl := range decls {
		d.owners[decl], d.order[decl] = d.home(decl), i
		for _, name := range namesOf(decl) {
			d.named[name] = append(d.named[name], decl)
		}
	}
	for _, decl := range decls {
		if s, ok := decl.(*spec.Snippet); len(d.parts) > 1 && !(ok && strings.HasPrefix(s.C, "#define")) { // a macro needs nothing until it is used
			d.supply(d.owners[decl], decl, d.order[decl])
		}
	}
	moved = map[spec.Decl]*part{}
	for _, decl := range decls {
		p := d.owners[decl]
		p.decls = append(p.decls, decl)
		if p != d.home(decl) && !isSystem(decl) {
			moved[decl] = p
		}
	}
	return d.parts, moved
}

// standsAlone reports whether a file can be an API: it is a header that every target reads.
func (r *release) standsAlone(file string) bool {
	everywhere := !slices.ContainsFunc(r.readings, func(r *reading) bool { return !slices.Contains(r.Files, file) })
	return slices.Contains(r.tops, file) || everywhere && headerPath().MatchString(r.headers[file]) && len(r.headers) <= specfile.MaxAPIs
}

// visit makes a part of a file, after those that it includes. One that cannot
// stand alone joins its includer.
func (d *division) visit(file string, includer *part) {
	p := d.byFile[file]
	if p != nil {
		return
	}
	p = includer
	if d.standsAlone(file) {
		p = &part{file: file, index: specfile.MaxAPIs} // until it is complete, no part may use it
	}
	d.byFile[file] = p
	for _, i := range d.includes[file] {
		if i.file == "" {
			p.outside = append(p.outside, i.name)
		} else if d.headers[i.file] != "" {
			d.visit(i.file, p)
			p.use(d.byFile[i.file])
		}
	}
	if p != includer {
		p.index, d.parts = len(d.parts), append(d.parts, p)
	}
}

// home returns the part in whose file a declaration stands. What the system
// declares has no text, and goes to the first part that needs it.
func (d *division) home(decl spec.Decl) *part {
	if p := d.byFile[decl.Info().Pos.File]; p != nil {
		return p
	}
	return d.parts[len(d.parts)-1]
}

// supply lets p see what decl names. A generated header has its includes at the
// top, so what C declared ahead, or before an #include, moves to p if it is in a
// later part. A name in C text means only what stands before the index limit.
func (d *division) supply(p *part, decl spec.Decl, limit int) {
	if d.placed[decl] == p {
		return
	}
	d.placed[decl] = p
	spec.EachType(decl, func(t *spec.Type) {
		if d.owners[t.Decl] != nil {
			d.provide(p, t.Decl, d.order[t.Decl])
		}
	})
	for _, token := range clex.Tokens(textOf(decl)) {
		for _, needed := range d.named[token.Text] {
			if d.order[needed] < limit {
				d.provide(p, needed, limit)
			}
		}
		if file := d.versionFiles[token.Text]; file != "" {
			d.reach(p, d.byFile[file])
		}
	}
}

func (d *division) provide(p *part, needed spec.Decl, limit int) {
	owner := d.owners[needed]
	if owner.index <= p.index {
		d.reach(p, owner)
		if d.readings[0].Origins[needed].Macro {
			d.supply(p, needed, limit)
		}
		return
	}
	if !isSystem(needed) {
		d.reach(owner, p)
	}
	for _, decl := range d.declaredWith(needed) {
		d.owners[decl] = p
		d.supply(p, decl, max(limit, d.order[decl]))
	}
}

func (d *division) reach(p, other *part) {
	if !p.sees(other, map[*part]bool{}) {
		p.use(other)
	}
}

// declaredWith returns decl with its neighbours that are kept as C and have no
// text of their own, or whose text it lacks.
func (d *division) declaredWith(decl spec.Decl) []spec.Decl {
	decls := d.api().Decls
	follows := func(i int) bool {
		u, ok := decls[i].(*spec.Unsupported)
		_, afterOne := decls[i-1].(*spec.Unsupported)
		return ok && afterOne && u.Tokens == "" && u.Pos.File == decls[i-1].Info().Pos.File && !isSystem(u)
	}
	first, last := d.order[decl], d.order[decl]
	for first > 0 && follows(first) {
		first--
	}
	for last+1 < len(decls) && follows(last+1) {
		last++
	}
	return decls[first : last+1]
}

// namesOf returns the names by which C text can refer to decl.
func namesOf(decl spec.Decl) []string {
	name := decl.Info().Name
	names := []string{name[strings.LastIndexByte(name, ' ')+1:]}
	if e, ok := decl.(*spec.Enum); ok {
		for _, v := range e.Values {
			names = append(names, v.Name)
		}
	}
	return names
}

// textOf returns the C that a spec holds for decl.
func textOf(decl spec.Decl) string {
	switch decl := decl.(type) {
	case *spec.Const:
		return decl.Value.C
	case *spec.Snippet:
		return decl.C
	case *spec.Unsupported:
		return decl.Tokens
	}
	return ""
}
