package versions

import (
	"bytes"
	"slices"

	"abikit/internal/spec"
	"abikit/internal/versions/diff"
)

// Minor is a release with what changed since the one before.
type Minor struct {
	Version     spec.Version
	Fingerprint string
	Findings    []diff.Finding // a position may lie in a later snapshot
}

// History returns the releases of an API, oldest first, and the newest in full if there is one.
//
// Each snapshot repeats all before it, so comparing each with the next would take
// quadratic time. A run of minors that only add is judged by its two ends instead.
func (p *Project) History(api string) ([]Minor, *Release, error) {
	h := history{Project: p, api: api, loaded: map[int]*Release{}}
	var previous []byte
	ends := []int{0} // of the runs
	for i, v := range p.Released(api) {
		body, sum, err := p.verify(api, v)
		if err != nil {
			return nil, nil, err
		}
		h.minors = append(h.minors, Minor{Version: v, Fingerprint: sum})
		if i > 0 && !onlyAdds(previous, body) {
			ends = append(ends, i-1, i)
		}
		previous = body
	}
	if h.minors == nil {
		return nil, nil, nil
	}
	ends = slices.Compact(append(ends, len(h.minors)-1))
	for i := 1; i < len(ends); i++ {
		if err := h.judge(ends[i-1], ends[i]); err != nil {
			return nil, nil, err
		}
	}
	newest, err := h.load(len(h.minors) - 1)
	return h.minors, newest, err
}

// onlyAdds reports whether the text of a snapshot is that of an older one with new entries in its lists.
func onlyAdds(older, newer []byte) bool {
	entry := -1 // the indent of the new entry that is being passed over
	for line := range bytes.Lines(newer) {
		text := bytes.TrimLeft(line, " ")
		indent := len(line) - len(text)
		switch {
		case entry >= 0 && indent > entry:
		case bytes.HasPrefix(older, line):
			older, entry = older[len(line):], -1
		case bytes.HasPrefix(line, []byte("released: ")) && bytes.HasPrefix(older, []byte("released: ")):
			_, older, _ = bytes.Cut(older, []byte("\n"))
		case bytes.HasPrefix(text, []byte("- ")):
			entry = indent
		case string(text) != "\n":
			return false
		}
	}
	return len(older) == 0
}

type history struct {
	*Project
	api    string
	minors []Minor
	loaded map[int]*Release
}

func (h *history) load(i int) (_ *Release, err error) {
	if h.loaded[i] == nil {
		h.loaded[i], err = h.Load(h.api, h.minors[i].Version)
	}
	return h.loaded[i], err
}

// judge gives the minors after first, up to last, their findings. Where the ends
// of the run do not tell which minor each belongs to, it halves the run.
func (h *history) judge(first, last int) error {
	before, err := h.load(first)
	if err != nil {
		return err
	}
	after, err := h.load(last)
	if err != nil {
		return err
	}
	found := Changes(before.Side(), after.Side())
	if last == first+1 {
		h.minors[last].Findings = found
	} else if !distribute(found, before.API, after.API, h.minors[first+1:last+1]) {
		middle := (first + last) / 2
		if err := h.judge(first, middle); err != nil {
			return err
		}
		return h.judge(middle, last)
	}
	delete(h.loaded, first)
	return nil
}

// Changes returns what a changelog lists between two sides.
func Changes(before, after diff.Side) []diff.Finding {
	return slices.DeleteFunc(diff.Compare(before, after).Findings, func(f diff.Finding) bool { return f.Rule.Verdict == diff.Same })
}

// distribute hands each finding to the minor that added its subject. It does nothing, and
// returns false, unless the findings are just the additions: one to a new struct has none.
func distribute(found []diff.Finding, before, after *spec.API, minors []Minor) bool {
	since, untold := map[spec.Pos]spec.Version{}, map[spec.Pos]bool{}
	for _, d := range after.Decls {
		owner := d.Info()
		eachItem(&spec.API{Decls: []spec.Decl{d}}, func(_ string, item *spec.Item) {
			if before.Version.Before(item.Since) {
				since[item.Pos] = item.Since
				if item == owner || item.Since != owner.Since {
					untold[item.Pos] = true
				}
			}
		})
	}
	byMinor := map[spec.Version][]diff.Finding{}
	for _, f := range found {
		v, isNew := since[f.New]
		_, released := slices.BinarySearchFunc(minors, v, func(m Minor, v spec.Version) int { return m.Version.Compare(v) })
		if !isNew || !released || f.Rule.Verdict != diff.Additive {
			return false
		}
		byMinor[v] = append(byMinor[v], f)
		delete(untold, f.New)
	}
	if len(untold) > 0 || len(before.Waivers) != len(after.Waivers) {
		return false
	}
	for i := range minors {
		minors[i].Findings = byMinor[minors[i].Version]
	}
	return true
}
