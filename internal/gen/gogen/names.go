package gogen

import (
	"go/token"
	"go/types"
	"path"
	"slices"
	"strings"

	"abikit/internal/contract"
	"abikit/internal/lazy"
	"abikit/internal/lists"
	"abikit/internal/spec"
	"abikit/internal/spec/cname"
)

// names remembers the package-level identifiers.
type names struct {
	owners     map[*spec.Item]*contract.API // of the declarations that have Go bindings
	stems      map[*spec.Item]string        // their Go names, before any clash
	locals     map[string]string            // parameters, by their C names
	packages   map[string]cname.Scope
	declared   map[nameKey]bool // the names of declarations, without their items
	given      map[nameKey]string
	qualifiers map[string]string // the name under which each plugin package is imported
	imported   cname.Scope       // those names, and the runtime packages'
}

type nameKey struct {
	dir, name string
	item      *spec.Item
}

// declareNames names the declarations before any name is derived from them.
func (g *generator) declareNames() {
	g.names = names{
		owners: map[*spec.Item]*contract.API{}, stems: map[*spec.Item]string{}, locals: map[string]string{},
		packages: map[string]cname.Scope{}, declared: map[nameKey]bool{}, given: map[nameKey]string{}, qualifiers: map[string]string{}, imported: cname.Scope{},
	}
	for _, p := range slices.Concat(runtimePackages...) {
		g.imported.Claim(path.Base(p))
	}
	for _, api := range g.set.APIs {
		dir := api.Go.Plugin
		if dir == "" {
			continue
		}
		if g.qualifiers[dir] == "" {
			name := packageName(dir)
			if ownVariables[name] || otherVariables[name] || types.Universe.Lookup(name) != nil {
				name += "pkg" // a variable would hide it
			}
			g.qualifiers[dir] = g.imported.Claim(name)
		}
		for _, d := range api.Decls { // Tables come first, since many names are derived from theirs.
			if s, ok := d.(*spec.Struct); ok && s.IsTable() {
				g.declare(api, s)
			}
		}
		for _, d := range api.Decls {
			switch d := d.(type) {
			case *spec.Enum:
				g.declare(api, d)
				for _, v := range d.Values {
					g.declare(api, v)
				}
			case *spec.Struct, *spec.Const, *spec.Alias:
				g.declare(api, d)
			}
		}
	}
}

func (g *generator) declare(api *contract.API, d declared) {
	item := d.Info()
	if item.Name == "" {
		return
	}
	name := stem(api, item.Name)
	g.owners[item] = api
	switch d := d.(type) {
	case *spec.Alias:
		if s := d.Type.Struct(); s != nil && s.Name != "" { // Go has only the struct
			g.stems[item] = stem(api, s.Name)
			return
		}
		if slices.ContainsFunc(api.Objects, func(o *contract.Object) bool { return o.Name == d.Name }) {
			name = stem(api, strings.TrimSuffix(d.Name, "_t"))
		}
	case *spec.Const:
		if slices.ContainsFunc(api.Records, func(r *contract.Record) bool { return slices.Contains(r.IDs, d) && stem(api, r.Name) == name }) {
			name += "ID"
		}
	}
	g.stems[item] = name
	g.declared[nameKey{api.Go.Plugin, g.derived(item, "%s"), nil}] = true
}

// stem returns the Go name for a C name of api.
func stem(api *contract.API, name string) string {
	return exported(cname.TrimPrefix(strings.TrimLeft(name, "_"), api.Prefix))
}

// in returns the identifier that stands for name in a package. It is name itself,
// unless another item took that first.
func (n *names) in(dir, name string, item *spec.Item) string {
	key := nameKey{dir, name, item}
	if n.given[key] == "" {
		if n.packages[dir] == nil {
			n.packages[dir] = cname.Scope{}
		}
		n.given[key] = n.packages[dir].Claim(name)
	}
	return n.given[key]
}

// declared is a declaration or an enumerator.
type declared interface{ Info() *spec.Item }

