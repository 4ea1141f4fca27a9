package gogen

import (
	"fmt"
	"go/token"
	"go/types"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/dave/jennifer/jen"

	"abikit/spec"
)

// scope hands out identifiers, each once.
type scope map[string]bool

func (s scope) claim(name string) string {
	for s[name] {
		name += "_"
	}
	s[name] = true
	return name
}

func newScope(taken ...string) scope {
	s := scope{}
	for _, name := range taken {
		s[name] = true
	}
	return s
}

// names remembers the package-level identifiers.
type names struct {
	packages map[string]scope
	given    map[nameKey]string
}

type nameKey struct {
	dir, name string
	item      *spec.Item
}

// in returns the identifier that stands for name in a package. It is name itself,
// unless another item took that first.
func (n *names) in(dir, name string, item *spec.Item) string {
	if n.given == nil {
		n.packages, n.given = map[string]scope{}, map[nameKey]string{}
	}
	key := nameKey{dir, name, item}
	if n.given[key] == "" {
		if n.packages[dir] == nil {
			n.packages[dir] = scope{}
		}
		n.given[key] = n.packages[dir].claim(name)
	}
	return n.given[key]
}

// derived returns a name in item's plugin package, such as ReadPlayer for "Read%s".
func (g *generator) derived(item *spec.Item, pattern string) string {
	api := g.owners[item]
	return g.names.in(api.Go.Plugin, fmt.Sprintf(pattern, exported(trimPrefix(item.Name, api.Prefix))), item)
}

// ref refers to a derived name from any package.
func (g *generator) ref(item *spec.Item, pattern string) jen.Code {
	return jen.Qual(g.importPath(g.owners[item].Go.Plugin), g.derived(item, pattern))
}

// apiName returns a name in dir for something that the current API has one of.
// APIs after a package's first put their own name in, as in FleetVersion.
func (g *generator) apiName(dir, pattern string) string {
	own := ""
	for _, api := range g.spec.APIs {
		if api.Go.Plugin == g.api.Go.Plugin {
			if api != g.api {
				own = exported(strings.TrimPrefix(g.api.Name, api.Name+"."))
			}
			break
		}
	}
	return g.names.in(dir, fmt.Sprintf(pattern, own), nil)
}

// apiRef refers to an apiName of the plugin package from any package.
func (g *generator) apiRef(pattern string) jen.Code {
	return jen.Qual(g.importPath(g.api.Go.Plugin), g.apiName(g.api.Go.Plugin, pattern))
}

// bound reports whether d has a Go form.
func (g *generator) bound(d spec.Decl) bool { return d != nil && g.owners[d.Info()] != nil }

func trimPrefix(name, prefix string) string {
	if rest, constant := strings.CutPrefix(name, "k"); constant && rest != "" && unicode.IsUpper(rune(rest[0])) {
		name = rest // as in kDemoReady
	}
	if len(name) <= len(prefix) || !strings.EqualFold(name[:len(prefix)], prefix) {
		return name
	}
	// The prefix must be a word of its own: "ru" is not one of "rules" or "RULES".
	if len(firstWord(name)) > len(prefix) {
		return name
	}
	if rest := strings.TrimLeft(name[len(prefix):], "_"); token.IsIdentifier(rest) || token.IsKeyword(rest) {
		return rest
	}
	return name
}

var (
	wordPattern = regexp.MustCompile(`[A-Z]?[a-z][a-z0-9]*|[A-Z0-9]+[a-z0-9]*`)
	afterCaps   = regexp.MustCompile(`([A-Z])([A-Z][a-z]{2})`) // URLInfo is two words, and IDs one
	initialisms = newScope(strings.Fields("ABI API CPU CT HE HTML HTTP HUD ID IO IP JSON OK PK RTTI SQL UI URI URL UTF8 UUID XML")...)
)

func words(name string) []string {
	if strings.ToLower(name) != name && strings.ToUpper(name) != name {
		name = afterCaps.ReplaceAllString(name, "${1}_${2}")
	}
	return wordPattern.FindAllString(name, -1)
}

func firstWord(name string) string { return append(words(name), "")[0] }

// exported turns a C name into an exported Go one. A name in camel case keeps its capitals.
func exported(name string) string {
	out := ""
	camel := strings.ToUpper(name) != name && !strings.Contains(name, "_")
	for _, word := range words(name) {
		upper := strings.ToUpper(word)
		if isDigit(word[0]) && out != "" && isDigit(out[len(out)-1]) {
			out += "_"
		}
		if initialisms[upper] {
			out += upper
		} else if camel {
			out += upper[:1] + word[1:]
		} else {
			out += upper[:1] + strings.ToLower(word[1:])
		}
	}
	if out == "" || isDigit(out[0]) {
		return "X" + out
	}
	return out
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

// locals are the variables that generated functions declare.
var locals = strings.Fields("c f entries err found frame host impl length link list member ok onFault result scratch this word")

// local turns a C parameter's name into a Go one that hides nothing a generated
// function uses.
func (g *generator) local(name string) string {
	first := exported(firstWord(name))
	name = strings.ToLower(first) + exported(name)[len(first):]
	switch {
	case name == "type":
		return "typ"
	case token.IsKeyword(name), types.Universe.Lookup(name) != nil, runtimePackages[name] != "",
		slices.ContainsFunc(g.spec.APIs, func(api *spec.API) bool { return name == qualifier(api.Go.Plugin) }):
		return name + "Arg"
	}
	return name
}

// otherVariables are those of generated functions that take no C parameters.
var otherVariables = strings.Fields("api arena at callback cb config create how info l library load lookup opened p path plugin self size table v version")

// qualifier returns the name under which a plugin package is imported, which no variable hides.
func qualifier(dir string) string {
	name := packageName(dir)
	if slices.Contains(locals, name) || slices.Contains(otherVariables, name) || types.Universe.Lookup(name) != nil {
		return name + "pkg"
	}
	return name
}

var notInIdentifier = regexp.MustCompile(`^[^a-z]+|[^a-z0-9_]`)

func packageName(dir string) string {
	name := notInIdentifier.ReplaceAllString(strings.ToLower(path.Base(dir)), "")
	if !token.IsIdentifier(name) || name == "main" || runtimePackages[name] != "" {
		name += "abi"
	}
	return name
}
