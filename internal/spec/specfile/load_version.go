package specfile

import (
	"gopkg.in/yaml.v3"

	"abikit/internal/spec"
)

func defaultFirst(released spec.Version) spec.Version {
	if released == (spec.Version{}) {
		return spec.Version{Major: 1}
	}
	return spec.Version{Major: released.Major}
}

// versionNodes returns the values in an API's mapping that may say "next".
func versionNodes(api *yaml.Node) []*yaml.Node {
	var nodes []*yaml.Node
	if n := lookup(api, "version"); n != nil {
		nodes = append(nodes, n)
	}
	var walk func(*yaml.Node)
	walk = func(n *yaml.Node) {
		for i, child := range n.Content {
			key := ""
			if n.Kind == yaml.MappingNode && i%2 == 1 {
				key = n.Content[i-1].Value
			}
			if key == "since" {
				nodes = append(nodes, child)
			} else if key != "params" { // a parameter may be named since
				walk(child)
			}
		}
	}
	walk(api)
	return nodes
}

func (a *apiLoader) readVersions() {
	e := a.entry
	var known bool
	a.Released, known = a.number(e, "released", spec.Version{})
	a.First, _ = a.number(e, "first", defaultFirst(a.Released))
	released := a.Released != spec.Version{}
	switch {
	case known && !released:
		a.Errorf(e.at("released"), badVersion, "0.0 cannot be released").Advise("start at 0.1 or 1.0")
	case !released:
		// Before the first freeze, the numbers that the spec states are its history.
		a.coming = a.First
		for _, n := range versionNodes(e.node) {
			if v, err := spec.ParseVersion(n.Value); err == nil && v.Major == a.First.Major && a.First.Before(v) && !v.Before(a.coming) {
				a.coming = v.Next()
			}
		}
	case a.First.Major > a.Released.Major:
		a.coming = a.First
	case a.First.Major < a.Released.Major || a.Released.Before(a.First):
		a.Errorf(e.at("first"), badVersion, "%s cannot be the first minor if %s is released", a.First, a.Released).
			Advise("write a minor from %d.0 to %s, or %d.0 to start a new major", a.Released.Major, a.Released, a.Released.Major+1)
		a.First = defaultFirst(a.Released)
		fallthrough
	default:
		a.coming = a.Released.Next()
	}
	a.Version = a.First
	a.show(a.First, e.at("first"))
	a.show(a.Released, e.at("released"))
	a.readImported()
	for _, v := range a.Imported { // a described header may skip minors
		if released && v.Major == a.coming.Major && a.coming.Before(v) {
			a.coming = v
		}
	}
	a.minor(e, "version", a.First)
}

func (a *apiLoader) readImported() {
	for _, n := range a.entry.list("imported") {
		text, _ := a.scalar(n, "an entry of imported")
		v, err := spec.ParseVersion(text)
		switch {
		case err != nil:
			a.Errorf(a.pos(n), badVersion, "%v", err).Advise("write MAJOR.MINOR")
		case len(a.Imported) > 0 && !a.Imported[len(a.Imported)-1].Before(v):
			a.Errorf(a.pos(n), badVersion, "%s is out of order", v).Advise("list each release once, the oldest first")
		default:
			a.Imported = append(a.Imported, v)
		}
	}
	if !a.Knows(a.First) {
		a.Errorf(a.entry.at("imported"), badVersion, "the first minor, %s, is not among those imported", a.First).Advise("add it, or correct first")
	}
}

func (a *apiLoader) number(e entry, key string, otherwise spec.Version) (v spec.Version, ok bool) {
	if !e.has(key) {
		return otherwise, false
	}
	v, err := spec.ParseVersion(e.text(key, a.First.String()))
	if err != nil {
		fix := "write MAJOR.MINOR"
		if key == "since" || key == "version" {
			fix += ", or next for the coming minor"
		}
		a.Errorf(e.at(key), badVersion, "%v", err).Advise("%s", fix)
		return otherwise, false
	}
	return v, true
}

// show makes sure that the header's version is at least v.
func (a *apiLoader) show(v spec.Version, pos spec.Pos) {
	if v.Before(a.Version) {
		return
	}
	a.Version = v
	if v.Minor>>min(a.MinorBits, defaultMinorBits) != 0 || int64(v.Major)<<a.MinorBits>>32 != 0 {
		a.Errorf(pos, badVersion, "%s does not fit a 32-bit version with %d bits for the minor", v, a.MinorBits).Advise("change minor_bits, or start a new major")
	}
}

// minor reads a key that names one of the API's minors, no older than oldest.
func (a *apiLoader) minor(e entry, key string, oldest spec.Version) spec.Version {
	v, ok := a.coming, true
	if n := e.get(key); n == nil || n.Value != nextMinor {
		v, ok = a.number(e, key, oldest)
	}
	switch pos := e.at(key); {
	case !ok:
	case v.Major < a.First.Major && a.Released != spec.Version{} && !a.Released.Before(v) && a.Released.Before(a.First):
		return oldest // a new major starts with all that the old one had
	case v.Before(a.First):
		a.Errorf(pos, badVersion, "%s is older than the first minor, %s", v, a.First).Advise("leave %s out, or correct the API's first", key)
	case v.Before(oldest):
		a.Errorf(pos, badVersion, "%s is older than what holds this entry, which came in %s", v, oldest).Advise("leave %s out to get %s", key, oldest)
	case !a.Knows(v):
		a.Errorf(pos, badVersion, "%s is not among the minors that were imported", v).Advise("add it to imported, if you know all that it added")
	case a.coming.Before(v) && (a.Released != spec.Version{} || !a.entry.has("released")):
		a.Errorf(pos, badVersion, "there is no minor %s; the coming one is %s", v, a.coming).Advise("write next, which abigen freeze turns into the number")
	default:
		a.show(v, pos)
		return v
	}
	return oldest
}