// derived returns a name in d's plugin package, such as ReadPlayer for "Read%s".
func (g *generator) derived(d declared, pattern string) string {
	item := d.Info()
	return g.in(g.owners[item].Go.Plugin, strings.Replace(pattern, "%s", g.stems[item], 1), item)
}

// qualified refers to a name of the plugin package in dir from the package being printed.
func (g *generator) qualified(dir, name string) string {
	if dir == g.dir {
		return name
	}
	return g.qualifiers[dir] + "." + name
}

// ref refers to a derived name.
func (g *generator) ref(d declared, pattern string) string {
	return g.qualified(g.owners[d.Info()].Go.Plugin, g.derived(d, pattern))
}

// nameOf refers to d itself.
func (g *generator) nameOf(d declared) string { return g.ref(d, "%s") }

// apiName returns a name in dir for something that the current API has one of.
// APIs after a package's first put their own name in, as in FleetVersion.
func (g *generator) apiName(dir, pattern string) string { return g.nameFor(g.api, dir, pattern) }

func (g *generator) nameFor(api *contract.API, dir, pattern string) string {
	own := ""
	first := lists.Find(g.set.APIs, func(other *contract.API) bool { return other.Go.Plugin == api.Go.Plugin })
	if first != api {
		own = exported(strings.TrimPrefix(api.Name, first.Name+"."))
	}
	if name := strings.Replace(pattern, "%s", own, 1); g.declared[nameKey{dir, name, nil}] { // as Version is, by a struct demo_version
		own += "API"
	}
	return g.in(dir, strings.Replace(pattern, "%s", own, 1), nil)
}

// apiRef refers to an apiName of the plugin package.
func (g *generator) apiRef(pattern string) string { return g.refIn(g.api, pattern) }

func (g *generator) refIn(api *contract.API, pattern string) string {
	return g.qualified(api.Go.Plugin, g.nameFor(api, api.Go.Plugin, pattern))
}

// named reports whether d, which may be nil, has a name in Go.
func (g *generator) named(d declared) bool { return d != nil && g.owners[d.Info()] != nil }

var initialisms = cname.NewScope(strings.Fields("ABI API CPU CT HE HTML HTTP HUD ID IO IP JSON OK PK RTTI SQL UI URI URL UTF8 UUID XML")...)

// exported turns a C name into an exported Go one.
func exported(name string) string { return cname.Pascal(name, initialisms) }

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

var (
	// ownVariables are the variables that generated functions declare beside C's parameters.
	ownVariables = cname.NewScope(strings.Fields("c f entries err forCallback found frame given host impl item kept length link list made malformed member " +
		"ok onFault result resultAt scratch this untilNextCall word")...)

	// otherVariables are those of generated functions that take no C parameters.
	otherVariables = cname.NewScope(strings.Fields("api arena at callback cb config create how info l library load lookup object opened p path plugin self size table v version")...)
)

// local turns a C parameter's name into a Go one that hides nothing a generated
// function uses.
func (g *generator) local(cName string) string {
	if g.locals[cName] != "" {
		return g.locals[cName]
	}
	first := exported(cname.First(cName))
	name := strings.ToLower(first) + exported(cName)[len(first):]
	switch {
	case name == "type":
		name = "typ"
	case ownVariables[name]:
		name += "_"
	case token.IsKeyword(name), types.Universe.Lookup(name) != nil, g.imported[name]:
		name += "Arg"
	}
	g.locals[cName] = name
	return name
}

var notInIdentifier = lazy.Regexp(`^[^a-z]+|[^a-z0-9_]`)

func packageName(dir string) string {
	name := notInIdentifier().ReplaceAllString(strings.ToLower(path.Base(dir)), "")
	isRuntime := slices.ContainsFunc(slices.Concat(runtimePackages...), func(p string) bool { return path.Base(p) == name && name != "core" })
	if !token.IsIdentifier(name) || name == "main" || isRuntime {
		name += "abi"
	}
	return name
}
