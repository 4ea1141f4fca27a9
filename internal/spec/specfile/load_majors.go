package specfile

import (
	"maps"
	"slices"

	"abikit/internal/spec"
)

// lineage tells which APIs belong to different majors, and so may share C names.
// Names are claimed before any API is linked, so it goes by the text of the entries.
type lineage struct {
	sees, older map[string]map[string]bool // what each uses, itself included, and what it succeeds, however indirectly
	claims      map[string][]claim         // of each name that several majors declare
}

// claim is one major's use of a name, in one of C's namespaces.
type claim struct {
	sym *symbol
	tag bool
}

func lineageOf(entries []entry) *lineage {
	l := &lineage{sees: map[string]map[string]bool{}, older: map[string]map[string]bool{}, claims: map[string][]claim{}}
	uses, succeeds := map[string][]string{}, map[string][]string{}
	for _, e := range entries {
		if e.node == nil || !e.has("api") {
			continue
		}
		name := e.get("api").Value
		uses[name] = nil
		if n := e.get("uses"); n != nil {
			for _, used := range n.Content {
				uses[name] = append(uses[name], used.Value)
			}
		}
		if n := e.get("succeeds"); n != nil {
			succeeds[name] = []string{n.Value}
		}
	}
	for name := range uses {
		l.sees[name], l.older[name] = closure(uses, []string{name}, map[string]bool{}), closure(succeeds, succeeds[name], map[string]bool{})
	}
	return l
}

func closure(edges map[string][]string, from []string, seen map[string]bool) map[string]bool {
	for _, name := range from {
		if !seen[name] {
			seen[name] = true
			closure(edges, edges[name], seen)
		}
	}
	return seen
}

// follows reports whether a sees an API that succeeds one that b sees.
func (l *lineage) follows(a, b string) bool {
	for seen := range l.sees[a] {
		for older := range l.older[seen] {
			if l.sees[b][older] {
				return true
			}
		}
	}
	return false
}

// share lets a name that holder has be claimed again, if only other majors have it.
// Otherwise it returns the symbol that is in the way.
func (l *lineage) share(name string, holder *symbol, c claim) (clash *symbol) {
	claims := l.claims[name]
	if held := (claim{holder, c.tag}); !slices.Contains(claims, held) {
		claims = append(claims, held)
	}
	for _, other := range claims {
		if a, b := c.sym.api.Name, other.sym.api.Name; other.tag == c.tag && (a == b || !l.follows(a, b) && !l.follows(b, a)) {
			return other.sym
		}
	}
	l.claims[name] = append(claims, c)
	return nil
}

// succession links a to the major before it, and gives each shared name the meaning that a sees.
func (l *loader) succession(a *apiLoader, allRead bool) {
	if n := a.entry.get("succeeds"); n != nil {
		name, _ := a.scalar(n, "succeeds")
		switch older := l.apis[name]; {
		case older == nil:
			if allRead {
				l.Errorf(a.pos(n), badName, "there is no API named %q", name).Advise("%s", l.Suggest(name, maps.Keys(l.apis), "leave succeeds out, now that only one major is left"))
			}
		case older.First.Major >= a.First.Major:
			l.Errorf(a.pos(n), badVersion, "%s is at major %d, and so cannot succeed %s, which is at %d", a.Name, a.First.Major, name, older.First.Major).
				Advise("write first: %d.0", older.First.Major+1)
		default:
			l.define(older, allRead)
			a.Succeeds = older.API
		}
	}
	if l.lineage.follows(a.Name, a.Name) || slices.ContainsFunc(a.WithUsed(), func(used *spec.API) bool { return used.Succeeds != nil && l.lineage.sees[used.Succeeds.Name][a.Name] }) {
		a.skipped, a.Succeeds = true, nil
		l.Errorf(a.Pos, cycle, "%s would include two majors of one API", a.Name).Advise("move what the majors share into an API that both use")
	}
	for name, claims := range l.lineage.claims {
		for _, c := range claims {
			if a.visible[c.sym.api] {
				l.space(c.tag)[name] = c.sym
			}
		}
	}
}

// space returns the namespace of tags, or that of all other names.
func (l *loader) space(tag bool) map[string]*symbol {
	if tag {
		return l.tags
	}
	return l.names
}
