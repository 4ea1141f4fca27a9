package rustgen

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"abikit/internal/contract"
	"abikit/internal/lazy"
	"abikit/internal/spec"
	"abikit/internal/spec/cname"
)

func scopeOf(words string) cname.Scope { return cname.NewScope(strings.Fields(words)...) }

var (
	keywords = scopeOf(`abstract as async await become box break const continue do dyn else enum extern false final fn for gen if impl
		in let loop macro match mod move mut override priv pub ref return static struct trait true try type typeof unsafe unsized use
		virtual where while yield`)

	// neverRaw are the keywords that r# does not free.
	neverRaw = scopeOf("_ crate self Self super")

	// takenInRaw are the names that a raw module and its macros use.
	takenInRaw = scopeOf(`Bits CStr Default LongDouble None Ok Option Some Unaligned at bool c_char c_int c_long c_longlong c_schar
		c_short c_uchar c_uint c_ulong c_ulonglong c_ushort c_void f f32 f64 i8 i16 i32 i64 i128 isize it rt size std u8 u16 u32 u64 u128
		usize value`)

	// takenInSafe are those that a safe module and its macros use.
	takenInSafe = scopeOf(`AnyThread Box Cell Cow Default Err Error F Fault Fn FnMut FnOnce From Into LoadResult MainThread None Ok Option
		P Plugin R RefCell Result Self Send Sendable Sized Some String Sync T Thread U VERSION Vec Version export log_error`)

	// ownLocals are the variables that generated functions declare besides C's parameters.
	ownLocals = scopeOf("again call closure ending function host_table length load log_error name_of_call result this thread")
)

// names remembers what each declaration is called in both layers.
type names struct {
	modules  []*module
	homes    map[*spec.Item]*module
	rawNames map[*spec.Item]string
	given    map[nameKey]string
	reported map[contract.Gap]bool
}

// nameKey names something that the safe layer derives from an item, such as its trait.
type nameKey struct {
	item   *spec.Item
	suffix string
}

// module is one API's.
type module struct {
	api              *contract.API
	name             string
	scope, rawScope  cname.Scope
	safe, shims, raw code

	unprinted []*record // made while something else was being printed
	once      map[any]string
}

type declared interface{ Info() *spec.Item }

// declareNames names the declarations before any name is derived from them.
func (g *generator) declareNames() {
	g.names = names{homes: map[*spec.Item]*module{}, rawNames: map[*spec.Item]string{}, given: map[nameKey]string{}, reported: map[contract.Gap]bool{}}
	modules := scopeOf(takenInRoot)
	for _, api := range g.set.APIs {
		g.module = &module{api: api, name: plain(modules, snake(api.Name)), scope: maps.Clone(takenInSafe), rawScope: maps.Clone(takenInRaw), once: map[any]string{}}
		g.modules = append(g.modules, g.module)
		for _, d := range api.Decls {
			switch d := d.(type) {
			case *spec.Enum:
				g.declare(d, cmp.Or(d.Name, "unnamed"))
				for _, v := range d.Values {
					g.rawNames[v.Info()] = identifier(g.rawScope, v.Name)
				}
			case *spec.Const:
				g.homes[d.Info()], g.rawNames[d.Info()] = g.module, identifier(g.rawScope, d.Name)
				g.given[nameKey{item: d.Info()}] = g.scope.Claim(strings.ToUpper(snake(cname.TrimPrefix(d.Name, api.Prefix))))
			case *spec.Struct, *spec.Alias, *spec.Unsupported:
				g.declare(d, cmp.Or(d.Info().Name, "unnamed"))
			case *spec.Export, *spec.Variable:
				g.rawNames[d.Info()] = identifier(g.rawScope, d.Info().Name)
			}
		}
	}
}

// Module returns the name of an API's module, unless two APIs of the spec would share that.
func Module(api string) string { return plain(scopeOf(takenInRoot), snake(api)) }

const takenInRoot = "core ffi lib main prelude rt std"

