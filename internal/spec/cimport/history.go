package cimport

import (
	"slices"

	"abikit/internal/spec"
)

// Until a spec is assembled, a Since holds the number of a release in its minor,
// since the headers of one release may each have a version of their own.

// history is a header's version in each release.
type history struct {
	versions []spec.Version
	start    int // the first release that has the header
}

// history returns that of a file of the newest release.
func (im *importer) history(file string) history {
	last := len(im.releases) - 1
	h := history{versions: make([]spec.Version, last+1), start: last}
	_, separate := im.separate[file]
	for i, r := range slices.Backward(im.releases) {
		v, twin := r.version, r.twin(im.release, file)
		if separate {
			v = r.separate[twin]
		}
		if i < last && (v == spec.Version{} || v.Major != h.versions[i+1].Major || h.versions[i+1].Before(v)) {
			v = h.versions[i+1]
		}
		h.versions[i] = v
		if twin != "" {
			h.start = i
		}
	}
	return h
}

// twin returns r's file that answers to one of other's, or "".
func (r *release) twin(other *release, file string) string {
	if len(r.tops) == 1 && file == other.tops[0] {
		return r.tops[0]
	}
	for own, header := range r.headers {
		if header == other.headers[file] {
			return own
		}
	}
	return ""
}

// renamed reports whether the releases have other names for a file, such as audio-1.2.h.
func (im *importer) renamed(file string) bool {
	oldest := im.releases[0]
	twin := oldest.twin(im.release, file)
	return twin != "" && oldest.headers[twin] != im.headers[file]
}

// stamp turns the numbers of releases in api into versions.
func stamp(api *spec.API, h history) {
	var items []*spec.Item
	for _, d := range api.Decls {
		items = append(items, d.Info())
		if e, ok := d.(*spec.Enum); ok {
			for _, v := range e.Values {
				items = append(items, &v.Item)
			}
		}
		spec.EachType(d, func(t *spec.Type) {
			if inner := t.InPlace(); inner != nil {
				items = appendFields(append(items, &inner.Item), inner)
			}
		})
		if s, ok := d.(*spec.Struct); ok {
			items = appendFields(items, s)
		}
	}
	stamped := map[*spec.Item]bool{}
	for _, item := range items {
		if n := item.Since.Minor; !stamped[item] && item.Pos.File != "" {
			h.start = min(h.start, n) // it has moved here from another header
		}
		stamped[item] = true
	}
	for item := range stamped {
		item.Since = h.versions[max(item.Since.Minor, h.start)]
	}
	seen := slices.Compact(slices.Clone(h.versions[h.start:]))
	api.First, api.Released, api.Version = seen[0], spec.Version{}, seen[len(seen)-1]
	if len(seen) <= api.Version.Minor {
		api.Imported = seen
	}
	settleAll(api)
}

func appendFields(items []*spec.Item, s *spec.Struct) []*spec.Item {
	for _, f := range s.Fields {
		for ; f != nil; f = f.Replaces {
			items = append(items, &f.Item)
		}
	}
	return items
}
