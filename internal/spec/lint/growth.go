package lint

import (
	"slices"

	"abikit/internal/spec"
)

// occupied returns the minor from which f's bytes were part of its struct.
func occupied(f *spec.Field) spec.Version {
	for f.Replaces != nil {
		f = f.Replaces
	}
	return f.Since
}

// spending marks the fields of s that lie in the room of a reserved one: those
// that say what they replace, and their neighbours of the same minor.
func (l *linter) spending(s *spec.Struct) []bool {
	spends, places := make([]bool, len(s.Fields)), l.layouts[0].Struct(s).Fields
	roomEnd := 0
	for i, f := range s.Fields {
		if f.Replaces != nil {
			roomEnd = places[i].Offset + l.layouts[0].Of(f.Replaces.Type).Size
		}
		spends[i] = f.Replaces != nil || i > 0 && spends[i-1] && s.Fields[i-1].Since == f.Since && places[i].Offset < roomEnd
	}
	return spends
}

// backdated returns the last fields of s if they claim an older minor than a
// greater number of released fields before them. Their since is then the likely
// mistake, and not the place of all those others.
func (l *linter) backdated(s *spec.Struct) []*spec.Field {
	start := len(s.Fields) - 1
	if start < 0 || s.Union || l.spending(s)[start] {
		return nil
	}
	claimed := s.Fields[start].Since
	for start > 0 && s.Fields[start-1].Since == claimed {
		start--
	}
	newer := 0
	for i, spends := range l.spending(s)[:start] {
		if since := s.Fields[i].Since; !spends && claimed.Before(since) && !l.released.Before(since) {
			newer++
		}
	}
	if last := s.Fields[start:]; len(last) < newer {
		return last
	}
	return nil
}

// additions splits the fields that came after s into those that were appended
// and those that were inserted. One that spends a reserved field is neither.
func (l *linter) additions(s *spec.Struct) (appended, inserted []int) {
	if l.backdated(s) != nil { // then every older size is wrong too
		return nil, nil
	}
	spends := l.spending(s)
	var oldestAfter *spec.Version
	for i, f := range slices.Backward(s.Fields) {
		switch {
		case spends[i] || f.Since == s.Since:
		case oldestAfter != nil && oldestAfter.Before(f.Since) && !s.Union:
			inserted = append(inserted, i)
		default:
			appended = append(appended, i)
		}
		if v := occupied(f); oldestAfter == nil || v.Before(*oldestAfter) {
			oldestAfter = &v
		}
	}
	slices.Reverse(appended)
	return appended, inserted
}

func memberOrder(l *linter, s spec.Part) {
	def := defined(s)
	if def == nil {
		return
	}
	_, inserted := l.additions(def)
	for _, i := range inserted {
		f := def.Fields[i]
		found := l.flag(spec.JoinPath(s.Path, f.Name), f.Pos, "(since %s) stands before an older member", f.Since).
			Because("plugins built for %s expect that member where %s is now", f.Since.Previous(), f.Label())
		if last := def.Fields[len(def.Fields)-1]; last.Since.Before(f.Since) && !l.released.Before(f.Since) {
			found.Advise(`if %s is the new one, give it "since: next"; otherwise move %s to the end`, last.Label(), f.Label())
		} else {
			found.Advise(`move it to the end or, if it spends a reserved field, add "replaces:" with that field's entry`)
		}
	}
	for _, f := range l.backdated(def) {
		l.flag(spec.JoinPath(s.Path, f.Name), f.Pos, "counts as part of %s, but stands after members of later minors", f.Since).
			Because("a member without a since is as old as the declaration that holds it").
			Advise(`if it is new, give it "since: next"`)
	}
}

func tailPadding(l *linter, s spec.Part) {
	def := defined(s)
	if def == nil || def.Union || def.SizeField() == nil {
		return
	}
	appended, _ := l.additions(def)
	for _, i := range appended {
		f := def.Fields[i]
		before := f.Since.Previous()
		for t, layout := range l.layouts {
			if f.Meaning != spec.Reserved && l.histories[t].CoveredBefore(def, i) {
				size, place := l.histories[t].SizeAt(def, before), layout.Struct(def).Fields[i]
				l.flag(spec.JoinPath(s.Path, f.Name), f.Pos, "(since %s) fits in the tail padding of %s", f.Since, before).
					Because("%s is %d in %s, which already covers it, so a reader cannot tell whether %s was filled in", def.SizeField().Name, size, before, f.Label()).
					Advise("put %d reserved bytes before %s, so that it starts at offset %d", size-place.Offset, f.Label(), size)
				break
			}
		}
	}
}

func fixedGrew(l *linter, s spec.Part) {
	def := defined(s)
	if def == nil || def.Grows {
		return
	}
	appended, _ := l.additions(def)
	for _, i := range appended {
		f := def.Fields[i]
		grew := slices.ContainsFunc(l.histories, func(h *spec.History) bool { return h.SizeAt(def, f.Since) != h.SizeAt(def, f.Since.Previous()) })
		if grew || !def.Union { // a union may gain a member that fits
			l.flag(spec.JoinPath(s.Path, f.Name), f.Pos, "(since %s) was added to a %s that cannot grow", f.Since, def.Keyword()).
				Because("code built for %s neither fills it in nor leaves room for it", f.Since.Previous()).
				Advise(`add a new type instead or, if a size, stride or version tells each reader what is there, say "grows: true"`)
		}
	}
}

// reservedMisfit lays the struct out on both sides of each minor that spent a
// reserved field: nothing that was there before may move.
func reservedMisfit(l *linter, s spec.Part) {
	def := defined(s)
	if def == nil {
		return
	}
	checked := map[spec.Version]bool{}
	for _, f := range def.Fields {
		if f.Replaces == nil || checked[f.Since] {
			continue
		}
		checked[f.Since] = true
		if slices.ContainsFunc(l.histories, func(h *spec.History) bool { return h.Disturbs(def, f.Since) }) {
			l.flag(spec.JoinPath(s.Path, f.Name), f.Pos, "(since %s) does not take up exactly the room of %s", f.Since, f.Replaces.Label()).
				Because("the rest of the %s no longer lies where %s has it", def.Keyword(), f.Since.Previous()).
				Advise("keep its size and alignment within the reserved field's, and follow it with a reserved field for what is left")
		}
	}
}

func growableByValue(l *linter, s spec.Part) {
	if s.Value == nil {
		return
	}
	if held := s.Type.Held(); held != nil && held.Grows {
		l.flag(s.Path, s.Pos, "holds %s by value, and %[1]s may grow", held.Name).
			Because("a member appended to %s would move what comes after it, or change how it is passed", held.Name).
			Advise(`use a pointer, or give %s "grows: false"`, held.Name)
	}
}

func arrayStride(l *linter, s spec.Part) {
	if s.Value == nil || s.Stride != "" || s.Len == "" && s.Product == "" && s.Count < 2 || s.Type.Pointee() == nil {
		return
	}
	if held := s.Type.Pointee().Held(); held != nil && held.Grows {
		l.flag(s.Path, s.Pos, "is an array of %s, which may grow, and has no stride", held.Name).
			Because("once it grows, the two sides disagree on where every element but the first starts").
			Advise(`pass the element size beside it and add stride=NAME, or give %s "grows: false"`, held.Name)
	}
}