// declare names a type of the current module. It keeps the API's prefix if it would be taken without.
func (g *generator) declare(d declared, cName string) {
	name := cname.Pascal(cname.TrimPrefix(cName, g.api.Prefix), nil)
	if g.scope[name] {
		name = cname.Pascal(cName, nil)
	}
	g.homes[d.Info()], g.rawNames[d.Info()] = g.module, identifier(g.rawScope, cName)
	g.given[nameKey{item: d.Info()}] = g.scope.Claim(name)
}

func (g *generator) rawName(d declared) string { return g.rawNames[d.Info()] }

// own returns a declaration's name in its safe module.
func (g *generator) own(d declared) string { return g.given[nameKey{item: d.Info()}] }

// derived returns the name of what belongs to a declaration, in its safe module.
func (g *generator) derived(d declared, suffix string) string {
	key := nameKey{d.Info(), suffix}
	if g.given[key] == "" {
		g.given[key] = g.homes[d.Info()].scope.Claim(strings.TrimRight(g.own(d), "_") + suffix)
	}
	return g.given[key]
}

// ref refers to a declaration, or with a suffix to what belongs to it, from the current module.
func (g *generator) ref(d declared, suffix string) string {
	if home := g.homes[d.Info()]; home != g.module {
		return "crate::" + home.name + "::" + g.derived(d, suffix)
	}
	return g.derived(d, suffix)
}

// within runs print with another module as the current one.
func (g *generator) within(m *module, print func()) {
	outer := g.module
	g.module = m
	print()
	g.module = outer
}

// derivedName matches the names of shims, and of the variables that go with a parameter.
var derivedName = lazy.Regexp(`^(serve|(buffer|copy|free|value)_of)_`)

var notInName = lazy.Regexp(`\W`)

// identifier claims a name as C spells it.
func identifier(s cname.Scope, name string) string {
	if name = notInName().ReplaceAllString(name, "_"); neverRaw[name] {
		name += "_"
	}
	if name = s.Claim(name); keywords[name] {
		return "r#" + name
	}
	return name
}

// plain claims a name that needs no r#.
func plain(s cname.Scope, name string) string {
	if keywords[name] || neverRaw[name] {
		name += "_"
	}
	return s.Claim(name)
}

func snake(name string) string {
	name = strings.ToLower(strings.Join(cname.Words(name), "_"))
	if name == "" || name[0] <= '9' {
		return "x" + name
	}
	return name
}

// valueNames returns the constants of an enum's type, by their values. Each loses the
// words at its start that the enum's own name has.
func (g *generator) valueNames(e *spec.Enum) map[*spec.EnumValue]string {
	scope, all := cname.Scope{}, map[*spec.EnumValue]string{}
	known := strings.Split(snake(e.Name+"_"+g.homes[e.Info()].api.Prefix), "_")
	for _, v := range e.Values {
		words := strings.Split(snake(cname.TrimPrefix(v.Name, g.homes[e.Info()].api.Prefix)), "_")
		for len(words) > 1 && slices.Contains(known, words[0]) && words[1][0] > '9' {
			words = words[1:]
		}
		all[v] = scope.Claim(strings.ToUpper(strings.Join(words, "_")))
	}
	return all
}

func (g *generator) enumerator(e *spec.Enum, v *spec.EnumValue) string {
	return g.ref(e, "") + "::" + g.valueNames(e)[v]
}

// threadName returns the name of a thread's token. A function with no rule runs on any.
func threadName(t *contract.Thread) string {
	switch {
	case t == nil:
		return "AnyThread"
	case t.Index == 0:
		return "MainThread"
	}
	return scopeOf("AnyThread MainThread").Claim(cname.Pascal(t.Name, nil) + "Thread")
}

func threadType(t *contract.Thread) string {
	if t != nil && t.Index > 0 {
		return "crate::" + threadName(t)
	}
	return threadName(t)
}

var word = lazy.Regexp(`"[^"]*"|[.:]?\w+(: )?`)

// used returns name, with an underscore before it unless body reads it.
func used(name string, body code) string {
	for _, text := range body {
		if strings.Contains(text, name) && slices.Contains(word().FindAllString(text, -1), name) {
			return name
		}
	}
	return "_" + name
}
